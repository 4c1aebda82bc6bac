// Constructors and destructors as callbacks that never let an exception reach C.
#ifndef CAIRN_CPP_LIFETIME_HPP
#define CAIRN_CPP_LIFETIME_HPP

#include <cairn/extend.h>

#include <cstddef>
#include <exception>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define CAIRN_I_TRY try
#define CAIRN_I_CATCH(error) \
    catch (...) { \
        ::cairn::detail::explain_exception(error); \
    }
#else
#define CAIRN_I_TRY
#define CAIRN_I_CATCH(error) static_cast<void>(error);
#endif

namespace cairn {

// CAIRN_FRIEND lets this use a private constructor.
struct access {
    template <class T> static auto create() -> decltype(new T()) {
        return new T();
    }
    template <class T> static void construct(void *memory) {
        ::new (memory) T();
    }
};

namespace detail {

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
inline void explain_exception(cairn_error *error) noexcept {
    try {
        throw;
    } catch (const std::bad_alloc &) {
        // An error that is left untouched means that memory ran out.
    } catch (const std::exception &thrown) {
        cairn_refuse(error, "an exception was thrown: %s", thrown.what());
    } catch (...) {
        cairn_refuse(error, "an exception was thrown");
    }
}
#endif

template <class Void, template <class> class Expression, class T> inline constexpr bool detects = false;
template <template <class> class Expression, class T>
inline constexpr bool detects<std::void_t<Expression<T>>, Expression, T> = true;
// Whether Expression<T> compiles.
template <template <class> class Expression, class T>
inline constexpr bool has = detects<void, Expression, T>;

template <class T> using creation = decltype(access::create<T>());
template <class T> using allocator_of = typename T::allocator_type;

// Saves and loads share the callbacks that find elements, and only loads write through what they find.
template <class T> T &value_at(const void *address) noexcept {
    return *static_cast<T *>(const_cast<void *>(address));
}

template <class T> void *address_of(const T &value) noexcept {
    return const_cast<T *>(std::addressof(value));
}

template <class T> bool construct(void *memory, cairn_error *error) noexcept {
    CAIRN_I_TRY {
        access::construct<T>(memory);
        return true;
    }
    CAIRN_I_CATCH(error)
    return false;
}

template <class T> void destroy(void *value) noexcept {
    // A class with virtual functions and no virtual destructor is whole here too.
    value_at<T>(value).T::~T();
}

template <class T> void exchange(void *first, void *second) noexcept {
    using std::swap;
    swap(value_at<T>(first), value_at<T>(second));
}

template <class T> void *create(cairn_error *error) noexcept {
    CAIRN_I_TRY {
        return access::create<T>();
    }
    CAIRN_I_CATCH(error)
    return nullptr;
}

template <class T> void dispose(void *object) noexcept {
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdelete-non-virtual-dtor"
#endif
    delete static_cast<T *>(object);
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
}

template <class T> using own_allocation = decltype(T::operator new(sizeof(T)));

// One allocation in place of two, unless that would pass over a private constructor or an operator new.
template <class T> std::shared_ptr<T> make_shared_object() {
    if constexpr (std::is_default_constructible_v<T> && !has<own_allocation, T>)
        return std::make_shared<T>();
    else
        return std::shared_ptr<T>(access::create<T>(), dispose<T>);
}

// A share is a shared_ptr<const void>.
template <class T>
void *create_shared(cairn_join join, void *pointer, std::size_t offset, cairn_error *error) noexcept {
    CAIRN_I_TRY {
        const std::shared_ptr<const void> first = make_shared_object<T>();
        void *object = const_cast<void *>(first.get());
        join(pointer, &first, static_cast<char *>(object) + offset);
        return object;
    }
    CAIRN_I_CATCH(error)
    return nullptr;
}

template <class T> constexpr bool swaps_in_place() {
    if constexpr (has<allocator_of, T>) {
        using traits = std::allocator_traits<allocator_of<T>>;
        if (!traits::is_always_equal::value && !traits::propagate_on_container_swap::value)
            return false;
    }
    return std::is_nothrow_swappable_v<T>;
}

enum class role {
    plain,   // a pair, an array or a root that only holds managed values
    managed, // a string, a container, a smart pointer or a variant
    object   // a described class
};

template <class T, role Role> constexpr cairn_lifetime make_lifetime() {
    cairn_lifetime lifetime{};
    lifetime.alignment = alignof(T);
    if constexpr (Role == role::object ? has<creation, T> : std::is_default_constructible_v<T>) {
        lifetime.construct = construct<T>;
        lifetime.destroy = destroy<T>;
        if constexpr (Role == role::object) {
            lifetime.create = create<T>;
            lifetime.dispose = dispose<T>;
            lifetime.create_shared = create_shared<T>;
        }
    }
    if constexpr (Role == role::managed) {
        if constexpr (swaps_in_place<T>())
            lifetime.swap = exchange<T>;
    }
    return lifetime;
}

template <class T, role Role> inline constexpr cairn_lifetime lifetime_of = make_lifetime<T, Role>();

// Gives an array or a number a constructor and a destructor to call.
template <class T> struct boxed { T value; };

} // namespace detail
} // namespace cairn

#endif
