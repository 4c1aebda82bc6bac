/* Continue: the newest save that is intact. */
#include "base/error.h"
#include "storage/listing.h"
#include "storage/metadata.h"
#include "storage/storage.h"

/* A file whose start cannot be read may be the newest. That is worth a warning, or a failure if it may pass.
 */
static bool pass_unreadable(cairn_storage *storage, const cairn_slot_list *list, cairn_error *error) {
    for (size_t i = 0; i < list->count; i++) {
        const cairn_slot *slot = list->slots[i];
        if (slot->is_readable || slot->problem_code == CAIRN_ERROR_OTHER_GAME)
            continue;
        cairn_error problem;
        crn_error_set(crn_error_clear(&problem), slot->problem_code, "%s", slot->problem);
        crn_error_in_file(&problem, slot->path);
        if (crn_means_try_later(problem.code, problem.reason)) {
            *error = problem;
            return false;
        }
        crn_storage_warn(storage, &problem);
    }
    return true;
}

/* What a load of a listed slot would give; NULL if nothing, with an error only if that cannot be known. */
static cairn_slot *intact_save_of(cairn_storage *storage, const cairn_slot *listed, cairn_error *error) {
    crn_slot_name name;
    crn_opened opened;
    cairn_error warning;
    cairn_error problem;
    if (!crn_slot_name_of(&name, listed->name, error))
        return NULL;
    if (!crn_find_loadable(storage, &name, NULL, &opened, &warning, crn_error_clear(&problem))) {
        if (crn_means_try_later(problem.code, problem.reason))
            *error = problem;
        else
            crn_storage_warn(storage, &problem);
        return NULL;
    }
    cairn_image_destroy(opened.image);
    bool is_complete = crn_slot_set_conflict_of(opened.info, listed->conflict_of, error);
    for (size_t i = 0; is_complete && i < listed->conflict_count; i++)
        is_complete = crn_slot_add_conflict(opened.info, listed->conflicts[i], error);
    if (is_complete)
        return opened.info;
    cairn_slot_free(opened.info);
    return NULL;
}

/* The start of a file is not checked, so damage there can make a slot look older than its own backups. */
static bool has_newer_backup(const crn_folder *folder, const cairn_slot *listed, const cairn_slot *newest,
                             cairn_error *error) {
    crn_slot_name name;
    cairn_slot_list backups;
    if (!crn_slot_name_of(&name, listed->name, error) ||
        !crn_list_stand_ins(folder, &name, CRN_FILE_BACKUP, CRN_FILE_BACKUP, NULL, &backups, error))
        return false;
    bool is_newer = false;
    for (size_t i = 0; i < backups.count; i++)
        is_newer |= crn_compare_slots(backups.slots[i], newest) < 0;
    cairn_slot_list_free(&backups);
    return is_newer;
}

/* A slot that falls back to a backup is older than it was listed as, and another may then be newer. */
static cairn_slot *newest_intact(cairn_storage *storage, const cairn_slot_list *list, cairn_error *error) {
    cairn_slot *newest = NULL;
    crn_folder folder;
    (void)crn_folder_open(&folder, &storage->settings, CRN_FOLDER_READ, error);
    for (size_t i = 0; error->code == CAIRN_OK && i < list->count && list->slots[i]->is_readable; i++) {
        if (newest && crn_compare_slots(newest, list->slots[i]) <= 0 &&
            !has_newer_backup(&folder, list->slots[i], newest, error))
            continue;
        cairn_slot *intact = intact_save_of(storage, list->slots[i], error);
        const bool is_newer = intact && (!newest || crn_compare_slots(intact, newest) < 0);
        cairn_slot_free(is_newer ? newest : intact);
        newest = is_newer ? intact : newest;
    }
    crn_folder_close(&folder);
    if (error->code == CAIRN_OK)
        return newest;
    cairn_slot_free(newest);
    return NULL;
}

cairn_slot *cairn_storage_latest(cairn_storage *storage, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    cairn_slot_list list;
    cairn_slot *latest = NULL;
    if (cairn_storage_list(storage, &list, error) && pass_unreadable(storage, &list, error))
        latest = newest_intact(storage, &list, error);
    if (!latest && error->code == CAIRN_OK) {
        crn_error_set(error, CAIRN_ERROR_NOT_FOUND, "there is no saved game%s",
                      list.count ? " that can be read" : "");
        crn_error_in_file(error, storage->settings.save_path);
    }
    cairn_slot_list_free(&list);
    return latest;
}
