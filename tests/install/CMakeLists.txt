# The "install" stage of CI builds game/ as a project of its own. This only keeps its C compiling.
cairn_plain_test(small_game game/main.c game/descriptions.c)
if(TARGET cairn::lua)
    add_executable(small_game_lua game/lua.c)
    cairn_test_target(small_game_lua)
    target_link_libraries(small_game_lua PRIVATE cairn::lua)
endif()
