/* A game that is saved, patched and started again. Each start is a new context. */
#ifndef TESTS_TABLES_PATCHING_H
#define TESTS_TABLES_PATCHING_H

#include <stdio.h>
#include <stdlib.h>

#include "support/support.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PATCH_SUITE(name) TestSuite(name, .init = restart, .fini = quit, .timeout = TEST_TIMEOUT)
#define FOR_EACH_FORMAT for (size_t tried = 0; use_format(tried); tried++)

extern cairn_context *context;
/* The messages of the last load, a line for each. */
extern char report[8192];
extern char warnings[2048];

void restart(void);
void restart_with(counting_heap *heap);
void quit(void);

/* Restarts the game and has it save in one of the encodings; false after the last. */
bool use_format(size_t index);

/* Each uses the test's one file. `options` may be NULL. */
void save(cairn_root roots);
bool load(cairn_root roots, const cairn_load_options *options);
const char *save_path(void);
/* Whether the file has this, when it is written as text. */
bool file_says(const char *text);

#define ASSERT_SAYS(lines, text) cr_assert_not_null(strstr(lines, text), "\"%s\" lacks \"%s\"", lines, text)

#endif
