#include "reflect/memory/make.h"

#include <inttypes.h>

#include "base/error.h"
#include "reflect/memory/allocate.h"
#include "reflect/memory/release.h"

void crn_allocations_init(crn_allocation_log *allocations, cairn_context *context,
                          const cairn_allocator *allocator, cairn_error *error) {
    const cairn_allocator *own = &context->host.allocator;
    *allocations = (crn_allocation_log){.context = context,
                                        .error = error,
                                        .allocator = allocator ? allocator : own,
                                        .budget = context->host.limits.memory_bytes,
                                        .made = crn_borrow_scratch(context, CRN_SCRATCH_MADE),
                                        .blocks = crn_borrow_scratch(context, CRN_SCRATCH_BLOCKS),
                                        .expectations = {.allocator = own},
                                        .maps = {.allocator = own},
                                        .arena = {.allocator = own}};
}

void crn_allocations_close(crn_allocation_log *allocations, bool keep) {
    if (!keep) {
        crn_abandon_maps(allocations);
        crn_release_made(allocations->context, &allocations->made, allocations->allocator,
                         allocations->ignores_allocators);
        for (size_t i = CRN_LENGTH(&allocations->blocks, void *); i-- > 0;)
            crn_release(allocations->allocator, CRN_ITEMS(&allocations->blocks, void *)[i]);
    }
    crn_return_scratch(allocations->context, CRN_SCRATCH_BLOCKS, &allocations->blocks);
    crn_return_scratch(allocations->context, CRN_SCRATCH_MADE, &allocations->made);
    crn_buffer_free(&allocations->expectations);
    crn_buffer_free(&allocations->maps);
    crn_arena_free(&allocations->arena);
}

/* A bad file can write one arm of a union over another before it is refused. So the bytes of a value that is
 * released in place are kept, and are put back first. In the log they have no node. */
typedef struct kept_bytes {
    uint8_t *value;
    size_t size;
    uint8_t bytes[];
} kept_bytes;

bool crn_log_in_place(crn_allocation_log *allocations, const crn_node *node, uint8_t *value) {
    crn_log_made(allocations, node, value);
    /* The log of a mount outlasts the load, and so its arena. */
    if (allocations->ignores_allocators)
        return true;
    kept_bytes *kept = crn_prepare_to_make(allocations, node->size)
                           ? crn_arena_array(&allocations->arena, 1, sizeof *kept + node->size)
                           : NULL;
    if (!kept) {
        /* At once, because the caller may clear a value that failed. */
        allocations->made.size -= sizeof(crn_made);
        crn_buffer last = {.data = allocations->made.data + allocations->made.size, .size = sizeof(crn_made)};
        crn_release_made(allocations->context, &last, allocations->allocator, false);
        return crn_fail_memory(allocations->error);
    }
    kept->value = value;
    kept->size = node->size;
    memcpy(kept->bytes, value, node->size);
    crn_log_made(allocations, NULL, kept);
    return true;
}

void crn_release_made(cairn_context *context, crn_buffer *made, const cairn_allocator *allocator,
                      bool ignores_allocators) {
    for (size_t i = CRN_LENGTH(made, crn_made); i-- > 0;) {
        const crn_node *node = CRN_ITEMS(made, crn_made)[i].node;
        uint8_t *address = CRN_ITEMS(made, crn_made)[i].address;
        if (!node) {
            const kept_bytes *kept = (const void *)address;
            memcpy(kept->value, kept->bytes, kept->size);
        } else if (node->form == CAIRN_I_FORM_CODEC) {
            node->codec->release(node->codec->user, address);
        } else if (node->form == CAIRN_I_FORM_ADAPTER) {
            node->adapter->release(node->adapter->user, address);
        } else if (node->form == CAIRN_I_FORM_TABLE_STATE) {
            crn_copy_described(node->element, address, context->zeros);
        } else if (node->form == CAIRN_I_FORM_STB_ARRAY) {
            node->stb->free_array(address);
        } else if (node->stb) {
            node->stb->free_map(address - node->element->size, node->element->size);
        } else {
            if (!node->member && node->target->options.destruct) {
                crn_copy_described(node, address, context->zeros);
                node->target->options.destruct(address);
            }
            crn_release(crn_allocator_of(node, allocator, ignores_allocators), address);
        }
    }
    made->size = 0;
}

bool crn_over_budget(const crn_allocation_log *allocations) {
    return crn_fail(allocations->error, CAIRN_ERROR_LIMIT,
                    "the load needs more than the %" PRIu64 " bytes of memory allowed",
                    allocations->context->host.limits.memory_bytes);
}

bool crn_allocations_spend(crn_allocation_log *allocations, uint64_t size) {
    return crn_spend(allocations, size);
}

uint8_t *crn_make_described_block(crn_allocation_log *allocations, const crn_node *node, uint64_t size) {
    if (!crn_prepare_to_make(allocations, size))
        return NULL;
    uint8_t *block = crn_allocate(
        crn_allocator_of(node, allocations->allocator, allocations->ignores_allocators), (size_t)size);
    if (block)
        crn_log_made(allocations, node, block);
    else
        (void)crn_fail_memory(allocations->error);
    return block;
}

static CRN_NOINLINE bool construct(crn_allocation_log *allocations, const crn_class *type, uint8_t *object,
                                   size_t size) {
    memset(object, 0, size);
    if (!type->options.construct(object)) {
        allocations->made.size -= sizeof(crn_made);
        crn_release(crn_allocator_of(&type->self, allocations->allocator, allocations->ignores_allocators),
                    object);
        return crn_fail(allocations->error, CAIRN_ERROR_REFUSED, "the constructor of %s failed",
                        type->options.name);
    }
    return crn_release_constructed(allocations->context, type, object, allocations->error);
}

uint8_t *crn_make_object(crn_allocation_log *allocations, const crn_class *type, size_t trailing_count) {
    uint64_t size = type->size;
    if (type->trailing && trailing_count)
        size += (uint64_t)trailing_count * type->trailing->node->element->size;
    if (!type->options.construct && !type->options.destruct)
        return crn_make_block(allocations, &type->self, size);
    uint8_t *object = crn_make_described_block(allocations, &type->self, size);
    if (object && type->options.construct)
        return construct(allocations, type, object, (size_t)size) ? object : NULL;
    if (object)
        memcpy(object, type->defaults, type->size);
    return object;
}

char *crn_make_text(crn_allocation_log *allocations, const crn_node *node, crn_span text) {
    uint8_t *copy = crn_make_block(allocations, node, (uint64_t)text.size + 1);
    if (copy) {
        memcpy(copy, text.data, text.size);
        copy[text.size] = 0;
    }
    return (char *)copy;
}

const char *crn_default_string(const crn_node *node) {
    const crn_member *member = node->member;
    return member->node == node ? (const char *)crn_load_pointer(member->owner->defaults + member->offset)
                                : NULL;
}

bool crn_make_string(crn_allocation_log *allocations, const crn_node *node, uint8_t *to, crn_span text,
                     const crn_frame *frame) {
    const cairn_strings policy = node->member->options.strings;
    const char *string = NULL;
    if (!text.data || (crn_is_map_key(frame) && frame->up->sequence->is_fallback)) {
        crn_store_pointer(to, NULL);
        return true;
    }
    if (crn_is_map_key(frame))
        string = crn_spend(allocations, text.size) ? crn_arena_text(&allocations->arena, text) : NULL;
    else if (policy == CAIRN_STRINGS_BORROWED)
        string = crn_intern(allocations->context, text);
    else if (policy == CAIRN_STRINGS_MIXED && crn_default_string(node) &&
             crn_span_is(text, crn_default_string(node)))
        string = crn_default_string(node);
    else
        string = crn_make_text(allocations, node, text);
    crn_store_pointer(to, string);
    return string || crn_fail_memory(allocations->error);
}

bool crn_make_coded(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                    const cairn_plain *coded) {
    const cairn_codec *codec = node->codec;
    cairn_plain given = *coded;
    memset(to, 0, node->size);
    if (!given.text && !given.integer && crn_is_zero((const uint8_t *)&given.real, sizeof given.real))
        return true;
    if (!crn_prepare_to_make(allocations, given.size))
        return false;
    if (given.text && !(given.text = crn_arena_text(&allocations->arena,
                                                    (crn_span){(const uint8_t *)given.text, given.size})))
        return crn_fail_memory(allocations->error);
    if (!codec->decode(codec->user, to, &given, allocations->error))
        return crn_fail(allocations->error, CAIRN_ERROR_REFUSED, "its codec refused the value");
    return !codec->release || crn_log_in_place(allocations, node, to);
}
