# The core needs two headers. Each other library is an option that is on when it is found.

find_path(CAIRN_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(CAIRN_STB_INCLUDE_DIR stb_ds.h PATH_SUFFIXES stb REQUIRED)

add_library(cairn_stb INTERFACE)
target_include_directories(cairn_stb SYSTEM INTERFACE "${CAIRN_STB_INCLUDE_DIR}")

# Defines the option CAIRN_WITH_<name> and, when it is on, the target cairn_<name in lower case>.
function(cairn_optional name purpose header suffix)
    find_path(CAIRN_${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${suffix})
    find_library(CAIRN_${name}_LIBRARY NAMES ${ARGN})
    set(found OFF)
    if(CAIRN_${name}_INCLUDE_DIR AND CAIRN_${name}_LIBRARY)
        set(found ON)
    endif()
    option(CAIRN_WITH_${name} "${purpose}" ${found})
    if(NOT CAIRN_WITH_${name})
        return()
    elseif(NOT found)
        message(FATAL_ERROR "CAIRN_WITH_${name} is on, but ${header} or its library was not found")
    endif()
    string(TOLOWER "cairn_${name}" target)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} SYSTEM INTERFACE "${CAIRN_${name}_INCLUDE_DIR}")
    target_link_libraries(${target} INTERFACE "${CAIRN_${name}_LIBRARY}")
    target_compile_definitions(${target} INTERFACE CAIRN_WITH_${name})
endfunction()

cairn_optional(ZSTD "Compress saves with zstd" zstd.h "." zstd)
cairn_optional(SODIUM "Encrypt saves with libsodium" sodium.h "." sodium)
cairn_optional(JANSSON "Read and write JSON with Jansson" jansson.h "." jansson)
cairn_optional(LUA54 "Build the Lua 5.4 adapter" lauxlib.h lua5.4 lua5.4 lua54)
cairn_optional(NCURSES "Give the dungeon a screen" curses.h ncursesw ncursesw ncurses)

find_package(Threads REQUIRED)
