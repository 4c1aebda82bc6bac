/* What reading JSON counts against the limits. The writer counts it too, so as not to make a file that cannot
 * be read. */
#ifndef CRN_JSON_COST_H
#define CRN_JSON_COST_H

#include <stdint.h>

/* Roughly what Jansson allocates, outside the host's allocator, so that the memory limit covers it. */
enum {
    CRN_JSON_OBJECT_COST = 256,
    CRN_JSON_ARRAY_COST = 128,
    CRN_JSON_SCALAR_COST = 64 /* and a string's length */
};

/* A little short of the depth at which Jansson stops, as it is usually built. */
#define CRN_JSON_SAFE_DEPTH 2000

/* A level of values can take three of JSON, and they may start inside other objects. */
static inline uint64_t crn_json_deepest(uint32_t depth_limit) {
    return 3 * (uint64_t)depth_limit + 64;
}

#endif
