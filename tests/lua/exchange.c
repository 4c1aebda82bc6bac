/* usage: exchange SAVE CODE
 * Loads the globals from SAVE if it exists, runs the Lua code, and saves them there. */
#include <cairn/cairn.h>
#include <cairn/lua.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

static bool run_code(lua_State *lua, const char *code, cairn_error *error) {
    return luaL_dostring(lua, code) == LUA_OK || cairn_refuse(error, "%s", lua_tostring(lua, -1));
}

static bool play(cairn_context *cairn, lua_State *lua, char **words, cairn_value *globals,
                 cairn_error *error) {
    const cairn_root root = CAIRN_NAMED_IN_PLACE("globals", cairn_value, *globals);
    if (!run_code(lua, "function greet(who) return 'hello ' .. who.name end", error) ||
        !cairn_lua_register_functions(lua, error))
        return false;
    if (!cairn_load_file(cairn, words[1], root, NULL, error) && error->code != CAIRN_ERROR_NOT_FOUND)
        return false;
    return cairn_lua_restore_globals(cairn, lua, NULL, globals, NULL, error) &&
           cairn_lua_free(cairn, globals, error) && run_code(lua, words[2], error) &&
           cairn_lua_capture_globals(cairn, lua, NULL, globals, NULL, error) &&
           cairn_save_file(cairn, words[1], root, NULL, error);
}

int main(int count, char **words) {
    if (count != 3)
        return 2;
    cairn_context *cairn = cairn_context_create(NULL);
    lua_State *lua = luaL_newstate();
    cairn_value globals = {0};
    cairn_error error;
    luaL_openlibs(lua);
    const bool done = play(cairn, lua, words, &globals, &error);
    if (!done)
        puts(error.message);
    cairn_lua_free(cairn, &globals, NULL);
    lua_close(lua);
    cairn_context_destroy(cairn);
    return done ? 0 : 1;
}
