/* What a game module gives the program that loads it. */
#ifndef HOT_RELOAD_MODULE_H
#define HOT_RELOAD_MODULE_H

#include <cairn/cairn.h>

typedef struct game_module {
    const char *name;
    cairn_root (*root)(void);
    void (*play_turn)(void);
} game_module;

extern const game_module exported_module;

#endif
