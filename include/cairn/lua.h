/* Lua values to and from dynamic values. Link cairn::lua for Lua 5.4, or cairn::luajit for LuaJIT 2.1.
 *
 * Tables may be shared, cyclic, keys of other tables, and of any depth. No function here runs Lua code or a
 * metamethod, or raises a Lua error, and one that fails leaves the Lua state as it was. */
#ifndef CAIRN_LUA_H
#define CAIRN_LUA_H

#include <cairn/value.h>

CAIRN_BEGIN_C

struct lua_State;

typedef struct cairn_lua_options {
    /* For a userdata with no registered name: the cairn_object_value of the struct that it stands for, or
     * null if it cannot be saved. */
    cairn_value (*object_of)(void *user, struct lua_State *lua, int index);
    /* The reverse: pushes one value, or returns false. It is asked once for each object, and may raise a Lua
     * error. */
    bool (*push_object)(void *user, struct lua_State *lua, cairn_type type, void *object);
    void *user;
    uintptr_t reserved[4];
} cairn_lua_options;

/* Has the function, userdata, coroutine or table at `index` saved as `name`, also where it is a
 * metatable. A save can name anything that is registered, and nothing else. A value is saved under its latest
 * name and loads under any; a name loads as its latest value. */
CAIRN_API bool cairn_lua_register(struct lua_State *lua, const char *name, int index, cairn_error *error);

/* Registers each global function, except the standard library's, under the global's name. */
CAIRN_API bool cairn_lua_register_functions(struct lua_State *lua, cairn_error *error);

/* Copies the value at `index` into `value`, whose old content is not freed. The caller frees the copy with
 * cairn_lua_free. What cannot be saved fails with its path. */
CAIRN_API bool cairn_lua_capture(cairn_context *context, struct lua_State *lua, int index, cairn_value *value,
                                 const cairn_lua_options *options, cairn_error *error);

/* The same for a table of the globals in `names`, which ends in NULL. With no list, it takes all but the
 * standard library and those that are registered under their own names. */
CAIRN_API bool cairn_lua_capture_globals(cairn_context *context, struct lua_State *lua,
                                         const char *const *names, cairn_value *value,
                                         const cairn_lua_options *options, cairn_error *error);

/* Pushes a copy of `value`, which stays the caller's. */
CAIRN_API bool cairn_lua_restore(cairn_context *context, struct lua_State *lua, const cairn_value *value,
                                 const cairn_lua_options *options, cairn_error *error);

/* Sets the globals that cairn_lua_capture_globals takes for the same `names` from a table, or from null.
 * Those that it lacks become nil. */
CAIRN_API bool cairn_lua_restore_globals(cairn_context *context, struct lua_State *lua,
                                         const char *const *names, const cairn_value *value,
                                         const cairn_lua_options *options, cairn_error *error);

/* Frees a captured or loaded value with its lists and tables, and makes it null. Unlike cairn_free, it leaves
 * the structs that it refers to, which the game and Lua still use. When it fails, nothing is freed. */
CAIRN_API bool cairn_lua_free(cairn_context *context, cairn_value *value, cairn_error *error);

CAIRN_END_C

#endif
