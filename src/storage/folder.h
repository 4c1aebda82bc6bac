/* The save folder and the names of the files in it:
 *
 *   SLOT.cairn              the slot
 *   SLOT.cairn.ID-N.copy    save N of stretch ID, under a name that no other save on any device has, so that
 * a sync tool never replaces it. If the slot lacks its progress, it is a conflict. SLOT.cairn.N.bak its
 * backups; N only rises, so making one renames no other. Number 0 is the last from before an edit, and is not
 * rotated. SLOT.cairn.N.kept       a file that was saved over when it could not be loaded, and may be sound
 *   SLOT.cairn.damaged      the last file that was saved over while it was damaged or edited
 *   any of these + .XXXXXXXX.tmp   a file that is being written, or was when its process died
 *
 * Whatever changes the folder holds its lock. Readers need none, since files only ever appear whole. */
#ifndef CRN_STORAGE_FOLDER_H
#define CRN_STORAGE_FOLDER_H

#include "base/browser.h"
#include "base/buffer.h"
#include "base/system.h"
#include "storage/ancestry.h"
#include "storage/names.h"
#include "storage/settings.h"

/* In the order in which a slot's files are listed. */
typedef enum crn_file_role {
    CRN_FILE_SLOT,
    CRN_FILE_COPY,
    CRN_FILE_BACKUP,
    CRN_FILE_KEPT,
    CRN_FILE_DAMAGED
} crn_file_role;

#define CRN_BACKUP_BEFORE_EDIT 0

typedef struct crn_slot_file {
    crn_slot_name slot;
    crn_file_role role;
    uint64_t number;  /* N */
    uint64_t stretch; /* ID */
} crn_slot_file;

/* One slot's files, by role, and within a role from the highest number. */
typedef struct crn_slot_files {
    const crn_slot_file *files;
    size_t count;
} crn_slot_files;

typedef struct crn_path {
    char text[CAIRN_PATH_SIZE + CAIRN_SLOT_NAME_SIZE + 80];
} crn_path;

/* One thread's look at the folder. */
typedef struct crn_folder {
    const crn_settings *settings;
    cairn_context *context; /* private */
    crn_buffer files;       /* each crn_slot_file that was there at the opening, by slot */
    crn_folder_lock lock;
    bool is_locked;
    bool holds_store;
    crn_ticket ticket; /* once it is closed: of its changes, if a browser has yet to commit them */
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

/* After a change to `files`. */
void crn_folder_sort(crn_folder *folder);
bool crn_folder_lists(const crn_folder *folder, const crn_slot_file *file);

/* By the exact name; see aliases.h. */
crn_slot_files crn_files_of_slot(const crn_folder *folder, const crn_slot_name *slot);
/* Those of the slot whose first file is at `index` in `files`. */
crn_slot_files crn_files_from(const crn_folder *folder, size_t index);

static inline bool crn_has_own_file(crn_slot_files slot) {
    return slot.count && slot.files[0].role == CRN_FILE_SLOT;
}

/* A copy counts, since a sync tool may have deleted the slot for another device while this one played on. */
static inline bool crn_slot_exists(crn_slot_files slot) {
    return slot.count && slot.files[0].role <= CRN_FILE_COPY;
}

static inline crn_slot_file crn_copy_of_save(const crn_slot_name *slot, crn_stretch tip) {
    return (crn_slot_file){*slot, CRN_FILE_COPY, tip.saves, tip.id};
}

static inline crn_stretch crn_tip_of_copy(const crn_slot_file *copy) {
    return (crn_stretch){copy->stretch, copy->number};
}

/* The backup or kept file that would follow those which were listed. */
crn_slot_file crn_next_file(const crn_folder *folder, const crn_slot_name *slot, crn_file_role role);

crn_path crn_path_of(const crn_settings *settings, const crn_slot_file *file);
crn_path crn_slot_path(const crn_settings *settings, const crn_slot_name *slot);

/* Makes the folder that is the first `size` bytes of `path`, with its parents. Returns the file layer's
 * result. */
int crn_make_folders(const crn_host *host, char *path, size_t size);

/* Writes a whole file as a save is written, through a link if there is one. It gets the permissions of the
 * file at `model`, which may be NULL. */
bool crn_write_file(const crn_host *host, const char *path, crn_span bytes, const char *model,
                    cairn_error *error);

/* Fails if the slot's own file is marked read-only. */
bool crn_check_not_read_only(const crn_settings *settings, const crn_slot_name *slot, cairn_error *error);

/* A file that is not there counts as removed. */
bool crn_remove_file(const crn_settings *settings, const crn_slot_file *file, cairn_error *error);

/* Removes the slot's own file last, so that an interruption never leaves backups of a slot that is gone. */
bool crn_remove_slot(const crn_folder *folder, const crn_slot_name *slot, cairn_error *error);

#endif
