cairn_criterion_test(storage_tests fixture.c game.c model_disk.c)
foreach(program IN ITEMS dungeon hot_reload garden_before garden_after)
    if(TARGET storage_tests AND TARGET ${program})
        add_dependencies(storage_tests ${program})
    endif()
endforeach()

cairn_plain_test(storage_threads threads.c game.c)
cairn_plain_test(storage_paths paths.c game.c)
