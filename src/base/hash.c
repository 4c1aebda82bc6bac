#include "base/hash.h"

#include "base/xxh3.h"

#if CRN_HASH_HAS_AVX2
/* glibc has asked the processor already. The compiler's own way links 4 kB. */
#if __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#define CRN_PROCESSOR_HAS_AVX2 CPU_FEATURE_ACTIVE(AVX2)
#else
#define CRN_PROCESSOR_HAS_AVX2 __builtin_cpu_supports("avx2")
#endif
#endif

_Static_assert(XXH_VERSION_NUMBER >= 800, "XXH3's output is stable from xxHash 0.8.0");
_Static_assert(sizeof(XXH3_state_t) + 63 <= sizeof((crn_hasher){0}.state),
               "a hasher must hold an aligned state");

uint64_t crn_hash(crn_span bytes) {
#if CRN_HASH_HAS_AVX2
    if (bytes.size > XXH3_MIDSIZE_MAX && CRN_PROCESSOR_HAS_AVX2)
        return crn_hash_with_avx2(bytes);
#endif
    return XXH3_64bits(bytes.data ? bytes.data : (const uint8_t *)"", bytes.data ? bytes.size : 0);
}

uint64_t crn_hash_seeded(crn_span bytes, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data ? bytes.data : (const uint8_t *)"", bytes.data ? bytes.size : 0,
                                seed);
}

static XXH3_state_t *state_of(crn_hasher *hasher) {
    return (XXH3_state_t *)(void *)(hasher->state + (0 - (uintptr_t)hasher->state) % 64);
}

static void add_to_hash(crn_hasher *hasher, crn_span bytes) {
    (void)XXH3_64bits_update(state_of(hasher), bytes.data, bytes.size);
}

void crn_hasher_start(crn_hasher *hasher) {
    hasher->add = add_to_hash;
    (void)XXH3_64bits_reset(state_of(hasher));
}

uint64_t crn_hasher_result(crn_hasher *hasher) {
    return XXH3_64bits_digest(state_of(hasher));
}

uint64_t crn_hash_without_returns(crn_span text) {
    crn_hasher hasher;
    crn_hasher_start(&hasher);
    size_t done = 0;
    for (size_t at = 0; at + 1 < text.size; at++) {
        if (text.data[at] != '\r' || text.data[at + 1] != '\n')
            continue;
        crn_hasher_add(&hasher, (crn_span){text.data + done, at - done});
        done = at + 1;
    }
    crn_hasher_add(&hasher, (crn_span){text.data + done, text.size - done});
    return crn_hasher_result(&hasher);
}

bool crn_text_hash_matches(crn_span text, uint64_t stored) {
    return crn_hash_matches(crn_hash(text), stored) || crn_hash_without_returns(text) == stored;
}
