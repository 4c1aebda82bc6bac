# The core needs two headers. Each other library is an option that is on when it is found.

if(POLICY CMP0135)
    cmake_policy(SET CMP0135 NEW)
endif()

# Sets CAIRN_<name>_INCLUDE_DIR to the system's folder for a header, or else to a download of its project.
function(cairn_required name header url sha256)
    string(TOLOWER "${name}" lower)
    find_path(CAIRN_${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${lower})
    if(CAIRN_${name}_INCLUDE_DIR)
        return()
    endif()
    # The header is the same for every platform, so a cross build can have this machine's. It gets a copy, since
    # the folder may also hold this machine's C library.
    if(CMAKE_CROSSCOMPILING)
        find_path(CAIRN_${name}_HOST_DIR ${header} PATHS /usr/include /usr/local/include /opt/homebrew/include
            PATH_SUFFIXES ${lower} NO_CMAKE_FIND_ROOT_PATH)
        if(CAIRN_${name}_HOST_DIR)
            file(GLOB headers "${CAIRN_${name}_HOST_DIR}/${lower}*.h")
            file(COPY ${headers} DESTINATION "${PROJECT_BINARY_DIR}/${lower}" FOLLOW_SYMLINK_CHAIN)
            set(CAIRN_${name}_INCLUDE_DIR "${PROJECT_BINARY_DIR}/${lower}" PARENT_SCOPE)
            return()
        endif()
    endif()
    message(STATUS "${header} was not found, so it is fetched; set CAIRN_${name}_INCLUDE_DIR to use your own")
    include(FetchContent)
    # Only the header is wanted: naming a folder that does not exist keeps the project's own build out.
    FetchContent_Declare(cairn_${lower} URL "${url}" URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(cairn_${lower})
    set(CAIRN_${name}_INCLUDE_DIR "${cairn_${lower}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

cairn_required(XXHASH xxhash.h https://github.com/Cyan4973/xxHash/archive/refs/tags/v0.8.3.tar.gz
    aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80)
cairn_required(STB stb_ds.h https://github.com/nothings/stb/archive/5736b15f7ea0ffb08dd38af21067c314d6a3aae9.tar.gz
    d00921d49b06af62aa6bfb97c1b136bec661dd11dd4eecbcb0da1f6da7cedb4c)

add_library(cairn_stb INTERFACE)
target_include_directories(cairn_stb SYSTEM INTERFACE "${CAIRN_STB_INCLUDE_DIR}")

include("${CMAKE_CURRENT_LIST_DIR}/LuaHeaders.cmake")

# Defines the option CAIRN_WITH_<name> and, when it is on, the target cairn_<name in lower case>.
function(cairn_optional name purpose header suffix)
    if(name MATCHES "^LUA")
        cairn_find_lua_headers(${name} ${cairn_${name}_folders})
    else()
        find_path(CAIRN_${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${suffix})
    endif()
    find_library(CAIRN_${name}_LIBRARY NAMES ${ARGN})
    set(found OFF)
    if(CAIRN_${name}_INCLUDE_DIR AND CAIRN_${name}_LIBRARY)
        set(found ON)
    endif()
    option(CAIRN_WITH_${name} "${purpose}" ${found})
    if(NOT CAIRN_WITH_${name})
        message(STATUS "Cairn: CAIRN_WITH_${name} is off")
        return()
    elseif(NOT found)
        message(FATAL_ERROR "CAIRN_WITH_${name} is on, but ${header} or its library was not found")
    endif()
    # A shared library that is named here must also be on the player's machine.
    message(STATUS "Cairn: CAIRN_WITH_${name} takes ${CAIRN_${name}_LIBRARY}")
    string(TOLOWER "cairn_${name}" target)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} SYSTEM INTERFACE "${CAIRN_${name}_INCLUDE_DIR}")
    target_link_libraries(${target} INTERFACE "${CAIRN_${name}_LIBRARY}")
    target_compile_definitions(${target} INTERFACE CAIRN_WITH_${name})
endfunction()

cairn_optional(ZSTD "Compress saves with zstd" zstd.h "." zstd)
if(CAIRN_WITH_ZSTD AND CAIRN_ZSTD_LIBRARY MATCHES "(_static\\.lib|zstd\\.a)$")
    # Only then may zstd be given the context's allocator.
    target_compile_definitions(cairn_zstd INTERFACE ZSTD_STATIC_LINKING_ONLY)
endif()
cairn_optional(SODIUM "Encrypt saves with libsodium" sodium.h "." sodium)
cairn_optional(JANSSON "Read and write JSON with Jansson" jansson.h "." jansson)
cairn_optional(LUA54 "Build the adapter for Lua 5.4" "Lua 5.4's lauxlib.h" "" ${cairn_LUA54_libraries})
cairn_optional(LUAJIT "Build the adapter for LuaJIT" "LuaJIT 2.1's lauxlib.h" "" ${cairn_LUAJIT_libraries})
cairn_optional(NCURSES "Give the dungeon a screen" curses.h ncursesw ncursesw ncurses)

# Systems keep libclang in a folder for each version. The generator runs on this machine, so no cross build has it.
if(NOT CMAKE_CROSSCOMPILING)
    file(GLOB llvm_folders /usr/lib/llvm* /usr/local/llvm* /usr/local/opt/llvm /opt/homebrew/opt/llvm)
    list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
    find_path(CAIRN_LIBCLANG_INCLUDE_DIR clang-c/Index.h PATHS ${llvm_folders} PATH_SUFFIXES include)
    if(CAIRN_LIBCLANG_INCLUDE_DIR)
        find_library(CAIRN_LIBCLANG_LIBRARY NAMES clang libclang HINTS "${CAIRN_LIBCLANG_INCLUDE_DIR}/../lib")
    endif()
    cairn_optional(LIBCLANG "Build cairn-describe with libclang" clang-c/Index.h "." clang libclang)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/Describe.cmake")

find_package(Threads REQUIRED)

# The optional libraries that the library itself links, by the names of their files.
set(CAIRN_LINKED_LIBRARIES "")
foreach(name IN ITEMS zstd sodium jansson)
    string(TOUPPER ${name} upper)
    if(CAIRN_WITH_${upper})
        list(APPEND CAIRN_LINKED_LIBRARIES ${name})
    endif()
endforeach()
