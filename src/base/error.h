/* Filling in errors. Inside the library an error pointer is never NULL, and the first failure sticks. */
#ifndef CRN_BASE_ERROR_H
#define CRN_BASE_ERROR_H

#include <cairn/error.h>

#include "base/compiler.h"

static inline cairn_error *crn_error_clear(cairn_error *error) {
    error->code = CAIRN_OK;
    error->line = error->column = 0;
    error->offset = 0;
    error->file[0] = error->path[0] = error->reason[0] = error->message[0] = '\0';
    return error;
}

/* Starts a public function: returns `given`, or `spare` if the caller passed NULL, cleared. */
static inline cairn_error *crn_error_begin(cairn_error *given, cairn_error *spare) {
    return crn_error_clear(given ? given : spare);
}

CRN_COLD void crn_error_set(cairn_error *error, cairn_code code, const char *format, ...)
    CAIRN_I_PRINTF(3, 4);
CRN_COLD void crn_error_no_memory(cairn_error *error);

static inline bool crn_false(void) {
    return false;
}

/* Both are false, so that `return crn_fail(...)` ends a function. */
#define crn_fail(...) (crn_error_set(__VA_ARGS__), crn_false())
#define crn_fail_memory(error) (crn_error_no_memory(error), crn_false())

/* For a value that passes `limits.depth`. */
CRN_COLD void crn_error_too_deep(cairn_error *error, uint32_t limit);

static inline bool crn_fail_depth(cairn_error *error, uint32_t limit) {
    crn_error_too_deep(error, limit);
    return false;
}

/* Each adds a place to an error, unless it already has one of that sort. */
void crn_error_in_file(cairn_error *error, const char *file);
CRN_COLD void crn_error_at_line(cairn_error *error, uint32_t line, uint32_t column);
CRN_COLD void crn_error_at_offset(cairn_error *error, uint64_t offset);

/* Puts text before the path, so that callers can build it on their way out. A long path loses its middle. */
CRN_COLD void crn_error_prepend_path(cairn_error *error, const char *format, ...) CAIRN_I_PRINTF(2, 3);
CRN_COLD void crn_error_append_reason(cairn_error *error, const char *format, ...) CAIRN_I_PRINTF(2, 3);

#endif
