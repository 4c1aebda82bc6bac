#include "reflect/walk/resolve.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "reflect/schema/path_step.h"
#include "reflect/types/indexing.h"

const crn_member *crn_class_find_member(const crn_class *type, crn_span name) {
    const uint32_t index = crn_roll_find(crn_roll_of_members(type), name);
    return index == CRN_NONE ? NULL : &type->members[index];
}

static bool index_of_key(const crn_view *view, crn_span key, uint64_t *index, cairn_error *error) {
    const crn_node *node = view->node;
    if (node->kind != CRN_MAP)
        return crn_fail(error, CAIRN_ERROR_TYPE, "an array needs an index, not \"%.*s\"", CRN_SHOW(key));
    if (crn_parse_element_number(node, key, index))
        return true;
    const crn_enum_name *name = crn_names_need(node->names, key, true, error);
    if (name)
        *index = crn_element_index(node, name);
    return name != NULL;
}

bool crn_step_index(const crn_view *view, const crn_step *step, size_t count, size_t *index,
                    cairn_error *error) {
    crn_step numbered = *step;
    if (step->name.data) {
        numbered.kind = CRN_STEP_INDEX;
        if (!index_of_key(view, step->name, &numbered.x, error))
            return false;
    }
    uint64_t position;
    const crn_step_fit fit = crn_step_position(&numbered, count, view->width, &position);
    *index = (size_t)position;
    if (fit == CRN_STEP_FITS)
        return true;
    if (step->kind == CRN_STEP_CELL)
        return crn_fail(error, CAIRN_ERROR_RANGE, "[%" PRIu64 ",%" PRIu64 "] is outside a grid of %zu by %zu",
                        step->x, step->y, view->width, view->height);
    return crn_fail(error, CAIRN_ERROR_RANGE, "index %" PRIu64 " is out of range for %zu elements", position,
                    count);
}

static uint8_t *resolve_from(crn_resolution *goal, const crn_node *node, uint8_t *value, crn_frame *up,
                             crn_buffer *scratch);

static uint8_t *wrong_type(const crn_resolution *goal) {
    crn_error_set(goal->error, CAIRN_ERROR_TYPE, "it is not a %s",
                  goal->type ? goal->type->options.name : "number of the right size");
    return NULL;
}

static uint8_t *resolve_member(crn_resolution *goal, const crn_class *type, uint8_t *value,
                               const crn_step *step, crn_frame *up, crn_buffer *scratch) {
    crn_frame frame = crn_struct_frame(up, value, value);
    const crn_member *member = frame.member =
        step->kind == CRN_STEP_NAME ? crn_class_find_member(type, step->name) : NULL;
    if (!member) {
        crn_error_set(goal->error, CAIRN_ERROR_UNKNOWN, "%s has no property \"%.*s\"", type->options.name,
                      CRN_SHOW(step->name));
        return NULL;
    }
    const bool *left_out = goal->save ? crn_left_out_of(goal->save, type, value) : NULL;
    if (left_out && left_out[member - type->members] &&
        (!goal->takes_defaults || member->is_arm || member->node->traits & CRN_OWNS)) {
        crn_error_set(goal->error, CAIRN_ERROR_POINTER, "%s is not saved", member->options.name);
        return NULL;
    }
    /* A vacant slot is harmless to point at, but not to take a pointer from. Another arm's bytes must not
     * pass for a pointer at all. A save cannot ask `when`, so it names any arm that has the right type there.
     */
    const bool leads_out = member->node->traits & CRN_HAS_REGION;
    const bool must_be_active =
        member->is_arm && (!member->options.when || member->node->traits & ~(unsigned)CRN_HAS_TARGET);
    if (!type->is_uniform && (leads_out || must_be_active)) {
        goal->postponed = goal->avoid_callbacks && member->options.when;
        if (goal->postponed)
            return NULL;
        if (!crn_member_exists(member, &frame.scope, leads_out && crn_is_vacant(type, value))) {
            crn_error_set(goal->error, CAIRN_ERROR_POINTER, "%s is not in use", member->options.name);
            return NULL;
        }
    }
    return resolve_from(goal, member->node, value + member->offset, &frame, scratch);
}

static uint8_t *resolve_element(crn_resolution *goal, const crn_node *node, uint8_t *value,
                                const crn_step *step, crn_frame *up, crn_buffer *scratch) {
    goal->postponed = goal->avoid_callbacks && crn_is_computed(node);
    crn_view view;
    if (goal->postponed ||
        !CRN_FEATURE(goal->context, crn_view_of)(goal->context, node, value, &up->scope, &view, goal->error))
        return NULL;
    crn_frame frame = crn_sequence_frame(up, node, view.width);
    const bool spare_is_safe =
        node->form == CAIRN_I_FORM_COUNTED && !(node->element->traits & CRN_HAS_REGION);
    if (!crn_step_index(&view, step, spare_is_safe ? node->fixed_count : view.count, &frame.index,
                        goal->error))
        return NULL;
    goal->last_sequence = view;
    return resolve_from(goal, node->element, crn_view_at(&view, frame.index), &frame, scratch);
}

static uint8_t *resolve_from(crn_resolution *goal, const crn_node *node, uint8_t *value, crn_frame *up,
                             crn_buffer *scratch) {
    if (!goal->path.size) {
        const bool fits = goal->type ? node->form == CAIRN_I_FORM_STRUCT && crn_is_a(node->target, goal->type)
                                     : node->number.size == goal->size && !node->number.bits;
        return fits ? value : wrong_type(goal);
    }
    crn_step step;
    if (!crn_path_take_step(&goal->path, &step, scratch, goal->error))
        return NULL;
    if (node->form == CAIRN_I_FORM_STRUCT)
        return resolve_member(goal, node->target, value, &step, up, scratch);
    if (up && node->element && node->form != CAIRN_I_FORM_BITSET)
        return resolve_element(goal, node, value, &step, up, scratch);
    const bool is_byte = (node->form == CAIRN_I_FORM_TEXT || node->form == CAIRN_I_FORM_BYTES) &&
                         !goal->type && goal->size == 1 && step.kind == CRN_STEP_INDEX &&
                         step.x < node->size && !goal->path.size;
    return is_byte ? value + step.x : wrong_type(goal);
}

uint8_t *crn_resolve(crn_resolution *resolution, const crn_class *type, uint8_t *object) {
    crn_buffer scratch = {.allocator = &resolution->context->host.allocator};
    uint8_t *address = resolve_from(resolution, &type->self, object, NULL, &scratch);
    crn_buffer_free(&scratch);
    return address;
}
