/* What the map, the slot menu and the console share. */
#ifndef DUNGEON_DISPLAY_H
#define DUNGEON_DISPLAY_H

#include "save.h"

#include <curses.h>
#include <time.h>

enum {
    ESCAPE = 27
};

typedef struct Display {
    Game *game;
    SCREEN *terminal;
    char notice[sizeof((cairn_error *)0)->message + 16];
    bool notice_is_problem;
    struct timespec last_frame;
} Display;

/* display.c */
bool open_display(Display *display, Game *game, cairn_error *error);
void close_display(const Display *display);
/* Gives storage its turn, then waits up to a tenth of a second for a key. Returns ERR if none came, and
 * `when_gone` if the terminal has closed. */
int next_key(Display *display, int when_gone);
void set_style(Colour colour, attr_t attributes);
/* Writes as much of the first line as fits at the cursor, and returns the rest. All text that a save or a
 * data file can hold goes through here, which shows what is not printable as '?'. */
const char *put_text(const char *text);
/* Applies a key to a line that is being typed. */
void edit_line(char *line, size_t size, int key);

/* draw.c */
void draw_game(const Display *display);
void draw_notice(const Display *display);
void draw_keys(const char *keys);
void draw_help(void);

/* slot_menu.c and console.c. Each returns when the player leaves it. */
void run_slot_menu(Display *display);
void run_console(Display *display);

#endif
