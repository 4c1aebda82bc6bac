#include "package/tree/cells.h"

#include "base/error.h"
#include "package/tree/baseline.h"

static const crn_value *unpack_tree_leaf(crn_model *model, crn_kind kind, crn_keys keys,
                                         const uint8_t *place) {
    crn_dynamic leaf = {.word = crn_load_packed(place, kind)};
    if (!leaf.word)
        return &crn_zero;
    if (kind == CRN_KEY ? !crn_key_of_number(keys, leaf.word, &leaf.text) : !crn_kind_holds(kind, leaf.word))
        crn_error_set(model->error, CAIRN_ERROR_DAMAGED, "a cell of its chunk is malformed");
    if (kind == CRN_KEY)
        leaf.word = 0;
    return crn_leaf_new(model, leaf);
}

/* `loose` is the full value of the fields that the cell does not hold. */
static const crn_value *unpack_tree(crn_model *model, const crn_shape *shape, crn_keys keys,
                                    const uint8_t *place, const crn_value *loose) {
    if (crn_is_leaf(shape))
        return unpack_tree_leaf(model, shape->kind, keys, place);
    crn_cell_parts part = crn_parts_of(model->schema, shape);
    crn_value *value =
        crn_value_new(model, shape->kind == CRN_LIST ? CRN_FORM_FILLED : CRN_FORM_DIRECT, part.count);
    if (!value)
        return &crn_zero;
    value->rest = loose->rest;
    while (crn_next_part(&part))
        crn_value_add(value, part.index, CRN_NO_NAME,
                      crn_is_held(part.shape, place + part.offset)
                          ? unpack_tree(model, part.shape, keys, place + part.offset, &crn_zero)
                          : crn_value_at(loose, part.index));
    return value;
}

const crn_value *crn_cell_at(crn_model *model, const crn_shape *shape, const crn_value *grid,
                             uint32_t index) {
    const crn_shape *element = shape->element;
    const size_t size = crn_cell_size(model->schema, element);
    const uint8_t *cell = size ? grid->cells->bytes.data + index * size : NULL;
    if (cell && crn_is_held(element, cell))
        return unpack_tree(model, element, grid->cells->keys, cell, &crn_zero);
    const crn_value *loose = crn_child(model, shape, grid, index, CRN_NO_NAME);
    return cell && element->kind == CRN_STRUCT ? unpack_tree(model, element, grid->cells->keys, cell, loose)
                                               : loose;
}

void crn_grid_begin(crn_grid_builder *builder, crn_model *model, const crn_shape *shape, uint32_t width,
                    uint32_t height) {
    const cairn_allocator *allocator = &model->host->allocator;
    const uint32_t cell_size = crn_cell_size(model->schema, shape->element);
    uint8_t *bytes = crn_model_array(model, (uint64_t)width * height, cell_size);
    *builder =
        (crn_grid_builder){.model = model,
                           .shape = shape,
                           .cell_size = cell_size,
                           .cells = {.width = width,
                                     .height = height,
                                     .bytes = {bytes, bytes ? (size_t)width * height * cell_size : 0}},
                           .bytes = bytes,
                           .rest = shape->element->packed_size ? NULL : crn_fresh(model, shape->element),
                           .palette = crn_palette_empty(allocator),
                           .items = {.allocator = allocator}};
}

void crn_grid_begin_copy(crn_grid_builder *builder, crn_model *model, const crn_shape *shape,
                         const crn_value *grid) {
    crn_grid_begin(builder, model, shape, grid->cells->width, grid->cells->height);
    builder->rest = grid->rest;
    if (builder->cells.bytes.size)
        memcpy(builder->bytes, grid->cells->bytes.data, builder->cells.bytes.size);
    for (uint32_t i = 0; i < grid->cells->keys.count; i++)
        crn_palette_append(&builder->palette, grid->cells->keys.names[i]);
    crn_put(&builder->items, grid->items, grid->count * sizeof(crn_item));
}

static bool pack_tree(crn_grid_builder *builder, const crn_shape *shape, const crn_value *value,
                      uint8_t *place);

static bool pack_tree_parts(crn_grid_builder *builder, const crn_shape *shape, const crn_value *value,
                            uint8_t *place) {
    bool is_known = true;
    for (crn_cell_parts part = crn_parts_of(builder->model->schema, shape); crn_next_part(&part);)
        if (part.shape->packed_size || part.shape->list_size)
            is_known &= pack_tree(builder, part.shape,
                                  crn_child(builder->model, shape, value, part.index, CRN_NO_NAME),
                                  place + part.offset);
    return is_known;
}

/* Returns whether the file has all of the value. A list for which it does not is left to an entry. */
static bool pack_tree(crn_grid_builder *builder, const crn_shape *shape, const crn_value *value,
                      uint8_t *place) {
    if (shape->kind == CRN_KEY) {
        crn_store_packed(place, CRN_KEY, crn_palette_number(&builder->palette, value->leaf.text));
    } else if (crn_is_leaf(shape)) {
        crn_store_packed(place, shape->kind, value->leaf.word);
    } else if (shape->kind != CRN_LIST) {
        return pack_tree_parts(builder, shape, value, place);
    } else {
        const bool fits = value->form == CRN_FORM_FILLED && value->count == shape->usual_length;
        place[0] = 1;
        if (!fits || !pack_tree_parts(builder, shape, value, place))
            memset(place, 0, shape->list_size);
    }
    return value->form != CRN_FORM_INHERITED;
}

/* The cell with all that is packed at its default, so that only the rest gets into its entry. */
static const crn_value *loose_part(crn_model *model, const crn_shape *element, const crn_value *cell,
                                   const uint8_t *packed) {
    if (element->kind != CRN_STRUCT)
        return crn_is_held(element, packed) ? &crn_zero : cell;
    crn_cell_parts part = crn_parts_of(model->schema, element);
    const crn_value *defaults =
        part.type->flags & CRN_TYPE_INSTANCED ? NULL : crn_defaults(model, element->detail);
    crn_value *loose = crn_value_new(model, CRN_FORM_DIRECT, part.count);
    if (!loose)
        return &crn_zero;
    loose->rest = cell->rest;
    while (crn_next_part(&part))
        crn_value_add(
            loose, part.index, CRN_NO_NAME,
            crn_value_at(crn_is_held(part.shape, packed + part.offset) ? defaults : cell, part.index));
    return loose;
}

static bool has_loose_always(const crn_schema *schema, const crn_shape *element) {
    const crn_type *type = element->kind == CRN_STRUCT ? &schema->types[element->detail] : NULL;
    for (uint32_t i = 0; type && i < type->field_count; i++)
        if (type->fields[i].flags & CRN_FIELD_ALWAYS && !type->fields[i].shape->packed_size)
            return true;
    return false;
}

void crn_grid_put(crn_grid_builder *builder, uint32_t index, const crn_value *cell) {
    const crn_shape *element = builder->shape->element;
    if (!crn_model_ok(builder->model))
        return;
    uint8_t *packed = builder->bytes + (size_t)index * builder->cell_size;
    if (builder->cell_size)
        pack_tree(builder, element, cell, packed);
    if (element->packed_size || !crn_reserve(&builder->items, sizeof(crn_item)))
        return;
    const crn_value *loose = loose_part(builder->model, element, cell, packed);
    const bool needs_entry = !builder->rest || !crn_equal(builder->model, element, loose, builder->rest) ||
                             has_loose_always(builder->model->schema, element);
    crn_value listed = {.count = (uint32_t)CRN_LENGTH(&builder->items, crn_item),
                        .items = CRN_ITEMS(&builder->items, crn_item)};
    crn_value_put(&listed, (crn_item){index, CRN_NO_NAME, needs_entry ? loose : NULL});
    builder->items.size = listed.count * sizeof(crn_item);
}

void crn_grid_repeat(crn_grid_builder *builder, uint32_t index, uint32_t earlier) {
    const size_t size = builder->cell_size;
    if (builder->bytes)
        memmove(builder->bytes + index * size, builder->bytes + earlier * size, size);
}

/* The builder's cells, with keys that last as the trees do. */
static const crn_cells *finish_cells(crn_grid_builder *builder) {
    crn_model *model = builder->model;
    if (!crn_palette_renumber(&builder->palette, model->schema, builder->shape->element, builder->bytes,
                              builder->cells.bytes.size))
        crn_error_set(model->error, CAIRN_ERROR_DAMAGED, "a cell of its chunk is malformed");
    if (!crn_palette_check(&builder->palette, model->error))
        return NULL;
    const crn_keys keys = crn_palette_keys(&builder->palette);
    crn_cells *cells = crn_model_array(model, 1, sizeof *cells);
    crn_span *names = crn_model_array(model, keys.count, sizeof *names);
    if (!cells || !names)
        return NULL;
    for (uint32_t i = 0; i < keys.count; i++)
        names[i] = crn_model_text(model, keys.names[i]);
    *cells = builder->cells;
    cells->keys = (crn_keys){names, keys.count};
    return cells;
}

const crn_value *crn_grid_finish(crn_grid_builder *builder) {
    crn_model *model = builder->model;
    if (builder->items.failed)
        (void)crn_fail_memory(model->error);
    const crn_value listed = {.form = CRN_FORM_FILLED,
                              .count = (uint32_t)CRN_LENGTH(&builder->items, crn_item),
                              .items = CRN_ITEMS(&builder->items, crn_item),
                              .rest = builder->rest,
                              .cells = finish_cells(builder)};
    const crn_value *grid = crn_value_copy(model, builder->shape, &listed, 0);
    crn_palette_free(&builder->palette);
    crn_buffer_free(&builder->items);
    return crn_model_ok(model) ? grid : &crn_zero;
}
