# What `cmake --install` copies, and the packages that CPack makes of it. The result can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cairn")
set(pkgconfig_dir "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

set(libraries cairn)
if(CAIRN_BUILD_SHARED)
    list(APPEND libraries cairn_shared)
endif()
install(TARGETS ${libraries} EXPORT cairn-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT cairn-targets NAMESPACE cairn:: DESTINATION "${config_dir}")
install(DIRECTORY include/cairn TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)

if(CAIRN_BUILD_TOOL)
    install(TARGETS cairn_tool)
    install(FILES tools/cairn/cairn.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
    install(FILES tools/cairn/cairn.bash RENAME cairn
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endif()

configure_file(cmake/cairn-config.cmake.in cairn-config.cmake @ONLY)
write_basic_package_version_file(cairn-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/cairn-config.cmake" "${PROJECT_BINARY_DIR}/cairn-config-version.cmake"
    DESTINATION "${config_dir}")

# The .pc files give each path from their own folder, since the prefix is not known until installation.
foreach(kind IN ITEMS LIBDIR INCLUDEDIR)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${kind} BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
        OUTPUT_VARIABLE pkgconfig_${kind})
endforeach()
list(TRANSFORM CAIRN_LINKED_LIBRARIES PREPEND -l OUTPUT_VARIABLE static_flags)
if(NOT WIN32)
    list(APPEND static_flags -pthread)
endif()
list(JOIN static_flags " " static_flags)
if(CAIRN_BUILD_SHARED)
    set(pkgconfig_libs "-lcairn\nLibs.private: ${static_flags}")
else()
    set(pkgconfig_libs "-lcairn ${static_flags}")
endif()
configure_file(cmake/cairn.pc.in cairn.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/cairn.pc" DESTINATION "${pkgconfig_dir}")

if(CAIRN_WITH_LUA54)
    set_target_properties(cairn_lua PROPERTIES EXPORT_NAME lua POSITION_INDEPENDENT_CODE ON
        C_VISIBILITY_PRESET hidden)
    install(TARGETS cairn_lua EXPORT cairn-lua-targets)
    install(EXPORT cairn-lua-targets NAMESPACE cairn:: DESTINATION "${config_dir}")
    configure_file(cmake/cairn-lua.pc.in cairn-lua.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/cairn-lua.pc" DESTINATION "${pkgconfig_dir}")
endif()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    if(EXISTS /etc/debian_version AND NOT CMAKE_CROSSCOMPILING)
        list(APPEND CPACK_GENERATOR DEB)
    endif()
    set(CPACK_PACKAGE_CONTACT "The Cairn project")
    set(CPACK_PACKAGE_VENDOR "The Cairn project")
    set(CPACK_PACKAGE_DESCRIPTION "Saves and loads a C game's object graph from one description of each struct.
This package has the libraries, their headers and the cairn command.")
    set(CPACK_PACKAGE_FILE_NAME "cairn-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
    set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build")
    set(CPACK_VERBATIM_VARIABLES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "liblua5.4-dev, libstb-dev")
    # A game that links the static library links these too.
    list(TRANSFORM CAIRN_LINKED_LIBRARIES REPLACE "^(.+)$" "lib\\1-dev" OUTPUT_VARIABLE packages)
    list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
    include(CPack)
endif()
