#include "storage/backups.h"

#include "base/error.h"
#include "base/file.h"
#include "storage/conflicts.h"
#include "storage/reading.h"

static const crn_settings *settings_of_backups(const crn_backups *backups) {
    return backups->examiner.folder->settings;
}

static crn_slot_file next_of_role(const crn_backups *backups, crn_file_role role) {
    return crn_next_file(backups->examiner.folder, &backups->slot, role);
}

/* ---- Before the save ---- */

static bool has_content(const crn_settings *settings, const crn_slot_file *file, crn_span content) {
    cairn_error ignored;
    crn_span bytes;
    crn_blob *blob = crn_read_bytes(&settings->host, crn_path_of(settings, file).text, &bytes, &ignored);
    const bool equal = blob && crn_span_equal(bytes, content);
    crn_blob_release(blob);
    return equal;
}

static bool write_beside_slot(const crn_backups *backups, const crn_slot_file *file, crn_span bytes,
                              cairn_error *error) {
    const crn_settings *settings = settings_of_backups(backups);
    const crn_path slot = crn_slot_path(settings, &backups->slot);
    if (!crn_write_file(&settings->host, crn_path_of(settings, file).text, bytes, slot.text, error) &&
        error->code != CAIRN_ERROR_NOT_DURABLE)
        return false;
    crn_error_clear(error); /* the save syncs the folder again, and reports on that */
    return true;
}

static bool keep_as(crn_backups *backups, crn_slot_file file, crn_span bytes, cairn_error *error) {
    const crn_folder *folder = backups->examiner.folder;
    /* It may be there from a sync, or from a save that was killed before it replaced the slot. */
    crn_slot_file twin = file;
    twin.number -= file.role == CRN_FILE_BACKUP || file.role == CRN_FILE_KEPT;
    if (crn_folder_lists(folder, &twin) && has_content(folder->settings, &twin, bytes))
        return true;
    if (!write_beside_slot(backups, &file, bytes, error))
        return false;
    backups->made = file;
    backups->keeping = crn_folder_lists(folder, &file) ? CRN_KEPT_NOTHING : CRN_KEPT_BY_COPYING;
    return true;
}

/* Loading a side to look at it, and then saving, does not settle a conflict. */
static bool continues_other_side(const crn_backups *backups, const cairn_slot *old) {
    for (size_t i = 0; backups->listed && i < backups->listed->conflict_count; i++)
        if (crn_descends_from(backups->save, backups->listed->conflicts[i]))
            return old->ancestry[0] && !crn_descends_from(backups->save, old);
    return false;
}

static bool is_other_side(const crn_backups *backups, const cairn_slot *old) {
    if (continues_other_side(backups, old))
        return true;
    /* A save that this game has loaded is as its own: the player may go back from it, but not be led away. */
    const bool was_loaded = crn_ancestry_has(&backups->history->loaded, crn_tip_of(old->ancestry));
    return crn_is_contested(old, backups->save) && (!was_loaded || crn_has_unchosen_turn(backups->save, old));
}

/* Damage that passed for an edit gets a good checksum from this save, and would push out every sound backup.
 */
static bool keep_last_before_edit(const crn_backups *backups, cairn_error *error) {
    const crn_settings *settings = settings_of_backups(backups);
    const crn_slot_files others = crn_files_of_slot(backups->examiner.folder, &backups->slot);
    const crn_slot_file pinned = {
        .slot = backups->slot, .role = CRN_FILE_BACKUP, .number = CRN_BACKUP_BEFORE_EDIT};
    bool is_done = false;
    for (size_t i = 0; !is_done && error->code == CAIRN_OK && i < others.count; i++) {
        if (others.files[i].role != CRN_FILE_BACKUP)
            continue;
        const crn_path path = crn_path_of(settings, &others.files[i]);
        crn_span bytes;
        cairn_error ignored;
        crn_blob *blob = crn_read_bytes(&settings->host, path.text, &bytes, &ignored);
        if (blob && crn_examine_bytes(&backups->examiner, path.text, bytes, error) == CRN_CONDITION_GOOD)
            is_done = write_beside_slot(backups, &pinned, bytes, error);
        crn_blob_release(blob);
    }
    return error->code == CAIRN_OK;
}

/* `old` is its metadata, or NULL if it is damaged or has none that this build can read. */
static bool keep_old_file(crn_backups *backups, const cairn_slot *old, crn_span bytes, cairn_error *error) {
    const crn_condition found = backups->found;
    if (old && is_other_side(backups, old)) {
        const crn_slot_file copy = crn_copy_of_save(&backups->slot, crn_tip_of(old->ancestry));
        if (found != CRN_CONDITION_EDITED || !crn_folder_lists(backups->examiner.folder, &copy))
            return keep_as(backups, copy, bytes, error);
    }
    if (old && found == CRN_CONDITION_GOOD &&
        strcmp(backups->history->passed_over.text, backups->slot.text) == 0 &&
        !crn_descends_from(backups->save, old))
        return keep_as(backups, next_of_role(backups, CRN_FILE_KEPT), bytes, error);
    if (old && found != CRN_CONDITION_EDITED)
        crn_ancestry_parse(&backups->given_up, old->ancestry);
    if (found != CRN_CONDITION_FOREIGN && !settings_of_backups(backups)->options.backups &&
        !backups->deletes_nothing)
        return true;
    if (found == CRN_CONDITION_GOOD || found == CRN_CONDITION_FOREIGN)
        return keep_as(backups, next_of_role(backups, CRN_FILE_BACKUP), bytes, error);
    if (found == CRN_CONDITION_EDITED && !keep_last_before_edit(backups, error))
        return false;
    const crn_slot_file damaged = {.slot = backups->slot, .role = CRN_FILE_DAMAGED};
    return write_beside_slot(backups, &damaged, bytes, error);
}

static bool keep_read_file(crn_backups *backups, const char *path, crn_span bytes, cairn_error *error) {
    backups->found = crn_examine_bytes(&backups->examiner, path, bytes, error);
    if (backups->found == CRN_CONDITION_UNKNOWN)
        return false;
    /* From these bytes and not from the listing, since a sync may have come in between. */
    const crn_read_request request = {.place = {.path = path}, .bytes = bytes, .depth = CRN_READ_METADATA};
    crn_opened old = {0};
    cairn_error problem;
    if (backups->found != CRN_CONDITION_DAMAGED &&
        !crn_read_slot_file(backups->examiner.folder, &request, &old, &problem) &&
        problem.code == CAIRN_ERROR_MEMORY)
        return crn_fail_memory(error);
    const bool kept = keep_old_file(backups, old.info, bytes, error);
    crn_opened_close(&old);
    return kept;
}

static bool rename_aside(crn_backups *backups, const char *path, cairn_error *error) {
    const crn_settings *settings = settings_of_backups(backups);
    backups->made = next_of_role(backups, CRN_FILE_KEPT);
    if (!crn_file_rename(&settings->host, path, crn_path_of(settings, &backups->made).text, error))
        return false;
    backups->keeping = CRN_KEPT_BY_RENAMING;
    return true;
}

bool crn_backups_make(crn_backups *backups, cairn_error *error) {
    const crn_settings *settings = settings_of_backups(backups);
    const crn_path path = crn_slot_path(settings, &backups->slot);
    backups->found = CRN_CONDITION_UNKNOWN;
    crn_span bytes;
    cairn_error problem;
    crn_blob *blob = crn_read_bytes(&settings->host, path.text, &bytes, &problem);
    if (problem.code == CAIRN_ERROR_NOT_FOUND)
        return true;
    if (crn_means_try_later(problem.code, problem.reason))
        *error = problem;
    else if (crn_check_not_read_only(settings, &backups->slot, error))
        (void)(blob ? keep_read_file(backups, path.text, bytes, error)
                    : rename_aside(backups, path.text, error));
    crn_blob_release(blob);
    return error->code == CAIRN_OK;
}

/* ---- After it ---- */

void crn_backups_undo(const crn_backups *backups) {
    const crn_settings *settings = settings_of_backups(backups);
    cairn_error ignored; /* a spare file does no harm */
    crn_error_clear(&ignored);
    if (backups->keeping == CRN_KEPT_BY_COPYING)
        (void)crn_remove_file(settings, &backups->made, &ignored);
    else if (backups->keeping == CRN_KEPT_BY_RENAMING)
        (void)crn_file_rename(&settings->host, crn_path_of(settings, &backups->made).text,
                              crn_slot_path(settings, &backups->slot).text, &ignored);
}

static bool made_a_backup(const crn_backups *backups) {
    return backups->keeping == CRN_KEPT_BY_COPYING && backups->made.role == CRN_FILE_BACKUP;
}

static void retire_copies(const crn_backups *backups, crn_slot_files old, cairn_error *error) {
    const crn_settings *settings = settings_of_backups(backups);
    crn_ancestry saved;
    crn_ancestry_parse(&saved, backups->save->ancestry);
    crn_slot_file backup = next_of_role(backups, CRN_FILE_BACKUP);
    backup.number += made_a_backup(backups);
    for (size_t i = 0; i < old.count; i++) {
        const crn_slot_file *copy = &old.files[i];
        if (copy->role != CRN_FILE_COPY)
            continue;
        const bool went_with_old_file = crn_ancestry_has(&backups->given_up, crn_tip_of_copy(copy));
        if (!went_with_old_file && !crn_ancestry_has(&saved, crn_tip_of_copy(copy)))
            continue;
        if (went_with_old_file || !backups->deletes_nothing)
            (void)crn_remove_file(settings, copy, error);
        else if (crn_file_rename(&settings->host, crn_path_of(settings, copy).text,
                                 crn_path_of(settings, &backup).text, error))
            backup.number++;
    }
}

void crn_backups_trim(const crn_backups *backups, cairn_error *error) {
    const crn_settings *settings = settings_of_backups(backups);
    const crn_slot_files old = crn_files_of_slot(backups->examiner.folder, &backups->slot);
    retire_copies(backups, old, error);
    int32_t wanted =
        settings->options.backups - (made_a_backup(backups) && backups->found == CRN_CONDITION_GOOD);
    for (size_t i = 0; !backups->deletes_nothing && i < old.count; i++) {
        if (old.files[i].role != CRN_FILE_BACKUP || old.files[i].number == CRN_BACKUP_BEFORE_EDIT)
            continue;
        const crn_condition found =
            crn_examine_file(&backups->examiner, crn_path_of(settings, &old.files[i]).text, error);
        if (wanted > 0)
            wanted -= found == CRN_CONDITION_GOOD;
        else if (found != CRN_CONDITION_FOREIGN && found != CRN_CONDITION_UNKNOWN)
            (void)crn_remove_file(settings, &old.files[i], error);
    }
}
