# The smallest game stays small, with everything and in a binary-only build
need_packages binutils pkg-config

# build NAME OPTION...: installs a library in build/ci-size/NAME.
build() {
    local folder=build/ci-size/$1
    shift
    quietly cmake -S . -B "$folder" -DCMAKE_INSTALL_PREFIX="$PWD/$folder/prefix" -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_C_FLAGS=-g0 -DCAIRN_STRICT=ON -DCAIRN_BUILD_SHARED=OFF -DCAIRN_BUILD_TESTS=OFF \
        -DCAIRN_BUILD_SAMPLES=OFF -DCAIRN_BUILD_TOOL=OFF -DCAIRN_WITH_LUA54=OFF "$@"
    quietly cmake --build "$folder" --target install
}

# link NAME PROGRAM
link() {
    local flags
    read -ra flags < <(PKG_CONFIG_PATH=build/ci-size/$1/prefix/lib/pkgconfig pkg-config --static --cflags --libs cairn)
    cc -O2 -Itests "tests/size/$2.c" "${flags[@]}" -Wl,--gc-sections -o "build/ci-size/$1/$2"
}

# check_size NAME LIMIT: the limit is on the whole program's code and constants, in bytes.
check_size() {
    local program=build/ci-size/$1/one_int bytes
    link "$1" one_int
    "$program" "$program.cairn" || fail "the smallest game did not get its int back from the $1 build"
    bytes=$(size "$program" | awk 'NR == 2 { print $1 + $2 }')
    echo "$1: $bytes bytes, of at most $2"
    ((bytes <= $2)) || fail "the $1 build is too large"
}

build whole -DCAIRN_WITH_ZSTD=ON -DCAIRN_WITH_SODIUM=ON -DCAIRN_WITH_JANSSON=ON
build binary-only -DCAIRN_WITH_TEXT=OFF -DCAIRN_WITH_JANSSON=OFF
check_size whole 550000
check_size binary-only 350000

link binary-only binary_only
rm -rf build/ci-size/slots
build/ci-size/binary-only/binary_only build/ci-size/slots build/ci-size/whole/one_int.cairn
