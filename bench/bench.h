/* The frame of the benchmark. A file anywhere in this folder adds to it with one of three macros:
 *
 *   BENCH_WORKLOAD(pool, ...)    a game's state, which every engine saves, loads and frees in turn
 *   BENCH_PEER("pool", engine)   one more engine for a workload
 *   BENCH_REPORT(cases, ...)     a function that measures something else, and prints its own table
 *
 * caves/caves.c is an example. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <cairn/cairn.h>
#include <string.h>

CAIRN_BEGIN_C

typedef struct Workload Workload;

/* A way to save a workload. Only `save`, `load` and `discard` are timed. */
typedef struct Engine {
    const char *name;
    void *(*start)(const Workload *workload, const void *game); /* may build its own form of the game */
    size_t (*save)(void *state);                                /* into memory; returns the bytes */
    void *(*load)(void *state);                                 /* what was last saved, as a new game */
    uint64_t (*digest)(const void *loaded);                     /* NULL if the workload's own applies */
    void (*discard)(void *state, void *loaded);
    void (*stop)(void *state);
} Engine;

/* The engines that the summary compares. A workload that cannot use the usual ones adds peers of these
 * names. */
#define HAND_WRITTEN "hand-written"
#define CAIRN_BINARY "Cairn binary"

extern const Engine hand_written, cairn_binary, cairn_text, cairn_json;

struct Workload {
    const char *name; /* on the command line */
    const char *about;
    const char *peers_of; /* another workload, whose peers serve this one too; may be NULL */
    size_t size;          /* for `generate`, which gets ten times as much under --tenfold */
    size_t rounds;
    /* If it is set, a turn is that many repeats on a warm heap, for a game too small to time otherwise. */
    size_t batch;
    void *(*generate)(size_t size);
    uint64_t (*digest)(const void *game); /* covers every value, and where each pointer leads */
    void (*release)(void *game);
    /* Cairn's three encodings run if this, the type of the root, is set. */
    cairn_type type;
    void (*prepare)(cairn_context *context); /* for each new context; may be NULL */
    /* The hand-written engine runs if these are set. */
    size_t (*room)(const void *game); /* enough bytes for `save` */
    size_t (*save)(const void *game, uint8_t *out);
    void *(*load)(const uint8_t *in);
};

typedef struct Report {
    const char *name;
    const char *about;
    void (*run)(void);
} Report;

void add_workload(const Workload *workload);
void add_peer(const char *workload, const Engine *engine);
void add_report(const Report *report);

#define BENCH_AT_START(label) __attribute__((constructor)) static void add_##label(void)
#define BENCH_WORKLOAD(label, ...) \
    BENCH_AT_START(label) { \
        static const Workload workload = {__VA_ARGS__}; \
        add_workload(&workload); \
    }
#define BENCH_PEER(workload, engine) \
    BENCH_AT_START(engine) { \
        add_peer(workload, &(engine)); \
    }
#define BENCH_REPORT(label, about, run) \
    BENCH_AT_START(label) { \
        static const Report report = {#label, about, run}; \
        add_report(&report); \
    }

/* What is 0 was not measured. */
typedef struct Result {
    double save_ms, load_ms, free_ms;
    size_t bytes;
} Result;

/* Medians of the workload's rounds, in which the engines take turns. Exits if a loaded game differs. */
void measure(const Workload *workload, const void *game, const Engine *const *engines, size_t count,
             Result *results);

/* Markdown, or CSV if the command line asks for it. */
extern bool prints_csv;
void print_heading(const char *name, const char *about);
void print_row(const char *name, Result result);

typedef struct Multiples {
    double save, load, free, bytes;
} Multiples;

Multiples divide(Result result, Result unit);
void print_multiples_heading(const char *title);
void print_multiples_row(const char *name, Multiples multiples);

/* The process's CPU time, and the time on the wall. */
double cpu_ms(void);
double wall_ms(void);
double median(double *samples, size_t count);

/* Gives free memory back to the system, so that a load pays for fresh pages as it would in a new process. */
void settle_heap(void);

/* Exits with the error's message unless `succeeded`. */
void require(bool succeeded, const cairn_error *error);

/* Both exit if there is no memory. */
void *allocate(size_t size);
void *allocate_zeroed(size_t count, size_t size);

/* The same numbers on every machine, from a state that the caller seeds. `draw` is below its limit. */
int32_t draw(uint64_t *dice, int32_t limit);

uint64_t mix_bytes(uint64_t digest, const void *bytes, size_t size);

/* For digests and hand-written code, on variables called `digest`, `out` and `in`. */
#define MIX(value) digest = mix_bytes(digest, &(value), sizeof(value));
#define MIX_TEXT(text) digest = mix_bytes(digest, text, strlen(text));
#define PUT(value) out = (uint8_t *)memcpy(out, &(value), sizeof(value)) + sizeof(value);
#define TAKE(value) in = take_bytes(in, &(value), sizeof(value));

static inline const uint8_t *take_bytes(const uint8_t *in, void *value, size_t size) {
    memcpy(value, in, size);
    return in + size;
}

CAIRN_END_C

#endif
