/* Roots whose variables are renamed. */
#include "builds.h"

EVOLVE_SUITE(renamed_roots);

typedef struct Purse {
    int gold;
} Purse;

CAIRN_TYPE(Purse)
    CAIRN_PROP(gold)
CAIRN_END

static Purse hero = {7};
static Purse bank = {100};
static Purse player;

Test(renamed_roots, a_former_name_loads_and_is_not_kept_as_unknown) {
    const cairn_root old = CAIRN_ROOTS(CAIRN_IN_PLACE(Purse, hero), CAIRN_IN_PLACE(Purse, bank));
    const cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, new_build(NULL), old);
    cairn_context *build = new_build(NULL);
    const cairn_root roots = CAIRN_ROOTS(cairn_root_was(CAIRN_IN_PLACE(Purse, player), "bank avatar hero"),
                                         CAIRN_IN_PLACE(Purse, bank));
    ASSERT_OK(load_saved(build, saved, roots, &reporting));
    cr_assert(player.gold == 7 && bank.gold == 100);
    cr_assert_not_null(strstr(report, "renamed"), "%s", report);
    cr_assert_not(mentions(save_as(CAIRN_FORMAT_TEXT, build, roots), "root hero"));
}

Test(renamed_roots, one_that_is_defaulted_beside_an_unknown_one_of_its_type_warns) {
    const cairn_root old = CAIRN_ROOTS(CAIRN_IN_PLACE(Purse, hero), CAIRN_IN_PLACE(Purse, bank));
    const cairn_buffer saved = save_as(CAIRN_FORMAT_BINARY, new_build(NULL), old);
    ASSERT_OK(load_saved(new_build(NULL), saved,
                         CAIRN_ROOTS(CAIRN_IN_PLACE(Purse, player), CAIRN_IN_PLACE(Purse, bank)),
                         &(cairn_load_options){.default_missing_roots = true}));
    cr_assert(player.gold == 0 && warning_count == 1);
    cr_assert_not_null(strstr(warnings[0].message, "no root \"player\", but has \"hero\""));
}

static bool use_storage(cairn_root roots, bool (*call)(cairn_storage *, const char *, cairn_error *)) {
    const cairn_storage_options options = {.roots = roots, .save_path = temp_path("saves")};
    cairn_storage *storage = cairn_storage_create(new_build(NULL), &options, &error);
    const bool done = storage && call(storage, "slot", &error);
    cairn_storage_destroy(storage);
    return done;
}

Test(renamed_roots, storage_names_and_pairs_them_as_a_plain_load_does) {
    Purse purses[1] = {{5}};
    const size_t first = 0;
    ASSERT_OK(use_storage(CAIRN_IN_PLACE(Purse, purses[first]), cairn_storage_save));
    ASSERT_OK(use_storage(CAIRN_IN_PLACE(Purse, player), cairn_storage_load));
    cr_assert_eq(player.gold, 5);
    ASSERT_OK(use_storage(
        CAIRN_ROOTS(cairn_root_was(CAIRN_IN_PLACE(Purse, hero), "purses"), CAIRN_IN_PLACE(Purse, bank)),
        cairn_storage_load));
    cr_assert(hero.gold == 5 && bank.gold == 0);
}
