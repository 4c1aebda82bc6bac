/* Paths inside the struct that a migration is given. */
#ifndef CRN_EVOLVE_MIGRATION_H
#define CRN_EVOLVE_MIGRATION_H

#include "package/evolve/migrate.h"

typedef struct crn_route {
    crn_step *steps;
    size_t count;
} crn_route;

/* A full value, or NULL where there is none. */
typedef struct crn_held {
    const crn_shape *shape;
    const crn_value *value;
    bool is_shared; /* it is inside a dynamic list or table, which is an object of its own */
} crn_held;

/* migration_read.c. The route spells its steps as the file does. It lasts as the trees do, and is empty after
 * any failure. */
crn_route crn_migration_route(cairn_migration *migration, const char *path);
crn_held crn_migration_find(cairn_migration *migration, crn_route route);
/* The field of `type` that goes by a name, or CRN_NONE. `live` may be NULL. */
uint32_t crn_migration_field(const crn_type *type, const crn_class *live, crn_span name);
/* The field of that name which another has replaced, if the struct still has it, or CRN_NONE. */
uint32_t crn_replaced_field(const crn_type *type, const crn_value *value, crn_span name);

/* The same route, with the file's names for properties too. */
crn_route crn_migration_file_route(cairn_migration *migration, const char *path);

/* migration_moves.c. The trails into a value are lifted before it is removed, and set down once it has its
 * new place, in which `to` stands for their first `replaced` steps. */
void crn_lift_trails(cairn_migration *migration, crn_route from);
void crn_set_down_trails(cairn_migration *migration, size_t replaced, crn_route to);
/* For the others, when a list closes up over an element. */
void crn_close_up_trails(cairn_migration *migration, crn_route removed);

#endif
