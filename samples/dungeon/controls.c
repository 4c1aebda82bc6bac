/* The keys that the terminal and the page share. */
#include "game.h"

static void travel_in_time(Game *game, bool is_undo) {
    cairn_error error;
    if (!(is_undo ? undo_turns(game, 1, &error) : redo_turn(game, &error)))
        game->notify(game, true, error.message);
}

static bool walk_by_key(Game *game, int key) {
    for (int i = 0; i < 8; i++)
        if (key == DIRECTION_KEYS[i])
            return walk(game, directions[i]);
    return false;
}

bool act_on_key(Game *game, int key) {
    switch (key) {
    case '.':
        return true;
    case 'd':
        return drink(game);
    case 'a':
        act_as_bot(game);
        return true;
    case '<':
    case '>':
        if (!take_stairs(game))
            return false;
        cairn_storage_mark_dirty(game->storage);
        return true;
    case 'z':
    case 'Z':
        travel_in_time(game, key == 'z');
        return false;
    default:
        return walk_by_key(game, key);
    }
}
