add_test(NAME includes_point_one_way
    COMMAND "${CMAKE_COMMAND}" "-Droot=${PROJECT_SOURCE_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/check.cmake")
