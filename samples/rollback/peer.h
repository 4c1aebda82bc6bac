/* The code to copy: one side of a game with rollback.
 *
 * Frame n is the state after the inputs of frame n, and frame 0 is the start. A peer never waits for the
 * other's input. It guesses, and when the real one proves different it restores the frame before and plays on
 * from there again. A frame is *confirmed* once every input up to it is real. Only then is its digest final.
 */
#ifndef ROLLBACK_PEER_H
#define ROLLBACK_PEER_H

#include "network.h"

enum {
    /* Frames that are kept: enough to roll back, and then for a digest to cross the network. */
    WINDOW = 4 * LONGEST_DELAY
};

typedef struct FrameRecord {
    Input inputs[PLAYERS];
    bool is_real; /* the other player's input */
    uint64_t digest;
    bool has_their_digest;
    uint64_t their_digest;
} FrameRecord;

typedef struct Peer {
    int player;
    Channel *out, *in;
    uint64_t faulty_frame; /* in which it plants a desync; 0 for none */

    Duel duel;
    cairn_context *cairn;
    cairn_history *history;
    FrameRecord records[2 * WINDOW]; /* in a ring, since messages can be for frames yet to come */
    uint64_t frame, confirmed;
    uint64_t digests_sent, agreed; /* the last frame of each */
    bool has_desync;               /* in the frame after `agreed` */
    uint64_t rollbacks, replayed;
} Peer;

/* For a peer that has its first four members. It must stay where it is until close_peer, which is due even
 * after a failure. */
bool open_peer(Peer *peer, uint64_t seed, cairn_error *error);
void close_peer(Peer *peer);

/* Takes what has arrived, rolls back if a guess was wrong, and exchanges digests. */
bool catch_up(Peer *peer, cairn_error *error);
/* Plays the next frame with the local player's input. */
bool advance(Peer *peer, Input input, cairn_error *error);

#endif
