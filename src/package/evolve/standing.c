#include "package/evolve/standing.h"

#include "base/error.h"
#include "reflect/schema/matching.h"
#include "reflect/schema/path_syntax.h"
#include "reflect/types/names.h"

static bool was_only_carried(const crn_struct_plan *pair, uint32_t field) {
    return crn_is_carried(&pair->file->facts) || crn_is_carried(&pair->file->fields[field].facts);
}

crn_standing crn_standing_of_member(const crn_plan *plan, const crn_member *member) {
    crn_standing standing = CRN_STANDING_NEW;
    for (size_t i = 0; i < CRN_LENGTH(&plan->structs, crn_struct_plan *); i++) {
        const crn_struct_plan *pair = CRN_ITEMS(&plan->structs, crn_struct_plan *)[i];
        const uint32_t field =
            pair->live == member->owner ? pair->field_of_member[member - member->owner->members] : CRN_NONE;
        if (field == CRN_NONE)
            continue;
        if (!was_only_carried(pair, field))
            return crn_fact(&pair->file->fields[field].facts, 0, CRN_FACT_DOUBTFUL) ? CRN_STANDING_DOUBTFUL
                                                                                    : CRN_STANDING_KNOWN;
        standing = CRN_STANDING_CARRIED;
    }
    return standing;
}

/* Where a path has got to. Inside unknown data there is only the file's shape, until a known type comes. */
typedef struct path_position {
    const crn_shape *shape;      /* NULL where there is no going on */
    const crn_value_plan *value; /* may be NULL */
    crn_standing standing;
} path_position;

/* A property that the game knows gets the game's name. */
static void pass_property(const crn_plan *plan, path_position *at, crn_step *step) {
    const crn_type *file = &plan->schema->types[at->shape->detail];
    const crn_struct_plan *pair = at->value ? at->value->fields : plan->objects[at->shape->detail];
    const uint32_t index = crn_roll_find(crn_roll_of_fields(file), step->name);
    at->shape = index == CRN_NONE ? NULL : file->fields[index].shape;
    at->value = NULL;
    if (!at->shape || !pair)
        return;
    const crn_field_plan *field = &pair->fields[index];
    if (!field->member) {
        at->standing = field->retired ? CRN_STANDING_RETIRED : CRN_STANDING_UNKNOWN;
        at->shape = field->retired ? NULL : at->shape;
        return;
    }
    if (at->standing == CRN_STANDING_KNOWN && was_only_carried(pair, index))
        at->standing = CRN_STANDING_CARRIED;
    step->name = crn_span_of(field->member->options.name);
    at->value = &field->value;
}

static void pass_element(path_position *at, const crn_step *step) {
    const crn_node *node = at->value ? at->value->node : NULL;
    if (node && step->name.data && node->kind == CRN_MAP && !crn_names_by_name(node->names, step->name))
        at->standing = CRN_STANDING_UNKNOWN;
    at->shape = crn_is_sequence(at->shape->kind) ? at->shape->element : NULL;
    at->value = at->value ? at->value->element : NULL;
}

bool crn_standing_of_path(const crn_plan *plan, uint32_t type, crn_span path, crn_standing *standing,
                          crn_buffer *respelled) {
    const crn_shape whole = {.kind = CRN_STRUCT, .detail = type};
    path_position at = {&whole, NULL, CRN_STANDING_KNOWN};
    crn_buffer scratch = {.allocator = plan->arena.allocator};
    cairn_error fault;
    crn_error_clear(&fault);
    crn_step step;
    for (crn_span rest = path; at.shape && rest.size && crn_path_take_step(&rest, &step, &scratch, &fault);
         path = rest) {
        if (at.shape->kind == CRN_STRUCT)
            pass_property(plan, &at, &step);
        else
            pass_element(&at, &step);
        if (respelled)
            crn_put_step(respelled, &step);
    }
    if (respelled)
        crn_put(respelled, path.data, path.size);
    crn_buffer_free(&scratch);
    *standing = at.standing;
    return fault.code != CAIRN_ERROR_MEMORY && !(respelled && respelled->failed);
}
