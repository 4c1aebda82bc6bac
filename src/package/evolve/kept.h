/* Unknown data between a load and the next save.
 *
 * A load that meets some keeps a copy of the whole package, and notes on each object that it made where in
 * that copy the object came from. Each note holds the copy, so it goes with the last of them. */
#ifndef CRN_EVOLVE_KEPT_H
#define CRN_EVOLVE_KEPT_H

#include "package/image/package.h"
#include "reflect/types/closure.h"

/* What a note's `origin` holds. */
typedef struct crn_kept {
    crn_span bytes;
    crn_span substitutes;     /* as in substitutes.h */
    uint8_t *was_made;        /* by object */
    uint8_t *is_unknown;      /* by root */
    bool has_lost_references; /* that the load had to leave NULL, or lead elsewhere */
} crn_kept;

crn_kept crn_kept_of(crn_blob *origin);

/* A copy of a package in which no object is made yet, and no root is unknown. NULL if out of memory. */
crn_blob *crn_kept_create(const cairn_allocator *allocator, const crn_package *package, crn_span bytes,
                          crn_span substitutes, bool has_lost_references);

/* The roots of one load. */
typedef struct crn_loaded_roots {
    const char *package; /* may be NULL */
    const crn_roots *roots;
    uint8_t *const *values; /* the object that each now holds */
    crn_blob *kept;         /* NULL unless the file has unknown roots or rows, which are to be kept */
} crn_loaded_roots;

/* While the load can still fail: makes room to remember that many roots. */
bool crn_reserve_kept_roots(cairn_context *context, size_t count);
/* Once it cannot, and its objects have their notes. */
void crn_commit_kept_roots(cairn_context *context, const crn_loaded_roots *loaded);

/* The kept package whose unknown roots were last loaded beside a root of this name, or NULL. It is for games
 * that build their roots anew for each save. */
crn_blob *crn_kept_beside(const cairn_context *context, const char *package, const crn_live_root *root);

#endif
