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

crn_slot_name crn_autosave_name(const char *timestamp, uint64_t sequence);

#endif
