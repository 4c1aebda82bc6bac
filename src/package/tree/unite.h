/* Adding one schema to another, for a merge and for writing unknown data back. What the united schema already
 * has keeps its index. The two uses differ only in which properties they take, which is their policy's to
 * say. Defaults are the caller's to unite. */
#ifndef CRN_TREE_UNITE_H
#define CRN_TREE_UNITE_H

#include "reflect/schema/matching.h"

typedef struct crn_addition {
    crn_schema *united; /* it comes to borrow names from the source */
    const crn_schema *source;
    /* For each of the source's, its index in the united schema. They last as long as that does. */
    uint32_t *types;
    uint32_t *enums;
    uint32_t first_new_type;
} crn_addition;

typedef enum crn_field_fate {
    CRN_LEAVE_FIELD,
    CRN_ADD_FIELD,   /* unless the united type has its name */
    CRN_RETYPE_FIELD /* give its partner in the united type its shape */
} crn_field_fate;

typedef struct crn_field_policy {
    crn_field_fate (*choose)(void *user, const crn_type *source, uint32_t field, const crn_type *united);
    void *user;
} crn_field_policy;

/* Each is false if out of memory. Call the first, then the second for each pair of types, and then
 * crn_schema_finish. */

/* Gives every enum name and type of the source a place. A new type has no properties yet. */
bool crn_unite_declarations(crn_addition *addition, crn_schema *united, const crn_schema *source);
bool crn_unite_fields(const crn_addition *addition, const crn_type *source, uint32_t united_type,
                      crn_field_policy policy);

#endif
