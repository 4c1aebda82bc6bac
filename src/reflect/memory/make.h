/* Makes the game's memory, and logs each block so that all of it can be taken back.
 *
 * A new value starts as a copy of its baseline's bytes. Whatever those bytes point at still belongs to the
 * baseline, until it is either replaced or duplicated by crn_duplicate_value. */
#ifndef CRN_MEMORY_MAKE_H
#define CRN_MEMORY_MAKE_H

#include "reflect/memory/made.h"
#include "reflect/types/containers.h"

typedef enum crn_length_origin {
    CRN_LENGTH_IS_GIVEN,     /* with every element */
    CRN_LENGTH_IS_INHERITED, /* from the baseline */
    CRN_LENGTH_IS_PATCHED,   /* longer than that, to hold a changed element */
    CRN_LENGTH_IS_CUT        /* shorter than any of those, as an earlier attempt has decided */
} crn_length_origin;

/* The size that a sequence was made with, to compare with its length members or callbacks in the end. */
typedef struct crn_expectation {
    const crn_node *node;
    const cairn_scope *scope;
    uint32_t width;
    uint32_t height;
    uint32_t object;
    bool is_of_capacity; /* `height` is the room that the list was given */
    crn_length_origin origin;
    uint64_t site; /* the same in each attempt at a load */
} crn_expectation;

/* A callback's length is known only once a load has built everything. A load that has made a list too short
 * notes the right length here, and starts again. */
typedef struct crn_learned_lengths {
    crn_map by_site;
    /* What is to be done where values have turned out to be stale. For a sequence it is the width, and at the
     * next site the height. */
    crn_map decided;
    bool has_new;
    crn_map grown; /* the nodes of the lists that this attempt has added elements to */
    crn_buffer grown_list;
} crn_learned_lengths;

typedef struct crn_allocation_log {
    cairn_context *context;
    cairn_error *error;
    const cairn_allocator *allocator;
    bool ignores_allocators; /* of types and properties: the memory is the context's own */
    uint64_t budget;
    size_t trailing_room;     /* the elements that the current object was allocated with */
    uint32_t object;          /* goes into expectations */
    crn_length_origin origin; /* and this into the next one only */
    crn_buffer made;          /* crn_made */
    crn_buffer blocks;        /* void *: what needs only to go back to `allocator`, after all of `made` */
    crn_buffer expectations;
    crn_learned_lengths *learned; /* NULL if callbacks can be asked at once, about the baseline */
    crn_buffer maps;              /* those of stb_ds, which are indexed once their keys are final */
    crn_buffer cleanups;          /* crn_cleanup: for what has been constructed, after all of `made` */
    crn_buffer staged;            /* the elements of managed containers, which are inserted with those maps */
    crn_container_scope containers;
    crn_arena arena; /* lasts as long as the log */
} crn_allocation_log;

/* `allocator` may be NULL for the context's. */
void crn_allocations_init(crn_allocation_log *allocations, cairn_context *context,
                          const cairn_allocator *allocator, cairn_error *error);
/* Frees the log, and all that is in it unless `keep`. */
void crn_allocations_close(crn_allocation_log *allocations, bool keep);

/* Counts bytes against the limit on one load. */
bool crn_allocations_spend(crn_allocation_log *allocations, uint64_t size);

/* An object that holds what its constructor put in skipped members, and nothing else yet. */
uint8_t *crn_make_object(crn_allocation_log *allocations, const crn_class *type, size_t trailing_count);

/* Gives a new object its baseline's bytes. */
static inline void crn_start_object(const crn_class *type, uint8_t *object, const uint8_t *base) {
    if (type->options.construct || type->self.lifetime)
        crn_copy_described_struct(type, object, base);
    else
        memcpy(object, base, type->size);
}

/* A copy with a NUL, as a block of its own. */
char *crn_make_text(crn_allocation_log *allocations, const crn_node *node, crn_span text);
/* Stores a `char *` as its property's policy says. */
bool crn_make_string(crn_allocation_log *allocations, const crn_node *node, uint8_t *to, crn_span text,
                     const crn_frame *frame);
bool crn_make_coded(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                    const cairn_plain *coded);

/* Gives the value at `to` room for its elements, which are not initialized unless they lie inside it. An
 * array of fixed size is only checked to be large enough, and `view` is all of it. A list whose length the
 * game decides gets any further elements that it needs, with their defaults. One whose length has been
 * decided may get fewer, and `view` has those that the caller is to fill. */
bool crn_make_sequence(crn_allocation_log *allocations, const crn_node *node, uint8_t *to, crn_frame *frame,
                       uint64_t width, uint64_t height, crn_view *view);
bool crn_make_null_sequence(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                            crn_frame *frame);

/* The same, but a list whose length has been decided gets that many elements. */
bool crn_make_absent_sequence(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                              crn_frame *frame);

/* Gives an element of such a view its baseline's bytes. */
static inline void crn_start_element(const crn_view *view, uint8_t *element, const uint8_t *base) {
    if (crn_is_inline(view->node) || view->node->is_managed)
        crn_copy_described(view->node->element, element, base);
    else
        memcpy(element, base, view->stride);
}

/* Gives `to`, which has the bytes of `from`, its own copy of what they own. */
bool crn_duplicate_value(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                         const uint8_t *from, crn_frame *frame);
bool crn_duplicate_struct(crn_allocation_log *allocations, const crn_class *type, uint8_t *to,
                          const uint8_t *from, crn_frame *up);

/* A copy of the frame's scope that lasts as long as the log; NULL if out of memory. */
const cairn_scope *crn_keep_scope(crn_allocation_log *allocations, crn_frame *frame);

/* A number for something at a place in the current object, which is the same in each attempt at a load. */
uint64_t crn_site_of(const crn_allocation_log *allocations, const void *subject, const crn_frame *frame);
/* Notes a decision, and if it is a new one asks for another attempt. */
bool crn_decide(crn_allocation_log *allocations, uint64_t site, size_t decision);
/* Whether an earlier attempt has decided the size of a sequence. */
bool crn_is_refitted(const crn_allocation_log *allocations, const crn_node *node, const crn_frame *frame);

/* A length that no member holds, as far as it is known yet; otherwise `guess`. `extent` may be NULL. */
uint64_t crn_decided_length(const crn_allocation_log *allocations, const cairn_extent *extent,
                            const crn_frame *frame, uint64_t guess);

/* Checks the expectations that need the game's callbacks, or those that do not. After a failure, `object` is
 * the one at fault. It also returns false, with no error, when it has learned a length. */
bool crn_check_lengths(crn_allocation_log *allocations, bool computed);
bool crn_index_maps(crn_allocation_log *allocations);

#endif
