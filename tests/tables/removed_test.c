/* What a save has for a row that its table has lost is kept, and returns with the row. */
#include "tables/bestiary.h"

TestSuite(removed, .fini = end_hunt, .timeout = TEST_TIMEOUT);

typedef enum remembering {
    WITHOUT_BASELINE,
    WITH_BASELINE
} remembering;

static void start(const char *names, remembering mode) {
    start_hunt(names);
    if (mode == WITH_BASELINE)
        ASSERT_OK(cairn_set_baseline(context, HUNTER, &error));
}

static void hunt_a_wyrm(void) {
    const int wyrm = breed_at("wyrm");
    breeds[wyrm].limit = 0;
    breeds[wyrm].kills = 3;
    breeds[wyrm].trophy = malloc(sizeof(Trophy));
    breeds[wyrm].trophy->weight = 70;
    hunter.met = calloc(COUNT(breeds), sizeof *hunter.met);
    hunter.met[wyrm] = true;
    hunter.wounds[wyrm] = 4;
    hunter.sworn[0] = (uint16_t)(1U << wyrm);
}

static void assert_hunted_a_wyrm(void) {
    const int wyrm = breed_at("wyrm");
    cr_assert(breeds[wyrm].limit == 0 && breeds[wyrm].kills == 3);
    cr_assert(breeds[wyrm].trophy && breeds[wyrm].trophy->weight == 70);
    cr_assert(hunter.met[wyrm] && hunter.wounds[wyrm] == 4 && hunter.sworn[0] == 1U << wyrm);
}

static void play_without_the_mod(const char *names, remembering mode) {
    start(names, mode);
    ASSERT_OK(load(HUNTER, NULL));
    ASSERT_SAYS(report, "breeds no longer has \"wyrm\"");
    hunter.level++;
    save(HUNTER);
    cr_assert_str_empty(warnings);
}

static void turn_a_mod_off_and_on(remembering mode) {
    start("rat wyrm orc", mode);
    hunt_a_wyrm();
    breeds[breed_at("rat")].fears[0] = 0x02;
    save(HUNTER);
    play_without_the_mod("rat orc", mode);
    cr_assert(!hunter.met[1] && !hunter.wounds[1] && !hunter.sworn[0] && breeds[1].limit == 50);
    breeds[breed_at("orc")].kills = 8;
    save(HUNTER);
    play_without_the_mod("orc rat", mode);
    start("wyrm orc rat", mode);
    ASSERT_OK(load(HUNTER, NULL));
    assert_hunted_a_wyrm();
    cr_assert(hunter.level == 2 && breeds[breed_at("orc")].kills == 8);
    cr_assert(breeds[breed_at("rat")].limit == 50 && breeds[breed_at("rat")].fears[0] == 0x01);
}

Test(removed, a_row_returns_with_its_mod) {
    FOR_EACH_FORMAT {
        turn_a_mod_off_and_on(WITHOUT_BASELINE);
        turn_a_mod_off_and_on(WITH_BASELINE);
    }
}

Test(removed, so_do_the_rows_of_a_table_that_was_empty) {
    start("wyrm", WITH_BASELINE);
    hunt_a_wyrm();
    save(HUNTER);
    play_without_the_mod("", WITH_BASELINE);
    start("wyrm", WITH_BASELINE);
    ASSERT_OK(load(HUNTER, NULL));
    assert_hunted_a_wyrm();
}

Test(removed, a_kept_row_still_takes_what_play_had_not_changed_from_the_data) {
    start("rat wyrm", WITH_BASELINE);
    breeds[1].kills = 1;
    save(HUNTER);
    play_without_the_mod("rat", WITH_BASELINE);
    start_hunt("rat wyrm");
    breeds[1].limit = 20;
    ASSERT_OK(cairn_set_baseline(context, HUNTER, &error));
    ASSERT_OK(load(HUNTER, NULL));
    cr_assert(breeds[1].kills == 1 && breeds[1].limit == 20);
}

Test(removed, a_row_survives_the_adoption_of_a_baseline) {
    start("rat wyrm", WITHOUT_BASELINE);
    hunt_a_wyrm();
    save(HUNTER);
    play_without_the_mod("rat", WITH_BASELINE);
    start("rat wyrm", WITH_BASELINE);
    ASSERT_OK(load(HUNTER, NULL));
    assert_hunted_a_wyrm();
}

Test(removed, a_row_that_is_back_in_the_same_run_is_the_games) {
    start("rat wyrm", WITHOUT_BASELINE);
    breeds[1].kills = 3;
    save(HUNTER);
    breeds[1] = (Breed){0};
    ASSERT_OK(load(HUNTER, NULL));
    breeds[1] = (Breed){.name = "wyrm", .kills = 1};
    save(HUNTER);
    start("rat wyrm", WITHOUT_BASELINE);
    ASSERT_OK(load(HUNTER, NULL));
    cr_assert_eq(breeds[1].kills, 1);
}

Test(removed, a_named_root_that_is_built_anew_still_brings_the_rows_back) {
    start("rat wyrm", WITH_BASELINE);
    hunt_a_wyrm();
    save(HUNTER);
    start("rat", WITH_BASELINE);
    ASSERT_OK(load(HUNTER, NULL));
    Hunter copy = hunter;
    save(CAIRN_NAMED_IN_PLACE("hunter", Hunter, copy));
    start("rat wyrm", WITH_BASELINE);
    ASSERT_OK(load(HUNTER, NULL));
    assert_hunted_a_wyrm();
}
