/* Deep copies of what values own. References are shared, not followed. */
#include "base/error.h"
#include "reflect/memory/allocate.h"
#include "reflect/memory/make_managed.h"

static bool duplicate_string(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                             const uint8_t *from, const crn_frame *frame) {
    const char *text = (const char *)crn_load_pointer(from);
    return (node->member->options.strings == CAIRN_STRINGS_BORROWED && !crn_is_map_key(frame)) ||
           crn_make_string(allocations, node, to, crn_span_of(text), frame);
}

static bool duplicate_dynamic(crn_allocation_log *allocations, const crn_node *node, uint8_t *to) {
    cairn_value value;
    memcpy(&value, to, sizeof value);
    if (value.kind != CAIRN_VALUE_STRING && value.kind != CAIRN_VALUE_BYTES)
        return true;
    const char *text = value.as.text.data ? value.as.text.data : "";
    value.as.text.data =
        crn_make_text(allocations, node, (crn_span){(const uint8_t *)text, value.as.text.size});
    memcpy(to, &value, sizeof value);
    return value.as.text.data != NULL;
}

static bool duplicate_coded(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                            const uint8_t *from) {
    cairn_plain coded = {0};
    if (crn_is_zero(from, node->size))
        return true;
    return (node->codec->encode(node->codec->user, from, &coded, allocations->error) ||
            crn_fail(allocations->error, CAIRN_ERROR_REFUSED, "its codec refused the default")) &&
           crn_make_coded(allocations, node, to, &coded);
}

/* Gives a list the length that the game has decided on, with defaults after the `width` that the caller
 * fills.
 */
static bool make_grown_list(crn_allocation_log *allocations, const crn_node *node, uint8_t *to, crn_frame *up,
                            uint64_t width, uint64_t length, uint64_t height, crn_view *view) {
    if (!crn_make_elements(allocations, node, to, up, length, height, view))
        return false;
    const crn_node *element = node->element;
    crn_frame frame = crn_sequence_frame(up, node, view->width);
    for (frame.index = (size_t)width; frame.index < view->count; frame.index++) {
        crn_start_element(view, crn_view_at(view, frame.index), element->blank);
        if (!crn_duplicate_value(allocations, element, crn_view_at(view, frame.index), element->blank,
                                 &frame))
            return false;
    }
    view->width = (size_t)width;
    view->count = (size_t)width;
    return frame.index == width || crn_note_growth(allocations, node);
}

/* Cells cannot be matched up once a grid has another size, so it keeps none. */
static bool make_refitted(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                          crn_frame *frame, uint64_t count, crn_view *view) {
    const crn_map *decided = &allocations->learned->decided;
    const uint64_t site = crn_site_of(allocations, node->width, frame);
    const size_t width = crn_map_get(decided, site);
    const size_t height = node->height ? crn_map_get(decided, site + 1) : 1;
    const uint64_t room = node->kind == CRN_GRID ? 0 : width;
    allocations->origin = count > room ? CRN_LENGTH_IS_CUT : CRN_LENGTH_IS_INHERITED;
    return make_grown_list(allocations, node, to, frame, count > room ? room : count, width, height, view);
}

bool crn_make_sequence(crn_allocation_log *allocations, const crn_node *node, uint8_t *to, crn_frame *frame,
                       uint64_t width, uint64_t height, crn_view *view) {
    if (crn_is_refitted(allocations, node, frame))
        return make_refitted(allocations, node, to, frame, width * height, view);
    const bool may_grow =
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a list has a width */
        (node->form == CAIRN_I_FORM_LIST || node->form == CAIRN_I_FORM_COUNTED) && !node->width->number.size;
    if (!may_grow)
        return crn_make_elements(allocations, node, to, frame, width, height, view);
    if (node->names && !crn_names_refresh(node->names, allocations->context->operation, allocations->error))
        return false;
    const uint64_t length = crn_decided_length(allocations, node->width, frame, width);
    if (length <= width)
        return crn_make_elements(allocations, node, to, frame, width, height, view);
    return make_grown_list(allocations, node, to, frame, width, length, 1, view);
}

bool crn_make_absent_sequence(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                              crn_frame *frame) {
    crn_view view;
    const bool made = crn_is_refitted(allocations, node, frame)
                          ? make_refitted(allocations, node, to, frame, 0, &view)
                          : crn_make_null_sequence(allocations, node, to, frame);
    allocations->origin = CRN_LENGTH_IS_GIVEN;
    return made;
}

bool crn_duplicate_sequence(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                            const uint8_t *from, crn_frame *up) {
    crn_view source;
    crn_view copy;
    if (node->exists || crn_is_passed_over(node, up) || (node->is_fallback && !crn_load_pointer(to)))
        return true;
    if (!crn_view_of(allocations->context, node, from, &up->base, &source, allocations->error))
        return false;
    if (node->width)
        allocations->origin = CRN_LENGTH_IS_INHERITED;
    if (source.is_null)
        return crn_make_absent_sequence(allocations, node, to, up);
    /* A default instance has nothing after it, whatever its length says. */
    if (node->form == CAIRN_I_FORM_TRAILING && source.count > allocations->trailing_room)
        source.count = source.width = allocations->trailing_room;
    if (!crn_make_sequence(allocations, node, to, up, source.width, source.height, &copy))
        return crn_fail_in_frame(allocations->context, up, allocations->error);
    crn_frame frame = crn_sequence_frame(up, node, source.width);
    for (; frame.index < source.count && frame.index < copy.count; frame.index++) {
        uint8_t *element = crn_view_at(&copy, frame.index);
        const uint8_t *original = crn_view_at(&source, frame.index);
        if (!crn_is_inline(node))
            crn_start_element(&copy, element, original);
        if (!crn_duplicate_value(allocations, node->element, element, original, &frame))
            return false;
    }
    return true;
}

/* What a default owns is copied, unless the constructor has just made the same. */
static bool duplicate_smart_pointer(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                                    const uint8_t *from, crn_frame *frame) {
    const crn_pointee original = crn_pointee_of(allocations->context, node, from);
    if (!original.target || node->kind == CRN_WEAK) {
        node->pointer->reset(to);
        return true;
    }
    if (node->pointer->target(to))
        return true;
    uint8_t *copy = CRN_FEATURE(allocations->context, crn_make_owned_object)(
        allocations, node, to, original.type, (size_t)(original.target - original.object));
    if (!copy)
        return false;
    crn_start_object(original.type, copy, original.object);
    return crn_duplicate_struct(allocations, original.type, copy, original.object, frame);
}

bool crn_duplicate_value(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                         const uint8_t *from, crn_frame *frame) {
    if (!(node->traits & CRN_OWNS))
        return true;
    switch (node->form) {
    case CAIRN_I_FORM_STRING:
        return duplicate_string(allocations, node, to, from, frame);
    case CAIRN_I_FORM_STRUCT:
        return crn_duplicate_struct(allocations, node->target, to, from, frame);
    case CAIRN_I_FORM_DYNAMIC:
        return duplicate_dynamic(allocations, node, to);
    case CAIRN_I_FORM_CODEC:
        return duplicate_coded(allocations, node, to, from);
    case CAIRN_I_FORM_MANAGED_TEXT:
        return crn_assign_text(allocations, node, to, crn_managed_text(node, from));
    case CAIRN_I_FORM_SMART_POINTER:
        return duplicate_smart_pointer(allocations, node, to, from, frame);
    default:
        return CRN_FEATURE(allocations->context, crn_duplicate_sequence)(allocations, node, to, from, frame);
    }
}

bool crn_duplicate_struct(crn_allocation_log *allocations, const crn_class *type, uint8_t *to,
                          const uint8_t *from, crn_frame *up) {
    crn_frame frame = crn_struct_frame(up, to, from);
    if (frame.depth > allocations->context->host.limits.depth)
        return crn_fail_too_deep(allocations->context, allocations->error);
    const bool vacant = crn_is_vacant(type, from);
    for (uint32_t i = 0; i < type->notable_count; i++) {
        const crn_member *member = frame.member = type->notable[i];
        if (crn_member_exists(member, &frame.base, vacant)) {
            if (!crn_duplicate_value(allocations, member->node, to + member->offset, from + member->offset,
                                     &frame))
                return false;
        } else if (!member->is_arm && member->node->traits & CRN_OWNS) {
            crn_copy_described(member->node, to + member->offset, allocations->context->zeros);
        }
    }
    return true;
}
