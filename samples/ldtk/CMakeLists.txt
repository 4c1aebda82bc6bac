if(TARGET cairn_jansson)
    add_executable(ldtk_pack main.c map.c import.c project.c)
    cairn_strict(ldtk_pack)
    target_link_libraries(ldtk_pack PRIVATE cairn::cairn cairn_jansson)
    if(NOT MSVC)
        # For realpath.
        target_compile_definitions(ldtk_pack PRIVATE _XOPEN_SOURCE=700)
    endif()
endif()
