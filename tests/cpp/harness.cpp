#include "harness.hpp"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <random>

static const Test *newest_test;
static const char *running;
static std::filesystem::path folder;

Test::Test(const char *test_name, void (*test_run)()) noexcept
    : name(test_name), run(test_run), next(newest_test) {
    newest_test = this;
}

void fail_test(const char *file, int line, std::string_view what, std::string_view detail) {
    (void)std::fprintf(stderr, "%s:%d: in %s: %s %s\n", file, line, running, std::string(what).c_str(),
                       std::string(detail).c_str());
    std::_Exit(1);
}

void check_success(const cairn::result &result, const char *file, int line) {
    if (!result)
        fail_test(file, line, "the call failed:", result.message());
}

void check_failure(const cairn::result &result, cairn_code code, const char *words, const char *file,
                   int line) {
    if (result.code() != code || !mentions(result.message(), words))
        fail_test(file, line, cairn_code_text(result.code()), result.message());
}

std::string scratch_path(const char *name) {
    return (folder / name).string();
}

std::string saved_as(cairn_format format, const cairn::context &context, cairn::source roots) {
    cairn_save_options options{};
    options.format = format;
    const auto saved = context.save_memory(roots, options);
    CHECK_OK(saved);
    return std::string(saved.value.bytes());
}

// Runs the tests whose names have the argument in them, or else all.
int main(int count, char **arguments) {
    folder = std::filesystem::temp_directory_path() / ("cairn-cpp-" + std::to_string(std::random_device()()));
    std::filesystem::create_directory(folder);
    int passed = 0;
    for (const Test *test = newest_test; test; test = test->next) {
        if (count > 1 && !mentions(test->name, arguments[1]))
            continue;
        running = test->name;
        test->run();
        CHECK(Counted::alive == 0);
        passed++;
    }
    std::filesystem::remove_all(folder);
    std::printf("%d passed\n", passed);
    return passed == 0;
}
