/* Writing kept unknown data back into a package that has just been captured.
 *
 * The package's schema is extended with what the kept packages have and the game lacks. The game's types and
 * properties keep their indices, so a captured record means the same under both schemas once its chunks are
 * repacked. Each object is then walked beside the record that it was loaded from, and takes that record's
 * unknown values. The objects that only those values reach are copied across as they are found. */
#ifndef CRN_EVOLVE_WRITEBACK_H
#define CRN_EVOLVE_WRITEBACK_H

#include "package/evolve/kept.h"
#include "package/tree/convert.h"
#include "package/tree/document.h"
#include "reflect/walk/walk.h"

/* Takes over the caller's hold on `captured`, which `walk` was written to, and returns one on the package
 * with its unknown data; NULL after a failure. `package` may be NULL. */
crn_blob *crn_write_back_unknown(const crn_walk *walk, const char *package, crn_blob *captured,
                                 crn_span *bytes);

/* A kept package that the capture draws on. */
typedef struct crn_source {
    crn_blob *origin;
    crn_kept kept;
    crn_blob *migrated;
    crn_document document;
    crn_plan *plan;
    crn_converter converter;
    uint32_t *types; /* for each of its own, the index in the extended schema */
    uint32_t *enums;
    uint32_t *serials;         /* for each of its objects, that in the new package, or 0 */
    const crn_found **objects; /* for each of its objects, what the game has of it in this capture, or NULL */
    bool gives_roots;
} crn_source;

typedef struct crn_writeback {
    cairn_context *context;
    cairn_error *error;
    const crn_walk *walk;
    const crn_closure *closure;
    crn_document captured;
    crn_schema schema; /* extended; it borrows names from the sources */
    crn_model model;   /* of `schema` */
    crn_converter widener;
    bool *may_gain;     /* by the game's type: it holds a reference or an unknown property, at some depth */
    bool from_zero;     /* a type's defaults are being written */
    crn_buffer sources; /* crn_source * */
    crn_buffer strays;  /* objects that the game never had, in the order in which they were found */
    crn_map stray_serials;
    crn_arena arena;
} crn_writeback;

static inline size_t crn_source_count(const crn_writeback *job) {
    return CRN_LENGTH(&job->sources, crn_source *);
}

static inline crn_source *crn_source_at(const crn_writeback *job, size_t index) {
    return CRN_ITEMS(&job->sources, crn_source *)[index];
}

/* writeback_schema.c: fills `schema`, its defaults included, and `may_gain`. */
bool crn_extend_schema(crn_writeback *job);
bool crn_may_gain(const crn_writeback *job, const crn_shape *shape);

/* writeback_values.c. A captured difference, as one of the extended schema. */
const crn_value *crn_widen(crn_writeback *job, const crn_shape *captured, const crn_shape *shape,
                           const crn_value *difference);
/* Adds what is unknown in the full value `kept` to the widened `difference` of the game's `object`. */
const crn_value *crn_write_back_object(crn_writeback *job, crn_source *source, const crn_struct_plan *plan,
                                       const uint8_t *object, const crn_value *kept,
                                       const crn_value *baseline, const crn_value *difference);
/* Adds all of the full value `kept`, which is of the source's `type`, to a difference. */
const crn_value *crn_carry_object(crn_writeback *job, crn_source *source, uint32_t type,
                                  const crn_value *kept, const crn_value *baseline,
                                  const crn_value *difference);

/* writeback.c: a source's local reference in the new package, which takes in its target if need be. */
crn_ref crn_write_back_ref(crn_writeback *job, crn_source *source, crn_ref ref);
/* Fails if two sources have different versions of the type, which only its own code could reconcile. */
bool crn_check_version(crn_writeback *job, const crn_source *source, uint32_t type);
/* Turns a failure to carry one value into a warning: a game that cannot save would lose much more. */
void crn_give_up_value(crn_writeback *job);

#endif
