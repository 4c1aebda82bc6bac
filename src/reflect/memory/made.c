#include "reflect/memory/made.h"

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
        } else if (node->exists) {
            crn_copy_described(node->element, address, context->zeros);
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
