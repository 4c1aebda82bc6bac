/* Unknown data where a struct's presence or baseline is the game's to decide. */
#include "evolve/builds.h"

EVOLVE_SUITE(unknown_shapes);

typedef struct {
    bool used;
    int size;
} Pouch;
typedef struct {
    int kind;
    union {
        Pouch pouch;
        int coins;
    } as;
    Pouch pool[2];
} Pack;

static bool is_unused(const void *pouch) {
    return !((const Pouch *)pouch)->used;
}

CAIRN_TYPE(Pouch, .vacant = is_unused)
    CAIRN_PROP(used, .when_vacant = true)
    CAIRN_PROP(size)
CAIRN_END
CAIRN_TYPE(Pack)
    CAIRN_PROP(kind)
    CAIRN_STRUCT(as.pouch, Pouch, .name = "pouch", .tag = CAIRN_IS(kind, 1))
    CAIRN_PROP(as.coins, .name = "coins", .tag = CAIRN_IS(kind, 2))
    CAIRN_ARRAY(pool, CAIRN_OF_STRUCT(Pouch))
CAIRN_END

#define FILE_OF(more_properties, more) \
    "type Pouch\nused: bool\nsize: i32\nlabel: string\nend\ntype Pack\nkind: i32\npouch: Pouch " \
    "(conditional)\n" \
    "pool: array 2 Pouch\n" more_properties "\nend\nroot pack=A\n" more

static cairn_context *build;

static Pack *load_pack(const char *text) {
    Pack *pack = NULL;
    build = build ? build : new_build(NULL);
    ASSERT_OK(load_saved(build, text_of(text), CAIRN_ROOT(Pack, pack),
                         &(cairn_load_options){.unknown = CAIRN_UNKNOWN_KEEP}));
    return pack;
}

static cairn_buffer save_packs(Pack *first, Pack *second) {
    return save_as(CAIRN_FORMAT_TEXT, build, CAIRN_ROOTS(CAIRN_ROOT(Pack, first), CAIRN_ROOT(Pack, second)));
}

Test(unknown_shapes, it_goes_with_an_arm_or_a_slot_that_is_no_longer_in_use) {
    Pack *pack =
        load_pack(FILE_OF("", "object A type=Pack\nkind=1\npouch={used=true, label=\"herbs\"}\n"
                              "pool=[{used=true, label=\"gems\"}, {used=true, label=\"keys\"}]\nend\n"));
    cairn_buffer saved = save_packs(pack, NULL);
    cr_assert(mentions(saved, "herbs") && mentions(saved, "gems") && mentions(saved, "keys"));
    pack->kind = 2;
    pack->pool[0].used = false;
    saved = save_packs(pack, NULL);
    cr_assert(!mentions(saved, "herbs") && !mentions(saved, "gems") && mentions(saved, "keys"));
}

Test(unknown_shapes, a_spawned_object_keeps_its_differences_and_no_more) {
    static const char data[] = "object Usual type=Pack\npool[1].used=true\nend\n";
    build = new_build(NULL);
    ASSERT_OK(cairn_register(build, CAIRN_TYPE_OF(Pack), &error));
    ASSERT_OK(cairn_mount_memory(build, "data", data, sizeof data - 1, NULL, &error));
    const cairn_buffer saved = save_packs(
        load_pack(FILE_OF("mana: i32\nluck: i32",
                          "object A type=Pack from=data:Usual\nmana=0\npool[1].label=\"keys\"\nend\n")),
        NULL);
    cr_assert(mentions(saved, "from=data:Usual") && mentions(saved, "mana=0") && mentions(saved, "keys"),
              "%s", saved.data);
    cr_assert_not(mentions(saved, "luck=") || mentions(saved, "used="));
}

Test(unknown_shapes, packages_with_different_defaults_share_one_without_changing_a_value) {
    Pack *first = load_pack(FILE_OF("mana: i32 = 5", "object A type=Pack\nend\n"));
    Pack *second = load_pack(FILE_OF("mana: u8 = 9", "object A type=Pack\nend\n"));
    ASSERT_OK(cairn_set_name(build, CAIRN_TYPE_OF(Pack), second, "B", &error));
    const cairn_buffer saved = save_packs(first, second);
    cr_assert(mentions(saved, "mana: i32 = 5") && mentions(saved, "mana=9") && !mentions(saved, "mana=5"),
              "%s", saved.data);
}

Test(unknown_shapes, packages_that_disagree_still_save_and_say_what_is_lost) {
    Pack *first = load_pack(
        FILE_OF("mana: i32\ncharm: ref Charm", "type Charm\nend\nobject A type=Pack\nmana=1\nend\n"));
    Pack *second =
        load_pack(FILE_OF("mana: string\ncharm: ref Charm",
                          "type Charm\n(version 1)\nend\nobject A type=Pack\nmana=\"full\"\ncharm=C\nend\n"
                          "object C type=Charm\nend\n"));
    ASSERT_OK(cairn_set_name(build, CAIRN_TYPE_OF(Pack), second, "B", &error));
    cr_assert(mentions(save_packs(first, second), "mana=1"));
    cr_assert_eq(warning_count, 2, "%zu: %s", warning_count, warnings[0].message);
    cr_assert(strstr(warnings[0].message, "Pack.mana") && strstr(warnings[1].message, "version 1 of Charm"));
}

Test(unknown_shapes, a_fault_in_it_does_not_stop_the_game_from_saving) {
    Pack *pack = load_pack(FILE_OF("notes: list i32", "object A type=Pack\nkind=7\nnotes[3]=1\nend\n"));
    cr_assert(mentions(save_packs(pack, NULL), "kind=7"));
    cr_assert(warning_count == 1 && strstr(warnings[0].message, "A.notes"), "%s", warnings[0].message);
}
