/* Walks a captured difference, the game's memory and the kept value side by side. The memory says what the
 * difference leaves out: how long a list is, which arms and slots are in use, and which pointers are NULL. */
#include "package/evolve/writeback_values.h"

#include "base/error.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/reshape.h"
#include "reflect/types/indexing.h"

/* One value in all its forms. */
typedef struct site {
    const crn_value_plan *plan;
    const uint8_t *address;
    const cairn_scope *scope;
    const crn_value *kept; /* full, of the plan's shape */
    /* These are of the extended schema. */
    const crn_shape *shape;
    const crn_value *baseline;
    const crn_value *difference; /* may be NULL */
} site;

static const crn_value *write_back_value(crn_writeback *job, crn_source *source, const site *at);

static const crn_value *subtract_kept(crn_writeback *job, const crn_shape *shape, const crn_value *value,
                                      const crn_value *baseline) {
    return job->from_zero ? crn_subtract_zero(&job->model, shape, value)
                          : crn_subtract(&job->model, shape, value, baseline);
}

const crn_value *crn_widen(crn_writeback *job, const crn_shape *captured, const crn_shape *shape,
                           const crn_value *difference) {
    if (crn_innermost(captured)->kind != CRN_STRUCT || !crn_may_gain(job, captured))
        return difference;
    if (captured->kind == CRN_GRID) {
        if (!job->from_zero)
            difference = crn_apply(&job->captured.model, captured, &crn_zero, difference);
        return subtract_kept(job, shape, crn_convert(&job->widener, captured, difference, shape, &crn_zero),
                             &crn_zero);
    }
    crn_value *copy = crn_value_copy(&job->model, shape, difference, 0);
    for (uint32_t i = 0; copy && i < copy->count; i++) {
        crn_item *item = &copy->items[i];
        item->value = crn_widen(job, crn_child_shape(&job->closure->schema, captured, item->index),
                                crn_child_shape(&job->schema, shape, item->index), item->value);
    }
    return copy ? copy : &crn_zero;
}

static const crn_value *redirect(crn_writeback *job, crn_source *source, const crn_shape *shape,
                                 const crn_value *difference) {
    if (crn_is_leaf(shape) && difference->leaf.ref.kind == CRN_REF_LOCAL) {
        crn_dynamic leaf = difference->leaf;
        leaf.ref = crn_write_back_ref(job, source, leaf.ref);
        return leaf.ref.kind == CRN_REF_NULL ? &crn_zero : crn_leaf_new(&job->model, leaf);
    }
    if (!difference->count || crn_innermost(shape)->kind < CRN_REF)
        return difference;
    crn_value *copy = crn_value_copy(&job->model, shape, difference, 0);
    for (uint32_t i = 0; copy && i < copy->count; i++)
        copy->items[i].value = redirect(
            job, source, crn_child_shape(&job->schema, shape, copy->items[i].index), copy->items[i].value);
    return copy ? copy : &crn_zero;
}

/* NULL for an arm that is not in use, and for a value that is the archetype's. */
static const crn_value *kept_field(crn_source *source, uint32_t type, const crn_value *kept, uint32_t index) {
    crn_model *model = &source->document.model;
    const crn_shape shape = crn_struct_shape(type);
    const crn_value *value = crn_value_at(kept, index);
    if (!value && !crn_is_arm(model->schema, &shape, index))
        value = crn_unlisted(model, &shape, kept, index);
    return value && value->form != CRN_FORM_INHERITED ? value : NULL;
}

static const crn_value *convert_kept(crn_writeback *job, crn_source *source, const crn_shape *from,
                                     const crn_value *value, const crn_shape *to, const crn_value *baseline) {
    const crn_shape *inner = crn_innermost(from);
    if (inner->kind == CRN_STRUCT && !crn_check_version(job, source, inner->detail))
        return value;
    return crn_convert(&source->converter, from, value, to, baseline);
}

/* Puts a kept value into the field `place` of a struct's difference. */
static void carry_field(crn_writeback *job, crn_source *source, const crn_field *from, const crn_value *value,
                        const site *at, uint32_t place, crn_value *result) {
    crn_model *model = &job->model;
    const crn_type *type = &job->schema.types[at->shape->detail];
    const crn_field *field = &type->fields[place];
    const crn_value *baseline =
        job->from_zero ? &crn_zero : crn_child(model, at->shape, at->baseline, place, CRN_NO_NAME);
    if (!crn_model_ok(model))
        return;
    value = convert_kept(job, source, from->shape, value, field->shape, baseline);
    if (!crn_model_ok(model)) {
        crn_error_prepend_path(job->error, "%s.%s", type->name, field->name);
        crn_give_up_value(job);
        return;
    }
    const bool forced = field->flags & CRN_FIELD_CONDITIONAL ||
                        (field->flags & CRN_FIELD_ALWAYS && !job->from_zero) ||
                        crn_is_new_map_value(field->shape, value, baseline);
    if (!forced && crn_equal(model, field->shape, value, baseline))
        return;
    value = redirect(job, source, field->shape, subtract_kept(job, field->shape, value, baseline));
    if (forced || !crn_is_leaf(field->shape) || !crn_equal(model, field->shape, value, baseline))
        crn_value_put(result, (crn_item){place, CRN_NO_NAME, value});
}

/* A copy of a struct's difference with room for every field. It finds the struct's baseline too. */
static crn_value *open_struct(crn_writeback *job, site *at) {
    const crn_type *type = &job->schema.types[at->shape->detail];
    if (!job->from_zero)
        at->baseline = crn_real_baseline(&job->model, at->shape, at->baseline);
    return crn_value_copy(&job->model, at->shape, at->difference ? at->difference : &crn_zero,
                          type->field_count);
}

const crn_value *crn_carry_object(crn_writeback *job, crn_source *source, uint32_t type,
                                  const crn_value *kept, const crn_value *baseline,
                                  const crn_value *difference) {
    crn_model *model = &source->document.model;
    const crn_struct_plan *plan = source->plan->objects[type];
    const crn_type *file = &model->schema->types[type];
    const crn_shape shape = crn_struct_shape(source->types[type]);
    site at = {.shape = &shape, .baseline = baseline, .difference = difference};
    crn_value *result = open_struct(job, &at);
    for (uint32_t i = 0; result && i < file->field_count; i++) {
        const crn_field *field = &file->fields[i];
        const crn_member *member = plan ? plan->fields[i].member : NULL;
        const crn_value *value = kept_field(source, type, kept, i);
        const crn_value *usual = member && field->flags == CRN_FIELD_FOLLOWS && !kept->rest
                                     ? kept_field(source, type, crn_defaults(model, type), i)
                                     : NULL;
        const uint32_t place =
            member ? (uint32_t)(member - plan->live->members)
                   : crn_type_find_field(&job->schema.types[shape.detail], crn_span_of(field->name));
        if (value && value != usual && place != CRN_NONE && !(plan && plan->fields[i].retired))
            carry_field(job, source, field, value, &at, place, result);
    }
    return result;
}

static const crn_value *write_back_struct(crn_writeback *job, crn_source *source, const crn_struct_plan *plan,
                                          site at) {
    const crn_class *live = plan->live;
    const uint32_t kept_type = (uint32_t)(plan->file - source->plan->schema->types);
    const crn_type *type = &job->schema.types[at.shape->detail];
    const cairn_scope scope = {at.address, at.scope};
    const bool *left_out =
        job->walk->visitor.left_out && !job->from_zero ? job->walk->visitor.left_out[live->id] : NULL;
    const bool vacant = !job->from_zero && crn_is_vacant(live, at.address);
    crn_value *result = open_struct(job, &at);
    for (uint32_t i = 0; result && i < plan->file->field_count; i++) {
        const crn_field_plan *field = &plan->fields[i];
        const crn_member *member = field->member;
        const crn_value *kept = field->retired ? NULL : kept_field(source, kept_type, at.kept, i);
        if (kept && !member && !vacant)
            carry_field(job, source, field->field, kept, &at,
                        crn_type_find_field(type, crn_span_of(field->field->name)), result);
        if (!kept || !member)
            continue;
        const uint32_t place = (uint32_t)(member - live->members);
        if (!crn_may_gain(job, type->fields[place].shape) || (left_out && left_out[place]) ||
            (job->from_zero && member->options.when) || !crn_member_exists(member, &scope, vacant))
            continue;
        const site inner = {&field->value,
                            at.address + member->offset,
                            &scope,
                            kept,
                            type->fields[place].shape,
                            crn_child(&job->model, at.shape, at.baseline, place, CRN_NO_NAME),
                            crn_value_at(result, place)};
        crn_value_put(result, (crn_item){place, CRN_NO_NAME, write_back_value(job, source, &inner)});
    }
    return result && result->count ? result : at.difference;
}

const crn_value *crn_write_back_object(crn_writeback *job, crn_source *source, const crn_struct_plan *plan,
                                       const uint8_t *object, const crn_value *kept,
                                       const crn_value *baseline, const crn_value *difference) {
    const crn_shape shape = crn_struct_shape(crn_closure_type(job->closure, plan->live));
    return write_back_struct(job, source, plan,
                             (site){NULL, object, NULL, kept, &shape, baseline, difference});
}

/* What was loaded into an element of the view, or NULL if it is new. */
static const crn_value *kept_element(crn_source *source, const site *at, const crn_view *view, size_t index) {
    crn_model *model = &source->document.model;
    const crn_shape *shape = at->plan->shape;
    const crn_cells *cells = at->kept->cells;
    if (cells && at->shape->kind == CRN_GRID && view->height > 1) {
        if (index % view->width >= cells->width || index / view->width >= cells->height)
            return NULL;
        index = index / view->width * cells->width + index % view->width;
    }
    if (shape->kind == CRN_GRID)
        return index < crn_cell_count(at->kept) ? crn_cell_at(model, shape, at->kept, (uint32_t)index) : NULL;
    if (shape->kind == CRN_LIST)
        return crn_value_at(at->kept, (uint32_t)index);
    return index < shape->detail ? crn_child(model, shape, at->kept, (uint32_t)index, CRN_NO_NAME) : NULL;
}

static const crn_value *write_back_element(crn_writeback *job, crn_source *source, const site *at,
                                           const uint8_t *address, const crn_value *kept,
                                           const crn_value *baseline, const crn_value *difference) {
    const site inner = {at->plan->element,  address,  at->scope, kept,
                        at->shape->element, baseline, difference};
    return kept ? write_back_value(job, source, &inner) : difference;
}

static const crn_value *write_back_list(crn_writeback *job, crn_source *source, const site *at,
                                        const crn_view *view) {
    crn_model *model = &job->model;
    const bool is_whole = at->difference && at->difference->form == CRN_FORM_FILLED;
    const crn_form form = is_whole                      ? CRN_FORM_FILLED
                          : at->shape->kind == CRN_LIST ? CRN_FORM_PATCH
                                                        : CRN_FORM_DIRECT;
    const crn_value *fresh = crn_fresh(model, at->shape->element);
    crn_value *result = crn_value_new(model, form, view->count);
    for (uint32_t i = 0; result && i < view->count; i++)
        crn_value_add(
            result, i, CRN_NO_NAME,
            write_back_element(job, source, at, crn_view_at(view, i), kept_element(source, at, view, i),
                               is_whole ? fresh : crn_child(model, at->shape, at->baseline, i, CRN_NO_NAME),
                               crn_value_at(at->difference, i)));
    return result && result->count ? result : at->difference;
}

/* The element that a map's name stands for, which may be out of any range. False if the game has no such
 * name.
 */
static bool find_map_element(const crn_node *node, crn_span key, uint64_t *index) {
    const crn_enum_name *name = crn_names_by_name(node->names, key);
    if (!name)
        return crn_parse_element_number(node, key, index);
    *index = crn_element_index(node, name);
    return true;
}

/* What the file had for a row that its table has lost, or NULL if that cannot be carried. */
static const crn_value *carry_row(crn_writeback *job, crn_source *source, const site *at,
                                  const crn_row *row) {
    const crn_member *member = at->plan->node->member;
    const crn_shape *element = at->shape->element;
    const crn_value *baseline = crn_side_of(&job->model, at->shape, at->baseline, row, 1);
    const crn_value *value =
        convert_kept(job, source, at->plan->shape->element, row->values[2], element, baseline);
    if (crn_model_ok(&job->model))
        return redirect(job, source, element, subtract_kept(job, element, value, baseline));
    crn_error_prepend_path(job->error, "%s.%s[%.*s]", member->owner->options.name, member->options.name,
                           CRN_SHOW(row->name));
    crn_give_up_value(job);
    return NULL;
}

static const crn_value *write_back_map(crn_writeback *job, crn_source *source, const site *at,
                                       const crn_view *view) {
    crn_model *model = &job->model;
    const crn_node *node = at->plan->node;
    const size_t count = node->holds_bits ? 0 : view->count;
    const crn_rows rows = crn_align(model, at->shape, 0, at->difference, at->baseline, at->kept);
    crn_value *result = crn_value_new(model, CRN_FORM_DIRECT, crn_row_count(rows));
    const crn_value **kept = crn_model_array(model, count, sizeof *kept);
    if (!result || !kept)
        return at->difference;
    /* A kept element may go by a former name, so they are first sorted by the game's. */
    uint64_t index;
    for (const crn_row *row = rows.begin; row != rows.end; row++)
        if (row->values[2] && find_map_element(node, row->name, &index) && index < count)
            kept[index] = row->values[2];
    for (const crn_row *row = rows.begin; row != rows.end && crn_model_ok(model); row++) {
        const crn_value *element = row->values[0];
        const bool is_known = find_map_element(node, row->name, &index);
        if (!is_known && !element && row->values[2] && row->name.size && crn_is_table(node->names)) {
            element = carry_row(job, source, at, row);
        } else if (is_known && index < count && kept[index]) {
            element = write_back_element(job, source, at, crn_view_at(view, (size_t)index), kept[index],
                                         crn_side_of(model, at->shape, at->baseline, row, 1), element);
            kept[index] = NULL;
        }
        const crn_enum_name *name = crn_names_by_name(node->names, row->name);
        crn_value_add(result, 0, name ? crn_span_of(name->name) : row->name, element);
    }
    return result->count ? result : at->difference;
}

/* Cells are absolute, so each is written back as a difference from itself. */
static void write_back_cell(crn_writeback *job, crn_source *source, const site *at, const crn_view *view,
                            const crn_value *grid, uint32_t index, crn_grid_builder *builder) {
    crn_model *model = &job->model;
    const crn_shape *element = at->shape->element;
    const crn_value *cell = crn_cell_at(model, at->shape, grid, index);
    const crn_value *gain = write_back_element(job, source, at, crn_view_at(view, index),
                                               kept_element(source, at, view, index), cell, NULL);
    if (gain)
        crn_grid_put(builder, index,
                     element->packed_size ? crn_overlay(model, element, cell, gain)
                                          : crn_apply(model, element, cell, gain));
}

static const crn_value *write_back_grid(crn_writeback *job, crn_source *source, const site *at,
                                        const crn_view *view) {
    crn_model *model = &job->model;
    crn_model *kept_model = &source->document.model;
    const bool from_zero = job->from_zero;
    const bool is_flat = at->shape->element->packed_size != 0;
    const crn_value *grid = !at->difference ? at->baseline
                            : from_zero     ? at->difference
                                            : crn_apply(model, at->shape, &crn_zero, at->difference);
    crn_grid_builder builder;
    if (grid->form == CRN_FORM_INHERITED)
        return at->difference;
    /* A fixed array of zeros is not written at all. */
    if (!grid->cells) {
        crn_grid_begin(&builder, model, at->shape, (uint32_t)view->width, (uint32_t)view->height);
        grid = crn_grid_finish(&builder);
    }
    if (!crn_model_ok(model) || crn_cell_count(grid) != view->count)
        return at->difference;
    crn_grid_begin_copy(&builder, model, at->shape, grid);
    job->from_zero = false;
    for (uint32_t first = 0, end; first < view->count && crn_model_ok(model); first = end) {
        end = is_flat && view->count - first > 256 ? first + 256 : (uint32_t)view->count;
        const crn_mark marks[2] = {is_flat ? crn_model_mark(model) : (crn_mark){.spent = 0},
                                   is_flat ? crn_model_mark(kept_model) : (crn_mark){.spent = 0}};
        for (uint32_t i = first; i < end; i++)
            write_back_cell(job, source, at, view, grid, i, &builder);
        if (is_flat) {
            crn_model_rewind(model, marks[0]);
            crn_model_rewind(kept_model, marks[1]);
        }
    }
    job->from_zero = from_zero;
    const crn_value *result = crn_grid_finish(&builder);
    return crn_equal(model, at->shape, result, grid) ? at->difference
                                                     : subtract_kept(job, at->shape, result, &crn_zero);
}

/* Puts back a reference that the load had to leave NULL, unless the game has set it since. */
static const crn_value *write_back_reference(crn_writeback *job, crn_source *source, const site *at) {
    const crn_ref ref = at->kept->leaf.ref;
    const uint32_t target =
        ref.kind == CRN_REF_LOCAL ? crn_package_index(source->document.package, ref.target) : CRN_NONE;
    if (target == CRN_NONE || source->kept.was_made[target] || job->from_zero)
        return at->difference;
    cairn_value held = {CAIRN_VALUE_NULL, {.integer = 0}};
    const bool is_dynamic = at->shape->kind == CRN_DYNAMIC;
    if (is_dynamic)
        memcpy(&held, at->address, sizeof held);
    if (is_dynamic ? held.kind != CAIRN_VALUE_NULL || ref.text.data : crn_load_pointer(at->address) != NULL)
        return at->difference;
    const crn_ref found = crn_write_back_ref(job, source, ref);
    return found.kind == CRN_REF_NULL
               ? at->difference
               : crn_leaf_new(
                     &job->model,
                     (crn_dynamic){.kind = is_dynamic ? CRN_DYNAMIC_REF : CRN_DYNAMIC_NULL, .ref = found});
}

static const crn_value *write_back_value(crn_writeback *job, crn_source *source, const site *at) {
    const crn_value_plan *plan = at->plan;
    const crn_node *node = plan->node;
    crn_view view;
    if (at->kept->form == CRN_FORM_INHERITED || !crn_model_ok(&job->model))
        return at->difference;
    if (plan->fields)
        return write_back_struct(job, source, plan->fields, *at);
    if (crn_is_leaf(at->shape))
        return write_back_reference(job, source, at);
    const bool is_map = at->shape->kind == CRN_MAP;
    const bool has_no_defaults =
        node->form == CAIRN_I_FORM_TRAILING || node->exists || crn_is_named_from_blank(node);
    if ((!plan->element && !node->holds_bits) || (plan->shape->kind == CRN_MAP) != is_map ||
        (job->from_zero && has_no_defaults) ||
        !crn_view_of(job->context, node, at->address, at->scope, &view, job->error) ||
        (is_map ? view.is_null : !view.count))
        return at->difference;
    site sequence = *at;
    sequence.baseline = crn_real_baseline(&job->model, at->shape, at->baseline);
    return is_map                        ? write_back_map(job, source, &sequence, &view)
           : at->shape->kind == CRN_GRID ? write_back_grid(job, source, &sequence, &view)
                                         : write_back_list(job, source, &sequence, &view);
}
