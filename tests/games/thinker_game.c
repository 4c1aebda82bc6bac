/* A shooter's world: a ring of thinkers through a global sentinel, told apart by their functions, with stale
 * targets and a zone allocator. */
#include <string.h>

#include "games/game.h"

/* Each block has a header, so free() on one, or zone_free() on another's, is caught. */
typedef union zone_header {
    struct {
        union zone_header *next;
        union zone_header **link;
        uint32_t magic;
    } block;
    max_align_t alignment;
} zone_header;

enum {
    ZONE_MAGIC = 0x1D4A11,
    SECTORS = 6
};

static zone_header *zone;

static void *zone_allocate(void *user, size_t size) {
    (void)user;
    zone_header *header = game_zeroed(1, sizeof *header + size);
    header->block.magic = ZONE_MAGIC;
    header->block.next = zone;
    header->block.link = &zone;
    if (zone)
        zone->block.link = &header->block.next;
    zone = header;
    return header + 1;
}

static void zone_free(void *user, void *block) {
    (void)user;
    zone_header *header = (zone_header *)block - 1;
    if (header->block.magic != ZONE_MAGIC)
        abort();
    *header->block.link = header->block.next;
    if (header->block.next)
        header->block.next->block.link = header->block.link;
    free(header);
}

static const cairn_allocator zone_allocator = {zone_allocate, zone_free, NULL};

typedef struct Thinker Thinker;
typedef void (*Think)(Thinker *thinker);

struct Thinker {
    Thinker *previous;
    Thinker *next;
    Think think;
};

typedef struct Sector {
    void *mover; /* the Door that is moving it */
    int ceiling;
} Sector;

typedef struct Actor {
    Thinker thinker;
    struct Actor *target; /* may be stale: only is_alive() may look at it */
    Sector *sector;
    int health;
    float x;
} Actor;

typedef struct Door {
    Thinker thinker;
    Sector *sector;
    int ticks_left;
} Door;

static Thinker ring;
static Sector sectors[SECTORS];
static uint64_t dice;
/* Dead actors stay allocated, as a zone's purged blocks do, so that their addresses are not used again. */
static Thinker *graveyard;

static void think_actor(Thinker *thinker);
static void think_fleeing(Thinker *thinker);
static void think_door(Thinker *thinker);

CAIRN_DECLARE(Actor);
CAIRN_DECLARE(Door);

static bool is_actor(const Thinker *thinker) {
    return thinker->think == think_actor || thinker->think == think_fleeing;
}

static cairn_type type_of_thinker(const void *object) {
    const Thinker *thinker = object;
    return is_actor(thinker)              ? CAIRN_TYPE_OF(Actor)
           : thinker->think == think_door ? CAIRN_TYPE_OF(Door)
                                          : NULL;
}

CAIRN_SYMBOLS(thoughts, Think)
    CAIRN_ADDRESS(think_actor)
    CAIRN_ADDRESS(think_fleeing)
    CAIRN_ADDRESS(think_door)
CAIRN_END

CAIRN_TYPE(Thinker, .real_type = type_of_thinker)
    CAIRN_REF(previous, Thinker)
    CAIRN_REF(next, Thinker)
    CAIRN_SYMBOL(think, thoughts)
    CAIRN_SUBTYPE(Actor)
    CAIRN_SUBTYPE(Door)
CAIRN_END

CAIRN_TYPE(Sector)
    CAIRN_WEAK(mover, Door, .required = true)
    CAIRN_PROP(ceiling)
CAIRN_END

CAIRN_TYPE(Actor, .allocator = &zone_allocator)
    CAIRN_BASE(thinker, Thinker)
    CAIRN_WEAK(target, Actor)
    CAIRN_REF(sector, Sector)
    CAIRN_PROP(health)
    CAIRN_PROP(x)
CAIRN_END

CAIRN_TYPE(Door, .allocator = &zone_allocator)
    CAIRN_BASE(thinker, Thinker)
    CAIRN_REF(sector, Sector)
    CAIRN_PROP(ticks_left)
CAIRN_END

CAIRN_GLOBAL(sectors, CAIRN_OF_ARRAY(CAIRN_OF_STRUCT(Sector)))
CAIRN_GLOBAL(dice, CAIRN_OF_VALUE)

static cairn_root roots(void) {
    static cairn_root all[3];
    all[0] = CAIRN_IN_PLACE(Thinker, ring);
    all[1] = CAIRN_GLOBAL_ROOT(sectors);
    all[2] = CAIRN_GLOBAL_ROOT(dice);
    return cairn_roots(all, 3);
}

static void *add_thinker(size_t size, Think think) {
    Thinker *thinker = zone_allocate(NULL, size);
    *thinker = (Thinker){ring.previous, &ring, think};
    ring.previous = ring.previous->next = thinker;
    return thinker;
}

static void unlink_thinker(const Thinker *thinker) {
    thinker->previous->next = thinker->next;
    thinker->next->previous = thinker->previous;
}

/* From 1; 0 for what is not in the ring. */
static size_t position_of(const void *wanted) {
    size_t position = 1;
    for (const Thinker *thinker = ring.next; thinker != &ring; thinker = thinker->next, position++)
        if (thinker == wanted)
            return position;
    return 0;
}

static bool is_alive(const Actor *actor) {
    return position_of(actor) != 0;
}

static void spawn(void) {
    Actor *actor = add_thinker(sizeof *actor, think_actor);
    actor->sector = &sectors[game_roll(&dice, SECTORS)];
    actor->health = 20 + (int)game_roll(&dice, 60);
}

static void think_door(Thinker *thinker) {
    Door *door = (Door *)thinker;
    door->sector->ceiling++;
    if (--door->ticks_left)
        return;
    door->sector->mover = NULL;
    unlink_thinker(thinker);
    zone_free(NULL, door);
}

static void think_fleeing(Thinker *thinker) {
    Actor *actor = (Actor *)thinker;
    actor->x -= 0.1F * (float)actor->sector->ceiling;
    if (actor->health > 0)
        return;
    unlink_thinker(thinker);
    thinker->next = graveyard;
    graveyard = thinker;
}

static void think_actor(Thinker *thinker) {
    Actor *actor = (Actor *)thinker;
    actor->x += 1.0F / (float)(3 + game_roll(&dice, 7));
    if (is_alive(actor->target))
        actor->target->health -= (int)game_roll(&dice, 3);
    else if (!game_roll(&dice, 30) && is_actor(thinker->next))
        actor->target = (Actor *)thinker->next;
    if (actor->health < 10)
        thinker->think = think_fleeing;
    if (actor->sector->mover || game_roll(&dice, 20))
        return;
    Door *door = actor->sector->mover = add_thinker(sizeof *door, think_door);
    door->sector = actor->sector;
    door->ticks_left = 5 + (int)game_roll(&dice, 20);
}

static void play(unsigned turns) {
    for (; turns; turns--) {
        for (Thinker *thinker = ring.next, *next; thinker != &ring; thinker = next) {
            next = thinker->next;
            thinker->think(thinker);
        }
        if (!game_roll(&dice, 4))
            spawn();
    }
}

static void start(void) {
    dice = 93;
    ring.next = ring.previous = &ring;
    for (int i = 0; i < 20; i++)
        spawn();
}

static uint64_t digest(void) {
    uint64_t sum = dice;
    for (const Thinker *thinker = ring.next; thinker != &ring; thinker = thinker->next) {
        sum = game_mix(game_mix(sum, thinker->next->previous == thinker), thinker->think == think_fleeing);
        if (!is_actor(thinker)) {
            const Door *door = (const Door *)thinker;
            sum = game_mix(game_mix(sum, (uint64_t)(door->sector - sectors)), (uint64_t)door->ticks_left);
            continue;
        }
        const Actor *actor = (const Actor *)thinker;
        uint32_t x;
        memcpy(&x, &actor->x, sizeof x);
        sum = game_mix(game_mix(sum, position_of(actor->target)), (uint64_t)(actor->sector - sectors));
        sum = game_mix(game_mix(sum, (uint64_t)actor->health), x);
    }
    for (const Sector *sector = sectors; sector != sectors + SECTORS; sector++)
        sum = game_mix(game_mix(sum, position_of(sector->mover)), (uint64_t)sector->ceiling);
    return sum;
}

static void free_state(void) {
    ring.previous->next = graveyard;
    for (Thinker *thinker = ring.next, *next; thinker; thinker = next) {
        next = thinker->next;
        zone_free(NULL, thinker);
    }
    graveyard = NULL;
    ring.next = ring.previous = &ring;
}

const test_game the_game = {start, play, digest, free_state, roots};
