/* Data files, archetypes and several packages. */
#include "evolve/builds.h"

EVOLVE_SUITE(data);

typedef struct {
    const char *name;
} Breed;
static const Breed breeds[] = {{"kobold"}, {"troll"}};
CAIRN_TABLE(breeds, Breed, breeds, 2, name)

typedef struct {
    char *name;
    int size;
} Slot;
typedef struct Beast {
    char *name;
    int hp, speed, count;
    float weight;
    Slot *slots;
    const Breed *breed;
    struct Beast *leader, *prey;
    cairn_type brain;
} Beast;
typedef struct {
    int count;
    Beast **beasts;
    cairn_link stairs;
} Floor;

CAIRN_TYPE(Slot)
    CAIRN_PROP(name)
    CAIRN_PROP(size)
CAIRN_END
CAIRN_TYPE(Beast)
    CAIRN_PROP(name)
    CAIRN_PROP(hp, .always = true)
    CAIRN_PROP(speed)
    CAIRN_PROP(weight)
    CAIRN_LIST(slots, count, CAIRN_OF_STRUCT(Slot))
    CAIRN_KEY(breed, breeds)
    CAIRN_REF(leader, Beast)
    CAIRN_WEAK(prey, Beast)
    CAIRN_TYPE_REF(brain)
CAIRN_END
CAIRN_TYPE(Floor)
    CAIRN_LIST(beasts, count, CAIRN_OF_REF(Beast))
    CAIRN_LINK(stairs)
CAIRN_END

#define BASE(speed) \
    "object Animal type=Beast\n speed=" speed \
    "\n slots=[{name=\"head\"}, {name=\"arm\"}, {name=\"leg\", size=2}]\nend\n" \
    "object Goblin from=Animal\n name=\"g\xC3\xB6" \
    "blin\"\n hp=7\n breed=kobold\n brain=Slot\nend\n"
static const char tribe[] = "object Chief from=Scout\n hp=20\n slots[2].name=\"tail\"\nend\n"
                            "object Scout from=base:Goblin\n slots[0].size=5\n leader=base:Animal\nend\n";

static cairn_context *build;

static bool mount(const char *package, const char *text) {
    if (!build) {
        build = new_build(NULL);
        ASSERT_OK(cairn_register(build, CAIRN_TYPE_OF(Beast), &error));
    }
    write_file(temp_path("beasts.cairn"), text, strlen(text));
    return cairn_mount_file(build, package, temp_path("beasts.cairn"), NULL, &error);
}

static const Beast *datum(const char *name) {
    const Beast *beast = cairn_data_find(build, name, CAIRN_TYPE_OF(Beast), &error);
    cr_assert_not_null(beast, "%s", error.message);
    return beast;
}

Test(data, archetypes_chain_across_packages_and_override_single_elements) {
    ASSERT_OK(mount("base", BASE("3")));
    ASSERT_OK(mount("tribe", tribe));
    const Beast *chief = datum("tribe:Chief");
    cr_assert(chief->hp == 20 && chief->speed == 3 && chief->count == 3 && chief->breed == &breeds[0]);
    cr_assert(chief->slots[0].size == 5 && chief->slots[2].size == 2 &&
              chief->leader == datum("base:Animal"));
    cr_assert(chief->brain == CAIRN_TYPE_OF(Slot));
    cr_assert_str_eq(chief->slots[2].name, "tail");
    cr_assert_str_eq(datum("tribe:Scout")->slots[2].name, "leg");
    cr_assert_str_eq(cairn_data_name(build, chief), "tribe:Chief");
    cr_assert_eq(cairn_data_at(build, "tribe", NULL, 0), chief);
    cr_assert_null(cairn_data_at(build, "tribe", NULL, 2));
}

Test(data, a_balance_patch_reaches_old_saves_and_their_wounds_stay) {
    ASSERT_OK(mount("base", BASE("3")));
    Beast *goblin = cairn_spawn(build, datum("base:Goblin"), &error);
    goblin->hp = 2;
    goblin->slots[1].size = 9;
    const cairn_buffer before = save_as(CAIRN_FORMAT_TEXT, build, CAIRN_ROOT(Beast, goblin));
    cr_assert(mentions(before, "from=base:Goblin") && !mentions(before, "speed=") &&
              !mentions(before, "head"));
    const Beast *archetype = datum("base:Goblin");
    ASSERT_OK(mount("base", BASE("4")));
    cr_assert(archetype == datum("base:Goblin") && archetype->speed == 4 && goblin->speed == 3);
    cr_assert_str_eq((char *)save_as(CAIRN_FORMAT_TEXT, build, CAIRN_ROOT(Beast, goblin)).data,
                     (char *)before.data);
    ASSERT_OK(cairn_free(build, CAIRN_ROOT(Beast, goblin), &error));
    ASSERT_OK(load_saved(build, before, CAIRN_ROOT(Beast, goblin), NULL));
    cr_assert(goblin->speed == 4 && goblin->hp == 2 && goblin->slots[1].size == 9);
    cr_assert_eq(cairn_archetype_of(build, goblin), archetype);
}

Test(data, a_reload_that_fails_changes_nothing_and_one_that_drops_an_object_warns) {
    ASSERT_OK(mount("base", BASE("3")));
    const Beast *goblin = datum("base:Goblin");
    cr_assert_not(mount("base", BASE("4") "object Bad from=Goblin\n breed=ogre\nend\n"));
    cr_assert(goblin->speed == 3 && !cairn_data_find(build, "base:Bad", NULL, NULL));
    ASSERT_OK(mount("base", "object Animal type=Beast\nend\n"));
    cr_assert(warning_count == 1 && strstr(warnings[0].message, "base:Goblin"));
    cr_assert(goblin->hp == 7 && !cairn_data_find(build, "base:Goblin", NULL, NULL));
}

Test(data, an_editors_habits_change_nothing) {
    ASSERT_OK(mount("clean", BASE("3")));
    ASSERT_OK(mount("typed", "\xEF\xBB\xBF\r\nOBJECT Animal Type = beast\r\n\tSpeed = 3\r\n\r\n"
                             "\tslots=[{name=\"head\"}, {name=\"arm\"}, {name=\"leg\", size=2,},]\r\nEnd\r\n"
                             "object Goblin from=animal\r\n name=\"g\xC3\xB6"
                             "blin\"\r\n HP=7 \r\n breed=Kobold\r\n brain=slot\r\nend"));
    Beast clean = *datum("clean:Goblin");
    Beast typed = *datum("typed:Goblin");
    cr_assert_eq(cairn_compare(build, CAIRN_IN_PLACE(Beast, clean), CAIRN_IN_PLACE(Beast, typed), &error),
                 CAIRN_EQUAL, "%s", error.message);
}

Test(data, each_mistake_has_its_file_line_column_and_cause) {
    static const struct {
        const char *text;
        uint32_t line;
        const char *cause;
    } mistakes[] = {
        {"object A type=Beast\nend\nobject B from=Z\nend\n", 3, "\"Z\""},
        {"\nobject A from=base:Gobln\nend\n", 2, "\"base:Gobln\" is not mounted"},
        {"\nobject A type=Beast from=base:Gobln\nend\n", 2, "did you mean \"base:Goblin\""},
        {"object A type=Beast\n leader=caves:Boss\nend\n", 2, "\"caves\" is not mounted"},
        {"object A type=Beast\n breed=kobld\nend\n", 2, "did you mean \"kobold\""},
        {"object A type=Beast\n brain=Slott\nend\n", 2, "did you mean \"Slot\""},
        {"object A type=Beast\n sped=1\nend\n", 2, "did you mean \"speed\""},
        {"object A from=base:Goblin\n slots[7].size=1\nend\n", 2, "index 7"},
        {"object A type=Beast from=A\nend\n", 1, "cycle"},
        {"object A type=Beast\nend\nobject A type=Beast\nend\n", 3, "line 1"},
        {"object A type=Beast\n hp=1\n hp=2\nend\n", 3, "line 2"},
        {"object A type=Beast\n weight=1,5\nend\n", 2, "comma"},
        {"object A type=Beast\n name=\xE2\x80\x9Cx\xE2\x80\x9D\nend\n", 2, "curly"},
        {"object A type=Beast\n<<<<<<< HEAD\n hp=1\n=======\n hp=2\n>>>>>>> other\nend\n", 2, "merge"},
        {"\xFF\xFEo", 1, "UTF-16"},
    };
    ASSERT_OK(mount("base", BASE("3")));
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        cr_expect(!mount("bad", mistakes[i].text) && strstr(error.file, "beasts.cairn") &&
                      error.line == mistakes[i].line && error.column > 0 &&
                      strstr(error.reason, mistakes[i].cause),
                  "mistake %zu: %s", i, error.message);
}

Test(data, one_run_reports_every_mistake) {
    cr_assert_not(mount(
        "bad",
        "object A type=Beast\n breed=kobld\n leader=caves:Boss\nend\nobject B type=Beast\n brain=X\nend\n"));
    cr_assert(error.line == 2 && warning_count == 2 && warnings[0].line == 3 && warnings[1].line == 6, "%zu",
              warning_count);
    warning_count = 0;
    cr_assert_not(mount("bad", "object A type=Beast\n sped=1\n weight=1,5\nend\nobject B from=C\nend\n"));
    cr_assert(error.line == 2 && warning_count == 2 && warnings[0].line == 3 && warnings[1].line == 5, "%zu",
              warning_count);
}

Test(data, each_allocation_of_a_mount_may_fail) {
    static const char *const files[][2] = {{"base", BASE("3")}, {"tribe", tribe}, {"base", BASE("4")}};
    bool failed = true;
    for (size_t fail_at = 1; failed; fail_at++) {
        counting_heap heap = {0};
        build = cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
        ASSERT_OK(cairn_register(build, CAIRN_TYPE_OF(Beast), &error));
        heap.fail_at = heap.calls + fail_at;
        for (size_t i = 0; i < 3; i++) {
            if (cairn_mount_memory(build, files[i][0], files[i][1], strlen(files[i][1]), NULL, &error))
                continue;
            cr_assert_eq(error.code, CAIRN_ERROR_MEMORY, "%zu: %s", fail_at, error.message);
            cr_assert(i < 2 ? !cairn_data_at(build, files[i][0], NULL, 0) : datum("base:Goblin")->speed == 3);
            ASSERT_OK(cairn_mount_memory(build, files[i][0], files[i][1], strlen(files[i][1]), NULL, &error));
        }
        cr_assert(datum("base:Goblin")->speed == 4 && datum("tribe:Chief")->hp == 20);
        failed = heap.calls >= heap.fail_at;
        cairn_context_destroy(build);
        cr_assert_eq(heap.live, 0, "allocation %zu", fail_at);
    }
}

static void capture(cairn_image *image, const char *package, Floor *floor) {
    ASSERT_OK(cairn_capture(build, image, CAIRN_ROOT(Floor, floor), &(cairn_save_options){.package = package},
                            &error));
}

static Floor *restore(const cairn_image *image, const char *package) {
    Floor *floor = NULL;
    ASSERT_OK(cairn_restore(build, image, CAIRN_ROOT(Floor, floor), &(cairn_load_options){.package = package},
                            &error));
    return floor;
}

static void note_path(void *paths, const char *path) {
    strncat(paths, path, 60);
}

Test(data, levels_load_alone_link_to_each_other_and_trade_creatures) {
    Beast rat = {.hp = 1};
    Beast wolf = {.hp = 2};
    Beast bat = {.hp = 3};
    Floor upper = {2, (Beast *[]){&rat, &wolf}, {{0}, {0}}};
    Floor lower = {1, (Beast *[]){&bat}, {{0}, {0}}};
    build = new_build(NULL);
    cairn_image *image = cairn_image_create(build, &error);
    ASSERT_OK(cairn_link_to(build, &upper.stairs, "lower", CAIRN_TYPE_OF(Beast), &bat, &error));
    capture(image, "upper", &upper);
    capture(image, "lower", &lower);
    ASSERT_OK(cairn_image_write_file(image, temp_path("game.cairn"), NULL, &error));
    cairn_image_destroy(image);

    build = new_build(NULL);
    image = cairn_image_read_file(build, temp_path("game.cairn"), NULL, &error);
    Floor *here = restore(image, "upper");
    Floor *there = restore(image, here->stairs.package);
    Beast *linked =
        cairn_find(build, CAIRN_ROOT(Floor, there), here->stairs.object, CAIRN_TYPE_OF(Beast), &error);
    cr_assert(linked && linked->hp == 3, "%s", error.message);
    linked->leader = here->beasts[--here->count];
    here->beasts[0]->prey = linked->leader;
    char paths[200] = "";
    ASSERT_OK(cairn_list_incoming(build, CAIRN_ROOT(Floor, there), CAIRN_ROOT(Floor, here), note_path, paths,
                                  &error));
    cr_assert_not_null(strstr(paths, ".prey"), "%s", paths);
    capture(image, "lower", there);
    capture(image, "upper", here);
    ASSERT_OK(cairn_free(build, CAIRN_ROOTS(CAIRN_ROOT(Floor, here), CAIRN_ROOT(Floor, there)), &error));

    here = restore(image, "upper");
    there = restore(image, "lower");
    cr_assert(here->count == 1 && !here->beasts[0]->prey && there->beasts[0]->leader->hp == 2);
    cr_assert_eq(cairn_find(build, CAIRN_ROOT(Floor, there), here->stairs.object, NULL, &error),
                 there->beasts[0]);
    ASSERT_OK(cairn_free(build, CAIRN_ROOTS(CAIRN_ROOT(Floor, here), CAIRN_ROOT(Floor, there)), &error));
    cairn_image_destroy(image);
}
