/* Paths into what a table indexes, in the running game. */
#include "tables/bestiary.h"

static void start(void) {
    start_hunt("rat bat orc a b c d e f wyrm");
    hunter.met = calloc(COUNT(breeds), sizeof *hunter.met);
    ASSERT_OK(cairn_set_baseline(context, HUNTER, &error));
}

TestSuite(console, .init = start, .fini = end_hunt, .timeout = TEST_TIMEOUT);

static void assert_answer(const char *line, const char *expected) {
    cairn_buffer answer;
    ASSERT_OK(cairn_command(context, HUNTER, line, &answer, &error));
    cr_assert_str_eq((const char *)answer.data, expected);
    cairn_buffer_free(&answer);
}

static void set(const char *path, const char *value) {
    ASSERT_OK(cairn_set(context, HUNTER, path, value, &error));
}

Test(console, an_index_is_shown_and_set_by_key) {
    assert_answer("get hunter.quarry", "\"#-1\"\n");
    set("hunter.quarry", "ORC");
    cr_assert(hunter.quarry == 2 && hunter.level == 0);
    assert_answer("get hunter.quarry", "orc\n");
    ASSERT_FAILS(cairn_set(context, HUNTER, "hunter.quarry", "ork", &error), CAIRN_ERROR_UNKNOWN, "orc");
    set("hunter.quarry", "null");
    cr_assert_eq(hunter.quarry, -1);
}

Test(console, elements_and_bits_go_by_key) {
    set("hunter.met[orc]", "true");
    set("hunter.wounds[wyrm]", "6");
    set("hunter.sworn[wyrm]", "true");
    set("hunter.sworn[bat]", "true");
    cr_assert(hunter.met[2] && hunter.wounds[9] == 6 && hunter.sworn[0] == 0x202);
    assert_answer("get hunter.sworn", "{[bat]=true, [wyrm]=true}\n");
    assert_answer("get hunter.sworn[rat]", "false\n");
}

Test(console, rows_are_compared_with_their_baseline_and_reset_to_it) {
    breeds[2].limit = 0;
    doors[1].lock = 3;
    assert_answer("changed hunter.lore", "hunter.lore[orc].limit=0\n");
    assert_answer("changed hunter.doors", "hunter.doors[1].lock=3\n");
    assert_answer("reset hunter.lore[orc].limit", "");
    assert_answer("reset hunter.doors", "");
    cr_assert(breeds[2].limit == 50 && doors[1].lock == 9);
}

typedef struct Pointing {
    Door gates[12];
    Door *last;
} Pointing;

CAIRN_TYPE(Pointing)
    CAIRN_ARRAY_BY(gates, breeds, CAIRN_OF_STRUCT(Door))
    CAIRN_WEAK(last, Door)
CAIRN_END

Test(console, a_pointer_to_an_element_follows_its_row) {
    Pointing it = {.gates[2].lock = 4, .last = &it.gates[2]};
    save(CAIRN_IN_PLACE(Pointing, it));
    start_hunt("orc rat");
    ASSERT_OK(load(CAIRN_IN_PLACE(Pointing, it), NULL));
    cr_assert(it.last == &it.gates[0] && it.last->lock == 4);
}
