/* Whatever rewrites a save without loading it must know that rows differ from a baseline that only the game
 * has: a value that equals its type's default is then a change, and one that is omitted is not that default.
 */
#include <cairn/document.h>
#include <cairn/migrate.h>

#include "tables/bestiary.h"

TestSuite(rewriting, .fini = end_hunt, .timeout = TEST_TIMEOUT);

static void start_as(cairn_root root) {
    start_hunt("rat orc");
    ASSERT_OK(cairn_set_baseline(context, root, &error));
}

static void save_a_hunt(void) {
    start_as(HUNTER);
    breeds[0].limit = 0;
    breeds[1].kills = 2;
    doors[1].lock = 0;
    doors[3].paint = 5;
    hunter.met = calloc(2, sizeof *hunter.met);
    save(HUNTER);
}

static void assert_loads_the_hunt(cairn_root root) {
    start_as(root);
    ASSERT_OK(load(root, NULL));
    cr_assert(breeds[0].limit == 0 && breeds[1].limit == 50 && breeds[1].kills == 2);
    cr_assert(doors[0].lock == 9 && doors[1].lock == 0 && doors[3].lock == 9 && doors[3].paint == 5);
    cr_assert(hunter.met && !hunter.met[1]);
}

static bool change_nothing(cairn_migration *migration, cairn_error *refusal) {
    (void)migration;
    (void)refusal;
    return true;
}

typedef Breed LaterBreed;
typedef Door LaterDoor;
typedef Hunter LaterHunter, BareHunter, PlainHunter;

CAIRN_TYPE(LaterBreed, .name = "Breed", .version = 1)
    CAIRN_PROP(limit)
    CAIRN_PROP(kills)
    CAIRN_MIGRATION(0, change_nothing)
CAIRN_END

CAIRN_TYPE(LaterDoor, .name = "Door", .version = 1)
    CAIRN_PROP(lock)
    CAIRN_PROP(paint)
    CAIRN_MIGRATION(0, change_nothing)
CAIRN_END

CAIRN_TYPE(LaterHunter, .name = "Hunter", .version = 1)
    HUNTER_PROPERTIES(LaterBreed, LaterDoor)
    CAIRN_MIGRATION(0, change_nothing)
CAIRN_END

Test(rewriting, a_migration_keeps_what_play_changed_and_nothing_else) {
    save_a_hunt();
    assert_loads_the_hunt(HUNTER_AS(LaterHunter));
    cr_assert_null(strstr(report, "not in the file"), "%s", report);
}

Test(rewriting, a_migration_does_not_make_a_blank_row_pass_for_a_new_one) {
    start_hunt("rat orc");
    breeds[0].limit = 0;
    save(HUNTER);
    start_as(HUNTER_AS(LaterHunter));
    ASSERT_OK(load(HUNTER_AS(LaterHunter), NULL));
    cr_assert(breeds[0].limit == 0 && !hunter.met);
}

CAIRN_TYPE(BareHunter, .name = "Hunter")
    CAIRN_PROP(level)
CAIRN_END

Test(rewriting, a_build_that_lacks_the_properties_carries_them) {
    save_a_hunt();
    start_hunt("rat orc");
    ASSERT_OK(load(HUNTER_AS(BareHunter), NULL));
    save(HUNTER_AS(BareHunter));
    assert_loads_the_hunt(HUNTER);
}

typedef Breed PlainBreed;
typedef Door PlainDoor;

CAIRN_TYPE(PlainBreed, .name = "Breed")
    CAIRN_PROP(kills)
CAIRN_END

CAIRN_TYPE(PlainDoor, .name = "Door")
    CAIRN_PROP(paint)
CAIRN_END

CAIRN_TYPE(PlainHunter, .name = "Hunter")
    HUNTER_PROPERTIES(PlainBreed, PlainDoor)
CAIRN_END

Test(rewriting, a_build_that_lacks_some_of_a_rows_properties_carries_them) {
    FOR_EACH_FORMAT {
        save_a_hunt();
        start_as(HUNTER_AS(PlainHunter));
        ASSERT_OK(load(HUNTER_AS(PlainHunter), NULL));
        save(HUNTER_AS(PlainHunter));
        assert_loads_the_hunt(HUNTER);
    }
}

static cairn_image *saved_image(void) {
    cairn_image *image = cairn_image_read_file(context, save_path(), NULL, &error);
    ASSERT_OK(image);
    return image;
}

Test(rewriting, a_file_alone_does_not_claim_to_know_what_the_baseline_has) {
    cairn_buffer value;
    save_a_hunt();
    cairn_image *image = saved_image();
    ASSERT_OK(cairn_image_check(image, NULL, &error));
    const char *const omitted[] = {"hunter.lore[orc].limit", "hunter.doors[0].lock", "hunter.doors[3].lock"};
    for (size_t i = 0; i < COUNT(omitted); i++)
        cr_assert(!cairn_image_get(image, omitted[i], &value, NULL, &error) &&
                      error.code == CAIRN_ERROR_NOT_FOUND,
                  "%s", omitted[i]);
#ifdef CAIRN_WITH_JANSSON
    ASSERT_OK(
        cairn_image_write_memory(image, &value, &(cairn_save_options){.format = CAIRN_FORMAT_JSON}, &error));
    const char *orc = strstr((const char *)value.data, "\"orc\":");
    cr_assert(orc && strstr(orc, "\"kills\"") < strstr(orc, "\"limit\""), "%s", orc);
    cairn_buffer_free(&value);
#endif
    cairn_image_destroy(image);
}

Test(rewriting, an_edit_can_give_a_row_its_types_default) {
    FOR_EACH_FORMAT {
        start_as(HUNTER);
        hunter.met = calloc(2, sizeof *hunter.met);
        save(HUNTER);
        const char *const edits[][2] = {{"hunter.lore[rat].limit", "0"}, {"hunter.lore[orc].kills", "2"},
                                        {"hunter.doors[1].lock", "0"},   {"hunter.doors[3].paint", "5"},
                                        {"hunter.quarry", "orc"},        {"hunter.sworn[orc]", "true"}};
        for (size_t i = 0; i < COUNT(edits); i++)
            ASSERT_OK(cairn_edit_file(context, save_path(), edits[i][0], edits[i][1], NULL, &error));
        assert_loads_the_hunt(HUNTER);
        cr_assert(hunter.quarry == 1 && hunter.sworn[0] == 0x02);
    }
}

static cairn_image *captured_image(void) {
    save(HUNTER);
    return saved_image();
}

Test(rewriting, a_merge_takes_each_sides_rows) {
    start_as(HUNTER);
    hunter.met = calloc(2, sizeof *hunter.met);
    cairn_image *base = captured_image();
    breeds[0].limit = 0;
    doors[3].paint = 5;
    cairn_image *ours = captured_image();
    breeds[0].limit = 50;
    doors[3].paint = 0;
    breeds[1].kills = 2;
    doors[1].lock = 0;
    cairn_image *theirs = captured_image();
    cairn_image *merged = cairn_image_merge(base, ours, theirs, NULL, &error);
    ASSERT_OK(merged);
    ASSERT_OK(cairn_image_write_file(merged, save_path(), NULL, &error));
    cairn_image *const images[] = {base, ours, theirs, merged};
    for (size_t i = 0; i < COUNT(images); i++)
        cairn_image_destroy(images[i]);
    assert_loads_the_hunt(HUNTER);
}

Test(rewriting, a_merge_is_refused_if_only_one_side_has_a_baseline) {
    start_hunt("rat orc");
    cairn_buffer saves[3];
    for (size_t i = 0; i < COUNT(saves); i++) {
        if (i == 2)
            ASSERT_OK(cairn_set_baseline(context, HUNTER, &error));
        hunter.wounds[0] = (int16_t)(i == 1);
        hunter.level = i == 2;
        ASSERT_OK(cairn_save_memory(context, &saves[i], HUNTER, NULL, &error));
    }
    cairn_image *images[COUNT(saves)];
    for (size_t i = 0; i < COUNT(saves); i++) {
        images[i] = cairn_image_read_memory(context, saves[i].data, saves[i].size, NULL, &error);
        ASSERT_OK(images[i]);
    }
    for (size_t ours = 1; ours <= 2; ours++)
        ASSERT_FAILS(cairn_image_merge(images[0], images[ours], images[3 - ours], NULL, &error),
                     CAIRN_ERROR_CONFLICT, "Hunter.lore was saved against a baseline on one side only");
    for (size_t i = 0; i < COUNT(saves); i++) {
        cairn_image_destroy(images[i]);
        cairn_buffer_free(&saves[i]);
    }
}

Test(rewriting, a_property_that_rows_have_gained_comes_from_the_baseline_even_in_an_older_save) {
    start_hunt("rat orc");
    breeds[1].kills = 2;
    doors[3].paint = 5;
    save(HUNTER_AS(PlainHunter));
    start_as(HUNTER);
    breeds[0].limit = doors[0].lock = 1;
    ASSERT_OK(load(HUNTER, NULL));
    cr_assert(breeds[0].limit == 50 && breeds[1].limit == 50 && breeds[1].kills == 2);
    cr_assert(doors[0].lock == 9 && doors[3].lock == 9 && doors[3].paint == 5);
}
