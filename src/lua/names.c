/* Registered names, and which globals are code. The names are kept in the Lua state's registry. */
#include "lua/walk.h"

#include "base/text.h"

#define NAMES_KEY "cairn.names"

void crn_lua_push_names(lua_State *lua) {
    lua_getfield(lua, LUA_REGISTRYINDEX, NAMES_KEY);
    if (lua_istable(lua, -1))
        return;
    lua_pop(lua, 1);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, NAMES_KEY);
}

/* Whether the table at `index` has the key and value that are at `key` and after it. */
static bool has_pair(lua_State *lua, int index, int key) {
    lua_pushvalue(lua, key);
    lua_rawget(lua, index);
    const bool found = lua_rawequal(lua, -1, key + 1);
    lua_pop(lua, 1);
    return found;
}

static bool is_standard(lua_State *lua, int key) {
    crn_span name;
    name.data = (const uint8_t *)lua_tolstring(lua, key, &name.size);
    if (lua_isfunction(lua, key + 1))
        return crn_has_word(crn_lua_standard_functions, name);
    if (!crn_has_word(crn_lua_standard_tables, name))
        return crn_span_is(name, "_VERSION");
    lua_getfield(lua, LUA_REGISTRYINDEX, "_LOADED");
    const bool found = lua_istable(lua, -1) && has_pair(lua, lua_gettop(lua), key);
    lua_pop(lua, 1);
    return found;
}

bool crn_lua_is_program(lua_State *lua, int names) {
    const int key = lua_gettop(lua) - 1;
    return lua_type(lua, key) == LUA_TSTRING && (has_pair(lua, names, key) || is_standard(lua, key));
}

/* Registers the name and value that are on top of the stack, and leaves them there. The name is made to load
 * first, so that running out of memory cannot leave one that saves and does not load. */
static void register_name(lua_State *lua, int names) {
    lua_pushvalue(lua, -2);
    lua_pushvalue(lua, -2);
    lua_rawset(lua, names);
    lua_pushvalue(lua, -1);
    lua_pushvalue(lua, -3);
    lua_rawset(lua, names);
}

static int register_one(lua_State *lua) {
    const char *const *name = lua_touserdata(lua, 1);
    crn_lua_push_names(lua);
    lua_pushstring(lua, *name);
    lua_pushvalue(lua, 2);
    register_name(lua, 3);
    return 0;
}

bool cairn_lua_register(lua_State *lua, const char *name, int index, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const int type = index ? lua_type(lua, index) : LUA_TNONE;
    if (!name || !name[0])
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "a registered value needs a name");
    if (type < LUA_TTABLE && type != LUA_TLIGHTUSERDATA)
        return crn_fail(error, CAIRN_ERROR_ARGUMENT,
                        "only a function, userdata, coroutine or table can be registered, and \"%s\" is %s",
                        name, lua_typename(lua, type));
    return crn_lua_protect(lua, register_one, (void *)&name, index, 0, error);
}

static int register_functions(lua_State *lua) {
    const int names = 3;
    crn_lua_push_names(lua);
    crn_lua_push_globals(lua);
    for (lua_pushnil(lua); lua_next(lua, names + 1); lua_pop(lua, 1))
        if (lua_type(lua, -2) == LUA_TSTRING && lua_isfunction(lua, -1) && !crn_lua_is_program(lua, names))
            register_name(lua, names);
    return 0;
}

bool cairn_lua_register_functions(lua_State *lua, cairn_error *error) {
    cairn_error spare;
    return crn_lua_protect(lua, register_functions, NULL, 0, 0, crn_error_begin(error, &spare));
}
