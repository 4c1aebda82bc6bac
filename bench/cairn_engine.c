/* Cairn through its public API, with default options. */
#include <stdlib.h>

#include "engine.h"

typedef struct State {
    /* One context each, as the game that saves and the one that loads would have. */
    cairn_context *saver, *loader;
    const Level *level;
    cairn_save_options options;
    cairn_buffer saved;
} State;

static void *start(const Level *level, cairn_format format) {
    State *state = allocate(sizeof *state);
    *state = (State){cairn_context_create(NULL), cairn_context_create(NULL), level, {.format = format}, {0}};
    return state;
}

static void *start_binary(const Level *level) {
    return start(level, CAIRN_FORMAT_BINARY);
}

static void *start_text(const Level *level) {
    return start(level, CAIRN_FORMAT_TEXT);
}

static size_t save(void *opaque) {
    State *state = opaque;
    cairn_error error;
    cairn_buffer_free(&state->saved);
    require(cairn_save_memory(state->saver, &state->saved, CAIRN_ROOT(Level, state->level), &state->options,
                              &error),
            &error);
    return state->saved.size;
}

static void *load(void *opaque) {
    const State *state = opaque;
    Level *level = NULL;
    cairn_error error;
    require(cairn_load_memory(state->loader, state->saved.data, state->saved.size, CAIRN_ROOT(Level, level),
                              NULL, &error),
            &error);
    return level;
}

static uint64_t digest(const void *loaded) {
    return digest_level(loaded);
}

static void discard(void *opaque, void *loaded) {
    Level *level = loaded;
    cairn_error error;
    require(cairn_free(((State *)opaque)->loader, CAIRN_ROOT(Level, level), &error), &error);
}

static void stop(void *opaque) {
    State *state = opaque;
    cairn_buffer_free(&state->saved);
    cairn_context_destroy(state->saver);
    cairn_context_destroy(state->loader);
    free(state);
}

const Engine cairn_binary = {"cairn-binary", start_binary, save, load, digest, discard, stop};
const Engine cairn_text = {"cairn-text", start_text, save, load, digest, discard, stop};
