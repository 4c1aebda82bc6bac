/* Digging the zone, and filling it from the archetypes in the data files. */
#include "save.h"

#include <stdio.h>

/* splitmix64, whose whole state is one saved number. */
int roll(Game *game, int32_t sides) {
    uint64_t bits = game->world.random += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return sides > 0 ? (int)((bits ^ bits >> 31) % (uint64_t)sides) : 0;
}

static Point random_point(Game *game) {
    const int x = 1 + roll(game, MAP_WIDTH - 2);
    const int y = 1 + roll(game, MAP_HEIGHT - 2);
    return (Point){(int16_t)x, (int16_t)y};
}

static Point random_spot(Game *game, const Level *level) {
    Point at = random_point(game);
    for (int tries = 0; tries < 20 && !is_open(level, at); tries++)
        at = random_point(game);
    return free_spot_near(level, at);
}

static void dig(Game *game, Level *level, Point at) {
    if (is_inside(at))
        level->tiles[at.y][at.x].terrain = roll(game, 9) ? GROUND : MOSS;
}

static void dig_cave(Game *game, Level *level, Point centre) {
    const int width = 3 + roll(game, 6);
    const int height = 2 + roll(game, 2);
    for (int y = -height; y <= height; y++)
        for (int x = -width; x <= width; x++)
            if (x * x * height * height + y * y * width * width < width * width * height * height)
                dig(game, level, step(centre, (Point){(int16_t)x, (int16_t)y}));
}

static void dig_tunnel(Game *game, Level *level, Point from, Point to) {
    while (distance(from, to) > 0) {
        if (from.y == to.y || (from.x != to.x && roll(game, 5)))
            from = step(from, directions[from.x < to.x ? 0 : 1]);
        else
            from = step(from, directions[from.y < to.y ? 2 : 3]);
        dig(game, level, from);
    }
}

/* Each cave is joined to the nearest of those before it, so all are connected. */
static void dig_level(Game *game, Level *level, Point way_in) {
    Point caves[UINT8_MAX + 2] = {way_in};
    dig_cave(game, level, way_in);
    for (int i = 1; i <= level->floor->rooms + 1; i++) {
        caves[i] = i <= level->floor->rooms ? random_point(game) : level->floor->stairs;
        int nearest = 0;
        for (int other = 1; other < i; other++)
            if (distance(caves[other], caves[i]) < distance(caves[nearest], caves[i]))
                nearest = other;
        dig_cave(game, level, caves[i]);
        dig_tunnel(game, level, caves[i], caves[nearest]);
    }
}

static void add_item(Game *game, Item ***items, const Item *archetype, Point at) {
    Item *item = cairn_spawn(game->cairn, archetype, NULL);
    if (!item)
        return;
    item->at = at;
    arrput(*items, item);
}

static Creature *add_creature(Game *game, Level *level, const Creature *archetype, Point at) {
    Creature *creature = cairn_spawn(game->cairn, archetype, NULL);
    if (!creature)
        return NULL;
    /* The copy points at the archetypes of its items, and needs real ones. */
    arrfree(creature->items);
    for (ptrdiff_t i = 0; i < arrlen(archetype->items); i++)
        add_item(game, &creature->items, archetype->items[i], (Point){0, 0});
    creature->at = free_spot_near(level, at);
    arrput(level->creatures, creature);
    return creature;
}

void add_wanderer(Game *game, Level *level) {
    const Floor *floor = level->floor;
    if (arrlen(floor->creatures) == 0)
        return;
    const Creature *archetype = floor->creatures[roll(game, (int32_t)arrlen(floor->creatures))];
    add_creature(game, level, archetype, random_spot(game, level));
}

static void populate(Game *game, Level *level) {
    const Floor *floor = level->floor;
    if (floor->guardian)
        add_creature(game, level, floor->guardian, floor->stairs);
    for (int i = 0; i < floor->creature_count; i++)
        add_wanderer(game, level);
    for (int i = 0; i < floor->item_count && arrlen(floor->items) > 0; i++) {
        const Item *archetype = floor->items[roll(game, (int32_t)arrlen(floor->items))];
        add_item(game, &level->items, archetype, random_spot(game, level));
    }
}

static void spread_terrain(Game *game, Level *level, size_t row) {
    const Point centre = random_spot(game, level);
    for (size_t i = 0; i < sizeof directions / sizeof *directions; i++) {
        const Point at = step(centre, directions[i]);
        if (is_open(level, at))
            level->tiles[at.y][at.x].terrain = (uint8_t)row;
    }
}

/* Each floor gets one of everything that the mods have. */
static void add_modded_things(Game *game, Level *level) {
    for (size_t row = MOSS + 1; row < terrain_count; row++)
        spread_terrain(game, level, row);
    for (ptrdiff_t m = 0; m < arrlen(game->mods); m++) {
        const Mod *mod = game->mods[m];
        for (ptrdiff_t i = 0; i < arrlen(mod->creatures); i++)
            add_creature(game, level, mod->creatures[i], random_spot(game, level));
        for (ptrdiff_t i = 0; i < arrlen(mod->items); i++)
            add_item(game, &level->items, mod->items[i], random_spot(game, level));
    }
}

static bool add_stairs(Game *game, Stairs **stairs, const Level *level, Point at, cairn_error *error) {
    char name[CAIRN_NAME_SIZE];
    (void)snprintf(name, sizeof name, "Level%d_%s", (int)level->depth, stairs == &level->up ? "up" : "down");
    *stairs = cairn_new(game->cairn, CAIRN_TYPE_OF(Stairs), error);
    if (!*stairs)
        return false;
    (*stairs)->at = at;
    return cairn_set_name(game->cairn, CAIRN_TYPE_OF(Stairs), *stairs, name, error);
}

static bool link_stairs(Game *game, Stairs *from, const Level *level, const Stairs *to, cairn_error *error) {
    char package[CAIRN_NAME_SIZE];
    name_package(package, level->depth);
    return cairn_link_to(game->cairn, &from->to, package, CAIRN_TYPE_OF(Stairs), to, error);
}

static bool join_levels(Game *game, Level *above, Level *below, cairn_error *error) {
    const Point at = above->floor->stairs;
    return add_stairs(game, &above->down, above, at, error) &&
           add_stairs(game, &below->up, below, at, error) &&
           link_stairs(game, above->down, below, below->up, error) &&
           link_stairs(game, below->up, above, above->down, error);
}

/* The zone is built from the bottom up, so that the level which stays loaded is the first. */
bool begin_life(Game *game, cairn_error *error) {
    const Zone *zone = game->zone;
    free_world(game);
    for (int32_t depth = (int32_t)arrlen(zone->floors); depth > 0; depth--) {
        Level *below = game->world.level;
        Level *level = cairn_new(game->cairn, CAIRN_TYPE_OF(Level), error);
        if (!level)
            return false;
        game->world.level = level;
        level->floor = zone->floors[depth - 1];
        level->depth = depth;
        dig_level(game, level, depth > 1 ? zone->floors[depth - 2]->stairs : zone->entrance);
        populate(game, level);
        add_modded_things(game, level);
        if (below && !(join_levels(game, level, below, error) && unload_level(game, below, error))) {
            free_level(game, below);
            return false;
        }
    }
    game->player =
        game->world.level ? add_creature(game, game->world.level, zone->hero, zone->entrance) : NULL;
    if (!game->player)
        return cairn_refuse(error, "out of memory");
    game->world.bot_is_climbing = false;
    look_around(game->world.level, game->player->at);
    write_journal(game, "You step into the goblin caves. Their chief is at the very bottom.");
    return true;
}
