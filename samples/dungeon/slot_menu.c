/* The list of saves. All that it shows comes from their metadata, so no game is loaded to draw it. */
#include "display.h"

static void put_column(int row, int column, const char *text) {
    if (move(row, column) != OK)
        return;
    clrtoeol();
    addch(' ');
    put_text(text);
}

static void draw_slot(const cairn_slot *slot, int row, bool is_chosen) {
    char played[32];
    (void)snprintf(played, sizeof played, "%.0f min", slot->details.game_time / 60);
    set_style(slot->is_readable && !slot->is_backup ? CYAN : RED, is_chosen ? A_BOLD : A_NORMAL);
    put_column(row, 0, is_chosen ? ">" : "");
    put_column(row, 2, slot->name);
    put_column(row, 40, slot->timestamp);
    put_column(row, 62, slot->is_readable ? played : "");
    set_style(WHITE, is_chosen ? A_BOLD : A_DIM);
    put_column(row + 1, 4, slot->problem[0] ? slot->problem : slot->details.description);
}

static void draw_menu(const Display *display, const cairn_slot_list *list, size_t chosen) {
    const size_t page = LINES > 6 ? (size_t)(LINES - 4) / 2 : 1;
    const size_t first = chosen - chosen % page;
    erase();
    set_style(WHITE, A_BOLD);
    put_column(0, 0, list->count ? "Saved games, the newest first" : "There is no saved game yet");
    for (size_t i = first; i < list->count && i < first + page; i++)
        draw_slot(list->slots[i], 2 + 2 * (int)(i - first), i == chosen);
    draw_notice(display);
    draw_keys("up and down choose  Enter load  s save under a name  Esc back");
}

static void save_under_a_name(Display *display) {
    char name[CAIRN_SLOT_NAME_SIZE] = "";
    int key = ERR;
    while (key != '\n' && key != ESCAPE) {
        set_style(WHITE, A_BOLD);
        put_column(LINES - 1, 0, "Save as: ");
        put_text(name);
        key = next_key(display, ESCAPE);
        edit_line(name, sizeof name, key);
    }
    if (key == '\n')
        request_save(display->game, name);
}

void run_slot_menu(Display *display) {
    Game *game = display->game;
    cairn_slot_list list = {0};
    cairn_error error;
    finish_requests(game); /* so that a save which was just asked for is listed */
    if (!cairn_storage_list(game->storage, &list, &error)) {
        game->notify(game, true, error.message);
        return;
    }
    size_t chosen = 0;
    int key = ERR;
    while (key != '\n' && key != 's' && key != ESCAPE) {
        draw_menu(display, &list, chosen);
        key = next_key(display, ESCAPE);
        chosen += (key == KEY_DOWN || key == 'j') && chosen + 1 < list.count;
        chosen -= (key == KEY_UP || key == 'k') && chosen > 0;
    }
    if (key == 's')
        save_under_a_name(display);
    if (key == '\n' && list.count)
        request_load(game, list.slots[chosen]->name);
    finish_requests(game);
    cairn_slot_list_free(&list);
}
