/* The game's side of a load: putting a file into the modules' roots, all or nothing, or else a backup. */
#include <stdio.h>

#include "base/error.h"
#include "storage/storage.h"

typedef struct restorer {
    cairn_storage *storage;
    crn_roster roster;
    bool file_is_at_fault; /* for the last failure */
} restorer;

static void tell_module(const restorer *load, size_t index, const char *topic, cairn_error *refusal) {
    const crn_module *module = &load->roster.modules[index];
    char full_topic[64 + CAIRN_NAME_SIZE];
    (void)snprintf(full_topic, sizeof full_topic, "%s:%s", topic, module->name);
    cairn_message message = crn_message_about(load->storage->first, full_topic);
    message.module = module->name;
    message.root = load->roster.roots[index];
    message.info = load->storage->job.file.info;
    message.refusal = refusal;
    crn_send(load->storage, &message);
}

static void tell_modules(const restorer *load, const char *topic) {
    for (size_t i = 0; i < load->roster.count; i++)
        tell_module(load, i, topic, NULL);
}

static bool validate_modules(void *user, cairn_error *error) {
    const restorer *load = user;
    for (size_t i = 0; i < load->roster.count; i++) {
        cairn_error refusal;
        tell_module(load, i, CAIRN_TOPIC_VALIDATE_STATE, crn_error_clear(&refusal));
        if (refusal.code != CAIRN_OK)
            return cairn_refuse(error, "module \"%s\" refuses it: %s", load->roster.modules[i].name,
                                refusal.message);
    }
    return true;
}

static void dispose(void *load) {
    tell_modules(load, CAIRN_TOPIC_DISPOSE_STATE);
}

static void report_change(void *load, const cairn_change *change) {
    crn_log(((const restorer *)load)->storage, "%s", change->message);
}

static bool restore_file(restorer *load, cairn_error *error) {
    cairn_storage *storage = load->storage;
    const cairn_storage_options *settings = &storage->settings.options;
    const crn_opened *file = &storage->job.file;
    const cairn_load_options options = {.unknown = settings->unknown,
                                        .default_missing_roots = true,
                                        .validate = validate_modules,
                                        .dispose = dispose,
                                        .free_old = settings->free_old,
                                        .report = settings->log ? report_change : NULL,
                                        .user = load,
                                        .post_load_user = settings->user};
    cairn_image *old_packages = storage->packages;
    cairn_image *packages = cairn_image_copy(file->image, error);
    load->file_is_at_fault = false;
    if (!packages)
        return false;
    cairn_image_remove(packages, CAIRN_MAIN_PACKAGE);
    cairn_image_remove(packages, CAIRN_METADATA_PACKAGE);
    storage->packages = packages;
    if (cairn_restore(storage->context, file->image, cairn_roots(load->roster.roots, load->roster.count),
                      &options, error)) {
        cairn_image_destroy(old_packages);
        return true;
    }
    storage->packages = old_packages;
    cairn_image_destroy(packages);
    crn_error_in_file(error, file->info->path);
    /* In a file whose checksum holds, a value that does not fit is a matter between it and this build. */
    const bool is_bad_value = crn_means_damage(error->code) || error->code == CAIRN_ERROR_NOT_FOUND;
    load->file_is_at_fault =
        error->code == CAIRN_ERROR_DAMAGED || (is_bad_value && cairn_image_get_info(file->image).edited);
    return false;
}

static bool read_and_restore(restorer *load, const crn_folder *folder, const cairn_slot *place,
                             cairn_error *error) {
    cairn_storage *storage = load->storage;
    const crn_read_request request = {.place = *place,
                                      .context = storage->context,
                                      .options = {.refuse_edited = storage->settings.options.refuse_edited}};
    crn_opened_close(&storage->job.file);
    if (crn_read_slot_file(folder, &request, &storage->job.file, error))
        return restore_file(load, error);
    load->file_is_at_fault = crn_means_damage(error->code);
    return false;
}

/* `damage` is what is wrong with the slot's own file. It stays the error unless a backup loads. */
static bool restore_backup(restorer *load, const crn_folder *folder, cairn_error *damage) {
    crn_job *job = &load->storage->job;
    const crn_slot_files slot = crn_files_of_slot(folder, &job->slot);
    for (size_t i = 0; i < slot.count; i++) {
        const crn_path path = crn_path_of(folder->settings, &slot.files[i]);
        const cairn_slot place = {
            .name = job->slot.text, .path = path.text, .is_backup = true, .problem = damage->reason};
        cairn_error problem;
        if (slot.files[i].role != CRN_FILE_BACKUP)
            continue;
        if (read_and_restore(load, folder, &place, &problem)) {
            job->warning = *damage;
            crn_error_append_reason(&job->warning, "; loaded the backup %s instead", path.text);
            crn_error_clear(damage);
            return true;
        }
        if (problem.code == CAIRN_ERROR_MEMORY) { /* which says nothing against this backup */
            *damage = problem;
            return false;
        }
    }
    return false;
}

static bool restore_own_file(restorer *load, cairn_error *error) {
    cairn_storage *storage = load->storage;
    if (storage->job.file.image)
        return restore_file(load, error);
    const crn_path path = crn_slot_path(&storage->settings, &storage->job.slot);
    crn_folder folder;
    const bool restored =
        crn_folder_open(&folder, &storage->settings, CRN_FOLDER_READ_ONE, error) &&
        read_and_restore(load, &folder, &(cairn_slot){.name = storage->job.slot.text, .path = path.text},
                         error);
    crn_folder_close(&folder);
    return restored;
}

static bool recover(restorer *load, cairn_error *error) {
    const crn_job *job = &load->storage->job;
    const bool is_missing = error->code == CAIRN_ERROR_NOT_FOUND && !job->file.image;
    if (!is_missing && !load->file_is_at_fault)
        return false;
    crn_folder folder;
    cairn_error ignored; /* the first error is the one to tell */
    const bool recovered =
        crn_folder_open(&folder, job->settings, CRN_FOLDER_READ, crn_error_clear(&ignored)) &&
        (is_missing ? crn_fail_no_slot(&folder, &job->slot, error) : restore_backup(load, &folder, error));
    crn_folder_close(&folder);
    return recovered;
}

bool crn_restore_slot(cairn_storage *storage) {
    const cairn_allocator *allocator = &storage->settings.host.allocator;
    cairn_error *error = &storage->error;
    restorer load = {.storage = storage};
    bool restored = crn_roster_take(&load.roster, storage->bus, allocator, error);
    restored = restored && (restore_own_file(&load, error) || recover(&load, error));
    if (restored) {
        const cairn_slot *info = storage->job.file.info;
        storage->timers = (crn_timers){.game_time = info->details.game_time};
        crn_ancestry_parse(&storage->ancestry, info->ancestry);
        tell_modules(&load, CAIRN_TOPIC_RESTORE_STATE);
    }
    crn_roster_free(&load.roster, allocator);
    return restored;
}
