/* Saves that come from outside the folder, and saves that leave a browser. */
#include <stdio.h>

#include "base/error.h"
#include "base/file.h"
#include "storage/aliases.h"
#include "storage/storage.h"

static const char *file_name_in(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

/* "hero" for hero.cairn and for hero.cairn.2.bak, or "hero (2)" if that is taken. */
static bool name_after_file(cairn_storage *storage, const char *path, crn_slot_name *slot,
                            cairn_error *error) {
    char stem[CAIRN_SLOT_NAME_SIZE - sizeof " (4294967295)"];
    (void)snprintf(stem, sizeof stem, "%s", file_name_in(path));
    char *ending = strstr(stem, ".cairn");
    if (ending)
        *ending = '\0';
    crn_folder folder;
    const bool is_open = crn_folder_open(&folder, &storage->settings, CRN_FOLDER_READ, error);
    for (unsigned number = 1; is_open; number++) {
        char text[CAIRN_SLOT_NAME_SIZE];
        (void)snprintf(text, sizeof text, "%s (%u)", stem, number);
        cairn_slot_name_from_text(slot->text, number == 1 ? stem : text);
        crn_resolve_name(&folder, slot);
        if (!crn_files_of_slot(&folder, slot).count)
            break;
    }
    crn_folder_close(&folder);
    return is_open;
}

/* The caller closes the job's file. */
static bool import_file(cairn_storage *storage, const char *path, const char *slot, crn_job *job,
                        cairn_error *error) {
    crn_wait_for_worker(storage);
    const bool is_named =
        slot ? crn_slot_name_of(&job->slot, slot, error) : name_after_file(storage, path, &job->slot, error);
    return is_named && crn_rewrite_file(storage, path, job, error);
}

cairn_slot *cairn_storage_import(cairn_storage *storage, const char *path, const char *slot,
                                 cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_job job = {0};
    cairn_slot *imported = NULL;
    if (!path) {
        crn_error_set(error, CAIRN_ERROR_ARGUMENT, "the path is NULL");
    } else if (import_file(storage, path, slot, &job, error)) {
        imported = job.file.info;
        job.file.info = NULL;
    }
    crn_follow_change(storage, job.ticket);
    crn_opened_close(&job.file);
    return imported;
}

static bool fail_without_page(cairn_error *error) {
    return crn_fail(error, CAIRN_ERROR_UNSUPPORTED, "only a game in a browser's page can do this");
}

#ifdef __EMSCRIPTEN__

bool cairn_storage_download(cairn_storage *storage, const cairn_slot *file, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    char name[CAIRN_SLOT_NAME_SIZE + sizeof ".cairn"];
    (void)snprintf(name, sizeof name, "%s.cairn", file->name[0] ? file->name : "save");
    crn_span bytes;
    crn_blob *blob = crn_read_bytes(&storage->settings.host, file->path, &bytes, error);
    const bool offered = blob && (crn_offer_download(name, bytes) || fail_without_page(error));
    crn_blob_release(blob);
    return offered;
}

/* The player knows the file by its name, and not by where it was put. */
static void announce_failed_upload(cairn_storage *storage, const char *path, const cairn_error *problem) {
    const crn_request request = {.kind = CRN_REQUEST_UPLOAD};
    cairn_error error;
    crn_error_set(crn_error_clear(&error), problem->code, "%s", problem->reason);
    crn_error_in_file(&error, file_name_in(path));
    crn_announce(storage, &request, NULL, &error);
}

static void import_upload(cairn_storage *storage, const char *path, cairn_error *error) {
    crn_job job = {0};
    crn_request *request = crn_allocate_array(&storage->settings.host.allocator, 1, sizeof *request);
    if (!request)
        (void)crn_fail_memory(error);
    if (request && error->code == CAIRN_OK && import_file(storage, path, NULL, &job, error)) {
        *request = (crn_request){.kind = CRN_REQUEST_UPLOAD, .slot = job.slot};
        crn_await_commit(storage, request, &job);
    } else {
        crn_release(&storage->settings.host.allocator, request);
        announce_failed_upload(storage, path, error);
    }
    crn_opened_close(&job.file);
}

static void take_uploads(cairn_storage *storage) {
    char path[CRN_UPLOAD_PATH_SIZE];
    cairn_error error;
    if (crn_take_upload(path, crn_error_clear(&error)))
        import_upload(storage, path, &error);
}

bool cairn_storage_upload(cairn_storage *storage, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    storage->take_uploads = take_uploads;
    return crn_ask_for_upload() || fail_without_page(error);
}

#else

bool cairn_storage_download(cairn_storage *storage, const cairn_slot *file, cairn_error *error) {
    cairn_error spare;
    (void)storage;
    (void)file;
    return fail_without_page(crn_error_begin(error, &spare));
}

bool cairn_storage_upload(cairn_storage *storage, cairn_error *error) {
    cairn_error spare;
    (void)storage;
    return fail_without_page(crn_error_begin(error, &spare));
}

#endif
