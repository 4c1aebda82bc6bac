#include "package/tree/value.h"

#include <inttypes.h>

#include "base/error.h"
#include "reflect/schema/path_syntax.h"

const crn_value crn_zero = {.form = CRN_FORM_DIRECT};
const crn_value crn_inherited = {.form = CRN_FORM_INHERITED, .rest = &crn_inherited};

crn_model crn_model_of(const crn_host *host, const crn_schema *schema, cairn_error *error) {
    const crn_arena empty = {.allocator = &host->allocator};
    return (crn_model){.host = host, .schema = schema, .error = error, .arena = empty, .lasting = empty};
}

void crn_model_reset(crn_model *model) {
    crn_arena_reset(&model->arena);
    model->spent = 0;
}

void crn_model_free(crn_model *model) {
    crn_arena_free(&model->arena);
    crn_arena_free(&model->lasting);
    model->defaults = NULL;
}

crn_mark crn_model_mark(crn_model *model) {
    const crn_mark mark = {model->arena, model->spent};
    model->arena = (crn_arena){.allocator = mark.arena.allocator};
    return mark;
}

void crn_model_rewind(crn_model *model, crn_mark mark) {
    crn_arena_free(&model->arena);
    model->arena = mark.arena;
    model->spent = mark.spent;
}

bool crn_model_spend(crn_model *model, uint64_t bytes) {
    const uint64_t limit = model->host->limits.memory_bytes;
    if (bytes > limit - model->spent)
        return crn_fail(model->error, CAIRN_ERROR_LIMIT,
                        "the values need more than the %" PRIu64 " bytes of memory allowed", limit);
    model->spent += bytes;
    return crn_model_ok(model);
}

void *crn_model_array(crn_model *model, uint64_t count, size_t size) {
    const uint64_t bytes = count >> 40 ? UINT64_MAX : count * size;
    if (!crn_model_spend(model, bytes))
        return NULL;
    void *block = bytes < SIZE_MAX / 2 ? crn_arena_array(&model->arena, 1, (size_t)bytes) : NULL;
    if (!block)
        (void)crn_fail_memory(model->error);
    return block;
}

crn_span crn_model_text(crn_model *model, crn_span text) {
    uint8_t *copy = text.data ? crn_model_array(model, (uint64_t)text.size + 1, 1) : NULL;
    return copy ? (crn_span){memcpy(copy, text.data, text.size), text.size} : (crn_span){NULL, 0};
}

crn_value *crn_value_new(crn_model *model, crn_form form, uint64_t room) {
    crn_value *value = crn_model_array(model, 1, sizeof *value);
    if (!value || (room && !(value->items = crn_model_array(model, room, sizeof(crn_item)))))
        return NULL;
    value->form = form;
    return value;
}

crn_value *crn_value_copy(crn_model *model, const crn_shape *shape, const crn_value *value, uint32_t more) {
    crn_value *copy = crn_value_new(model, value->form, (uint64_t)value->count + more);
    if (!copy)
        return NULL;
    crn_item *items = copy->items;
    *copy = *value;
    copy->items = value->count ? memcpy(items, value->items, value->count * sizeof *items) : items;
    if (value->form == CRN_FORM_INHERITED)
        copy->form = shape->kind == CRN_LIST ? CRN_FORM_PATCH : CRN_FORM_DIRECT;
    return copy;
}

const crn_value *crn_leaf_new(crn_model *model, crn_dynamic leaf) {
    crn_value *value = crn_value_new(model, CRN_FORM_DIRECT, 0);
    if (!value)
        return &crn_zero;
    value->leaf = leaf;
    return value;
}

const crn_value *crn_sealed_new(crn_model *model, crn_seal seal) {
    crn_value *value = crn_value_new(model, CRN_FORM_SEALED, 0);
    crn_seal *copy = crn_model_array(model, 1, sizeof *copy);
    if (!value || !copy)
        return &crn_zero;
    *copy = seal;
    value->seal = copy;
    return value;
}

/* Where the item of that index is, or would go. */
static uint32_t place_of_index(const crn_value *value, uint32_t index) {
    if (index < value->count && value->items[index].index == index)
        return index;
    uint32_t low = 0;
    for (uint32_t high = value->count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (value->items[middle].index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t place_of_name(const crn_value *value, crn_span name) {
    uint32_t place = 0;
    while (place < value->count && !crn_span_equal(value->items[place].name, name))
        place++;
    return place;
}

void crn_value_put(crn_value *value, crn_item item) {
    const uint32_t place =
        item.name.data ? place_of_name(value, item.name) : place_of_index(value, item.index);
    const bool listed = place < value->count && (item.name.data || value->items[place].index == item.index);
    if (!listed && !item.value)
        return;
    const uint32_t from = place + listed;
    const uint32_t to = place + (item.value != NULL);
    if (from != to)
        memmove(value->items + to, value->items + from, (value->count - from) * sizeof item);
    value->count = value->count + to - from;
    if (item.value)
        value->items[place] = item;
}

const crn_value *crn_value_at(const crn_value *value, uint32_t index) {
    const uint32_t place = value ? place_of_index(value, index) : 0;
    return value && place < value->count && value->items[place].index == index ? value->items[place].value
                                                                               : NULL;
}

const crn_value *crn_value_named(const crn_value *value, crn_span name) {
    const uint32_t place = value ? place_of_name(value, name) : 0;
    return value && place < value->count ? value->items[place].value : NULL;
}

bool crn_holds_patch(const crn_value *value) {
    bool found = value->form == CRN_FORM_PATCH;
    for (uint32_t i = 0; !found && i < value->count; i++)
        found = crn_holds_patch(value->items[i].value);
    return found;
}

static size_t align_by_index(crn_row *rows, uint32_t dense, const crn_value *const values[3]) {
    uint32_t next[3] = {0, 0, 0};
    for (size_t count = 0;; count++) {
        uint64_t lowest = count < dense ? count : UINT64_MAX;
        for (int side = 0; side < 3; side++)
            if (next[side] < values[side]->count && values[side]->items[next[side]].index < lowest)
                lowest = values[side]->items[next[side]].index;
        if (lowest == UINT64_MAX)
            return count;
        rows[count].index = (uint32_t)lowest;
        for (int side = 0; side < 3; side++)
            if (next[side] < values[side]->count && values[side]->items[next[side]].index == lowest)
                rows[count].values[side] = values[side]->items[next[side]++].value;
    }
}

static size_t align_by_name(crn_model *model, crn_row *rows, size_t most, const crn_value *const values[3]) {
    crn_dictionary places = {.allocator = &model->host->allocator};
    if (!crn_dictionary_reserve(&places, most))
        return crn_fail_memory(model->error);
    size_t count = 0;
    for (int side = 0; side < 3; side++) {
        for (uint32_t i = 0; i < values[side]->count; i++) {
            const crn_item *item = &values[side]->items[i];
            size_t place = crn_dictionary_get(&places, item->name);
            if (place == CRN_ABSENT)
                crn_dictionary_put(&places, item->name, place = count++);
            rows[place].name = item->name;
            rows[place].index = item->index;
            rows[place].values[side] = item->value;
        }
    }
    crn_dictionary_free(&places);
    return count;
}

crn_rows crn_align(crn_model *model, const crn_shape *shape, uint32_t dense, const crn_value *first,
                   const crn_value *second, const crn_value *third) {
    const crn_value *const values[3] = {first ? first : &crn_zero, second ? second : &crn_zero,
                                        third ? third : &crn_zero};
    uint64_t most = dense;
    uint64_t end = dense;
    for (int side = 0; side < 3; side++) {
        const uint32_t count = values[side]->count;
        most += count;
        if (count && values[side]->items[count - 1].index >= end)
            end = (uint64_t)values[side]->items[count - 1].index + 1;
    }
    if (shape->kind != CRN_MAP && end < most)
        most = end;
    crn_row *rows = most ? crn_model_array(model, most, sizeof *rows) : NULL;
    if (!rows)
        return (crn_rows){NULL, NULL};
    return (crn_rows){rows, rows + (shape->kind == CRN_MAP ? align_by_name(model, rows, (size_t)most, values)
                                                           : align_by_index(rows, dense, values))};
}

void crn_put_child_step(crn_buffer *out, const crn_schema *schema, const crn_shape *shape,
                        const crn_value *value, uint32_t index, crn_span name) {
    crn_step step = {shape->kind == CRN_MAP ? CRN_STEP_KEY : CRN_STEP_INDEX, name, index, 0};
    if (shape->kind == CRN_STRUCT)
        step = (crn_step){CRN_STEP_NAME, crn_span_of(schema->types[shape->detail].fields[index].name), 0, 0};
    else if (shape->kind == CRN_GRID && value->cells && value->cells->width)
        step = (crn_step){CRN_STEP_CELL, name, index % value->cells->width, index / value->cells->width};
    crn_put_step(out, &step);
}

void crn_error_in_child(crn_model *model, const crn_shape *shape, const crn_value *value, uint32_t index,
                        crn_span name) {
    crn_buffer step = {.allocator = &model->host->allocator};
    crn_put_child_step(&step, model->schema, shape, value, index, name);
    crn_error_prepend_path(model->error, "%s", crn_buffer_text(&step));
    crn_buffer_free(&step);
}
