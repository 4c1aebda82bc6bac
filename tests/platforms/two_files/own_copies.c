/* A game that compiles its own stb_ds, with an allocator, and its own xxHash. With IN_ONE_UNIT it takes in
 * cairn.c as well. */
#include <stdio.h>
#include <stdlib.h>

static int blocks_made;

static void *counted_realloc(void *block, size_t size) {
    blocks_made += !block;
    return realloc(block, size);
}

#define STBDS_REALLOC(context, block, size) counted_realloc(block, size)
#define STBDS_FREE(context, block) free(block)
#define STB_DS_IMPLEMENTATION
#include <stb_ds.h>

#define XXH_STATIC_LINKING_ONLY
#define XXH_IMPLEMENTATION
#include <xxhash.h>

#ifdef IN_ONE_UNIT
#include "cairn.c" /* NOLINT(bugprone-suspicious-include) */
#else
#include "cairn.h"
#endif

typedef struct Shop {
    int32_t *prices;
} Shop;

CAIRN_TYPE(Shop)
    CAIRN_STB_ARRAY(prices, CAIRN_OF_VALUE)
CAIRN_END

int main(void) {
    Shop shop = {0};
    Shop loaded = {0};
    arrput(shop.prices, 7);
    arrput(shop.prices, 11);
    cairn_context *cairn = cairn_context_create(NULL);
    cairn_error error;
    if (!cairn_save_file(cairn, "shop.cairn", CAIRN_IN_PLACE(Shop, shop), NULL, &error) ||
        !cairn_load_file(cairn, "shop.cairn", CAIRN_IN_PLACE(Shop, loaded), NULL, &error)) {
        puts(error.message);
        return 1;
    }
    cairn_context_destroy(cairn);
    const size_t size = 2 * sizeof *shop.prices;
    const bool same =
        arrlen(loaded.prices) == 2 && XXH3_64bits(loaded.prices, size) == XXH3_64bits(shop.prices, size);
    arrfree(shop.prices);
    arrfree(loaded.prices);
    return same && blocks_made >= 2 ? 0 : 1;
}
