/* Mods: data files that add terrains, creatures and items, and what a save does while one is off. */
#include "game.h"

#include <stdio.h>
#include <string.h>

static bool add_terrain(const Terrain *terrain, cairn_error *error) {
    if (terrain_count == MAX_TERRAINS)
        return cairn_refuse(error, "there is room for %d terrains", MAX_TERRAINS);
    if (!terrain->name[0])
        return cairn_refuse(error, "a terrain needs a name");
    for (size_t row = 0; row < terrain_count; row++)
        if (strcmp(terrains[row].name, terrain->name) == 0)
            return cairn_refuse(error, "there is already a terrain \"%s\"", terrain->name);
    terrains[terrain_count++] = *terrain;
    return true;
}

bool add_mod(Game *game, const char *folder, const char *name, cairn_error *error) {
    char path[CAIRN_PATH_SIZE];
    const int length = snprintf(path, sizeof path, "%s/mods/%s.cairn", folder, name);
    if (length < 0 || length >= CAIRN_PATH_SIZE)
        return cairn_refuse(error, "the mod's path is too long");
    if (cairn_data_at(game->cairn, name, NULL, 0))
        return cairn_refuse(error, "there is already a data file called \"%s\"", name);
    if (!cairn_register(game->cairn, CAIRN_TYPE_OF(Mod), error) ||
        !cairn_mount_file(game->cairn, name, path, NULL, error))
        return false;
    const Mod *mod = cairn_data_at(game->cairn, name, CAIRN_TYPE_OF(Mod), 0);
    if (!mod)
        return cairn_refuse(error, "%s has no object of the type Mod", path);
    arrput(game->mods, mod);
    for (ptrdiff_t i = 0; i < arrlen(mod->terrains); i++)
        if (!add_terrain(&mod->terrains[i], error))
            return false;
    return check_mod(mod, error);
}

/* Saves keep the real names, so each thing is itself again when its mod is back. */
bool allow_missing_mods(Game *game, cairn_error *error) {
    static const cairn_content_rule rules[] = {
        {.set = "terrains", .remedy = CAIRN_REMEDY_PLACEHOLDER, .replacement = "Ground"},
        {.set = "Creature", .remedy = CAIRN_REMEDY_PLACEHOLDER, .replacement = "creatures:Statue"},
        {.set = "Item", .remedy = CAIRN_REMEDY_PLACEHOLDER, .replacement = "items:Curio"},
        /* The game's own data files are never off, so what they lack is a mistake. */
        {.name = "creatures:*", .remedy = CAIRN_REMEDY_NONE},
        {.name = "items:*", .remedy = CAIRN_REMEDY_NONE}};
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (!cairn_if_missing(game->cairn, &rules[i], error))
            return false;
    return true;
}
