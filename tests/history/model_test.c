/* Random pushes, restores and failing allocations, against a model that keeps every frame whole. */
#include "history/army.h"

TestSuite(history_model, .timeout = TEST_TIMEOUT);

enum {
    STEPS = 1500
};

typedef struct whole_frame {
    uint64_t number;
    cairn_buffer file;
} whole_frame;

typedef struct trial {
    uint64_t dice;
    counting_heap heap;
    Peer peer;
    cairn_history *history;
    cairn_history_options budgets;
    whole_frame frames[STEPS];
    size_t first, end;
    uint64_t now;
    size_t failed_pushes, failed_restores, restores;
} trial;

static size_t pick(trial *test, size_t count) {
    return (size_t)(next_random(&test->dice) % count);
}

static void maybe_fail_soon(trial *test) {
    test->heap.fail_at = pick(test, 4) ? 0 : test->heap.calls + 1 + pick(test, 1 + pick(test, 30));
}

static void assert_state_is(trial *test, cairn_buffer expected) {
    cairn_buffer actual = whole_state(&test->peer);
    cr_assert(same_bytes(actual, expected));
    cairn_buffer_free(&actual);
}

static void assert_same_frames(const trial *test) {
    uint64_t number;
    cr_assert_eq(cairn_history_get_info(test->history).frame_count, test->end - test->first);
    for (size_t i = test->first; i < test->end; i++)
        if (!cairn_history_frame_at(test->history, i - test->first, &number) ||
            number != test->frames[i].number)
            cr_assert_fail("the frames differ at %zu", i);
}

static void change_a_package(trial *test) {
    static const char *const names[] = {"cellar", "attic", "yard"};
    const char *name = names[pick(test, COUNT(names))];
    Unit guard = {.hp = (int32_t)pick(test, 3)};
    if (!pick(test, 4)) {
        cairn_image_remove(test->peer.packages, name);
        return;
    }
    ASSERT_OK(cairn_capture(test->peer.context, test->peer.packages, CAIRN_IN_PLACE(Unit, guard),
                            &(cairn_save_options){.package = name}, &error));
    cairn_forget(test->peer.context, &guard);
}

/* Only a budget of bytes leaves the history a choice of how many frames to keep. */
static void follow_budgets(trial *test) {
    const size_t most_bytes = test->budgets.max_bytes;
    size_t kept = test->end - test->first;
    if (test->budgets.max_frames && kept > test->budgets.max_frames)
        kept = test->budgets.max_frames;
    if (most_bytes) {
        const size_t held = cairn_history_get_info(test->history).frame_count;
        cr_assert(held >= 1 && held <= kept && cairn_history_bytes(test->history) <= most_bytes);
        kept = held;
    }
    while (test->end - test->first > kept)
        cairn_buffer_free(&test->frames[test->first++].file);
}

static void push(trial *test) {
    play_turn(&test->peer);
    if (!pick(test, 8))
        change_a_package(test);
    test->now += 1 + !pick(test, 10);
    const size_t bytes = cairn_history_bytes(test->history);
    maybe_fail_soon(test);
    const bool pushed = cairn_history_push(test->history, test->now, &error);
    test->heap.fail_at = 0;
    if (!pushed) {
        cr_assert_eq(error.code, CAIRN_ERROR_MEMORY, "%s", error.message);
        cr_assert_eq(cairn_history_bytes(test->history), bytes);
        test->failed_pushes++;
        return;
    }
    while (test->end > test->first && test->frames[test->end - 1].number >= test->now)
        cairn_buffer_free(&test->frames[--test->end].file);
    test->frames[test->end++] = (whole_frame){test->now, whole_state(&test->peer)};
    follow_budgets(test);
}

static const whole_frame *some_frame(trial *test) {
    const size_t count = test->end - test->first;
    const size_t reach = pick(test, 12) && count > 4 ? 4 : count;
    return &test->frames[test->end - 1 - pick(test, reach)];
}

static void restore(trial *test, const whole_frame *frame) {
    cairn_buffer before = whole_state(&test->peer);
    maybe_fail_soon(test);
    const bool restored = cairn_history_restore(test->history, frame->number, FREE_OLD, &error);
    test->heap.fail_at = 0;
    cr_assert(restored || error.code == CAIRN_ERROR_MEMORY, "%s", error.message);
    assert_state_is(test, restored ? frame->file : before);
    cairn_buffer_free(&before);
    test->now = restored ? frame->number : test->now;
    test->restores += restored;
    test->failed_restores += !restored;
}

static void export(trial *test) {
    const whole_frame *frame = &test->frames[test->first + pick(test, test->end - test->first)];
    maybe_fail_soon(test);
    cairn_image *image = cairn_history_image(test->history, frame->number, &error);
    test->heap.fail_at = 0;
    cr_assert(image || error.code == CAIRN_ERROR_MEMORY, "%s", error.message);
    if (!image)
        return;
    cairn_buffer file;
    ASSERT_OK(
        cairn_image_write_memory(image, &file, &(cairn_save_options){.format = CAIRN_FORMAT_BINARY}, &error));
    cr_assert(same_bytes(file, frame->file));
    cairn_buffer_free(&file);
    cairn_image_destroy(image);
}

static void run_trial(uint64_t seed, cairn_history_options budgets) {
    static trial test;
    test = (trial){.dice = seed, .budgets = budgets};
    start_peer(&test.peer, 30, &(cairn_context_options){.allocator = counting_allocator(&test.heap)});
    test.history = history_of(&test.peer, budgets);
    for (int step = 0; step < STEPS; step++) {
        const size_t choice = test.end == test.first ? 0 : pick(&test, 20);
        if (choice < 14)
            push(&test);
        else if (choice < 17)
            export(&test);
        else
            restore(&test, some_frame(&test));
        if (choice == 19 && !pick(&test, 2))
            restore(&test, &test.frames[test.end - 1]);
        assert_same_frames(&test);
    }
    cr_assert(test.failed_pushes > 10 && test.failed_restores > 10 && test.restores > 100);
    cairn_history_clear(test.history);
    cr_assert_eq(cairn_history_bytes(test.history), 0);
    while (test.end > test.first)
        cairn_buffer_free(&test.frames[--test.end].file);
    cairn_history_destroy(test.history);
    end_peer(&test.peer);
    cr_assert_eq(test.heap.live, 0);
}

Test(history_model, with_room_for_every_frame) {
    run_trial(1, (cairn_history_options){0});
}

Test(history_model, within_a_budget_of_frames) {
    run_trial(2, (cairn_history_options){.max_frames = 9});
}

Test(history_model, within_a_budget_of_bytes) {
    run_trial(3, (cairn_history_options){.max_bytes = 12000});
}

Test(history_model, within_a_budget_that_few_frames_fit) {
    run_trial(4, (cairn_history_options){.max_bytes = 3500});
}
