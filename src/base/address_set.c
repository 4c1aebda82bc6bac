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
    /* The first page, which is all that a small set has, is not in the map. */
    const bool is_first = set->pages.size && CRN_ITEMS(&set->pages, crn_address_page)->number == number;
    size_t offset = is_first ? 0 : crn_map_get(&set->by_number, number);
    if (offset == CRN_ABSENT) {
        offset = set->pages.size;
        if (!crn_reserve(&set->pages, sizeof(crn_address_page)) ||
            (offset && !crn_map_put(&set->by_number, number, offset)))
            return false;
        crn_address_page *added = CRN_PUSH(&set->pages, crn_address_page);
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the room was reserved */
        added->number = number;
        added->used_lines = 0;
    }
    if (set->recent_mask < CRN_FIRST_RECENT_PAGES &&
        CRN_LENGTH(&set->pages, crn_address_page) > CRN_FIRST_RECENT_PAGES) {
        set->recent_mask = CRN_RECENT_ADDRESS_PAGES - 1;
        memset(set->recent, 0, sizeof set->recent);
    }
    set->recent[number & set->recent_mask].number_plus_one = number + 1;
    set->recent[number & set->recent_mask].offset = offset;
    return true;
}

static void release_address_line(const crn_address_page *page, size_t line,
                                 const cairn_allocator *allocator) {
    for (size_t word = line * CRN_ADDRESS_LINE_WORDS; word < (line + 1) * CRN_ADDRESS_LINE_WORDS; word++) {
        const uintptr_t first = (page->number * CRN_ADDRESS_PAGE_WORDS + word) * CRN_ADDRESSES_IN_WORD;
        for (uint64_t bits = page->words[word]; bits; bits &= bits - 1) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): each bit came from a pointer */
            void *block = (void *)(first + (uintptr_t)crn_lowest_bit(bits) * CRN_ADDRESS_GRAIN);
            allocator->release(allocator->user, block);
        }
    }
}

void crn_address_set_release_each(const crn_address_set *set, const cairn_allocator *allocator) {
    for (size_t i = 0; allocator->release && i < CRN_LENGTH(&set->pages, crn_address_page); i++) {
        const crn_address_page *page = &CRN_ITEMS(&set->pages, crn_address_page)[i];
        for (uint64_t lines = page->used_lines; lines; lines &= lines - 1)
            release_address_line(page, crn_lowest_bit(lines), allocator);
    }
}
