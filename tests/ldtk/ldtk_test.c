#include <stdio.h>
#include <unistd.h>

#include "support/support.h"

TestSuite(ldtk, .timeout = TEST_TIMEOUT);

#define PACK "'" PROGRAM_DIR "/ldtk_pack'"

static void assert_figures(const char *map, const char *figures) {
    const char *output;
    for (int binary = 0; binary < 2; binary++) {
        cr_assert_eq(run(&output, PACK " '%s' '%s' %s", map, temp_path("packed"), binary ? "--binary" : ""),
                     0, "%s", output);
        cr_assert_str_eq(output, figures);
        cr_assert_eq(run(&output, PACK " --stats '%s'", temp_path("packed")), 0, "%s", output);
        cr_assert_str_eq(output, figures);
    }
}

#define SAMPLES SOURCE_DIR "/../shared/data/ldtk/"

Test(ldtk, the_editors_own_samples_keep_their_figures) {
    if (access(SAMPLES, R_OK) != 0)
        cr_skip_test("LDtk's sample maps are not beside the checkout");
    assert_figures(SAMPLES "Entities.ldtk", "levels=1 entities=27 refs=14 tiles=1479 tile_sum=1069\n");
    assert_figures(SAMPLES "Typical_TopDown_example.ldtk",
                   "levels=3 entities=21 refs=4 tiles=1024 tile_sum=363\n");
    assert_figures(SAMPLES "WorldMap_GridVania_layout.ldtk",
                   "levels=21 entities=77 refs=10 tiles=21504 tile_sum=17122\n");
}

#define LEVEL(layers) "{\"identifier\":\"One\",\"worldX\":0,\"worldY\":0,\r\n\"layerInstances\":" layers "}"
#define LAYER(cells, target) \
    "[{\"__identifier\":\"L\",\"__cWid\":2,\"__cHei\":1,\"intGridCsv\":" cells ",\"entityInstances\":[" \
    "{\"__identifier\":\"Door\",\"iid\":\"a\",\"px\":[1,2],\"width\":16,\"height\":8,\"fieldInstances\":[" \
    "{\"__identifier\":\"to\",\"__type\":\"Array<EntityRef>\",\"__value\":[null,{\"entityIid\":\"" target \
    "\"}]}]}]}]"

static const char *map_of(const char *json) {
    write_file(temp_path("map.ldtk"), json, strlen(json));
    return temp_path("map.ldtk");
}

Test(ldtk, takes_a_byte_order_mark_and_several_worlds) {
    assert_figures(
        map_of("\xEF\xBB\xBF{\"levels\":[],\"worlds\":[{\"levels\":[" LEVEL(LAYER("[3,70000]", "a")) "]}]}"),
        "levels=1 entities=1 refs=1 tiles=2 tile_sum=70003\n");
}

static void assert_refused(const char *json, const char *cause) {
    const char *output;
    cr_assert_eq(run(&output, PACK " '%s' '%s'", map_of(json), temp_path("packed")), 1, "%s", output);
    cr_assert_not_null(strstr(output, cause), "%s", output);
    cr_assert_neq(access(temp_path("packed"), F_OK), 0);
}

#define SEPARATE(path) "{\"levels\":[{\"layerInstances\":null,\"externalRelPath\":\"" path "\"}]}"

Test(ldtk, follows_levels_in_separate_files) {
    const char *level = "\xEF\xBB\xBF" LEVEL(LAYER("[3,4]", "a"));
    cr_assert_eq(run(NULL, "mkdir '%s'", temp_path("map")), 0);
    write_file(temp_path("map/One.ldtkl"), level, strlen(level));
    assert_figures(map_of(SEPARATE("map/One.ldtkl")), "levels=1 entities=1 refs=1 tiles=2 tile_sum=7\n");
}

Test(ldtk, reads_no_level_outside_the_projects_folder) {
    static const char *const projects[] = {SEPARATE("../game2/One.ldtkl"), SEPARATE("link/One.ldtkl"),
                                           SEPARATE("/One.ldtkl")};
    const char *level = LEVEL(LAYER("[3,4]", "a"));
    const char *output;
    cr_assert_eq(run(NULL, "cd '%s' && mkdir game game2 && ln -s ../game2 game/link", temp_path("")), 0);
    write_file(temp_path("game2/One.ldtkl"), level, strlen(level));
    for (size_t i = 0; i < sizeof projects / sizeof *projects; i++) {
        write_file(temp_path("game/map.ldtk"), projects[i], strlen(projects[i]));
        cr_assert_eq(run(&output, "cd '%s' && " PACK " map.ldtk packed", temp_path("game")), 1);
        cr_assert_not_null(strstr(output, "is outside the project's folder"), "%s", output);
    }
}

Test(ldtk, says_why_it_cannot_take_a_map) {
    assert_refused("{\"levels\":[" LEVEL("null") "]}", "the level One has no layers");
    assert_refused("{\"levels\":[" LEVEL(LAYER("[1]", "a")) "]}", "1 cells, not 2 by 1");
    assert_refused("{\"levels\":[" LEVEL(LAYER("[1,2]", "b")) "]}", "entity b, which is not in the map");
    assert_refused("{\"levels\":[{}]}", "identifier");
    assert_refused(SEPARATE("gone.ldtkl"), "the level file gone.ldtkl: ");
    assert_refused("{\"jsonVersion\":\"0.9.3\",\"levels\":[{}]}", "from LDtk 0.9.3, which is too old");
    assert_refused("{}", "not an LDtk project");
    assert_refused("{\n\"levels\": [,", "map.ldtk:2:12");
    cr_assert_eq(run(NULL, PACK " only-one-path"), 2);
}
