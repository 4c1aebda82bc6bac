/* Deep copies of what values own. References are shared, not followed. */
#include "base/error.h"
#include "reflect/maker.h"

static bool duplicate_string(crn_maker *maker, const crn_node *node, uint8_t *to, const uint8_t *from,
                             const crn_frame *frame) {
    const char *text = (const char *)crn_load_pointer(from);
    return (node->member->options.strings == CAIRN_STRINGS_BORROWED && !crn_is_map_key(frame)) ||
           crn_make_string(maker, node, to, crn_span_of(text), frame);
}

static bool duplicate_dynamic(crn_maker *maker, const crn_node *node, uint8_t *to) {
    cairn_value value;
    memcpy(&value, to, sizeof value);
    if (value.kind != CAIRN_VALUE_STRING && value.kind != CAIRN_VALUE_BYTES)
        return true;
    const char *text = value.as.text.data ? value.as.text.data : "";
    value.as.text.data = crn_make_text(maker, node, (crn_span){(const uint8_t *)text, value.as.text.size});
    memcpy(to, &value, sizeof value);
    return value.as.text.data != NULL;
}

static bool duplicate_coded(crn_maker *maker, const crn_node *node, uint8_t *to, const uint8_t *from) {
    cairn_plain plain = {0};
    if (crn_is_zero(from, node->size))
        return true;
    return (node->codec->encode(node->codec->user, from, &plain, maker->error) ||
            crn_fail(maker->error, CAIRN_ERROR_REFUSED, "its codec refused the default")) &&
           crn_make_coded(maker, node, to, &plain);
}

static bool duplicate_sequence(crn_maker *maker, const crn_node *node, uint8_t *to, const uint8_t *from,
                               crn_frame *up) {
    crn_view source;
    crn_view copy;
    if (node->form == CAIRN_I_FORM_TABLE_STATE || (node->is_fallback && !crn_load_pointer(to)))
        return true;
    if (!crn_view_of(maker->context, node, from, &up->base, &source, maker->error))
        return false;
    if (source.is_null)
        return crn_make_null_sequence(maker, node, to, up);
    /* A default instance has nothing after it, whatever its length says. */
    if (node->form == CAIRN_I_FORM_TRAILING && source.count > maker->trailing_room)
        source.count = source.width = maker->trailing_room;
    if (!crn_make_sequence(maker, node, to, up, source.width, source.height, &copy))
        return crn_fail_in_frame(maker->context, up, maker->error);
    crn_frame frame = crn_sequence_frame(up, node, source.width);
    for (; frame.index < source.count; frame.index++) {
        uint8_t *element = crn_view_at(&copy, frame.index);
        const uint8_t *original = crn_view_at(&source, frame.index);
        if (!crn_is_inline(node))
            memcpy(element, original, source.stride);
        if (!crn_duplicate_value(maker, node->element, element, original, &frame))
            return false;
    }
    return true;
}

bool crn_duplicate_value(crn_maker *maker, const crn_node *node, uint8_t *to, const uint8_t *from,
                         crn_frame *frame) {
    if (!(node->traits & CRN_OWNS))
        return true;
    switch (node->form) {
    case CAIRN_I_FORM_STRING:
        return duplicate_string(maker, node, to, from, frame);
    case CAIRN_I_FORM_STRUCT:
        return crn_duplicate_struct(maker, node->target, to, from, frame);
    case CAIRN_I_FORM_DYNAMIC:
        return duplicate_dynamic(maker, node, to);
    case CAIRN_I_FORM_CODEC:
        return duplicate_coded(maker, node, to, from);
    default:
        return duplicate_sequence(maker, node, to, from, frame);
    }
}

bool crn_duplicate_struct(crn_maker *maker, const crn_class *type, uint8_t *to, const uint8_t *from,
                          crn_frame *up) {
    crn_frame frame = crn_struct_frame(up, to, from);
    if (frame.depth > maker->context->host.limits.depth)
        return crn_fail_too_deep(maker->context, maker->error);
    const bool vacant = crn_is_vacant(type, from);
    for (uint32_t i = 0; i < type->notable_count; i++) {
        const crn_member *member = frame.member = type->notable[i];
        if (crn_member_exists(member, &frame.base, vacant)) {
            if (!crn_duplicate_value(maker, member->node, to + member->offset, from + member->offset, &frame))
                return false;
        } else if (!member->is_arm && member->node->traits & CRN_OWNS) {
            crn_copy_described(member->node, to + member->offset, maker->context->zeros);
        }
    }
    return true;
}
