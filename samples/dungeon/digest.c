/* A fingerprint of the whole game. It reads the structs by hand, and no description, saved byte or address,
 * so whatever a save loses or changes shows up in it. */
#include "save.h"

/* FNV-1a. */
static void mix(uint64_t *hash, int64_t number) {
    for (int shift = 0; shift < 64; shift += 8)
        *hash = (*hash ^ ((uint64_t)number >> shift & 0xff)) * 0x100000001b3u;
}

static void mix_text(uint64_t *hash, const char *text) {
    do
        mix(hash, (unsigned char)*text);
    while (*text++);
}

static void mix_point(uint64_t *hash, Point at) {
    mix(hash, at.x);
    mix(hash, at.y);
}

static void mix_items(uint64_t *hash, Item **items) {
    mix(hash, arrlen(items));
    for (ptrdiff_t i = 0; i < arrlen(items); i++) {
        mix_text(hash, items[i]->name);
        mix_text(hash, items[i]->glyph);
        mix(hash, items[i]->colour);
        mix(hash, items[i]->kind);
        mix(hash, items[i]->power);
        mix_point(hash, items[i]->at);
    }
}

static void mix_reference(uint64_t *hash, const Level *level, const Creature *creature) {
    ptrdiff_t index = creature ? -2 : -1;
    for (ptrdiff_t i = 0; i < arrlen(level->creatures); i++)
        if (level->creatures[i] == creature)
            index = i;
    mix(hash, index);
}

static void mix_creature(uint64_t *hash, const Level *level, const Creature *creature) {
    mix_text(hash, creature->name);
    mix_text(hash, creature->glyph);
    mix(hash, creature->colour);
    mix(hash, creature->hp);
    mix(hash, creature->max_hp);
    mix(hash, creature->attack);
    mix(hash, creature->speed);
    mix(hash, creature->energy);
    mix(hash, creature->gold);
    mix_point(hash, creature->at);
    mix_reference(hash, level, creature->target);
    mix_items(hash, creature->items);
}

static void mix_stairs(uint64_t *hash, const Stairs *stairs) {
    mix(hash, stairs != NULL);
    if (!stairs)
        return;
    mix_point(hash, stairs->at);
    mix_text(hash, stairs->to.package);
    mix_text(hash, stairs->to.object);
}

static void mix_level(uint64_t *hash, const Level *level) {
    mix_text(hash, level->floor->name);
    mix(hash, level->depth);
    mix_stairs(hash, level->up);
    mix_stairs(hash, level->down);
    mix(hash, arrlen(level->creatures));
    for (ptrdiff_t i = 0; i < arrlen(level->creatures); i++)
        mix_creature(hash, level, level->creatures[i]);
    mix_items(hash, level->items);
    for (int y = 0; y < MAP_HEIGHT; y++)
        for (int x = 0; x < MAP_WIDTH; x++)
            mix(hash, level->tiles[y][x].terrain * 2 + level->tiles[y][x].seen);
}

static void mix_journal(uint64_t *hash, const Journal *journal) {
    mix(hash, journal->deaths);
    mix(hash, journal->kills);
    mix(hash, journal->finds);
    mix(hash, journal->descents);
    mix(hash, journal->ascents);
    for (int i = 0; i < JOURNAL_LINES; i++)
        mix_text(hash, journal->lines[i]);
}

bool digest_game(Game *game, uint64_t *digest, cairn_error *error) {
    const World *world = &game->world;
    *digest = 0xcbf29ce484222325u;
    mix(digest, (int64_t)world->random);
    mix(digest, (int64_t)world->turn);
    mix(digest, world->bot_is_climbing);
    mix_journal(digest, &game->journal);
    mix_level(digest, world->level);
    mix_reference(digest, world->level, game->player);
    for (int32_t depth = 1; depth <= arrlen(game->zone->floors); depth++) {
        char package[CAIRN_NAME_SIZE];
        name_package(package, depth);
        if (!has_package(game, package)) /* it is loaded, or the zone has grown since the save */
            continue;
        Level *level = load_level(game, package, error);
        if (!level)
            return false;
        mix_level(digest, level);
        free_level(game, level);
    }
    return true;
}
