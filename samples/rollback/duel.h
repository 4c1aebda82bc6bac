/* The game: two ships that shoot at each other. It knows nothing of the network. */
#ifndef ROLLBACK_DUEL_H
#define ROLLBACK_DUEL_H

#include <cairn/cairn.h>

enum {
    PLAYERS = 2
};

typedef enum Input {
    STAY,
    LEFT,
    RIGHT,
    FIRE,
    INPUT_COUNT
} Input;

typedef struct Ship {
    int32_t x, reload, hits;
} Ship;

typedef struct Shot {
    struct Shot *next;
    Ship *target;
    int32_t x, distance, speed;
} Shot;

typedef struct Duel {
    Ship ships[PLAYERS];
    Shot *shots; /* the newest first */
    uint64_t random;
} Duel;

CAIRN_DECLARE(Duel);

/* From 0 to sides - 1. */
uint32_t roll(uint64_t *random, uint32_t sides);

/* Plays one frame. The same state and inputs always give the same result. */
bool step_duel(Duel *duel, const Input inputs[PLAYERS], cairn_context *cairn, cairn_error *error);

#endif
