/* Places on a level, and what can be seen from them. */
#include "game.h"

#include <stdlib.h>

enum {
    SIGHT = 9
};

const Point directions[8] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};

Terrain terrains[MAX_TERRAINS] = {{"Rock", "#", WHITE}, {"Ground", ".", WHITE}, {"Moss", "\"", GREEN}};
size_t terrain_count = MOSS + 1;

/* A save may have any number in a tile. */
const Terrain *terrain_at(const Level *level, Point at) {
    const uint8_t row = level->tiles[at.y][at.x].terrain;
    return &terrains[row < terrain_count ? row : GROUND];
}

/* The map's edge is always rock, so each place inside has eight neighbours. */
bool is_inside(Point at) {
    return at.x > 0 && at.y > 0 && at.x < MAP_WIDTH - 1 && at.y < MAP_HEIGHT - 1;
}

bool is_open(const Level *level, Point at) {
    return is_inside(at) && level->tiles[at.y][at.x].terrain != ROCK;
}

int distance(Point a, Point b) {
    const int across = abs(a.x - b.x);
    const int down = abs(a.y - b.y);
    return across > down ? across : down;
}

Point step(Point from, Point direction) {
    return (Point){(int16_t)(from.x + direction.x), (int16_t)(from.y + direction.y)};
}

static int16_t part_way(int from, int to, int steps, int length) {
    return (int16_t)((2 * (from * (length - steps) + to * steps) + length) / (2 * length));
}

bool can_see(const Level *level, Point from, Point to) {
    const int length = distance(from, to);
    if (length > SIGHT)
        return false;
    for (int i = 1; i < length; i++)
        if (!is_open(level, (Point){part_way(from.x, to.x, i, length), part_way(from.y, to.y, i, length)}))
            return false;
    return true;
}

void look_around(Level *level, Point from) {
    for (Point at = {0, 0}; at.y < MAP_HEIGHT; at.y++)
        for (at.x = 0; at.x < MAP_WIDTH; at.x++)
            if (!level->tiles[at.y][at.x].seen && can_see(level, from, at))
                level->tiles[at.y][at.x].seen = true;
}

Creature *creature_at(const Level *level, Point at) {
    for (ptrdiff_t i = 0; i < arrlen(level->creatures); i++)
        if (distance(level->creatures[i]->at, at) == 0)
            return level->creatures[i];
    return NULL;
}

/* On a level that is full, the place itself. */
Point free_spot_near(const Level *level, Point at) {
    Point best = at;
    int best_distance = MAP_WIDTH;
    for (Point spot = {0, 0}; spot.y < MAP_HEIGHT; spot.y++)
        for (spot.x = 0; spot.x < MAP_WIDTH; spot.x++)
            if (distance(spot, at) < best_distance && is_open(level, spot) && !creature_at(level, spot)) {
                best = spot;
                best_distance = distance(spot, at);
            }
    return best;
}
