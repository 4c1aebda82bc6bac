#include "package/evolve/plan_leaves.h"

#include "reflect/memory/made.h"

static bool is_saved_as_it_is(const crn_leaf *leaf, const crn_value_plan *value) {
    const crn_shape *shape = value->shape;
    if (shape->kind != leaf->node->kind)
        return false;
    switch ((crn_leaf_kind)leaf->kind) {
    case CRN_LEAF_NUMBER:
    case CRN_LEAF_LOOSE_NUMBER:
        return value->direct;
    case CRN_LEAF_STRUCT:
        return value->fields->file->field_count <= CRN_GROUP_SIZE;
    case CRN_LEAF_ARRAY:
        return shape->detail == leaf->parts->count;
    case CRN_LEAF_REF_LIST:
    case CRN_LEAF_POINTER_VECTOR:
        return shape->element->kind == leaf->node->element->kind;
    default:
        return leaf->kind < CRN_LEAF_INERT;
    }
}

/* `live` is NULL for a property that the game does not have. */
static bool pair_leaf(crn_arena *arena, crn_leaf *paired, const crn_leaf *live, const crn_value_plan *value) {
    if (!live || !is_saved_as_it_is(live, value)) {
        *paired = (crn_leaf){.kind = CRN_LEAF_OTHER};
        return true;
    }
    *paired = *live;
    if (!live->parts)
        return true;
    const crn_struct_plan *inner = value->fields;
    const uint32_t count = inner ? inner->file->field_count : live->parts->count;
    crn_leaf_group *group = CRN_NEW(arena, crn_leaf_group, 1);
    crn_leaf *parts = CRN_NEW(arena, crn_leaf, count);
    if (!group || !parts)
        return false;
    *group = CRN_EMPTY_GROUP;
    group->leaves = parts;
    paired->parts = group;
    for (uint32_t i = 0; i < count; i++) {
        const crn_member *member = inner ? inner->fields[i].member : NULL;
        const crn_leaf *part = inner ? NULL : &live->parts->leaves[i];
        if (member)
            part = &live->parts->leaves[member - inner->live->members];
        if (!pair_leaf(arena, &parts[i], part, inner ? &inner->fields[i].value : value->element))
            return false;
        crn_grow_group(group);
        group->numbers |= (uint64_t)(parts[i].kind == CRN_LEAF_NUMBER) << i;
    }
    return true;
}

static crn_span default_text_of(const crn_leaf *leaf) {
    return crn_span_of(leaf->kind == CRN_LEAF_STRING ? crn_default_string(leaf->node) : NULL);
}

static void list_default_strings(crn_struct_plan *plan) {
    const uint8_t *defaults = plan->live->defaults;
    plan->owns_only_strings = true;
    for (uint32_t i = 0; i < plan->owner_count; i++) {
        const crn_owner *owner = &plan->owners[i];
        const crn_leaf *leaf = owner->leaf;
        const bool is_null_list = leaf->kind == CRN_LEAF_REF_LIST &&
                                  !crn_load_pointer(defaults + leaf->offset) &&
                                  !crn_extent_value(leaf->node->width, &(cairn_scope){defaults, NULL});
        const bool is_in_order = owner->field < CRN_GROUP_SIZE && !(plan->default_strings >> owner->field);
        plan->owns_only_strings &= is_null_list || (leaf->kind == CRN_LEAF_STRING && is_in_order);
        if (owner->default_text.data && is_in_order)
            plan->default_strings |= (uint64_t)1 << owner->field;
    }
}

bool crn_plan_leaves(crn_arena *arena, crn_struct_plan *plan) {
    const crn_class *live = plan->live;
    const uint32_t count = plan->file->field_count;
    crn_leaf *leaves = CRN_NEW(arena, crn_leaf, count);
    plan->groups = CRN_NEW(arena, crn_leaf_group, count / CRN_GROUP_SIZE + 1);
    plan->owners = CRN_NEW(arena, crn_owner, live->member_count);
    if (!leaves || !plan->groups || !plan->owners)
        return false;
    plan->groups[0] = CRN_EMPTY_GROUP;
    for (uint32_t f = 0; f < count; f++) {
        const crn_member *member = plan->fields[f].member;
        crn_leaf_group *group = &plan->groups[f / CRN_GROUP_SIZE];
        if (!group->count)
            group->leaves = leaves + f;
        group->arms |= (uint64_t)(member && member->is_arm) << group->count;
        crn_grow_group(group);
        if (!pair_leaf(arena, &leaves[f], member ? &live->leaves.all[member - live->members] : NULL,
                       &plan->fields[f].value))
            return false;
        group->numbers |= (uint64_t)(leaves[f].kind == CRN_LEAF_NUMBER) << f % CRN_GROUP_SIZE;
        group->pointers |= (uint64_t)(leaves[f].kind == CRN_LEAF_POINTER) << f % CRN_GROUP_SIZE;
    }
    for (uint32_t m = 0; m < live->member_count; m++)
        if (live->members[m].node->traits & CRN_OWNS && !live->members[m].is_arm)
            plan->owners[plan->owner_count++] = (crn_owner){&live->leaves.all[m], plan->field_of_member[m],
                                                            default_text_of(&live->leaves.all[m])};
    list_default_strings(plan);
    return true;
}
