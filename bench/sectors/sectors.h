/* A level of a shooter. A map loader owns its sectors, lines and sides, play changes few of them, and a ring
 * of thinkers moves among them. */
#ifndef BENCH_SECTORS_SECTORS_H
#define BENCH_SECTORS_SECTORS_H

#include "bench.h"

enum {
    USUAL_THINKERS = 640,
    POSE_COUNT = 960
};

typedef struct Thinker Thinker;
typedef struct Line Line;

/* What follows the comment in each of these three comes from the map, and is never saved. */
typedef struct Sector {
    int32_t floor, ceiling;
    int16_t floor_picture, ceiling_picture, light, special, tag;
    Thinker *mover;
    /* geometry */
    int32_t bounds[4];
    int32_t centre[2];
    Line *first_line;
    int32_t line_count;
} Sector;

typedef struct Side {
    int32_t x_offset, y_offset;
    int16_t top, bottom, middle;
    /* geometry */
    Sector *sector;
} Side;

struct Line {
    int16_t flags, special, tag;
    /* geometry */
    int32_t from[2], to[2];
    int32_t bounds[4];
    Side *front, *back;
};

#define SECTOR_VALUES(X) X(floor) X(ceiling) X(floor_picture) X(ceiling_picture) X(light) X(special) X(tag)
#define SIDE_VALUES(X) X(x_offset) X(y_offset) X(top) X(bottom) X(middle)
#define LINE_VALUES(X) X(flags) X(special) X(tag)

/* A frame of an animation, in a constant table that has no names. */
typedef struct Pose {
    int32_t sprite, duration, next;
} Pose;

extern Pose poses[POSE_COUNT];

typedef enum ThinkerKind {
    MONSTER,
    PICKUP,
    MOVER,
    KIND_COUNT
} ThinkerKind;

typedef void Thought(Thinker *thinker, uint64_t *dice);

/* clang-format off */
#define THINKER_VALUES(X) \
    X(kind) X(x) X(y) X(z) X(angle) X(sprite) X(frame) X(floor_z) X(ceiling_z) X(radius) X(height) \
    X(speed_x) X(speed_y) X(speed_z) X(sort) X(countdown) X(flags) X(health) \
    X(start_x) X(start_y) X(start_angle) X(start_sort) X(start_options)
/* clang-format on */
#define MONSTER_VALUES(X) X(heading) X(steps) X(reaction) X(grudge) X(last_look) X(pain) X(damage)
#define PICKUP_VALUES(X) X(amount) X(respawn) X(bob) X(owner) X(glow) X(sound) X(bonus)
#define MOVER_VALUES(X) X(low) X(high) X(pace) X(direction) X(wait) X(crush) X(trigger)
#define AS_MEMBER(name) int32_t name;

struct Thinker {
    Thinker *previous, *next;
    Thought *think;
    Sector *sector;
    const Pose *pose;
    THINKER_VALUES(AS_MEMBER)
};

typedef struct Monster {
    Thinker thinker;
    MONSTER_VALUES(AS_MEMBER)
} Monster;

typedef struct Pickup {
    Thinker thinker;
    PICKUP_VALUES(AS_MEMBER)
} Pickup;

typedef struct Mover {
    Thinker thinker;
    MOVER_VALUES(AS_MEMBER)
} Mover;

/* By kind. */
extern Thought *const thoughts[KIND_COUNT];

typedef struct Stage {
    Sector *sectors;
    Line *lines;
    Side *sides;
    size_t sector_count, line_count, side_count;
    Thinker *first; /* of the ring */
    int32_t tick;
    uint64_t dice;
} Stage;

CAIRN_DECLARE(Stage);

#define STAGE_ROOT(stage) CAIRN_NAMED_IN_PLACE("stage", Stage, *(stage))

/* The map for a game of that many thinkers, as its loader leaves it. Call cairn_set_baseline next. */
Stage *load_stage(size_t thinker_count);
/* Changes ten entries of the map, and adds the thinkers. */
void populate_stage(Stage *stage, size_t thinker_count);
/* One frame: about 400 values change, and a few thinkers come and go. `context`, which may be NULL, is told
 * of those that are freed. */
void step_stage(Stage *stage, cairn_context *context);
void free_thinkers(Stage *stage);
void release_stage(void *opaque);

size_t size_of_thinker(int32_t kind);
void add_thinker(Stage *stage, Thinker *thinker);

#endif
