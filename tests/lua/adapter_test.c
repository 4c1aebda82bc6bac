#include "support/support.h"

#include <cairn/lua.h>
#include <cairn/storage.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>

typedef struct Monster {
    int hp;
    struct Monster *rival;
} Monster;

CAIRN_TYPE(Monster)
    CAIRN_PROP(hp)
    CAIRN_REF(rival, Monster)
CAIRN_END

static const cairn_format formats[] = {
    CAIRN_FORMAT_TEXT,
    CAIRN_FORMAT_BINARY,
#ifdef CAIRN_WITH_JANSSON
    CAIRN_FORMAT_JSON,
#endif
};

static counting_heap heap;
static cairn_context *context;
static lua_State *lua;
static cairn_value state;
static long lua_allocations_left = -1; /* negative for no limit */

static void *allocate_for_lua(void *user, void *block, size_t old_size, size_t size) {
    (void)user;
    if (!size) {
        free(block);
        return NULL;
    }
    if (!block || size > old_size) {
        if (!lua_allocations_left)
            return NULL;
        lua_allocations_left -= lua_allocations_left > 0;
    }
    return realloc(block, size);
}

static void execute(const char *code) {
    const bool failed = luaL_dostring(lua, code);
    cr_assert_not(failed, "%s", failed ? lua_tostring(lua, -1) : "");
}

static void register_global(const char *name) {
    lua_getglobal(lua, name);
    ASSERT_OK(cairn_lua_register(lua, name, -1, &error));
    lua_pop(lua, 1);
}

/* A new Lua state with the game's code and none of its state. */
static void restart(void) {
    if (lua)
        lua_close(lua);
    lua = lua_newstate(allocate_for_lua, NULL);
    luaL_openlibs(lua);
    execute("Item = {} Item.__index = Item "
            "function Item:owner() return self.container.name end "
            "function heal(who) who.hp = who.hp + 5 end "
            "Trap = {__gc = function() sprung = true end, __newindex = error, __index = error, __pairs = "
            "error, __len = error}");
    register_global("Item");
    register_global("Trap");
    ASSERT_OK(cairn_lua_register_functions(lua, &error));
}

static void start(void) {
    context = cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
    restart();
}

static void finish(void) {
    cr_expect_eq(lua_gettop(lua), 0);
    cr_expect(lua_gc(lua, LUA_GCISRUNNING, 0));
    lua_close(lua);
    cairn_lua_free(context, &state, NULL);
    cairn_context_destroy(context);
    cr_expect_eq(heap.live, 0);
}

TestSuite(lua, .init = start, .fini = finish, .timeout = TEST_TIMEOUT);

static bool capture(const char *const *names) {
    ASSERT_OK(cairn_lua_free(context, &state, &error));
    return cairn_lua_capture_globals(context, lua, names, &state, NULL, &error);
}

static bool restore(const char *const *names) {
    return cairn_lua_restore_globals(context, lua, names, &state, NULL, &error);
}

static cairn_buffer save(cairn_format format) {
    cairn_buffer saved;
    ASSERT_OK(capture(NULL));
    cairn_forget_all(context);
    ASSERT_OK(cairn_save_memory(context, &saved, CAIRN_IN_PLACE(cairn_value, state),
                                &(cairn_save_options){.format = format}, &error));
    ASSERT_OK(cairn_lua_free(context, &state, &error));
    return saved;
}

static void check_round_trip(const char *build, const char *check) {
    execute(build);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        cairn_buffer saved = save(formats[i]);
        restart();
        ASSERT_OK(cairn_load_memory(context, saved.data, saved.size, CAIRN_IN_PLACE(cairn_value, state), NULL,
                                    &error));
        ASSERT_OK(restore(NULL));
        execute(check);
        cairn_buffer_free(&saved);
    }
}

Test(lua, numbers_and_strings_come_back_exactly) {
    check_round_trip(
        "whole, real, big, small, nan, zero = 3, 3.0, math.maxinteger or 2^53, math.mininteger or -1e300, "
        "0/0, -0.0 "
        "raw, no, type = 'a\\0\\255', false, 'warrior' "
        "keys = {[1.5] = 1, [true] = 2, [-1] = 3, ['1'] = 4, [1] = 5, ['$id'] = 6, [math.huge] = 7} "
        "holes, empty = {1, nil, 3}, {}",
        "assert(whole == real and (jit or math.type(whole) == 'integer' and math.type(real) == 'float')) "
        "assert(big == (math.maxinteger or 2^53) and small == (math.mininteger or -1e300) and nan ~= nan and "
        "1/zero < 0) "
        "assert(raw == 'a\\0\\255' and no == false and type == 'warrior') "
        "for i, key in ipairs{1.5, true, -1, '1', 1, '$id', math.huge} do assert(keys[key] == i) end "
        "assert(holes[2] == nil and holes[3] == 3 and next(empty) == nil)");
}

Test(lua, shared_and_cyclic_tables_and_table_keys_keep_their_identity) {
    check_round_trip(
        "a = {1, 2} b = {first = a, second = a} b.self = b a[3] = a marks = {[a] = b, [b] = 'b', [heal] = 1}",
        "assert(b.first == a and b.second == a and b.self == b and a[3] == a) "
        "assert(marks[a] == b and marks[b] == 'b' and marks[heal] == 1)");
}

Test(lua, metatables_and_functions_are_those_of_the_running_game) {
    check_round_trip(
        "potion = setmetatable({container = {name = 'Ada'}, use = heal, class = Item}, Item) callback = heal",
        "assert(getmetatable(potion) == Item and potion.class == Item and potion:owner() == 'Ada') "
        "assert(potion.use == heal and callback == heal)");
}

Test(lua, a_metatable_of_data_and_registered_names_is_saved_like_any_table) {
    check_round_trip("defaults = {hp = 5} shared = {__index = defaults, __call = heal} "
                     "rat, bat = setmetatable({}, shared), setmetatable({1, 2}, shared) "
                     "potion = setmetatable({container = {name = 'Ada'}}, {__index = Item}) "
                     "seen = setmetatable({[rat] = true}, {__mode = 'k'}) "
                     "own = {} setmetatable(own, own) odd = setmetatable({}, {1})",
                     "assert(getmetatable(rat) == shared and getmetatable(bat) == shared and bat[2] == 2) "
                     "assert(rat.hp == 5 and shared.__index == defaults and shared.__call == heal) "
                     "assert(potion:owner() == 'Ada' and seen[rat] and getmetatable(seen).__mode == 'k') "
                     "assert(getmetatable(own) == own and getmetatable(odd)[1] == 1)");
}

Test(lua, a_long_chain_of_metatables_needs_no_stack) {
    execute("heir = {} for i = 1, 50000 do heir = setmetatable({}, heir) end");
    ASSERT_OK(capture(NULL));
    ASSERT_OK(restore(NULL));
    execute("local n, at = 0, heir while getmetatable(at) do n, at = n + 1, getmetatable(at) end assert(n == "
            "50000)");
}

Test(lua, the_standard_library_is_not_state) {
    ASSERT_OK(capture(NULL));
    cr_assert_eq(state.as.table->count, 0);
}

#ifdef LUAJIT_EXCHANGE
static const char *played_by(const char *program, const char *code) {
    const char *output;
    const int status = run(&output, "'%s' '%s' \"%s\"", program, temp_path("save"), code);
    cr_assert_eq(status != 0, output[0] != '\0', "%s", output);
    return output;
}

Test(lua, saves_move_between_lua_and_luajit) {
    cr_assert_str_empty(played_by(LUA_EXCHANGE, "hero = setmetatable({name = 'Ada', 7, 0.5, [2^53] = 1}, "
                                                "{__call = greet}) hero.self = hero"));
    cr_assert_str_empty(played_by(LUAJIT_EXCHANGE, "assert(hero() == 'hello Ada' and hero.self[1] == 7 and "
                                                   "hero[2^53] == 1) gold, list = 6 / 2, {1, 2.5}"));
    cr_assert_str_empty(played_by(LUA_EXCHANGE, "assert(math.type(gold) == 'integer' and hero[2] == 0.5 and "
                                                "#list == 2 and not jit) seed = (1 << 53) + 1"));
    cr_assert_str_eq(played_by(LUAJIT_EXCHANGE, ""),
                     "seed: this Lua has no number that holds 9007199254740993 exactly\n");
}
#endif

Test(lua, userdata_is_saved_by_name_and_loads_under_a_former_one) {
    execute("log = io.stdout");
    lua_getglobal(lua, "log");
    ASSERT_OK(cairn_lua_register(lua, "console", -1, &error));
    ASSERT_OK(capture(NULL));
    ASSERT_OK(cairn_lua_register(lua, "terminal", -1, &error));
    lua_pop(lua, 1);
    execute("log = nil");
    ASSERT_OK(restore(NULL));
    execute("assert(log == io.stdout)");
}

Test(lua, the_same_state_gives_the_same_bytes) {
    execute("t = {} for i = 1, 200 do t['key' .. i] = {i} t[i * 7] = i end");
    cairn_buffer first = save(CAIRN_FORMAT_BINARY);
    execute("t = {} for i = 200, 1, -1 do t[i * 7] = i t['key' .. i] = {i} end");
    cairn_buffer second = save(CAIRN_FORMAT_BINARY);
    cr_assert(first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
    cairn_buffer_free(&first);
    cairn_buffer_free(&second);
}

Test(lua, what_cannot_be_saved_is_reported_by_path) {
    static const char *const cases[][2] = {
        {"x = {bag = {{}, {use = function() end}}}", "x.bag[2].use: this function has no registered name"},
        {"x = {['two words'] = coroutine.create(heal)}", "x[\"two words\"]: this coroutine"},
        {"x = {[2.5] = io.stdin}", "x[2.5]: this userdata"},
        {"x = {[print] = 1}", "x<a key>: this function"},
        {"x = {pet = setmetatable({}, {__call = function() end})}", "x.pet<metatable>.__call: this function"},
        {"x = print", "x: this function"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        execute(cases[i][0]);
        ASSERT_FAILS(capture(NULL), CAIRN_ERROR_POINTER, cases[i][1]);
        cr_assert_eq(state.kind, CAIRN_VALUE_NULL);
    }
}

Test(lua, a_load_removes_state_that_the_save_lacks_and_keeps_code) {
    execute("gold = 5");
    ASSERT_OK(capture(NULL));
    execute("gold, poisoned, on_tick = 0, {}, heal function added_by_a_patch() end");
    ASSERT_OK(restore(NULL));
    execute("assert(gold == 5 and not poisoned and not on_tick) assert(added_by_a_patch and heal and Item "
            "and string and _VERSION)");
}

Test(lua, chosen_globals_leave_the_others_alone) {
    static const char *const chosen[] = {"gold", "curse", NULL};
    execute("gold, volume, hook = 5, 1, function() end");
    ASSERT_OK(capture(chosen));
    cr_assert_eq(state.as.table->count, 1);
    ASSERT_OK(cairn_table_set(context, state.as.table, cairn_string_value("volume"), cairn_integer_value(0),
                              &error));
    execute("gold, curse, volume = 0, true, 11");
    ASSERT_OK(restore(chosen));
    execute("assert(gold == 5 and curse == nil and volume == 11 and hook)");
}

Test(lua, any_value_on_the_stack_can_be_copied) {
    execute("return {10, 'text', {}}");
    ASSERT_OK(cairn_lua_capture(context, lua, -1, &state, NULL, &error));
    cr_assert(state.kind == CAIRN_VALUE_LIST && state.as.list->count == 3);
    cr_assert_str_eq(state.as.list->items[1].as.text.data, "text");
    ASSERT_OK(cairn_lua_restore(context, lua, &state, NULL, &error));
    cr_assert(lua_gettop(lua) == 2 && !lua_rawequal(lua, 1, 2) && lua_istable(lua, 2));
    lua_pushvalue(lua, 2);
    lua_setglobal(lua, "copy");
    execute("assert(#copy == 3 and copy[1] == 10)");
    ASSERT_FAILS(cairn_lua_capture(context, lua, 3, &state, NULL, &error), CAIRN_ERROR_ARGUMENT,
                 "no value at 3");
    lua_pushinteger(lua, 1);
    ASSERT_FAILS(cairn_lua_register(lua, "one", -1, &error), CAIRN_ERROR_ARGUMENT, "is number");
    lua_settop(lua, 0);
}

Test(lua, neither_saving_nor_loading_runs_a_metamethod) {
    execute("trap = setmetatable({armed = true}, Trap) kept = trap setmetatable(_G, {__index = error, "
            "__newindex = error})");
    ASSERT_OK(capture(NULL));
    execute("trap = nil");
    ASSERT_OK(restore(NULL));
    execute("assert(trap.armed and getmetatable(trap) == Trap and not rawget(_G, 'sprung')) setmetatable(_G, "
            "nil)");
}

Test(lua, a_failed_load_changes_nothing_and_leaves_no_finalizer) {
    execute("gold, armed, spells = 5, setmetatable({}, Trap), {{cast = heal}}");
    ASSERT_OK(capture(NULL));
    restart();
    execute("gold, poisoned = 1, true");
    cairn_table *spell =
        cairn_table_get(state.as.table, cairn_string_value("spells"))->as.list->items[0].as.table;
    cairn_value *name = &spell->entries[0].value.as.table->entries[0].value;
    ASSERT_OK(cairn_value_set(context, name, cairn_string_value("hael"), &error));
    ASSERT_FAILS(restore(NULL), CAIRN_ERROR_UNKNOWN,
                 "spells[1].cast: nothing is registered as \"hael\" (did you mean \"heal\"?)");
    ASSERT_OK(cairn_value_set(context, name, cairn_string_value("dofile"), &error));
    ASSERT_FAILS(restore(NULL), CAIRN_ERROR_UNKNOWN, "dofile");
    ASSERT_OK(cairn_value_set(context, &spell->tag, cairn_string_value("metatable heal"), &error));
    ASSERT_FAILS(restore(NULL), CAIRN_ERROR_TYPE, "spells[1]: \"heal\" is a function, not a metatable");
    ASSERT_OK(cairn_table_push(context, state.as.table, cairn_null_value(), cairn_bool_value(true), &error));
    ASSERT_FAILS(restore(NULL), CAIRN_ERROR_TYPE, "nil or NaN as a key");
    execute("collectgarbage() assert(gold == 1 and poisoned and not armed and not spells and not sprung)");
}

Test(lua, running_out_of_memory_at_any_point_changes_nothing) {
    execute("for i = 1, 80 do _G['v' .. i] = i end gold = setmetatable({'text', {heal}}, Item)");
    for (long step = 0, done = 0; !done; step++) {
        lua_allocations_left = step;
        done = capture(NULL);
        lua_allocations_left = -1;
        cr_assert(done || error.code == CAIRN_ERROR_MEMORY, "%s", error.message);
    }
    for (size_t step = 1, done = 0; !done; step++) {
        ASSERT_OK(cairn_lua_free(context, &state, &error));
        heap.fail_at = heap.calls + step;
        done = capture(NULL);
        heap.fail_at = 0;
        cr_assert(done || error.code == CAIRN_ERROR_MEMORY, "%s", error.message);
    }
    for (long step = 0;; step++) {
        restart();
        execute("gold, poisoned = 1, true");
        lua_allocations_left = step;
        const bool done = restore(NULL);
        lua_allocations_left = -1;
        if (done)
            break;
        cr_assert_eq(error.code, CAIRN_ERROR_MEMORY, "%s", error.message);
        execute("assert(gold == 1 and poisoned) for i = 1, 80 do assert(not _G['v' .. i]) end");
    }
    execute("assert(v80 == 80 and gold[2][1] == heal and not poisoned)");
}

static cairn_value monster_of(void *user, lua_State *from, int index) {
    (void)user;
    return cairn_object_value(CAIRN_TYPE_OF(Monster),
                              lua_islightuserdata(from, index) ? lua_touserdata(from, index) : NULL);
}

static bool push_monster(void *user, lua_State *to, cairn_type type, void *object) {
    (void)user;
    lua_pushlightuserdata(to, object);
    return type == CAIRN_TYPE_OF(Monster);
}

static void round_trip_in_a_slot(cairn_format format) {
    const cairn_lua_options monsters = {.object_of = monster_of, .push_object = push_monster};
    Monster goblin = {7, NULL};
    Monster orc = {20, &goblin};
    Monster *boss = &orc;
    const cairn_storage_options options = {
        .roots = CAIRN_ROOTS(CAIRN_ROOT(Monster, boss), CAIRN_IN_PLACE(cairn_value, state)),
        .save_path = temp_path("saves"),
        .backups = CAIRN_OFF,
        .format = format};
    cairn_storage *storage = cairn_storage_create(context, &options, &error);
    ASSERT_OK(storage);
    lua_pushlightuserdata(lua, &goblin);
    lua_setglobal(lua, "quarry");
    execute("player = {name = 'Ada', bag = {}} player.bag[1] = setmetatable({container = player}, Item) "
            "deep = {bottom = true} for i = 2, 100000 do deep = i % 2 == 0 and {deep} or {down = deep} end");
    ASSERT_OK(cairn_lua_capture_globals(context, lua, NULL, &state, &monsters, &error));
    ASSERT_OK(cairn_storage_save(storage, "hero", &error));
    ASSERT_OK(cairn_lua_free(context, &state, &error));
    restart();
    ASSERT_OK(cairn_storage_load(storage, "hero", &error));
    ASSERT_FAILS(restore(NULL), CAIRN_ERROR_POINTER, "quarry: this refers to a struct");
    ASSERT_OK(cairn_lua_restore_globals(context, lua, NULL, &state, &monsters, &error));
    ASSERT_OK(cairn_lua_free(context, &state, &error));
    execute(
        "local depth, at = 1, deep while not at.bottom do depth, at = depth + 1, at[1] or at.down end "
        "assert(depth == 100000 and player.bag[1].container == player and player.bag[1]:owner() == 'Ada')");
    cr_assert(boss != &orc && boss->hp == 20 && boss->rival->hp == 7);
    lua_getglobal(lua, "quarry");
    cr_assert_eq(lua_touserdata(lua, -1), boss->rival);
    lua_pop(lua, 1);
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Monster, boss), &error));
    cairn_storage_destroy(storage);
}

Test(lua, a_table_100000_deep_and_a_held_item_share_a_slot_with_structs) {
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        round_trip_in_a_slot(formats[i]);
}

#ifdef HAS_SAMPLE
Test(lua, the_sample_plays_on_from_its_slot) {
    const char *output;
    const char *folder = temp_path("saves");
    for (int day = 1; day <= 2; day++) {
        const int status = run(&output, PROGRAM_DIR "/lua_quest %s", folder);
        cr_assert_eq(status, 0, "%s", output);
    }
    cr_assert_str_eq(output, "day 2: hp 12, 2 in the bag, first Ada's potion 1\n");
}
#endif
