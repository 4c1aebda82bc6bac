#include "synced_folders.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"

typedef struct file_path {
    char text[CAIRN_PATH_SIZE + 256];
} file_path;

static file_path path_on(const synced_folders *folders, int side, const char *name) {
    file_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%s", folders->paths[side], name);
    return path;
}

static uint64_t content_of(const char *path) {
    if (access(path, F_OK) != 0)
        return 0;
    size_t size;
    char *bytes = read_file(path, &size);
    const uint64_t hash = crn_hash((crn_span){(const uint8_t *)bytes, size});
    free(bytes);
    return hash;
}

void start_syncing(synced_folders *folders, sync_tool tool, int64_t skew) {
    *folders = (synced_folders){.tool = tool, .skew = skew};
    for (int side = 0; side < 2; side++) {
        (void)snprintf(folders->paths[side], CAIRN_PATH_SIZE, "%s", temp_path(side ? "laptop" : "desktop"));
        cr_assert_eq(run(NULL, "rm -rf '%s' && mkdir '%s'", folders->paths[side], folders->paths[side]), 0);
    }
}

static void track_file(void *state, const char *name) {
    synced_folders *folders = state;
    for (size_t i = 0; i < folders->count; i++)
        if (strcmp(folders->files[i].name, name) == 0)
            return;
    if (folders->count == MOST_SYNCED_FILES)
        abort();
    (void)snprintf(folders->files[folders->count++].name, sizeof folders->files[0].name, "%s", name);
}

void notice_changes(synced_folders *folders, int side) {
    if (cairn_system_files()->list(NULL, folders->paths[side], track_file, folders) != 0)
        abort();
    folders->clock++;
    for (synced_file *file = folders->files; file < folders->files + folders->count; file++) {
        const uint64_t content = content_of(path_on(folders, side, file->name).text);
        if (content == (file->half[side] ? file->half[side] : file->seen[side]))
            continue;
        file->seen[side] = content;
        file->half[side] = 0;
        file->changed_at[side] = folders->clock + side * folders->skew;
    }
}

static void keep_conflict_copy(synced_folders *folders, const synced_file *file, int side) {
    const char *extension = strrchr(file->name, '.');
    char name[256];
    (void)snprintf(name, sizeof name, "%.*s.sync-conflict-20310517-%06" PRId64 "-ABCDEFG%s",
                   (int)(extension - file->name), file->name, folders->clock, extension);
    if (rename(path_on(folders, side, file->name).text, path_on(folders, side, name).text) != 0)
        abort();
}

/* A change beats a deletion. */
static int winning_side(const synced_file *file) {
    if (file->seen[0] == file->agreed || file->seen[1] == file->agreed)
        return file->seen[0] == file->agreed;
    if (!file->seen[0] || !file->seen[1])
        return !file->seen[0];
    return file->changed_at[1] > file->changed_at[0];
}

static void carry_file(synced_folders *folders, synced_file *file, bool stops_halfway) {
    const int from = file->half[0] || file->half[1] ? file->half[0] != 0 : winning_side(file);
    const int to = !from;
    const file_path target = path_on(folders, to, file->name);
    if (folders->tool == CONFLICT_COPIES && file->seen[to] && file->seen[to] != file->agreed)
        keep_conflict_copy(folders, file, to);
    size_t size = 0;
    char *bytes = file->seen[from] ? read_file(path_on(folders, from, file->name).text, &size) : NULL;
    if (bytes)
        write_file(target.text, bytes, stops_halfway ? size / 2 + size / 4 * (size % 2) : size);
    else
        (void)remove(target.text);
    file->half[to] = bytes && stops_halfway ? content_of(target.text) : 0;
    if (!file->half[to])
        file->agreed = file->seen[from];
    file->seen[to] = file->agreed;
    free(bytes);
    notice_changes(folders, to);
}

bool sync_one_file(synced_folders *folders, uint64_t *random, bool may_stop_halfway) {
    synced_file *chosen = NULL;
    uint64_t differing = 0;
    for (synced_file *file = folders->files; file < folders->files + folders->count; file++) {
        if (file->seen[0] == file->seen[1] && !file->half[0] && !file->half[1])
            file->agreed = file->seen[0];
        else if (next_random(random) % ++differing == 0)
            chosen = file;
    }
    if (chosen)
        carry_file(folders, chosen, may_stop_halfway && next_random(random) % 4 == 0);
    return chosen != NULL;
}

void sync_everything(synced_folders *folders, uint64_t *random) {
    while (sync_one_file(folders, random, false))
        continue;
}
