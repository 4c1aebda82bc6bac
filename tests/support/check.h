/* Assertions for the tests that have their own main(). */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <cairn/cairn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For calls that take `&error`. */
static cairn_error error;

static inline void check(bool holds, const char *condition, const char *file, int line) {
    if (holds)
        return;
    (void)fprintf(stderr, "%s:%d: %s does not hold (last error: %s)\n", file, line, condition, error.message);
    exit(1);
}

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

/* The whole file, in a block of exactly its size that the caller frees. */
static inline uint8_t *read_whole_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    check(file, "the file opens", path, 0);
    CHECK(fseek(file, 0, SEEK_END) == 0);
    *size = (size_t)ftell(file);
    uint8_t *bytes = (uint8_t *)malloc(*size ? *size : 1);
    CHECK(bytes && fseek(file, 0, SEEK_SET) == 0);
    CHECK(fread(bytes, 1, *size, file) == *size && fclose(file) == 0);
    return bytes;
}

#endif
