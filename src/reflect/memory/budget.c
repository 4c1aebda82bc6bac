/* The limit on what one load may allocate. */
#include <inttypes.h>

#include "reflect/memory/allocate.h"

bool crn_over_budget(const crn_allocation_log *allocations) {
    return crn_fail(allocations->error, CAIRN_ERROR_LIMIT,
                    "the load needs more than the %" PRIu64 " bytes of memory allowed",
                    allocations->context->host.limits.memory_bytes);
}

bool crn_allocations_spend(crn_allocation_log *allocations, uint64_t size) {
    return crn_spend(allocations, size);
}
