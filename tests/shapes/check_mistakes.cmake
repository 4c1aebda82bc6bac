# Compiles SOURCE once as it is, which must work, and once with each of its mistakes, which must not. No flag
# turns warnings into errors.
file(STRINGS "${SOURCE}" mistakes REGEX "MISTAKE == ")
list(LENGTH mistakes count)
foreach(mistake RANGE ${count})
    execute_process(
        COMMAND "${COMPILER}" -std=c11 -fsyntax-only -I "${INCLUDE}" -isystem "${STB}" -DMISTAKE=${mistake} "${SOURCE}"
        RESULT_VARIABLE failed ERROR_VARIABLE diagnostics)
    if(mistake EQUAL 0 AND failed)
        message(FATAL_ERROR "The right descriptions do not compile:\n${diagnostics}")
    elseif(mistake GREATER 0 AND NOT failed)
        message(SEND_ERROR "Mistake ${mistake} compiles")
    endif()
endforeach()
