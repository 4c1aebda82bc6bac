#include "dungeon/play.h"

TestSuite(undo, .timeout = TEST_TIMEOUT);

#define LEVEL_CHANGES "--console 'get journal.descents' --console 'get journal.ascents' "

Test(undo, a_rewind_gives_the_game_as_it_was_also_across_changes_of_level) {
    const char *at_180 = shell(0, DUNGEON "--seed 7 --bot 180 " LEVEL_CHANGES);
    cr_assert_str_neq(shell(0, DUNGEON "--seed 7 --bot 300 " LEVEL_CHANGES), at_180);
    assert_prints(shell(0, DUNGEON "--seed 7 --bot 180 --digest"),
                  shell(0, DUNGEON "--seed 7 --bot 300 --rewind 120 --digest"));
    assert_prints(shell(0, DUNGEON "--seed 7 --digest"),
                  shell(0, DUNGEON "--seed 7 --rewind 300 --bot 300 --digest"));
}

Test(undo, a_game_that_was_rewound_saves_the_same_objects_and_plays_on_the_same) {
    shell(0, DUNGEON "--seed 3 --bot 100 --save straight");
    shell(0, DUNGEON "--seed 3 --bot 400 --rewind 300 --save rewound");
    assert_prints("", shell(0, "cairn diff straight.cairn rewound.cairn"));
    assert_prints(shell(0, DUNGEON "--seed 3 --bot 200 --digest"),
                  shell(0, DUNGEON "--load rewound --bot 100 --digest"));
}

Test(undo, a_rewind_stops_at_the_start_of_the_game_or_at_the_load) {
    ASSERT_HAS(shell(1, DUNGEON "--seed 7 --bot 10 --rewind 11"), "cannot go back before turn 0");
    const char *saved = shell(0, DUNGEON "--seed 7 --bot 50 --save half --digest");
    assert_prints(saved, shell(0, DUNGEON "--load half --bot 20 --rewind 20 --digest"));
    ASSERT_HAS(shell(1, DUNGEON "--load half --bot 20 --rewind 21"), "cannot go back before turn 50");
    ASSERT_HAS(shell(2, DUNGEON "--rewind -1"), "whole number");
}

Test(undo, the_console_tells_in_which_turn_a_value_changed) {
    assert_prints("changed in frame 40: 39 -> 40\n",
                  shell(0, DUNGEON "--seed 7 --bot 50 --rewind 10 --console 'when world.turn'"));
}
