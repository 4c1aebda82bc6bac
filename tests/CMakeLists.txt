# Each folder here has a CMakeLists.txt that calls one of the two functions below.

find_path(CAIRN_CRITERION_INCLUDE_DIR criterion/criterion.h)
find_library(CAIRN_CRITERION_LIBRARY criterion)

function(cairn_test_target name)
    cairn_c11(${name})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
    target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/src")
    target_compile_definitions(${name} PRIVATE
        SOURCE_DIR="${PROJECT_SOURCE_DIR}" PROGRAM_DIR="${PROJECT_BINARY_DIR}/bin")
    target_link_libraries(${name} PRIVATE cairn::cairn cairn_stb Threads::Threads
        $<TARGET_NAME_IF_EXISTS:cairn_zstd> $<TARGET_NAME_IF_EXISTS:cairn_sodium>
        $<TARGET_NAME_IF_EXISTS:cairn_jansson>)
endfunction()

if(EMSCRIPTEN)
    # Or Node would take the programs for ES modules, as the project's own package.json says.
    file(WRITE "${PROJECT_BINARY_DIR}/package.json" "{\"type\": \"commonjs\"}\n")
endif()

# Builds the plain tests alone.
add_custom_target(plain_tests)

# A test with its own main(), for where Criterion cannot go: ThreadSanitizer and other platforms.
function(cairn_plain_test name)
    add_executable(${name} ${ARGN})
    cairn_test_target(${name})
    add_dependencies(plain_tests ${name})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS plain TIMEOUT 300)
endfunction()

# A Criterion program made of the folder's *_test.c files and any other sources given. Check for the target
# before adding to it: there is none without Criterion.
function(cairn_criterion_test name)
    if(NOT TARGET test_support)
        return()
    endif()
    file(GLOB sources CONFIGURE_DEPENDS *_test.c)
    add_executable(${name} ${sources} ${ARGN})
    cairn_test_target(${name})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
    # Criterion exits 0 after a leak report, and when it runs nothing.
    set_tests_properties(${name} PROPERTIES LABELS criterion TIMEOUT 600
        ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1" FAIL_REGULAR_EXPRESSION "Tested: 0 ")
endfunction()

# The copy of stb_ds that a game would compile for itself.
add_library(test_stb_ds STATIC support/stb_ds.c)
cairn_c11(test_stb_ds)
target_link_libraries(test_stb_ds PUBLIC cairn_stb)
if(NOT MSVC)
    target_compile_options(test_stb_ds PRIVATE -fno-sanitize=shift-base)
endif()

if(CAIRN_CRITERION_INCLUDE_DIR AND CAIRN_CRITERION_LIBRARY)
    file(GLOB support CONFIGURE_DEPENDS support/*.c)
    list(FILTER support EXCLUDE REGEX "/stb_ds\\.c$")
    add_library(test_support STATIC ${support})
    cairn_test_target(test_support)
    target_include_directories(test_support SYSTEM PUBLIC "${CAIRN_CRITERION_INCLUDE_DIR}")
    target_link_libraries(test_support PUBLIC "${CAIRN_CRITERION_LIBRARY}")
    target_link_libraries(test_support PRIVATE test_stb_ds)
elseif(CAIRN_REQUIRE_CRITERION)
    message(FATAL_ERROR "Most tests need Criterion, which was not found")
else()
    message(STATUS "Criterion was not found, so only the plain tests are built")
endif()

cairn_add_subdirectories(.)
