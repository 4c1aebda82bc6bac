#include "package/tree/flatten.h"

#include <inttypes.h>

#include "base/error.h"
#include "package/tree/document.h"

static bool write_flat(crn_document *document, uint32_t index, crn_writer *writer) {
    const crn_package *package = document->package;
    crn_extras extras = crn_object_extras(document, index);
    crn_model_reset(&document->model);
    if (extras.archetype.kind != CRN_REF_LOCAL)
        return crn_copy_object(document, index, NULL, writer);
    const crn_value *record = crn_flat_record(document, index, &extras.archetype);
    extras.archetype = crn_carry_ref(document, extras.archetype, writer);
    crn_write_object(writer, package->schema, package->objects[index], &extras, record);
    const uint64_t limit = package->host->limits.memory_bytes;
    if (writer->records.size > limit)
        crn_error_set(document->model.error, CAIRN_ERROR_LIMIT,
                      "with their archetypes the objects need more than the %" PRIu64
                      " bytes of memory allowed",
                      limit);
    return crn_model_ok(&document->model);
}

crn_blob *crn_flatten_archetypes(const crn_package *package, crn_span *bytes, cairn_error *error) {
    crn_document document;
    crn_writer writer;
    crn_writer_init(&writer, &package->host->allocator);
    bool done = crn_document_view(&document, package, error);
    for (uint32_t i = 0; done && i < package->object_count; i++)
        done = write_flat(&document, i, &writer);
    crn_copy_roots(&document, &writer);
    crn_blob *blob = crn_finish_package(&document.model, &writer, package->schema_bytes, bytes);
    crn_document_close(&document);
    return blob;
}
