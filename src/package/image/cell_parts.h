/* Where things lie in the cell of a grid.
 *
 * A cell starts with the flat parts of its element, packed in order. Then comes room for each list that has a
 * `list_size`: a byte that is 1 if the cell holds the list, and its elements. A list that is null or has an
 * unusual length is not held, and is among the grid's entries like any other part that is not flat. */
#ifndef CRN_IMAGE_CELL_PARTS_H
#define CRN_IMAGE_CELL_PARTS_H

#include "reflect/schema/schema.h"

/* The byte before the elements of a list. */
#define CRN_HELD_FLAG_SIZE ((size_t)1)
extern const crn_shape crn_held_flag;

/* A bool or a number as a word. A key is 0 for null, or one more than its place in the palette. */
static inline uint64_t crn_load_packed(const uint8_t *bytes, crn_kind kind) {
    const uint64_t word = crn_load_little(bytes, crn_kind_size(kind));
    return crn_is_signed(kind) ? (uint64_t)crn_sign_extend(word, 8 * crn_kind_size(kind)) : word;
}

static inline void crn_store_packed(uint8_t *bytes, crn_kind kind, uint64_t word) {
    crn_store_little(bytes, word, crn_kind_size(kind));
}

/* Whether a cell holds a value of this shape, given the bytes at its place. */
static inline bool crn_is_held(const crn_shape *shape, const uint8_t *place) {
    return shape->packed_size || (shape->list_size && place[0]);
}

/* Steps through every field of a struct, or every element of an array or of a list that a cell holds. */
typedef struct crn_cell_parts {
    const crn_shape *shape; /* of the present part */
    uint32_t index;
    size_t offset; /* from the start of the whole, if the part has room in a cell */
    const crn_type *type;
    uint32_t count;
    size_t next_flat;
    size_t next_list;
} crn_cell_parts;

crn_cell_parts crn_parts_of(const crn_schema *schema, const crn_shape *whole);
crn_cell_parts crn_fields_of_cell(const crn_type *type);
/* Call it before the first part too. */
bool crn_next_part(crn_cell_parts *parts);

/* Shows `visit` each bool, number and key of a cell by rising offset, a list's flag as a bool. Stops with
 * false as soon as `visit` does. */
typedef bool (*crn_column_visitor)(void *user, crn_kind kind, size_t offset);
bool crn_visit_columns(const crn_schema *schema, const crn_shape *element, crn_column_visitor visit,
                       void *user);

#endif
