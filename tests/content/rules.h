/* Giving rules for missing content, and asking what is missing. */
#ifndef TESTS_CONTENT_RULES_H
#define TESTS_CONTENT_RULES_H

#include "tables/patching.h"

void if_missing(const char *set, const char *name, cairn_remedy remedy, const char *replacement);
void stand_in(const char *set, const char *replacement);

/* What the test's file lacks, as `set:name` for each, with a `!` after those that have no remedy. */
const char *missing_in_file(cairn_root roots);

#endif
