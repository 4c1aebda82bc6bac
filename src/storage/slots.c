/* Looking at slots and rearranging them, without loading the game. */
#include "base/error.h"
#include "base/file.h"
#include "storage/aliases.h"
#include "storage/listing.h"
#include "storage/storage.h"

/* `around` is as in crn_list_request. */
static bool list_for_game(cairn_storage *storage, crn_folder *folder, const char *around,
                          cairn_slot_list *list, cairn_error *error) {
    const cairn_allocator *allocator = &storage->settings.host.allocator;
    crn_roster roster;
    cairn_error problem;
    crn_list_request request = {.around = around};
    /* Until a module has joined, any file may be a slot. */
    if (crn_roster_take(&roster, storage->bus, allocator, crn_error_clear(&problem))) {
        request.game = storage->context;
        request.roots = cairn_roots(roster.roots, roster.count);
    }
    const bool listed = problem.code == CAIRN_ERROR_MEMORY ? crn_fail_memory(error)
                                                           : crn_list_slots(folder, &request, list, error);
    crn_roster_free(&roster, allocator);
    return listed;
}

bool cairn_storage_list(cairn_storage *storage, cairn_slot_list *list, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    *list = (cairn_slot_list){0};
    crn_folder folder;
    const bool listed = crn_folder_open(&folder, &storage->settings, CRN_FOLDER_READ, error) &&
                        list_for_game(storage, &folder, NULL, list, error);
    crn_folder_close(&folder);
    return listed;
}

/* A call's hold on the folder and on one slot in it. */
typedef struct slot_access {
    cairn_storage *storage;
    crn_folder folder;
    crn_slot_name name; /* as the folder spells it */
    crn_path path;
    bool is_in_batch;
} slot_access;

/* Follow it with close_slot whatever happens. */
static bool open_slot(slot_access *slot, cairn_storage *storage, const char *name, crn_folder_use use,
                      cairn_error *error) {
    *slot = (slot_access){.storage = storage};
    if (!crn_slot_name_of(&slot->name, name, error))
        return false;
    slot->is_in_batch = use == CRN_FOLDER_CHANGE;
    if (slot->is_in_batch) {
        crn_wait_for_worker(storage);
        crn_begin_batch(storage);
    }
    if (!crn_folder_open(&slot->folder, &storage->settings, use, error))
        return false;
    crn_resolve_name(&slot->folder, &slot->name);
    slot->path = crn_slot_path(&storage->settings, &slot->name);
    return true;
}

static void close_slot(slot_access *slot) {
    crn_folder_close(&slot->folder);
    crn_follow_change(slot->storage, slot->folder.ticket);
    if (slot->is_in_batch)
        crn_end_batch(slot->storage);
}

static crn_slot_files files_in_slot(const slot_access *slot) {
    return crn_files_of_slot(&slot->folder, &slot->name);
}

/* The slot as a list shows it. The caller frees it. */
static cairn_slot *take_listed(slot_access *slot, cairn_error *error) {
    cairn_slot_list list = {0};
    cairn_slot *found = NULL;
    const bool listed = list_for_game(slot->storage, &slot->folder, slot->name.text, &list, error);
    for (size_t i = 0; !found && i < list.count; i++) {
        if (strcmp(list.slots[i]->name, slot->name.text) == 0) {
            found = list.slots[i];
            list.slots[i] = NULL;
        }
    }
    cairn_slot_list_free(&list);
    if (listed && !found)
        (void)crn_fail_no_slot(&slot->folder, &slot->name, error);
    return found;
}

static bool check_exists(slot_access *slot, cairn_error *error) {
    cairn_slot *listed = take_listed(slot, error);
    const bool exists = listed != NULL;
    cairn_slot_free(listed);
    return exists;
}

/* A game takes "no" as leave to start anew, so one that cannot be sure says "yes" if the file is there. */
bool cairn_storage_has(cairn_storage *storage, const char *slot) {
    cairn_error problem;
    slot_access opened;
    bool exists = open_slot(&opened, storage, slot, CRN_FOLDER_READ, crn_error_clear(&problem)) &&
                  check_exists(&opened, &problem);
    if (!exists && problem.code != CAIRN_ERROR_NOT_FOUND && problem.code != CAIRN_ERROR_ARGUMENT)
        exists =
            crn_file_exists(&storage->settings.host, crn_slot_path(&storage->settings, &opened.name).text);
    close_slot(&opened);
    return exists;
}

cairn_slot *cairn_storage_info(cairn_storage *storage, const char *slot, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    slot_access opened;
    cairn_slot *info =
        open_slot(&opened, storage, slot, CRN_FOLDER_READ, error) ? take_listed(&opened, error) : NULL;
    close_slot(&opened);
    if (!info || info->is_readable)
        return info;
    crn_error_set(error, info->problem_code, "%s", info->problem);
    crn_error_in_file(error, info->path);
    cairn_slot_free(info);
    return NULL;
}

bool cairn_storage_list_backups(cairn_storage *storage, const char *slot, cairn_slot_list *list,
                                cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    *list = (cairn_slot_list){0};
    slot_access opened;
    const bool listed =
        open_slot(&opened, storage, slot, CRN_FOLDER_READ, error) &&
        crn_list_stand_ins(&opened.folder, &opened.name, CRN_FILE_BACKUP, CRN_FILE_KEPT, NULL, list, error);
    close_slot(&opened);
    return listed;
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
    const cairn_save_options as_text = {.format = CAIRN_FORMAT_TEXT, .chunks = CAIRN_CHUNKS_ROWS};
    const bool dumped = open_slot(&opened, storage, slot, CRN_FOLDER_READ, error) &&
                        check_exists(&opened, error) &&
                        crn_read_slot_file(&opened.folder, &request, &file, error) &&
                        cairn_image_write_memory(file.image, text, &as_text, error);
    crn_opened_close(&file);
    close_slot(&opened);
    return dumped;
}

static bool fail_name_taken(const slot_access *source, const crn_slot_name *target, cairn_error *error) {
    crn_error_set(error, CAIRN_ERROR_CONFLICT, "there is already a slot \"%s\"", target->text);
    crn_error_in_file(error, crn_slot_path(source->folder.settings, target).text);
    return false;
}

typedef enum target_rule {
    TARGET_IS_NEW,
    TARGET_MAY_RESPELL /* "hero" may become "Hero" where the two are one */
} target_rule;

/* Backups that have lost their slot count too: they may be all that is left of a game. */
static bool name_target(slot_access *source, crn_slot_name *target, const char *name, target_rule rule,
                        cairn_error *error) {
    if (!crn_slot_name_of(target, name, error) || !check_exists(source, error))
        return false;
    crn_slot_name taken = *target;
    crn_resolve_name(&source->folder, &taken);
    const bool respells = strcmp(taken.text, source->name.text) == 0 && strcmp(taken.text, target->text) != 0;
    if (respells && rule == TARGET_MAY_RESPELL)
        return true;
    const crn_settings *settings = source->folder.settings;
    if (crn_files_of_slot(&source->folder, &taken).count ||
        crn_file_exists(&settings->host, crn_slot_path(settings, target).text))
        return fail_name_taken(source, target, error);
    return true;
}

/* Some systems do nothing when both names are one file, so a change of spelling goes by way of a third. That
 * is a slot's name too, in case the process dies in between. */
static bool move_slot_file(const crn_settings *settings, crn_slot_file file, const crn_slot_name *target,
                           cairn_error *error) {
    const crn_host *host = &settings->host;
    const crn_path from = crn_path_of(settings, &file);
    file.slot = *target;
    const crn_path to = crn_path_of(settings, &file);
    cairn_error ignored;
    if (!crn_file_exists(host, to.text) || !cairn_slot_generate_name(file.slot.text, &ignored))
        return crn_file_rename(host, from.text, to.text, error);
    const crn_path between = crn_path_of(settings, &file);
    if (!crn_file_rename(host, from.text, between.text, error))
        return false;
    if (crn_file_rename(host, between.text, to.text, error))
        return true;
    (void)crn_file_rename(host, between.text, from.text, &ignored);
    return false;
}

/* The slot's own file goes first, and once it has, a backup that stays behind is only worth a warning. */
static bool rename_files(const slot_access *source, const crn_slot_name *target, cairn_error *warning,
                         cairn_error *error) {
    const crn_settings *settings = source->folder.settings;
    const crn_slot_files found = files_in_slot(source);
    for (size_t i = 0; i < found.count; i++)
        if (!move_slot_file(settings, found.files[i], target, i ? warning : error) && i == 0)
            return false;
    cairn_storage *storage = source->storage;
    if (strcmp(storage->watch.slot.text, source->name.text) == 0)
        storage->watch.slot = *target;
    if (strcmp(storage->history.passed_over.text, source->name.text) == 0)
        storage->history.passed_over = *target;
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
                         name_target(&source, &target, to, TARGET_MAY_RESPELL, error) &&
                         rename_files(&source, &target, &warning, error);
    close_slot(&source);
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
        name_target(&source, &target, to, TARGET_IS_NEW, error))
        blob = crn_read_bytes(&settings->host, source.path.text, &bytes, error);
    const bool copied = blob && crn_write_file(&settings->host, crn_slot_path(settings, &target).text, bytes,
                                               source.path.text, error);
    crn_blob_release(blob);
    close_slot(&source);
    if (copied)
        crn_log(storage, "copied \"%s\" to \"%s\"", source.name.text, target.text);
    return copied;
}

static void cancel_saves_to(slot_access *doomed) {
    for (crn_request *request = doomed->storage->first; request; request = request->next) {
        crn_slot_name name = request->slot;
        crn_resolve_name(&doomed->folder, &name);
        if (request->kind == CRN_REQUEST_SAVE && strcmp(name.text, doomed->name.text) == 0)
            request->cancellation = "the slot was deleted before it was saved";
    }
}

static bool delete_slot(slot_access *doomed, cairn_error *error) {
    cairn_storage *storage = doomed->storage;
    const crn_slot_files found = files_in_slot(doomed);
    const bool has_only_backups = found.count && !crn_has_own_file(found);
    if (!crn_check_not_read_only(&storage->settings, &doomed->name, error))
        return false;
    cancel_saves_to(doomed);
    if ((!has_only_backups && !check_exists(doomed, error)) ||
        !crn_remove_slot(&doomed->folder, &doomed->name, error))
        return false;
    if (strcmp(storage->watch.slot.text, doomed->name.text) == 0)
        storage->watch = (crn_watch){0};
    return crn_file_sync_parent(&storage->settings.host, doomed->path.text, error);
}

bool cairn_storage_delete(cairn_storage *storage, const char *slot, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    slot_access doomed;
    const bool deleted =
        open_slot(&doomed, storage, slot, CRN_FOLDER_CHANGE, error) && delete_slot(&doomed, error);
    close_slot(&doomed);
    if (deleted)
        crn_log(storage, "deleted \"%s\"", doomed.name.text);
    return deleted;
}
