add_executable(cairn_tool arguments.c commands.c files.c git.c main.c png.c process.c terminal.c)
set_target_properties(cairn_tool PROPERTIES OUTPUT_NAME cairn)
cairn_strict(cairn_tool)
target_link_libraries(cairn_tool PRIVATE cairn::cairn cairn_stb)
if(NOT MSVC)
    # For realpath and popen.
    target_compile_definitions(cairn_tool PRIVATE _XOPEN_SOURCE=700)
endif()
if(CMAKE_C_FLAGS MATCHES "sanitize")
    # stb_image_write shifts bits into the sign of an int.
    set_source_files_properties(png.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift-base)
endif()
