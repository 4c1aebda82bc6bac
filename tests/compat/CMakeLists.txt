# Nothing here that has been released may be edited; see "Compatibility" in CONTRIBUTING.md.

cairn_plain_test(release_1 release_1.c release_1_game.c declarations.c)
target_link_libraries(release_1 PRIVATE test_stb_ds)

set(release_2_sources release_2.c release_2_game.c release_2_calls.c)
cairn_plain_test(release_2 ${release_2_sources})
target_link_libraries(release_2 PRIVATE test_stb_ds)

if(CMAKE_CXX_COMPILER)
    cairn_plain_test(release_2_cpp release_2_cpp.cpp)
    # It would take several times as long to optimise.
    target_compile_options(release_2_cpp PRIVATE "$<$<NOT:$<BOOL:${MSVC}>>:-O0;-g1>")
endif()

function(add_shared_twin program)
    cairn_plain_test(${program}_shared ${ARGN})
    get_target_property(libraries ${program} LINK_LIBRARIES)
    list(TRANSFORM libraries REPLACE "^cairn::cairn$" "cairn::shared")
    # Beside the DLL, where Windows looks for it.
    set_target_properties(${program}_shared PROPERTIES LINK_LIBRARIES "${libraries}"
        RUNTIME_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:cairn_shared>")
endfunction()

if(TARGET cairn_shared)
    add_shared_twin(release_1 release_1.c release_1_game.c)
    add_shared_twin(release_2 ${release_2_sources})
endif()

if(TARGET cairn_shared AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_test(NAME exported_symbols COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.sh"
        "${CMAKE_NM}" "$<TARGET_FILE:cairn_shared>")
endif()
