#include "pool_game.h"

#include <string.h>

#include "game.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    FLOOR,
    WALL,
    WATER,
    RUBBLE
};

PoolCave *pool_cave;
PoolPlayer pool_player;
static uint64_t dice;

static PoolRace races[] = {{"kobold", 6, 0}, {"cave troll", 30, 0}, {"jackal", 3, 0}, {"lich", 50, 0}};
static PoolKind kinds[] = {{"torch", 2, false}, {"potion of speed", 75, false}, {"dagger", 10, false}};

static bool is_free_slot(const void *monster) {
    return !((const PoolMonster *)monster)->race;
}

CAIRN_TABLE(pool_races, PoolRace, races, COUNT(races), name)
CAIRN_TABLE(pool_kinds, PoolKind, kinds, COUNT(kinds), name)

CAIRN_ENUM_TYPE(PoolFeature)
    CAIRN_NAME(FLOOR)
    CAIRN_NAME(WALL)
    CAIRN_NAME(WATER)
    CAIRN_NAME(RUBBLE)
CAIRN_END

CAIRN_TYPE(PoolRace)
    CAIRN_PROP(kills)
CAIRN_END

CAIRN_TYPE(PoolKind)
    CAIRN_PROP(identified)
CAIRN_END

CAIRN_TYPE(PoolItem)
    CAIRN_KEY(kind, pool_kinds)
    CAIRN_REF(next, PoolItem)
    CAIRN_REF(previous, PoolItem)
    CAIRN_PROP(number)
CAIRN_END

CAIRN_TYPE(PoolCell)
    CAIRN_FIELD(flags, CAIRN_OF_LIST(CAIRN_CONSTANT(POOL_CELL_FLAG_BYTES), CAIRN_OF_VALUE))
    CAIRN_REF(pile, PoolItem)
    CAIRN_PROP(light)
    CAIRN_ENUM(feature, PoolFeature)
CAIRN_END

CAIRN_TYPE(PoolMonster, .vacant = is_free_slot)
    CAIRN_KEY(race, pool_races)
    CAIRN_REF(cell, PoolCell)
    CAIRN_WEAK(rival, PoolMonster)
    CAIRN_PROP(hp)
    CAIRN_PROP(generation, .when_vacant = true)
CAIRN_END

CAIRN_TYPE(PoolCave)
    CAIRN_FIELD(rows, CAIRN_OF_ROWS(CAIRN_GRID_ROWS, CAIRN_MEMBER(width), CAIRN_MEMBER(height),
                                    CAIRN_OF_STRUCT(PoolCell)))
    CAIRN_LIST(monsters, monster_slots, CAIRN_OF_STRUCT(PoolMonster))
    CAIRN_LIST(landmarks, landmark_count, CAIRN_OF_REF(PoolCell))
CAIRN_END

CAIRN_TYPE(PoolPlayer)
    CAIRN_REF(pack, PoolItem)
    CAIRN_WEAK(target, PoolMonster)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
    CAIRN_PROP(gold)
    CAIRN_PROP(name)
    CAIRN_TABLE_STATE(lore, pool_races, PoolRace)
    CAIRN_TABLE_STATE(knowledge, pool_kinds, PoolKind)
CAIRN_END

CAIRN_GLOBAL(dice, CAIRN_OF_VALUE)

cairn_root pool_game_roots(void) {
    static cairn_root roots[3];
    roots[0] = CAIRN_NAMED_ROOT("cave", PoolCave, pool_cave);
    roots[1] = CAIRN_NAMED_IN_PLACE("player", PoolPlayer, pool_player);
    roots[2] = CAIRN_GLOBAL_ROOT(dice);
    return cairn_roots(roots, COUNT(roots));
}

static int roll(int limit) {
    return (int)game_roll(&dice, (size_t)limit);
}

static PoolCell *any_cell(void) {
    PoolCell *row = pool_cave->rows[roll(pool_cave->height)];
    return &row[roll(pool_cave->width)];
}

static PoolMonster *any_slot(void) {
    return &pool_cave->monsters[game_roll(&dice, pool_cave->monster_slots)];
}

static void put_on(PoolItem **pile, PoolItem *item) {
    item->previous = NULL;
    item->next = *pile;
    if (*pile)
        (*pile)->previous = item;
    *pile = item;
}

static PoolItem *take_from(PoolItem **pile) {
    PoolItem *item = *pile;
    *pile = item->next;
    if (*pile)
        (*pile)->previous = NULL;
    return item;
}

static void drop_loot(PoolCell *cell) {
    PoolItem *item = game_zeroed(1, sizeof *item);
    item->kind = &kinds[game_roll(&dice, COUNT(kinds))];
    item->number = 1 + roll(9);
    put_on(&cell->pile, item);
}

static void spawn(PoolMonster *slot) {
    slot->race = &races[game_roll(&dice, COUNT(races))];
    slot->hp = slot->race->hp;
    slot->cell = any_cell();
    slot->rival = any_slot();
    slot->generation++;
}

static void dig(PoolCave *cave) {
    cave->rows = game_zeroed((size_t)cave->height, sizeof *cave->rows);
    for (int y = 0; y < cave->height; y++) {
        cave->rows[y] = game_zeroed((size_t)cave->width, sizeof **cave->rows);
        for (PoolCell *cell = cave->rows[y]; cell != cave->rows[y] + cave->width; cell++) {
            cell->feature = (uint8_t)(roll(3) ? FLOOR : WALL + roll(3));
            cell->light = (int16_t)(roll(8) - 1);
            cell->flags = game_zeroed(POOL_CELL_FLAG_BYTES, 1);
            cell->flags[0] = (uint8_t)roll(16);
            for (int items = roll(64) ? 0 : 1 + roll(3); items > 0; items--)
                drop_loot(cell);
        }
    }
}

void pool_game_generate(size_t cells, size_t interior_references, uint64_t seed) {
    dice = seed;
    PoolCave *cave = pool_cave = game_zeroed(1, sizeof *cave);
    for (cave->width = 1; (size_t)cave->width * (size_t)cave->width < cells * 3;)
        cave->width++;
    cave->height = (int)(cells / (size_t)cave->width) + 1;
    dig(cave);
    cave->monster_slots = (uint32_t)(cells / 200 + 16);
    cave->monsters = game_zeroed(cave->monster_slots, sizeof *cave->monsters);
    for (uint32_t i = 0; i < cave->monster_slots; i++)
        if (roll(4))
            spawn(&cave->monsters[i]);
    cave->landmark_count = (uint32_t)interior_references;
    cave->landmarks = game_zeroed(interior_references, sizeof *cave->landmarks);
    for (size_t i = 0; i < interior_references; i++)
        cave->landmarks[i] = any_cell();
    pool_player = (PoolPlayer){.name = "Morwen"};
}

static void move_player(void) {
    PoolPlayer *player = &pool_player;
    player->x = (player->x + roll(3)) % pool_cave->width;
    player->y = (player->y + roll(2)) % pool_cave->height;
    PoolCell *cell = &pool_cave->rows[player->y][player->x];
    cell->flags[roll(POOL_CELL_FLAG_BYTES)] ^= 0x80;
    if (cell->pile)
        put_on(&player->pack, take_from(&cell->pile));
    if (player->pack && !roll(90)) {
        PoolItem *sold = take_from(&player->pack);
        player->gold += sold->number * (sold->kind->identified ? sold->kind->cost : 1);
        kinds[sold->kind - kinds].identified = true;
        free(sold);
    }
}

static void fight(void) {
    PoolMonster *target = pool_player.target;
    if (!target || !target->race) {
        pool_player.target = any_slot();
        return;
    }
    target->hp -= 1 + roll(4) + races[target->race - races].kills;
    if (target->hp > 0)
        return;
    races[target->race - races].kills++;
    drop_loot(target->cell);
    drop_loot(&pool_cave->rows[pool_player.y][pool_player.x]);
    /* The rest of the slot is left as it was. */
    target->race = NULL;
    pool_player.target = target->rival;
}

void pool_game_play(unsigned turns) {
    for (; turns; turns--) {
        move_player();
        fight();
        PoolMonster *monster = any_slot();
        if (monster->race && pool_cave->landmark_count)
            monster->cell = pool_cave->landmarks[game_roll(&dice, pool_cave->landmark_count)];
        if (monster->race)
            monster->cell->light = (int16_t)((monster->cell->light + 1) % 100);
        else if (!roll(3))
            spawn(monster);
    }
}

static uint64_t mix_pile(uint64_t digest, const PoolItem *item) {
    for (const PoolItem *previous = NULL; item; previous = item, item = item->next) {
        digest = game_mix(digest, (uint64_t)(item->kind - kinds));
        digest = game_mix(game_mix(digest, (uint64_t)item->number), item->previous == previous);
    }
    return game_mix(digest, 0);
}

static uint64_t mix_slot(uint64_t digest, const PoolMonster *monster) {
    return game_mix(digest, monster ? (uint64_t)(monster - pool_cave->monsters) + 1 : 0);
}

/* A pointer to a cell counts by the cell's place in the grid, which it must be in. */
static uint64_t mix_place(uint64_t digest, const PoolCell *cell) {
    for (int y = 0; y < pool_cave->height; y++) {
        const uintptr_t x = ((uintptr_t)cell - (uintptr_t)pool_cave->rows[y]) / sizeof *cell;
        if (x < (uintptr_t)pool_cave->width)
            return game_mix(game_mix(digest, x), (uint64_t)y);
    }
    return game_mix(digest, UINT64_MAX);
}

static uint64_t mix_cave(uint64_t digest, const PoolCave *cave) {
    for (int y = 0; y < cave->height; y++) {
        for (const PoolCell *cell = cave->rows[y]; cell != cave->rows[y] + cave->width; cell++) {
            for (size_t i = 0; i < POOL_CELL_FLAG_BYTES; i++)
                digest = game_mix(digest, cell->flags[i]);
            digest = mix_pile(game_mix(game_mix(digest, cell->feature), (uint64_t)cell->light), cell->pile);
        }
    }
    for (const PoolMonster *slot = cave->monsters; slot != cave->monsters + cave->monster_slots; slot++) {
        digest = game_mix(digest, slot->generation);
        if (!slot->race)
            continue;
        digest = game_mix(game_mix(digest, (uint64_t)(slot->race - races)), (uint64_t)slot->hp);
        digest = mix_slot(mix_place(digest, slot->cell), slot->rival);
    }
    for (uint32_t i = 0; i < cave->landmark_count; i++)
        digest = mix_place(digest, cave->landmarks[i]);
    return digest;
}

uint64_t pool_game_digest(void) {
    const PoolPlayer *player = &pool_player;
    uint64_t digest = mix_slot(mix_pile(mix_cave(dice, pool_cave), player->pack), player->target);
    digest = game_mix(game_mix(digest, (uint64_t)player->x), (uint64_t)player->y);
    digest = game_mix_text(game_mix(digest, (uint64_t)player->gold), player->name);
    for (size_t i = 0; i < COUNT(races); i++)
        digest = game_mix(digest, (uint64_t)races[i].kills);
    for (size_t i = 0; i < COUNT(kinds); i++)
        digest = game_mix(digest, kinds[i].identified);
    return digest;
}

static void free_pile(PoolItem **pile) {
    while (*pile)
        free(take_from(pile));
}

void pool_game_free(void) {
    for (int y = 0; pool_cave && y < pool_cave->height; y++) {
        for (int x = 0; x < pool_cave->width; x++) {
            free(pool_cave->rows[y][x].flags);
            free_pile(&pool_cave->rows[y][x].pile);
        }
        free(pool_cave->rows[y]);
    }
    if (pool_cave) {
        free(pool_cave->rows);
        free(pool_cave->monsters);
        free(pool_cave->landmarks);
        free(pool_cave);
    }
    pool_cave = NULL;
    free_pile(&pool_player.pack);
    memset(&pool_player, 0, sizeof pool_player);
    for (size_t i = 0; i < COUNT(races); i++)
        races[i].kills = 0;
    for (size_t i = 0; i < COUNT(kinds); i++)
        kinds[i].identified = false;
}
