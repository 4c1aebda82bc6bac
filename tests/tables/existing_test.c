/* Arrays that a map loader owns, with and without a baseline. */
#include "tables/patching.h"

PATCH_SUITE(existing);

typedef struct Lift {
    struct Room *room;
    int speed;
} Lift;

typedef struct Room {
    int light;
    const char *geometry;
    int16_t floor;
    struct Room *neighbour;
    Lift *lift;
} Room;

typedef struct Map {
    Room *rooms;
    int room_count;
    Room *current;
    uint8_t **heights;
    int width, height;
    int16_t switches[300];
} Map;

CAIRN_TYPE(Lift)
    CAIRN_REF(room, Room)
    CAIRN_PROP(speed)
CAIRN_END

CAIRN_TYPE(Room)
    CAIRN_PROP(light)
    CAIRN_SKIP(geometry)
    CAIRN_PROP(floor)
    CAIRN_WEAK(neighbour, Room)
    CAIRN_REF(lift, Lift)
CAIRN_END

CAIRN_TYPE(Map)
    CAIRN_EXISTING(rooms, room_count, CAIRN_OF_STRUCT(Room))
    CAIRN_WEAK(current, Room)
    CAIRN_FIELD(heights, CAIRN_OF_EXISTING(CAIRN_OF_ROWS(CAIRN_GRID_ROWS, CAIRN_MEMBER(width),
                                                         CAIRN_MEMBER(height), CAIRN_OF_VALUE)))
    CAIRN_FIELD(switches, CAIRN_OF_EXISTING(CAIRN_OF_ARRAY(CAIRN_OF_VALUE)))
CAIRN_END

static Room rooms[200];
static uint8_t cells[2][3];
static uint8_t *cell_rows[2] = {cells[1], cells[0]};
static Map map;

#define MAP CAIRN_IN_PLACE(Map, map)

static void load_map(int room_count) {
    map = (Map){rooms, room_count, rooms, cell_rows, 3, 2, {0}};
    for (int i = 0; i < room_count; i++)
        rooms[i] = (Room){100 + i, "walls", 8, &rooms[(i + 1) % room_count], NULL};
    memset(cells, 5, sizeof cells);
    for (size_t i = 0; i < COUNT(map.switches); i++)
        map.switches[i] = 1;
}

static void start_on_map(int room_count) {
    restart();
    load_map(room_count);
    ASSERT_OK(cairn_set_baseline(context, MAP, &error));
}

static Lift *new_lift(Room *room, int speed) {
    Lift *lift = malloc(sizeof *lift);
    *lift = (Lift){room, speed};
    return lift;
}

static void play(void) {
    rooms[3].light = 0;
    rooms[4].neighbour = NULL;
    map.current = &rooms[7];
    map.heights[1][2] = 9;
    map.switches[299] = 0;
}

static void play_otherwise(void) {
    rooms[3].light = 1;
    rooms[3].floor = 1;
    rooms[8].light = 1;
    rooms[9].neighbour = rooms;
    map.current = NULL;
    map.heights[0][0] = 1;
    map.switches[0] = 7;
}

static void assert_played(void) {
    cr_assert(map.rooms == rooms && map.heights == cell_rows && map.width == 3 && map.current == &rooms[7]);
    cr_assert(rooms[3].light == 0 && rooms[3].floor == 8 && rooms[8].light == 108);
    cr_assert(!rooms[4].neighbour && rooms[3].neighbour == &rooms[4] && rooms[9].neighbour == &rooms[10]);
    cr_assert(map.heights[1][2] == 9 && map.heights[0][0] == 5);
    cr_assert(map.switches[299] == 0 && map.switches[0] == 1);
    for (int i = 0; i < map.room_count; i++)
        cr_assert_str_eq(rooms[i].geometry, "walls");
}

Test(existing, an_array_keeps_its_address_and_its_skipped_members) {
    FOR_EACH_FORMAT {
        load_map(20);
        play();
        save(MAP);
        load_map(20);
        play_otherwise();
        ASSERT_OK(load(MAP, NULL));
        assert_played();
        cr_assert_str_empty(report);
    }
}

Test(existing, with_a_baseline_a_save_holds_what_changed_and_a_load_resets_the_rest) {
    FOR_EACH_FORMAT {
        start_on_map(200);
        play();
        save(MAP);
        cr_assert_not(file_says("108"));
        start_on_map(200);
        play_otherwise();
        ASSERT_OK(load(MAP, NULL));
        assert_played();
        cr_assert_str_empty(report);
    }
}

static bool refuse(void *user, cairn_error *refusal) {
    (void)user;
    assert_played();
    return cairn_refuse(refusal, "no");
}

Test(existing, a_load_that_fails_puts_every_row_back) {
    for (int with_baseline = 0; with_baseline < 2; with_baseline++) {
        Room before[COUNT(rooms)];
        load_map(20);
        if (with_baseline)
            start_on_map(20);
        play();
        save(MAP);
        load_map(20);
        play_otherwise();
        memcpy(before, rooms, sizeof rooms);
        ASSERT_FAILS(load(MAP, &(cairn_load_options){.validate = refuse}), CAIRN_ERROR_REFUSED, "no");
        cr_assert_arr_eq(before, rooms, sizeof rooms);
        cr_assert(map.heights[0][0] == 1 && map.heights[1][2] == 5 && map.switches[0] == 7);
    }
}

Test(existing, what_its_rows_own_is_freed_and_the_array_is_not) {
    start_on_map(20);
    play();
    rooms[2].lift = new_lift(&rooms[2], 4);
    save(MAP);
    rooms[5].lift = new_lift(&rooms[5], 1);
    ASSERT_OK(load(MAP, &(cairn_load_options){.free_old = true}));
    assert_played();
    cr_assert(rooms[2].lift->speed == 4 && rooms[2].lift->room == &rooms[2] && !rooms[5].lift);
    ASSERT_OK(cairn_free(context, MAP, &error));
    cr_assert(map.rooms == rooms && map.room_count == 20 && !rooms[2].lift && rooms[2].geometry);
    cr_assert(rooms[2].light == 102 && map.heights[1][2] == 9);
    ASSERT_OK(load(MAP, NULL));
    assert_played();
    ASSERT_OK(cairn_free(context, MAP, &error));
}

static void scribble(void *user) {
    (void)user;
    for (int i = 0; i < map.room_count; i++)
        rooms[i].light = -1;
}

Test(existing, what_dispose_does_to_the_old_rows_does_not_reach_the_new) {
    start_on_map(20);
    play();
    save(MAP);
    ASSERT_OK(load(MAP, &(cairn_load_options){.dispose = scribble}));
    assert_played();
}

Test(existing, a_baseline_never_points_at_an_object_that_play_could_free) {
    load_map(20);
    rooms[2].lift = new_lift(&rooms[2], 4);
    rooms[6].lift = new_lift(&rooms[6], 5);
    ASSERT_OK(cairn_set_baseline(context, MAP, &error));
    free(rooms[6].lift);
    rooms[6].lift = NULL;
    save(MAP);
    ASSERT_OK(load(MAP, &(cairn_load_options){.free_old = true}));
    cr_assert(rooms[2].lift->speed == 4 && !rooms[6].lift);
    ASSERT_OK(cairn_free(context, MAP, &error));
}

Test(existing, a_patch_to_the_map_shows_through_and_is_reported) {
    FOR_EACH_FORMAT {
        start_on_map(20);
        play();
        save(MAP);
        restart();
        load_map(20);
        rooms[3].light = rooms[11].light = 50;
        rooms[3].floor = 60;
        ASSERT_OK(cairn_set_baseline(context, MAP, &error));
        ASSERT_OK(load(MAP, NULL));
        cr_assert(rooms[3].light == 0 && rooms[3].floor == 60 && rooms[11].light == 50);
        cr_assert_str_eq(
            report,
            "the baseline of Map.rooms has changed since the save, and shows wherever play had not\n");
    }
}

Test(existing, the_error_says_when_the_length_has_changed) {
    const char *reason =
        "rooms: its length has changed: it was saved with 20 elements, and the game's has 21";
    load_map(20);
    save(MAP);
    load_map(21);
    ASSERT_FAILS(load(MAP, NULL), CAIRN_ERROR_RANGE, reason);
    start_on_map(20);
    save(MAP);
    start_on_map(21);
    ASSERT_FAILS(load(MAP, NULL), CAIRN_ERROR_RANGE, reason);
    start_on_map(20);
    map.width = 2;
    ASSERT_OK(cairn_set_baseline(context, MAP, &error));
    ASSERT_FAILS(load(MAP, NULL), CAIRN_ERROR_RANGE, "saved with 3x2 elements, and the game's has 2x2");
}

Test(existing, a_save_against_a_baseline_needs_one) {
    start_on_map(20);
    save(MAP);
    ASSERT_OK(cairn_forget_baseline(context, MAP, &error));
    ASSERT_FAILS(load(MAP, NULL), CAIRN_ERROR_NOT_FOUND, "call cairn_set_baseline");
    save(MAP);
    restart();
    ASSERT_OK(load(MAP, NULL));
}

Test(existing, an_array_that_has_replaced_the_remembered_one_is_saved_whole) {
    start_on_map(20);
    load_map(30);
    play();
    save(MAP);
    start_on_map(30);
    play_otherwise();
    ASSERT_OK(load(MAP, NULL));
    assert_played();
}

Test(existing, its_struct_must_be_loaded_in_place) {
    Map *made = NULL;
    load_map(20);
    save(MAP);
    ASSERT_FAILS(load(CAIRN_ROOT(Map, made), NULL), CAIRN_ERROR_ARGUMENT,
                 "must be loaded in place or be bound");
    const cairn_binding binding = {"map", CAIRN_TYPE_OF(Map), &map};
    ASSERT_OK(load(CAIRN_ROOT(Map, made), &(cairn_load_options){.bindings = &binding, .binding_count = 1}));
    cr_assert_eq(made, &map);
}

typedef Map OwningMap;

CAIRN_TYPE(OwningMap, .name = "Map")
    CAIRN_LIST(rooms, room_count, CAIRN_OF_STRUCT(Room))
    CAIRN_WEAK(current, Room)
    CAIRN_FIELD(heights,
                CAIRN_OF_ROWS(CAIRN_GRID_ROWS, CAIRN_MEMBER(width), CAIRN_MEMBER(height), CAIRN_OF_VALUE))
    CAIRN_ARRAY(switches, CAIRN_OF_VALUE)
CAIRN_END

Test(existing, saves_from_before_the_arrays_were_described_so_still_load) {
    load_map(20);
    play();
    save(CAIRN_IN_PLACE(OwningMap, map));
    start_on_map(20);
    play_otherwise();
    ASSERT_OK(load(MAP, NULL));
    assert_played();
}

typedef Map BareMap;

CAIRN_TYPE(BareMap, .name = "Map")
CAIRN_END

Test(existing, an_array_that_the_file_lacks_returns_to_its_baseline) {
    save(CAIRN_IN_PLACE(BareMap, map));
    start_on_map(20);
    play_otherwise();
    ASSERT_OK(load(MAP, NULL));
    cr_assert(rooms[3].light == 103 && rooms[9].neighbour == &rooms[10] && map.switches[0] == 1);
}

Test(existing, the_audit_counts_its_pointer_and_its_length) {
    ASSERT_OK(cairn_audit(context, CAIRN_TYPE_OF(Map), NULL, NULL, &error));
}

typedef Map CountedMap;

CAIRN_TYPE(CountedMap)
    CAIRN_PROP(room_count)
    CAIRN_EXISTING(rooms, room_count, CAIRN_OF_STRUCT(Room))
CAIRN_END

Test(existing, its_length_cannot_be_a_property) {
    ASSERT_FAILS(cairn_register(context, CAIRN_TYPE_OF(CountedMap), &error), CAIRN_ERROR_DESCRIPTION,
                 "CountedMap.rooms: a load never changes the length");
}

typedef struct Frame {
    int sprite;
} Frame;

static const Frame frames[5] = {{1}, {2}, {3}, {4}, {5}};
static size_t frame_count = 4;
CAIRN_NAMELESS_TABLE(frames, Frame, frames, frame_count)

typedef struct Puppet {
    const Frame *frame, *idle, *none;
} Puppet;

CAIRN_TYPE(Puppet)
    CAIRN_KEY(frame, frames)
    CAIRN_KEY(idle, frames)
    CAIRN_KEY(none, frames)
CAIRN_END

Test(existing, a_pointer_into_a_constant_table_with_no_names_needs_no_codec) {
    FOR_EACH_FORMAT {
        Puppet puppet = {&frames[3], frames, NULL};
        frame_count = 4;
        save(CAIRN_IN_PLACE(Puppet, puppet));
        puppet = (Puppet){NULL, NULL, frames};
        ASSERT_OK(load(CAIRN_IN_PLACE(Puppet, puppet), NULL));
        cr_assert(puppet.frame == &frames[3] && puppet.idle == frames && !puppet.none);
        cr_assert_str_empty(warnings);
        frame_count = 5;
        ASSERT_OK(load(CAIRN_IN_PLACE(Puppet, puppet), NULL));
        ASSERT_SAYS(report, "frames had 4 rows and has 5");
        ASSERT_SAYS(warnings, "goes by position, which is wrong if any has moved");
        frame_count = 3;
        ASSERT_FAILS(load(CAIRN_IN_PLACE(Puppet, puppet), NULL), CAIRN_ERROR_UNKNOWN, "\"3\" in frames");
    }
}
