/* The state of one writeback, and the decisions that all its steps share: which objects come along, and what
 * to do about a value that cannot. */
#ifndef CRN_EVOLVE_WRITEBACK_JOB_H
#define CRN_EVOLVE_WRITEBACK_JOB_H

#include "package/evolve/chains.h"
#include "package/evolve/kept.h"
#include "package/evolve/plan.h"
#include "package/evolve/substitutes.h"
#include "package/evolve/writeback.h"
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
    crn_substitutes substitutes;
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
    crn_document uninherited;
    const crn_real_names *real_names;
    crn_dictionary sets_with_placeholders; /* by name */
    crn_schema schema;                     /* extended; it borrows names from the sources */
    crn_model model;                       /* of `schema` */
    crn_converter widener;
    bool *may_gain;     /* by the game's type: it holds a reference, a table's rows or an unknown property */
    bool *is_wider;     /* by the game's type: it has an unknown property, at some depth */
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
    crn_note *rebuilt_roots; /* the origins of roots that the game has built anew */
    size_t rebuilt_root_count;
    crn_arena arena;
} crn_writeback;

struct crn_site;

/* Reached through a pointer, so that a game with no rules for missing content links none of it. */
struct crn_real_names {
    /* Fills in a source's `substitutes`. */
    bool (*open)(crn_writeback *job, crn_source *source);
    crn_substitute (*find)(crn_source *source, const crn_content *content);
    /* A kept leaf with the names and numbers that the load gave the game. */
    crn_dynamic (*as_loaded)(crn_writeback *job, crn_source *source, const crn_value_plan *plan,
                             crn_dynamic leaf);
    /* The difference for a leaf or a bitset. */
    const crn_value *(*restore)(crn_writeback *job, crn_source *source, const struct crn_site *at);
    /* The same for the captured object at `index`, which `job->owner` was loaded into with a placeholder for
     * its archetype. It sets `archetype` to the real one. */
    const crn_value *(*restore_archetype)(crn_writeback *job, crn_source *source, uint32_t index,
                                          const crn_value *difference, crn_ref *archetype);
    /* Whether the load left out the entry of a map that has this key, and it is to go back. */
    bool (*keeps_entry)(crn_writeback *job, crn_source *source, const crn_value_plan *plan,
                        const crn_value *key, const crn_view *view);
    /* The difference for a member of a struct for which the game may have picked a placeholder's baseline. */
    const crn_value *(*keep_own_values)(crn_writeback *job, crn_source *source, const struct crn_site *at);
};

/* The remedy is CAIRN_REMEDY_NONE if the load needed none. */
static inline crn_substitute crn_substitute_of(const crn_writeback *job, crn_source *source,
                                               crn_content content) {
    return source->substitutes.bytes.size ? job->real_names->find(source, &content)
                                          : (crn_substitute){CAIRN_REMEDY_NONE, {NULL, 0}};
}

static inline size_t crn_source_count(const crn_writeback *job) {
    return CRN_LENGTH(&job->sources, crn_source *);
}

static inline crn_source *crn_source_at(const crn_writeback *job, size_t index) {
    return CRN_ITEMS(&job->sources, crn_source *)[index];
}

/* Whether a value of one of the game's shapes can hold anything that is to be written back. */
bool crn_may_gain(const crn_writeback *job, const crn_shape *shape);
/* Whether it is laid out otherwise in the extended schema. */
bool crn_is_wider(const crn_writeback *job, const crn_shape *shape);
/* A source's local reference in the new package, which takes in its target if need be. */
crn_ref crn_write_back_ref(crn_writeback *job, crn_source *source, crn_ref ref);
/* The same for a pointer of `shape`. Null, with a warning that names `member` if there is one, when a patch
 * has left the target of a type that the pointer cannot hold. */
crn_ref crn_write_back_pointer(crn_writeback *job, crn_source *source, const crn_shape *shape, crn_ref ref,
                               const crn_member *member);
/* Fails if two sources have different versions of the type, which only its own code could reconcile. */
bool crn_check_version(crn_writeback *job, const crn_source *source, uint32_t type);
/* Turns a failure to carry one value into a warning: a game that cannot save would lose much more. */
void crn_give_up_value(crn_writeback *job);

#endif
