#include "reflect/memory/make.h"

#include "base/error.h"
#include "reflect/memory/allocate.h"
#include "reflect/memory/make_managed.h"
#include "reflect/memory/release.h"

bool crn_log_in_place(crn_allocation_log *allocations, const crn_node *node, uint8_t *value) {
    crn_log_made(allocations, node, value);
    /* The log of a mount outlasts the load, and so its arena. */
    if (allocations->ignores_allocators)
        return true;
    crn_kept_bytes *kept = crn_prepare_to_make(allocations, node->size)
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
    if (!crn_call_construct(type, object)) {
        allocations->made.size -= sizeof(crn_made);
        crn_release(crn_allocator_of(&type->self, allocations->allocator, allocations->ignores_allocators),
                    object);
        return crn_fail(allocations->error, CAIRN_ERROR_REFUSED, "the constructor of %s failed",
                        type->options.name);
    }
    return crn_release_constructed(allocations->context, type, object, allocations->error);
}

uint8_t *crn_make_object(crn_allocation_log *allocations, const crn_class *type, size_t trailing_count) {
    if (type->self.lifetime)
        return CRN_FEATURE(allocations->context, crn_make_managed_object)(allocations, type);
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
