/* A folder of the test's own, in which it writes a game's files, describes them and builds the result. */
#ifndef TESTS_DESCRIBE_WORKSHOP_H
#define TESTS_DESCRIBE_WORKSHOP_H

#include "tool/shell.h"

#define DESCRIBE "cairn-describe game.h --type Game -o types.c"
#define DESCRIBE_DECIDED DESCRIBE " --decisions decisions.c"

static inline void put(const char *name, const char *text) {
    write_file(temp_path(name), text, strlen(text));
}

static inline const char *generated(void) {
    return expect(0, "", "cat types.c");
}

static inline void assert_has(const char *text, const char *part) {
    cr_assert_not_null(strstr(text, part), "%s\nlacks:\n%s", text, part);
}

static inline void assert_lacks(const char *text, const char *part) {
    cr_assert_null(strstr(text, part), "%s\nhas:\n%s", text, part);
}

/* Builds and runs main.c with the output, which must print `expected`. */
static inline void play(const char *expected) {
    expect(0, expected,
           COMPILER
           " -std=c11 -Wall -Wextra -Wpedantic -Werror -I\"$SOURCE/include\" main.c types.c " LIBRARIES
           " -o game && ./game");
}

#endif
