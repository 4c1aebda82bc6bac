/* Converting one value from the type that it was saved with to another. These are the only rules: a load, a
 * merge, a migration and `compat` all apply them. A conversion either loses nothing, or fails. */
#ifndef CRN_SCHEMA_CONVERSION_H
#define CRN_SCHEMA_CONVERSION_H

#include <cairn/error.h>

#include "reflect/schema/matching.h"

/* A bool or a number is `word`: an integer sign-extended, and a float as its bits. Any other kind is `text`,
 * which may be null. So a null reference is a scalar too, and other references are not. */
typedef struct crn_scalar {
    crn_kind kind;
    uint64_t word;
    crn_span text;
} crn_scalar;

#define CRN_ANY_LENGTH SIZE_MAX

/* What a value has to fit in. */
typedef struct crn_destination {
    crn_kind kind;
    unsigned bits;         /* of an integer */
    size_t capacity;       /* of text, in bytes */
    bool is_terminated;    /* text cannot hold a NUL */
    const crn_enum *names; /* of an integer; may be NULL */
} crn_destination;

typedef struct crn_conversion {
    const crn_enum *saved_names; /* the enum that the value was saved with; may be NULL */
    crn_destination target;
    /* Optional: for each saved name its crn_enum_counterpart, worked out beforehand, or NULL. */
    const crn_enum_name *const *counterparts;
    bool any_case; /* of a name in text, which a person has typed */
} crn_conversion;

/* The enum of a shape, or NULL. */
static inline const crn_enum *crn_names_of(const crn_schema *schema, const crn_shape *shape) {
    return crn_is_integer(shape->kind) && shape->detail != CRN_NONE ? &schema->enums[shape->detail] : NULL;
}

/* All that a leaf of that shape can hold. */
crn_destination crn_destination_of(const crn_schema *schema, const crn_shape *shape);

/* Gives `value` the target's kind; for a dynamic target, the kind that it is held as: CRN_BOOL, CRN_I64,
 * CRN_F64, CRN_STRING, CRN_BYTES, or CRN_DYNAMIC for null. Text is borrowed from the value or from its enum.
 * Whether a key names something is the caller's to check. The error has no path, and its code is
 * CAIRN_ERROR_UNKNOWN for a name that the target lacks, CAIRN_ERROR_RANGE or CAIRN_ERROR_TYPE. */
bool crn_convert_scalar(const crn_conversion *conversion, crn_scalar *value, cairn_error *error);

/* Whether a reference that is not null can become a value of `kind`. */
static inline bool crn_reference_converts(crn_kind kind, bool is_interior) {
    return crn_is_reference(kind) || (kind == CRN_DYNAMIC && !is_interior);
}

/* Whether a sequence can fill another, given room. Names cannot become positions. */
static inline bool crn_sequence_converts(crn_kind from, crn_kind to) {
    return crn_is_sequence(from) && crn_is_sequence(to) && (from != CRN_MAP || to == CRN_MAP);
}

/* The nearest double to the word of a bool or a number. */
double crn_real_of(crn_kind kind, uint64_t word);

/* By its name, a former one or, if `any_case`, the one name that differs only in that. Otherwise NULL, and an
 * error with a suggestion. */
const crn_enum_name *crn_enum_need(const crn_enum *names, crn_span name, bool any_case, cairn_error *error);

#endif
