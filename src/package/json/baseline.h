/* What the writer and the reader must agree on. JSON shows a value that its record omits, so that a query
 * finds it, and the reader omits again whatever equals its baseline. Both follow the baseline from here. */
#ifndef CRN_JSON_BASELINE_H
#define CRN_JSON_BASELINE_H

#include "package/image/values.h"

typedef enum crn_json_origin {
    CRN_JSON_UNKNOWN, /* the package's types alone do not tell, so nothing is shown or omitted */
    CRN_JSON_FRESH,   /* as an element of a list starts */
    CRN_JSON_RECORDED /* part of a type's defaults */
} crn_json_origin;

typedef struct crn_json_baseline {
    crn_json_origin origin;
    crn_span bytes; /* null for zero */
} crn_json_baseline;

static inline crn_json_baseline crn_json_baseline_of(crn_json_origin origin) {
    return (crn_json_baseline){origin, {NULL, 0}};
}

/* Gives the baseline of each member of a struct or array. Ask for all of them, in order. */
typedef struct crn_json_members {
    const crn_schema *schema;
    crn_json_origin origin;
    crn_reader reader;
    const uint8_t *mask;
    size_t entries_left;
    uint64_t entry;
} crn_json_members;

crn_json_members crn_json_fields_of(const crn_schema *schema, const crn_type *type, crn_json_baseline whole);
crn_json_baseline crn_json_next_field(crn_json_members *members, const crn_type *type, uint32_t index);
crn_json_members crn_json_elements_of(const crn_schema *schema, crn_json_baseline whole);
crn_json_baseline crn_json_next_element(crn_json_members *members, const crn_shape *element, uint64_t index);
/* The same for every element of a map. */
crn_json_baseline crn_json_map_baseline(crn_json_baseline whole);

/* Whether a value is shown when omitted. `flags` are its field's, or 0 for an element. */
static inline bool crn_json_can_imply(const crn_shape *shape, uint32_t flags, crn_json_baseline baseline) {
    return baseline.origin != CRN_JSON_UNKNOWN && !flags && shape->kind <= CRN_ARRAY;
}

/* The encoded value that changes nothing, for a shape that can be implied and is not a struct. */
crn_span crn_json_implied(const crn_shape *shape, crn_json_baseline baseline);
bool crn_json_is_implied(const crn_shape *shape, crn_json_baseline baseline, crn_span value);

/* Takes one value that is known to be well formed. */
crn_span crn_json_take_value(const crn_schema *schema, crn_reader *reader, const crn_shape *shape);

#endif
