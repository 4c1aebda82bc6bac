/* Which of a group's arms are in use, all at once. */
#ifndef CRN_TYPES_ARMS_H
#define CRN_TYPES_ARMS_H

#include "reflect/types/access.h"

/* Those of `arms` that are active. Its lowest bit is the member `first`. */
CRN_INLINE uint64_t crn_active_arms(const crn_class *type, uint32_t first, uint64_t arms,
                                    const cairn_scope *scope) {
    uint64_t active = 0;
    const crn_guard *const guards = type->leaves.guards;
    const uint8_t *const owner = scope->owner;
    for (; arms; arms &= arms - 1) {
        const uint32_t index = first + crn_lowest_bit(arms);
        const crn_guard *guard = &guards[index];
        const bool is_active = CRN_LIKELY(guard->tag.bits)
                                   ? (crn_window_word(owner, &guard->tag) & guard->tag.bits) == guard->wanted
                                   : crn_arm_is_active(&type->members[index], scope);
        active |= (uint64_t)is_active << crn_lowest_bit(arms);
    }
    return active;
}

#endif
