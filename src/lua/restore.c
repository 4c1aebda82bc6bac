/* From dynamic values to Lua. New tables are built out of sight, and get their metatables last, so that those
 * of a failed load have no finalizers. */
#include "lua/walk.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

/* The stack of the protected call. */
enum {
    RESTORE_NAMES = 3,
    MADE,       /* the address of each list, table and object, to its Lua value */
    METATABLES, /* each new table, to the metatable that it will get */
    RESULT,
    GLOBALS,
    CHOSEN, /* the globals to set */
    ABSENT, /* the keys among those that the globals lack */
    STALE   /* the keys of the globals to remove */
};

static bool push_registered(const crn_lua_walk *walk, lua_State *lua, crn_span name) {
    lua_pushlstring(lua, (const char *)name.data, name.size);
    if (crn_lua_get(lua, RESTORE_NAMES) != LUA_TNIL)
        return true;
    crn_nearest nearest = {.wanted = name};
    for (; lua_next(lua, RESTORE_NAMES); lua_pop(lua, 1))
        if (lua_type(lua, -2) == LUA_TSTRING)
            crn_nearest_offer(&nearest, crn_span_of(lua_tostring(lua, -2)));
    crn_error_set(walk->error, CAIRN_ERROR_UNKNOWN, "nothing is registered as \"%.*s\"", CRN_SHOW(name));
    crn_nearest_suggest(&nearest, walk->error);
    return false;
}

static crn_span tag_of(const cairn_table *table) {
    return table->tag.kind == CAIRN_VALUE_STRING ? crn_lua_text_of(&table->tag) : (crn_span){NULL, 0};
}

static bool push_named(const crn_lua_walk *walk, lua_State *lua, const cairn_table *table) {
    const cairn_value *name = cairn_table_get(table, cairn_string_value("name"));
    if (table->count != 1 || !name || name->kind != CAIRN_VALUE_STRING)
        return crn_fail(walk->error, CAIRN_ERROR_TYPE,
                        "a registered value must have a name and nothing else");
    return push_registered(walk, lua, crn_lua_text_of(name));
}

/* For the address of a list, a table or an object. */
static int push_made(lua_State *lua, const void *address) {
    lua_pushlightuserdata(lua, (void *)address);
    return crn_lua_get(lua, MADE);
}

static bool push_object(const crn_lua_walk *walk, lua_State *lua, const cairn_value *value) {
    const int top = lua_gettop(lua);
    return (walk->options.push_object &&
            walk->options.push_object(walk->options.user, lua, value->as.object.type,
                                      value->as.object.address) &&
            lua_gettop(lua) == top + 1 && !lua_isnil(lua, -1)) ||
           crn_fail(walk->error, CAIRN_ERROR_POINTER,
                    "this refers to a struct, and `push_object` gave no Lua value for it");
}

static bool push_new(crn_lua_walk *walk, lua_State *lua, const cairn_value *value, crn_lua_place place) {
    if (value->kind == CAIRN_VALUE_OBJECT)
        return push_object(walk, lua, value);
    if (value->kind == CAIRN_VALUE_TABLE && crn_span_is(tag_of(value->as.table), CRN_LUA_NAMED_TAG))
        return push_named(walk, lua, value->as.table);
    const bool is_list = value->kind == CAIRN_VALUE_LIST;
    const size_t count = is_list ? value->as.list->count : value->as.table->count;
    const int hint = count < 1 << 24 ? (int)count : 0;
    lua_createtable(lua, is_list ? hint : 0, is_list ? 0 : hint);
    return crn_lua_add_node(walk, *value, place);
}

static bool push_reference(crn_lua_walk *walk, lua_State *lua, const cairn_value *value, const void *address,
                           crn_lua_place place) {
    if (push_made(lua, address) != LUA_TNIL || !address)
        return true;
    lua_pop(lua, 1);
    if (!push_new(walk, lua, value, place))
        return crn_lua_failed_at(walk, place);
    lua_pushlightuserdata(lua, (void *)address);
    lua_pushvalue(lua, -2);
    lua_rawset(lua, MADE);
    return true;
}

/* A new table is left empty for later. */
static bool push_value(crn_lua_walk *walk, lua_State *lua, const cairn_value *value, crn_lua_place place) {
    switch (value->kind) {
    case CAIRN_VALUE_BOOL:
        lua_pushboolean(lua, value->as.boolean);
        return true;
    case CAIRN_VALUE_INTEGER:
        if (crn_lua_push_integer(lua, value->as.integer))
            return true;
        crn_error_set(walk->error, CAIRN_ERROR_RANGE, "this Lua has no number that holds %" PRId64 " exactly",
                      value->as.integer);
        return crn_lua_failed_at(walk, place);
    case CAIRN_VALUE_FLOAT:
        lua_pushnumber(lua, value->as.real);
        return true;
    case CAIRN_VALUE_STRING:
    case CAIRN_VALUE_BYTES:
        lua_pushlstring(lua, value->as.text.data, value->as.text.size);
        return true;
    case CAIRN_VALUE_LIST:
        return push_reference(walk, lua, value, value->as.list, place);
    case CAIRN_VALUE_TABLE:
        return push_reference(walk, lua, value, value->as.table, place);
    case CAIRN_VALUE_OBJECT:
        return push_reference(walk, lua, value, value->as.object.address, place);
    default:
        lua_pushnil(lua);
        return true;
    }
}

/* These fill the table on top of the stack. */
static bool restore_list(crn_lua_walk *walk, lua_State *lua, size_t node, const cairn_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        const cairn_value key = cairn_integer_value((int64_t)i + 1);
        if (!push_value(walk, lua, &list->items[i], crn_lua_under_key(node, key)))
            return false;
        crn_lua_set_item(lua, -2, i + 1);
    }
    return true;
}

static bool push_named_metatable(const crn_lua_walk *walk, lua_State *lua, crn_span tag) {
    const size_t prefix = strlen(CRN_LUA_METATABLE_TAG);
    if (tag.size < prefix || memcmp(tag.data, CRN_LUA_METATABLE_TAG, prefix) != 0)
        return crn_fail(walk->error, CAIRN_ERROR_TYPE, "this table has a tag that means nothing in Lua");
    const crn_span name = {tag.data + prefix, tag.size - prefix};
    if (!push_registered(walk, lua, name))
        return false;
    if (!lua_istable(lua, -1))
        return crn_fail(walk->error, CAIRN_ERROR_TYPE, "\"%.*s\" is a %s, not a metatable", CRN_SHOW(name),
                        luaL_typename(lua, -1));
    return true;
}

static bool note_metatable(crn_lua_walk *walk, lua_State *lua, size_t node, const cairn_table *table) {
    const crn_lua_place place = {.container = node, .is_metatable = true};
    if (table->tag.kind == CAIRN_VALUE_NULL)
        return true;
    lua_pushvalue(lua, -1);
    if (table->tag.kind != CAIRN_VALUE_TABLE && table->tag.kind != CAIRN_VALUE_LIST) {
        if (!push_named_metatable(walk, lua, tag_of(table)))
            return crn_lua_failed_at(walk, crn_lua_node_at(walk, node).place);
    } else if (!push_value(walk, lua, &table->tag, place)) {
        return false;
    } else if (!lua_istable(lua, -1)) {
        crn_error_set(walk->error, CAIRN_ERROR_TYPE, "this is a %s, not a table", luaL_typename(lua, -1));
        return crn_lua_failed_at(walk, place);
    }
    lua_rawset(lua, METATABLES);
    return true;
}

static bool restore_table(crn_lua_walk *walk, lua_State *lua, size_t node, const cairn_table *table) {
    if (!note_metatable(walk, lua, node, table))
        return false;
    for (size_t i = 0; i < table->count; i++) {
        const cairn_entry *entry = &table->entries[i];
        const crn_lua_place place = crn_lua_under_key(node, entry->key);
        if (!push_value(walk, lua, &entry->key, (crn_lua_place){.container = node}))
            return false;
        const bool is_key =
            !lua_isnil(lua, -1) && !(entry->key.kind == CAIRN_VALUE_FLOAT && isnan(entry->key.as.real));
        lua_pushvalue(lua, -1);
        if (!is_key || crn_lua_get(lua, -3) != LUA_TNIL) {
            crn_error_set(walk->error, CAIRN_ERROR_TYPE, "a Lua table cannot have %s",
                          is_key ? "this key twice" : "nil or NaN as a key");
            return crn_lua_failed_at(walk, place);
        }
        lua_pop(lua, 1);
        if (!push_value(walk, lua, &entry->value, place))
            return false;
        lua_rawset(lua, -3);
    }
    return true;
}

static bool build_values(crn_lua_walk *walk, lua_State *lua) {
    bool done = push_value(walk, lua, &walk->root, (crn_lua_place){.container = CRN_ABSENT});
    for (size_t i = 0; done && i < crn_lua_node_count(walk); i++) {
        const cairn_value container = crn_lua_node_at(walk, i).container;
        const bool is_list = container.kind == CAIRN_VALUE_LIST;
        push_made(lua, is_list ? (const void *)container.as.list : (const void *)container.as.table);
        done = is_list ? restore_list(walk, lua, i, container.as.list)
                       : restore_table(walk, lua, i, container.as.table);
        lua_settop(lua, RESULT);
    }
    return done;
}

/* Whether the table at `index` has the key that is at `key`. */
static bool has_key(lua_State *lua, int index, int key) {
    lua_pushvalue(lua, key);
    const bool found = crn_lua_get(lua, index) != LUA_TNIL;
    lua_pop(lua, 1);
    return found;
}

/* Sets the key that is at `key` in the table at `to` as it is in the one at `from`, or to nil for 0. */
static void copy_key(lua_State *lua, int from, int to, int key) {
    key = crn_lua_absolute(lua, key);
    lua_pushvalue(lua, key);
    if (from) {
        lua_pushvalue(lua, key);
        lua_rawget(lua, from);
    } else {
        lua_pushnil(lua);
    }
    lua_rawset(lua, to);
}

/* The same for every key of the table at `keys`. */
static void copy_keys(lua_State *lua, int keys, int from, int to) {
    for (lua_pushnil(lua); lua_next(lua, keys); lua_pop(lua, 1))
        copy_key(lua, from, to, -2);
}

/* For the global on top of the stack. No save holds a function or a coroutine that has no name. */
static bool is_state(lua_State *lua) {
    const int type = lua_type(lua, -1);
    return !crn_lua_is_program(lua, RESTORE_NAMES) &&
           (type <= LUA_TTABLE || type == LUA_TUSERDATA || has_key(lua, RESTORE_NAMES, -1));
}

static void plan_globals(const crn_lua_walk *walk, lua_State *lua) {
    crn_lua_push_globals(lua);
    for (int i = CHOSEN; i <= STALE; i++)
        lua_newtable(lua);
    for (const char *const *name = walk->names; name && *name; name++) {
        lua_pushstring(lua, *name);
        const bool is_saved = has_key(lua, RESULT, -1);
        copy_key(lua, is_saved ? RESULT : GLOBALS, is_saved ? CHOSEN : STALE, -1);
        lua_pop(lua, 1);
    }
    if (!walk->names) {
        copy_keys(lua, RESULT, RESULT, CHOSEN);
        for (lua_pushnil(lua); lua_next(lua, GLOBALS); lua_pop(lua, 1))
            if (!has_key(lua, CHOSEN, -2) && is_state(lua))
                copy_key(lua, GLOBALS, STALE, -2);
    }
    for (lua_pushnil(lua); lua_next(lua, CHOSEN); lua_pop(lua, 1))
        if (!has_key(lua, GLOBALS, -2))
            copy_key(lua, CHOSEN, ABSENT, -2);
}

static int add_globals(lua_State *lua) {
    copy_keys(lua, 2, 2, 1);
    return 0;
}

/* Only a new key can need memory, so those go first, and are taken back if one fails. */
static bool commit_globals(const crn_lua_walk *walk, lua_State *lua) {
    lua_pushcfunction(lua, add_globals);
    lua_pushvalue(lua, GLOBALS);
    lua_pushvalue(lua, ABSENT);
    if (lua_pcall(lua, 2, 0, 0) != LUA_OK) {
        for (lua_pushnil(lua); lua_next(lua, ABSENT); lua_pop(lua, 1))
            if (has_key(lua, GLOBALS, -2))
                copy_key(lua, 0, GLOBALS, -2);
        return crn_fail_memory(walk->error);
    }
    copy_keys(lua, CHOSEN, CHOSEN, GLOBALS);
    copy_keys(lua, STALE, 0, GLOBALS);
    return true;
}

static int restore_all(lua_State *lua) {
    crn_lua_walk *walk = lua_touserdata(lua, 1);
    luaL_checkstack(lua, CRN_LUA_STACK_ROOM + LUA_MINSTACK, NULL);
    crn_lua_push_names(lua);
    lua_newtable(lua);
    lua_newtable(lua);
    if (!build_values(walk, lua))
        return 0;
    if (walk->of_globals) {
        plan_globals(walk, lua);
        if (!commit_globals(walk, lua))
            return 0;
    }
    for (lua_pushnil(lua); lua_next(lua, METATABLES);)
        lua_setmetatable(lua, -2);
    lua_settop(lua, RESULT);
    return 1;
}

static bool restore_value(crn_lua_walk *walk, lua_State *lua) {
    const bool done = crn_lua_protect(lua, restore_all, walk, 0, !walk->of_globals, walk->error);
    crn_buffer_free(&walk->nodes);
    return done;
}

bool cairn_lua_restore(cairn_context *context, lua_State *lua, const cairn_value *value,
                       const cairn_lua_options *options, cairn_error *error) {
    cairn_error spare;
    crn_lua_walk walk = crn_lua_walk_start(context, options, crn_error_begin(error, &spare));
    walk.root = *value;
    return restore_value(&walk, lua);
}

bool cairn_lua_restore_globals(cairn_context *context, lua_State *lua, const char *const *names,
                               const cairn_value *value, const cairn_lua_options *options,
                               cairn_error *error) {
    cairn_error spare;
    cairn_table none = {0};
    crn_lua_walk walk = crn_lua_walk_start(context, options, crn_error_begin(error, &spare));
    walk.root = value->kind == CAIRN_VALUE_NULL ? cairn_table_value(&none) : *value;
    walk.of_globals = true;
    walk.names = names;
    if (walk.root.kind != CAIRN_VALUE_TABLE || !walk.root.as.table ||
        walk.root.as.table->tag.kind != CAIRN_VALUE_NULL)
        return crn_fail(walk.error, CAIRN_ERROR_TYPE, "globals are restored from a table with no tag");
    return restore_value(&walk, lua);
}
