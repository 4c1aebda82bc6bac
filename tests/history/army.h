/* A small game whose objects come and go, and name each other by pointer and by link. */
#ifndef TESTS_HISTORY_ARMY_H
#define TESTS_HISTORY_ARMY_H

#include <stdio.h>
#include <stdlib.h>

#include "support/support.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define FREE_OLD (&(cairn_load_options){.free_old = true})

enum {
    MOST_UNITS = 400
};

typedef struct Unit {
    int32_t hp, x, y;
    char *motto;
    struct Unit *target; /* weak */
    cairn_link leader;
} Unit;

typedef struct Army {
    uint64_t dice;
    int32_t count;
    Unit *units[MOST_UNITS];
} Army;

CAIRN_DECLARE(Unit);
CAIRN_DECLARE(Army);

typedef struct Peer {
    cairn_context *context;
    Army army;
    cairn_image *packages;
} Peer;

#define ARMY(peer) CAIRN_IN_PLACE(Army, (peer)->army)

/* `options` may be NULL. */
void start_peer(Peer *peer, int units, const cairn_context_options *options);
void end_peer(Peer *peer);

Unit *enlist(Peer *peer);
void discharge(Peer *peer, int index);
/* Moves some units, and now and then enlists, discharges or promotes one. */
void play_turn(Peer *peer);

/* Has the peer's packages, and the budgets of `options`. */
cairn_history *history_of(Peer *peer, cairn_history_options options);

uint64_t digest_of(cairn_context *context, cairn_root roots);
/* The army and the other packages as one binary file, which the caller frees. */
cairn_buffer whole_state(Peer *peer);
bool same_bytes(cairn_buffer a, cairn_buffer b);

#endif
