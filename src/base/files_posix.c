/* The system's file layer on Linux, macOS and the BSDs. POSIX never translates newlines. */
#include <cairn/files.h>

#ifndef _WIN32

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* macOS refuses a single transfer of 2 GiB. */
#define LARGEST_TRANSFER ((size_t)1 << 30)

/* A handle is the descriptor plus one, so that it is never NULL. */
static int descriptor_of(const cairn_file *file) {
    return (int)((intptr_t)file - 1);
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
    *file = (cairn_file *)((intptr_t)descriptor + 1); /* NOLINT(performance-no-int-to-ptr) */
    return 0;
}

static int unix_size(void *user, cairn_file *file, uint64_t *size) {
    (void)user;
    struct stat status;
    if (fstat(descriptor_of(file), &status) != 0)
        return errno;
    *size = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode) ? 0 : S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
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
    return result_of(rename(from, to));
}

static int unix_remove(void *user, const char *path) {
    (void)user;
    return result_of(unlink(path));
}

static int unix_sync_directory(void *user, const char *path) {
    cairn_file *directory = NULL;
    int problem = unix_open(user, path, CAIRN_OPEN_READ, &directory);
    if (problem)
        return problem;
    problem = unix_sync(user, directory);
    (void)unix_close(user, directory);
    return problem == EINVAL ? 0 : problem; /* the file system has no such operation */
}

static int unix_make_directory(void *user, const char *path) {
    (void)user;
    return result_of(mkdir(path, 0777));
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
    };
    return &files;
}

#endif
