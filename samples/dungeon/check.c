/* Cairn guarantees that every value has its type. What the values must mean is checked here. */
#include "game.h"

#include <stdlib.h>

static bool check_speed(const Creature *creature, cairn_error *error) {
    if (creature->speed < 0 || creature->speed > MAX_SPEED)
        return cairn_refuse(error, "the speed of \"%s\" is not between 0 and %d", creature->name, MAX_SPEED);
    if (creature->energy < 0 || creature->energy >= ACTION_COST)
        return cairn_refuse(error, "the energy of \"%s\" is not between 0 and %d", creature->name,
                            ACTION_COST - 1);
    return true;
}

static bool check_class(const Creature *creature, cairn_error *error) {
    if (!creature)
        return cairn_refuse(error, "the zone has null for a creature");
    for (ptrdiff_t i = 0; i < arrlen(creature->items); i++)
        if (!creature->items[i])
            return cairn_refuse(error, "\"%s\" has null for an item", creature->name);
    if (creature->hp < 1 || creature->target)
        return cairn_refuse(error, "\"%s\" must start with some hp and no target", creature->name);
    return check_speed(creature, error);
}

static bool check_floor(const Floor *floor, cairn_error *error) {
    for (ptrdiff_t i = 0; i < arrlen(floor->creatures); i++)
        if (!check_class(floor->creatures[i], error))
            return false;
    for (ptrdiff_t i = 0; i < arrlen(floor->items); i++)
        if (!floor->items[i])
            return cairn_refuse(error, "\"%s\" has null for an item", floor->name);
    if (!is_inside(floor->stairs))
        return cairn_refuse(error, "the stairs of \"%s\" are off the map", floor->name);
    return !floor->guardian || check_class(floor->guardian, error);
}

bool check_zone(const Game *game, cairn_error *error) {
    const Zone *zone = game->zone;
    Point way_in = zone->entrance;
    if (arrlen(zone->floors) == 0 || !is_inside(way_in))
        return cairn_refuse(error, "the zone needs floors, and an entrance on the map");
    for (ptrdiff_t i = 0; i < arrlen(zone->floors); i++) {
        const Floor *floor = zone->floors[i];
        if (!floor)
            return cairn_refuse(error, "the zone has null for a floor");
        if (!check_floor(floor, error))
            return false;
        if (distance(floor->stairs, way_in) == 0)
            return cairn_refuse(error, "the stairs of \"%s\" are on its way in", floor->name);
        way_in = floor->stairs;
    }
    return check_class(zone->hero, error);
}

bool check_mod(const Mod *mod, cairn_error *error) {
    for (ptrdiff_t i = 0; i < arrlen(mod->creatures); i++)
        if (!check_class(mod->creatures[i], error))
            return false;
    for (ptrdiff_t i = 0; i < arrlen(mod->items); i++)
        if (!mod->items[i])
            return cairn_refuse(error, "a mod has null for an item");
    return true;
}

/* The game changes and frees what a level holds, so each thing must be its own and be held once. */
typedef struct Census {
    const Game *game;
    uintptr_t *addresses;
    cairn_error *error;
} Census;

static bool count(Census *census, const void *object) {
    if (!object || cairn_data_name(census->game->cairn, object))
        return cairn_refuse(census->error, "a level holds null or an archetype in place of an object");
    arrput(census->addresses, (uintptr_t)object);
    return true;
}

static bool count_items(Census *census, Item **items) {
    for (ptrdiff_t i = 0; i < arrlen(items); i++)
        if (!count(census, items[i]))
            return false;
    return true;
}

static bool count_creature(Census *census, const Creature *creature) {
    if (!count(census, creature) || !count_items(census, creature->items))
        return false;
    if (!is_inside(creature->at))
        return cairn_refuse(census->error, "\"%s\" is off the map", creature->name);
    return check_speed(creature, census->error);
}

static int compare_addresses(const void *a, const void *b) {
    return (*(const uintptr_t *)a > *(const uintptr_t *)b) - (*(const uintptr_t *)a < *(const uintptr_t *)b);
}

static bool has_no_twins(Census *census) {
    const size_t length = arrlenu(census->addresses);
    if (length > 1)
        qsort(census->addresses, length, sizeof *census->addresses, compare_addresses);
    for (size_t i = 1; i < length; i++)
        if (census->addresses[i - 1] == census->addresses[i])
            return cairn_refuse(census->error, "a creature or an item is in two places at once");
    return true;
}

bool check_level(const Game *game, const Level *level, cairn_error *error) {
    if (!level || !level->floor || !cairn_data_name(game->cairn, level->floor))
        return cairn_refuse(error, "a level is missing, or is on no floor of the data files");
    if ((level->up && !is_inside(level->up->at)) || (level->down && !is_inside(level->down->at)))
        return cairn_refuse(error, "the stairs of \"%s\" are off the map", level->floor->name);
    Census census = {game, NULL, error};
    bool sound =
        check_floor(level->floor, error) && count(&census, level) && count_items(&census, level->items);
    for (ptrdiff_t i = 0; sound && i < arrlen(level->creatures); i++)
        sound = count_creature(&census, level->creatures[i]);
    sound = sound && has_no_twins(&census);
    arrfree(census.addresses);
    return sound;
}

bool check_world(const Game *game, cairn_error *error) {
    const Level *level = game->world.level;
    if (!check_level(game, level, error))
        return false;
    for (ptrdiff_t i = 0; i < arrlen(level->creatures); i++)
        if (level->creatures[i] == game->player)
            return true;
    return cairn_refuse(error, "the player is not among the level's creatures");
}
