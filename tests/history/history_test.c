#include "history/army.h"

static Peer peer;
static cairn_history *history;

static void start(void) {
    start_peer(&peer, 200, NULL);
    history = history_of(&peer, (cairn_history_options){0});
}

static void end(void) {
    cairn_history_destroy(history);
    end_peer(&peer);
}

TestSuite(history, .init = start, .fini = end, .timeout = TEST_TIMEOUT);

static void use_budgets(cairn_history_options budgets) {
    cairn_history_destroy(history);
    history = history_of(&peer, budgets);
}

static uint64_t digests[300];

static void play_frames(uint64_t first, uint64_t last) {
    for (uint64_t frame = first; frame <= last; frame++) {
        play_turn(&peer);
        ASSERT_OK(cairn_history_push(history, frame, &error));
        digests[frame] = digest_of(peer.context, ARMY(&peer));
    }
}

static void go_to(uint64_t frame) {
    ASSERT_OK(cairn_history_restore(history, frame, FREE_OLD, &error));
    cr_assert_eq(digest_of(peer.context, ARMY(&peer)), digests[frame]);
    cr_assert_eq(cairn_history_get_info(history).current, frame);
}

Test(history, any_frame_comes_back_and_later_ones_stay_for_redo) {
    play_frames(0, 150);
    for (uint64_t i = 0; i <= 150; i++)
        go_to(i * 37 % 151);
    cr_assert_eq(cairn_history_get_info(history).frame_count, 151);
}

Test(history, pushing_an_earlier_frame_drops_those_from_it_on) {
    play_frames(0, 20);
    go_to(9);
    enlist(&peer);
    play_frames(10, 10);
    ASSERT_FAILS(cairn_history_restore(history, 11, NULL, &error), CAIRN_ERROR_NOT_FOUND, "frames 0 to 10");
    go_to(9);
    go_to(10);
}

Test(history, a_frame_that_is_gone_is_an_error_with_the_range) {
    ASSERT_FAILS(cairn_history_restore(history, 0, NULL, &error), CAIRN_ERROR_NOT_FOUND, "which is empty");
    use_budgets((cairn_history_options){.max_frames = 10});
    play_frames(1, 100);
    ASSERT_FAILS(cairn_history_restore(history, 90, NULL, &error), CAIRN_ERROR_NOT_FOUND,
                 "frame 90 is not in the history, which holds frames 91 to 100");
    go_to(91);
    play_frames(110, 110);
    ASSERT_FAILS(cairn_history_image(history, 105, &error), CAIRN_ERROR_NOT_FOUND,
                 "none between 100 and 110");
}

Test(history, frames_are_stored_as_differences) {
#ifndef CAIRN_WITH_ZSTD
    cr_skip_test("this build stores whole frames");
#endif
    play_frames(0, 199);
    cairn_buffer one = whole_state(&peer);
    cr_assert_lt(cairn_history_bytes(history), 200 * one.size / 6);
    cairn_buffer_free(&one);
}

Test(history, a_frame_larger_than_the_budget_is_refused_and_nothing_is_dropped) {
    while (peer.army.count > 3)
        discharge(&peer, 0);
    use_budgets((cairn_history_options){.max_bytes = 1500});
    play_frames(0, 1);
    while (peer.army.count < MOST_UNITS)
        enlist(&peer);
    ASSERT_FAILS(cairn_history_push(history, 1, &error), CAIRN_ERROR_LIMIT, "max_bytes is 1500");
    go_to(0);
    go_to(1);
}

static void free_by_hand(void *user) {
    (void)user;
    for (int i = 0; i < peer.army.count; i++)
        free(peer.army.units[i]);
}

static void name_recruits(char names[3][CAIRN_NAME_SIZE], Unit *recruits) {
    for (int i = 0; i < 3; i++)
        ASSERT_OK(cairn_get_name(peer.context, CAIRN_TYPE_OF(Unit), &recruits[i], names[i], &error));
}

Test(history, a_move_that_is_played_again_gives_the_same_names) {
    play_frames(0, 5);
    play_frames(6, 40);
    cairn_buffer first = whole_state(&peer);
    ASSERT_OK(cairn_history_restore(history, 5, &(cairn_load_options){.dispose = free_by_hand}, &error));
    play_frames(6, 40);
    cairn_buffer second = whole_state(&peer);
    cr_assert(same_bytes(first, second));
    cairn_buffer_free(&first);
    cairn_buffer_free(&second);
}

Test(history, a_serial_from_the_undone_future_does_not_stick_to_its_address) {
    Unit memory[4] = {{0}};
    char first[3][CAIRN_NAME_SIZE], second[3][CAIRN_NAME_SIZE];
    play_frames(0, 0);
    name_recruits(first, memory + 1);
    go_to(0);
    name_recruits(second, memory);
    for (int i = 0; i < 3; i++)
        cr_assert_str_eq(first[i], second[i]);
}

Test(history, the_old_state_is_forgotten_even_if_the_game_frees_it_later) {
    char name[CAIRN_NAME_SIZE], reused[CAIRN_NAME_SIZE];
    play_frames(0, 0);
    const Army old = peer.army;
    ASSERT_OK(cairn_history_restore(history, 0, NULL, &error));
    ASSERT_OK(cairn_get_name(peer.context, CAIRN_TYPE_OF(Unit), peer.army.units[0], name, &error));
    ASSERT_OK(cairn_get_name(peer.context, CAIRN_TYPE_OF(Unit), old.units[0], reused, &error));
    cr_assert_str_neq(reused, name);
    for (int i = 0; i < old.count; i++)
        free(old.units[i]);
}

static bool refuse(void *user, cairn_error *refusal) {
    *(bool *)user = cairn_image_has(peer.packages, "cellar");
    return cairn_refuse(refusal, "not now");
}

static void put_away(const char *package, int32_t hp) {
    static Army level;
    static Unit guards[MOST_UNITS];
    uint64_t dice = 1;
    for (level.count = 0; level.count < MOST_UNITS; level.count++) {
        guards[level.count] = (Unit){.hp = hp, .x = (int32_t)next_random(&dice)};
        level.units[level.count] = &guards[level.count];
    }
    ASSERT_OK(cairn_capture(peer.context, peer.packages, CAIRN_IN_PLACE(Army, level),
                            &(cairn_save_options){.package = package}, &error));
}

Test(history, a_refused_restore_leaves_the_state_the_packages_and_the_serials) {
    put_away("cellar", 1);
    play_frames(0, 0);
    cairn_image_remove(peer.packages, "cellar");
    put_away("attic", 2);
    play_frames(1, 30);
    cairn_buffer before = whole_state(&peer);
    bool saw_cellar = false;
    ASSERT_FAILS(cairn_history_restore(
                     history, 0, &(cairn_load_options){.validate = refuse, .user = &saw_cellar}, &error),
                 CAIRN_ERROR_REFUSED, "not now");
    cairn_buffer after = whole_state(&peer);
    cr_assert(saw_cellar && same_bytes(before, after));
    cr_assert_eq(cairn_history_get_info(history).current, 30);
    cairn_buffer_free(&before);
    cairn_buffer_free(&after);
}

Test(history, frames_share_the_packages_that_have_not_changed) {
    cairn_buffer numbered = whole_state(&peer); /* each package records the highest serial so far */
    cairn_buffer_free(&numbered);
    put_away("cellar", 1);
    put_away("attic", 1);
    ASSERT_OK(cairn_history_push(history, 0, &error));
    const size_t first = cairn_history_bytes(history);
    ASSERT_OK(cairn_history_push(history, 1, &error));
    const size_t frame = cairn_history_bytes(history) - first;
    cr_assert_lt(frame, first / 3);
    put_away("attic", 1);
    ASSERT_OK(cairn_history_push(history, 2, &error));
    cr_assert_lt(cairn_history_bytes(history), first + 2 * frame + 400);
    put_away("attic", 2);
    ASSERT_OK(cairn_history_push(history, 3, &error));
    cr_assert_gt(cairn_history_bytes(history), first + 3 * frame + 1600);

    cairn_buffer hp;
    cairn_image_remove(peer.packages, "cellar");
    ASSERT_OK(cairn_history_restore(history, 1, FREE_OLD, &error));
    cr_assert(cairn_image_has(peer.packages, "cellar"));
    ASSERT_OK(cairn_image_get(peer.packages, "attic:level.units[7].hp", &hp, NULL, &error));
    cr_assert_str_eq((const char *)hp.data, "1");
    cairn_buffer_free(&hp);
}

Test(history, a_frame_can_be_written_for_a_crash_report_and_loaded_elsewhere) {
    play_frames(0, 30);
    cairn_image *image = cairn_history_image(history, 13, &error);
    cairn_history_clear(history);
    ASSERT_OK(image && cairn_image_write_file(image, temp_path("crash.cairn"), NULL, &error));
    cairn_image_destroy(image);
    Peer other;
    start_peer(&other, 0, NULL);
    ASSERT_OK(cairn_load_file(other.context, temp_path("crash.cairn"), ARMY(&other), NULL, &error));
    cr_assert_eq(digest_of(other.context, ARMY(&other)), digests[13]);
    end_peer(&other);
}

static cairn_history *history_of_group(cairn_context *context, Unit **unit) {
    char name[] = "hero";
    cairn_history *made =
        cairn_history_create(context, CAIRN_ROOTS(CAIRN_NAMED_ROOT(name, Unit, *unit)), NULL, &error);
    memset(name, 0, sizeof name);
    return made;
}

Test(history, it_copies_its_roots_and_may_be_destroyed_after_its_context) {
    cairn_context *context = cairn_context_create(NULL);
    Unit *unit = cairn_new(context, CAIRN_TYPE_OF(Unit), &error);
    cairn_history *own = history_of_group(context, &unit);
    unit->hp = 5;
    ASSERT_OK(own && cairn_history_push(own, UINT64_MAX, &error));
    unit->hp = 6;
    ASSERT_OK(cairn_history_restore(own, UINT64_MAX, FREE_OLD, &error));
    cr_assert_eq(unit->hp, 5);
    free(unit);
    cairn_context_destroy(context);
    cairn_history_destroy(own);
}

Test(history, wrong_arguments_are_refused) {
    ASSERT_FAILS(cairn_history_create(peer.context, CAIRN_ROOTS(ARMY(&peer), ARMY(&peer)), NULL, &error),
                 CAIRN_ERROR_ARGUMENT, "two roots");
    ASSERT_FAILS(cairn_history_create(peer.context, ARMY(&peer),
                                      &(cairn_history_options){.package = "no good"}, &error),
                 CAIRN_ERROR_ARGUMENT, "identifier");
    play_frames(0, 0);
    ASSERT_FAILS(cairn_history_restore(history, 0, &(cairn_load_options){.mode = CAIRN_LOAD_PATCH}, &error),
                 CAIRN_ERROR_ARGUMENT, "patch");
}

typedef struct Field {
    uint32_t cells[400000];
} Field;

CAIRN_TYPE(Field)
    CAIRN_ARRAY(cells, CAIRN_OF_VALUE)
CAIRN_END

Test(history, a_state_of_megabytes_is_stored_as_differences_too) {
#ifndef CAIRN_WITH_ZSTD
    cr_skip_test("this build stores whole frames");
#endif
    static Field field;
    uint64_t dice = 1;
    for (size_t i = 0; i < COUNT(field.cells); i++)
        field.cells[i] = (uint32_t)next_random(&dice);
    cairn_history *own = cairn_history_create(peer.context, CAIRN_IN_PLACE(Field, field), NULL, &error);
    ASSERT_OK(own && cairn_history_push(own, 0, &error));
    const size_t key = cairn_history_bytes(own);
    field.cells[1000] = 1;
    ASSERT_OK(cairn_history_push(own, 1, &error));
    cr_assert_lt(cairn_history_bytes(own) - key, key / 50);
    field.cells[1000] = 2;
    ASSERT_OK(cairn_history_restore(own, 1, NULL, &error));
    cr_assert_eq(field.cells[1000], 1);
    cairn_history_destroy(own);
}
