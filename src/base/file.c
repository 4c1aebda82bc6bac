#include "base/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "base/error.h"
#include "base/hash.h"

bool crn_file_fail(cairn_error *error, const char *path, const char *action, int number) {
    crn_error_set(error, number == ENOENT ? CAIRN_ERROR_NOT_FOUND : CAIRN_ERROR_IO, "cannot %s: %s", action,
                  strerror(number));
    crn_error_in_file(error, path);
    return false;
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
    for (size_t moved = 1; blob && !problem && moved && filled < size; filled += moved) {
        moved = 0;
        problem =
            files->read(files->user, file, crn_blob_bytes(blob) + filled, (size_t)size - filled, &moved);
    }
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
    const int problem = host->files.open(host->files.user, path, CAIRN_OPEN_READ, &file);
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

bool crn_file_rename(const crn_host *host, const char *from, const char *to, cairn_error *error) {
    const cairn_files *files = &host->files;
    int problem = files->rename(files->user, from, to);
    /* About two seconds in all, which outlasts a virus scanner's look at a new file. */
    for (uint32_t pause = 1; problem == EBUSY && pause <= 1024; pause *= 2) {
        files->wait(files->user, pause);
        problem = files->rename(files->user, from, to);
    }
    return !problem || crn_file_fail(error, to, "replace", problem);
}

static bool is_separator(char letter) {
#ifdef _WIN32
    return letter == '/' || letter == '\\';
#else
    return letter == '/';
#endif
}

bool crn_file_sync_parent(const crn_host *host, const char *path, cairn_error *error) {
    crn_span folder = crn_span_of(path);
    while (folder.size && !is_separator(path[folder.size - 1]))
        folder.size--;
    char *name = crn_duplicate(&host->allocator, folder.size ? folder : crn_span_of("."));
    const int problem = name ? host->files.sync_directory(host->files.user, name) : ENOMEM;
    crn_release(&host->allocator, name);
    if (!problem)
        return true;
    crn_error_set(error, CAIRN_ERROR_NOT_DURABLE, "replaced, but it may not survive a power cut: %s",
                  strerror(problem));
    crn_error_in_file(error, path);
    return false;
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
        problem = host->files.open(host->files.user, name, CAIRN_OPEN_CREATE, &output->file);
    }
    if (problem) {
        output->file = NULL;
        crn_release(&host->allocator, name);
        return crn_file_fail(error, path, "create", problem);
    }
    output->temporary = name;
    return true;
}

static bool write_all(const crn_output *output, crn_span bytes, cairn_error *error) {
    const cairn_files *files = &output->host->files;
    for (size_t done = 0; done < bytes.size;) {
        size_t moved = 0;
        const int problem =
            files->write(files->user, output->file, bytes.data + done, bytes.size - done, &moved);
        if (problem || !moved)
            return crn_file_fail(error, output->path, "write", problem ? problem : EIO);
        done += moved;
    }
    return true;
}

bool crn_output_flush(crn_output *output, cairn_error *error) {
    if (output->buffer.failed)
        return crn_fail_memory(error);
    if (!output->path)
        return true;
    const crn_span pending = crn_buffer_span(&output->buffer);
    output->buffer.size = 0;
    return write_all(output, pending, error);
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
    const int sync_problem = host->files.sync(host->files.user, output->file);
    const int close_problem = host->files.close(host->files.user, output->file);
    output->file = NULL;
    if (sync_problem || close_problem)
        return crn_file_fail(error, output->path, "write", sync_problem ? sync_problem : close_problem);
    if (!crn_file_rename(host, output->temporary, output->path, error))
        return false;
    crn_release(&host->allocator, output->temporary);
    output->temporary = NULL;
    return crn_file_sync_parent(host, output->path, error);
}

void crn_output_close(crn_output *output) {
    const crn_host *host = output->host;
    if (output->file)
        (void)host->files.close(host->files.user, output->file);
    if (output->temporary)
        (void)host->files.remove(host->files.user, output->temporary);
    crn_release(&host->allocator, output->temporary);
    crn_buffer_free(&output->buffer);
}
