#include "base/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "base/browser.h"
#include "base/error.h"
#include "base/remarks.h"
#include "base/system.h"

/* Pauses double up to this, which makes about two seconds: longer than a virus scanner's look at a file. */
#define LONGEST_PAUSE_MILLISECONDS 1024

static bool is_passing_problem(int number) {
    return number == EBUSY || number == EAGAIN || number == EINTR || number == EMFILE || number == ENFILE;
}

static cairn_code code_of_problem(int number) {
    if (number == ENOMEM)
        return CAIRN_ERROR_MEMORY;
    return number == ENOENT ? CAIRN_ERROR_NOT_FOUND : CAIRN_ERROR_IO;
}

bool crn_file_fail(cairn_error *error, const char *path, const char *action, int number) {
    if (number != CRN_STORE_REFUSED || crn_store_check(error))
        crn_error_set(error, code_of_problem(number), "cannot %s: %s%s", action, strerror(number),
                      is_passing_problem(number) ? CRN_REMARK_PASSING : "");
    crn_error_in_file(error, path);
    return false;
}

/* Whether a call that gave `problem` should be made again, now that it has been waited for. `pause` starts
 * as 0. */
static bool waited_for_file(const cairn_files *files, int problem, uint32_t *pause) {
    if (problem != EBUSY || *pause >= LONGEST_PAUSE_MILLISECONDS || !files->wait)
        return false;
    *pause = *pause ? 2 * *pause : 1;
    files->wait(files->user, *pause);
    return true;
}

static int open_patiently(const cairn_files *files, const char *path, cairn_open_mode mode,
                          cairn_file **file) {
    uint32_t pause = 0;
    int problem;
    do
        problem = files->open(files->user, path, mode, file);
    while (waited_for_file(files, problem, &pause));
    return problem;
}

static int read_patiently(const cairn_files *files, cairn_file *file, uint8_t *bytes, size_t size,
                          size_t *moved) {
    uint32_t pause = 0;
    int problem;
    do {
        *moved = 0;
        problem = files->read(files->user, file, bytes, size, moved);
    } while (waited_for_file(files, problem, &pause));
    return problem;
}

static crn_blob *read_open_file(const crn_host *host, cairn_file *file, uint64_t most, crn_span *content,
                                cairn_error *error) {
    const cairn_files *files = &host->files;
    uint64_t size = 0;
    int problem = files->size(files->user, file, &size);
    size = size < most ? size : most;
    if (!problem && (size > host->limits.input_bytes || size >= SIZE_MAX / 2)) {
        crn_error_set(error, CAIRN_ERROR_LIMIT, "the file has %" PRIu64 " bytes, over the limit of %" PRIu64,
                      size, host->limits.input_bytes);
        return NULL;
    }
    crn_blob *blob = problem ? NULL : crn_blob_create(&host->allocator, (size_t)size);
    size_t filled = 0;
    for (size_t moved = 1; blob && !problem && moved && filled < size; filled += moved)
        problem = read_patiently(files, file, crn_blob_bytes(blob) + filled, (size_t)size - filled, &moved);
    if (problem || !blob) {
        (void)(problem ? crn_file_fail(error, NULL, "read", problem) : crn_fail_memory(error));
        crn_blob_release(blob);
        return NULL;
    }
    crn_blob_bytes(blob)[filled] = 0;
    *content = (crn_span){crn_blob_bytes(blob), filled};
    return blob;
}

crn_blob *crn_file_read(const crn_host *host, const char *path, uint64_t most, crn_span *content,
                        cairn_error *error) {
    cairn_file *file = NULL;
    const int problem = open_patiently(&host->files, path, CAIRN_OPEN_READ, &file);
    if (problem) {
        crn_file_fail(error, path, "open", problem);
        return NULL;
    }
    crn_blob *blob = read_open_file(host, file, most, content, error);
    (void)host->files.close(host->files.user, file); /* what was read is good either way */
    if (!blob)
        crn_error_in_file(error, path);
    return blob;
}

static bool rename_patiently(const cairn_files *files, int (*rename_file)(void *, const char *, const char *),
                             const char *from, const char *to, cairn_error *error) {
    uint32_t pause = 0;
    int problem;
    do
        problem = rename_file(files->user, from, to);
    while (waited_for_file(files, problem, &pause));
    return !problem || crn_file_fail(error, to, "replace", problem);
}

bool crn_file_rename(const crn_host *host, const char *from, const char *to, cairn_error *error) {
    return rename_patiently(&host->files, host->files.rename, from, to, error);
}

static int remove_patiently(const cairn_files *files, const char *path) {
    uint32_t pause = 0;
    int problem;
    do
        problem = files->remove(files->user, path);
    while (waited_for_file(files, problem, &pause));
    return problem;
}

bool crn_file_remove(const crn_host *host, const char *path, cairn_error *error) {
    const int problem = remove_patiently(&host->files, path);
    return !problem || problem == ENOENT || crn_file_fail(error, path, "delete", problem);
}

bool crn_file_exists(const crn_host *host, const char *path) {
    cairn_file *file = NULL;
    const int problem = host->files.open(host->files.user, path, CAIRN_OPEN_READ, &file);
    if (!problem)
        (void)host->files.close(host->files.user, file);
    return problem != ENOENT && problem != ENOTDIR;
}

bool crn_file_is_read_only(const crn_host *host, const char *path) {
    const cairn_files *files = &host->files;
    cairn_file *file = NULL;
    bool read_only = false;
    if (!files->is_read_only || open_patiently(files, path, CAIRN_OPEN_READ, &file) != 0)
        return false;
    const int problem = files->is_read_only(files->user, file, &read_only);
    (void)files->close(files->user, file);
    return !problem && read_only;
}

static bool is_separator(char letter) {
#ifdef _WIN32
    return letter == '/' || letter == '\\';
#else
    return letter == '/';
#endif
}

/* `sibling` is the path of any file in that folder, or NULL for lack of memory. This frees it. */
static bool sync_folder_of(const crn_host *host, const char *path, char *sibling, cairn_error *error) {
    size_t size = crn_span_of(sibling).size;
    while (size && !is_separator(sibling[size - 1]))
        sibling[--size] = '\0';
    const int problem =
        sibling ? crn_sync_problem(host->files.sync_directory(host->files.user, size ? sibling : "."))
                : ENOMEM;
    crn_release(&host->allocator, sibling);
    if (!problem)
        return true;
    crn_error_set(error, CAIRN_ERROR_NOT_DURABLE, "replaced, but it may not survive a power cut: %s",
                  strerror(problem));
    crn_error_in_file(error, path);
    return false;
}

bool crn_file_sync_parent(const crn_host *host, const char *path, cairn_error *error) {
    return sync_folder_of(host, path, crn_duplicate(&host->allocator, crn_span_of(path)), error);
}

bool crn_output_open(crn_output *output, const crn_host *host, const char *path, cairn_error *error) {
    *output = (crn_output){.buffer = {.allocator = &host->allocator}, .host = host, .path = path};
    if (!path)
        return true;
    const size_t room = strlen(path) + sizeof ".12345678.tmp";
    char *name = crn_allocate(&host->allocator, room);
    if (!name)
        return crn_fail_memory(error);
    int problem = EEXIST;
    for (uint64_t attempt = 0; problem == EEXIST && attempt < 100; attempt++) {
        const uint64_t salt[] = {(uint64_t)time(NULL), (uint64_t)clock(), (uintptr_t)output, attempt};
        const uint64_t unique = crn_hash((crn_span){(const uint8_t *)salt, sizeof salt});
        (void)snprintf(name, room, "%s.%08" PRIx32 ".tmp", path, (uint32_t)unique);
        problem = open_patiently(&host->files, name, CAIRN_OPEN_CREATE, &output->file);
    }
    if (problem) {
        output->file = NULL;
        crn_release(&host->allocator, name);
        return crn_file_fail(error, path, "create", problem);
    }
    output->temporary = name;
    return true;
}

void crn_output_imitate(crn_output *output, const char *model) {
    const cairn_files *files = &output->host->files;
    cairn_file *file = NULL;
    if (!files->copy_permissions || open_patiently(files, model, CAIRN_OPEN_READ, &file) != 0)
        return;
    (void)files->copy_permissions(files->user, file, output->file); /* some file systems have none */
    (void)files->close(files->user, file);
}

static bool write_all(crn_output *output, crn_span bytes, cairn_error *error) {
    const cairn_files *files = &output->host->files;
    for (size_t done = 0; done < bytes.size;) {
        size_t moved = 0;
        const int problem =
            files->write(files->user, output->file, bytes.data + done, bytes.size - done, &moved);
        if (problem || !moved)
            return crn_file_fail(error, output->path, "write", problem ? problem : EIO);
        done += moved;
    }
    output->written += bytes.size;
    return true;
}

bool crn_output_flush(crn_output *output, cairn_error *error) {
    if (output->buffer.failed)
        return crn_fail_memory(error);
    const crn_span pending = crn_buffer_span(&output->buffer);
    output->flushed = output->path ? 0 : pending.size;
    if (!output->path)
        return true;
    if (output->hasher)
        crn_hasher_add(output->hasher, pending);
    output->buffer.size = 0;
    return write_all(output, pending, error);
}

void crn_output_start_hash(crn_output *output, crn_hasher *hasher) {
    if (output->path)
        crn_hasher_start(output->hasher = hasher);
}

uint64_t crn_output_end_hash(crn_output *output) {
    crn_hasher *hasher = output->hasher;
    output->hasher = NULL;
    return hasher ? crn_hasher_result(hasher) : crn_hash(crn_buffer_span(&output->buffer));
}

bool crn_output_write(crn_output *output, crn_span bytes, cairn_error *error) {
    if (output->path)
        return crn_output_flush(output, error) && write_all(output, bytes, error);
    crn_put(&output->buffer, bytes.data, bytes.size);
    return crn_output_flush(output, error);
}

bool crn_output_commit(crn_output *output, cairn_error *error) {
    const crn_host *host = output->host;
    if (!crn_output_flush(output, error))
        return false;
    if (!output->path)
        return true;
    const int sync_problem = crn_sync_problem(host->files.sync(host->files.user, output->file));
    const int close_problem = host->files.close(host->files.user, output->file);
    output->file = NULL;
    if (sync_problem || close_problem)
        return crn_file_fail(error, output->path, "write", sync_problem ? sync_problem : close_problem);
    const bool follows_link = output->follows_link && host->files.rename_through_link;
    if (!rename_patiently(&host->files, follows_link ? host->files.rename_through_link : host->files.rename,
                          output->temporary, output->path, error))
        return false;
    char *temporary = output->temporary;
    output->temporary = NULL;
    return sync_folder_of(host, output->path, temporary, error);
}

void crn_output_close(crn_output *output) {
    const crn_host *host = output->host;
    if (!host)
        return;
    if (output->file)
        (void)host->files.close(host->files.user, output->file);
    if (output->temporary)
        (void)remove_patiently(&host->files, output->temporary);
    crn_release(&host->allocator, output->temporary);
    crn_buffer_free(&output->buffer);
}
