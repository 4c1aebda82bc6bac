/* The start and the end of a log of allocations. */
#include "reflect/memory/allocate.h"
#include "reflect/memory/make_managed.h"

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
                                        .cleanups = {.allocator = own},
                                        .staged = {.allocator = own},
                                        .arena = {.allocator = own}};
    crn_open_container_scope(context, &allocations->containers);
}

void crn_allocations_close(crn_allocation_log *allocations, bool keep) {
    if (!keep) {
        crn_abandon_maps(allocations);
        crn_release_made(allocations->context, &allocations->made, allocations->allocator,
                         allocations->ignores_allocators);
        for (size_t i = CRN_LENGTH(&allocations->blocks, void *); i-- > 0;)
            crn_release(allocations->allocator, CRN_ITEMS(&allocations->blocks, void *)[i]);
        crn_run_cleanups(&allocations->cleanups);
    } else {
        crn_discard_staged(allocations);
    }
    crn_close_container_scope(allocations->context, &allocations->containers);
    crn_buffer_free(&allocations->cleanups);
    crn_buffer_free(&allocations->staged);
    crn_return_scratch(allocations->context, CRN_SCRATCH_BLOCKS, &allocations->blocks);
    crn_return_scratch(allocations->context, CRN_SCRATCH_MADE, &allocations->made);
    crn_buffer_free(&allocations->expectations);
    crn_buffer_free(&allocations->maps);
    crn_arena_free(&allocations->arena);
}
