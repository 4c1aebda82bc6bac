/* Looking at slots and rearranging them, without loading the game. */
#include "base/error.h"
#include "base/file.h"
#include "storage/storage.h"

bool cairn_storage_has(cairn_storage *storage, const char *slot) {
    cairn_error ignored;
    crn_slot_name name;
    return crn_slot_name_of(&name, slot, crn_error_clear(&ignored)) &&
           crn_file_exists(&storage->settings.host, crn_slot_path(&storage->settings, &name).text);
}

bool cairn_storage_list(cairn_storage *storage, cairn_slot_list *list, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    *list = (cairn_slot_list){0};
    crn_folder folder;
    const bool listed = crn_folder_open(&folder, &storage->settings, CRN_FOLDER_READ, error) &&
                        crn_list_slots(&folder, list, error);
    crn_folder_close(&folder);
    return listed;
}

cairn_slot *cairn_storage_latest(cairn_storage *storage, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    cairn_slot_list list;
    cairn_slot *latest = NULL;
    if (cairn_storage_list(storage, &list, error) && list.count && list.slots[0]->is_readable) {
        latest = list.slots[0];
        list.slots[0] = NULL;
    } else if (error->code == CAIRN_OK) {
        crn_error_set(error, CAIRN_ERROR_NOT_FOUND, "there is no saved game%s",
                      list.count ? " that can be read" : "");
        crn_error_in_file(error, storage->settings.save_path);
    }
    cairn_slot_list_free(&list);
    return latest;
}

/* A call's hold on the folder and on one slot in it. */
typedef struct slot_access {
    crn_folder folder;
    crn_slot_name name;
    crn_slot_files files;
    crn_path path;
} slot_access;

/* Follow it with crn_folder_close whatever happens. */
static bool open_slot(slot_access *slot, cairn_storage *storage, const char *name, crn_folder_use use,
                      cairn_error *error) {
    *slot = (slot_access){0};
    if (!crn_slot_name_of(&slot->name, name, error))
        return false;
    if (use == CRN_FOLDER_CHANGE)
        crn_wait_for_worker(storage);
    if (!crn_folder_open(&slot->folder, &storage->settings, use, error))
        return false;
    slot->files = crn_files_of_slot(&slot->folder, &slot->name);
    slot->path = crn_slot_path(&storage->settings, &slot->name);
    return true;
}

static bool check_exists(const slot_access *slot, cairn_error *error) {
    return crn_has_own_file(slot->files) || crn_fail_no_slot(&slot->folder, &slot->name, error);
}

cairn_slot *cairn_storage_info(cairn_storage *storage, const char *slot, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    slot_access opened;
    cairn_slot *info =
        open_slot(&opened, storage, slot, CRN_FOLDER_READ, error) && check_exists(&opened, error)
            ? crn_read_slot_info(&opened.folder, opened.files, error)
            : NULL;
    crn_folder_close(&opened.folder);
    return info;
}

cairn_slot *cairn_storage_info_of_file(cairn_storage *storage, const char *path, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_folder folder;
    cairn_slot *info = crn_folder_open(&folder, &storage->settings, CRN_FOLDER_READ_ONE, error)
                           ? crn_read_info(&folder, &(cairn_slot){.path = path}, error)
                           : NULL;
    crn_folder_close(&folder);
    return info;
}

bool cairn_storage_dump(cairn_storage *storage, const char *slot, cairn_buffer *text, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    *text = (cairn_buffer){0};
    slot_access opened;
    crn_opened file = {0};
    const crn_read_request request = {.place = {.path = opened.path.text}};
    const bool dumped =
        open_slot(&opened, storage, slot, CRN_FOLDER_READ, error) && check_exists(&opened, error) &&
        crn_read_slot_file(&opened.folder, &request, &file, error) &&
        cairn_image_write_memory(file.image, text, &(cairn_save_options){.chunks = CAIRN_CHUNKS_ROWS}, error);
    crn_opened_close(&file);
    crn_folder_close(&opened.folder);
    return dumped;
}

/* Backups that have lost their slot count too: they may be all that is left of a game. */
static bool name_target(const slot_access *source, crn_slot_name *target, const char *name,
                        cairn_error *error) {
    if (!crn_slot_name_of(target, name, error) || !check_exists(source, error))
        return false;
    const crn_settings *settings = source->folder.settings;
    const crn_path path = crn_slot_path(settings, target);
    if (!crn_files_of_slot(&source->folder, target).count && !crn_file_exists(&settings->host, path.text))
        return true;
    crn_error_set(error, CAIRN_ERROR_CONFLICT, "there is already a slot \"%s\"", target->text);
    crn_error_in_file(error, path.text);
    return false;
}

/* The slot's own file goes first, and once it has, a backup that stays behind is only worth a warning. */
static bool rename_files(const slot_access *source, const crn_slot_name *target, cairn_error *warning,
                         cairn_error *error) {
    const crn_settings *settings = source->folder.settings;
    for (size_t i = 0; i < source->files.count; i++) {
        crn_slot_file file = source->files.files[i];
        const crn_path from = crn_path_of(settings, &file);
        file.slot = *target;
        if (!crn_file_rename(&settings->host, from.text, crn_path_of(settings, &file).text,
                             i ? warning : error) &&
            i == 0)
            return false;
    }
    return crn_file_sync_parent(&settings->host, source->path.text, error);
}

bool cairn_storage_rename(cairn_storage *storage, const char *from, const char *to, cairn_error *error) {
    cairn_error spare;
    cairn_error warning;
    error = crn_error_begin(error, &spare);
    crn_error_clear(&warning);
    slot_access source;
    crn_slot_name target;
    const bool renamed = open_slot(&source, storage, from, CRN_FOLDER_CHANGE, error) &&
                         name_target(&source, &target, to, error) &&
                         rename_files(&source, &target, &warning, error);
    crn_folder_close(&source.folder);
    crn_storage_warn(storage, &warning);
    if (renamed)
        crn_log(storage, "renamed \"%s\" to \"%s\"", source.name.text, target.text);
    return renamed;
}

bool cairn_storage_copy(cairn_storage *storage, const char *from, const char *to, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const crn_settings *settings = &storage->settings;
    slot_access source;
    crn_slot_name target;
    crn_span bytes;
    crn_blob *blob = NULL;
    if (open_slot(&source, storage, from, CRN_FOLDER_CHANGE, error) &&
        name_target(&source, &target, to, error))
        blob = crn_file_read(&settings->host, source.path.text, UINT64_MAX, &bytes, error);
    const bool copied =
        blob && crn_write_file(&settings->host, crn_slot_path(settings, &target).text, bytes, error);
    crn_blob_release(blob);
    crn_folder_close(&source.folder);
    if (copied)
        crn_log(storage, "copied \"%s\" to \"%s\"", source.name.text, target.text);
    return copied;
}

bool cairn_storage_delete(cairn_storage *storage, const char *slot, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    slot_access doomed;
    bool deleted = open_slot(&doomed, storage, slot, CRN_FOLDER_CHANGE, error);
    if (deleted)
        crn_cancel_requests(storage, &doomed.name, "the slot was deleted before it was saved");
    deleted = deleted && (doomed.files.count || check_exists(&doomed, error)) &&
              crn_remove_slot(&doomed.folder, &doomed.name, error) &&
              crn_file_sync_parent(&storage->settings.host, doomed.path.text, error);
    crn_folder_close(&doomed.folder);
    if (deleted)
        crn_log(storage, "deleted \"%s\"", doomed.name.text);
    return deleted;
}
