/* The same hash, compiled for processors that have AVX2. Every byte of a file is hashed at least once. */
#include "base/hash.h"

#if CRN_HASH_HAS_AVX2

#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2")
#endif

#ifndef XXH_VECTOR
#define XXH_VECTOR 2 /* XXH_AVX2 */
#endif
#include "base/xxh3.h"

uint64_t crn_hash_with_avx2(crn_span bytes) {
    if (bytes.size <= XXH3_MIDSIZE_MAX)
        __builtin_unreachable();
    return XXH3_64bits(bytes.data, bytes.size);
}

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

#endif
