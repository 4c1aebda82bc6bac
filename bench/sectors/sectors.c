/* The sectors workload. Every engine loads into a second stage, whose map has been loaded beforehand and is
 * not timed, as a game's own loader would have it. */
#include <stdlib.h>

#include "sectors.h"

enum {
    FRAMES_PLAYED = 200
};

static void play_stage(Stage *stage, size_t thinker_count) {
    populate_stage(stage, thinker_count);
    for (int frame = 0; frame < FRAMES_PLAYED; frame++)
        step_stage(stage, NULL);
}

static void *generate_stage(size_t thinker_count) {
    Stage *stage = load_stage(thinker_count);
    play_stage(stage, thinker_count);
    return stage;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type */
#define FOR_EACH(T, array, count) for (T *object = (array); object != (array) + (count); object++)
#define MIX_MEMBER(name) MIX(object->name)
#define PUT_MEMBER(name) PUT(object->name)
#define TAKE_MEMBER(name) TAKE(object->name)

/* The numbers of a thinker of any kind lie side by side, from `kind` on. */
static size_t size_of_numbers(int32_t kind) {
    return size_of_thinker(kind) - offsetof(Thinker, kind);
}

static const Thinker *after(const Stage *stage, const Thinker *thinker) {
    return thinker->next == stage->first ? NULL : thinker->next;
}

static uint64_t digest_thinker(const Stage *stage, const Thinker *object, uint64_t digest) {
    const ptrdiff_t links[] = {object->sector - stage->sectors, object->pose - poses,
                               object->next->previous == object, object->sector->mover == object};
    MIX(links)
    MIX(object->think)
    return mix_bytes(digest, (const uint8_t *)object + offsetof(Thinker, kind),
                     size_of_numbers(object->kind));
}

static uint64_t digest_stage(const void *game) {
    const Stage *stage = game;
    uint64_t digest = stage->dice + (uint64_t)stage->tick;
    FOR_EACH(const Sector, stage->sectors, stage->sector_count) {
        SECTOR_VALUES(MIX_MEMBER)
        digest += (uint64_t)(object->first_line - stage->lines) + (object->mover != NULL);
    }
    FOR_EACH(const Line, stage->lines, stage->line_count) {
        LINE_VALUES(MIX_MEMBER)
        digest += (uint64_t)(object->front - stage->sides);
    }
    FOR_EACH(const Side, stage->sides, stage->side_count) {
        SIDE_VALUES(MIX_MEMBER)
        digest += (uint64_t)(object->sector - stage->sectors);
    }
    for (const Thinker *thinker = stage->first; thinker; thinker = after(stage, thinker))
        digest = digest_thinker(stage, thinker, digest);
    return digest;
}

typedef struct Stages {
    Stage *played, *loaded;
    uint8_t *bytes;
    cairn_context *saver, *loader;
    cairn_save_options options;
    cairn_buffer saved;
} Stages;

static Stages *load_stages(const Workload *workload) {
    Stages *stages = allocate_zeroed(1, sizeof *stages);
    stages->played = load_stage(workload->size);
    stages->loaded = load_stage(workload->size);
    return stages;
}

static void stop_stages(void *opaque) {
    Stages *stages = opaque;
    cairn_buffer_free(&stages->saved);
    cairn_context_destroy(stages->saver);
    cairn_context_destroy(stages->loader);
    release_stage(stages->played);
    release_stage(stages->loaded);
    free(stages->bytes);
    free(stages);
}

static void *start_stage_by_hand(const Workload *workload, const void *game) {
    (void)game;
    Stages *stages = load_stages(workload);
    const Stage *stage = stages->played;
    play_stage(stages->played, workload->size);
    stages->bytes =
        allocate(sizeof *stage + stage->sector_count * sizeof(Sector) + stage->line_count * sizeof(Line) +
                 stage->side_count * sizeof(Side) + workload->size * sizeof(Monster));
    return stages;
}

static size_t save_stage_by_hand(void *opaque) {
    const Stages *stages = opaque;
    const Stage *stage = stages->played;
    uint8_t *out = stages->bytes;
    PUT(stage->tick)
    PUT(stage->dice)
    FOR_EACH(const Sector, stage->sectors, stage->sector_count){SECTOR_VALUES(PUT_MEMBER)} FOR_EACH(
        const Line, stage->lines,
        stage->line_count){LINE_VALUES(PUT_MEMBER)} FOR_EACH(const Side, stage->sides, stage->side_count) {
        SIDE_VALUES(PUT_MEMBER)
    }
    for (const Thinker *thinker = stage->first; thinker; thinker = after(stage, thinker)) {
        const int32_t links[] = {(int32_t)(thinker->sector - stage->sectors),
                                 (int32_t)(thinker->pose - poses)};
        *out++ = (uint8_t)thinker->kind;
        PUT(links)
        memcpy(out, (const uint8_t *)thinker + offsetof(Thinker, kind), size_of_numbers(thinker->kind));
        out += size_of_numbers(thinker->kind);
    }
    *out++ = KIND_COUNT;
    return (size_t)(out - stages->bytes);
}

static void *load_stage_by_hand(void *opaque) {
    const Stages *stages = opaque;
    Stage *stage = stages->loaded;
    const uint8_t *in = stages->bytes;
    TAKE(stage->tick)
    TAKE(stage->dice)
    FOR_EACH(Sector, stage->sectors, stage->sector_count){SECTOR_VALUES(TAKE_MEMBER)} FOR_EACH(
        Line, stage->lines, stage->line_count){LINE_VALUES(TAKE_MEMBER)} FOR_EACH(Side, stage->sides,
                                                                                  stage->side_count) {
        SIDE_VALUES(TAKE_MEMBER)
    }
    for (int32_t kind = *in++; kind != KIND_COUNT; kind = *in++) {
        Thinker *thinker = allocate(size_of_thinker(kind));
        int32_t links[2];
        TAKE(links)
        in = take_bytes(in, (uint8_t *)thinker + offsetof(Thinker, kind), size_of_numbers(kind));
        thinker->think = thoughts[kind];
        thinker->sector = &stage->sectors[links[0]];
        thinker->pose = &poses[links[1]];
        if (kind == MOVER)
            thinker->sector->mover = thinker;
        add_thinker(stage, thinker);
    }
    return stage;
}

static void discard_stage_by_hand(void *opaque, void *loaded) {
    (void)opaque;
    free_thinkers(loaded);
}

static cairn_context *context_for(Stage *stage) {
    cairn_context *context = cairn_context_create(NULL);
    cairn_error error;
    require(cairn_set_baseline(context, STAGE_ROOT(stage), &error), &error);
    return context;
}

static void *start_stage_by_cairn(const Workload *workload, cairn_format format) {
    Stages *stages = load_stages(workload);
    stages->saver = context_for(stages->played);
    stages->loader = context_for(stages->loaded);
    stages->options.format = format;
    play_stage(stages->played, workload->size);
    return stages;
}

static void *start_stage_in_binary(const Workload *workload, const void *game) {
    (void)game;
    return start_stage_by_cairn(workload, CAIRN_FORMAT_BINARY);
}

static void *start_stage_in_text(const Workload *workload, const void *game) {
    (void)game;
    return start_stage_by_cairn(workload, CAIRN_FORMAT_TEXT);
}

static void *start_stage_in_json(const Workload *workload, const void *game) {
    (void)game;
    return start_stage_by_cairn(workload, CAIRN_FORMAT_JSON);
}

static size_t save_stage_by_cairn(void *opaque) {
    Stages *stages = opaque;
    cairn_error error;
    cairn_buffer_free(&stages->saved);
    require(cairn_save_memory(stages->saver, &stages->saved, STAGE_ROOT(stages->played), &stages->options,
                              &error),
            &error);
    return stages->saved.size;
}

static void *load_stage_by_cairn(void *opaque) {
    const Stages *stages = opaque;
    cairn_error error;
    require(cairn_load_memory(stages->loader, stages->saved.data, stages->saved.size,
                              STAGE_ROOT(stages->loaded), NULL, &error),
            &error);
    return stages->loaded;
}

static void discard_stage_by_cairn(void *opaque, void *loaded) {
    Stage *stage = loaded;
    cairn_error error;
    require(cairn_free(((const Stages *)opaque)->loader, STAGE_ROOT(stage), &error), &error);
}

#define STAGE_ENGINE(name, start) \
    { name, start, save_stage_by_cairn, load_stage_by_cairn, NULL, discard_stage_by_cairn, stop_stages }

static const Engine stage_by_hand = {
    HAND_WRITTEN, start_stage_by_hand,   save_stage_by_hand, load_stage_by_hand,
    NULL,         discard_stage_by_hand, stop_stages};
static const Engine stage_in_binary = STAGE_ENGINE(CAIRN_BINARY, start_stage_in_binary);
static const Engine stage_in_text = STAGE_ENGINE("Cairn text", start_stage_in_text);
static const Engine stage_in_json = STAGE_ENGINE("Cairn JSON", start_stage_in_json);

BENCH_WORKLOAD(sectors, .name = "sectors",
               .about = "a map of 29,700 sectors, lines and sides, with 640 thinkers", .size = USUAL_THINKERS,
               .rounds = 101, .generate = generate_stage, .digest = digest_stage, .release = release_stage)
BENCH_PEER("sectors", stage_by_hand)
BENCH_PEER("sectors", stage_in_binary)
BENCH_PEER("sectors", stage_in_text)
BENCH_PEER("sectors", stage_in_json)
