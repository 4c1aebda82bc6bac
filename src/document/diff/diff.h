/* Comparing two packages by their effective values, whatever their schemas.
 *
 * Objects pair up by given name, or else by serial. Dynamic lists and tables, whose serials mean nothing,
 * pair up when the comparison first finds them in the same place; they then wait on a stack, so a chain of
 * any length needs no recursion. On request every object goes by its place; see placing.h. */
#ifndef CRN_DIFF_DIFF_H
#define CRN_DIFF_DIFF_H

#include <cairn/document.h>

#include "package/tree/document.h"

/* For two captures with one schema and serials in the order of discovery. Puts the first differing path and
 * both values into `where`, which must be clear, with CAIRN_ERROR_CONFLICT; or else the error that stopped
 * it. Returns whether it filled `where`: it does not if every value is the same. */
bool crn_first_difference(const crn_package *a, const crn_package *b, cairn_error *where);

typedef enum crn_pairing_rule {
    CRN_PAIR_BY_IDENTITY,
    CRN_PAIR_EXACTLY, /* everything goes by serial and by position */
    CRN_PAIR_BY_PLACE
} crn_pairing_rule;

typedef struct crn_diff_side {
    struct crn_differ *differ;
    crn_document *document;
    uint32_t *partners; /* for each object, its index on the other side, or CRN_NONE */
    uint64_t *prints;   /* of anonymous objects, once known */
    crn_buffer text;
} crn_diff_side;

/* It must not move once open. Both documents report to one error. */
typedef struct crn_differ {
    crn_diff_side sides[2];
    /* Optional, and set after opening. */
    const char *prefix;
    const char *package; /* that is being compared */
    const cairn_document_options *options;
    bool stop_at_first;
    /* In place of crn_match_elements. The indices that it gives need not rise. */
    uint32_t *(*match_elements)(void *matcher, const crn_shape *element, const crn_value *before,
                                const crn_value *after);
    void *matcher;

    uint64_t count;              /* of differences so far */
    const char **paths;          /* for each anonymous object of the first side that has a partner */
    struct crn_placing *placing; /* NULL unless objects pair by place; then any may have a path */
    bool is_exact;
    bool same_schema;
    bool has_anonymous;
    bool bytes_tell; /* equal records with no archetype or anonymous object are equal values */
    crn_buffer path, message, pending;
    crn_arena arena;
} crn_differ;

static inline crn_model *crn_differ_model(const crn_differ *differ, int side) {
    return &differ->sides[side].document->model;
}

static inline const crn_package *crn_differ_package(const crn_differ *differ, int side) {
    return differ->sides[side].document->package;
}

/* Pairs the objects that are not anonymous. Close it whatever happens. */
bool crn_differ_open(crn_differ *differ, crn_document *before, crn_document *after, crn_pairing_rule pairing);
void crn_differ_close(crn_differ *differ);

/* Compares roots and objects, resetting both models as it goes. Returns false on a failure. */
bool crn_differ_run(crn_differ *differ);

/* Whether a pair of objects is known from its bytes alone to be the same. */
bool crn_records_agree(const crn_differ *differ, uint32_t before, uint32_t after);

/* Whether two anonymous objects, and all the anonymous ones that they reach, are the same. It spares the
 * trees in both models. */
bool crn_differ_same(crn_differ *differ, uint32_t before, uint32_t after);

#endif
