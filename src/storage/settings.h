/* A storage's options with every default filled in. They never change, so the worker reads them freely. */
#ifndef CRN_STORAGE_SETTINGS_H
#define CRN_STORAGE_SETTINGS_H

#include <cairn/storage.h>

#include "base/host.h"

#define CRN_LABEL_ROOM 128
#define CRN_DEFAULT_AUTOSAVE_INTERVAL 300

/* It must not move, since `options` points into it. */
typedef struct crn_settings {
    cairn_storage_options options; /* `backups` is 0 for none; `save_path` ends in no needless separator */
    crn_host host;                 /* with no warning callback */
    char save_path[CAIRN_PATH_SIZE];
    char game[CRN_LABEL_ROOM];
    char game_version[CRN_LABEL_ROOM];
    char device[CRN_LABEL_ROOM];
    cairn_allocator loading_allocator;
    uint8_t key[CAIRN_KEY_SIZE];
} crn_settings;

bool crn_settings_init(crn_settings *settings, cairn_context *context, const cairn_storage_options *given,
                       cairn_error *error);

bool crn_check_autosave_interval(double seconds, cairn_error *error);

cairn_save_options crn_write_options(const crn_settings *settings);

/* A context that shares nothing with the game's, for one thread's work on files. The caller destroys it. */
cairn_context *crn_private_context(const crn_host *host, cairn_error *error);

#endif
