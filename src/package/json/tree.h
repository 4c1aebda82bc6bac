/* Parses JSON with Jansson, except for its numbers. Jansson refuses whole numbers beyond 64 bits, rounds an
 * f32 twice, and converts through the locale. So it is given a copy in which each number is a zero padded to
 * the same length, which keeps lines and columns, and each number node is then pointed at its own text. In
 * that copy, what dialect.h allows is masked too. */
#ifndef CRN_JSON_TREE_H
#define CRN_JSON_TREE_H

#include "package/image/image.h"

#ifdef CAIRN_WITH_JANSSON

#include <jansson.h>

typedef struct crn_json_tree {
    json_t *root; /* the caller releases it with json_decref */
    crn_span text;
    uint64_t depth;
} crn_json_tree;

/* When only the metadata is wanted of a file that Cairn wrote, the tree ends after it. */
bool crn_json_parse(crn_json_tree *tree, const crn_host *host, crn_input *input, cairn_error *error);

/* The text of a node for which json_is_integer is true, as it is for every number. Any spelling of an
 * infinity or a NaN gives "inf", "-inf" or "nan". */
crn_span crn_json_number(const crn_json_tree *tree, const json_t *node);
void crn_json_locate_number(const crn_json_tree *tree, const json_t *node, cairn_error *error);
/* Whether a number is written with no fraction or exponent. */
bool crn_json_is_whole(crn_span number);

/* A null span unless the node is a string. */
static inline crn_span crn_json_text(const json_t *node) {
    return (crn_span){(const uint8_t *)json_string_value(node), json_string_length(node)};
}

/* Fails with "expected WANTED, found ...". `node` may be NULL for one that is missing. */
bool crn_json_expected(const crn_json_tree *tree, const json_t *node, const char *wanted, cairn_error *error);

#endif
#endif
