#include "lua/dialect.h"

#include <math.h>

#define FUNCTIONS_OF_BOTH \
    "assert collectgarbage dofile error getmetatable ipairs load loadfile next pairs pcall print " \
    "rawequal rawget rawlen rawset require select setmetatable tonumber tostring type xpcall"
#define TABLES_OF_BOTH "_G coroutine debug io math os package string table"

#if LUA_VERSION_NUM >= 504

const char crn_lua_standard_functions[] = FUNCTIONS_OF_BOTH " warn";
const char crn_lua_standard_tables[] = TABLES_OF_BOTH " utf8";

int crn_lua_get_item(lua_State *lua, int table, size_t position) {
    return lua_rawgeti(lua, table, (lua_Integer)position);
}

void crn_lua_set_item(lua_State *lua, int table, size_t position) {
    lua_rawseti(lua, table, (lua_Integer)position);
}

size_t crn_lua_length(lua_State *lua, int index) {
    return (size_t)lua_rawlen(lua, index);
}

void crn_lua_push_globals(lua_State *lua) {
    lua_pushglobaltable(lua);
}

bool crn_lua_to_integer(lua_State *lua, int index, int64_t *integer) {
    if (!lua_isinteger(lua, index))
        return false;
    *integer = lua_tointeger(lua, index);
    return true;
}

bool crn_lua_push_integer(lua_State *lua, int64_t integer) {
    const lua_Integer narrowed = (lua_Integer)integer;
    if (narrowed != integer)
        return false;
    lua_pushinteger(lua, narrowed);
    return true;
}

bool crn_lua_push_call(lua_State *lua, lua_CFunction function, void *user) {
    if (!lua_checkstack(lua, 3))
        return false;
    lua_pushcfunction(lua, function);
    lua_pushlightuserdata(lua, user);
    return true;
}

#elif defined(LUA_GCISRUNNING) && LUA_VERSION_NUM == 501

#define TWO_TO_THE_53 9007199254740992.0
#define TWO_TO_THE_63 9223372036854775808.0
#define CALL_KEY "cairn.call"

const char crn_lua_standard_functions[] =
    FUNCTIONS_OF_BOTH " gcinfo getfenv loadstring module newproxy setfenv unpack";
const char crn_lua_standard_tables[] = TABLES_OF_BOTH " bit jit";

/* A table of LuaJIT's holds fewer items than an int can count. */
int crn_lua_get_item(lua_State *lua, int table, size_t position) {
    lua_rawgeti(lua, table, (int)position);
    return lua_type(lua, -1);
}

void crn_lua_set_item(lua_State *lua, int table, size_t position) {
    lua_rawseti(lua, table, (int)position);
}

size_t crn_lua_length(lua_State *lua, int index) {
    return lua_objlen(lua, index);
}

void crn_lua_push_globals(lua_State *lua) {
    lua_pushvalue(lua, LUA_GLOBALSINDEX);
}

bool crn_lua_to_integer(lua_State *lua, int index, int64_t *integer) {
    if (lua_type(lua, index) != LUA_TNUMBER)
        return false;
    const double number = lua_tonumber(lua, index);
    if (isnan(number) || number < -TWO_TO_THE_53 || number > TWO_TO_THE_53)
        return false;
    *integer = (int64_t)number;
    return (double)*integer == number && (*integer != 0 || !signbit(number));
}

bool crn_lua_push_integer(lua_State *lua, int64_t integer) {
    /* The store rounds it, where the processor's own numbers are wider. */
    const volatile double number = (double)integer;
    if (number >= TWO_TO_THE_63 || (int64_t)number != integer)
        return false;
    lua_pushnumber(lua, number);
    return true;
}

typedef struct prepared_call {
    lua_CFunction function;
    void *user;
} prepared_call;

/* Here a function takes memory, and so may a light userdata, the first time that its region is seen. */
static int prepare_call(lua_State *lua) {
    const prepared_call *call = lua_touserdata(lua, 1);
    lua_pushlightuserdata(lua, call->user);
    lua_pushcfunction(lua, call->function);
    lua_setfield(lua, LUA_REGISTRYINDEX, CALL_KEY);
    return 0;
}

/* The protected call also leaves the stack with room to spare. */
bool crn_lua_push_call(lua_State *lua, lua_CFunction function, void *user) {
    if (lua_cpcall(lua, prepare_call, &(prepared_call){function, user}) != LUA_OK) {
        lua_pop(lua, 1);
        return false;
    }
    lua_getfield(lua, LUA_REGISTRYINDEX, CALL_KEY);
    lua_pushlightuserdata(lua, user);
    return true;
}

#else
#error "The Lua adapter needs the headers of Lua 5.4 or LuaJIT 2.1"
#endif
