if(NOT CMAKE_CXX_COMPILER)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
cairn_plain_test(cpp_tests ${sources} harness.cpp c_game.c)
target_link_libraries(cpp_tests PRIVATE test_stb_ds)
cairn_plain_test(cpp_lean lean.cpp)
cairn_strict(cpp_tests)
cairn_strict(cpp_lean)

if(NOT MSVC)
    # These test the header's logic, and would take several times as long to optimise.
    target_compile_options(cpp_tests PRIVATE -O0 -g1)
    target_compile_options(cpp_lean PRIVATE -fno-exceptions -fno-rtti)
    add_test(NAME cpp_mistakes_speak COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
        "-DINCLUDE=${PROJECT_SOURCE_DIR}/include" "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp"
        -P "${CMAKE_CURRENT_SOURCE_DIR}/check_mistakes.cmake")
endif()
