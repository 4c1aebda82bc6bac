# All of src/ as one translation unit, which fails to compile if two files define one private name. This copy
# of the library also reports each basic block that it runs, so that tests can count work.
if(MSVC OR CMAKE_CROSSCOMPILING)
    return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.c")
if(NOT TARGET cairn_lua)
    list(FILTER sources EXCLUDE REGEX "/src/lua/[^/]*$")
endif()
add_library(cairn_single_unit STATIC ${sources})
cairn_library(cairn_single_unit)
cairn_as_one_unit(cairn_single_unit)
target_compile_options(cairn_single_unit PRIVATE -O0 -g0 -fno-sanitize=all -fsanitize-coverage=trace-pc
    $<$<C_COMPILER_ID:Clang,AppleClang>:-fno-profile-instr-generate -fno-coverage-mapping>)
if(TARGET cairn_lua)
    target_link_libraries(cairn_single_unit PRIVATE $<TARGET_PROPERTY:cairn_lua,INTERFACE_LINK_LIBRARIES>)
endif()

cairn_criterion_test(work_tests work.c)
if(TARGET work_tests)
    get_target_property(libraries work_tests LINK_LIBRARIES)
    set_target_properties(work_tests PROPERTIES LINK_LIBRARIES "cairn_single_unit;${libraries}")
endif()
