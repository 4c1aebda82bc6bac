# Other tests use the same game.
add_library(test_subject STATIC subject.c ../compat/release_1_game.c ../shapes/every_shape.c)
cairn_test_target(test_subject)
target_link_libraries(test_subject PRIVATE test_stb_ds)

add_library(fuzz_targets OBJECT targets.c load.c document.c command.c)
cairn_test_target(fuzz_targets)

add_executable(fuzz_seeds seeds.c)
cairn_test_target(fuzz_seeds)
target_link_libraries(fuzz_seeds PRIVATE test_subject)

if(CAIRN_BUILD_FUZZERS)
    add_executable(fuzzer fuzzer.c)
    cairn_test_target(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzz_targets test_subject -fsanitize=fuzzer)
    add_custom_target(fuzzers DEPENDS fuzzer fuzz_seeds)
endif()

# A fuzzer's inputs have wrong checksums, so the replay has its own copy of the files that check them.
file(GLOB_RECURSE sources "${PROJECT_SOURCE_DIR}/src/*.c")
if(CAIRN_TEST_TWO_FILES)
    get_target_property(sources cairn SOURCES)
endif()
set(checking "")
foreach(source IN LISTS sources)
    file(STRINGS "${source}" checks REGEX crn_hash_matches)
    if(checks)
        list(APPEND checking "${source}")
    endif()
endforeach()
cairn_plain_test(fuzz_regressions replay.c ${checking})
target_compile_definitions(fuzz_regressions PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
target_link_libraries(fuzz_regressions PRIVATE fuzz_targets test_subject)
