#include "reflect/inspect/writable.h"

#include "base/error.h"

/* Whether the size or the meaning of some other member of its struct hangs on this one. */
static bool is_depended_on(const crn_cursor *cursor) {
    const crn_member *own = cursor->frame->member;
    for (uint32_t i = 0; own && own->node->number.size && i < own->owner->member_count; i++) {
        const crn_member *member = &own->owner->members[i];
        const cairn_tag *tag = member->options.tag;
        if (tag && tag->offset == own->offset &&
            (!own->node->number.bits || tag->number.shift == own->node->number.shift))
            return true;
        for (const crn_node *node = member->node; node; node = node->element) {
            const cairn_extent *const extents[] = {node->width, node->height, node->capacity};
            for (size_t e = 0; e < CRN_COUNT(extents); e++)
                if (extents[e] && extents[e]->number.size && extents[e]->offset == own->offset)
                    return true;
        }
    }
    return false;
}

/* A container that orders or packs its elements lets only a map's values change. */
static bool is_fixed_by_container(const crn_frame *frame) {
    for (const crn_frame *inner = NULL; frame; inner = frame, frame = frame->up) {
        if (!frame->sequence || !frame->sequence->container || !frame->sequence->container->stage)
            continue;
        const crn_member *member = inner ? inner->member : NULL;
        if (!member || member->owner->function || strcmp(member->options.name, "value") != 0)
            return true;
    }
    return false;
}

bool crn_check_writable(const crn_inspector *inspector, const crn_cursor *cursor) {
    if (cursor->read_only)
        return crn_fail(inspector->error, CAIRN_ERROR_REFUSED, "mounted data is read-only");
    if (!cursor->frame || cursor->node->kind == CRN_STRUCT || crn_has_elements(cursor->node))
        return crn_fail(inspector->error, CAIRN_ERROR_TYPE, "set the parts of this %s one at a time",
                        crn_kind_name(cursor->node->kind));
    for (const crn_frame *frame = cursor->frame; frame->up; frame = frame->up)
        if (frame->up->sequence && crn_is_stb_map(frame->up->sequence) && frame->member &&
            frame->member->offset == 0)
            return crn_fail(inspector->error, CAIRN_ERROR_REFUSED, "it is the key of a map's entry");
    if (cursor->node->pointer)
        return crn_fail(inspector->error, CAIRN_ERROR_REFUSED, "a smart pointer is the game's to change");
    if (is_fixed_by_container(cursor->frame))
        return crn_fail(inspector->error, CAIRN_ERROR_REFUSED,
                        "its container does not let it change in place");
    return !is_depended_on(cursor) ||
           crn_fail(inspector->error, CAIRN_ERROR_REFUSED, "it is the length or the tag of another member");
}

static void add_lengths(crn_buffer *answers, const crn_node *node, const cairn_scope *scope) {
    for (; node; node = node->element) {
        const cairn_extent *const extents[] = {node->width, node->height, node->capacity};
        for (size_t e = 0; e < CRN_COUNT(extents); e++)
            if (extents[e] && extents[e]->computed)
                crn_put(answers, &(size_t){crn_call_computed(extents[e], scope)}, sizeof(size_t));
    }
}

static void ask_callbacks(crn_buffer *answers, const crn_frame *frame) {
    for (; frame; frame = frame->up) {
        if (frame->sequence ||
            (frame->member->options.when_vacant && crn_is_vacant(frame->member->owner, frame->scope.owner)))
            continue;
        const crn_class *type = frame->member->owner;
        const cairn_type real = type->real_type ? crn_call_real_type(type, frame->scope.owner) : NULL;
        crn_put(answers, (const void *)&real, sizeof real);
        for (const crn_member *member = type->members; member != type->members + type->member_count;
             member++) {
            const bool in_use = !member->is_arm || crn_arm_is_active(member, &frame->scope);
            crn_put_byte(answers, in_use);
            if (in_use)
                add_lengths(answers, member->node, &frame->scope);
        }
    }
}

bool crn_check_callbacks(const crn_inspector *inspector, const crn_cursor *cursor, const uint8_t *replacement,
                         uint8_t *spare) {
    crn_buffer before = {.allocator = inspector->out.allocator};
    crn_buffer after = before;
    ask_callbacks(&before, cursor->frame);
    memcpy(spare, cursor->value, cursor->node->size);
    crn_copy_described(cursor->node, cursor->value, replacement);
    ask_callbacks(&after, cursor->frame);
    crn_copy_described(cursor->node, cursor->value, spare);
    const bool agree =
        before.failed || after.failed
            ? crn_fail_memory(inspector->error)
            : crn_span_equal(crn_buffer_span(&before), crn_buffer_span(&after)) ||
                  crn_fail(inspector->error, CAIRN_ERROR_REFUSED,
                           "that would change its object's type, a length, or which members are in use");
    crn_buffer_free(&before);
    crn_buffer_free(&after);
    return agree;
}
