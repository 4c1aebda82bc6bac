# Sourced before each stage.
. scripts/packages.sh

need_packages $build_packages
prefer_ninja
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(core_count)}
export CTEST_PARALLEL_LEVEL=$CMAKE_BUILD_PARALLEL_LEVEL

# What cairn_strict gives, for the stages that call a compiler themselves.
strict=(-Wall -Wextra -Wconversion -Wshadow -Wpedantic -Werror)

fail() {
    echo "$*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || fail "$(grep -v '^\[[0-9]*/[0-9]*\] ' <<<"$output")"$'\n'"failed: $*"
}

run_tests() {
    ctest --output-on-failure --no-tests=error "$@"
}

# C and C++ files that git tracks, or would.
list_sources() {
    git ls-files -z --cached --others --exclude-standard '*.[ch]' '*.[ch]pp'
}

# The sanitized build also counts lines, so that the tests run once for both.
sanitized=$PWD/build/ci-sanitize
run_sanitized_tests() {
    need_packages $test_packages $clang_packages libc++-dev libc++abi-dev
    # The line counter in a module would leak its file name if the module were really unloaded.
    quietly cmake --preset sanitize -B "$sanitized" -DCAIRN_REQUIRE_CRITERION=ON \
        -DCMAKE_MODULE_LINKER_FLAGS=-Wl,-z,nodelete -DCAIRN_TEST_LIBCXX=ON \
        -DCMAKE_CXX_FLAGS_DEBUG="-gline-tables-only -fprofile-instr-generate" \
        -DCMAKE_C_FLAGS_DEBUG="-gline-tables-only -fprofile-instr-generate -fcoverage-mapping"
    export LLVM_PROFILE_FILE=$sanitized/profiles/%2m.profraw
    quietly cmake --build "$sanitized"
    rm -rf "$sanitized/profiles" "$sanitized/tested"
    run_tests --test-dir "$sanitized"
    touch "$sanitized/tested"
}

# Fills a folder with the only headers that the core needs, for a build that must not see the system's.
copy_required_headers() {
    mkdir -p "$1"
    cp -p /usr/include/xxhash.h /usr/include/stb/stb_ds.h /usr/include/stb/stb_image_write.h "$1"
}

# After start_wine, `$wine PROGRAM` runs a Windows program. A stage that calls it calls stop_wine when it exits.
wine="setarch -R wine"
start_wine() {
    need_packages wine wine64
    export WINEPREFIX=$PWD/build/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
    mkdir -p "$WINEPREFIX"
    # Started apart from the tests, or Wine's services would hold their output open.
    wineserver --persistent >/dev/null 2>&1
    setarch -R wineboot --init >/dev/null 2>&1
}

stop_wine() {
    wineserver --kill || true
    wineserver --wait
}
