/* A closure is every class that some roots could reach, with the schema that a package of them records. It
 * depends only on the types and on the roots' former names, so the context builds each once. */
#ifndef CRN_TYPES_CLOSURE_H
#define CRN_TYPES_CLOSURE_H

#include "reflect/types/context.h"

typedef struct crn_closure {
    crn_buffer key;          /* the roots' classes */
    size_t registered_count; /* when it was built */
    crn_buffer classes;      /* crn_class *, in the schema's order */
    uint32_t *type_by_id;
    size_t id_count;
    crn_schema schema;
    crn_buffer schema_bytes; /* empty until the package layer has added the defaults */
    uint64_t schema_hash;    /* of those */
    bool points_inside;      /* some pointer could point into an object */
    size_t checked_for;      /* how many classes the context had when that was worked out */
} crn_closure;

/* A root with its name chosen and its type described. */
typedef struct crn_live_root {
    char name[CAIRN_NAME_SIZE];
    crn_class *type;
    uint8_t *address;
    bool in_place;
    bool name_is_implied;
    const char *was; /* may be NULL */
} crn_live_root;

typedef enum crn_naming {
    CRN_NAMES_GIVEN,   /* and they must differ */
    CRN_NAMES_IGNORED, /* given, but only for messages */
    CRN_NAMES_BY_POSITION
} crn_naming;

typedef struct crn_roots {
    crn_buffer list; /* crn_live_root */
    crn_closure *closure;
    crn_naming naming;
} crn_roots;

static inline size_t crn_root_count(const crn_roots *roots) {
    return CRN_LENGTH(&roots->list, crn_live_root);
}

static inline crn_live_root *crn_root_at(const crn_roots *roots, size_t index) {
    return &CRN_ITEMS(&roots->list, crn_live_root)[index];
}

/* Flattens groups and finds the closure; this starts an operation. Free `list` whatever happens. */
bool crn_roots_open(cairn_context *context, cairn_root given, crn_naming naming, crn_roots *roots,
                    cairn_error *error);

/* The closure of some roots, which may be NULL, and of all registered types if `with_registered`. */
crn_closure *crn_closure_of(cairn_context *context, const crn_roots *roots, bool with_registered,
                            cairn_error *error);
void crn_closures_free(cairn_context *context);

/* A class's index in the schema, or CRN_NONE. */
static inline uint32_t crn_closure_type(const crn_closure *closure, const crn_class *type) {
    return type->id < closure->id_count ? closure->type_by_id[type->id] - 1 : CRN_NONE;
}

static inline crn_class *crn_closure_class(const crn_closure *closure, uint32_t type) {
    return CRN_ITEMS(&closure->classes, crn_class *)[type];
}

/* By its name or a former one; NULL if there is none. */
crn_class *crn_closure_find(const crn_closure *closure, crn_span name);

#endif
