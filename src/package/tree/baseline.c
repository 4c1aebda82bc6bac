#include "package/tree/baseline.h"

#include <inttypes.h>

#include "base/error.h"
#include "package/tree/codec.h"

const crn_value *crn_defaults(crn_model *model, uint32_t type) {
    if (model->defaults && model->defaults[type])
        return model->defaults[type];
    const crn_arena passing = model->arena;
    const crn_shape shape = crn_struct_shape(type);
    const crn_span record = model->schema->types[type].defaults;
    model->arena = model->lasting;
    if (!model->defaults)
        model->defaults = crn_model_array(model, model->schema->type_count, sizeof *model->defaults);
    const crn_value *value = record.size ? crn_decode(model, &shape, record, NULL) : &crn_zero;
    model->lasting = model->arena;
    model->arena = passing;
    if (model->defaults && crn_model_ok(model))
        model->defaults[type] = value;
    return value;
}

const crn_value *crn_fresh(crn_model *model, const crn_shape *shape) {
    if (shape->kind == CRN_STRUCT)
        return crn_defaults(model, shape->detail);
    const crn_value *element = shape->kind == CRN_ARRAY ? crn_fresh(model, shape->element) : &crn_zero;
    crn_value *array = element != &crn_zero ? crn_value_new(model, CRN_FORM_DIRECT, 0) : NULL;
    if (!array)
        return &crn_zero;
    array->rest = element;
    return array;
}

const crn_value *crn_unlisted(crn_model *model, const crn_shape *shape, const crn_value *parent,
                              uint32_t index) {
    if (parent->rest)
        return parent->rest;
    if (shape->kind == CRN_MAP || crn_is_arm(model->schema, shape, index))
        return crn_fresh(model, crn_child_shape(model->schema, shape, index));
    return &crn_zero;
}

const crn_value *crn_child(crn_model *model, const crn_shape *shape, const crn_value *parent, uint32_t index,
                           crn_span name) {
    const crn_value *child =
        shape->kind == CRN_MAP ? crn_value_named(parent, name) : crn_value_at(parent, index);
    return child ? child : crn_unlisted(model, shape, parent, index);
}

/* The game picks the baseline of an instanced struct, whatever its parent's is. */
static const crn_value *real_baseline(const crn_model *model, const crn_shape *shape,
                                      const crn_value *baseline) {
    const bool instanced =
        shape->kind == CRN_STRUCT && model->schema->types[shape->detail].flags & CRN_TYPE_INSTANCED;
    return instanced && baseline->rest != &crn_inherited ? &crn_inherited : baseline;
}

/* Whether a value of this form owes nothing to its baseline. */
static bool stands_alone(const crn_shape *shape, const crn_value *value) {
    return shape->kind == CRN_GRID || (shape->kind == CRN_LIST && value->form != CRN_FORM_PATCH);
}

static bool patch_fits(crn_model *model, const crn_value *list, const crn_value *patch) {
    if (list->form == CRN_FORM_PATCH || list->form == CRN_FORM_INHERITED || !patch->count ||
        patch->items[patch->count - 1].index < list->count)
        return true;
    return crn_fail(model->error, CAIRN_ERROR_RANGE,
                    "it changes element %" PRIu32 " of an inherited list of %" PRIu32,
                    patch->items[patch->count - 1].index, list->count);
}

/* `under` is a full value if `full` is set, and otherwise a difference. */
static const crn_value *combine(crn_model *model, const crn_shape *shape, const crn_value *under,
                                const crn_value *over, bool full) {
    if (!over || !under || crn_is_leaf(shape))
        return over ? over : under;
    crn_value start = {.form = over->form};
    if (stands_alone(shape, over)) {
        if (!full || crn_is_leaf(shape->element) || (over->cells && shape->element->packed_size))
            return over;
        start.rest = crn_fresh(model, shape->element);
        under = &start;
    } else if (shape->kind == CRN_LIST && !patch_fits(model, under, over)) {
        return &crn_zero;
    }
    if (full)
        under = real_baseline(model, shape, under);
    const crn_rows rows = crn_align(model, shape, 0, under, over, NULL);
    crn_value *result = crn_value_new(model, under->form == CRN_FORM_INHERITED ? over->form : under->form,
                                      crn_row_count(rows));
    if (!result)
        return &crn_zero;
    result->cells = over->cells;
    result->rest = under != &start || over->cells ? under->rest : NULL;
    for (const crn_row *row = rows.begin; row != rows.end; row++) {
        const crn_value *child = full ? crn_side_of(model, shape, under, row, 0) : row->values[0];
        child =
            combine(model, crn_child_shape(model->schema, shape, row->index), child, row->values[1], full);
        if (!crn_model_ok(model)) {
            crn_error_in_child(model, shape, over, row->index, row->name);
            return &crn_zero;
        }
        crn_value_add(result, row->index, row->name, child);
    }
    return result;
}

const crn_value *crn_apply(crn_model *model, const crn_shape *shape, const crn_value *baseline,
                           const crn_value *difference) {
    return combine(model, shape, baseline, difference, true);
}

const crn_value *crn_overlay(crn_model *model, const crn_shape *shape, const crn_value *first,
                             const crn_value *second) {
    return combine(model, shape, first, second, false);
}

static bool texts_equal(crn_span a, crn_span b) {
    return !a.data == !b.data && crn_span_equal(a, b);
}

bool crn_leaves_equal(const crn_dynamic *a, const crn_dynamic *b) {
    return a->kind == b->kind && a->word == b->word && texts_equal(a->text, b->text) &&
           a->ref.kind == b->ref.kind && (a->ref.kind != CRN_REF_LOCAL || a->ref.target == b->ref.target) &&
           texts_equal(a->ref.text, b->ref.text);
}

bool crn_palettes_equal(const crn_cells *a, const crn_cells *b) {
    bool equal = a->palette_count == b->palette_count;
    for (uint32_t i = 0; equal && i < a->palette_count; i++)
        equal = crn_span_equal(a->palette[i], b->palette[i]);
    return equal;
}

static bool cells_equal(const crn_cells *a, const crn_cells *b) {
    return a->width == b->width && a->height == b->height && crn_palettes_equal(a, b) &&
           crn_span_equal(a->bytes, b->bytes);
}

/* How many children a value has, listed or not, where its shape or its cells fix that. */
static uint32_t fixed_count(const crn_model *model, const crn_shape *shape, const crn_value *value) {
    if (shape->kind == CRN_STRUCT)
        return model->schema->types[shape->detail].field_count;
    if (value->cells && !shape->element->packed_size)
        return value->cells->width * value->cells->height;
    return shape->kind == CRN_ARRAY ? shape->detail : 0;
}

static bool rests_equal(crn_model *model, const crn_shape *shape, const crn_value *a, const crn_value *b) {
    if (a->rest == b->rest || shape->kind == CRN_STRUCT)
        return a->rest == b->rest;
    return crn_equal(model, shape->element, crn_unlisted(model, shape, a, 0),
                     crn_unlisted(model, shape, b, 0));
}

bool crn_equal(crn_model *model, const crn_shape *shape, const crn_value *a, const crn_value *b) {
    if (a == b || a->form != b->form || crn_is_leaf(shape))
        return a == b || (a->form == b->form && crn_leaves_equal(&a->leaf, &b->leaf));
    if (a->form == CRN_FORM_FILLED && (a->cells ? !cells_equal(a->cells, b->cells) : a->count != b->count))
        return false;
    const crn_rows rows = crn_align(model, shape, 0, a, b, NULL);
    for (const crn_row *row = rows.begin; row != rows.end; row++) {
        if (!row->values[0] != !row->values[1] && crn_is_arm(model->schema, shape, row->index))
            return false;
        if (!crn_equal(model, crn_child_shape(model->schema, shape, row->index),
                       crn_side_of(model, shape, a, row, 0), crn_side_of(model, shape, b, row, 1)))
            return false;
    }
    const bool has_unlisted = shape->kind == CRN_MAP || crn_row_count(rows) < fixed_count(model, shape, a);
    return crn_model_ok(model) && (!has_unlisted || rests_equal(model, shape, a, b));
}

typedef struct subtraction {
    crn_model *model;
    bool from_zero;
} subtraction;

/* Whether a child is written although it equals its baseline. */
static bool is_forced(const subtraction *job, const crn_shape *shape, const crn_value *value,
                      const crn_value *baseline, const crn_row *row) {
    if (shape->kind == CRN_LIST)
        return value->form == CRN_FORM_FILLED;
    if (shape->kind == CRN_MAP)
        return job->from_zero;
    if (shape->kind != CRN_STRUCT)
        return false;
    const uint32_t flags = job->model->schema->types[shape->detail].fields[row->index].flags;
    if (flags & CRN_FIELD_CONDITIONAL && !row->values[1] && !baseline->rest)
        return true;
    return flags & CRN_FIELD_ALWAYS && !job->from_zero;
}

static const crn_value *subtract(const subtraction *job, const crn_shape *shape, const crn_value *value,
                                 const crn_value *baseline, bool forced);

/* A cell's entry holds only what is not flat, even where a flat field is one that is always written. */
static const crn_value *subtract_cell(const subtraction *job, const crn_shape *grid, const crn_value *value,
                                      const crn_value *baseline, const crn_row *row) {
    crn_model *model = job->model;
    const crn_value *entry =
        subtract(job, grid->element, crn_side_of(model, grid, value, row, 0),
                 job->from_zero ? &crn_zero : crn_side_of(model, grid, baseline, row, 1), false);
    crn_value *loose = entry ? crn_value_new(model, CRN_FORM_DIRECT, entry->count) : NULL;
    for (uint32_t i = 0; loose && i < entry->count; i++)
        if (!crn_child_shape(model->schema, grid->element, entry->items[i].index)->packed_size)
            loose->items[loose->count++] = entry->items[i];
    return loose && loose->count ? loose : NULL;
}

static const crn_value *subtract_child(const subtraction *job, const crn_shape *shape, const crn_value *value,
                                       const crn_value *baseline, const crn_row *row) {
    crn_model *model = job->model;
    if (!row->values[0] && crn_is_arm(model->schema, shape, row->index))
        return NULL;
    if (shape->kind == CRN_GRID && shape->element->kind == CRN_STRUCT)
        return subtract_cell(job, shape, value, baseline, row);
    const crn_value *child = subtract(
        job, crn_child_shape(model->schema, shape, row->index), crn_side_of(model, shape, value, row, 0),
        job->from_zero ? &crn_zero : crn_side_of(model, shape, baseline, row, 1),
        is_forced(job, shape, value, baseline, row));
    return !child && shape->kind == CRN_LIST && value->form == CRN_FORM_FILLED ? &crn_zero : child;
}

static const crn_value *subtract(const subtraction *job, const crn_shape *shape, const crn_value *value,
                                 const crn_value *baseline, bool forced) {
    crn_model *model = job->model;
    const bool whole = crn_is_leaf(shape) || stands_alone(shape, value);
    if (value->form == CRN_FORM_INHERITED ||
        (!forced && (whole ? crn_equal(model, shape, value, baseline) : value == baseline)))
        return NULL;
    if (whole && (crn_is_leaf(shape) || value->form == CRN_FORM_DIRECT))
        return value;
    const crn_value start = {.rest = whole && !job->from_zero ? crn_fresh(model, shape->element) : NULL};
    baseline = whole ? &start : job->from_zero ? baseline : real_baseline(model, shape, baseline);
    const uint32_t count = fixed_count(model, shape, value);
    const bool dense = count && value->rest != &crn_inherited &&
                       (shape->kind == CRN_STRUCT || !rests_equal(model, shape, value, baseline));
    const crn_rows rows = crn_align(model, shape, dense ? count : 0, value, baseline, NULL);
    crn_value *result = crn_value_new(model, value->form, crn_row_count(rows));
    if (!result)
        return &crn_zero;
    result->cells = value->cells;
    for (const crn_row *row = rows.begin; row != rows.end && crn_model_ok(model); row++)
        crn_value_add(result, row->index, row->name, subtract_child(job, shape, value, baseline, row));
    return result->count || whole || forced ? result : NULL;
}

const crn_value *crn_subtract(crn_model *model, const crn_shape *shape, const crn_value *value,
                              const crn_value *baseline) {
    const crn_value *difference = subtract(&(subtraction){model, false}, shape, value, baseline, true);
    return difference ? difference : &crn_zero;
}

const crn_value *crn_subtract_zero(crn_model *model, const crn_shape *shape, const crn_value *value) {
    const crn_value *difference = subtract(&(subtraction){model, true}, shape, value, &crn_zero, true);
    return difference ? difference : &crn_zero;
}
