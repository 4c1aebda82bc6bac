/* What the player sees of the level, for the terminal and the page to draw. */
#include "game.h"

static bool is_in_sight(const Game *game, Point at) {
    return can_see(game->world.level, game->player->at, at);
}

static void place(Picture *picture, Point at, Cell cell) {
    if (is_inside(at) && picture->cells[at.y][at.x].layer != UNSEEN) {
        cell.is_lit = picture->cells[at.y][at.x].is_lit;
        picture->cells[at.y][at.x] = cell;
    }
}

static Cell terrain_cell(const Game *game, Point at) {
    const Level *level = game->world.level;
    const bool is_rock = level->tiles[at.y][at.x].terrain == ROCK;
    const Terrain *terrain = terrain_at(level, at);
    return (Cell){.layer = is_rock ? WALL : FLOOR,
                  .glyph = terrain->glyph,
                  .colour = is_rock ? level->floor->colour : terrain->colour,
                  .is_lit = is_in_sight(game, at)};
}

void take_picture(const Game *game, Picture *picture) {
    const Level *level = game->world.level;
    for (Point at = {0, 0}; at.y < MAP_HEIGHT; at.y++)
        for (at.x = 0; at.x < MAP_WIDTH; at.x++)
            picture->cells[at.y][at.x] =
                level->tiles[at.y][at.x].seen ? terrain_cell(game, at) : (Cell){.layer = UNSEEN, .glyph = ""};
    for (ptrdiff_t i = 0; i < arrlen(level->items); i++) {
        const Item *item = level->items[i];
        place(picture, item->at, (Cell){.layer = LOOT, .glyph = item->glyph, .colour = item->colour});
    }
    if (level->up)
        place(picture, level->up->at, (Cell){.layer = STAIRS, .glyph = "<", .colour = WHITE});
    if (level->down)
        place(picture, level->down->at, (Cell){.layer = STAIRS, .glyph = ">", .colour = WHITE});
    for (ptrdiff_t i = 0; i < arrlen(level->creatures); i++) {
        const Creature *creature = level->creatures[i];
        if (is_inside(creature->at) && is_in_sight(game, creature->at))
            picture->cells[creature->at.y][creature->at.x] = (Cell){
                .layer = CREATURE, .glyph = creature->glyph, .colour = creature->colour, .is_lit = true};
    }
}
