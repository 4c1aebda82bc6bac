/* What the folder holds, from the start of each file: slots, their conflicts, and what can stand in for them.
 */
#ifndef CRN_STORAGE_LISTING_H
#define CRN_STORAGE_LISTING_H

#include "storage/folder.h"

typedef struct crn_list_request {
    /* If set, only this slot and those that it could be in conflict with. */
    const char *around;
    bool skips_plain_json; /* which has no sequence, and may have to be read whole */
    /* If set, the game's context, to leave out files with no slot metadata and none of these roots. */
    cairn_context *game;
    cairn_root roots;
} crn_list_request;

/* On success the caller frees the list. */
bool crn_list_slots(crn_folder *folder, const crn_list_request *request, cairn_slot_list *list,
                    cairn_error *error);

/* NULL if there is none. */
cairn_slot *crn_listed_slot(const cairn_slot_list *list, const char *name);

/* Negative if `first` comes first in a list. */
int crn_compare_slots(const cairn_slot *first, const cairn_slot *second);

/* Gives `info` the conflicts that its slot has now. */
bool crn_find_conflicts(crn_folder *folder, const crn_slot_name *slot, cairn_slot *info, cairn_error *error);

/* The slot's files of the roles from `first` to `last`, in the order in which they should stand in for it.
 * Each that can be read gets `problem`, which may be NULL. On success the caller frees the list. */
bool crn_list_stand_ins(const crn_folder *folder, const crn_slot_name *slot, crn_file_role first,
                        crn_file_role last, const cairn_error *problem, cairn_slot_list *list,
                        cairn_error *error);

/* Whether the folder shows that another device uses it. */
bool crn_is_shared(const crn_folder *folder, const cairn_slot_list *list);

/* Fails with CAIRN_ERROR_NOT_FOUND, naming a similar slot or a backup that is left. */
bool crn_fail_no_slot(const crn_folder *folder, const crn_slot_name *slot, cairn_error *error);

#endif
