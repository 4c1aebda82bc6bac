/* A game's settings, in a file that players may edit. It is a save without the header and the closing line,
 * which is to say a hand-written file: it has no checksum to break. */
#include <cairn/verify.h>
#include <stdio.h>

#include "base/error.h"
#include "base/file.h"
#include "storage/reading.h"

/* A build without the text encoding has written binary, which stays whole. */
static crn_span without_frame(const cairn_buffer *saved) {
    crn_span text = {saved->data, saved->size};
    if (strncmp((const char *)text.data, "cairn ", strlen("cairn ")) != 0)
        return text;
    const size_t header = strcspn((const char *)text.data, "\n");
    const size_t start = header + strspn((const char *)text.data + header, "\n");
    size_t end = text.size - 1;
    while (end > start && text.data[end - 1] != '\n')
        end--;
    return (crn_span){text.data + start, end > start ? end - 1 - start : 0};
}

static bool is_readable_settings(cairn_context *context, crn_span bytes, cairn_error *error) {
    cairn_error problem;
    cairn_image *image = cairn_image_read_memory(context, bytes.data, bytes.size, NULL, &problem);
    const bool is_readable = image && cairn_image_rehearse(context, image, NULL, &problem);
    if (problem.code == CAIRN_ERROR_MEMORY)
        (void)crn_fail_memory(error);
    cairn_image_destroy(image);
    return is_readable;
}

static bool keep_if_unreadable(cairn_context *context, const char *path, cairn_error *error) {
    const crn_host *host = crn_context_host(context);
    crn_span bytes;
    crn_blob *blob = crn_read_bytes(host, path, &bytes, error);
    if (error->code == CAIRN_ERROR_NOT_FOUND)
        crn_error_clear(error);
    if (blob && bytes.size && !is_readable_settings(context, bytes, error) && error->code == CAIRN_OK) {
        crn_path aside;
        (void)snprintf(aside.text, sizeof aside.text, "%s.damaged", path);
        (void)crn_write_file(host, aside.text, bytes, path, error);
    }
    crn_blob_release(blob);
    return error->code == CAIRN_OK;
}

/* A failure shows when the file is made. */
static void make_folder_of(const crn_host *host, const char *path) {
    char folder[CAIRN_PATH_SIZE];
    size_t size = (size_t)snprintf(folder, sizeof folder, "%s", path);
    while (size && path[size] != '/' && path[size] != '\\')
        size--;
    if (size)
        (void)crn_make_folders(host, folder, size);
}

bool cairn_save_settings(cairn_context *context, const char *path, cairn_root roots, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const crn_host *host = crn_context_host(context);
    if (!path || strlen(path) >= CAIRN_PATH_SIZE)
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "the path is NULL or longer than %d bytes",
                        CAIRN_PATH_SIZE - 1);
    if (crn_file_is_read_only(host, path)) {
        crn_error_set(error, CAIRN_ERROR_IO, "the file is marked read-only");
        crn_error_in_file(error, path);
        return false;
    }
#ifdef CAIRN_WITHOUT_TEXT
    const cairn_save_options options = {0};
#else
    const cairn_save_options options = {.chunks = CAIRN_CHUNKS_ROWS};
#endif
    cairn_buffer saved;
    if (!cairn_save_memory(context, &saved, roots, &options, error))
        return false;
    make_folder_of(host, path);
    const bool written = keep_if_unreadable(context, path, error) &&
                         crn_write_file(host, path, without_frame(&saved), path, error);
    cairn_buffer_free(&saved);
    return written;
}

static bool load_defaults(cairn_context *context, cairn_root roots, const cairn_load_options *options,
                          cairn_error *error) {
    cairn_image *empty = cairn_image_create(context, error);
    const bool loaded = empty && cairn_capture(context, empty, cairn_roots(NULL, 0), NULL, error) &&
                        cairn_restore(context, empty, roots, options, error);
    cairn_image_destroy(empty);
    return loaded;
}

/* A player may well empty the file to get the defaults back. */
static bool is_missing_or_empty(const crn_host *host, const char *path) {
    crn_span start = {NULL, 0};
    cairn_error problem;
    crn_blob *blob = crn_file_read(host, path, 1, &start, crn_error_clear(&problem));
    const bool is_empty = blob && !start.size;
    crn_blob_release(blob);
    return is_empty || problem.code == CAIRN_ERROR_NOT_FOUND;
}

bool cairn_load_settings(cairn_context *context, const char *path, cairn_root roots,
                         const cairn_load_options *given, cairn_error *error) {
    cairn_load_options options = given ? *given : (cairn_load_options){0};
    options.default_missing_roots = true;
    if (options.unknown == CAIRN_UNKNOWN_DEFAULT)
        options.unknown = CAIRN_UNKNOWN_KEEP;
    if (path && is_missing_or_empty(crn_context_host(context), path))
        return load_defaults(context, roots, &options, error);
    return cairn_load_file(context, path, roots, &options, error);
}
