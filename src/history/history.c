#include "history/history.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "reflect/memory/baseline.h"

/* ---- Making and destroying ---- */

static bool copy_root(crn_arena *arena, const crn_live_root *root, cairn_root *copy) {
    *copy =
        cairn_root_of(crn_arena_text(arena, crn_span_of(root->name)), root->type->function, root->address,
                      root->in_place ? CAIRN_ROOT_IS_IN_PLACE : CAIRN_ROOT_IS_POINTER, root->name_is_implied);
    if (root->was)
        copy->was = crn_arena_text(arena, crn_span_of(root->was));
    return copy->name && (copy->was || !root->was);
}

/* A group of roots is usually a compound literal, which ends with its block. */
static bool copy_roots(cairn_history *history, cairn_root roots, cairn_error *error) {
    crn_roots opened;
    bool done = crn_roots_open(history->context, roots, CRN_NAMES_GIVEN, &opened, error);
    const size_t count = crn_root_count(&opened);
    cairn_root *copies = done ? CRN_NEW(&history->arena, cairn_root, count) : NULL;
    done = copies != NULL;
    for (size_t i = 0; done && i < count; i++)
        done = copy_root(&history->arena, crn_root_at(&opened, i), &copies[i]);
    history->roots = cairn_roots(copies, count);
    history->listing = (crn_listing){.history = history, .roots = history->roots};
    crn_buffer_free(&opened.list);
    return done || crn_fail_memory(error);
}

static bool settle_history_options(cairn_history *history, cairn_error *error) {
    cairn_history_options *options = &history->options;
    const crn_span package = crn_span_of(options->package ? options->package : CAIRN_MAIN_PACKAGE);
    if (!crn_is_short_name(package))
        return crn_fail(error, CAIRN_ERROR_ARGUMENT,
                        "a package's name must be an identifier of under %d bytes", CAIRN_NAME_SIZE);
    if (!options->max_bytes)
        options->max_bytes = CAIRN_HISTORY_DEFAULT_BYTES;
    if (!options->max_frames)
        options->max_frames = SIZE_MAX;
    options->package = crn_arena_text(&history->arena, package);
    history->shelving.own_package = options->package;
    return options->package || crn_fail_memory(error);
}

cairn_history *cairn_history_create(cairn_context *context, cairn_root roots,
                                    const cairn_history_options *options, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    cairn_history *history = crn_allocate(&context->host.allocator, sizeof *history);
    if (!history) {
        (void)crn_fail_memory(error);
        return NULL;
    }
    const cairn_allocator *allocator = &history->host.allocator;
    *history = (cairn_history){.host = context->host,
                               .context = context,
                               .options = options ? *options : (cairn_history_options){0},
                               .arena = {.allocator = allocator},
                               .moments = {.allocator = allocator}};
    crn_store_init(&history->store, allocator);
    crn_shelving_init(&history->shelving, &history->store, &history->host);
    if (settle_history_options(history, error) && copy_roots(history, roots, error))
        return history;
    cairn_history_destroy(history);
    return NULL;
}

void cairn_history_destroy(cairn_history *history) {
    if (!history)
        return;
    const cairn_allocator allocator = history->host.allocator;
    crn_unlist_history(&history->listing);
    cairn_history_clear(history);
    crn_shelving_free(&history->shelving);
    crn_store_free(&history->store);
    crn_buffer_free(&history->moments);
    crn_arena_free(&history->arena);
    crn_release(&allocator, history);
}

/* ---- Finding frames ---- */

size_t crn_moments_before(const cairn_history *history, uint64_t frame) {
    size_t low = 0;
    for (size_t high = crn_moment_count(history); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (crn_moment_at(history, middle)->frame < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const crn_moment *crn_moment_need(const cairn_history *history, uint64_t frame, cairn_error *error) {
    const size_t count = crn_moment_count(history);
    const size_t index = crn_moments_before(history, frame);
    if (index < count && crn_moment_at(history, index)->frame == frame)
        return crn_moment_at(history, index);
    crn_error_set(error, CAIRN_ERROR_NOT_FOUND, "frame %" PRIu64 " is not in the history, which ", frame);
    if (count)
        crn_error_append_reason(error, "holds frames %" PRIu64 " to %" PRIu64,
                                crn_moment_at(history, 0)->frame, crn_moment_at(history, count - 1)->frame);
    else
        crn_error_append_reason(error, "is empty");
    if (index > 0 && index < count)
        crn_error_append_reason(error, ", but none between %" PRIu64 " and %" PRIu64,
                                crn_moment_at(history, index - 1)->frame,
                                crn_moment_at(history, index)->frame);
    return NULL;
}

size_t cairn_history_bytes(const cairn_history *history) {
    return history->store.bytes + crn_moment_count(history) * sizeof(crn_moment);
}

cairn_history_info cairn_history_get_info(const cairn_history *history) {
    const size_t count = crn_moment_count(history);
    if (!count)
        return (cairn_history_info){0};
    return (cairn_history_info){.frame_count = count,
                                .oldest = crn_moment_at(history, 0)->frame,
                                .newest = crn_moment_at(history, count - 1)->frame,
                                .current = history->current};
}

bool cairn_history_frame_at(const cairn_history *history, size_t index, uint64_t *frame) {
    const bool is_held = index < crn_moment_count(history);
    *frame = is_held ? crn_moment_at(history, index)->frame : 0;
    return is_held;
}

/* ---- Dropping frames ---- */

static void release_moment(cairn_history *history, const crn_moment *moment) {
    crn_piece_release(&history->store, moment->piece);
    crn_shelf_release(&history->shelving, moment->shelf);
}

static void drop_newest(cairn_history *history, size_t kept) {
    while (crn_moment_count(history) > kept) {
        release_moment(history, crn_moment_at(history, crn_moment_count(history) - 1));
        history->moments.size -= sizeof(crn_moment);
    }
}

static void drop_oldest(cairn_history *history) {
    release_moment(history, crn_moment_at(history, 0));
    history->dropped++;
    const size_t count = crn_moment_count(history);
    if (history->dropped < count)
        return;
    memmove(history->moments.data, crn_moment_at(history, 0), count * sizeof(crn_moment));
    history->moments.size = count * sizeof(crn_moment);
    history->dropped = 0;
}

void cairn_history_clear(cairn_history *history) {
    drop_newest(history, 0);
}

/* ---- Pushing ---- */

bool crn_hash_baselines(const cairn_history *history, uint64_t *hash, cairn_error *error) {
    const crn_baseline *baseline = crn_first_baseline(history->context);
    *hash = 0;
    if (!baseline)
        return true;
    crn_roots roots;
    const bool is_open = crn_roots_open(history->context, history->roots, CRN_NAMES_GIVEN, &roots, error);
    for (; is_open && baseline; baseline = baseline->next)
        if (crn_closure_type(roots.closure, baseline->node->member->owner) != CRN_NONE)
            *hash += crn_hash(crn_span_of(baseline->stamp));
    crn_buffer_free(&roots.list);
    return is_open;
}

static size_t footprint_of_moment(const crn_moment *moment) {
    return sizeof *moment + crn_piece_footprint(moment->piece) + crn_shelf_footprint(moment->shelf);
}

static bool fits_alone(const cairn_history *history, const crn_moment *moment) {
    const size_t most = history->options.max_bytes;
    return history->store.bytes + sizeof *moment <= most || footprint_of_moment(moment) <= most;
}

/* A difference keeps its bases alive, so under a tight budget a key may fit where it does not. */
static bool pack_moment(cairn_history *history, crn_moment *moment, crn_span plain, cairn_error *error) {
    const size_t earlier = crn_moments_before(history, moment->frame);
    crn_piece *previous = earlier ? crn_moment_at(history, earlier - 1)->piece : NULL;
    moment->piece = crn_pack_after(&history->store, previous, plain, error);
    if (moment->piece && moment->piece->base && !fits_alone(history, moment)) {
        crn_piece_release(&history->store, moment->piece);
        moment->piece = crn_pack_after(&history->store, NULL, plain, error);
    }
    if (!moment->piece || fits_alone(history, moment))
        return moment->piece != NULL;
    return crn_fail(error, CAIRN_ERROR_LIMIT,
                    "frame %" PRIu64 " takes %zu bytes, and the history's max_bytes is %zu", moment->frame,
                    footprint_of_moment(moment), history->options.max_bytes);
}

static bool capture_moment(cairn_history *history, crn_moment *moment, cairn_error *error) {
    cairn_image image;
    crn_image_init(&image, &history->host);
    const cairn_save_options options = {.package = history->options.package};
    const bool done = cairn_capture(history->context, &image, history->roots, &options, error) &&
                      crn_hash_baselines(history, &moment->baselines, error) &&
                      crn_shelve(&history->shelving, crn_other_packages(history), &moment->shelf, error) &&
                      pack_moment(history, moment, crn_section_at(&image, 0)->bytes, error);
    moment->last_serial = history->context->identities.last_serial;
    crn_image_clear(&image);
    return done;
}

bool cairn_history_push(cairn_history *history, uint64_t frame, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_moment moment = {.frame = frame};
    history->moments.failed = false;
    if (!crn_reserve(&history->moments, sizeof moment) ||
        !crn_list_history(history->context, &history->listing))
        return crn_fail_memory(error);
    if (!capture_moment(history, &moment, error)) {
        release_moment(history, &moment);
        return false;
    }
    drop_newest(history, crn_moments_before(history, frame));
    crn_put(&history->moments, &moment, sizeof moment);
    history->current = frame;
    while (crn_moment_count(history) > history->options.max_frames ||
           cairn_history_bytes(history) > history->options.max_bytes)
        drop_oldest(history);
    return true;
}

/* ---- Frames as images ---- */

bool crn_put_moment(cairn_history *history, const crn_moment *moment, cairn_image *image,
                    cairn_error *error) {
    crn_blob *blob = crn_unpack_in_series(&history->store, moment->piece, error);
    const bool done =
        blob && crn_image_put(image, crn_span_of(history->options.package), CRN_SECTION_PACKAGE,
                              (crn_span){crn_blob_bytes(blob), moment->piece->plain_size}, blob, error);
    crn_blob_release(blob);
    return done;
}

cairn_image *cairn_history_image(cairn_history *history, uint64_t frame, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const crn_moment *moment = crn_moment_need(history, frame, error);
    cairn_image *image = moment ? crn_image_new(&history->host, error) : NULL;
    if (image && crn_put_moment(history, moment, image, error) &&
        crn_unshelve(&history->shelving, moment->shelf, image, error))
        return image;
    cairn_image_destroy(image);
    return NULL;
}
