#include "storage/backups.h"

#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"
#include "storage/reading.h"

typedef enum condition {
    GOOD,
    DAMAGED, /* or edited, which cannot be told from it */
    FOREIGN, /* for another game, key or build: never counted and never removed */
    UNKNOWN  /* it could not be examined, and the error says why */
} condition;

static condition examine(const crn_backups *backups, const char *path, crn_span bytes, cairn_error *error) {
    crn_good_files *good = backups->good_files;
    const uint64_t hash = crn_hash(bytes);
    for (size_t i = 0; i < good->count && i < CRN_COUNT(good->hashes); i++)
        if (good->hashes[i] == hash)
            return GOOD;
    const crn_read_request request = {
        .place = {.path = path}, .bytes = bytes, .options = {.refuse_edited = true}};
    crn_opened opened;
    cairn_error problem;
    if (crn_read_slot_file(backups->folder, &request, &opened, &problem)) {
        crn_opened_close(&opened);
        good->hashes[good->count++ % CRN_COUNT(good->hashes)] = hash;
        return GOOD;
    }
    if (problem.code != CAIRN_ERROR_MEMORY)
        return crn_means_foreign(problem.code) ? FOREIGN : DAMAGED;
    (void)crn_fail_memory(error);
    return UNKNOWN;
}

static condition examine_file(const crn_backups *backups, const crn_slot_file *file, cairn_error *error) {
    const crn_settings *settings = backups->folder->settings;
    const crn_path path = crn_path_of(settings, file);
    crn_span bytes;
    crn_blob *blob = crn_file_read(&settings->host, path.text, UINT64_MAX, &bytes, error);
    const condition found = blob ? examine(backups, path.text, bytes, error) : UNKNOWN;
    crn_blob_release(blob);
    return found;
}

static bool has_content(const crn_settings *settings, const crn_slot_file *file, crn_span content) {
    cairn_error ignored;
    crn_span bytes;
    crn_blob *blob = crn_file_read(&settings->host, crn_path_of(settings, file).text, UINT64_MAX, &bytes,
                                   crn_error_clear(&ignored));
    const bool equal = blob && crn_span_equal(bytes, content);
    crn_blob_release(blob);
    return equal;
}

static bool keep_copy(crn_backups *backups, crn_span bytes, condition found, cairn_error *error) {
    const crn_settings *settings = backups->folder->settings;
    const crn_slot_files old = crn_files_of_slot(backups->folder, &backups->slot);
    crn_slot_file copy = {.slot = backups->slot,
                          .role = found == DAMAGED ? CRN_FILE_DAMAGED : CRN_FILE_BACKUP};
    for (size_t i = 0; found != DAMAGED && !copy.number; i++) {
        if (i == old.count) {
            copy.number = 1;
        } else if (old.files[i].role == CRN_FILE_BACKUP) {
            if (has_content(settings, &old.files[i], bytes))
                return true; /* from a save that was killed before it replaced the slot */
            copy.number = old.files[i].number + 1;
        }
    }
    if (!crn_write_file(&settings->host, crn_path_of(settings, &copy).text, bytes, error) &&
        error->code != CAIRN_ERROR_NOT_DURABLE)
        return false;
    crn_error_clear(error); /* the save syncs the folder again, and reports on that */
    backups->made = copy;
    backups->made_is_good = found == GOOD;
    return true;
}

bool crn_backups_make(crn_backups *backups, cairn_error *error) {
    const crn_settings *settings = backups->folder->settings;
    if (!settings->options.backups)
        return true;
    const crn_path path = crn_slot_path(settings, &backups->slot);
    crn_span bytes;
    crn_blob *blob = crn_file_read(&settings->host, path.text, UINT64_MAX, &bytes, error);
    if (error->code == CAIRN_ERROR_NOT_FOUND) {
        crn_error_clear(error);
        return true;
    }
    const condition found = blob ? examine(backups, path.text, bytes, error) : UNKNOWN;
    const bool kept = found != UNKNOWN && keep_copy(backups, bytes, found, error);
    crn_blob_release(blob);
    return kept;
}

void crn_backups_undo(const crn_backups *backups) {
    cairn_error ignored; /* a spare copy does no harm */
    if (backups->made.number)
        (void)crn_remove_file(backups->folder->settings, &backups->made, crn_error_clear(&ignored));
}

bool crn_backups_trim(const crn_backups *backups, cairn_error *error) {
    const crn_settings *settings = backups->folder->settings;
    const crn_slot_files old = crn_files_of_slot(backups->folder, &backups->slot);
    int32_t wanted = settings->options.backups - (backups->made_is_good ? 1 : 0);
    for (size_t i = 0; i < old.count; i++) {
        if (old.files[i].role != CRN_FILE_BACKUP)
            continue;
        const condition found = examine_file(backups, &old.files[i], error);
        if (wanted > 0)
            wanted -= found == GOOD;
        else if (found == GOOD || found == DAMAGED)
            (void)crn_remove_file(settings, &old.files[i], error);
    }
    return error->code == CAIRN_OK;
}
