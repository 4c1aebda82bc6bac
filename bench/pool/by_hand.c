/* The practical limit for the pool: member by member, with indices for pointers and no checks. */
#include "pool/pool.h"

#define PUT_MEMBER(name) PUT(object->name)
#define TAKE_MEMBER(name) TAKE(object->name)

/* No value takes more room in the file than in memory, and the last text may be copied whole. */
size_t room_for_battle(const void *game) {
    const Battle *battle = game;
    size_t room = sizeof *battle + TEXT_SIZE;
    for (const Fighter *slot = battle->slots; slot != battle->slots + battle->slot_count; slot++) {
        room += sizeof *slot;
        for (const Gear *gear = slot->gear; gear; gear = gear->below)
            room += sizeof *gear;
    }
    return room;
}

static uint8_t *put_text(uint8_t *out, const char text[TEXT_SIZE]) {
    const uint8_t length = (uint8_t)strlen(text);
    PUT(length)
    return (uint8_t *)memcpy(out, text, TEXT_SIZE) + length;
}

/* The text is empty beforehand. */
static const uint8_t *take_text(const uint8_t *in, char text[TEXT_SIZE]) {
    const uint8_t length = *in++;
    return length ? take_bytes(in, text, length) : in;
}

static uint8_t *put_gear(uint8_t *out, const Battle *battle, const Gear *object) {
    const int32_t indices[] = {(int32_t)(object->design - designs), slot_of(battle, object->bearer)};
    GEAR_VALUES(PUT_MEMBER, object)
    PUT(indices)
    return put_text(out, object->engraving);
}

static const uint8_t *take_gear(const uint8_t *in, const Battle *battle, Gear *object) {
    int32_t indices[2];
    *object = usual_gear;
    GEAR_VALUES(TAKE_MEMBER, object)
    TAKE(indices)
    object->design = &designs[indices[0]];
    object->bearer = fighter_in(battle, indices[1]);
    return take_text(in, object->engraving);
}

static uint8_t *put_fighter(uint8_t *out, const Battle *battle, const Fighter *object) {
    const int32_t indices[] = {(int32_t)(object->race - races), slot_of(battle, object->foe),
                               slot_of(battle, object->captain)};
    FIGHTER_VALUES(PUT_MEMBER)
    PUT(indices)
    out = put_text(out, object->title);
    for (const Gear *gear = object->gear; gear; gear = gear->below) {
        *out++ = gear == object->in_hand ? GEAR_IN_HAND : CARRIED_GEAR;
        out = put_gear(out, battle, gear);
    }
    *out++ = NO_MORE_GEAR;
    return out;
}

static const uint8_t *take_fighter(const uint8_t *in, const Battle *battle, Fighter *object) {
    int32_t indices[3];
    FIGHTER_VALUES(TAKE_MEMBER)
    TAKE(indices)
    object->race = &races[indices[0]];
    object->foe = fighter_in(battle, indices[1]);
    object->captain = fighter_in(battle, indices[2]);
    in = take_text(in, object->title);
    for (Gear **link = &object->gear; *in != NO_MORE_GEAR; link = &(*link)->below) {
        *link = allocate(sizeof **link);
        if (*in == GEAR_IN_HAND)
            object->in_hand = *link;
        in = take_gear(in + 1, battle, *link);
    }
    return in + 1;
}

size_t save_battle(const void *game, uint8_t *out) {
    const uint8_t *const start = out;
    const Battle *battle = game;
    const int32_t hero = slot_of(battle, battle->hero);
    PUT(battle->tick)
    PUT(battle->slot_count)
    PUT(hero)
    for (const Fighter *slot = battle->slots; slot != battle->slots + battle->slot_count; slot++) {
        PUT(slot->alive)
        PUT(slot->reuses)
        if (slot->alive)
            out = put_fighter(out, battle, slot);
    }
    return (size_t)(out - start);
}

void *load_battle(const uint8_t *in) {
    Battle *battle = allocate(sizeof *battle);
    int32_t hero;
    TAKE(battle->tick)
    TAKE(battle->slot_count)
    TAKE(hero)
    battle->slots = allocate((size_t)battle->slot_count * sizeof(Fighter));
    battle->hero = fighter_in(battle, hero);
    for (Fighter *slot = battle->slots; slot != battle->slots + battle->slot_count; slot++) {
        *slot = usual_fighter;
        TAKE(slot->alive)
        TAKE(slot->reuses)
        if (slot->alive)
            in = take_fighter(in, battle, slot);
    }
    return battle;
}
