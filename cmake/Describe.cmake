# cairn_describe(<target> HEADER <file>... [TYPE <name>...] [DECISIONS <file>] [OUTPUT <file>]
#                [SCAN <source>...] [FLAGS <flag>...] [CHECK])
#
# Adds generated descriptions to a target, and generates them again when a header or a decision changes. The
# headers are read with the target's include folders and definitions. An OUTPUT in the source tree can be
# committed, and a build without cairn-describe then compiles it as it is.

option(CAIRN_DESCRIBE_CHECK "Fail if a generated description is stale, and never rewrite one" OFF)

function(cairn_describe target)
    cmake_parse_arguments(PARSE_ARGV 1 given CHECK "DECISIONS;OUTPUT" "HEADER;HEADERS;TYPE;TYPES;SCAN;FLAGS")
    set(headers ${given_HEADER} ${given_HEADERS})
    if(DEFINED given_UNPARSED_ARGUMENTS OR NOT headers)
        message(FATAL_ERROR "Write cairn_describe(${target} HEADER game.h TYPE Game DECISIONS decisions.c)")
    endif()

    list(GET headers 0 first)
    cmake_path(GET first STEM stem)
    string(MD5 id "${ARGV}")
    string(SUBSTRING "${id}" 0 8 id)
    set(name "${CMAKE_CURRENT_BINARY_DIR}/${target}_${stem}_${id}")
    set(output "${name}.c")
    if(given_OUTPUT)
        cmake_path(ABSOLUTE_PATH given_OUTPUT NORMALIZE OUTPUT_VARIABLE output)
    endif()
    set(check "")
    if(given_OUTPUT AND (given_CHECK OR CAIRN_DESCRIBE_CHECK))
        set(check --check)
    endif()
    target_sources(${target} PRIVATE "${output}")

    if(TARGET cairn::describe)
        set(program cairn::describe)
    else()
        find_program(CAIRN_DESCRIBE_PROGRAM cairn-describe)
        set(program "${CAIRN_DESCRIBE_PROGRAM}")
    endif()
    # The generator would read the headers as this machine sees them, which is not how the target does.
    if(NOT program OR (CMAKE_CROSSCOMPILING AND given_OUTPUT))
        if(check OR NOT given_OUTPUT OR NOT EXISTS "${output}")
            message(FATAL_ERROR "The descriptions of ${target} need cairn-describe, which was not found. "
                "It is built with Cairn where there is libclang. A committed OUTPUT builds without it, unchecked.")
        endif()
        return()
    endif()

    set(inputs ${headers} ${given_DECISIONS} ${given_SCAN})
    set(arguments ${given_TYPE} ${given_TYPES})
    list(TRANSFORM arguments PREPEND --type=)
    list(TRANSFORM given_SCAN PREPEND --scan=)
    if(given_DECISIONS)
        list(APPEND arguments "--decisions=${given_DECISIONS}")
    endif()
    set(folders "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,INCLUDE,.>")
    set(definitions "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,INCLUDE,.>")
    string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
    separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}}")
    list(FILTER flags INCLUDE REGEX "^-[DUI].")
    set(options "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,INCLUDE,^-[DUI].>")

    # The rule's product is the list of what was read. Were it the output, cleaning would delete a committed file.
    if(NOT EXISTS "${output}")
        file(TOUCH "${output}")
    endif()
    add_custom_command(OUTPUT "${name}.d" DEPFILE "${name}.make" DEPENDS ${inputs} "${output}" "${program}"
        COMMAND "${program}" ${headers} ${arguments} ${given_SCAN} ${check} -o "${output}" --depfile "${name}.d"
            -- "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>" "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
            ${flags} "${options}" ${given_FLAGS}
        COMMAND "${CMAKE_COMMAND}" -E copy "${name}.d" "${name}.make"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Describing the types of ${target}"
        COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${name}.d")
    set_property(SOURCE "${output}" TARGET_DIRECTORY ${target} APPEND PROPERTY OBJECT_DEPENDS "${name}.d")
endfunction()
