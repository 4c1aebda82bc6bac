/* An action game. Its fighters are slots of a pool, of which a tenth are vacant, and each carries a linked
 * list of gear. Between them they have members of every width, text in place, small arrays, embedded structs,
 * a tagged union, keys of tables and pointers into the pool. */
#ifndef BENCH_POOL_POOL_H
#define BENCH_POOL_POOL_H

#include "bench.h"

CAIRN_BEGIN_C

enum {
    ENTRY_COUNT = 200,
    TEXT_SIZE = 32
};

typedef struct TableEntry {
    char name[24];
} TableEntry;

extern TableEntry races[ENTRY_COUNT], designs[ENTRY_COUNT];

typedef enum GearClass {
    GEAR_TRINKET,
    GEAR_BLADE,
    GEAR_FLASK,
    GEAR_STAFF,
    GEAR_PURSE,
    GEAR_CLASS_COUNT
} GearClass;

typedef struct Blade {
    int16_t edge;
    uint8_t rolls, faces;
} Blade;

typedef struct Flask {
    uint8_t brew;
    double strength;
} Flask;

typedef struct Staff {
    int16_t uses;
    uint8_t runes[4];
} Staff;

typedef struct Gear {
    int64_t number;
    double mass;
    int16_t stack;
    uint8_t gear_class;
    bool identified, stuck;
    char engraving[TEXT_SIZE];
    union {
        Blade blade;
        Flask flask;
        Staff staff;
        int64_t coins;
    } detail;
    const TableEntry *design;
    struct Fighter *bearer;
    struct Gear *below;
} Gear;

typedef struct Spot {
    int16_t column, row;
} Spot;

typedef struct Heading {
    float east, north;
} Heading;

typedef struct Body {
    int16_t health, full_health, focus;
    uint8_t might, grace, vigour, wits;
} Body;

typedef struct Ailment {
    uint8_t cause;
    int16_t ticks;
} Ailment;

typedef struct Fighter {
    bool alive, resting;
    uint8_t tier;
    uint16_t reuses;
    int32_t stance;
    int64_t spawned;
    double stamina;
    char title[TEXT_SIZE];
    Spot spot;
    Heading heading;
    Body body;
    int8_t wards[8];
    Ailment ailments[4];
    const TableEntry *race;
    struct Fighter *foe, *captain;
    Gear *gear, *in_hand;
} Fighter;

typedef struct Battle {
    int64_t tick;
    int32_t slot_count;
    Fighter *slots;
    Fighter *hero;
} Battle;

extern const Fighter usual_fighter;
extern const Gear usual_gear;

/* The plain values, listed once for the digest and for each engine that goes member by member. */
/* clang-format off */
#define FIGHTER_VALUES(X) \
    X(resting) X(tier) X(stance) X(spawned) X(stamina) X(spot.column) X(spot.row) X(heading.east) \
    X(heading.north) X(body.health) X(body.full_health) X(body.focus) X(body.might) X(body.grace) \
    X(body.vigour) X(body.wits) X(wards) X(ailments[0].cause) X(ailments[0].ticks) X(ailments[1].cause) \
    X(ailments[1].ticks) X(ailments[2].cause) X(ailments[2].ticks) X(ailments[3].cause) X(ailments[3].ticks)
#define GEAR_VALUES(X, gear) \
    X(number) X(mass) X(stack) X(gear_class) X(identified) X(stuck) \
    switch ((gear)->gear_class) { \
    case GEAR_BLADE: X(detail.blade.edge) X(detail.blade.rolls) X(detail.blade.faces) break; \
    case GEAR_FLASK: X(detail.flask.brew) X(detail.flask.strength) break; \
    case GEAR_STAFF: X(detail.staff.uses) X(detail.staff.runes) break; \
    case GEAR_PURSE: X(detail.coins) break; \
    default: break; \
    }
/* clang-format on */

/* How such an engine marks each piece of gear in a fighter's list. */
enum {
    NO_MORE_GEAR,
    CARRIED_GEAR,
    GEAR_IN_HAND
};

#define NO_SLOT (-1)

static inline int32_t slot_of(const Battle *battle, const Fighter *fighter) {
    return fighter ? (int32_t)(fighter - battle->slots) : NO_SLOT;
}

static inline Fighter *fighter_in(const Battle *battle, int32_t slot) {
    return slot == NO_SLOT ? NULL : battle->slots + slot;
}

/* by_hand.c */
size_t room_for_battle(const void *game);
size_t save_battle(const void *game, uint8_t *out);
void *load_battle(const uint8_t *in);

CAIRN_END_C

#endif
