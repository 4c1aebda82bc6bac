/* Every way of writing a file that this build has. */
#ifndef TESTS_LOADABLE_FORMATS_H
#define TESTS_LOADABLE_FORMATS_H

#include "support/support.h"

extern const cairn_save_options formats[];
extern const size_t format_count;

/* Saves `from` and, if that succeeds, requires that it loads into `to`. Returns whether it was saved. */
bool save_then_load(cairn_context *context, cairn_root from, cairn_root to,
                    const cairn_save_options *options);

#endif
