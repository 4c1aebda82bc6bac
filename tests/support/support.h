/* What many tests need. Each Criterion test runs in a process of its own. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <cairn/cairn.h>
#include <criterion/criterion.h>
#include <string.h>

/* Seconds, the same for every suite: when a later test is due sooner, Criterion 2.4 loses the earlier one's
 * timer and leaks it. */
#define TEST_TIMEOUT 550

/* For calls that take `&error`. */
extern cairn_error error;

#define ASSERT_OK(call) cr_assert(call, "%s", error.message)

#define ASSERT_FAILS(call, expected_code, text) \
    do { \
        cr_assert_not(call, "expected a failure that says: %s", text); \
        cr_assert_eq(error.code, expected_code, "%s: %s", cairn_code_text(error.code), error.message); \
        cr_assert_not_null(strstr(error.message, text), "\"%s\" lacks \"%s\"", error.message, text); \
    } while (0)

/* A path in a folder of this test's own, which is removed when it ends. The last eight results stay valid. */
const char *temp_path(const char *name);

/* The caller frees the result, which ends in a NUL. `size` may be NULL. */
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *bytes, size_t size);

/* Runs a shell command and returns its exit code. `output`, if not NULL, gets what it printed to both
 * streams, and stays valid until the next call. */
int run(const char **output, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* splitmix64. */
uint64_t next_random(uint64_t *state);

/* Counts blocks, and refuses the allocation whose number, from 1, is `fail_at`. */
typedef struct counting_heap {
    size_t calls;
    size_t fail_at;
    long live;
} counting_heap;

cairn_allocator counting_allocator(counting_heap *heap);

#endif
