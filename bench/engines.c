/* The engines that every workload can have: its hand-written code, and Cairn through its public API with
 * default options. */
#include <stdlib.h>

#include "bench.h"

typedef struct ByHand {
    const Workload *workload;
    const void *game;
    uint8_t *bytes;
} ByHand;

static void *start_by_hand(const Workload *workload, const void *game) {
    ByHand *state = allocate(sizeof *state);
    *state = (ByHand){workload, game, allocate(workload->room(game))};
    return state;
}

static size_t save_by_hand(void *opaque) {
    const ByHand *state = opaque;
    return state->workload->save(state->game, state->bytes);
}

static void *load_by_hand(void *opaque) {
    const ByHand *state = opaque;
    return state->workload->load(state->bytes);
}

static void discard_by_hand(void *opaque, void *loaded) {
    ((const ByHand *)opaque)->workload->release(loaded);
}

static void stop_by_hand(void *opaque) {
    free(((ByHand *)opaque)->bytes);
    free(opaque);
}

const Engine hand_written = {HAND_WRITTEN, start_by_hand,   save_by_hand, load_by_hand,
                             NULL,         discard_by_hand, stop_by_hand};

typedef struct ByCairn {
    /* One context each, as the game that saves and the one that loads would have. */
    cairn_context *saver, *loader;
    cairn_type type;
    const void *game;
    cairn_save_options options;
    cairn_buffer saved;
} ByCairn;

static cairn_root root_at(const ByCairn *state, const void *pointer) {
    return cairn_root_of("game", state->type, pointer, CAIRN_ROOT_IS_POINTER, false);
}

static void *start_cairn(const Workload *workload, const void *game, cairn_format format) {
    ByCairn *state = allocate(sizeof *state);
    *state = (ByCairn){cairn_context_create(NULL),
                       cairn_context_create(NULL),
                       workload->type,
                       game,
                       {.format = format},
                       {0}};
    if (workload->prepare) {
        workload->prepare(state->saver);
        workload->prepare(state->loader);
    }
    return state;
}

static void *start_binary(const Workload *workload, const void *game) {
    return start_cairn(workload, game, CAIRN_FORMAT_BINARY);
}

static void *start_text(const Workload *workload, const void *game) {
    return start_cairn(workload, game, CAIRN_FORMAT_TEXT);
}

static void *start_json(const Workload *workload, const void *game) {
    return start_cairn(workload, game, CAIRN_FORMAT_JSON);
}

static size_t save_by_cairn(void *opaque) {
    ByCairn *state = opaque;
    cairn_error error;
    cairn_buffer_free(&state->saved);
    require(
        cairn_save_memory(state->saver, &state->saved, root_at(state, &state->game), &state->options, &error),
        &error);
    return state->saved.size;
}

static void *load_by_cairn(void *opaque) {
    const ByCairn *state = opaque;
    void *game = NULL;
    cairn_error error;
    require(cairn_load_memory(state->loader, state->saved.data, state->saved.size, root_at(state, &game),
                              NULL, &error),
            &error);
    return game;
}

static void discard_by_cairn(void *opaque, void *loaded) {
    const ByCairn *state = opaque;
    cairn_error error;
    require(cairn_free(state->loader, root_at(state, &loaded), &error), &error);
}

static void stop_cairn(void *opaque) {
    ByCairn *state = opaque;
    cairn_buffer_free(&state->saved);
    cairn_context_destroy(state->saver);
    cairn_context_destroy(state->loader);
    free(state);
}

#define CAIRN_ENGINE(name, start) \
    { name, start, save_by_cairn, load_by_cairn, NULL, discard_by_cairn, stop_cairn }

const Engine cairn_binary = CAIRN_ENGINE(CAIRN_BINARY, start_binary);
const Engine cairn_text = CAIRN_ENGINE("Cairn text", start_text);
const Engine cairn_json = CAIRN_ENGINE("Cairn JSON", start_json);
