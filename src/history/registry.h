/* The histories of a context, for the debug command to find. Either side may be destroyed first. */
#ifndef CRN_HISTORY_REGISTRY_H
#define CRN_HISTORY_REGISTRY_H

#include <cairn/history.h>

#include "reflect/types/closure.h"

/* A history's entry. All zero is one that is not listed. */
typedef struct crn_listing {
    cairn_history *history;
    cairn_root roots; /* one flat group */
    struct crn_listing *next;
    struct crn_listing **link; /* what points at it */
} crn_listing;

/* Does nothing if it is listed. False if out of memory. */
bool crn_list_history(cairn_context *context, crn_listing *listing);
void crn_unlist_history(crn_listing *listing);

/* The newest history that has one of these roots, or NULL. */
cairn_history *crn_find_history(const cairn_context *context, const crn_roots *roots);

#endif
