/* The game in a terminal. */
#ifndef DUNGEON_SCREEN_H
#define DUNGEON_SCREEN_H

#include "game.h"

bool has_terminal(void);
/* Returns when the player quits. Fails in a build without ncurses. */
bool play_on_screen(Game *game, cairn_error *error);

#endif
