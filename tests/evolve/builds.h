/* Several builds of one game in one program: each is a context, and they meet only through saves. */
#ifndef TESTS_EVOLVE_BUILDS_H
#define TESTS_EVOLVE_BUILDS_H

#include "support/support.h"

/* What the contexts of new_build have warned of. */
extern cairn_error warnings[32];
extern size_t warning_count;

/* Both last until the test ends. `heap` may be NULL. */
cairn_context *new_build(counting_heap *heap);
cairn_buffer save_as(cairn_format format, cairn_context *build, cairn_root roots);
void end_builds(void);

/* Into memory that lasts until the test ends. `options` may be NULL. */
bool load_saved(cairn_context *build, cairn_buffer saved, cairn_root roots,
                const cairn_load_options *options);
cairn_buffer text_of(const char *text);

bool mentions(cairn_buffer saved, const char *text);

/* Options that gather a load's report, as a line of "kind type.property" for each change. */
extern char report[4096];
extern const cairn_load_options reporting;

#define EVOLVE_SUITE(name) TestSuite(name, .fini = end_builds, .timeout = TEST_TIMEOUT)

#endif
