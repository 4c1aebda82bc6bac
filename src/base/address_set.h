/* A set of addresses that are multiples of eight, as a sparse bitmap. Neighbours in memory are neighbours
 * here, which a hash table cannot offer. */
#ifndef CRN_BASE_ADDRESS_SET_H
#define CRN_BASE_ADDRESS_SET_H

#include "base/buffer.h"
#include "base/map.h"

enum {
    CRN_ADDRESS_GRAIN = 8,
    CRN_ADDRESS_PAGE_WORDS = 512, /* 256 KiB of addresses, so that even a large heap has few pages */
    CRN_ADDRESS_LINE_WORDS = CRN_ADDRESS_PAGE_WORDS / 64,
    CRN_ADDRESSES_IN_WORD = 64 * CRN_ADDRESS_GRAIN,
    CRN_RECENT_ADDRESS_PAGES = 512,
    CRN_FIRST_RECENT_PAGES = 16 /* a small set does not pay for clearing the rest */
};

typedef struct crn_address_page {
    uintptr_t number;
    uint64_t used_lines; /* only these are initialized, since scattered objects use little of each page */
    uint64_t words[CRN_ADDRESS_PAGE_WORDS];
} crn_address_page;

typedef struct crn_address_set {
    crn_buffer pages; /* crn_address_page */
    crn_map by_number;
    size_t recent_mask; /* one less than the entries of `recent` that are in use */
    struct {
        uintptr_t number_plus_one;
        size_t offset; /* in `pages` */
    } recent[CRN_RECENT_ADDRESS_PAGES];
} crn_address_set;

/* `pages` is an empty buffer, whose memory the set uses. Closing gives it back. */
void crn_address_set_open(crn_address_set *set, crn_buffer pages);
crn_buffer crn_address_set_close(crn_address_set *set);

/* Makes the page a recent one, adding it if it is new. False if out of memory. */
bool crn_address_set_turn_to(crn_address_set *set, uintptr_t number);

/* The word that has an address's bit, until the next call. NULL if out of memory. */
CRN_INLINE uint64_t *crn_address_word(crn_address_set *set, uintptr_t address) {
    const uintptr_t number = address / CRN_ADDRESSES_IN_WORD / CRN_ADDRESS_PAGE_WORDS;
    size_t slot = number & set->recent_mask;
    if (CRN_UNLIKELY(set->recent[slot].number_plus_one != number + 1)) {
        if (!crn_address_set_turn_to(set, number))
            return NULL;
        slot = number & set->recent_mask;
    }
    crn_address_page *page = (void *)(set->pages.data + set->recent[slot].offset);
    const size_t word = address / CRN_ADDRESSES_IN_WORD % CRN_ADDRESS_PAGE_WORDS;
    const size_t line = word / CRN_ADDRESS_LINE_WORDS;
    if (CRN_UNLIKELY(!(page->used_lines >> line & 1))) {
        page->used_lines |= (uint64_t)1 << line;
        memset(&page->words[line * CRN_ADDRESS_LINE_WORDS], 0, CRN_ADDRESS_LINE_WORDS * sizeof *page->words);
    }
    return &page->words[word];
}

CRN_INLINE uint64_t crn_address_bit(uintptr_t address) {
    return (uint64_t)1 << (address / CRN_ADDRESS_GRAIN % 64);
}

/* Adds every address that `size` bytes touch, and sets `*overlaps` if one was there. False if out of memory.
 */
CRN_INLINE bool crn_address_set_cover(crn_address_set *set, uintptr_t start, size_t size, bool *overlaps) {
    const uintptr_t last = start + size - 1;
    uint64_t covered = 0 - crn_address_bit(start);
    for (uintptr_t at = start;; at += CRN_ADDRESSES_IN_WORD) {
        const bool is_last = (at ^ last) < CRN_ADDRESSES_IN_WORD;
        uint64_t *word = crn_address_word(set, at);
        if (!word)
            return false;
        if (is_last)
            covered &= 2 * crn_address_bit(last) - 1;
        *overlaps |= (*word & covered) != 0;
        *word |= covered;
        if (is_last)
            return true;
        covered = UINT64_MAX;
    }
}

/* Gives every address to the allocator, each page's in rising order. */
void crn_address_set_release_each(const crn_address_set *set, const cairn_allocator *allocator);

#endif
