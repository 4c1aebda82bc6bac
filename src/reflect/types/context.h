/* The context, and the registry of descriptions in it. */
#ifndef CRN_TYPES_CONTEXT_H
#define CRN_TYPES_CONTEXT_H

#include "base/host.h"
#include "reflect/types/features.h"
#include "reflect/types/identity.h"

/* Memory that operations borrow and give back, so that the next finds it allocated and warm. */
typedef enum crn_scratch {
    CRN_SCRATCH_OBJECTS,
    CRN_SCRATCH_MADE,
    CRN_SCRATCH_BLOCKS,
    CRN_SCRATCH_PAGES,
    CRN_SCRATCH_OWNED,
    CRN_SCRATCH_ELEMENT_POINTERS,
    CRN_SCRATCH_COUNT
} crn_scratch;

typedef struct crn_spare {
    uint8_t *data;
    size_t capacity;
} crn_spare;

/* State that a higher layer keeps in the context, and that goes when the types do. */
typedef struct crn_attachment {
    void (*destroy)(struct crn_attachment *attachment, cairn_context *context);
} crn_attachment;

typedef enum crn_attachment_slot {
    CRN_ATTACHED_KEPT,     /* unknown data; cairn_forget_all drops it too */
    CRN_ATTACHED_CENSUSES, /* and these */
    CRN_ATTACHED_WRITER,   /* capture's buffers */
    CRN_ATTACHED_PLANS,
    CRN_ATTACHED_ENCODING,
    CRN_ATTACHED_BASELINES,
    CRN_ATTACHED_REMEDIES,
    CRN_ATTACHED_HISTORIES,
    CRN_ATTACHED_WARNINGS, /* those that the development checks have given */
    CRN_ATTACHMENT_COUNT
} crn_attachment_slot;

struct cairn_context {
    crn_host host;              /* first: see crn_context_host */
    uint64_t operation;         /* goes up with each call that may look at a table */
    const cairn_checks *checks; /* NULL unless the game has asked for them */
    crn_features features;

    crn_arena arena;       /* descriptions, and the names and snapshots of mounted objects */
    crn_buffer classes;    /* crn_class *, by id */
    crn_buffer names;      /* crn_names * */
    crn_map by_function;   /* to an index in either */
    crn_buffer registered; /* crn_class * */
    crn_buffer closures;   /* crn_closure * */
    const uint8_t *zeros;  /* as many as the largest described value has */
    size_t zeros_size;
    unsigned inner_sizes; /* a bit for each size of number that some pointer targets */

    crn_identities identities;
    struct crn_omissions *omissions; /* NULL unless a save that is under way has had to leave things out */

    crn_buffer data; /* crn_datum * */
    crn_dictionary datum_by_name;
    crn_map datum_by_address;
    crn_buffer data_memory;   /* crn_made: what mounts have allocated */
    crn_buffer data_cleanups; /* crn_cleanup: what they have constructed */

    crn_arena strings;
    crn_buffer string_list; /* const char * */
    crn_dictionary string_by_text;
    crn_dictionary numbered_names; /* the given names that look like Type_17; the keys are interned */

    struct crn_container_scope *containers;
    crn_spare scratch[CRN_SCRATCH_COUNT];
    crn_attachment *attachments[CRN_ATTACHMENT_COUNT];
};

static inline size_t crn_class_count(const cairn_context *context) {
    return CRN_LENGTH(&context->classes, crn_class *);
}

static inline crn_class *crn_class_at(const cairn_context *context, size_t id) {
    return CRN_ITEMS(&context->classes, crn_class *)[id];
}

/* NULL if the context has not described the type. */
static inline crn_class *crn_find_class(const cairn_context *context, cairn_type type) {
    const size_t id = crn_map_get(&context->by_function, (uintptr_t)type);
    return id == CRN_ABSENT ? NULL : crn_class_at(context, id);
}

static inline const crn_datum *crn_datum_of(const cairn_context *context, size_t index) {
    return index == CRN_ABSENT ? NULL : CRN_ITEMS(&context->data, crn_datum *)[index];
}

static inline const crn_datum *crn_datum_at(const cairn_context *context, const void *address) {
    return crn_datum_of(context, crn_map_get(&context->datum_by_address, (uintptr_t)address));
}

/* The mounted "package:Object", in another letter case too if only one fits; or an error with a suggestion.
 */
const crn_datum *crn_datum_need(const cairn_context *context, crn_span name, cairn_error *error);

/* A copy that lasts as long as the context, one for each text. NULL if out of memory. */
const char *crn_intern(cairn_context *context, crn_span text);
/* The same for a name that a file gives an object, which cairn_get_name must then not make for another. */
bool crn_intern_given_name(cairn_context *context, crn_span name);

/* An empty buffer. A callback that calls back into Cairn meanwhile simply gets a new one. */
crn_buffer crn_borrow_scratch(cairn_context *context, crn_scratch which);
void crn_return_scratch(cairn_context *context, crn_scratch which, crn_buffer *buffer);

#endif
