/* The system's file layer on Linux, macOS and the BSDs. POSIX never translates newlines. */
#include "base/features.h"

#include <cairn/files.h>

#ifndef _WIN32

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/browser.h"
#include "base/compiler.h"
#include "base/system.h"

/* macOS refuses a single transfer of 2 GiB. */
#define LARGEST_TRANSFER ((size_t)1 << 30)

enum {
    LINK_PATH_ROOM = 4096,
    MOST_LINKS_FOLLOWED = 40
};

/* A handle is the descriptor plus one, so that it is never NULL. */
static int descriptor_of(const cairn_file *file) {
    return (int)((intptr_t)file - 1);
}

static cairn_file *handle_of(int descriptor) {
    return (cairn_file *)((intptr_t)descriptor + 1); /* NOLINT(performance-no-int-to-ptr) */
}

static int result_of(int status) {
    return status == 0 ? 0 : errno;
}

static int unix_open(void *user, const char *path, cairn_open_mode mode, cairn_file **file) {
    (void)user;
    const int flags = mode == CAIRN_OPEN_READ ? O_RDONLY : O_WRONLY | O_CREAT | O_EXCL;
    int descriptor;
    do
        descriptor = open(path, flags | O_CLOEXEC, 0666);
    while (descriptor < 0 && errno == EINTR);
    if (descriptor < 0)
        return errno;
    *file = handle_of(descriptor);
    return 0;
}

static int unix_size(void *user, cairn_file *file, uint64_t *size) {
    (void)user;
    struct stat status;
    if (fstat(descriptor_of(file), &status) != 0)
        return errno;
    *size = (uint64_t)status.st_size;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    return S_ISREG(status.st_mode) ? 0 : ESPIPE;
}

static int unix_read(void *user, cairn_file *file, uint8_t *bytes, size_t size, size_t *moved) {
    (void)user;
    ssize_t count;
    do
        count = read(descriptor_of(file), bytes, size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER);
    while (count < 0 && errno == EINTR);
    *moved = count < 0 ? 0 : (size_t)count;
    return count < 0 ? errno : 0;
}

static int unix_write(void *user, cairn_file *file, const uint8_t *bytes, size_t size, size_t *moved) {
    (void)user;
    ssize_t count;
    do
        count = write(descriptor_of(file), bytes, size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER);
    while (count < 0 && errno == EINTR);
    *moved = count < 0 ? 0 : (size_t)count;
    return count < 0 ? errno : 0;
}

static int sync_descriptor(int descriptor) {
#ifdef F_FULLFSYNC
    /* On macOS, fsync stops at the drive's cache. Some file systems offer nothing more. */
    if (fcntl(descriptor, F_FULLFSYNC) == 0)
        return 0;
#endif
    int status;
    do
        status = fsync(descriptor);
    while (status != 0 && errno == EINTR);
    return result_of(status);
}

static int unix_sync(void *user, cairn_file *file) {
    (void)user;
    return sync_descriptor(descriptor_of(file));
}

static int unix_close(void *user, cairn_file *file) {
    (void)user;
    return result_of(close(descriptor_of(file)));
}

static int unix_rename(void *user, const char *from, const char *to) {
    (void)user;
    /* A save that was private stays private. */
    struct stat replaced;
    if (stat(to, &replaced) == 0 && S_ISREG(replaced.st_mode))
        (void)chmod(from, replaced.st_mode & 0777);
    return crn_store_attach() ? crn_store_move(from, to) : result_of(rename(from, to));
}

static int unix_remove(void *user, const char *path) {
    (void)user;
    return crn_store_attach() ? crn_store_move(path, NULL) : result_of(unlink(path));
}

static int unix_sync_directory(void *user, const char *path) {
    cairn_file *directory = NULL;
    int problem = unix_open(user, path, CAIRN_OPEN_READ, &directory);
    if (problem)
        return problem;
    problem = unix_sync(user, directory);
    (void)unix_close(user, directory);
    return problem;
}

static bool is_within_folder(const char *path, const char *folder) {
    const size_t size = strlen(folder);
    return strncmp(path, folder, size) == 0 && (path[size] == '/' || path[size] == '\0');
}

/* XDG has the user's data folder, and the way to it, made private. */
static int unix_make_directory(void *user, const char *path) {
    (void)user;
    char data[LINK_PATH_ROOM];
    const bool is_private = crn_user_data_folder(data, sizeof data) &&
                            (is_within_folder(path, data) || is_within_folder(data, path));
    return result_of(mkdir(path, is_private ? 0700 : 0777));
}

static int unix_list(void *user, const char *path, void (*found)(void *state, const char *name),
                     void *state) {
    (void)user;
    DIR *directory = opendir(path);
    if (!directory)
        return errno;
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry)
            break;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            found(state, entry->d_name);
    }
    const int problem = errno;
    (void)closedir(directory);
    return problem;
}

static void unix_wait(void *user, uint32_t milliseconds) {
    (void)user;
    const struct timespec pause = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000};
    (void)nanosleep(&pause, NULL);
}

/* By its mode, so that the mark holds for root too. */
static int unix_is_read_only(void *user, cairn_file *file, bool *read_only) {
    (void)user;
    struct stat status;
    if (fstat(descriptor_of(file), &status) != 0)
        return errno;
    *read_only = !(status.st_mode & S_IWUSR);
    return 0;
}

static int unix_copy_permissions(void *user, cairn_file *model, cairn_file *file) {
    (void)user;
    struct stat status;
    if (fstat(descriptor_of(model), &status) != 0)
        return errno;
    return result_of(fchmod(descriptor_of(file), (status.st_mode & 0777) | S_IWUSR));
}

/* Of the path's folder, with its last slash. */
static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Unlike realpath, it also follows a link to a file that is not there yet. */
static int follow_links(char path[LINK_PATH_ROOM]) {
    for (int followed = 0; followed < MOST_LINKS_FOLLOWED; followed++) {
        char target[LINK_PATH_ROOM];
        const ssize_t size = readlink(path, target, sizeof target);
        if (size < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        const size_t kept = target[0] == '/' ? 0 : folder_length(path);
        if (kept + (size_t)size >= LINK_PATH_ROOM)
            return ENAMETOOLONG;
        memcpy(path + kept, target, (size_t)size);
        path[kept + (size_t)size] = '\0';
    }
    return ELOOP;
}

static int copy_content(const char *from, cairn_file *copy) {
    cairn_file *source = NULL;
    int problem = unix_open(NULL, from, CAIRN_OPEN_READ, &source);
    if (problem)
        return problem;
    uint8_t piece[4096];
    size_t size = 0;
    do {
        problem = unix_read(NULL, source, piece, sizeof piece, &size);
        for (size_t done = 0, moved = 0; !problem && done < size; done += moved)
            problem = unix_write(NULL, copy, piece + done, size - done, &moved);
    } while (!problem && size);
    (void)unix_close(NULL, source);
    return problem ? problem : crn_sync_problem(unix_sync(NULL, copy));
}

/* A rename cannot leave its file system, so a copy beside `to` is renamed. Its buffers stay out of the
 * frame of an ordinary rename. */
static CRN_NOINLINE int replace_on_another_device(const char *from, const char *to) {
    char temporary[LINK_PATH_ROOM + sizeof ".XXXXXX"];
    (void)snprintf(temporary, sizeof temporary, "%s.XXXXXX", to);
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return errno;
    cairn_file *copy = handle_of(descriptor);
    int problem = copy_content(from, copy);
    const int close_problem = unix_close(NULL, copy);
    if (!problem)
        problem = close_problem ? close_problem : unix_rename(NULL, temporary, to);
    (void)unlink(problem ? temporary : from);
    return problem;
}

static int unix_rename_through_link(void *user, const char *from, const char *to) {
    char target[LINK_PATH_ROOM];
    if ((size_t)snprintf(target, sizeof target, "%s", to) >= sizeof target)
        return ENAMETOOLONG;
    int problem = follow_links(target);
    if (!problem)
        problem = unix_rename(user, from, target);
    if (problem == EXDEV)
        problem = replace_on_another_device(from, target);
    if (problem || strcmp(target, to) == 0)
        return problem;
    /* The caller knows only of the link's folder. */
    target[folder_length(target)] = '\0';
    (void)unix_sync_directory(user, target[0] ? target : ".");
    return 0;
}

const cairn_files *cairn_system_files(void) {
    static const cairn_files files = {
        .open = unix_open,
        .size = unix_size,
        .read = unix_read,
        .write = unix_write,
        .sync = unix_sync,
        .close = unix_close,
        .rename = unix_rename,
        .remove = unix_remove,
        .sync_directory = unix_sync_directory,
        .make_directory = unix_make_directory,
        .list = unix_list,
        .wait = unix_wait,
        .is_read_only = unix_is_read_only,
        .copy_permissions = unix_copy_permissions,
        .rename_through_link = unix_rename_through_link,
    };
    (void)crn_store_attach();
    return &files;
}

#endif
