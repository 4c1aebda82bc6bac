/* The terminal itself: starting it, reading keys, and writing text that cannot be trusted. */
#include "display.h"
#include "screen.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wctype.h>

bool has_terminal(void) {
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

bool open_display(Display *display, Game *game, cairn_error *error) {
    static const short colours[] = {
        [WHITE] = COLOR_WHITE, [RED] = COLOR_RED,         [GREEN] = COLOR_GREEN, [YELLOW] = COLOR_YELLOW,
        [BLUE] = COLOR_BLUE,   [MAGENTA] = COLOR_MAGENTA, [CYAN] = COLOR_CYAN};
    *display = (Display){.game = game};
    (void)clock_gettime(CLOCK_MONOTONIC, &display->last_frame);
    (void)setlocale(LC_CTYPE, "");
    display->terminal = newterm(NULL, stdout, stdin);
    if (!display->terminal)
        return cairn_refuse(error, "ncurses does not know this terminal; check TERM");
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    set_escdelay(50);
    timeout(100);
    curs_set(0);
    start_color();
    for (int colour = WHITE; colour <= CYAN; colour++)
        init_pair((short)(colour + 1), colours[colour], COLOR_BLACK);
    return true;
}

void close_display(const Display *display) {
    endwin();
    delscreen(display->terminal);
}

int next_key(Display *display, int when_gone) {
    const struct timespec last = display->last_frame;
    struct timespec *now = &display->last_frame;
    (void)clock_gettime(CLOCK_MONOTONIC, now);
    cairn_storage_update(display->game->storage,
                         (double)(now->tv_sec - last.tv_sec) + (double)(now->tv_nsec - last.tv_nsec) / 1e9);
    const int key = getch();
    if (key != ERR && key != KEY_RESIZE)
        display->notice[0] = '\0';
    if (key == ERR && !has_terminal())
        return when_gone;
    return key == KEY_ENTER ? '\n' : key == KEY_RESIZE ? ERR : key;
}

void set_style(Colour colour, attr_t attributes) {
    const int pair = (unsigned)colour <= CYAN ? (int)colour + 1 : 0;
    attrset((int)((attr_t)COLOR_PAIR(pair) | attributes));
}

const char *put_text(const char *text) {
    const int row = getcury(stdscr);
    while (*text && *text != '\n' && getcury(stdscr) == row && getcurx(stdscr) < COLS - 1) {
        wchar_t character = 0;
        const int size = mbtowc(&character, text, strnlen(text, MB_CUR_MAX));
        if (size > 0 && iswprint((wint_t)character))
            addnstr(text, size);
        else
            addch('?');
        text += size > 0 ? size : 1;
    }
    return *text == '\n' ? text + 1 : text;
}

void edit_line(char *line, size_t size, int key) {
    size_t length = strlen(line);
    if (key == KEY_BACKSPACE || key == '\b' || key == 127) {
        /* A character of UTF-8 goes with all its continuation bytes. */
        while (length > 0 && (line[--length] & 0xc0) == 0x80)
            continue;
    } else if (key >= ' ' && key <= UINT8_MAX && length + 1 < size) {
        line[length++] = (char)key;
    }
    line[length] = '\0';
}
