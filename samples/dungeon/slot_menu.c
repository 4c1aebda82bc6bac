/* The lists of saves, backups and conflicts. All that they show comes from metadata, so no game is loaded to
 * draw them. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for timegm */
#endif
#ifndef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier): for strptime */
#endif

#include "display.h"

#include <stdlib.h>
#include <string.h>

enum {
    LABEL_SIZE = 256
};

typedef struct Menu {
    const char *title;
    const char *help;
    const char *keys; /* those that end it, besides Escape */
    const cairn_slot *const *slots;
    size_t count;
    bool names_devices; /* in place of slots */
    size_t chosen;
} Menu;

/* ---- Drawing and asking ---- */

static void put_column(int row, int column, const char *text) {
    if (move(row, column) != OK)
        return;
    clrtoeol();
    addch(' ');
    put_text(text);
}

/* Cairn's own timestamps are in UTC. One from an imported save may be anything, and is shown as it is. */
static void print_local_time(char text[LABEL_SIZE], const char *timestamp) {
    struct tm parts = {0};
    const bool is_utc = strptime(timestamp, "%Y-%m-%dT%H:%M:%SZ", &parts) != NULL;
    const time_t moment = timegm(&parts);
    tzset();
    if (!is_utc || !localtime_r(&moment, &parts) || !strftime(text, LABEL_SIZE, "%Y-%m-%d %H:%M:%S", &parts))
        (void)snprintf(text, LABEL_SIZE, "%s", timestamp);
}

static void print_label(char text[LABEL_SIZE], const Menu *menu, const cairn_slot *slot) {
    if (menu->names_devices)
        (void)snprintf(text, LABEL_SIZE, "%s%s", slot->device[0] ? slot->device : "An unknown device",
                       slot->is_from_this_device ? " (this one)" : "");
    else
        (void)snprintf(text, LABEL_SIZE, "%s", slot->name);
}

static void draw_slot(const Menu *menu, size_t index, int row) {
    const cairn_slot *slot = menu->slots[index];
    const bool is_chosen = index == menu->chosen;
    const bool is_in_conflict = !menu->names_devices && (slot->conflict_count || slot->conflict_of[0]);
    char text[LABEL_SIZE];
    set_style(slot->problem[0] ? RED : is_in_conflict ? YELLOW : CYAN, is_chosen ? A_BOLD : A_NORMAL);
    put_column(row, 0, is_chosen ? ">" : "");
    print_label(text, menu, slot);
    put_column(row, 2, text);
    print_local_time(text, slot->timestamp);
    put_column(row, 38, text);
    (void)snprintf(text, sizeof text, "%.0f min", slot->details.game_time / 60);
    put_column(row, 59, slot->is_readable ? text : "");
    put_column(row, 69, is_in_conflict ? "conflict" : "");
    set_style(WHITE, is_chosen ? A_BOLD : A_DIM);
    put_column(row + 1, 4, slot->problem[0] ? slot->problem : slot->details.description);
}

static void draw_menu(const Display *display, const Menu *menu) {
    const size_t page = LINES > 6 ? (size_t)(LINES - 4) / 2 : 1;
    const size_t first = menu->chosen - menu->chosen % page;
    erase();
    set_style(WHITE, A_BOLD);
    put_column(0, 0, menu->title);
    for (size_t i = first; i < menu->count && i < first + page; i++)
        draw_slot(menu, i, 2 + 2 * (int)(i - first));
    draw_notice(display);
    draw_keys(menu->help);
}

/* Returns the key that ended it. */
static int run_menu(Display *display, Menu *menu) {
    for (;;) {
        draw_menu(display, menu);
        const int key = next_key(display, ESCAPE);
        if (key == ESCAPE || (key > 0 && key <= 'z' && strchr(menu->keys, key)))
            return key;
        menu->chosen += (key == KEY_DOWN || key == 'j') && menu->chosen + 1 < menu->count;
        menu->chosen -= (key == KEY_UP || key == 'k') && menu->chosen > 0;
    }
}

static bool confirm(Display *display, const char *question) {
    int key = ERR;
    while (key == ERR) {
        set_style(YELLOW, A_BOLD);
        put_column(LINES - 1, 0, "(y/n) ");
        put_text(question);
        key = next_key(display, ESCAPE);
    }
    return key == 'y' || key == 'Y';
}

static void report(const Display *display, const cairn_error *error) {
    display->game->notify(display->game, true, error->message);
}

/* ---- What the player can do. Each returns whether the menu is done with. ---- */

static bool save_under_a_name(Display *display) {
    char name[CAIRN_SLOT_NAME_SIZE] = "";
    int key = ERR;
    while (key != '\n' && key != ESCAPE) {
        set_style(WHITE, A_BOLD);
        put_column(LINES - 1, 0, "Save as: ");
        put_text(name);
        key = next_key(display, ESCAPE);
        edit_line(name, sizeof name, key);
    }
    if (key == ESCAPE || !name[0])
        return false;
    cairn_slot_name_from_text(name, name);
    char question[LABEL_SIZE];
    (void)snprintf(question, sizeof question, "Overwrite %s?", name);
    if (cairn_storage_has(display->game->storage, name) && !confirm(display, question))
        return false;
    request_save(display->game, name);
    return true;
}

static bool use_backup(Display *display, const cairn_slot *backup, int key) {
    cairn_storage *storage = display->game->storage;
    cairn_error error;
    if (key == '\n')
        return cairn_storage_load_file(storage, backup, NULL); /* a failure comes as a message */
    if (!confirm(display, "Put this backup in place of the slot's save?"))
        return false;
    if (!cairn_storage_restore_backup(storage, backup, &error)) {
        report(display, &error);
        return false;
    }
    request_load(display->game, backup->name);
    return true;
}

static bool offer_backups(Display *display, const cairn_slot *slot) {
    cairn_slot_list list;
    cairn_error error;
    if (!cairn_storage_list_backups(display->game->storage, slot->name, &list, &error)) {
        report(display, &error);
        return false;
    }
    Menu menu = {.title = list.count ? "Backups, the newest first" : "This slot has no backup",
                 .help = list.count ? "Enter load  r restore and load  Esc back" : "Esc back",
                 .keys = list.count ? "\nr" : "",
                 .slots = (const cairn_slot *const *)list.slots,
                 .count = list.count};
    const int key = run_menu(display, &menu);
    const bool is_done = key != ESCAPE && use_backup(display, list.slots[menu.chosen], key);
    cairn_slot_list_free(&list);
    return is_done;
}

/* The result is the newest save, and for autosaves has a name of its own. */
static bool settle_and_load(Display *display, const cairn_slot *slot, const cairn_slot *winner) {
    cairn_storage *storage = display->game->storage;
    cairn_error error;
    cairn_slot *result =
        cairn_storage_settle(storage, slot, winner, &error) ? cairn_storage_latest(storage, &error) : NULL;
    if (!result) {
        report(display, &error);
        return false;
    }
    request_load(display->game, result->name);
    cairn_slot_free(result);
    return true;
}

static bool offer_sides(Display *display, const cairn_slot *slot) {
    const cairn_slot **sides = NULL;
    arrput(sides, slot);
    for (size_t i = 0; i < slot->conflict_count; i++)
        arrput(sides, slot->conflicts[i]);
    Menu menu = {.title = "This game went on in more than one way. Which do you keep?",
                 .help = "Enter keep and load  l load, and decide later  Esc back",
                 .keys = "\nl",
                 .slots = sides,
                 .count = arrlenu(sides),
                 .names_devices = true};
    const int key = run_menu(display, &menu);
    const cairn_slot *side = sides[menu.chosen];
    arrfree(sides);
    if (key == 'l')
        return cairn_storage_load_file(display->game->storage, side, NULL);
    return key == '\n' && confirm(display, "Keep this one, and give up the rest?") &&
           settle_and_load(display, slot, side);
}

static bool open_slot(Display *display, const cairn_slot_list *list, const cairn_slot *slot) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->slots[i]->name, slot->conflict_of) == 0)
            return offer_sides(display, list->slots[i]);
    if (slot->conflict_count)
        return offer_sides(display, slot);
    request_load(display->game, slot->name);
    return true;
}

static bool offer_slots(Display *display, const cairn_slot_list *list) {
    Menu menu = {.title = list->count ? "Saved games, the newest first" : "There is no saved game yet",
                 .help = "up and down choose  Enter load  b backups  s save under a name  Esc back",
                 .keys = list->count ? "\nbs" : "s",
                 .slots = (const cairn_slot *const *)list->slots,
                 .count = list->count};
    const int key = run_menu(display, &menu);
    if (key == 's')
        return save_under_a_name(display);
    if (key == 'b')
        return offer_backups(display, list->slots[menu.chosen]);
    return key == ESCAPE || open_slot(display, list, list->slots[menu.chosen]);
}

void run_slot_menu(Display *display) {
    Game *game = display->game;
    for (bool is_done = false; !is_done;) {
        cairn_slot_list list;
        cairn_error error;
        finish_requests(game); /* so that a save which was just asked for is listed */
        if (!cairn_storage_list(game->storage, &list, &error)) {
            report(display, &error);
            return;
        }
        is_done = offer_slots(display, &list);
        cairn_slot_list_free(&list);
    }
    finish_requests(game);
}
