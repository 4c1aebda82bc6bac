/* Cairn's debug command, with a line to type in and an answer to scroll. */
#include "display.h"

#include <string.h>

typedef struct Console {
    char line[256];
    cairn_buffer answer;
    int first_row; /* of the answer */
} Console;

static const char *text_of(const cairn_buffer *buffer) {
    return buffer->data ? (const char *)buffer->data : "";
}

/* Returns whether some of the answer lies below the screen. */
static bool draw_console(const Display *display, const Console *console) {
    const char *rest = text_of(&console->answer);
    erase();
    set_style(WHITE, A_NORMAL);
    for (int row = -console->first_row; *rest && row < LINES - 4; row++) {
        move(row < 0 ? 2 : 2 + row, 1); /* a row above the screen is drawn to find its end, then cleared */
        clrtoeol();
        rest = put_text(rest);
    }
    draw_notice(display);
    draw_keys("Enter run  Tab complete  up and down scroll  Esc back  (try: help)");
    set_style(CYAN, A_BOLD);
    mvaddstr(0, 1, "> ");
    put_text(console->line);
    return *rest != '\0';
}

/* Extends the line as far as all candidates, which are one to a line, agree. */
static void take_common_start(char *line, size_t size, const char *candidates) {
    size_t common = strcspn(candidates, "\n");
    for (const char *other = strchr(candidates, '\n'); other && other[1]; other = strchr(other + 1, '\n'))
        while (strncmp(candidates, other + 1, common) != 0)
            common--;
    if (common > strlen(line) && common < size)
        (void)snprintf(line, size, "%.*s", (int)common, candidates);
}

static void answer(Game *game, Console *console, bool is_completion) {
    cairn_error error;
    cairn_buffer_free(&console->answer);
    console->first_row = 0;
    if (!(is_completion ? complete_command : run_command)(game, console->line, &console->answer, &error))
        game->notify(game, true, error.message);
    else if (is_completion)
        take_common_start(console->line, sizeof console->line, text_of(&console->answer));
    else
        console->line[0] = '\0';
}

void run_console(Display *display) {
    Console console = {0};
    curs_set(1);
    for (int key = ERR; key != ESCAPE;) {
        const bool has_more = draw_console(display, &console);
        key = next_key(display, ESCAPE);
        console.first_row += (key == KEY_DOWN && has_more) - (key == KEY_UP && console.first_row > 0);
        if (key == '\n' || key == '\t')
            answer(display->game, &console, key == '\t');
        else
            edit_line(console.line, sizeof console.line, key);
    }
    curs_set(0);
    cairn_buffer_free(&console.answer);
}
