#include "package/tree/document.h"

#include "base/error.h"
#include "package/image/index_names.h"
#include "package/tree/baseline.h"

struct crn_block_start {
    uint32_t first;
    bool indexed;
    size_t offset;
};

struct crn_merged {
    const crn_value *difference;
    crn_ref archetype;
    uint32_t heir; /* the way back down the chain that is being merged */
};

/* The shape of the first field, if the type is there and has that many. */
static const crn_shape *first_shape(const crn_schema *schema, uint32_t type, uint32_t field_count) {
    return type != CRN_NONE && schema->types[type].field_count == field_count
               ? schema->types[type].fields[0].shape
               : NULL;
}

static bool is_entry(const crn_schema *schema, const crn_shape *shape) {
    const crn_shape *key = shape->kind == CRN_STRUCT ? first_shape(schema, shape->detail, 2) : NULL;
    return key && key->kind == CRN_DYNAMIC && crn_child_shape(schema, shape, 1)->kind == CRN_DYNAMIC;
}

static void find_dynamic_types(crn_document *document, const crn_schema *schema) {
    const uint32_t value = crn_schema_find_type(schema, crn_span_of(CRN_VALUE_TYPE));
    const uint32_t list = crn_schema_find_type(schema, crn_span_of(CRN_LIST_TYPE));
    const uint32_t table = crn_schema_find_type(schema, crn_span_of(CRN_TABLE_TYPE));
    const crn_shape *held = first_shape(schema, value, 1);
    const crn_shape *items = first_shape(schema, list, 1);
    const crn_shape *entries = first_shape(schema, table, 2);
    document->value_type = held && held->kind == CRN_DYNAMIC ? value : CRN_NONE;
    document->list_type =
        items && items->kind == CRN_LIST && items->element->kind == CRN_DYNAMIC ? list : CRN_NONE;
    document->table_type =
        entries && entries->kind == CRN_LIST && is_entry(schema, entries->element) ? table : CRN_NONE;
}

bool crn_document_view(crn_document *document, const crn_package *package, cairn_error *error) {
    const crn_host *host = package->host;
    if (package != &document->owned)
        *document = (crn_document){0};
    document->package = package;
    document->model = document->ancestors = crn_model_of(host, package->schema, error);
    document->references =
        (crn_references){.imports = package->imports, .import_count = package->import_count};
    find_dynamic_types(document, package->schema);
    document->blocks =
        crn_allocate_array(&host->allocator, (size_t)package->block_count + 1, sizeof *document->blocks);
    document->record_starts =
        crn_allocate_array(&host->allocator, (size_t)package->object_count + 1, sizeof(size_t));
    if (!document->blocks || !document->record_starts)
        return crn_fail_memory(error);
    for (uint32_t i = 0; i < package->block_count; i++)
        document->blocks[i + 1] =
            (struct crn_block_start){document->blocks[i].first + package->blocks[i].count, false,
                                     document->blocks[i].offset + package->blocks[i].size};
    return true;
}

bool crn_document_open(crn_document *document, const crn_host *host, crn_span bytes,
                       const crn_open_options *options, cairn_error *error) {
    *document = (crn_document){0};
    return crn_package_open(&document->owned, host, bytes, options, error) &&
           crn_document_view(document, &document->owned, error);
}

void crn_document_close(crn_document *document) {
    if (document->package) {
        crn_release(&document->model.host->allocator, document->blocks);
        crn_release(&document->model.host->allocator, document->record_starts);
    }
    crn_model_free(&document->model);
    crn_model_free(&document->ancestors);
    crn_package_close(&document->owned);
    *document = (crn_document){0};
}

static struct crn_block_start *block_of(const crn_document *document, uint32_t index) {
    uint32_t low = 0;
    for (uint32_t count = document->package->block_count; count > 1; count -= count / 2)
        low += document->blocks[low + count / 2].first <= index ? count / 2 : 0;
    return &document->blocks[low];
}

static bool index_block(crn_document *document, struct crn_block_start *block) {
    const crn_package *package = document->package;
    crn_skipper skipper = {.schema = package->schema, .depth_left = package->host->limits.depth};
    bool valid = block[1].offset <= package->records.size;
    crn_reader reader = crn_reader_of(
        (crn_span){valid ? package->records.data + block->offset : NULL, block[1].offset - block->offset});
    document->record_starts[block->first] = block->offset;
    for (uint32_t i = block->first; valid && i < block[1].first; i++) {
        valid = crn_skip_struct(&skipper, &reader, &package->schema->types[package->objects[i].type]);
        document->record_starts[i + 1] = block[1].offset - crn_left(&reader);
    }
    document->record_starts[block[1].first] = block[1].offset;
    return block->indexed = valid && !crn_left(&reader);
}

crn_span crn_record_bytes(crn_document *document, uint32_t index) {
    struct crn_block_start *block = block_of(document, index);
    const size_t *starts = &document->record_starts[index];
    if (!crn_model_ok(&document->model))
        return (crn_span){NULL, 0};
    if (block->indexed || index_block(document, block))
        return (crn_span){document->package->records.data + starts[0], starts[1] - starts[0]};
    crn_error_set(document->model.error, CAIRN_ERROR_DAMAGED, "a record in its block is malformed");
    crn_error_in_object(document->model.error, document->package, index);
    return (crn_span){NULL, 0};
}

/* Ends work on an object that began with no failure. */
static const crn_value *blame(const crn_document *document, uint32_t index, const crn_value *value) {
    if (crn_model_ok(&document->model))
        return value;
    crn_error_in_object(document->model.error, document->package, index);
    return &crn_zero;
}

static const crn_value *record_over(crn_document *document, crn_model *model, uint32_t index,
                                    const crn_value *under) {
    const crn_shape shape = crn_object_shape(document, index);
    const crn_span bytes = crn_record_bytes(document, index);
    if (!bytes.data)
        return &crn_zero;
    return blame(document, index,
                 crn_overlay(model, &shape, under, crn_decode(model, &shape, bytes, &document->references)));
}

const crn_value *crn_record(crn_document *document, uint32_t index) {
    return record_over(document, &document->model, index, NULL);
}

static uint32_t local_archetype(const crn_document *document, uint32_t index) {
    const crn_ref archetype = crn_object_extras(document, index).archetype;
    return archetype.kind == CRN_REF_LOCAL ? crn_package_index(document->package, archetype.target)
                                           : CRN_NONE;
}

/* Each archetype is merged once, however many heirs it has. */
static const struct crn_merged *merge_chain(crn_document *document, uint32_t index) {
    if (!document->merged)
        document->merged =
            crn_model_array(&document->ancestors, document->package->object_count, sizeof *document->merged);
    struct crn_merged *merged = document->merged;
    if (!merged)
        return NULL;
    uint32_t at = index;
    for (uint32_t up; !merged[at].difference && (up = local_archetype(document, at)) != CRN_NONE; at = up)
        merged[up].heir = at;
    if (!merged[at].difference) {
        merged[at].difference = record_over(document, &document->ancestors, at, NULL);
        merged[at].archetype = crn_object_extras(document, at).archetype;
    }
    for (; at != index; at = merged[at].heir) {
        const uint32_t heir = merged[at].heir;
        merged[heir].difference = record_over(document, &document->ancestors, heir, merged[at].difference);
        merged[heir].archetype = merged[at].archetype;
    }
    return &merged[index];
}

const crn_value *crn_flat_record(crn_document *document, uint32_t index, crn_ref *archetype) {
    const uint32_t parent = local_archetype(document, index);
    const struct crn_merged *chain = parent == CRN_NONE ? NULL : merge_chain(document, parent);
    *archetype = chain ? chain->archetype : crn_object_extras(document, index).archetype;
    return record_over(document, &document->model, index, chain ? chain->difference : NULL);
}

const crn_value *crn_own_baseline(crn_model *model, uint32_t type, crn_ref archetype) {
    return archetype.kind == CRN_REF_NULL ? crn_defaults(model, type) : &crn_inherited;
}

static const crn_value *full_value(crn_document *document, uint32_t index, crn_ref archetype,
                                   const crn_value *record) {
    crn_model *model = &document->model;
    const crn_shape shape = crn_object_shape(document, index);
    if (!crn_model_ok(model))
        return &crn_zero;
    return blame(document, index,
                 crn_apply(model, &shape, crn_own_baseline(model, shape.detail, archetype), record));
}

const crn_value *crn_effective(crn_document *document, uint32_t index) {
    crn_ref archetype;
    const crn_value *record = crn_flat_record(document, index, &archetype);
    return full_value(document, index, archetype, record);
}

const crn_value *crn_own_value(crn_document *document, uint32_t index) {
    return full_value(document, index, crn_object_extras(document, index).archetype,
                      crn_record(document, index));
}

crn_ref crn_carry_ref(const crn_document *document, crn_ref ref, crn_writer *writer) {
    if (ref.kind == CRN_REF_IMPORT)
        ref.target = crn_writer_import(writer, document->package->imports[ref.target]);
    return ref;
}

void crn_write_object(crn_writer *writer, const crn_schema *schema, crn_object object,
                      const crn_extras *extras, const crn_value *difference) {
    const crn_shape shape = crn_struct_shape(object.type);
    crn_encode(&writer->records, schema, &shape, difference, writer);
    crn_writer_end_object(writer, object, extras);
}

static bool refuse_import(void *user, const crn_shape *shape, crn_ref ref) {
    (void)user;
    (void)shape;
    return ref.kind != CRN_REF_IMPORT;
}

bool crn_see_refs(crn_document *document, uint32_t index, bool (*see)(void *, const crn_shape *, crn_ref),
                  void *user) {
    const crn_package *package = document->package;
    crn_skipper skipper = {
        .schema = package->schema, .depth_left = package->host->limits.depth, .see_ref = see, .user = user};
    crn_reader reader = crn_reader_of(crn_record_bytes(document, index));
    return crn_skip_struct(&skipper, &reader, &package->schema->types[package->objects[index].type]);
}

/* The writer numbers imports anew, so a record that has one cannot be copied as bytes. */
static bool holds_import(crn_document *document, uint32_t index) {
    return document->package->import_count && !crn_see_refs(document, index, refuse_import, NULL);
}

bool crn_copy_object(crn_document *document, uint32_t index, const crn_value *difference,
                     crn_writer *writer) {
    const crn_package *package = document->package;
    const crn_span bytes = crn_record_bytes(document, index);
    crn_extras extras = crn_object_extras(document, index);
    extras.archetype = crn_carry_ref(document, extras.archetype, writer);
    if (!difference &&
        (document->references.map || document->references.map_link || holds_import(document, index)))
        difference = crn_record(document, index);
    if (difference) {
        crn_write_object(writer, package->schema, package->objects[index], &extras, difference);
    } else {
        crn_put(&writer->records, bytes.data, bytes.size);
        crn_writer_end_object(writer, package->objects[index], &extras);
    }
    return crn_model_ok(&document->model);
}

void crn_copy_roots(const crn_document *document, crn_writer *writer) {
    const crn_package *package = document->package;
    crn_writer_raise_serial(writer, package->highest_serial);
    for (uint32_t i = 0; i < package->root_count; i++)
        crn_writer_add_root(writer, package->roots[i].name,
                            crn_carry_ref(document, package->roots[i].ref, writer));
}

crn_blob *crn_finish_package(const crn_model *model, crn_writer *writer, crn_span schema_bytes,
                             crn_span *bytes) {
    crn_blob *blob = crn_model_ok(model)
                         ? crn_writer_finish_spelled(writer, model->host, schema_bytes, bytes, model->error)
                         : NULL;
    crn_writer_free(writer);
    return blob;
}

crn_blob *crn_document_replace(crn_document *document, uint32_t index, const crn_value *difference,
                               crn_span *bytes) {
    const crn_package *package = document->package;
    crn_writer writer;
    crn_writer_init(&writer, &package->host->allocator);
    for (uint32_t i = 0; i < package->object_count; i++) {
        if (!crn_copy_object(document, i, i == index ? difference : NULL, &writer))
            break;
        if (i >= index || index == CRN_NONE)
            crn_model_reset(&document->model);
    }
    crn_copy_roots(document, &writer);
    return crn_finish_package(&document->model, &writer, package->schema_bytes, bytes);
}
