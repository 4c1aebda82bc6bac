// The callbacks for strings and containers. The standard's containers are known by their members, so their
// headers are not needed here, and a game's own that have the same members work as they are.
#ifndef CAIRN_CPP_CONTAINERS_HPP
#define CAIRN_CPP_CONTAINERS_HPP

#include <cairn/cpp/lifetime.hpp>

#include <optional>
#include <string>
#include <variant>

namespace cairn {

// Specialise this for any other container C, with:
//
//     using element = T;
//     static std::size_t size(const C &);
//     static T *data(C &);                      or, if it is no array:  static T &at(C &, std::size_t);
//     static void resize(C &, std::size_t);     called with 0, and then with the new size
//     static constexpr std::size_t capacity;    only if it has a limit
//
// A C that is default-constructed is empty, and its moves are noexcept.
template <class C, class = void> struct container_traits {};

template <class T> struct container_traits<std::optional<T>> {
    using element = T;
    static constexpr std::size_t capacity = 1;
    static std::size_t size(const std::optional<T> &optional) {
        return optional.has_value();
    }
    static T *data(std::optional<T> &optional) {
        return std::addressof(*optional);
    }
    static void resize(std::optional<T> &optional, std::size_t size) {
        optional.reset();
        if (size)
            optional.emplace();
    }
};

namespace detail {

template <class S> struct text_calls {
    static const char *read(const void *value, std::size_t *size) noexcept {
        *size = value_at<S>(value).size();
        return value_at<S>(value).data();
    }
    static bool assign(void *value, const char *text, std::size_t size, cairn_error *error) noexcept {
        CAIRN_I_TRY {
            value_at<S>(value).assign(text, size);
            return true;
        }
        CAIRN_I_CATCH(error)
        return false;
    }
};

template <class S>
using text_members = std::enable_if_t<std::is_same_v<decltype(std::declval<S &>().c_str()), const char *>,
                                      decltype(std::declval<S &>().assign("", std::size_t()))>;
template <class S>
inline constexpr cairn_text_access text_access_of = {text_calls<S>::read, text_calls<S>::assign, {}};

template <class C> using own_element = typename container_traits<C>::element;
template <class Traits> using traits_data = decltype(&Traits::data);
template <class Traits> using traits_capacity = decltype(Traits::capacity);

template <class C> using array_member = decltype(std::declval<C &>().resize(0), *std::declval<C &>().data());
template <class C>
using range_members =
    decltype(std::declval<C &>().reserve(0),
             std::declval<C &>().insert(std::declval<C &>().end(), std::declval<const C &>().data(),
                                        std::declval<const C &>().data()));
template <class C> using index_member = decltype(std::declval<C &>()[0]);
template <class C>
using append_member = decltype(std::declval<C &>().emplace_back(), std::declval<C &>().size());
template <class C> using flip_member = decltype(std::declval<C &>().flip(), std::declval<C &>().resize(0));
template <class C> using node_member = typename C::node_type;
template <class C> using mapped_member = typename C::mapped_type;
template <class C> using hasher_member = typename C::hasher;
template <class C> using unique_keys_member = typename C::insert_return_type;

template <class T>
inline constexpr bool is_small_trivial_class =
    std::is_class_v<T> &&std::is_aggregate_v<T> &&std::is_trivially_default_constructible_v<T> &&
        std::is_trivially_copy_constructible_v<T> &&std::is_trivially_copy_assignable_v<T> &&
    sizeof(T) <= 8;

template <class C> struct vector_traits {
    using element = typename C::value_type;
    static std::size_t size(const C &container) {
        return static_cast<std::size_t>(container.size());
    }
    static element *data(C &container) {
        return container.data();
    }
    static void resize(C &container, std::size_t size) {
        using length = decltype(container.size());
        // A vector would clear a large grid one small struct at a time, where it copies them in blocks.
        if constexpr (is_small_trivial_class<element> && has<range_members, C>) {
            constexpr std::size_t block = 256;
            const element cleared[block] = {};
            container.reserve(static_cast<length>(size));
            while (static_cast<std::size_t>(container.size()) + block <= size)
                container.insert(container.end(), cleared, cleared + block);
        }
        container.resize(static_cast<length>(size));
    }
};

template <class C> struct deque_traits {
    using element = typename C::value_type;
    static std::size_t size(const C &container) {
        return container.size();
    }
    static element &at(C &container, std::size_t index) {
        return container[index];
    }
    static void resize(C &container, std::size_t size) {
        container.clear();
        while (size--)
            container.emplace_back();
    }
};

template <class V, std::size_t Index> struct alternative_traits {
    using element = std::variant_alternative_t<Index, V>;
    static constexpr std::size_t capacity = 1;
    static std::size_t size(const V &variant) {
        return variant.index() == Index;
    }
    static element *data(V &variant) {
        return std::get_if<Index>(&variant);
    }
    static void resize(V &variant, std::size_t size) {
        if (size)
            variant.template emplace<Index>();
    }
};

template <class C, class Traits> struct sequence_calls {
    static std::size_t length(const void *container) noexcept {
        return Traits::size(value_at<C>(container));
    }
    static void *data(const void *container) noexcept {
        return Traits::data(value_at<C>(container));
    }
    static void *element(const void *container, std::size_t index) noexcept {
        return address_of(Traits::at(value_at<C>(container), index));
    }
    static void list(const void *container, void **elements) noexcept {
        for (const auto &each : value_at<C>(container))
            *elements++ = address_of(each);
    }
    static bool reset(void *container, std::size_t length, cairn_error *error) noexcept {
        CAIRN_I_TRY {
            Traits::resize(value_at<C>(container), 0);
            if (length)
                Traits::resize(value_at<C>(container), length);
            return true;
        }
        CAIRN_I_CATCH(error)
        return false;
    }
    static constexpr cairn_container_access callbacks() {
        cairn_container_access made{};
        made.length = length;
        made.reset = reset;
        if constexpr (has<traits_data, Traits>)
            made.data = data;
        else if constexpr (std::is_same_v<Traits, deque_traits<C>> && !has<index_member, C>)
            made.list = list;
        else
            made.element = element;
        if constexpr (has<traits_capacity, Traits>)
            made.most = Traits::capacity;
        return made;
    }
};

// A map, a set or a vector<bool>, whose elements are complete before it gets them.
template <class C, class Staged> struct staging_calls {
    struct holder {
        std::unique_ptr<Staged[]> elements;
        std::size_t count;
    };

    static std::size_t length(const void *container) noexcept {
        return value_at<C>(container).size();
    }
    static void list(const void *container, void **elements) noexcept {
        static constexpr bool bits[] = {false, true};
        for (const auto &each : value_at<const C>(container)) {
            if constexpr (has<node_member, C>)
                *elements++ = address_of(each);
            else
                *elements++ = address_of(bits[static_cast<bool>(each)]);
        }
    }
    static bool reset(void *container, std::size_t, cairn_error *) noexcept {
        value_at<C>(container).clear();
        return true;
    }
    static void *stage(std::size_t length, void **elements, cairn_error *error) noexcept {
        CAIRN_I_TRY {
            std::unique_ptr<holder> made(new holder{nullptr, length});
            made->elements.reset(new Staged[length]());
            [[maybe_unused]] C scratch;
            for (std::size_t i = 0; i < length; i++) {
                if constexpr (has<node_member, C>) {
                    const auto only = scratch.emplace_hint(scratch.end());
                    elements[i] = address_of(*only);
                    made->elements[i] = scratch.extract(only);
                } else {
                    elements[i] = &made->elements[i];
                }
            }
            return made.release();
        }
        CAIRN_I_CATCH(error)
        return nullptr;
    }
    // An element that is refused stays with the holder, since the load still points into it.
    static bool insert_one(C &container, Staged &element) {
        if constexpr (has<unique_keys_member, C>) {
            auto outcome = container.insert(std::move(element));
            element = std::move(outcome.node);
            return outcome.inserted;
        } else {
            container.insert(container.end(), std::move(element));
            return true;
        }
    }
    static cairn_insertion insert(void *container, void *staged, cairn_error *error) noexcept {
        CAIRN_I_TRY {
            const holder &held = value_at<holder>(staged);
            if constexpr (has<hasher_member, C>)
                value_at<C>(container).reserve(held.count);
            for (std::size_t i = 0; i < held.count; i++)
                if (!insert_one(value_at<C>(container), held.elements[i]))
                    return CAIRN_KEY_REPEATED;
            return CAIRN_INSERTED;
        }
        CAIRN_I_CATCH(error)
        return CAIRN_INSERTION_FAILED;
    }
    static constexpr cairn_container_access callbacks() {
        return {length,
                nullptr,
                nullptr,
                list,
                reset,
                stage,
                insert,
                dispose<holder>,
                0,
                has<hasher_member, C>,
                has<unique_keys_member, C>,
                {}};
    }
};

template <class C, class Element, class Calls> struct container_as {
    using element = Element;
    using calls = Calls;
};

template <class C, class Traits>
using sequence_as = container_as<C, typename Traits::element, sequence_calls<C, Traits>>;

template <class C> auto choose_container() {
    if constexpr (has<own_element, C>)
        return sequence_as<C, container_traits<C>>{};
    else if constexpr (has<node_member, C>)
        return container_as<C, typename C::value_type, staging_calls<C, typename C::node_type>>{};
    else if constexpr (has<flip_member, C>)
        return container_as<C, bool, staging_calls<C, bool>>{};
    else if constexpr (has<array_member, C>)
        return sequence_as<C, vector_traits<C>>{};
    else if constexpr (has<append_member, C>)
        return sequence_as<C, deque_traits<C>>{};
}

// void if C is no container.
template <class C> using container_of = decltype(choose_container<C>());
template <class Calls> inline constexpr cairn_container_access container_access_of = Calls::callbacks();

} // namespace detail
} // namespace cairn

#endif
