if(CAIRN_WITH_JANSSON)
    cairn_criterion_test(json_tests game.c)
endif()
