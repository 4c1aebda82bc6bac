/* The picture: a status line, the map, the journal and the keys, in 80 by 24. */
#include "display.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAP_TOP = 1,
    JOURNAL_TOP = MAP_TOP + MAP_HEIGHT
};

static bool is_in_sight(const Game *game, Point at) {
    return can_see(game->world.level, game->player->at, at);
}

static bool is_known(const Level *level, Point at) {
    return is_inside(at) && level->tiles[at.y][at.x].seen;
}

static void draw_glyph(Point at, const char *glyph, Colour colour, attr_t attributes) {
    set_style(colour, attributes);
    if (move(MAP_TOP + at.y, at.x + 1) == OK)
        put_text(glyph);
}

static void draw_terrain(const Game *game) {
    const Level *level = game->world.level;
    for (Point at = {0, 0}; at.y < MAP_HEIGHT; at.y++)
        for (at.x = 0; at.x < MAP_WIDTH; at.x++) {
            const Tile tile = level->tiles[at.y][at.x];
            const attr_t light = is_in_sight(game, at) ? A_BOLD : A_DIM;
            if (!tile.seen)
                continue;
            const Terrain *terrain = terrain_at(level, at);
            draw_glyph(at, terrain->glyph, tile.terrain == ROCK ? level->floor->colour : terrain->colour,
                       light);
        }
}

static void draw_things(const Game *game) {
    const Level *level = game->world.level;
    for (ptrdiff_t i = 0; i < arrlen(level->items); i++)
        if (is_known(level, level->items[i]->at))
            draw_glyph(level->items[i]->at, level->items[i]->glyph, level->items[i]->colour, A_BOLD);
    if (level->up && is_known(level, level->up->at))
        draw_glyph(level->up->at, "<", WHITE, A_REVERSE);
    if (level->down && is_known(level, level->down->at))
        draw_glyph(level->down->at, ">", WHITE, A_REVERSE);
    for (ptrdiff_t i = 0; i < arrlen(level->creatures); i++) {
        const Creature *creature = level->creatures[i];
        if (is_in_sight(game, creature->at))
            draw_glyph(creature->at, creature->glyph, creature->colour, A_BOLD);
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
    draw_terrain(game);
    draw_things(game);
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
