// From a member's type to the calls that describe it.
#ifndef CAIRN_CPP_VALUES_HPP
#define CAIRN_CPP_VALUES_HPP

#include <cairn/cpp/containers.hpp>
#include <cairn/cpp/options.hpp>
#include <cairn/cpp/pointers.hpp>

#include <array>

// The macros define functions that take one of these, so lookup finds them beside T or in the global
// namespace.
template <class T> struct cairn_tag_of {};

namespace cairn {
namespace detail {

template <class T> using class_name = decltype(cairn_name_of_class(cairn_tag_of<T>()));
template <class T> using c_type = decltype(cairn_c_type_of(cairn_tag_of<T>()));
template <class T> using enum_names = decltype(cairn_names_of_enum(cairn_tag_of<T>()));
template <class T> using row_table = decltype(cairn_table_of_row(cairn_tag_of<T>()));

template <class T> inline constexpr bool is_described = has<class_name, T> || has<c_type, T>;

template <class T> void describe_class(cairn_builder *builder) noexcept;

} // namespace detail

// For the functions of the C API that take a type.
template <class T> cairn_type type_of() noexcept {
    static_assert(detail::is_described<T>, "Cairn: this class has no description. Write CAIRN_CLASS for it");
    if constexpr (detail::has<detail::c_type, T>)
        return cairn_c_type_of(cairn_tag_of<T>());
    else if constexpr (detail::is_described<T>)
        return detail::describe_class<T>;
    else
        return nullptr;
}

namespace detail {

template <class T> inline constexpr bool never = false;

template <class T> struct fixed_array {};
template <class T, std::size_t N> struct fixed_array<T[N]> {
    using element = T;
    static constexpr std::size_t count = N;
};
template <class T, std::size_t N> struct fixed_array<std::array<T, N>> : fixed_array<T[N + !N]> {};
template <class T> using fixed_element = typename fixed_array<T>::element;

template <class T> inline constexpr bool is_pair = false;
template <class First, class Second> inline constexpr bool is_pair<std::pair<First, Second>> = true;
template <class T> inline constexpr bool is_variant = false;
template <class... Alternatives> inline constexpr bool is_variant<std::variant<Alternatives...>> = true;
template <class T> inline constexpr bool has_deleter = false;
template <class T, class Deleter> inline constexpr bool has_deleter<std::unique_ptr<T, Deleter>> = true;

template <class T, unsigned Reading> void add_value(cairn_builder *builder, const property_choices &choices);

template <class T> cairn_value_layout layout_of(cairn_value_form form) {
    cairn_value_layout layout{};
    layout.form = form;
    layout.size = sizeof(T);
    return layout;
}

// As in C, a plain char is signed in files and a long has 64 bits, whatever the platform.
template <class T> cairn_value_layout number_layout() {
    if constexpr (std::is_enum_v<T>) {
        cairn_value_layout layout = number_layout<std::underlying_type_t<T>>();
        if constexpr (has<enum_names, T>)
            layout.names = cairn_names_of_enum(cairn_tag_of<T>());
        return layout;
    } else {
        const bool is_signed = std::is_signed_v<T> || std::is_same_v<T, char>;
        cairn_value_layout layout = layout_of<T>(std::is_same_v<T, bool>       ? CAIRN_FORM_BOOL
                                                 : std::is_floating_point_v<T> ? CAIRN_FORM_FLOAT
                                                 : is_signed                   ? CAIRN_FORM_SIGNED
                                                                               : CAIRN_FORM_UNSIGNED);
        layout.is_wide = std::is_same_v<T, long> || std::is_same_v<T, unsigned long>;
        return layout;
    }
}

template <class P, class T> void add_owner(cairn_builder *builder) {
    constexpr bool is_sole = !has<pointee_of, P> || has_deleter<P>;
    if constexpr (!has<class_name, T>) {
        static_assert(never<T>,
                      "Cairn: this pointer's target is no described class. Write CAIRN_CLASS for it, "
                      "or hold a std::optional or a std::vector in place of the pointer");
    } else if constexpr (!std::is_polymorphic_v<T> && !has<creation, T>) {
        static_assert(never<T>, "Cairn: a load must construct this pointer's target. Give it a default "
                                "constructor, which may be private if it has CAIRN_FRIEND");
    } else if constexpr (is_sole && std::is_polymorphic_v<T> && !std::is_final_v<T> &&
                         !std::has_virtual_destructor_v<T>) {
        static_assert(never<T>, "Cairn: this pointer deletes its target through a base. Give that a virtual "
                                "destructor");
    } else {
        cairn_value_layout layout = layout_of<P>(CAIRN_FORM_POINTER);
        layout.type = type_of<T>();
        layout.pointer = &pointer_access_of<P>;
        if constexpr (std::is_pointer_v<P>) {
            static constexpr cairn_lifetime plain = {
                alignof(P), construct<P>, smart_pointer<P>::reset, exchange<P>, nullptr, nullptr, nullptr,
                {}};
            layout.lifetime = &plain;
        } else {
            layout.lifetime = &lifetime_of<P, role::managed>;
        }
        cairn_add_value(builder, &layout);
    }
}

template <class P, unsigned Reading> void add_plain_pointer(cairn_builder *builder, names table) {
    using T = std::remove_cv_t<std::remove_pointer_t<P>>;
    cairn_value_layout layout = layout_of<P>(CAIRN_FORM_OBSERVER);
    if constexpr (Reading == as_owned) {
        return add_owner<P, T>(builder);
    } else if constexpr (Reading == as_key) {
        layout.form = CAIRN_FORM_KEY;
        layout.names = table;
    } else if constexpr (has<row_table, T>) {
        layout.form = CAIRN_FORM_KEY;
        layout.names = cairn_table_of_row(cairn_tag_of<T>());
    } else if constexpr (is_described<T>) {
        layout.type = type_of<T>();
    } else if constexpr (std::is_same_v<P, const char *>) {
        layout.form = CAIRN_FORM_C_STRING;
    } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, char>) {
        layout.count = sizeof(T);
    } else {
        static_assert(never<P>, "Cairn: it cannot tell what this pointer points at. Write CAIRN_CLASS or "
                                "CAIRN_ROWS for its target, use std::string for text, or skip(member)");
    }
    cairn_add_value(builder, &layout);
}

template <class Cell> constexpr bool check_cell() {
    static_assert(std::is_trivially_copyable_v<Cell>,
                  "Cairn: .grid() and .by() need elements that are trivially copyable. Leave the option out");
    return std::is_trivially_copyable_v<Cell>;
}

template <class A, unsigned Reading> void add_array(cairn_builder *builder, const property_choices &choices) {
    using element = fixed_element<A>;
    constexpr unsigned inner = Reading & ~(as_grid | as_by_name);
    static_assert(sizeof(A) == sizeof(element) * fixed_array<A>::count,
                  "Cairn: an empty array needs skip(member)");
    cairn_value_layout layout = layout_of<A>(CAIRN_FORM_ARRAY);
    if constexpr (inner != Reading)
        static_cast<void>(check_cell<element>());
    if constexpr (!std::is_trivially_copyable_v<A> || (Reading & as_owned) != 0)
        layout.lifetime = &lifetime_of<boxed<A>, role::plain>;
    if constexpr ((Reading & as_by_name) != 0)
        layout.names = choices.table;
    if constexpr ((Reading & as_grid) != 0 && has<fixed_element, element>) {
        layout.form = CAIRN_FORM_TILES;
        layout.count = fixed_array<element>::count;
        cairn_add_value(builder, &layout);
        add_value<fixed_element<element>, inner>(builder, choices);
    } else {
        cairn_add_value(builder, &layout);
        add_value<element, inner>(builder, choices);
    }
}

template <class T, role Role> void begin_unnamed(cairn_builder *builder, const char *suffix) {
    cairn_class_layout layout{};
    layout.name = suffix;
    layout.size = sizeof(T);
    layout.lifetime = &lifetime_of<T, Role>;
    layout.is_choice = is_variant<T>;
    cairn_begin_unnamed(builder, &layout);
}

template <class T, unsigned Reading>
void add_part(cairn_builder *builder, const char *name, std::size_t offset, const property_choices &choices) {
    const cairn_property_options none{};
    cairn_add_property(builder, name, offset, alignof(T), &none);
    add_value<std::remove_const_t<T>, Reading>(builder, choices);
}

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#endif

// An option for the member is for a map's keys if they can take it, and otherwise for its values.
template <class P, unsigned Reading> void add_entry(cairn_builder *builder, const property_choices &choices) {
    using key = typename P::first_type;
    constexpr unsigned of_key = Reading & (std::is_pointer_v<key>    ? as_key
                                           : std::is_integral_v<key> ? as_index
                                                                     : 0U);
    begin_unnamed<P, role::plain>(builder, "entry");
    add_part<key, of_key>(builder, "key", offsetof(P, first), choices);
    add_part<typename P::second_type, Reading & ~of_key>(builder, "value", offsetof(P, second), choices);
    cairn_end_unnamed(builder);
}

template <class P> void add_pair(cairn_builder *builder, const property_choices &choices) {
    begin_unnamed<P, role::plain>(builder, "pair");
    add_part<typename P::first_type, as_deduced>(builder, "first", offsetof(P, first), choices);
    add_part<typename P::second_type, as_deduced>(builder, "second", offsetof(P, second), choices);
    cairn_end_unnamed(builder);
}

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

template <class Element> constexpr bool check_element() {
    static_assert(
        std::is_default_constructible_v<Element>,
        "Cairn: a load must construct this container's elements. Give them a public default constructor");
    return std::is_default_constructible_v<Element>;
}

template <class C, unsigned Reading>
void add_container(cairn_builder *builder, const property_choices &choices) {
    using element = typename container_of<C>::element;
    constexpr unsigned inner = Reading & ~as_grid;
    if constexpr (inner != Reading)
        static_cast<void>(check_cell<element>());
    if constexpr (check_element<element>()) {
        cairn_value_layout layout = layout_of<C>(CAIRN_FORM_CONTAINER);
        layout.lifetime = &lifetime_of<C, role::managed>;
        layout.container = &container_access_of<typename container_of<C>::calls>;
        if constexpr (inner != Reading) {
            layout.width = extent_at(builder, choices.width);
            layout.height = extent_at(builder, choices.height);
        }
        cairn_add_value(builder, &layout);
        if constexpr (has<mapped_member, C> && is_pair<element>)
            add_entry<element, inner>(builder, choices);
        else
            add_value<element, inner>(builder, choices);
    }
}

template <class V, std::size_t Index>
void add_alternative(cairn_builder *builder, const property_choices &choices) {
    using traits = alternative_traits<V, Index>;
    if constexpr (check_element<typename traits::element>()) {
        const cairn_property_options none{};
        cairn_value_layout layout = layout_of<V>(CAIRN_FORM_CONTAINER);
        layout.container = &container_access_of<sequence_calls<V, traits>>;
        cairn_add_property(builder, "", 0, alignof(V), &none);
        cairn_add_value(builder, &layout);
        add_value<typename traits::element, as_deduced>(builder, choices);
    }
}

template <class V, std::size_t... Index>
void add_variant(cairn_builder *builder, const property_choices &choices, std::index_sequence<Index...>) {
    begin_unnamed<V, role::managed>(builder, "choice");
    (add_alternative<V, Index>(builder, choices), ...);
    cairn_end_unnamed(builder);
}

template <class T> void add_leaf(cairn_builder *builder, cairn_value_form form) {
    cairn_value_layout layout = layout_of<T>(form);
    if constexpr (is_described<T>) {
        layout.type = type_of<T>();
    } else if constexpr (has<text_members, T>) {
        layout.text = &text_access_of<T>;
        layout.lifetime = &lifetime_of<T, role::managed>;
    }
    cairn_add_value(builder, &layout);
}

template <class T> void add_deduced(cairn_builder *builder, const property_choices &choices) {
    if constexpr (is_described<T>) {
        add_leaf<T>(builder, CAIRN_FORM_STRUCT);
    } else if constexpr (has<text_members, T>) {
        add_leaf<T>(builder, CAIRN_FORM_TEXT);
    } else if constexpr (std::is_array_v<T>) {
        add_leaf<T>(builder, CAIRN_FORM_CHARACTERS);
    } else if constexpr (std::is_same_v<T, cairn_link>) {
        add_leaf<T>(builder, CAIRN_FORM_LINK);
    } else if constexpr (has<pointee_of, T>) {
        add_owner<T, std::remove_const_t<pointee_of<T>>>(builder);
    } else if constexpr (is_pair<T>) {
        add_pair<T>(builder, choices);
    } else if constexpr (is_variant<T>) {
        add_variant<T>(builder, choices, std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (std::is_same_v<T, std::monostate>) {
        begin_unnamed<T, role::plain>(builder, "nothing");
        cairn_end_unnamed(builder);
    } else if constexpr (has_deleter<T>) {
        static_assert(never<T>,
                      "Cairn: a load makes objects with new, so a unique_ptr cannot have a deleter of "
                      "its own. Use the default, or skip(member)");
    } else {
        static_assert(never<T>, "Cairn: this type cannot be saved. Write CAIRN_CLASS for a class, specialise "
                                "cairn::container_traits for a container, or skip(member)");
    }
}

template <class T> constexpr bool holds_elements() {
    if constexpr (!std::is_class_v<T> || is_described<T> || has<text_members, T>)
        return false;
    else
        return !std::is_void_v<container_of<T>>;
}

template <class T, unsigned Reading> void add_value(cairn_builder *builder, const property_choices &choices) {
    constexpr bool is_number =
        (std::is_arithmetic_v<T> || std::is_enum_v<T>)&&!std::is_same_v<T, long double>;
    constexpr bool is_text_array = std::rank_v<T> == 1 && std::is_same_v<std::remove_extent_t<T>, char>;
    if constexpr (std::is_reference_v<T> || std::is_const_v<T>) {
        static_assert(never<T>,
                      "Cairn: a load cannot set a reference or a const member. Use a pointer, drop the "
                      "const, or skip(member)");
    } else if constexpr (Reading == as_coded && std::is_trivially_copyable_v<T>) {
        cairn_value_layout layout = layout_of<T>(CAIRN_FORM_CODEC);
        layout.codec = choices.codec;
        cairn_add_value(builder, &layout);
    } else if constexpr (has<fixed_element, T> && !(is_text_array && Reading == as_deduced)) {
        add_array<T, Reading>(builder, choices);
    } else if constexpr (holds_elements<T>()) {
        add_container<T, Reading>(builder, choices);
    } else if constexpr (is_number && (Reading == as_deduced || Reading == as_index)) {
        cairn_value_layout layout = number_layout<T>();
        if constexpr (Reading == as_index)
            layout.names = choices.table;
        cairn_add_value(builder, &layout);
    } else if constexpr (std::is_pointer_v<T> &&
                         (Reading == as_deduced || Reading == as_key || Reading == as_owned)) {
        add_plain_pointer<T, Reading>(builder, choices.table);
    } else if constexpr (Reading == as_deduced) {
        add_deduced<T>(builder, choices);
    } else {
        static_assert(never<T>,
                      "Cairn: this option does not suit the member. .key() and .owned() are for plain "
                      "pointers, .index() for integers, .by() for arrays, .grid() for sequences, and "
                      ".codec() for what is trivially copyable");
    }
}

} // namespace detail
} // namespace cairn

#endif
