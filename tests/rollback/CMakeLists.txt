if(NOT TARGET rollback)
    return()
endif()

cairn_criterion_test(rollback_test)
if(TARGET rollback_test)
    add_dependencies(rollback_test rollback)
endif()
