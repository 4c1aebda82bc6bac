#include "reflect/types/leaves.h"

#include "reflect/types/access.h"

enum {
    MOST_LEAVES_IN_MEMBER = 256, /* a larger one is quicker to go through than to hold opened up */
    TOO_MANY_LEAVES = MOST_LEAVES_IN_MEMBER + 1
};

/* The largest varint that is read as one word. */
#define LARGEST_SHORT_VARINT (((uint64_t)1 << 56) - 1)

typedef struct flattener {
    crn_arena *arena;
    const crn_class *type;
    crn_leaves *result;
    crn_leaf *unused;
} flattener;

static bool is_simple_ref_list(const crn_node *node) {
    if (node->form != CAIRN_I_FORM_LIST || node->kind != CRN_LIST || node->element->form != CAIRN_I_FORM_REF)
        return false;
    const cairn_extent *count = node->width;
    return count->number.size && !count->described && !count->shared && !node->capacity && !node->exists &&
           !node->member->sentinels && !node->member->options.reserve;
}

static bool is_pointer_vector(const crn_node *node) {
    const cairn_container_access *access = node->container;
    if (!access || !access->data || access->stage || access->most || node->kind != CRN_LIST)
        return false;
    return (node->element->pointer || node->element->form == CAIRN_I_FORM_WEAK) && !node->width &&
           !node->member->sentinels;
}

/* What a value would be as a part of another. */
static crn_leaf_kind kind_of_part(const crn_node *node) {
    switch (node->form) {
    case CAIRN_I_FORM_BOOL:
    case CAIRN_I_FORM_SIGNED:
    case CAIRN_I_FORM_UNSIGNED:
    case CAIRN_I_FORM_FLOAT:
        return node->kind <= CRN_F64 ? CRN_LEAF_NUMBER : CRN_LEAF_OTHER;
    case CAIRN_I_FORM_TEXT:
        return CRN_LEAF_TEXT;
    case CAIRN_I_FORM_KEY:
        return CRN_LEAF_KEY;
    case CAIRN_I_FORM_REF:
    case CAIRN_I_FORM_WEAK:
        return node->member->sentinels ? CRN_LEAF_OTHER : CRN_LEAF_POINTER;
    case CAIRN_I_FORM_STRUCT:
        return node->target->is_uniform && !node->target->reads_ahead ? CRN_LEAF_STRUCT : CRN_LEAF_OTHER;
    case CAIRN_I_FORM_ARRAY:
        return node->kind == CRN_ARRAY && !node->exists ? CRN_LEAF_ARRAY : CRN_LEAF_OTHER;
    default:
        return CRN_LEAF_OTHER;
    }
}

/* Only a number has a quick way to be written although it equals its baseline. */
static bool must_go_the_long_way(const crn_member *member) {
    return member->options.when || (member->options.always && kind_of_part(member->node) != CRN_LEAF_NUMBER);
}

/* The leaves that a value comes to, itself included, or TOO_MANY_LEAVES if it cannot be opened up. */
static size_t count_leaves(const crn_node *node) {
    const crn_leaf_kind kind = kind_of_part(node);
    size_t count = 1;
    if (kind == CRN_LEAF_OTHER)
        return TOO_MANY_LEAVES;
    if (kind == CRN_LEAF_ARRAY) {
        if (node->fixed_count > CRN_GROUP_SIZE)
            return TOO_MANY_LEAVES;
        count += node->fixed_count * count_leaves(node->element);
    }
    if (kind == CRN_LEAF_STRUCT) {
        const crn_class *type = node->target;
        if (type->member_count > CRN_GROUP_SIZE)
            return TOO_MANY_LEAVES;
        for (uint32_t i = 0; i < type->member_count && count < TOO_MANY_LEAVES; i++)
            count += must_go_the_long_way(&type->members[i]) ? TOO_MANY_LEAVES
                                                             : count_leaves(type->members[i].node);
    }
    return count < TOO_MANY_LEAVES ? count : TOO_MANY_LEAVES;
}

/* Whether a value with the bytes of its baseline is sure to be left out of a record. */
static bool is_inert(const crn_node *node) {
    if (node->form == CAIRN_I_FORM_STRUCT) {
        const crn_class *type = node->target;
        for (uint32_t i = 0; i < type->member_count; i++)
            if (type->members[i].options.always || !is_inert(type->members[i].node))
                return false;
        return type->is_uniform;
    }
    if (node->form == CAIRN_I_FORM_ARRAY || node->form == CAIRN_I_FORM_ENUM_ARRAY)
        return node->kind != CRN_GRID && !node->exists && !crn_is_named_from_blank(node) &&
               is_inert(node->element);
    return node->form <= CAIRN_I_FORM_BITSET || node->form == CAIRN_I_FORM_KEY;
}

static crn_leaf_kind kind_of_member(const crn_member *member) {
    const crn_node *node = member->node;
    if (must_go_the_long_way(member) || member->owner->size > UINT32_MAX)
        return CRN_LEAF_OTHER;
    if (count_leaves(node) < TOO_MANY_LEAVES)
        return kind_of_part(node);
    if (member->is_arm || member->owner->is_choice)
        return CRN_LEAF_OTHER;
    if (node->form == CAIRN_I_FORM_STRING && member->options.strings == CAIRN_STRINGS_OWNED)
        return CRN_LEAF_STRING;
    if (is_simple_ref_list(node))
        return CRN_LEAF_REF_LIST;
    if (node->text)
        return CRN_LEAF_MANAGED_TEXT;
    if (node->pointer)
        return CRN_LEAF_SMART_POINTER;
    if (is_pointer_vector(node))
        return CRN_LEAF_POINTER_VECTOR;
    return is_inert(node) ? CRN_LEAF_INERT : CRN_LEAF_OTHER;
}

/* Windows are aligned where they can be: a processor is slow to read a word that overlaps one just written.
 */
static crn_window window_of(const crn_class *type, size_t offset, crn_number number) {
    if (type->size < CRN_WINDOW_SIZE || type->size > UINT32_MAX)
        return (crn_window){0};
    size_t start = offset - offset % CRN_WINDOW_SIZE;
    if (offset + number.size > start + CRN_WINDOW_SIZE)
        start = offset;
    if (start + CRN_WINDOW_SIZE > type->size)
        start = type->size - CRN_WINDOW_SIZE;
    const size_t bytes_below =
        CRN_BIG_ENDIAN ? start + CRN_WINDOW_SIZE - (offset + number.size) : offset - start;
    const uint8_t shift = (uint8_t)(8 * bytes_below + number.shift);
    return (crn_window){crn_number_mask(number) << shift, (uint32_t)start, shift, 0};
}

static void describe_number(const crn_class *type, crn_leaf *leaf) {
    const crn_node *node = leaf->node;
    const uint64_t all_ones = crn_number_mask(node->number);
    leaf->window = window_of(type, leaf->offset, node->number);
    leaf->window.spare = (uint8_t)(63 - crn_highest_bit(all_ones));
    leaf->zigzag = crn_is_signed(node->kind);
    leaf->largest = node->kind == CRN_BOOL ? 1 : all_ones;
    leaf->most_positive = all_ones >> leaf->zigzag << leaf->window.shift;
    leaf->to_top = (uint64_t)1 << (leaf->window.spare - leaf->window.shift) << leaf->zigzag;
    if (crn_is_float(node->kind)) {
        leaf->fixed_size = (uint8_t)node->size;
    } else {
        leaf->varint_mask = UINT8_MAX;
        leaf->largest &= LARGEST_SHORT_VARINT;
    }
    if (!leaf->window.bits)
        leaf->kind = CRN_LEAF_LOOSE_NUMBER;
}

/* The window that has all of a group's leaves, if there is one. */
static crn_window shared_window(const crn_leaf_group *group) {
    if (group->unsettled || !group->count)
        return (crn_window){0};
    crn_window shared = {.offset = group->leaves[0].window.offset};
    for (uint32_t i = 0; i < group->count; i++) {
        if (group->leaves[i].window.offset != shared.offset)
            return (crn_window){0};
        shared.bits |= group->leaves[i].window.bits;
    }
    return shared;
}

/* A pointer or a text equals a baseline that is null or empty just when its window does. */
static bool is_settled_by_zero(const crn_leaf *leaf) {
    return leaf->kind == CRN_LEAF_POINTER || leaf->kind == CRN_LEAF_STRING || leaf->kind == CRN_LEAF_TEXT;
}

/* `member` is NULL for an element. */
static void join_group(const flattener *job, crn_leaf_group *group, crn_leaf *leaf,
                       const crn_member *member) {
    const uint64_t bit = (uint64_t)1 << group->count;
    const bool is_always_written = member && member->options.always;
    if (!group->count)
        group->leaves = leaf;
    crn_grow_group(group);
    if (leaf->kind == CRN_LEAF_NUMBER)
        group->numbers |= bit;
    if (leaf->window.bits)
        group->compared = group->count + group->count % 2;
    if (is_always_written && leaf->kind == CRN_LEAF_LOOSE_NUMBER)
        leaf->kind = CRN_LEAF_OTHER;
    if (!leaf->window.bits || is_always_written) {
        group->unsettled |= bit;
        group->unsettled_by_defaults |= bit;
    } else if (is_settled_by_zero(leaf)) {
        group->unsettled |= bit;
        if (crn_window_word(job->type->defaults, &leaf->window) & leaf->window.bits)
            group->unsettled_by_defaults |= bit;
    }
}

static bool open_leaf(flattener *job, crn_leaf *leaf, uint32_t depth);

static bool fill_leaf(flattener *job, crn_leaf *leaf, const crn_node *node, crn_leaf_kind kind, size_t offset,
                      uint32_t depth) {
    *leaf = (crn_leaf){.kind = (uint8_t)kind, .offset = (uint32_t)offset, .node = node};
    job->result->room += CRN_LEAF_ROOM + (kind == CRN_LEAF_TEXT ? node->size : 0);
    if (kind == CRN_LEAF_NUMBER)
        describe_number(job->type, leaf);
    if (kind == CRN_LEAF_KEY || kind == CRN_LEAF_POINTER || kind == CRN_LEAF_STRING)
        leaf->window = window_of(job->type, offset, (crn_number){.size = (uint8_t)node->size});
    if (kind == CRN_LEAF_TEXT)
        leaf->window = window_of(job->type, offset, (crn_number){.size = 1});
    return (kind != CRN_LEAF_STRUCT && kind != CRN_LEAF_ARRAY) || open_leaf(job, leaf, depth + 1);
}

static bool open_leaf(flattener *job, crn_leaf *leaf, uint32_t depth) {
    const crn_node *node = leaf->node;
    const bool is_array = leaf->kind == CRN_LEAF_ARRAY;
    const uint32_t count = is_array ? (uint32_t)node->fixed_count : node->target->member_count;
    crn_leaf_group *group = CRN_NEW(job->arena, crn_leaf_group, 1);
    if (!group)
        return false;
    *group = CRN_EMPTY_GROUP;
    crn_leaf *parts = job->unused;
    group->leaves = parts; /* even if there are none, since loops add to it */
    job->unused += count;
    if (depth > job->result->depth)
        job->result->depth = depth;
    for (uint32_t i = 0; i < count; i++) {
        const crn_member *member = is_array ? NULL : &node->target->members[i];
        const crn_node *part = member ? member->node : node->element;
        const size_t offset = leaf->offset + (member ? member->offset : i * part->size);
        if (!fill_leaf(job, &parts[i], part, kind_of_part(part), offset, depth))
            return false;
        join_group(job, group, &parts[i], member);
    }
    group->is_few_numbers = group->mask_size == 1 && group->numbers == group->all && !group->unsettled;
    leaf->parts = group;
    leaf->window = shared_window(group);
    return true;
}

static bool guard_arm(const flattener *job, const crn_member *member, const uint8_t *zeros,
                      crn_guard *guard) {
    const cairn_tag *tag = member->options.tag;
    const crn_node *node = member->node;
    if (tag && tag->count == 1 && !tag->is_otherwise && !member->options.when) {
        guard->tag = window_of(job->type, tag->offset, tag->number);
        guard->wanted = (uint64_t)tag->values[0] << guard->tag.shift & guard->tag.bits;
    }
    guard->blank = zeros;
    if (crn_is_zero(node->blank, node->size))
        return true;
    uint8_t *blank = crn_arena_array(job->arena, 1, job->type->size);
    if (blank)
        memcpy(blank + member->offset, node->blank, node->size);
    guard->blank = blank;
    return blank != NULL;
}

static bool guard_arms(const flattener *job, const uint8_t *zeros) {
    const crn_class *type = job->type;
    crn_guard *guards = CRN_NEW(job->arena, crn_guard, type->member_count);
    bool are_blank = true;
    for (uint32_t i = 0; guards && i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        if (!member->is_arm)
            continue;
        if (!guard_arm(job, member, zeros, &guards[i]))
            return false;
        are_blank = are_blank && !member->options.when && guards[i].blank == zeros &&
                    crn_is_zero(type->defaults + member->offset, member->node->size);
    }
    job->result->guards = guards;
    job->result->has_blank_arms = are_blank;
    return guards != NULL;
}

static bool add_member_leaf(flattener *job, const crn_member *member, crn_leaf *leaf, crn_leaf_group *group) {
    if (!fill_leaf(job, leaf, member->node, kind_of_member(member), member->offset, 0))
        return false;
    const uint64_t bit = (uint64_t)1 << group->count;
    join_group(job, group, leaf, member);
    if (member->is_arm)
        group->arms |= bit;
    if (member->is_arm && !member->options.when)
        group->tagged_arms |= bit;
    if (member->is_arm && member->node->traits & CRN_OWNS)
        group->owning_arms |= bit;
    if (member->options.when_vacant)
        group->when_vacant |= bit;
    return true;
}

bool crn_list_leaves(crn_arena *arena, crn_class *type, const uint8_t *zeros) {
    size_t count = 0;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_leaf_kind kind = kind_of_member(&type->members[i]);
        count += kind == CRN_LEAF_STRUCT || kind == CRN_LEAF_ARRAY ? count_leaves(type->members[i].node) : 1;
    }
    crn_leaf *all = CRN_NEW(arena, crn_leaf, count + 1); /* see `compared` */
    crn_leaf_group *groups = CRN_NEW(arena, crn_leaf_group, type->member_count / CRN_GROUP_SIZE + 1);
    if (!all || !groups)
        return false;
    groups[0] = CRN_EMPTY_GROUP;
    groups[0].leaves = all;
    type->leaves = (crn_leaves){
        .all = all, .count = (uint32_t)count, .depth = 1, .groups = groups, .room = CRN_LEAF_ROOM};
    flattener job = {arena, type, &type->leaves, all + type->member_count};
    for (uint32_t i = 0; i < type->member_count; i++)
        if (!add_member_leaf(&job, &type->members[i], &all[i], &groups[i / CRN_GROUP_SIZE]))
            return false;
    type->leaves.is_one_pass = type->member_count <= CRN_GROUP_SIZE && groups->arms == groups->tagged_arms &&
                               !type->reads_ahead && !type->holds_existing;
    return !type->has_arms || guard_arms(&job, zeros);
}
