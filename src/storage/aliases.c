#include "storage/aliases.h"

#include <errno.h>
#include <stdio.h>

#include "base/file.h"
#include "base/text.h"

static bool is_ascii_name(const char *name) {
    for (; *name; name++)
        if ((uint8_t)*name >= 0x80)
            return false;
    return true;
}

/* A file that is held is there. One that gives any other error may not be. */
static bool is_surely_there(const crn_host *host, const char *path) {
    cairn_file *file = NULL;
    const int problem = host->files.open(host->files.user, path, CAIRN_OPEN_READ, &file);
    if (!problem)
        (void)host->files.close(host->files.user, file);
    return !problem || problem == EBUSY;
}

/* Makes an empty file under one name, and looks for it under the other. */
static bool probe_names(const crn_settings *settings, const crn_slot_name *first,
                        const crn_slot_name *second) {
    crn_output probe;
    cairn_error ignored = {.code = CAIRN_OK};
    const crn_path made = crn_slot_path(settings, first);
    bool is_alias = false;
    if (crn_output_open(&probe, &settings->host, made.text, &ignored)) {
        crn_path sought = crn_slot_path(settings, second);
        const size_t used = strlen(sought.text);
        (void)snprintf(sought.text + used, sizeof sought.text - used, "%s",
                       probe.temporary + strlen(made.text));
        is_alias = is_surely_there(&settings->host, sought.text);
    }
    crn_output_close(&probe);
    return is_alias;
}

/* Where names are exact this writes nothing, since no file is then found under a name that is not listed. */
static bool is_alias_of(const crn_folder *folder, const crn_slot_file *file, const crn_slot_name *slot) {
    const bool folds_equal = crn_equal_folded(crn_span_of(file->slot.text), crn_span_of(slot->text));
    if (!folds_equal && (is_ascii_name(file->slot.text) || is_ascii_name(slot->text)))
        return false;
    crn_slot_file respelled = *file;
    respelled.slot = *slot;
    if (crn_folder_lists(folder, &respelled) ||
        !is_surely_there(&folder->settings->host, crn_path_of(folder->settings, &respelled).text))
        return false;
    return folds_equal || probe_names(folder->settings, slot, &file->slot);
}

static void respell_files(crn_folder *folder, crn_slot_name from, const crn_slot_name *to) {
    crn_slot_file *files = CRN_ITEMS(&folder->files, crn_slot_file);
    for (size_t i = 0; i < CRN_LENGTH(&folder->files, crn_slot_file); i++)
        if (strcmp(files[i].slot.text, from.text) == 0)
            files[i].slot = *to;
    crn_folder_sort(folder);
}

/* Returns whether it found another spelling, and made the two one. */
static bool merge_next_alias(crn_folder *folder, crn_slot_name *slot) {
    for (size_t i = 0; i < CRN_LENGTH(&folder->files, crn_slot_file); i++) {
        const crn_slot_file file = CRN_ITEMS(&folder->files, crn_slot_file)[i];
        if (!is_alias_of(folder, &file, slot))
            continue;
        if (file.role == CRN_FILE_SLOT) {
            respell_files(folder, *slot, &file.slot);
            *slot = file.slot;
        } else {
            respell_files(folder, file.slot, slot);
        }
        return true;
    }
    return false;
}

void crn_resolve_name(crn_folder *folder, crn_slot_name *slot) {
    /* Bounded, since another process may be changing the folder. */
    size_t rounds = CRN_LENGTH(&folder->files, crn_slot_file);
    while (rounds && merge_next_alias(folder, slot))
        rounds--;
}
