/* A digest is the same on every platform and in every release, also for the C types whose widths, signs and
 * layouts vary. The history gives such a state back whole, with or without zstd. */
#include "support/check.h"

typedef enum Mood {
    CALM,
    ANGRY
} Mood;

typedef struct Cell {
    char glyph;
    size_t visits;
    long depth;
    double heat;
} Cell;

typedef struct Varied {
    char letter;
    Mood mood;
    size_t size;
    ptrdiff_t offset;
    uintptr_t handle;
    long gold;
    unsigned low : 3;
    signed high : 7;
    float ratio;
    Cell cells[3][5];
    size_t counts[300];
    uint8_t bytes[5000];
    Cell *heap;
    int heap_count;
    Cell *here, *there;
} Varied;

CAIRN_ENUM_TYPE(Mood)
    CAIRN_NAME(CALM)
    CAIRN_NAME(ANGRY)
CAIRN_END

CAIRN_TYPE(Cell)
    CAIRN_PROP(glyph)
    CAIRN_PROP(visits)
    CAIRN_PROP(depth)
    CAIRN_PROP(heat)
CAIRN_END

CAIRN_TYPE(Varied)
    CAIRN_PROP(letter)
    CAIRN_ENUM(mood, Mood)
    CAIRN_PROP(size)
    CAIRN_PROP(offset)
    CAIRN_PROP(handle)
    CAIRN_PROP(gold)
    CAIRN_BITS(low)
    CAIRN_BITS(high)
    CAIRN_PROP(ratio)
    CAIRN_TILES(cells, CAIRN_OF_STRUCT(Cell))
    CAIRN_ARRAY(counts, CAIRN_OF_VALUE)
    CAIRN_ARRAY(bytes, CAIRN_OF_VALUE)
    CAIRN_LIST(heap, heap_count, CAIRN_OF_STRUCT(Cell))
    CAIRN_WEAK(here, Cell)
    CAIRN_WEAK(there, Cell)
CAIRN_END

static Varied state = {.letter = (char)0xE9,
                       .mood = ANGRY,
                       .size = 4000000000U,
                       .offset = -5,
                       .handle = 77,
                       .gold = -100000,
                       .low = 5,
                       .high = -9,
                       .ratio = 0.25F};

static void fill_state(void) {
    state.heap = calloc(4, sizeof *state.heap);
    CHECK(state.heap);
    state.heap_count = 4;
    state.heap[3].depth = -1;
    state.here = &state.cells[1][2];
    state.there = &state.heap[3];
    for (int i = 0; i < 15; i++)
        state.cells[i / 5][i % 5] = (Cell){(char)(120 + i), (size_t)i, -i, i / 4.0};
    for (size_t i = 0; i < sizeof state.bytes; i++) {
        state.bytes[i] = (uint8_t)(i * 7);
        state.counts[i % 300] += i;
    }
}

static uint64_t digest_state(cairn_context *context) {
    uint64_t digest;
    CHECK(cairn_digest(context, CAIRN_IN_PLACE(Varied, state), &digest, &error));
    return digest;
}

int main(void) {
    const uint64_t expected = 0xD4688512C3FAF863U;
    cairn_context *context = cairn_context_create(NULL);
    fill_state();
    CHECK(digest_state(context) == expected);

    cairn_history *history = cairn_history_create(context, CAIRN_IN_PLACE(Varied, state), NULL, &error);
    CHECK(history);
    state.gold -= 10;
    for (uint64_t frame = 0; frame < 20; frame++, state.gold++)
        CHECK(cairn_history_push(history, frame, &error));
    CHECK(digest_state(context) != expected);
    CHECK(cairn_history_restore(history, 10, &(cairn_load_options){.free_old = true}, &error));
    CHECK(digest_state(context) == expected);

    cairn_history_destroy(history);
    free(state.heap);
    cairn_context_destroy(context);
    return 0;
}
