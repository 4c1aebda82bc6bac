/* What games write in and around their JSON that the standard does not allow. */
#ifndef CRN_JSON_DIALECT_H
#define CRN_JSON_DIALECT_H

#include "base/span.h"

/* Where the next token starts, after any white space and comments. */
size_t crn_json_skip_gap(crn_span text, size_t at);

/* Where the JSON starts, after comments and a version line. The text has no byte order mark. */
size_t crn_json_start(crn_span text);
/* Where it must have ended, before the NUL of a C string. */
size_t crn_json_end(crn_span text);

/* The length of the infinity or NaN that is at `at`, or 0. `plain` gets "inf", "-inf" or "nan". */
size_t crn_json_special_number(crn_span text, size_t at, crn_span *plain);

static inline bool crn_json_is_space(uint8_t byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

#endif
