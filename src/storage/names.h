/* The names of slots, which must be safe as file names on every system that a save may travel to. */
#ifndef CRN_STORAGE_NAMES_H
#define CRN_STORAGE_NAMES_H

#include <cairn/storage.h>

#include "base/span.h"

typedef struct crn_slot_name {
    char text[CAIRN_SLOT_NAME_SIZE];
} crn_slot_name;

/* Why a name cannot be a slot's, to follow it in a sentence; NULL if it can. */
const char *crn_name_fault(crn_span name);

/* Checks and copies a name that the game gave, for which NULL is the quicksave. */
bool crn_slot_name_of(crn_slot_name *name, const char *given, cairn_error *error);

#define CRN_AUTOSAVE_PREFIX "autosave_"

/* With a `device`, which may be NULL, two that save in the same second get different names. */
crn_slot_name crn_autosave_name(const char *timestamp, uint64_t sequence, const char *device);

/* Whether rotation may take it. A copied or renamed autosave is the player's own, and so is a save that
 * merely has such a name. */
bool crn_is_rotated(const cairn_slot *slot);

#endif
