// Describing C++ types. Each macro goes at namespace scope, beside its type or in the global namespace, and
// in a header if several source files save the type. They may come in any order, but before the code that
// saves.
#ifndef CAIRN_CPP_MACROS_HPP
#define CAIRN_CPP_MACROS_HPP

#include <cairn/cpp/classes.hpp>

#include <string_view>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, members and chains of calls

// CAIRN_CLASS(T, items...), with up to 128 of these:
//
//     member        (member, .option().option())   see cairn::property_options
//     base(B)       base(B, .option())             a base that has saved members, or that is pointed at
//     bits(member)  bits(member, .option())        a bitfield
//     skip(member)                                 not saved, and so not forgotten for cairn_audit
//     with(.option().option())                     see cairn::class_options
#define CAIRN_CLASS(...) CAIRN_I_CLASS(__VA_ARGS__, CAIRN_I_NOTHING)

// In a class with private members or a private default constructor. Its CAIRN_CLASS goes in its own
// namespace.
#define CAIRN_FRIEND(T) \
    friend struct ::cairn::access; \
    template <class cairn_describer> friend void cairn_describe_class(cairn_describer &, ::cairn_tag_of<T>)

// The classes that derive directly from B. Each names it in its own description, as `base(B)`.
#define CAIRN_SUBCLASSES(B, ...) \
    [[maybe_unused]] inline ::cairn::detail::type_list<__VA_ARGS__> cairn_subclasses_of(::cairn_tag_of<B>) { \
        return {}; \
    }

// (E, constants...), where each is a name or `(name, .was("former"))`. An enum without one is saved as its
// number. A flag's constant is its mask.
#define CAIRN_ENUM_CLASS(E, ...) CAIRN_I_ENUM_CLASS(E, false, __VA_ARGS__)
#define CAIRN_FLAGS_CLASS(E, ...) CAIRN_I_ENUM_CLASS(E, true, __VA_ARGS__)

// CAIRN_ROWS(name, T, range, key) or (name, T, range, key, {"former", "present"}...): a table, into which
// every `T *` is a key. The range is evaluated at each save and load, and holds the rows, pointers to them,
// or pairs that end in either. `key` is an expression of `row` and of the range's `element`, and gives a
// string.
#define CAIRN_ROWS(name, T, range, ...) CAIRN_I_ROWS_OF(name, T, range, __VA_ARGS__, {nullptr, nullptr})

// A struct that a C file describes, for use in classes.
#define CAIRN_C_TYPE(T) \
    CAIRN_DECLARE(T); \
    [[maybe_unused]] inline cairn_type cairn_c_type_of(::cairn_tag_of<T>) { \
        return cairn_type_of_##T; \
    }

// clang-format off

#ifdef __GNUC__
#define CAIRN_I_OPEN_CLASS _Pragma("GCC diagnostic push") \
    _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"") _Pragma("GCC diagnostic ignored \"-Wconversion\"")
#define CAIRN_I_CLOSE_CLASS _Pragma("GCC diagnostic pop")
// Bitfields are looked for in bytes that have no virtual table.
#define CAIRN_I_ON_RAW_BYTES __attribute__((no_sanitize("vptr")))
#else
#define CAIRN_I_OPEN_CLASS
#define CAIRN_I_CLOSE_CLASS
#define CAIRN_I_ON_RAW_BYTES
#endif

#define CAIRN_I_CLASS(T, ...) \
    [[maybe_unused]] constexpr const char *cairn_name_of_class(::cairn_tag_of<T>) { return #T; } \
    CAIRN_I_OPEN_CLASS \
    template <class cairn_describer> \
    CAIRN_I_ON_RAW_BYTES void cairn_describe_class([[maybe_unused]] cairn_describer &cairn_d, ::cairn_tag_of<T>) { \
        using cairn_owner [[maybe_unused]] = T; \
        CAIRN_I_EACH(CAIRN_I_ITEM, __VA_ARGS__) \
    } \
    CAIRN_I_CLOSE_CLASS

#define CAIRN_I_ENUM_CLASS(E, is_flags, ...) \
    [[maybe_unused]] inline ::cairn::names cairn_names_of_enum(::cairn_tag_of<E>) { \
        return [](cairn_builder *cairn_b) { \
            using cairn_owner = E; \
            const bool cairn_is_flags = is_flags; \
            cairn_begin_enum(cairn_b, #E, cairn_is_flags); \
            CAIRN_I_EACH(CAIRN_I_CONSTANT, __VA_ARGS__) \
        }; \
    }

#define CAIRN_I_ROWS_OF(name, T, range, key, ...) \
    inline void cairn_names_of_##name(cairn_builder *cairn_b) { \
        static const cairn_rename cairn_renamed[] = {__VA_ARGS__}; \
        cairn_table_options cairn_options{}; \
        cairn_options.renamed = cairn_renamed; \
        cairn_define_table(cairn_b, #name, [](cairn_rows *cairn_r) noexcept { \
            for (const auto &element : range) { \
                const T &row = ::cairn::detail::row_of<T>(element); \
                cairn_add_row(cairn_r, std::addressof(row), ::cairn::detail::text_of(key)); \
            } \
        }, &cairn_options); \
    } \
    [[maybe_unused]] inline ::cairn::names cairn_table_of_row(::cairn_tag_of<T>) { return cairn_names_of_##name; }

// An item is a word with arguments, something in parentheses, or a name. A CAIRN_I_WORD macro gives two
// arguments, which moves what it has chosen into the second place.
#define CAIRN_I_PICK(...) CAIRN_I_PICK_SECOND(__VA_ARGS__)
#define CAIRN_I_PICK_SECOND(first, second, ...) second
#define CAIRN_I_WRAPPED(...) ~, CAIRN_I_FOR_WRAPPED
#define CAIRN_I_APPLY(...) CAIRN_I_APPLY_TO(__VA_ARGS__)
#define CAIRN_I_APPLY_TO(action, ...) action(__VA_ARGS__)
#define CAIRN_I_UNWRAP(...) __VA_ARGS__
#define CAIRN_I_FOR_WRAPPED(usual, item) (usual, CAIRN_I_UNWRAP item)
#define CAIRN_I_FOR_BARE(usual, item) CAIRN_I_PICK(CAIRN_I_WORD_##item, (usual, item, ), ~)
#define CAIRN_I_CHOOSE(usual, item) CAIRN_I_PICK(CAIRN_I_WRAPPED item, CAIRN_I_FOR_BARE, ~)(usual, item)
#define CAIRN_I_RUN(chosen) CAIRN_I_APPLY chosen
#define CAIRN_I_ITEM(item) CAIRN_I_RUN(CAIRN_I_CHOOSE(CAIRN_I_ADD_MEMBER, item))
#define CAIRN_I_CONSTANT(item) CAIRN_I_RUN(CAIRN_I_CHOOSE(CAIRN_I_ADD_CONSTANT, item))

#define CAIRN_I_WITH_OPTIONS(subject, options, more, ...) subject, options more
#define CAIRN_I_WORD_base(...) ~, (CAIRN_I_ADD_BASE, CAIRN_I_WITH_OPTIONS(__VA_ARGS__, , , ))
#define CAIRN_I_WORD_bits(...) ~, (CAIRN_I_ADD_BITS, CAIRN_I_WITH_OPTIONS(__VA_ARGS__, , , ))
#define CAIRN_I_WORD_skip(...) ~, (CAIRN_I_ADD_SKIP, __VA_ARGS__)
#define CAIRN_I_WORD_with(...) ~, (CAIRN_I_ADD_OPTIONS, __VA_ARGS__)
#define CAIRN_I_WORD_CAIRN_I_NOTHING ~, (CAIRN_I_ADD_NOTHING, ~)

#define CAIRN_I_CHOSEN(options) ::cairn::property_options<cairn_owner>{cairn_d.instance, {}} options
#define CAIRN_I_TYPE_OF_MEMBER(m) decltype(static_cast<cairn_owner *>(nullptr)->m)

#define CAIRN_I_ADD_NOTHING(...)
#define CAIRN_I_ADD_MEMBER(m, options) \
    cairn_d.template member<CAIRN_I_TYPE_OF_MEMBER(m)>(#m, offsetof(cairn_owner, m), CAIRN_I_CHOSEN(options));
#define CAIRN_I_ADD_BASE(B, options) cairn_d.template base<B>(CAIRN_I_CHOSEN(options));
#define CAIRN_I_ADD_BITS(m, options) \
    static_cast<cairn_owner *>(cairn_d.instance)->m = cairn_d.template ones<CAIRN_I_TYPE_OF_MEMBER(m)>(); \
    cairn_d.template bits<CAIRN_I_TYPE_OF_MEMBER(m)>(#m, CAIRN_I_CHOSEN(options));
#define CAIRN_I_ADD_SKIP(m) cairn_d.template skip<CAIRN_I_TYPE_OF_MEMBER(m)>(#m, offsetof(cairn_owner, m));
#define CAIRN_I_ADD_OPTIONS(...) \
    if (!cairn_d.has_options) ::cairn::class_options<cairn_owner>{cairn_d} __VA_ARGS__;
#define CAIRN_I_ADD_CONSTANT(c, options) \
    ::cairn::detail::add_constant(cairn_b, #c, cairn_owner::c, cairn_is_flags, ::cairn::name_options{} options);

// The preprocessor does not recurse, so a list is padded and taken sixteen items at a time.
#define CAIRN_I_PADDING CAIRN_I_NOTHING, CAIRN_I_NOTHING, CAIRN_I_NOTHING, CAIRN_I_NOTHING, \
    CAIRN_I_NOTHING, CAIRN_I_NOTHING, CAIRN_I_NOTHING, CAIRN_I_NOTHING
#define CAIRN_I_SIXTEEN(...) CAIRN_I_SIXTEEN_OF(__VA_ARGS__)
#define CAIRN_I_SIXTEEN_OF(x, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
    x(a) x(b) x(c) x(d) x(e) x(f) x(g) x(h) x(i) x(j) x(k) x(l) x(m) x(n) x(o) x(p)
#define CAIRN_I_REST(...) CAIRN_I_REST_OF(__VA_ARGS__, CAIRN_I_PADDING, CAIRN_I_PADDING)
#define CAIRN_I_REST_OF(...) CAIRN_I_AFTER_SIXTEEN(__VA_ARGS__)
#define CAIRN_I_AFTER_SIXTEEN(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) __VA_ARGS__
#define CAIRN_I_HALF(x, ...) CAIRN_I_SIXTEEN(x, __VA_ARGS__) CAIRN_I_SIXTEEN(x, CAIRN_I_REST(__VA_ARGS__))
#define CAIRN_I_AFTER_HALF(...) CAIRN_I_REST(CAIRN_I_REST(__VA_ARGS__))
#define CAIRN_I_WHOLE(x, ...) CAIRN_I_HALF(x, __VA_ARGS__) CAIRN_I_HALF(x, CAIRN_I_AFTER_HALF(__VA_ARGS__))
#define CAIRN_I_AFTER_WHOLE(...) CAIRN_I_AFTER_HALF(CAIRN_I_AFTER_HALF(__VA_ARGS__))
#define CAIRN_I_EACH(x, ...) CAIRN_I_EACH_OF(x, __VA_ARGS__, CAIRN_I_PADDING, CAIRN_I_PADDING)
#define CAIRN_I_EACH_OF(x, ...) CAIRN_I_WHOLE(x, __VA_ARGS__) CAIRN_I_WHOLE(x, CAIRN_I_AFTER_WHOLE(__VA_ARGS__)) \
    CAIRN_I_NO_MORE(CAIRN_I_AFTER_WHOLE(CAIRN_I_AFTER_WHOLE(__VA_ARGS__)))
#define CAIRN_I_NO_MORE(...) CAIRN_I_NO_MORE_THAN(__VA_ARGS__)
#define CAIRN_I_NO_MORE_THAN(next, ...) \
    static_assert(std::string_view(#next) == "CAIRN_I_NOTHING", \
                  "Cairn: a list has at most 128 items. Move some members into a struct or a base");

// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#endif
