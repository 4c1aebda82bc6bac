# The tutorial is built from the page itself. A C block replaces the file that its first line names, and each
# `$ cc` makes a program of the files as they then stand.
include(page.cmake)
set(tutorial "${PROJECT_SOURCE_DIR}/docs/tutorial.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${tutorial}")

add_custom_target(tutorial)
add_dependencies(plain_tests tutorial)

file(READ "${tutorial}" page)
set(page_line 1)
set(files "")
set(programs "")
set(step 0)
take_block()
while(language)
    if(language STREQUAL "c")
        if(NOT block MATCHES "^/\\* ([a-z_]+\\.[ch]) \\*/\n")
            message(FATAL_ERROR "${tutorial}:${line}: a C block must start with its file's name in a comment")
        endif()
        list(APPEND files ${CMAKE_MATCH_1})
        set(code_of_${CMAKE_MATCH_1} "#line ${line} \"${tutorial}\"\n${block}")
    elseif(block MATCHES "^\\$ cc -o game ([a-z_. ]+) \\$")
        separate_arguments(sources UNIX_COMMAND "${CMAKE_MATCH_1}")
        math(EXPR step "${step} + 1")
        set(folder "${CMAKE_CURRENT_BINARY_DIR}/step_${step}")
        foreach(file IN LISTS files)
            file(CONFIGURE OUTPUT "${folder}/${file}" CONTENT "@code_of_${file}@" @ONLY)
        endforeach()
        list(TRANSFORM sources PREPEND "${folder}/")
        add_executable(tutorial_${step} ${sources})
        cairn_test_target(tutorial_${step})
        cairn_strict(tutorial_${step})
        add_dependencies(tutorial tutorial_${step})
        list(APPEND programs "$<TARGET_FILE:tutorial_${step}>")
    endif()
    take_block()
endwhile()

set(tool "")
if(TARGET cairn_tool)
    add_dependencies(tutorial cairn_tool)
    set(tool "$<TARGET_FILE:cairn_tool>")
endif()

add_test(NAME tutorial_prints_what_the_page_says
    COMMAND "${CMAKE_COMMAND}" "-DPAGE=${tutorial}" "-DPROGRAMS=${programs}" "-DTOOL=${tool}"
        "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}" "-DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/play"
        -P "${CMAKE_CURRENT_SOURCE_DIR}/follow.cmake")
set_tests_properties(tutorial_prints_what_the_page_says PROPERTIES LABELS plain TIMEOUT 300)

if(TARGET duel_first)
    add_dependencies(tutorial duel_first duel_second)
    add_test(NAME cpp_tutorial_prints_what_the_page_says
        COMMAND "${CMAKE_COMMAND}" "-DPAGE=${PROJECT_SOURCE_DIR}/docs/cpp.md" "-DSAMPLE=${PROJECT_SOURCE_DIR}/samples/cpp"
            "-DPROGRAMS=$<TARGET_FILE:duel_first>;$<TARGET_FILE:duel_second>" "-DTOOL=${tool}"
            "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}" "-DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/duel"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/follow.cmake")
    set_tests_properties(cpp_tutorial_prints_what_the_page_says PROPERTIES LABELS plain TIMEOUT 300)
endif()
