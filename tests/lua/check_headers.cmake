# Lua 5.1's headers, which are found first, must not be taken for those of Lua 5.4.
include("${SOURCE}/cmake/LuaHeaders.cmake")

function(write_headers folder version)
    file(WRITE "${folder}/lauxlib.h" "")
    file(WRITE "${folder}/lua.h" "#define LUA_VERSION_NUM\t\t${version}\n")
endfunction()

file(REMOVE_RECURSE "${WORK}")
set(CMAKE_INCLUDE_PATH "${WORK}/first" "${WORK}/second")
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
write_headers("${WORK}/first" 501)
cairn_find_lua_headers(LUA54 ${cairn_LUA54_folders})
if(CAIRN_LUA54_INCLUDE_DIR)
    message(FATAL_ERROR "${CAIRN_LUA54_INCLUDE_DIR} was taken for Lua 5.4")
endif()

write_headers("${WORK}/second/lua5.4" 504)
cairn_find_lua_headers(LUA54 ${cairn_LUA54_folders})
if(NOT CAIRN_LUA54_INCLUDE_DIR STREQUAL "${WORK}/second/lua5.4")
    message(FATAL_ERROR "Lua 5.4 was not found: ${CAIRN_LUA54_INCLUDE_DIR}")
endif()
