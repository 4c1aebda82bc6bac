/* Where one step of a path leads in a tree, for the tool and for migrations. */
#ifndef CRN_TREE_STEP_H
#define CRN_TREE_STEP_H

#include "package/tree/value.h"
#include "reflect/schema/path_step.h"

/* The property that a value is, or lies `depth` elements inside. It tells which names a map has. */
typedef struct crn_origin {
    uint32_t type;
    uint32_t field;
    uint32_t depth;
} crn_origin;

/* Finds the `index`, or in a map the `name`, of the element or cell that a step leads to in the full value of
 * a sequence. A map whose names the file does not tell takes any name. */
crn_step_fit crn_find_element(crn_model *model, crn_origin origin, const crn_shape *shape,
                              const crn_value *value, const crn_step *step, crn_item *element);

/* The full value of what crn_find_element found, or of a struct's field. */
const crn_value *crn_child_at(crn_model *model, const crn_shape *shape, const crn_value *parent,
                              crn_item child);

/* The entry of a dynamic table that a step names, or NULL. */
const crn_item *crn_find_entry(const crn_value *entries, const crn_step *step);

#endif
