/* The three-way merge of one package.
 *
 * merger.c brings the sides under one schema and works out which of their objects are the same: each such
 * `subject` gets a serial in the result, and the sides' references are decoded as those serials. Then
 * merge_package.c goes through the subjects, merge_values.c merges the values of each, and what nothing needs
 * any more is left out.
 *
 * A merged list can move an element that a reference points into. So objects that are pointed into are merged
 * once beforehand, only to note their `moves`, by which the paths of references are then decoded. */
#ifndef CRN_MERGE_MERGER_H
#define CRN_MERGE_MERGER_H

#include "document/core/task.h"
#include "document/diff/diff.h"

enum {
    CRN_BASE,
    CRN_OURS,
    CRN_THEIRS,
    CRN_SIDE_COUNT
};

typedef struct crn_subject {
    uint32_t serial;
    uint32_t at[CRN_SIDE_COUNT]; /* its index on each side, or CRN_NONE */
} crn_subject;

typedef struct crn_merge_side {
    struct crn_merger *merger;
    crn_blob *converted;
    crn_document original;
    crn_document mapped;
    uint32_t *serials;    /* in the result, for each object; 0 for one that both sides removed */
    crn_buffer path;      /* of the value that is being merged, within its object on this side */
    crn_dictionary moves; /* from a serial and the path of an element to its index in the result */
    crn_buffer text;
} crn_merge_side;

/* It must not move once open. */
typedef struct crn_merger {
    crn_task *task;
    crn_merge_side sides[CRN_SIDE_COUNT];
    crn_model *model; /* of the results */
    crn_differ from_base[2];
    crn_differ across;     /* from ours to theirs; open only if there are anonymous objects */
    crn_subject *subjects; /* by serial */
    uint32_t subject_count;
    uint32_t highest_serial;    /* that any side, or the merge, has given */
    const crn_subject *subject; /* that is being merged */
    crn_buffer name;            /* the start of its paths */
    bool is_pointed_into;
    bool notes_moves;
    crn_buffer scratch;
    crn_arena arena;
} crn_merger;

/* Close it whatever happens. */
bool crn_merger_open(crn_merger *merger, crn_task *task, const crn_span packages[CRN_SIDE_COUNT],
                     const char *prefix);
void crn_merger_close(crn_merger *merger);

/* The index of the subject with that serial, or CRN_NONE. */
uint32_t crn_find_subject(const crn_merger *merger, uint32_t serial);

/* Notes that an element of the list at a side's path lands at `to`. */
void crn_note_move(crn_merger *merger, int side, uint32_t from, uint32_t to);

/* Full values, or NULL on a side that has none. The result may be NULL too. */
typedef struct crn_versions {
    const crn_value *of[CRN_SIDE_COUNT];
} crn_versions;

const crn_value *crn_merge_value(crn_merger *merger, const crn_shape *shape, crn_versions versions);
/* For the full values of a table that all three sides have. */
const crn_value *crn_merge_table(crn_merger *merger, const crn_shape *shape, crn_versions versions);

/* Reports a conflict at the present path, and returns the side that is preferred. */
int crn_conflict(crn_merger *merger, const char *message);

/* The caller releases the blob. */
crn_blob *crn_merge_package(crn_merger *merger, crn_span *bytes);

#endif
