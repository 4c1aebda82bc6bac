# Stands in for src/CMakeLists.txt, so that the tests run on what scripts/amalgamate writes.

set(two_files "${PROJECT_BINARY_DIR}/two-files")
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS src/*.[ch] include/* scripts/amalgamate*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND "${CMAKE_COMMAND}" -E env "XXHASH_H=${CAIRN_XXHASH_INCLUDE_DIR}/xxhash.h"
        "STB_DS_H=${CAIRN_STB_INCLUDE_DIR}/stb_ds.h" "${PROJECT_SOURCE_DIR}/scripts/amalgamate" "${two_files}")

# The tests include the headers by their usual names, and each of those leads to a generated one.
file(GLOB headers RELATIVE "${PROJECT_SOURCE_DIR}/include" include/cairn/*.h include/cairn/*.hpp)
foreach(header IN LISTS headers)
    cmake_path(GET header EXTENSION extension)
    file(CONFIGURE OUTPUT "${two_files}/include/${header}" CONTENT "#include \"../../cairn${extension}\"\n")
endforeach()

# With no definitions and no include folders, as a game would compile it.
add_library(cairn STATIC "${two_files}/cairn.c")
add_library(cairn::cairn ALIAS cairn)
cairn_strict(cairn)
set_property(TARGET cairn PROPERTY COMPILE_DEFINITIONS "")
target_include_directories(cairn INTERFACE "${two_files}/include")
list(TRANSFORM CAIRN_LINKED_LIBRARIES PREPEND cairn_ OUTPUT_VARIABLE libraries)
target_link_libraries(cairn PRIVATE Threads::Threads ${libraries})
