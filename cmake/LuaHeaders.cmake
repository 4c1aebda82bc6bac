# Every Lua has a lauxlib.h, and any of them may lie straight in an include folder, so the name is not enough.

# Whether the folder has the headers of the Lua that `name` stands for: LUA54 or LUAJIT.
function(cairn_is_lua_folder result name folder)
    set(version "")
    if(name STREQUAL "LUAJIT" AND EXISTS "${folder}/luajit.h")
        file(STRINGS "${folder}/luajit.h" version REGEX "define[ \t]+LUAJIT_VERSION_NUM[ \t]+201")
    elseif(name STREQUAL "LUA54" AND EXISTS "${folder}/lua.h")
        file(STRINGS "${folder}/lua.h" version REGEX "define[ \t]+LUA_VERSION_NUM[ \t]+504")
    endif()
    string(COMPARE NOTEQUAL "${version}" "" matches)
    set(${result} ${matches} PARENT_SCOPE)
endfunction()

# Sets CAIRN_<name>_INCLUDE_DIR, unless the game has, to the first of the named folders that has that Lua.
function(cairn_find_lua_headers name)
    foreach(folder IN LISTS ARGN)
        if(CAIRN_${name}_INCLUDE_DIR)
            return()
        endif()
        find_file(cairn_lua_header ${folder}/lauxlib.h)
        get_filename_component(found "${cairn_lua_header}" DIRECTORY)
        unset(cairn_lua_header CACHE)
        cairn_is_lua_folder(matches ${name} "${found}")
        if(matches)
            set(CAIRN_${name}_INCLUDE_DIR "${found}" CACHE PATH "The headers of that Lua" FORCE)
        endif()
    endforeach()
endfunction()

# The folders that distributions use for each, and the names of its library.
set(cairn_LUA54_folders lua5.4 lua54 lua-5.4 lua .)
set(cairn_LUA54_libraries lua5.4 lua54)
set(cairn_LUAJIT_folders luajit-2.1 luajit .)
set(cairn_LUAJIT_libraries luajit-5.1 luajit)
