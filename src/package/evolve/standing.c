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

/* Each of these gives the plan of what the step leads to, or NULL where there is no going on. A property that
 * the game knows gets the game's name. */
static const crn_value_plan *plan_of_property(const crn_struct_plan *pair, crn_step *step,
                                              crn_standing *standing) {
    const uint32_t index = crn_roll_find(crn_roll_of_fields(pair->file), step->name);
    if (index == CRN_NONE)
        return NULL;
    const crn_field_plan *field = &pair->fields[index];
    if (!field->member) {
        *standing = field->retired ? CRN_STANDING_RETIRED : CRN_STANDING_UNKNOWN;
        return NULL;
    }
    if (was_only_carried(pair, index))
        *standing = CRN_STANDING_CARRIED;
    step->name = crn_span_of(field->member->options.name);
    return &field->value;
}

static const crn_value_plan *plan_of_element(const crn_value_plan *sequence, const crn_step *step,
                                             crn_standing *standing) {
    const crn_node *node = sequence->node;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only the plan of a whole object has no node */
    if (step->name.data && node->kind == CRN_MAP && !crn_names_by_name(node->names, step->name)) {
        *standing = CRN_STANDING_UNKNOWN;
        return NULL;
    }
    return sequence->element;
}

bool crn_standing_of_path(const crn_plan *plan, uint32_t type, crn_span path, crn_standing *standing,
                          crn_buffer *respelled) {
    const crn_value_plan whole = {.fields = plan->objects[type]};
    const crn_value_plan *at = whole.fields ? &whole : NULL;
    crn_buffer scratch = {.allocator = plan->arena.allocator};
    cairn_error fault;
    crn_error_clear(&fault);
    *standing = CRN_STANDING_KNOWN;
    crn_step step;
    for (crn_span rest = path; at && rest.size && crn_path_take_step(&rest, &step, &scratch, &fault);
         path = rest) {
        at =
            at->fields ? plan_of_property(at->fields, &step, standing) : plan_of_element(at, &step, standing);
        if (respelled)
            crn_put_step(respelled, &step);
    }
    if (respelled)
        crn_put(respelled, path.data, path.size);
    crn_buffer_free(&scratch);
    return fault.code != CAIRN_ERROR_MEMORY && !(respelled && respelled->failed);
}
