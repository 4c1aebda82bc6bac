#include "lifetime/design.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_RENAMINGS = 4,
    RANKS = 1000
};

static uint64_t dice;

void seed_dice(uint64_t seed) {
    dice = seed * 0x9E3779B97F4A7C15U + 1;
}

int roll(int limit) {
    dice = dice * 6364136223846793005U + 1442695040888963407U;
    return (int)((dice >> 33) % (uint64_t)limit);
}

bool has_property(const design *game, owner_type type, int place) {
    const property *it = &game->properties[type][place];
    return it->presence == PRESENT && (game->has_mod || !it->is_mods);
}

bool has_name(const design *game, roster_id roster, int id) {
    const name *it = &game->names[roster][id];
    return it->presence == PRESENT && (game->has_mod || !it->is_mods);
}

int position_of(const design *game, roster_id roster, int id) {
    const name *names = game->names[roster];
    int position = 0;
    for (int other = 0; other < MOST_NAMES; other++)
        position += has_name(game, roster, other) &&
                    names[other].rank * MOST_NAMES + other < names[id].rank * MOST_NAMES + id;
    return position;
}

int name_at(const design *game, roster_id roster, int position) {
    for (int id = 0; id < MOST_NAMES; id++)
        if (has_name(game, roster, id) && position_of(game, roster, id) == position)
            return id;
    return -1;
}

int name_count(const design *game, roster_id roster) {
    int count = 0;
    for (int id = 0; id < MOST_NAMES; id++)
        count += has_name(game, roster, id);
    return count;
}

text spell_property(int place, int renamings) {
    text result;
    (void)snprintf(result.letters, sizeof result.letters, "p%d%c", place, 'a' + renamings);
    return result;
}

text spell_name(roster_id roster, int id, int renamings) {
    static const char *const stems[ROSTER_COUNT] = {"Mood", "Element", "row", "symbol", "Kind"};
    text result;
    (void)snprintf(result.letters, sizeof result.letters, "%s%d%c", stems[roster], id, 'a' + renamings);
    return result;
}

text spell_aliases(int place, int first, int end) {
    text result = {""};
    for (int i = first, used = 0; i < end; i++)
        used += snprintf(result.letters + used, sizeof result.letters - (size_t)used, "%sp%d%c",
                         used ? " " : "", place, 'a' + i);
    return result;
}

static bool is_taken(const design *game, shape form) {
    for (int place = 0; place < PLACES; place++)
        if (game->properties[WORLD][place].presence != NOT_YET &&
            game->properties[WORLD][place].shape == form)
            return true;
    return false;
}

static bool suits(const design *game, owner_type type, shape form) {
    if (form == TABLE_STATE || form == EXISTING)
        return type == WORLD && game->is_in_place && !is_taken(game, form);
    return form != POOL || game->has_vacancies;
}

static void add_property(design *game, owner_type type, int place, bool is_mods) {
    shape form;
    do
        form = (shape)(place < LEAVES ? roll(FIRST_CONTAINER)
                                      : FIRST_CONTAINER + roll(SHAPE_COUNT - FIRST_CONTAINER));
    while (!suits(game, type, form));
    game->properties[type][place] =
        (property){PRESENT, is_mods, form, 0, 0, is_number(form) ? roll(3) : 0, 0, roll(RANKS)};
}

static int place_count(owner_type type) {
    return type == PART ? LEAVES : PLACES;
}

static bool is_founding(owner_type type, int place) {
    return type != PART && (place <= FOUNDING_TARGET ||
                            (place >= FOUNDING_LIST && place < FOUNDING_ARMS + FOUNDING_ARM_COUNT));
}

static void edit_archetype(archetype *kind) {
    kind->number = roll(2) ? kind->number : roll(10);
    kind->tag = roll(2) ? kind->tag : FOUNDING_ARMS + roll(FOUNDING_ARM_COUNT);
    kind->arm = roll(10);
    kind->count = roll(2) ? kind->count : roll(MOST_SHARED + 1);
    for (int i = 0; i < MOST_SHARED; i++)
        kind->items[i] = roll(2) ? kind->items[i] : roll(10);
}

static void found_type(design *game, owner_type type) {
    for (int place = 0; place < place_count(type); place++) {
        property *it = &game->properties[type][place];
        if (is_founding(type, place) || roll(2))
            add_property(game, type, place, !is_founding(type, place) && !roll(3));
        if (is_founding(type, place)) {
            it->shape = place == FOUNDING_NUMBER   ? INT16
                        : place == FOUNDING_TARGET ? TARGET
                        : place == FOUNDING_LIST   ? SHARED_LIST
                                                   : TAGGED_NUMBER;
            it->usual = place < LEAVES ? it->usual : 0;
        }
    }
    game->describes_count[type] = roll(2);
}

design found_game(void) {
    design game = {.has_mod = true};
    game.is_in_place = roll(2);
    game.has_vacancies = !roll(3);
    game.has_baseline = roll(2);
    game.has_placeholders = roll(4);
    for (int type = 0; type < TYPE_COUNT; type++)
        found_type(&game, (owner_type)type);
    for (int roster = 0; roster < ROSTER_COUNT; roster++) {
        game.names[roster][0].presence = roster == MOODS ? PRESENT : NOT_YET;
        for (int id = 1; id <= 4; id++)
            game.names[roster][id] =
                (name){PRESENT, id == 4 && roster != ELEMENTS && roster != KINDS, 0, 1 + roll(RANKS)};
    }
    for (int id = 0; id < MOST_NAMES; id++)
        edit_archetype(&game.archetypes[id]);
    return game;
}

static patch_risk change_shape(property *it) {
    const shape was = it->shape;
    if (was <= INT64)
        it->shape = (shape)(INT8 + roll(INT64 - INT8 + 1));
    else if (was <= DOUBLE)
        it->shape = (shape)(FLOAT + roll(2));
    else if (was <= STRING)
        it->shape = (shape)(SHORT_TEXT + roll(STRING - SHORT_TEXT + 1));
    else if (was >= COUNTED && was <= CHUNK)
        it->shape = (shape)(COUNTED + roll(CHUNK - COUNTED + 1));
    else if (was == SHORT_ARRAY)
        it->shape = LONG_ARRAY;
    const bool has_same_room = it->shape >= LIST && it->shape <= CHUNK;
    return it->shape >= was || has_same_room ? PATCH_IS_SAFE : PATCH_MAY_NOT_LOAD;
}

static void add_migration(design *game, owner_type type, int place) {
    property *it = &game->properties[type][place];
    const bool moves = !is_number(it->shape) || roll(2);
    const bool is_its_own =
        it->shape < TABLE_STATE && it->shape != MAP_BY_THING && it->shape != MAP_BY_STRING;
    /* What an archetype gives is not a step's to move, and it goes by the name that is in the data. */
    if (it->is_mods || game->migration_count == MOST_MIGRATIONS || it->renamings == MOST_RENAMINGS ||
        !is_its_own)
        return;
    game->migrations[game->migration_count++] =
        (migration){type, place, moves, it->first_alias, it->renamings};
    if (moves)
        it->first_alias = ++it->renamings;
    else
        it->bias++;
}

static patch_risk patch_property(design *game) {
    const owner_type type = (owner_type)roll(TYPE_COUNT);
    const int place = roll(place_count(type));
    property *it = &game->properties[type][place];
    if (it->presence == NOT_YET) {
        add_property(game, type, place, !roll(3));
        return PATCH_IS_SAFE;
    }
    switch (it->presence == PRESENT ? roll(7) : -1) {
    case 0:
        it->renamings += it->renamings < MOST_RENAMINGS;
        break;
    case 1:
        it->rank = roll(RANKS);
        break;
    case 2:
        it->usual = is_number(it->shape) && type != PART ? roll(3) : it->usual;
        break;
    case 3:
        add_migration(game, type, place);
        break;
    case 4:
        if (!is_founding(type, place) && !it->is_mods)
            it->presence = roll(2) ? RETIRED : REMOVED;
        return it->presence == REMOVED ? PATCH_IS_FLAGGED : PATCH_IS_SAFE;
    case 5:
    case 6:
        return change_shape(it);
    default:
        break;
    }
    return PATCH_IS_SAFE;
}

static patch_risk patch_roster(design *game, int release) {
    const roster_id roster = (roster_id)roll(ROSTER_COUNT);
    name *it = &game->names[roster][1 + roll(MOST_NAMES - 1)];
    if (it->presence == NOT_YET) {
        *it = (name){PRESENT, roster != ELEMENTS && !roll(3), 0, 1 + roll(RANKS)};
        return PATCH_IS_SAFE;
    }
    const int change = it->presence == PRESENT ? roll(4) : -1;
    if (change == 0 && it->renamings < MOST_RENAMINGS) {
        it->renamings++;
        game->last_one_way = release;
    } else if (change == 1 && it != &game->names[roster][1] && roster != ELEMENTS) {
        it->presence = REMOVED;
        return roster == MOODS && !game->has_placeholders ? PATCH_IS_FLAGGED : PATCH_IS_SAFE;
    } else {
        it->rank = 1 + roll(RANKS);
    }
    return PATCH_IS_SAFE;
}

patch_risk patch_game(design *game, int release) {
    patch_risk risk = PATCH_IS_SAFE;
    for (int changes = 1 + roll(5); changes; changes--) {
        const int sort = roll(20);
        patch_risk one = PATCH_IS_SAFE;
        if (sort < 11)
            one = patch_property(game);
        else if (sort < 16)
            one = patch_roster(game, release);
        else if (sort < 19)
            edit_archetype(&game->archetypes[1 + roll(4)]);
        else
            game->describes_count[WORLD] = true;
        risk = one > risk ? one : risk;
    }
    return risk;
}
