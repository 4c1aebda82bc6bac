#include "game.h"

static const Monster default_monster = {.name = "ogre"};
static const Hero default_hero = {.hp = 20};

CAIRN_TYPE(Monster, .defaults = &default_monster)
    CAIRN_PROP(name)
    CAIRN_PROP(hp)
    CAIRN_REF(prey, Hero)
CAIRN_END

CAIRN_TYPE(Hero, .defaults = &default_hero)
    CAIRN_PROP(gold)
    CAIRN_PROP(hp)
    CAIRN_REF(foe, Monster)
CAIRN_END

CAIRN_TYPE(World)
    CAIRN_PROP(turn)
    CAIRN_REF(boss, Monster)
    CAIRN_ARRAY(tiles, CAIRN_OF_VALUE, .chunk = true)
CAIRN_END

bool play_to(cairn_context *context, small_game *game, int turn) {
    if (!game->hero) {
        game->hero = cairn_new(context, CAIRN_TYPE_OF(Hero), NULL);
        game->world.boss = cairn_new(context, CAIRN_TYPE_OF(Monster), NULL);
        if (!game->hero || !game->world.boss)
            return false;
        game->hero->foe = game->world.boss;
        game->world.boss->prey = game->hero;
    }
    game->world.turn = turn;
    game->hero->gold = 1000 + turn;
    game->world.boss->hp = 5000 + turn;
    for (int i = 0; i < WORLD_TILES; i++)
        game->world.tiles[i] = (uint8_t)(i + turn);
    return true;
}

int turn_of(const small_game *game) {
    const int turn = game->world.turn;
    const Monster *boss = game->world.boss;
    if (!game->hero || !boss || game->hero->foe != boss || boss->prey != game->hero)
        return -1;
    for (int i = 0; i < WORLD_TILES; i++)
        if (game->world.tiles[i] != (uint8_t)(i + turn))
            return -1;
    return game->hero->gold == 1000 + turn && boss->hp == 5000 + turn ? turn : -1;
}
