/* Between differences and full values, by the rules at the top of reflect/schema/schema.h. */
#ifndef CRN_TREE_BASELINE_H
#define CRN_TREE_BASELINE_H

#include "package/tree/codec.h"

/* A type's recorded defaults as a full value, which outlasts a reset. */
const crn_value *crn_defaults(crn_model *model, uint32_t type);

/* The full value that an element of a list starts from. */
const crn_value *crn_fresh(crn_model *model, const crn_shape *shape);

/* The full value of a child that the full value `parent` does not list. */
const crn_value *crn_unlisted(crn_model *model, const crn_shape *shape, const crn_value *parent,
                              uint32_t index);

/* A child of a full value, listed or not: by `name` in a map, else by `index`. For a grid, see crn_cell_at.
 */
const crn_value *crn_child(crn_model *model, const crn_shape *shape, const crn_value *parent, uint32_t index,
                           crn_span name);

/* The same for one side of a row that was aligned from `parent`. */
static inline const crn_value *crn_side_of(crn_model *model, const crn_shape *shape, const crn_value *parent,
                                           const crn_row *row, int side) {
    return row->values[side] ? row->values[side] : crn_unlisted(model, shape, parent, row->index);
}

/* `baseline`, or crn_inherited where the game has its own whatever the parent's is: for an instanced struct,
 * and for rows that were saved after cairn_set_baseline. */
const crn_value *crn_real_baseline(const crn_model *model, const crn_shape *shape, const crn_value *baseline);

/* Whether a file has a map where its baseline has none. Even an empty one is then written, because it may
 * stand for an array behind a pointer, which would otherwise be NULL. */
static inline bool crn_is_new_map_value(const crn_shape *shape, const crn_value *value,
                                        const crn_value *baseline) {
    return shape->kind == CRN_MAP && value != &crn_zero && baseline == &crn_zero;
}

/* The full value that `difference` makes of the full value `baseline`. Fails on a patch past a list's end. */
const crn_value *crn_apply(crn_model *model, const crn_shape *shape, const crn_value *baseline,
                           const crn_value *difference);

/* A sealed value, full or not, as a tree of the same sort. Any other is returned as it is. */
const crn_value *crn_unsealed(crn_model *model, const crn_value *value, crn_opening opening);

/* The one difference that does what `first` and then `second` do. */
const crn_value *crn_overlay(crn_model *model, const crn_shape *shape, const crn_value *first,
                             const crn_value *second);

/* Undoes crn_apply. The result is never NULL, so it may be a difference that changes nothing. */
const crn_value *crn_subtract(crn_model *model, const crn_shape *shape, const crn_value *value,
                              const crn_value *baseline);

/* The same for a migration, where there may be sealed values, of which `reseal` makes the differences. */
typedef struct crn_resealer {
    const crn_value *(*reseal)(void *user, const crn_shape *shape, const crn_value *sealed,
                               const crn_value *baseline);
    void *user;
} crn_resealer;

const crn_value *crn_subtract_sealed(crn_model *model, const crn_shape *shape, const crn_value *value,
                                     const crn_value *baseline, crn_resealer resealer);

/* A full value as a type's `defaults` record holds it, with every baseline zero. */
const crn_value *crn_subtract_zero(crn_model *model, const crn_shape *shape, const crn_value *value);

/* Whether two full values are the same. References are compared by serial, and imports by name. */
bool crn_equal(crn_model *model, const crn_shape *shape, const crn_value *a, const crn_value *b);
bool crn_leaves_equal(const crn_dynamic *a, const crn_dynamic *b);
bool crn_palettes_equal(const crn_cells *a, const crn_cells *b);

#endif
