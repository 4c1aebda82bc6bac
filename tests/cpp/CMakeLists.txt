option(CAIRN_TEST_LIBCXX "Also test the C++ header with libc++" OFF)
if(NOT CMAKE_CXX_COMPILER)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
function(add_cpp_tests name)
    cairn_plain_test(${name} ${sources} harness.cpp c_game.c)
    cairn_strict(${name})
    target_link_libraries(${name} PRIVATE test_stb_ds)
    # These test the header's logic, and would take several times as long to optimise.
    target_compile_options(${name} PRIVATE "$<$<NOT:$<BOOL:${MSVC}>>:-O0;-g1>")
endfunction()

add_cpp_tests(cpp_tests)
if(CAIRN_TEST_LIBCXX)
    add_cpp_tests(cpp_tests_with_libcxx)
    target_compile_options(cpp_tests_with_libcxx PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-stdlib=libc++>)
    target_link_options(cpp_tests_with_libcxx PRIVATE -stdlib=libc++)
endif()

cairn_plain_test(cpp_lean lean.cpp)
cairn_strict(cpp_lean)
if(NOT MSVC)
    target_compile_options(cpp_lean PRIVATE -fno-exceptions -fno-rtti -fno-sanitize=vptr)
    add_test(NAME cpp_mistakes_speak COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
        "-DINCLUDE=${PROJECT_SOURCE_DIR}/include" "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp"
        -P "${CMAKE_CURRENT_SOURCE_DIR}/check_mistakes.cmake")
endif()
