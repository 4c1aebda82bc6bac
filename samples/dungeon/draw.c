/* The picture: a status line, the map, the journal and the keys, in 80 by 24. */
#include "display.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAP_TOP = 1,
    JOURNAL_TOP = MAP_TOP + MAP_HEIGHT
};

static attr_t attributes_of(Cell cell) {
    if (cell.layer == STAIRS)
        return A_REVERSE;
    return cell.is_lit || cell.layer == LOOT ? A_BOLD : A_DIM;
}

static void draw_map(const Game *game) {
    Picture picture;
    take_picture(game, &picture);
    for (int y = 0; y < MAP_HEIGHT; y++)
        for (int x = 0; x < MAP_WIDTH; x++) {
            const Cell cell = picture.cells[y][x];
            set_style(cell.colour, attributes_of(cell));
            if (move(MAP_TOP + y, x + 1) == OK)
                put_text(cell.glyph);
        }
}

static void draw_status(const Game *game) {
    const Creature *player = game->player;
    set_style(game->world.level->floor->colour, A_BOLD);
    move(0, 1);
    put_text(game->world.level->floor->name);
    set_style(player->hp < player->max_hp / 3 ? RED : GREEN, A_BOLD);
    printw("  HP %" PRId32 "/%" PRId32, player->hp, player->max_hp);
    set_style(YELLOW, A_BOLD);
    printw("  Gold %" PRId32, player->gold);
    set_style(WHITE, A_NORMAL);
    printw("  Hit +%" PRId32 "  Armour %" PRId32 "  Potions %d  Turn %" PRIu64, power_of(player, WEAPON),
           power_of(player, ARMOUR), count_potions(player), game->world.turn);
}

/* A long notice grows upwards, over whatever is there. */
void draw_notice(const Display *display) {
    const char *rest = display->notice;
    const int rows = 1 + (int)strlen(rest) / (COLS > 2 ? COLS - 2 : 1);
    set_style(display->notice_is_problem ? RED : CYAN, A_BOLD);
    for (int row = LINES - 1 - rows; *rest && row < LINES - 1; row++) {
        if (move(row, 1) != OK)
            continue;
        clrtoeol();
        rest = put_text(rest);
    }
}

void draw_keys(const char *keys) {
    set_style(WHITE, A_DIM);
    move(LINES - 1, 1);
    put_text(keys);
}

void draw_game(const Display *display) {
    const Game *game = display->game;
    erase();
    draw_status(game);
    draw_map(game);
    for (int i = 0; i < JOURNAL_LINES; i++) {
        set_style(WHITE, i == JOURNAL_LINES - 1 ? A_BOLD : A_NORMAL);
        if (move(JOURNAL_TOP + i, 1) == OK)
            put_text(game->journal.lines[i]);
    }
    draw_notice(display);
    draw_keys("arrows move  < > stairs  F5 save  F9 load  m slots  : console  ? help  q quit");
}

void draw_help(void) {
    erase();
    set_style(WHITE, A_NORMAL);
    mvaddstr(1, 0,
             "  Find the goblin chief at the bottom of the caves, and take the tin crown.\n\n"
             "  arrows, hjkl  move; walk into a creature to fight it, or onto loot to take it\n"
             "  yubn          move diagonally\n"
             "  .             wait\n"
             "  < >           take the stairs; enemies at your heels come along\n"
             "  d             drink a potion\n"
             "  a             let the bot play a turn\n"
             "  z, Z          undo a turn, redo it\n\n"
             "  F5, F9        quick save, quick load\n"
             "  m             the menu of save slots\n"
             "  :             the debug console; try \"help\" or \"set player.gold 999\"\n"
             "  q             autosave and quit\n\n"
             "  $ treasure   ! potion   ) weapon   [ armour\n\n"
             "  The game also saves by itself, on a timer and after you take the stairs.");
    draw_keys("any key goes back");
}
