/* A way to save and load the workload, and how it is timed. */
#ifndef BENCH_ENGINE_H
#define BENCH_ENGINE_H

#include "workload.h"

CAIRN_BEGIN_C

/* Only `save` and `load` are timed. */
typedef struct Engine {
    const char *name;
    void *(*start)(const Level *level); /* builds the engine's own form of the level */
    size_t (*save)(void *state);        /* into memory; returns the bytes */
    void *(*load)(void *state);         /* what was last saved, as separately allocated objects */
    uint64_t (*digest)(const void *loaded);
    void (*discard)(void *state, void *loaded);
    void (*stop)(void *state);
} Engine;

extern const Engine cairn_binary, cairn_text, cereal_binary, cereal_json, boost_binary, boost_text,
    hand_written;

typedef struct Result {
    double save_ms, load_ms;
    size_t bytes;
} Result;

/* Medians of `rounds` rounds in which the engines take turns. Exits if a loaded level differs. */
void measure(const Engine *const *engines, size_t count, const Level *level, size_t rounds, Result *results);

/* The process's CPU time, and the time on the wall. */
double cpu_ms(void);
double wall_ms(void);
double median(double *samples, size_t count);
/* Lets each measurement start from a heap that the last one has not scrambled. */
void settle_heap(void);

/* Exits with the error's message unless `succeeded`. */
void require(bool succeeded, const cairn_error *error);

void print_row(bool csv, const char *engine, const char *size, Result result);
void run_cases(bool csv);

CAIRN_END_C

#endif
