cmake_minimum_required(VERSION 3.21)
project(cairn VERSION 1.0.0 DESCRIPTION "A save library for roguelikes and level games" LANGUAGES C)

include(CMakeDependentOption)

# The tool, the samples and the tests use every part of the library.
option(CAIRN_WITH_TEXT "Read and write the text encoding" ON)
cmake_dependent_option(CAIRN_WITH_DOCUMENT "Include diff, merge, salvage and the debug command" ON CAIRN_WITH_TEXT OFF)
cmake_dependent_option(CAIRN_BUILD_TESTS "Build the tests, if Criterion is found" ${PROJECT_IS_TOP_LEVEL}
    CAIRN_WITH_DOCUMENT OFF)
cmake_dependent_option(CAIRN_BUILD_SAMPLES "Build the samples" ${PROJECT_IS_TOP_LEVEL} CAIRN_WITH_DOCUMENT OFF)
cmake_dependent_option(CAIRN_BUILD_TOOL "Build the cairn command" ${PROJECT_IS_TOP_LEVEL} CAIRN_WITH_DOCUMENT OFF)
option(CAIRN_REQUIRE_CRITERION "Fail, rather than leave tests out, without Criterion" OFF)
option(CAIRN_BUILD_BENCH "Build the benchmark, which needs cereal and Boost" OFF)
option(CAIRN_BUILD_FUZZERS "Build the libFuzzer targets, with a library that ignores checksums" OFF)
option(CAIRN_STRICT "Treat strict warnings as errors" OFF)
option(CAIRN_INSTALL "Give Cairn install rules" ${PROJECT_IS_TOP_LEVEL})

# A sanitizer's runtime is linked into programs only, so a sanitized build leaves the shared library out.
set(shared_by_default OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize=")
    set(shared_by_default ON)
endif()
option(CAIRN_BUILD_SHARED "Build the shared library beside the static one" ${shared_by_default})

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
    endif()
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# The library is C. Its C++ header's tests and sample are built where there is a compiler for them.
if(CAIRN_BUILD_TESTS OR CAIRN_BUILD_SAMPLES)
    include(CheckLanguage)
    check_language(CXX)
    if(CMAKE_CXX_COMPILER)
        enable_language(CXX)
    endif()
endif()

include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

if(CAIRN_BUILD_FUZZERS)
    # Most comparisons are the sanitizers' own, and tracing them slows every input.
    add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
    add_link_options(-fsanitize=fuzzer-no-link)
    add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endif()

add_subdirectory(src)
if(CAIRN_BUILD_TOOL)
    cairn_add_subdirectories(tools)
else()
    # Built only if a game calls cairn_describe().
    add_subdirectory(tools/describe EXCLUDE_FROM_ALL)
endif()
if(CAIRN_BUILD_SAMPLES)
    cairn_add_subdirectories(samples)
endif()
if(CAIRN_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(CAIRN_BUILD_BENCH)
    add_subdirectory(bench)
endif()
if(CAIRN_INSTALL AND NOT CAIRN_BUILD_FUZZERS)
    include(cmake/Install.cmake)
endif()
