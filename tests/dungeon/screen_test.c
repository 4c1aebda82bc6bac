/* The real screen, in a tmux server of the test's own. */
#include "dungeon/play.h"

#include <stdio.h>
#include <time.h>

#define TMUX "tmux -f /dev/null -S tmux.socket "

static bool has_server;

static void need_a_screen(void) {
#ifndef CAIRN_WITH_NCURSES
    cr_skip_test("this build has no ncurses");
#endif
    if (run(NULL, "command -v tmux") != 0)
        cr_skip_test("tmux is not installed");
}

static void stop_server(void) {
    if (has_server)
        shell(0, TMUX "kill-server");
    has_server = false;
}

TestSuite(screen, .timeout = TEST_TIMEOUT, .fini = stop_server);

/* Waits until the screen shows `text`, and returns all of it. */
static const char *see(const char *text) {
    const char *screen = "";
    for (int tries = 0; tries < 600; tries++) {
        screen = shell(0, TMUX "capture-pane -p");
        if (strstr(screen, text))
            break;
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    }
    ASSERT_HAS(screen, text);
    return screen;
}

static void start(const char *options) {
    shell(0, TMUX "%s '" DUNGEON "%s; echo exit=$?; sleep 240' </dev/null",
          has_server ? "respawn-pane -k" : "new-session -d -x 80 -y 24", options);
    has_server = true;
    see("q quit");
}

static void press(const char *keys) {
    shell(0, TMUX "send-keys %s", keys);
}

/* The game's screen with its colours, less the line of notices. It must be drawn anew, and whole. */
static const char *picture(void) {
    press("'?'");
    see("any key goes back");
    press("Space");
    see("q quit");
    return shell(0, TMUX "capture-pane -p -e -S 0 -E 21");
}

Test(screen, turns_are_undone_and_redone_until_a_new_move_is_made) {
    static char earlier[1 << 16];
    need_a_screen();
    start("--seed 7");
    press("z");
    see("cannot go back before turn 0");
    press("-N 20 a");
    see("Turn 20");
    (void)snprintf(earlier, sizeof earlier, "%s", picture());
    press("-N 130 a");
    see("Turn 150");
    press("-N 131 z");
    see("Turn 19");
    press("Z");
    see("Turn 20");
    assert_prints(earlier, picture());
    press(". Z");
    see("there is no turn to redo");
}

Test(screen, a_game_that_is_saved_and_quit_comes_back_to_the_same_screen) {
    static char saved[1 << 16];
    need_a_screen();
    start("--seed 7");
    press("Right Left .");
    press("-N 150 a");
    cr_assert_null(strstr(see("Turn 153"), "The cave mouth  HP"));
    press("F5");
    see("Saved quicksave.");
    (void)snprintf(saved, sizeof saved, "%s", picture());

    press("-N 20 a");
    see("Turn 173");
    cr_assert_str_neq(picture(), saved);
    press("F9");
    see("Loaded quicksave.");
    assert_prints(saved, picture());

    press("q");
    see("exit=0");
    start("--load quicksave");
    assert_prints(saved, picture());
}

Test(screen, the_menu_shows_what_slots_hold_and_saves_and_loads_them) {
    need_a_screen();
    shell(0, DUNGEON "--seed 7 --console 'set player.gold 321' --save rich");
    start("--seed 8");
    press("m");
    ASSERT_HAS(see("The cave mouth, 30 hp, 321 gold"), "rich");
    press("Enter");
    see("Gold 321");
    press("m s copyx BSpace Enter");
    see("Saved copy.");
    cr_assert_eq(number_in("copy", "player.gold"), 321);
}

Test(screen, the_menu_shows_local_times) {
    need_a_screen();
    shell(0, DUNGEON "--seed 7 --save old");
    shell(0, "sed -i 's/timestamp=.*/timestamp=\"2031-05-17T20:30:00Z\"/' old.cairn");
    cr_assert_eq(setenv("TZ", "NPT-5:45", 1), 0);
    start("--seed 8");
    press("m");
    see("2031-05-18 02:15:00");
}

Test(screen, the_menu_asks_before_it_overwrites_and_offers_backups) {
    need_a_screen();
    shell(0, DUNGEON "--seed 7 --console 'set player.gold 321' --save a_b");
    start("--seed 8");
    press("m s a/b Enter");
    see("Overwrite a_b?");
    press("n");
    see("b backups");
    cr_assert_eq(number_in("a_b", "player.gold"), 321);
    press("s a/b Enter y");
    see("Saved a_b.");
    cr_assert_eq(number_in("a_b", "player.gold"), 0);

    press("m b");
    ASSERT_HAS(see("Backups, the newest first"), "321 gold");
    press("Enter");
    see("Gold 321");
    cr_assert_eq(number_in("a_b", "player.gold"), 0);
    press("m b r");
    see("Put this backup in place");
    press("y");
    see("Loaded a_b.");
    cr_assert_eq(number_in("a_b", "player.gold"), 321);
}

/* Each user's account is a device of its own. */
Test(screen, the_menu_settles_a_conflict) {
    need_a_screen();
    shell(0, DUNGEON "--seed 7 --save hero && cp hero.cairn base.cairn");
    shell(0,
          "HOME=/laptop XDG_DATA_HOME= " DUNGEON "--load hero --console 'set player.gold 321' --save hero");
    ASSERT_HAS(shell(0, DUNGEON "--load base --console 'set player.gold 5' --save hero"),
               "kept as a conflict");
    start("--seed 8");
    press("m");
    see(" conflict");
    press("Enter");
    const char *sides = see("Which do you keep?");
    cr_assert(strstr(sides, "(this one)") && strstr(sides, " 5 gold") && strstr(sides, "321 gold"), "%s",
              sides);
    press("Down Enter y");
    see("Gold 321");
    press("m");
    cr_assert_null(strstr(see("Saved games"), "conflict"));
    cr_assert_eq(number_in("hero", "player.gold"), 321);
}

Test(screen, the_console_completes_paths_and_undoes_what_breaks_the_rules) {
    need_a_screen();
    start("--seed 7");
    press(": 'set player.go' Tab");
    see("> set player.gold");
    press("' 999' Enter 'set player.at.x 500' Enter");
    see("off the map");
    press("Escape");
    ASSERT_HAS(see("Gold 999"), "@");
}

Test(screen, control_characters_in_a_save_do_not_reach_the_terminal) {
    need_a_screen();
    shell(0, DUNGEON "--seed 7 --save odd");
    replace_in("odd.cairn", "You step", "A\\x1b[2J\\x07\\xc2\\x9b\\rB");
    replace_in("odd.cairn", "description=\"", "description=\"C\\x1b[2J\\x08D");
    start("--load odd");
    ASSERT_HAS(see("?B into the goblin caves"), "A?[2J???");
    press("m");
    ASSERT_HAS(see("The cave mouth, 30 hp"), "[2J");
}
