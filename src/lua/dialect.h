/* What differs between Lua 5.4 and LuaJIT, which has the interface of Lua 5.1 and no integers. */
#ifndef CRN_LUA_DIALECT_H
#define CRN_LUA_DIALECT_H

#include <lauxlib.h>
#include <stdbool.h>
#include <stdint.h>

/* Lists of words: the globals of the standard library that are functions, and those that are tables. */
extern const char crn_lua_standard_functions[];
extern const char crn_lua_standard_tables[];

/* As lua_rawget, lua_rawgeti and lua_rawgetp of Lua 5.4, which give the type of what they push. */
static inline int crn_lua_get(lua_State *lua, int table) {
    lua_rawget(lua, table);
    return lua_type(lua, -1);
}

int crn_lua_get_item(lua_State *lua, int table, size_t position);
void crn_lua_set_item(lua_State *lua, int table, size_t position);

static inline int crn_lua_absolute(lua_State *lua, int index) {
    return index < 0 && index > LUA_REGISTRYINDEX ? lua_gettop(lua) + index + 1 : index;
}

size_t crn_lua_length(lua_State *lua, int index);
void crn_lua_push_globals(lua_State *lua);

/* Whether the value is an integer. In LuaJIT that is a whole number up to 2^53, other than minus zero. */
bool crn_lua_to_integer(lua_State *lua, int index, int64_t *integer);
/* Pushes nothing and returns false if this Lua has no number that is exactly that. */
bool crn_lua_push_integer(lua_State *lua, int64_t integer);

/* Pushes a function and a light userdata, with room for one more value. It raises no error, and returns false
 * if there is no memory. The collector must be stopped. */
bool crn_lua_push_call(lua_State *lua, lua_CFunction function, void *user);

#endif
