/* The practical limit: code for this one schema, with an index kept in each creature and no checks. */
#include <stdlib.h>
#include <string.h>

#include "level/level.h"

typedef struct State {
    const Level *level;
    int32_t *target_indices; /* stands in for the index field that such a game would keep */
    uint8_t *bytes;
} State;

#define PUT_MEMBER(type, name) PUT(object->name)
#define TAKE_MEMBER(type, name) TAKE(object->name)

static uint8_t *put_text(uint8_t *out, const char *text) {
    const uint32_t size = (uint32_t)strlen(text) + 1;
    PUT(size)
    return (uint8_t *)memcpy(out, text, size) + size;
}

static const uint8_t *take_text(const uint8_t *in, char **text) {
    uint32_t size;
    TAKE(size)
    *text = memcpy(allocate(size), in, size);
    return in + size;
}

static uint8_t *put_item(uint8_t *out, const Item *object) {
    out = put_text(out, object->name);
    PUT(object->kind)
    ITEM_NUMBERS(PUT_MEMBER)
    return out;
}

static const uint8_t *take_item(const uint8_t *in, Item *object) {
    in = take_text(in, &object->name);
    TAKE(object->kind)
    ITEM_NUMBERS(TAKE_MEMBER)
    return in;
}

static size_t tile_bytes(const Level *level) {
    return (size_t)level->width * (size_t)level->height * sizeof(Tile);
}

static size_t save(void *opaque) {
    const State *state = opaque;
    const Level *level = state->level;
    uint8_t *out = state->bytes;
    PUT(*level)
    out = put_text(out, level->name);
    out = (uint8_t *)memcpy(out, level->tiles, tile_bytes(level)) + tile_bytes(level);
    for (int32_t c = 0; c < level->creature_count; c++) {
        const Creature *object = level->creatures[c];
        out = put_text(out, object->name);
        CREATURE_NUMBERS(PUT_MEMBER)
        PUT(object->state)
        PUT(object->pos)
        PUT(state->target_indices[c])
        PUT(object->item_count)
        for (int32_t i = 0; i < object->item_count; i++)
            out = put_item(out, object->items[i]);
    }
    return (size_t)(out - state->bytes);
}

static void *load(void *opaque) {
    const uint8_t *in = ((const State *)opaque)->bytes;
    Level *level = allocate(sizeof *level);
    TAKE(*level)
    in = take_text(in, &level->name);
    level->tiles = memcpy(allocate(tile_bytes(level)), in, tile_bytes(level));
    in += tile_bytes(level);
    level->creatures = allocate((size_t)level->creature_count * sizeof(Creature *));
    for (int32_t c = 0; c < level->creature_count; c++)
        level->creatures[c] = allocate(sizeof(Creature));
    for (int32_t c = 0; c < level->creature_count; c++) {
        Creature *object = level->creatures[c];
        int32_t target;
        in = take_text(in, &object->name);
        CREATURE_NUMBERS(TAKE_MEMBER)
        TAKE(object->state)
        TAKE(object->pos)
        TAKE(target)
        TAKE(object->item_count)
        object->level = level;
        object->target = target < 0 ? NULL : level->creatures[target];
        object->items = object->item_count ? allocate((size_t)object->item_count * sizeof(Item *)) : NULL;
        for (int32_t i = 0; i < object->item_count; i++) {
            in = take_item(in, object->items[i] = allocate(sizeof(Item)));
            object->items[i]->owner = object;
        }
    }
    return level;
}

static void *start(const Workload *workload, const void *game) {
    (void)workload;
    const Level *level = game;
    const size_t most_per_object = 128;
    size_t objects = 1;
    for (int32_t c = 0; c < level->creature_count; c++)
        objects += 1 + (size_t)level->creatures[c]->item_count;
    State *state = allocate(sizeof *state);
    *state = (State){level, index_targets(level), allocate(tile_bytes(level) + objects * most_per_object)};
    return state;
}

static void discard(void *state, void *loaded) {
    (void)state;
    free_level(loaded);
}

static void stop(void *opaque) {
    State *state = opaque;
    free(state->target_indices);
    free(state->bytes);
    free(state);
}

static const Engine by_hand = {HAND_WRITTEN, start, save, load, NULL, discard, stop};

BENCH_PEER("level", by_hand)
