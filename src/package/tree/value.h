/* One value as a tree. A tree is one of two things:
 *
 *   a difference   what a record holds. It lists what differs from a baseline; NULL is "no difference".
 *   a full value   needs no baseline, and is never NULL. What it does not list is its `rest`, or else zero.
 *
 * Both are sparse, so a huge fixed array costs only what it lists; baseline.h turns each into the other. A
 * tree does not know its shape, shares parts with other trees, and borrows its texts and cells from the bytes
 * that it was decoded from. To edit one, copy the nodes on the way down with crn_value_copy. */
#ifndef CRN_TREE_VALUE_H
#define CRN_TREE_VALUE_H

#include "package/image/package.h"

typedef struct crn_value crn_value;

typedef enum crn_form {
    CRN_FORM_DIRECT,    /* a leaf, a struct, an array, a map; or a list or grid that is null */
    CRN_FORM_FILLED,    /* a list that lists every element, or a grid */
    CRN_FORM_PATCH,     /* a list that lists some elements of its baseline's */
    CRN_FORM_INHERITED, /* not in the file: it comes from an imported archetype, or from the game */
    CRN_FORM_SEALED     /* still bytes; only for those who ask for it, through crn_references */
} crn_form;

/* A field, an element or a cell by `index`, in rising order; or a map's element by `name`, in any order. */
typedef struct crn_item {
    uint32_t index;
    crn_span name;
    const crn_value *value;
} crn_item;

/* A whole list, an array or a struct that has not been decoded. */
typedef struct crn_seal {
    crn_span bytes;
    const crn_shape *shape;
    const struct crn_references *references;
    uint32_t count;            /* of the elements in the bytes */
    const crn_value *baseline; /* NULL in a difference */
} crn_seal;

struct crn_value {
    crn_form form;
    uint32_t count;
    crn_item *items; /* in a grid, what its cells do not hold */
    const crn_value *rest;
    const crn_cells *cells;
    const crn_seal *seal;
    /* A bool or a number is `word`, a string is `text`, and a reference is `ref`; only a dynamic value has a
     * `kind`. An import goes by its name, in `text`, so that it can move to another package. */
    crn_dynamic leaf;
};

#define CRN_NO_NAME ((crn_span){NULL, 0})

/* Zero of any shape, and the one value of CRN_FORM_INHERITED. */
extern const crn_value crn_zero;
extern const crn_value crn_inherited;

/* Where the trees of one schema live. The first failure sticks in `error`, after which the functions that
 * return a const tree give a harmless one, so check crn_model_ok before using a result. */
typedef struct crn_model {
    const crn_host *host;
    const crn_schema *schema;
    cairn_error *error;
    crn_arena arena;
    uint64_t spent; /* since the last reset; held under limits.memory_bytes */
    crn_arena lasting;
    const crn_value **defaults; /* by type, decoded on first use */
} crn_model;

crn_model crn_model_of(const crn_host *host, const crn_schema *schema, cairn_error *error);
/* Drops every tree but the defaults. Call it between records. */
void crn_model_reset(crn_model *model);
void crn_model_free(crn_model *model);

/* Sets the present trees aside, so that resets spare them, until the rewind, which drops all newer ones. */
typedef struct crn_mark {
    crn_arena arena;
    uint64_t spent;
} crn_mark;

crn_mark crn_model_mark(crn_model *model);
void crn_model_rewind(crn_model *model, crn_mark mark);

static inline bool crn_model_ok(const crn_model *model) {
    return model->error->code == CAIRN_OK;
}

/* Counts memory, or work that a small file could ask a lot of, against the limit. */
bool crn_model_spend(crn_model *model, uint64_t bytes);
/* Zeroed, or NULL after a failure. */
void *crn_model_array(crn_model *model, uint64_t count, size_t size);
/* A copy that lasts as the trees do. Null stays null. */
crn_span crn_model_text(crn_model *model, crn_span text);

static inline crn_shape crn_struct_shape(uint32_t type) {
    return (crn_shape){.kind = CRN_STRUCT, .detail = type};
}

static inline bool crn_is_leaf(const crn_shape *shape) {
    return shape->kind < CRN_STRUCT;
}

static inline bool crn_has_names(const crn_shape *shape) {
    return crn_is_integer(shape->kind) && shape->detail != CRN_NONE;
}

static inline const crn_shape *crn_child_shape(const crn_schema *schema, const crn_shape *shape,
                                               uint32_t index) {
    return shape->kind == CRN_STRUCT ? schema->types[shape->detail].fields[index].shape : shape->element;
}

static inline bool crn_is_arm(const crn_schema *schema, const crn_shape *shape, uint32_t index) {
    return shape->kind == CRN_STRUCT &&
           schema->types[shape->detail].fields[index].flags & CRN_FIELD_CONDITIONAL;
}

/* These two give NULL after a failure. A new value has no items, and room for `room`. */
crn_value *crn_value_new(crn_model *model, crn_form form, uint64_t room);
/* The node alone, with room for `more` items. A copy of crn_inherited lists nothing and inherits the rest. */
crn_value *crn_value_copy(crn_model *model, const crn_shape *shape, const crn_value *value, uint32_t more);

const crn_value *crn_leaf_new(crn_model *model, crn_dynamic leaf);
const crn_value *crn_sealed_new(crn_model *model, crn_seal seal);

static inline bool crn_is_sealed(const crn_value *value) {
    return value && value->form == CRN_FORM_SEALED;
}

/* Appends an item to a value that has room for it, unless `child` is NULL. */
static inline void crn_value_add(crn_value *value, uint32_t index, crn_span name, const crn_value *child) {
    if (child)
        value->items[value->count++] = (crn_item){index, name, child};
}

/* Replaces, inserts (there must be room), or with a NULL value removes. A name that is not null is a map's.
 */
void crn_value_put(crn_value *value, crn_item item);

/* The listed child, or NULL. `value` may be NULL. */
const crn_value *crn_value_at(const crn_value *value, uint32_t index);
const crn_value *crn_value_named(const crn_value *value, crn_span name);

/* Whether a difference patches a list anywhere, which is the one way that it can fail to apply. */
bool crn_holds_patch(const crn_value *value);

/* The children of up to three values of one shape, side by side; NULL where a value does not list one. */
typedef struct crn_row {
    uint32_t index;
    crn_span name;
    const crn_value *values[3];
} crn_row;

typedef struct crn_rows {
    const crn_row *begin;
    const crn_row *end;
} crn_rows;

/* A row for each child that any value lists, and for each index below `dense`. Any value may be NULL. */
crn_rows crn_align(crn_model *model, const crn_shape *shape, uint32_t dense, const crn_value *first,
                   const crn_value *second, const crn_value *third);

static inline size_t crn_row_count(crn_rows rows) {
    return rows.begin ? (size_t)(rows.end - rows.begin) : 0;
}

/* The step that leads to a child; `value` is the parent, for a grid's width. */
void crn_put_child_step(crn_buffer *out, const crn_schema *schema, const crn_shape *shape,
                        const crn_value *value, uint32_t index, crn_span name);
/* Puts that step before the path of the model's error. */
void crn_error_in_child(crn_model *model, const crn_shape *shape, const crn_value *value, uint32_t index,
                        crn_span name);

#endif
