/* Dynamic values, for state that has no C struct. Lists and tables are ordinary objects, so they may be
 * shared, cyclic and of any depth, and cairn_free, cairn_clone and cairn_compare work on them. */
#ifndef CAIRN_VALUE_H
#define CAIRN_VALUE_H

#include <cairn/root.h>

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

CAIRN_END_C

#endif
