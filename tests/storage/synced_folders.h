/* Two real folders and a model of the program that syncs them, a file at a time. */
#ifndef TESTS_STORAGE_SYNCED_FOLDERS_H
#define TESTS_STORAGE_SYNCED_FOLDERS_H

#include "support/support.h"

#define MOST_SYNCED_FILES 512

typedef enum sync_tool {
    NEWEST_WINS,    /* as Steam Cloud: when both sides have changed a file, the older change is gone */
    CONFLICT_COPIES /* as Syncthing: it is kept under another name */
} sync_tool;

/* Contents are known by their hashes, and 0 is no file. */
typedef struct synced_file {
    char name[200];
    uint64_t agreed;  /* what both sides last had */
    uint64_t seen[2]; /* what each has, not counting half a copy */
    uint64_t half[2]; /* the unfinished copy that the tool left there */
    int64_t changed_at[2];
} synced_file;

typedef struct synced_folders {
    char paths[2][CAIRN_PATH_SIZE];
    sync_tool tool;
    int64_t skew; /* of the second side's clock */
    int64_t clock;
    synced_file files[MOST_SYNCED_FILES];
    size_t count;
} synced_folders;

/* Makes both folders, empty. */
void start_syncing(synced_folders *folders, sync_tool tool, int64_t skew);
/* Call it after a side may have changed its folder. */
void notice_changes(synced_folders *folders, int side);
/* Works on one of the files that differ, and may leave it half copied. False if none does. */
bool sync_one_file(synced_folders *folders, uint64_t *random, bool may_stop_halfway);
void sync_everything(synced_folders *folders, uint64_t *random);

#endif
