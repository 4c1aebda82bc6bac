/* Changes that need no migration. The old build is a file that declares its own types. */
#include <stdio.h>

#include "evolve/builds.h"

EVOLVE_SUITE(change);

enum {
    LAVA,
    WALL,
    MOSS,
    FLOOR
};
enum {
    WET = 1,
    LIT = 2
};

CAIRN_ENUM_TYPE(Terrain)
    CAIRN_NAME(LAVA, .name = "Lava")
    CAIRN_NAME(WALL, .name = "Wall", .was = "Rock")
    CAIRN_NAME(MOSS, .name = "Moss")
    CAIRN_NAME(FLOOR, .name = "Floor")
CAIRN_END
CAIRN_FLAGS_TYPE(Marks)
    CAIRN_NAME(WET, .name = "Wet")
    CAIRN_NAME(LIT, .name = "Lit")
CAIRN_END

typedef struct {
    uint8_t terrain;
    int16_t depth;
} Square;
CAIRN_TYPE(Square)
    CAIRN_ENUM(terrain, Terrain)
    CAIRN_PROP(depth)
CAIRN_END

typedef struct {
    int life, speed, range, terrain, count, width, height, *list, three[3];
    unsigned marks;
    int8_t small;
    uint64_t large;
    float single;
    double real;
    bool yes;
    char *text, fixed[4];
    Square *squares;
} Thing;

static const Thing usual_thing = {.speed = 200, .range = 200, .text = "usual"};

CAIRN_TYPE(Thing, .was = "Object Gadget", .defaults = &usual_thing)
    CAIRN_PROP(life, .was = "health hp")
    CAIRN_PROP(speed)
    CAIRN_PROP(range, .follow_default = true)
    CAIRN_ENUM(terrain, Terrain)
    CAIRN_FLAGS(marks, Marks)
    CAIRN_PROP(small)
    CAIRN_PROP(large)
    CAIRN_PROP(single)
    CAIRN_PROP(real)
    CAIRN_PROP(yes)
    CAIRN_PROP(text)
    CAIRN_PROP(fixed)
    CAIRN_LIST(list, count, CAIRN_OF_VALUE)
    CAIRN_ARRAY(three, CAIRN_OF_VALUE)
    CAIRN_GRID(squares, width, height, CAIRN_OF_STRUCT(Square))
    CAIRN_RETIRED("luck")
CAIRN_END

static Thing thing;
static cairn_context *build;

static bool load_old(const char *type, const char *properties, const char *values) {
    static char text[1024];
    (void)snprintf(text, sizeof text,
                   "cairn 1\nenum Terrain\nFloor Rock Ice Lava\nend\nflags Marks\nLit Cursed Wet\nend\n"
                   "type Square\ndepth: u8\nterrain: Terrain as u8\nend\ntype %s\n%s\nend\n"
                   "root thing=A\nobject A type=%s\n%s\nend\nend cairn 0000000000000000\n",
                   type, properties, type, values);
    build = build ? build : new_build(NULL);
    report[0] = '\0';
    return load_saved(build, text_of(text), CAIRN_IN_PLACE(Thing, thing), &reporting);
}

#define ASSERT_BECOMES(properties, values, condition) \
    do { \
        ASSERT_OK(load_old("Thing", properties, values)); \
        cr_assert(condition, "%s", values); \
    } while (0)
#define ASSERT_REFUSED(properties, values, code, text) \
    ASSERT_FAILS(load_old("Thing", properties, values), code, text)

Test(change, a_new_default_reaches_old_saves_only_where_it_is_followed) {
    ASSERT_BECOMES("speed: i32 = 20\nrange: i32 = 20", "", thing.speed == 20 && thing.range == 200);
    ASSERT_BECOMES("speed: i32 = 20\nrange: i32 = 20", "speed=0\nrange=0",
                   thing.speed == 0 && thing.range == 0);
    ASSERT_BECOMES("speed: i32", "", thing.speed == 0 && strcmp(thing.text, "usual") == 0);
}

Test(change, null_zero_and_empty_survive_a_default_that_is_not) {
    ASSERT_BECOMES("text: string = \"old\"", "text=null", !thing.text);
    ASSERT_BECOMES("text: string = \"old\"", "text=\"\"", strcmp(thing.text, "") == 0);
    ASSERT_BECOMES("text: string", "", !thing.text);
    ASSERT_BECOMES("list: list i32 = [1, 2]", "", thing.count == 2 && thing.list[1] == 2);
    ASSERT_BECOMES("list: list i32 = [1, 2]", "list=[]", thing.count == 0);
}

Test(change, every_former_name_loads) {
    ASSERT_OK(load_old("Object", "health: i32", "health=1"));
    cr_assert_eq(thing.life, 1);
    ASSERT_OK(load_old("Gadget", "hp: i32 (was health)", "hp=2"));
    cr_assert_eq(thing.life, 2);
    ASSERT_BECOMES("life: i32", "life=3", thing.life == 3);
    ASSERT_BECOMES("vigour: i32 (was life)", "vigour=4", thing.life == 4);
}

typedef struct {
    int hp, health;
} Clash;
CAIRN_TYPE(Clash)
    CAIRN_PROP(hp, .was = "health")
    CAIRN_PROP(health)
CAIRN_END

Test(change, a_former_name_that_is_in_use_is_refused) {
    ASSERT_FAILS(cairn_register(new_build(NULL), CAIRN_TYPE_OF(Clash), &error), CAIRN_ERROR_DESCRIPTION,
                 "health");
}

Test(change, enums_and_flags_go_by_name) {
    ASSERT_BECOMES("terrain: Terrain", "", thing.terrain == FLOOR);
    ASSERT_BECOMES("terrain: Terrain", "terrain=Rock", thing.terrain == WALL);
    ASSERT_BECOMES("terrain: Terrain = Ice", "terrain=Lava", thing.terrain == LAVA);
    ASSERT_BECOMES("marks: Marks", "marks=Wet|0x100", thing.marks == (WET | 0x100));
    ASSERT_BECOMES("squares: grid Square",
                   "squares:{\n'.'={depth=200}\n'#'={terrain=Rock}\n'~'={terrain=Lava}\n|.#~|\n}",
                   thing.squares[0].terrain == FLOOR && thing.squares[0].depth == 200 &&
                       thing.squares[1].terrain == WALL && thing.squares[2].terrain == LAVA);
}

Test(change, a_deleted_name_is_an_error_only_where_it_is_used) {
    ASSERT_REFUSED("terrain: Terrain", "terrain=Ice", CAIRN_ERROR_UNKNOWN, "\"Ice\"");
    ASSERT_REFUSED("terrain: Terrain = Ice", "", CAIRN_ERROR_UNKNOWN, "\"Ice\"");
    ASSERT_REFUSED("marks: Marks", "marks=Lit|Cursed", CAIRN_ERROR_UNKNOWN, "\"Cursed\"");
    ASSERT_REFUSED("squares: grid Square", "squares:{\n'.'={}\n'*'={terrain=Ice}\n|.*|\n}",
                   CAIRN_ERROR_UNKNOWN, "A.squares[1,0].terrain");
}

Test(change, conversions_that_lose_nothing_work) {
    ASSERT_BECOMES("small: i64", "small=-128", thing.small == -128);
    ASSERT_BECOMES("large: i8", "large=127", thing.large == 127);
    ASSERT_BECOMES("life: f64", "life=-3.0", thing.life == -3);
    ASSERT_BECOMES("life: bool", "life=true", thing.life == 1);
    ASSERT_BECOMES("yes: u8", "yes=1", thing.yes);
    ASSERT_BECOMES("single: i32", "single=16777216", thing.single == 16777216.0F);
    ASSERT_BECOMES("single: f64", "single=0.5", thing.single == 0.5F);
    ASSERT_BECOMES("real: f32", "real=0.1", thing.real == (double)0.1F);
    ASSERT_BECOMES("life: dynamic", "life=9", thing.life == 9);
    ASSERT_BECOMES("terrain: i32", "terrain=2", thing.terrain == MOSS);
    ASSERT_BECOMES("terrain: string", "terrain=\"Moss\"", thing.terrain == MOSS);
    ASSERT_BECOMES("marks: string", "marks=\"Lit|Wet\"", thing.marks == (LIT | WET));
    ASSERT_BECOMES("text: Terrain", "text=Ice", strcmp(thing.text, "Ice") == 0);
    ASSERT_BECOMES("fixed: bytes", "fixed=\"abc\"", strcmp(thing.fixed, "abc") == 0);
    ASSERT_BECOMES("list: array 2 u8", "list=[0, 5]", thing.count == 2 && thing.list[1] == 5);
    ASSERT_BECOMES("three: list i64", "three=[1, 2]", thing.three[1] == 2 && thing.three[2] == 0);
    ASSERT_BECOMES("three: array 9 i32", "three[2]=7", thing.three[2] == 7);
}

Test(change, a_conversion_that_would_lose_a_value_names_it) {
    ASSERT_REFUSED("small: i32", "small=128", CAIRN_ERROR_RANGE, "A.small: 128 does not fit");
    ASSERT_REFUSED("small: i32 = 128", "", CAIRN_ERROR_RANGE, "A.small: 128 does not fit");
    ASSERT_REFUSED("large: i8", "large=-1", CAIRN_ERROR_RANGE, "A.large: -1 does not fit");
    ASSERT_REFUSED("life: u64", "life=18446744073709551615", CAIRN_ERROR_RANGE, "18446744073709551615");
    ASSERT_REFUSED("life: f32", "life=1.5", CAIRN_ERROR_RANGE, "1.5 does not fit");
    ASSERT_REFUSED("life: f32", "life=nan", CAIRN_ERROR_RANGE, "nan does not fit");
    ASSERT_REFUSED("yes: u8", "yes=2", CAIRN_ERROR_RANGE, "2 does not fit in a bool");
    ASSERT_REFUSED("single: i32", "single=16777217", CAIRN_ERROR_RANGE, "16777217");
    ASSERT_REFUSED("single: f64", "single=0.1", CAIRN_ERROR_RANGE, "0.1 does not fit");
    ASSERT_REFUSED("life: string", "life=\"7\"", CAIRN_ERROR_TYPE, "A.life");
    ASSERT_REFUSED("life: Square", "life.depth=1", CAIRN_ERROR_TYPE, "A.life");
    ASSERT_REFUSED("fixed: string", "fixed=\"four\"", CAIRN_ERROR_RANGE, "room for 3");
    ASSERT_REFUSED("three: array 9 i32", "three[3]=7", CAIRN_ERROR_RANGE, "A.three[3]");
    ASSERT_REFUSED("three: list i32", "three=[1, 2, 3, 4]", CAIRN_ERROR_RANGE, "A.three");
}

Test(change, the_report_lists_each_difference) {
    static const char *const lines[] = {
        "renamed Thing.\n",       "renamed Thing.life\n", "renamed Terrain.Wall\n", "converted Thing.small\n",
        "defaulted Thing.real\n", "unknown Thing.mana\n", "unknown Terrain.Ice\n",  "retired Thing.luck\n"};
    ASSERT_OK(
        load_old("Gadget", "hp: i32\nspeed: i32\nsmall: i64\nmana: i32\nluck: i32\nterrain: Terrain", ""));
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        cr_assert_not_null(strstr(report, lines[i]), "%s lacks %s", report, lines[i]);
    cr_assert_null(strstr(report, "Thing.speed"));
}
