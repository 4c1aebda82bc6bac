#include "storage/reading.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "storage/metadata.h"

bool crn_means_foreign(cairn_code code) {
    return code == CAIRN_ERROR_TOO_NEW || code == CAIRN_ERROR_KEY || code == CAIRN_ERROR_OTHER_GAME ||
           code == CAIRN_ERROR_UNSUPPORTED || code == CAIRN_ERROR_LIMIT;
}

bool crn_means_damage(cairn_code code) {
    return code != CAIRN_OK && code != CAIRN_ERROR_MEMORY && code != CAIRN_ERROR_NOT_FOUND &&
           code != CAIRN_ERROR_REFUSED && code != CAIRN_ERROR_DESCRIPTION && !crn_means_foreign(code);
}

void crn_opened_close(crn_opened *opened) {
    cairn_image_destroy(opened->image);
    cairn_slot_free(opened->info);
    *opened = (crn_opened){0};
}

/* Modules that a file lacks get their defaults, so without this an empty file would load as a new game. */
static bool check_is_slot(const crn_opened *opened, bool is_whole, cairn_error *error) {
    const cairn_image_info info = cairn_image_get_info(opened->image);
    if (info.format == CAIRN_FORMAT_TEXT && info.hand_written)
        return crn_fail(error, CAIRN_ERROR_DAMAGED, "this is not a saved game: it is empty or has no header");
    if (info.format == CAIRN_FORMAT_JSON && !info.game_version[0] && !opened->info->ancestry[0])
        return crn_fail(error, CAIRN_ERROR_DAMAGED,
                        "this JSON is not a saved game, which has a \"version\" and its \"modules\"");
    return !is_whole || cairn_image_has(opened->image, CAIRN_MAIN_PACKAGE) ||
           crn_fail(error, CAIRN_ERROR_DAMAGED, "this is not a saved game: it has no package \"main\"");
}

static bool read_with_key(const crn_folder *folder, const crn_read_request *request, const uint8_t *key,
                          crn_opened *opened, cairn_error *error) {
    cairn_context *context = request->context ? request->context : folder->context;
    const char *path = request->place.path;
    const crn_span bytes = request->bytes;
    cairn_load_options options = request->options;
    options.game = folder->settings->options.game;
    options.key = key;
    opened->image = bytes.data ? cairn_image_read_memory(context, bytes.data, bytes.size, &options, error)
                               : cairn_image_read_file(context, path, &options, error);
    opened->info =
        opened->image ? crn_metadata_restore(folder->context, opened->image, &request->place, error) : NULL;
    if (opened->info && check_is_slot(opened, !options.only, error))
        return true;
    crn_opened_close(opened);
    if (error->code == CAIRN_ERROR_NOT_FOUND &&
        (bytes.data || crn_file_exists(&folder->settings->host, path)))
        error->code = CAIRN_ERROR_DAMAGED; /* what is missing is something in the file */
    crn_error_in_file(error, path);
    return false;
}

bool crn_read_slot_file(const crn_folder *folder, const crn_read_request *request, crn_opened *opened,
                        cairn_error *error) {
    const uint8_t *key = folder->settings->options.key;
    if (read_with_key(folder, request, key, opened, error))
        return true;
    /* An encrypted file whose start is damaged is refused as not encrypted, like a sound plain one. */
    if (key && error->code == CAIRN_ERROR_KEY) {
        cairn_error without_key;
        if (read_with_key(folder, request, NULL, opened, &without_key))
            crn_opened_close(opened);
        else if (crn_means_damage(without_key.code))
            *error = without_key;
    }
    return false;
}

cairn_slot *crn_read_info(const crn_folder *folder, const cairn_slot *place, cairn_error *error) {
    const crn_read_request request = {.place = *place, .options = {.only = CAIRN_METADATA_PACKAGE}};
    crn_opened opened;
    if (!crn_read_slot_file(folder, &request, &opened, error))
        return NULL;
    cairn_image_destroy(opened.image);
    return opened.info;
}

cairn_slot *crn_read_slot_info(const crn_folder *folder, crn_slot_files slot, cairn_error *error) {
    const char *name = slot.files[0].slot.text;
    crn_path path = crn_slot_path(folder->settings, &slot.files[0].slot);
    cairn_slot *info = crn_read_info(folder, &(cairn_slot){.name = name, .path = path.text}, error);
    for (size_t i = 0; !info && crn_means_damage(error->code) && i < slot.count; i++) {
        if (slot.files[i].role != CRN_FILE_BACKUP)
            continue;
        path = crn_path_of(folder->settings, &slot.files[i]);
        const cairn_slot place = {
            .name = name, .path = path.text, .is_backup = true, .problem = error->reason};
        cairn_error problem;
        info = crn_read_info(folder, &place, &problem);
        if (info || problem.code == CAIRN_ERROR_MEMORY)
            *error = problem;
    }
    return info;
}

static int compare_newest_first(const void *first, const void *second) {
    const cairn_slot *a = *(cairn_slot *const *)first;
    const cairn_slot *b = *(cairn_slot *const *)second;
    if (a->is_readable != b->is_readable)
        return a->is_readable ? -1 : 1;
    if (a->sequence != b->sequence)
        return a->sequence > b->sequence ? -1 : 1;
    /* Only copies, imported saves and those from another machine get this far. */
    const int order = strcmp(b->timestamp, a->timestamp);
    return order ? order : strcmp(a->name, b->name);
}

static bool add_slot(const crn_folder *folder, crn_slot_files slot, cairn_slot_list *list,
                     cairn_error *error) {
    cairn_error problem;
    cairn_slot *info = crn_read_slot_info(folder, slot, &problem);
    if (problem.code == CAIRN_ERROR_NOT_FOUND)
        return true; /* another process has just deleted it */
    if (problem.code == CAIRN_ERROR_MEMORY)
        return crn_fail_memory(error);
    if (!info) {
        const crn_path path = crn_path_of(folder->settings, &slot.files[0]);
        const cairn_slot place = {
            .name = slot.files[0].slot.text, .path = path.text, .problem = problem.reason};
        info = crn_slot_copy(&list->allocator, &place, error);
    }
    if (info)
        list->slots[list->count++] = info;
    return info != NULL;
}

bool crn_list_slots(const crn_folder *folder, cairn_slot_list *list, cairn_error *error) {
    const crn_slot_file *files = CRN_ITEMS(&folder->files, crn_slot_file);
    const size_t count = CRN_LENGTH(&folder->files, crn_slot_file);
    *list = (cairn_slot_list){.allocator = folder->settings->host.allocator};
    list->slots = crn_allocate_array(&list->allocator, count, sizeof(cairn_slot *));
    if (!list->slots)
        return crn_fail_memory(error);
    for (size_t i = 0; i < count;) {
        const crn_slot_files slot = crn_files_from(folder, i);
        if (files[i].role == CRN_FILE_SLOT && !add_slot(folder, slot, list, error)) {
            cairn_slot_list_free(list);
            return false;
        }
        i += slot.count;
    }
    qsort(list->slots, list->count, sizeof(cairn_slot *), compare_newest_first);
    return true;
}

bool crn_fail_no_slot(const crn_folder *folder, const crn_slot_name *slot, cairn_error *error) {
    const crn_slot_file *files = CRN_ITEMS(&folder->files, crn_slot_file);
    const crn_slot_files left = crn_files_of_slot(folder, slot);
    crn_nearest nearest = {.wanted = crn_span_of(slot->text)};
    for (size_t i = 0; i < CRN_LENGTH(&folder->files, crn_slot_file); i++)
        if (files[i].role == CRN_FILE_SLOT)
            crn_nearest_offer(&nearest, crn_span_of(files[i].slot.text));
    crn_error_set(crn_error_clear(error), CAIRN_ERROR_NOT_FOUND, "there is no slot \"%s\"", slot->text);
    if (left.count && left.files[0].role == CRN_FILE_BACKUP)
        crn_error_append_reason(error, "; to bring it back, rename its backup %s",
                                crn_path_of(folder->settings, &left.files[0]).text);
    else
        crn_nearest_suggest(&nearest, error);
    crn_error_in_file(error, crn_slot_path(folder->settings, slot).text);
    return false;
}
