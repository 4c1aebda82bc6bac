#include "storage/listing.h"

#include <cairn/verify.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "storage/aliases.h"
#include "storage/autosaves.h"
#include "storage/conflicts.h"
#include "storage/metadata.h"
#include "storage/reading.h"

#define PLAIN_JSON_SAMPLE_SIZE 512

int crn_compare_slots(const cairn_slot *first, const cairn_slot *second) {
    if (first->is_readable != second->is_readable)
        return first->is_readable ? -1 : 1;
    if (first->sequence != second->sequence)
        return first->sequence > second->sequence ? -1 : 1;
    /* Only copies, imported saves and those from another machine get this far. */
    const int order = strcmp(second->timestamp, first->timestamp);
    return order ? order : strcmp(first->name, second->name);
}

static int compare_newest_first(const void *first, const void *second) {
    return crn_compare_slots(*(cairn_slot *const *)first, *(cairn_slot *const *)second);
}

static bool start_slot_list(cairn_slot_list *list, const crn_folder *folder, size_t room,
                            cairn_error *error) {
    *list = (cairn_slot_list){.allocator = folder->settings->host.allocator};
    list->slots = crn_allocate_array(&list->allocator, room, sizeof(cairn_slot *));
    return list->slots || crn_fail_memory(error);
}

/* Takes over `info`. For NULL, it adds an entry for a file that cannot be read because of `problem`. */
static bool add_list_entry(cairn_slot_list *list, cairn_slot *info, cairn_slot place,
                           const cairn_error *problem, cairn_error *error) {
    if (!info && problem->code == CAIRN_ERROR_NOT_FOUND)
        return true; /* another process has just deleted it */
    if (!info && problem->code == CAIRN_ERROR_MEMORY)
        return crn_fail_memory(error);
    if (!info) {
        place.problem = problem->reason;
        place.problem_code = problem->code;
        info = crn_slot_copy(&list->allocator, &place, error);
    }
    if (info)
        list->slots[list->count++] = info;
    return info != NULL;
}

cairn_slot *crn_listed_slot(const cairn_slot_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (crn_span_is(crn_span_of(name), list->slots[i]->name))
            return list->slots[i];
    return NULL;
}

/* ---- Backups and copies ---- */

static bool add_stand_in(const crn_folder *folder, const crn_slot_file *file, const cairn_error *cause,
                         cairn_slot_list *list, cairn_error *error) {
    const crn_path path = crn_path_of(folder->settings, file);
    char tip[CRN_STRETCH_TEXT_SIZE] = ""; /* what the name of a copy tells, even if the file tells nothing */
    if (file->role == CRN_FILE_COPY)
        crn_stretch_print(crn_tip_of_copy(file), tip);
    const cairn_slot place = {.name = file->slot.text,
                              .path = path.text,
                              .is_backup = true,
                              .problem = cause ? cause->reason : NULL,
                              .problem_code = cause ? cause->code : CAIRN_OK,
                              .ancestry = tip};
    cairn_error problem;
    return add_list_entry(list, crn_read_info(folder, &place, &problem), place, &problem, error);
}

bool crn_list_stand_ins(const crn_folder *folder, const crn_slot_name *slot, crn_file_role first,
                        crn_file_role last, const cairn_error *problem, cairn_slot_list *list,
                        cairn_error *error) {
    const crn_slot_files found = crn_files_of_slot(folder, slot);
    bool listed = start_slot_list(list, folder, found.count, error);
    size_t copies = 0;
    for (size_t i = 0; listed && i < found.count; i++) {
        const crn_file_role role = found.files[i].role;
        if (role >= first && role <= last)
            listed = add_stand_in(folder, &found.files[i], problem, list, error);
        copies = role == CRN_FILE_COPY ? list->count : copies;
    }
    if (listed)
        qsort(list->slots, copies, sizeof(cairn_slot *), compare_newest_first);
    else
        cairn_slot_list_free(list);
    return listed;
}

/* The first that can be read, for a slot whose own file has `problem`. That stays unless one is found, or
 * none may be passed over. */
static cairn_slot *first_stand_in(crn_folder *folder, crn_slot_name *slot, cairn_error *problem) {
    cairn_slot_list others;
    cairn_error error;
    cairn_slot *found = NULL;
    crn_resolve_name(folder, slot);
    if (!crn_list_stand_ins(folder, slot, CRN_FILE_COPY, CRN_FILE_KEPT, problem, &others,
                            crn_error_clear(&error)))
        *problem = error;
    for (size_t i = 0; !found && i < others.count; i++) {
        if (others.slots[i]->is_readable) {
            found = others.slots[i];
            others.slots[i] = NULL;
        }
    }
    cairn_slot_list_free(&others);
    return found;
}

/* ---- Slots ---- */

/* Whether a file is sound, and is something else of the game's, such as its settings. */
static bool is_stray_file(const crn_folder *folder, const crn_list_request *request, const char *path) {
    const crn_read_request whole = {.place = {.path = path}, .takes_any_file = true};
    crn_opened opened;
    cairn_error problem;
    if (!crn_read_slot_file(folder, &whole, &opened, &problem))
        return false;
    const bool is_stray = !crn_has_slot_metadata(opened.info) &&
                          cairn_image_has(opened.image, CAIRN_MAIN_PACKAGE) &&
                          !cairn_image_verify_roots(request->game, opened.image, request->roots, &problem) &&
                          problem.code == CAIRN_ERROR_NOT_FOUND;
    crn_opened_close(&opened);
    return is_stray;
}

static bool starts_as_plain_json(const crn_folder *folder, const char *path) {
    cairn_error ignored;
    crn_span start;
    crn_host impatient = folder->settings->host; /* the read that follows does the waiting */
    impatient.files.wait = NULL;
    crn_blob *blob =
        crn_file_read(&impatient, path, PLAIN_JSON_SAMPLE_SIZE, &start, crn_error_clear(&ignored));
    const char *text = blob ? (const char *)crn_without_byte_order_mark(start).data : "";
    const bool is_plain = text[strspn(text, " \t\r\n")] == '{' && strstr(text, "\"modules\"") &&
                          !strstr(text, "\"$cairn\"") && !strstr(text, "\"metadata\"");
    crn_blob_release(blob);
    return is_plain;
}

static bool add_slot(crn_folder *folder, const crn_list_request *request, crn_slot_files slot,
                     cairn_slot_list *list, cairn_error *error) {
    crn_slot_name name = slot.files[0].slot;
    const crn_path path = crn_slot_path(folder->settings, &name);
    const cairn_slot place = {.name = name.text, .path = path.text};
    const bool has_others = slot.count > 1 || !crn_has_own_file(slot);
    if (request->skips_plain_json && !has_others && starts_as_plain_json(folder, path.text))
        return true;
    cairn_error problem;
    cairn_slot *info = crn_read_info(folder, &place, &problem);
    const bool start_tells = info ? crn_has_slot_metadata(info) : problem.code != CAIRN_ERROR_DAMAGED;
    if (!start_tells && request->game && !has_others && is_stray_file(folder, request, path.text)) {
        cairn_slot_free(info);
        return true;
    }
    if (!info && has_others)
        crn_doubt_foreign(folder, path.text, &problem);
    if (!info && (crn_means_damage(&problem) || !crn_has_own_file(slot)))
        info = first_stand_in(folder, &name, &problem);
    return add_list_entry(list, info, place, &problem, error);
}

/* Slots can be in conflict only if this is the same for both. */
static crn_span family_of(const char *name) {
    if (strncmp(name, CRN_AUTOSAVE_PREFIX, strlen(CRN_AUTOSAVE_PREFIX)) == 0)
        return crn_span_of(CRN_AUTOSAVE_PREFIX);
    return crn_original_name(name);
}

static bool add_slots(crn_folder *folder, const crn_list_request *request, cairn_slot_list *list,
                      cairn_error *error) {
    const size_t count = CRN_LENGTH(&folder->files, crn_slot_file);
    crn_slot_name last = {""};
    /* By name, since adding a slot may move files to it from another spelling. */
    for (size_t i = 0; i < count; i++) {
        const crn_slot_name name = CRN_ITEMS(&folder->files, crn_slot_file)[i].slot;
        if (strcmp(name.text, last.text) <= 0)
            continue;
        last = name;
        const crn_slot_files slot = crn_files_from(folder, i);
        const bool is_wanted =
            !request->around || crn_span_equal(family_of(name.text), family_of(request->around));
        if (!is_wanted || !crn_slot_exists(slot))
            continue;
        if (!add_slot(folder, request, slot, list, error))
            return false;
        while (i > 0 && strcmp(CRN_ITEMS(&folder->files, crn_slot_file)[i].slot.text, name.text) > 0)
            i--;
    }
    return true;
}

/* ---- Conflicts ---- */

static bool link_conflict(cairn_slot *slot, cairn_slot *side, cairn_error *error) {
    return crn_slot_add_conflict(slot, side, error) && crn_slot_set_conflict_of(side, slot->name, error);
}

static cairn_slot *slot_that_was_copied(const cairn_slot_list *list, const cairn_slot *side) {
    const crn_span original = crn_original_name(side->name);
    for (size_t i = 0; side->name[original.size] && i < list->count; i++)
        if (crn_span_is(original, list->slots[i]->name))
            return crn_descends_from(list->slots[i], side) ? NULL : list->slots[i];
    return NULL;
}

static bool is_covered(const cairn_slot *slot, const cairn_slot *copy) {
    for (size_t i = 0; i < slot->conflict_count; i++)
        if (crn_descends_from(slot->conflicts[i], copy))
            return true;
    return crn_descends_from(slot, copy);
}

static bool link_copies(const crn_folder *folder, cairn_slot *slot, cairn_error *error) {
    crn_slot_name name;
    crn_ancestry ancestry;
    (void)snprintf(name.text, sizeof name.text, "%s", slot->name);
    crn_ancestry_parse(&ancestry, slot->ancestry);
    const crn_slot_files found = crn_files_of_slot(folder, &name);
    bool has_sides = false;
    for (size_t i = 0; i < found.count; i++)
        has_sides |= found.files[i].role == CRN_FILE_COPY &&
                     !crn_ancestry_has(&ancestry, crn_tip_of_copy(&found.files[i]));
    if (!has_sides)
        return true;
    cairn_slot_list copies;
    bool linked = crn_list_stand_ins(folder, &name, CRN_FILE_COPY, CRN_FILE_COPY, NULL, &copies, error);
    for (size_t i = 0; linked && i < copies.count; i++)
        if (!is_covered(slot, copies.slots[i]))
            linked = crn_slot_add_conflict(slot, copies.slots[i], error);
    cairn_slot_list_free(&copies);
    return linked;
}

static bool has_any_copy(const crn_folder *folder) {
    for (size_t i = 0; i < CRN_LENGTH(&folder->files, crn_slot_file); i++)
        if (CRN_ITEMS(&folder->files, crn_slot_file)[i].role == CRN_FILE_COPY)
            return true;
    return false;
}

static bool link_conflicts(const crn_folder *folder, const cairn_slot_list *list, cairn_error *error) {
    for (size_t i = 0; i < list->count; i++) {
        cairn_slot *side = list->slots[i];
        cairn_slot *slot = crn_is_rotated(side) ? crn_rival_autosave(folder->settings, list, side)
                                                : slot_that_was_copied(list, side);
        if (slot && !link_conflict(slot, side, error))
            return false;
    }
    const bool has_copies = has_any_copy(folder);
    for (size_t i = 0; has_copies && i < list->count; i++)
        if (!link_copies(folder, list->slots[i], error))
            return false;
    return true;
}

bool crn_list_slots(crn_folder *folder, const crn_list_request *request, cairn_slot_list *list,
                    cairn_error *error) {
    if (start_slot_list(list, folder, CRN_LENGTH(&folder->files, crn_slot_file), error) &&
        add_slots(folder, request, list, error)) {
        qsort(list->slots, list->count, sizeof(cairn_slot *), compare_newest_first);
        if (link_conflicts(folder, list, error))
            return true;
    }
    cairn_slot_list_free(list);
    return false;
}

bool crn_find_conflicts(crn_folder *folder, const crn_slot_name *slot, cairn_slot *info, cairn_error *error) {
    cairn_slot_list list;
    bool found = crn_list_slots(folder, &(crn_list_request){.around = slot->text}, &list, error);
    const cairn_slot *listed = crn_listed_slot(&list, slot->text);
    for (size_t i = 0; found && listed && i < listed->conflict_count; i++)
        found = crn_slot_add_conflict(info, listed->conflicts[i], error);
    found = found && (!listed || crn_slot_set_conflict_of(info, listed->conflict_of, error));
    cairn_slot_list_free(&list);
    return found;
}

bool crn_is_shared(const crn_folder *folder, const cairn_slot_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->slots[i]->device[0] && !list->slots[i]->is_from_this_device)
            return true;
    for (size_t i = 0; i < CRN_LENGTH(&folder->files, crn_slot_file); i++) {
        const crn_slot_file *file = &CRN_ITEMS(&folder->files, crn_slot_file)[i];
        if (file->role == CRN_FILE_COPY && crn_names_a_device(crn_tip_of_copy(file)))
            return true;
    }
    return false;
}

bool crn_fail_no_slot(const crn_folder *folder, const crn_slot_name *slot, cairn_error *error) {
    const crn_slot_file *files = CRN_ITEMS(&folder->files, crn_slot_file);
    const crn_slot_files left = crn_files_of_slot(folder, slot);
    crn_nearest nearest = {.wanted = crn_span_of(slot->text)};
    for (size_t i = 0; i < CRN_LENGTH(&folder->files, crn_slot_file); i++)
        if (files[i].role == CRN_FILE_SLOT && !crn_span_is(nearest.wanted, files[i].slot.text))
            crn_nearest_offer(&nearest, crn_span_of(files[i].slot.text));
    crn_error_set(crn_error_clear(error), CAIRN_ERROR_NOT_FOUND, "there is no slot \"%s\"", slot->text);
    if (crn_has_own_file(left))
        crn_error_append_reason(error, ": the file of that name is not a saved game");
    else if (left.count && left.files[0].role != CRN_FILE_DAMAGED)
        crn_error_append_reason(error, "; to bring it back, rename its backup %s",
                                crn_path_of(folder->settings, &left.files[0]).text);
    else
        crn_nearest_suggest(&nearest, error);
    crn_error_in_file(error, crn_slot_path(folder->settings, slot).text);
    return false;
}
