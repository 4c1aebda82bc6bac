/* The state of one writeback, and the decisions that all its steps share: which objects come along, and what
 * to do about a value that cannot. */
#ifndef CRN_EVOLVE_WRITEBACK_JOB_H
#define CRN_EVOLVE_WRITEBACK_JOB_H

#include "package/evolve/chains.h"
#include "package/evolve/kept.h"
#include "package/evolve/plan.h"
#include "package/tree/convert.h"
#include "package/tree/document.h"
#include "reflect/walk/walk.h"

/* A kept package that the capture draws on. */
typedef struct crn_source {
    crn_blob *origin;
    crn_kept kept;
    crn_blob *migrated;
    crn_document document;
    crn_plan *plan;
    crn_converter converter;
    uint32_t *types;           /* for each of its own, the index in the extended schema */
    uint32_t *serials;         /* for each of its objects, that in the new package, or 0 */
    const crn_found **objects; /* for each of its objects, what the game has of it in this capture, or NULL */
    bool gives_roots;
    crn_chains *chains;     /* may be NULL */
    struct crn_join *joins; /* by chain */
} crn_source;

typedef struct crn_stray {
    crn_source *source;
    uint32_t index;
} crn_stray;

typedef struct crn_writeback {
    cairn_context *context;
    cairn_error *error;
    const crn_walk *walk;
    const crn_closure *closure;
    crn_document captured;
    crn_schema schema; /* extended; it borrows names from the sources */
    crn_model model;   /* of `schema` */
    crn_converter widener;
    bool *may_gain;     /* by the game's type: it holds a reference, a table's rows or an unknown property */
    bool from_zero;     /* a type's defaults are being written */
    crn_buffer sources; /* crn_source * */
    crn_buffer strays; /* crn_stray: objects that the game never had, in the order in which they were found */
    crn_map stray_serials;
    crn_writer *writer;
    uint32_t owner;           /* the kept object that is being walked */
    bool restores_references; /* some source has lost some */
    bool is_rehearsal;        /* the result will be dropped */
    bool in_grid;             /* where nothing may be sealed */
    struct crn_relinking *relinkings;
    crn_buffer new_links;
    crn_map links_by_serial;
    crn_arena arena;
} crn_writeback;

static inline size_t crn_source_count(const crn_writeback *job) {
    return CRN_LENGTH(&job->sources, crn_source *);
}

static inline crn_source *crn_source_at(const crn_writeback *job, size_t index) {
    return CRN_ITEMS(&job->sources, crn_source *)[index];
}

/* Whether a value of one of the game's shapes can hold anything that is to be written back. */
bool crn_may_gain(const crn_writeback *job, const crn_shape *shape);
/* A source's local reference in the new package, which takes in its target if need be. */
crn_ref crn_write_back_ref(crn_writeback *job, crn_source *source, crn_ref ref);
/* Fails if two sources have different versions of the type, which only its own code could reconcile. */
bool crn_check_version(crn_writeback *job, const crn_source *source, uint32_t type);
/* Turns a failure to carry one value into a warning: a game that cannot save would lose much more. */
void crn_give_up_value(crn_writeback *job);

#endif
