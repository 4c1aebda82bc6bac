/* Plays a few turns with each build of a game module in turn, carrying its state from one to the next. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "module.h"

#define TURNS 3

static const char usage[] =
    "usage: hot_reload SAVES MODULE...\n"
    "Plays with each MODULE in turn, such as ./garden_before.so ./garden_after.so, and\n"
    "hands the game from one to the next through a slot in the folder SAVES.\n";

typedef struct program {
    cairn_context *cairn;
    cairn_bus *bus;
    cairn_storage *storage;
    cairn_error error;
} program;

static bool play(program *game, const game_module *module, bool is_reload) {
    const cairn_subscription joined =
        cairn_bus_join(game->bus, module->name, module->root(), NULL, NULL, &game->error);
    bool played = joined && (!is_reload || cairn_storage_load(game->storage, "reload", &game->error));
    for (int turn = 0; played && turn < TURNS; turn++) {
        module->play_turn();
        cairn_storage_update(game->storage, 1);
    }
    /* A direct save finishes all other requests first, so storage is idle when the code goes away. */
    played = played && cairn_storage_save(game->storage, "reload", &game->error) &&
             cairn_free(game->cairn, module->root(), &game->error);
    cairn_bus_unsubscribe(game->bus, joined);
    return played;
}

static bool play_library(program *game, const char *path, bool is_reload) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const game_module *module = library ? dlsym(library, "exported_module") : NULL;
    const bool played = module ? play(game, module, is_reload) : cairn_refuse(&game->error, "%s", dlerror());
    cairn_forget_types(game->cairn); /* the descriptions are functions in the library */
    if (library)
        dlclose(library);
    return played;
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "--help") == 0)
        return fputs(usage, stdout) < 0;
    if (count == 2 && strcmp(arguments[1], "--version") == 0)
        return printf("hot_reload %s\n", cairn_version()) < 0;
    if (count < 3) {
        (void)fputs(usage, stderr);
        return 2;
    }
    program game = {.cairn = cairn_context_create(NULL), .error = {.message = "out of memory"}};
    game.bus = game.cairn ? cairn_bus_create(game.cairn, &game.error) : NULL;
    const cairn_storage_options options = {.bus = game.bus, .game = "garden", .save_path = arguments[1]};
    game.storage = game.bus ? cairn_storage_create(game.cairn, &options, &game.error) : NULL;
    bool played = game.storage != NULL;
    for (int i = 2; played && i < count; i++)
        played = play_library(&game, arguments[i], i > 2);
    if (!played)
        (void)fprintf(stderr, "hot_reload: %s\n", game.error.message);
    cairn_storage_destroy(game.storage);
    cairn_bus_destroy(game.bus);
    cairn_context_destroy(game.cairn);
    return played ? 0 : 1;
}
