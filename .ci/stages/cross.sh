# Compiled for macOS, FreeBSD and NetBSD with zig, and the branches for MSVC run under Wine
need_packages clang gcc-mingw-w64-x86-64-win32
work=$(mktemp -d)
start_wine
trap 'stop_wine; rm -rf "$work"' EXIT
scripts/amalgamate "$work"
cp tests/platforms/two_files/game.c "$work"

# Debian has no zig, which brings the headers of those systems and clang 20.
zig=$PWD/build/zig/bin/zig
if [[ ! -x $zig ]]; then
    command -v micromamba >/dev/null || fail "This stage needs micromamba to install zig, or zig 0.15 as $zig."
    quietly micromamba create --yes --prefix "$PWD/build/zig" --channel conda-forge zig=0.15
fi
export ZIG_GLOBAL_CACHE_DIR=$PWD/build/zig-cache ZIG_LOCAL_CACHE_DIR=$PWD/build/zig-cache
mkdir "$work/headers"
cp /usr/include/xxhash.h "$work/headers"

for target in aarch64-macos x86_64-macos x86_64-freebsd x86_64-netbsd; do
    compile=("$zig" cc -target "$target" -std=c11 "${strict[@]}" -O0 -g0 -fno-sanitize=all -pthread)
    "${compile[@]}" "$work/game.c" "$work/cairn.c" -o "$work/game"
    # All that depends on the system is in base/. This is that folder file by file, with CMake's definitions.
    "${compile[@]}" -D_POSIX_C_SOURCE=200809L -D_DARWIN_C_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude -Isrc \
        -isystem "$work/headers" src/base/*.c -shared -Wl,-z,defs -o "$work/base"
    echo "Compiled and linked for $target."
done

x86_64-w64-mingw32-gcc -std=c11 "${strict[@]}" -Iinclude -Isrc -isystem "$work/headers" -fsyntax-only src/base/*.c

msvc=(clang --target=x86_64-w64-mingw32 -fms-extensions -std=c11 -include tests/platforms/as_msvc.h)
descriptions=(-Iinclude -Itests -I/usr/include/stb -DSOURCE_DIR="\"$PWD\"")
# Before 17.14, MSVC's _Generic takes char and signed char for one type.
"${msvc[@]}" "${descriptions[@]}" -Dsigned= -fsyntax-only tests/shapes/every_shape.c tests/lifetime/describe.c
for file in tests/compat/release_*.c; do
    "${msvc[@]}" "${descriptions[@]}" -c "$file" -o "$work/${file##*/}.o"
done
for width in 64 32; do
    # As MSVC, it has MSVC's keywords, and does not see the pragma that cairn.c has for clang.
    "${msvc[@]}" "${strict[@]}" -Wno-language-extension-token -Wno-unused-function -DAS_${width}_BIT \
        -c "$work/cairn.c" -o "$work/cairn.o"
    for release in release_1 release_2; do
        x86_64-w64-mingw32-gcc -I/usr/include/stb tests/support/stb_ds.c "$work"/$release*.o "$work/cairn.o" \
            -o "$work/$release.exe"
        (cd "$work" && $wine $release.exe)
    done
    echo "The $width-bit branches for MSVC read each release's files."
done
