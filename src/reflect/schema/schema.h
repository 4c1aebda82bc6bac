/* A schema is types without offsets: what a file says about its own content.
 *
 * Every value is stored as its difference from a baseline. An object's baseline is its archetype, or else its
 * type's recorded defaults. A member of a struct or an element of a fixed array takes its baseline from the
 * same place in its parent's. An element of a list or grid starts from its type's defaults (zero unless it is
 * a struct, or an array of structs). Inside a type's `defaults` record alone, every baseline is zero. */
#ifndef CRN_SCHEMA_SCHEMA_H
#define CRN_SCHEMA_SCHEMA_H

#include "base/map.h"
#include "base/wire.h"
#include "reflect/schema/facts.h"

/* These numbers are in files. */
typedef enum crn_kind {
    CRN_BOOL,
    CRN_I8,
    CRN_I16,
    CRN_I32,
    CRN_I64,
    CRN_U8,
    CRN_U16,
    CRN_U32,
    CRN_U64,
    CRN_F32,
    CRN_F64,
    CRN_STRING,
    CRN_BYTES,
    CRN_KEY,  /* the name of a table entry, a symbol or a type */
    CRN_LINK, /* "package:object" */
    CRN_REF,
    CRN_WEAK,
    CRN_DYNAMIC,
    CRN_STRUCT,
    CRN_ARRAY, /* of a fixed length */
    CRN_LIST,
    CRN_MAP,  /* elements by name */
    CRN_GRID, /* a chunk */
    CRN_KIND_COUNT
} crn_kind;

#define CRN_NONE UINT32_MAX
#define CRN_MOST_SUBJECTS 4096

/* The built-in types behind dynamic values. */
#define CRN_VALUE_TYPE "cairn_value" /* value: dynamic */
#define CRN_LIST_TYPE "cairn_list"   /* items: list of dynamic */
#define CRN_TABLE_TYPE "cairn_table" /* entries: list of cairn_entry; tag: dynamic */
#define CRN_ENTRY_TYPE "cairn_entry" /* key: dynamic; value: dynamic */

static inline bool crn_is_built_in_type(const char *name) {
    return strcmp(name, CRN_VALUE_TYPE) == 0 || strcmp(name, CRN_LIST_TYPE) == 0 ||
           strcmp(name, CRN_TABLE_TYPE) == 0 || strcmp(name, CRN_ENTRY_TYPE) == 0;
}

/* A map of stb_ds has a second property, for its default entry, whose name is the map's with this after it.
 */
#define CRN_FALLBACK_SUFFIX "_default"

/* The type of one value. */
typedef struct crn_shape {
    crn_kind kind;
    /* An integer's enum, or a ref's target type, or CRN_NONE; a struct's type; an array's length. */
    uint32_t detail;
    const char *table; /* of a key */
    struct crn_shape *element;
    uint32_t packed_size; /* derived: the bytes that it takes in a chunk's cell, or 0 if it is not flat */
    /* Derived: the facts of its property, and its depth in that. */
    crn_facts facts;
    uint32_t depth;
    /* Derived, for a list that a cell can hold: its length there, and the bytes that it takes. Else 0. */
    uint32_t usual_length;
    uint32_t list_size;
} crn_shape;

/* As crn_fact and crn_fact_number. */
static inline const char *crn_shape_fact(const crn_shape *shape, const char *name) {
    return crn_fact(&shape->facts, shape->depth, name);
}

/* Whether a table's state or an existing array differs from rows that only the game has. */
static inline bool crn_has_game_baseline(const crn_shape *shape) {
    return (shape->kind == CRN_MAP || shape->kind == CRN_LIST) && crn_shape_fact(shape, CRN_FACT_BASELINE);
}

static inline bool crn_shape_has_form(const crn_shape *shape, const char *form) {
    const char *stated = crn_shape_fact(shape, CRN_FACT_FORM);
    return stated && strcmp(stated, form) == 0;
}

static inline bool crn_shape_number(const crn_shape *shape, const char *name, uint64_t *number) {
    return crn_fact_number(&shape->facts, shape->depth, name, number);
}

typedef enum crn_field_flag {
    CRN_FIELD_FOLLOWS = 1, /* when omitted it takes the game's current default */
    CRN_FIELD_ALWAYS = 2,  /* written even when it equals its baseline */
    /* A union's arm, which a struct has only if it, or its baseline, writes it. One that the baseline lacks
     * starts as a list's element does. */
    CRN_FIELD_CONDITIONAL = 4
} crn_field_flag;

/* Every `was` and `retired` is a list of words, or NULL. */
typedef struct crn_field {
    const char *name;
    const char *was;
    uint32_t flags;
    crn_shape *shape;
    crn_facts facts;
} crn_field;

/* The flags of a field that a migration has touched. */
#define CRN_FIELD_MIGRATED (CRN_FIELD_FOLLOWS | CRN_FIELD_ALWAYS)

static inline bool crn_is_migrated(const crn_field *field) {
    return (field->flags & CRN_FIELD_MIGRATED) == CRN_FIELD_MIGRATED;
}

typedef enum crn_type_flag {
    CRN_TYPE_INSTANCED = 1 /* the game picks each struct's baseline, so the file alone lacks omitted values */
} crn_type_flag;

typedef struct crn_type {
    const char *name;
    const char *was;
    const char *retired;
    uint32_t version;
    uint32_t flags;
    uint32_t base; /* the type that it can stand in for, or CRN_NONE */
    uint32_t field_count;
    crn_field *fields;
    crn_span defaults; /* a struct value */
    crn_facts facts;
    /* Derived. */
    uint32_t flat_size; /* the sum of its fields' packed sizes */
    uint32_t cell_size; /* that, and their list sizes */
    bool flat;          /* it has fields, and all are flat */
    crn_dictionary by_name;
} crn_type;

typedef struct crn_enum_name {
    const char *name;
    const char *was;
    uint64_t value; /* sign-extended; for flags, a mask */
} crn_enum_name;

typedef struct crn_enum {
    const char *name;
    bool is_flags;
    uint32_t count;
    crn_enum_name *names;
    /* Derived. Of two names with one value, the first counts. */
    crn_dictionary by_name;
    crn_map by_value;
} crn_enum;

/* Everything that it points to, `defaults` too, lives in its arena. To build one, fill in the arrays, then
 * call crn_schema_finish. */
typedef struct crn_schema {
    crn_arena arena;
    uint32_t enum_count;
    uint32_t type_count;
    crn_enum *enums;
    crn_type *types;
    uint32_t subject_count;
    crn_fact_subject *subjects; /* only crn_schema_add_subject adds one */
    /* Derived. */
    crn_dictionary enum_by_name;
    crn_dictionary type_by_name;
} crn_schema;

static inline crn_schema crn_schema_empty(const cairn_allocator *allocator) {
    return (crn_schema){.arena = {.allocator = allocator}};
}

/* Checks names, indices and that no struct contains itself, and computes what is derived. It does not look at
 * `defaults`. Call it again after a change. */
bool crn_schema_finish(crn_schema *schema, uint32_t depth_limit, cairn_error *error);
void crn_schema_free(crn_schema *schema);

/* Each returns an index or CRN_NONE. */
uint32_t crn_schema_find_type(const crn_schema *schema, crn_span name);
uint32_t crn_schema_find_enum(const crn_schema *schema, crn_span name);
uint32_t crn_type_find_field(const crn_type *type, crn_span name);

/* The facts about a root, a table or the like; an empty list if there are none. */
const crn_facts *crn_schema_facts(const crn_schema *schema, const char *sort, const char *name);
/* The same for adding to, which lasts until the next call. It copies the texts. NULL if out of memory, or if
 * the subject is new and there are CRN_MOST_SUBJECTS. */
crn_facts *crn_schema_add_subject(crn_schema *schema, const char *sort, const char *name);
/* Adds the facts of `from`'s subjects on which `schema` is silent. False if out of memory. */
bool crn_schema_adopt_subjects(crn_schema *schema, const crn_schema *from);

static inline bool crn_schema_has_instanced(const crn_schema *schema) {
    for (uint32_t i = 0; i < schema->type_count; i++)
        if (schema->types[i].flags & CRN_TYPE_INSTANCED)
            return true;
    return false;
}

/* Whether a type or an enum has the name. */
bool crn_schema_declares(const crn_schema *schema, crn_span name);

/* Whether an object of `type` may be the target of a ref to `target`, which may be CRN_NONE for any. */
bool crn_schema_is_a(const crn_schema *schema, uint32_t type, uint32_t target);

/* The bytes of a cell of a grid of `element`; package/image/cell_parts.h has their layout. */
static inline uint32_t crn_cell_size(const crn_schema *schema, const crn_shape *element) {
    return element->kind == CRN_STRUCT ? schema->types[element->detail].cell_size
                                       : element->packed_size + element->list_size;
}

/* A struct value starts with a bit per field, lowest first, in at least one byte. */
static inline size_t crn_mask_size(size_t field_count) {
    return field_count ? (field_count + 7) / 8 : 1;
}

static inline bool crn_is_signed(crn_kind kind) {
    return kind >= CRN_I8 && kind <= CRN_I64;
}

static inline bool crn_is_integer(crn_kind kind) {
    return kind >= CRN_I8 && kind <= CRN_U64;
}

static inline bool crn_is_float(crn_kind kind) {
    return kind == CRN_F32 || kind == CRN_F64;
}

static inline bool crn_is_stringlike(crn_kind kind) {
    return kind >= CRN_STRING && kind <= CRN_LINK;
}

static inline bool crn_is_reference(crn_kind kind) {
    return kind == CRN_REF || kind == CRN_WEAK;
}

static inline bool crn_is_sequence(crn_kind kind) {
    return kind >= CRN_ARRAY;
}

/* The width in a chunk of a bool, a number or a key (a palette index); 0 for other kinds. */
uint32_t crn_kind_size(crn_kind kind);
/* "i32", "list" and so on. */
const char *crn_kind_name(crn_kind kind);
/* Whether a bool or an integer kind holds `word`, which is sign-extended for a signed kind. */
bool crn_kind_holds(crn_kind kind, uint64_t word);

/* Spells a shape as text files do: `i32`, `State`, `Terrain as u8`, `ref Level`, `weak any`, `key breeds`,
 * `array 4 Point`, `list ref Item`, `map i32`, `grid Tile`. */
void crn_put_shape(crn_buffer *out, const crn_schema *schema, const crn_shape *shape);

#endif
