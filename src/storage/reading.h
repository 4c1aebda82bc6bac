/* Reading the files of slots, and telling the damaged from the merely unwelcome. */
#ifndef CRN_STORAGE_READING_H
#define CRN_STORAGE_READING_H

#include "storage/folder.h"

/* A file that has been read. */
typedef struct crn_opened {
    cairn_image *image;
    cairn_slot *info;
} crn_opened;

typedef enum crn_read_depth {
    CRN_READ_TO_LOAD,  /* all of it, and checks what a load would not: the packages besides the main one */
    CRN_READ_TO_JUDGE, /* all of it, and checks every package */
    CRN_READ_METADATA
} crn_read_depth;

typedef struct crn_read_request {
    cairn_slot place;       /* the name, path, is_backup and problem that `info` will have */
    crn_span bytes;         /* the file's content, if the caller has it already */
    cairn_context *context; /* the game's, for its types and warnings; by default the folder's */
    crn_read_depth depth;
    bool refuse_edited;
    bool takes_any_file; /* even one that does not have the shape of a saved game */
} crn_read_request;

/* Fails with CAIRN_ERROR_NOT_FOUND only if there is no such file. On success the caller closes `opened`. */
bool crn_read_slot_file(const crn_folder *folder, const crn_read_request *request, crn_opened *opened,
                        cairn_error *error);
void crn_opened_close(crn_opened *opened);

/* For a file that was read whole with `takes_any_file`. */
bool crn_check_shape(const crn_opened *opened, cairn_error *error);

/* As crn_file_read, for the whole file. Like crn_read_slot_file, it believes an I/O error only if it lasts.
 */
crn_blob *crn_read_bytes(const crn_host *host, const char *path, crn_span *bytes, cairn_error *error);

/* The metadata of any file. The caller frees it. */
cairn_slot *crn_read_info(const crn_folder *folder, const cairn_slot *place, cairn_error *error);

/* Whether a failure to read a file means that it is whole, but is for another game, key or build. */
bool crn_means_foreign(cairn_code code);
/* Whether it says nothing about the file, which is busy or needs more memory than there is. */
bool crn_means_try_later(cairn_code code, const char *reason);
/* Whether it means that the file itself is at fault, so that a backup might do better. */
bool crn_means_damage(const cairn_error *error);

/* A flipped bit can make a file look foreign. If `error` says so of a file whose checksum fails, this turns
 * it into damage. It reads the whole file. */
void crn_doubt_foreign(const crn_folder *folder, const char *path, cairn_error *error);

#endif
