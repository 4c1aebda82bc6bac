/* Hints that compilers spell differently. */
#ifndef CRN_BASE_COMPILER_H
#define CRN_BASE_COMPILER_H

#include <cairn/api.h>

#if defined(__GNUC__)
/* Code that is compiled for size leaves the choice to the compiler. */
#ifdef __OPTIMIZE_SIZE__
#define CRN_SHARED_INLINE inline
#define CRN_UNROLLED
#define CRN_PARTLY_UNROLLED
#else
#define CRN_SHARED_INLINE inline __attribute__((always_inline))
#define CRN_UNROLLED _Pragma("GCC unroll 8") /* before a loop with a constant count */
#define CRN_PARTLY_UNROLLED _Pragma("GCC unroll 4")
#endif
#define CRN_NOINLINE __attribute__((noinline))
/* For what a sound save or load seldom calls. It is compiled for size, as is each branch that leads to it. */
#define CRN_COLD __attribute__((cold))
#define CRN_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define CRN_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define CRN_PREFETCH(address) __builtin_prefetch(address)
#else
#include <intrin.h>
#define CRN_SHARED_INLINE __forceinline
#define CRN_NOINLINE __declspec(noinline)
#define CRN_COLD
#define CRN_LIKELY(condition) (condition)
#define CRN_UNLIKELY(condition) (condition)
#define CRN_PREFETCH(address) ((void)(address))
#define CRN_UNROLLED
#define CRN_PARTLY_UNROLLED
#endif

/* Each file that does not inline one of these gets a copy. So those that most files use are
 * CRN_SHARED_INLINE, and have their one copy in base/inlines.c. Those can use nothing that is static. */
#define CRN_INLINE static CRN_SHARED_INLINE

/* Code that is compiled for size leaves out shortcuts to what other code does too. */
#ifdef __OPTIMIZE_SIZE__
#define CRN_TAKES_SHORTCUTS 0
#else
#define CRN_TAKES_SHORTCUTS 1
#endif

/* Where CRN_PREFETCH does nothing, the work of looking ahead is left out too. */
#if defined(__GNUC__) && !defined(__wasm__)
#define CRN_CAN_PREFETCH 1
#else
#define CRN_CAN_PREFETCH 0
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define CRN_BIG_ENDIAN 1
#else
#define CRN_BIG_ENDIAN 0
#endif

/* For prefetching: the usual size of a line, and how far a loop that streams through memory looks ahead. */
enum {
    CRN_CACHE_LINE = 64,
    CRN_BYTES_AHEAD = 1024
};

#define CRN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Both give a bit's position, and need a word that is not zero. */
CRN_SHARED_INLINE unsigned crn_lowest_bit(uint64_t word) {
#if defined(__GNUC__)
    return (unsigned)__builtin_ctzll(word);
#elif defined(_WIN64)
    unsigned long position;
    _BitScanForward64(&position, word);
    return position;
#else
    unsigned long position;
    if (_BitScanForward(&position, (uint32_t)word))
        return position;
    _BitScanForward(&position, (uint32_t)(word >> 32));
    return 32 + position;
#endif
}

CRN_SHARED_INLINE unsigned crn_highest_bit(uint64_t word) {
#if defined(__GNUC__) && defined(__x86_64__) && !defined(__LZCNT__)
    /* BSR is slow on AMD processors. One that lacks LZCNT runs it as BSR, and what it makes of 1 says which.
     */
    uint64_t one = 1;
    __asm__("lzcnt %0, %0" : "+r"(one) : : "cc");
    __asm__("lzcnt %0, %0" : "+r"(word) : : "cc");
    return (unsigned)(word ^ one);
#elif defined(__GNUC__)
    return 63U ^ (unsigned)__builtin_clzll(word);
#elif defined(_WIN64)
    unsigned long position;
    _BitScanReverse64(&position, word);
    return position;
#else
    unsigned long position;
    if (_BitScanReverse(&position, (uint32_t)(word >> 32)))
        return 32 + position;
    _BitScanReverse(&position, (uint32_t)word);
    return position;
#endif
}

#endif
