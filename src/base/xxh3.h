/* xxHash, as static functions that cannot meet a game's own copy. */
#ifndef CRN_BASE_XXH3_H
#define CRN_BASE_XXH3_H

/* xxHash forces calls through pointers inline, which is an error at gcc's -Og. No macro tells that level from
 * -O2. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define CRN_XXH3_SETS_LEVEL
#pragma GCC push_options
#pragma GCC optimize("O2")
#endif

/* A translation unit has room for one implementation, so a game that has put its own in this one lends it. */
#if !defined(XXH_INLINE_ALL) && !defined(XXH_IMPLEMENTATION)
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#ifdef CRN_XXH3_SETS_LEVEL
#pragma GCC pop_options
#endif

#endif
