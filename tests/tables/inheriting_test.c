/* What a table indexes inherits element by element, from an archetype or from a row's baseline. */
#include "tables/bestiary.h"

TestSuite(inheriting, .fini = end_hunt, .timeout = TEST_TIMEOUT);

typedef struct Sword {
    int bane;
    int *bonus;
    int16_t luck[12];
    uint8_t slays[2];
} Sword;

CAIRN_TYPE(Sword)
    CAIRN_INDEX(bane, breeds)
    CAIRN_ARRAY_BY(bonus, breeds, CAIRN_OF_VALUE)
    CAIRN_ARRAY_BY(luck, breeds, CAIRN_OF_VALUE)
    CAIRN_BITSET_BY(slays, breeds, 0)
CAIRN_END

static Sword *sword;

#define SWORD CAIRN_ROOT(Sword, sword)

static void start_with_sting(const char *names, const char *values) {
    char text[256];
    start_hunt(names);
    const int size = snprintf(text, sizeof text, "object Sting type=Sword\n%s\nend\n", values);
    ASSERT_OK(cairn_register(context, CAIRN_TYPE_OF(Sword), &error));
    ASSERT_OK(cairn_mount_memory(context, "data", text, (size_t)size, NULL, &error));
}

static void spawn_sting(void) {
    start_with_sting(
        "rat orc wyrm",
        "bane=orc\nbonus={[rat]=1, [orc]=2}\nluck={[rat]=3, [orc]=4}\nslays={[rat]=true, [orc]=true}");
    sword = cairn_spawn(context, cairn_data_find(context, "data:Sting", NULL, &error), &error);
    ASSERT_OK(sword);
}

static void save_and_patch_sting(void) {
    save(SWORD);
    ASSERT_OK(cairn_free(context, SWORD, &error));
    start_with_sting("wyrm rat orc", "bane=wyrm\nbonus={[rat]=5, [orc]=6}\nluck={[rat]=7, "
                                     "[orc]=8}\nslays={[rat]=true, [orc]=true, [wyrm]=true}");
    ASSERT_OK(load(SWORD, NULL));
}

Test(inheriting, a_patch_to_an_archetype_shows_wherever_play_had_not) {
    FOR_EACH_FORMAT {
        spawn_sting();
        sword->bonus[0] = 0;
        sword->luck[1] = 0;
        sword->slays[0] = 0x02;
        save_and_patch_sting();
        cr_assert(sword->bane == 0 && sword->bonus[1] == 0 && sword->bonus[2] == 6);
        cr_assert(sword->luck[1] == 7 && sword->luck[2] == 0 && sword->slays[0] == 0x05);
        ASSERT_OK(cairn_free(context, SWORD, &error));
    }
}

Test(inheriting, what_is_as_in_the_archetype_is_not_saved) {
    spawn_sting();
    save_and_patch_sting();
    cr_assert(!file_says("orc") && sword->bonus[1] == 5 && sword->slays[0] == 0x07);
    ASSERT_OK(cairn_free(context, SWORD, &error));
}

Test(inheriting, an_array_that_the_game_has_freed_stays_null) {
    FOR_EACH_FORMAT {
        spawn_sting();
        free(sword->bonus);
        sword->bonus = NULL;
        save_and_patch_sting();
        cr_assert_null(sword->bonus);
        ASSERT_OK(cairn_free(context, SWORD, &error));
    }
}

Test(inheriting, a_patch_to_a_rows_bits_shows_beside_those_that_play_changed) {
    start_hunt("rat orc wyrm");
    breeds[0].fears[0] = 0x02;
    ASSERT_OK(cairn_set_baseline(context, HUNTER, &error));
    breeds[0].fears[0] = 0x01;
    save(HUNTER);
    start_hunt("rat orc wyrm");
    breeds[0].fears[0] = 0x06;
    ASSERT_OK(cairn_set_baseline(context, HUNTER, &error));
    ASSERT_OK(load(HUNTER, NULL));
    cr_assert_eq(breeds[0].fears[0], 0x05);
}

Test(inheriting, a_patching_load_keeps_the_elements_that_it_does_not_name) {
    static const char text[] =
        "object it type=Sword\nluck={[orc]=9}\nslays={[rat]=false, [wyrm]=true}\nend\nroot it=it\n";
    Sword it = {.luck = {1, 2}, .slays = {0x03}};
    start_hunt("rat orc wyrm");
    ASSERT_OK(cairn_load_memory(context, text, sizeof text - 1, CAIRN_IN_PLACE(Sword, it),
                                &(cairn_load_options){.mode = CAIRN_LOAD_PATCH}, &error));
    cr_assert(it.luck[0] == 1 && it.luck[1] == 9 && it.slays[0] == 0x06);
}
