#include "duel.h"

#include <stdlib.h>

enum {
    ARENA_WIDTH = 12,
    ARENA_DEPTH = 60,
    RELOAD_FRAMES = 4
};

CAIRN_TYPE(Ship)
    CAIRN_PROP(x)
    CAIRN_PROP(reload)
    CAIRN_PROP(hits)
CAIRN_END

CAIRN_TYPE(Shot)
    CAIRN_REF(next, Shot)
    CAIRN_WEAK(target, Ship)
    CAIRN_PROP(x)
    CAIRN_PROP(distance)
    CAIRN_PROP(speed)
CAIRN_END

CAIRN_TYPE(Duel)
    CAIRN_ARRAY(ships, CAIRN_OF_STRUCT(Ship))
    CAIRN_REF(shots, Shot)
    CAIRN_PROP(random)
CAIRN_END

uint32_t roll(uint64_t *random, uint32_t sides) {
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*random >> 33) % sides;
}

static void move_shots(Duel *duel, cairn_context *cairn) {
    for (Shot **link = &duel->shots; *link;) {
        Shot *shot = *link;
        shot->distance -= shot->speed;
        if (shot->distance > 0) {
            link = &shot->next;
            continue;
        }
        shot->target->hits += abs(shot->x - shot->target->x) <= 1;
        *link = shot->next;
        cairn_forget(cairn, shot);
        free(shot);
    }
}

static bool fire(Duel *duel, int player, cairn_error *error) {
    Shot *shot = malloc(sizeof *shot);
    if (!shot)
        return cairn_refuse(error, "out of memory");
    *shot = (Shot){duel->shots, &duel->ships[!player], duel->ships[player].x, ARENA_DEPTH,
                   2 + (int32_t)roll(&duel->random, 3)};
    duel->shots = shot;
    duel->ships[player].reload = RELOAD_FRAMES;
    return true;
}

bool step_duel(Duel *duel, const Input inputs[PLAYERS], cairn_context *cairn, cairn_error *error) {
    move_shots(duel, cairn);
    for (int player = 0; player < PLAYERS; player++) {
        Ship *ship = &duel->ships[player];
        ship->x -= inputs[player] == LEFT && ship->x > 0;
        ship->x += inputs[player] == RIGHT && ship->x < ARENA_WIDTH;
        ship->reload -= ship->reload > 0;
        if (inputs[player] == FIRE && !ship->reload && !fire(duel, player, error))
            return false;
    }
    return true;
}
