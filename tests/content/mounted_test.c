/* Mounted objects that are gone, be they pointed at or archetypes. */
#include "content/rules.h"

PATCH_SUITE(mounted);

typedef struct Vigour {
    int now, most;
} Vigour;

typedef struct Beast {
    char name[16];
    Vigour vigour;
    int speed;
    int scars[3];
    int *tricks;
    int trick_count;
    const struct Beast *idol;
} Beast;

typedef struct Herd {
    Beast *leader;
    const Beast *totem;
    const Vigour *envied;
    const Beast *banner;
} Herd;

CAIRN_TYPE(Vigour)
    CAIRN_PROP(now)
    CAIRN_PROP(most)
CAIRN_END

CAIRN_TYPE(Beast)
    CAIRN_PROP(name)
    CAIRN_STRUCT(vigour, Vigour)
    CAIRN_PROP(speed)
    CAIRN_ARRAY(scars, CAIRN_OF_VALUE)
    CAIRN_LIST(tricks, trick_count, CAIRN_OF_VALUE)
    CAIRN_REF(idol, Beast)
CAIRN_END

CAIRN_TYPE(Herd)
    CAIRN_REF(leader, Beast)
    CAIRN_REF(totem, Beast)
    CAIRN_WEAK(envied, Vigour)
    CAIRN_REF(banner, Beast, .required = true)
CAIRN_END

static Herd herd;
#define HERD CAIRN_IN_PLACE(Herd, herd)

static void mount(const char *package, const char *text) {
    ASSERT_OK(cairn_mount_memory(context, package, text, strlen(text), NULL, &error));
}

static const Beast *beast(const char *name) {
    const Beast *found = cairn_data_find(context, name, CAIRN_TYPE_OF(Beast), &error);
    ASSERT_OK(found);
    return found;
}

static void start(bool with_mod) {
    ASSERT_OK(cairn_free(context, HERD, &error));
    restart();
    ASSERT_OK(cairn_register(context, CAIRN_TYPE_OF(Herd), &error));
    mount(
        "base",
        "object Blob type=Beast\n name=\"blob\"\n vigour={now=10, most=10}\n speed=1\n tricks=[1, 1]\nend\n");
    if (with_mod)
        mount("mod", "object Yak type=Beast\n name=\"yak\"\n vigour={now=50, most=50}\n speed=7\n scars=[4, "
                     "4, 4]\n tricks=[5, 6]\nend\n"
                     "object Elk from=Yak\n name=\"elk\"\nend\n");
}

static void save_modded_herd(void) {
    start(true);
    herd = (Herd){cairn_spawn(context, beast("mod:Yak"), &error), beast("mod:Elk"), &beast("mod:Elk")->vigour,
                  NULL};
    herd.leader->vigour.now = 3;
    herd.leader->scars[1] = 0;
    herd.leader->tricks[1] = 1;
    herd.leader->idol = beast("mod:Elk");
    save(HERD);
    start(false);
}

static void load_with_the_mod(void) {
    start(true);
    ASSERT_OK(load(HERD, NULL));
    cr_assert(cairn_archetype_of(context, herd.leader) == beast("mod:Yak"));
    cr_assert_str_eq(herd.leader->name, "yak");
    cr_assert(herd.leader->vigour.most == 50 && herd.leader->scars[0] == 4 && !herd.leader->scars[1]);
}

static void finish(void) {
    ASSERT_OK(cairn_free(context, HERD, &error));
}

Test(mounted, without_a_rule_the_load_fails_and_lists_them_all) {
    FOR_EACH_FORMAT {
        save_modded_herd();
        cr_assert_str_eq(missing_in_file(HERD), "Beast:mod:Elk! Vigour:mod:Elk! Beast:mod:Yak!");
        ASSERT_FAILS(load(HERD, NULL), CAIRN_ERROR_NOT_FOUND,
                     "is not mounted; also missing: \"mod:Yak\" in Beast");
    }
}

Test(mounted, placeholders_stand_in_and_the_real_objects_return) {
    FOR_EACH_FORMAT {
        save_modded_herd();
        for (int session = 0; session < 2; session++) {
            start(false);
            stand_in("Beast", "base:Blob");
            stand_in("Vigour", NULL);
            ASSERT_OK(load(HERD, NULL));
            cr_assert(herd.totem == beast("base:Blob") && !herd.envied && herd.leader->idol == herd.totem);
            cr_assert(cairn_archetype_of(context, herd.leader) == herd.totem);
            cr_assert(herd.leader->vigour.now == 3 && herd.leader->vigour.most == 10);
            save(HERD);
        }
        load_with_the_mod();
        cr_assert(herd.totem == beast("mod:Elk") && herd.envied == &herd.totem->vigour &&
                  herd.leader->idol == herd.totem);
        cr_assert(herd.leader->vigour.now == 3 && herd.leader->speed == 7);
        cr_assert(herd.leader->trick_count == 2 && herd.leader->tricks[0] == 5 &&
                  herd.leader->tricks[1] == 1);
        finish();
    }
}

Test(mounted, a_value_that_comes_to_equal_the_placeholders_is_still_the_objects_own) {
    FOR_EACH_FORMAT {
        save_modded_herd();
        stand_in(NULL, NULL);
        stand_in("Beast", "base:Blob");
        ASSERT_OK(load(HERD, NULL));
        herd.leader->vigour.now = 10;
        herd.leader->speed = 2;
        herd.leader->idol = NULL;
        save(HERD);
        load_with_the_mod();
        cr_assert(herd.leader->vigour.now == 10 && herd.leader->speed == 2 && !herd.leader->idol);
        finish();
    }
}

Test(mounted, with_null_for_its_archetype_an_object_has_its_types_defaults) {
    FOR_EACH_FORMAT {
        save_modded_herd();
        stand_in(NULL, NULL);
        ASSERT_OK(load(HERD, NULL));
        cr_assert(!herd.totem && !herd.leader->name[0] && herd.leader->vigour.now == 3);
        cr_assert_null(cairn_archetype_of(context, herd.leader));
        save(HERD);
        load_with_the_mod();
        cr_assert(herd.totem == beast("mod:Elk"));
        finish();
    }
}

Test(mounted, one_may_be_renamed_or_move_to_another_package) {
    save_modded_herd();
    mount("north", "object Ox type=Beast\n name=\"ox\"\nend\nobject Moose type=Beast\nend\n");
    if_missing("Beast", "mod:Yak", CAIRN_REMEDY_RENAME, "north:Ox");
    if_missing(NULL, "mod:Elk", CAIRN_REMEDY_RENAME, "north:Moose");
    cr_assert_str_empty(missing_in_file(HERD));
    ASSERT_OK(load(HERD, NULL));
    cr_assert_str_eq(herd.leader->name, "ox");
    cr_assert(herd.totem == beast("north:Moose") && herd.envied == &herd.totem->vigour);
    save(HERD);
    cr_assert_not(file_says("mod:"));
    finish();
}

Test(mounted, a_required_pointer_cannot_be_null) {
    start(true);
    herd.banner = beast("mod:Elk");
    save(HERD);
    start(false);
    if_missing(NULL, NULL, CAIRN_REMEDY_NULL, NULL);
    cr_assert_str_eq(missing_in_file(HERD), "Beast:mod:Elk!");
    ASSERT_FAILS(load(HERD, NULL), CAIRN_ERROR_NOT_FOUND, "mod:Elk");
    stand_in("Beast", "base:Blob");
    ASSERT_OK(load(HERD, NULL));
}

Test(mounted, a_root_that_the_load_does_not_ask_for_lacks_nothing) {
    start(true);
    const Beast *pet = beast("mod:Yak");
    Herd other = {.totem = pet};
    save(CAIRN_ROOTS(HERD, CAIRN_IN_PLACE(Herd, other)));
    start(false);
    cr_assert_str_empty(missing_in_file(HERD));
    ASSERT_OK(load(HERD, NULL));
}
