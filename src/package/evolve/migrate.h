/* Migrations: a pass that rewrites a package before it is restored.
 *
 * The new package has the old one's schema, changed only as far as the game's callbacks need. A property that
 * they set becomes dynamic, so the loader converts it as it would any other. One that they touch at all is
 * always written and follows the game's default, so that leaving it out (crn_inherited, in a tree) means that
 * the struct does not have it. One that they remove is retired.
 *
 * Which properties those are shows only as the callbacks run. When one needs the schema changed, the change
 * is made and the pass starts again. */
#ifndef CRN_EVOLVE_MIGRATE_H
#define CRN_EVOLVE_MIGRATE_H

#include "package/evolve/plan.h"
#include "package/tree/document.h"

/* The package, which must have no local archetypes, with the game's version of each type. Objects keep their
 * order. `options` is for its report, and may be NULL. The caller releases the blob. */
crn_blob *crn_migrate(const cairn_context *context, const crn_package *package, const crn_plan *plan,
                      const cairn_load_options *options, crn_span *bytes, cairn_error *error);

/* By its name or a former one; NULL if there is none. `type` may be NULL. */
const crn_member *crn_member_called(const crn_class *type, crn_span name);

typedef struct crn_migrator {
    const crn_plan *plan;
    cairn_error *error;
    crn_document old;
    crn_schema schema;         /* the old types and fields keep their indices */
    crn_model model;           /* of `schema` */
    const crn_class **classes; /* by old type: the game's, if that has a later version */
    bool *is_affected;         /* by old type: its values have to be rewritten */
    bool runs_callbacks;
    bool has_moved;         /* something that a pointer may lead to */
    crn_arena *trail_arena; /* while trails are followed */
    bool reshaped;          /* the error is no failure, but a call to start again */
} crn_migrator;

typedef enum crn_trail_fate {
    CRN_TRAIL_STAYS,
    CRN_TRAIL_HAS_MOVED,
    CRN_TRAIL_IS_LOST
} crn_trail_fate;

/* The path that a pointer holds into an object. */
typedef struct crn_trail {
    crn_step *steps;
    size_t count;
    crn_span spelling; /* of the old reference */
    uint32_t key;      /* to sort by */
    crn_trail_fate fate;
    bool is_in_transit;
} crn_trail;

/* Those whose first `depth` steps lead to one value. */
typedef struct crn_trails {
    crn_trail *first;
    size_t count;
    size_t depth;
} crn_trails;

struct cairn_migration {
    crn_migrator *job;
    crn_shape shape;
    const crn_class *live;
    const crn_value *value; /* full */
    crn_trails trails;
    crn_map rooms; /* for each long node that is these steps' own to change, how many items fit in it */
};

/* What a field is called once another of its name and another shape has replaced it. */
#define CRN_REPLACED_PREFIX "cairn_replaced_"

/* migration_values.c. A leaf of `schema` as a dynamic value: an enum as its name, and flags as their names
 * between bars. */
crn_dynamic crn_leaf_as_dynamic(crn_migrator *job, const crn_shape *shape, const crn_value *value);

#endif
