/* Which values may be set without making the game's structs unsafe to walk. */
#ifndef CRN_INSPECT_WRITABLE_H
#define CRN_INSPECT_WRITABLE_H

#include "reflect/inspect/cursor.h"

bool crn_check_writable(const crn_inspector *inspector, const crn_cursor *cursor);

/* Puts `replacement` in the value's place for a moment, and refuses it if a callback of a struct around the
 * value then gives another subtype, arm or length. `spare` has room for one value. */
bool crn_check_callbacks(const crn_inspector *inspector, const crn_cursor *cursor, const uint8_t *replacement,
                         uint8_t *spare);

#endif
