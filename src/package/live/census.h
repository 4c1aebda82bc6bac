/* Which objects each package last had, so that a load can forget the state that it replaces without reading
 * it. The game may have freed any part of that state, so addresses here are compared and never followed.
 *
 * Forgetting a living object loses its name, archetype and unknown data, while remembering a dead one costs
 * only memory. So every doubt is settled by remembering. */
#ifndef CRN_LIVE_CENSUS_H
#define CRN_LIVE_CENSUS_H

#include "reflect/walk/walk.h"

/* A census is known by its package's name and its roots' names. */
typedef struct crn_census crn_census;

/* NULL if that package has not been saved or loaded. `package` may be NULL for the main one. */
crn_census *crn_census_find(cairn_context *context, const char *package, const crn_roots *roots);
/* Finds or adds, with room for `count` objects. NULL if out of memory. */
crn_census *crn_census_reserve(cairn_context *context, const char *package, const crn_roots *roots,
                               size_t count);

/* Whether the object had that serial when the package was last saved or loaded. `census` may be NULL. */
bool crn_census_has(const crn_census *census, const void *address, uint32_t serial);

/* A walk down a list waits for each object in turn. So before one, this asks the processor for the objects of
 * the last save, unless they would not fit in its cache. `census` may be NULL. */
void crn_census_prefetch(const crn_census *census, const crn_identities *identities);

/* After a save: the walk's objects, which are in the order of their serials. `found` is what crn_census_find
 * gave. False if out of memory. */
bool crn_census_take(const crn_walk *walk, const char *package, crn_census *found);

/* Before a load disposes of the old state: marks each census whose roots are all being replaced.
 * `old_values` has what each root held. */
void crn_census_mark_replaced(cairn_context *context, crn_census *loaded, const crn_roots *roots,
                              uint8_t *const *old_values);
/* Afterwards: forgets their objects, except those that another census has. */
void crn_census_forget_replaced(cairn_context *context, const crn_census *loaded);

typedef struct crn_resident {
    const void *address;
    uint32_t serial;
} crn_resident;

/* After a load, into a census that has the room: the caller fills in `count` objects, by rising serial. */
crn_resident *crn_census_restart(crn_census *census, const crn_roots *roots, size_t count);

#endif
