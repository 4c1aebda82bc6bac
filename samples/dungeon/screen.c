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

static int letter_for(int key) {
    static const int keys[8] = {KEY_RIGHT, KEY_LEFT, KEY_DOWN,  KEY_UP,
                                KEY_NPAGE, KEY_END,  KEY_PPAGE, KEY_HOME};
    for (int i = 0; i < 8; i++)
        if (key == keys[i])
            return DIRECTION_KEYS[i];
    return key;
}

static void show_help(Display *display) {
    do
        draw_help();
    while (next_key(display, ESCAPE) == ERR);
}

/* Returns whether the key took a turn. */
static bool obey(Display *display, int key) {
    Game *game = display->game;
    switch (key) {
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
        return act_on_key(game, letter_for(key));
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
