/* What becomes of a slot's file when a save replaces it. It is copied and not moved, so there is no moment
 * without one, and older files go only after the new save is durable, so a save that fails costs none. */
#ifndef CRN_STORAGE_BACKUPS_H
#define CRN_STORAGE_BACKUPS_H

#include "storage/condition.h"

/* What a storage has learned of its folder, whichever game is in progress. */
typedef struct crn_history {
    crn_ancestry loaded;       /* the saves that it has loaded lately, and their ancestors */
    crn_slot_name passed_over; /* the slot that a backup last stood in for, or empty */
    uint64_t highest_sequence; /* that it has loaded or saved */
    bool is_synced;
    crn_verdicts verdicts;
} crn_history;

typedef enum crn_keeping {
    CRN_KEPT_NOTHING,
    CRN_KEPT_BY_COPYING,
    CRN_KEPT_BY_RENAMING
} crn_keeping;

typedef struct crn_backups {
    crn_file_examiner examiner;
    const crn_history *history;
    crn_slot_name slot;
    const cairn_slot *save;   /* that is being made */
    const cairn_slot *listed; /* the slot as it was listed, with its conflicts; may be NULL */
    bool deletes_nothing;

    /* What crn_backups_make found and did. */
    crn_condition found;
    crn_ancestry given_up; /* of the old file, if it is sound and the player chose to save over it */
    crn_keeping keeping;
    crn_slot_file made;
} crn_backups;

/* Before a save: keeps what the slot has now, as a backup or as a conflict. */
bool crn_backups_make(crn_backups *backups, cairn_error *error);
/* After a save that failed. */
void crn_backups_undo(const crn_backups *backups);
/* After a durable save: removes the copies that it supersedes, and what is older than the last good backup to
 * be kept. With `deletes_nothing` those copies become backups. */
void crn_backups_trim(const crn_backups *backups, cairn_error *error);

#endif
