/* Undo, rewind, rollback and desync checks, from the descriptions that a game saves with.
 *
 *     cairn_history *history = cairn_history_create(context, roots, NULL, &error);
 *     cairn_history_push(history, turn, &error);                                      after each turn
 *     cairn_history_restore(history, turn - 1, &(cairn_load_options){.free_old = true}, &error);
 */
#ifndef CAIRN_HISTORY_H
#define CAIRN_HISTORY_H

#include <cairn/image.h>

CAIRN_BEGIN_C

/* A hash of the described values and of the shape of the references, for peers to compare. Addresses, names,
 * serials, archetypes, baselines and unknown data do not count, and it is the same on every platform. Roots
 * count by position, and floats by their bits. A link counts by its target's place if that is in the graph,
 * and otherwise by its text. It changes nothing in the context. It fails where a save would, and leaves 0. It
 * is no defence against a peer that cheats. */
CAIRN_API bool cairn_digest(cairn_context *context, cairn_root roots, uint64_t *digest, cairn_error *error);

/* States of some roots, each under a number of the game's choosing. It belongs to its context's thread. */
typedef struct cairn_history cairn_history;

#define CAIRN_HISTORY_DEFAULT_BYTES ((size_t)64 << 20)

typedef struct cairn_history_options {
    /* The oldest frames are dropped to keep within both. */
    size_t max_bytes;    /* as cairn_history_bytes counts; default: CAIRN_HISTORY_DEFAULT_BYTES */
    size_t max_frames;   /* default: any number */
    const char *package; /* that the roots are saved as; default: "main" */
    /* The image that has the game's other packages, such as levels that are not loaded; or NULL for none.
     * Each push and restore asks for it, so it may be what cairn_storage_packages gives. A frame has all of
     * them but the roots' own and the metadata, and shares those that have not changed. */
    cairn_image *(*other_packages)(void *user);
    void *user;
    uintptr_t reserved[8];
} cairn_history_options;

/* Returns an empty history, which the caller destroys. It copies `roots` and their names, but the variables
 * and the descriptions that they refer to must last for as long as it is used. */
CAIRN_API cairn_history *cairn_history_create(cairn_context *context, cairn_root roots,
                                              const cairn_history_options *options, cairn_error *error);

/* The one call that may come after the context is destroyed. NULL is ignored. */
CAIRN_API void cairn_history_destroy(cairn_history *history);

/* Captures the roots as `frame`, and drops any frames from that number on. Numbers need not be consecutive.
 * Fails with CAIRN_ERROR_LIMIT if the frame alone would pass `max_bytes`. After a failure no frame is gone.
 */
CAIRN_API bool cairn_history_push(cairn_history *history, uint64_t frame, cairn_error *error);

/* Loads a frame into the roots, all or nothing, and keeps the later ones. As with any load, the old state is
 * freed only if `dispose` or `free_old` is set; the context forgets it in any case. The other packages are
 * the frame's from validation on. Serials go back too, so a move that is played again gives its objects the
 * same names. `options->package` is not used, and a patch is refused. A frame that is not held fails with
 * CAIRN_ERROR_NOT_FOUND. */
CAIRN_API bool cairn_history_restore(cairn_history *history, uint64_t frame,
                                     const cairn_load_options *options, cairn_error *error);

/* A frame with its other packages, to write or to compare. The caller destroys the result. */
CAIRN_API cairn_image *cairn_history_image(cairn_history *history, uint64_t frame, cairn_error *error);

/* Drops every frame, as for a new game or after a slot is loaded. */
CAIRN_API void cairn_history_clear(cairn_history *history);

/* What the stored frames take. The history also keeps a few frames unpacked, which do not count. */
CAIRN_API size_t cairn_history_bytes(const cairn_history *history);

/* All zero while no frame is held. */
typedef struct cairn_history_info {
    size_t frame_count;
    uint64_t oldest;
    uint64_t newest;
    uint64_t current; /* the last to be pushed or restored */
    uintptr_t reserved[4];
} cairn_history_info;

CAIRN_API cairn_history_info cairn_history_get_info(const cairn_history *history);

/* The number of the frame at `index`, from 0 for the oldest. False past the newest. */
CAIRN_API bool cairn_history_frame_at(const cairn_history *history, size_t index, uint64_t *frame);

CAIRN_END_C

#endif
