#include "package/tree/reshape.h"

#include "base/error.h"
#include "package/image/schema_codec.h"

void *crn_schema_grow(crn_schema *schema, const void *items, size_t count, size_t more, size_t size) {
    void *copy = crn_arena_array(&schema->arena, count + more, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

const crn_value **crn_begin_defaults(crn_schema *schema, crn_model *model) {
    crn_model_free(model);
    model->spent = 0;
    for (uint32_t t = 0; t < schema->type_count; t++)
        schema->types[t].defaults = (crn_span){NULL, 0};
    return crn_model_array(model, schema->type_count, sizeof(const crn_value *));
}

bool crn_finish_defaults(crn_schema *schema, crn_model *model, const crn_value *const *records) {
    crn_buffer bytes = {.allocator = schema->arena.allocator};
    for (uint32_t t = 0; records && t < schema->type_count && crn_model_ok(model); t++) {
        const crn_shape shape = crn_struct_shape(t);
        crn_buffer_clear(&bytes);
        crn_encode(&bytes, schema, &shape, records[t], NULL);
        const uint8_t *copy = bytes.failed ? NULL : crn_schema_grow(schema, bytes.data, bytes.size, 0, 1);
        if (copy)
            schema->types[t].defaults = (crn_span){copy, bytes.size};
        else
            (void)crn_fail_memory(model->error);
    }
    crn_buffer_free(&bytes);
    crn_model_free(model);
    model->spent = 0;
    return crn_model_ok(model);
}

crn_blob *crn_finish_reshaped(const crn_model *model, crn_writer *writer, crn_span *bytes) {
    crn_buffer schema = {.allocator = &model->host->allocator};
    if (crn_model_ok(model))
        crn_put_schema(&schema, model->schema);
    if (schema.failed)
        (void)crn_fail_memory(model->error);
    crn_blob *blob = crn_finish_package(model, writer, crn_buffer_span(&schema), bytes);
    crn_buffer_free(&schema);
    return blob;
}
