/* Runs shell commands in the test's folder, which has a copy of the cave, with the programs on the path. */
#ifndef TESTS_TOOL_SHELL_H
#define TESTS_TOOL_SHELL_H

#include "support/support.h"

/* `commands` must exit with `status`, and print `expected` among other things. Returns all that it printed.
 */
static inline const char *expect(int status, const char *expected, const char *commands) {
    const char *output = "";
    const int actual = run(&output,
                           "cd '%s'; export PATH='" PROGRAM_DIR "':\"$PATH\" SOURCE='" SOURCE_DIR
                           "' TERM=xterm; unset NO_COLOR; "
                           "[ -e cave ] || cp \"$SOURCE/tests/tool/cave.cairn\" cave; %s",
                           temp_path(""), commands);
    cr_assert(actual == status && strstr(output, expected),
              "%s\nexited with %d and printed:\n%s\nexpected %d and:\n%s", commands, actual, output, status,
              expected);
    return output;
}

static inline void need_program(const char *name) {
    if (run(NULL, "command -v %s", name) != 0)
        cr_skip_test("%s is not installed", name);
}

#endif
