/* From Lua to dynamic values. */
#include "lua/walk.h"

#include <stdlib.h>

/* The stack of the protected call. */
enum {
    SUBJECT = 2,
    CAPTURE_NAMES,
    SEEN,            /* each Lua value that has a node, to its index */
    CAPTURE_PENDING, /* one more than the index of each node that is still to be filled, to its table */
    CURRENT
};

static cairn_value string_at(lua_State *lua, int index) {
    size_t size;
    const char *text = lua_tolstring(lua, index, &size);
    cairn_value value = cairn_bytes_value(text, size);
    value.kind = CAIRN_VALUE_STRING;
    return value;
}

/* Whether a table has the keys 1 to n and nothing else, not even a metatable. */
static bool is_sequence(lua_State *lua, int index) {
    const size_t length = crn_lua_length(lua, index);
    size_t count = 0;
    int64_t key;
    const int top = lua_gettop(lua);
    bool is_pure = length && !lua_getmetatable(lua, index);
    for (lua_pushnil(lua); is_pure && lua_next(lua, index); lua_pop(lua, 1), count++)
        is_pure = crn_lua_to_integer(lua, -2, &key) && (uint64_t)key - 1 < length;
    lua_settop(lua, top);
    return is_pure && count == length;
}

static bool add_container(crn_lua_walk *walk, bool is_list, crn_lua_place place, cairn_value *value) {
    if (!crn_reserve(&walk->nodes, sizeof(crn_lua_node)))
        return crn_fail_memory(walk->error);
    *value = is_list ? cairn_list_value(cairn_list_create(walk->context, walk->error))
                     : cairn_table_value(cairn_table_create(walk->context, walk->error));
    return value->kind != CAIRN_VALUE_NULL && crn_lua_add_node(walk, *value, place);
}

/* For the name on top of the stack. */
static bool add_named(crn_lua_walk *walk, lua_State *lua, crn_lua_place place, cairn_value *value) {
    return add_container(walk, false, place, value) &&
           cairn_value_set(walk->context, &value->as.table->tag, cairn_string_value(CRN_LUA_NAMED_TAG),
                           walk->error) &&
           cairn_table_push(walk->context, value->as.table, cairn_string_value("name"), string_at(lua, -1),
                            walk->error);
}

static bool take_unnamed(crn_lua_walk *walk, lua_State *lua, int index, crn_lua_place place,
                         cairn_value *value) {
    if (lua_isuserdata(lua, index) && walk->options.object_of) {
        *value = walk->options.object_of(walk->options.user, lua, index);
        if (value->kind == CAIRN_VALUE_OBJECT)
            return true;
    }
    crn_error_set(walk->error, CAIRN_ERROR_POINTER, "this %s has no registered name, so it cannot be saved",
                  lua_isthread(lua, index) ? "coroutine" : luaL_typename(lua, index));
    return crn_lua_failed_at(walk, place);
}

static bool take_reference(crn_lua_walk *walk, lua_State *lua, int index, crn_lua_place place,
                           cairn_value *value) {
    const size_t node = crn_lua_node_count(walk);
    lua_pushvalue(lua, index);
    if (crn_lua_get(lua, SEEN) != LUA_TNIL) {
        *value = crn_lua_node_at(walk, (size_t)lua_tointeger(lua, -1)).container;
        return true;
    }
    lua_pushvalue(lua, index);
    const bool is_named = crn_lua_get(lua, CAPTURE_NAMES) == LUA_TSTRING;
    if (!is_named && !lua_istable(lua, index))
        return take_unnamed(walk, lua, index, place, value);
    if (!(is_named ? add_named(walk, lua, place, value)
                   : add_container(walk, is_sequence(lua, index), place, value)))
        return false;
    lua_pushvalue(lua, index);
    lua_pushinteger(lua, (lua_Integer)node);
    lua_rawset(lua, SEEN);
    if (!is_named) {
        lua_pushvalue(lua, index);
        crn_lua_set_item(lua, CAPTURE_PENDING, node + 1);
    }
    return true;
}

/* Text is borrowed from Lua, and a new table is left empty for later. */
static bool take_lua_value(crn_lua_walk *walk, lua_State *lua, int index, crn_lua_place place,
                           cairn_value *value) {
    const int top = lua_gettop(lua);
    const int type = lua_type(lua, index);
    bool done = true;
    int64_t integer;
    *value = cairn_null_value();
    if (type == LUA_TBOOLEAN)
        *value = cairn_bool_value(lua_toboolean(lua, index));
    else if (crn_lua_to_integer(lua, index, &integer))
        *value = cairn_integer_value(integer);
    else if (type == LUA_TNUMBER)
        *value = cairn_float_value(lua_tonumber(lua, index));
    else if (type == LUA_TSTRING)
        *value = string_at(lua, index);
    else if (type != LUA_TNIL)
        done = take_reference(walk, lua, crn_lua_absolute(lua, index), place, value);
    lua_settop(lua, top);
    return done;
}

static bool capture_list(crn_lua_walk *walk, lua_State *lua, size_t node, cairn_list *list) {
    for (size_t i = 1; crn_lua_get_item(lua, CURRENT, i) != LUA_TNIL; i++) {
        cairn_value item;
        if (!take_lua_value(walk, lua, -1, crn_lua_under_key(node, cairn_integer_value((int64_t)i)), &item) ||
            !cairn_list_push(walk->context, list, item, walk->error))
            return false;
        lua_pop(lua, 1);
    }
    return true;
}

static int compare_text(crn_span a, crn_span b) {
    const int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Lua's own order changes from run to run, and a save must not. Keys that are tables have no order to give.
 */
static int by_key(const void *first, const void *second) {
    const cairn_value *a = &((const cairn_entry *)first)->key;
    const cairn_value *b = &((const cairn_entry *)second)->key;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->kind == CAIRN_VALUE_BOOL)
        return a->as.boolean - b->as.boolean;
    if (a->kind == CAIRN_VALUE_INTEGER)
        return (a->as.integer > b->as.integer) - (a->as.integer < b->as.integer);
    if (a->kind == CAIRN_VALUE_FLOAT)
        return (a->as.real > b->as.real) - (a->as.real < b->as.real);
    return a->kind == CAIRN_VALUE_STRING ? compare_text(crn_lua_text_of(a), crn_lua_text_of(b)) : 0;
}

static bool take_metatable(crn_lua_walk *walk, lua_State *lua, size_t node, cairn_table *table) {
    if (!lua_getmetatable(lua, CURRENT))
        return true;
    lua_pushvalue(lua, -1);
    if (crn_lua_get(lua, CAPTURE_NAMES) != LUA_TSTRING)
        return take_lua_value(walk, lua, -2, (crn_lua_place){.container = node, .is_metatable = true},
                              &table->tag);
    lua_pushfstring(lua, CRN_LUA_METATABLE_TAG "%s", lua_tostring(lua, -1));
    return cairn_value_set(walk->context, &table->tag, string_at(lua, -1), walk->error);
}

static bool capture_table(crn_lua_walk *walk, lua_State *lua, size_t node, cairn_table *table) {
    if (!take_metatable(walk, lua, node, table))
        return false;
    for (lua_pushnil(lua); lua_next(lua, CURRENT); lua_pop(lua, 1)) {
        cairn_value key;
        cairn_value value;
        if (!take_lua_value(walk, lua, -2, (crn_lua_place){.container = node}, &key) ||
            !take_lua_value(walk, lua, -1, crn_lua_under_key(node, key), &value) ||
            !cairn_table_push(walk->context, table, key, value, walk->error))
            return false;
    }
    if (table->count)
        qsort(table->entries, table->count, sizeof *table->entries, by_key);
    return true;
}

/* Makes the subject a table of the chosen globals. */
static void choose_globals(const crn_lua_walk *walk, lua_State *lua) {
    lua_newtable(lua);
    lua_replace(lua, SUBJECT);
    crn_lua_push_globals(lua);
    for (const char *const *name = walk->names; name && *name; name++) {
        lua_pushstring(lua, *name);
        lua_pushvalue(lua, -1);
        lua_rawget(lua, CURRENT);
        lua_rawset(lua, SUBJECT);
    }
    for (lua_pushnil(lua); !walk->names && lua_next(lua, CURRENT); lua_settop(lua, CURRENT + 1)) {
        if (crn_lua_is_program(lua, CAPTURE_NAMES))
            continue;
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
        lua_rawset(lua, SUBJECT);
    }
    lua_settop(lua, CAPTURE_PENDING);
}

static int capture_all(lua_State *lua) {
    crn_lua_walk *walk = lua_touserdata(lua, 1);
    luaL_checkstack(lua, CRN_LUA_STACK_ROOM + LUA_MINSTACK, NULL);
    crn_lua_push_names(lua);
    lua_newtable(lua);
    lua_newtable(lua);
    if (walk->of_globals)
        choose_globals(walk, lua);
    bool done = take_lua_value(walk, lua, SUBJECT, (crn_lua_place){.container = CRN_ABSENT}, &walk->root);
    for (size_t i = 0; done && i < crn_lua_node_count(walk); i++) {
        const cairn_value container = crn_lua_node_at(walk, i).container;
        if (crn_lua_get_item(lua, CAPTURE_PENDING, i + 1) == LUA_TTABLE)
            done = container.kind == CAIRN_VALUE_LIST ? capture_list(walk, lua, i, container.as.list)
                                                      : capture_table(walk, lua, i, container.as.table);
        lua_settop(lua, CAPTURE_PENDING);
    }
    return 0;
}

static bool capture_value(crn_lua_walk *walk, lua_State *lua, int index, cairn_value *value) {
    cairn_value owned = cairn_null_value();
    const bool done = crn_lua_protect(lua, capture_all, walk, index, 0, walk->error) &&
                      cairn_value_set(walk->context, &owned, walk->root, walk->error);
    if (done)
        *value = owned;
    else
        crn_lua_free_nodes(walk);
    crn_buffer_free(&walk->nodes);
    return done;
}

bool cairn_lua_capture(cairn_context *context, lua_State *lua, int index, cairn_value *value,
                       const cairn_lua_options *options, cairn_error *error) {
    cairn_error spare;
    crn_lua_walk walk = crn_lua_walk_start(context, options, crn_error_begin(error, &spare));
    return index ? capture_value(&walk, lua, index, value)
                 : crn_fail(walk.error, CAIRN_ERROR_ARGUMENT, "the Lua stack has no value at 0");
}

bool cairn_lua_capture_globals(cairn_context *context, lua_State *lua, const char *const *names,
                               cairn_value *value, const cairn_lua_options *options, cairn_error *error) {
    cairn_error spare;
    crn_lua_walk walk = crn_lua_walk_start(context, options, crn_error_begin(error, &spare));
    walk.of_globals = true;
    walk.names = names;
    return capture_value(&walk, lua, 0, value);
}
