#include "reflect/walk/visit.h"

#include "reflect/types/managed.h"
#include "reflect/types/names.h"

CRN_INLINE bool visit_pointer(crn_visitor *visitor, const crn_node *node, const uint8_t *value,
                              const crn_frame *frame) {
    const uint8_t *target = crn_load_pointer(value);
    const crn_names *sentinels = node->member->sentinels;
    if (!target || !visitor->pointer || (sentinels && crn_names_by_value(sentinels, (uintptr_t)target)))
        return true;
    return visitor->pointer(visitor, node, target, node->target, frame);
}

static bool visit_smart_pointer(crn_visitor *visitor, const crn_node *node, const uint8_t *value,
                                const crn_frame *frame) {
    if (visitor->smart_pointer)
        return visitor->smart_pointer(visitor, node, value);
    const crn_pointee pointee = crn_pointee_of(visitor->context, node, value);
    return !pointee.object || !visitor->pointer ||
           visitor->pointer(visitor, node, pointee.object, pointee.type, frame);
}

static bool visit_dynamic(crn_visitor *visitor, const crn_node *node, const uint8_t *value,
                          const crn_frame *frame) {
    cairn_value dynamic;
    memcpy(&dynamic, value, sizeof dynamic);
    const uint8_t *target = crn_value_target(&dynamic);
    if (!target)
        return !visitor->owner || visitor->owner(visitor, node, value, frame);
    if (!visitor->pointer || !(visitor->interest & CRN_FOLLOWS))
        return true;
    const crn_class *type = crn_find_class(visitor->context, crn_type_of_target(visitor->context, &dynamic));
    return visitor->pointer(visitor, node, target, type, frame);
}

/* Moves the frame on, to the end or to an element that needs a visit. */
static bool pass_by_edges(crn_visitor *visitor, const crn_view *view, crn_frame *frame) {
    const size_t run = crn_view_run(view);
    while (frame->index < view->count) {
        const size_t offered = run - frame->index % run;
        size_t done = offered;
        if (!visitor->edges(visitor, view->node->element->target, crn_view_at(view, frame->index), &done))
            return false;
        frame->index += done;
        if (done < offered)
            break;
    }
    return true;
}

static bool is_table_of_a_clone(const crn_visitor *visitor, const crn_node *node, const crn_frame *frame) {
    if (node->form != CAIRN_I_FORM_TABLE_STATE)
        return false;
    while (frame->up)
        frame = frame->up;
    const crn_note *note = crn_note_find(&visitor->context->identities, frame->scope.owner, NULL);
    return note && note->is_clone;
}

static bool visit_sequence(crn_visitor *visitor, const crn_node *node, const uint8_t *value, crn_frame *up) {
    crn_view view;
    if (CRN_UNLIKELY(visitor->spares_clones_tables) && is_table_of_a_clone(visitor, node, up))
        return true;
    if (CRN_UNLIKELY(visitor->avoids_callbacks) && crn_is_computed(node))
        return visitor->avoided = true;
    if (!CRN_FEATURE(visitor->context, crn_view_of)(visitor->context, node, value, &up->scope, &view,
                                                    visitor->error) ||
        (node->layout != CAIRN_GRID_FLAT && !crn_check_rows(&view, visitor->error)))
        return crn_fail_in_frame(visitor->context, up, visitor->error);
    if (visitor->sequence && !view.is_null && (!crn_is_inline(node) || node->exists) &&
        !visitor->sequence(visitor, &view, value, up))
        return false;
    const crn_node *element = node->element;
    if (!view.count || !(element->traits & visitor->interest))
        return true;
    crn_frame frame = crn_sequence_frame(up, node, view.width);
    const bool has_edges = visitor->edges && element->form == CAIRN_I_FORM_STRUCT && !crn_is_stb_map(node) &&
                           crn_edges_suffice(visitor, element->target) &&
                           frame.depth < visitor->context->host.limits.depth;
    for (; frame.index < view.count; frame.index++) {
        if (has_edges && !pass_by_edges(visitor, &view, &frame))
            return false;
        if (frame.index == view.count)
            break;
        const uint8_t *item = crn_view_at(&view, frame.index);
        if (!(element->form == CAIRN_I_FORM_REF ? visit_pointer(visitor, element, item, &frame)
                                                : crn_visit_value(visitor, element, item, &frame)))
            return false;
    }
    return true;
}

bool crn_visit_value(crn_visitor *visitor, const crn_node *node, const uint8_t *value, crn_frame *frame) {
    if (!(node->traits & visitor->interest))
        return true;
    if (node->form == CAIRN_I_FORM_STRUCT)
        return crn_visit_struct(visitor, node->target, value, frame);
    if (node->pointer)
        return visit_smart_pointer(visitor, node, value, frame);
    if (crn_is_reference(node->kind))
        return visit_pointer(visitor, node, value, frame);
    if (node->element)
        return visit_sequence(visitor, node, value, frame);
    if (node->form == CAIRN_I_FORM_DYNAMIC)
        return visit_dynamic(visitor, node, value, frame);
    return !visitor->owner || !(node->traits & CRN_OWNS) || visitor->owner(visitor, node, value, frame);
}

static bool exists(crn_visitor *visitor, const crn_frame *frame, bool vacant) {
    if (!visitor->avoids_callbacks || !frame->member->options.when)
        return crn_member_exists(frame->member, &frame->scope, vacant);
    visitor->avoided = true;
    return false;
}

bool crn_visit_struct(crn_visitor *visitor, const crn_class *type, const uint8_t *value, crn_frame *up) {
    crn_frame frame = crn_struct_frame(up, value, value);
    if (frame.depth > visitor->context->host.limits.depth)
        return crn_fail_too_deep(visitor->context, visitor->error);
    const bool *left_out = crn_left_out_of(visitor, type, value);
    const bool vacant = crn_is_vacant(type, value);
    for (uint32_t i = 0; i < type->notable_count; i++) {
        const crn_member *member = frame.member = type->notable[i];
        const crn_node *node = member->node;
        if (!(node->traits & visitor->interest) || (!type->is_uniform && !exists(visitor, &frame, vacant)) ||
            (left_out && left_out[member - type->members]))
            continue;
        if (!(node->form == CAIRN_I_FORM_REF
                  ? visit_pointer(visitor, node, value + member->offset, &frame)
                  : crn_visit_value(visitor, node, value + member->offset, &frame)))
            return false;
    }
    return true;
}
