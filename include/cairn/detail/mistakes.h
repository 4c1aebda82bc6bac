/* The checks that make a wrong description fail with a first error in words. Each comes ahead of the code
 * that would fail more obscurely, and is itself valid for a member of any type. */
#ifndef CAIRN_DETAIL_MISTAKES_H
#define CAIRN_DETAIL_MISTAKES_H

/* NOLINTBEGIN(bugprone-branch-clone,bugprone-macro-parentheses,bugprone-sizeof-expression) */
/* clang-format off */

#define CAIRN_I_SECOND(...) CAIRN_I_SECOND_OF(__VA_ARGS__)
#define CAIRN_I_SECOND_OF(first, second, ...) second

/* gcc puts an error in the header that has the assertion, so there the words say whose line it is. */
#if defined(__GNUC__) && !defined(__clang__)
#define CAIRN_I_SAY "Cairn, at " __FILE__ ":" CAIRN_I_TEXT_OF(__LINE__) ": "
#else
#define CAIRN_I_SAY "Cairn: "
#endif
#define CAIRN_I_TEXT_OF(number) CAIRN_I_QUOTE(number)
#define CAIRN_I_QUOTE(number) #number

/* A static assertion as an expression. */
#define CAIRN_I_DEMAND(condition, text) \
    CAIRN_I_EXTENSION (void)sizeof(struct { _Static_assert(condition, CAIRN_I_SAY text); char cairn_unused; })

#ifdef __GNUC__
#define CAIRN_I_EXTENSION __extension__
#define CAIRN_I_CLASS_IS(x, first, last) (__builtin_classify_type(x) >= first && __builtin_classify_type(x) <= last)
#define CAIRN_I_IS_WHOLE(x) CAIRN_I_CLASS_IS(x, 1, 4)
#define CAIRN_I_IS_REAL(x) (__builtin_classify_type(x) == 8)
#define CAIRN_I_IS_RECORD(x) CAIRN_I_CLASS_IS(x, 12, 13)
#define CAIRN_I_HAS_ELEMENTS(x) (__builtin_classify_type(x) == 5)
#define CAIRN_I_COULD_BE_BITS(x) CAIRN_I_IS_WHOLE(x)
#define CAIRN_I_STARTS_WITH(text, letter) (__builtin_strncmp(text, letter, 1) == 0)
/* clang takes a comparison of addresses for a constant only under this condition. */
#define CAIRN_I_CONTAINS(text, letter) (__builtin_constant_p(1) ? __builtin_strchr(text, letter) != 0 : 0)
#else
/* Other compilers cannot tell these, so they give the plainest message, or their own. */
#define CAIRN_I_EXTENSION
#define CAIRN_I_IS_WHOLE(x) 0
#define CAIRN_I_IS_REAL(x) 0
#define CAIRN_I_IS_RECORD(x) 0
#define CAIRN_I_HAS_ELEMENTS(x) 1
#define CAIRN_I_COULD_BE_BITS(x) 1
#define CAIRN_I_STARTS_WITH(text, letter) 0
#endif

/* ---- Roots ---- */

#ifdef __cplusplus
extern "C++" {
template <class T> char (&cairn_i_sort_of_root(const T *const volatile *))[1];
template <class T> char (&cairn_i_sort_of_root(const T *))[2];
template <class T> char (&cairn_i_sort_of_root(...))[3];
template <size_t sort> struct cairn_i_pointer_root {
    static_assert(sort != 2, "Cairn: CAIRN_ROOT takes a pointer variable. For a struct, write CAIRN_IN_PLACE(T, variable)");
    static_assert(sort != 3, "Cairn: CAIRN_ROOT(T, pointer) takes a variable of type T *");
};
template <size_t sort> struct cairn_i_in_place_root {
    static_assert(sort != 1, "Cairn: CAIRN_IN_PLACE takes a struct. For a pointer, write CAIRN_ROOT(T, pointer)");
    static_assert(sort != 3, "Cairn: CAIRN_IN_PLACE(T, variable) takes a variable of type T");
};
}
#define CAIRN_I_CHECK_POINTER_ROOT(T, x) (void)sizeof(cairn_i_pointer_root<sizeof(cairn_i_sort_of_root<T>(&(x)))>)
#define CAIRN_I_CHECK_IN_PLACE_ROOT(T, x) (void)sizeof(cairn_i_in_place_root<sizeof(cairn_i_sort_of_root<T>(&(x)))>)
#else
#define CAIRN_I_POINTS_AT(T, x) _Generic((x), T *: 1, const T *: 1, default: 0)
/* T may be incomplete, so these never take the value of `x`. */
#define CAIRN_I_IS_A(T, x) CAIRN_I_POINTS_AT(T, (__typeof__(x) *)0)
#define CAIRN_I_LEADS_TO(T, x) \
    _Generic((__typeof__(x) *)0, T **: 1, const T **: 1, T *const *: 1, const T *const *: 1, default: 0)
#define CAIRN_I_CHECK_NO_ADDRESS(T, x) \
    CAIRN_I_DEMAND(!CAIRN_I_STARTS_WITH(#x, "&"), \
                   "a root takes a variable, not an address such as `" #x "`. Write CAIRN_IN_PLACE(" #T ", variable), with no &")
#define CAIRN_I_CHECK_POINTER_ROOT(T, x) \
    CAIRN_I_CHECK_NO_ADDRESS(T, x), \
    CAIRN_I_DEMAND(!CAIRN_I_IS_A(T, x), \
                   "`" #x "` is a struct, and CAIRN_ROOT takes a pointer variable. Write CAIRN_IN_PLACE(" #T ", " #x ")"), \
    CAIRN_I_DEMAND(!CAIRN_I_IS_ARRAY(x), \
                   "`" #x "` is an array, and CAIRN_ROOT takes a pointer variable. Write a CAIRN_GLOBAL for it, and CAIRN_GLOBAL_ROOT(" #x ")"), \
    CAIRN_I_DEMAND(CAIRN_I_POINTS_AT(T, x) || CAIRN_I_IS_A(T, x), \
                   "`" #x "` is not a pointer to " #T ". Write CAIRN_ROOT with the type that it points at")
#define CAIRN_I_CHECK_IN_PLACE_ROOT(T, x) \
    CAIRN_I_CHECK_NO_ADDRESS(T, x), \
    CAIRN_I_DEMAND(!CAIRN_I_LEADS_TO(T, x), \
                   "`" #x "` is a pointer, and CAIRN_IN_PLACE takes a struct. Write CAIRN_ROOT(" #T ", " #x \
                   ") or CAIRN_IN_PLACE(" #T ", *" #x ")"), \
    CAIRN_I_DEMAND(CAIRN_I_LEADS_TO(T, x) || CAIRN_I_IS_A(T, x), \
                   "`" #x "` is not of the type " #T ". Write CAIRN_IN_PLACE with its own type, or describe it with CAIRN_GLOBAL")
#endif

/* ---- Members ---- */

/* Before 17.14, MSVC refuses a selection that has both char and signed char. These make the second the first. */
#define CAIRN_I_ONE_CHAR(pointer) _Generic(pointer, signed char *: (char *)0, default: pointer)
#define CAIRN_I_ONE_CHAR_ARRAY(pointer) _Generic(pointer, signed char (*)[]: (char (*)[1])0, default: pointer)

#define CAIRN_I_IS_ARRAY(x) \
    _Generic((const volatile __typeof__(x) *)0, const volatile __typeof__((void)0, (x)) *: 0, default: 1)
#define CAIRN_I_IS_POINTER(x) (CAIRN_I_HAS_ELEMENTS(x) && !CAIRN_I_IS_ARRAY(x))
#define CAIRN_I_IS_CONST(x) _Generic(&(x), const __typeof__(x) *: 1, default: 0)
#define CAIRN_I_IS_TEXT(x) _Generic((x), char *: 1, const char *: 1, default: 0)

/* gcc gives a bitfield a type of its own, and clang promotes an unsigned one to int. Where neither shows, the
 * compiler's own error names the bit-field. */
#if defined(__clang__)
#define CAIRN_I_IS_BITFIELD(x) _Generic((x), unsigned: _Generic(1 ? (x) : (x), int: 1, default: 0), default: 0)
#else
#define CAIRN_I_IS_BITFIELD(x) \
    (CAIRN_I_IS_WHOLE(x) && _Generic((x), signed char: 0, default: 1) && \
                            _Generic((x), bool: 0, char: 0, unsigned char: 0, short: 0, unsigned short: 0, \
                                     int: 0, unsigned: 0, long: 0, unsigned long: 0, long long: 0, unsigned long long: 0, default: 1))
#endif
/* An assertion that starts a property has braces, since a declaration may not follow a game's `case`. */
#define CAIRN_I_CHECK_NO_BITFIELD(member, instead) \
    { _Static_assert(!CAIRN_I_IS_BITFIELD(cairn_self->member), CAIRN_I_SAY "`" #member "` is a bitfield. Write " instead); }

/* `it` names a member or its elements. The advice goes by what that really is. */
#define CAIRN_I_EXPECT(it, x, fits, needs) { \
        enum { \
            cairn_fits = (fits) != 0, \
            cairn_sort = CAIRN_I_IS_CONST(x) ? 1 : CAIRN_I_IS_WHOLE(x) || CAIRN_I_IS_REAL(x) ? 2 : CAIRN_I_IS_RECORD(x) ? 3 \
                       : CAIRN_I_IS_TEXT(x) ? 4 : CAIRN_I_IS_ARRAY(x) ? 5 : 6, \
            cairn_mistake = cairn_fits ? 0 : cairn_sort \
        }; \
        _Static_assert(cairn_mistake != 1, CAIRN_I_SAY it " is const, so no load can set it. Write CAIRN_SKIP, or drop the const"); \
        _Static_assert(cairn_mistake != 2, CAIRN_I_SAY needs ", and " it " is a number. " \
                       "Write CAIRN_PROP (as an element, CAIRN_OF_VALUE), or CAIRN_CODEC for a long double or a volatile"); \
        _Static_assert(cairn_mistake != 3, CAIRN_I_SAY needs ", and " it " is a struct or a union. " \
                       "Write CAIRN_STRUCT (as an element, CAIRN_OF_STRUCT) with its own type, or a property with a .tag for each arm"); \
        _Static_assert(cairn_mistake != 4, CAIRN_I_SAY needs ", and " it " is text. Write CAIRN_PROP (as an element, CAIRN_OF_VALUE)"); \
        _Static_assert(cairn_mistake != 5, CAIRN_I_SAY needs ", and " it " is an array. " \
                       "Write CAIRN_ARRAY (as an element, CAIRN_OF_ARRAY) with an element such as CAIRN_OF_VALUE, or CAIRN_BYTES"); \
        _Static_assert(cairn_mistake != 6, CAIRN_I_SAY needs ", and " it " is a pointer. " \
                       "Write CAIRN_REF or CAIRN_WEAK (as an element, CAIRN_OF_REF) with the type that it points at, CAIRN_LIST for several, " \
                       "CAIRN_KEY for the entry of a table, CAIRN_SYMBOL for a function, or CAIRN_SKIP"); \
    }

/* The check for an element is found by the name of the macro that describes it. Not all have one. */
#define CAIRN_I_CHECK(describe) CAIRN_I_SECOND(CAIRN_I_CHECK_OF_##describe, CAIRN_I_CHECK_NOTHING, )
#define CAIRN_I_CHECK_NOTHING(...)
#define CAIRN_I_CHECK_TYPE_IS_GIVEN(it, T) \
    _Static_assert(sizeof #T > 1, CAIRN_I_SAY it " needs the name of a described type. Write it after the member, as in CAIRN_REF(next, Monster)");

#define CAIRN_I_CHECK_OF_CAIRN_I_VALUE , CAIRN_I_CHECK_VALUE
#define CAIRN_I_CHECK_VALUE(it, x, unused) CAIRN_I_EXPECT(it, x, CAIRN_I_VALUE_FORM(x), "CAIRN_PROP takes a number or text")
#define CAIRN_I_CHECK_OF_CAIRN_I_ENUM , CAIRN_I_CHECK_ENUM
#define CAIRN_I_CHECK_ENUM(it, x, unused) CAIRN_I_EXPECT(it, x, CAIRN_I_INTEGER_FORM(x), "an enum or a set of flags is an integer")
#define CAIRN_I_CHECK_OF_CAIRN_I_BYTES , CAIRN_I_CHECK_BYTES
#define CAIRN_I_CHECK_OF_CAIRN_I_BITSET , CAIRN_I_CHECK_BYTES
#define CAIRN_I_CHECK_BYTES(it, x, unused) \
    CAIRN_I_EXPECT(it, x, _Generic(CAIRN_I_ONE_CHAR_ARRAY(&(x)), char (*)[]: 1, unsigned char (*)[]: 1, default: 0), \
                   "CAIRN_BYTES and CAIRN_BITSET take an array of bytes")
#define CAIRN_I_CHECK_OF_CAIRN_I_STRUCT , CAIRN_I_CHECK_STRUCT
#define CAIRN_I_CHECK_STRUCT(it, x, T) \
    CAIRN_I_CHECK_TYPE_IS_GIVEN(it, T) CAIRN_I_EXPECT(it, x, _Generic(&(x), T *: 1, default: 0), "this takes an embedded " #T)
#define CAIRN_I_CHECK_OF_CAIRN_I_POINTER , CAIRN_I_CHECK_POINTER
#define CAIRN_I_CHECK_POINTER(it, x, T, role) \
    CAIRN_I_CHECK_TYPE_IS_GIVEN(it, T) CAIRN_I_EXPECT(it, x, CAIRN_I_POINTER_FORM(x, T, role), "this takes a pointer to " #T)
#define CAIRN_I_CHECK_OF_CAIRN_I_EXACT , CAIRN_I_CHECK_EXACT
#define CAIRN_I_CHECK_OF_CAIRN_I_DYNAMIC , CAIRN_I_CHECK_EXACT
#define CAIRN_I_CHECK_EXACT(it, x, C, unused) CAIRN_I_EXPECT(it, x, _Generic(&(x), C *: 1, default: 0), "this takes a " #C)
#define CAIRN_I_CHECK_OF_CAIRN_I_INNER , CAIRN_I_CHECK_INNER
#define CAIRN_I_CHECK_INNER(it, x, unused) \
    CAIRN_I_EXPECT(it, x, CAIRN_I_IS_POINTER(x), "CAIRN_INNER takes a pointer to a number") \
    CAIRN_I_EXPECT(it, x, !CAIRN_I_IS_RECORD(*(x)), "CAIRN_INNER takes a pointer to a number")
#define CAIRN_I_CHECK_OF_CAIRN_I_KEY , CAIRN_I_CHECK_KEY
#define CAIRN_I_CHECK_KEY(it, x, table) \
    CAIRN_I_EXPECT(it, x, CAIRN_I_IS_POINTER(x), "CAIRN_KEY takes a pointer to an entry of " #table) \
    CAIRN_I_EXPECT(it, x, _Generic((const __typeof__(*(x)) *)0, cairn_pointer_of_##table: 1, default: 0), \
                   "this takes a pointer to an entry of " #table)
#define CAIRN_I_CHECK_OF_CAIRN_I_SYMBOL , CAIRN_I_CHECK_SYMBOL
#define CAIRN_I_CHECK_SYMBOL(it, x, symbols) \
    CAIRN_I_EXPECT(it, x, _Generic(&(x), cairn_pointer_of_##symbols *: 1, default: 0), \
                   "this takes the type of pointer that " #symbols " lists")
#define CAIRN_I_CHECK_OF_CAIRN_I_ARRAY , CAIRN_I_CHECK_ARRAY
#define CAIRN_I_CHECK_OF_CAIRN_I_ENUM_ARRAY , CAIRN_I_CHECK_ARRAY
#define CAIRN_I_CHECK_ARRAY(it, x, ...) CAIRN_I_EXPECT(it, x, CAIRN_I_IS_ARRAY(x), "CAIRN_ARRAY takes an array of fixed length")
#define CAIRN_I_CHECK_OF_CAIRN_I_TILES , CAIRN_I_CHECK_TILES
#define CAIRN_I_CHECK_TILES(it, x, unused) \
    CAIRN_I_EXPECT(it, x, CAIRN_I_IS_ARRAY(x), "CAIRN_TILES takes an array of arrays, as CAIRN_GRID does a pointer") \
    CAIRN_I_EXPECT(it, x, CAIRN_I_IS_ARRAY((x)[0]), "CAIRN_TILES takes two dimensions")
#define CAIRN_I_CHECK_OF_CAIRN_I_LIST , CAIRN_I_CHECK_LIST
#define CAIRN_I_CHECK_LIST(it, x, ...) CAIRN_I_EXPECT(it, x, CAIRN_I_HAS_ELEMENTS(x), "CAIRN_LIST takes a pointer or an array")
#define CAIRN_I_CHECK_OF_CAIRN_I_GRID , CAIRN_I_CHECK_BLOCK
#define CAIRN_I_CHECK_OF_CAIRN_I_STB , CAIRN_I_CHECK_BLOCK
#define CAIRN_I_CHECK_BLOCK(it, x, ...) CAIRN_I_EXPECT(it, x, CAIRN_I_IS_POINTER(x), "CAIRN_GRID and the containers of stb_ds take a pointer")
#define CAIRN_I_CHECK_OF_CAIRN_I_ROWS , CAIRN_I_CHECK_ROWS
#define CAIRN_I_CHECK_ROWS(it, x, ...) \
    CAIRN_I_EXPECT(it, x, CAIRN_I_IS_POINTER(x), "CAIRN_OF_ROWS takes a pointer to pointers, as CAIRN_TILES does an array of arrays") \
    CAIRN_I_EXPECT(it, x, CAIRN_I_IS_POINTER((x)[0]), "CAIRN_OF_ROWS takes a pointer to pointers, as CAIRN_GRID does one to cells")

/* An element is a tuple. Anything else gives way to one that only complains. */
#define CAIRN_I_AS_ELEMENT(given) CAIRN_I_SECOND(CAIRN_I_IF_TUPLE given, CAIRN_I_NO_TUPLE, )(given)
#define CAIRN_I_IF_TUPLE(...) , CAIRN_I_OPEN_TUPLE,
#define CAIRN_I_OPEN_TUPLE(tuple) CAIRN_I_OPEN tuple
#define CAIRN_I_NO_TUPLE(given) LEAF, CAIRN_I_NO_ELEMENT, CAIRN_I_FIRST, 0, #given
#define CAIRN_I_NO_ELEMENT(x, text)
#define CAIRN_I_CHECK_OF_CAIRN_I_NO_ELEMENT , CAIRN_I_CHECK_NO_ELEMENT
#define CAIRN_I_CHECK_NO_ELEMENT(it, x, text) \
    _Static_assert(0, CAIRN_I_SAY it " needs an element, not a C type, and has `" text "`. Write CAIRN_OF_VALUE for numbers and text, " \
                      "CAIRN_OF_STRUCT(Type) for structs, or CAIRN_OF_REF(Type) for pointers");

/* The generator's own macros, in a file that was compiled and not given to it. */
#define CAIRN_I_FOR_GENERATOR(name) \
    _Static_assert(0, CAIRN_I_SAY name " is a decision for cairn-describe. Name this file with --decisions, and compile what that writes");

/* ---- Options ---- */

/* The preprocessor splits a compound literal at its commas, so nothing after an open brace is looked at. */
#if defined(CAIRN_STRICT_DESCRIPTIONS) && defined(__GNUC__)
#define CAIRN_I_IS_NAMED(option, rest) \
    ((sizeof option == 1 || CAIRN_I_STARTS_WITH(option, ".")) && \
     ((CAIRN_I_CONTAINS(option, '{') && !CAIRN_I_CONTAINS(option, '}')) || rest))
#define CAIRN_I_ARE_NAMED(a, b, c, d, e, f, g, h, ...) \
    CAIRN_I_IS_NAMED(#a, CAIRN_I_IS_NAMED(#b, CAIRN_I_IS_NAMED(#c, CAIRN_I_IS_NAMED(#d, \
    CAIRN_I_IS_NAMED(#e, CAIRN_I_IS_NAMED(#f, CAIRN_I_IS_NAMED(#g, CAIRN_I_IS_NAMED(#h, 1))))))))
#define CAIRN_I_CHECK_OPTIONS(...) \
    CAIRN_I_DEMAND(CAIRN_I_ARE_NAMED(__VA_ARGS__, , , , , , , , ), \
                   "an option in `" #__VA_ARGS__ "` lacks its name. Write each as .was = \"health\" or .always = true"),
#else
#define CAIRN_I_CHECK_OPTIONS(...)
#endif

/* clang-format on */
/* NOLINTEND(bugprone-branch-clone,bugprone-macro-parentheses,bugprone-sizeof-expression) */

#endif
