#include "model_disk.h"

#include <errno.h>
#include <stdio.h>

#include "support/support.h"

static bool fails(model_disk *disk) {
    disk->calls++;
    return disk->fail_at &&
           (disk->keeps_failing ? disk->calls >= disk->fail_at : disk->calls == disk->fail_at);
}

static disk_name *find(const model_disk *disk, const char *path) {
    for (size_t i = 0; i < DISK_NAMES; i++)
        if (strcmp(disk->names[i].path, path) == 0)
            return (disk_name *)&disk->names[i];
    return NULL;
}

static int disk_open(void *user, const char *path, cairn_open_mode mode, cairn_file **file) {
    model_disk *disk = user;
    disk_name *name = find(disk, path);
    if (fails(disk))
        return ENOSPC;
    if ((mode == CAIRN_OPEN_READ) != (name != NULL))
        return name ? EEXIST : ENOENT;
    if (!name) {
        name = find(disk, "");
        cr_assert(name && disk->content_count < DISK_CONTENTS);
        (void)snprintf(name->path, sizeof name->path, "%s", path);
        name->content = disk->content_count++;
    }
    disk->contents[name->content].position = 0;
    disk->open_files++;
    *file = (cairn_file *)&disk->contents[name->content];
    return 0;
}

static int disk_size(void *user, cairn_file *file, uint64_t *size) {
    *size = ((disk_content *)file)->size;
    return fails(user) ? ENOSPC : 0;
}

static int disk_read(void *user, cairn_file *file, uint8_t *bytes, size_t size, size_t *moved) {
    disk_content *content = (disk_content *)file;
    if (fails(user))
        return ENOSPC;
    *moved = content->size - content->position < size ? content->size - content->position : size;
    memcpy(bytes, content->bytes + content->position, *moved);
    content->position += *moved;
    return 0;
}

/* Writes are short, so that a failure can come in the middle of a file. */
static int disk_write(void *user, cairn_file *file, const uint8_t *bytes, size_t size, size_t *moved) {
    disk_content *content = (disk_content *)file;
    if (fails(user))
        return ENOSPC;
    *moved = size < 500 ? size : 500;
    cr_assert_leq(content->size + *moved, sizeof content->bytes);
    memcpy(content->bytes + content->size, bytes, *moved);
    content->size += *moved;
    return 0;
}

static int disk_sync(void *user, cairn_file *file) {
    if (fails(user))
        return ENOSPC;
    ((disk_content *)file)->synced = ((disk_content *)file)->size;
    return 0;
}

static int disk_close(void *user, cairn_file *file) {
    (void)file;
    ((model_disk *)user)->open_files--;
    return fails(user) ? ENOSPC : 0;
}

static int disk_rename(void *user, const char *from, const char *to) {
    model_disk *disk = user;
    disk_name *source = find(disk, from);
    disk_name *target = find(disk, to);
    if (fails(disk) || !source)
        return source ? ENOSPC : ENOENT;
    if (disk->busy_renames && strcmp(strrchr(to, '.'), ".cairn") == 0) {
        disk->busy_renames--;
        return EBUSY;
    }
    if (target)
        target->path[0] = '\0';
    (void)snprintf(source->path, sizeof source->path, "%s", to);
    return 0;
}

static int disk_remove(void *user, const char *path) {
    disk_name *name = find(user, path);
    if (fails(user) || !name)
        return name ? ENOSPC : ENOENT;
    name->path[0] = '\0';
    return 0;
}

static int disk_sync_directory(void *user, const char *path) {
    (void)path;
    model_disk *disk = user;
    if (fails(disk))
        return ENOSPC;
    memcpy(disk->synced_names, disk->names, sizeof disk->names);
    return 0;
}

static int disk_make_directory(void *user, const char *path) {
    (void)path;
    return fails(user) ? ENOSPC : EEXIST;
}

static int disk_list(void *user, const char *path, void (*found)(void *state, const char *name),
                     void *state) {
    model_disk *disk = user;
    if (fails(disk))
        return ENOSPC;
    for (size_t i = 0; i < DISK_NAMES; i++)
        if (disk->names[i].path[0])
            found(state, disk->names[i].path + strlen(path) + 1);
    return 0;
}

static void disk_wait(void *user, uint32_t milliseconds) {
    ((model_disk *)user)->waited += milliseconds;
}

cairn_files files_of(model_disk *disk) {
    return (cairn_files){.open = disk_open,
                         .size = disk_size,
                         .read = disk_read,
                         .write = disk_write,
                         .sync = disk_sync,
                         .close = disk_close,
                         .rename = disk_rename,
                         .remove = disk_remove,
                         .sync_directory = disk_sync_directory,
                         .make_directory = disk_make_directory,
                         .list = disk_list,
                         .wait = disk_wait,
                         .user = disk};
}

void cut_power(model_disk *disk, bool names_survive) {
    for (size_t i = 0; i < disk->content_count; i++)
        disk->contents[i].size = disk->contents[i].synced;
    if (!names_survive)
        memcpy(disk->names, disk->synced_names, sizeof disk->names);
}

bool keeps_files_of(const model_disk *later, const model_disk *earlier) {
    for (size_t i = 0; i < DISK_NAMES; i++) {
        if (!earlier->names[i].path[0])
            continue;
        const disk_name *name = find(later, earlier->names[i].path);
        const disk_content *old = &earlier->contents[earlier->names[i].content];
        if (!name || later->contents[name->content].size != old->size ||
            memcmp(later->contents[name->content].bytes, old->bytes, old->size) != 0)
            return false;
    }
    return true;
}
