/* A mod that adds a terrain, a creature and an item. */
#include "dungeon/play.h"

#include <stdio.h>

TestSuite(mods, .timeout = TEST_TIMEOUT);

#define MODDED DUNGEON "--mod swamp "

static long lines_with(const char *slot, const char *text) {
    return strtol(shell(0, "cairn convert %s.cairn rows.txt --to text --chunks rows && grep -c '%s' rows.txt",
                        slot, text),
                  NULL, 10);
}

Test(mods, a_save_passes_unchanged_through_a_game_without_the_mod) {
    for (const char *const *encoding = encodings; *encoding; encoding++) {
        char with_mod[32];
        (void)snprintf(with_mod, sizeof with_mod, "%s",
                       shell(0, MODDED "--seed 7 --bot 150 --save on --format %s --digest", *encoding));
        cr_assert_str_neq(shell(0, DUNGEON "--load on --save off --format %s --digest", *encoding), with_mod);
        assert_prints(with_mod, shell(0, MODDED "--load off --digest"));
    }
}

/* The path of the first in a list of the player's level that has that name. */
static void find_modded(char path[64], const char *list, const char *name) {
    for (int i = 0;; i++) {
        (void)snprintf(path, 64, "world.level.%s[%d]", list, i);
        if (strstr(shell(0, MODDED "--load on --console 'get %s.name'", path), name))
            return;
    }
}

Test(mods, its_things_have_placeholders_while_it_is_off_and_keep_what_happened_to_them) {
    char toad[64];
    char trident[64];
    shell(0, MODDED "--seed 7 --save on");
    find_modded(toad, "creatures", "toad");
    find_modded(trident, "items", "trident");
    assert_prints("\"statue\"\n\"a curio\"\n12\n",
                  shell(0,
                        DUNGEON "--load on --console 'get %s.name' --console 'get %s.name' --console 'get "
                                "%s.hp' --console 'set %s.hp 5' --save off",
                        toad, trident, toad, toad));
    assert_prints("\"giant toad\"\n5\n60\n3\n",
                  shell(0,
                        MODDED "--load off --console 'get %s.name' --console 'get %s.hp' --console 'get "
                               "%s.speed' --console 'get %s.power'",
                        toad, toad, toad, trident));
}

Test(mods, the_game_is_played_with_it_without_it_and_with_it_again) {
    for (const char *const *encoding = encodings; *encoding; encoding++) {
        shell(0,
              MODDED "--seed 7 --bot 30 --console 'set player.max_hp 900' --console 'set player.hp 900' "
                     "--save on --format %s",
              *encoding);
        const long bogs = lines_with("on", "Bog");
        const long tridents = lines_with("on", "from=swamp:Trident");
        const long toads = lines_with("on", "from=swamp:Toad");
        cr_assert(bogs >= 4 && tridents == 4 && toads >= 3);
        /* Every floor is loaded and put away again, over two runs of the game. */
        shell(0, DUNGEON "--load on --bot 200 --save off --format %s", *encoding);
        shell(0, DUNGEON "--load off --bot 300 --save off --format %s", *encoding);
        cr_assert_geq(number_in("off", "journal.descents"), 3);
        cr_assert_eq(lines_with("off", "Bog"), bogs);
        cr_assert_eq(lines_with("off", "from=swamp:Trident"), tridents);
        cr_assert_gt(lines_with("off", "from=swamp:Toad"), 0);
        shell(1, "grep -E 'from=.*(Statue|Curio)' rows.txt");
        shell(0, MODDED "--load off --bot 300 --save again");
        cr_assert_eq(lines_with("again", "Bog"), bogs);
        cr_assert_eq(number_in("again", "journal.deaths"), 0);
    }
}

Test(mods, a_mod_that_cannot_be_used_says_why) {
    ASSERT_HAS(shell(1, DUNGEON "--mod desert --digest"), "desert.cairn");
    ASSERT_HAS(shell(1, MODDED "--mod swamp --digest"), "already a data file called \"swamp\"");
    copy_data();
    shell(0, "cp -r '%s'/data/mods content", SOURCE_DIR);
    replace_in("content/mods/swamp.cairn", "Bog", "Moss");
    ASSERT_HAS(shell(1, MODDED "--data content --digest"), "already a terrain \"Moss\"");
}
