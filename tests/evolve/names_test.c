/* Given names that look like a type and a serial, in builds whose types change. */
#include "evolve/builds.h"

EVOLVE_SUITE(names);

typedef struct {
    int pages;
} Journal;
typedef struct {
    int weight;
} Tool;
typedef struct {
    Tool *tool;
    Journal *journal;
    cairn_link bookmark;
} Satchel;
typedef struct {
    int pages;
} Diary;
typedef struct {
    int pages;
} Lengthy;

CAIRN_TYPE(Journal)
    CAIRN_PROP(pages)
CAIRN_END
CAIRN_TYPE(Tool)
    CAIRN_PROP(weight)
CAIRN_END
CAIRN_TYPE(Satchel)
    CAIRN_REF(tool, Tool)
    CAIRN_REF(journal, Journal)
    CAIRN_LINK(bookmark)
CAIRN_END
CAIRN_TYPE(Diary, .was = "Journal")
    CAIRN_PROP(pages)
CAIRN_END
CAIRN_TYPE(Lengthy, .name = "A_type_whose_name_is_too_long_to_stand_whole_in_any_link_at_all")
    CAIRN_PROP(pages)
CAIRN_END

#ifdef CAIRN_WITH_JANSSON
#define LAST_FORMAT CAIRN_FORMAT_JSON
#else
#define LAST_FORMAT CAIRN_FORMAT_BINARY
#endif

/* From a build with no Journal. The next new object gets the serial 3. */
static const char old_save[] =
    "type Satchel\n tool: ref Tool\nend\ntype Tool\n weight: i32\nend\nroot pack=Satchel_1\n"
    "object Satchel_1\n tool=Journal_3\nend\n"
    "object Journal_3 type=Tool serial=2\n weight=5\nend\n";

static void *find(cairn_context *build, Satchel *pack, const char *name) {
    return cairn_find(build, CAIRN_ROOT(Satchel, pack), name, NULL, &error);
}

Test(names, a_given_name_outlives_the_arrival_of_a_type_and_an_object_that_would_be_called_so) {
    for (cairn_format format = 0; format <= LAST_FORMAT; format++) {
        cairn_context *build = new_build(NULL);
        Satchel *pack = NULL;
        ASSERT_OK(load_saved(build, text_of(old_save), CAIRN_ROOT(Satchel, pack), NULL));
        Journal journal = {9};
        pack->journal = &journal;
        ASSERT_OK(cairn_link_to(build, &pack->bookmark, "main", CAIRN_TYPE_OF(Journal), &journal, &error));
        cr_assert_str_eq(pack->bookmark.object, "Journal__3");
        const cairn_buffer saved = save_as(format, build, CAIRN_ROOT(Satchel, pack));

        cairn_context *later = new_build(NULL);
        ASSERT_OK(load_saved(later, saved, CAIRN_ROOT(Satchel, pack), NULL));
        cr_assert(pack->tool->weight == 5 && pack->journal->pages == 9);
        cr_assert_eq(find(later, pack, "Journal_3"), pack->tool);
        cr_assert_eq(find(later, pack, pack->bookmark.object), pack->journal);
        const cairn_buffer again = save_as(format, later, CAIRN_ROOT(Satchel, pack));
        cr_assert(again.size == saved.size && memcmp(again.data, saved.data, saved.size) == 0);
    }
}

Test(names, kept_data_may_bring_the_type_and_the_name) {
    const char *text = "type Satchel\n tool: ref Tool\n extra: ref Map\nend\ntype Tool\n weight: i32\nend\n"
                       "type Map\nend\nroot pack=Satchel_1\nobject Satchel_1\n extra=Journal_3\nend\n"
                       "object Journal_3 type=Map serial=2\nend\n";
    for (cairn_format format = 0; format <= LAST_FORMAT; format++) {
        cairn_context *build = new_build(NULL);
        Satchel *pack = NULL;
        ASSERT_OK(load_saved(build, text_of(text), CAIRN_ROOT(Satchel, pack),
                             &(cairn_load_options){.unknown = CAIRN_UNKNOWN_KEEP}));
        Journal journal = {9};
        pack->journal = &journal;
        ASSERT_OK(cairn_link_to(build, &pack->bookmark, "main", CAIRN_TYPE_OF(Journal), &journal, &error));
        cr_assert_str_eq(pack->bookmark.object, "Journal__3");
        const cairn_buffer saved = save_as(format, build, CAIRN_ROOT(Satchel, pack));
        ASSERT_OK(load_saved(new_build(NULL), saved, CAIRN_ROOT(Satchel, pack), NULL));
        cr_assert_eq(pack->journal->pages, 9);
    }
}

Test(names, a_data_file_keeps_its_names_whatever_types_the_game_has) {
    const char *data = "object Journal_2 type=Tool\n weight=1\nend\nobject Tool_1\n weight=2\nend\n"
                       "object Satchel_1\nend\nobject Tool_01 from=Tool_1\nend\n";
    cairn_context *build = new_build(NULL);
    ASSERT_OK(cairn_register(build, CAIRN_TYPE_OF(Satchel), &error));
    ASSERT_OK(cairn_mount_memory(build, "data", data, strlen(data), NULL, &error));
    const Tool *tool = cairn_data_find(build, "data:Journal_2", CAIRN_TYPE_OF(Tool), &error);
    cr_assert(tool && tool->weight == 1, "%s", error.message);
    ASSERT_OK(cairn_data_find(build, "data:Tool_1", CAIRN_TYPE_OF(Tool), &error));
    ASSERT_OK(cairn_data_find(build, "data:Tool_01", CAIRN_TYPE_OF(Tool), &error));
    ASSERT_OK(cairn_data_find(build, "data:Satchel_1", CAIRN_TYPE_OF(Satchel), &error));
}

Test(names, a_number_is_a_serial_only_after_a_name_of_the_objects_type) {
    cairn_context *build = new_build(NULL);
    Diary *diary = NULL;
    ASSERT_OK(load_saved(
        build, text_of("type Journal\n pages: i32\nend\nroot diary=Journal_2\nobject Journal_2\nend\n"),
        CAIRN_ROOT(Diary, diary), NULL));
    const char *const names[] = {"Diary_2", "Journal_2", "Anything__2"};
    for (size_t i = 0; i < 3; i++)
        cr_assert_eq(cairn_find(build, CAIRN_ROOT(Diary, diary), names[i], NULL, &error), diary, "%s",
                     names[i]);
    ASSERT_FAILS(cairn_find(build, CAIRN_ROOT(Diary, diary), "goblin_2", NULL, &error), CAIRN_ERROR_NOT_FOUND,
                 "goblin_2");
}

Test(names, a_link_finds_an_object_whose_type_has_a_long_name) {
    cairn_context *build = new_build(NULL);
    Lengthy object = {0};
    cairn_link link;
    ASSERT_OK(cairn_link_to(build, &link, "main", CAIRN_TYPE_OF(Lengthy), &object, &error));
    cr_assert_eq(cairn_find(build, CAIRN_IN_PLACE(Lengthy, object), link.object, NULL, &error), &object);
}

Test(names, a_name_has_one_holder_even_if_an_archetype_is_gone) {
    const char *data = "object Axe type=Tool\nend\n";
    const char *other = "object Saw type=Tool\nend\n";
    cairn_context *build = new_build(NULL);
    ASSERT_OK(cairn_register(build, CAIRN_TYPE_OF(Satchel), &error));
    ASSERT_OK(cairn_mount_memory(build, "data", data, strlen(data), NULL, &error));
    Tool *tool = cairn_spawn(build, cairn_data_find(build, "data:Axe", NULL, &error), &error);
    Satchel pack = {.tool = tool};
    ASSERT_OK(cairn_set_name(build, CAIRN_TYPE_OF(Tool), tool, "Mine", &error));
    ASSERT_OK(cairn_set_name(build, CAIRN_TYPE_OF(Satchel), &pack, "Mine", &error));
    ASSERT_OK(cairn_mount_memory(build, "data", other, strlen(other), NULL, &error));
    cairn_buffer saved;
    ASSERT_OK(cairn_save_memory(build, &saved, CAIRN_IN_PLACE(Satchel, pack), NULL, &error));
    cr_assert_not_null(strstr((const char *)saved.data, "object Mine type=Satchel"));
    cr_assert_null(strstr((const char *)saved.data, "object Mine type=Tool"));
    cairn_buffer_free(&saved);
    ASSERT_OK(cairn_free(build, CAIRN_ROOT(Tool, tool), &error));
}
