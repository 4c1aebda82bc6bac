/* One direction of a bad connection, in memory: each message takes a random time, so some overtake others. */
#ifndef ROLLBACK_NETWORK_H
#define ROLLBACK_NETWORK_H

#include "duel.h"

enum {
    LONGEST_DELAY = 8, /* in ticks */
    MOST_IN_FLIGHT = 8 * LONGEST_DELAY
};

typedef enum MessageKind {
    INPUT_MESSAGE,
    DIGEST_MESSAGE
} MessageKind;

typedef struct Message {
    MessageKind kind;
    uint64_t frame;
    Input input;
    uint64_t digest;
} Message;

typedef struct Channel {
    uint64_t random;
    uint64_t tick;
    size_t count;
    Message messages[MOST_IN_FLIGHT];
    uint64_t arrivals[MOST_IN_FLIGHT];
} Channel;

/* False if the channel is full. */
bool send_message(Channel *channel, Message message);
/* False if nothing more has arrived by this tick. */
bool receive_message(Channel *channel, Message *message);

#endif
