/* Objects by address. One table both remembers each object's serial from save to save and marks what the
 * current walk has reached, so that following a reference costs one lookup. */
#ifndef CRN_TYPES_IDENTITY_H
#define CRN_TYPES_IDENTITY_H

#include "reflect/types/class.h"

typedef struct crn_identity {
    uintptr_t address; /* 0 in an empty slot */
    uint32_t serial;   /* 0 until it has one */
    uint16_t walk;     /* the last walk that reached it */
    uint16_t found_as; /* in that walk: a class's id, or one of the marks below */
} crn_identity;

enum {
    CRN_MARK_IMPORTED = 0xFFFE,
    CRN_MARK_LEFT_OUT = 0xFFFF,
    CRN_MOST_CLASSES = CRN_MARK_IMPORTED
};

/* While the table fits in a processor's cache, collisions cost more than its size does. */
#define CRN_LARGEST_SPARSE_TABLE 32768

/* An object of a mounted package. */
typedef struct crn_datum {
    const char *name; /* package:Object */
    const crn_class *type;
    uint8_t *address;
    size_t trailing_count;
    /* Its bytes as of the latest mount. An object keeps comparing with the snapshot that it was made from, so
     * that reloading the data does not turn the old values into differences. */
    const uint8_t *snapshot;
    bool withdrawn; /* the file no longer has it */
} crn_datum;

/* What the context remembers of the few objects that have more than a serial. */
typedef struct crn_note {
    const void *address;
    const crn_class *type;
    const char *name;  /* interned */
    uint64_t named_in; /* the context's operation */
    const crn_datum *archetype;
    const uint8_t *baseline;
    /* The package that it was loaded from, if that had unknown data. The note has a hold on it. */
    crn_blob *origin;
    uint32_t origin_index;
    bool lacks_archetype; /* a placeholder stands in for the one that its origin names */
    bool was_root;        /* beside unknown ones */
    bool is_clone;        /* and has a table's state, which is not its own */
} crn_note;

/* Start from crn_identities_empty. */
typedef struct crn_identities {
    crn_identity *slots;
    size_t capacity; /* 0 or a power of two */
    size_t count;
    size_t most; /* that it takes before it grows */
    unsigned shift;
    uint16_t walk;
    uint32_t last_serial;
    crn_buffer notes; /* crn_note */
    crn_map note_by_address;
    size_t origin_count; /* of notes that have one */
    bool has_names;      /* some note has had one */
    bool has_clones;
} crn_identities;

static inline crn_identities crn_identities_empty(const cairn_allocator *allocator) {
    return (crn_identities){.notes = {.allocator = allocator}, .note_by_address = {.allocator = allocator}};
}

void crn_identities_free(crn_identities *table);
/* Makes room for that many more. */
bool crn_identities_grow(crn_identities *table, size_t more);
/* Unmarks every object. */
void crn_identities_start_walk(crn_identities *table);
void crn_identities_forget(crn_identities *table, const void *address);

CRN_INLINE size_t crn_identity_home(const crn_identities *table, uintptr_t address) {
    return (size_t)((uint64_t)address * 0x9E3779B97F4A7C15U >> table->shift);
}

/* The slot that holds the address, or the empty one where it would go. The table must have a capacity. */
CRN_INLINE crn_identity *crn_identity_slot(const crn_identities *table, const void *address) {
    size_t at = crn_identity_home(table, (uintptr_t)address);
    /* In a dense table collisions are too common to predict, so the first step is taken without a branch. */
    if (table->capacity > CRN_LARGEST_SPARSE_TABLE) {
        const uintptr_t first = table->slots[at].address;
        at = (at + ((first != (uintptr_t)address) & (first != 0))) & (table->capacity - 1);
    }
    while (CRN_UNLIKELY(table->slots[at].address != (uintptr_t)address) && table->slots[at].address)
        at = (at + 1) & (table->capacity - 1);
    return &table->slots[at];
}

CRN_INLINE void crn_identity_prefetch(const crn_identities *table, const void *address) {
    CRN_PREFETCH(&table->slots[crn_identity_home(table, (uintptr_t)address)]);
}

CRN_INLINE bool crn_identities_reserve(crn_identities *table, size_t more) {
    return table->count + more < table->most || crn_identities_grow(table, more);
}

/* Finds or adds; NULL if out of memory. */
CRN_INLINE crn_identity *crn_identity_put(crn_identities *table, const void *address) {
    if (!crn_identities_reserve(table, 1))
        return NULL;
    crn_identity *slot = crn_identity_slot(table, address);
    table->count += !slot->address;
    slot->address = (uintptr_t)address;
    return slot;
}

/* The note on an object of that type (of any, for NULL), or NULL. It lasts until notes change. */
crn_note *crn_note_find(const crn_identities *table, const void *address, const crn_class *type);
/* Finds or adds, replacing one left by an object of another type; NULL if out of memory. */
crn_note *crn_note_put(crn_identities *table, const void *address, const crn_class *type);
/* `name` is interned, or NULL. */
static inline void crn_note_set_name(crn_identities *table, crn_note *note, const char *name,
                                     uint64_t operation) {
    note->name = name;
    note->named_in = operation;
    table->has_names |= name != NULL;
}

/* Replaces the note's origin, which may be NULL. */
void crn_note_set_origin(crn_identities *table, crn_note *note, crn_blob *origin, uint32_t index);
bool crn_notes_reserve(crn_identities *table, size_t more);
void crn_note_remove(crn_identities *table, const void *address);

#endif
