#include "package/tree/cells.h"

#include "base/error.h"
#include "package/tree/baseline.h"

static uint32_t part_count(const crn_schema *schema, const crn_shape *shape) {
    return shape->kind == CRN_STRUCT ? schema->types[shape->detail].field_count : shape->detail;
}

/* `loose` is the full value of the fields that are not flat. */
static const crn_value *unpack_cell(crn_model *model, const crn_shape *shape, const crn_cells *cells,
                                    const uint8_t *bytes, const crn_value *loose) {
    if (crn_is_leaf(shape)) {
        const uint64_t word = crn_load_packed(bytes, shape->kind);
        if (shape->kind == CRN_KEY ? word > cells->palette_count : !crn_kind_holds(shape->kind, word))
            crn_error_set(model->error, CAIRN_ERROR_DAMAGED, "a cell of its chunk is malformed");
        else if (word)
            return crn_leaf_new(model, shape->kind == CRN_KEY
                                           ? (crn_dynamic){.text = cells->palette[word - 1]}
                                           : (crn_dynamic){.word = word});
        return &crn_zero;
    }
    const uint32_t count = part_count(model->schema, shape);
    crn_value *value = crn_value_new(model, CRN_FORM_DIRECT, count);
    if (!value)
        return &crn_zero;
    value->rest = loose->rest;
    for (uint32_t i = 0; i < count; i++) {
        const crn_shape *part = crn_child_shape(model->schema, shape, i);
        crn_value_add(value, i, CRN_NO_NAME,
                      part->packed_size ? unpack_cell(model, part, cells, bytes, &crn_zero)
                                        : crn_value_at(loose, i));
        bytes += part->packed_size;
    }
    return value;
}

const crn_value *crn_cell_at(crn_model *model, const crn_shape *shape, const crn_value *grid,
                             uint32_t index) {
    const size_t size = crn_cell_size(model->schema, shape->element);
    const crn_value *loose =
        shape->element->packed_size ? &crn_zero : crn_child(model, shape, grid, index, CRN_NO_NAME);
    return size ? unpack_cell(model, shape->element, grid->cells, grid->cells->bytes.data + index * size,
                              loose)
                : loose;
}

void crn_grid_begin(crn_grid_builder *builder, crn_model *model, const crn_shape *shape, uint32_t width,
                    uint32_t height) {
    const cairn_allocator *allocator = &model->host->allocator;
    const uint32_t cell_size = crn_cell_size(model->schema, shape->element);
    uint8_t *bytes = crn_model_array(model, (uint64_t)width * height, cell_size);
    *builder = (crn_grid_builder){
        .model = model,
        .shape = shape,
        .cell_size = cell_size,
        .cells = {width, height, 0, NULL, {bytes, bytes ? (size_t)width * height * cell_size : 0}},
        .bytes = bytes,
        .rest = shape->element->packed_size ? NULL : crn_fresh(model, shape->element),
        .palette = {.allocator = allocator},
        .palette_by_name = {.allocator = allocator},
        .items = {.allocator = allocator}};
}

static void add_key(crn_grid_builder *builder, crn_span name) {
    const size_t count = CRN_LENGTH(&builder->palette, crn_span);
    crn_put(&builder->palette, &name, sizeof name);
    if (count == CRN_LARGEST_PALETTE)
        crn_error_set(builder->model->error, CAIRN_ERROR_LIMIT, "a chunk holds at most %d different keys",
                      CRN_LARGEST_PALETTE);
    else if (builder->palette.failed || !crn_dictionary_put(&builder->palette_by_name, name, count + 1))
        (void)crn_fail_memory(builder->model->error);
}

void crn_grid_begin_copy(crn_grid_builder *builder, crn_model *model, const crn_shape *shape,
                         const crn_value *grid) {
    crn_grid_begin(builder, model, shape, grid->cells->width, grid->cells->height);
    builder->rest = grid->rest;
    if (builder->cells.bytes.size)
        memcpy(builder->bytes, grid->cells->bytes.data, builder->cells.bytes.size);
    for (uint32_t i = 0; i < grid->cells->palette_count; i++)
        add_key(builder, grid->cells->palette[i]);
    crn_put(&builder->items, grid->items, grid->count * sizeof(crn_item));
}

static void pack_cell(crn_grid_builder *builder, const crn_shape *shape, const crn_value *value,
                      uint8_t *bytes) {
    if (crn_is_leaf(shape)) {
        uint64_t word = value->leaf.word;
        if (shape->kind == CRN_KEY && value->leaf.text.data) {
            if (crn_dictionary_get(&builder->palette_by_name, value->leaf.text) == CRN_ABSENT)
                add_key(builder, value->leaf.text);
            word = crn_dictionary_get(&builder->palette_by_name, value->leaf.text);
        }
        crn_store_little(bytes, word, crn_kind_size(shape->kind));
        return;
    }
    const crn_schema *schema = builder->model->schema;
    for (uint32_t i = 0; i < part_count(schema, shape); i++) {
        const crn_shape *part = crn_child_shape(schema, shape, i);
        if (part->packed_size)
            pack_cell(builder, part, crn_child(builder->model, shape, value, i, CRN_NO_NAME), bytes);
        bytes += part->packed_size;
    }
}

/* A cell whose flat fields are at their defaults, so that only the others get into its entry. */
static const crn_value *loose_part(crn_model *model, const crn_shape *element, const crn_value *cell) {
    if (element->kind != CRN_STRUCT)
        return cell;
    const crn_type *type = &model->schema->types[element->detail];
    const crn_value *defaults =
        type->flags & CRN_TYPE_INSTANCED ? NULL : crn_defaults(model, element->detail);
    crn_value *loose = crn_value_new(model, CRN_FORM_DIRECT, type->field_count);
    if (!loose)
        return &crn_zero;
    loose->rest = cell->rest;
    for (uint32_t i = 0; i < type->field_count; i++)
        crn_value_add(loose, i, CRN_NO_NAME,
                      crn_value_at(type->fields[i].shape->packed_size ? defaults : cell, i));
    return loose;
}

void crn_grid_put(crn_grid_builder *builder, uint32_t index, const crn_value *cell) {
    const crn_shape *element = builder->shape->element;
    if (crn_model_ok(builder->model) && builder->cell_size)
        pack_cell(builder, element, cell, builder->bytes + (size_t)index * builder->cell_size);
    if (element->packed_size || !crn_reserve(&builder->items, sizeof(crn_item)))
        return;
    crn_value listed = {.count = (uint32_t)CRN_LENGTH(&builder->items, crn_item),
                        .items = CRN_ITEMS(&builder->items, crn_item)};
    crn_value_put(&listed, (crn_item){index, CRN_NO_NAME, loose_part(builder->model, element, cell)});
    builder->items.size = listed.count * sizeof(crn_item);
}

void crn_grid_repeat(crn_grid_builder *builder, uint32_t index, uint32_t earlier) {
    const size_t size = builder->cell_size;
    if (builder->bytes)
        memmove(builder->bytes + index * size, builder->bytes + earlier * size, size);
}

typedef struct renumbering {
    crn_grid_builder *builder;
    uint32_t *numbers; /* by old number; 0 until the key is used */
    crn_span *palette;
} renumbering;

/* Files list keys in the order of their first use. */
static void renumber_keys(const renumbering *job, const crn_shape *shape, uint8_t *bytes) {
    crn_grid_builder *builder = job->builder;
    const crn_schema *schema = builder->model->schema;
    const uint64_t old = shape->kind == CRN_KEY ? crn_load_packed(bytes, CRN_KEY) : 0;
    if (old > CRN_LENGTH(&builder->palette, crn_span)) {
        crn_error_set(builder->model->error, CAIRN_ERROR_DAMAGED, "a cell of its chunk is malformed");
    } else if (old) {
        if (!job->numbers[old]) {
            job->palette[builder->cells.palette_count] = CRN_ITEMS(&builder->palette, crn_span)[old - 1];
            job->numbers[old] = ++builder->cells.palette_count;
        }
        crn_store_little(bytes, job->numbers[old], crn_kind_size(CRN_KEY));
    }
    for (uint32_t i = 0; !crn_is_leaf(shape) && i < part_count(schema, shape); i++) {
        const crn_shape *part = crn_child_shape(schema, shape, i);
        if (part->packed_size)
            renumber_keys(job, part, bytes);
        bytes += part->packed_size;
    }
}

const crn_value *crn_grid_finish(crn_grid_builder *builder) {
    crn_model *model = builder->model;
    if (builder->items.failed)
        (void)crn_fail_memory(model->error);
    const size_t keys = CRN_LENGTH(&builder->palette, crn_span);
    const renumbering job = {builder, crn_model_array(model, keys + 1, sizeof(uint32_t)),
                             crn_model_array(model, keys, sizeof(crn_span))};
    crn_cells *cells = crn_model_array(model, 1, sizeof *cells);
    const crn_value listed = {CRN_FORM_FILLED,
                              (uint32_t)CRN_LENGTH(&builder->items, crn_item),
                              CRN_ITEMS(&builder->items, crn_item),
                              builder->rest,
                              cells,
                              {0}};
    const crn_value *grid = crn_value_copy(model, builder->shape, &listed, 0);
    if (grid && cells && job.numbers && job.palette) {
        for (size_t at = 0; keys && at < builder->cells.bytes.size; at += builder->cell_size)
            renumber_keys(&job, builder->shape->element, builder->bytes + at);
        *cells = builder->cells;
        cells->palette = job.palette;
    }
    crn_buffer_free(&builder->palette);
    crn_dictionary_free(&builder->palette_by_name);
    crn_buffer_free(&builder->items);
    return crn_model_ok(model) ? grid : &crn_zero;
}
