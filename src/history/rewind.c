/* Restoring a frame: a load, with the other packages and the serials set back beforehand, so that every
 * callback sees them as they were. Both are put right again if the load fails. */
#include <inttypes.h>

#include "base/error.h"
#include "history/history.h"
#include "package/live/restore.h"

typedef struct later_serial {
    const void *address;
    uint32_t serial;
} later_serial;

/* Takes away the serials that were given after `last`, since they will be given again. Some belong to objects
 * that the game has freed, and would otherwise pass to whatever is made at their addresses. */
static bool withdraw_serials(crn_identities *identities, uint32_t last, crn_buffer *withdrawn) {
    const size_t slot_count = identities->last_serial > last ? identities->capacity : 0;
    for (size_t i = 0; i < slot_count; i++) {
        crn_identity *identity = &identities->slots[i];
        if (identity->serial <= last)
            continue;
        later_serial *later = CRN_PUSH(withdrawn, later_serial);
        if (!later)
            return false;
        *later = (later_serial){crn_pointer_of(identity->address), identity->serial};
        identity->serial = 0;
    }
    identities->last_serial = last;
    return true;
}

static void give_serials_back(crn_identities *identities, uint32_t last, const crn_buffer *withdrawn) {
    for (size_t i = 0; identities->count && i < CRN_LENGTH(withdrawn, later_serial); i++) {
        const later_serial later = CRN_ITEMS(withdrawn, later_serial)[i];
        crn_identity *identity = crn_identity_slot(identities, later.address);
        if (identity->address)
            identity->serial = later.serial;
    }
    identities->last_serial = last;
}

static bool load_frame_bytes(cairn_history *history, crn_span bytes, cairn_load_options options,
                             cairn_error *error) {
    crn_roots roots;
    options.package = history->options.package;
    const crn_restore_request request = {
        .roots = &roots, .bytes = bytes, .options = &options, .forgets_old_state = true};
    const bool done = crn_roots_open(history->context, history->roots, CRN_NAMES_GIVEN, &roots, error) &&
                      crn_restore(history->context, &request, error);
    crn_buffer_free(&roots.list);
    return done;
}

static bool load_moment(cairn_history *history, const crn_moment *moment, cairn_load_options options,
                        cairn_error *error) {
    crn_identities *identities = &history->context->identities;
    const uint32_t last_serial = identities->last_serial;
    crn_blob *blob = crn_unpack_in_series(&history->store, moment->piece, error);
    if (!blob)
        return false;
    crn_buffer withdrawn = {.allocator = &history->host.allocator};
    const bool done =
        withdraw_serials(identities, moment->last_serial, &withdrawn)
            ? load_frame_bytes(history, (crn_span){crn_blob_bytes(blob), moment->piece->plain_size}, options,
                               error)
            : crn_fail_memory(error);
    if (!done)
        give_serials_back(identities, last_serial, &withdrawn);
    crn_buffer_free(&withdrawn);
    crn_blob_release(blob);
    return done;
}

static bool load_with_packages(cairn_history *history, const crn_moment *moment, cairn_image *packages,
                               cairn_load_options options, cairn_error *error) {
    cairn_image *exchanged = cairn_image_copy(packages, error);
    bool done = exchanged && crn_unshelve(&history->shelving, moment->shelf, exchanged, error);
    if (done) {
        crn_swap_packages(packages, exchanged);
        done = load_moment(history, moment, options, error);
        if (!done)
            crn_swap_packages(packages, exchanged);
    }
    cairn_image_destroy(exchanged);
    return done;
}

/* A load would take another baseline for a patch to the game, and mix the two maps. */
static bool check_baselines(const cairn_history *history, const crn_moment *moment, cairn_error *error) {
    uint64_t baselines = 0;
    if (moment->baselines && !crn_hash_baselines(history, &baselines, error))
        return false;
    if (baselines == moment->baselines)
        return true;
    return crn_fail(error, CAIRN_ERROR_CONFLICT,
                    "frame %" PRIu64
                    " was pushed against another baseline; load the map and the data that it "
                    "had, and call cairn_set_baseline",
                    moment->frame);
}

bool cairn_history_restore(cairn_history *history, uint64_t frame, const cairn_load_options *given,
                           cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const cairn_load_options options = given ? *given : (cairn_load_options){0};
    if (options.mode != CAIRN_LOAD_REPLACE)
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "a frame cannot be restored as a patch");
    const crn_moment *moment = crn_moment_need(history, frame, error);
    if (!moment || !check_baselines(history, moment, error))
        return false;
    cairn_image *packages = crn_other_packages(history);
    const uint64_t previous = history->current;
    history->current = frame;
    const bool done = packages ? load_with_packages(history, moment, packages, options, error)
                               : load_moment(history, moment, options, error);
    if (!done)
        history->current = previous;
    return done;
}
