# Windows under Wine, big-endian s390x and 32-bit i686: the plain tests, and each other's files
need_packages git g++-mingw-w64-x86-64-win32 wine wine64 qemu-user \
    gcc-s390x-linux-gnu libc6-dev-s390x-cross gcc-i686-linux-gnu libc6-dev-i386-cross

export WINEPREFIX=$PWD/build/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
files=$(mktemp -d)
trap 'wineserver --kill || true; rm -rf "$files"' EXIT
copy_required_headers build/headers
# Started apart from the tests, or Wine's services would hold their output open.
mkdir -p "$WINEPREFIX"
wineserver --persistent >/dev/null 2>&1
setarch -R wineboot --init >/dev/null 2>&1

quietly cmake --preset default
quietly cmake --build --preset default --target exchange
for platform in windows s390x i686; do
    echo "-- $platform"
    [[ $platform == windows ]] && shared=ON || shared=OFF
    quietly cmake -S . -B "build/$platform" --toolchain "$PWD/cmake/toolchains/$platform.cmake" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O1 -DCAIRN_STRICT=ON -DCAIRN_BUILD_SHARED=$shared \
        -DCAIRN_XXHASH_INCLUDE_DIR="$PWD/build/headers" -DCAIRN_STB_INCLUDE_DIR="$PWD/build/headers"
    quietly cmake --build "build/$platform"
    run_tests --test-dir "build/$platform" --label-regex plain
done

declare -A exchange=(
    [native]="build/default/tests/bin/exchange"
    [windows]="setarch -R wine build/windows/tests/bin/exchange.exe"
    [s390x]="qemu-s390x build/s390x/tests/bin/exchange"
    [i686]="qemu-i386 build/i686/tests/bin/exchange"
)
for platform in "${!exchange[@]}"; do
    mkdir -p "$files/written/$platform"
    ${exchange[$platform]} write "$files/written/$platform"
done
for platform in windows s390x i686; do
    diff -r "$files/written/native" "$files/written/$platform" || fail "$platform writes other bytes."
done
echo "All four platforms write the same bytes."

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
echo "All four give one digest, of the state as played and as loaded from each file."
