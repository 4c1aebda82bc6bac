/* Stands in for the screen in a build without ncurses. */
#include "screen.h"

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

bool has_terminal(void) {
    return isatty(0) && isatty(1);
}

bool play_on_screen(Game *game, cairn_error *error) {
    (void)game;
    return cairn_refuse(error, "this build has no screen, which needs ncurses; try --bot 100 --digest");
}
