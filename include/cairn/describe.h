/* Describing a game's structs. The structs stay as they are.
 *
 *     CAIRN_TYPE(Creature, .defaults = &default_creature)
 *         CAIRN_PROP(hp, .was = "health")
 *         CAIRN_REF(level, Level)
 *         CAIRN_STB_ARRAY(items, CAIRN_OF_REF(Item))
 *     CAIRN_END
 *
 * Each block defines a function, so it goes at file scope in one C source file; CAIRN_DECLARE makes it known
 * to others. Blocks may mention each other in any order. A type's name must be one identifier, so give a
 * `struct monster` a typedef. A context runs each block once. A member of the wrong type does not compile.
 *
 * Every property macro takes trailing designated initializers from cairn_property_options. Define
 * CAIRN_STRICT_DESCRIPTIONS to make an option without its name an error. */
#ifndef CAIRN_DESCRIBE_H
#define CAIRN_DESCRIBE_H

#include <cairn/graph.h>
#include <cairn/table.h>
#include <cairn/value.h>

CAIRN_BEGIN_C

/* The struct that a property is in, and those around it, out to the object. */
typedef struct cairn_scope {
    const void *owner;
    const struct cairn_scope *outer;
} cairn_scope;

typedef struct cairn_extent cairn_extent; /* from CAIRN_MEMBER, CAIRN_CONSTANT or CAIRN_COMPUTED */
typedef struct cairn_tag cairn_tag;       /* from CAIRN_IS */
typedef struct cairn_migration cairn_migration;

typedef enum cairn_strings {
    CAIRN_STRINGS_OWNED,    /* each is a block of its own */
    CAIRN_STRINGS_BORROWED, /* literals: loaded ones belong to the context, and none is ever freed */
    CAIRN_STRINGS_MIXED     /* owned, except that the text of the default is the default's own pointer */
} cairn_strings;

typedef struct cairn_property_options {
    const char *name;    /* in files; default: the member's, with dots as underscores */
    const char *was;     /* former names, separated by spaces */
    bool follow_default; /* when a file omits it, take this build's default and not the file's */
    bool always;         /* write it even when it equals its default or archetype */
    bool required;       /* a pointer whose target is not saved, or not known, is an error and not NULL */
    bool owned;          /* a ref whose target the type's constructor makes */
    bool when_vacant;    /* saved in a vacant slot too */
    bool chunk;          /* write an array of scalars or structs packed, as tiles are */
    bool wide;           /* write an integer as 64 bits on every platform; for size_t and its like */
    cairn_strings strings;
    /* A union's arm exists only when its tag has one of some values, or when a callback says so. */
    const cairn_tag *tag;
    bool (*when)(const cairn_scope *scope);
    /* A list's allocated length: a load stores it in a member, or allocates by it if that is a property
     * too, or if it is constant or computed. */
    const cairn_extent *capacity;
    size_t reserve; /* the fewest elements that a load allocates */
    /* Magic values that a pointer may hold: CAIRN_SYMBOLS_OF(name). */
    void (*sentinels)(cairn_builder *builder);
    const cairn_allocator *allocator; /* for its strings and arrays; must outlive the context */
    uintptr_t reserved[4];
} cairn_property_options;

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define CAIRN_I_TYPE_OPTIONS(T) \
    const char *name; /* in files; default: the C name */ \
    const char *was;  /* former names, separated by spaces */ \
    uint32_t version; /* raise it when a meaning changes, and add a CAIRN_MIGRATION */ \
    /* The defaults: an instance, or a function that is run once on a zeroed one. What either points to must \
     * outlive the context. With neither, they are zero, or an embedded struct's own. */ \
    const T *defaults; \
    void (*init)(void *object); \
    /* Runs on each new zeroed object. The load keeps what it puts in skipped members and frees what it puts \
     * in described ones. `destruct` runs before Cairn frees an object, with its described members zeroed. \
     */ \
    bool (*construct)(void *object); \
    void (*destruct)(void *object); \
    const cairn_allocator *allocator; /* for objects of the type; must outlive the context */ \
    const cairn_extent *id;           /* CAIRN_MEMBER(m): a serial that the game keeps, unless it is 0 */ \
    /* For a base type: which type an object really is, or NULL if the game cannot tell. */ \
    cairn_type (*real_type)(const void *object); \
    /* For a pool's slots: in a vacant one, only `when_vacant` properties are saved or looked at. */ \
    bool (*vacant)(const void *object); \
    /* The table entry that a struct began as a copy of, or NULL. On a load it sees only the `always` \
     * properties. What a file omits comes from that entry. */ \
    const void *(*baseline)(const void *object); \
    /* Runs on each loaded object once all are complete. Return cairn_refuse(...) to undo the load. */ \
    bool (*validate)(const void *object, cairn_error *error); \
    /* Runs on each loaded object after the load has succeeded, with the load's `user`. */ \
    void (*post_load)(void *object, void *user); \
    uintptr_t reserved[4];
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct cairn_type_options {
    CAIRN_I_TYPE_OPTIONS(void)
} cairn_type_options;

typedef struct cairn_name_options {
    const char *name; /* in files; default: the C name */
    const char *was;
    uintptr_t reserved[2];
} cairn_name_options;

/* A codec stores a member as a plain value: an interned string as its text, an asset handle as its path. */
typedef enum cairn_plain_kind {
    CAIRN_PLAIN_STRING,
    CAIRN_PLAIN_BYTES,
    CAIRN_PLAIN_INTEGER,
    CAIRN_PLAIN_FLOAT
} cairn_plain_kind;

typedef struct cairn_plain {
    int64_t integer;
    double real;
    const char *text; /* NULL for a null string; it need not end in a NUL, but one given to `decode` does */
    size_t size;
} cairn_plain;

/* A member of all zero bytes is the null string or zero, and no callback sees it. Return cairn_refuse(...) to
 * fail. */
typedef struct cairn_codec {
    cairn_plain_kind kind;
    size_t size; /* of the member */
    /* The text must last until the next call. */
    bool (*encode)(void *user, const void *member, cairn_plain *plain, cairn_error *error);
    bool (*decode)(void *user, void *member, const cairn_plain *plain, cairn_error *error);
    void (*release)(void *user, void *member); /* optional: undoes `decode` */
    void *user;
    uintptr_t reserved[4];
} cairn_codec;

/* An adapter makes any container a list. All zero bytes must be an empty container. */
typedef struct cairn_adapter {
    size_t (*length)(void *user, const void *container);
    void *(*element)(void *user, const void *container, size_t index);
    /* Gives a zeroed container `length` elements, which must then stay where they are. */
    bool (*resize)(void *user, void *container, size_t length);
    void (*release)(void *user, void *container); /* the container's own memory, not what its elements own */
    void *user;
    uintptr_t reserved[4];
} cairn_adapter;

typedef enum cairn_grid_layout {
    CAIRN_GRID_FLAT,          /* T *, one block in rows */
    CAIRN_GRID_ROWS,          /* T **, a block for the row pointers and one for each row */
    CAIRN_GRID_ROWS_IN_BLOCK, /* T **, a block for the row pointers and one for all cells */
    CAIRN_GRID_SINGLE_BLOCK   /* T **, one block: the row pointers, then the cells */
} cairn_grid_layout;

CAIRN_END_C

#include <cairn/detail/builder.h>
#include <cairn/detail/table_builder.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, members and designators */

/* ---- Blocks. CAIRN_END closes each. ---- */

/* CAIRN_TYPE(T, type options...) */
#define CAIRN_TYPE(...) CAIRN_I_TYPE(__VA_ARGS__, )
/* CAIRN_ENUM_TYPE(E, .name = ...) and CAIRN_FLAGS_TYPE list CAIRN_NAME(constant, name options...) lines. A
 * flag's constant is its mask. E is only a name: it need not be a C type. */
#define CAIRN_ENUM_TYPE(...) CAIRN_I_NAMES(CAIRN_I_ENUM_NAMES, __VA_ARGS__, )
#define CAIRN_FLAGS_TYPE(...) CAIRN_I_NAMES(CAIRN_I_FLAG_NAMES, __VA_ARGS__, )
#define CAIRN_NAME(...) CAIRN_I_NAME(#__VA_ARGS__, __VA_ARGS__, )
/* CAIRN_SYMBOLS(name, pointer type) lists CAIRN_ADDRESS(pointer, name options...) lines: the functions,
 * globals or magic values that a pointer may hold. `&thing` is called "thing". */
#define CAIRN_SYMBOLS(name, P) CAIRN_I_SYMBOLS(name, P)
#define CAIRN_ADDRESS(...) CAIRN_I_ADDRESS(#__VA_ARGS__, __VA_ARGS__, )
#define CAIRN_SYMBOLS_OF(name) cairn_names_of_##name
#define CAIRN_END CAIRN_I_END

/* ---- Whole declarations, at file scope. ---- */

/* A symbol list goes before its first use; in other source files, declare it. Tables are in table.h. */
#define CAIRN_DECLARE_SYMBOLS(name, P) CAIRN_I_DECLARE_NAMES(name, P)

/* CAIRN_GLOBAL(variable, element, property options...) describes a variable of any shape, even a static one,
 * for CAIRN_GLOBAL_ROOT. It is saved as an object with the one property `value`. */
#define CAIRN_GLOBAL(variable, ...) CAIRN_I_GLOBAL(variable, __VA_ARGS__, )

/* ---- Elements: what a member, or each element of a container, is. They nest up to six deep. ---- */

/* A bool, integer, float, double, `char *`, or `char[N]` that holds terminated text. */
#define CAIRN_OF_VALUE CAIRN_I_LEAF(CAIRN_I_VALUE, 0)
/* An enum or flag word, in an integer of any width. */
#define CAIRN_OF_ENUM(E) CAIRN_I_LEAF(CAIRN_I_ENUM, cairn_names_of_##E)
/* An array of bytes, all of which count. */
#define CAIRN_OF_BYTES CAIRN_I_LEAF(CAIRN_I_BYTES, 0)
/* An array of bytes in which bit n % 8 of byte n / 8 is the flag that the enum E numbers n. */
#define CAIRN_OF_BITSET(E) CAIRN_I_LEAF(CAIRN_I_BITSET, cairn_names_of_##E)
#define CAIRN_OF_STRUCT(T) CAIRN_I_LEAF(CAIRN_I_STRUCT, T)
/* A `T *` or `void *` that is followed. It may point at an object, or into one. */
#define CAIRN_OF_REF(T) CAIRN_I_LEAF(CAIRN_I_POINTER, T, CAIRN_I_FORM_REF)
/* One that is never dereferenced, and is saved as null if its target is not saved. */
#define CAIRN_OF_WEAK(T) CAIRN_I_LEAF(CAIRN_I_POINTER, T, CAIRN_I_FORM_WEAK)
/* A weak pointer to a number that is part of something saved. */
#define CAIRN_OF_INNER CAIRN_I_LEAF(CAIRN_I_INNER, 0)
/* A pointer to something in a symbol list; saved by name. For a row of a table, see table.h. */
#define CAIRN_OF_SYMBOL(symbols) CAIRN_I_LEAF(CAIRN_I_SYMBOL, symbols)
/* A `cairn_type`, a `cairn_link` and a `cairn_value`. */
#define CAIRN_OF_TYPE_REF CAIRN_I_LEAF(CAIRN_I_EXACT, cairn_type, CAIRN_I_FORM_TYPE)
#define CAIRN_OF_LINK CAIRN_I_LEAF(CAIRN_I_EXACT, cairn_link, CAIRN_I_FORM_LINK)
#define CAIRN_OF_DYNAMIC CAIRN_I_LEAF(CAIRN_I_DYNAMIC, cairn_value, CAIRN_I_FORM_DYNAMIC)
/* `codec` is a `const cairn_codec *` that outlives the context. */
#define CAIRN_OF_CODEC(codec) CAIRN_I_LEAF(CAIRN_I_CODEC, codec)

/* A fixed array; one indexed by the enum E and saved by name; a two-dimensional one saved as a chunk. */
#define CAIRN_OF_ARRAY(element) CAIRN_I_NEST(CAIRN_I_ARRAY, CAIRN_I_FIRST, element, CAIRN_I_FORM_ARRAY)
#define CAIRN_OF_ENUM_ARRAY(E, element) \
    CAIRN_I_NEST(CAIRN_I_ENUM_ARRAY, CAIRN_I_FIRST, element, cairn_names_of_##E)
#define CAIRN_OF_TILES(element) CAIRN_I_NEST(CAIRN_I_TILES, CAIRN_I_FIRST_CELL, element, 0)
/* A pointer to `length` elements, or a fixed array of which that many are used. */
#define CAIRN_OF_LIST(length, element) CAIRN_I_NEST(CAIRN_I_LIST, CAIRN_I_FIRST, element, length)
/* A `T *` grid, and a `T **` one with a cairn_grid_layout. Both are saved as chunks. */
#define CAIRN_OF_GRID(width, height, element) \
    CAIRN_I_NEST(CAIRN_I_GRID, CAIRN_I_FIRST, element, width, height)
#define CAIRN_OF_ROWS(layout, width, height, element) \
    CAIRN_I_NEST(CAIRN_I_ROWS, CAIRN_I_FIRST_CELL, element, layout, width, height)
/* Containers of stb_ds, built by the copy of it that this source file sees. A map's entries have the members
 * `key` and `value`; the STRUCT forms are for entries of a described type T, whose key comes first. */
#define CAIRN_OF_STB_ARRAY(element) \
    CAIRN_I_NEST(CAIRN_I_STB, CAIRN_I_FIRST, element, CAIRN_I_FORM_STB_ARRAY, 0)
#define CAIRN_OF_STB_STRUCT_MAP(T) \
    CAIRN_I_NEST(CAIRN_I_STB, CAIRN_I_FIRST, CAIRN_OF_STRUCT(T), CAIRN_I_FORM_STB_MAP, sizeof(((T *)0)->key))
#define CAIRN_OF_STB_STRING_STRUCT_MAP(T) \
    CAIRN_I_NEST(CAIRN_I_STB, CAIRN_I_FIRST, CAIRN_OF_STRUCT(T), CAIRN_I_FORM_STB_STRING_MAP, sizeof(char *))

/* In a block, in place of any callback but `post_load`: a function with one more parameter at its end, the
 * `void *user` of the context's options. */
#define CAIRN_WITH_USER(function) CAIRN_I_WITH_USER(function)

/* ---- Lengths ---- */

#define CAIRN_MEMBER(member) CAIRN_I_EXTENT_OF_MEMBER(member)
#define CAIRN_CONSTANT(number) cairn_i_extent(cairn_b, 0, CAIRN_I_FORM_NONE, 0, number, NULL)
/* `size_t function(const cairn_scope *)`. A load asks it once everything is in place. If a list then turns
 * out to be short, the load starts again and gives it more elements, with their defaults. */
#define CAIRN_COMPUTED(function) cairn_i_extent(cairn_b, 0, CAIRN_I_FORM_NONE, 0, 0, function)

/* For `.tag`: the member, which may be a bitfield, has one of these values. */
#define CAIRN_IS(member, ...) CAIRN_I_IS(member, __VA_ARGS__)
/* For `.tag`: it has any value that selects no other arm over the same bytes. */
#define CAIRN_OTHERWISE(member) cairn_i_tag(cairn_b, CAIRN_I_PROBE(member), NULL, 0)

/* ---- Properties ---- */

/* CAIRN_FIELD(member, element, options...) is the general form; those below abbreviate it. */
#define CAIRN_FIELD(member, ...) CAIRN_I_FIELD(member, __VA_ARGS__, )

#define CAIRN_PROP(...) CAIRN_I_PLAIN(CAIRN_OF_VALUE, __VA_ARGS__, )
#define CAIRN_BYTES(...) CAIRN_I_PLAIN(CAIRN_OF_BYTES, __VA_ARGS__, )
#define CAIRN_INNER(...) CAIRN_I_PLAIN(CAIRN_OF_INNER, __VA_ARGS__, )
#define CAIRN_TYPE_REF(...) CAIRN_I_PLAIN(CAIRN_OF_TYPE_REF, __VA_ARGS__, )
#define CAIRN_LINK(...) CAIRN_I_PLAIN(CAIRN_OF_LINK, __VA_ARGS__, )
#define CAIRN_DYNAMIC(...) CAIRN_I_PLAIN(CAIRN_OF_DYNAMIC, __VA_ARGS__, )
#define CAIRN_ENUM(member, ...) CAIRN_I_NAMED(member, __VA_ARGS__, )
#define CAIRN_FLAGS(member, ...) CAIRN_I_NAMED(member, __VA_ARGS__, )
#define CAIRN_BITSET(member, ...) CAIRN_I_WITH(CAIRN_OF_BITSET, member, __VA_ARGS__, )
#define CAIRN_STRUCT(member, ...) CAIRN_I_WITH(CAIRN_OF_STRUCT, member, __VA_ARGS__, )
#define CAIRN_REF(member, ...) CAIRN_I_WITH(CAIRN_OF_REF, member, __VA_ARGS__, )
#define CAIRN_WEAK(member, ...) CAIRN_I_WITH(CAIRN_OF_WEAK, member, __VA_ARGS__, )
#define CAIRN_SYMBOL(member, ...) CAIRN_I_WITH(CAIRN_OF_SYMBOL, member, __VA_ARGS__, )
#define CAIRN_CODEC(member, ...) CAIRN_I_WITH(CAIRN_OF_CODEC, member, __VA_ARGS__, )
#define CAIRN_ARRAY(member, ...) CAIRN_I_WITH(CAIRN_OF_ARRAY, member, __VA_ARGS__, )
#define CAIRN_TILES(member, ...) CAIRN_I_WITH(CAIRN_OF_TILES, member, __VA_ARGS__, )
#define CAIRN_STB_ARRAY(member, ...) CAIRN_I_WITH(CAIRN_OF_STB_ARRAY, member, __VA_ARGS__, )
/* (member, E, element) */
#define CAIRN_ENUM_ARRAY(member, E, ...) CAIRN_I_WITH_2(CAIRN_OF_ENUM_ARRAY, member, E, __VA_ARGS__, )
/* (member, count member, element) and (member, width member, height member, element) */
#define CAIRN_LIST(member, count, ...) \
    CAIRN_I_WITH_2(CAIRN_OF_LIST, member, CAIRN_MEMBER(count), __VA_ARGS__, )
#define CAIRN_GRID(member, width, height, ...) \
    CAIRN_I_WITH_3(CAIRN_OF_GRID, member, CAIRN_MEMBER(width), CAIRN_MEMBER(height), __VA_ARGS__, )

/* Bitfields: (member) and (member, E). */
#define CAIRN_BITS(...) CAIRN_I_BITS(NULL, __VA_ARGS__, )
#define CAIRN_ENUM_BITS(member, ...) CAIRN_I_ENUM_BITS(member, __VA_ARGS__, )

/* An `hm` map, (member, key element, value element), and an `sh` map, (member, value element). */
#define CAIRN_STB_MAP(member, key, ...) CAIRN_I_MAP(CAIRN_I_FORM_STB_MAP, member, key, __VA_ARGS__, )
#define CAIRN_STB_STRING_MAP(member, ...) CAIRN_I_STRING_MAP(member, __VA_ARGS__, )

/* (member, const cairn_adapter *, C type of an element, element) */
#define CAIRN_ADAPTER(member, adapter, C, ...) CAIRN_I_ADAPTER(member, adapter, C, __VA_ARGS__, )

/* Storage after the struct: (flexible array member, length, element), or (name, length) for bytes that have
 * no member. Such a type can only be a separately allocated object. */
#define CAIRN_TRAILING(member, length, ...) CAIRN_I_TRAILING(member, length, __VA_ARGS__, )
#define CAIRN_TRAILING_BYTES(name, ...) CAIRN_I_TRAILING_BYTES(name, __VA_ARGS__, )

/* (first member, B): this type extends B, so a ref to a B may point at one. */
#define CAIRN_BASE(member, ...) CAIRN_I_BASE(member, __VA_ARGS__, )
/* In a base type: a type that its `real_type` may return. cairn_register does as well. */
#define CAIRN_SUBTYPE(T) CAIRN_I_SUBTYPE(T)

/* Members that are not saved. A load in place leaves them alone, and a new object has their defaults. */
#define CAIRN_SKIP(member) \
    cairn_i_skip(cairn_b, #member, offsetof(cairn_owner, member), sizeof(cairn_self->member), \
                 CAIRN_I_ALIGNMENT(cairn_self->member));
#define CAIRN_SKIP_BITS(member) cairn_i_skip_bits(cairn_b, #member, CAIRN_I_PROBE(member));

/* Former properties, separated by spaces, to drop from old files and not keep as unknown data. */
#define CAIRN_RETIRED(names) cairn_i_retire(cairn_b, names);

/* `bool function(cairn_migration *, cairn_error *)` takes a struct from `version` to the next. The type's
 * `.version`, which starts at 0, must be higher than `version`. */
#define CAIRN_MIGRATION(version, function) cairn_i_migration(cairn_b, version, function);

/* ---- Decisions, which cairn-describe replaces with the macros above. See generator.md. ---- */

/* (C type, element, options...) and (C type): for each member of that type that no block lists. */
#define CAIRN_EVERY(...) CAIRN_I_FOR_GENERATOR("CAIRN_EVERY")
#define CAIRN_SKIP_EVERY(...) CAIRN_I_FOR_GENERATOR("CAIRN_SKIP_EVERY")
/* In a block, for all that it does not list. */
#define CAIRN_REST CAIRN_I_FOR_GENERATOR("CAIRN_REST")
#define CAIRN_SKIP_REST CAIRN_I_FOR_GENERATOR("CAIRN_SKIP_REST")
#define CAIRN_REST_NAMED(prefix) CAIRN_I_FOR_GENERATOR("CAIRN_REST_NAMED")
/* (function, variables...): describes them, and defines `cairn_root function(void)` for them all. */
#define CAIRN_GLOBALS(...) CAIRN_I_FOR_GENERATOR("CAIRN_GLOBALS")
/* (types...) that another file describes. */
#define CAIRN_ELSEWHERE(...) CAIRN_I_FOR_GENERATOR("CAIRN_ELSEWHERE")

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
