#include "storage/reading.h"

#include <cairn/verify.h>

#include "base/error.h"
#include "base/file.h"
#include "base/remarks.h"
#include "storage/metadata.h"

/* An I/O error that comes this many times in a row is a lasting one. */
#define READ_ATTEMPTS 3

bool crn_means_foreign(cairn_code code) {
    return code == CAIRN_ERROR_TOO_NEW || code == CAIRN_ERROR_KEY || code == CAIRN_ERROR_OTHER_GAME ||
           code == CAIRN_ERROR_UNSUPPORTED || code == CAIRN_ERROR_LIMIT;
}

bool crn_means_try_later(cairn_code code, const char *reason) {
    return code == CAIRN_ERROR_MEMORY ||
           (code == CAIRN_ERROR_IO && crn_has_remark(reason, CRN_REMARK_PASSING));
}

bool crn_means_damage(const cairn_error *error) {
    const cairn_code code = error->code;
    return code != CAIRN_OK && code != CAIRN_ERROR_NOT_FOUND && code != CAIRN_ERROR_REFUSED &&
           code != CAIRN_ERROR_DESCRIPTION && !crn_means_foreign(code) &&
           !crn_means_try_later(code, error->reason);
}

static bool is_worth_another_read(const cairn_error *error, int attempts) {
    return attempts < READ_ATTEMPTS && error->code == CAIRN_ERROR_IO &&
           !crn_means_try_later(error->code, error->reason);
}

crn_blob *crn_read_bytes(const crn_host *host, const char *path, crn_span *bytes, cairn_error *error) {
    crn_blob *blob;
    int attempts = 0;
    do
        blob = crn_file_read(host, path, UINT64_MAX, bytes, crn_error_clear(error));
    while (is_worth_another_read(error, ++attempts));
    return blob;
}

void crn_opened_close(crn_opened *opened) {
    cairn_image_destroy(opened->image);
    cairn_slot_free(opened->info);
    *opened = (crn_opened){0};
}

/* Modules that a file lacks get their defaults, so without this an empty file would load as a new game. */
static bool check_head(const crn_opened *opened, cairn_error *error) {
    const cairn_image_info info = cairn_image_get_info(opened->image);
    if (info.format == CAIRN_FORMAT_TEXT && info.hand_written)
        return crn_fail(error, CAIRN_ERROR_DAMAGED, "this is not a saved game: it is empty or has no header");
    if (info.format == CAIRN_FORMAT_JSON && !info.game_version[0] && !opened->info->ancestry[0])
        return crn_fail(error, CAIRN_ERROR_DAMAGED,
                        "this JSON is not a saved game, which has a \"version\" and its \"modules\"");
    return true;
}

bool crn_check_shape(const crn_opened *opened, cairn_error *error) {
    if (!check_head(opened, error))
        return false;
    return cairn_image_has(opened->image, CAIRN_MAIN_PACKAGE) ||
           crn_fail(error, CAIRN_ERROR_DAMAGED, "this is not a saved game: it has no package \"main\"");
}

/* A package that passes a limit is intact, and no reason to refuse the rest of the game. */
static bool verify_other_packages(const cairn_image *image, cairn_error *error) {
    cairn_image *others = cairn_image_copy(image, error);
    if (!others)
        return false;
    cairn_image_remove(others, CAIRN_MAIN_PACKAGE);
    if (!cairn_image_verify(others, NULL, error) && error->code == CAIRN_ERROR_LIMIT)
        crn_error_clear(error);
    cairn_image_destroy(others);
    return error->code == CAIRN_OK;
}

static bool check_opened(const crn_opened *opened, const crn_read_request *request, cairn_error *error) {
    if (request->depth == CRN_READ_METADATA)
        return request->takes_any_file || check_head(opened, error);
    if (!request->takes_any_file && !crn_check_shape(opened, error))
        return false;
    if (request->depth == CRN_READ_TO_JUDGE)
        return cairn_image_verify(opened->image, NULL, error);
    return verify_other_packages(opened->image, error);
}

static cairn_image *read_slot_image(cairn_context *context, const crn_read_request *request,
                                    const cairn_load_options *options, cairn_error *error) {
    if (request->bytes.data)
        return cairn_image_read_memory(context, request->bytes.data, request->bytes.size, options, error);
    cairn_image *image;
    int attempts = 0;
    do
        image = cairn_image_read_file(context, request->place.path, options, error);
    while (is_worth_another_read(error, ++attempts));
    return image;
}

static bool read_with_key(const crn_folder *folder, const crn_read_request *request, const uint8_t *key,
                          crn_opened *opened, cairn_error *error) {
    const crn_settings *settings = folder->settings;
    const char *path = request->place.path;
    const cairn_load_options options = {.game = settings->options.game,
                                        .key = key,
                                        .refuse_edited = request->refuse_edited,
                                        .only = request->depth == CRN_READ_METADATA ? CAIRN_METADATA_PACKAGE
                                                                                    : NULL};
    opened->image =
        read_slot_image(request->context ? request->context : folder->context, request, &options, error);
    opened->info =
        opened->image ? crn_metadata_restore(folder->context, opened->image, &request->place, error) : NULL;
    if (opened->info && check_opened(opened, request, error)) {
        opened->info->is_from_this_device =
            settings->device[0] && strcmp(opened->info->device, settings->device) == 0;
        return true;
    }
    crn_opened_close(opened);
    if (error->code == CAIRN_ERROR_NOT_FOUND &&
        (request->bytes.data || crn_file_exists(&settings->host, path)))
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
        else if (crn_means_damage(&without_key) || crn_means_try_later(without_key.code, without_key.reason))
            *error = without_key;
    }
    return false;
}

cairn_slot *crn_read_info(const crn_folder *folder, const cairn_slot *place, cairn_error *error) {
    const crn_read_request request = {.place = *place, .depth = CRN_READ_METADATA};
    crn_opened opened;
    if (!crn_read_slot_file(folder, &request, &opened, error))
        return NULL;
    cairn_image_destroy(opened.image);
    return opened.info;
}

void crn_doubt_foreign(const crn_folder *folder, const char *path, cairn_error *error) {
    if (!crn_means_foreign(error->code) || error->code == CAIRN_ERROR_KEY)
        return;
    const crn_read_request request = {.place = {.path = path}, .refuse_edited = true};
    crn_opened opened;
    cairn_error strict;
    if (crn_read_slot_file(folder, &request, &opened, &strict)) {
        crn_opened_close(&opened);
    } else if (crn_means_damage(&strict)) {
        crn_error_append_reason(&strict, "; it seems that %s", error->reason);
        *error = strict;
    } else if (crn_means_try_later(strict.code, strict.reason)) {
        *error = strict;
    }
}
