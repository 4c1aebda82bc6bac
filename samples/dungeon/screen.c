/* The loop that turns keys into actions. */
#include "screen.h"
#include "display.h"

static void show_notice(Game *game, bool is_problem, const char *text) {
    Display *display = game->display;
    if (display->notice[0] && display->notice_is_problem && !is_problem)
        return; /* a warning matters more than the "Loaded" that follows it */
    (void)snprintf(display->notice, sizeof display->notice, "%s", text);
    display->notice_is_problem = is_problem;
}

static const Point *direction_of(int key) {
    /* In the order of `directions`. */
    static const int keys[8][2] = {{'l', KEY_RIGHT}, {'h', KEY_LEFT}, {'j', KEY_DOWN},  {'k', KEY_UP},
                                   {'n', KEY_NPAGE}, {'b', KEY_END},  {'u', KEY_PPAGE}, {'y', KEY_HOME}};
    for (int i = 0; i < 8; i++)
        if (key == keys[i][0] || key == keys[i][1])
            return &directions[i];
    return NULL;
}

static void show_help(Display *display) {
    do
        draw_help();
    while (next_key(display, ESCAPE) == ERR);
}

static void travel_in_time(Game *game, bool is_undo) {
    cairn_error error;
    if (!(is_undo ? undo_turns(game, 1, &error) : redo_turn(game, &error)))
        game->notify(game, true, error.message);
}

/* Returns whether the key took a turn. */
static bool obey(Display *display, int key) {
    Game *game = display->game;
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
    case KEY_F(5):
        request_save(game, CAIRN_QUICKSAVE);
        return false;
    case KEY_F(9):
        request_load(game, CAIRN_QUICKSAVE);
        finish_requests(game); /* so that the next key goes to the loaded game */
        return false;
    case 'm':
        run_slot_menu(display);
        return false;
    case ':':
        run_console(display);
        return false;
    case '?':
        show_help(display);
        return false;
    default:
        return direction_of(key) && walk(game, *direction_of(key));
    }
}

bool play_on_screen(Game *game, cairn_error *error) {
    Display display;
    if (!open_display(&display, game, error))
        return false;
    void (*const notify)(Game *, bool, const char *) = game->notify;
    game->notify = show_notice;
    game->display = &display;
    bool sound = true;
    for (int key = ERR; sound && key != 'q';) {
        draw_game(&display);
        key = next_key(&display, 'q');
        sound = !obey(&display, key) || end_turn(game, error);
    }
    close_display(&display);
    game->notify = notify;
    game->display = NULL;
    game->failed = false;
    if (sound)
        cairn_storage_request_autosave(game->storage);
    return sound && finish_requests(game);
}
