/* JSON as games really write it. */
#include "game.h"

#include <math.h>
#include <stb_ds.h>
#include <stdio.h>

TestSuite(dialect, .init = start_game, .fini = end_game, .timeout = TEST_TIMEOUT);

#define PLAYER CAIRN_ROOT(Player, player)

static bool load_bytes(const char *bytes, size_t size) {
    return cairn_load_memory(context, bytes, size, PLAYER, &(cairn_load_options){.free_old = true}, &error);
}

#define LOAD_LITERAL(text) load_bytes(text, sizeof(text) - 1)

Test(dialect, comments_and_a_version_line_are_passed_over) {
    static const char *const files[] = {
        "# version 33\n{'gold': 5}", "\xEF\xBB\xBFversion: 3\r\n\r\n{'gold': 5}\r\n", "12\n{'gold': 5}",
        "// a {\n/* b\n [ */ v1.2\n{'gold': 5}\n// 'end", "{ // it's 1\n'gold' /* : */ : 5# five\n}"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        ASSERT_OK(load_json(files[i], PLAYER));
        cr_assert_eq(player->gold, 5, "%s", files[i]);
    }
    ASSERT_OK(load_json("{'name': '// # /* inf'}", PLAYER));
    cr_assert_str_eq(player->name, "// # /* inf");
    ASSERT_FAILS(load_json("# version 3\n/* a\nb */\n{'gold': }", PLAYER), CAIRN_ERROR_SYNTAX,
                 "save.json:4:10");
    ASSERT_FAILS(load_json("{'gold': 5} /* open", PLAYER), CAIRN_ERROR_SYNTAX, "a comment is not closed");
    ASSERT_FAILS(load_json("1,\n{'gold': 5}", PLAYER), CAIRN_ERROR_SYNTAX, "broken JSON");
}

Test(dialect, a_nul_may_close_the_text_but_not_interrupt_it) {
    ASSERT_OK(LOAD_LITERAL("{\"gold\": 5}\0"));
    ASSERT_OK(LOAD_LITERAL("{\"gold\": 6}\n\0\0\n"));
    cr_assert_eq(player->gold, 6);
    ASSERT_FAILS(LOAD_LITERAL("{\"gold\": 7}\0 8}"), CAIRN_ERROR_SYNTAX, "there is a NUL before its end");
    ASSERT_FAILS(LOAD_LITERAL("{\"gold\": 7\0\0\0"), CAIRN_ERROR_SYNTAX, "may be cut short");
}

Test(dialect, another_encoding_is_named) {
    ASSERT_FAILS(LOAD_LITERAL("{\0}\0"), CAIRN_ERROR_SYNTAX, "the file is UTF-16");
    ASSERT_FAILS(LOAD_LITERAL("\0{\0}"), CAIRN_ERROR_SYNTAX, "the file is UTF-16");
    ASSERT_FAILS(LOAD_LITERAL("\xFF\xFE{\0}\0"), CAIRN_ERROR_SYNTAX, "the file is UTF-16");
    ASSERT_FAILS(LOAD_LITERAL("{\0\0\0}\0\0\0"), CAIRN_ERROR_SYNTAX, "the file is UTF-32");
    ASSERT_FAILS(LOAD_LITERAL("{\n\"name\": \"Zo\xEB\"}"), CAIRN_ERROR_SYNTAX, "the file is not UTF-8");
    cr_assert_eq(error.line, 2);
}

static void check_spellings(const char *const *spellings, double expected) {
    for (; *spellings; spellings++) {
        char text[128];
        (void)snprintf(text, sizeof text, "{'score':%s,'speed':%s,'notes':%s}", *spellings, *spellings,
                       *spellings);
        ASSERT_OK(load_json(text, PLAYER));
        const double read[] = {player->score, (double)player->speed, player->notes.as.real};
        for (size_t i = 0; i < 3; i++)
            cr_assert(isnan(expected) ? isnan(read[i]) : read[i] == expected, "%s", text);
    }
}

Test(dialect, infinity_and_nan_load_in_every_spelling) {
    check_spellings((const char *[]){"inf", "INF", "Infinity", "1e99999", "1e999", "1.#INF00", NULL},
                    HUGE_VAL);
    check_spellings((const char *[]){"-inf", "-Infinity", "-1e99999", "inf_neg", "-1.#INF", NULL}, -HUGE_VAL);
    check_spellings((const char *[]){"nan", "NaN", "-nan", "-nan(ind)", "1.#QNAN0", "-1.#IND", NULL},
                    (double)NAN);
    cr_assert_eq(warning.code, CAIRN_OK);
    ASSERT_OK(load_json("{'score': 1999, 'speed': 0.999}", PLAYER));
    cr_assert(player->score == 1999 && player->speed == 0.999F);
    ASSERT_FAILS(load_json("{'gold': inf}", PLAYER), CAIRN_ERROR_RANGE, "inf does not fit");
    ASSERT_FAILS(load_json("{'score': 2.5e999}", PLAYER), CAIRN_ERROR_RANGE, "does not fit");
    ASSERT_FAILS(load_json("{'score': info}", PLAYER), CAIRN_ERROR_SYNTAX, "invalid token");
}

Test(dialect, null_in_a_float_is_nan_with_a_warning) {
    ASSERT_OK(load_json("{'score': null}", PLAYER));
    cr_assert(isnan(player->score) && strstr(warning.message, "read as NaN"));
}

Test(dialect, an_empty_array_is_an_empty_struct) {
    ASSERT_OK(load_json("{'pos': [], 'bag': [[]], 'level': {'tiles': [[[], {'light': 2}]]}}", PLAYER));
    cr_assert(player->pos.y == 2 && player->bag[0]->weight == 1 && player->level->tiles[1].light == 2);
    ASSERT_OK(load_json("[]", PLAYER));
    cr_assert_eq(player->hp, 10);
}

typedef struct Room {
    int across, along;
    int *described, *constant;
    uint8_t fixed[2][3];
    int (*pairs)[2];
    int *list;
    size_t list_count;
} Room;

CAIRN_TYPE(Room)
    CAIRN_PROP(across, .was = "nx")
    CAIRN_PROP(along)
    CAIRN_GRID(described, across, along, CAIRN_OF_VALUE)
    CAIRN_FIELD(constant, CAIRN_OF_GRID(CAIRN_CONSTANT(2), CAIRN_CONSTANT(3), CAIRN_OF_VALUE))
    CAIRN_TILES(fixed, CAIRN_OF_VALUE)
    CAIRN_GRID(pairs, across, along, CAIRN_OF_ARRAY(CAIRN_OF_VALUE))
    CAIRN_LIST(list, list_count, CAIRN_OF_VALUE)
CAIRN_END

Test(dialect, a_flat_array_is_a_grid) {
    Room *room = NULL;
    ASSERT_OK(load_json("{'described': [1, 2], 'nx': 1, 'Along': 2, 'constant': [1, 2, 3, 4, 5, 6],"
                        " 'fixed': [1, 2, 3, 4, 5, 6], 'pairs': [[1, 2], [3, 4]], 'list': [[1, 2], [3, 4]]}",
                        CAIRN_ROOT(Room, room)));
    cr_assert(room->across == 1 && room->along == 2 && room->described[1] == 2 && room->constant[5] == 6);
    cr_assert(room->fixed[1][0] == 4 && room->pairs[1][0] == 3 && room->list_count == 4 &&
              room->list[2] == 3);
    ASSERT_FAILS(load_json("{'across': 2, 'along': 2, 'described': [1, 2, 3]}", CAIRN_ROOT(Room, room)),
                 CAIRN_ERROR_RANGE, "described: 3 cells do not make a grid of 2 by 2");
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Room, room), &error));
}

Test(dialect, a_flat_array_finds_a_width_that_the_game_does_not_describe) {
    ASSERT_OK(load_json("{'level': {'__cWid': 1, 'tiles': [{}, {'light': 3}]}}", PLAYER));
    cr_assert(player->level->width == 1 && player->level->height == 2 && player->level->tiles[1].light == 3);
    ASSERT_FAILS(load_json("{'level': {'tiles': [{}, {}]}}", PLAYER), CAIRN_ERROR_TYPE,
                 "a width or a height");
}

typedef struct Plot {
    uint8_t crop;
    Point corner;
    int16_t water;
} Plot;

typedef struct Farm {
    Plot plots[1][2];
} Farm;

CAIRN_TYPE(Plot, .defaults = &(const Plot){1, {2, 3}, -4})
    CAIRN_PROP(crop)
    CAIRN_STRUCT(corner, Point)
    CAIRN_PROP(water, .was = "wet")
CAIRN_END

CAIRN_TYPE(Farm)
    CAIRN_TILES(plots, CAIRN_OF_STRUCT(Plot))
CAIRN_END

Test(dialect, what_one_cell_leaves_out_takes_its_default_although_another_has_it) {
    Farm farm = {0};
    ASSERT_OK(
        load_json("{'plots': [{'wet': 0, 'corner': {'y': 9}, 'new': 1}, []]}", CAIRN_IN_PLACE(Farm, farm)));
    const Plot *given = &farm.plots[0][0];
    const Plot *blank = &farm.plots[0][1];
    cr_assert(given->crop == 1 && given->corner.x == 2 && given->corner.y == 9 && given->water == 0);
    cr_assert(blank->crop == 1 && blank->corner.x == 2 && blank->corner.y == 3 && blank->water == -4);
}

enum {
    IRON,
    GOLD
};

typedef struct Ledger {
    bool open, shut;
    int stock[2];
    struct {
        int64_t key;
        int value;
    } * by_number;
    struct {
        double key;
        int value;
    } * by_real;
    struct {
        bool key;
        int value;
    } * by_truth;
    struct {
        int key;
        int value;
    } * by_metal;
} Ledger;

CAIRN_ENUM_TYPE(Metal)
    CAIRN_NAME(IRON)
    CAIRN_NAME(GOLD)
CAIRN_END

CAIRN_TYPE(Ledger)
    CAIRN_PROP(open)
    CAIRN_PROP(shut)
    CAIRN_ENUM_ARRAY(stock, Metal, CAIRN_OF_VALUE)
    CAIRN_STB_MAP(by_number, CAIRN_OF_VALUE, CAIRN_OF_VALUE)
    CAIRN_STB_MAP(by_real, CAIRN_OF_VALUE, CAIRN_OF_VALUE)
    CAIRN_STB_MAP(by_truth, CAIRN_OF_VALUE, CAIRN_OF_VALUE)
    CAIRN_STB_MAP(by_metal, CAIRN_OF_ENUM(Metal), CAIRN_OF_VALUE)
CAIRN_END

Test(dialect, values_convert_as_in_any_load) {
    Ledger *ledger = NULL;
    ASSERT_OK(load_json("{'gold': true, 'speed': false, 'status': 'Asleep|hasted', 'stats': null}", PLAYER));
    cr_assert(player->gold == 1 && player->speed == 0 && player->status == (ASLEEP | HASTED));
    ASSERT_OK(load_json("{'open': 1, 'shut': 0.0, 'stock': [4, 5]}", CAIRN_ROOT(Ledger, ledger)));
    cr_assert(ledger->open && !ledger->shut && ledger->stock[GOLD] == 5);
    ASSERT_FAILS(load_json("{'open': 2}", CAIRN_ROOT(Ledger, ledger)), CAIRN_ERROR_RANGE,
                 "not fit in a bool");
    ASSERT_FAILS(load_json("{'open': 'true'}", CAIRN_ROOT(Ledger, ledger)), CAIRN_ERROR_TYPE,
                 "true or false");
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Ledger, ledger), &error));
}

Test(dialect, an_objects_keys_may_be_any_scalar) {
    Ledger *ledger = NULL;
    ASSERT_OK(
        load_json("{'by_number': {'-7': 1, '3.0': 2}, 'by_real': {'0.5': 3}, 'by_truth': {'True': 4, '0': 5},"
                  " 'by_metal': {'gold': 6, '0': 7}}",
                  CAIRN_ROOT(Ledger, ledger)));
    cr_assert(ledger->by_number[0].key == -7 && ledger->by_number[1].key == 3 &&
              ledger->by_real[0].key == 0.5);
    cr_assert(ledger->by_truth[0].key && !ledger->by_truth[1].key && ledger->by_truth[1].value == 5);
    cr_assert(hmlen(ledger->by_metal) == 2 && ledger->by_metal[0].key == GOLD &&
              ledger->by_metal[1].key == IRON);
    ASSERT_FAILS(load_json("{'by_number': {'axe': 1}}", CAIRN_ROOT(Ledger, ledger)), CAIRN_ERROR_TYPE,
                 "expected a whole number, found the string \"axe\"");
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Ledger, ledger), &error));
}
