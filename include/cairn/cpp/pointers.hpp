// The callbacks for smart pointers.
#ifndef CAIRN_CPP_POINTERS_HPP
#define CAIRN_CPP_POINTERS_HPP

#include <cairn/cpp/lifetime.hpp>

namespace cairn::detail {

template <class P> struct pointer_calls {
    using pointee = typename P::element_type;

    static void *target(const void *pointer) noexcept {
        return const_cast<std::remove_const_t<pointee> *>(value_at<P>(pointer).get());
    }
    static void *locked_target(const void *pointer) noexcept {
        return const_cast<std::remove_const_t<pointee> *>(value_at<P>(pointer).lock().get());
    }
    static void reset(void *pointer) noexcept {
        value_at<P>(pointer).reset();
    }
    static void adopt(void *pointer, void *object) noexcept {
        value_at<P>(pointer).reset(static_cast<pointee *>(object));
    }
    static void join(void *pointer, const void *owner, void *object) noexcept {
        value_at<P>(pointer) = std::shared_ptr<pointee>(value_at<std::shared_ptr<const void>>(owner),
                                                        static_cast<pointee *>(object));
    }
    static void lend(const void *pointer, cairn_join join_other, void *other, void *object) noexcept {
        const P &owner = value_at<P>(pointer);
        // Most are weak pointers of the same type, and for those one count changes in place of five.
        if (join_other == pointer_calls<std::weak_ptr<pointee>>::join && object == owner.get()) {
            value_at<std::weak_ptr<pointee>>(other) = owner;
            return;
        }
        const std::shared_ptr<const void> share = owner;
        join_other(other, &share, object);
    }
    static std::size_t owner_count(const void *pointer) noexcept {
        return static_cast<std::size_t>(value_at<P>(pointer).use_count());
    }
};

template <class P> struct smart_pointer {};

template <class T> struct smart_pointer<std::unique_ptr<T>> {
    using pointee = T;
    static constexpr cairn_pointer_access callbacks() {
        using calls = pointer_calls<std::unique_ptr<T>>;
        return {calls::target, calls::reset, calls::adopt, nullptr, nullptr, nullptr, false, {}};
    }
};

template <class T> struct smart_pointer<std::shared_ptr<T>> {
    using pointee = T;
    static constexpr cairn_pointer_access callbacks() {
        using calls = pointer_calls<std::shared_ptr<T>>;
        return {calls::target, calls::reset,       nullptr, calls::join,
                calls::lend,   calls::owner_count, false,   {}};
    }
};

template <class T> struct smart_pointer<std::weak_ptr<T>> {
    using pointee = T;
    static constexpr cairn_pointer_access callbacks() {
        using calls = pointer_calls<std::weak_ptr<T>>;
        return {calls::locked_target, calls::reset, nullptr, calls::join, nullptr, nullptr, false, {}};
    }
};

// A plain pointer that is described as `.owned()`.
template <class T> struct smart_pointer<T *> {
    static void *target(const void *pointer) noexcept {
        return const_cast<std::remove_const_t<T> *>(value_at<T *>(pointer));
    }
    static void reset(void *pointer) noexcept {
        delete std::exchange(value_at<T *>(pointer), nullptr);
    }
    static void adopt(void *pointer, void *object) noexcept {
        value_at<T *>(pointer) = static_cast<T *>(object);
    }
    static constexpr cairn_pointer_access callbacks() {
        return {target, reset, adopt, nullptr, nullptr, nullptr, true, {}};
    }
};

template <class P> using pointee_of = typename smart_pointer<P>::pointee;
template <class P> inline constexpr cairn_pointer_access pointer_access_of = smart_pointer<P>::callbacks();

} // namespace cairn::detail

#endif
