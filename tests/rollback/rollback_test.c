#include <stdio.h>
#include <stdlib.h>

#include "support/support.h"

#define ROLLBACK PROGRAM_DIR "/rollback "

TestSuite(rollback, .timeout = TEST_TIMEOUT);

Test(rollback, peers_that_guess_and_roll_back_agree_on_every_frame) {
    const char *output;
    for (int seed = 0; seed < 4; seed++) {
        cr_assert_eq(run(&output, ROLLBACK "--seed %d --frames 300", seed), 0, "%s", output);
        cr_assert_not_null(strstr(output, "the digests agree in all 300 frames\n"), "%s", output);
        cr_assert_gt(strtol(output + strlen("peer 1: "), NULL, 10), 10, "%s", output);
    }
}

Test(rollback, a_planted_desync_is_named_by_its_frame_and_its_property) {
    static const int frames[] = {1, 77, 100};
    const char *output;
    for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
        char expected[64];
        (void)snprintf(expected, sizeof expected, "desync in frame %d: duel.ships[0].hits: ", frames[i]);
        cr_assert_eq(run(&output, ROLLBACK "--frames 100 --desync %d", frames[i]), 1);
        cr_assert_eq(strstr(output, expected), output, "%s", output);
    }
    cr_assert_eq(run(&output, ROLLBACK "--desync --frames 100"), 1);
    cr_assert_not_null(strstr(output, "desync in frame 50: "), "%s", output);
}

Test(rollback, wrong_usage_is_refused) {
    static const char *const lines[] = {"--frames", "--frames -1", "--desync 0", "--desync 601", "--lag 3"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        cr_assert_eq(run(NULL, ROLLBACK "%s", lines[i]), 2, "%s", lines[i]);
    cr_assert_eq(run(NULL, ROLLBACK "--help"), 0);
}
