#include "package/tree/convert.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "package/image/scalar.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"

crn_destination crn_stated_destination(const crn_schema *schema, const crn_shape *shape) {
    crn_destination destination = crn_destination_of(schema, shape);
    uint64_t limit;
    if (crn_shape_number(shape, CRN_FACT_CAPACITY, &limit) && limit < destination.capacity)
        destination.capacity = (size_t)limit;
    if (crn_shape_number(shape, CRN_FACT_BITS, &limit) && limit > 0 && limit < destination.bits)
        destination.bits = (unsigned)limit;
    return destination;
}

uint32_t crn_keying_enum(const crn_schema *schema, const crn_shape *map) {
    const char *name = crn_shape_fact(map, CRN_FACT_ENUM);
    return name ? crn_schema_find_enum(schema, crn_span_of(name)) : CRN_NONE;
}

crn_converter crn_converter_of(crn_model *from, crn_model *to) {
    const cairn_allocator *allocator = &to->host->allocator;
    return (crn_converter){
        .from = from, .to = to, .pairings = {.allocator = allocator}, .sources = {.allocator = allocator}};
}

void crn_converter_free(crn_converter *converter) {
    crn_map_free(&converter->pairings);
    crn_buffer_free(&converter->sources);
}

static const crn_value *refuse_conversion(const crn_converter *job, const crn_shape *from,
                                          const crn_shape *to, cairn_code code) {
    crn_buffer text = {.allocator = &job->to->host->allocator};
    crn_put_text(&text, code == CAIRN_ERROR_TYPE ? "a value of type " : "this value of type ");
    crn_put_shape(&text, job->from->schema, from);
    crn_put_text(&text, code == CAIRN_ERROR_TYPE ? " cannot become " : " does not fit in ");
    crn_put_shape(&text, job->to->schema, to);
    crn_error_set(job->to->error, code, "%s", crn_buffer_text(&text));
    crn_buffer_free(&text);
    return &crn_zero;
}

static const crn_value *convert_reference(const crn_converter *job, const crn_shape *from,
                                          const crn_value *value, const crn_shape *to) {
    crn_dynamic leaf = value->leaf;
    if (!crn_reference_converts(to->kind, leaf.ref.text.data != NULL))
        return refuse_conversion(job, from, to, CAIRN_ERROR_TYPE);
    leaf.kind = to->kind == CRN_DYNAMIC ? CRN_DYNAMIC_REF : CRN_DYNAMIC_NULL;
    return leaf.kind == value->leaf.kind ? value : crn_leaf_new(job->to, leaf);
}

static const crn_value *convert_leaf(const crn_converter *job, const crn_shape *from, const crn_value *value,
                                     const crn_shape *to) {
    if (value->leaf.ref.kind != CRN_REF_NULL)
        return convert_reference(job, from, value, to);
    const bool is_limited = job->heeds_facts && to->facts.count;
    if (from->kind == to->kind && !crn_has_names(from) && !is_limited)
        return value;
    const crn_conversion conversion = {.saved_names = crn_names_of(job->from->schema, from),
                                       .target = is_limited ? crn_stated_destination(job->to->schema, to)
                                                            : crn_destination_of(job->to->schema, to)};
    crn_scalar scalar = {from->kind, value->leaf.word, value->leaf.text};
    if (from->kind == CRN_DYNAMIC)
        scalar = crn_scalar_of_dynamic(&value->leaf);
    if (!crn_convert_scalar(&conversion, &scalar, job->to->error))
        return &crn_zero;
    const crn_dynamic leaf = to->kind == CRN_DYNAMIC
                                 ? crn_dynamic_of_scalar(scalar)
                                 : (crn_dynamic){.word = scalar.word, .text = scalar.text};
    return crn_leaves_equal(&leaf, &value->leaf) ? value : crn_leaf_new(job->to, leaf);
}

/* The place in `sources` that has, for each field of `to`, the field of `from` that feeds it. */
static size_t pairing_of(crn_converter *job, uint32_t from, uint32_t to) {
    const uint64_t key = (uint64_t)from << 32 | to;
    size_t place = crn_map_get(&job->pairings, key);
    if (place != CRN_ABSENT)
        return place;
    const crn_type *source = &job->from->schema->types[from];
    const crn_type *target = &job->to->schema->types[to];
    place = CRN_LENGTH(&job->sources, uint32_t);
    for (uint32_t i = 0; i < target->field_count; i++) {
        const uint32_t field = crn_field_partner(target, i, source);
        crn_put(&job->sources, &field, sizeof field);
    }
    if (job->sources.failed || !crn_map_put(&job->pairings, key, place))
        (void)crn_fail_memory(job->to->error);
    return place;
}

bool crn_is_misfit(cairn_code code) {
    return code == CAIRN_ERROR_TYPE || code == CAIRN_ERROR_RANGE || code == CAIRN_ERROR_UNKNOWN;
}

static const crn_value *convert_struct(crn_converter *job, const crn_shape *from, const crn_value *value,
                                       const crn_shape *to, const crn_value *fallback) {
    const crn_type *type = &job->to->schema->types[to->detail];
    const size_t place = pairing_of(job, from->detail, to->detail);
    crn_value *result = crn_value_new(job->to, CRN_FORM_DIRECT, type->field_count);
    if (!result)
        return &crn_zero;
    result->rest = value->rest;
    if (job->type_defaults)
        fallback = job->type_defaults[to->detail] ? job->type_defaults[to->detail] : &crn_zero;
    for (uint32_t i = 0; i < type->field_count; i++) {
        uint32_t source = CRN_ITEMS(&job->sources, uint32_t)[place + i];
        /* No migration runs on defaults, so those of what one has touched mean nothing. */
        if (job->type_defaults && source != CRN_NONE &&
            crn_is_migrated(&job->from->schema->types[from->detail].fields[source]))
            source = CRN_NONE;
        const crn_value *child = source == CRN_NONE ? NULL : crn_value_at(value, source);
        if (!child && (value->rest || (source != CRN_NONE && crn_is_arm(job->from->schema, from, source))))
            continue;
        if (source == CRN_NONE)
            child = crn_value_at(fallback, i);
        else
            child =
                crn_convert(job, crn_child_shape(job->from->schema, from, source), child ? child : &crn_zero,
                            type->fields[i].shape, crn_child(job->to, to, fallback, i, CRN_NO_NAME));
        if (job->falls_back && crn_is_misfit(job->to->error->code)) {
            crn_error_clear(job->to->error);
            child = crn_value_at(fallback, i);
        }
        if (!crn_model_ok(job->to)) {
            crn_error_in_child(job->to, to, result, i, CRN_NO_NAME);
            return &crn_zero;
        }
        crn_value_add(result, i, CRN_NO_NAME, child);
    }
    return result;
}

static uint32_t length_of_value(const crn_shape *shape, const crn_value *value) {
    return shape->kind == CRN_ARRAY ? shape->detail : value->count;
}

static bool is_partial_value(const crn_value *value) {
    return value->rest == &crn_inherited || value->form == CRN_FORM_PATCH;
}

/* An array may lose elements that hold nothing. */
static bool is_blank(const crn_converter *job, const crn_shape *element, const crn_value *value) {
    return crn_equal(job->from, element, value, &crn_zero) ||
           crn_equal(job->from, element, value, crn_fresh(job->from, element));
}

static const crn_value *convert_elements(crn_converter *job, const crn_shape *from, const crn_value *value,
                                         const crn_shape *to, const crn_value *fallback) {
    const bool is_partial = is_partial_value(value);
    const bool to_list = to->kind == CRN_LIST;
    const crn_value fresh = {.rest = crn_fresh(job->to, to->element)};
    fallback = to_list ? &fresh : fallback;
    const uint32_t length = length_of_value(from, value);
    const bool same_extent = from->kind == to->kind && from->detail == to->detail;
    const crn_rows rows = crn_align(job->to, to, is_partial || same_extent ? 0 : length, value,
                                    is_partial ? NULL : fallback, NULL);
    const crn_form whole_form = same_extent ? value->form : CRN_FORM_FILLED;
    const crn_form list_form = is_partial ? CRN_FORM_PATCH : whole_form;
    crn_value *result = crn_value_new(job->to, to_list ? list_form : CRN_FORM_DIRECT, crn_row_count(rows));
    if (!result)
        return &crn_zero;
    if (is_partial)
        result->rest = &crn_inherited;
    else if (to->kind == CRN_ARRAY)
        result->rest = fallback->rest;
    if (to->kind == CRN_ARRAY && same_extent && !is_partial && crn_row_count(rows) < length)
        result->rest = crn_convert(job, from->element, crn_unlisted(job->from, from, value, 0), to->element,
                                   crn_unlisted(job->to, to, fallback, 0));
    for (const crn_row *row = rows.begin; row != rows.end && crn_model_ok(job->to); row++) {
        const crn_value *child = row->values[0] ? row->values[0] : crn_unlisted(job->from, from, value, 0);
        const crn_value *under = row->values[1] ? row->values[1] : crn_unlisted(job->to, to, fallback, 0);
        if (to->kind == CRN_ARRAY && row->index >= to->detail) {
            if (!is_blank(job, from->element, child))
                refuse_conversion(job, from, to, CAIRN_ERROR_RANGE);
        } else if (row->values[0] || (to->kind != CRN_MAP && row->index < length)) {
            crn_value_add(result, row->index, row->name,
                          crn_convert(job, from->element, child, to->element, under));
        } else {
            crn_value_add(result, row->index, row->name, under);
        }
        if (!crn_model_ok(job->to))
            crn_error_in_child(job->to, to, result, row->index, row->name);
    }
    return result;
}

/* Each different cell is converted once. */
static const crn_value *convert_grid(crn_converter *job, const crn_shape *from, const crn_value *value,
                                     const crn_shape *to) {
    if (!value->cells)
        return &crn_zero;
    const size_t size = crn_cell_size(job->from->schema, from->element);
    const bool flat = from->element->packed_size && to->element->packed_size;
    const crn_value *fresh = crn_fresh(job->to, to->element);
    crn_dictionary seen = {.allocator = &job->to->host->allocator};
    crn_grid_builder builder;
    crn_grid_begin(&builder, job->to, to, value->cells->width, value->cells->height);
    for (uint32_t i = 0; i < crn_cell_count(value) && crn_model_spend(job->to, flat ? 0 : sizeof(crn_item));
         i++) {
        const crn_span bytes = {value->cells->bytes.data + i * size, size};
        const size_t earlier = crn_dictionary_get(&seen, bytes);
        if (earlier != CRN_ABSENT) {
            crn_grid_repeat(&builder, i, (uint32_t)earlier);
            continue;
        }
        crn_grid_put(
            &builder, i,
            crn_convert(job, from->element, crn_cell_at(job->from, from, value, i), to->element, fresh));
        if (!crn_model_ok(job->to))
            crn_error_in_child(job->to, to, value, i, CRN_NO_NAME);
        else if (flat && !crn_dictionary_put(&seen, bytes, i))
            (void)crn_fail_memory(job->to->error);
    }
    crn_dictionary_free(&seen);
    return crn_grid_finish(&builder);
}

/* The cells of a grid, row after row, as a list of the same elements. */
static const crn_value *list_of_cells(const crn_converter *job, const crn_shape *grid,
                                      const crn_value *value) {
    crn_value *list = value->cells ? crn_value_new(job->from, CRN_FORM_FILLED, crn_cell_count(value)) : NULL;
    for (uint32_t i = 0; list && i < crn_cell_count(value); i++)
        crn_value_add(list, i, CRN_NO_NAME, crn_cell_at(job->from, grid, value, i));
    return list ? list : &crn_zero;
}

typedef struct grid_size {
    uint64_t width;
    uint64_t height;
} grid_size;

static bool find_fixed_size(const crn_converter *job, const crn_shape *grid, grid_size *size) {
    return job->heeds_facts && crn_shape_number(grid, CRN_FACT_WIDTH, &size->width) &&
           crn_shape_number(grid, CRN_FACT_HEIGHT, &size->height) && size->width <= UINT32_MAX &&
           size->height <= UINT32_MAX && size->width * size->height <= UINT32_MAX;
}

/* Lays the elements of a list or an array into a grid, `row_length` to a row. Blank ones may be cut off. */
static const crn_value *lay_out_grid(crn_converter *job, const crn_shape *from, const crn_value *value,
                                     uint64_t row_length, const crn_shape *to, grid_size size) {
    const crn_value *fresh = crn_fresh(job->to, to->element);
    const uint32_t length = length_of_value(from, value);
    const uint64_t count = size.width * size.height;
    crn_grid_builder builder;
    crn_grid_begin(&builder, job->to, to, (uint32_t)size.width, (uint32_t)size.height);
    crn_model_spend(job->to, (count + length) * sizeof(crn_item));
    for (uint32_t i = 0; i < count && crn_model_ok(job->to); i++) {
        const uint64_t source = i / size.width * row_length + i % size.width;
        const crn_value *cell = fresh;
        if (i % size.width < row_length && source < length)
            cell = crn_convert(job, from->element,
                               crn_child(job->from, from, value, (uint32_t)source, CRN_NO_NAME), to->element,
                               fresh);
        crn_grid_put(&builder, i, cell);
        if (!crn_model_ok(job->to))
            crn_error_in_child(job->to, from, value, (uint32_t)source, CRN_NO_NAME);
    }
    for (uint32_t i = 0; i < length && crn_model_ok(job->to); i++) {
        const bool has_place = row_length && i % row_length < size.width && i / row_length < size.height;
        if (!has_place && !is_blank(job, from->element, crn_child(job->from, from, value, i, CRN_NO_NAME)))
            refuse_conversion(job, from, to, CAIRN_ERROR_RANGE);
    }
    return crn_grid_finish(&builder);
}

static const crn_value *convert_to_grid(crn_converter *job, const crn_shape *from, const crn_value *value,
                                        const crn_shape *to) {
    if (is_partial_value(value))
        return refuse_conversion(job, from, to, CAIRN_ERROR_TYPE);
    if (from->kind == CRN_LIST && value->form == CRN_FORM_DIRECT)
        return &crn_zero;
    grid_size size;
    if (!find_fixed_size(job, to, &size))
        size = (grid_size){length_of_value(from, value), 1};
    return lay_out_grid(job, from, value, size.width, to, size);
}

static const crn_value *convert_from_grid(crn_converter *job, const crn_shape *from, const crn_value *value,
                                          const crn_shape *to, const crn_value *fallback) {
    const crn_shape list = {.kind = CRN_LIST, .detail = CRN_NONE, .element = from->element};
    if (to->kind != CRN_GRID)
        return crn_convert(job, &list, list_of_cells(job, from, value), to, fallback);
    grid_size size;
    const bool is_resized = value->cells && find_fixed_size(job, to, &size) &&
                            (size.width != value->cells->width || size.height != value->cells->height);
    if (is_resized)
        return lay_out_grid(job, &list, list_of_cells(job, from, value), value->cells->width, to, size);
    return convert_grid(job, from, value, to);
}

/* A map with the keys that `names` has now. One that is a number is a position that has no name. */
static const crn_value *with_present_keys(const crn_converter *job, const crn_shape *from,
                                          const crn_value *map, const crn_enum *names) {
    const uint32_t saved_enum = crn_keying_enum(job->from->schema, from);
    const crn_enum *saved = saved_enum == CRN_NONE ? NULL : &job->from->schema->enums[saved_enum];
    crn_value *result = crn_value_copy(job->to, from, map, 0);
    for (uint32_t i = 0; result && i < result->count; i++) {
        const crn_span key = result->items[i].name;
        const uint32_t index = saved ? crn_roll_find(crn_roll_of_enum(saved), key) : CRN_NONE;
        const uint32_t found = index == CRN_NONE ? CRN_NONE : crn_enum_counterpart(saved, index, names);
        if (key.size && crn_is_digit(key.data[0]))
            continue;
        const crn_enum_name *name =
            found == CRN_NONE ? crn_enum_need(names, key, false, job->to->error) : &names->names[found];
        if (!name)
            return &crn_zero;
        result->items[i].name = crn_span_of(name->name);
    }
    return result ? result : &crn_zero;
}

/* The elements of a list or an array, under the names that an enum gives their positions. */
static const crn_value *keyed_by_position(const crn_converter *job, const crn_shape *from,
                                          const crn_value *value, const crn_enum *names) {
    const uint32_t length = length_of_value(from, value);
    crn_value *map = crn_value_new(job->to, CRN_FORM_DIRECT, length);
    for (uint32_t i = 0; map && i < length; i++) {
        const crn_value *element = crn_child(job->from, from, value, i, CRN_NO_NAME);
        const size_t name = crn_map_get(&names->by_value, i);
        uint8_t digits[CRN_NUMBER_ROOM];
        const crn_span number = {digits, (size_t)(crn_store_unsigned(digits, i) - digits)};
        if (name != CRN_ABSENT)
            crn_value_add(map, 0, crn_span_of(names->names[name].name), element);
        else if (!is_blank(job, from->element, element))
            crn_value_add(map, 0, crn_model_text(job->to, number), element);
    }
    return map ? map : &crn_zero;
}

static const crn_value *convert_to_map(crn_converter *job, const crn_shape *from, const crn_value *value,
                                       const crn_shape *to, const crn_value *fallback) {
    const uint32_t keying = job->heeds_facts ? crn_keying_enum(job->to->schema, to) : CRN_NONE;
    const crn_enum *names = keying == CRN_NONE ? NULL : &job->to->schema->enums[keying];
    if (from->kind == CRN_MAP)
        return convert_elements(job, from, names ? with_present_keys(job, from, value, names) : value, to,
                                fallback);
    if (!names || is_partial_value(value))
        return refuse_conversion(job, from, to, CAIRN_ERROR_TYPE);
    const crn_shape map = {.kind = CRN_MAP, .detail = CRN_NONE, .element = from->element};
    return convert_elements(job, &map, keyed_by_position(job, from, value, names), to, fallback);
}

static const crn_value *convert_sequence(crn_converter *job, const crn_shape *from, const crn_value *value,
                                         const crn_shape *to, const crn_value *fallback) {
    uint64_t room;
    if (job->heeds_facts && to->kind == CRN_LIST && crn_shape_number(to, CRN_FACT_CAPACITY, &room) &&
        from->kind != CRN_GRID && length_of_value(from, value) > room) {
        crn_error_set(job->to->error, CAIRN_ERROR_RANGE, "its %" PRIu32 " elements do not fit in %" PRIu64,
                      length_of_value(from, value), room);
        return &crn_zero;
    }
    if (from->kind == CRN_GRID)
        return convert_from_grid(job, from, value, to, fallback);
    if (to->kind == CRN_GRID)
        return convert_to_grid(job, from, value, to);
    if (to->kind == CRN_MAP)
        return convert_to_map(job, from, value, to, fallback);
    return convert_elements(job, from, value, to, fallback);
}

const crn_value *crn_convert(crn_converter *converter, const crn_shape *from_shape, const crn_value *value,
                             const crn_shape *to_shape, const crn_value *fallback) {
    const bool is_no_map = value == &crn_zero && fallback == &crn_zero && from_shape->kind == CRN_MAP &&
                           to_shape->kind == CRN_MAP;
    if (value->form == CRN_FORM_INHERITED || is_no_map)
        return value;
    value = crn_unsealed(converter->from, value, CRN_OPEN_WHOLLY);
    if (crn_is_leaf(from_shape) && crn_is_leaf(to_shape))
        return convert_leaf(converter, from_shape, value, to_shape);
    if (from_shape->kind == CRN_STRUCT && to_shape->kind == CRN_STRUCT)
        return convert_struct(converter, from_shape, value, to_shape, fallback);
    if (crn_sequence_converts(from_shape->kind, to_shape->kind))
        return convert_sequence(converter, from_shape, value, to_shape, fallback);
    return refuse_conversion(converter, from_shape, to_shape, CAIRN_ERROR_TYPE);
}
