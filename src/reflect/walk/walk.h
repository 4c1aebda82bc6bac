/* The ObjectsToSave set: everything that some roots reach, found breadth first and without recursion.
 *
 * A pointer may point into something that the walk has not met yet, so it first takes every target for an
 * object. If the types allow such pointers, or two objects are seen to share memory, it then sorts the
 * address ranges and drops each object that lies inside something else. Other graphs never pay for that. */
#ifndef CRN_WALK_WALK_H
#define CRN_WALK_WALK_H

#include <cairn/save.h>

#include "reflect/types/closure.h"
#include "reflect/types/containers.h"
#include "reflect/walk/visit.h"

typedef enum crn_found_flag {
    CRN_FOUND_IN_PLACE = 1, /* a root that is not the loader's to allocate or free */
    CRN_FOUND_UNSURE = 2,   /* the game could not say which subtype it is */
    CRN_FOUND_IMPORTED = 4, /* mounted data, listed only so that pointers into it can be found */
    CRN_FOUND_INSIDE = 8,
    CRN_FOUND_UNFINISHED = 16 /* visited without the callbacks that take a scope */
} crn_found_flag;

typedef struct crn_found {
    const uint8_t *address;
    uint32_t serial; /* from the identities; 0 if it has none */
    uint16_t class_id;
    uint16_t flags;
} crn_found;

enum {
    CRN_PENDING_EDGES = 32
};

typedef struct crn_walk {
    crn_visitor visitor;
    const crn_roots *roots;
    crn_identities *identities; /* the context's, or `own` */
    crn_identities own;
    const cairn_save_options *filter; /* may be NULL */
    const struct crn_walk *stop_at;   /* may be NULL: objects of this walk are left out */
    crn_buffer objects;               /* crn_found, in the order of discovery */
    /* References wait here while their slots in the table are fetched. */
    struct {
        const uint8_t *target;
        const crn_class *type;
    } pending[CRN_PENDING_EDGES];
    size_t pending_first, pending_end;
    bool exact;     /* address ranges are being collected; set it beforehand to get those of every object */
    size_t current; /* the object being visited */
    crn_buffer regions; /* crn_region */
    /* By class id, once an object is unfinished: one of the class is part of nothing else, so its callbacks
     * do not rely on outer structs. */
    bool *stands_alone;
    bool has_unfinished;
    bool has_unsure;
    bool picks_objects; /* some may be mounted, or left out */
    crn_arena arena;
    crn_container_scope containers;
} crn_walk;

/* Uses the context's identities if `remember`. Set `filter` and `stop_at` afterwards, if wanted. The walk
 * must not move. */
void crn_walk_init(crn_walk *walk, cairn_context *context, const crn_roots *roots, bool remember,
                   cairn_error *error);
bool crn_walk_run(crn_walk *walk);
void crn_walk_free(crn_walk *walk);

static inline size_t crn_walk_count(const crn_walk *walk) {
    return CRN_LENGTH(&walk->objects, crn_found);
}

static inline crn_found *crn_walk_at(const crn_walk *walk, size_t index) {
    return &CRN_ITEMS(&walk->objects, crn_found)[index];
}

/* The mark of an address that this walk reached as an object, or NULL. */
CRN_INLINE crn_identity *crn_walk_mark(const crn_walk *walk, const void *address) {
    crn_identity *identity = crn_identity_slot(walk->identities, address);
    return identity->walk == walk->identities->walk ? identity : NULL;
}

/* Whether what was reached as an object may yet turn out to be a part, whose callbacks need the whole. */
static inline bool crn_may_need_scope(const crn_walk *walk, const crn_class *type) {
    return type->embedded && !(walk->stands_alone && walk->stands_alone[type->id]);
}

/* What an object that is declared a `type` really is; NULL if the game cannot tell or the type is not in the
 * closure. */
static inline const crn_class *crn_real_class(const crn_walk *walk, const crn_class *type,
                                              const void *object) {
    if (!type->real_type)
        return type;
    const crn_class *real = crn_find_class(walk->visitor.context, crn_call_real_type(type, object));
    return real && crn_is_a(real, type) && crn_closure_type(walk->roots->closure, real) != CRN_NONE ? real
                                                                                                    : NULL;
}

/* Fails at the first object whose subtype the game could not tell. */
bool crn_check_subtypes(const crn_walk *walk);

/* Fills the visitor's `left_out`. Fails if what is left would not load. */
bool crn_ask_filter(crn_walk *walk);

/* Puts the path from a root to `object` before the error's own, and returns false. */
bool crn_fail_on_route(const crn_walk *walk, const void *object);

/* Memory that an object covers: itself, or a block of one of its sequences. */
typedef struct crn_region {
    uint64_t start;
    size_t size;
    const uint8_t *owner;
    const crn_node *node; /* the class's `self`, or the sequence */
    size_t object;        /* the owner's index, until objects are dropped */
    const char *path;     /* from the owner to the sequence */
    size_t first_index;
    size_t width;
} crn_region;

/* The bytes that an object takes, with what trails it. */
size_t crn_object_size(const crn_class *type, const uint8_t *object);

bool crn_regions_add(crn_visitor *visitor, const crn_view *view, const uint8_t *value,
                     const crn_frame *frame);
/* Flags the objects that are inside something found so far. */
bool crn_regions_flag_inside(crn_walk *walk);
typedef enum crn_region_choice {
    CRN_ALL_REGIONS,
    /* Unless it is seen to overlap something, an object has none if by its type it neither holds a pointer's
     * target nor lies inside anything. */
    CRN_REGIONS_THAT_NEST
} crn_region_choice;

/* Drops the objects that are inside something, and leaves `regions` sorted and disjoint. */
bool crn_regions_finish(crn_walk *walk, crn_region_choice choice);
/* A quick test that errs towards true. */
bool crn_objects_may_overlap(crn_walk *walk, bool *overlap);

/* The region that holds an address, or NULL. */
const crn_region *crn_regions_find(const crn_walk *walk, const void *address);
/* Elements in a row, whose paths differ only in their last index. */
typedef struct crn_element_run {
    uintptr_t start;
    uint32_t size; /* in bytes; 0 if there is no such row */
    uint32_t stride;
    size_t first_index;
} crn_element_run;

/* Writes the path from the region's owner to the `type`, or for NULL to the number of `size` bytes, that is
 * at an address in it. False if there is none. */
bool crn_region_path(const crn_region *region, const void *address, const crn_class *type, size_t size,
                     crn_buffer *path);

/* What a path relies on that the walk alone cannot tell. */
typedef struct crn_path_doubts {
    uint32_t arms_to_pass; /* set it to pass over that many that fit, of the arms that callbacks choose */
    bool has_chosen_arm;   /* it leads through such an arm */
    bool is_conditional;   /* through any arm, a slot that may be vacant, or an array that is partly used */
} crn_path_doubts;

/* The same, which also gives the row of structs that the target is one of. */
bool crn_region_path_and_run(const crn_region *region, const void *address, const crn_class *type,
                             size_t size, crn_buffer *path, crn_element_run *run, crn_path_doubts *doubts);

/* The callbacks of a walk's visitor. */
bool crn_follow_edge(crn_visitor *visitor, const crn_node *node, const uint8_t *target, const crn_class *type,
                     const crn_frame *frame);
bool crn_follow_edges_of_run(crn_visitor *visitor, const crn_class *type, const uint8_t *first,
                             size_t *count);

/* Reaches the targets of a smart pointer, or of a vector of them. */
bool crn_follow_managed_edge(crn_walk *walk, const crn_node *node, const uint8_t *value);

#endif
