cairn_criterion_test(shapes_tests harness.c every_shape.c)

# The manual's examples are compiled from the page itself, with every warning on.
function(test_examples_of name function)
    string(REPLACE "_" "-" page "${name}")
    set(page "${PROJECT_SOURCE_DIR}/docs/${page}.md")
    set(examples "${CMAKE_CURRENT_BINARY_DIR}/${name}.c")
    add_custom_command(OUTPUT "${examples}" DEPENDS "${page}" extract_examples.cmake VERBATIM
        COMMAND "${CMAKE_COMMAND}" "-DINPUT=${page}" "-DOUTPUT=${examples}" "-DFUNCTION=${function}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/extract_examples.cmake")
    cairn_plain_test(${name}_examples "${examples}" ../support/stb_ds.c)
    cairn_strict(${name}_examples)
endfunction()

test_examples_of(describing_types describes_everything)
test_examples_of(tables remember_the_world)

if(NOT MSVC)
    add_test(NAME wrong_descriptions_do_not_compile
        COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_C_COMPILER}" "-DINCLUDE=${PROJECT_SOURCE_DIR}/include"
            "-DSTB=${CAIRN_STB_INCLUDE_DIR}" "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistakes.c"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/check_mistakes.cmake")
    set_tests_properties(wrong_descriptions_do_not_compile PROPERTIES TIMEOUT 300)
endif()
