#include "lua/walk.h"

#include <cairn/graph.h>
#include <inttypes.h>

#include "base/host.h"
#include "base/number.h"
#include "base/text.h"

crn_lua_walk crn_lua_walk_start(cairn_context *context, const cairn_lua_options *options,
                                cairn_error *error) {
    return (crn_lua_walk){.context = context,
                          .options = options ? *options : (cairn_lua_options){0},
                          .error = error,
                          .nodes = {.allocator = &crn_context_host(context)->allocator}};
}

bool crn_lua_add_node(crn_lua_walk *walk, cairn_value container, crn_lua_place place) {
    crn_put(&walk->nodes, &(crn_lua_node){container, place}, sizeof(crn_lua_node));
    return !walk->nodes.failed || crn_fail_memory(walk->error);
}

static void prepend_key(cairn_error *error, const cairn_value *key, bool is_first) {
    uint8_t digits[CRN_NUMBER_ROOM];
    uint64_t bits;
    if (key->kind == CAIRN_VALUE_STRING || key->kind == CAIRN_VALUE_BYTES) {
        const crn_span text = crn_lua_text_of(key);
        if (crn_is_identifier(text))
            crn_error_prepend_path(error, "%s%.*s", is_first ? "" : ".", CRN_SHOW(text));
        else
            crn_error_prepend_path(error, "[\"%.*s\"]", CRN_SHOW(text));
    } else if (key->kind == CAIRN_VALUE_INTEGER) {
        crn_error_prepend_path(error, "[%" PRId64 "]", key->as.integer);
    } else if (key->kind == CAIRN_VALUE_FLOAT) {
        memcpy(&bits, &key->as.real, sizeof bits);
        crn_error_prepend_path(error, "[%.*s]", (int)(crn_store_f64(digits, bits) - digits),
                               (const char *)digits);
    } else if (key->kind == CAIRN_VALUE_BOOL) {
        crn_error_prepend_path(error, "[%s]", key->as.boolean ? "true" : "false");
    } else {
        crn_error_prepend_path(error, "%s", key->kind == CAIRN_VALUE_NULL ? "<a key>" : "[<object>]");
    }
}

bool crn_lua_failed_at(const crn_lua_walk *walk, crn_lua_place place) {
    for (; place.container != CRN_ABSENT; place = crn_lua_node_at(walk, place.container).place) {
        if (place.is_metatable)
            crn_error_prepend_path(walk->error, "<metatable>");
        else
            prepend_key(walk->error, &place.key, place.container == 0);
    }
    return false;
}

/* A container's values, the keys and the tag among them, by number; NULL past the last. */
static cairn_value *value_at(cairn_value container, size_t index) {
    if (container.kind == CAIRN_VALUE_LIST)
        return index < container.as.list->count ? &container.as.list->items[index] : NULL;
    cairn_table *table = container.as.table;
    if (index / 2 < table->count)
        return index % 2 ? &table->entries[index / 2].value : &table->entries[index / 2].key;
    return index == 2 * table->count ? &table->tag : NULL;
}

static void *address_of(const cairn_value *value) {
    if (value->kind == CAIRN_VALUE_LIST)
        return value->as.list;
    return value->kind == CAIRN_VALUE_TABLE ? value->as.table : NULL;
}

void crn_lua_free_nodes(crn_lua_walk *walk) {
    for (size_t i = 0; i < crn_lua_node_count(walk); i++) {
        const cairn_value container = crn_lua_node_at(walk, i).container;
        cairn_value *value;
        for (size_t at = 0; (value = value_at(container, at)); at++)
            cairn_value_set(walk->context, value, cairn_null_value(), NULL);
        crn_release(walk->nodes.allocator, container.kind == CAIRN_VALUE_LIST
                                               ? (void *)container.as.list->items
                                               : (void *)container.as.table->entries);
        cairn_forget(walk->context, address_of(&container));
        crn_release(walk->nodes.allocator, address_of(&container));
    }
}

static bool collect(crn_lua_walk *walk, crn_map *seen, const cairn_value *value) {
    const uintptr_t address = (uintptr_t)address_of(value);
    if (!address || crn_map_get(seen, address) != CRN_ABSENT)
        return true;
    return (crn_map_put(seen, address, 0) || crn_fail_memory(walk->error)) &&
           crn_lua_add_node(walk, *value, (crn_lua_place){.container = CRN_ABSENT});
}

bool cairn_lua_free(cairn_context *context, cairn_value *value, cairn_error *error) {
    cairn_error spare;
    crn_lua_walk walk = crn_lua_walk_start(context, NULL, crn_error_begin(error, &spare));
    crn_map seen = {.allocator = walk.nodes.allocator};
    bool done = collect(&walk, &seen, value);
    for (size_t i = 0; done && i < crn_lua_node_count(&walk); i++) {
        const cairn_value *inner;
        for (size_t at = 0; done && (inner = value_at(crn_lua_node_at(&walk, i).container, at)); at++)
            done = collect(&walk, &seen, inner);
    }
    if (done) {
        crn_lua_free_nodes(&walk);
        cairn_value_set(context, value, cairn_null_value(), NULL);
    }
    crn_map_free(&seen);
    crn_buffer_free(&walk.nodes);
    return done;
}

static int call_protected(lua_State *lua, lua_CFunction function, void *user, int index, int results) {
    if (!crn_lua_push_call(lua, function, user))
        return LUA_ERRMEM;
    if (index)
        lua_pushvalue(lua, index);
    else
        lua_pushnil(lua);
    return lua_pcall(lua, 2, results, 0);
}

bool crn_lua_protect(lua_State *lua, lua_CFunction function, void *user, int index, int results,
                     cairn_error *error) {
    const int top = lua_gettop(lua);
    if (index && index > LUA_REGISTRYINDEX && (index > top || index < -top))
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "the Lua stack has no value at %d", index);
    const bool was_collecting = lua_gc(lua, LUA_GCISRUNNING, 0) == 1;
    lua_gc(lua, LUA_GCSTOP, 0);
    const int status = call_protected(lua, function, user, crn_lua_absolute(lua, index), results);
    if (was_collecting)
        lua_gc(lua, LUA_GCRESTART, 0);
    if (status == LUA_ERRMEM)
        (void)crn_fail_memory(error);
    else if (status != LUA_OK)
        crn_error_set(error, CAIRN_ERROR_REFUSED, "%s",
                      lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1)
                                                       : "a callback raised a Lua error");
    if (error->code != CAIRN_OK)
        lua_settop(lua, top);
    return error->code == CAIRN_OK;
}
