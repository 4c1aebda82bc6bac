/* A player who knows the map: down to the bottom and up again, fighting and looting on the way. */
#include "game.h"

enum {
    LONGEST_DETOUR = 10
};

typedef struct Route {
    Point at;
    Point first_step;
    int length;
} Route;

static bool is_tempting(const Game *game, Point at) {
    const Level *level = game->world.level;
    for (ptrdiff_t i = 0; i < arrlen(level->items); i++)
        if (distance(level->items[i]->at, at) == 0 && is_worth_taking(game->player, level->items[i]))
            return true;
    return false;
}

/* A breadth-first search for loot nearby, or else for the goal. Returns no step if neither can be reached. */
static Route find_route(const Game *game, Point goal) {
    Route queue[MAP_WIDTH * MAP_HEIGHT];
    bool reached[MAP_HEIGHT][MAP_WIDTH] = {{false}};
    Route to_goal = queue[0] = (Route){.at = game->player->at};
    reached[to_goal.at.y][to_goal.at.x] = true;
    for (int next = 0, count = 1; next < count; next++) {
        const Route route = queue[next];
        if (route.length <= LONGEST_DETOUR && is_tempting(game, route.at))
            return route;
        if (distance(route.at, goal) == 0)
            to_goal = route;
        for (int i = 0; i < 8; i++) {
            const Point to = step(route.at, directions[i]);
            if (reached[to.y][to.x] || !is_open(game->world.level, to))
                continue;
            reached[to.y][to.x] = true;
            queue[count++] = (Route){to, route.length ? route.first_step : directions[i], route.length + 1};
        }
    }
    return to_goal;
}

void act_as_bot(Game *game) {
    const Level *level = game->world.level;
    const Creature *player = game->player;
    if (player->hp < player->max_hp / 3 && drink(game))
        return;
    const Stairs *stairs = game->world.bot_is_climbing ? level->up : level->down;
    const Point end = game->world.bot_is_climbing ? game->zone->entrance : level->floor->stairs;
    const Point goal = stairs ? stairs->at : end;
    if (distance(player->at, goal) == 0) {
        if (!stairs || !take_stairs(game))
            game->world.bot_is_climbing = !game->world.bot_is_climbing;
        return;
    }
    for (int i = 0; i < 8; i++)
        if (creature_at(level, step(player->at, directions[i])) && walk(game, directions[i]))
            return;
    walk(game, find_route(game, goal).first_step);
}
