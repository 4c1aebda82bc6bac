if(NOT TARGET cairn_describe OR NOT CAIRN_BUILD_TOOL)
    return()
endif()
cairn_criterion_test(describe_test)
if(NOT TARGET describe_test)
    return()
endif()
add_dependencies(describe_test cairn_describe)

# The tests build small games as this build would.
set(libraries "")
foreach(name IN LISTS CAIRN_LINKED_LIBRARIES)
    string(TOUPPER ${name} upper)
    string(APPEND libraries " '${CAIRN_${upper}_LIBRARY}'")
endforeach()
target_compile_definitions(describe_test PRIVATE CMAKE="'${CMAKE_COMMAND}'"
    COMPILER="'${CMAKE_C_COMPILER}' ${CMAKE_C_FLAGS}" LIBRARIES="'$<TARGET_FILE:cairn>'${libraries} -pthread")
