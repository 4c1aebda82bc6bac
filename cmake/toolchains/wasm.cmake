# Emscripten's own toolchain file, with what it takes to run the tests under Node.

# Older Emscripten loads its module with fetch() wherever there is one, and Node's cannot read files.
set(CMAKE_CROSSCOMPILING_EMULATOR node --no-experimental-fetch)

find_program(CAIRN_EMCC emcc REQUIRED)
file(REAL_PATH "${CAIRN_EMCC}" emcc)
cmake_path(GET emcc PARENT_PATH emcc_folder)
find_file(CAIRN_EMSCRIPTEN_TOOLCHAIN cmake/Modules/Platform/Emscripten.cmake
    PATHS "${emcc_folder}" "${emcc_folder}/../share/emscripten" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
include("${CAIRN_EMSCRIPTEN_TOOLCHAIN}")

# Debian's optimiser needs Debian's Node modules, which a Node from elsewhere does not look for.
if(EXISTS /usr/share/nodejs/acorn)
    set(CMAKE_C_LINKER_LAUNCHER env NODE_PATH=/usr/share/nodejs)
    set(CMAKE_CXX_LINKER_LAUNCHER ${CMAKE_C_LINKER_LAUNCHER})
endif()
