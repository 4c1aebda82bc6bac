/* When one save has progress that another must not take the place of. */
#ifndef CRN_STORAGE_CONFLICTS_H
#define CRN_STORAGE_CONFLICTS_H

#include "storage/ancestry.h"
#include "storage/names.h"

/* Whether `later` is `earlier`, or was played on from it. */
bool crn_descends_from(const cairn_slot *later, const cairn_slot *earlier);
bool crn_same_playthrough(const cairn_slot *first, const cairn_slot *second);

/* Whether `old` has progress that `save` lacks, and nobody is known to have chosen that. A player who goes
 * back to an earlier save on one device has. One whose two devices went separate ways has not. */
bool crn_is_contested(const cairn_slot *old, const cairn_slot *save);

/* Whether another device or a detour took `save` away from `old`, and not just the player of its own device.
 */
bool crn_has_unchosen_turn(const cairn_slot *save, const cairn_slot *old);

/* Whether the device that wrote `old` went on to `save`, perhaps after going back, with no other involved. */
bool crn_moved_on_alone(const cairn_slot *old, const cairn_slot *save);

/* The slot that a sync tool's copy, such as "hero.sync-conflict-20310517-083000-ABCDEFG", was made of. Any
 * other name gives itself. */
crn_span crn_original_name(const char *name);

#endif
