#include "package/tree/sealed.h"

#include <inttypes.h>

#include "base/error.h"
#include "package/tree/baseline.h"

static void find_next_element(crn_element_reader *reader, uint64_t first) {
    reader->next = first;
    if (!reader->left)
        reader->next = UINT64_MAX;
    else if (reader->shape->kind == CRN_ARRAY)
        reader->next += crn_take_varint(&reader->bytes);
}

crn_element_reader crn_read_elements(crn_model *model, const crn_shape *shape, const crn_value *value) {
    crn_element_reader reader = {.model = model, .shape = shape, .value = value};
    if (!crn_is_sealed(value))
        return reader;
    reader.bytes = crn_reader_of(value->seal->bytes);
    reader.left = value->seal->count;
    crn_take_varint(&reader.bytes);
    find_next_element(&reader, 0);
    return reader;
}

const crn_value *crn_listed_element(crn_element_reader *reader, uint32_t index) {
    if (!crn_is_sealed(reader->value))
        return crn_value_at(reader->value, index);
    crn_model *model = reader->model;
    crn_skipper skipper = {.schema = model->schema, .depth_left = model->host->limits.depth};
    const crn_value *element = NULL;
    while (reader->next <= index) {
        if (reader->next == index)
            element = crn_decode_next(model, reader->shape->element, &reader->bytes,
                                      reader->value->seal->references);
        else
            crn_skip_value(&skipper, &reader->bytes, reader->shape->element);
        reader->left--;
        find_next_element(reader, reader->next + 1);
    }
    return element;
}

uint32_t crn_element_count(const crn_shape *shape, const crn_value *value) {
    if (shape->kind == CRN_ARRAY)
        return shape->detail;
    return crn_is_sealed(value) ? value->seal->count : value->count;
}

const crn_value *crn_full_element(crn_element_reader *reader, uint32_t index) {
    crn_model *model = reader->model;
    const crn_shape *shape = reader->shape;
    if (shape->kind == CRN_LIST && !crn_is_sealed(reader->value))
        return crn_value_at(reader->value, index);
    if (index >= crn_element_count(shape, reader->value))
        return NULL;
    if (!crn_is_sealed(reader->value))
        return crn_child(model, shape, reader->value, index, CRN_NO_NAME);
    const crn_value *baseline =
        shape->kind == CRN_LIST ? crn_fresh(model, shape->element)
                                : crn_child(model, shape, reader->value->seal->baseline, index, CRN_NO_NAME);
    return crn_apply(model, shape->element, baseline, crn_listed_element(reader, index));
}

crn_element_writer crn_begin_elements(crn_model *model, crn_model *source, const crn_shape *shape,
                                      crn_writer *imports) {
    return (crn_element_writer){.models = {model, source},
                                .marks = {crn_model_mark(model), crn_model_mark(source)},
                                .shape = shape,
                                .imports = imports,
                                .bytes = {.allocator = &model->host->allocator}};
}

void crn_add_element(crn_element_writer *writer, uint32_t index, const crn_value *difference) {
    crn_model *model = writer->models[0];
    const bool is_list = writer->shape->kind == CRN_LIST;
    if (crn_model_ok(model) && (difference || is_list)) {
        if (!is_list)
            crn_put_varint(&writer->bytes, index - writer->next);
        crn_encode(&writer->bytes, model->schema, writer->shape->element, difference, writer->imports);
        writer->count++;
        writer->next = index + 1;
    }
    if (writer->bytes.size > model->host->limits.memory_bytes)
        crn_model_spend(model, writer->bytes.size);
    crn_model_reset(model);
    crn_model_reset(writer->models[1]);
}

const crn_value *crn_finish_elements(crn_element_writer *writer, const crn_references *references) {
    crn_model *model = writer->models[0];
    crn_model_rewind(writer->models[1], writer->marks[1]);
    crn_model_rewind(model, writer->marks[0]);
    if (writer->bytes.failed)
        (void)crn_fail_memory(model->error);
    const uint64_t head =
        (uint64_t)writer->count + (writer->shape->kind == CRN_LIST ? CRN_LIST_FIRST_COUNT : 0);
    uint8_t *bytes = crn_model_array(model, (uint64_t)writer->bytes.size + CRN_VARINT_ROOM, 1);
    const size_t head_size = bytes ? crn_store_varint(bytes, head) : 0;
    if (bytes && writer->bytes.size)
        memcpy(bytes + head_size, writer->bytes.data, writer->bytes.size);
    const crn_seal seal = {
        {bytes, head_size + writer->bytes.size}, writer->shape, references, writer->count, NULL};
    crn_buffer_free(&writer->bytes);
    return bytes ? crn_sealed_new(model, seal) : &crn_zero;
}

void crn_keep_imports(const crn_package *package, crn_writer *writer) {
    for (uint32_t i = 0; i < package->import_count; i++)
        crn_writer_import(writer, package->imports[i]);
}
