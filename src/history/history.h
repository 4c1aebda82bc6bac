/* A history is a list of frames. Each holds a piece for the roots' package, and a shelf for the others. */
#ifndef CRN_HISTORY_HISTORY_H
#define CRN_HISTORY_HISTORY_H

#include <cairn/history.h>

#include "history/registry.h"
#include "history/shelf.h"

typedef struct crn_moment {
    uint64_t frame;
    uint64_t baselines; /* a hash of those that the package is a difference from; 0 for none */
    crn_piece *piece;
    crn_shelf *shelf;
    uint32_t last_serial;
} crn_moment;

struct cairn_history {
    crn_host host;
    cairn_context *context;
    cairn_root roots;
    cairn_history_options options; /* with the defaults filled in */
    crn_arena arena;               /* the roots and the names */
    crn_store store;
    crn_shelving shelving;
    crn_buffer moments; /* crn_moment, by rising frame */
    size_t dropped;     /* from the start of `moments` */
    uint64_t current;
    crn_listing listing;
};

static inline size_t crn_moment_count(const cairn_history *history) {
    return CRN_LENGTH(&history->moments, crn_moment) - history->dropped;
}

static inline crn_moment *crn_moment_at(const cairn_history *history, size_t index) {
    return &CRN_ITEMS(&history->moments, crn_moment)[history->dropped + index];
}

/* How many frames have a lower number. */
size_t crn_moments_before(const cairn_history *history, uint64_t frame);

/* Otherwise an error that gives the range held. */
const crn_moment *crn_moment_need(const cairn_history *history, uint64_t frame, cairn_error *error);

/* Adds the roots' package to an image. */
bool crn_put_moment(cairn_history *history, const crn_moment *moment, cairn_image *image, cairn_error *error);

/* What a frame that is pushed now would have as its `baselines`. */
bool crn_hash_baselines(const cairn_history *history, uint64_t *hash, cairn_error *error);

/* The game's image; NULL if it has none. */
static inline cairn_image *crn_other_packages(const cairn_history *history) {
    return history->options.other_packages ? history->options.other_packages(history->options.user) : NULL;
}

#endif
