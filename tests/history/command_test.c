/* The debug command's `digest` and `when`. */
#include <inttypes.h>

#include "history/army.h"

static Peer peer;
static cairn_history *history;

static void start(void) {
    start_peer(&peer, 5, NULL);
    history = history_of(&peer, (cairn_history_options){0});
}

static void end(void) {
    cairn_history_destroy(history);
    end_peer(&peer);
}

TestSuite(history_command, .init = start, .fini = end, .timeout = TEST_TIMEOUT);

static const char *ask(const char *line) {
    static char text[256];
    cairn_buffer answer;
    if (!cairn_command(peer.context, ARMY(&peer), line, &answer, &error))
        return error.message;
    (void)snprintf(text, sizeof text, "%s", (const char *)answer.data);
    cairn_buffer_free(&answer);
    return text;
}

#define ASSERT_ANSWER(line, expected) cr_assert_str_eq(ask(line), expected, "%s", ask(line))

Test(history_command, digest_shows_what_the_function_gives) {
    char expected[32];
    (void)snprintf(expected, sizeof expected, "%016" PRIx64 "\n", digest_of(peer.context, ARMY(&peer)));
    ASSERT_ANSWER("digest", expected);
}

Test(history_command, when_gives_the_frame_of_the_last_change_and_both_values) {
    peer.army.units[1]->x = 8;
    for (int32_t frame = 10; frame < 100; frame++) {
        peer.army.units[0]->hp = frame < 20 ? 9 : frame < 57 ? 6 : 2;
        if (frame == 70)
            enlist(&peer)->hp = 4;
        ASSERT_OK(cairn_history_push(history, (uint64_t)frame, &error));
    }
    ASSERT_ANSWER("when army.units[0].hp", "changed in frame 57: 6 -> 2\n");
    ASSERT_ANSWER("when army.units[1].x", "unchanged since frame 10, the oldest held: 8\n");
    cr_assert_not_null(strstr(ask("when army.units[5].hp"), "changed in frame 70: ("));
    ask("set army.units[1].x 3");
    ASSERT_ANSWER("when army.units[1].x", "changed after frame 99: 8 -> 3\n");
    ASSERT_OK(cairn_history_restore(history, 40, FREE_OLD, &error));
    ASSERT_ANSWER("when army.units[0].hp", "changed in frame 20: 9 -> 6\n");
    cr_assert_not_null(strstr(ask("when army.units[0].hq"), "did you mean"));
}

Test(history_command, when_needs_a_history_of_its_own_roots) {
    Unit stranger = {0};
    cairn_history *other = cairn_history_create(peer.context, CAIRN_IN_PLACE(Unit, stranger), NULL, &error);
    ASSERT_OK(other && cairn_history_push(other, 1, &error));
    ASSERT_ANSWER("when army.dice", "no history holds a frame of these roots");
    ASSERT_OK(cairn_history_push(history, 5, &error));
    cairn_history_destroy(other);
    cr_assert_not_null(strstr(ask("when army.dice"), "since frame 5"));
    cairn_history_destroy(history);
    history = NULL;
    ASSERT_ANSWER("when army.dice", "no history holds a frame of these roots");
}
