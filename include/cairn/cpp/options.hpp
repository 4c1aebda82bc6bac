// What can follow a member in CAIRN_CLASS, as in `(hp, .was("health").always())`, and what can go in
// `with(...)`. Those with the same names in <cairn/describe.h> mean the same.
#ifndef CAIRN_CPP_OPTIONS_HPP
#define CAIRN_CPP_OPTIONS_HPP

#include <cairn/cpp/lifetime.hpp>

namespace cairn {

// A table's function: CAIRN_SYMBOLS_OF(name).
using names = void (*)(cairn_builder *builder);

namespace detail {

// The options that decide how a member's type is read.
enum reading : unsigned {
    as_deduced = 0,
    as_key = 1,
    as_index = 2,
    as_owned = 4,
    as_by_name = 8,
    as_grid = 16,
    as_coded = 32
};

// An integer member of the class that is being described.
struct number_place {
    std::size_t offset;
    std::size_t size; // 0 for none
    bool is_signed;
};

struct property_choices {
    cairn_property_options options;
    names table;
    const cairn_codec *codec;
    number_place width, height;
};

template <class T, class Owner, class Number>
number_place place_of(const void *instance, Number Owner::*member) noexcept {
    static_assert(std::is_integral_v<Number>, "Cairn: a grid's side or an id must be an integer member");
    const Number *number = &(static_cast<const T *>(instance)->*member);
    return {static_cast<std::size_t>(reinterpret_cast<const char *>(number) -
                                     static_cast<const char *>(instance)),
            sizeof(Number), std::is_signed_v<Number>};
}

inline const cairn_extent *extent_at(cairn_builder *builder, number_place place) noexcept {
    return place.size ? cairn_member_extent(builder, place.offset, place.size, place.is_signed) : nullptr;
}

template <auto Function, class T, class... Arguments> decltype(auto) call(T &object, Arguments... arguments) {
    if constexpr (std::is_member_function_pointer_v<decltype(Function)>)
        return (object.*Function)(arguments...);
    else
        return Function(object, arguments...);
}

// A class's description is run twice: for its options, and then for its members.
struct description {
    cairn_builder *builder;
    void *instance; // zeroed bytes, in which nothing is constructed
    cairn_type_options options;
    bool has_options;
};

} // namespace detail

template <class T, unsigned Reading = detail::as_deduced> struct property_options {
    const void *instance;
    detail::property_choices choices;

    property_options name(const char *in_files) {
        choices.options.name = in_files;
        return *this;
    }
    property_options was(const char *former_names) {
        choices.options.was = former_names;
        return *this;
    }
    property_options always() {
        choices.options.always = true;
        return *this;
    }
    property_options follow_default() {
        choices.options.follow_default = true;
        return *this;
    }
    property_options required() {
        choices.options.required = true;
        return *this;
    }
    property_options wide() {
        choices.options.wide = true;
        return *this;
    }
    // A plain pointer that owns its target, which came from `new`.
    property_options<T, Reading | detail::as_owned> owned() {
        return {instance, choices};
    }
    // A pointer to a row of a table, an integer that is a row's position, and an array with an element for
    // each.
    property_options<T, Reading | detail::as_key> key(names table) {
        choices.table = table;
        return {instance, choices};
    }
    property_options<T, Reading | detail::as_index> index(names table) {
        choices.table = table;
        return {instance, choices};
    }
    property_options<T, Reading | detail::as_by_name> by(names table) {
        choices.table = table;
        return {instance, choices};
    }
    // An array of arrays, or any sequence, as a chunk.
    property_options<T, Reading | detail::as_grid> grid() {
        return {instance, choices};
    }
    // A vector that holds a grid row by row, or is empty.
    template <class Width, class Height>
    property_options<T, Reading | detail::as_grid> grid(Width width, Height height) {
        choices.width = detail::place_of<T>(instance, width);
        choices.height = detail::place_of<T>(instance, height);
        return {instance, choices};
    }
    // For a member that is trivially copyable. The codec has no `release`.
    property_options<T, Reading | detail::as_coded> codec(const cairn_codec *of_member) {
        choices.codec = of_member;
        return {instance, choices};
    }
};

// Each `Function` is a member function of T, or a function whose first parameter is a reference to one.
template <class T> class class_options {
  public:
    explicit class_options(detail::description &of) : described(of) {
    }

    class_options &name(const char *in_files) {
        described.options.name = in_files;
        return *this;
    }
    class_options &was(const char *former_names) {
        described.options.was = former_names;
        return *this;
    }
    class_options &version(uint32_t number) {
        described.options.version = number;
        return *this;
    }
    class_options &retired(const char *former_properties) {
        cairn_add_retired(described.builder, former_properties);
        return *this;
    }
    template <class Member> class_options &id(Member member) {
        described.options.id =
            detail::extent_at(described.builder, detail::place_of<T>(described.instance, member));
        return *this;
    }
    // `bool Step(cairn_migration *, cairn_error *)` takes a saved object from `from_version` to the next.
    template <bool (*Step)(cairn_migration *, cairn_error *)>
    class_options &migration(uint32_t from_version) {
        cairn_add_migration(described.builder, from_version, migrate<Step>);
        return *this;
    }
    // Takes a `cairn_error *`, and returns true or cairn_refuse(...).
    template <auto Function> class_options &validate() {
        described.options.validate = check<Function>;
        return *this;
    }
    // The load has succeeded by then, so an exception from it ends the program.
    template <auto Function> class_options &post_load() {
        described.options.post_load = notify<Function>;
        return *this;
    }
    // For a hierarchy in a build without RTTI: returns cairn::type_of<Subclass>().
    template <auto Function> class_options &real_type() {
        described.options.real_type = identify<Function>;
        return *this;
    }

  private:
    template <auto Step> static bool migrate(cairn_migration *saved, cairn_error *error) noexcept {
        CAIRN_I_TRY {
            return Step(saved, error);
        }
        CAIRN_I_CATCH(error)
        return false;
    }
    template <auto Function> static bool check(const void *object, cairn_error *error) noexcept {
        CAIRN_I_TRY {
            return detail::call<Function>(detail::value_at<const T>(object), error);
        }
        CAIRN_I_CATCH(error)
        return false;
    }
    template <auto Function> static void notify(void *object, void * /*user*/) noexcept {
        detail::call<Function>(detail::value_at<T>(object));
    }
    template <auto Function> static cairn_type identify(const void *object) noexcept {
        return detail::call<Function>(detail::value_at<const T>(object));
    }

    detail::description &described;
};

// What can follow a constant in CAIRN_ENUM_CLASS.
struct name_options {
    cairn_name_options options;

    name_options name(const char *in_files) {
        options.name = in_files;
        return *this;
    }
    name_options was(const char *former_names) {
        options.was = former_names;
        return *this;
    }
};

} // namespace cairn

#endif
