/* Plays at random, and saves after every few moves. Each save must load as what it was meant to keep, and
 * only a limit or a filter of something essential may refuse one. CAIRN_PLAY_ROUNDS plays longer. */
#include <stb_ds.h>
#include <stdlib.h>

#include "formats.h"
#include "world.h"

TestSuite(play, .timeout = TEST_TIMEOUT);

enum {
    MONSTERS = 8,
    MOST_ITEMS = 4096
};

/* Nothing is given back during a round, so stale pointers stay harmless to the test itself. */
static struct {
    World world;
    Dragon bodies[MONSTERS];
    bool is_alive[MONSTERS];
    Item items[MOST_ITEMS];
    size_t item_count;
    Item *places[MOST_ITEMS]; /* wherever an item has ever been */
    size_t place_count;
    int last_id;
    uint64_t seed;
} game;

static int below(int limit) {
    return (int)(next_random(&game.seed) % (uint64_t)limit);
}

static Item *fill_item(Item *item) {
    static char names[][8] = {"axe", "gem", ""};
    *item = (Item){++game.last_id, below(4) ? names[below(3)] : NULL};
    game.places[game.place_count++] = item;
    return item;
}

static Item *new_item(void) {
    return fill_item(&game.items[game.item_count++]);
}

static void fill_pack(Pack *pack) {
    fill_item(&pack->label);
    pack->count = (size_t)below(3);
    pack->items = pack->count ? &game.items[game.item_count] : NULL;
    for (size_t i = 0; i < pack->count; i++)
        new_item();
}

/* Dead or alive. */
static Monster *any_monster(void) {
    return &game.bodies[below(MONSTERS)].monster;
}

static Item *any_item(void) {
    return game.place_count ? game.places[below((int)game.place_count)] : NULL;
}

static void retag(Monster *monster) {
    monster->form = below(3);
    monster->is_trader = below(2);
    if (monster->form == PACKED)
        fill_pack(&monster->gear.pack);
    if (monster->form == ARMED)
        fill_item(&monster->gear.weapon);
    fill_pack(&monster->goods.wares);
}

/* The new monster has a dead one's address, and the context is not told. */
static void spawn(int index) {
    Dragon *body = &game.bodies[index];
    body->monster = (Monster){.is_dragon = below(2), .id = ++game.last_id};
    for (int i = 0; body->monster.is_dragon && i < 2; i++)
        fill_item(&body->hoard[i]);
    retag(&body->monster);
    game.is_alive[index] = true;
    arrput(game.world.monsters, &body->monster);
}

/* As games do, it clears the pointers that own the monster and forgets about the rest. */
static void kill(int index) {
    Monster *dead = &game.bodies[index].monster;
    for (ptrdiff_t i = arrlen(game.world.monsters); i--;)
        if (game.world.monsters[i] == dead)
            arrdel(game.world.monsters, i);
    for (int i = 0; i < MONSTERS; i++)
        if (game.bodies[i].monster.next == dead)
            game.bodies[i].monster.next = NULL;
    if (game.world.pets)
        (void)hmdel(game.world.pets, dead);
    game.is_alive[index] = false;
}

static void change_monster(Monster *monster) {
    const int other = below(MONSTERS);
    Item *item = any_item();
    switch (below(6)) {
    case 0:
        retag(monster);
        break;
    case 1:
        monster->next = game.is_alive[other] ? &game.bodies[other].monster : NULL;
        break;
    case 2:
        monster->target = any_monster();
        break;
    case 3:
        monster->watched = item ? &item->id : NULL;
        break;
    case 4:
        hmput(game.world.pets, monster, other);
        break;
    default:
        monster->wish = item;
    }
}

static void hold_grudge(Monster *monster) {
    hmput(game.world.grudges, monster, ((Grudge){.trophy = below(2) ? new_item() : NULL}));
    fill_item(&hmgetp(game.world.grudges, monster)->value.token);
}

static void change_world(void) {
    World *world = &game.world;
    Quest *quest = &world->quests[below(SLOTS)];
    Item *item = any_item();
    const int number = below(100);
    switch (below(7)) {
    case 0:
        *quest = (Quest){.giver = any_monster(), .reward = new_item()};
        fill_pack(&quest->supplies);
        break;
    case 1:
        quest->giver = NULL;
        break;
    case 2:
        if (world->shelf_count < SHELVES && below(3))
            fill_pack(&world->shelves[world->shelf_count++]);
        else if (world->shelf_count)
            world->shelf_count--;
        break;
    case 3:
        hold_grudge(any_monster());
        break;
    case 4:
        world->cells[0][number % CELLS] = (Cell){(uint8_t)number, any_monster()};
        break;
    default:
        if (item)
            hmput(world->prices, item, number);
    }
}

static void make_move(void) {
    const int index = below(MONSTERS);
    if (below(2))
        change_world();
    else if (!game.is_alive[index])
        spawn(index);
    else if (below(5))
        change_monster(&game.bodies[index].monster);
    else
        kill(index);
}

typedef struct tally {
    int loaded, refused;
} tally;

static void save_and_compare(cairn_context *context, bool has_limits, tally *results, uint64_t round) {
    static const char *const properties[] = {"next",    "items",     "label",     "pack",  "hoard", "shelves",
                                             "grudges", "is_dragon", "is_trader", "giver", "form"};
    const int first_essential = 7;
    const int choice = below(3) ? -1 : below((int)(sizeof properties / sizeof *properties));
    save_filter filter = {below(3) ? 0 : 2 + below(3), choice < 0 ? NULL : properties[choice]};
    cairn_save_options options = formats[below((int)format_count)];
    options.keep_object = filter.divisor ? keeps_object : NULL;
    options.keep_property = filter.property ? keeps_property : NULL;
    options.user = &filter;
    World *saved = &game.world;
    World *loaded = NULL;
    if (!save_then_load(context, CAIRN_NAMED_ROOT("world", World, saved),
                        CAIRN_NAMED_ROOT("world", World, loaded), &options)) {
        const bool has_reason = (has_limits && error.code == CAIRN_ERROR_LIMIT) ||
                                (choice >= first_essential && error.code == CAIRN_ERROR_ARGUMENT);
        cr_assert(has_reason, "round %d: %s", (int)round, error.message);
        results->refused++;
        return;
    }
    char *expected = transcript_of(saved, filter);
    char *found = transcript_of(loaded, (save_filter){.property = filter.property});
    cr_assert_str_eq(found, expected, "round %d, without %s:%s\nloads as%s", (int)round,
                     filter.property ? filter.property : "nothing", expected, found);
    free(expected);
    free(found);
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(World, loaded), &error));
    results->loaded++;
}

static void play_round(uint64_t round, bool has_limits, tally *results) {
    memset(&game, 0, sizeof game);
    game.seed = round;
    cairn_context_options options = {0};
    if (has_limits)
        options.limits = (cairn_limits){.input_bytes = below(2) ? 0 : (uint64_t)(500 + below(20000)),
                                        .memory_bytes = (uint64_t)(1000 << below(9)) + (uint64_t)below(3000),
                                        .depth = below(2) ? 0 : (uint32_t)(4 + below(5))};
    cairn_context *context = cairn_context_create(&options);
    for (int saves = 0; saves < 8; saves++) {
        for (int moves = 0; moves < 15; moves++)
            make_move();
        save_and_compare(context, has_limits, results, round);
    }
    cairn_context_destroy(context);
    arrfree(game.world.monsters);
    hmfree(game.world.grudges);
    hmfree(game.world.prices);
    hmfree(game.world.pets);
}

static tally play_rounds(bool has_limits) {
    const char *asked = getenv("CAIRN_PLAY_ROUNDS");
    const uint64_t rounds = asked ? strtoull(asked, NULL, 10) : 60;
    tally results = {0, 0};
    for (uint64_t round = 0; round < rounds; round++)
        play_round(round, has_limits, &results);
    cr_log_info("%d saves loaded, and %d were refused", results.loaded, results.refused);
    return results;
}

Test(play, every_save_loads_as_what_it_kept) {
    const tally results = play_rounds(false);
    cr_assert_gt(results.loaded, 5 * results.refused);
}

Test(play, under_tight_limits_a_save_is_refused_or_loads) {
    const tally results = play_rounds(true);
    cr_assert(results.loaded > results.refused / 10 && results.refused > results.loaded / 10);
}
