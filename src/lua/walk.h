/* What capture and restore share: a breadth-first list of lists and tables, which takes the place of
 * recursion and can tell the path to each. It lives outside the protected call, so a Lua error leaks nothing.
 */
#ifndef CRN_LUA_WALK_H
#define CRN_LUA_WALK_H

#include <cairn/lua.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/map.h"
#include "lua/dialect.h"

/* A registered value is a table with this tag and the one entry `name`. */
#define CRN_LUA_NAMED_TAG "registered"
/* The tag of a table is its metatable, or if that is registered, this and then its name. */
#define CRN_LUA_METATABLE_TAG "metatable "

/* Enough for any function here, which keeps its collections in tables. */
#define CRN_LUA_STACK_ROOM 16

/* Where a value is: under a key of a container, a key itself, or its metatable. */
typedef struct crn_lua_place {
    size_t container; /* CRN_ABSENT for the root */
    cairn_value key;  /* borrowed; null for a key itself */
    bool is_metatable;
} crn_lua_place;

typedef struct crn_lua_node {
    cairn_value container;
    crn_lua_place place;
} crn_lua_node;

typedef struct crn_lua_walk {
    cairn_context *context;
    cairn_lua_options options;
    cairn_error *error;
    crn_buffer nodes;
    bool of_globals;
    const char *const *names;
    cairn_value root;
} crn_lua_walk;

crn_lua_walk crn_lua_walk_start(cairn_context *context, const cairn_lua_options *options, cairn_error *error);

static inline size_t crn_lua_node_count(const crn_lua_walk *walk) {
    return CRN_LENGTH(&walk->nodes, crn_lua_node);
}

static inline crn_lua_node crn_lua_node_at(const crn_lua_walk *walk, size_t index) {
    return CRN_ITEMS(&walk->nodes, crn_lua_node)[index];
}

static inline crn_span crn_lua_text_of(const cairn_value *value) {
    return (crn_span){(const uint8_t *)value->as.text.data, value->as.text.size};
}

static inline crn_lua_place crn_lua_under_key(size_t container, cairn_value key) {
    return (crn_lua_place){.container = container, .key = key};
}

bool crn_lua_add_node(crn_lua_walk *walk, cairn_value container, crn_lua_place place);

/* Gives the error that was just set its path, in Lua's syntax, and returns false. */
bool crn_lua_failed_at(const crn_lua_walk *walk, crn_lua_place place);

/* Frees the lists and tables of all the nodes. */
void crn_lua_free_nodes(crn_lua_walk *walk);

/* Calls `function` with `user` and the value at `index` (nil for 0), in protected mode and with the collector
 * stopped, so that no finalizer runs. It fails if that raises an error or sets `error`, and otherwise leaves
 * `results` values. */
bool crn_lua_protect(lua_State *lua, lua_CFunction function, void *user, int index, int results,
                     cairn_error *error);

/* names.c: pushes the table that maps registered values to names and names to values. */
void crn_lua_push_names(lua_State *lua);

/* Whether the global whose key and value are on top of the stack is code, not state: the standard library's,
 * or registered under its own name. `names` is the index of that table. */
bool crn_lua_is_program(lua_State *lua, int names);

#endif
