/* A save that succeeds must load, so a capture looks at what it writes as a load would.
 *
 * Some faults show only as a pointer is written, such as a key whose object is gone. The attempt that finds
 * one notes what to omit, and the capture starts again. What cannot be mended is refused. Other saves pay for
 * little more than a sum. */
#ifndef CRN_LIVE_REVIEW_H
#define CRN_LIVE_REVIEW_H

#include "reflect/types/omissions.h"
#include "reflect/walk/walk.h"

typedef struct crn_review {
    cairn_context *context;
    cairn_error *error;
    crn_omissions omissions;
    crn_omissions *outer; /* the context's, before this capture */
    crn_buffer doomed;    /* const uint8_t *: entries of maps that the next attempt omits */
    bool has_new_omissions;
    crn_buffer shadows;      /* see review_callbacks.c */
    crn_map warned;          /* by node */
    uint64_t sequence_bytes; /* of the elements that this attempt has written */
    uint64_t grid_bytes;     /* the part of that in grids */
    uint64_t collisions;     /* what indexing the maps will count against the limit */
} crn_review;

/* review.c. The review must not move. */
void crn_review_open(crn_review *review, cairn_context *context, cairn_error *error);
void crn_review_close(crn_review *review);
/* After an attempt, even one that failed: whether to make another. If so, the error has been cleared. */
bool crn_review_again(crn_review *review);
/* Before an attempt's walk runs. */
bool crn_review_prepare_walk(const crn_review *review, crn_walk *walk);
/* The pointer that `frame` is at is not NULL, but is written as null. `slot` is where it lies. */
bool crn_review_lost_pointer(crn_review *review, const crn_walk *walk, const uint8_t *slot,
                             const crn_frame *frame);
/* A codec has turned a member that is not zero into `coded`. */
void crn_review_coded(crn_review *review, const crn_node *node, const cairn_plain *coded);

/* review_callbacks.c: whether the game's callbacks will give the load the answers that they gave the save. */
bool crn_review_callbacks_without(crn_review *review, const crn_walk *walk, const uint8_t *slot,
                                  const crn_frame *frame);
/* For each struct of a save that filters properties, before its members are written. */
bool crn_review_filtered(crn_review *review, const crn_walk *walk, const crn_class *type,
                         const crn_frame *frame);
void crn_review_drop_shadows(crn_review *review);

/* review_paths.c */
typedef struct crn_interior {
    const uint8_t *address;
    const crn_class *type; /* or NULL for a number of `size` bytes */
    size_t size;
    bool is_needed; /* it may stay a pointer to a member that loads as its default */
} crn_interior;

typedef enum crn_path_fate {
    CRN_PATH_FOUND,
    CRN_PATH_MISSING, /* nothing of that type is described there */
    CRN_PATH_UNSAVED, /* something is, but a load would not have it */
    CRN_PATH_FAILED   /* out of memory */
} crn_path_fate;

/* As crn_region_path_and_run, but only for a path that a load can follow. */
crn_path_fate crn_find_saved_path(const crn_walk *walk, const crn_region *region, crn_interior target,
                                  crn_buffer *path, crn_element_run *run);

/* review_memory.c */
bool crn_review_capacity(crn_review *review, const crn_view *view, const crn_frame *frame);

CRN_INLINE bool crn_review_sequence(crn_review *review, const crn_view *view, const crn_frame *frame) {
    const crn_node *node = view->node;
    const uint64_t size = (uint64_t)view->count * view->stride;
    review->sequence_bytes += size;
    if (node->kind == CRN_GRID)
        review->grid_bytes += size;
    return (!node->capacity && !node->member->options.reserve) || crn_review_capacity(review, view, frame);
}

/* Fails if a load of what the walk found would pass `limits.memory_bytes`. */
bool crn_review_memory(const crn_review *review, const crn_walk *walk, size_t package_size);

#endif
