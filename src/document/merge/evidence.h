/* What shows that two values are versions of one element: the same content, or the same label.
 *
 * A label is what an element says about which one it is, as opposed to its state. It is the first of these
 * that the element has: a key; an id; its texts; its enums and references; the numbers in which no two
 * elements of the base agree. Everything is compared as 64-bit prints. */
#ifndef CRN_MERGE_EVIDENCE_H
#define CRN_MERGE_EVIDENCE_H

#include "package/tree/document.h"

/* How to read the values of one version. */
typedef struct crn_examiner {
    crn_model *model;
    /* Optional, both or neither: the document, so that a dynamic list or table is examined in place of the
     * reference to it, and a number that stands for the target of a local reference in place of its serial.
     */
    crn_document *document;
    uint64_t (*identify)(void *user, crn_ref ref);
    void *user;
    bool ignores_paths; /* of references, because they have yet to be moved */
} crn_examiner;

uint64_t crn_content_print(const crn_examiner *examiner, const crn_shape *shape, const crn_value *value);

/* The same for the full value of a dynamic list or table. The order of a table's entries does not count. */
uint64_t crn_container_print(const crn_examiner *examiner, const crn_shape *shape, const crn_value *value);

/* From the weakest evidence to the strongest. */
typedef enum crn_clue_kind {
    CRN_CLUE_NUMBER, /* or anything else that is only state */
    CRN_CLUE_CHOICE, /* an enum or a reference */
    CRN_CLUE_TEXT,
    CRN_CLUE_IDENTITY
} crn_clue_kind;

/* One part of an element. */
typedef struct crn_clue {
    crn_clue_kind kind;
    uint64_t column; /* stands for the part's place in its element */
    uint64_t print;  /* of the place and the value */
} crn_clue;

typedef struct crn_clues {
    const crn_clue *items;
    size_t count;
    crn_clue_kind strongest;
} crn_clues;

/* They live in the model. `key_field` is the property that a map's elements go by, or CRN_NONE. */
crn_clues crn_gather_clues(const crn_examiner *examiner, const crn_shape *shape, const crn_value *element,
                           uint32_t key_field);

/* A print of the strongest clues, or 0 if there are none. Numbers count unless their column is in `common`.
 */
uint64_t crn_label_of(crn_clues clues, const crn_map *common);

/* The length of an element that is a list or an array of numbers, or else 0. */
uint32_t crn_row_length(const crn_examiner *examiner, const crn_shape *shape, const crn_value *element);

bool crn_is_plain_number(const crn_shape *shape, const crn_value *value);

#endif
