# Nothing here that has been released may be edited; see "Compatibility" in CONTRIBUTING.md.

cairn_plain_test(release_1 release_1.c release_1_game.c declarations.c)
target_link_libraries(release_1 PRIVATE test_stb_ds)

if(TARGET cairn_shared)
    cairn_plain_test(release_1_shared release_1.c release_1_game.c)
    get_target_property(libraries release_1 LINK_LIBRARIES)
    list(TRANSFORM libraries REPLACE "^cairn::cairn$" "cairn::shared")
    # Beside the DLL, where Windows looks for it.
    set_target_properties(release_1_shared PROPERTIES LINK_LIBRARIES "${libraries}"
        RUNTIME_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:cairn_shared>")
endif()

if(TARGET cairn_shared AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_test(NAME exported_symbols COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.sh"
        "${CMAKE_NM}" "$<TARGET_FILE:cairn_shared>")
endif()
