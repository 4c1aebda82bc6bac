if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CMAKE_INTERPROCEDURAL_OPTIMIZATION OR CMAKE_UNITY_BUILD)
    return()
endif()

set(check bash "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" "${CMAKE_NM}" "$<TARGET_OBJECTS:cairn>")
add_test(NAME dependencies_point_one_way COMMAND ${check} COMMAND_EXPAND_LISTS)

# The check itself must be able to fail.
add_library(wrong_layers OBJECT wrong/base/upward.c wrong/base/ping.c wrong/base/pong.c)
cairn_test_target(wrong_layers)
foreach(test an_upward_call_is_caught a_circle_of_calls_is_caught)
    add_test(NAME ${test} COMMAND ${check} "$<TARGET_OBJECTS:wrong_layers>" COMMAND_EXPAND_LISTS)
endforeach()
set_tests_properties(an_upward_call_is_caught PROPERTIES
    PASS_REGULAR_EXPRESSION "base/upward.c uses cairn_forget_all of reflect/memory, which is not below it")
set_tests_properties(a_circle_of_calls_is_caught PROPERTIES
    PASS_REGULAR_EXPRESSION "a circle of calls: base/ping.c -.crn_pong.-> base/pong.c")
