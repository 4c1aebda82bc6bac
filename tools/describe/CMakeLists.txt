if(NOT CAIRN_WITH_LIBCLANG)
    return()
endif()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/*.h")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/built_in_headers.c")
add_custom_command(OUTPUT "${embedded}" DEPENDS ${headers} embed_headers.cmake VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/include" "-DOUTPUT=${embedded}"
        -P "${CMAKE_CURRENT_SOURCE_DIR}/embed_headers.cmake")

add_executable(cairn_describe arguments.c catalog.c decisions.c elements.c globals.c main.c members.c names.c
    output.c parser.c probe.c questions.c scan.c symbols.c text.c "${embedded}")
add_executable(cairn::describe ALIAS cairn_describe)
set_target_properties(cairn_describe PROPERTIES OUTPUT_NAME cairn-describe EXPORT_NAME describe
    INSTALL_RPATH_USE_LINK_PATH ON)
cairn_strict(cairn_describe)
target_include_directories(cairn_describe PRIVATE . "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(cairn_describe PRIVATE cairn_libclang cairn_stb)
if(NOT MSVC)
    # For realpath.
    target_compile_definitions(cairn_describe PRIVATE _XOPEN_SOURCE=700)
    # stb_ds shifts bits into the sign of an int.
    set_source_files_properties(text.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift-base)
endif()
