#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "engine.h"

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

enum {
    LARGEST_BATCH = 50
};

static Result take_turn(const Engine *engine, void *state, size_t batch, uint64_t digest) {
    void *loaded[LARGEST_BATCH];
    Result result = {0};
    double start = cpu_ms();
    for (size_t i = 0; i < batch; i++)
        result.bytes = engine->save(state);
    result.save_ms = (cpu_ms() - start) / (double)batch;
    start = cpu_ms();
    for (size_t i = 0; i < batch; i++)
        loaded[i] = engine->load(state);
    result.load_ms = (cpu_ms() - start) / (double)batch;
    for (size_t i = 0; i < batch; i++) {
        cairn_error error;
        require(engine->digest(loaded[i]) == digest ||
                    cairn_refuse(&error, "%s loaded a different level", engine->name),
                &error);
        engine->discard(state, loaded[i]);
    }
    return result;
}

void measure(const Engine *const *engines, size_t count, const Level *level, size_t rounds, Result *results) {
    /* A small level is too quick for the clock, so it is timed in batches. */
    const size_t batch = level->creature_count < 1000 ? LARGEST_BATCH : 1;
    const uint64_t digest = digest_level(level);
    void **states = allocate(count * sizeof *states);
    double *samples = allocate(2 * count * rounds * sizeof *samples);
    for (size_t e = 0; e < count; e++)
        states[e] = engines[e]->start(level);
    for (size_t round = 0; round < rounds; round++) {
        for (size_t e = 0; e < count; e++) {
            if (level->creature_count > 100000)
                settle_heap();
            results[e] = take_turn(engines[e], states[e], batch, digest);
            samples[2 * e * rounds + round] = results[e].save_ms;
            samples[(2 * e + 1) * rounds + round] = results[e].load_ms;
        }
    }
    for (size_t e = 0; e < count; e++) {
        results[e].save_ms = median(samples + 2 * e * rounds, rounds);
        results[e].load_ms = median(samples + (2 * e + 1) * rounds, rounds);
        engines[e]->stop(states[e]);
    }
    free(samples);
    free(states);
}

void print_row(bool csv, const char *engine, const char *size, Result result) {
    printf(csv ? "%s,%s,%.6f,%.6f,%zu\n" : "%-30s %-5s %12.4f %12.4f %12zu\n", engine, size, result.save_ms,
           result.load_ms, result.bytes);
    (void)fflush(stdout);
}
