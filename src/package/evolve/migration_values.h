/* From a value of the old schema to one of the new, through the game's steps.
 *
 * A long sequence stays sealed, as the old schema has it, until a step looks inside or the record is written.
 */
#ifndef CRN_EVOLVE_MIGRATION_VALUES_H
#define CRN_EVOLVE_MIGRATION_VALUES_H

#include "package/evolve/migrate.h"

/* Whether values of an old shape have to be rewritten to be of the new. */
bool crn_needs_rewriting(const crn_migrator *job, const crn_shape *from, const crn_shape *to);

static inline bool crn_holds_migrated(const crn_migrator *job, const crn_shape *shape) {
    return crn_needs_rewriting(job, shape, shape);
}

/* Each takes and gives a full value. */
const crn_value *crn_migrate_value(crn_migrator *job, const crn_shape *from, const crn_value *value,
                                   const crn_shape *to);
const crn_value *crn_migrate_struct(crn_migrator *job, const crn_shape *shape, const crn_value *value,
                                    crn_trails trails);

/* Opens one level of a sealed value where it is, so that a step can go inside. Any other is left alone. */
void crn_unseal_for_step(crn_migrator *job, const crn_shape *shape, const crn_value *value);

/* As crn_subtract, for a migrated value. */
const crn_value *crn_subtract_migrated(crn_migrator *job, const crn_shape *shape, const crn_value *value,
                                       const crn_value *baseline);

#endif
