#include "reflect/types/edges.h"

#include "reflect/types/class.h"

bool crn_reserve_edges(crn_arena *arena, crn_class *type) {
    type->edges.refs.first = CRN_NEW(arena, crn_edge, type->leaves.count);
    type->edges.blocks.first = CRN_NEW(arena, crn_edge, type->member_count);
    return type->edges.refs.first && type->edges.blocks.first;
}

/* Returns whether that was every ref in the leaf. */
static bool list_refs_of_leaf(crn_edge_list *refs, const crn_leaf *leaf) {
    const crn_node *node = leaf->node;
    if (leaf->kind == CRN_LEAF_POINTER && node->kind == CRN_REF)
        *refs->end++ = (crn_edge){leaf->offset, node->target, NULL, NULL};
    if (leaf->kind == CRN_LEAF_REF_LIST)
        *refs->end++ = (crn_edge){leaf->offset, node->element->target, node->width, NULL};
    if (leaf->kind == CRN_LEAF_SMART_POINTER && node->kind == CRN_REF)
        *refs->end++ = (crn_edge){leaf->offset, node->target, NULL, node};
    if (leaf->kind == CRN_LEAF_POINTER_VECTOR && node->element->kind == CRN_REF)
        *refs->end++ = (crn_edge){leaf->offset, node->element->target, NULL, node};
    for (uint32_t i = 0; leaf->parts && i < leaf->parts->count; i++)
        list_refs_of_leaf(refs, &leaf->parts->leaves[i]);
    return leaf->kind != CRN_LEAF_OTHER;
}

static bool is_one_plain_block(const crn_member *member) {
    const crn_node *node = member->node;
    if (member->options.allocator)
        return false;
    if (node->form == CAIRN_I_FORM_STRING)
        return member->options.strings == CAIRN_STRINGS_OWNED;
    return node->form == CAIRN_I_FORM_LIST && !node->exists && !node->capacity && !node->width->is_loaders &&
           !(node->element->traits & CRN_OWNS);
}

void crn_list_edges(crn_class *type) {
    crn_edges *edges = &type->edges;
    edges->refs.end = edges->refs.first;
    edges->blocks.end = edges->blocks.first;
    edges->unlisted = 0;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        const cairn_extent *length = member->node->width;
        const bool is_conditional = member->is_arm || member->options.when_vacant;
        unsigned unlisted = member->node->traits;
        if (!is_conditional && list_refs_of_leaf(&edges->refs, &type->leaves.all[i]))
            unlisted &= ~(unsigned)CRN_FOLLOWS;
        if (!is_conditional && is_one_plain_block(member)) {
            *edges->blocks.end++ =
                (crn_edge){member->offset, NULL, length && length->number.size ? length : NULL, NULL};
            unlisted &= ~(unsigned)CRN_OWNS;
        }
        edges->unlisted |= unlisted;
    }
}
