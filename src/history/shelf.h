/* A shelf is the game's other packages as they were at one frame. Frames share a shelf while none of them
 * changes, and shelves share the pieces of those that did not. */
#ifndef CRN_HISTORY_SHELF_H
#define CRN_HISTORY_SHELF_H

#include "history/pieces.h"
#include "package/image/image.h"

typedef struct crn_shelved {
    char name[CAIRN_NAME_SIZE];
    crn_piece *piece;
} crn_shelved;

typedef struct crn_shelf {
    size_t holds;
    size_t count;
    crn_shelved packages[]; /* in an image's order */
} crn_shelf;

/* It must not move. A NULL shelf is an empty one throughout. */
typedef struct crn_shelving {
    crn_store *store;
    const char *own_package; /* which is never shelved; the owner sets it */
    /* The last shelf to be filled or opened, without a hold on it, and its packages. Their bytes are those of
     * the game's own image, so it takes no reading to see that one is unchanged. */
    crn_shelf *open;
    cairn_image opened;
} crn_shelving;

void crn_shelving_init(crn_shelving *shelving, crn_store *store, const crn_host *host);
/* Once every shelf is released. */
void crn_shelving_free(crn_shelving *shelving);

/* Gives a shelf that the caller releases. `image` may be NULL. */
bool crn_shelve(crn_shelving *shelving, const cairn_image *image, crn_shelf **shelf, cairn_error *error);

/* Replaces the packages of `image` that could be shelved with the shelf's. A failure leaves some of each. */
bool crn_unshelve(crn_shelving *shelving, crn_shelf *shelf, cairn_image *image, cairn_error *error);

void crn_shelf_release(crn_shelving *shelving, crn_shelf *shelf);

/* What a shelf and its pieces add to the store's bytes. */
size_t crn_shelf_footprint(const crn_shelf *shelf);

/* Both images must have one allocator. */
void crn_swap_packages(cairn_image *first, cairn_image *second);

#endif
