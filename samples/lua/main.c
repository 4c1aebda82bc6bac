/* A game with its world in C and its hero in Lua, both in one slot. Each run loads, plays a day and saves. */
#include <cairn/cairn.h>
#include <cairn/lua.h>
#include <cairn/storage.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <string.h>

typedef struct World {
    int day;
} World;

CAIRN_TYPE(World)
    CAIRN_PROP(day)
CAIRN_END

static const char script[] =
    "Item = {}\n"
    "Item.__index = Item\n"
    "function Item:describe() return self.container.name .. \"'s \" .. self.name end\n"
    "function drink(who) who.hp = who.hp + 1 end\n"
    "hero = {name = 'Ada', hp = 10, bag = {}}\n"
    "function play(day)\n"
    "  local potion = {name = 'potion ' .. day, container = hero, on_use = drink}\n"
    "  table.insert(hero.bag, setmetatable(potion, Item))\n"
    "  local first = hero.bag[1]\n"
    "  first.on_use(hero)\n"
    "  print(('day %d: hp %d, %d in the bag, first %s'):format(day, hero.hp, #hero.bag, first:describe()))\n"
    "end\n";

typedef struct Game {
    cairn_context *cairn;
    lua_State *lua;
    World world;
    cairn_value scripts; /* holds Lua's state only during a save or a load */
} Game;

/* Code is never saved: it is registered, and a save holds its name. */
static bool start_scripts(lua_State *lua, cairn_error *error) {
    luaL_openlibs(lua);
    if (luaL_dostring(lua, script))
        return cairn_refuse(error, "%s", lua_tostring(lua, -1));
    lua_getglobal(lua, "Item");
    const bool done = cairn_lua_register(lua, "Item", -1, error) && cairn_lua_register_functions(lua, error);
    lua_pop(lua, 1);
    return done;
}

/* The last module's validation is the last step of a load that can fail, and a refusal undoes the C side. */
static void on_message(void *user, const cairn_message *message) {
    Game *game = user;
    if (cairn_message_is(message, CAIRN_TOPIC_VALIDATE_STATE ":scripts"))
        cairn_lua_restore_globals(game->cairn, game->lua, NULL, &game->scripts, NULL, message->refusal);
}

static bool load(Game *game, cairn_storage *storage, cairn_error *error) {
    return !cairn_storage_has(storage, "quest") || (cairn_storage_load(storage, "quest", error) &&
                                                    cairn_lua_free(game->cairn, &game->scripts, error));
}

static bool play(Game *game, cairn_error *error) {
    lua_getglobal(game->lua, "play");
    lua_pushinteger(game->lua, ++game->world.day);
    return lua_pcall(game->lua, 1, 0, 0) == LUA_OK || cairn_refuse(error, "%s", lua_tostring(game->lua, -1));
}

static bool save(Game *game, cairn_storage *storage, cairn_error *error) {
    const bool saved = cairn_lua_capture_globals(game->cairn, game->lua, NULL, &game->scripts, NULL, error) &&
                       cairn_storage_save(storage, "quest", error);
    cairn_lua_free(game->cairn, &game->scripts, NULL);
    return saved;
}

static bool run(Game *game, const char *folder, cairn_error *error) {
    const cairn_storage_options options = {
        .roots = CAIRN_ROOTS(CAIRN_IN_PLACE(World, game->world), CAIRN_IN_PLACE(cairn_value, game->scripts)),
        .game = "lua_quest",
        .game_version = "1.0",
        .save_path = folder,
        .handler = on_message,
        .user = game};
    cairn_storage *storage = cairn_storage_create(game->cairn, &options, error);
    const bool done = storage && start_scripts(game->lua, error) && load(game, storage, error) &&
                      play(game, error) && save(game, storage, error);
    cairn_storage_destroy(storage);
    return done;
}

int main(int count, char **arguments) {
    static const char usage[] = "usage: lua_quest SAVE_FOLDER\nPlays one more day of the slot \"quest\".\n";
    if (count == 2 && strcmp(arguments[1], "--version") == 0)
        return printf("lua_quest %s\n", cairn_version()) < 0;
    if (count == 2 && strcmp(arguments[1], "--help") == 0)
        return fputs(usage, stdout) < 0;
    if (count != 2 || arguments[1][0] == '-') {
        (void)fputs(usage, stderr);
        return 2;
    }
    Game game = {.cairn = cairn_context_create(NULL), .lua = luaL_newstate()};
    cairn_error error;
    const bool done =
        game.cairn && game.lua ? run(&game, arguments[1], &error) : cairn_refuse(&error, "out of memory");
    if (!done)
        (void)fprintf(stderr, "lua_quest: %s\n", error.message);
    if (game.lua)
        lua_close(game.lua);
    cairn_context_destroy(game.cairn);
    return done ? 0 : 1;
}
