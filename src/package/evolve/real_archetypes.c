/* An object whose archetype is missing is captured as its difference from the placeholder. That leaves out
 * values of its own which happen to equal the placeholder's, and which the real archetype would then replace.
 * So whatever its old record had is written again, as it is now. */
#include "package/evolve/real_names.h"
#include "package/evolve/writeback_carry.h"
#include "package/tree/baseline.h"
#include "reflect/types/names.h"

/* One value of such an object. */
typedef struct own_value {
    const crn_value_plan *plan;
    const crn_value *written; /* by the old record, in the plan's shape */
    /* These are of the extended schema. */
    const crn_shape *shape;
    const crn_value *full;
    const crn_value *difference; /* may be NULL */
} own_value;

static const crn_value *with_own_values(crn_writeback *job, crn_source *source, own_value at);

/* The place in the game's value of a part of the old one. False if it has none. */
static bool find_own_part(const own_value *at, const crn_item *old, crn_item *place,
                          const crn_value_plan **plan) {
    *place = *old;
    *plan = at->plan->element;
    if (at->plan->fields) {
        const crn_field_plan *field = &at->plan->fields->fields[old->index];
        *plan = &field->value;
        if (!field->member)
            return false;
        place->index = (uint32_t)(field->member - at->plan->fields->live->members);
        return !field->member->is_arm || crn_value_at(at->full, place->index);
    }
    if (at->shape->kind != CRN_MAP)
        return old->index < (at->shape->kind == CRN_ARRAY ? at->shape->detail : at->full->count);
    const crn_enum_name *name = crn_names_by_name(at->plan->node->names, old->name);
    place->name = name ? crn_span_of(name->name) : old->name;
    return name != NULL;
}

static const crn_value *with_own_parts(crn_writeback *job, crn_source *source, own_value at) {
    crn_model *model = &job->model;
    crn_value *result =
        crn_value_copy(model, at.shape, at.difference ? at.difference : &crn_zero, at.written->count);
    if (!result)
        return &crn_zero;
    if (at.shape->kind == CRN_LIST)
        result->form = CRN_FORM_PATCH;
    for (uint32_t i = 0; i < at.written->count && crn_model_ok(model); i++) {
        crn_item item;
        const crn_value_plan *plan;
        if (!find_own_part(&at, &at.written->items[i], &item, &plan))
            continue;
        const crn_value *full = crn_child(model, at.shape, at.full, item.index, item.name);
        const own_value part = {plan, item.value, crn_child_shape(&job->schema, at.shape, item.index), full,
                                item.name.data ? crn_value_named(result, item.name)
                                               : crn_value_at(result, item.index)};
        /* The bits of a bitset by name have no plan of their own. */
        item.value = plan ? with_own_values(job, source, part) : full;
        crn_value_put(result, item);
    }
    return result->count ? result : at.difference;
}

static const crn_value *with_own_values(crn_writeback *job, crn_source *source, own_value at) {
    crn_model *model = &job->model;
    const crn_kind kind = at.shape->kind;
    at.written = crn_unsealed(&source->document.model, at.written, CRN_OPEN_ONE_LEVEL);
    const bool is_whole = at.difference && (crn_is_leaf(at.shape) || kind == CRN_GRID ||
                                            (kind == CRN_LIST && at.difference->form != CRN_FORM_PATCH));
    if (is_whole || at.full->form == CRN_FORM_INHERITED)
        return at.difference;
    const bool has_parts =
        kind == CRN_LIST ? at.written->form == CRN_FORM_PATCH : kind >= CRN_STRUCT && kind != CRN_GRID;
    if (!has_parts || kind != at.plan->shape->kind)
        return crn_subtract(model, at.shape, at.full, &crn_inherited);
    at.difference = crn_unsealed(model, at.difference, CRN_OPEN_ONE_LEVEL);
    return with_own_parts(job, source, at);
}

const crn_value *crn_restore_archetype(crn_writeback *job, crn_source *source, uint32_t index,
                                       const crn_value *difference, crn_ref *archetype) {
    crn_document *kept = &source->document;
    const crn_ref real = crn_object_extras(kept, job->owner).archetype;
    crn_struct_plan *plan = source->plan->objects[kept->package->objects[job->owner].type];
    const crn_content content = crn_mounted_content(plan->live, kept->package->imports[real.target]);
    if (crn_substitute_of(job, source, content).remedy != CAIRN_REMEDY_PLACEHOLDER)
        return difference;
    *archetype = crn_carry_ref(kept, real, job->writer);
    const crn_shape shape = crn_object_shape(&job->uninherited, index);
    crn_model_reset(&job->uninherited.model);
    const crn_value *whole = crn_widen(job, &shape, &shape, crn_record(&job->uninherited, index));
    const crn_value_plan object = {.shape = &shape, .node = &plan->live->self, .fields = plan};
    const own_value at = {&object, crn_record(kept, job->owner), &shape,
                          crn_apply(&job->model, &shape, crn_defaults(&job->model, shape.detail), whole),
                          difference};
    return with_own_values(job, source, at);
}
