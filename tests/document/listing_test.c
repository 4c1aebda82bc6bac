#include <stdio.h>
#include <stdlib.h>

#include "document/fixture.h"

static cairn_listing *listing;

static void end_listing(void) {
    cairn_listing_destroy(listing);
    end_fixture();
}

TestSuite(listing, .init = start_fixture, .fini = end_listing, .timeout = TEST_TIMEOUT);

static const char cave[] =
    "package main\n"
    "enum State\n Idle Hunt\nend\n"
    "flags Status\n Asleep Huge\nend\n"
    "type Tile\n state: State as u8\n note: string\n glow: array 2 u8\nend\n"
    "type Item\n name: string = \"item\"\n count: u8 = 1\nend\n"
    "type Rat\n name: string = \"rat\"\n hp: i32 = 10 (always)\n state: State\n status: Status\n slots: list "
    "Item\n"
    " resist: map i32\n target: weak Rat\n holding: weak Item\n home: link\n arm: u8 (conditional)\nend\n"
    "type Level\n king: weak Rat\n rats: list ref Rat\n loot: list Item\n tiles: grid Tile\n picture: grid "
    "u8\nend\n"
    "type Turn\n value: i32\nend\n"
    "root level=Level_1\nroot turn=Turn_7\nroot nobody=null\nroot best=Level_1.loot[1]\n"
    "object Level_1 type=Level\n king=Rat_3\n rats=[Rat_2, Rat_3, Rat_4]\n loot=[{name=\"rope\"}, "
    "{name=\"lamp\"}]\n"
    " tiles:{ 2x2\n '.'={state=Idle}\n '!'={state=Hunt}\n |..|\n |.!|\n [1,1].note=\"a lair\"\n }\n"
    " picture:{ 3x1\n 'a'=0\n 'b'=200\n |abb|\n }\nend\n"
    "object Rat_2 type=Rat\n name=\"Ada \\\"\\x01\"\n hp=10\n status=Huge\n resist[Fire]=5\n target=Rat_3\n"
    " holding=Level_1.loot[1]\n home=deep:Nest\nend\n"
    "object Rat_3 type=Rat from=Chief\n slots[1].count=3\n arm=1\nend\n"
    "object Rat_4 type=Rat from=monsters:Giant\n hp=70\n slots[2].count=4\n home=far:Away\nend\n"
    "object Chief type=Rat serial=6\n hp=7\n slots=[{name=\"club\"}, {name=\"bone\"}]\nend\n"
    "object Turn_7 type=Turn\n value=41\nend\n"
    "package deep\n"
    "type Nest\n back: link\n eggs: i32\nend\n"
    "root nest=Nest\n"
    "object Nest type=Nest serial=8\n back=main:level\n eggs=7\nend\n";

static cairn_image *open_text(const char *text) {
    cairn_image *image = parse(text);
    cairn_listing_destroy(listing);
    ASSERT_OK(listing = cairn_listing_create(image, &error));
    return image;
}

static cairn_image *open_cave(void) {
    return open_text(cave);
}

/* What a test wants of each node: its Path, Name, Index, Type, Value, State, Baseline, Archetype, target (>),
 * pReview, part Count, Kind and rOle. */
static const char *columns;

static void append(const char *text) {
    const size_t used = strlen(report);
    (void)snprintf(report + used, sizeof report - used, "%s", text ? text : "-");
}

static void gather_node(void *user, const cairn_node *node) {
    static const char *const states[] = {"default", "changed", "inherited"};
    static const char *const roles[] = {"part", "object", "root"};
    static const char *const kinds[] = {"nothing",   "bool",   "integer", "float", "enum",
                                        "flags",     "string", "bytes",   "key",   "link",
                                        "reference", "struct", "list",    "map",   "grid"};
    char index[24];
    char count[24];
    (void)user;
    (void)snprintf(index, sizeof index, "%lu", (unsigned long)node->index);
    (void)snprintf(count, sizeof count, "%lu", (unsigned long)node->part_count);
    const char *const letters = "PNITVSBA>RCKO";
    const char *const cells[] = {node->path,       node->name,          index,          node->type,
                                 node->value,      states[node->state], node->baseline, node->archetype,
                                 node->target,     node->preview,       count,          kinds[node->kind],
                                 roles[node->role]};
    for (const char *column = columns; *column; column++) {
        append(cells[strchr(letters, *column) - letters]);
        append(column[1] ? " " : "\n");
    }
}

static const char *listed(cairn_query_kind kind, const char *subject, const char *wanted) {
    cairn_cursor cursor = {0};
    columns = wanted;
    report[0] = '\0';
    ASSERT_OK(cairn_listing_query(listing, &(cairn_query){kind, subject, gather_node}, &cursor, &error));
    cr_assert(cursor.finished && cursor.progress == 1 && cursor.index == cursor.total);
    return report;
}

Test(listing, parts_tell_changed_values_from_defaults) {
    open_cave();
    ASSERT_TEXT(listed(CAIRN_QUERY_PARTS, "level.rats[0]", "PIKVSB"),
                "Rat_2.name 0 string \"Ada \\\"\\x01\" changed \"rat\"\n"
                "Rat_2.hp 1 integer 10 default -\n"
                "Rat_2.state 2 enum Idle default -\n"
                "Rat_2.status 3 flags Huge changed 0\n"
                "Rat_2.slots 4 list null default -\n"
                "Rat_2.resist 5 map {[Fire]=5} changed -\n"
                "Rat_2.target 6 reference Rat_3 changed null\n"
                "Rat_2.holding 7 reference Level_1.loot[1] changed null\n"
                "Rat_2.home 8 link deep:Nest changed null\n");
}

Test(listing, an_heir_is_held_against_its_archetype) {
    open_cave();
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "Rat_3.hp", "VSA"), "7 default Chief\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_PARTS, "Rat_3.slots", "NS"), "[0] default\n[1] changed\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_PARTS, "Rat_3.slots[1]", "NVSB"),
                ".name \"bone\" default -\n.count 3 changed 1\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "Rat_3.arm", "IV"), "9 1\n");
}

Test(listing, what_the_game_supplies_is_inherited) {
    open_cave();
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "Rat_4.name", "VSA"), "(inherited) inherited monsters:Giant\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "Rat_4.hp", "VSB"), "70 changed -\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_PARTS, "Rat_4.slots", "PIV"), "Rat_4.slots[2] 0 {count=4, ...}\n");
}

Test(listing, roots_and_objects_show_what_their_paths_lead_to) {
    open_cave();
    ASSERT_TEXT(listed(CAIRN_QUERY_ROOTS, NULL, "NPTOC"), "level Level_1 Level root 5\n"
                                                          "turn Turn_7.value i32 root 0\n"
                                                          "nobody nobody ref any root 0\n"
                                                          "best Level_1.loot[1] Item root 2\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_OBJECTS, "main", "NI"),
                "Level_1 0\nRat_2 1\nRat_3 2\nRat_4 3\nChief 4\nTurn_7 5\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_OBJECTS, "deep", "PV"), "deep:Nest {back=main:level, eggs=7}\n");
}

Test(listing, references_and_links_give_their_targets) {
    open_cave();
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "Rat_2.holding", ">R"), "Level_1.loot[1] -\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "Rat_2.home", ">"), "deep:Nest\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "deep:nest.back", ">"), "Level_1\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "Rat_4.home", ">"), "-\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "level.rats[2]", "R"),
                "{hp=70, slots={[2]={count=4, ...}, ...}, home=far:Away, ...}\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_PARTS, "Rat_2.home", "P"), "deep:Nest.back\ndeep:Nest.eggs\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_PARTS, "Rat_2.holding", "P"),
                "Level_1.loot[1].name\nLevel_1.loot[1].count\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_PARTS, "Rat_3.target", "P"), "");
}

Test(listing, referrers_include_roots_links_and_heirs) {
    open_cave();
    ASSERT_TEXT(listed(CAIRN_QUERY_REFERRERS, "Rat_3", "P"), "Level_1.king\nLevel_1.rats[1]\nRat_2.target\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_REFERRERS, "level", "PO"),
                "level root\nbest root\nRat_2.holding part\ndeep:Nest.back part\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_REFERRERS, "level.loot[1]", "P"), "best\nRat_2.holding\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_REFERRERS, "level.loot[0]", "P"), "");
    ASSERT_TEXT(listed(CAIRN_QUERY_REFERRERS, "Chief", "PO"), "Rat_3 object\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_REFERRERS, "deep:Nest", "P"), "Rat_2.home\ndeep:nest\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_REFERRERS, "turn", "P"), "turn\n");
}

Test(listing, a_route_goes_through_owners) {
    open_cave();
    ASSERT_TEXT(listed(CAIRN_QUERY_ROUTE, "Rat_3.slots[1].count", "NIO"),
                "level 0 root\n.rats 1 part\n[1] 1 part\n.slots 4 part\n[1] 1 part\n.count 1 part\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_ROUTE, "Chief.hp", "NIO"), "Chief 4 object\n.hp 1 part\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_ROUTE, "Turn_7", "NP"), "turn Turn_7.value\n");
}

Test(listing, a_search_finds_names_and_values) {
    open_cave();
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "BONE", "P"), "Rat_3.slots[1].name\nChief.slots[1].name\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "chief", "P"), "Chief\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "fire", "P"), "Rat_2.resist[Fire]\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "lair", "P"), "Level_1.tiles[1,1].note\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "eggs", "P"), "deep:Nest.eggs\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, " HP = 7 ", "P"), "Rat_3.hp\nChief.hp\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "name=\"ada\"", "P"), "Rat_2.name\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "turn=41", "P"), "Turn_7.value\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "status=huge", "P"), "Rat_2.status\n");
}

static void check_content(void *user, const cairn_node *node) {
    const char *expected = user;
    char choices[64] = "";
    for (size_t i = 0; i < node->choice_count; i++)
        (void)snprintf(choices + strlen(choices), sizeof choices - strlen(choices), "%s;", node->choices[i]);
    if (node->choices)
        cr_assert_str_eq(choices, expected);
    else
        cr_assert(node->size && memcmp(node->bytes, expected, node->size) == 0 && !expected[node->size]);
    append("seen");
}

Test(listing, a_node_has_its_bytes_and_its_choices) {
    static char cases[][2][16] = {{"Rat_2.name", "Ada \"\x01"},
                                  {"level.picture", "\0\310\310"},
                                  {"Rat_2.state", "Idle;Hunt;"},
                                  {"Rat_2.status", "Asleep;Huge;"}};
    open_cave();
    for (size_t i = 0; i < 4; i++)
        ASSERT_OK(cairn_listing_query(
            listing, &(cairn_query){CAIRN_QUERY_VALUE, cases[i][0], check_content, cases[i][1]}, NULL,
            &error));
    ASSERT_TEXT(report, "seenseenseenseen");
}

Test(listing, grids_have_cells_and_layers_that_can_be_drawn) {
    const cairn_image *image = open_cave();
    ASSERT_TEXT(listed(CAIRN_QUERY_GRIDS, NULL, "PC"), "Level_1.tiles 4\nLevel_1.picture 3\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_PARTS, "level.tiles", "NS"),
                "[0,0] default\n[1,0] default\n[0,1] default\n[1,1] changed\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_LAYERS, "level.picture", "PN"), "Level_1.picture \n");
    ASSERT_TEXT(
        listed(CAIRN_QUERY_LAYERS, "level.tiles", "PN"),
        "Level_1.tiles.state .state\nLevel_1.tiles.glow[0] .glow[0]\nLevel_1.tiles.glow[1] .glow[1]\n");
    cairn_picture picture;
    ASSERT_OK(cairn_image_draw(image, "Level_1.tiles.glow[1]", &picture, NULL, &error));
    cairn_buffer_free(&picture.pixels);
}

#ifdef CAIRN_WITH_JANSSON
static const char plain_json[] =
    "{\"hero\": {\"two words\": [1.5, null, {\"key\": \"Ada\"}], \"value\": true}}";

Test(listing, dynamic_lists_and_tables_have_their_items_as_parts) {
    open_text(plain_json);
    ASSERT_TEXT(listed(CAIRN_QUERY_PARTS, "data.hero", "NKV"),
                "[\"two words\"] reference [1.5, null, {key=\"Ada\"}]\n.value bool true\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_PARTS, "data.hero[\"two words\"]", "NK"),
                "[0] float\n[1] nothing\n[2] reference\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "key", "NV"), ".key \"Ada\"\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "value", "NV"), ".value true\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_ROUTE, "data.hero[\"two words\"][2].key", "NI"),
                "data 0\n.hero 0\n[\"two words\"] 0\n[2] 2\n.key 0\n");
}
#endif

Test(listing, an_object_that_a_root_hides_goes_by_its_serial) {
    open_text("type A\n n: i32\nend\nroot boss=A_1\nobject A_1\n n=1\nend\nobject boss type=A serial=2\n "
              "n=2\nend\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "n=2", "P"), "A__2.n\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "A__2.n", "V"), "2\n");
}

Test(listing, any_query_gives_the_same_a_node_at_a_time) {
    static const char *const subjects[] = {
        "turn", "Rat_2", "Rat_3.slots[1]", "level.tiles", NULL, NULL, "level", "e", NULL};
    open_cave();
    for (int kind = 0; kind <= CAIRN_QUERY_GRIDS; kind++) {
        char *whole = strdup(listed((cairn_query_kind)kind, subjects[kind], "PNIV"));
        const cairn_query query = {(cairn_query_kind)kind, subjects[kind], gather_node, .most = 1,
                                   .effort = 1};
        report[0] = '\0';
        for (cairn_cursor cursor = {0}; !cursor.finished;) {
            const cairn_cursor before = cursor;
            ASSERT_OK(cairn_listing_query(listing, &query, &cursor, &error));
            cr_assert(cursor.index <= before.index + 1 && cursor.progress >= before.progress);
        }
        ASSERT_TEXT(report, whole);
        free(whole);
    }
}

Test(listing, a_cursor_goes_straight_into_a_huge_array) {
    open_text(
        "type A\n marks: array 1000000000 i32\nend\nroot a=A_1\nobject A_1\n marks[999999999]=5\nend\n");
    cairn_cursor cursor = {.index = 999999998};
    columns = "NVS";
    ASSERT_OK(cairn_listing_query(listing, &(cairn_query){CAIRN_QUERY_PARTS, "a.marks", gather_node}, &cursor,
                                  &error));
    ASSERT_TEXT(report, "[999999998] 0 default\n[999999999] 5 changed\n");
    cr_assert_eq(cursor.total, 1000000000);
    ASSERT_TEXT(listed(CAIRN_QUERY_MATCHES, "5", "P"), "A_1.marks[999999999]\n");
}

/* A list of `count` nodes from the root, beside two objects that are large enough to be kept decoded. */
static void open_chain(int count) {
    static char text[1 << 18];
    char *end = text + sprintf(text, "type N\n next: ref N\n filler: list i32\nend\nroot head=N_1\n");
    for (int i = 1; i <= count; i++) {
        end +=
            sprintf(end, i < count ? "object N_%d type=N\n next=N_%d\n" : "object N_%d type=N\n", i, i + 1);
        end += sprintf(end, " filler=[");
        for (int element = 0; i <= 2 && element < 9000; element++)
            end += sprintf(end, "%d,", i * element);
        end += sprintf(end, "]\nend\n");
    }
    open_text(text);
}

Test(listing, a_route_that_is_too_long_starts_at_the_object) {
    open_chain(70);
    cr_assert_eq(strlen(listed(CAIRN_QUERY_ROUTE, "N_65", "I")), 2 * (CAIRN_LONGEST_ROUTE + 1));
    ASSERT_TEXT(listed(CAIRN_QUERY_ROUTE, "N_66.next", "NO"), "N_66 object\n.next part\n");
}

Test(listing, large_objects_can_be_read_in_turn) {
    open_chain(3);
    for (int turn = 0; turn < 2; turn++) {
        ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "N_1.filler[8999]", "V"), "8999\n");
        ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "N_3.filler", "V"), "[]\n");
        ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "N_1.filler[7]", "V"), "7\n");
        ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "head.next.filler[7]", "V"), "14\n");
    }
}

typedef struct path_list {
    char *paths[4096];
    size_t count;
} path_list;

static void add_path(void *user, const cairn_node *node) {
    path_list *list = user;
    cr_assert_lt(list->count, sizeof list->paths / sizeof *list->paths);
    list->paths[list->count++] = strdup(node->path);
}

static void add_step(void *user, const cairn_node *node) {
    char index[24];
    add_path(user, node);
    (void)snprintf(index, sizeof index, "%lu", (unsigned long)node->index);
    add_path(user, &(cairn_node){.path = index});
}

static void free_paths(path_list *list) {
    while (list->count)
        free(list->paths[--list->count]);
}

/* Each node of a route is the part, at its index, of the one before. */
static void check_route(const char *path) {
    static path_list route;
    ASSERT_OK(cairn_listing_query(listing, &(cairn_query){CAIRN_QUERY_ROUTE, path, add_step, &route}, NULL,
                                  &error));
    for (size_t i = 2; i < route.count; i += 2) {
        cairn_cursor cursor = {.index = strtoul(route.paths[i + 1], NULL, 10)};
        const cairn_query query = {CAIRN_QUERY_PARTS, route.paths[i - 2], add_path, &route, .most = 1};
        ASSERT_OK(cairn_listing_query(listing, &query, &cursor, &error));
        ASSERT_TEXT(route.paths[route.count - 1], route.paths[i]);
        free(route.paths[--route.count]);
    }
    free_paths(&route);
}

static void check_every_path(const cairn_image *image) {
    static path_list all;
    cairn_listing_destroy(listing);
    ASSERT_OK(listing = cairn_listing_create(image, &error));
    ASSERT_OK(
        cairn_listing_query(listing, &(cairn_query){CAIRN_QUERY_MATCHES, "", add_path, &all}, NULL, &error));
    size_t checked = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (!strpbrk(all.paths[i], ".["))
            continue;
        listed(CAIRN_QUERY_VALUE, all.paths[i], "P");
        *strchr(report, '\n') = '\0';
        ASSERT_TEXT(report, all.paths[i]);
        check_route(all.paths[i]);
        checked++;
    }
    cr_assert_geq(checked, 5);
    free_paths(&all);
}

Test(listing, every_path_leads_back_to_its_node) {
    check_every_path(open_cave());
    check_every_path(
        keep(cairn_image_read_file(context, SOURCE_DIR "/tests/text/every_feature.cairn", NULL, &error)));
    check_every_path(
        keep(cairn_image_read_file(context, SOURCE_DIR "/tests/golden/1.0.0/slot.cairn", NULL, &error)));
#ifdef CAIRN_WITH_JANSSON
    check_every_path(parse(plain_json));
#endif
}

Test(listing, it_does_not_see_later_changes) {
    cairn_image *image = open_cave();
    ASSERT_OK(cairn_image_set(image, "turn", "42", NULL, &error));
    cairn_image_remove(image, "deep");
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "turn", "V"), "41\n");
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "deep:nest.eggs", "V"), "7\n");
}

Test(listing, a_bad_query_says_why_and_changes_nothing) {
    open_cave();
    cairn_cursor cursor = {.index = 1};
#define QUERY(...) cairn_listing_query(listing, &(cairn_query){__VA_ARGS__}, &cursor, &error)
    ASSERT_FAILS(QUERY(CAIRN_QUERY_PARTS, "level.rat", gather_node), CAIRN_ERROR_NOT_FOUND,
                 "did you mean \"rats\"");
    ASSERT_FAILS(QUERY(CAIRN_QUERY_ROUTE, "level.rats[9]", gather_node), CAIRN_ERROR_RANGE,
                 "its length is 3");
    ASSERT_FAILS(QUERY(CAIRN_QUERY_LAYERS, "level.rats", gather_node), CAIRN_ERROR_TYPE, "level.rats");
    ASSERT_FAILS(QUERY(CAIRN_QUERY_ROOTS, "deap", gather_node), CAIRN_ERROR_NOT_FOUND, "deep");
    ASSERT_FAILS(QUERY(CAIRN_QUERY_MATCHES, NULL, gather_node), CAIRN_ERROR_ARGUMENT, "no subject");
    ASSERT_FAILS(QUERY(CAIRN_QUERY_GRIDS), CAIRN_ERROR_ARGUMENT, "no callback");
    ASSERT_FAILS(QUERY((cairn_query_kind)99, "", gather_node), CAIRN_ERROR_UNSUPPORTED, "99");
    cr_assert_eq(cursor.index, 1);
    ASSERT_TEXT(listed(CAIRN_QUERY_VALUE, "turn", "V"), "41\n");
}

static void add_usage(void *user, const cairn_usage *usage) {
    uint64_t *bytes = user;
    char line[128];
    bytes[usage->kind] += usage->bytes;
    (void)snprintf(line, sizeof line, "%d %s:%s %lu\n", (int)usage->kind, usage->package, usage->name,
                   (unsigned long)usage->count);
    append(line);
}

Test(listing, usage_accounts_for_every_byte) {
    uint64_t bytes[CAIRN_USAGE_UNKNOWN + 1] = {0};
    const cairn_image *image = open_cave();
    ASSERT_OK(cairn_image_usage(image, add_usage, &(cairn_document_options){.user = bytes}, &error));
    cr_assert_eq(bytes[CAIRN_USAGE_PACKAGE],
                 bytes[CAIRN_USAGE_SCHEMA] + bytes[CAIRN_USAGE_INDEX] + bytes[CAIRN_USAGE_TYPE]);
    ASSERT_REPORTED("0 main: 6\n");
    ASSERT_REPORTED("3 main:Rat 4\n");
    report[0] = '\0';
    ASSERT_OK(cairn_image_usage(image, add_usage, &(cairn_document_options){.package = "deep", .user = bytes},
                                &error));
    ASSERT_TEXT(report, "0 deep: 1\n3 deep:Nest 1\n4 deep:back 1\n4 deep:eggs 1\n1 deep: 1\n2 deep: 1\n");
}
