/* From values to the game's memory, by a plan.
 *
 * Each function is given `to`, which already has the bytes of `base`. It overwrites what the file has, and
 * duplicates whatever else the baseline owns.
 *
 * An object is made when a root or a followed reference first reaches it. Those that nothing known reaches
 * are never made, so they cannot leak. When the file's defaults are not the game's, each type gets a
 * prototype: the game's defaults with the file's read over them. */
#ifndef CRN_LIVE_DECODE_H
#define CRN_LIVE_DECODE_H

#include "package/evolve/plan.h"
#include "package/evolve/substitutes.h"
#include "package/image/package.h"
#include "package/live/adaptations.h"
#include "reflect/memory/make.h"

enum {
    CRN_MOST_ATTEMPTS = 16 /* at one load; each learns the lengths of one more level of lists */
};

/* One per object of the package. */
typedef struct crn_slot {
    uint8_t *address;
    const crn_class *type; /* NULL if the game has no such type */
} crn_slot;

/* Memory of the game's that the load overwrites: a struct, some elements of an existing array, or else a
 * root's pointer. */
typedef struct crn_undo {
    uint8_t *address;
    const crn_class *type;
    uint8_t *saved;
    const crn_node *element;
    size_t count;
    /* For a struct with managed parts: a second stand-in, whose cleanups in `passing` start here. */
    uint8_t *empty;
    size_t first_cleanup;
} crn_undo;

/* A pointer whose target may not exist until every record is read. */
typedef struct crn_fixup {
    uint8_t *slot; /* NULL once it is set */
    const crn_node *node;
    crn_ref ref;
    uint32_t object;
} crn_fixup;

/* An arm whose callback cannot be asked until then. */
typedef struct crn_pending_arm {
    const crn_member *member;
    const cairn_scope *scope;
    const uint8_t *source; /* for one that the file lacks; NULL if the file has it */
    const void *source_owner;
    uint64_t site; /* 0 unless the file has a value for it that may be stale */
    uint32_t object;
} crn_pending_arm;

/* A default of the file's that this build cannot hold. It is an error only where a record relies on it. */
typedef struct crn_poison {
    const uint8_t *address;
    cairn_code code;
    const char *reason;
} crn_poison;

typedef struct crn_decoder {
    cairn_context *context;
    cairn_error *error;
    const crn_package *package;
    const crn_plan *plan;
    crn_reader reader;
    crn_allocation_log *allocations; /* `lasting`, or `passing` while a prototype is made */
    crn_allocation_log lasting;
    crn_allocation_log passing;
    crn_slot *slots;
    const crn_datum **imports;
    size_t *trailing_counts;
    uint32_t object;  /* whose record is being read */
    uint32_t reached; /* objects before this one have had their turn */
    crn_buffer late;  /* uint32_t: those of them that were made afterwards */
    crn_buffer undo;
    crn_buffer fixups;
    crn_buffer element_pointers; /* see decode_elements.h */
    struct crn_named *named;     /* for each name of the table */
    crn_buffer path;
    crn_buffer watchers;                  /* crn_fixup, for weak smart pointers */
    struct crn_first_owner *first_owners; /* by object, once one is shared */
    crn_buffer resets; /* crn_cleanup: what comes before the old managed parts are destroyed */
    bool has_managed_roots;
    crn_buffer arms;
    crn_buffer poisons;
    crn_buffer cell; /* a packed value, rewritten as an ordinary one */
    const uint8_t **prototypes;
    crn_map blanks;
    crn_span prototype; /* the block being made, while reading defaults: there, what is omitted is zero */
    bool reads_defaults;
    bool patches;  /* the object keeps what the file omits */
    bool in_place; /* the object was there before the load */
    bool disposes; /* of the old state */
    bool inherits; /* the baseline is an archetype, a remembered row or the old state, and not a type's
                      defaults */
    bool has_generated;
    struct crn_chains *chains; /* NULL until a pointer to an unknown object is met */
    bool has_unknown_rows;
    crn_adaptations adaptations;
    crn_substitutes substitutes;
    bool leaves_tables; /* as they are */
    bool rejects_unknown;
    bool hand_written;
    bool lost_reference; /* a pointer was left NULL because its target was not made */
    /* Told of a bad value in a hand-written file. Returns whether to go on looking for more. May be NULL. */
    bool (*collect)(struct crn_decoder *decoder);
} crn_decoder;

/* The packed part of a cell. */
typedef struct crn_cell {
    const uint8_t *bytes;
    crn_keys keys;
} crn_cell;

bool crn_decode_value(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, const uint8_t *base,
                      crn_frame *frame);
/* Takes the struct's mask from the reader if `in_file`. `cell` may be NULL. */
bool crn_decode_struct(crn_decoder *decoder, const crn_struct_plan *plan, uint8_t *to, const uint8_t *base,
                       crn_frame *up, bool in_file, const crn_cell *cell);
/* Reads the next object's record, and those after it while their objects have been made and have its type.
 * They must be new objects with no archetypes, in a file that has the game's own types. */
bool crn_decode_plain_records(crn_decoder *decoder);
/* A value that the file omits. `plan` is NULL if the file does not have the property at all. */
bool crn_decode_absent(crn_decoder *decoder, const crn_value_plan *plan, const crn_node *node, uint8_t *to,
                       const uint8_t *base, crn_frame *frame);
/* The same for the frame's member, which is an arm. Its tag must have been loaded. */
bool crn_decode_absent_arm(crn_decoder *decoder, const crn_value_plan *plan, crn_frame *frame);
bool crn_decode_scalar(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, crn_frame *frame);
/* Converts a value that has been read. An error has no path yet. */
bool crn_store_scalar(crn_decoder *decoder, const crn_value_plan *plan, crn_scalar value, uint8_t *to,
                      const crn_frame *frame);
bool crn_decode_pointer(crn_decoder *decoder, const crn_node *node, crn_ref ref, uint8_t *to,
                        crn_frame *frame);
bool crn_decode_sequence(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, const uint8_t *base,
                         crn_frame *frame);
bool crn_decode_grid(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, crn_frame *frame);
bool crn_decode_packed(crn_decoder *decoder, const crn_value_plan *plan, const crn_cell *cell, size_t offset,
                       uint8_t *to, const uint8_t *base, crn_frame *frame);

/* Notes for the report that `key`, which has been found as `name`, is a former one, if it is. */
bool crn_note_former_key(crn_decoder *decoder, const crn_names *names, crn_span key,
                         const crn_enum_name *name);

/* The baselines of an object and of an element, as the file means them. NULL after an error. */
const uint8_t *crn_prototype(crn_decoder *decoder, const crn_struct_plan *plan);
const uint8_t *crn_blank(crn_decoder *decoder, const crn_value_plan *plan);

bool crn_decoder_skip(crn_decoder *decoder, const crn_shape *shape, const crn_frame *frame);
/* Saves a struct of the game's, or a root's pointer, before it is overwritten. Returns the saved bytes. */
const uint8_t *crn_decoder_claim(crn_decoder *decoder, uint8_t *address, const crn_class *type);
/* Makes an object if it has not been made. */
bool crn_decoder_make(crn_decoder *decoder, uint32_t index);
/* Notes where an object has just been made. */
bool crn_decoder_place(crn_decoder *decoder, uint32_t index, uint8_t *address);
/* A pointer to what this load does not make is NULL while the game runs, or else an error. */
bool crn_lose_target(crn_decoder *decoder, const crn_node *node, uint32_t index, const crn_frame *frame);
/* The mounted object that an import names, or what stands in for it where a `type` is wanted. NULL if that is
 * null, and after an error. Only the real one is ever in `imports`. */
const crn_datum *crn_decoder_import(crn_decoder *decoder, uint32_t index, const crn_class *type,
                                    unsigned leeway);
/* Leaves a pointer for later. False if out of memory. */
bool crn_postpone_pointer(crn_decoder *decoder, const crn_node *node, crn_ref ref, uint8_t *to);
/* Sets the pointers that were left for later: first the whole objects, then, in two rounds, the parts. */
bool crn_apply_fixups(crn_decoder *decoder, bool interior, bool avoid_callbacks);
/* Checks or fills the arms that were left for later. */
bool crn_check_arms(crn_decoder *decoder);

/* After an error in a value that has been read: says where, and returns whether to carry on regardless. */
bool crn_bad_value(crn_decoder *decoder, const uint8_t *to, const crn_frame *frame);
bool crn_malformed(crn_decoder *decoder, const crn_frame *frame);
bool crn_held_twice(crn_decoder *decoder, const crn_frame *frame);
bool crn_mismatched(crn_decoder *decoder, const crn_value_plan *plan, const crn_frame *frame);

#endif
