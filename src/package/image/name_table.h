/* A package stores each key, sentinel and path of its records once, in a table, and the records have indices.
 *
 *   a key        index: 0 for null, or the name's position plus one
 *   a sentinel   varint 3, index
 *   a path       varint 1, a plain reference, index, and a varint: 0, or one more than a number that belongs
 *                after the name's last `[`. So every element of an array shares one name, such as ".slots[]".
 *
 * A package with no table spells them where they stand, as defaults and roots always do. Only saves and loads
 * deal in indices: all other code reads and writes the spelled form, which spell_names.h and index_names.h
 * convert. */
#ifndef CRN_IMAGE_NAME_TABLE_H
#define CRN_IMAGE_NAME_TABLE_H

#include "base/map.h"
#include "package/image/values.h"

#define CRN_LARGEST_PATH_NUMBER 999999999U

typedef struct crn_name_table {
    const crn_span *names;
    uint32_t count;
} crn_name_table;

typedef struct crn_indexed_ref {
    crn_ref ref;              /* its text is the table's name */
    uint32_t number_plus_one; /* 0 if the name is the whole path */
} crn_indexed_ref;

crn_span crn_take_indexed_key(crn_reader *reader, const crn_name_table *table);
crn_indexed_ref crn_take_indexed_ref(crn_reader *reader, const crn_name_table *table);
/* Has a skipper pass over records that use the table, if it is not empty. */
void crn_skip_with_names(crn_skipper *skipper, crn_name_table *table);
/* As a skipper's `take_named`, for records that are being written with indices and so need no checks. */
void crn_pass_written_name(void *unused, crn_reader *reader, crn_kind kind);
/* The name with the number put back. */
void crn_put_whole_path(crn_buffer *out, crn_span name, uint32_t number_plus_one);

/* A table that is being made, in the order of first use. Running out of memory sets `listed.failed`. */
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
