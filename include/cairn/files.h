/* The file layer. Replace it to save into an archive or a console's storage, or to inject faults. */
#ifndef CAIRN_FILES_H
#define CAIRN_FILES_H

#include <cairn/error.h>

CAIRN_BEGIN_C

/* An open file. Each layer casts its own handle to this type. */
typedef struct cairn_file cairn_file;

typedef enum cairn_open_mode {
    CAIRN_OPEN_READ,
    CAIRN_OPEN_CREATE /* for writing; EEXIST if the file is there */
} cairn_open_mode;

/* Paths are UTF-8 and bytes are never translated. Each function returns 0 or an errno value. Background saves
 * call them from the worker's thread. EBUSY means that another program holds the file, and is retried. A sync
 * that answers ENOTSUP, ENOSYS or EINVAL has done all that its file system can. */
typedef struct cairn_files {
    int (*open)(void *user, const char *path, cairn_open_mode mode, cairn_file **file);
    int (*size)(void *user, cairn_file *file, uint64_t *size);
    /* Both may move fewer bytes than asked. Reading 0 bytes means the end of the file. */
    int (*read)(void *user, cairn_file *file, uint8_t *bytes, size_t size, size_t *moved);
    int (*write)(void *user, cairn_file *file, const uint8_t *bytes, size_t size, size_t *moved);
    int (*sync)(void *user, cairn_file *file);
    /* Releases the handle even when it fails. */
    int (*close)(void *user, cairn_file *file);
    /* Replaces `to` in one step. */
    int (*rename)(void *user, const char *from, const char *to);
    int (*remove)(void *user, const char *path);
    int (*sync_directory)(void *user, const char *path);
    /* Makes one level; EEXIST if it is there. */
    int (*make_directory)(void *user, const char *path);
    /* Calls `found` with the name of each entry except . and .. */
    int (*list)(void *user, const char *path, void (*found)(void *state, const char *name), void *state);
    /* Pauses before a retry. */
    void (*wait)(void *user, uint32_t milliseconds);
    void *user;

    /* The rest may be NULL. A layer that starts as a copy of cairn_system_files() does not inherit what could
     * be wrong for it: the system's two calls on handles count only beside the system's `close`, and its
     * `rename_through_link` only beside its `rename`. So they meet no path or handle of the layer's own. */

    /* Whether the file is marked as one that must not be changed. */
    int (*is_read_only)(void *user, cairn_file *file, bool *read_only);
    /* Makes a new file as private as `model` is. */
    int (*copy_permissions)(void *user, cairn_file *model, cairn_file *file);
    /* As `rename`, but if `to` is a symbolic link, it replaces the file that the link leads to. */
    int (*rename_through_link)(void *user, const char *from, const char *to);
    uintptr_t reserved[5];
} cairn_files;

/* The operating system's files: a static table to use or to wrap. Any thread. */
CAIRN_API const cairn_files *cairn_system_files(void);

typedef enum cairn_commit {
    CAIRN_COMMIT_DONE,
    CAIRN_COMMIT_PENDING,
    CAIRN_COMMIT_FAILED
} cairn_commit;

/* In a browser, the system's files are in memory, and each that Cairn writes outside /tmp goes to IndexedDB
 * once the program has returned to the browser. This tells how far the latest such change has come. One that
 * failed has been taken back, and `error` has the cause. It also gives CAIRN_COMMIT_FAILED while the browser
 * refuses to store anything. Elsewhere it always gives CAIRN_COMMIT_DONE. Any thread. */
CAIRN_API cairn_commit cairn_last_commit(cairn_error *error);

CAIRN_END_C

#endif
