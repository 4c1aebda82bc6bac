/* The first pass notes what is saved. The second prints it, with each pointer as the id of its target. */
#include <stb_ds.h>
#include <stdio.h>

#include "world.h"

typedef struct scribe {
    save_filter filter;
    const Monster **monsters;
    const Item **items;
    FILE *out; /* NULL in the first pass */
} scribe;

static bool has(const scribe *pen, const char *property) {
    return !pen->filter.property || strcmp(pen->filter.property, property) != 0;
}

static void say(const scribe *pen, const char *what, int number) {
    if (pen->out)
        (void)fprintf(pen->out, " %s=%d", what, number);
}

/* These give 0 for what is not saved. */
static int monster_id(const scribe *pen, const Monster *monster) {
    for (ptrdiff_t i = 0; i < arrlen(pen->monsters); i++)
        if (pen->monsters[i] == monster)
            return monster->id;
    return 0;
}

static int item_id(const scribe *pen, const void *item) {
    for (ptrdiff_t i = 0; i < arrlen(pen->items); i++)
        if (pen->items[i] == item)
            return pen->items[i]->id;
    return 0;
}

static void reach(scribe *pen, const Monster *monster) {
    for (; monster && !monster_id(pen, monster); monster = has(pen, "next") ? monster->next : NULL) {
        if (!keeps_object(&pen->filter, CAIRN_TYPE_OF(Monster), monster))
            return;
        arrput(pen->monsters, monster);
    }
}

static void write_item(scribe *pen, const Item *item) {
    if (item && !pen->out)
        arrput(pen->items, item);
    say(pen, item && item->name ? item->name : "item", item ? item->id : 0);
}

static void write_pack(scribe *pen, const Pack *pack) {
    if (has(pen, "label"))
        write_item(pen, &pack->label);
    for (size_t i = 0; has(pen, "items") && i < pack->count; i++)
        write_item(pen, &pack->items[i]);
}

static void write_monster(scribe *pen, const Monster *monster) {
    say(pen, "\nmonster", monster->id);
    say(pen, "next", has(pen, "next") ? monster_id(pen, monster->next) : 0);
    say(pen, "target", monster_id(pen, monster->target));
    say(pen, "wish", item_id(pen, monster->wish));
    say(pen, "watched", item_id(pen, monster->watched));
    if (monster->form == PACKED && has(pen, "pack"))
        write_pack(pen, &monster->gear.pack);
    if (monster->form == ARMED)
        write_item(pen, &monster->gear.weapon);
    say(pen, "trader", has(pen, "is_trader") && monster->is_trader);
    write_pack(pen, &monster->goods.wares);
    for (size_t i = 0; monster->is_dragon && has(pen, "hoard") && i < 2; i++)
        write_item(pen, &((const Dragon *)monster)->hoard[i]);
}

static void write_maps(scribe *pen, const World *world) {
    for (ptrdiff_t i = 0; has(pen, "grudges") && i < hmlen(world->grudges); i++) {
        if (!monster_id(pen, world->grudges[i].key))
            continue;
        say(pen, "\ngrudge", world->grudges[i].key->id);
        write_item(pen, world->grudges[i].value.trophy);
        write_item(pen, &world->grudges[i].value.token);
    }
    for (ptrdiff_t i = 0; i < hmlen(world->prices); i++)
        if (item_id(pen, world->prices[i].key))
            say(pen, "\nprice", 1000 * world->prices[i].key->id + world->prices[i].value);
    for (ptrdiff_t i = 0; i < hmlen(world->pets); i++)
        if (monster_id(pen, world->pets[i].key))
            say(pen, "\npet", 1000 * world->pets[i].key->id + world->pets[i].value);
}

static void write_world(scribe *pen, const World *world) {
    for (ptrdiff_t i = 0; i < arrlen(pen->monsters); i++)
        write_monster(pen, pen->monsters[i]);
    for (const Quest *quest = world->quests; quest != world->quests + SLOTS; quest++) {
        const int giver = has(pen, "giver") ? monster_id(pen, quest->giver) : 0;
        say(pen, "\nquest", giver);
        if (!giver)
            continue;
        write_item(pen, quest->reward);
        write_pack(pen, &quest->supplies);
    }
    for (int i = 0; has(pen, "shelves") && i < world->shelf_count; i++)
        write_pack(pen, &world->shelves[i]);
    write_maps(pen, world);
    for (const Cell *cell = world->cells[0]; cell != world->cells[0] + CELLS; cell++)
        say(pen, "cell", 1000 * monster_id(pen, cell->occupant) + cell->ground);
}

char *transcript_of(const World *world, save_filter filter) {
    scribe pen = {.filter = filter};
    char *text = NULL;
    size_t size;
    for (ptrdiff_t i = 0; i < arrlen(world->monsters); i++)
        reach(&pen, world->monsters[i]);
    for (ptrdiff_t i = 0; i < hmlen(world->pets); i++)
        reach(&pen, world->pets[i].key);
    write_world(&pen, world);
    pen.out = open_memstream(&text, &size);
    cr_assert_not_null(pen.out);
    write_world(&pen, world);
    cr_assert_eq(fclose(pen.out), 0);
    arrfree(pen.monsters);
    arrfree(pen.items);
    return text;
}
