# The plain tests on Windows, s390x, i686, musl and WebAssembly, and each other's files
need_packages git g++-mingw-w64-x86-64-win32 qemu-user musl-tools emscripten \
    gcc-s390x-linux-gnu libc6-dev-s390x-cross gcc-i686-linux-gnu libc6-dev-i386-cross
files=$(mktemp -d)
start_wine
trap 'stop_wine; rm -rf "$files"' EXIT

# test_on PLATFORM TARGET FLAGS CMAKE_OPTION...: a platform that fails does not keep the others from being tried.
failures=""
test_on() {
    local platform=$1 target=$2 flags=$3
    shift 3
    echo "-- $platform"
    (
        quietly cmake -S . -B "build/$platform" --toolchain "$PWD/cmake/toolchains/$platform.cmake" \
            -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="$flags" -DCMAKE_CXX_FLAGS_RELEASE=-O0 \
            -DCAIRN_STRICT=ON -DCAIRN_BUILD_SHARED=OFF -DCAIRN_TEST_TWO_FILES=ON "$@"
        quietly cmake --build "build/$platform" --target "$target"
        run_tests --test-dir "build/$platform" --label-regex plain
    ) || failures+=" $platform"
}

# The two files compile several times as fast as src/ file by file. They make no DLL, so this is a unity build.
test_on windows all -O0 -DCAIRN_BUILD_SHARED=ON -DCAIRN_TEST_TWO_FILES=OFF -DCMAKE_UNITY_BUILD=ON
test_on s390x plain_tests -O0
# Optimised, since only then does x87 keep more precision than a double has.
test_on i686 plain_tests -O1
test_on musl all -Og
# With the 64 kB of stack that newer versions of Emscripten give, and a check on every frame.
test_on wasm plain_tests -O0 -DCMAKE_CXX_FLAGS=-fexceptions \
    -DCMAKE_EXE_LINKER_FLAGS="-sTOTAL_STACK=65536 -sSTACK_OVERFLOW_CHECK=2 -sNODERAWFS -sEXIT_RUNTIME \
        -sALLOW_MEMORY_GROWTH -sWASM_BIGINT"
[[ -z $failures ]] || fail "The plain tests failed on:$failures"

quietly cmake --preset default
quietly cmake --build --preset default --target exchange
declare -A exchange=(
    [native]="build/default/tests/bin/exchange"
    [windows]="$wine build/windows/tests/bin/exchange.exe"
    [s390x]="qemu-s390x build/s390x/tests/bin/exchange"
    [i686]="qemu-i386 build/i686/tests/bin/exchange"
    [musl]="build/musl/tests/bin/exchange"
    [wasm]="node --no-experimental-fetch build/wasm/tests/bin/exchange.js"
)
for platform in "${!exchange[@]}"; do
    mkdir -p "$files/written/$platform"
    ${exchange[$platform]} write "$files/written/$platform"
done
for platform in "${!exchange[@]}"; do
    diff -r "$files/written/native" "$files/written/$platform" || fail "$platform writes other bytes."
done
echo "All six platforms write the same bytes."

# The files travel as they would in a game's repository, with git converting newlines where it sees text.
git -C "$files/written" init -q
git -C "$files/written" add .
git -C "$files/written" -c core.autocrlf=true checkout-index --all --prefix="$files/converted/"
cmp -s "$files"/{written,converted}/native/rows.cairn && fail "git converted no newlines."
for platform in "${!exchange[@]}"; do
    ${exchange[$platform]} read "$files"/{written,converted}/*/*.cairn
done
echo "Each reads the files of all, also after a checkout with core.autocrlf."

digests=$(for platform in "${!exchange[@]}"; do
    ${exchange[$platform]} digest "$files"/written/*/*.cairn || echo "$platform failed"
done | tr -d '\r' | sort -u)
[[ $digests =~ ^[0-9a-f]{16}$ ]] || fail "The digests differ: $digests"
echo "All six give one digest, of the state as played and as loaded from each file."
