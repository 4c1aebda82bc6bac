/* Describing types with function calls, and values that cannot be treated as bytes. <cairn/cairn.hpp> is
 * written on this alone, and a binding for another language can be.
 *
 * Cairn copies the described numbers and plain pointers of a class. It touches a *managed* value, which is a
 * string, a container or a smart pointer, only through the callbacks here.
 *
 * The structs of callbacks must outlive the context. A callback that takes an error returns false or NULL
 * when it fails: with cairn_refuse, or with the error untouched if memory ran out. No callback may unwind. */
#ifndef CAIRN_EXTEND_H
#define CAIRN_EXTEND_H

#include <cairn/describe.h>

CAIRN_BEGIN_C

/* ---- Values ---- */

/* Makes `pointer`, which is empty, share what `share` owns and point at `target`. What a share is, the
 * callbacks agree among themselves. */
typedef void (*cairn_join)(void *pointer, const void *share, void *target);

typedef struct cairn_lifetime {
    size_t alignment;
    bool (*construct)(void *memory, cairn_error *error); /* NULL if there is no default value */
    void (*destroy)(void *value);
    /* Of a managed value or a choice. What either owns on the heap stays where it is. NULL if that cannot be
     * promised: the value cannot then be a part of what is loaded in place. */
    void (*swap)(void *first, void *second);
    /* Of a class whose objects can be made. */
    void *(*create)(cairn_error *error);
    void (*dispose)(void *object);
    /* Creates one whose first shared owner is `pointer`, which `join` points `offset` bytes into it. */
    void *(*create_shared)(cairn_join join, void *pointer, size_t offset, cairn_error *error);
    uintptr_t reserved[4];
} cairn_lifetime;

typedef struct cairn_text_access {
    const char *(*read)(const void *value, size_t *size);
    bool (*assign)(void *value, const char *text, size_t size, cairn_error *error);
    uintptr_t reserved[4];
} cairn_text_access;

typedef enum cairn_insertion {
    CAIRN_INSERTED,
    CAIRN_INSERTION_FAILED, /* as any callback fails */
    CAIRN_KEY_REPEATED
} cairn_insertion;

typedef struct cairn_container_access {
    size_t (*length)(const void *container);
    /* One of these three: the start of an array, one element, or the address of each. */
    void *(*data)(const void *container);
    void *(*element)(const void *container, size_t index);
    void (*list)(const void *container, void **elements);
    /* Replaces the elements with `length` default ones. A container that has `stage` is only ever given 0. */
    bool (*reset)(void *container, size_t length, cairn_error *error);
    /* For a container that must see its elements complete, as a map must; it has `list`. `stage` makes
     * default elements and returns what holds them. `insert` puts them in the container, where those that can
     * be pointed at keep their addresses. `discard` always follows. */
    void *(*stage)(size_t length, void **elements, cairn_error *error);
    cairn_insertion (*insert)(void *container, void *staged, cairn_error *error);
    void (*discard)(void *staged);
    size_t most;          /* elements; 0 for no limit */
    bool is_unordered;    /* saved in the order of its elements' values */
    bool has_unique_keys; /* `insert` refuses a repeated key, so a save refuses to write one */
    uintptr_t reserved[4];
} cairn_container_access;

/* A sole owner has `adopt`, a shared one has `join` and `lend`, and a weak one has `join` alone. */
typedef struct cairn_pointer_access {
    void *(*target)(const void *pointer);
    void (*reset)(void *pointer);
    void (*adopt)(void *pointer, void *target);
    cairn_join join;
    void (*lend)(const void *pointer, cairn_join join, void *other, void *target);
    size_t (*owner_count)(const void *pointer); /* with `lend` */
    bool is_plain; /* a sole owner with no destructor: the class that holds it deletes its target */
    uintptr_t reserved[4];
} cairn_pointer_access;

/* ---- Classes. Each call is for a cairn_type's function, and a failure is reported when the type is used. */

typedef struct cairn_class_layout {
    const char *name; /* qualifiers are dropped, and what cannot be in an identifier becomes an underscore */
    size_t size;
    const cairn_lifetime *lifetime;
    bool has_hidden_pointer; /* at its start, to its virtual functions */
    /* Each property is a container of at most one element over the whole value, and filling one empties the
     * others. Files call each after the type of its element. */
    bool is_choice;
    uintptr_t reserved[4];
} cairn_class_layout;

/* Returns `size` zeroed bytes, for cairn_add_value to find a bitfield in, or NULL if the function should
 * stop. */
CAIRN_API void *cairn_begin_class(cairn_builder *builder, const cairn_class_layout *layout);
/* Comes before the properties. The lifetime takes the place of the options for defaults and allocation. */
CAIRN_API void cairn_set_class_options(cairn_builder *builder, const cairn_type_options *options);

typedef enum cairn_value_form {
    CAIRN_FORM_BOOL,
    CAIRN_FORM_SIGNED,
    CAIRN_FORM_UNSIGNED,
    CAIRN_FORM_FLOAT,
    CAIRN_FORM_CHARACTERS, /* terminated, in place */
    CAIRN_FORM_C_STRING,
    CAIRN_FORM_LINK,
    CAIRN_FORM_CODEC,
    CAIRN_FORM_STRUCT,
    CAIRN_FORM_OBSERVER, /* a plain weak pointer: to a `type`, or else to a number of `count` bytes */
    CAIRN_FORM_KEY,      /* a plain pointer to a row of `names` */
    CAIRN_FORM_ARRAY,    /* these three are followed by their element */
    CAIRN_FORM_TILES,    /* `count` wide */
    CAIRN_FORM_CONTAINER,
    CAIRN_FORM_TEXT,
    CAIRN_FORM_POINTER
} cairn_value_form;

typedef struct cairn_value_layout {
    cairn_value_form form;
    size_t size;
    size_t count;
    bool is_wide;     /* an integer that has 64 bits in files, whatever it has here */
    bool is_bitfield; /* whose bits, and no others, are now set in the bytes from cairn_begin_class */
    cairn_type type;
    void (*names)(cairn_builder *builder); /* an enum or a table; an array is then saved by name */
    const cairn_lifetime *lifetime;        /* of a managed value, or an array that holds one */
    const cairn_text_access *text;
    const cairn_container_access *container;
    const cairn_pointer_access *pointer;
    const cairn_codec *codec;
    const cairn_extent *width, *height; /* of a container that is a grid, and whose property is a chunk */
    uintptr_t reserved[4];
} cairn_value_layout;

/* A property is followed by its value. */
CAIRN_API void cairn_add_property(cairn_builder *builder, const char *name, size_t offset, size_t alignment,
                                  const cairn_property_options *options);
CAIRN_API void cairn_add_value(cairn_builder *builder, const cairn_value_layout *layout);
/* Makes the property that was just added, which is a struct, a base of its class. It may be at any offset,
 * and its padding may hold other members. */
CAIRN_API void cairn_mark_base(cairn_builder *builder);
/* A value that is a struct with no type of its own, such as a map's entry, and whose properties come between
 * these two. Files call it after the property that holds it, followed by the layout's name. */
CAIRN_API void cairn_begin_unnamed(cairn_builder *builder, const cairn_class_layout *layout);
CAIRN_API void cairn_end_unnamed(cairn_builder *builder);

/* As CAIRN_MEMBER, CAIRN_SKIP, CAIRN_SUBTYPE, CAIRN_RETIRED and CAIRN_MIGRATION. */
CAIRN_API const cairn_extent *cairn_member_extent(cairn_builder *builder, size_t offset, size_t size,
                                                  bool is_signed);
CAIRN_API void cairn_add_skip(cairn_builder *builder, const char *name, size_t offset, size_t size,
                              size_t alignment);
CAIRN_API void cairn_add_subtype(cairn_builder *builder, cairn_type type);
CAIRN_API void cairn_add_retired(cairn_builder *builder, const char *names);
CAIRN_API void cairn_add_migration(cairn_builder *builder, uint32_t version,
                                   bool (*migrate)(cairn_migration *migration, cairn_error *error));

/* ---- Enums and tables. Each call is for a function that a layout gives as its `names`. ---- */

CAIRN_API void cairn_begin_enum(cairn_builder *builder, const char *name, bool is_flags);
CAIRN_API void cairn_add_enum_name(cairn_builder *builder, const char *name, uint64_t value,
                                   const cairn_name_options *options);

typedef struct cairn_rows cairn_rows;

/* Each save and load calls `list`, which gives the rows in their order to cairn_add_row. */
CAIRN_API void cairn_define_table(cairn_builder *builder, const char *name, void (*list)(cairn_rows *rows),
                                  const cairn_table_options *options);
/* The key is copied. */
CAIRN_API void cairn_add_row(cairn_rows *rows, const void *row, const char *key);

CAIRN_END_C

#endif
