/* Reading the files of slots, and telling the damaged from the merely unwelcome. */
#ifndef CRN_STORAGE_READING_H
#define CRN_STORAGE_READING_H

#include "storage/folder.h"

/* A file that has been read, and is known to be a slot. */
typedef struct crn_opened {
    cairn_image *image;
    cairn_slot *info;
} crn_opened;

typedef struct crn_read_request {
    cairn_slot place;           /* the name, path, is_backup and problem that `info` will have */
    crn_span bytes;             /* the file's content, if the caller has it already */
    cairn_context *context;     /* the game's, for its types and warnings; by default the folder's */
    cairn_load_options options; /* without the game and the key */
} crn_read_request;

/* Fails with CAIRN_ERROR_NOT_FOUND only if there is no such file. On success the caller closes `opened`. */
bool crn_read_slot_file(const crn_folder *folder, const crn_read_request *request, crn_opened *opened,
                        cairn_error *error);
void crn_opened_close(crn_opened *opened);

/* Whether a failure to read a file means that it is whole, but is for another game, key or build. */
bool crn_means_foreign(cairn_code code);
/* Whether it means that the file itself is at fault, so that a backup might do better. */
bool crn_means_damage(cairn_code code);

/* The metadata of any file. The caller frees it. */
cairn_slot *crn_read_info(const crn_folder *folder, const cairn_slot *place, cairn_error *error);

/* The metadata of a slot that has at least one file, or of its newest good backup if its own is damaged. */
cairn_slot *crn_read_slot_info(const crn_folder *folder, crn_slot_files slot, cairn_error *error);

/* On success the caller frees the list. */
bool crn_list_slots(const crn_folder *folder, cairn_slot_list *list, cairn_error *error);

/* Fails with CAIRN_ERROR_NOT_FOUND, naming a similar slot or a backup that is left. */
bool crn_fail_no_slot(const crn_folder *folder, const crn_slot_name *slot, cairn_error *error);

#endif
