# The save viewer, which scripts/web builds. It has a build of the library to itself, with every optional library
# and optimised for speed, so that other pages stay small.
set(CAIRN_VIEWER_SOURCES "" CACHE PATH "For the viewer: a folder with the sources libzstd, libsodium and jansson")
if(NOT EMSCRIPTEN OR NOT CAIRN_VIEWER_SOURCES)
    return()
endif()

include(Libraries.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/src/*.c")
list(FILTER library_sources EXCLUDE REGEX "^(lua|storage|history|document/(compat|console|merge))/")
list(TRANSFORM library_sources PREPEND "${PROJECT_SOURCE_DIR}/src/")
add_library(viewer_cairn STATIC EXCLUDE_FROM_ALL ${library_sources})
cairn_c11(viewer_cairn)
set_target_properties(viewer_cairn PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 40)
target_compile_options(viewer_cairn PRIVATE -O2)
target_compile_definitions(viewer_cairn PRIVATE _DEFAULT_SOURCE= CAIRN_WITH_ZSTD CAIRN_WITH_SODIUM CAIRN_WITH_JANSSON)
target_include_directories(viewer_cairn PUBLIC "${PROJECT_SOURCE_DIR}/include" PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(viewer_cairn SYSTEM PRIVATE "${CAIRN_XXHASH_INCLUDE_DIR}" "${CAIRN_STB_INCLUDE_DIR}")
target_link_libraries(viewer_cairn PRIVATE viewer_zstd viewer_sodium viewer_jansson)

add_executable(viewer EXCLUDE_FROM_ALL bridge.c records.c)
cairn_strict(viewer)
set_target_properties(viewer PROPERTIES OUTPUT_NAME cairn)
target_link_libraries(viewer PRIVATE viewer_cairn)
target_link_options(viewer PRIVATE -O2 --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=worker -sFILESYSTEM=0
    -sDYNAMIC_EXECUTION=0 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sTOTAL_STACK=4MB
    -sEXPORTED_FUNCTIONS=_malloc,_free)
cairn_page(viewer SOURCE page)

set(site "${PROJECT_BINARY_DIR}/site")
configure_file(sample.cairn "${site}/sample.cairn" COPYONLY)
write_library_licences("${site}/licences.txt")
