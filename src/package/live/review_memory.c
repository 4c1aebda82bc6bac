/* What a load would count against `limits.memory_bytes`. The sums follow reflect/memory/make*.c, and err
 * upwards. There are three, each closer and slower than the last, and the first that is within the limit will
 * do. */
#include "package/live/review.h"

#include <inttypes.h>

#include "base/error.h"
#include "package/image/package.h"
#include "reflect/memory/made.h"
#include "reflect/types/managed.h"

enum {
    STB_ENTRY_COST = 32,
    /* The rough sum misses what objects share, such as a string of their archetype's. */
    ROUGH_SUM_MARGIN = 8,
    MEMORY_FOR_A_RECORDED_BYTE = 3
};

typedef struct memory_count {
    crn_visitor visitor;
    uint64_t bytes;
} memory_count;

/* How many elements a load makes room for. */
static uint64_t room_after_load(const crn_view *view, const cairn_scope *scope) {
    const crn_node *node = view->node;
    const cairn_extent *capacity = node->capacity;
    const uint64_t stated =
        capacity && (capacity->described || !capacity->number.size) ? crn_extent_value(capacity, scope) : 0;
    const uint64_t reserved = node->member->options.reserve > stated ? node->member->options.reserve : stated;
    return view->count > reserved ? view->count : reserved + !reserved;
}

bool crn_review_capacity(crn_review *review, const crn_view *view, const crn_frame *frame) {
    const cairn_extent *capacity = view->node->capacity;
    if (view->is_null || view->node->exists)
        return true;
    const bool is_checked = capacity && (capacity->described || !capacity->number.size);
    const uint64_t stated = is_checked ? crn_extent_value(capacity, &frame->scope) : view->count;
    if (stated < view->count || stated > UINT32_MAX)
        return crn_fail(review->error, CAIRN_ERROR_RANGE,
                        "it has %zu elements where its capacity says %" PRId64, view->count, (int64_t)stated);
    review->sequence_bytes += (room_after_load(view, &frame->scope) - view->count) * view->stride;
    return true;
}

static bool count_sequence_memory(crn_visitor *visitor, const crn_view *view, const uint8_t *value,
                                  const crn_frame *frame) {
    (void)value;
    const crn_node *node = view->node;
    uint64_t *bytes = &((memory_count *)visitor)->bytes;
    if (node->exists || node->is_fallback || node->form == CAIRN_I_FORM_TRAILING)
        return true;
    *bytes += sizeof(crn_made);
    if (node->form != CAIRN_I_FORM_LIST && node->form != CAIRN_I_FORM_GRID)
        *bytes += ((uint64_t)view->count + 1) * (view->stride + STB_ENTRY_COST) + node->size;
    else
        *bytes += room_after_load(view, &frame->scope) * view->stride;
    if (node->layout != CAIRN_GRID_FLAT)
        *bytes += ((uint64_t)view->height + 1) * (sizeof(void *) + sizeof(crn_made));
    return true;
}

static bool count_leaf_memory(crn_visitor *visitor, const crn_node *node, const uint8_t *value,
                              const crn_frame *frame) {
    (void)frame;
    uint64_t *bytes = &((memory_count *)visitor)->bytes;
    cairn_plain coded = {0};
    cairn_value dynamic;
    if (node->form == CAIRN_I_FORM_STRING) {
        const char *text = (const char *)crn_load_pointer(value);
        *bytes += text ? strlen(text) + 1 + sizeof(crn_made) : 0;
    } else if (node->form == CAIRN_I_FORM_MANAGED_TEXT) {
        *bytes += crn_managed_text(node, value).size;
    } else if (node->form == CAIRN_I_FORM_DYNAMIC) {
        memcpy(&dynamic, value, sizeof dynamic);
        if (dynamic.kind == CAIRN_VALUE_STRING || dynamic.kind == CAIRN_VALUE_BYTES)
            *bytes += dynamic.as.text.size + 1 + sizeof(crn_made);
    } else if (node->form == CAIRN_I_FORM_CODEC && !crn_is_zero(value, node->size)) {
        if (!node->codec->encode(node->codec->user, value, &coded, visitor->error))
            return crn_fail(visitor->error, CAIRN_ERROR_REFUSED, "its codec refused the value");
        *bytes += (coded.text ? coded.size : 0) + node->size + 2 * sizeof(crn_made);
    }
    return true;
}

static uint64_t memory_of_objects(const crn_walk *walk) {
    uint64_t bytes = (uint64_t)crn_walk_count(walk) * 2 * sizeof(void *);
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        const crn_class *type = crn_class_at(walk->visitor.context, found->class_id);
        if (found->flags & CRN_FOUND_IN_PLACE)
            continue;
        bytes += type->size + sizeof(crn_made);
        if (type->trailing)
            bytes += crn_object_size(type, found->address) - type->trailing->offset;
    }
    return bytes;
}

static bool is_far_below_limit(const crn_review *review, const crn_walk *walk, size_t package_size) {
    const uint64_t limit = review->context->host.limits.memory_bytes;
    const uint64_t rest =
        review->sequence_bytes + review->collisions + (uint64_t)package_size * MEMORY_FOR_A_RECORDED_BYTE;
    const uint64_t largest_object = review->context->zeros_size + 2 * sizeof(crn_made);
    if (limit < CRN_DEFAULT_LIMIT || rest > limit / ROUGH_SUM_MARGIN)
        return false;
    const uint64_t room = limit / ROUGH_SUM_MARGIN - rest;
    return crn_walk_count(walk) <= room / largest_object || memory_of_objects(walk) <= room;
}

/* How many strings and lists of refs a class has, if that is all that it owns; otherwise CRN_ABSENT. Each of
 * those comes from the class's defaults, or else whole from the record. */
static size_t count_recorded_blocks(const crn_class *type) {
    size_t count = 0;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_leaf_kind kind = type->leaves.all[i].kind;
        if (kind == CRN_LEAF_STRING ||
            (kind == CRN_LEAF_REF_LIST && !crn_load_pointer(type->defaults + type->members[i].offset)))
            count++;
        else if (type->members[i].node->traits & CRN_OWNS)
            return CRN_ABSENT;
    }
    return type->is_uniform ? count : CRN_ABSENT;
}

/* With `estimates`, such objects are not read: each counts as its defaults, and the caller adds what records
 * can hold. */
static bool count_owned_memory(memory_count *count, const crn_walk *walk, bool estimates) {
    const crn_class *estimated = NULL;
    uint64_t estimate = 0;
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        const crn_class *type = crn_class_at(walk->visitor.context, found->class_id);
        if (type == estimated) {
            count->bytes += estimate;
            continue;
        }
        const size_t blocks = estimates ? count_recorded_blocks(type) : CRN_ABSENT;
        const uint64_t before = count->bytes;
        if (!crn_visit_struct(&count->visitor, type, blocks == CRN_ABSENT ? found->address : type->defaults,
                              NULL))
            return crn_fail_on_route(walk, found->address);
        if (blocks == CRN_ABSENT)
            continue;
        count->bytes += blocks * (sizeof(crn_made) + sizeof(void *));
        estimate = count->bytes - before;
        estimated = type;
    }
    return true;
}

bool crn_review_memory(const crn_review *review, const crn_walk *walk, size_t package_size) {
    cairn_context *context = review->context;
    const uint64_t limit = context->host.limits.memory_bytes;
    if (is_far_below_limit(review, walk, package_size))
        return true;
    const uint64_t unowned = memory_of_objects(walk) + review->collisions;
    memory_count count = {{.context = context,
                           .error = review->error,
                           .interest = CRN_OWNS,
                           .left_out = walk->visitor.left_out,
                           .sequence = count_sequence_memory,
                           .owner = count_leaf_memory},
                          unowned + (uint64_t)package_size * sizeof(void *)};
    /* A note may give an object another baseline. */
    const bool estimates = !walk->identities->notes.size && !walk->visitor.left_out && count.bytes <= limit;
    if (estimates && !count_owned_memory(&count, walk, true))
        return false;
    if (!estimates || count.bytes > limit) {
        count.bytes = unowned;
        if (!count_owned_memory(&count, walk, false))
            return false;
    }
    /* A package's tables, and the cells that a load expands, each have the limit to themselves. */
    const uint64_t tables =
        walk->identities->notes.size ? crn_walk_count(walk) * (uint64_t)sizeof(crn_extras) : 0;
    uint64_t needed = count.bytes > tables ? count.bytes : tables;
    needed = needed > review->grid_bytes ? needed : review->grid_bytes;
    return needed <= limit ||
           crn_fail(review->error, CAIRN_ERROR_LIMIT,
                    "a load would need about %" PRIu64 " bytes of memory, over the limit of %" PRIu64, needed,
                    limit);
}
