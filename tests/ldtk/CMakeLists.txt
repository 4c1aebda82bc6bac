if(TARGET ldtk_pack)
    cairn_criterion_test(ldtk_tests)
endif()
