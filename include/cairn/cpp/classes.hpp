// What the macros call to describe a class, an enum or a table.
#ifndef CAIRN_CPP_CLASSES_HPP
#define CAIRN_CPP_CLASSES_HPP

#include <cairn/cpp/values.hpp>

#include <cstdio>
#include <typeinfo>

namespace cairn::detail {

template <class... Types> struct type_list {};

template <class T> using listed_subclasses = decltype(cairn_subclasses_of(cairn_tag_of<T>()));

template <class T> auto subclasses_of() {
    if constexpr (has<listed_subclasses, T>)
        return listed_subclasses<T>();
    else
        return type_list<>();
}

#if defined(__cpp_rtti) || defined(_CPPRTTI)
template <class... Types> cairn_type find_class(const std::type_info &wanted, type_list<Types...>) noexcept {
    cairn_type found = nullptr;
    static_cast<void>(wanted);
    static_cast<void>(
        ((found = wanted == typeid(Types) ? type_of<Types>() : find_class(wanted, subclasses_of<Types>())) ||
         ...));
    return found;
}

template <class T> cairn_type real_type_of(const void *object) noexcept {
    return find_class(typeid(*static_cast<const T *>(object)), type_list<T>());
}
#else
// Nothing is taken for a T until the game says how to tell.
template <class T> cairn_type real_type_of(const void * /*object*/) noexcept {
    return nullptr;
}
#endif

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif

// Only this cast reaches a private base, and it does not compile from a virtual one.
template <class Base, class T> auto downcasts(Base *base, T *) -> decltype((T *)base, std::true_type());
std::false_type downcasts(...);

template <class Base, class T> std::size_t offset_of_base(void *instance) noexcept {
    const Base *base = (Base *)static_cast<T *>(instance);
    return static_cast<std::size_t>(reinterpret_cast<const char *>(base) -
                                    static_cast<const char *>(instance));
}

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

template <class T> struct describer : description {
    std::size_t base_count;

    template <class Member, unsigned Reading>
    void member(const char *name, std::size_t offset, property_options<T, Reading> given) {
        if (!has_options)
            return;
        cairn_property_options &chosen = given.choices.options;
        chosen.strings = CAIRN_STRINGS_BORROWED;
        if constexpr (has<fixed_element, Member>)
            chosen.chunk = (Reading & as_grid) != 0 && !has<fixed_element, fixed_element<Member>>;
        else
            chosen.chunk = (Reading & as_grid) != 0;
        cairn_add_property(builder, name, offset, alignof(Member), &chosen);
        add_value<Member, Reading>(builder, given.choices);
    }

    template <class Base> void base(property_options<T> given) {
        if constexpr (!std::is_base_of_v<Base, T> || std::is_same_v<Base, T>) {
            static_assert(never<Base>, "Cairn: base(...) names a class that is no base of this one");
        } else if constexpr (!decltype(downcasts(std::declval<Base *>(), std::declval<T *>()))::value) {
            static_assert(never<Base>,
                          "Cairn: a virtual base has no fixed place, so it cannot be saved. Inherit "
                          "from it without `virtual`, or leave it out if it has no state");
        } else if (has_options) {
            // The first is `base`, as it usually is in C, and any other is called after its class.
            const char *name = "base";
            if constexpr (has<class_name, Base>)
                name = base_count ? cairn_name_of_class(cairn_tag_of<Base>()) : name;
            member<Base>(name, offset_of_base<Base, T>(instance), given);
            cairn_mark_base(builder);
            base_count++;
        } else {
            has_polymorphic_base |= std::is_polymorphic_v<Base>;
        }
    }

    template <class Member> void skip(const char *name, std::size_t offset) {
        if (has_options)
            cairn_add_skip(builder, name, offset, sizeof(Member), alignof(Member));
    }

    // A value with every bit set, for the macro to store in the bitfield before `bits` looks for it.
    template <class Member> Member ones() const {
        if constexpr (std::is_enum_v<Member>)
            return static_cast<Member>(ones<std::underlying_type_t<Member>>());
        else
            return static_cast<Member>(has_options ? -1 : 0);
    }

    template <class Member, unsigned Reading>
    void bits(const char *name, property_options<T, Reading> given) {
        static_assert(Reading == as_deduced || Reading == as_index,
                      "Cairn: this option does not suit a bitfield");
        if (!has_options)
            return;
        cairn_value_layout layout = number_layout<Member>();
        layout.is_bitfield = true;
        layout.is_wide = false;
        if constexpr (Reading == as_index)
            layout.names = given.choices.table;
        cairn_add_property(builder, name, 0, 1, &given.choices.options);
        cairn_add_value(builder, &layout);
    }

    template <class... Subclasses> void subclasses(type_list<Subclasses...>) {
        (cairn_add_subtype(builder, type_of<Subclasses>()), ...);
    }

    bool has_polymorphic_base;
};

template <class T> void describe_class(cairn_builder *builder) noexcept {
    cairn_class_layout layout{};
    layout.name = cairn_name_of_class(cairn_tag_of<T>());
    layout.size = sizeof(T);
    layout.lifetime = &lifetime_of<T, role::object>;
    layout.has_hidden_pointer = std::is_polymorphic_v<T>;
    describer<T> described{};
    described.builder = builder;
    described.instance = cairn_begin_class(builder, &layout);
    if (!described.instance)
        return;
    cairn_describe_class(described, cairn_tag_of<T>());
    if constexpr (std::is_polymorphic_v<T>) {
#if defined(__cpp_rtti) || defined(_CPPRTTI)
        const bool needs_own = true;
#else
        const bool needs_own = !described.has_polymorphic_base && !std::is_final_v<T>;
#endif
        if (needs_own && !described.options.real_type)
            described.options.real_type = real_type_of<T>;
    }
    cairn_set_class_options(builder, &described.options);
    described.has_options = true;
    cairn_describe_class(described, cairn_tag_of<T>());
    described.subclasses(subclasses_of<T>());
}

template <class T> const char *innermost_name() {
    if constexpr (has<class_name, T>)
        return cairn_name_of_class(cairn_tag_of<T>());
    else if constexpr (has<pointee_of, T>)
        return innermost_name<std::remove_const_t<pointee_of<T>>>();
    else if constexpr (has<fixed_element, T>)
        return innermost_name<fixed_element<T>>();
    else if constexpr (is_pair<T>)
        return innermost_name<typename T::second_type>();
    else if constexpr (holds_elements<T>())
        return innermost_name<typename container_of<T>::element>();
    else
        return has<text_members, T> ? "text" : "value";
}

// A root that is no class is an object with the one property `value`, as a C global is.
template <class T> void describe_root(cairn_builder *builder) noexcept {
    char name[2 * CAIRN_NAME_SIZE];
    static_cast<void>(std::snprintf(name, sizeof name, "%s_root", innermost_name<T>()));
    cairn_class_layout layout{};
    layout.name = name;
    layout.size = sizeof(T);
    layout.lifetime = &lifetime_of<boxed<T>, role::plain>;
    describer<T> described{};
    described.builder = builder;
    described.has_options = cairn_begin_class(builder, &layout) != nullptr;
    described.template member<T>("value", 0, property_options<T>());
}

// The core reads every enum of four bytes as signed, as C's are.
template <class E>
void add_constant(cairn_builder *builder, const char *name, E constant, bool is_flag,
                  name_options given) noexcept {
    using number = std::underlying_type_t<E>;
    auto value = static_cast<uint64_t>(static_cast<number>(constant));
    if (is_flag)
        value &= UINT64_MAX >> (64 - 8 * sizeof(E));
    else if (sizeof(E) == 4 && !std::is_same_v<number, unsigned long>)
        value = static_cast<uint64_t>(static_cast<int32_t>(value));
    else if (std::is_same_v<number, char>)
        value = static_cast<uint64_t>(static_cast<int8_t>(value)); // NOLINT(bugprone-signed-char-misuse)
    cairn_add_enum_name(builder, name, value, &given.options);
}

inline const char *text_of(const char *text) noexcept {
    return text;
}

template <class Text> auto text_of(const Text &text) noexcept -> decltype(text.c_str()) {
    return text.c_str();
}

// The row that an element of a table's range is, points at, or has as a map's value.
template <class Row, class Element> const Row &row_of(const Element &element) noexcept {
    if constexpr (std::is_base_of_v<Row, Element>)
        return element;
    else if constexpr (is_pair<Element>)
        return row_of<Row>(element.second);
    else
        return *element;
}

} // namespace cairn::detail

#endif
