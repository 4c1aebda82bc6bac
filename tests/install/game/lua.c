#include <cairn/lua.h>
#include <lauxlib.h>

int main(void) {
    cairn_context *cairn = cairn_context_create(NULL);
    lua_State *lua = luaL_newstate();
    cairn_value copy = {0};
    const bool same = luaL_dostring(lua, "return {gold = 42}") == LUA_OK &&
                      cairn_lua_capture(cairn, lua, -1, &copy, NULL, NULL) &&
                      cairn_table_get(copy.as.table, cairn_string_value("gold"))->as.integer == 42;
    cairn_lua_free(cairn, &copy, NULL);
    lua_close(lua);
    cairn_context_destroy(cairn);
    return same ? 0 : 1;
}
