/* What changing a schema in place takes, for migrations and for unknown data alike. */
#ifndef CRN_TREE_RESHAPE_H
#define CRN_TREE_RESHAPE_H

#include "package/tree/document.h"

/* A copy of `count` items in the schema's arena, with zeroed room for `more`; NULL if out of memory. */
void *crn_schema_grow(crn_schema *schema, const void *items, size_t count, size_t more, size_t size);

static inline const crn_shape *crn_innermost(const crn_shape *shape) {
    while (crn_is_sequence(shape->kind))
        shape = shape->element;
    return shape;
}

/* Makes all defaults zero, and returns a place for each type's new record, or NULL after a failure. Finishing
 * encodes them, and empties the model. */
const crn_value **crn_begin_defaults(crn_schema *schema, crn_model *model);
bool crn_finish_defaults(crn_schema *schema, crn_model *model, const crn_value *const *records);

/* As crn_finish_package, under the model's schema. */
crn_blob *crn_finish_reshaped(const crn_model *model, crn_writer *writer, crn_span *bytes);

#endif
