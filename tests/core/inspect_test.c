#include <cairn/inspect.h>
#include <stb_ds.h>
#include <stdlib.h>

#include "core/world.h"

static cairn_context *context;
static World *world;
static Node *hero;
static Node *orc;
static cairn_value data;
static cairn_buffer answer;

#define ROOTS CAIRN_ROOTS(CAIRN_ROOT(World, world), CAIRN_ROOT(Node, hero), CAIRN_IN_PLACE(cairn_value, data))

static void start(void) {
    context = cairn_context_create(NULL);
    world = cairn_new(context, CAIRN_TYPE_OF(World), NULL);
    hero = cairn_new(context, CAIRN_TYPE_OF(Node), NULL);
    orc = cairn_new(context, CAIRN_TYPE_OF(Node), NULL);
    *world = (World){calloc(6, sizeof(Cell)), 3, 2, NULL};
    world->cells[5].light = 9;
    arrput(world->nodes, hero);
    arrput(world->nodes, orc);
    hero->next = hero->rival = orc;
    orc->hp = 3;
    data = cairn_table_value(cairn_table_create(context, NULL));
    cairn_list *list = cairn_list_create(context, NULL);
    cr_assert(cairn_list_push(context, list, cairn_float_value(0.5), NULL));
    cr_assert(cairn_table_set(context, data.as.table, cairn_string_value("two words"), cairn_list_value(list),
                              NULL));
    cr_assert(
        cairn_table_set(context, data.as.table, cairn_string_value("coins"), cairn_integer_value(4), NULL));
    cr_assert(cairn_set_name(context, CAIRN_TYPE_OF(Node), orc, "orc", NULL));
}

static void finish(void) {
    cairn_buffer_free(&answer);
    ASSERT_OK(cairn_free(context, ROOTS, &error));
    cairn_context_destroy(context);
}

TestSuite(inspect, .init = start, .fini = finish, .timeout = TEST_TIMEOUT);

static bool command(const char *line) {
    cairn_buffer_free(&answer);
    return cairn_command(context, ROOTS, line, &answer, &error);
}

static const char *ask(const char *line) {
    ASSERT_OK(command(line));
    return (const char *)answer.data;
}

static const char *complete(const char *line) {
    cairn_buffer_free(&answer);
    ASSERT_OK(cairn_complete(context, ROOTS, line, &answer, &error));
    return (const char *)answer.data;
}

Test(inspect, paths_go_through_references_grids_and_dynamic_values) {
    cr_assert_str_eq(ask("get hero.next.hp"), "3\n");
    cr_assert_str_eq(ask("  GET  hero.rival.HP\r\n"), "3\n");
    cr_assert_str_eq(ask("get orc.at"), "{x=1, y=2}\n");
    cr_assert_str_eq(ask("get hero.next"), "orc\n");
    cr_assert_str_eq(ask("get world.cells[2,1].light"), "9\n");
    cr_assert_str_eq(ask("get data[\"two words\"][0]"), "0.5\n");
    cr_assert_str_eq(ask("get data.coins"), "4\n");
}

Test(inspect, set_changes_each_kind_of_value) {
    ASSERT_OK(cairn_set(context, ROOTS, "hero.name", "\"a\\x1b[2J\"", &error));
    cr_assert_str_eq(hero->name, "a\x1b[2J");
    cr_assert_str_eq(ask("get hero.name"), "\"a\\x1b[2J\"\n");
    const char *const lines[] = {"set hero.hp -5",      "set hero.speed=2.5",  "set hero.mood = angry",
                                 "set hero.tag knight", "set hero.awake true", "set hero.slots[1] 7",
                                 "set orc.next hero",   "set hero.rival null", "set data.coins \"many\""};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        cr_assert_str_eq(ask(lines[i]), "");
    cr_assert(hero->hp == -5 && hero->speed == 2.5F && hero->mood == ANGRY && hero->awake &&
              hero->slots[1] == 7);
    cr_assert(strcmp(hero->tag, "knight") == 0 && orc->next == hero && !hero->rival);
    cr_assert_str_eq(cairn_table_get(data.as.table, cairn_string_value("coins"))->as.text.data, "many");
}

Test(inspect, a_mistake_names_its_cause_and_changes_nothing) {
    const Node before = *hero;
    ASSERT_FAILS(command("sett hero.hp 1"), CAIRN_ERROR_UNKNOWN, "did you mean \"set\"");
    ASSERT_FAILS(command("get hreo.hp"), CAIRN_ERROR_NOT_FOUND, "did you mean \"hero\"");
    ASSERT_FAILS(command("set hero.spede 1"), CAIRN_ERROR_UNKNOWN, "did you mean \"speed\"");
    ASSERT_FAILS(command("set hero.mood ANGRI"), CAIRN_ERROR_UNKNOWN, "did you mean \"ANGRY\"");
    ASSERT_FAILS(command("set hero.slots[0] 40000"), CAIRN_ERROR_RANGE, "hero.slots[0]: 40000 does not fit");
    ASSERT_FAILS(command("set hero.slots[3] 1"), CAIRN_ERROR_RANGE, "out of range for 3");
    ASSERT_FAILS(command("set hero.hp many"), CAIRN_ERROR_TYPE, "\"many\"");
    ASSERT_FAILS(command("set hero.tag 12345678"), CAIRN_ERROR_RANGE, "only 7 bytes");
    ASSERT_FAILS(command("set hero.next world"), CAIRN_ERROR_TYPE, "not a Node");
    ASSERT_FAILS(command("set world.width 99"), CAIRN_ERROR_REFUSED, "length");
    ASSERT_FAILS(command("get orc.next.hp"), CAIRN_ERROR_POINTER, "points at nothing");
    ASSERT_FAILS(command("reset hero"), CAIRN_ERROR_REFUSED, "friends");
    ASSERT_FAILS(command("describe Nod"), CAIRN_ERROR_UNKNOWN, "did you mean \"Node\"");
    cr_assert_arr_eq(&before, hero, sizeof before);
}

Test(inspect, a_stale_weak_pointer_is_never_followed) {
    hero->rival = malloc(sizeof(Node));
    free(hero->rival);
    cr_assert_str_eq(ask("get hero.rival"), "null\n");
    ASSERT_FAILS(command("get hero.rival.hp"), CAIRN_ERROR_POINTER, "not in the graph");
}

Test(inspect, changed_lists_differences_until_they_are_reset) {
    orc->at.y = 8;
    ask("set orc.name boss");
    cr_assert_str_eq(ask("changed hero.next"), "hero.next.name=\"boss\"\nhero.next.hp=3\nhero.next.at.y=8\n");
    cr_assert_not_null(strstr(ask("dump orc"), "orc.speed=1.0\norc.weight=0.0\n"));
    cr_assert_not_null(strstr(ask("changed"), "orc.hp=3\n"));
    ask("reset orc.at");
    ask("reset orc.name");
    cr_assert_str_eq(ask("changed orc"), "orc.hp=3\n");
}

Test(inspect, lists_types_objects_and_referrers) {
    cr_assert_not_null(strstr(ask("types"), "Spot: 2 properties in 8 bytes\n"));
    cr_assert_not_null(strstr(ask("describe node"), "  hp: i32 = 10\n"));
    cr_assert_str_eq(ask("objects Node"), "Node_1 type=Node\norc type=Node\n");
    cr_assert_str_eq(ask("refs orc"), "World_2.nodes[1]\nNode_1.next\nNode_1.rival (weak)\n");
    cr_assert_str_eq(ask("audit Spot"), "every byte is accounted for\n");
    cr_assert_not_null(strstr(ask("audit Node"), "after awake, are padding or a small member"));
    cr_assert_not_null(strstr(ask("help"), "roundtrip"));
}

typedef struct Drifting {
    int32_t count;
} Drifting;

static void drift(void *object, void *user) {
    (void)user;
    ((Drifting *)object)->count++;
}

CAIRN_TYPE(Drifting, .post_load = drift)
    CAIRN_PROP(count)
CAIRN_END

Test(inspect, roundtrip_gives_the_first_differing_path) {
    cr_assert_str_eq(ask("roundtrip"), "the loaded copy is identical\n");
    Drifting drifting = {4};
    cairn_buffer none;
    ASSERT_FAILS(cairn_command(context, CAIRN_IN_PLACE(Drifting, drifting), "roundtrip", &none, &error),
                 CAIRN_ERROR_CONFLICT, ".count");
    cr_assert_eq(drifting.count, 4);
}

Test(inspect, completes_commands_types_and_paths) {
    cr_assert_str_eq(complete("re"), "reset\nrefs\n");
    cr_assert_str_eq(complete("describe wo"), "describe World\n");
    cr_assert_str_eq(complete("get he"), "get hero\n");
    cr_assert_str_eq(complete("get or"), "get orc\n");
    cr_assert_str_eq(complete("set hero.next.s"),
                     "set hero.next.seed\nset hero.next.speed\nset hero.next.slots\nset hero.next.scores\n");
    cr_assert_str_eq(complete("get world.nodes["), "get world.nodes[0]\nget world.nodes[1]\n");
    cr_assert_str_eq(complete("get data.c"), "get data.coins\n");
    cr_assert_str_eq(complete("get nothing.h"), "");
}

static void find_friends(void *user, const cairn_type_info *type) {
    for (size_t i = 0; type->type == CAIRN_TYPE_OF(Node) && i < type->property_count; i++)
        if (strcmp(type->properties[i].type, "list ref Node") == 0)
            *(size_t *)user = type->properties[i].offset;
}

Test(inspect, a_program_can_list_properties_and_read_values) {
    size_t offset = 0;
    ASSERT_OK(cairn_list_types(context, ROOTS, find_friends, &offset, &error));
    cr_assert_eq(offset, offsetof(Node, friends));
    ASSERT_OK(cairn_get(context, ROOTS, "hero.mood", &answer, &error));
    cr_assert_str_eq((const char *)answer.data, "WARY");
}
