/* A file layer in memory that can fail on cue, and that knows what a power cut would leave. */
#ifndef TESTS_STORAGE_MODEL_DISK_H
#define TESTS_STORAGE_MODEL_DISK_H

#include <cairn/files.h>

#define DISK_NAMES 32
#define DISK_CONTENTS 128

typedef struct disk_content {
    uint8_t bytes[4096];
    size_t size;
    size_t synced; /* how many of them would survive */
    size_t position;
} disk_content;

typedef struct disk_name {
    char path[128]; /* empty when unused */
    size_t content;
} disk_name;

/* A plain value with one folder, so a copy is a snapshot. Start from zero. */
typedef struct model_disk {
    disk_content contents[DISK_CONTENTS];
    size_t content_count;
    disk_name names[DISK_NAMES];
    disk_name synced_names[DISK_NAMES];
    size_t calls;
    size_t fail_at;      /* the call, from 1, that gets ENOSPC */
    bool keeps_failing;  /* and every later one too */
    size_t busy_renames; /* how many more renames onto a slot get EBUSY */
    uint32_t waited;
    int open_files;
} model_disk;

cairn_files files_of(model_disk *disk);

/* Drops the bytes that were not synced. A journal may or may not have kept the names that were not. */
void cut_power(model_disk *disk, bool names_survive);

/* Whether every file of `earlier` is on `later` with the same bytes. */
bool keeps_files_of(const model_disk *later, const model_disk *earlier);

#endif
