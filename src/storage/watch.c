/* Noticing that something else has replaced the slot that the game is playing from. */
#include "base/error.h"
#include "storage/storage.h"

#define SECONDS_BETWEEN_LOOKS 5

void crn_watch_slot(cairn_storage *storage, const crn_slot_name *slot, const char *ancestry) {
    storage->watch = (crn_watch){.slot = *slot, .tip = crn_tip_of(ancestry)};
}

void crn_watch_slot_as_it_is(cairn_storage *storage, crn_slot_name slot) {
    const crn_path path = crn_slot_path(&storage->settings, &slot);
    crn_folder folder;
    cairn_error ignored;
    cairn_slot *own = NULL;
    storage->watch = (crn_watch){0};
    if (crn_folder_open(&folder, &storage->settings, CRN_FOLDER_READ_ONE, crn_error_clear(&ignored)))
        own = crn_read_info(&folder, &(cairn_slot){.path = path.text}, &ignored);
    if (own)
        crn_watch_slot(storage, &slot, own->ancestry);
    cairn_slot_free(own);
    crn_folder_close(&folder);
}

static bool is_watched_save(const crn_watch *watch, const cairn_slot *info) {
    const crn_stretch tip = crn_tip_of(info->ancestry);
    return !watch->is_gone && tip.id == watch->tip.id && tip.saves == watch->tip.saves;
}

static void announce_change(cairn_storage *storage, const cairn_slot *info, const cairn_error *error) {
    const crn_slot_name slot = storage->watch.slot; /* which a handler may change */
    storage->watch.is_gone = !info;
    if (info)
        storage->watch.tip = crn_tip_of(info->ancestry);
    storage->history.is_synced |= info && info->device[0] && !info->is_from_this_device;
    storage->callbacks++;
    crn_log(storage, "\"%s\" has changed on disk", slot.text);
    crn_send(
        storage,
        &(cairn_message){.topic = CAIRN_TOPIC_SLOT_CHANGED, .slot = slot.text, .info = info, .error = error});
    storage->callbacks--;
}

/* A file that is busy or damaged may still be arriving, and is left for the next look. */
static void look_at_slot(cairn_storage *storage, const crn_folder *folder) {
    const crn_slot_name slot = storage->watch.slot;
    const crn_path path = crn_slot_path(&storage->settings, &slot);
    const crn_read_request whole = {.place = {.name = slot.text, .path = path.text}};
    cairn_error problem;
    crn_opened opened = {0};
    cairn_slot *start = crn_read_info(folder, &whole.place, &problem);
    if (start && !is_watched_save(&storage->watch, start) &&
        crn_read_slot_file(folder, &whole, &opened, &problem))
        announce_change(storage, opened.info, NULL);
    else if (!storage->watch.is_gone &&
             (problem.code == CAIRN_ERROR_NOT_FOUND || crn_means_foreign(problem.code)))
        announce_change(storage, NULL, &problem);
    crn_opened_close(&opened);
    cairn_slot_free(start);
}

void cairn_storage_check_slot(cairn_storage *storage) {
    if (!crn_is_idle(storage) || storage->callbacks || !storage->watch.slot.text[0])
        return;
    storage->watch.since_look = 0;
    crn_settings impatient = storage->settings; /* a frame must not wait for a file */
    impatient.host.files.wait = NULL;
    memset(impatient.key, 0, sizeof impatient.key);
    crn_folder folder;
    cairn_error ignored;
    if (crn_folder_open(&folder, &impatient, CRN_FOLDER_READ_ONE, crn_error_clear(&ignored)))
        look_at_slot(storage, &folder);
    crn_folder_close(&folder);
}

void crn_watch_update(cairn_storage *storage, double seconds) {
    storage->watch.since_look += seconds;
    if (storage->first || storage->watch.since_look < SECONDS_BETWEEN_LOOKS)
        return;
    /* A layer of the game's own, as on a console, may not be ready for reads that the game did not ask for.
     */
    if (storage->history.is_synced || storage->settings.host.files.open == cairn_system_files()->open)
        cairn_storage_check_slot(storage);
}
