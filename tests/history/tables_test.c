/* Digests and frames of tables, existing arrays and their baselines. */
#include "history/army.h"

typedef struct Breed {
    const char *name;
    int32_t seen;
} Breed;

typedef struct Room {
    int32_t light;
    void *geometry;
    const Breed *keeper;
    Unit *guard;
} Room;

typedef struct Door {
    int16_t key;
    Room *room;
} Door;

enum {
    ROOMS = 101,
    WIDTH = 70,
    HEIGHT = 9
};

typedef struct Map {
    Room *rooms;
    Door *doors;
    int room_count, door_count;
    uint8_t **heights;
    int width, height;
    Room *current;
    int8_t quarry;
    int32_t kills[4];
    uint8_t tamed[1];
} Map;

static Breed species[3];
static Room rooms[ROOMS];
static Door doors[5];
static uint8_t heights[HEIGHT][WIDTH];
static uint8_t *height_rows[HEIGHT];
static Map map;
static cairn_context *context;

CAIRN_TABLE(species, Breed, species, COUNT(species), name)

CAIRN_TYPE(Breed)
    CAIRN_SKIP(name)
    CAIRN_PROP(seen)
CAIRN_END

CAIRN_TYPE(Room)
    CAIRN_PROP(light)
    CAIRN_SKIP(geometry)
    CAIRN_KEY(keeper, species)
    CAIRN_REF(guard, Unit)
CAIRN_END

CAIRN_TYPE(Door)
    CAIRN_PROP(key)
    CAIRN_WEAK(room, Room)
CAIRN_END

CAIRN_TYPE(Map)
    CAIRN_EXISTING(rooms, room_count, CAIRN_OF_STRUCT(Room))
    CAIRN_EXISTING(doors, door_count, CAIRN_OF_STRUCT(Door))
    CAIRN_FIELD(heights, CAIRN_OF_EXISTING(CAIRN_OF_ROWS(CAIRN_GRID_ROWS, CAIRN_MEMBER(width),
                                                         CAIRN_MEMBER(height), CAIRN_OF_VALUE)))
    CAIRN_WEAK(current, Room)
    CAIRN_INDEX(quarry, species)
    CAIRN_ARRAY_BY(kills, species, CAIRN_OF_VALUE)
    CAIRN_BITSET_BY(tamed, species, 0)
    CAIRN_TABLE_STATE(lore, species, Breed)
CAIRN_END

#define MAP CAIRN_IN_PLACE(Map, map)

static void load_map(void) {
    memcpy(species, (Breed[]){{"rat", 0}, {"bat", 0}, {"cat", 0}}, sizeof species);
    map = (Map){rooms, doors, ROOMS, COUNT(doors), height_rows, WIDTH, HEIGHT, rooms, 0, {0}, {0}};
    for (int i = 0; i < ROOMS; i++)
        rooms[i] = (Room){i, &rooms[i], &species[i % 3], NULL};
    for (size_t i = 0; i < COUNT(doors); i++)
        doors[i] = (Door){0, &rooms[i]};
    for (int y = 0; y < HEIGHT; y++)
        height_rows[y] = memset(heights[HEIGHT - 1 - y], y, WIDTH);
}

static void start(void) {
    context = cairn_context_create(NULL);
    load_map();
}

static void end(void) {
    cairn_context_destroy(context);
}

TestSuite(history_tables, .init = start, .fini = end, .timeout = TEST_TIMEOUT);

static uint64_t digest_in_new_context(void) {
    cairn_context *fresh = cairn_context_create(NULL);
    const uint64_t digest = digest_of(fresh, MAP);
    cairn_context_destroy(fresh);
    return digest;
}

enum {
    KINDS_OF_CHANGE = 10
};

static void change_map(uint64_t *dice, int kind) {
    const size_t any = (size_t)(next_random(dice) >> 40);
    Room *room = &rooms[any % ROOMS];
    Door *door = &doors[any % COUNT(doors)];
    switch (kind) {
    case 0:
        room->light++;
        break;
    case 1:
        room->keeper = &species[(room->keeper - species + 1) % 3];
        break;
    case 2:
        room->guard = room->guard ? room->guard : calloc(1, sizeof(Unit));
        room->guard->hp++;
        break;
    case 3:
        door->room++;
        break;
    case 4:
        heights[any % HEIGHT][any % WIDTH]++;
        break;
    case 5:
        map.current++;
        break;
    case 6:
        map.quarry++;
        break;
    case 7:
        map.kills[any % 4]++;
        break;
    case 8:
        map.tamed[0]++;
        break;
    default:
        species[any % 3].seen++;
    }
}

static void free_guards(void) {
    for (int i = 0; i < ROOMS; i++) {
        free(rooms[i].guard);
        rooms[i].guard = NULL;
    }
}

Test(history_tables, the_digest_sees_every_change_and_owes_nothing_to_a_baseline) {
    uint64_t dice = 1;
    uint64_t last = digest_of(context, MAP);
    for (int step = 0; step < 200; step++) {
        if (step % 70 == 0)
            ASSERT_OK(cairn_set_baseline(context, MAP, &error));
        cr_assert_eq(digest_of(context, MAP), last);
        change_map(&dice, step % KINDS_OF_CHANGE);
        cr_assert_neq(digest_of(context, MAP), last, "step %d", step);
        last = digest_of(context, MAP);
        cr_assert_eq(digest_in_new_context(), last, "step %d", step);
    }
    free_guards();
}

Test(history_tables, the_digest_goes_by_keys_and_not_by_the_order_of_rows) {
    uint64_t dice = 2;
    cairn_buffer saved;
    for (int step = 0; step < 2 * KINDS_OF_CHANGE; step++)
        change_map(&dice, step % KINDS_OF_CHANGE);
    const uint64_t played = digest_of(context, MAP);
    ASSERT_OK(cairn_save_memory(context, &saved, MAP, NULL, &error));
    free_guards();
    load_map();
    species[0].name = "cat";
    species[2].name = "rat";
    ASSERT_OK(cairn_load_memory(context, saved.data, saved.size, MAP, NULL, &error));
    cr_assert_eq(digest_of(context, MAP), played);
    cairn_buffer_free(&saved);
    free_guards();
}

Test(history_tables, frames_come_back_against_their_baseline_and_against_no_other) {
    uint64_t dice = 3, digests[80];
    cairn_history *history = cairn_history_create(context, MAP, NULL, &error);
    ASSERT_OK(history && cairn_set_baseline(context, MAP, &error));
    for (size_t frame = 0; frame < COUNT(digests); frame++) {
        change_map(&dice, (int)frame % KINDS_OF_CHANGE);
        ASSERT_OK(cairn_history_push(history, frame, &error));
        digests[frame] = digest_of(context, MAP);
    }
    for (size_t i = 0; i < COUNT(digests); i++) {
        const size_t frame = i * 33 % COUNT(digests);
        ASSERT_OK(cairn_history_restore(history, frame, FREE_OLD, &error));
        cr_assert_eq(digest_of(context, MAP), digests[frame]);
    }
    ASSERT_OK(cairn_set_baseline(context, MAP, &error));
    ASSERT_FAILS(cairn_history_restore(history, 3, FREE_OLD, &error), CAIRN_ERROR_CONFLICT,
                 "another baseline");
    free_guards();
    load_map();
    ASSERT_OK(cairn_set_baseline(context, MAP, &error) &&
              cairn_history_restore(history, 3, FREE_OLD, &error));
    cr_assert_eq(digest_of(context, MAP), digests[3]);
    free_guards();
    cairn_history_destroy(history);
}
