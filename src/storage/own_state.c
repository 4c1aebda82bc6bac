/* What storage itself holds of the game in progress: its timers, its ancestry and its other packages. */
#include <cairn/describe.h>

#include "base/error.h"
#include "storage/storage.h"

typedef struct crn_own_state {
    crn_timers timers;
    char ancestry[CRN_ANCESTRY_TEXT_SIZE];
    crn_watch watch;
    /* These outlast a game. */
    double autosave_interval; /* 0 unless it was changed in play */
    char loaded[CRN_ANCESTRY_TEXT_SIZE];
    crn_slot_name passed_over;
} crn_own_state;

CAIRN_TYPE(crn_own_state, .name = "StorageState")
    CAIRN_PROP(timers.game_time)
    CAIRN_PROP(timers.since_save)
    CAIRN_PROP(timers.is_dirty)
    CAIRN_PROP(timers.since_first_mark)
    CAIRN_PROP(timers.since_last_mark)
    CAIRN_PROP(ancestry)
    CAIRN_PROP(watch.slot.text)
    CAIRN_PROP(watch.tip.id)
    CAIRN_PROP(watch.tip.saves)
    CAIRN_PROP(watch.is_gone)
    CAIRN_PROP(autosave_interval)
    CAIRN_PROP(loaded)
    CAIRN_PROP(passed_over.text)
CAIRN_END

cairn_image *cairn_storage_packages(cairn_storage *storage) {
    return storage->packages;
}

static void take_over(cairn_storage *storage, cairn_image *packages, const crn_own_state *state) {
    cairn_image_destroy(storage->packages);
    storage->packages = packages;
    storage->timers = state->timers;
    storage->watch = state->watch;
    crn_ancestry_parse(&storage->ancestry, state->ancestry);
}

bool cairn_storage_new_game(cairn_storage *storage, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    cairn_image *empty =
        crn_check_not_nested(storage, error) ? cairn_image_create(storage->context, error) : NULL;
    if (!empty)
        return false;
    crn_cancel_requests(storage, "a new game began first");
    take_over(storage, empty, &(crn_own_state){0});
    cairn_forget_all(storage->context);
    return true;
}

/* The caller destroys the result. */
static cairn_context *begin_handover(const cairn_storage *storage, cairn_error *error) {
    if (crn_is_idle(storage))
        return crn_private_context(&storage->settings.host, error);
    crn_error_set(error, CAIRN_ERROR_CONFLICT, "storage is not idle: a save or a load has not finished");
    return NULL;
}

bool cairn_storage_get_state(cairn_storage *storage, cairn_buffer *state, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    *state = (cairn_buffer){0};
    crn_own_state own = {.timers = storage->timers, .watch = storage->watch};
    if (storage->autosave_interval != storage->settings.options.autosave_interval)
        own.autosave_interval = storage->autosave_interval;
    crn_ancestry_print(&storage->ancestry, own.ancestry);
    cairn_context *context = begin_handover(storage, error);
    if (context) {
        crn_ancestry_print(&storage->history.loaded, own.loaded);
        own.passed_over = storage->history.passed_over;
    }
    cairn_image *image = context ? cairn_image_copy(storage->packages, error) : NULL;
    const bool done =
        image &&
        cairn_capture(context, image, CAIRN_NAMED_IN_PLACE("storage", crn_own_state, own), NULL, error) &&
        cairn_image_write_memory(image, state, &(cairn_save_options){.format = CAIRN_FORMAT_BINARY}, error);
    cairn_image_destroy(image);
    cairn_context_destroy(context);
    return done;
}

bool cairn_storage_set_state(cairn_storage *storage, const void *state, size_t size, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_own_state own = {0};
    cairn_context *context = begin_handover(storage, error);
    cairn_image *image = context ? cairn_image_read_memory(context, state, size, NULL, error) : NULL;
    const bool done =
        image &&
        cairn_restore(context, image, CAIRN_NAMED_IN_PLACE("storage", crn_own_state, own), NULL, error);
    cairn_context_destroy(context);
    if (!done) {
        cairn_image_destroy(image);
        return false;
    }
    cairn_image_remove(image, CAIRN_MAIN_PACKAGE);
    take_over(storage, image, &own);
    crn_ancestry_parse(&storage->history.loaded, own.loaded);
    storage->history.passed_over = own.passed_over;
    if (own.autosave_interval != 0)
        storage->autosave_interval = own.autosave_interval;
    return true;
}
