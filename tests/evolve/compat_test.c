/* For each change, `compat` gives the verdict of the manual, and the load bears it out. */
#include <cairn/document.h>

#include "evolve/builds.h"

EVOLVE_SUITE(compat);

enum {
    SPARK,
    FROST
};
CAIRN_ENUM_TYPE(Schools, .name = "School")
    CAIRN_NAME(SPARK)
    CAIRN_NAME(FROST)
CAIRN_END
CAIRN_ENUM_TYPE(FewerSchools, .name = "School")
    CAIRN_NAME(SPARK)
CAIRN_END

typedef struct {
    const char *name;
} Guild;
static const Guild guilds[] = {{"smiths"}, {"thieves"}};
CAIRN_TABLE(guilds, Guild, guilds, 2, name)

typedef struct {
    int number, pair[2], count, *list, *other, few[1];
    uint8_t bits[1];
    char name[8], initial[2];
} Sheet;

static const void *blank_sheet(const void *sheet) {
    static const Sheet entry = {.number = 5};
    (void)sheet;
    return &entry;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are descriptions */
#define SHEET(Name, ...) \
    typedef Sheet Name; \
    CAIRN_TYPE(Name, .name = "Sheet") \
        __VA_ARGS__ \
    CAIRN_END
/* NOLINTEND(bugprone-macro-parentheses) */

SHEET(WithName, CAIRN_PROP(name))
SHEET(WithInitial, CAIRN_PROP(initial, .name = "name"))
SHEET(WithNumber, CAIRN_PROP(number))
SHEET(WithIndex, CAIRN_INDEX(number, guilds))
SHEET(WithPair, CAIRN_ARRAY(pair, CAIRN_OF_VALUE))
SHEET(WithPairByGuild, CAIRN_ARRAY_BY(pair, guilds, CAIRN_OF_VALUE))
SHEET(WithPairBySchool, CAIRN_ENUM_ARRAY(pair, Schools, CAIRN_OF_VALUE))
SHEET(WithPairByFewer, CAIRN_ENUM_ARRAY(pair, FewerSchools, CAIRN_OF_VALUE))
SHEET(WithBytes, CAIRN_BYTES(bits))
SHEET(WithBitset, CAIRN_BITSET(bits, Schools))
SHEET(WithBitsBySchool, CAIRN_BITSET_BY(bits, Schools, 0))
SHEET(WithBitsByFewer, CAIRN_BITSET_BY(bits, FewerSchools, 0))
SHEET(WithBitsByGuild, CAIRN_BITSET_BY(bits, guilds, 0))
SHEET(WithNumberAsBits, CAIRN_BITSET_BY(bits, guilds, 0, .name = "number"))
SHEET(WithList, CAIRN_LIST(list, count, CAIRN_OF_VALUE))
SHEET(WithCount, CAIRN_LIST(list, count, CAIRN_OF_VALUE) CAIRN_PROP(count))
SHEET(WithTwoLists, CAIRN_LIST(list, count, CAIRN_OF_VALUE) CAIRN_LIST(other, count, CAIRN_OF_VALUE))
SHEET(WithShortSecondList, CAIRN_LIST(list, count, CAIRN_OF_VALUE) CAIRN_LIST(few, count, CAIRN_OF_VALUE))

typedef Sheet WithBaseline;
CAIRN_TYPE(WithBaseline, .name = "Sheet", .baseline = blank_sheet)
    CAIRN_PROP(number)
CAIRN_END

typedef enum outcome {
    PASSES,
    IS_NOT_JUDGED,
    FAILS
} outcome;

static void see_finding(void *user, const cairn_finding *finding) {
    if (strstr(finding->message, "cannot be judged"))
        *(outcome *)user = IS_NOT_JUDGED;
}

static cairn_root sheet_as(cairn_type type, Sheet *sheet) {
    return cairn_root_of("sheet", type, sheet, CAIRN_ROOT_IS_IN_PLACE, false);
}

static cairn_image *image_of_save(cairn_context *build, cairn_buffer saved) {
    cairn_image *image = cairn_image_read_memory(build, saved.data, saved.size, NULL, &error);
    ASSERT_OK(image);
    return image;
}

static Sheet loaded;

/* Returns whether the old save loads. */
static bool judge(cairn_type old, Sheet sheet, cairn_context *build, cairn_type new, outcome expected) {
    const cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, new_build(NULL), sheet_as(old, &sheet));
    loaded = (Sheet){0};
    cairn_image *older = image_of_save(build, saved);
    cairn_image *newer = image_of_save(build, save_as(CAIRN_FORMAT_TEXT, build, sheet_as(new, &loaded)));
    outcome given = PASSES;
    if (!cairn_image_compatible(older, newer,
                                &(cairn_document_options){.report = see_finding, .user = &given}, &error))
        given = FAILS;
    cr_expect_eq(given, expected, "%d for %s", (int)given, (const char *)saved.data);
    cairn_image_destroy(older);
    cairn_image_destroy(newer);
    return load_saved(build, saved, sheet_as(new, &loaded), NULL);
}

#define JUDGE(Old, New, expected, ...) \
    judge(CAIRN_TYPE_OF(Old), (Sheet){__VA_ARGS__}, new_build(NULL), CAIRN_TYPE_OF(New), expected)

Test(compat, text_may_get_more_room_and_not_less) {
    cr_assert(JUDGE(WithInitial, WithName, PASSES, .initial = "A") && loaded.name[0] == 'A');
    cr_assert_not(JUDGE(WithName, WithInitial, FAILS, .name = "Ada"));
}

Test(compat, a_name_that_only_keys_an_array_or_a_bitset_is_missed) {
    cr_assert(JUDGE(WithPairByFewer, WithPairBySchool, PASSES, .pair = {1}) && loaded.pair[0] == 1);
    cr_assert_not(JUDGE(WithPairBySchool, WithPairByFewer, FAILS, .pair = {1, 2}));
    cr_assert_not(JUDGE(WithBitsBySchool, WithBitsByFewer, FAILS, .bits = {2}));
    cr_assert_not(JUDGE(WithBitset, WithBitsByFewer, FAILS, .bits = {2}));
}

Test(compat, what_comes_to_be_saved_by_name_loads_by_position) {
    cr_assert(JUDGE(WithNumber, WithIndex, IS_NOT_JUDGED, .number = 1) && loaded.number == 1);
    cr_assert(JUDGE(WithPair, WithPairByGuild, IS_NOT_JUDGED, .pair = {3, 4}) && loaded.pair[1] == 4);
    cr_assert(JUDGE(WithBytes, WithBitsByGuild, IS_NOT_JUDGED, .bits = {2}) && loaded.bits[0] == 2);
    cr_assert(JUDGE(WithBitset, WithBitsBySchool, PASSES, .bits = {2}) && loaded.bits[0] == 2);
    cr_assert_not(JUDGE(WithNumber, WithNumberAsBits, FAILS, .number = 1));
    cr_assert_not(JUDGE(WithPairByGuild, WithPair, FAILS, .pair = {3, 4}));
}

Test(compat, the_state_of_rows_needs_no_judging) {
    cr_assert(JUDGE(WithPairByGuild, WithPairByGuild, PASSES, .pair = {3, 4}));
}

Test(compat, a_new_list_needs_room_for_the_old_length) {
    cr_assert(JUDGE(WithList, WithCount, PASSES, .count = 2, .list = (int[]){1, 2}));
    cr_assert(JUDGE(WithList, WithTwoLists, PASSES, .count = 2, .list = (int[]){1, 2}));
    cr_assert_not(JUDGE(WithList, WithShortSecondList, FAILS, .count = 2, .list = (int[]){1, 2}));
}

Test(compat, a_type_may_gain_a_baseline_and_not_lose_it) {
    cr_assert(JUDGE(WithNumber, WithBaseline, PASSES, .number = 0) && loaded.number == 0);
    cr_assert(JUDGE(WithBaseline, WithNumber, FAILS, .number = 5) && loaded.number != 5);
}

#define MEANINGS(Name, rest, ...) \
    SHEET(Name, CAIRN_PROP(count) CAIRN_PROP(number, .name = "special", .tag = CAIRN_IS(count, __VA_ARGS__)) \
                    CAIRN_PROP(number, .tag = rest))

MEANINGS(WithListedRest, CAIRN_IS(count, 0, 2), 1)
MEANINGS(WithAnyRest, CAIRN_OTHERWISE(count), 1)
MEANINGS(WithLessRest, CAIRN_OTHERWISE(count), 1, 2)

Test(compat, an_arm_may_become_the_rest_and_the_rest_may_not_shrink) {
    cr_assert(JUDGE(WithListedRest, WithAnyRest, PASSES, .count = 2, .number = 7) && loaded.number == 7);
    cr_assert(JUDGE(WithAnyRest, WithAnyRest, PASSES, .count = 9, .number = 7) && loaded.number == 7);
    cr_assert_not(JUDGE(WithAnyRest, WithListedRest, FAILS, .count = 9, .number = 7));
    cr_assert_not(JUDGE(WithAnyRest, WithLessRest, FAILS, .count = 2, .number = 7));
    cr_assert_not(JUDGE(WithListedRest, WithLessRest, FAILS, .count = 2, .number = 7));
}

static bool judge_with_rules(const cairn_content_rule *rules, size_t count, outcome expected) {
    cairn_context *build = new_build(NULL);
    for (size_t i = 0; i < count; i++)
        ASSERT_OK(cairn_if_missing(build, &rules[i], &error));
    return judge(CAIRN_TYPE_OF(WithBitset), (Sheet){.bits = {2}}, build, CAIRN_TYPE_OF(WithBitsByFewer),
                 expected);
}

Test(compat, a_rule_of_the_newer_game_answers_for_a_name_that_is_gone) {
    const cairn_content_rule rules[] = {{.set = "School", .name = "WATER", .remedy = CAIRN_REMEDY_NULL},
                                        {.name = "FR*", .remedy = CAIRN_REMEDY_NULL},
                                        {.set = "School", .name = "FROST", .remedy = CAIRN_REMEDY_NONE}};
    cr_assert_not(judge_with_rules(rules, 1, FAILS));
    cr_assert(judge_with_rules(rules, 2, PASSES));
    cr_assert_not(judge_with_rules(rules, 3, FAILS));
}
