if(NOT EMSCRIPTEN)
    return()
endif()

# With no link option, since a game needs none.
add_executable(web_game EXCLUDE_FROM_ALL web_game.c)
cairn_c11(web_game)
target_link_libraries(web_game PRIVATE cairn::cairn)
set_target_properties(web_game PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/web_game")
configure_file(web_game.html "${PROJECT_BINARY_DIR}/web_game/web_game.html" COPYONLY)
