/* Pairing objects by their places in the graph, for packages whose serials mean nothing to each other.
 *
 * The differ goes over the graph twice. The first pass reports nothing: it *offers* the references and lists
 * that it meets, and offers are settled best first, so that an owner's list pairs its elements before any
 * stray pointer to them can. The second pass compares the pairs that came of it. */
#ifndef CRN_DIFF_PLACING_H
#define CRN_DIFF_PLACING_H

#include "document/diff/diff.h"
#include "document/diff/survey.h"

typedef enum crn_offer_rank {
    CRN_OFFER_LIST,
    CRN_OFFER_CHAIN,
    CRN_OFFER_WEAK_LIST,
    CRN_OFFER_STRAY, /* a weak pointer, or one to what a list has */
    CRN_OFFER_RANKS
} crn_offer_rank;

/* A pair, or an object that a chain lacks on the other side. */
typedef struct crn_placed {
    uint32_t objects[2];
} crn_placed;

typedef enum crn_placement {
    CRN_STANDS_FREE,
    CRN_STANDS_IN_CHAIN, /* while its chain is being lined up */
    CRN_STANDS_DROPPED   /* its list or chain lacks it on the other side */
} crn_placement;

typedef struct crn_placing {
    crn_graph_survey surveys[2];
    uint8_t *standings[2];  /* crn_placement */
    uint32_t *counterparts; /* of the first side's types */
    crn_buffer offers[CRN_OFFER_RANKS];
    size_t settled[CRN_OFFER_RANKS]; /* how many of each */
    size_t sorted_lists;
    bool has_offered_names, has_offered_rest;
    crn_buffer order;   /* crn_placed */
    bool is_final;      /* the second pass has begun */
    crn_placed current; /* CRN_NONE while the roots are compared */
} crn_placing;

/* Sets the differ's `placing`. */
bool crn_placing_open(crn_differ *differ);
/* NULL is ignored. */
void crn_placing_close(crn_placing *placing);

/* Settles offers until `order` has an entry at `index`. False if there will be none. */
bool crn_placing_reach(crn_differ *differ, size_t index);

/* For the first pass, at the differ's path. The second returns false if the lists hold no whole objects. */
void crn_offer_targets(crn_differ *differ, const uint32_t targets[2], const crn_shape *shape);
bool crn_offer_lists(crn_differ *differ, const crn_shape *element, const crn_value *const lists[2]);

static inline bool crn_is_dropped(const crn_differ *differ, int side, uint32_t object) {
    return object != CRN_NONE && differ->placing->standings[side][object] == CRN_STANDS_DROPPED &&
           differ->sides[side].partners[object] == CRN_NONE;
}

/* The differ's path, if it is short enough to be a better name for an object than its own; else NULL. */
const char *crn_keep_short_path(crn_differ *differ);

#endif
