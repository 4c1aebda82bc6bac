/* The harder cases. A row's name says what its columns hold where they are not a save, a
 * load and the file's size. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "games/pool_game.h"
#include "level/level.h"

enum {
    ROUNDS = 5
};

static const Recipe small = {.side = 50, .objects = 45};
static const Recipe medium = {.side = 256, .objects = 10000};
static const Recipe large = {.side = 1024, .objects = 1000000};
static const cairn_save_options binary = {.format = CAIRN_FORMAT_BINARY};

static void run_recipe(const char *name, Recipe recipe) {
    static const Workload workload = {
        .name = "L", .rounds = 3, .digest = digest_level, .type = cairn_type_of_Level};
    const Engine *const engines[] = {&cairn_binary, &cairn_text};
    Result results[2];
    Level *level = generate_level(recipe);
    measure(&workload, level, engines, 2, results);
    for (size_t e = 0; e < 2; e++) {
        char row[64];
        (void)snprintf(row, sizeof row, "L, %s: %s", name, engines[e]->name);
        print_row(row, results[e]);
    }
    free_level(level);
}

typedef struct Trial {
    cairn_save_options options;
    const char *path;    /* through a file, timed on the wall */
    bool fresh_contexts; /* for each round */
    cairn_type load_as;  /* another description of the same structs */
} Trial;

static Result run_trial(const Level *level, Trial trial) {
    double (*const now)(void) = trial.path ? wall_ms : cpu_ms;
    cairn_context *contexts[2] = {NULL, NULL};
    double samples[2][ROUNDS];
    cairn_buffer saved = {0};
    cairn_error error;
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < 2 && (!round || trial.fresh_contexts); i++) {
            cairn_context_destroy(contexts[i]);
            contexts[i] = cairn_context_create(NULL);
        }
        Level *loaded = NULL;
        cairn_root target = CAIRN_ROOT(Level, loaded);
        target.type = trial.load_as ? trial.load_as : target.type;
        cairn_buffer_free(&saved);
        settle_heap();
        double start = now();
        require(
            trial.path
                ? cairn_save_file(contexts[0], trial.path, CAIRN_ROOT(Level, level), &trial.options, &error)
                : cairn_save_memory(contexts[0], &saved, CAIRN_ROOT(Level, level), &trial.options, &error),
            &error);
        samples[0][round] = now() - start;
        start = now();
        require(trial.path ? cairn_load_file(contexts[1], trial.path, target, NULL, &error)
                           : cairn_load_memory(contexts[1], saved.data, saved.size, target, NULL, &error),
                &error);
        samples[1][round] = now() - start;
        require(digest_level(loaded) == digest_level(level) ||
                    cairn_refuse(&error, "a different level was loaded"),
                &error);
        require(cairn_free(contexts[1], target, &error), &error);
    }
    const Result result = {median(samples[0], ROUNDS), median(samples[1], ROUNDS), 0, saved.size};
    cairn_buffer_free(&saved);
    cairn_context_destroy(contexts[0]);
    cairn_context_destroy(contexts[1]);
    if (trial.path)
        (void)remove(trial.path);
    return result;
}

/* Counts the context's own memory. The loaded game has another allocator. */
typedef struct Meter {
    size_t now, peak;
} Meter;

static void *metered_allocate(void *user, size_t size) {
    Meter *meter = user;
    max_align_t *block = allocate(sizeof *block + size);
    memcpy(block, &size, sizeof size);
    meter->now += size;
    meter->peak = meter->now > meter->peak ? meter->now : meter->peak;
    return block + 1;
}

static void metered_release(void *user, void *block) {
    size_t size;
    memcpy(&size, (max_align_t *)block - 1, sizeof size);
    ((Meter *)user)->now -= size;
    free((max_align_t *)block - 1);
}

static void *game_allocate(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void run_memory(const Level *level) {
    Meter meters[2] = {{0, 0}, {0, 0}};
    cairn_context *contexts[2];
    for (size_t i = 0; i < 2; i++)
        contexts[i] = cairn_context_create(
            &(cairn_context_options){.allocator = {metered_allocate, metered_release, &meters[i]}});
    cairn_buffer saved;
    cairn_error error;
    Level *loaded = NULL;
    const cairn_allocator game = {game_allocate, NULL, NULL};
    require(cairn_save_memory(contexts[0], &saved, CAIRN_ROOT(Level, level), &binary, &error) &&
                cairn_load_memory(contexts[1], saved.data, saved.size, CAIRN_ROOT(Level, loaded),
                                  &(cairn_load_options){.allocator = &game}, &error),
            &error);
    print_row("L, peak memory of a save", (Result){.bytes = meters[0].peak});
    print_row("L, peak memory of a load", (Result){.bytes = meters[1].peak + saved.size});
    free_level(loaded);
    cairn_buffer_free(&saved);
    cairn_context_destroy(contexts[0]);
    cairn_context_destroy(contexts[1]);
}

/* What a background save does on the game's thread, with that many other levels carried as bytes. */
static Result run_capture(const Level *level, size_t other_levels) {
    cairn_error error;
    cairn_context *context = cairn_context_create(NULL);
    cairn_image *image = cairn_image_create(context, &error);
    for (size_t i = 0; i < other_levels; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "level%zu", i);
        Level *other = generate_level(medium);
        require(cairn_capture(context, image, CAIRN_ROOT(Level, other),
                              &(cairn_save_options){.package = name}, &error) &&
                    cairn_free(context, CAIRN_ROOT(Level, other), &error),
                &error);
    }
    double samples[3 * ROUNDS];
    for (size_t round = 0; round < 3 * ROUNDS; round++) {
        const double start = cpu_ms();
        cairn_image *snapshot = cairn_image_copy(image, &error);
        require(snapshot && cairn_capture(context, snapshot, CAIRN_ROOT(Level, level), NULL, &error), &error);
        samples[round] = cpu_ms() - start;
        cairn_image_destroy(snapshot);
    }
    cairn_image_destroy(image);
    cairn_context_destroy(context);
    return (Result){.save_ms = median(samples, 3 * ROUNDS)};
}

static Result run_pool_game(size_t cells, size_t interior_references) {
    cairn_context *context = cairn_context_create(NULL);
    double samples[2][ROUNDS];
    cairn_buffer saved = {0};
    cairn_error error;
    pool_game_generate(cells, interior_references, 42);
    const uint64_t digest = pool_game_digest();
    for (size_t round = 0; round < ROUNDS; round++) {
        cairn_buffer_free(&saved);
        double start = cpu_ms();
        require(cairn_save_memory(context, &saved, pool_game_roots(), &binary, &error), &error);
        samples[0][round] = cpu_ms() - start;
        pool_game_free();
        settle_heap();
        start = cpu_ms();
        require(cairn_load_memory(context, saved.data, saved.size, pool_game_roots(), NULL, &error), &error);
        samples[1][round] = cpu_ms() - start;
        require(pool_game_digest() == digest || cairn_refuse(&error, "a different game was loaded"), &error);
    }
    const Result result = {median(samples[0], ROUNDS), median(samples[1], ROUNDS), 0, saved.size};
    pool_game_free();
    cairn_buffer_free(&saved);
    cairn_context_destroy(context);
    return result;
}

static void run_large(void) {
    Level *level = generate_level(large);
    print_row("L, the plain workload", run_trial(level, (Trial){.options = binary}));
    print_row("L, loaded with a changed schema",
              run_trial(level, (Trial){.options = binary, .load_as = CAIRN_TYPE_OF(LaterLevel)}));
    print_row("L, zstd at level 1",
              run_trial(level, (Trial){.options = {.format = CAIRN_FORMAT_BINARY, .compression = 1}}));
    print_row("L, the first call on a new context",
              run_trial(level, (Trial){.options = binary, .fresh_contexts = true}));
    print_row("L, to a file, with its sync (wall time)",
              run_trial(level, (Trial){.options = binary, .path = "build/bench/level.cairn"}));
    print_row("L, text to a file, with its sync (wall time)",
              run_trial(level, (Trial){.path = "build/bench/level.cairn"}));
    print_row("L, the capture alone", run_capture(level, 0));
    run_memory(level);
    free_level(level);
}

static void run_cases(void) {
    print_heading("cases", "binary, unless a row says otherwise");
    Level *level = generate_level(small);
    print_row("S, the first call on a new context",
              run_trial(level, (Trial){.options = binary, .fresh_contexts = true}));
    print_row("S, to a file, with its sync (wall time)",
              run_trial(level, (Trial){.options = binary, .path = "build/bench/level.cairn"}));
    free_level(level);
    level = generate_level(medium);
    print_row("M, the capture alone", run_capture(level, 0));
    print_row("M, the capture, beside 49 unloaded levels", run_capture(level, 49));
    free_level(level);
    run_large();
    run_recipe("every property changed", (Recipe){large.side, large.objects, .changes_everything = true});
    run_recipe("long strings", (Recipe){large.side, large.objects, .long_names = true});
    run_recipe("noisy tiles", (Recipe){large.side, large.objects, .noisy_tiles = true});
    print_row("120,000 cells that own arrays and item piles", run_pool_game(120000, 1000));
    print_row("1.2 million such cells", run_pool_game(1200000, 1000));
    print_row("100,000 references into arrays", run_pool_game(10000, 100000));
    print_row("a million such references", run_pool_game(10000, 1000000));
}

BENCH_REPORT(cases, "harder cases: files, first calls, changed types, captures and memory", run_cases)
