#include "base/address_set.h"

void crn_address_set_open(crn_address_set *set, crn_buffer pages) {
    set->pages = pages;
    set->by_number = (crn_map){.allocator = pages.allocator};
    set->recent_mask = CRN_FIRST_RECENT_PAGES - 1;
    memset(set->recent, 0, CRN_FIRST_RECENT_PAGES * sizeof *set->recent);
}

crn_buffer crn_address_set_close(crn_address_set *set) {
    crn_map_free(&set->by_number);
    return set->pages;
}

bool crn_address_set_turn_to(crn_address_set *set, uintptr_t number) {
    size_t offset = crn_map_get(&set->by_number, number);
    if (offset == CRN_ABSENT) {
        offset = set->pages.size;
        if (!crn_reserve(&set->pages, sizeof(crn_address_page)) ||
            !crn_map_put(&set->by_number, number, offset))
            return false;
        crn_address_page *added = CRN_PUSH(&set->pages, crn_address_page);
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the room was reserved */
        memset(added->words, 0, sizeof added->words);
        added->number = number;
    }
    if (set->recent_mask < CRN_FIRST_RECENT_PAGES && set->recent[number & set->recent_mask].number_plus_one) {
        set->recent_mask = CRN_RECENT_ADDRESS_PAGES - 1;
        memset(set->recent, 0, sizeof set->recent);
    }
    set->recent[number & set->recent_mask].number_plus_one = number + 1;
    set->recent[number & set->recent_mask].offset = offset;
    return true;
}

void crn_address_set_release_each(const crn_address_set *set, const cairn_allocator *allocator) {
    void (*const release)(void *, void *) = allocator->release;
    for (size_t i = 0; release && i < CRN_LENGTH(&set->pages, crn_address_page); i++) {
        const crn_address_page *page = &CRN_ITEMS(&set->pages, crn_address_page)[i];
        for (size_t word = 0; word < CRN_ADDRESS_PAGE_WORDS; word++) {
            const uintptr_t first = (page->number * CRN_ADDRESS_PAGE_WORDS + word) * CRN_ADDRESSES_IN_WORD;
            for (uint64_t bits = page->words[word]; bits; bits &= bits - 1) {
                /* NOLINTNEXTLINE(performance-no-int-to-ptr): each bit came from a pointer */
                void *block = (void *)(first + (uintptr_t)crn_lowest_bit(bits) * CRN_ADDRESS_GRAIN);
                release(allocator->user, block);
            }
        }
    }
}
