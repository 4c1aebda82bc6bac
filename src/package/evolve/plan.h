/* A plan pairs a file's schema with the game's classes: which property goes to which member, and what each
 * enum value means now. It is worked out once per pair of types, so that records are read without any lookup
 * by name. The context keeps the plan for the schema that it would write itself. */
#ifndef CRN_EVOLVE_PLAN_H
#define CRN_EVOLVE_PLAN_H

#include <cairn/save.h>

#include "reflect/types/closure.h"

typedef struct crn_struct_plan crn_struct_plan;

typedef struct crn_value_plan {
    const crn_shape *shape;
    const crn_node *node;
    const crn_field *field; /* NULL for an element */
    bool direct;            /* a number that needs no more than a range check */
    bool raw;               /* in a chunk, its bytes can be copied */
    const crn_enum *file_names;
    const crn_enum_name **live_names; /* for each of those; NULL where the game has none */
    crn_struct_plan *fields;
    struct crn_value_plan *element;
} crn_value_plan;

typedef struct crn_field_plan {
    size_t offset;
    const crn_member *member; /* NULL if the game has no such property */
    const crn_field *field;
    uint32_t cell_offset;
    bool retired;
    crn_value_plan value;
} crn_field_plan;

/* A member, other than an arm, that needs its own copy of what its baseline owns, if the record omits it. */
typedef struct crn_owner {
    const crn_leaf *leaf;
    uint32_t field;        /* may be CRN_NONE */
    crn_span default_text; /* of a CRN_LEAF_STRING, when the plan was made */
} crn_owner;

struct crn_struct_plan {
    const crn_type *file;
    const crn_class *live;
    crn_field_plan *fields;
    uint32_t *field_of_member; /* CRN_NONE where the file has none */
    uint32_t index;
    crn_leaf_group *groups; /* the leaves by field; one that cannot be read as it is has CRN_LEAF_OTHER */
    crn_owner *owners;
    uint32_t owner_count;
    /* Whether the defaults own nothing but these strings, which are fields of the first group, in the
     * members' order. */
    bool owns_only_strings;
    uint64_t default_strings;
};

typedef struct crn_plan {
    const crn_schema *schema;
    const crn_closure *closure;
    bool identical;            /* the schema is the closure's own, defaults included */
    crn_struct_plan **objects; /* by the file's type; NULL if the game has no such type */
    crn_buffer structs;        /* crn_struct_plan * */
    crn_buffer changes;        /* cairn_change */
    bool has_unknown;          /* some property of a known type is neither known nor retired */
    bool has_older_version;
    bool has_trailing;
    bool has_instanced;
    bool has_carried; /* its writer kept structs that no game held, so their new lists and counts are defaults
                       */
    bool has_validators;
    bool has_post_load;
    crn_map struct_by_pair;
    crn_arena arena;
    struct crn_plan *next; /* among those that the context keeps */
} crn_plan;

/* The schema must outlast the plan. Give the plan back with crn_plan_release. */
crn_plan *crn_plan_acquire(cairn_context *context, const crn_schema *schema, const crn_closure *closure,
                           cairn_error *error);
void crn_plan_release(crn_plan *plan);

#endif
