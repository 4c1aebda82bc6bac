#include "storage/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#define EXTENSION ".cairn"

enum {
    LOCK_PATIENCE_SECONDS = 30,
    LONGEST_BACKUP_NUMBER = 18, /* digits; the next number then fits too */
    TEMPORARY_DIGITS = 8,
    STRETCH_DIGITS = 16
};

/* ---- Names ---- */

static const char *const role_endings[] = {[CRN_FILE_SLOT] = "",
                                           [CRN_FILE_COPY] = ".copy",
                                           [CRN_FILE_BACKUP] = ".bak",
                                           [CRN_FILE_KEPT] = ".kept",
                                           [CRN_FILE_DAMAGED] = ".damaged"};

static bool is_numbered_role(crn_file_role role) {
    return role == CRN_FILE_BACKUP || role == CRN_FILE_KEPT;
}

crn_path crn_path_of(const crn_settings *settings, const crn_slot_file *file) {
    char numbers[48] = "";
    if (file->role == CRN_FILE_COPY)
        (void)snprintf(numbers, sizeof numbers, ".%016" PRIx64 "-%" PRIu64, file->stretch, file->number);
    else if (is_numbered_role(file->role))
        (void)snprintf(numbers, sizeof numbers, ".%" PRIu64, file->number);
    crn_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%s" EXTENSION "%s%s", settings->save_path,
                   file->slot.text, numbers, role_endings[file->role]);
    return path;
}

crn_path crn_slot_path(const crn_settings *settings, const crn_slot_name *slot) {
    return crn_path_of(settings, &(crn_slot_file){.slot = *slot});
}

static bool strip_ending(crn_span *name, const char *ending) {
    const size_t size = strlen(ending);
    if (name->size < size || memcmp(name->data + name->size - size, ending, size) != 0)
        return false;
    name->size -= size;
    return true;
}

/* Only as crn_path_of would write it. */
static bool strip_file_number(crn_span *name, uint64_t *number) {
    const size_t end = name->size;
    while (name->size && crn_is_digit(name->data[name->size - 1]))
        name->size--;
    const size_t digits = end - name->size;
    *number = strtoull((const char *)name->data + name->size, NULL, 10);
    return digits && digits <= LONGEST_BACKUP_NUMBER && (digits == 1 || name->data[name->size] != '0');
}

static bool strip_hex_digits(crn_span *name, size_t count, uint64_t *number) {
    if (name->size < count)
        return false;
    name->size -= count;
    *number = 0;
    for (size_t i = 0; i < count; i++) {
        const int digit = crn_hex_digit(name->data[name->size + i]);
        if (digit < 0)
            return false;
        *number = *number << 4 | (uint64_t)digit;
    }
    return true;
}

static bool strip_temporary_ending(crn_span *name) {
    uint64_t unused;
    return strip_ending(name, ".tmp") && strip_hex_digits(name, TEMPORARY_DIGITS, &unused) &&
           strip_ending(name, ".");
}

static bool strip_numbers(crn_span *name, crn_slot_file *file) {
    if (file->role == CRN_FILE_COPY)
        return strip_file_number(name, &file->number) && strip_ending(name, "-") &&
               strip_hex_digits(name, STRETCH_DIGITS, &file->stretch) && strip_ending(name, ".");
    return !is_numbered_role(file->role) ||
           (strip_file_number(name, &file->number) && strip_ending(name, "."));
}

static bool parse_file_name(crn_span name, crn_slot_file *file) {
    *file = (crn_slot_file){.role = CRN_FILE_DAMAGED};
    while (!strip_ending(&name, role_endings[file->role])) /* the slot's own ending is empty */
        file->role--;
    if (!strip_numbers(&name, file) || !strip_ending(&name, EXTENSION) || crn_name_fault(name))
        return false;
    memcpy(file->slot.text, name.data, name.size);
    return true;
}

static int compare_slots(const crn_slot_name *a, const crn_slot_name *b) {
    return strcmp(a->text, b->text);
}

static int compare_files(const void *first, const void *second) {
    const crn_slot_file *a = first;
    const crn_slot_file *b = second;
    const int order = compare_slots(&a->slot, &b->slot);
    if (order || a->role != b->role)
        return order ? order : (int)a->role - (int)b->role;
    if (a->number != b->number)
        return a->number < b->number ? 1 : -1;
    return (a->stretch > b->stretch) - (a->stretch < b->stretch);
}

void crn_folder_sort(crn_folder *folder) {
    if (folder->files.size)
        qsort(folder->files.data, CRN_LENGTH(&folder->files, crn_slot_file), sizeof(crn_slot_file),
              compare_files);
}

bool crn_folder_lists(const crn_folder *folder, const crn_slot_file *file) {
    return folder->files.size && bsearch(file, folder->files.data, CRN_LENGTH(&folder->files, crn_slot_file),
                                         sizeof(crn_slot_file), compare_files);
}

crn_slot_files crn_files_from(const crn_folder *folder, size_t index) {
    crn_slot_files found = {&CRN_ITEMS(&folder->files, crn_slot_file)[index], 1};
    while (index + found.count < CRN_LENGTH(&folder->files, crn_slot_file) &&
           compare_slots(&found.files[found.count].slot, &found.files[0].slot) == 0)
        found.count++;
    return found;
}

crn_slot_files crn_files_of_slot(const crn_folder *folder, const crn_slot_name *slot) {
    for (size_t i = 0; i < CRN_LENGTH(&folder->files, crn_slot_file); i++)
        if (compare_slots(&CRN_ITEMS(&folder->files, crn_slot_file)[i].slot, slot) == 0)
            return crn_files_from(folder, i);
    return (crn_slot_files){NULL, 0};
}

crn_slot_file crn_next_file(const crn_folder *folder, const crn_slot_name *slot, crn_file_role role) {
    const crn_slot_files listed = crn_files_of_slot(folder, slot);
    for (size_t i = 0; i < listed.count; i++)
        if (listed.files[i].role == role)
            return (crn_slot_file){.slot = *slot, .role = role, .number = listed.files[i].number + 1};
    return (crn_slot_file){.slot = *slot, .role = role, .number = 1};
}

/* ---- Opening ---- */

typedef struct listing {
    crn_folder *folder;
    crn_buffer temporaries; /* each a crn_path */
} listing;

static void note_file(void *state, const char *name) {
    listing *found = state;
    crn_span lasting_name = crn_span_of(name);
    crn_slot_file file;
    if (parse_file_name(lasting_name, &file)) {
        crn_put(&found->folder->files, &file, sizeof file);
    } else if (strip_temporary_ending(&lasting_name) && parse_file_name(lasting_name, &file)) {
        crn_path *path = CRN_PUSH(&found->temporaries, crn_path);
        if (path)
            (void)snprintf(path->text, sizeof path->text, "%s/%s", found->folder->settings->save_path, name);
    }
}

/* Returns the file layer's result. */
static int list_files(crn_folder *folder, bool remove_temporaries) {
    const crn_host *host = &folder->settings->host;
    listing found = {folder, {.allocator = &host->allocator}};
    const int problem = host->files.list(host->files.user, folder->settings->save_path, note_file, &found);
    for (size_t i = 0; remove_temporaries && i < CRN_LENGTH(&found.temporaries, crn_path); i++)
        (void)host->files.remove(host->files.user, CRN_ITEMS(&found.temporaries, crn_path)[i].text);
    crn_buffer_free(&found.temporaries);
    crn_folder_sort(folder);
    return problem;
}

int crn_make_folders(const crn_host *host, char *path, size_t size) {
    const char kept = path[size];
    path[size] = '\0';
    int problem = host->files.make_directory(host->files.user, path);
    size_t parent = size - 1;
    while (parent && path[parent] != '/' && path[parent] != '\\')
        parent--;
    if (problem == ENOENT && parent) {
        problem = crn_make_folders(host, path, parent);
        problem = problem ? problem : host->files.make_directory(host->files.user, path);
    }
    cairn_error ignored; /* a disk that cannot sync says so again at the save itself */
    if (!problem)
        (void)crn_file_sync_parent(host, path, crn_error_clear(&ignored));
    path[size] = kept;
    return problem == EEXIST ? 0 : problem;
}

static bool take_lock(crn_folder *folder, cairn_error *error) {
    const crn_settings *settings = folder->settings;
    /* A pause of a millisecond takes many on Windows, so the clock sets a limit too. */
    const time_t start = time(NULL);
    for (int pauses = 0; pauses < LOCK_PATIENCE_SECONDS * 1000 &&
                         difftime(time(NULL), start) <= (double)LOCK_PATIENCE_SECONDS;
         pauses++) {
        const crn_lock_result result = crn_folder_try_lock(&folder->lock, settings->save_path);
        folder->is_locked = result == CRN_LOCK_TAKEN;
        if (result != CRN_LOCK_BUSY)
            return true;
        settings->host.files.wait(settings->host.files.user, 1);
    }
    crn_error_set(error, CAIRN_ERROR_CONFLICT,
                  "another program has been writing to the folder for %d seconds", LOCK_PATIENCE_SECONDS);
    crn_error_in_file(error, settings->save_path);
    return false;
}

bool crn_folder_open(crn_folder *folder, const crn_settings *settings, crn_folder_use use,
                     cairn_error *error) {
    *folder = (crn_folder){.settings = settings, .files = {.allocator = &settings->host.allocator}};
    folder->context = crn_private_context(&settings->host, error);
    if (!folder->context || use == CRN_FOLDER_READ_ONE)
        return folder->context != NULL;
    char path[CAIRN_PATH_SIZE];
    memcpy(path, settings->save_path, sizeof path);
    /* Some systems refuse to make a folder that is there, so this counts only if the listing fails too. */
    const int making_problem =
        use == CRN_FOLDER_SAVE ? crn_make_folders(&settings->host, path, strlen(path)) : 0;
    if (use != CRN_FOLDER_READ) {
        if (!take_lock(folder, error))
            return false;
        crn_store_hold();
        folder->holds_store = true;
    }
    const int problem = list_files(folder, use != CRN_FOLDER_READ);
    if (problem && making_problem)
        return crn_file_fail(error, path, "make the folder", making_problem);
    if (problem && problem != ENOENT)
        return crn_file_fail(error, path, "list the folder", problem);
    return !folder->files.failed || crn_fail_memory(error);
}

void crn_folder_close(crn_folder *folder) {
    if (folder->holds_store)
        folder->ticket = crn_store_release();
    if (folder->is_locked)
        crn_folder_unlock(&folder->lock);
    crn_buffer_free(&folder->files);
    cairn_context_destroy(folder->context);
}

/* ---- Files ---- */

bool crn_write_file(const crn_host *host, const char *path, crn_span bytes, const char *model,
                    cairn_error *error) {
    crn_output output;
    const bool opened = crn_output_open(&output, host, path, error);
    output.follows_link = true;
    if (opened && model)
        crn_output_imitate(&output, model);
    const bool written =
        opened && crn_output_write(&output, bytes, error) && crn_output_commit(&output, error);
    crn_output_close(&output);
    return written;
}

bool crn_check_not_read_only(const crn_settings *settings, const crn_slot_name *slot, cairn_error *error) {
    const crn_path path = crn_slot_path(settings, slot);
    if (!crn_file_is_read_only(&settings->host, path.text))
        return true;
    crn_error_set(error, CAIRN_ERROR_IO, "the slot is marked read-only");
    crn_error_in_file(error, path.text);
    return false;
}

bool crn_remove_file(const crn_settings *settings, const crn_slot_file *file, cairn_error *error) {
    return crn_file_remove(&settings->host, crn_path_of(settings, file).text, error);
}

bool crn_remove_slot(const crn_folder *folder, const crn_slot_name *slot, cairn_error *error) {
    const crn_slot_files found = crn_files_of_slot(folder, slot);
    for (size_t i = found.count; i-- > 0;)
        if (!crn_remove_file(folder->settings, &found.files[i], error))
            return false;
    return true;
}
