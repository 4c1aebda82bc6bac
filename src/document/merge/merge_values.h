/* What merge_values.c, merge_lists.c and merge_lengths.c share. They descend into each other. */
#ifndef CRN_MERGE_MERGE_VALUES_H
#define CRN_MERGE_MERGE_VALUES_H

#include "document/merge/merger.h"

typedef struct crn_path_sizes {
    size_t of[CRN_SIDE_COUNT];
} crn_path_sizes;

/* Lengthens each side's path by the step to a child, and gives the sizes to go back to. */
crn_path_sizes crn_merger_enter(crn_merger *merger, const crn_shape *shape, const crn_value *parent,
                                const uint32_t indices[CRN_SIDE_COUNT], crn_span name);
void crn_merger_leave(crn_merger *merger, crn_path_sizes sizes);

/* Either may be NULL, which equals only itself. */
bool crn_versions_equal(const crn_merger *merger, const crn_shape *shape, const crn_value *a,
                        const crn_value *b);
/* The same, but two dynamic lists or tables that the sides added agree if their contents do. */
bool crn_sides_agree(crn_merger *merger, const crn_shape *shape, const crn_value *ours,
                     const crn_value *theirs);

/* For versions that cannot be taken apart: the side that changed it, or after a conflict the preferred one.
 */
int crn_pick_side(crn_merger *merger, const crn_shape *shape, crn_versions versions);

/* For three whole lists. */
const crn_value *crn_merge_lists(crn_merger *merger, const crn_shape *shape, crn_versions versions);

/* Holds a merged struct to what all three versions show of its lists' lengths. */
void crn_reconcile_lengths(crn_merger *merger, const crn_shape *shape, crn_versions versions,
                           crn_value *result);

#endif
