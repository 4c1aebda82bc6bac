/* A name table that is being made, in the order of first use. */
#ifndef CRN_IMAGE_NAME_DRAFT_H
#define CRN_IMAGE_NAME_DRAFT_H

#include "base/map.h"
#include "package/image/name_table.h"

/* Running out of memory sets `listed.failed`. */
typedef struct crn_name_draft {
    crn_buffer known;  /* every name that was ever added */
    crn_buffer listed; /* uint32_t: those of them that are in the table */
    crn_dictionary by_text;
    crn_arena texts;
    crn_buffer scratch;
    uint32_t era; /* goes up each time that `known` is emptied */
} crn_name_draft;

crn_name_draft crn_name_draft_empty(const cairn_allocator *allocator);
/* Starts another table. It keeps the last one's texts, since the next will mostly have the same. */
void crn_name_draft_reset(crn_name_draft *draft);
/* Leaves it empty. */
void crn_name_draft_free(crn_name_draft *draft);

static inline uint32_t crn_name_draft_count(const crn_name_draft *draft) {
    return (uint32_t)CRN_LENGTH(&draft->listed, uint32_t);
}

/* The index of a name, which may be null, that the records use at `position`. */
uint32_t crn_name_draft_index(crn_name_draft *draft, crn_span name, size_t position);
/* The same in two steps. The first gives a place in `known`, or CRN_ABSENT if out of memory. */
size_t crn_name_draft_learn(crn_name_draft *draft, crn_span name);
uint32_t crn_name_draft_use(crn_name_draft *draft, size_t place, size_t position);
/* For when the records are cut back to `size`: drops the names that only the rest used. */
void crn_name_draft_cut(crn_name_draft *draft, size_t size);
/* Their count, and each as a string. */
void crn_put_name_table(crn_buffer *out, const crn_name_draft *draft);

void crn_put_indexed_ref(crn_buffer *records, crn_name_draft *draft, crn_ref ref);

#endif
