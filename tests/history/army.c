#include "history/army.h"

CAIRN_TYPE(Unit)
    CAIRN_PROP(hp)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
    CAIRN_PROP(motto)
    CAIRN_WEAK(target, Unit)
    CAIRN_LINK(leader)
CAIRN_END

CAIRN_TYPE(Army)
    CAIRN_PROP(dice)
    CAIRN_LIST(units, count, CAIRN_OF_REF(Unit))
CAIRN_END

static int roll(Peer *peer, int sides) {
    return (int)(next_random(&peer->army.dice) % (uint64_t)sides);
}

void start_peer(Peer *peer, int units, const cairn_context_options *options) {
    *peer = (Peer){.context = cairn_context_create(options), .army = {.dice = 7}};
    cr_assert_not_null(peer->context);
    ASSERT_OK(peer->packages = cairn_image_create(peer->context, &error));
    while (peer->army.count < units)
        enlist(peer);
}

void end_peer(Peer *peer) {
    ASSERT_OK(cairn_free(peer->context, ARMY(peer), &error));
    cairn_image_destroy(peer->packages);
    cairn_context_destroy(peer->context);
}

Unit *enlist(Peer *peer) {
    Unit *unit = cairn_new(peer->context, CAIRN_TYPE_OF(Unit), &error);
    ASSERT_OK(unit);
    unit->hp = 1 + roll(peer, 1000);
    unit->x = roll(peer, 100000);
    unit->y = roll(peer, 100000);
    peer->army.units[peer->army.count++] = unit;
    return unit;
}

void discharge(Peer *peer, int index) {
    Army *army = &peer->army;
    Unit *unit = army->units[index];
    army->count--;
    for (int i = index; i < army->count; i++)
        army->units[i] = army->units[i + 1];
    for (int i = 0; i < army->count; i++)
        if (army->units[i]->target == unit)
            army->units[i]->target = NULL;
    unit->target = NULL;
    ASSERT_OK(cairn_free(peer->context, CAIRN_ROOT(Unit, unit), &error));
}

static Unit *any_unit(Peer *peer) {
    return peer->army.units[roll(peer, peer->army.count)];
}

void play_turn(Peer *peer) {
    if (peer->army.count < 3 || (peer->army.count < MOST_UNITS && !roll(peer, 3)))
        enlist(peer);
    if (peer->army.count > 3 && !roll(peer, 3))
        discharge(peer, roll(peer, peer->army.count));
    for (int i = 0; i < 3; i++) {
        Unit *unit = any_unit(peer);
        unit->x += roll(peer, 7) - 3;
        unit->target = any_unit(peer);
    }
    Unit *follower = any_unit(peer);
    const Unit *newest = peer->army.units[peer->army.count - 1];
    if (!roll(peer, 2))
        ASSERT_OK(
            cairn_link_to(peer->context, &follower->leader, "main", CAIRN_TYPE_OF(Unit), newest, &error));
}

static cairn_image *packages_of(void *peer) {
    return ((Peer *)peer)->packages;
}

cairn_history *history_of(Peer *peer, cairn_history_options options) {
    options.other_packages = packages_of;
    options.user = peer;
    cairn_history *history = cairn_history_create(peer->context, ARMY(peer), &options, &error);
    ASSERT_OK(history);
    return history;
}

uint64_t digest_of(cairn_context *context, cairn_root roots) {
    uint64_t digest;
    ASSERT_OK(cairn_digest(context, roots, &digest, &error));
    return digest;
}

cairn_buffer whole_state(Peer *peer) {
    cairn_buffer saved;
    cairn_image *image = cairn_image_copy(peer->packages, &error);
    ASSERT_OK(image && cairn_capture(peer->context, image, ARMY(peer), NULL, &error));
    ASSERT_OK(cairn_image_write_memory(image, &saved, &(cairn_save_options){.format = CAIRN_FORMAT_BINARY},
                                       &error));
    cairn_image_destroy(image);
    return saved;
}

bool same_bytes(cairn_buffer a, cairn_buffer b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}
