/* The evidence that chains.c goes by. */
#ifndef CRN_EVOLVE_CHAIN_LINKS_H
#define CRN_EVOLVE_CHAIN_LINKS_H

#include "package/evolve/chains.h"

/* A pointer to a node. */
typedef struct crn_node_pointer {
    uint32_t owner;         /* an object; a root if there is no shape */
    const crn_shape *shape; /* which stands for its property */
    crn_ref ref;
    uint32_t target;
} crn_node_pointer;

/* All that points at the nodes of one type. */
typedef struct crn_link_survey {
    crn_document *document;
    crn_arena *arena;
    uint32_t type;
    const uint32_t *routes;
    crn_buffer pointers; /* crn_node_pointer */
    uint32_t owner;      /* whose record is being read */
} crn_link_survey;

bool crn_survey_pointers(crn_link_survey *survey);

/* Whether a type has a pointer to its own kind. */
bool crn_can_be_chained(const crn_schema *schema, uint32_t type);

enum {
    CRN_MOST_LINKAGES = 4 /* of one type */
};

/* Gives their number, which is 0 after a failure. */
size_t crn_find_linkages(const crn_link_survey *survey, crn_linkage linkages[CRN_MOST_LINKAGES]);

bool crn_is_name_of_head(const char *name);
bool crn_is_name_of_tail(const char *name);

#endif
