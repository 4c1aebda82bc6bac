#include "dungeon/play.h"

#include <stdio.h>

TestSuite(saves, .timeout = TEST_TIMEOUT);

Test(saves, a_game_resumed_in_a_new_process_ends_as_an_unbroken_one) {
    char unbroken[32];
    (void)snprintf(unbroken, sizeof unbroken, "%s", shell(0, DUNGEON "--seed 7 --bot 1000 --digest"));
    ASSERT_HAS(unbroken, "digest=");
    for (const char *const *encoding = encodings; *encoding; encoding++) {
        cr_assert_str_neq(shell(0, DUNGEON "--seed 7 --bot 500 --save half --format %s --digest", *encoding),
                          unbroken);
        assert_prints(unbroken, shell(0, DUNGEON "--load half --bot 500 --save whole --digest"));
    }
    cr_assert_geq(number_in("half", "journal.descents"), 2);
    cr_assert_geq(number_in("whole", "journal.ascents"), 2);
    cr_assert_geq(number_in("whole", "journal.kills"), 10);
    cr_assert_geq(number_in("whole", "journal.finds"), 10);
}

Test(saves, a_new_life_begins_the_same_way_after_a_load) {
    shell(0, DUNGEON
          "--seed 7 --bot 200 --console 'set player.max_hp 0' --console 'set player.hp 0' --save doomed");
    shell(0, DUNGEON "--load doomed --bot 20 --save reborn");
    cr_assert_eq(number_in("reborn", "journal.deaths"), 1);
    cr_assert_eq(number_in("reborn", "world.level.depth"), 1);
    const char *unbroken = shell(0, DUNGEON "--load doomed --bot 200 --digest");
    assert_prints(unbroken, shell(0, DUNGEON "--load reborn --bot 180 --digest"));
}

Test(saves, the_digest_covers_levels_that_are_not_loaded) {
    const char *before = shell(0, DUNGEON "--seed 7 --save start --digest");
    replace_in("start.cairn", "from=creatures:Chief\n  hp=28\n", "from=creatures:Chief\n  hp=27\n");
    cr_assert_str_neq(before, shell(0, DUNGEON "--load start --digest 2>/dev/null"));
}

Test(saves, a_value_set_by_the_tool_reaches_the_game) {
    for (const char *const *encoding = encodings; *encoding; encoding++) {
        shell(0, DUNGEON "--seed 7 --bot 50 --save hero --format %s", *encoding);
        shell(0, "cairn set hero.cairn player.gold 4242");
        cr_assert_eq(number_in("hero", "player.gold"), 4242);
    }
}

Test(saves, binary_to_text_to_binary_gives_the_same_bytes) {
    shell(0, DUNGEON "--seed 7 --bot 400 --save hero --format binary");
    shell(0,
          "cairn convert hero.cairn text.cairn --to text && cairn convert text.cairn back.cairn --to binary");
    ASSERT_HAS(shell(0, "head -n 1 text.cairn"), "cairn 2");
    shell(0, "cmp hero.cairn back.cairn");
}

Test(saves, a_property_of_a_mod_outlives_loads_saves_and_stairs) {
    shell(0, DUNGEON "--seed 7 --save modded");
    replace_in("modded.cairn", "type Creature\n", "type Creature\n  mod_mana: i32 = 0\n");
    replace_in("modded.cairn", "from=creatures:Hero\n", "from=creatures:Hero\n  mod_mana=77\n");
    replace_in("modded.cairn", "from=creatures:Chief\n", "from=creatures:Chief\n  mod_mana=78\n");
    shell(0, DUNGEON "--load modded --save again --format binary");
    assert_prints("77\n", shell(0, "cairn get again.cairn player.mod_mana"));

    shell(0, DUNGEON "--load again --bot 200 --save later");
    cr_assert_gt(number_in("later", "journal.descents"), 0);
    assert_prints("77\n", shell(0, "cairn get later.cairn player.mod_mana"));
    assert_prints("  mod_mana=78\n", shell(0, "cairn cat later.cairn | grep mod_mana=78"));
}

Test(saves, a_save_that_breaks_the_rules_is_refused) {
    static const char *const edits[][3] = {{"player.at.x", "500", "off the map"},
                                           {"player.speed", "-1", "speed"},
                                           {"world.level", "null", "level is missing"},
                                           {"world.level.items[0]", "null", "null or an archetype"}};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        shell(0, DUNGEON "--save bad --format binary && cairn set bad.cairn '%s' %s", edits[i][0],
              edits[i][1]);
        ASSERT_HAS(shell(1, DUNGEON "--load bad --bot 5"), edits[i][2]);
        shell(0, "rm bad*");
    }
    ASSERT_HAS(shell(1, DUNGEON "--console 'set player.at.y -3'"), "off the map");
}

#ifdef CAIRN_WITH_JANSSON
Test(saves, autosaves_follow_the_configuration_at_a_second_a_turn) {
    const char config[] = "{\"savePath\": \"kept\", \"autoSaveInterval\": 10, \"maxAutoSaves\": 2}";
    write_file(temp_path("config.json"), config, strlen(config));
    shell(0, "dungeon --config config.json --bot 9 && ! ls kept/autosave_*");
    shell(0, "dungeon --config config.json --bot 45");
    assert_prints("30\n40\n", shell(0, "for f in kept/autosave_*; do cairn get $f world.turn; done | sort"));
    shell(0, "dungeon --config config.json --saves other --save hero && test -f other/hero.cairn");
}
#endif

Test(saves, the_exit_code_tells_failure_from_wrong_usage) {
    ASSERT_HAS(shell(0, "dungeon --help"), "--digest");
    assert_prints("dungeon " CAIRN_VERSION "\n", shell(0, "dungeon --version"));
    ASSERT_HAS(shell(1, DUNGEON "--load nothing"), "nothing");
    ASSERT_HAS(shell(1, DUNGEON "--save ../outside"), "outside");
    ASSERT_HAS(shell(1, "touch file && dungeon --saves file --save hero"), "file");
    ASSERT_HAS(shell(1, DUNGEON "--config none.json --digest"), "dungeon: ");
    ASSERT_HAS(shell(1, DUNGEON "--console 'get player.gld'"), "gold");
    ASSERT_HAS(shell(2, "dungeon --bot -1"), "whole number");
    ASSERT_HAS(shell(2, "dungeon --format xml"), "text, binary or json");
    ASSERT_HAS(shell(2, "dungeon --load"), "needs a value");
    ASSERT_HAS(shell(2, "dungeon --fly"), "not an option");
    ASSERT_HAS(shell(2, "dungeon"), "needs a terminal");
}
