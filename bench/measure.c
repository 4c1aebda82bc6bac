/* Clocks, the rounds of a measurement, and what workloads share. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "bench.h"

static double read_clock(clockid_t clock) {
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

double cpu_ms(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double wall_ms(void) {
    return read_clock(CLOCK_MONOTONIC);
}

static int compare_samples(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, compare_samples);
    return samples[count / 2];
}

void settle_heap(void) {
#ifdef __GLIBC__
    (void)malloc_trim(0);
#endif
}

void require(bool succeeded, const cairn_error *error) {
    if (succeeded)
        return;
    (void)fprintf(stderr, "%s\n", error->message);
    exit(1);
}

static void *checked(void *block) {
    if (!block) {
        (void)fputs("out of memory\n", stderr);
        exit(1);
    }
    return block;
}

void *allocate(size_t size) {
    return checked(malloc(size ? size : 1));
}

void *allocate_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

/* splitmix64. */
int32_t draw(uint64_t *dice, int32_t limit) {
    uint64_t mixed = *dice += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return (int32_t)((mixed ^ mixed >> 31) % (uint64_t)limit);
}

uint64_t mix_bytes(uint64_t digest, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes, size, digest);
}

/* glibc puts off merging small freed blocks until a large one is asked for. Without this, each engine would
 * pay for what the one before it has freed. */
static void merge_freed_blocks(void) {
    const size_t large = 4096;
    void *volatile block = allocate(large);
    free(block);
}

static Result take_turn(const Workload *workload, const Engine *engine, void *state, uint64_t digest) {
    const size_t batch = workload->batch ? workload->batch : 1;
    void **loaded = allocate(batch * sizeof *loaded);
    Result result = {0};
    merge_freed_blocks();
    double start = cpu_ms();
    for (size_t i = 0; i < batch; i++)
        result.bytes = engine->save(state);
    result.save_ms = (cpu_ms() - start) / (double)batch;

    if (!workload->batch)
        settle_heap();
    start = cpu_ms();
    for (size_t i = 0; i < batch; i++)
        loaded[i] = engine->load(state);
    result.load_ms = (cpu_ms() - start) / (double)batch;

    for (size_t i = 0; i < batch; i++) {
        cairn_error error;
        require((engine->digest ? engine->digest : workload->digest)(loaded[i]) == digest ||
                    cairn_refuse(&error, "%s: %s loaded a different game", workload->name, engine->name),
                &error);
    }

    start = cpu_ms();
    for (size_t i = 0; i < batch; i++)
        engine->discard(state, loaded[i]);
    result.free_ms = (cpu_ms() - start) / (double)batch;
    free(loaded);
    return result;
}

static Result median_result(const Result *turns, size_t count) {
    double *samples = allocate(3 * count * sizeof *samples);
    for (size_t i = 0; i < count; i++) {
        samples[i] = turns[i].save_ms;
        samples[count + i] = turns[i].load_ms;
        samples[2 * count + i] = turns[i].free_ms;
    }
    const Result result = {median(samples, count), median(samples + count, count),
                           median(samples + 2 * count, count), turns[0].bytes};
    free(samples);
    return result;
}

void measure(const Workload *workload, const void *game, const Engine *const *engines, size_t count,
             Result *results) {
    const size_t rounds = workload->rounds;
    const uint64_t digest = workload->digest(game);
    void **states = allocate(count * sizeof *states);
    Result *turns = allocate_zeroed(count * rounds, sizeof *turns);
    for (size_t e = 0; e < count; e++)
        states[e] = engines[e]->start(workload, game);
    for (size_t round = 0; round < rounds; round++)
        for (size_t e = 0; e < count; e++)
            turns[e * rounds + round] = take_turn(workload, engines[e], states[e], digest);
    for (size_t e = 0; e < count; e++) {
        results[e] = median_result(turns + e * rounds, rounds);
        engines[e]->stop(states[e]);
    }
    free(turns);
    free(states);
}
