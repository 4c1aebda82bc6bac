/* Settling a conflict, restoring a backup and importing a file. Each writes an earlier save again, as the
 * newest. */
#include "base/error.h"
#include "base/file.h"
#include "storage/conflicts.h"
#include "storage/metadata.h"
#include "storage/storage.h"

static bool is_same_save(const cairn_slot *first, const cairn_slot *second) {
    return first->sequence == second->sequence && strcmp(first->ancestry, second->ancestry) == 0;
}

/* `chosen` is the file at `path` as it was listed, or NULL. */
static bool open_chosen(cairn_storage *storage, crn_job *job, const char *path, const cairn_slot *chosen,
                        cairn_error *error) {
    cairn_error no_warning;
    if (!crn_find_loadable(storage, &job->slot, path, &job->file, &no_warning, error))
        return false;
    if (job->file.info->revision > CAIRN_FORMAT_REVISION)
        crn_error_set(error, CAIRN_ERROR_TOO_NEW, "this build cannot write the file's format");
    else if (chosen && !is_same_save(job->file.info, chosen))
        crn_error_set(error, CAIRN_ERROR_CONFLICT, "the file has changed since it was listed");
    else if (!job->file.info->ancestry[0] && job->file.info->format == CAIRN_FORMAT_JSON)
        crn_error_set(error, CAIRN_ERROR_UNSUPPORTED,
                      "plain JSON has no types to be written with: load it, and save");
    if (error->code != CAIRN_OK)
        crn_error_in_file(error, path);
    return error->code == CAIRN_OK;
}

static void join_ancestry(crn_ancestry *ancestry, const char *text) {
    crn_ancestry other;
    crn_ancestry_parse(&other, text);
    crn_ancestry_merge(ancestry, &other);
}

/* `settled` is the slot whose sides the result descends from, or NULL. */
static bool describe_rewrite(cairn_storage *storage, crn_job *job, const cairn_slot *settled,
                             cairn_error *error) {
    const cairn_storage_options *options = &storage->settings.options;
    cairn_slot described = *job->file.info;
    crn_ancestry ancestry;
    crn_ancestry_parse(&ancestry, described.ancestry);
    for (size_t i = 0; settled && i <= settled->conflict_count; i++)
        join_ancestry(&ancestry, i ? settled->conflicts[i - 1]->ancestry : settled->ancestry);
    ancestry.next_is_detour = settled != NULL; /* from saves in other slots, which the player was not shown */
    if (!crn_ancestry_add_save(&ancestry, options->device, error))
        return false;
    char text[CRN_ANCESTRY_TEXT_SIZE];
    crn_ancestry_print(&ancestry, text);
    described.ancestry = text;
    described.device = options->device;
    described.is_from_this_device = options->device[0] != '\0';
    described.is_settled = settled != NULL;
    described.is_autosave = settled && crn_is_rotated(settled);
    cairn_slot *info = crn_slot_copy(&storage->settings.host.allocator, &described, error);
    if (!info)
        return false;
    cairn_slot_free(job->file.info);
    job->file.info = info;
    return true;
}

/* A sync tool's copies become backups, as the write job has made of the other sides. Autosaves just rotate.
 */
static void retire_tools_copies(crn_job *job, const cairn_slot *settled) {
    const crn_settings *settings = job->settings;
    crn_folder folder;
    if (crn_folder_open(&folder, settings, CRN_FOLDER_CHANGE, &job->warning)) {
        crn_slot_file backup = crn_next_file(&folder, &job->slot, CRN_FILE_BACKUP);
        for (size_t i = 0; i < settled->conflict_count; i++) {
            const cairn_slot *side = settled->conflicts[i];
            const bool is_tools_copy =
                !side->is_backup && crn_original_name(side->name).size < strlen(side->name);
            if (is_tools_copy && crn_file_rename(&settings->host, side->path,
                                                 crn_path_of(settings, &backup).text, &job->warning))
                backup.number++;
        }
    }
    crn_folder_close(&folder);
    job->ticket = folder.ticket ? folder.ticket : job->ticket;
}

/* If the game in progress has gone on from the winner, its next save follows the result too. */
static void tell_game_in_progress(cairn_storage *storage, const crn_job *job, const cairn_slot *chosen) {
    const cairn_slot *result = job->file.info;
    if (chosen && result->is_settled && crn_ancestry_has(&storage->ancestry, crn_tip_of(chosen->ancestry)))
        join_ancestry(&storage->ancestry, result->ancestry);
    if (strcmp(storage->watch.slot.text, job->slot.text) == 0)
        crn_watch_slot(storage, &job->slot, result->ancestry);
}

/* The outcome is the job's error. */
static void write_again(cairn_storage *storage, crn_job *job, const char *path, const cairn_slot *chosen,
                        const cairn_slot *settled) {
    job->settings = &storage->settings;
    job->history = &storage->history;
    job->is_rewrite = true;
    if (!open_chosen(storage, job, path, chosen, &job->error) ||
        !describe_rewrite(storage, job, settled, &job->error))
        return;
    crn_begin_batch(storage);
    crn_write_job(job, NULL);
    if (job->error.code == CAIRN_OK && settled)
        retire_tools_copies(job, settled);
    crn_end_batch(storage);
    if (job->error.code == CAIRN_OK || job->error.code == CAIRN_ERROR_NOT_DURABLE) {
        tell_game_in_progress(storage, job, chosen);
        const char *verb = settled ? "settled" : chosen ? "restored" : "filled";
        crn_log(storage, "%s %s with %s", verb, job->file.info->path, path);
    }
    crn_storage_warn(storage, &job->warning);
}

bool crn_rewrite_file(cairn_storage *storage, const char *path, crn_job *job, cairn_error *error) {
    write_again(storage, job, path, NULL, NULL);
    *error = job->error;
    return error->code == CAIRN_OK;
}

static bool rewrite_save(cairn_storage *storage, const char *slot, const cairn_slot *chosen,
                         const cairn_slot *settled, cairn_error *error) {
    crn_job job = {0};
    crn_wait_for_worker(storage);
    if (crn_slot_name_of(&job.slot, slot, &job.error))
        write_again(storage, &job, chosen->path, chosen, settled);
    crn_follow_change(storage, job.ticket);
    crn_opened_close(&job.file);
    *error = job.error;
    return error->code == CAIRN_OK;
}

bool cairn_storage_restore_backup(cairn_storage *storage, const cairn_slot *backup, cairn_error *error) {
    cairn_error spare;
    return rewrite_save(storage, backup->name, backup, NULL, crn_error_begin(error, &spare));
}

bool cairn_storage_settle(cairn_storage *storage, const cairn_slot *slot, const cairn_slot *winner,
                          cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    bool is_side = strcmp(winner->path, slot->path) == 0;
    for (size_t i = 0; i < slot->conflict_count; i++)
        is_side |= strcmp(winner->path, slot->conflicts[i]->path) == 0;
    if (!slot->conflict_count)
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "the slot \"%s\" has no conflict", slot->name);
    if (!is_side)
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "%s is no side of the conflict of \"%s\"", winner->path,
                        slot->name);
    return rewrite_save(storage, slot->name, winner, slot, error);
}
