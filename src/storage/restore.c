/* The game's side of a load: putting a file into the modules' roots, all or nothing, or else a backup.
 *
 * A backup stands in only for a file that is at fault itself. If its checksum holds, that means that it
 * contradicts itself; whatever else goes wrong is between it and this build, and an older save would only
 * hide that. If its checksum fails, anything that goes wrong is its fault. */
#include <cairn/verify.h>

#include "base/error.h"
#include "base/file.h"
#include "base/remarks.h"
#include "base/text.h"
#include "storage/aliases.h"
#include "storage/listing.h"
#include "storage/metadata.h"
#include "storage/storage.h"

typedef enum load_purpose {
    FOR_THE_GAME,
    FOR_A_VERDICT /* leaves the game as it was, and builds objects only for a file that was edited */
} load_purpose;

typedef struct restorer {
    cairn_storage *storage;
    const crn_request *request;
    load_purpose purpose;
    crn_roster roster; /* empty if a verdict cannot ask the game */
    crn_slot_name slot;
    crn_opened *file;
    cairn_error *warning;

    /* Of the last attempt. */
    bool file_is_at_fault;
    bool lacks_root;
    bool has_misspelled_root;
    bool is_valid;
} restorer;

static cairn_root roots_of_load(const restorer *load) {
    return cairn_roots(load->roster.roots, load->roster.count);
}

/* Follow it with crn_folder_close whatever happens. */
static bool open_folder_at_slot(restorer *load, crn_folder *folder, cairn_error *error) {
    if (!crn_folder_open(folder, &load->storage->settings, CRN_FOLDER_READ, error))
        return false;
    crn_resolve_name(folder, &load->slot);
    return true;
}

/* ---- Checking a file that was edited ---- */

/* A package may need what the game sets up only on entering it, and then a sound one fails here too. */
static bool fails_in_backup_too(restorer *load, const char *package, cairn_code code) {
    crn_folder folder;
    cairn_slot_list backups = {0};
    crn_opened sound = {0};
    cairn_error problem;
    if (open_folder_at_slot(load, &folder, crn_error_clear(&problem)))
        (void)crn_list_stand_ins(&folder, &load->slot, CRN_FILE_COPY, CRN_FILE_BACKUP, NULL, &backups,
                                 &problem);
    for (size_t i = 0; !sound.image && i < backups.count; i++) {
        const crn_read_request request = {.place = *backups.slots[i], .refuse_edited = true};
        (void)crn_read_slot_file(&folder, &request, &sound, &problem);
    }
    const bool fails = sound.image && cairn_image_has(sound.image, package) &&
                       !cairn_image_rehearse(load->storage->context, sound.image, package, &problem) &&
                       problem.code == code;
    crn_opened_close(&sound);
    cairn_slot_list_free(&backups);
    crn_folder_close(&folder);
    return fails;
}

static bool rehearse_other_packages(restorer *load, cairn_error *error) {
    const cairn_image *image = load->file->image;
    for (size_t i = 0; cairn_image_package(image, i); i++) {
        const char *package = cairn_image_package(image, i);
        if (strcmp(package, CAIRN_MAIN_PACKAGE) == 0 || strcmp(package, CAIRN_METADATA_PACKAGE) == 0)
            continue;
        cairn_error problem;
        if (cairn_image_rehearse(load->storage->context, image, package, &problem))
            continue;
        if (problem.code == CAIRN_ERROR_MEMORY || !fails_in_backup_too(load, package, problem.code)) {
            *error = problem;
            return false;
        }
    }
    return true;
}

/* Otherwise one wrong letter would give a module its defaults. */
static void note_root_change(restorer *load, const cairn_change *change) {
    load->lacks_root |= change->kind == CAIRN_CHANGE_DEFAULTED;
    crn_nearest nearest = {.wanted = crn_span_of(change->property)};
    for (size_t i = 0; change->kind == CAIRN_CHANGE_UNKNOWN && i < load->roster.count; i++)
        crn_nearest_offer(&nearest, crn_span_of(load->roster.modules[i].name));
    load->has_misspelled_root |= nearest.best.data != NULL;
}

static bool check_edit(restorer *load, cairn_error *error) {
    if (load->lacks_root && load->has_misspelled_root)
        return crn_fail(error, CAIRN_ERROR_DAMAGED,
                        "the file was edited or damaged, and a root's name is misspelled");
    return rehearse_other_packages(load, error);
}

/* ---- One file ---- */

static bool validate_new_state(void *user, cairn_error *error) {
    restorer *load = user;
    const cairn_slot *info = load->file->info;
    load->is_valid = (!info->is_edited || check_edit(load, error)) &&
                     crn_ask_modules(load->storage, load->request, &load->roster, info, error);
    return load->is_valid && load->purpose == FOR_THE_GAME;
}

static void dispose_old_state(void *user) {
    const restorer *load = user;
    crn_tell_modules(load->storage, load->request, &load->roster, load->file->info,
                     CAIRN_TOPIC_DISPOSE_STATE);
}

static void report_change(void *user, const cairn_change *change) {
    restorer *load = user;
    if (!change->type && change->property)
        note_root_change(load, change);
    if (load->purpose == FOR_THE_GAME)
        crn_log(load->storage, "%s", change->message);
}

static bool is_files_fault(const crn_opened *file, const cairn_error *error) {
    if (error->code == CAIRN_ERROR_MEMORY || error->code == CAIRN_ERROR_DESCRIPTION)
        return false;
    if (file->info->is_edited || error->code == CAIRN_ERROR_DAMAGED ||
        crn_has_remark(error->reason, CRN_REMARK_CONTRADICTION))
        return true;
    cairn_error problem;
    return !cairn_image_verify(file->image, CAIRN_MAIN_PACKAGE, &problem) && crn_means_damage(&problem);
}

static bool restore_main_package(restorer *load, cairn_error *error) {
    cairn_storage *storage = load->storage;
    const cairn_storage_options *settings = &storage->settings.options;
    const cairn_load_options options = {.unknown = settings->unknown,
                                        .default_missing_roots = true,
                                        .allocator =
                                            load->purpose == FOR_THE_GAME ? settings->allocator : NULL,
                                        .validate = validate_new_state,
                                        .dispose = dispose_old_state,
                                        .free_old = settings->free_old,
                                        .report = report_change,
                                        .user = load,
                                        .post_load_user = settings->user};
    cairn_image *old_packages = storage->packages;
    cairn_image *packages = cairn_image_copy(load->file->image, error);
    if (!packages)
        return false;
    cairn_image_remove(packages, CAIRN_MAIN_PACKAGE);
    cairn_image_remove(packages, CAIRN_METADATA_PACKAGE);
    storage->packages = packages;
    load->lacks_root = load->has_misspelled_root = load->is_valid = false;
    if (cairn_restore(storage->context, load->file->image, roots_of_load(load), &options, error)) {
        cairn_image_destroy(old_packages);
        return true;
    }
    storage->packages = old_packages;
    cairn_image_destroy(packages);
    if (load->purpose == FOR_THE_GAME || !load->is_valid)
        return false;
    crn_error_clear(error);
    return true;
}

static bool restore_file(restorer *load, cairn_error *error) {
    const crn_opened *file = load->file;
    if (load->roster.count && !crn_has_slot_metadata(file->info) &&
        !cairn_image_verify_roots(load->storage->context, file->image, roots_of_load(load), error)) {
        load->file_is_at_fault = error->code == CAIRN_ERROR_NOT_FOUND;
        return false;
    }
    const bool builds_objects =
        load->purpose == FOR_THE_GAME || (file->info->is_edited && load->roster.count);
    if (!builds_objects || restore_main_package(load, error))
        return true;
    crn_error_in_file(error, file->info->path);
    load->file_is_at_fault = is_files_fault(file, error);
    return false;
}

static bool read_and_restore(restorer *load, const crn_folder *folder, const cairn_slot *place,
                             cairn_error *error) {
    const bool is_for_game = load->purpose == FOR_THE_GAME;
    const crn_read_request request = {.place = *place,
                                      .context = is_for_game ? load->storage->context : NULL,
                                      .depth = is_for_game ? CRN_READ_TO_LOAD : CRN_READ_TO_JUDGE,
                                      .refuse_edited = folder->settings->options.refuse_edited};
    crn_opened_close(load->file);
    if (crn_read_slot_file(folder, &request, load->file, error))
        return restore_file(load, error);
    crn_doubt_foreign(folder, place->path, error);
    load->file_is_at_fault = crn_means_damage(error);
    return false;
}

static bool restore_first_choice(restorer *load, cairn_error *error) {
    if (load->file->image)
        return restore_file(load, error);
    const crn_settings *settings = &load->storage->settings;
    const crn_path path = crn_slot_path(settings, &load->slot);
    const char *chosen = load->request->file;
    const cairn_slot place = {.name = load->request->slot.text,
                              .path = chosen ? chosen : path.text,
                              .is_backup = chosen && strcmp(chosen, path.text) != 0};
    crn_folder folder;
    const bool restored = crn_folder_open(&folder, settings, CRN_FOLDER_READ_ONE, error) &&
                          read_and_restore(load, &folder, &place, error);
    crn_folder_close(&folder);
    return restored;
}

/* ---- Backups ---- */

/* Whether an older backup may be tried after one failed so. One that is sound, but names content that the
 * game lacks, has progress that would be passed over. */
static bool may_try_older(const restorer *load, const cairn_error *problem) {
    if (crn_means_try_later(problem->code, problem->reason))
        return false;
    return load->file_is_at_fault || !load->file->image || crn_means_foreign(problem->code) ||
           problem->code == CAIRN_ERROR_REFUSED;
}

/* `damage` is what is wrong with the slot's own file. It stays the error unless a backup loads. */
static bool restore_one_of(restorer *load, const crn_folder *folder, const cairn_slot_list *backups,
                           cairn_error *damage) {
    for (size_t i = 0; i < backups->count; i++) {
        const cairn_slot place = {.name = load->request->slot.text,
                                  .path = backups->slots[i]->path,
                                  .is_backup = true,
                                  .problem = damage->reason,
                                  .problem_code = damage->code};
        cairn_error problem;
        if (read_and_restore(load, folder, &place, &problem)) {
            *load->warning = *damage;
            crn_error_append_reason(load->warning, "; loaded the backup %s instead", place.path);
            crn_error_clear(damage);
            return true;
        }
        if (may_try_older(load, &problem))
            continue;
        if (crn_means_try_later(problem.code, problem.reason))
            *damage = problem;
        else
            crn_error_append_reason(damage, "; its backup is sound, but %s", problem.message);
        return false;
    }
    return false;
}

static bool restore_backup(restorer *load, cairn_error *error) {
    const bool is_missing = error->code == CAIRN_ERROR_NOT_FOUND && !load->file->image;
    if (load->request->file || (!is_missing && !load->file_is_at_fault))
        return false;
    crn_folder folder;
    cairn_slot_list backups = {0};
    cairn_error ignored; /* the first error is the one to tell */
    bool restored = false;
    if (open_folder_at_slot(load, &folder, crn_error_clear(&ignored))) {
        if (is_missing && !crn_slot_exists(crn_files_of_slot(&folder, &load->slot)))
            (void)crn_fail_no_slot(&folder, &load->slot, error);
        else if (crn_list_stand_ins(&folder, &load->slot, CRN_FILE_COPY, CRN_FILE_KEPT, NULL, &backups,
                                    &ignored))
            restored = restore_one_of(load, &folder, &backups, error);
    }
    if (ignored.code == CAIRN_ERROR_MEMORY)
        *error = ignored;
    cairn_slot_list_free(&backups);
    crn_folder_close(&folder);
    return restored;
}

/* ---- The whole ---- */

static void look_around_slot(restorer *load) {
    cairn_storage *storage = load->storage;
    crn_job *job = &storage->job;
    const cairn_slot *info = job->file.info;
    if (!job->knows_conflicts || job->used_backup)
        crn_note_conflicts(job);
    load->slot = job->slot;
    storage->watch = (crn_watch){0};
    if (crn_is_rotated(info))
        return;
    if (load->request->file)
        crn_watch_slot_as_it_is(storage, load->slot);
    else
        crn_watch_slot(storage, &load->slot, info->ancestry);
}

static void take_up_game(restorer *load) {
    cairn_storage *storage = load->storage;
    crn_history *history = &storage->history;
    const cairn_slot *info = load->file->info;
    storage->timers = (crn_timers){.game_time = info->details.game_time};
    crn_ancestry_parse(&storage->ancestry, info->ancestry);
    crn_ancestry_merge(&history->loaded, &storage->ancestry);
    history->is_synced |= info->device[0] && !info->is_from_this_device;
    if (info->sequence > history->highest_sequence)
        history->highest_sequence = info->sequence;
    look_around_slot(load);
    storage->ancestry.next_is_detour = storage->job.used_backup && history->is_synced;
    if (storage->job.used_backup)
        history->passed_over = load->slot;
    else if (!info->is_backup && strcmp(history->passed_over.text, load->slot.text) == 0)
        history->passed_over = (crn_slot_name){""};
    crn_tell_modules(storage, load->request, &load->roster, info, CAIRN_TOPIC_RESTORE_STATE);
}

bool crn_restore_slot(cairn_storage *storage) {
    const cairn_allocator *allocator = &storage->settings.host.allocator;
    crn_job *job = &storage->job;
    cairn_error *error = &storage->error;
    restorer load = {.storage = storage,
                     .request = storage->first,
                     .slot = job->slot,
                     .file = &job->file,
                     .warning = &job->warning};
    const bool restored = crn_roster_take(&load.roster, storage->bus, allocator, error) &&
                          (restore_first_choice(&load, error) || restore_backup(&load, error));
    job->used_backup = job->warning.code != CAIRN_OK;
    if (restored)
        take_up_game(&load);
    crn_roster_free(&load.roster, allocator);
    return restored;
}

bool crn_find_loadable(cairn_storage *storage, const crn_slot_name *slot, const char *file,
                       crn_opened *opened, cairn_error *warning, cairn_error *error) {
    const cairn_allocator *allocator = &storage->settings.host.allocator;
    const crn_request request = {.kind = CRN_REQUEST_LOAD, .slot = *slot, .file = file};
    restorer load = {.storage = storage,
                     .request = &request,
                     .purpose = FOR_A_VERDICT,
                     .slot = *slot,
                     .file = opened,
                     .warning = crn_error_clear(warning)};
    *opened = (crn_opened){0};
    const bool may_ask_game = storage->is_safe && !storage->callbacks;
    if (may_ask_game && !crn_roster_take(&load.roster, storage->bus, allocator, error) &&
        error->code != CAIRN_ERROR_MEMORY)
        crn_error_clear(error); /* no module has joined yet */
    storage->callbacks++;
    const bool found =
        error->code == CAIRN_OK && (restore_first_choice(&load, error) || restore_backup(&load, error));
    storage->callbacks--;
    if (!found)
        crn_opened_close(opened);
    crn_roster_free(&load.roster, allocator);
    return found;
}
