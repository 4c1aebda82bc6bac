// Handles that free themselves. Each method is the C function of its name, and each handle converts to the C
// pointer, for the rest of the API.
#ifndef CAIRN_CPP_HANDLES_HPP
#define CAIRN_CPP_HANDLES_HPP

#include <cairn/cairn.h>
#include <cairn/cpp/roots.hpp>

#include <string_view>

namespace cairn {

// True after a success.
class result {
  public:
    explicit operator bool() const noexcept {
        return held.code == CAIRN_OK;
    }
    cairn_code code() const noexcept {
        return held.code;
    }
    // Where and why, on one line. It lasts as long as the result.
    const char *message() const noexcept {
        return held.message;
    }
    const cairn_error &error() const noexcept {
        return held;
    }
    // For a C function to fill.
    cairn_error *out() noexcept {
        return &held;
    }

  private:
    cairn_error held{};
};

// A result with a value, which is empty after a failure.
template <class T> struct result_of : result { T value{}; };

class buffer {
  public:
    buffer() = default;
    buffer(buffer &&other) noexcept : held(std::exchange(other.held, {})) {
    }
    buffer &operator=(buffer other) noexcept {
        std::swap(held, other.held);
        return *this;
    }
    ~buffer() {
        cairn_buffer_free(&held);
    }

    std::string_view bytes() const noexcept {
        return {reinterpret_cast<const char *>(held.data), held.size};
    }
    // For a C function to fill, once.
    cairn_buffer *out() noexcept {
        return &held;
    }

  private:
    cairn_buffer held{};
};

// A parameter that takes a `const char *` or a string, in UTF-8.
class text {
  public:
    template <class Text, class = decltype(detail::text_of(std::declval<const Text &>()))>
    text(const Text &given) noexcept : held(detail::text_of(given)) { // NOLINT(google-explicit-constructor)
    }
    operator const char *() const noexcept { // NOLINT(google-explicit-constructor)
        return held;
    }

  private:
    const char *held;
};

namespace detail {

// If it could not be made, it is false, and every method fails with the reason.
template <class Handle, void (*Destroy)(Handle *)> class handle {
  public:
    operator Handle *() const noexcept { // NOLINT(google-explicit-constructor)
        return held.get();
    }
    const result &status() const noexcept {
        return made;
    }

  protected:
    template <class... Parameters, class... Arguments>
    result run(bool (*function)(Handle *, Parameters...), const Arguments &...arguments) const noexcept {
        if (!held)
            return made;
        result outcome;
        function(held.get(), arguments..., outcome.out());
        return outcome;
    }

    // `fill` takes the value and the error.
    template <class T, class Fill> result_of<T> produce(Fill fill) const noexcept {
        result_of<T> outcome;
        if (held)
            fill(outcome.value, outcome.out());
        else
            *outcome.out() = made.error();
        return outcome;
    }

    void take(Handle *created) noexcept {
        held.reset(created);
    }

    result made;

  private:
    struct destroyer {
        void operator()(Handle *old) const noexcept {
            Destroy(old);
        }
    };

    std::unique_ptr<Handle, destroyer> held;
};

} // namespace detail

class context : public detail::handle<cairn_context, cairn_context_destroy> {
  public:
    explicit context(const cairn_context_options &options = {}) noexcept {
        take(cairn_context_create(&options));
        if (!*this) {
            cairn_refuse(made.out(), "%s", cairn_code_text(CAIRN_ERROR_MEMORY));
            made.out()->code = CAIRN_ERROR_MEMORY;
        }
    }

    result save_file(text path, source roots, const cairn_save_options &options = {}) const noexcept {
        return run(cairn_save_file, path, roots, &options);
    }
    // All or nothing. What the described members held is destroyed, and the others are left alone.
    result load_file(text path, destination roots, const cairn_load_options &options = {}) const noexcept {
        return run(cairn_load_file, path, roots, &options);
    }
    result_of<buffer> save_memory(source roots, const cairn_save_options &options = {}) const noexcept {
        return produce<buffer>([&](buffer &saved, cairn_error *error) {
            cairn_save_memory(*this, saved.out(), roots, &options, error);
        });
    }
    result load_memory(std::string_view bytes, destination roots,
                       const cairn_load_options &options = {}) const noexcept {
        return run(cairn_load_memory, bytes.data(), bytes.size(), roots, &options);
    }
    result clone(source from, destination to) const noexcept {
        return run(cairn_clone, from, to);
    }
    result_of<uint64_t> digest(source roots) const noexcept {
        return produce<uint64_t>(
            [&](uint64_t &hash, cairn_error *error) { cairn_digest(*this, roots, &hash, error); });
    }
    result_of<buffer> command(destination roots, text line) const noexcept {
        return produce<buffer>([&](buffer &answer, cairn_error *error) {
            cairn_command(*this, roots, line, answer.out(), error);
        });
    }

    template <class T> result register_type() const noexcept {
        return run(cairn_register, type_of<T>());
    }
    template <class T> result audit() const noexcept {
        return run(cairn_audit, type_of<T>(), nullptr, nullptr);
    }
    result mount_file(text package, text path, const cairn_load_options &options = {}) const noexcept {
        return run(cairn_mount_file, package, path, &options);
    }
    template <class T> result_of<const T *> data_find(text name) const noexcept {
        return produce<const T *>([&](const T *&found, cairn_error *error) {
            found = static_cast<const T *>(cairn_data_find(*this, name, type_of<T>(), error));
        });
    }
    template <class T> result_of<std::unique_ptr<T>> spawn(const T *archetype) const noexcept {
        return produce<std::unique_ptr<T>>([&](std::unique_ptr<T> &spawned, cairn_error *error) {
            spawned.reset(static_cast<T *>(cairn_spawn(*this, archetype, error)));
        });
    }
};

// Destroy it before its context and its roots.
class storage : public detail::handle<cairn_storage, cairn_storage_destroy> {
  public:
    storage(const context &owner, destination roots, cairn_storage_options options = {}) noexcept {
        made = owner.status();
        options.roots = roots;
        if (owner)
            take(cairn_storage_create(owner, &options, made.out()));
    }

    result save(text slot) const noexcept {
        return run(cairn_storage_save, slot);
    }
    result load(text slot) const noexcept {
        return run(cairn_storage_load, slot);
    }
    result flush() const noexcept {
        return run(cairn_storage_flush);
    }
    result shutdown() const noexcept {
        return run(cairn_storage_shutdown);
    }
    result new_game() const noexcept {
        return run(cairn_storage_new_game);
    }
    void update(double seconds) const noexcept {
        if (*this)
            cairn_storage_update(*this, seconds);
    }
    bool has(text slot) const noexcept {
        return *this && cairn_storage_has(*this, slot);
    }
};

// The roots and the context must last for as long as it is used.
class history : public detail::handle<cairn_history, cairn_history_destroy> {
  public:
    history(const context &owner, destination roots, const cairn_history_options &options = {}) noexcept {
        made = owner.status();
        if (owner)
            take(cairn_history_create(owner, roots, &options, made.out()));
    }

    result push(uint64_t frame) const noexcept {
        return run(cairn_history_push, frame);
    }
    result restore(uint64_t frame, const cairn_load_options &options = {}) const noexcept {
        return run(cairn_history_restore, frame, &options);
    }
    std::size_t bytes() const noexcept {
        return *this ? cairn_history_bytes(*this) : 0;
    }
};

} // namespace cairn

#endif
