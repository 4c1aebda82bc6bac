/* `cairn git-setup`, with the real git. */
#include <stdio.h>

#include "tool/shell.h"

static void start_repository(void) {
    need_program("git");
    expect(
        0, "",
        "git init -q -b base . && git config user.name Test && git config user.email test@example.com && "
        "git config commit.gpgsign false && cairn git-setup && cairn convert cave save.cairn --to binary && "
        "git add .gitattributes save.cairn && git commit -qm base && "
        "cat > change <<'END' && cat > spawn <<'END'\n"
        "git checkout -q $1 2>/dev/null || git checkout -q -b $1 base\n"
        "cairn set save.cairn \"$2\" $3 && git commit -qam $1\n"
        "END\n"
        "git checkout -q -b $1 base\n"
        "cairn cat save.cairn | sed '/^end cairn/d; /^cairn [0-9]/d; s/Creature_5]/Creature_5, Creature_7]/' "
        "> edited\n"
        "printf 'object Creature_7\\n name=\"%s\"\\nend\\n' $1 >> edited\n"
        "cairn convert edited save.cairn --to binary && git commit -qam $1\n"
        "END\n");
}

TestSuite(git, .init = start_repository, .timeout = TEST_TIMEOUT);

Test(git, it_merges_saves_and_shows_them_as_text) {
    expect(0, "",
           "sh spawn rat && sh change rat player.gold 100 && sh change rival player.gold 200 && "
           "sh spawn bat && sh change bat player.hp 3");
    expect(0, "-  gold=7\n+  gold=100\n", "git diff --no-color base rat");
    expect(0, "100\n3\n\"bat\"\n\"rat\"\n",
           "git merge -q --no-edit rat && for path in player.gold player.hp 'level.creatures[4].name' "
           "'level.creatures[5].name'; do cairn get save.cairn \"$path\"; done");
    expect(1, "conflict: player.gold: ours has 100, theirs has 200", "git merge --no-edit rival");
    expect(0, "UU save.cairn\n100\n", "git status --short save.cairn && cairn get save.cairn player.gold");
}

/* Each of the branches `a` and `b` merges the other as it was, so that they have two common ancestors. */
static void cross(const char *strategy) {
    char commands[256];
    (void)snprintf(commands, sizeof commands,
                   "git tag a1 a && git tag b1 b && git checkout -q a && git merge -q --no-edit %s b1 && "
                   "git checkout -q b && git merge -q --no-edit %s a1",
                   strategy, strategy);
    expect(0, "", commands);
}

Test(git, a_criss_cross_merge_of_a_disputed_value_is_a_conflict) {
    expect(0, "", "sh change a player.gold 1 && sh change b player.gold 2");
    cross("-s ours");
    expect(1, "CONFLICT", "git merge --no-edit a");
}

Test(git, a_criss_cross_merge_keeps_both_sides_even_a_change_that_undoes_another) {
    expect(0, "", "sh change a player.gold 1 && sh change b player.hp 2");
    cross("");
    expect(0, "7\n2\n5\n",
           "sh change a player.gold 7 && sh change b level.depth 5 && git merge -q --no-edit a && "
           "for path in player.gold player.hp level.depth; do cairn get save.cairn $path; done");
}

Test(git, a_criss_cross_merge_does_not_double_or_swap_new_objects) {
    expect(0, "", "sh spawn a && sh spawn b");
    cross("");
    expect(1, "CONFLICT", "sh change b Creature_7.hp 1 && git merge --no-edit a");
}

Test(git, a_save_that_both_sides_added_is_a_conflict) {
    expect(1, "both sides added this package",
           "for side in 1 2; do git checkout -q -b b$side base && cp save.cairn new.cairn && "
           "cairn set new.cairn player.gold $side && git add new.cairn && git commit -qm new; done; "
           "git merge --no-edit b1");
}

Test(git, data_files_are_shown_and_merged_as_lines_with_their_comments) {
    expect(0, "",
           "printf '# Rats\\nobject Rat type=Beast\\n hp=1\\nend\\n\\nobject Bat type=Beast\\n "
           "hp=2\\nend\\n' > data.cairn "
           "&& git add data.cairn && git commit -qm data && "
           "git checkout -q -b a && sed -i 's/# Rats/# Vermin/' data.cairn && git commit -qam a && "
           "git checkout -q -b b base && sed -i s/hp=2/hp=3/ data.cairn && git commit -qam b");
    expect(0, "-# Rats\n+# Vermin\n", "git diff --no-color base a");
    expect(0, "# Vermin\n hp=3\n", "git merge -q --no-edit a && grep -e '#' -e hp=3 data.cairn");
}

Test(git, a_file_that_cannot_be_read_does_not_end_a_diff) {
    expect(0, "+# 40 bytes that cairn cannot read",
           "head -c 40 save.cairn > cut && mv cut save.cairn && git diff --no-color");
}

#ifdef CAIRN_WITH_SODIUM
Test(git, encrypted_saves_are_read_with_the_key_that_was_given) {
    expect(0, "bytes that cairn cannot read",
           "mkdir \"it's 100%A\" && printf %064d 1 > \"it's 100%A/key\" && cp \"it's 100%A/key\" key && "
           "cairn convert cave save.cairn --to binary --encrypt --key-file key && git diff --no-color");
    expect(0, "1\n2\n",
           "git commit -qam locked && (cd \"it's 100%A\" && cairn git-setup --key-file key) && "
           "sh change a player.gold '1 --key-file key' && sh change b player.hp '2 --key-file key' && "
           "git diff a | grep -q gold=1 && git merge -q --no-edit a && "
           "for path in player.gold player.hp; do cairn get save.cairn $path --key-file key; done");
}
#endif

Test(git, setting_up_again_keeps_what_is_there_and_adds_no_second_line) {
    expect(0, "*.cairn -text diff=cairn merge=cairn\n*.png binary\n*.sav -text diff=cairn merge=cairn\n.",
           "printf '*.png binary' >> .gitattributes && mkdir inner && cd inner && cairn git-setup && "
           "cairn git-setup --pattern '*.sav' && cat ../.gitattributes && echo .");
    expect(1, "in the working tree of a git repository", "GIT_DIR=nowhere cairn git-setup");
}
