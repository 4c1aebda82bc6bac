/* What pairing by place needs to know of each object beforehand: what it looks like, and how it is held.
 *
 * A *hop* is a pointer from an object to another of its family, in a property that never leads twice to one
 * object, such as `next`. Objects that hops join are a *chain*: a linked list or a ring. */
#ifndef CRN_DIFF_SURVEY_H
#define CRN_DIFF_SURVEY_H

#include "package/tree/document.h"

enum {
    CRN_SKETCH_SIZE = 64
};

typedef struct crn_chain_hop {
    uint64_t way; /* stands for the property, and is the same in both packages */
    uint32_t target;
    bool is_weak;
} crn_chain_hop;

typedef struct crn_surveyed {
    uint64_t print;                  /* of its type and values, whatever its references lead to */
    uint8_t sketch[CRN_SKETCH_SIZE]; /* a byte for each value, so that near misses can be told */
    uint32_t first_hop, hop_count;
    uint32_t ahead, behind; /* in its chain; CRN_NONE at an end */
    bool is_listed;         /* an element of a list refers to it */
    bool is_held;           /* that, or a root or an element of anything else */
    bool is_reachable;      /* from a root */
    bool has_refs;
} crn_surveyed;

typedef struct crn_graph_survey {
    crn_surveyed *objects;
    crn_buffer hops; /* crn_chain_hop */
} crn_graph_survey;

/* Surveys two packages together, so that both choose the same properties for their chains. The objects are
 * in `arena`. Free `hops` whatever happens. */
bool crn_survey_both(crn_graph_survey surveys[2], crn_document *const documents[2], crn_arena *arena);

static inline const crn_chain_hop *crn_hops_of(const crn_graph_survey *survey, uint32_t object) {
    return survey->hops.data ? CRN_ITEMS(&survey->hops, crn_chain_hop) + survey->objects[object].first_hop
                             : NULL;
}

/* Where an object's hop of that way leads, or CRN_NONE. */
uint32_t crn_follow_hop(const crn_graph_survey *survey, uint32_t object, uint64_t way);

#endif
