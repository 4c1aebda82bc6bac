/* What every shape must survive. */
#ifndef TESTS_SHAPES_HARNESS_H
#define TESTS_SHAPES_HARNESS_H

#include <stdlib.h>

#include "support/support.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SUITE(name) TestSuite(name, .init = open_context, .fini = close_context, .timeout = TEST_TIMEOUT)

/* Each test's own. */
extern cairn_context *context;
void open_context(void);
void close_context(void);

void *copy_of(const void *bytes, size_t size);
/* A block from malloc with these elements. */
#define NEW(T, ...) ((T *)copy_of((T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__})))

typedef struct shape {
    cairn_type type;
    size_t size;
    void (*build)(void *object); /* fills a zeroed one, with blocks from malloc */
    void (*check)(void *object); /* asserts that it has what `build` gives */
    /* A path from the object, what it prints, and another value for it. */
    const char *path;
    const char *printed;
    const char *other;
    bool is_global; /* part of its state is outside the object, so there cannot be two */
} shape;

/* Puts a shape through each encoding, conversions between them, clone, compare, free, patch, a load by other
 * types than saved it, path access, and a failure of each allocation. */
void exercise(const shape *subject);

#define EXERCISE(T, ...) exercise(&(shape){.type = CAIRN_TYPE_OF(T), .size = sizeof(T), .build = __VA_ARGS__})

/* The caller frees the results. */
cairn_buffer saved_as(cairn_root roots, cairn_format format);
bool load_buffer(cairn_buffer saved, cairn_root roots, const cairn_load_options *options);
/* Saves `from` and loads it into `to`. Either may have options. */
bool transfer(cairn_root from, const cairn_save_options *saving, cairn_root to,
              const cairn_load_options *loading);
/* Loads the text of `from` with its first `old` replaced, as if someone had edited the file. */
bool load_edited(cairn_root from, const char *old, const char *replacement, cairn_root to);
/* Saves into a file that exists, and asserts that the file is unchanged if the save fails. */
bool save_over_file(cairn_root roots, const cairn_save_options *options);

#endif
