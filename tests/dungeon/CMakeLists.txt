if(NOT TARGET dungeon OR NOT TARGET cairn_tool)
    return()
endif()

cairn_criterion_test(dungeon_tests play.c)
if(TARGET dungeon_tests)
    add_dependencies(dungeon_tests dungeon cairn_tool)
    target_compile_definitions(dungeon_tests PRIVATE $<$<BOOL:${CAIRN_WITH_NCURSES}>:CAIRN_WITH_NCURSES>)
endif()
