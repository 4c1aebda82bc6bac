#include "peer.h"

#define DUEL_ROOT(peer) CAIRN_IN_PLACE(Duel, (peer)->duel)

static FrameRecord *record_of(Peer *peer, uint64_t frame) {
    return &peer->records[frame % (sizeof peer->records / sizeof *peer->records)];
}

bool open_peer(Peer *peer, uint64_t seed, cairn_error *error) {
    peer->duel.random = seed;
    peer->cairn = cairn_context_create(NULL);
    if (!peer->cairn)
        return cairn_refuse(error, "out of memory");
    peer->history = cairn_history_create(peer->cairn, DUEL_ROOT(peer),
                                         &(cairn_history_options){.max_frames = WINDOW}, error);
    return peer->history && cairn_history_push(peer->history, 0, error);
}

void close_peer(Peer *peer) {
    cairn_history_destroy(peer->history);
    if (peer->cairn)
        cairn_free(peer->cairn, DUEL_ROOT(peer), NULL);
    cairn_context_destroy(peer->cairn);
}

/* The guess is that the other player still does what they did before. */
static bool play_frame(Peer *peer, uint64_t frame, cairn_error *error) {
    FrameRecord *record = record_of(peer, frame);
    const int other = !peer->player;
    if (!record->is_real)
        record->inputs[other] = record_of(peer, frame - 1)->inputs[other];
    if (!step_duel(&peer->duel, record->inputs, peer->cairn, error))
        return false;
    if (frame == peer->faulty_frame)
        peer->duel.ships[other].hits++;
    return cairn_history_push(peer->history, frame, error) &&
           cairn_digest(peer->cairn, DUEL_ROOT(peer), &record->digest, error);
}

bool advance(Peer *peer, Input input, cairn_error *error) {
    peer->frame++;
    *record_of(peer, peer->frame + WINDOW) = (FrameRecord){0};
    record_of(peer, peer->frame)->inputs[peer->player] = input;
    if (!send_message(peer->out, (Message){.kind = INPUT_MESSAGE, .frame = peer->frame, .input = input}))
        return cairn_refuse(error, "the connection is full");
    return play_frame(peer, peer->frame, error);
}

/* Returns the first frame that was played on a wrong guess, or the next to be played. */
static uint64_t take_messages(Peer *peer) {
    uint64_t first_wrong = peer->frame + 1;
    for (Message message; receive_message(peer->in, &message);) {
        FrameRecord *record = record_of(peer, message.frame);
        if (message.kind == DIGEST_MESSAGE) {
            record->has_their_digest = true;
            record->their_digest = message.digest;
            continue;
        }
        if (message.frame < first_wrong && message.input != record->inputs[!peer->player])
            first_wrong = message.frame;
        record->inputs[!peer->player] = message.input;
        record->is_real = true;
    }
    return first_wrong;
}

static bool replay_from(Peer *peer, uint64_t first, cairn_error *error) {
    if (!cairn_history_restore(peer->history, first - 1, &(cairn_load_options){.free_old = true}, error))
        return false;
    peer->rollbacks++;
    for (uint64_t frame = first; frame <= peer->frame; frame++, peer->replayed++)
        if (!play_frame(peer, frame, error))
            return false;
    return true;
}

static void exchange_digests(Peer *peer) {
    while (peer->confirmed < peer->frame && record_of(peer, peer->confirmed + 1)->is_real)
        peer->confirmed++;
    for (uint64_t frame = peer->digests_sent + 1; frame <= peer->confirmed; frame++) {
        const Message message = {
            .kind = DIGEST_MESSAGE, .frame = frame, .digest = record_of(peer, frame)->digest};
        if (!send_message(peer->out, message))
            break;
        peer->digests_sent = frame;
    }
    while (!peer->has_desync && peer->agreed < peer->confirmed &&
           record_of(peer, peer->agreed + 1)->has_their_digest) {
        const FrameRecord *record = record_of(peer, peer->agreed + 1);
        peer->has_desync = record->digest != record->their_digest;
        peer->agreed += !peer->has_desync;
    }
}

bool catch_up(Peer *peer, cairn_error *error) {
    const uint64_t first_wrong = take_messages(peer);
    if (first_wrong <= peer->frame && !replay_from(peer, first_wrong, error))
        return false;
    exchange_digests(peer);
    return true;
}
