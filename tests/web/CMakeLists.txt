if(NOT EMSCRIPTEN)
    return()
endif()

# With no link option, since a game needs none.
add_executable(web_game EXCLUDE_FROM_ALL web_game.c)
cairn_c11(web_game)
target_link_libraries(web_game PRIVATE cairn::cairn)
set_target_properties(web_game PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/web_game")
configure_file(web_game.html "${PROJECT_BINARY_DIR}/web_game/web_game.html" COPYONLY)

# The small game, with the options that docs/browser.md gives for a release.
if(CAIRN_TEST_TWO_FILES)
    add_executable(small_web_game EXCLUDE_FROM_ALL small_game.c "${two_files}/cairn.c")
    target_include_directories(small_web_game PRIVATE "${two_files}/include")
    target_compile_options(small_web_game PRIVATE -Oz -flto)
    target_link_options(small_web_game PRIVATE -Oz -flto -sMALLOC=emmalloc -sALLOW_MEMORY_GROWTH
        -sBINARYEN_EXTRA_PASSES=--flatten,--rereloop,-Oz,-Oz)
    set_target_properties(small_web_game PROPERTIES OUTPUT_NAME small_game
        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/web_game")
endif()
