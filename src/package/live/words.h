/* 32-bit members: comparing them with a baseline, writing them and reading them, all without a branch on
 * their kinds or values, which a processor could not predict. */
#ifndef CRN_LIVE_WORDS_H
#define CRN_LIVE_WORDS_H

#include "base/wire.h"
#include "reflect/types/shortcuts.h"

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#define CRN_HAS_SSE2 1
#else
#define CRN_HAS_SSE2 0
#endif

CRN_INLINE uint32_t crn_word_at(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* A bit for each of four adjacent words. */
CRN_INLINE unsigned crn_four_differ(const uint8_t *a, const uint8_t *b) {
#if CRN_HAS_SSE2
    const __m128i same = _mm_cmpeq_epi32(_mm_loadu_si128((const void *)a), _mm_loadu_si128((const void *)b));
    return (unsigned)_mm_movemask_ps(_mm_castsi128_ps(same)) ^ 15;
#else
    unsigned differ = 0;
    for (unsigned i = 0; i < 4; i++)
        differ |= (unsigned)(crn_word_at(a + 4 * i) != crn_word_at(b + 4 * i)) << i;
    return differ;
#endif
}

/* A bit for each word of the group that differs. `words` are the group's. */
CRN_INLINE uint64_t crn_words_differ(const crn_group *group, const crn_word *words, const uint8_t *value,
                                     const uint8_t *base) {
    uint64_t differ = 0;
    for (size_t i = 0; i < group->four_count; i++) {
        const uint32_t offset = words[group->fours[i]].offset;
        differ |= (uint64_t)crn_four_differ(value + offset, base + offset) << group->fours[i];
    }
    for (size_t i = 0; i < group->one_count; i++) {
        const uint32_t offset = words[group->ones[i]].offset;
        differ |= (uint64_t)(crn_word_at(value + offset) != crn_word_at(base + offset)) << group->ones[i];
    }
    return differ;
}

/* Writes the chosen words of a struct, and returns where they end. Each needs CRN_VARINT_ROOM bytes. */
CRN_INLINE uint8_t *crn_store_words(uint8_t *at, const crn_word *words, uint64_t chosen,
                                    const uint8_t *value) {
    for (; chosen; chosen &= chosen - 1) {
        const crn_word *how = &words[crn_lowest_bit(chosen)];
        const uint32_t word = crn_word_at(value + how->offset);
        const uint32_t zigzag = how->zigzag;
        const uint64_t odd = (uint64_t)((word << zigzag) ^ (0 - (word >> 31 & zigzag))) * 2 + 1;
        const unsigned prefix =
            ((crn_highest_bit(odd | 2) * 37 + 219) >> 8) & how->varint_mask; /* in sevens */
        const unsigned size = prefix | how->fixed_size;
        crn_store_little(at, odd << prefix >> 1, 8);
        at += size;
    }
    return at;
}

/* Reads the chosen words into a struct. It stops at one that is near the end of the input or is not a usual
 * 32-bit value, and returns those that are left. */
CRN_INLINE uint64_t crn_take_words(crn_reader *reader, const crn_word *words, uint64_t chosen, uint8_t *to) {
    static const uint64_t low_bytes[] = {0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0};
    static const uint64_t too_long[] = {0, 0, 0, 0, 0, 0, UINT64_MAX};
    const uint8_t *at = reader->at;
    const uint8_t *const end = reader->end;
    for (; chosen && end - at >= 8; chosen &= chosen - 1) {
        const crn_word *how = &words[crn_lowest_bit(chosen)];
        const uint64_t bytes = crn_load_little(at, 8);
        const unsigned prefix = (crn_lowest_bit(bytes | 0x20) + 1) & how->varint_mask;
        const unsigned size = prefix | how->fixed_size;
        const uint64_t wide = (bytes & low_bytes[size]) >> prefix | too_long[size];
        if (CRN_UNLIKELY(wide >> 32))
            break;
        const uint32_t zigzag = how->zigzag;
        const uint32_t word = ((uint32_t)wide >> zigzag) ^ (0 - ((uint32_t)wide & zigzag));
        memcpy(to + how->offset, &word, sizeof word);
        at += size;
    }
    reader->at = at;
    return chosen;
}

#endif
