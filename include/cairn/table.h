/* A game's data tables, whatever they index, and arrays that a map loader owns. It comes with describe.h.
 *
 *     CAIRN_TABLE(breeds, Breed, breeds, breed_count, name)
 *
 *     CAIRN_TYPE(Journal)
 *         CAIRN_KEY(nemesis, breeds)                     a pointer to a row
 *         CAIRN_INDEX(quarry, breeds)                    an integer that is a row's position
 *         CAIRN_ARRAY_BY(kills, breeds, CAIRN_OF_VALUE)  an element for each row
 *         CAIRN_TABLE_STATE(lore, breeds, Breed)         the members of each row that change in play
 *     CAIRN_END
 *
 * All four are saved by the rows' keys, so rows may be added, removed, renamed and reordered. */
#ifndef CAIRN_TABLE_H
#define CAIRN_TABLE_H

#include <cairn/root.h>

CAIRN_BEGIN_C

#define CAIRN_TABLE_KEY_SIZE 256

typedef struct cairn_rename {
    const char *was;
    const char *now;
} cairn_rename;

/* A former key counts only while no row has it as its own. */
typedef struct cairn_table_options {
    /* CAIRN_RENAMED({"shrine", "altar"}, ...): former keys, each with the key that replaced it. */
    const cairn_rename *renamed;
    /* For former keys that the data itself lists: a row's first for 0, its second for 1, and then NULL. */
    const char *(*former_key)(const void *row, size_t index);
    uintptr_t reserved[8];
} cairn_table_options;

/* Remembers, as they are now, the state of every table and every existing array that `roots` hold. Call it
 * when the game's data or a map has been loaded, before play changes anything. Saves then hold only what
 * differs, and can be loaded only after the same call. It replaces what was remembered of those tables and
 * arrays, and of no others. */
CAIRN_API bool cairn_set_baseline(cairn_context *context, cairn_root roots, cairn_error *error);

/* Frees what was remembered for `roots`, as before their map is unloaded. */
CAIRN_API bool cairn_forget_baseline(cairn_context *context, cairn_root roots, cairn_error *error);

CAIRN_END_C

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, members and designators */

/* ---- Tables, at file scope and before their first use. ----
 *
 * `rows`, `count` and `first` are evaluated at each save and load. Each row has a key of its own, and one
 * whose key is NULL or empty is unused. The first four take trailing cairn_table_options. */

/* (name, T, rows, count, member): an array of T whose key is a string member. */
#define CAIRN_TABLE(name, T, rows, count, ...) CAIRN_I_TABLE(name, T, rows, count, __VA_ARGS__, )
/* (name, T, rows, count, key): the same, where the key is an expression of `const T *row`. */
#define CAIRN_TABLE_BY(name, T, rows, count, ...) CAIRN_I_TABLE_BY(name, T, rows, count, __VA_ARGS__, )
/* (name, T, first, next member, key): a list or a ring, with a key as above. */
#define CAIRN_LINKED_TABLE(name, T, first, next, ...) \
    CAIRN_I_LINKED_TABLE(name, T, first, next, __VA_ARGS__, )
/* (name, T, next, key): any other. `const void *next(const void *row)` gives the first row for NULL and NULL
 * after the last. `const char *key(const void *row, char *scratch)` may build a key in CAIRN_TABLE_KEY_SIZE
 * bytes. */
#define CAIRN_CUSTOM_TABLE(name, T, next, ...) CAIRN_I_CUSTOM_TABLE(name, T, next, __VA_ARGS__, )
/* An array with an element for each row of the table `leader`, whose keys it shares. */
#define CAIRN_PARALLEL_TABLE(name, T, rows, leader) CAIRN_I_PARALLEL_TABLE(name, T, rows, leader)
/* An array that the enum E indexes. The enum's names are its keys, and their former names its former keys. */
#define CAIRN_ENUM_TABLE(name, T, rows, count, E) CAIRN_I_ENUM_TABLE(name, T, rows, count, E)
/* An array whose rows have nothing to go by but their positions. */
#define CAIRN_NAMELESS_TABLE(name, T, rows, count) CAIRN_I_NAMELESS_TABLE(name, T, rows, count)

/* For a table that another source file has. */
#define CAIRN_DECLARE_TABLE(name, T) CAIRN_I_DECLARE_NAMES(name, const T *)

/* A key made of several members, as by printf. It has room for CAIRN_TABLE_KEY_SIZE bytes. */
#define CAIRN_KEY_FORMAT(...) cairn_i_format_key(cairn_scratch, __VA_ARGS__)
#define CAIRN_RENAMED(...) ((const cairn_rename[]){__VA_ARGS__, {NULL, NULL}})

/* ---- Elements. `names` is a table or an enum. ---- */

/* A pointer to a row. */
#define CAIRN_OF_KEY(table) CAIRN_I_LEAF(CAIRN_I_KEY, table)
/* An integer that is a row's position, where the first row has `first`. A value that is no row's, such as
 * -1, is kept as it is. */
#define CAIRN_OF_INDEX(table) CAIRN_OF_INDEX_FROM(table, 0)
#define CAIRN_OF_INDEX_FROM(table, first) CAIRN_I_LEAF(CAIRN_I_INDEX, cairn_names_of_##table, first)
/* A fixed array with an element for each row or enum value, or a pointer to as many as there are. */
#define CAIRN_OF_ARRAY_BY(names, element) \
    CAIRN_I_NEST(CAIRN_I_ARRAY_BY, CAIRN_I_FIRST, element, cairn_names_of_##names)
/* The same for a list with a length of its own, an stb_ds array or an existing array. */
#define CAIRN_OF_BY_NAME(names, sequence) \
    CAIRN_I_NEST(CAIRN_I_BY_NAME, CAIRN_I_ITSELF, sequence, cairn_names_of_##names)
/* An array of integers, or a pointer to as many as it takes, with a bit for each row or enum value. The
 * lowest bit of the first integer stands for the position or value `first`. */
#define CAIRN_OF_BITSET_BY(names, first) CAIRN_I_LEAF(CAIRN_I_BITSET_BY, cairn_names_of_##names, first)
/* A list, an array or a grid that the game has made before the load, in a struct that is loaded in place.
 * Its address, its length and the skipped members of its elements are left alone, and it is never freed. */
#define CAIRN_OF_EXISTING(sequence) CAIRN_I_NEST(CAIRN_I_EXISTING, CAIRN_I_ITSELF, sequence, 0)

/* ---- Properties ---- */

#define CAIRN_KEY(member, ...) CAIRN_I_WITH(CAIRN_OF_KEY, member, __VA_ARGS__, )
#define CAIRN_INDEX(member, ...) CAIRN_I_WITH(CAIRN_OF_INDEX, member, __VA_ARGS__, )
#define CAIRN_INDEX_BITS(member, ...) CAIRN_I_ENUM_BITS(member, __VA_ARGS__, )
/* (member, names, element) and (member, names, first) */
#define CAIRN_ARRAY_BY(member, names, ...) CAIRN_I_WITH_2(CAIRN_OF_ARRAY_BY, member, names, __VA_ARGS__, )
#define CAIRN_BITSET_BY(member, names, ...) CAIRN_I_WITH_2(CAIRN_OF_BITSET_BY, member, names, __VA_ARGS__, )
/* (member, count member, element) */
#define CAIRN_EXISTING(member, count, ...) \
    CAIRN_I_WITH_2(CAIRN_I_OF_EXISTING_LIST, member, CAIRN_MEMBER(count), __VA_ARGS__, )

/* (name, table, T): the members that T describes, in each row of a table, loaded in place. It belongs to no
 * member, so put it in the type of a root. */
#define CAIRN_TABLE_STATE(name, table, ...) CAIRN_I_TABLE_STATE(name, table, __VA_ARGS__, )

/* (table, generate) or (table, generate, undo), in the type of a root: the table is made from values in the
 * save. A load calls `bool generate(const void *object, cairn_error *)` with the new state in the roots,
 * before any key of that table is looked up. If the load then fails, it calls `void undo(void)`, or else
 * `generate` again with the old object, if there is one. */
#define CAIRN_GENERATES(table, ...) CAIRN_I_GENERATES(table, __VA_ARGS__, NULL, )

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
