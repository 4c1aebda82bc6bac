add_executable(dungeon bot.c check.c digest.c generate.c journal.c main.c map.c mods.c rules.c save.c stb_ds.c
    undo.c)
cairn_describe(dungeon HEADER game.h TYPE World Journal Zone Mod DECISIONS decisions.c OUTPUT types.c)
cairn_strict(dungeon)
target_compile_definitions(dungeon PRIVATE DUNGEON_DATA="${PROJECT_SOURCE_DIR}/data")
target_link_libraries(dungeon PRIVATE cairn::cairn cairn_stb)
if(NOT MSVC)
    set_source_files_properties(stb_ds.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift-base)
endif()

if(CAIRN_WITH_NCURSES)
    target_sources(dungeon PRIVATE console.c display.c draw.c screen.c slot_menu.c)
    # Some systems keep the terminal database in a library of its own.
    find_library(CAIRN_TINFO_LIBRARY NAMES tinfow tinfo)
    target_link_libraries(dungeon PRIVATE cairn_ncurses $<$<BOOL:${CAIRN_TINFO_LIBRARY}>:${CAIRN_TINFO_LIBRARY}>)
else()
    target_sources(dungeon PRIVATE no_screen.c)
endif()
