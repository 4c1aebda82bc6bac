# Games built from what scripts/amalgamate writes, with no warning from gcc, clang or MinGW
need_packages g++ clang gcc-mingw-w64-x86-64-win32
source=$PWD
work=$(mktemp -d)
trap 'wait; rm -rf "$work"' EXIT
scripts/amalgamate "$work"
cp tests/platforms/two_files/* "$work"
cd "$work"

for notice in "Copyright (c) .* Sean Barrett" "Copyright (C) .* Yann Collet" "Copyright (c) .* The Cairn"; do
    grep -q "$notice" cairn.c || fail "cairn.c lacks the notice: $notice"
done
cc -std=c11 -M cairn.c | grep -E 'xxhash|stb_ds|cairn/' && fail "cairn.c reads headers that it should have inside."

# Optimised, since gcc finds some things to warn of only when it inlines across the files. It takes the longest.
libraries=(-DCAIRN_WITH_ZSTD -DCAIRN_WITH_SODIUM -DCAIRN_WITH_JANSSON -DCAIRN_WITH_LUA54 -isystem /usr/include/lua5.4)
gcc -std=c11 "${strict[@]}" -O2 "${libraries[@]}" -c cairn.c -o with_libraries.o &
optimising=$!

cc -std=c11 game.c cairn.c -pthread -o game
./game
echo "A game builds with: cc -std=c11 game.c cairn.c -pthread"
for compiler in gcc clang; do
    $compiler -std=c11 "${strict[@]}" -Wdeclaration-after-statement -fsyntax-only game.c
done
x86_64-w64-mingw32-gcc -std=c11 "${strict[@]}" -fsyntax-only game.c cairn.c

clang -std=c11 "${strict[@]}" -c cairn.c
c++ -std=c++17 "${strict[@]}" game.cpp cairn.o -pthread -o game
./game
cc -I/usr/include/stb own_copies.c cairn.o -pthread -o game
./game
clang -I/usr/include/stb -DIN_ONE_UNIT own_copies.c -pthread -o game
./game
echo "So does one in C++, and one with its own stb_ds and xxHash."

clang -std=c11 "${strict[@]}" -DCAIRN_WITHOUT_TEXT -DCAIRN_WITH_ZSTD -DZSTD_STATIC_LINKING_ONLY game.c cairn.c \
    -l:libzstd.a -pthread -o game
./game
clang -std=c11 "${strict[@]}" "${libraries[@]}" -fsyntax-only cairn.c

wait $optimising
linked=("$work/with_libraries.o" -lzstd -lsodium -ljansson -llua5.4 -pthread)
cd "$source/tests"
for release in release_1 release_2; do
    cc -I../include -I. -I/usr/include/stb "${libraries[@]}" -DSOURCE_DIR="\"$source\"" -o "$work/$release" \
        compat/$release*.c support/stb_ds.c "${linked[@]}"
done
cc -I../include "${libraries[@]}" install/game/lua.c -o "$work/lua" "${linked[@]}"
cd "$work"
./release_1
./release_2
./lua
echo "With the macros, it reads each release's compressed, encrypted and JSON files, and saves Lua."
