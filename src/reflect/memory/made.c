#include "reflect/memory/made.h"

/* Leaves nothing that could dangle, and the rest of a map as it is. */
static CRN_COLD void clear_pointers(const cairn_context *context, const crn_node *node, uint8_t *value) {
    if (node->form != CAIRN_I_FORM_STRUCT) {
        crn_copy_described(node, value, context->zeros);
        return;
    }
    for (uint32_t i = 0; i < node->target->notable_count; i++) {
        const crn_member *member = node->target->notable[i];
        if (!(member->node->traits & CRN_MAY_DANGLE) || member->node->exists)
            continue;
        clear_pointers(context, member->node, value + member->offset);
        for (const crn_node *level = member->node; level; level = level->element) {
            const cairn_extent *const extents[] = {level->width, level->height, level->capacity};
            for (size_t e = 0; e < CRN_COUNT(extents); e++)
                if (extents[e] && extents[e]->number.size && !extents[e]->is_loaders)
                    crn_store_number(extents[e]->number, value + extents[e]->offset, 0);
        }
    }
}

void crn_release_made(cairn_context *context, crn_buffer *made, const cairn_allocator *allocator,
                      bool ignores_allocators) {
    for (size_t i = CRN_LENGTH(made, crn_made); i-- > 0;) {
        const crn_node *node = CRN_ITEMS(made, crn_made)[i].node;
        uint8_t *address = CRN_ITEMS(made, crn_made)[i].address;
        if (!node) {
            const crn_kept_bytes *kept = (const void *)address;
            memcpy(kept->value, kept->bytes, kept->size);
        } else if (node->form == CAIRN_I_FORM_CODEC) {
            node->codec->release(node->codec->user, address);
        } else if (node->form == CAIRN_I_FORM_ADAPTER) {
            node->adapter->release(node->adapter->user, address);
        } else if (node->form == CAIRN_I_FORM_TABLE_STATE) {
            crn_copy_described(node->element, address, context->zeros);
        } else if (node->exists) {
            clear_pointers(context, node->element, address);
        } else if (node->form == CAIRN_I_FORM_STB_ARRAY) {
            node->stb->free_array(address);
        } else if (node->stb) {
            node->stb->free_map(address - node->element->size, node->element->size);
        } else {
            if (!node->member && node->target->options.destruct) {
                crn_copy_described(node, address, context->zeros);
                crn_call_destruct(node->target, address);
            }
            crn_release(crn_allocator_of(node, allocator, ignores_allocators), address);
        }
    }
    made->size = 0;
}

const char *crn_default_string(const crn_node *node) {
    const crn_member *member = node->member;
    return member->node == node ? (const char *)crn_load_pointer(member->owner->defaults + member->offset)
                                : NULL;
}
