#include "games/game.h"
#include "games/pool_game.h"

static void start(void) {
    pool_game_generate(2000, 40, 7);
}

const test_game the_game = {start, pool_game_play, pool_game_digest, pool_game_free, pool_game_roots};
