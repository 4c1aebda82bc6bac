/* What the test games have in common. Their digests and their free functions do not use Cairn. */
#ifndef TESTS_GAMES_GAME_H
#define TESTS_GAMES_GAME_H

#include <cairn/cairn.h>
#include <stdlib.h>

CAIRN_BEGIN_C

typedef struct test_game {
    void (*start)(void);
    void (*play)(unsigned turns);
    uint64_t (*digest)(void);
    void (*free_state)(void);
    cairn_root (*roots)(void);
} test_game;

/* Each program that links driver.c defines this. */
extern const test_game the_game;

static inline uint64_t game_mix(uint64_t digest, uint64_t value) {
    digest = (digest ^ value) * 0x9E3779B97F4A7C15U;
    return digest ^ digest >> 29;
}

static inline uint64_t game_mix_text(uint64_t digest, const char *text) {
    for (digest = game_mix(digest, text != NULL); text && *text; text++)
        digest = game_mix(digest, (uint8_t)*text);
    return digest;
}

/* A number below `limit`. */
static inline uint32_t game_roll(uint64_t *state, size_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * limit >> 32);
}

static inline void *game_zeroed(size_t count, size_t size) {
    void *block = calloc(count ? count : 1, size);
    if (!block)
        abort();
    return block;
}

CAIRN_END_C

#endif
