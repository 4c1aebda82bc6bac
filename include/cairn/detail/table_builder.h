/* What the macros of table.h expand to. As in builder.h, the functions here only ever grow. */
#ifndef CAIRN_DETAIL_TABLE_BUILDER_H
#define CAIRN_DETAIL_TABLE_BUILDER_H

CAIRN_BEGIN_C

/* What a table or an enum indexes. */
typedef enum cairn_i_indexed {
    CAIRN_I_INDEXES_VALUE,
    CAIRN_I_INDEXES_ELEMENTS,
    CAIRN_I_INDEXES_BITS
} cairn_i_indexed;

CAIRN_API void cairn_i_use_generated_tables(cairn_builder *builder);
CAIRN_API void cairn_i_use_nameless_tables(cairn_builder *builder);
CAIRN_API void cairn_i_table(cairn_builder *builder, const char *name);
CAIRN_API void cairn_i_table_options(cairn_builder *builder, const cairn_table_options *options);
/* A table whose keys are those of `leader`, which must be of that kind, or its positions if that is NULL. */
CAIRN_API void cairn_i_rows(cairn_builder *builder, const void *(*rows)(size_t *count), size_t row_size,
                            void (*leader)(cairn_builder *builder), cairn_i_names_kind leader_kind);
CAIRN_API const char *cairn_i_format_key(char *scratch, const char *format, ...) CAIRN_I_PRINTF(2, 3);
/* These two are about the node that is added next. */
CAIRN_API void cairn_i_indexed_by(cairn_builder *builder, void (*names)(cairn_builder *builder),
                                  cairn_i_indexed what, uint32_t first);
CAIRN_API void cairn_i_existing(cairn_builder *builder);
CAIRN_API void cairn_i_generates(cairn_builder *builder, void (*table)(cairn_builder *builder),
                                 bool (*generate)(const void *object, cairn_error *error),
                                 void (*undo)(void));

CAIRN_END_C

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression) */
/* clang-format off */

#if defined(__GNUC__)
#define CAIRN_I_MAY_SHADOW _Pragma("GCC diagnostic ignored \"-Wshadow\"")
#else
#define CAIRN_I_MAY_SHADOW
#endif

#define CAIRN_I_OPEN_TABLE(name, T) \
    CAIRN_I_QUIET CAIRN_I_DECLARE_NAMES(name, const T *); \
    void cairn_names_of_##name(cairn_builder *cairn_b) { \
        cairn_i_table(cairn_b, #name);
#define CAIRN_I_CUSTOM_TABLE(name, T, next, key, ...) \
    CAIRN_I_OPEN_TABLE(name, T) \
        cairn_i_entries(cairn_b, next, key); \
        cairn_i_table_options(cairn_b, CAIRN_I_OPTIONS(cairn_table_options, __VA_ARGS__)); \
    CAIRN_I_END

#define CAIRN_I_FIRST_ROW(T, rows) _Generic(&(rows)[0], T *: (rows), const T *: (rows))
#define CAIRN_I_NEXT_IN_ARRAY(name, T, rows, count) \
    static const void *cairn_next_of_##name(const void *cairn_row) { \
        const T *const cairn_first = CAIRN_I_FIRST_ROW(T, rows); \
        const size_t cairn_index = cairn_row ? (size_t)((const T *)cairn_row - cairn_first) + 1 : 0; \
        return cairn_index < (size_t)(count) ? cairn_first + cairn_index : NULL; \
    }
#define CAIRN_I_KEY_FUNCTION(name, T, key) \
    CAIRN_I_QUIET CAIRN_I_MAY_SHADOW \
    static const char *cairn_key_of_##name(const void *cairn_row, char *cairn_scratch) { \
        const T *const row = cairn_row; \
        *cairn_scratch = '\0'; \
        return key; \
    CAIRN_I_END

#define CAIRN_I_TABLE(name, T, rows, count, member, ...) CAIRN_I_TABLE_BY(name, T, rows, count, row->member, __VA_ARGS__)
#define CAIRN_I_TABLE_BY(name, T, rows, count, key, ...) \
    CAIRN_I_NEXT_IN_ARRAY(name, T, rows, count) \
    CAIRN_I_KEY_FUNCTION(name, T, key) \
    CAIRN_I_CUSTOM_TABLE(name, T, cairn_next_of_##name, cairn_key_of_##name, __VA_ARGS__)
#define CAIRN_I_LINKED_TABLE(name, T, first, next, key, ...) \
    static const void *cairn_next_of_##name(const void *cairn_row) { \
        const T *const cairn_first = CAIRN_I_FIRST_ROW(T, first); \
        if (!cairn_row) \
            return cairn_first; \
        const T *const cairn_next = ((const T *)cairn_row)->next; \
        return cairn_next == cairn_first ? NULL : cairn_next; \
    } \
    CAIRN_I_KEY_FUNCTION(name, T, key) \
    CAIRN_I_CUSTOM_TABLE(name, T, cairn_next_of_##name, cairn_key_of_##name, __VA_ARGS__)

#define CAIRN_I_KEYLESS_TABLE(name, T, rows, count, leader, leader_kind) \
    static const void *cairn_rows_of_##name(size_t *cairn_count) { \
        *cairn_count = (size_t)(count); \
        return CAIRN_I_FIRST_ROW(T, rows); \
    } \
    CAIRN_I_OPEN_TABLE(name, T) \
        CAIRN_I_USE(nameless_tables) cairn_i_rows(cairn_b, cairn_rows_of_##name, sizeof(T), leader, leader_kind); \
    CAIRN_I_END
#define CAIRN_I_PARALLEL_TABLE(name, T, rows, leader) \
    CAIRN_I_KEYLESS_TABLE(name, T, rows, 0, cairn_names_of_##leader, CAIRN_I_TABLE_NAMES)
#define CAIRN_I_ENUM_TABLE(name, T, rows, count, E) \
    CAIRN_I_QUIET CAIRN_I_NEED(cairn_names_of_##E) CAIRN_I_LOUD \
    CAIRN_I_KEYLESS_TABLE(name, T, rows, count, cairn_names_of_##E, CAIRN_I_ENUM_NAMES)
#define CAIRN_I_NAMELESS_TABLE(name, T, rows, count) \
    CAIRN_I_KEYLESS_TABLE(name, T, rows, count, NULL, CAIRN_I_TABLE_NAMES)

#define CAIRN_I_ITSELF(x) x
#define CAIRN_I_INDEXED_BY(function, what, first) \
    { CAIRN_I_NEED(function) cairn_i_indexed_by(cairn_b, function, what, first); }
#define CAIRN_I_ARRAY_OR_POINTER(x) \
    CAIRN_I_ADD(.size = sizeof(x), .form = _Generic(&(x), __typeof__(&(x)[0]) *: CAIRN_I_FORM_LIST, default: CAIRN_I_FORM_ARRAY))
#define CAIRN_I_INTEGER(x) CAIRN_I_ADD(.size = sizeof(x), .form = _Generic(CAIRN_I_ONE_CHAR(&(x)), CAIRN_I_INTEGERS))

#define CAIRN_I_INDEX(x, function, first) CAIRN_I_INDEXED_BY(function, CAIRN_I_INDEXES_VALUE, first) CAIRN_I_INTEGER(x)
#define CAIRN_I_BY_NAME(x, function) \
    CAIRN_I_USE(named_elements) CAIRN_I_INDEXED_BY(function, CAIRN_I_INDEXES_ELEMENTS, 0)
#define CAIRN_I_ARRAY_BY(x, function) CAIRN_I_BY_NAME(x, function) CAIRN_I_ARRAY_OR_POINTER(x)
#define CAIRN_I_BITSET_BY(x, function, first) \
    CAIRN_I_USE(named_elements) \
    CAIRN_I_INDEXED_BY(function, CAIRN_I_INDEXES_BITS, first) CAIRN_I_ARRAY_OR_POINTER(x) CAIRN_I_INTEGER((x)[0])
#define CAIRN_I_EXISTING(x, unused) \
    CAIRN_I_USE(named_elements) cairn_i_existing(cairn_b);
#define CAIRN_I_OF_EXISTING_LIST(length, element) CAIRN_OF_EXISTING(CAIRN_OF_LIST(length, element))

#define CAIRN_I_TABLE_STATE(text, table, T, ...) \
    CAIRN_I_USE(named_elements) CAIRN_I_OPEN_PROPERTY(#text, 0, 1, __VA_ARGS__) \
    CAIRN_I_ADD(.form = _Generic((const T *)0, cairn_pointer_of_##table: CAIRN_I_FORM_TABLE_STATE), .names = cairn_names_of_##table) \
    CAIRN_I_STRUCT((*(T *)0), T)
#define CAIRN_I_GENERATES(table, generate, undo, ...) \
    CAIRN_I_USE(generated_tables) cairn_i_generates(cairn_b, cairn_names_of_##table, generate, undo);

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

#endif
