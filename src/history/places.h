/* An object's place is its turn in a breadth-first reading of the graph, from 1. The digest gives places as
 * it meets references, and does not take the walk's order, which can depend on how memory is laid out. */
#ifndef CRN_HISTORY_PLACES_H
#define CRN_HISTORY_PLACES_H

#include "reflect/walk/walk.h"

typedef struct crn_places {
    crn_walk *walk;     /* with identities of its own, whose serials are indices of its objects plus one */
    uint32_t *by_index; /* 0 until the object has one */
    uint32_t *indices;  /* by place less one */
    uint32_t count;
    /* What the context calls the objects, for links. Each leads to an index. */
    bool has_names;
    crn_dictionary by_name;
    crn_map by_serial;
} crn_places;

/* For a walk that has been run. Close it whatever happens; all zero may be closed too. */
bool crn_places_open(crn_places *places, crn_walk *walk);
void crn_places_close(crn_places *places);

/* Gives the next place to an object that has none. */
CRN_INLINE uint32_t crn_place_of(crn_places *places, uint32_t serial_in_walk) {
    uint32_t *place = &places->by_index[serial_in_walk - 1];
    if (!*place) {
        places->indices[places->count] = serial_in_walk - 1;
        *place = ++places->count;
    }
    return *place;
}

/* The place of the object that cairn_find would give for a name, or 0. False if out of memory. */
bool crn_place_of_name(crn_places *places, crn_span name, uint32_t *place);

#endif
