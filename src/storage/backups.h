/* A slot's backups. The slot's file is copied and never moved, so there is no moment without one, and old
 * backups go only after the new save is durable, so a save that fails costs none. */
#ifndef CRN_STORAGE_BACKUPS_H
#define CRN_STORAGE_BACKUPS_H

#include "storage/folder.h"

/* The hashes of the files that were last found good, which saves decoding each again at every save. */
typedef struct crn_good_files {
    uint64_t hashes[32];
    size_t count; /* ever added; the oldest is overwritten */
} crn_good_files;

typedef struct crn_backups {
    const crn_folder *folder;
    crn_slot_name slot;
    crn_good_files *good_files;
    crn_slot_file made; /* has the number 0 unless crn_backups_make added a backup */
    bool made_is_good;
} crn_backups;

/* Before a save: keeps what the slot has now. */
bool crn_backups_make(crn_backups *backups, cairn_error *error);
/* After a save that failed. */
void crn_backups_undo(const crn_backups *backups);
/* After a durable save: removes what is older than the last good backup to be kept. */
bool crn_backups_trim(const crn_backups *backups, cairn_error *error);

#endif
