// A small test runner, because these tests also run where Criterion does not.
#pragma once

#include <cairn/cairn.hpp>

#include <string>
#include <string_view>

struct Test {
    Test(const char *name, void (*run)()) noexcept;
    const char *name;
    void (*run)();
    const Test *next;
};

#define TEST(name) \
    static void name(); \
    static const Test test_##name(#name, name); \
    static void name()

[[noreturn]] void fail_test(const char *file, int line, std::string_view what, std::string_view detail);
void check_success(const cairn::result &result, const char *file, int line);
void check_failure(const cairn::result &result, cairn_code code, const char *words, const char *file,
                   int line);

#define CHECK(...) ((__VA_ARGS__) ? void() : fail_test(__FILE__, __LINE__, #__VA_ARGS__, "does not hold"))
#define CHECK_OK(...) check_success(__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_FAILS(result, code, words) check_failure(result, code, words, __FILE__, __LINE__)

// A path in a folder that is removed when the tests end.
std::string scratch_path(const char *name);

std::string saved_as(cairn_format format, const cairn::context &context, cairn::source roots);

inline std::string saved_text(cairn::source roots) {
    return saved_as(CAIRN_FORMAT_TEXT, cairn::context(), roots);
}

inline bool mentions(std::string_view text, std::string_view words) {
    return text.find(words) != std::string_view::npos;
}

// Saves `from` in each encoding that the build has, loads it into a new `To` in a new context, and checks
// that.
template <class To, class From, class Check> void after_loading(const From &from, Check check) {
    for (const cairn_format format : {CAIRN_FORMAT_BINARY, CAIRN_FORMAT_TEXT, CAIRN_FORMAT_JSON}) {
        cairn_save_options options{};
        options.format = format;
        const cairn::result saved = cairn::context().save_file(scratch_path("game.cairn"), from, options);
        if (format == CAIRN_FORMAT_JSON && saved.code() == CAIRN_ERROR_UNSUPPORTED)
            continue;
        CHECK_OK(saved);
        const cairn::context loader;
        To loaded{};
        CHECK_OK(loader.load_file(scratch_path("game.cairn"), loaded));
        check(loaded);
    }
}

// Counts the constructions that no destructor has matched yet.
struct Counted {
    static inline long alive = 0;
    Counted() noexcept {
        alive++;
    }
    Counted(const Counted & /*other*/) noexcept {
        alive++;
    }
    Counted &operator=(const Counted &) = default;
    ~Counted() {
        alive--;
    }
};
