cairn_criterion_test(history_tests army.c)
if(TARGET history_tests)
    target_link_libraries(history_tests PRIVATE test_subject)
endif()
