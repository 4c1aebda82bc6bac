#include "dungeon/play.h"

#include <ctype.h>
#include <stdio.h>

TestSuite(data, .timeout = TEST_TIMEOUT);

#define PLAY DUNGEON "--data content --seed 7 --bot 150 --digest"

static const char *const files[] = {"content/items.cairn", "content/creatures.cairn", "content/caves.cairn"};

static void replace_in_all(const char *from, const char *to) {
    for (size_t i = 0; i < 3; i++)
        replace_in(files[i], from, to);
}

static void add_byte_order_marks(void) {
    shell(0, "for f in content/*; do { printf '\\357\\273\\277'; cat $f; } >marked && mv marked $f; done");
}

static void use_windows_newlines(void) {
    replace_in_all("\n", "\r\n");
}

static void use_tabs_and_spaces(void) {
    replace_in_all("  ", "\t");
    replace_in_all("=", " =\t");
}

static void add_blank_lines(void) {
    replace_in_all("\n", "\n \n\n");
}

static void use_accents(void) {
    replace_in_all("# ", "# D\xc3\xa9j\xc3\xa0 vu: ");
    replace_in(files[1], "Spearman", "Sp\xc3\xa4her");
    replace_in(files[2], "Spearman", "Sp\xc3\xa4her");
}

static void use_capitals_outside_strings(void) {
    for (size_t i = 0; i < 3; i++) {
        char *text = read_file(temp_path(files[i]), NULL);
        bool is_quoted = false;
        for (char *at = text; *at; at++) {
            is_quoted ^= *at == '"';
            if (!is_quoted)
                *at = (char)toupper((unsigned char)*at);
        }
        write_file(temp_path(files[i]), text, strlen(text));
        free(text);
    }
}

Test(data, files_as_people_save_and_type_them_give_the_same_game) {
    void (*const variants[])(void) = {add_byte_order_marks, use_windows_newlines,
                                      use_tabs_and_spaces,  add_blank_lines,
                                      use_accents,          use_capitals_outside_strings};
    char clean[32];
    copy_data();
    (void)snprintf(clean, sizeof clean, "%s", shell(0, PLAY));
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
        copy_data();
        variants[i]();
        assert_prints(clean, shell(0, PLAY));
    }
    copy_data();
    replace_in(files[1], "speed=90", "speed=91");
    cr_assert_str_neq(shell(0, PLAY), clean);
}

Test(data, a_new_speed_reaches_the_goblins_of_an_old_save_and_their_wounds_stay) {
    shell(0, DUNGEON "--seed 7 --save old");
    const char *name = shell(0, "cairn cat old.cairn | awk '/from=creatures:Goblin$/ { print $2; exit }'");
    char goblin[CAIRN_NAME_SIZE];
    cr_assert_eq(sscanf(name, "%63s", goblin), 1);
    assert_prints("90\n", shell(0, DUNGEON "--load old --console 'get %s.speed'", goblin));
    shell(0, DUNGEON "--load old --console 'set %s.hp 2' --save old", goblin);

    copy_data();
    replace_in(files[1], "speed=90", "speed=135");
    replace_in(files[1], "hp=9\n", "hp=12\n");
    assert_prints("135\n12\n2\n", shell(0,
                                        DUNGEON "--data content --load old --console 'get %s.speed' "
                                                "--console 'get %s.max_hp' --console 'get %s.hp'",
                                        goblin, goblin, goblin));
}

Test(data, a_slip_is_reported_with_its_place_and_cause) {
    copy_data();
    replace_in(files[1], "speed=90", "sped=90");
    const char *output = shell(1, PLAY);
    ASSERT_HAS(output, "creatures.cairn:38:3");
    ASSERT_HAS(output, "speed");

    copy_data();
    replace_in(files[2], "creatures:Chief", "creatures:Cheif");
    ASSERT_HAS(shell(1, PLAY), "Chief");

    copy_data();
    replace_in(files[2], "x=58", "x=580");
    ASSERT_HAS(shell(1, PLAY), "the stairs of \"The cave mouth\" are off the map");
}
