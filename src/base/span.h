/* Borrowed bytes, which are often a name. */
#ifndef CRN_BASE_SPAN_H
#define CRN_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

/* Not terminated. NULL data is a null string, which differs from an empty one. */
typedef struct crn_span {
    const uint8_t *data;
    size_t size;
} crn_span;

/* The arguments of "%.*s", cut to a length that suits a message. */
#define CRN_SHOW(span) \
    (int)((span).size < 100 ? (span).size : 100), ((span).data ? (const char *)(span).data : "")

CRN_SHARED_INLINE crn_span crn_span_of(const char *text) {
    return (crn_span){(const uint8_t *)text, text ? strlen(text) : 0};
}

CRN_SHARED_INLINE bool crn_span_equal(crn_span a, crn_span b) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a span with a size has data */
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

CRN_SHARED_INLINE bool crn_span_is(crn_span span, const char *text) {
    return crn_span_equal(span, crn_span_of(text));
}

#endif
