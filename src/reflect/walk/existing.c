#include "reflect/walk/existing.h"

static bool each_in_struct(const crn_class *type, uint8_t *value, crn_frame *up, crn_existing_found found,
                           void *user) {
    crn_frame frame = crn_struct_frame(up, value, value);
    for (uint32_t i = 0; i < type->notable_count; i++) {
        const crn_member *member = type->notable[i];
        frame.member = member;
        if (!member->is_arm && !crn_each_existing(member->node, value + member->offset, &frame, found, user))
            return false;
    }
    return true;
}

bool crn_each_existing(const crn_node *node, uint8_t *value, crn_frame *frame, crn_existing_found found,
                       void *user) {
    if (!(node->traits & CRN_HOLDS_EXISTING))
        return true;
    if (node->exists)
        return found(user, node, value, frame);
    if (node->form == CAIRN_I_FORM_STRUCT)
        return each_in_struct(node->target, value, frame, found, user);
    if (!crn_is_inline(node) || node->form == CAIRN_I_FORM_COUNTED)
        return true;
    for (crn_frame each = crn_sequence_frame(frame, node, 0); each.index < node->fixed_count; each.index++)
        if (!crn_each_existing(node->element, value + each.index * node->element->size, &each, found, user))
            return false;
    return true;
}
