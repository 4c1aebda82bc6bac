# A C and C++ game, outside the checkout, from the packages, from git and from a folder
need_packages g++ pkg-config dpkg-dev file git libclang-dev
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r tests/install/game "$work/game"

# play NAME CMAKE_OPTION...
play() {
    local build=$work/$1
    echo "The game, built from the $1:"
    shift
    quietly cmake -S "$work/game" -B "$build" "$@"
    quietly cmake --build "$build"
    run_tests --test-dir "$build"
    [[ -z $(find "$build" -path '*/CMakeFiles/*.dir/*' -name '*.o' | grep -vE '/(game_\w+|cairn|cairn_lua|cairn_luajit_adapter|cairn_describe)\.dir/') ]] ||
        fail "The game's build compiled more of Cairn than its libraries."
}

quietly cmake --preset default -DCAIRN_WITH_LIBCLANG=ON
quietly cmake --build --preset default --target cairn cairn_shared cairn_lua cairn_luajit_adapter cairn_tool cairn_describe
quietly cpack --config build/default/CPackConfig.cmake -B "$work/packages"

dpkg-deb --extract "$work"/packages/cairn_*.deb "$work/extracted"
dpkg-deb --extract "$work"/packages/cairn-describe_*.deb "$work/extracted"
[[ $(dpkg-deb --field "$work"/packages/cairn_*.deb Depends) != *libclang* ]] || fail "The library's package needs libclang."
play deb -DCMAKE_PREFIX_PATH="$work/extracted/usr"
[[ -x $work/deb/game_generated ]] || fail "The installed package has no generator."
readelf -d "$work/deb/game_shared" | grep -F '[libcairn.so.1]' >/dev/null || fail "game_shared lacks libcairn.so.1."

prefix=$work/unpacked
mkdir "$prefix"
tar -xzf "$work"/packages/cairn-*.tar.gz -C "$prefix" --strip-components 1
[[ $("$prefix/bin/cairn" get "$work/deb/hero.cairn" hero.gold) == 42 ]] || fail "The installed tool is wrong."
[[ -s $prefix/share/man/man1/cairn.1 && -s $prefix/share/bash-completion/completions/cairn ]] ||
    fail "The manual page or the completions are not installed."
scripts/amalgamate "$work/two-files"
diff -r "$work/two-files" "$prefix/two-files" || fail "The tarball lacks the two files."
(
    cd "$work/game"
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    cc main.c descriptions.c $(pkg-config --cflags --libs cairn) -o shared
    LD_LIBRARY_PATH=$prefix/lib ./shared
    cc -static main.c descriptions.c $(pkg-config --static --cflags --libs cairn) -o static
    ./static
    cc lua.c $(pkg-config --cflags --libs cairn-lua lua5.4) -o lua
    ./lua
    cc lua.c $(pkg-config --cflags --libs cairn-luajit luajit) -o luajit
    ./luajit
    echo "The game runs when built from the tarball with pkg-config."
)

for header in "$prefix"/include/cairn/*.h; do
    for compiler in "gcc -xc -std=c11" "g++ -xc++ -std=c++11" "g++ -xc++ -std=c++20"; do
        echo "#include <cairn/${header##*/}>" |
            $compiler -fsyntax-only -Wall -Wextra -Wconversion -Wpedantic -Werror -I"$prefix/include" -
    done
done
for standard in c++17 c++20; do
    g++ -std=$standard -fsyntax-only -Wall -Wextra -Wconversion -Wpedantic -Werror -I"$prefix/include" \
        -Isamples/cpp/second samples/cpp/main.cpp
done
echo "Each header compiles by itself as C and as C++."

# A repository of the files as they are now, whether or not they are committed.
mkdir "$work/repository"
cp -r CMakeLists.txt cmake include src tests tools samples "$work/repository"
git -C "$work/repository" init -q -b main
git -C "$work/repository" add .
git -C "$work/repository" -c user.name=ci -c user.email=ci@example.invalid commit -qm Cairn

# With the system's headers hidden, xxHash and stb are fetched. Local folders stand in for the downloads.
copy_required_headers "$work/headers"
play git-url -DCAIRN_GIT_URL="file://$work/repository" -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_FIND_ROOT_PATH="$work/nothing" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY \
    -DFETCHCONTENT_SOURCE_DIR_CAIRN_XXHASH="$work/headers" -DFETCHCONTENT_SOURCE_DIR_CAIRN_STB="$work/headers"
grep -rqF -- "-isystem $work/headers" "$work/git-url" || fail "The fetched headers were not used."

play folder -DCAIRN_FOLDER="$work/repository"
