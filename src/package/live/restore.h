/* From a package to a live graph, as a transaction.
 *
 * New objects are logged, and memory of the game's is saved before it is overwritten. So the new state is
 * built at its final addresses, where validators can follow any pointer, and a failure puts every byte back.
 */
#ifndef CRN_LIVE_RESTORE_H
#define CRN_LIVE_RESTORE_H

#include "package/live/decode.h"
#include "package/live/generation.h"

typedef struct crn_restore_request {
    const crn_roots *roots;
    crn_span bytes;
    const cairn_load_options *options; /* never NULL */
    bool hand_written;
    bool anonymous;       /* a clone: the context learns nothing about the objects */
    const char *mount_as; /* make every object, for the context to keep under this package name */
    /* Adds the file and the line to an error whose path starts with an object. May be NULL. */
    void (*locate)(const struct crn_restore_request *request, cairn_error *error);
    const void *source;          /* for `locate` */
    cairn_missing_list *missing; /* if set, this is filled in and nothing is loaded */
    bool forgets_old_state;      /* even if the game does not dispose of it here */
} crn_restore_request;

bool crn_restore(cairn_context *context, const crn_restore_request *request, cairn_error *error);

/* One restore, shared by the files that carry it out. */
typedef struct crn_load {
    crn_decoder decoder;
    const crn_restore_request *request;
    crn_package package;
    crn_span bytes; /* of `package`, which may have been rewritten */
    /* An attempt that has generated tables or learned lengths is undone, and followed by another. */
    uint32_t attempt;
    bool repeats;
    crn_generation generation;
    crn_learned_lengths learned;
    /* Each attempt has its own of the rest. */
    crn_blob *kept;         /* a copy of them, if they have unknown data to keep */
    crn_buffer slots;       /* behind the decoder's */
    crn_map claimed;        /* from an object that is loaded in place to its saved bytes */
    uint32_t claimed_end;   /* no object from this one on is */
    crn_buffer defaulted;   /* crn_slot: roots that the file lacks */
    uint32_t *root_in_file; /* for each of the game's roots, or CRN_NONE */
    uint8_t **root_values;
    crn_node *root_nodes;
    size_t *record_offsets; /* of the records that were passed over */
    uint64_t object_bytes;  /* of all the objects whose types are known */
    bool has_unknown_roots;
    bool has_unmade_objects;
    uint32_t error_count;
    cairn_error first_error;
} crn_load;

/* restore_records.c, in the order of their use. An object with trailing storage cannot be made until the
 * length of that is known. */
void crn_start_slots(crn_load *load);
bool crn_measure_trailing(crn_load *load);
bool crn_read_records(crn_load *load);

/* in_place.c: has an object loaded into memory that already exists. */
bool crn_load_in_place(crn_load *load, uint32_t index, uint8_t *address, const crn_class *type);
/* Exchanges the new state with the old. */
void crn_swap_state(const crn_decoder *decoder, bool to_old);

/* restore_roots.c: pairs the roots before the records are read; sets the game's pointers; checks those in
 * place. */
bool crn_bind_roots(crn_load *load);
void crn_store_roots(const crn_load *load);
bool crn_check_roots(crn_load *load);

/* The file's root that one of the game's is, and the object that a binding names; or CRN_NONE. */
uint32_t crn_root_in_file(const crn_load *load, const crn_plan *plan, const crn_live_root *root);
uint32_t crn_bound_object(const crn_package *package, const cairn_binding *binding);

/* mount.c: before the records are read, and as the last step that can fail. */
bool crn_bind_mount(crn_load *load);
bool crn_commit_mount(crn_load *load);

/* remember.c: the first two come before the old state is disposed of, and fail only for lack of memory. */
bool crn_reserve_identities(crn_load *load);
bool crn_mark_old_state(crn_load *load);
void crn_remember_objects(crn_load *load);

/* commit.c: validates, disposes of the old state, and tells the context and the objects. */
bool crn_commit(crn_load *load);

#endif
