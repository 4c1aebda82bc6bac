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

const crn_value *crn_real_baseline(const crn_model *model, const crn_shape *shape,
                                   const crn_value *baseline) {
    const bool is_the_games = shape->kind == CRN_STRUCT
                                  ? model->schema->types[shape->detail].flags & CRN_TYPE_INSTANCED
                                  : crn_has_game_baseline(shape);
    return is_the_games && baseline->rest != &crn_inherited ? &crn_inherited : baseline;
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

/* What a difference is laid over. */
typedef enum underlay {
    OVER_FULL_VALUE,
    OVER_DIFFERENCE
} underlay;

static const crn_value *combine(crn_model *model, const crn_shape *shape, const crn_value *under,
                                const crn_value *over, underlay mode);

/* Gives NULL after a failure. */
static crn_value *combine_children(crn_model *model, const crn_shape *shape, const crn_value *under,
                                   const crn_value *over, underlay mode) {
    const crn_rows rows = crn_align(model, shape, 0, under, over, NULL);
    const crn_form form = under->form == CRN_FORM_INHERITED ? over->form : under->form;
    crn_value *result = crn_value_new(model, form, crn_row_count(rows));
    if (!result)
        return NULL;
    result->cells = over->cells;
    result->rest = under->rest;
    for (const crn_row *row = rows.begin; row != rows.end; row++) {
        const crn_shape *part = crn_child_shape(model->schema, shape, row->index);
        const crn_value *child =
            mode == OVER_FULL_VALUE ? crn_side_of(model, shape, under, row, 0) : row->values[0];
        child = combine(model, part, child, row->values[1], mode);
        if (!crn_model_ok(model)) {
            crn_error_in_child(model, shape, over, row->index, row->name);
            return NULL;
        }
        crn_value_add(result, row->index, row->name, child);
    }
    return result;
}

/* The elements of a list or a grid that owes nothing to its baseline start from their type's defaults. */
static const crn_value *complete_elements(crn_model *model, const crn_shape *shape, const crn_value *value) {
    if (crn_is_leaf(shape->element) || (value->cells && shape->element->packed_size))
        return value;
    const crn_value start = {.form = value->form, .rest = crn_fresh(model, shape->element)};
    crn_value *result = combine_children(model, shape, &start, value, OVER_FULL_VALUE);
    if (!result)
        return &crn_zero;
    if (!value->cells)
        result->rest = NULL; /* a list lists every element */
    return result;
}

static const crn_value *combine(crn_model *model, const crn_shape *shape, const crn_value *under,
                                const crn_value *over, underlay mode) {
    if (!over)
        return under;
    if (!under || crn_is_leaf(shape))
        return over;
    if (crn_is_sealed(over)) {
        crn_seal seal = *over->seal;
        seal.baseline = mode == OVER_FULL_VALUE ? under : NULL;
        return crn_sealed_new(model, seal);
    }
    if (stands_alone(shape, over))
        return mode == OVER_FULL_VALUE ? complete_elements(model, shape, over) : over;
    if (mode == OVER_FULL_VALUE)
        under = crn_real_baseline(model, shape, under);
    if (shape->kind == CRN_LIST && !patch_fits(model, under, over))
        return &crn_zero;
    const crn_value *result = combine_children(model, shape, under, over, mode);
    return result ? result : &crn_zero;
}

const crn_value *crn_apply(crn_model *model, const crn_shape *shape, const crn_value *baseline,
                           const crn_value *difference) {
    return combine(model, shape, baseline, difference, OVER_FULL_VALUE);
}

const crn_value *crn_unsealed(crn_model *model, const crn_value *value, crn_opening opening) {
    if (!crn_is_sealed(value))
        return value;
    const crn_seal *seal = value->seal;
    const crn_value *difference = crn_decode_sealed(model, seal, opening);
    return seal->baseline && crn_model_ok(model) ? crn_apply(model, seal->shape, seal->baseline, difference)
                                                 : difference;
}

const crn_value *crn_overlay(crn_model *model, const crn_shape *shape, const crn_value *first,
                             const crn_value *second) {
    return combine(model, shape, first, second, OVER_DIFFERENCE);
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
    bool equal = a->keys.count == b->keys.count;
    for (uint32_t i = 0; equal && i < a->keys.count; i++)
        equal = crn_span_equal(a->keys.names[i], b->keys.names[i]);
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

/* For two lists of one length, or two grids with the same flat parts. */
static bool have_same_extent(const crn_value *a, const crn_value *b) {
    return a->cells ? cells_equal(a->cells, b->cells) : a->count == b->count;
}

bool crn_equal(crn_model *model, const crn_shape *shape, const crn_value *a, const crn_value *b) {
    if (a == b)
        return true;
    if (a->form != b->form || crn_is_sealed(a))
        return false;
    if (crn_is_leaf(shape))
        return crn_leaves_equal(&a->leaf, &b->leaf);
    if (a->form == CRN_FORM_FILLED && !have_same_extent(a, b))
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

/* Which record a difference is for. In a type's defaults every baseline is zero, at any depth. */
typedef enum record_sort {
    FOR_OBJECT,
    FOR_DEFAULTS
} record_sort;

typedef struct subtraction {
    crn_model *model;
    record_sort record;
    crn_resealer resealer;
} subtraction;

/* What becomes of a value that equals its baseline. */
typedef enum when_equal {
    OMIT_IF_EQUAL,
    WRITE_IF_EQUAL
} when_equal;

static bool is_forced(const subtraction *job, const crn_shape *shape, const crn_value *value,
                      const crn_value *baseline, const crn_row *row) {
    if (shape->kind == CRN_LIST)
        return value->form == CRN_FORM_FILLED;
    /* That a table had a row is worth knowing, even if the row is blank. */
    if (shape->kind == CRN_MAP)
        return job->record == FOR_DEFAULTS || (row->values[0] && baseline == &crn_zero);
    if (shape->kind != CRN_STRUCT)
        return false;
    const uint32_t flags = job->model->schema->types[shape->detail].fields[row->index].flags;
    const bool baseline_lacks_arm = flags & CRN_FIELD_CONDITIONAL && !row->values[1] && !baseline->rest;
    return baseline_lacks_arm || (flags & CRN_FIELD_ALWAYS && job->record == FOR_OBJECT);
}

static const crn_value *subtract(const subtraction *job, const crn_shape *shape, const crn_value *value,
                                 const crn_value *baseline, when_equal rule);

/* A cell's entry holds only what is not flat, even where a flat field is one that is always written. */
static const crn_value *without_flat_fields(crn_model *model, const crn_shape *cell, const crn_value *entry) {
    crn_value *loose = entry ? crn_value_new(model, CRN_FORM_DIRECT, entry->count) : NULL;
    for (uint32_t i = 0; loose && i < entry->count; i++)
        if (!crn_child_shape(model->schema, cell, entry->items[i].index)->packed_size)
            loose->items[loose->count++] = entry->items[i];
    return loose && loose->count ? loose : NULL;
}

/* What a migration has touched follows the game's default, which may be anything, in every part that it
 * omits. */
static bool is_written_in_full(const crn_schema *schema, const crn_shape *shape, uint32_t index) {
    return shape->kind == CRN_STRUCT && crn_is_migrated(&schema->types[shape->detail].fields[index]);
}

static const crn_value *subtract_child(const subtraction *job, const crn_shape *shape, const crn_value *value,
                                       const crn_value *baseline, const crn_row *row) {
    crn_model *model = job->model;
    if (!row->values[0] && crn_is_arm(model->schema, shape, row->index))
        return NULL;
    const crn_shape *part = crn_child_shape(model->schema, shape, row->index);
    const crn_value *child = crn_side_of(model, shape, value, row, 0);
    const crn_value *under =
        job->record == FOR_DEFAULTS ? &crn_zero : crn_side_of(model, shape, baseline, row, 1);
    if (job->resealer.reseal && is_written_in_full(model->schema, shape, row->index))
        under = &crn_inherited;
    const when_equal rule = is_forced(job, shape, value, baseline, row) ? WRITE_IF_EQUAL : OMIT_IF_EQUAL;
    const crn_value *difference = subtract(job, part, child, under, rule);
    if (shape->kind == CRN_GRID && part->kind == CRN_STRUCT)
        return without_flat_fields(model, part, difference);
    const bool lists_every_element = shape->kind == CRN_LIST && value->form == CRN_FORM_FILLED;
    return !difference && lists_every_element ? &crn_zero : difference;
}

/* Never NULL, although it may list nothing. */
static const crn_value *subtract_children(const subtraction *job, const crn_shape *shape,
                                          const crn_value *value, const crn_value *baseline) {
    crn_model *model = job->model;
    const uint32_t count = fixed_count(model, shape, value);
    const bool unlisted_may_differ =
        count && value->rest != &crn_inherited &&
        (shape->kind == CRN_STRUCT || !rests_equal(model, shape, value, baseline));
    const crn_rows rows = crn_align(model, shape, unlisted_may_differ ? count : 0, value, baseline, NULL);
    crn_value *result = crn_value_new(model, value->form, crn_row_count(rows));
    if (!result)
        return &crn_zero;
    result->cells = value->cells;
    for (const crn_row *row = rows.begin; row != rows.end && crn_model_ok(model); row++) {
        crn_value_add(result, row->index, row->name, subtract_child(job, shape, value, baseline, row));
        if (job->resealer.reseal && !crn_model_ok(model))
            crn_error_in_child(model, shape, value, row->index, row->name);
    }
    return result;
}

/* A leaf, a list or a grid, which is written whole or not at all. */
static const crn_value *subtract_whole(const subtraction *job, const crn_shape *shape, const crn_value *value,
                                       const crn_value *baseline, when_equal rule) {
    if (rule == OMIT_IF_EQUAL && crn_equal(job->model, shape, value, baseline))
        return NULL;
    if (crn_is_leaf(shape) || value->form == CRN_FORM_DIRECT)
        return value;
    const crn_value start = {.rest =
                                 job->record == FOR_OBJECT ? crn_fresh(job->model, shape->element) : NULL};
    return subtract_children(job, shape, value, &start);
}

static const crn_value *subtract(const subtraction *job, const crn_shape *shape, const crn_value *value,
                                 const crn_value *baseline, when_equal rule) {
    if (value->form == CRN_FORM_INHERITED)
        return NULL;
    if (crn_is_sealed(value) && job->resealer.reseal)
        return job->resealer.reseal(job->resealer.user, shape, value, baseline);
    if (crn_is_leaf(shape) || stands_alone(shape, value))
        return subtract_whole(job, shape, value, baseline, rule);
    if (rule == OMIT_IF_EQUAL && value == baseline)
        return NULL;
    if (job->record == FOR_OBJECT && crn_is_new_map_value(shape, value, baseline))
        rule = WRITE_IF_EQUAL;
    if (job->record == FOR_OBJECT)
        baseline = crn_real_baseline(job->model, shape, baseline);
    const crn_value *difference = subtract_children(job, shape, value, baseline);
    return difference->count || rule == WRITE_IF_EQUAL ? difference : NULL;
}

const crn_value *crn_subtract_sealed(crn_model *model, const crn_shape *shape, const crn_value *value,
                                     const crn_value *baseline, crn_resealer resealer) {
    const subtraction job = {model, FOR_OBJECT, resealer};
    const crn_value *difference = subtract(&job, shape, value, baseline, WRITE_IF_EQUAL);
    return difference ? difference : &crn_zero;
}

const crn_value *crn_subtract(crn_model *model, const crn_shape *shape, const crn_value *value,
                              const crn_value *baseline) {
    return crn_subtract_sealed(model, shape, value, baseline, (crn_resealer){NULL, NULL});
}

const crn_value *crn_subtract_zero(crn_model *model, const crn_shape *shape, const crn_value *value) {
    const subtraction job = {.model = model, .record = FOR_DEFAULTS};
    const crn_value *difference = subtract(&job, shape, value, &crn_zero, WRITE_IF_EQUAL);
    return difference ? difference : &crn_zero;
}
