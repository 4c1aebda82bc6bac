#include "network.h"

bool send_message(Channel *channel, Message message) {
    if (channel->count == MOST_IN_FLIGHT)
        return false;
    channel->messages[channel->count] = message;
    channel->arrivals[channel->count++] = channel->tick + 1 + roll(&channel->random, LONGEST_DELAY);
    return true;
}

bool receive_message(Channel *channel, Message *message) {
    for (size_t i = 0; i < channel->count; i++) {
        if (channel->arrivals[i] > channel->tick)
            continue;
        *message = channel->messages[i];
        channel->count--;
        channel->messages[i] = channel->messages[channel->count];
        channel->arrivals[i] = channel->arrivals[channel->count];
        return true;
    }
    return false;
}
