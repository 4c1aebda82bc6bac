/* What a save leaves out because a load could not take it: the entries of maps whose keys are gone, and the
 * members that a struct loses with a pointer. While a context has omissions, views of maps lack those
 * entries, so the walk, the paths of pointers and the records all agree. */
#ifndef CRN_TYPES_OMISSIONS_H
#define CRN_TYPES_OMISSIONS_H

#include "reflect/types/class.h"

struct crn_view;

typedef struct crn_omissions {
    crn_map entries;  /* by address */
    crn_map listings; /* from the address of a map's first entry to a list of those that remain */
    crn_map members;  /* from a struct's address to a chain of crn_omitted_members */
    crn_arena arena;
} crn_omissions;

typedef struct crn_omitted_members {
    const struct crn_omitted_members *older;
    const crn_class *type;
    bool left_out[]; /* by member */
} crn_omitted_members;

static inline bool crn_has_keys(const crn_node *node) {
    return node->container ? node->container->stage != NULL : crn_is_stb_map(node) && !node->is_fallback;
}

/* For a member of such a map's entries. All of a set's element is its key. */
static inline bool crn_is_in_key(const crn_node *map, const crn_member *member) {
    if (map->container)
        return member->owner->function || member == member->owner->members;
    return member->offset < map->count;
}

/* Narrows a view of any sequence to what remains of it. */
bool crn_omit_entries(crn_omissions *omissions, struct crn_view *view, cairn_error *error);

/* The newest list for one struct, or `usual` if it has none. `omissions` may be NULL. */
const bool *crn_omitted_members_of(const crn_omissions *omissions, const crn_class *type, const void *value,
                                   const bool *usual);
/* Adds a list that starts as a copy of `earlier`, which may be NULL. NULL if out of memory. */
bool *crn_omit_members(crn_omissions *omissions, const crn_class *type, const void *value,
                       const bool *earlier);

#endif
