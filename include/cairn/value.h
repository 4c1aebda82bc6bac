/* Dynamic values, for state that has no C struct. Lists and tables are ordinary objects, so they may be
 * shared, cyclic and of any depth, and cairn_free, cairn_clone and cairn_compare work on them. */
#ifndef CAIRN_VALUE_H
#define CAIRN_VALUE_H

#include <cairn/root.h>

/* Some games have `#define boolean char`. */
#pragma push_macro("boolean")
#undef boolean

CAIRN_BEGIN_C

typedef enum cairn_value_kind {
    CAIRN_VALUE_NULL,
    CAIRN_VALUE_BOOL,
    CAIRN_VALUE_INTEGER,
    CAIRN_VALUE_FLOAT,
    CAIRN_VALUE_STRING,
    CAIRN_VALUE_BYTES,
    CAIRN_VALUE_LIST,
    CAIRN_VALUE_TABLE,
    CAIRN_VALUE_OBJECT /* a reference to a struct whose type is registered or reachable from a root's */
} cairn_value_kind;

typedef struct cairn_list cairn_list;
typedef struct cairn_table cairn_table;

/* All zero is null. A value owns its string or bytes: a block from the context's allocator with a NUL after
 * its `size` bytes. */
typedef struct cairn_value {
    cairn_value_kind kind;
    union {
        bool boolean;
        int64_t integer;
        double real;
        struct {
            char *data;
            size_t size;
        } text;
        cairn_list *list;
        cairn_table *table;
        struct {
            void *address;
            cairn_type type;
        } object;
    } as;
} cairn_value;

struct cairn_list {
    cairn_value *items;
    size_t count;
    size_t capacity;
};

typedef struct cairn_entry {
    cairn_value key;
    cairn_value value;
} cairn_entry;

/* Entries keep the order in which they were added. */
struct cairn_table {
    cairn_entry *entries;
    size_t count;
    size_t capacity;
    cairn_value tag; /* what kind of table this is, for a language binding; null otherwise */
};

/* These need no registration. A `cairn_value` can be a root: CAIRN_IN_PLACE(cairn_value, state). */
CAIRN_API void cairn_type_of_cairn_value(cairn_builder *cairn_b);
CAIRN_API void cairn_type_of_cairn_list(cairn_builder *cairn_b);
CAIRN_API void cairn_type_of_cairn_table(cairn_builder *cairn_b);

/* None of these allocates or fails. A string or bytes made here only borrows its text, so store it with one
 * of the functions below, which copy it. A NULL pointer gives null. Any thread. */
CAIRN_API cairn_value cairn_null_value(void);
CAIRN_API cairn_value cairn_bool_value(bool boolean);
CAIRN_API cairn_value cairn_integer_value(int64_t integer);
CAIRN_API cairn_value cairn_float_value(double real);
CAIRN_API cairn_value cairn_string_value(const char *text);
CAIRN_API cairn_value cairn_bytes_value(const void *bytes, size_t size);
CAIRN_API cairn_value cairn_list_value(cairn_list *list);
CAIRN_API cairn_value cairn_table_value(cairn_table *table);
CAIRN_API cairn_value cairn_object_value(cairn_type type, void *object);

/* Each returns an empty container that the game owns, and frees with cairn_free. */
CAIRN_API cairn_list *cairn_list_create(cairn_context *context, cairn_error *error);
CAIRN_API cairn_table *cairn_table_create(cairn_context *context, cairn_error *error);

/* Stores `value` in `place`, copying its text and freeing the text that was there. Lists, tables and objects
 * may be shared, so they are neither copied nor freed. */
CAIRN_API bool cairn_value_set(cairn_context *context, cairn_value *place, cairn_value value,
                               cairn_error *error);

/* These store values as cairn_value_set does, and may move the container's items or entries. cairn_table_set
 * replaces the value of an equal key; cairn_table_push does not search, so its key must be new. */
CAIRN_API bool cairn_list_push(cairn_context *context, cairn_list *list, cairn_value item,
                               cairn_error *error);
CAIRN_API bool cairn_table_push(cairn_context *context, cairn_table *table, cairn_value key,
                                cairn_value value, cairn_error *error);
CAIRN_API bool cairn_table_set(cairn_context *context, cairn_table *table, cairn_value key, cairn_value value,
                               cairn_error *error);

/* The value of a key, or NULL if `table` is NULL or lacks it. The search is linear. Keys are equal when they
 * have one kind and the same bits, text or address. */
CAIRN_API cairn_value *cairn_table_get(const cairn_table *table, cairn_value key);

/* Removes an entry, keeping the others in order and freeing only its text. Returns whether it was there. */
CAIRN_API bool cairn_table_remove(cairn_context *context, cairn_table *table, cairn_value key);

CAIRN_END_C

#pragma pop_macro("boolean")

#endif
