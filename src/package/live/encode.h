/* From the game's memory to values, each as its difference from a baseline.
 *
 * A value is written first and taken back if it turns out to equal its baseline, so that comparing and
 * writing are one pass. */
#ifndef CRN_LIVE_ENCODE_H
#define CRN_LIVE_ENCODE_H

#include "package/image/writer.h"
#include "package/live/encode_memo.h"
#include "package/live/review.h"

struct crn_leaf_source;
/* See encode_leaves.h. */
typedef uint8_t *(*crn_leaf_writer)(uint8_t *at, const crn_leaf *leaf, const struct crn_leaf_source *from);

typedef struct crn_encoder {
    cairn_context *context;
    cairn_error *error;
    const crn_closure *closure;
    crn_buffer *out;
    crn_writer *writer; /* for imports and names; NULL while defaults are written */
    bool ignores_archetypes;
    const crn_walk
        *walk;        /* NULL while a type's defaults are written: baselines are zero, and references null */
    bool inherits;    /* the object has an archetype */
    bool has_unknown; /* and a load may have kept values for its cells, which need a chunk to go back into */
    crn_buffer path;
    crn_numeral numeral;
    bool has_instanced; /* some type picks a baseline for each struct */
    crn_buffer pins;    /* uint64_t: see encode_anchors.h */
    bool pins_are_fixed;
    uint32_t usual_depth; /* the limit on depth, or 0 if a filter or a pin may concern any struct */
    crn_leaf_writer writers[CRN_LEAF_OTHER + 1]; /* by kind */
    uint64_t classes_in_place; /* a bit for the id, modulo 64, of each class that is at a root in place */
    crn_memo memo;
    crn_element_run run;  /* that the last target of crn_refer is in, if others there are referred to alike */
    bool has_moved_names; /* they may no longer be in the order of first use */
    crn_review *review;   /* NULL unless this is a capture */
} crn_encoder;

typedef enum crn_outcome {
    CRN_FAILED,
    CRN_SAME, /* what was written may be dropped */
    CRN_CHANGED
} crn_outcome;

/* With `in_cell`, the properties that a chunk packs are left out. */
crn_outcome crn_encode_struct(crn_encoder *encoder, const crn_class *type, const uint8_t *value,
                              const uint8_t *base, crn_frame *up, bool in_cell);
crn_outcome crn_encode_value(crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                             const uint8_t *base, crn_frame *frame);
crn_outcome crn_encode_sequence(crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                                const uint8_t *base, crn_frame *frame);
bool crn_encode_grid(crn_encoder *encoder, const crn_view *view, crn_frame *up);

/* encode_keys.c: for a map of stb_ds, or a container, that has been written. */
bool crn_check_map_keys(crn_encoder *encoder, const crn_view *view, crn_frame *up);

/* encode_names.c */
void crn_encode_key(const crn_encoder *encoder, crn_span key);
/* `type` is what the pointer is declared to point at. */
void crn_encode_ref(crn_encoder *encoder, crn_ref ref, const crn_class *type);
/* Cuts the output back to `size`. */
void crn_take_back(crn_encoder *encoder, size_t size);
/* The index of the key that is used at `position`, or 0 if it takes more than a lookup. */
uint32_t crn_learn_key(crn_encoder *encoder, const crn_names *names, const uint8_t *address, size_t position);
/* Forgets every index. */
void crn_clear_memo(crn_encoder *encoder);

/* Adds the frame's path to the error. */
crn_outcome crn_encode_failed(const crn_encoder *encoder, const crn_frame *frame);

/* What a value of a number's or a string's kind holds. The text may be the codec's, or in `encoder->path`. */
bool crn_read_scalar(const crn_encoder *encoder, const crn_node *node, const uint8_t *value, uint64_t *word);
bool crn_read_text(crn_encoder *encoder, const crn_node *node, const uint8_t *value, crn_span *text);

/* How a file names the `type` (for NULL, the number of `size` bytes) at an address. The result is null if the
 * walk did not reach it, and an error too if `needed`. */
bool crn_refer(crn_encoder *encoder, const uint8_t *target, const crn_class *type, size_t size, bool needed,
               crn_ref *ref);

static inline const uint8_t *crn_blank_of(const crn_encoder *encoder, const crn_node *node) {
    return encoder->walk ? node->blank : encoder->context->zeros;
}

/* Whether a part of a grid's element is packed into its cell, and so is no business of an entry. */
static inline bool crn_cell_holds(const crn_node *node, const uint8_t *value) {
    return node->packed_size || (node->list_size && crn_load_pointer(value));
}

/* A vacant slot whose baseline is not vacant would load as one in use. So it also keeps whatever could be the
 * mark of a vacancy and is safe to read: its numbers and its null keys. */
static inline bool crn_keeps_vacant(const crn_member *member, const uint8_t *value, const uint8_t *base) {
    const crn_node *node = member->node;
    return !member->is_arm && !crn_is_vacant(member->owner, base) &&
           (crn_bitfield_of(node).size ||
            (node->kind == CRN_KEY && !crn_load_pointer(value + member->offset)));
}

/* Gives the closure's schema its defaults, once, and bytes that say which baselines there are. */
bool crn_record_defaults(cairn_context *context, crn_closure *closure, cairn_error *error);

#endif
