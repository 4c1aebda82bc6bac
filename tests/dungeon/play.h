/* Running the dungeon and the tool as a user does, in a folder of the test's own. */
#ifndef TESTS_DUNGEON_PLAY_H
#define TESTS_DUNGEON_PLAY_H

#include "support/support.h"

#include <stdlib.h>

/* Runs a shell command in the test's folder, with the programs on its PATH, and asserts its exit code.
 * Returns what it printed to both streams; the last four results stay valid. */
const char *shell(int exit_code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The dungeon, with slot NAME as NAME.cairn in the test's folder. */
#define DUNGEON "dungeon --saves . "

#define ASSERT_HAS(text, part) \
    do { \
        const char *whole = text; \
        cr_assert_not_null(strstr(whole, part), "\"%s\" lacks \"%s\"", whole, part); \
    } while (0)

void assert_prints(const char *expected, const char *output);

/* What the console's `get` gives for a number in a slot. */
long number_in(const char *slot, const char *path);

/* Copies the data files to the folder "content", for a test to change. */
void copy_data(void);

/* Replaces each `from` in a file of the test's folder, which must have one, as an editor would. */
void replace_in(const char *name, const char *from, const char *to);

/* The encodings in this build, then NULL. */
extern const char *const encodings[];

#endif
