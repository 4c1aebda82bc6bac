/* Creating, emptying and destroying a context, and the arenas that it hands out. */
#include "base/error.h"
#include "reflect/memory/make.h"
#include "reflect/types/closure.h"
#include "reflect/types/describe.h"

cairn_context *cairn_context_create(const cairn_context_options *options) {
    const crn_host host = crn_host_of(options);
    cairn_context *context = crn_allocate_array(&host.allocator, 1, sizeof *context);
    if (!context)
        return NULL;
    context->host = host;
    context->checks = options && options->checks ? options->checks() : NULL;
    const cairn_allocator *allocator = &context->host.allocator;
    crn_buffer *const buffers[] = {&context->classes,     &context->names,        &context->registered,
                                   &context->closures,    &context->data,         &context->data_memory,
                                   &context->string_list, &context->data_cleanups};
    for (size_t i = 0; i < CRN_COUNT(buffers); i++)
        buffers[i]->allocator = allocator;
    context->arena.allocator = context->strings.allocator = allocator;
    context->by_function.allocator = context->datum_by_address.allocator = allocator;
    context->datum_by_name.allocator = context->string_by_text.allocator = allocator;
    context->numbered_names.allocator = allocator;
    context->identities = crn_identities_empty(allocator);
    return context;
}

static void detach(cairn_context *context, size_t slot) {
    if (context->attachments[slot])
        context->attachments[slot]->destroy(context->attachments[slot], context);
    context->attachments[slot] = NULL;
}

void cairn_forget_all(cairn_context *context) {
    detach(context, CRN_ATTACHED_KEPT);
    detach(context, CRN_ATTACHED_CENSUSES);
    crn_identities_free(&context->identities);
}

void cairn_forget_types(cairn_context *context) {
    cairn_forget_all(context);
    for (size_t i = 0; i < CRN_ATTACHMENT_COUNT; i++)
        detach(context, i);
    crn_release_made(context, &context->data_memory, &context->host.allocator, true);
    crn_buffer_free(&context->data_memory);
    crn_run_cleanups(&context->data_cleanups);
    crn_buffer_free(&context->data_cleanups);
    crn_buffer_free(&context->data);
    crn_dictionary_free(&context->datum_by_name);
    crn_map_free(&context->datum_by_address);
    crn_closures_free(context);
    crn_undescribe(context, 0, 0);
    crn_buffer_free(&context->classes);
    crn_buffer_free(&context->names);
    crn_buffer_free(&context->registered);
    crn_map_free(&context->by_function);
    crn_arena_free(&context->arena);
    context->zeros = NULL;
    context->zeros_size = 0;
    context->inner_sizes = 0;
}

void cairn_context_destroy(cairn_context *context) {
    if (!context)
        return;
    cairn_forget_types(context);
    crn_arena_free(&context->strings);
    crn_buffer_free(&context->string_list);
    crn_dictionary_free(&context->string_by_text);
    crn_dictionary_free(&context->numbered_names);
    for (size_t i = 0; i < CRN_SCRATCH_COUNT; i++)
        crn_release(&context->host.allocator, context->scratch[i].data);
    const cairn_allocator allocator = context->host.allocator;
    crn_release(&allocator, context);
}

struct cairn_arena {
    cairn_allocator source;
    cairn_allocator allocator;
    crn_arena arena;
};

static void *allocate_in_arena(void *user, size_t size) {
    return size > SIZE_MAX / 2 ? NULL : crn_arena_array(user, 1, (size + 15) & ~(size_t)15);
}

cairn_arena *cairn_arena_create(cairn_context *context) {
    cairn_arena *arena = crn_allocate(&context->host.allocator, sizeof *arena);
    if (arena)
        *arena = (cairn_arena){
            context->host.allocator, {allocate_in_arena, NULL, &arena->arena}, {.allocator = &arena->source}};
    return arena;
}

const cairn_allocator *cairn_arena_allocator(cairn_arena *arena) {
    return &arena->allocator;
}

void cairn_arena_destroy(cairn_arena *arena) {
    if (!arena)
        return;
    const cairn_allocator source = arena->source;
    crn_arena_free(&arena->arena);
    crn_release(&source, arena);
}
