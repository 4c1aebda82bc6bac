#include "package/image/index_names.h"

#include "base/error.h"

typedef struct name_indexer {
    crn_writer *writer;
    const uint8_t *copied; /* everything before this is in the writer */
} name_indexer;

static void index_named_value(void *user, crn_reader *reader, crn_kind kind) {
    name_indexer *job = user;
    crn_buffer *out = &job->writer->records;
    const uint8_t *start = reader->at;
    const crn_ref ref = kind == CRN_KEY ? (crn_ref){.text = crn_take_string(reader)} : crn_take_ref(reader);
    if (!ref.text.data)
        return;
    crn_put(out, job->copied, (size_t)(start - job->copied));
    if (kind == CRN_KEY)
        crn_put_varint(out, crn_name_draft_index(&job->writer->names, ref.text, out->size));
    else
        crn_put_indexed_ref(out, &job->writer->names, ref);
    job->copied = reader->at;
}

/* False if a record is malformed. */
static bool copy_with_indices(const crn_package *package, crn_writer *writer) {
    name_indexer job = {writer, package->records.data};
    crn_skipper skipper = {.schema = package->schema,
                           .depth_left = package->host->limits.depth,
                           .take_named = index_named_value,
                           .user = &job};
    crn_reader reader = crn_reader_of(package->records);
    crn_reserve(&writer->records, package->records.size);
    for (uint32_t i = 0; i < package->object_count; i++) {
        if (!crn_skip_struct(&skipper, &reader, &package->schema->types[package->objects[i].type]))
            return false;
        crn_put(&writer->records, job.copied, (size_t)(reader.at - job.copied));
        job.copied = reader.at;
        crn_writer_end_object(writer, package->objects[i], package->extras ? &package->extras[i] : NULL);
    }
    crn_writer_copy_info(writer, package);
    return !crn_left(&reader);
}

crn_blob *crn_writer_finish_spelled(crn_writer *writer, const crn_host *host, crn_span schema_bytes,
                                    crn_span *bytes, cairn_error *error) {
    crn_blob *blob = crn_writer_finish(writer, schema_bytes, bytes, error);
    if (!blob)
        return NULL;
    /* A package that is at fault stays as it is, for its reader to say what is wrong. */
    cairn_error fault;
    crn_package package;
    crn_writer indexed;
    crn_writer_init(&indexed, writer->records.allocator);
    const bool has_names = crn_package_open(&package, host, *bytes, NULL, crn_error_clear(&fault)) &&
                           copy_with_indices(&package, &indexed) && crn_name_draft_count(&indexed.names);
    const bool lacks_memory =
        fault.code == CAIRN_ERROR_MEMORY || indexed.records.failed || indexed.names.listed.failed;
    if (has_names || lacks_memory) {
        crn_blob *spelled = blob;
        blob = lacks_memory ? NULL : crn_writer_finish(&indexed, schema_bytes, bytes, error);
        crn_blob_release(spelled);
    }
    if (lacks_memory)
        (void)crn_fail_memory(error);
    crn_writer_free(&indexed);
    crn_package_close(&package);
    return blob;
}
