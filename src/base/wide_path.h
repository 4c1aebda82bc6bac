/* UTF-8 paths as Windows takes them. */
#ifndef CRN_BASE_WIDE_PATH_H
#define CRN_BASE_WIDE_PATH_H

#include <stddef.h>

#define CRN_WIDE_PATH_SIZE 2048

typedef struct crn_wide_path {
    wchar_t text[CRN_WIDE_PATH_SIZE];
} crn_wide_path;

/* Converts `path` and appends `suffix`. Returns 0 or an errno value. */
int crn_widen_path(crn_wide_path *wide, const char *path, const wchar_t *suffix);

#endif
