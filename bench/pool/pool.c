#include "pool/pool.h"

#include <stdio.h>
#include <stdlib.h>

TableEntry races[ENTRY_COUNT], designs[ENTRY_COUNT];

const Fighter usual_fighter = {.tier = 1, .stamina = 100, .body = {10, 10, 0, 8, 8, 8, 8}};
const Gear usual_gear = {.mass = 1, .stack = 1};

enum {
    STANCE_EASY,
    STANCE_WARY,
    STANCE_CHARGING,
    STANCE_FLEEING
};

CAIRN_TABLE(races, TableEntry, races, ENTRY_COUNT, name)
CAIRN_TABLE(designs, TableEntry, designs, ENTRY_COUNT, name)

CAIRN_ENUM_TYPE(Stance)
    CAIRN_NAME(STANCE_EASY)
    CAIRN_NAME(STANCE_WARY)
    CAIRN_NAME(STANCE_CHARGING)
    CAIRN_NAME(STANCE_FLEEING)
CAIRN_END

CAIRN_ENUM_TYPE(GearClass)
    CAIRN_NAME(GEAR_TRINKET)
    CAIRN_NAME(GEAR_BLADE)
    CAIRN_NAME(GEAR_FLASK)
    CAIRN_NAME(GEAR_STAFF)
    CAIRN_NAME(GEAR_PURSE)
CAIRN_END

CAIRN_TYPE(Blade)
    CAIRN_PROP(edge)
    CAIRN_PROP(rolls)
    CAIRN_PROP(faces)
CAIRN_END

CAIRN_TYPE(Flask)
    CAIRN_PROP(brew)
    CAIRN_PROP(strength)
CAIRN_END

CAIRN_TYPE(Staff)
    CAIRN_PROP(uses)
    CAIRN_ARRAY(runes, CAIRN_OF_VALUE)
CAIRN_END

CAIRN_TYPE(Gear, .defaults = &usual_gear)
    CAIRN_PROP(number)
    CAIRN_PROP(mass)
    CAIRN_PROP(stack)
    CAIRN_ENUM(gear_class, GearClass)
    CAIRN_PROP(identified)
    CAIRN_PROP(stuck)
    CAIRN_PROP(engraving)
    CAIRN_STRUCT(detail.blade, Blade, .tag = CAIRN_IS(gear_class, GEAR_BLADE))
    CAIRN_STRUCT(detail.flask, Flask, .tag = CAIRN_IS(gear_class, GEAR_FLASK))
    CAIRN_STRUCT(detail.staff, Staff, .tag = CAIRN_IS(gear_class, GEAR_STAFF))
    CAIRN_PROP(detail.coins, .tag = CAIRN_IS(gear_class, GEAR_PURSE))
    CAIRN_KEY(design, designs)
    CAIRN_WEAK(bearer, Fighter)
    CAIRN_REF(below, Gear)
CAIRN_END

CAIRN_TYPE(Spot)
    CAIRN_PROP(column)
    CAIRN_PROP(row)
CAIRN_END

CAIRN_TYPE(Heading)
    CAIRN_PROP(east)
    CAIRN_PROP(north)
CAIRN_END

CAIRN_TYPE(Body)
    CAIRN_PROP(health)
    CAIRN_PROP(full_health)
    CAIRN_PROP(focus)
    CAIRN_PROP(might)
    CAIRN_PROP(grace)
    CAIRN_PROP(vigour)
    CAIRN_PROP(wits)
CAIRN_END

CAIRN_TYPE(Ailment)
    CAIRN_PROP(cause)
    CAIRN_PROP(ticks)
CAIRN_END

static bool is_empty_slot(const void *slot) {
    return !((const Fighter *)slot)->alive;
}

CAIRN_TYPE(Fighter, .defaults = &usual_fighter, .vacant = is_empty_slot)
    CAIRN_PROP(alive)
    CAIRN_PROP(resting)
    CAIRN_PROP(tier)
    CAIRN_PROP(reuses, .when_vacant = true)
    CAIRN_ENUM(stance, Stance)
    CAIRN_PROP(spawned)
    CAIRN_PROP(stamina)
    CAIRN_PROP(title)
    CAIRN_STRUCT(spot, Spot)
    CAIRN_STRUCT(heading, Heading)
    CAIRN_STRUCT(body, Body)
    CAIRN_ARRAY(wards, CAIRN_OF_VALUE)
    CAIRN_ARRAY(ailments, CAIRN_OF_STRUCT(Ailment))
    CAIRN_KEY(race, races)
    CAIRN_WEAK(foe, Fighter)
    CAIRN_WEAK(captain, Fighter)
    CAIRN_REF(gear, Gear)
    CAIRN_WEAK(in_hand, Gear)
CAIRN_END

CAIRN_TYPE(Battle)
    CAIRN_PROP(tick)
    CAIRN_LIST(slots, slot_count, CAIRN_OF_STRUCT(Fighter))
    CAIRN_REF(hero, Fighter)
CAIRN_END

/* Three times in ten, a value differs from its default. */
static bool differs(uint64_t *dice) {
    return draw(dice, 10) < 3;
}

static int32_t vary(uint64_t *dice, int32_t usual, int32_t lowest, int32_t range) {
    return differs(dice) ? lowest + draw(dice, range) : usual;
}

static void draw_body(uint64_t *dice, Body *body) {
    body->health = (int16_t)vary(dice, body->health, 0, 500);
    body->full_health = (int16_t)vary(dice, body->full_health, 0, 500);
    body->focus = (int16_t)vary(dice, body->focus, 0, 200);
    uint8_t *const talents[] = {&body->might, &body->grace, &body->vigour, &body->wits};
    for (size_t i = 0; i < sizeof talents / sizeof *talents; i++)
        *talents[i] = (uint8_t)vary(dice, *talents[i], 0, 20);
}

static void draw_fighter(uint64_t *dice, Fighter *fighter) {
    fighter->alive = true;
    fighter->resting = differs(dice);
    fighter->tier = (uint8_t)vary(dice, fighter->tier, 2, 30);
    fighter->stance = vary(dice, STANCE_EASY, STANCE_WARY, 3);
    fighter->spawned = draw(dice, 100000000);
    fighter->stamina = vary(dice, 100000, 0, 100000) / 1000.0;
    if (differs(dice))
        (void)snprintf(fighter->title, TEXT_SIZE, "Guard of %d gate", (int)draw(dice, 100));
    fighter->spot.column = (int16_t)draw(dice, 1024);
    fighter->spot.row = (int16_t)draw(dice, 1024);
    if (differs(dice)) {
        fighter->heading.east = (float)draw(dice, 200) / 100;
        fighter->heading.north = (float)draw(dice, 200) / 100;
    }
    draw_body(dice, &fighter->body);
    for (size_t i = 0; i < sizeof fighter->wards; i++)
        fighter->wards[i] = (int8_t)vary(dice, 0, -100, 200);
    for (size_t i = 0; i < sizeof fighter->ailments / sizeof *fighter->ailments; i++) {
        fighter->ailments[i].cause = (uint8_t)vary(dice, 0, 1, 20);
        fighter->ailments[i].ticks = (int16_t)(fighter->ailments[i].cause ? draw(dice, 1000) : 0);
    }
    fighter->race = &races[draw(dice, ENTRY_COUNT)];
}

static Fighter *anyone_alive(uint64_t *dice, const Battle *battle) {
    Fighter *fighter = NULL;
    while (!fighter || !fighter->alive)
        fighter = &battle->slots[draw(dice, battle->slot_count)];
    return fighter;
}

static void draw_detail(uint64_t *dice, Gear *gear) {
    gear->gear_class = (uint8_t)draw(dice, GEAR_CLASS_COUNT);
    if (gear->gear_class == GEAR_BLADE) {
        gear->detail.blade.edge = (int16_t)(draw(dice, 20) - 5);
        gear->detail.blade.rolls = (uint8_t)(1 + draw(dice, 4));
        gear->detail.blade.faces = (uint8_t)(2 + draw(dice, 10));
    } else if (gear->gear_class == GEAR_FLASK) {
        gear->detail.flask.brew = (uint8_t)draw(dice, 30);
        gear->detail.flask.strength = draw(dice, 1000) / 100.0;
    } else if (gear->gear_class == GEAR_STAFF) {
        gear->detail.staff.uses = (int16_t)draw(dice, 20);
        for (size_t i = 0; i < sizeof gear->detail.staff.runes; i++)
            gear->detail.staff.runes[i] = (uint8_t)vary(dice, 0, 0, 100);
    } else if (gear->gear_class == GEAR_PURSE) {
        gear->detail.coins = draw(dice, 100000);
    }
}

static void hand_out_gear(uint64_t *dice, Fighter *bearer, int64_t number) {
    Gear *gear = allocate(sizeof *gear);
    *gear = usual_gear;
    gear->number = number;
    gear->mass = vary(dice, 100, 0, 2000) / 100.0;
    gear->stack = (int16_t)vary(dice, gear->stack, 2, 98);
    gear->identified = differs(dice);
    gear->stuck = differs(dice);
    if (differs(dice))
        (void)snprintf(gear->engraving, TEXT_SIZE, "forged in year %d", (int)draw(dice, 100));
    draw_detail(dice, gear);
    gear->design = &designs[draw(dice, ENTRY_COUNT)];
    gear->bearer = bearer;
    gear->below = bearer->gear;
    bearer->gear = gear;
    if (gear->gear_class == GEAR_BLADE)
        bearer->in_hand = gear;
}

/* A third of the objects are fighters. */
static void *generate_battle(size_t objects) {
    for (int i = 0; i < ENTRY_COUNT; i++) {
        (void)snprintf(races[i].name, sizeof races[i].name, "hill_giant_%d", i);
        (void)snprintf(designs[i].name, sizeof designs[i].name, "charm_%d", i);
    }
    uint64_t dice = 7;
    const size_t slot_count = objects * 10 / 27;
    Battle *battle = allocate(sizeof *battle);
    *battle = (Battle){100000000, (int32_t)slot_count, allocate(slot_count * sizeof(Fighter)), NULL};
    size_t made = 0;
    for (Fighter *slot = battle->slots; slot != battle->slots + slot_count; slot++) {
        *slot = usual_fighter;
        slot->reuses = (uint16_t)draw(&dice, 5);
        if (draw(&dice, 10))
            draw_fighter(&dice, slot);
        made += slot->alive;
    }
    for (Fighter *slot = battle->slots; slot != battle->slots + slot_count; slot++) {
        if (slot->alive && differs(&dice))
            slot->foe = anyone_alive(&dice, battle);
        if (slot->alive && !draw(&dice, 10))
            slot->captain = anyone_alive(&dice, battle);
    }
    for (; made < objects; made++)
        hand_out_gear(&dice, anyone_alive(&dice, battle), 1000000 + (int64_t)made);
    battle->hero = anyone_alive(&dice, battle);
    return battle;
}

static void free_battle(void *game) {
    Battle *battle = game;
    for (const Fighter *slot = battle->slots; slot != battle->slots + battle->slot_count; slot++) {
        for (Gear *gear = slot->alive ? slot->gear : NULL, *below; gear; gear = below) {
            below = gear->below;
            free(gear);
        }
    }
    free(battle->slots);
    free(battle);
}

#define MIX_MEMBER(name) MIX(object->name)

static uint64_t digest_gear(const Battle *battle, const Gear *object, uint64_t digest) {
    const int32_t bearer = slot_of(battle, object->bearer);
    GEAR_VALUES(MIX_MEMBER, object)
    MIX_TEXT(object->engraving)
    MIX_TEXT(object->design->name)
    MIX(bearer)
    return digest;
}

static uint64_t digest_battle(const void *game) {
    const Battle *battle = game;
    uint64_t digest = (uint64_t)(battle->tick + slot_of(battle, battle->hero));
    for (const Fighter *object = battle->slots; object != battle->slots + battle->slot_count; object++) {
        MIX(object->alive)
        MIX(object->reuses)
        if (!object->alive)
            continue;
        const int32_t others[] = {slot_of(battle, object->foe), slot_of(battle, object->captain)};
        FIGHTER_VALUES(MIX_MEMBER)
        MIX_TEXT(object->title)
        MIX_TEXT(object->race->name)
        MIX(others)
        for (const Gear *gear = object->gear; gear; gear = gear->below)
            digest = digest_gear(battle, gear, digest) + (gear == object->in_hand);
    }
    return digest;
}

#define ANY_BATTLE \
    .generate = generate_battle, .digest = digest_battle, .release = free_battle, \
    .type = cairn_type_of_Battle, .room = room_for_battle, .save = save_battle, .load = load_battle

BENCH_WORKLOAD(small, .name = "pool-10k", .about = "a pool of fighters with their gear, 10,000 objects",
               .peers_of = "pool", .size = 10000, .rounds = 31, ANY_BATTLE)
BENCH_WORKLOAD(large, .name = "pool", .about = "a pool of fighters with their gear, 300,000 objects",
               .size = 300000, .rounds = 7, ANY_BATTLE)
