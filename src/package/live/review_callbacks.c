/* A load asks the game's callbacks about structs in which filtered properties have their defaults and lost
 * pointers are NULL. A shadow is a copy of a struct in that state, so that they can be asked beforehand.
 * There is at most one for each depth, and it gathers the losses of its struct for as long as the encoder is
 * in that. */
#include "package/live/review.h"

#include "base/error.h"
#include "reflect/types/callbacks.h"

typedef struct shadow {
    const uint8_t *real;
    const crn_class *type; /* NULL for the elements of a list */
    crn_buffer bytes;
    cairn_scope scope;
} shadow;

typedef enum difference_cause {
    CAUSE_FILTER,
    CAUSE_LOST_POINTER
} difference_cause;

void crn_review_drop_shadows(crn_review *review) {
    for (size_t i = 0; i < CRN_LENGTH(&review->shadows, shadow); i++)
        crn_buffer_free(&CRN_ITEMS(&review->shadows, shadow)[i].bytes);
    crn_buffer_free(&review->shadows);
}

/* Taking one may move those that were taken before, unless they are deeper. */
static shadow *shadow_at_depth(crn_review *review, uint32_t depth) {
    while (CRN_LENGTH(&review->shadows, shadow) <= depth && !review->shadows.failed)
        crn_put(&review->shadows, &(shadow){.bytes = {.allocator = review->shadows.allocator}},
                sizeof(shadow));
    return review->shadows.failed ? NULL : &CRN_ITEMS(&review->shadows, shadow)[depth];
}

static void default_filtered(const crn_walk *walk, const crn_node *node, uint8_t *value,
                             const uint8_t *base) {
    if (crn_is_inline(node) && node->element->kind >= CRN_STRUCT)
        for (size_t at = 0; at < node->size; at += node->element->size)
            default_filtered(walk, node->element, value + at, base + at);
    if (node->form != CAIRN_I_FORM_STRUCT)
        return;
    const crn_class *type = node->target;
    const bool *left_out = walk->visitor.left_out[type->id];
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        if (member->is_arm)
            continue;
        if (left_out && left_out[i])
            crn_copy_described(member->node, value + member->offset, base + member->offset);
        else
            default_filtered(walk, member->node, value + member->offset, base + member->offset);
    }
}

static bool copy_into_shadow(shadow *made, const uint8_t *real, const crn_class *type, size_t size) {
    crn_buffer_clear(&made->bytes);
    crn_put(&made->bytes, real, size);
    made->real = made->bytes.failed ? NULL : real;
    made->type = type;
    return made->real != NULL;
}

static const crn_frame *struct_frame_of(const crn_frame *frame) {
    while (frame && frame->sequence)
        frame = frame->up;
    return frame;
}

/* The shadow of a struct's frame. Only a filter reaches into the structs around it. NULL if out of memory. */
static shadow *shadow_of(crn_review *review, const crn_walk *walk, const crn_class *type,
                         const crn_frame *frame) {
    shadow *made = shadow_at_depth(review, frame->depth);
    const uint8_t *real = frame->scope.owner;
    if (!made)
        return NULL;
    if (made->real != real || made->type != type) {
        if (!copy_into_shadow(made, real, type, frame->up ? type->size : crn_object_size(type, real)))
            return NULL;
        if (walk->visitor.left_out)
            default_filtered(walk, &type->self, made->bytes.data, frame->base.owner);
    }
    const crn_frame *up = walk->visitor.left_out ? struct_frame_of(frame->up) : NULL;
    const shadow *outer = up ? shadow_of(review, walk, up->member->owner, up) : NULL;
    made->scope = (cairn_scope){made->bytes.data, outer ? &outer->scope : frame->scope.outer};
    return up && !outer ? NULL : made;
}

static bool refuse_difference(const crn_review *review, difference_cause cause, const crn_class *type,
                              const char *what, const crn_member *member) {
    const bool is_filter = cause == CAUSE_FILTER;
    return crn_fail(review->error, is_filter ? CAIRN_ERROR_ARGUMENT : CAIRN_ERROR_POINTER,
                    "%s, and without that the %s of %s%s%s would be another after a load",
                    is_filter ? "the filter leaves out a property" : "its target is not saved", what,
                    type->options.name, member ? "." : "", member ? member->options.name : "");
}

static bool has_other_length(const crn_node *node, const cairn_scope *real, const cairn_scope *shadowed) {
    for (; node && node->form != CAIRN_I_FORM_STRUCT; node = node->element) {
        const cairn_extent *const sides[] = {node->width, node->height};
        for (size_t i = 0; i < CRN_COUNT(sides); i++)
            if (sides[i] && sides[i]->computed &&
                crn_extent_value(sides[i], real) != crn_extent_value(sides[i], shadowed))
                return true;
    }
    return false;
}

static bool omit_member(crn_review *review, const crn_walk *walk, const crn_member *member,
                        const void *value) {
    const crn_class *type = member->owner;
    const bool *usual = walk->visitor.left_out ? walk->visitor.left_out[type->id] : NULL;
    bool *left_out = crn_omit_members(&review->omissions, type, value,
                                      crn_omitted_members_of(&review->omissions, type, value, usual));
    if (!left_out)
        return crn_fail_memory(review->error);
    left_out[member - type->members] = true;
    review->has_new_omissions = true;
    return true;
}

/* A slot that a lost pointer leaves vacant, or an arm that it leaves unused, is saved as the load will see
 * it. */
static bool compare_members(crn_review *review, const crn_walk *walk, const shadow *seen,
                            const cairn_scope *real, difference_cause cause) {
    const crn_class *type = seen->type;
    const bool *usual = walk->visitor.left_out ? walk->visitor.left_out[type->id] : NULL;
    const bool *left_out = crn_omitted_members_of(&review->omissions, type, real->owner, usual);
    const bool was_vacant = crn_is_vacant(type, real->owner);
    const bool is_vacant = crn_is_vacant(type, seen->scope.owner);
    if (was_vacant != is_vacant && (was_vacant || cause == CAUSE_FILTER))
        return refuse_difference(review, cause, type, "vacancy", NULL);
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        const crn_node *node = member->node;
        if ((left_out && left_out[i]) || !crn_member_exists(member, real, was_vacant))
            continue;
        if (crn_member_exists(member, &seen->scope, is_vacant)) {
            const bool is_null = !crn_is_inline(node) && node->width && node->form != CAIRN_I_FORM_TRAILING &&
                                 !crn_load_pointer((const uint8_t *)real->owner + member->offset);
            if (!is_null && has_other_length(node, real, &seen->scope))
                return refuse_difference(review, cause, type, "length", member);
        } else if (cause == CAUSE_FILTER) {
            return refuse_difference(review, cause, type, "use", member);
        } else if ((member->is_arm || node->traits & (CRN_OWNS | CRN_FOLLOWS)) &&
                   !omit_member(review, walk, member, real->owner)) {
            return false;
        }
    }
    return true;
}

static bool compare_answers(crn_review *review, const crn_walk *walk, const shadow *seen,
                            const crn_frame *frame, difference_cause cause) {
    const crn_class *type = seen->type;
    const void *real = frame->scope.owner;
    if (!frame->up && type->real_type &&
        crn_call_real_type(type, real) != crn_call_real_type(type, seen->scope.owner))
        return refuse_difference(review, cause, type, "real type", NULL);
    if (!compare_members(review, walk, seen, &frame->scope, cause))
        return false;
    const bool has_baseline = type->options.baseline && !crn_is_vacant(type, seen->scope.owner);
    return !has_baseline || crn_call_baseline(type, real) == crn_call_baseline(type, seen->scope.owner) ||
           refuse_difference(review, cause, type, "baseline", NULL);
}

/* A class that is not plain bytes cannot be shadowed. */
static bool has_callbacks(const crn_class *type) {
    if (type->self.lifetime)
        return false;
    bool found = type->options.vacant || type->real_type || type->options.baseline;
    for (uint32_t i = 0; !found && i < type->member_count; i++)
        for (const crn_node *node = type->members[i].node; node && !found; node = node->element)
            found = type->members[i].options.when || crn_is_computed(node);
    return found;
}

bool crn_review_filtered(crn_review *review, const crn_walk *walk, const crn_class *type,
                         const crn_frame *frame) {
    if (!walk->filter || !walk->filter->keep_property || !has_callbacks(type))
        return true;
    const shadow *seen = shadow_of(review, walk, type, frame);
    if (!seen)
        return crn_fail_memory(review->error);
    return compare_answers(review, walk, seen, frame, CAUSE_FILTER) ||
           crn_fail_in_frame(review->context, frame->up, review->error);
}

static bool clear_in_shadow(shadow *seen, const uint8_t *slot) {
    const uintptr_t offset = (uintptr_t)slot - (uintptr_t)seen->real;
    if (offset < seen->bytes.size)
        crn_store_pointer(seen->bytes.data + offset, NULL);
    return offset < seen->bytes.size;
}

/* A callback may count the elements of a list up to a NULL, so the struct's shadow gets a list of its own. */
static bool shadow_list(crn_review *review, shadow *owner, const uint8_t *slot, const crn_frame *list) {
    const crn_member *member = list->up->member;
    const uint8_t *elements = crn_load_pointer(owner->real + member->offset);
    const size_t stride = member->node->element->size;
    shadow *seen = &CRN_ITEMS(&review->shadows, shadow)[list->depth];
    if (seen->real != elements || seen->type) {
        const size_t count = (size_t)crn_extent_value(member->node->width, &list->scope);
        uint8_t *end =
            copy_into_shadow(seen, elements, NULL, count * stride) ? crn_extend(&seen->bytes, stride) : NULL;
        if (!end)
            return crn_fail_memory(review->error);
        memset(end, 0, stride);
    }
    crn_store_pointer(owner->bytes.data + member->offset, seen->bytes.data);
    (void)clear_in_shadow(seen, slot);
    return true;
}

/* The callbacks that may depend on a pointer are those of the structs that it lies in, out to the nearest
 * sequence, and that sequence's own length. */
bool crn_review_callbacks_without(crn_review *review, const crn_walk *walk, const uint8_t *slot,
                                  const crn_frame *frame) {
    const crn_frame *list = NULL;
    if (!shadow_at_depth(review, frame->depth))
        return crn_fail_memory(review->error);
    for (const crn_frame *at = frame; at; at = at->up) {
        if (at->sequence && (list || (at != frame && !crn_is_computed(at->sequence))))
            return true;
        if (at->sequence) {
            list = at;
            continue;
        }
        const crn_class *type = at->member->owner;
        if (has_callbacks(type)) {
            shadow *seen = shadow_of(review, walk, type, at);
            if (!seen)
                return crn_fail_memory(review->error);
            const bool is_counted =
                list && list->sequence->form == CAIRN_I_FORM_LIST && crn_is_computed(list->sequence);
            if (is_counted && !shadow_list(review, seen, slot, list))
                return false;
            if ((clear_in_shadow(seen, slot) || is_counted) &&
                !compare_answers(review, walk, seen, at, CAUSE_LOST_POINTER))
                return false;
        }
        if (list)
            return true;
    }
    return true;
}
