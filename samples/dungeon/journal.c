/* The last few things that happened. */
#include "game.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void write_journal(Game *game, const char *format, ...) {
    Journal *journal = &game->journal;
    memmove(journal->lines[0], journal->lines[1], sizeof journal->lines - LINE_SIZE);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(journal->lines[JOURNAL_LINES - 1], LINE_SIZE, format, arguments);
    va_end(arguments);
}
