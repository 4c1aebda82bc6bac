/* The save folder and the names of the files in it:
 *
 *   SLOT.cairn           the slot
 *   SLOT.cairn.N.bak     its backups; N only rises, so making one renames no other
 *   SLOT.cairn.damaged   the last file that was saved over while it was damaged or edited
 *   any of these + .XXXXXXXX.tmp   a file that is being written, or was when its process died
 *
 * Whatever changes the folder holds its lock. Readers need none, since files only ever appear whole. */
#ifndef CRN_STORAGE_FOLDER_H
#define CRN_STORAGE_FOLDER_H

#include "base/buffer.h"
#include "base/system.h"
#include "storage/names.h"
#include "storage/settings.h"

/* In the order in which a slot's files are listed. */
typedef enum crn_file_role {
    CRN_FILE_SLOT,
    CRN_FILE_BACKUP,
    CRN_FILE_DAMAGED
} crn_file_role;

typedef struct crn_slot_file {
    crn_slot_name slot;
    crn_file_role role;
    uint64_t number; /* of a backup */
} crn_slot_file;

/* One slot's files: its own if it is there, its backups from the newest, and its damaged one. */
typedef struct crn_slot_files {
    const crn_slot_file *files;
    size_t count;
} crn_slot_files;

typedef struct crn_path {
    char text[CAIRN_PATH_SIZE + CAIRN_SLOT_NAME_SIZE + 64];
} crn_path;

/* One thread's look at the folder. */
typedef struct crn_folder {
    const crn_settings *settings;
    cairn_context *context; /* private */
    crn_buffer files;       /* each crn_slot_file that was there at the opening, by slot */
    crn_folder_lock lock;
    bool is_locked;
} crn_folder;

typedef enum crn_folder_use {
    CRN_FOLDER_READ_ONE, /* lists nothing */
    CRN_FOLDER_READ,
    CRN_FOLDER_CHANGE, /* takes the lock, and removes what dead processes left */
    CRN_FOLDER_SAVE    /* makes the folder too */
} crn_folder_use;

/* A missing folder is an empty one. Follow it with crn_folder_close whatever happens. */
bool crn_folder_open(crn_folder *folder, const crn_settings *settings, crn_folder_use use,
                     cairn_error *error);
void crn_folder_close(crn_folder *folder);

crn_slot_files crn_files_of_slot(const crn_folder *folder, const crn_slot_name *slot);
/* Those of the slot whose first file is at `index` in `files`. */
crn_slot_files crn_files_from(const crn_folder *folder, size_t index);

static inline bool crn_has_own_file(crn_slot_files slot) {
    return slot.count && slot.files[0].role == CRN_FILE_SLOT;
}

crn_path crn_path_of(const crn_settings *settings, const crn_slot_file *file);
crn_path crn_slot_path(const crn_settings *settings, const crn_slot_name *slot);

/* True unless the file layer says that there is no such file. */
bool crn_file_exists(const crn_host *host, const char *path);

/* Writes a whole file as a save is written. */
bool crn_write_file(const crn_host *host, const char *path, crn_span bytes, cairn_error *error);

/* A file that is not there counts as removed. */
bool crn_remove_file(const crn_settings *settings, const crn_slot_file *file, cairn_error *error);

/* Removes the slot's own file last, so that an interruption never leaves backups of a slot that is gone. */
bool crn_remove_slot(const crn_folder *folder, const crn_slot_name *slot, cairn_error *error);

#endif
