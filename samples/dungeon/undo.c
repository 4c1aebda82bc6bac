/* Undo and redo. Each turn is a frame of Cairn's history, which also holds the levels that are not loaded. */
#include "game.h"

#include <inttypes.h>

static cairn_image *other_levels(void *game) {
    return cairn_storage_packages(((Game *)game)->storage);
}

bool open_history(Game *game, cairn_root roots, cairn_error *error) {
    const cairn_history_options options = {.other_packages = other_levels, .user = game};
    game->history = cairn_history_create(game->cairn, roots, &options, error);
    return game->history != NULL;
}

bool start_history(Game *game, cairn_error *error) {
    cairn_history_clear(game->history);
    return cairn_history_push(game->history, game->world.turn, error);
}

/* After an undo, this drops the turns that could have been redone. */
bool remember_turn(Game *game, cairn_error *error) {
    return cairn_history_push(game->history, cairn_history_get_info(game->history).current + 1, error);
}

static bool go_to_turn(Game *game, uint64_t turn, cairn_error *error) {
    return cairn_history_restore(game->history, turn, &(cairn_load_options){.free_old = true}, error);
}

bool undo_turns(Game *game, uint64_t turns, cairn_error *error) {
    const cairn_history_info held = cairn_history_get_info(game->history);
    if (turns > held.current - held.oldest)
        return cairn_refuse(error, "cannot go back before turn %" PRIu64, held.oldest);
    return go_to_turn(game, held.current - turns, error);
}

bool redo_turn(Game *game, cairn_error *error) {
    const cairn_history_info held = cairn_history_get_info(game->history);
    if (held.current == held.newest)
        return cairn_refuse(error, "there is no turn to redo");
    return go_to_turn(game, held.current + 1, error);
}
