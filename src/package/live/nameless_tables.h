/* A nameless table goes by position, and its length is the only sign that a patch may have moved its rows. So
 * a file states that length, and a load tells the game when it has changed. */
#ifndef CRN_LIVE_NAMELESS_TABLES_H
#define CRN_LIVE_NAMELESS_TABLES_H

#include "package/live/adaptations.h"
#include "reflect/types/closure.h"

/* Empties the schema's bytes if it has changed a fact. False if out of memory. */
bool crn_state_table_lengths(const cairn_context *context, crn_closure *closure);

/* False if out of memory. */
bool crn_note_table_lengths(const cairn_context *context, const crn_schema *file,
                            crn_adaptations *adaptations);

#endif
