/* XXH3-64, compiled into the library from xxHash's header. */
#ifndef CRN_BASE_HASH_H
#define CRN_BASE_HASH_H

#include "base/memory.h"

uint64_t crn_hash(crn_span bytes);
uint64_t crn_hash_seeded(crn_span bytes, uint64_t seed);

/* Only on Linux: on Windows gcc does not align the stack for it, and elsewhere not every toolchain can ask
 * what the processor has. Nor when the library is one translation unit, which has room for one copy of
 * xxHash. */
#if defined(__x86_64__) && defined(__GNUC__) && defined(__linux__) && !defined(CRN_SINGLE_UNIT)
#define CRN_HASH_HAS_AVX2 1
uint64_t crn_hash_with_avx2(crn_span bytes); /* of more than XXH3_MIDSIZE_MAX bytes */
#else
#define CRN_HASH_HAS_AVX2 0
#endif

/* Whether a stored checksum is right. Fuzzing builds accept any, to get past them. */
static inline bool crn_hash_matches(uint64_t computed, uint64_t stored) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    (void)computed;
    (void)stored;
    return true;
#else
    return computed == stored;
#endif
}

/* The same hash over bytes that come in pieces. It must not move once started. */
typedef struct crn_hasher {
    uint8_t state[576 + 64];
    /* A pointer, so that a program that starts no hasher links none. */
    void (*add)(struct crn_hasher *hasher, crn_span bytes);
} crn_hasher;

void crn_hasher_start(crn_hasher *hasher);
static inline void crn_hasher_add(crn_hasher *hasher, crn_span bytes) {
    hasher->add(hasher, bytes);
}
uint64_t crn_hasher_result(crn_hasher *hasher);

/* The hash of a text as it was before each LF became CRLF. */
uint64_t crn_hash_without_returns(crn_span text);
/* Whether a stored checksum is right for a text, whose newlines may have been converted. */
bool crn_text_hash_matches(crn_span text, uint64_t stored);

#endif
