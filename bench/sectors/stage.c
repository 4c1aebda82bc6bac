/* Making a stage, playing it, and describing it. */
#include <stdlib.h>

#include "sectors.h"

enum {
    UNIT = 1 << 16, /* lengths are in fixed point */
    SECTORS = 1700, /* these three are for the usual number of thinkers */
    LINES = 11000,
    SIDES = 17000
};

Pose poses[POSE_COUNT];

static void count_down(Thinker *thinker) {
    if (--thinker->countdown > 0)
        return;
    thinker->pose = &poses[thinker->pose->next];
    thinker->countdown = thinker->pose->duration;
    thinker->frame = thinker->pose->next % 4;
}

static void think_as_monster(Thinker *thinker, uint64_t *dice) {
    count_down(thinker);
    if (draw(dice, 12) != 0)
        return;
    thinker->x += draw(dice, 16 * UNIT) - 8 * UNIT;
    thinker->y += draw(dice, 16 * UNIT) - 8 * UNIT;
    ((Monster *)thinker)->steps = draw(dice, 16);
}

static void think_as_pickup(Thinker *thinker, uint64_t *dice) {
    (void)dice;
    if (thinker->countdown > 0)
        count_down(thinker);
}

static void think_as_mover(Thinker *thinker, uint64_t *dice) {
    Mover *mover = (Mover *)thinker;
    (void)dice;
    thinker->sector->floor += mover->direction * mover->pace;
    if (thinker->sector->floor <= mover->low || thinker->sector->floor >= mover->high)
        mover->direction = -mover->direction;
}

Thought *const thoughts[KIND_COUNT] = {think_as_monster, think_as_pickup, think_as_mover};

size_t size_of_thinker(int32_t kind) {
    static const size_t sizes[KIND_COUNT] = {sizeof(Monster), sizeof(Pickup), sizeof(Mover)};
    return sizes[kind];
}

static int16_t draw_short(Stage *stage, int32_t limit) {
    return (int16_t)draw(&stage->dice, limit);
}

/* Mostly zero. */
static int16_t draw_rare(Stage *stage, int32_t limit) {
    return (int16_t)(draw(&stage->dice, 10) ? 0 : draw(&stage->dice, limit));
}

static void draw_sector(Stage *stage, size_t index) {
    Sector *sector = &stage->sectors[index];
    sector->floor = (draw(&stage->dice, 64) - 32) * 8 * UNIT;
    sector->ceiling = sector->floor + (8 + draw(&stage->dice, 24)) * 8 * UNIT;
    sector->floor_picture = draw_short(stage, 150);
    sector->ceiling_picture = draw_short(stage, 150);
    sector->light = (int16_t)(16 * draw(&stage->dice, 16));
    sector->special = draw_rare(stage, 17);
    sector->tag = draw_rare(stage, 100);
    sector->line_count = (int32_t)(stage->line_count / stage->sector_count);
    sector->first_line = &stage->lines[index * (size_t)sector->line_count];
}

static void draw_side(Stage *stage, Side *side) {
    side->x_offset = draw_rare(stage, 128) * UNIT;
    side->y_offset = draw_rare(stage, 128) * UNIT;
    side->top = draw_rare(stage, 400);
    side->bottom = draw_rare(stage, 400);
    side->middle = draw_short(stage, 400);
    side->sector = &stage->sectors[draw(&stage->dice, (int32_t)stage->sector_count)];
}

static void draw_line(Stage *stage, size_t index) {
    Line *line = &stage->lines[index];
    line->flags = draw_short(stage, 32);
    line->special = draw_rare(stage, 140);
    line->tag = draw_rare(stage, 100);
    line->front = &stage->sides[index];
    line->back =
        stage->line_count + index < stage->side_count ? &stage->sides[stage->line_count + index] : NULL;
}

Stage *load_stage(size_t thinker_count) {
    for (int32_t i = 0; i < POSE_COUNT; i++)
        poses[i] = (Pose){i / 8, 6 + i * 7 % 10, i / 4 * 4 + (i + 1) % 4};
    Stage *stage = allocate(sizeof *stage);
    *stage = (Stage){.sector_count = SECTORS * thinker_count / USUAL_THINKERS,
                     .line_count = LINES * thinker_count / USUAL_THINKERS,
                     .side_count = SIDES * thinker_count / USUAL_THINKERS};
    stage->sectors = allocate_zeroed(stage->sector_count, sizeof(Sector));
    stage->lines = allocate_zeroed(stage->line_count, sizeof(Line));
    stage->sides = allocate_zeroed(stage->side_count, sizeof(Side));
    for (size_t i = 0; i < stage->sector_count; i++)
        draw_sector(stage, i);
    for (size_t i = 0; i < stage->side_count; i++)
        draw_side(stage, &stage->sides[i]);
    for (size_t i = 0; i < stage->line_count; i++)
        draw_line(stage, i);
    return stage;
}

void add_thinker(Stage *stage, Thinker *thinker) {
    if (!stage->first)
        stage->first = thinker->previous = thinker;
    thinker->next = stage->first;
    thinker->previous = stage->first->previous;
    thinker->previous->next = thinker;
    stage->first->previous = thinker;
}

static Thinker *spawn_thinker(Stage *stage, ThinkerKind kind) {
    uint64_t *dice = &stage->dice;
    Thinker *thinker = allocate_zeroed(1, size_of_thinker((int32_t)kind));
    thinker->kind = (int32_t)kind;
    thinker->think = thoughts[kind];
    thinker->sector = &stage->sectors[draw(dice, (int32_t)stage->sector_count)];
    thinker->pose = &poses[draw(dice, POSE_COUNT)];
    thinker->start_x = draw(dice, 8192) - 4096;
    thinker->start_y = draw(dice, 8192) - 4096;
    thinker->start_angle = 45 * draw(dice, 8);
    thinker->start_sort = 1 + draw(dice, 3000);
    thinker->start_options = draw(dice, 16);
    thinker->x = thinker->start_x * UNIT;
    thinker->y = thinker->start_y * UNIT;
    thinker->z = thinker->floor_z = thinker->sector->floor;
    thinker->ceiling_z = thinker->sector->ceiling;
    thinker->angle = (thinker->start_angle / 45 - 4) * (1 << 29);
    thinker->sprite = thinker->pose->sprite;
    thinker->radius = (16 + draw(dice, 16)) * UNIT;
    thinker->height = (16 + draw(dice, 48)) * UNIT;
    thinker->sort = draw(dice, 137);
    thinker->countdown = kind == MONSTER || draw(dice, 8) == 0 ? 1 + draw(dice, thinker->pose->duration) : -1;
    thinker->flags = draw(dice, 1 << 24);
    thinker->health = kind == MONSTER ? 20 + draw(dice, 500) : 1000;
    add_thinker(stage, thinker);
    return thinker;
}

static void spawn_monster(Stage *stage) {
    Monster *monster = (Monster *)spawn_thinker(stage, MONSTER);
    monster->heading = draw(&stage->dice, 9);
    monster->reaction = 8;
    monster->last_look = draw(&stage->dice, 4);
    monster->pain = draw(&stage->dice, 256);
    monster->damage = draw(&stage->dice, 20);
}

static void spawn_pickup(Stage *stage) {
    Pickup *pickup = (Pickup *)spawn_thinker(stage, PICKUP);
    pickup->amount = 1 + draw(&stage->dice, 100);
    pickup->sound = draw(&stage->dice, 100);
    pickup->glow = draw_rare(stage, 256);
}

static void spawn_mover(Stage *stage, Sector *sector) {
    Mover *mover = (Mover *)spawn_thinker(stage, MOVER);
    mover->thinker.sector = sector;
    sector->mover = &mover->thinker;
    mover->low = sector->floor - 64 * UNIT;
    mover->high = sector->floor + 64 * UNIT;
    mover->pace = 2 * UNIT;
    mover->direction = 1;
    mover->wait = 105;
}

void populate_stage(Stage *stage, size_t thinker_count) {
    const size_t movers = 4 * thinker_count / USUAL_THINKERS;
    for (size_t i = 0; i < movers; i++)
        spawn_mover(stage, &stage->sectors[i * stage->sector_count / movers]);
    for (size_t i = 0; i < 3 * thinker_count / USUAL_THINKERS; i++) {
        stage->lines[draw(&stage->dice, (int32_t)stage->line_count)].flags |= 0x100;
        stage->sides[draw(&stage->dice, (int32_t)stage->side_count)].middle = 401;
    }
    for (size_t i = movers; i < thinker_count; i++) {
        if (draw(&stage->dice, 3) == 0)
            spawn_monster(stage);
        else
            spawn_pickup(stage);
    }
}

static void remove_thinker(Thinker *thinker, cairn_context *context) {
    thinker->previous->next = thinker->next;
    thinker->next->previous = thinker->previous;
    if (context)
        cairn_forget(context, thinker);
    free(thinker);
}

void step_stage(Stage *stage, cairn_context *context) {
    size_t removed = 0;
    stage->tick++;
    for (Thinker *thinker = stage->first, *next = NULL; next != stage->first; thinker = next) {
        next = thinker->next;
        thinker->think(thinker, &stage->dice);
        if (thinker != stage->first && thinker->kind == PICKUP && draw(&stage->dice, 200) == 0) {
            remove_thinker(thinker, context);
            removed++;
        }
    }
    while (removed--)
        spawn_pickup(stage);
}

void free_thinkers(Stage *stage) {
    if (stage->first)
        stage->first->previous->next = NULL;
    while (stage->first) {
        Thinker *thinker = stage->first;
        stage->first = thinker->next;
        thinker->sector->mover = NULL;
        free(thinker);
    }
}

void release_stage(void *opaque) {
    Stage *stage = opaque;
    free_thinkers(stage);
    free(stage->sectors);
    free(stage->lines);
    free(stage->sides);
    free(stage);
}

#define AS_PROPERTY(name) CAIRN_PROP(name)

CAIRN_NAMELESS_TABLE(poses, Pose, poses, POSE_COUNT)

CAIRN_SYMBOLS(thoughts, Thought *)
    CAIRN_ADDRESS(think_as_monster)
    CAIRN_ADDRESS(think_as_pickup)
    CAIRN_ADDRESS(think_as_mover)
CAIRN_END

CAIRN_TYPE(Sector)
    SECTOR_VALUES(AS_PROPERTY)
    CAIRN_WEAK(mover, Thinker)
    CAIRN_SKIP(bounds)
    CAIRN_SKIP(centre)
    CAIRN_SKIP(first_line)
    CAIRN_SKIP(line_count)
CAIRN_END

CAIRN_TYPE(Side)
    SIDE_VALUES(AS_PROPERTY)
    CAIRN_SKIP(sector)
CAIRN_END

CAIRN_TYPE(Line)
    LINE_VALUES(AS_PROPERTY)
    CAIRN_SKIP(from)
    CAIRN_SKIP(to)
    CAIRN_SKIP(bounds)
    CAIRN_SKIP(front)
    CAIRN_SKIP(back)
CAIRN_END

CAIRN_TYPE(Monster)
    CAIRN_BASE(thinker, Thinker)
    MONSTER_VALUES(AS_PROPERTY)
CAIRN_END

CAIRN_TYPE(Pickup)
    CAIRN_BASE(thinker, Thinker)
    PICKUP_VALUES(AS_PROPERTY)
CAIRN_END

CAIRN_TYPE(Mover)
    CAIRN_BASE(thinker, Thinker)
    MOVER_VALUES(AS_PROPERTY)
CAIRN_END

static cairn_type type_of_thinker(const void *thinker) {
    static const cairn_type types[KIND_COUNT] = {cairn_type_of_Monster, cairn_type_of_Pickup,
                                                 cairn_type_of_Mover};
    const int32_t kind = ((const Thinker *)thinker)->kind;
    return kind >= 0 && kind < KIND_COUNT ? types[kind] : NULL;
}

CAIRN_TYPE(Thinker, .real_type = type_of_thinker)
    CAIRN_REF(previous, Thinker)
    CAIRN_REF(next, Thinker)
    CAIRN_SYMBOL(think, thoughts)
    CAIRN_WEAK(sector, Sector)
    CAIRN_KEY(pose, poses)
    THINKER_VALUES(AS_PROPERTY)
    CAIRN_SUBTYPE(Monster)
    CAIRN_SUBTYPE(Pickup)
    CAIRN_SUBTYPE(Mover)
CAIRN_END

CAIRN_TYPE(Stage)
    CAIRN_EXISTING(sectors, sector_count, CAIRN_OF_STRUCT(Sector))
    CAIRN_EXISTING(lines, line_count, CAIRN_OF_STRUCT(Line))
    CAIRN_EXISTING(sides, side_count, CAIRN_OF_STRUCT(Side))
    CAIRN_REF(first, Thinker)
    CAIRN_PROP(tick)
    CAIRN_PROP(dice)
CAIRN_END
