// What a call saves or loads into: one value, or several roots with names.
#ifndef CAIRN_CPP_ROOTS_HPP
#define CAIRN_CPP_ROOTS_HPP

#include <cairn/cpp/classes.hpp>

#include <initializer_list>

namespace cairn {

// The name is borrowed. A value that is no class, such as a shared_ptr or a vector, can be a root too.
template <class T> cairn_root root(const char *name, const T &value) noexcept {
    const void *address = std::addressof(value);
    cairn_type type = nullptr;
    if constexpr (detail::is_described<T>)
        type = type_of<T>();
    else
        type = detail::describe_root<T>;
#if defined(__cpp_rtti) || defined(_CPPRTTI)
    if constexpr (detail::is_described<T> && std::is_polymorphic_v<T>) {
        type = detail::real_type_of<T>(address);
        address = dynamic_cast<const void *>(std::addressof(value));
    }
#endif
    return cairn_root_of(name, type, address, CAIRN_ROOT_IS_IN_PLACE, false);
}

// A parameter that takes `world`, or `{cairn::root("world", world), cairn::root("hero", hero)}`. A lone value
// is saved as "root", and loads a file's lone root of any name.
template <bool IsWritten> class roots_argument {
    template <class T>
    using if_value =
        std::enable_if_t<!std::is_convertible_v<T &, cairn_root> && !(IsWritten && std::is_const_v<T>)>;

  public:
    // NOLINTBEGIN(google-explicit-constructor): converting is all that it is for
    template <class T, class = if_value<T>> roots_argument(T &value) noexcept : held(root("root", value)) {
        held.name_is_implied = true;
    }
    roots_argument(cairn_root roots) noexcept : held(roots) {
    }
    roots_argument(std::initializer_list<cairn_root> roots) noexcept
        : held(cairn_roots(roots.begin(), roots.size())) {
    }
    operator cairn_root() const noexcept {
        return held;
    }
    // NOLINTEND(google-explicit-constructor)

  private:
    cairn_root held;
};

using source = roots_argument<false>;
using destination = roots_argument<true>;

} // namespace cairn

#endif
