/* What the macros of describe.h expand to. Programs do not use these names, but compiled ones depend on the
 * functions and layouts here, so those only ever grow.
 *
 * A block is a function with a local typedef for its struct and a zeroed instance of it. An element is the
 * tuple (LEAF or NEST, macro that describes it, step to its first element, inner tuple, arguments...). Each
 * level has macros of its own because the preprocessor does not recurse. */
#ifndef CAIRN_DETAIL_BUILDER_H
#define CAIRN_DETAIL_BUILDER_H

CAIRN_BEGIN_C

typedef enum cairn_i_form {
    CAIRN_I_FORM_NONE,
    CAIRN_I_FORM_BOOL,
    CAIRN_I_FORM_SIGNED,
    CAIRN_I_FORM_UNSIGNED,
    CAIRN_I_FORM_LONG,
    CAIRN_I_FORM_UNSIGNED_LONG,
    CAIRN_I_FORM_FLOAT,
    CAIRN_I_FORM_STRING,
    CAIRN_I_FORM_TEXT,
    CAIRN_I_FORM_BYTES,
    CAIRN_I_FORM_BITSET,
    CAIRN_I_FORM_STRUCT,
    CAIRN_I_FORM_REF,
    CAIRN_I_FORM_WEAK,
    CAIRN_I_FORM_INNER,
    CAIRN_I_FORM_KEY,
    CAIRN_I_FORM_TYPE,
    CAIRN_I_FORM_LINK,
    CAIRN_I_FORM_DYNAMIC,
    CAIRN_I_FORM_CODEC,
    CAIRN_I_FORM_ARRAY,
    CAIRN_I_FORM_ENUM_ARRAY,
    CAIRN_I_FORM_TILES,
    CAIRN_I_FORM_COUNTED,
    CAIRN_I_FORM_LIST,
    CAIRN_I_FORM_GRID,
    CAIRN_I_FORM_TRAILING,
    CAIRN_I_FORM_STB_ARRAY,
    CAIRN_I_FORM_STB_MAP,
    CAIRN_I_FORM_STB_STRING_MAP,
    CAIRN_I_FORM_ADAPTER,
    CAIRN_I_FORM_TABLE_STATE,
    CAIRN_I_FORM_INDEX,
    CAIRN_I_FORM_CONTAINER,
    CAIRN_I_FORM_MANAGED_TEXT,
    CAIRN_I_FORM_SMART_POINTER
} cairn_i_form;

typedef enum cairn_i_names_kind {
    CAIRN_I_ENUM_NAMES,
    CAIRN_I_FLAG_NAMES,
    CAIRN_I_SYMBOL_NAMES,
    CAIRN_I_TABLE_NAMES
} cairn_i_names_kind;

/* The game's own stb_ds, whose allocator and hash function may not be Cairn's. */
typedef struct cairn_i_stb {
    void *(*grow)(void *array, size_t element_size, size_t more, size_t capacity);
    void (*free_array)(void *array);
    void *(*put)(void *map, size_t element_size, void *key, size_t key_size, int mode);
    void *(*new_string_map)(size_t element_size, int mode);
    void (*free_map)(void *map, size_t element_size);
    size_t (*hash_bytes)(void *bytes, size_t size, size_t seed);
    size_t (*hash_string)(char *text, size_t seed);
} cairn_i_stb;

typedef struct cairn_i_node {
    cairn_i_form form;
    cairn_grid_layout layout;
    size_t size;
    size_t count; /* the width of tiles, the size of a map's key, or the size of an inner pointer's target */
    cairn_type type;
    void (*names)(cairn_builder *builder);
    const cairn_extent *width;
    const cairn_extent *height;
    const cairn_codec *codec;
    const cairn_adapter *adapter;
    const cairn_i_stb *stb;
} cairn_i_node;

typedef void (*cairn_i_function)(void);

/* Notes that a callback takes `user` as well, and returns it. */
CAIRN_API cairn_i_function cairn_i_with_user(cairn_builder *builder, cairn_i_function callback);
/* Returns the zeroed instance, or NULL if the block should stop. */
CAIRN_API void *cairn_i_type(cairn_builder *builder, const char *name, size_t size, size_t alignment);
/* A type that has a version needs cairn_i_use_versions as well. */
CAIRN_API void cairn_i_set_type_options(cairn_builder *builder, const void *options);
CAIRN_API void cairn_i_use_versions(cairn_builder *builder);
/* Does both. */
CAIRN_API void cairn_i_type_options(cairn_builder *builder, const void *options);
CAIRN_API void cairn_i_property(cairn_builder *builder, const char *name, size_t offset, size_t alignment,
                                const cairn_property_options *options);
/* A form that is more than a scalar or a struct needs one of these first. A game links what it uses. */
CAIRN_API void cairn_i_use_sequences(cairn_builder *builder);
CAIRN_API void cairn_i_use_named_elements(cairn_builder *builder);
CAIRN_API void cairn_i_use_stb(cairn_builder *builder);
CAIRN_API void cairn_i_use_pointers(cairn_builder *builder);
CAIRN_API void cairn_i_use_dynamic_values(cairn_builder *builder);
CAIRN_API void cairn_i_add_node(cairn_builder *builder, const cairn_i_node *node);
/* Uses all of those, and adds the node. */
CAIRN_API void cairn_i_add(cairn_builder *builder, const cairn_i_node *node);
/* `form` is that of a member that was just decremented in the zeroed instance, which shows where it is. */
CAIRN_API void cairn_i_bits(cairn_builder *builder, cairn_i_form form, void (*names)(cairn_builder *builder));
CAIRN_API void cairn_i_skip_bits(cairn_builder *builder, const char *name, cairn_i_form form);
CAIRN_API const cairn_tag *cairn_i_tag(cairn_builder *builder, cairn_i_form form, const int64_t *values,
                                       size_t count);
CAIRN_API const cairn_extent *cairn_i_extent(cairn_builder *builder, size_t offset, cairn_i_form form,
                                             size_t size, size_t constant,
                                             size_t (*computed)(const cairn_scope *scope));
/* The properties between these two are those of a map's unnamed entry type. */
CAIRN_API void cairn_i_begin_entry(cairn_builder *builder, size_t size, size_t alignment);
CAIRN_API void cairn_i_end_entry(cairn_builder *builder);
CAIRN_API void cairn_i_skip(cairn_builder *builder, const char *name, size_t offset, size_t size,
                            size_t alignment);
CAIRN_API void cairn_i_base(cairn_builder *builder);
CAIRN_API void cairn_i_subtype(cairn_builder *builder, cairn_type type);
CAIRN_API void cairn_i_retire(cairn_builder *builder, const char *names);
CAIRN_API void cairn_i_migration(cairn_builder *builder, uint32_t version,
                                 bool (*migrate)(cairn_migration *migration, cairn_error *error));
CAIRN_API void cairn_i_names(cairn_builder *builder, cairn_i_names_kind kind, const char *name,
                             const cairn_name_options *options);
CAIRN_API void cairn_i_name(cairn_builder *builder, const char *name, uint64_t value,
                            const cairn_name_options *options);
CAIRN_API void cairn_i_entries(cairn_builder *builder, const void *(*next)(const void *entry),
                               const char *(*key)(const void *entry, char *scratch));

CAIRN_END_C

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression) */
/* clang-format off */

#if defined(__clang__)
#define CAIRN_I_QUIET _Pragma("GCC diagnostic push") \
    _Pragma("GCC diagnostic ignored \"-Wdeclaration-after-statement\"") \
    _Pragma("GCC diagnostic error \"-Wincompatible-pointer-types\"")
#define CAIRN_I_LOUD _Pragma("GCC diagnostic pop")
#elif defined(__GNUC__) && !defined(__cplusplus)
#define CAIRN_I_QUIET _Pragma("GCC diagnostic push") \
    _Pragma("GCC diagnostic ignored \"-Wdeclaration-after-statement\"") \
    _Pragma("GCC diagnostic error \"-Wincompatible-pointer-types\"") \
    _Pragma("GCC diagnostic ignored \"-Wbool-operation\"") \
    _Pragma("GCC diagnostic ignored \"-Wbool-compare\"") \
    _Pragma("GCC diagnostic ignored \"-Wconversion\"") \
    _Pragma("GCC diagnostic ignored \"-Wnested-externs\"") \
    _Pragma("GCC diagnostic ignored \"-Wredundant-decls\"")
#define CAIRN_I_LOUD _Pragma("GCC diagnostic pop")
#else
#define CAIRN_I_QUIET
#define CAIRN_I_LOUD
#endif

#define CAIRN_I_NEED(function) extern void function(cairn_builder *);
#define CAIRN_I_OPTIONS(type, ...) (CAIRN_I_CHECK_OPTIONS(__VA_ARGS__) &(const type){.reserved = {0}, __VA_ARGS__})
#define CAIRN_I_USE(feature) cairn_i_use_##feature(cairn_b);
#define CAIRN_I_ADD(...) cairn_i_add_node(cairn_b, &(const cairn_i_node){__VA_ARGS__});
#define CAIRN_I_ALIGNMENT(x) _Alignof(__typeof__(x))
#define CAIRN_I_END } CAIRN_I_LOUD

/* The callback under the type that it would have without its last parameter. */
#define CAIRN_I_NOTED(callback) cairn_i_with_user(cairn_b, (cairn_i_function)(callback))
#define CAIRN_I_LESS_USER(callback, result, ...) result (*)(__VA_ARGS__, void *): (result (*)(__VA_ARGS__))CAIRN_I_NOTED(callback)
#define CAIRN_I_WITH_USER(f) \
    _Generic(f, CAIRN_I_LESS_USER(f, void, void *), CAIRN_I_LESS_USER(f, bool, void *), \
             CAIRN_I_LESS_USER(f, cairn_type, const void *), CAIRN_I_LESS_USER(f, bool, const void *), \
             CAIRN_I_LESS_USER(f, const void *, const void *), CAIRN_I_LESS_USER(f, bool, const void *, cairn_error *), \
             CAIRN_I_LESS_USER(f, bool, const cairn_scope *), CAIRN_I_LESS_USER(f, size_t, const cairn_scope *), \
             CAIRN_I_LESS_USER(f, bool, cairn_migration *, cairn_error *), void (*)(void *): CAIRN_I_NOTED(f))

#define CAIRN_I_TYPE(T, ...) CAIRN_I_QUIET CAIRN_DECLARE(T); CAIRN_I_DEFINE(T, cairn_type_of_##T, __VA_ARGS__)
#define CAIRN_I_DEFINE(T, function, ...) \
    void function(cairn_builder *cairn_b) { \
        typedef T cairn_owner; \
        struct cairn_typed_options { CAIRN_I_TYPE_OPTIONS(cairn_owner) }; \
        cairn_owner *const cairn_self = cairn_i_type(cairn_b, #T, sizeof(T), _Alignof(T)); \
        if (!cairn_self) \
            return; \
        { \
            const struct cairn_typed_options *const cairn_options = CAIRN_I_OPTIONS(struct cairn_typed_options, __VA_ARGS__); \
            if (cairn_options->version) \
                CAIRN_I_USE(versions) \
            cairn_i_set_type_options(cairn_b, cairn_options); \
        }

#define CAIRN_I_GLOBAL(variable, element, ...) \
    CAIRN_I_QUIET \
    static void cairn_global_type_##variable(cairn_builder *cairn_b) { \
        if (!cairn_i_type(cairn_b, #variable, sizeof(variable), 1)) \
            return; \
        cairn_i_property(cairn_b, "value", 0, 1, CAIRN_I_OPTIONS(cairn_property_options, __VA_ARGS__)); \
        CAIRN_I_LEVELS("`" #variable "`", variable, element) \
    } \
    CAIRN_DECLARE_GLOBAL(variable); \
    cairn_root cairn_global_##variable(void) { \
        return cairn_root_of(#variable, cairn_global_type_##variable, &(variable), CAIRN_ROOT_IS_IN_PLACE, false); \
    CAIRN_I_END

#define CAIRN_I_NAMES(kind, E, ...) \
    CAIRN_I_QUIET CAIRN_I_NEED(cairn_names_of_##E) \
    void cairn_names_of_##E(cairn_builder *cairn_b) { \
        enum { cairn_lists_masks = kind == CAIRN_I_FLAG_NAMES }; \
        cairn_i_names(cairn_b, kind, #E, CAIRN_I_OPTIONS(cairn_name_options, __VA_ARGS__));
/* A flag in the top bit of an int is a negative constant. */
#define CAIRN_I_NAME(text, constant, ...) \
    cairn_i_name(cairn_b, text, (uint64_t)(constant) & UINT64_MAX >> 32 * (cairn_lists_masks & (sizeof(constant) <= 4)), \
                 CAIRN_I_OPTIONS(cairn_name_options, __VA_ARGS__));

#define CAIRN_I_DECLARE_NAMES(name, P) \
    typedef __typeof__(P) cairn_pointer_of_##name; \
    CAIRN_EXTERN void cairn_names_of_##name(cairn_builder *cairn_b)
#define CAIRN_I_SYMBOLS(name, P) \
    CAIRN_I_QUIET CAIRN_I_DECLARE_NAMES(name, P); \
    void cairn_names_of_##name(cairn_builder *cairn_b) { \
        typedef cairn_pointer_of_##name cairn_pointer; \
        cairn_i_names(cairn_b, CAIRN_I_SYMBOL_NAMES, #name, CAIRN_I_OPTIONS(cairn_name_options, ));
#define CAIRN_I_ADDRESS(text, pointer, ...) \
    cairn_i_name(cairn_b, text, (uintptr_t)(cairn_pointer){pointer}, CAIRN_I_OPTIONS(cairn_name_options, __VA_ARGS__));

/* The elements' tuples, and the levels that unpack them. */
#define CAIRN_I_LEAF(describe, ...) (LEAF, describe, CAIRN_I_FIRST, 0, __VA_ARGS__)
#define CAIRN_I_NEST(describe, step, inner, ...) (NEST, describe, step, inner, __VA_ARGS__)
#define CAIRN_I_FIRST(x) (x)[0]
#define CAIRN_I_FIRST_CELL(x) (x)[0][0]
#define CAIRN_I_OPEN(...) __VA_ARGS__

/* `it` is what an error calls `x`. */
#define CAIRN_I_LEVEL_1(x, tuple) CAIRN_I_LEVELS("its value", x, tuple)
#define CAIRN_I_LEVELS(it, x, tuple) CAIRN_I_OPENED_1(it, x, CAIRN_I_AS_ELEMENT(tuple))
#define CAIRN_I_OPENED_1(...) CAIRN_I_PARTS_1(__VA_ARGS__)
#define CAIRN_I_PARTS_1(it, x, more, describe, step, inner, ...) \
    CAIRN_I_CHECK(describe)(it, x, __VA_ARGS__) describe(x, __VA_ARGS__) CAIRN_I_##more##_1("each element of " it, step(x), inner)
#define CAIRN_I_LEAF_1(it, x, inner)
#define CAIRN_I_NEST_1(it, x, tuple) CAIRN_I_OPENED_2(it, x, CAIRN_I_AS_ELEMENT(tuple))
#define CAIRN_I_OPENED_2(...) CAIRN_I_PARTS_2(__VA_ARGS__)
#define CAIRN_I_PARTS_2(it, x, more, describe, step, inner, ...) \
    CAIRN_I_CHECK(describe)(it, x, __VA_ARGS__) describe(x, __VA_ARGS__) CAIRN_I_##more##_2("each element of " it, step(x), inner)
#define CAIRN_I_LEAF_2(it, x, inner)
#define CAIRN_I_NEST_2(it, x, tuple) CAIRN_I_OPENED_3(it, x, CAIRN_I_AS_ELEMENT(tuple))
#define CAIRN_I_OPENED_3(...) CAIRN_I_PARTS_3(__VA_ARGS__)
#define CAIRN_I_PARTS_3(it, x, more, describe, step, inner, ...) \
    CAIRN_I_CHECK(describe)(it, x, __VA_ARGS__) describe(x, __VA_ARGS__) CAIRN_I_##more##_3("each element of " it, step(x), inner)
#define CAIRN_I_LEAF_3(it, x, inner)
#define CAIRN_I_NEST_3(it, x, tuple) CAIRN_I_OPENED_4(it, x, CAIRN_I_AS_ELEMENT(tuple))
#define CAIRN_I_OPENED_4(...) CAIRN_I_PARTS_4(__VA_ARGS__)
#define CAIRN_I_PARTS_4(it, x, more, describe, step, inner, ...) \
    CAIRN_I_CHECK(describe)(it, x, __VA_ARGS__) describe(x, __VA_ARGS__) CAIRN_I_##more##_4("each element of " it, step(x), inner)
#define CAIRN_I_LEAF_4(it, x, inner)
#define CAIRN_I_NEST_4(it, x, tuple) CAIRN_I_OPENED_5(it, x, CAIRN_I_AS_ELEMENT(tuple))
#define CAIRN_I_OPENED_5(...) CAIRN_I_PARTS_5(__VA_ARGS__)
#define CAIRN_I_PARTS_5(it, x, more, describe, step, inner, ...) \
    CAIRN_I_CHECK(describe)(it, x, __VA_ARGS__) describe(x, __VA_ARGS__) CAIRN_I_##more##_5("each element of " it, step(x), inner)
#define CAIRN_I_LEAF_5(it, x, inner)
#define CAIRN_I_NEST_5(it, x, tuple) CAIRN_I_OPENED_6(it, x, CAIRN_I_AS_ELEMENT(tuple))
#define CAIRN_I_OPENED_6(...) CAIRN_I_PARTS_6(__VA_ARGS__)
#define CAIRN_I_PARTS_6(it, x, more, describe, step, inner, ...) \
    CAIRN_I_CHECK(describe)(it, x, __VA_ARGS__) describe(x, __VA_ARGS__) CAIRN_I_##more##_6("each element of " it, step(x), inner)
#define CAIRN_I_LEAF_6(it, x, inner)
#define CAIRN_I_NEST_6(it, x, tuple) _Static_assert(0, "elements nest at most six deep");

/* What each element checks and adds. `x` is never evaluated. A plain char is signed in files everywhere. These
 * lists select on a CAIRN_I_ONE_CHAR. */
#define CAIRN_I_INTEGERS \
    bool *: CAIRN_I_FORM_BOOL, char *: CAIRN_I_FORM_SIGNED, \
    short *: CAIRN_I_FORM_SIGNED, int *: CAIRN_I_FORM_SIGNED, long *: CAIRN_I_FORM_LONG, \
    long long *: CAIRN_I_FORM_SIGNED, unsigned char *: CAIRN_I_FORM_UNSIGNED, \
    unsigned short *: CAIRN_I_FORM_UNSIGNED, unsigned *: CAIRN_I_FORM_UNSIGNED, \
    unsigned long *: CAIRN_I_FORM_UNSIGNED_LONG, unsigned long long *: CAIRN_I_FORM_UNSIGNED
#define CAIRN_I_NUMBERS CAIRN_I_INTEGERS, float *: CAIRN_I_FORM_FLOAT, double *: CAIRN_I_FORM_FLOAT
#define CAIRN_I_IF_POINTER(x, yes) _Generic(&(x), __typeof__(&(x)[0]) *: yes)
#define CAIRN_I_IF_ARRAY(x, yes) _Generic(&(x), __typeof__((x)[0]) (*)[]: yes)

/* Where these have no form, mistakes.h has said why. */
#define CAIRN_I_VALUE_FORM(x) \
    _Generic(CAIRN_I_ONE_CHAR(&(x)), CAIRN_I_NUMBERS, char **: CAIRN_I_FORM_STRING, const char **: CAIRN_I_FORM_STRING, \
             char (*)[]: CAIRN_I_FORM_TEXT, default: CAIRN_I_FORM_NONE)
#define CAIRN_I_INTEGER_FORM(x) _Generic(CAIRN_I_ONE_CHAR(&(x)), CAIRN_I_INTEGERS, default: CAIRN_I_FORM_NONE)
#define CAIRN_I_POINTER_FORM(x, T, role) _Generic(&(x), T **: role, const T **: role, void **: role, default: CAIRN_I_FORM_NONE)

#define CAIRN_I_VALUE(x, unused) \
    CAIRN_I_ADD(.size = sizeof(x), .form = CAIRN_I_VALUE_FORM(x))
#define CAIRN_I_ENUM(x, function) \
    { CAIRN_I_NEED(function) CAIRN_I_ADD(.size = sizeof(x), .form = CAIRN_I_INTEGER_FORM(x), .names = function) }
#define CAIRN_I_IF_BYTES(x, yes) _Generic(CAIRN_I_ONE_CHAR_ARRAY(&(x)), char (*)[]: yes, unsigned char (*)[]: yes)
#define CAIRN_I_BYTES(x, unused) CAIRN_I_ADD(.size = sizeof(x), .form = CAIRN_I_IF_BYTES(x, CAIRN_I_FORM_BYTES))
#define CAIRN_I_BITSET(x, function) \
    CAIRN_I_USE(named_elements) \
    { CAIRN_I_NEED(function) CAIRN_I_ADD(.size = sizeof(x), .form = CAIRN_I_IF_BYTES(x, CAIRN_I_FORM_BITSET), .names = function) }
#define CAIRN_I_STRUCT(x, T) \
    { CAIRN_I_NEED(cairn_type_of_##T) \
      CAIRN_I_ADD(.size = sizeof(x), .form = _Generic(&(x), T *: CAIRN_I_FORM_STRUCT), .type = cairn_type_of_##T) }
#define CAIRN_I_POINTER(x, T, role) \
    CAIRN_I_USE(pointers) \
    { CAIRN_I_NEED(cairn_type_of_##T) \
      CAIRN_I_ADD(.size = sizeof(x), .form = CAIRN_I_POINTER_FORM(x, T, role), .type = cairn_type_of_##T) }
#define CAIRN_I_INNER(x, unused) \
    CAIRN_I_USE(pointers) \
    CAIRN_I_ADD(.size = sizeof(x), .count = sizeof(*(x)), \
                .form = CAIRN_I_IF_POINTER(x, _Generic(CAIRN_I_ONE_CHAR((__typeof__((void)0, *(x)) *)0), CAIRN_I_NUMBERS) \
                                              ? CAIRN_I_FORM_INNER : CAIRN_I_FORM_NONE))
#define CAIRN_I_KEY(x, table) \
    CAIRN_I_ADD(.size = sizeof(x), .names = cairn_names_of_##table, \
                .form = _Generic((const __typeof__(*(x)) *)0, cairn_pointer_of_##table: CAIRN_I_IF_POINTER(x, CAIRN_I_FORM_KEY)))
#define CAIRN_I_SYMBOL(x, symbols) \
    CAIRN_I_ADD(.size = sizeof(x), .names = cairn_names_of_##symbols, \
                .form = _Generic(&(x), cairn_pointer_of_##symbols *: CAIRN_I_FORM_KEY))
#define CAIRN_I_EXACT(x, C, which) CAIRN_I_ADD(.size = sizeof(x), .form = _Generic(&(x), C *: which))
#define CAIRN_I_DYNAMIC(x, C, which) CAIRN_I_USE(dynamic_values) CAIRN_I_EXACT(x, C, which)
#define CAIRN_I_CODEC(x, which) CAIRN_I_ADD(.size = sizeof(x), .form = CAIRN_I_FORM_CODEC, .codec = which)
#define CAIRN_I_ARRAY(x, which) \
    CAIRN_I_USE(sequences) CAIRN_I_ADD(.size = sizeof(x), .form = CAIRN_I_IF_ARRAY(x, which))
#define CAIRN_I_ENUM_ARRAY(x, function) \
    CAIRN_I_USE(named_elements) \
    { CAIRN_I_NEED(function) CAIRN_I_ADD(.size = sizeof(x), .form = CAIRN_I_IF_ARRAY(x, CAIRN_I_FORM_ENUM_ARRAY), .names = function) }
#define CAIRN_I_TILES(x, unused) \
    CAIRN_I_USE(sequences) \
    CAIRN_I_ADD(.size = sizeof(x), .count = sizeof((x)[0]) / sizeof((x)[0][0]), \
                .form = CAIRN_I_IF_ARRAY(x, CAIRN_I_IF_ARRAY((x)[0], CAIRN_I_FORM_TILES)))
#define CAIRN_I_LIST(x, length) \
    CAIRN_I_USE(sequences) \
    CAIRN_I_ADD(.size = sizeof(x), .width = length, \
                .form = _Generic(&(x), __typeof__(&(x)[0]) *: CAIRN_I_FORM_LIST, default: CAIRN_I_FORM_COUNTED))
#define CAIRN_I_GRID(x, across, down) \
    CAIRN_I_USE(sequences) \
    CAIRN_I_ADD(.size = sizeof(x), .form = CAIRN_I_IF_POINTER(x, CAIRN_I_FORM_GRID), .width = across, .height = down)
#define CAIRN_I_ROWS(x, rows, across, down) \
    _Static_assert((rows) != CAIRN_GRID_FLAT, "a flat grid is CAIRN_OF_GRID"); \
    CAIRN_I_USE(sequences) \
    CAIRN_I_ADD(.size = sizeof(x), .form = CAIRN_I_IF_POINTER(x, CAIRN_I_IF_POINTER((x)[0], CAIRN_I_FORM_GRID)), \
                .layout = rows, .width = across, .height = down)
#define CAIRN_I_STB(x, which, key_size) \
    CAIRN_I_USE(stb) \
    CAIRN_I_ADD(.size = sizeof(x), .form = CAIRN_I_IF_POINTER(x, which), .count = key_size, \
                .stb = &(const cairn_i_stb){stbds_arrgrowf, stbds_arrfreef, stbds_hmput_key, stbds_shmode_func, \
                                            stbds_hmfree_func, stbds_hash_bytes, stbds_hash_string})

/* Properties. */
#define CAIRN_I_OPEN_PROPERTY(text, offset, alignment, ...) \
    cairn_i_property(cairn_b, text, offset, alignment, CAIRN_I_OPTIONS(cairn_property_options, __VA_ARGS__));
#define CAIRN_I_OPEN_MEMBER(member, ...) \
    CAIRN_I_OPEN_PROPERTY(#member, offsetof(cairn_owner, member), CAIRN_I_ALIGNMENT(cairn_self->member), __VA_ARGS__)
#define CAIRN_I_FIELD(member, element, ...) \
    CAIRN_I_OPEN_MEMBER(member, __VA_ARGS__) CAIRN_I_LEVELS("`" #member "`", cairn_self->member, element)
#define CAIRN_I_NAMED(member, E, ...) \
    CAIRN_I_CHECK_NO_BITFIELD(member, "CAIRN_ENUM_BITS(" #member ", " #E ")") CAIRN_I_FIELD(member, CAIRN_OF_ENUM(E), __VA_ARGS__)
#define CAIRN_I_PLAIN(element, member, ...) \
    CAIRN_I_CHECK_NO_BITFIELD(member, "CAIRN_BITS(" #member ")") CAIRN_I_FIELD(member, element, __VA_ARGS__)
#define CAIRN_I_WITH(of, member, a, ...) CAIRN_I_FIELD(member, of(a), __VA_ARGS__)
#define CAIRN_I_WITH_2(of, member, a, b, ...) CAIRN_I_FIELD(member, of(a, b), __VA_ARGS__)
#define CAIRN_I_WITH_3(of, member, a, b, c, ...) CAIRN_I_FIELD(member, of(a, b, c), __VA_ARGS__)

#define CAIRN_I_EXTENT_OF_MEMBER(member) \
    cairn_i_extent(cairn_b, offsetof(cairn_owner, member), \
                   (CAIRN_I_DEMAND(CAIRN_I_INTEGER_FORM(cairn_self->member), \
                                   "`" #member "` is no integer, so it cannot be a length or an id. Write another member, or CAIRN_COMPUTED"), \
                    CAIRN_I_INTEGER_FORM(cairn_self->member)), \
                   sizeof(cairn_self->member), 0, NULL)
#define CAIRN_I_PROBE(member) \
    ((void)(cairn_self->member % 1), --cairn_self->member, \
     _Generic(cairn_self->member, bool: CAIRN_I_FORM_BOOL, \
              default: cairn_self->member > 0 ? CAIRN_I_FORM_UNSIGNED : CAIRN_I_FORM_SIGNED))
#define CAIRN_I_IS(member, ...) \
    cairn_i_tag(cairn_b, CAIRN_I_PROBE(member), (const int64_t[]){__VA_ARGS__}, \
                sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
#define CAIRN_I_BITS(function, member, ...) \
    { _Static_assert(CAIRN_I_COULD_BE_BITS(cairn_self->member), \
                     CAIRN_I_SAY "CAIRN_BITS takes a bitfield, and `" #member "` is no integer. Write CAIRN_PROP for a number or text"); } \
    CAIRN_I_OPEN_PROPERTY(#member, 0, 1, __VA_ARGS__) cairn_i_bits(cairn_b, CAIRN_I_PROBE(member), function);
#define CAIRN_I_ENUM_BITS(member, E, ...) \
    { CAIRN_I_NEED(cairn_names_of_##E) CAIRN_I_BITS(cairn_names_of_##E, member, __VA_ARGS__) }

#define CAIRN_I_MAP(which, member, key_element, value_element, ...) { \
        typedef __typeof__(cairn_self->member[0]) cairn_pair; \
        CAIRN_I_OPEN_MEMBER(member, __VA_ARGS__) \
        CAIRN_I_STB(cairn_self->member, which, sizeof(cairn_self->member->key)) \
        cairn_i_begin_entry(cairn_b, sizeof(cairn_pair), _Alignof(cairn_pair)); \
        CAIRN_I_OPEN_PROPERTY("key", offsetof(cairn_pair, key), CAIRN_I_ALIGNMENT(cairn_self->member->key), ) \
        CAIRN_I_LEVELS("the key of `" #member "`", cairn_self->member->key, key_element) \
        CAIRN_I_OPEN_PROPERTY("value", offsetof(cairn_pair, value), CAIRN_I_ALIGNMENT(cairn_self->member->value), ) \
        CAIRN_I_LEVELS("the value of `" #member "`", cairn_self->member->value, value_element) \
        cairn_i_end_entry(cairn_b); \
    }
#define CAIRN_I_STRING_MAP(member, ...) \
    { _Static_assert(_Generic(cairn_self->member->key, char *: 1, const char *: 1, default: 0), "its key must be a string"); } \
    CAIRN_I_MAP(CAIRN_I_FORM_STB_STRING_MAP, member, CAIRN_OF_VALUE, __VA_ARGS__)
#define CAIRN_I_ADAPTER(member, which, C, element, ...) \
    CAIRN_I_USE(sequences) CAIRN_I_OPEN_MEMBER(member, __VA_ARGS__) \
    CAIRN_I_ADD(.size = sizeof(cairn_self->member), .form = CAIRN_I_FORM_ADAPTER, .adapter = which) \
    CAIRN_I_LEVEL_1((*(__typeof__(C) *)0), element)
#define CAIRN_I_TRAILING(member, length, element, ...) \
    CAIRN_I_USE(sequences) \
    CAIRN_I_OPEN_PROPERTY(#member, offsetof(cairn_owner, member), CAIRN_I_ALIGNMENT(cairn_self->member[0]), __VA_ARGS__) \
    CAIRN_I_ADD(.form = CAIRN_I_IF_ARRAY(cairn_self->member, CAIRN_I_FORM_TRAILING), .width = length) \
    CAIRN_I_LEVELS("each element of `" #member "`", cairn_self->member[0], element)
#define CAIRN_I_TRAILING_BYTES(text, length, ...) \
    CAIRN_I_USE(sequences) CAIRN_I_OPEN_PROPERTY(#text, sizeof(cairn_owner), 1, __VA_ARGS__) \
    CAIRN_I_ADD(.form = CAIRN_I_FORM_TRAILING, .width = length) \
    CAIRN_I_ADD(.form = CAIRN_I_FORM_UNSIGNED, .size = 1)
#define CAIRN_I_BASE(member, B, ...) \
    { _Static_assert(offsetof(cairn_owner, member) == 0, "a base must be the first member"); } \
    CAIRN_I_FIELD(member, CAIRN_OF_STRUCT(B), __VA_ARGS__) cairn_i_base(cairn_b);
#define CAIRN_I_SUBTYPE(T) { CAIRN_I_NEED(cairn_type_of_##T) cairn_i_subtype(cairn_b, cairn_type_of_##T); }

/* C++ has no _Generic. A block becomes one error, and its commonest lines nothing. */
#ifdef __cplusplus
#undef CAIRN_I_TYPE
#define CAIRN_I_TYPE(T, ...) \
    static_assert(false, "Cairn: CAIRN_TYPE is C, and this file is C++. Write CAIRN_CLASS from <cairn/cairn.hpp>, " \
                         "or describe it in a .c file and write CAIRN_DECLARE(" #T "); here"); \
    CAIRN_I_QUIET namespace {
#undef CAIRN_I_FIELD
#define CAIRN_I_FIELD(...)
#undef CAIRN_I_CHECK_NO_BITFIELD
#define CAIRN_I_CHECK_NO_BITFIELD(...)
#undef CAIRN_I_BITS
#define CAIRN_I_BITS(...)
#endif

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

#endif
