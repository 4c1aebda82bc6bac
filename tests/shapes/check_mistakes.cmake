# Compiles SOURCE once as it is, which must work, and once with each of its mistakes, which must not. No flag
# turns warnings into errors.
function(compile language mistake)
    execute_process(COMMAND "${COMPILER}" -x ${language} -fsyntax-only ${ARGN} -I "${INCLUDE}" -isystem "${STB}"
            -DMISTAKE=${mistake} "${SOURCE}"
        RESULT_VARIABLE failed ERROR_VARIABLE diagnostics)
    string(REGEX MATCH "error: [^\n]*" first_error "${diagnostics}")
    set(failed ${failed} PARENT_SCOPE)
    set(first_error "${first_error}" PARENT_SCOPE)
endfunction()

function(expect_words mistake words)
    string(FIND "${first_error}" "${words}" place)
    if(NOT failed)
        message(SEND_ERROR "Mistake ${mistake} compiles")
    elseif(place LESS 0)
        message(SEND_ERROR "The first error for mistake ${mistake} lacks \"${words}\":\n${first_error}")
    endif()
endfunction()

compile(c 0 -std=c11 -pedantic-errors)
if(failed)
    message(FATAL_ERROR "The right descriptions do not compile:\n${first_error}")
endif()

file(STRINGS "${SOURCE}" lines REGEX "MISTAKE == ")
foreach(line IN LISTS lines)
    string(REGEX MATCH "== ([0-9]+)( /\\* (.*) \\*/)?$" line "${line}")
    set(mistake "${CMAKE_MATCH_1}")
    set(words "${CMAKE_MATCH_3}")
    compile(c ${mistake} -std=c11)
    expect_words(${mistake} "${words}")
endforeach()

# The C compiler can read C++ only where that is installed too.
execute_process(COMMAND "${COMPILER}" -x c++ -fsyntax-only "${INCLUDE}/cairn/api.h" RESULT_VARIABLE lacks_cpp ERROR_QUIET)
if(NOT lacks_cpp)
    compile(c++ 0 -fpermissive)
    expect_words("of C++" "Write CAIRN_CLASS from")
endif()
