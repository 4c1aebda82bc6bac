cairn_criterion_test(text_test fixture.c)
if(TARGET text_test)
    target_link_libraries(text_test PRIVATE m)
endif()
