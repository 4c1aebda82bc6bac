#include "release_1_game.h"

#include <math.h>
#include <stb_ds.h>

#include "support/check.h"

static const Breed breeds[] = {{"kobold"}, {"cave troll"}};
static const Monster default_monster = {.name = "monster", .hp = 10, .at = {1, 1}};
static const char awkward_name[] = "Gr\xC3\xBCn \"the\"\tBold\r\n\xFF";

static int flee(void) {
    return 1;
}

static int hunt(void) {
    return 2;
}

CAIRN_TABLE(breeds, Breed, breeds, 2, id)

CAIRN_SYMBOLS(brains, Brain)
    CAIRN_ADDRESS(flee)
    CAIRN_ADDRESS(hunt, .was = "chase")
CAIRN_END

CAIRN_ENUM_TYPE(Element)
    CAIRN_NAME(FIRE, .name = "Fire")
    CAIRN_NAME(FROST, .name = "Frost", .was = "Ice")
    CAIRN_NAME(ACID, .name = "Acid")
CAIRN_END

CAIRN_FLAGS_TYPE(Status)
    CAIRN_NAME(HASTED)
    CAIRN_NAME(BLIND)
    CAIRN_NAME(FLYING)
CAIRN_END

CAIRN_TYPE(Point)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END

CAIRN_TYPE(Tile)
    CAIRN_ENUM(element, Element)
    CAIRN_PROP(light)
CAIRN_END

CAIRN_TYPE(Numbers)
    CAIRN_PROP(i8)
    CAIRN_PROP(u8)
    CAIRN_PROP(i16)
    CAIRN_PROP(u16)
    CAIRN_PROP(i32)
    CAIRN_PROP(u32)
    CAIRN_PROP(i64)
    CAIRN_PROP(u64)
    CAIRN_PROP(f32)
    CAIRN_PROP(f64)
CAIRN_END

CAIRN_TYPE(Monster, .defaults = &default_monster, .was = "Creature", .version = 1)
    CAIRN_PROP(name)
    CAIRN_PROP(hp, .was = "health", .always = true)
    CAIRN_PROP(armor, .follow_default = true)
    CAIRN_FLAGS(status, Status)
    CAIRN_BITS(level)
    CAIRN_STRUCT(at, Point)
    CAIRN_ENUM_ARRAY(resist, Element, CAIRN_OF_VALUE)
    CAIRN_KEY(breed, breeds)
    CAIRN_SYMBOL(brain, brains)
    CAIRN_REF(ally, Monster)
    CAIRN_WEAK(target, Monster)
    CAIRN_WEAK(goal, Point)
    CAIRN_ENUM(attack, Element)
    CAIRN_PROP(effect.heat, .tag = CAIRN_IS(attack, FIRE))
    CAIRN_PROP(effect.turns_frozen, .tag = CAIRN_IS(attack, FROST))
    CAIRN_SKIP(sprite)
    CAIRN_RETIRED("mana")
CAIRN_END

CAIRN_TYPE(Cave)
    CAIRN_PROP(title)
    CAIRN_PROP(lit)
    CAIRN_BYTES(seed)
    CAIRN_STRUCT(numbers, Numbers)
    CAIRN_PROP(width)
    CAIRN_PROP(height)
    CAIRN_GRID(tiles, width, height, CAIRN_OF_STRUCT(Tile))
    CAIRN_LIST(exits, exit_count, CAIRN_OF_STRUCT(Point))
    CAIRN_ARRAY(depths, CAIRN_OF_VALUE)
    CAIRN_STB_ARRAY(monsters, CAIRN_OF_REF(Monster))
    CAIRN_STB_STRING_MAP(kills, CAIRN_OF_VALUE)
    CAIRN_LINK(stairs)
    CAIRN_DYNAMIC(notes)
CAIRN_END

cairn_context *start_game(const cairn_context_options *options) {
    static const char data[] = "object Troll type=Monster\n  name=\"troll\"\n  armor=4\n"
                               "  breed=\"cave troll\"\nend\n";
    cairn_context *cairn = cairn_context_create(options);
    CHECK(cairn && cairn_register(cairn, CAIRN_TYPE_OF(Cave), &error));
    CHECK(cairn_mount_memory(cairn, "monsters", data, sizeof data - 1, NULL, &error));
    return cairn;
}

static void add_monsters(cairn_context *cairn, Cave *cave) {
    const void *archetype = cairn_data_find(cairn, "monsters:Troll", CAIRN_TYPE_OF(Monster), &error);
    Monster *troll = cairn_spawn(cairn, archetype, &error);
    Monster *boss = malloc(sizeof *boss);
    CHECK(troll && boss);
    *boss = (Monster){.name = strdup(awkward_name),
                      .hp = -3,
                      .status = HASTED | FLYING,
                      .level = 29,
                      .at = {1, -7},
                      .resist = {[ACID] = 50},
                      .breed = &breeds[0],
                      .brain = hunt,
                      .ally = troll,
                      .target = boss,
                      .goal = &cave->exits[1],
                      .attack = FROST,
                      .effect.turns_frozen = 3};
    troll->ally = boss;
    troll->effect.heat = 0.25F;
    CHECK(cairn_set_name(cairn, CAIRN_TYPE_OF(Monster), boss, "Boss", &error));
    arrput(cave->monsters, boss);
    arrput(cave->monsters, NULL);
    arrput(cave->monsters, troll);
}

static void add_notes(cairn_context *cairn, Cave *cave) {
    cairn_table *table = cairn_table_create(cairn, &error);
    cairn_list *list = cairn_list_create(cairn, &error);
    CHECK(table && list);
    const cairn_value items[] = {cairn_null_value(),
                                 cairn_bool_value(true),
                                 cairn_integer_value(-5),
                                 cairn_float_value(2.0),
                                 cairn_bytes_value("a\0b", 3),
                                 cairn_table_value(table),
                                 cairn_object_value(CAIRN_TYPE_OF(Monster), cave->monsters[0])};
    for (size_t i = 0; i < sizeof items / sizeof *items; i++)
        CHECK(cairn_list_push(cairn, list, items[i], &error));
    CHECK(cairn_table_set(cairn, table, cairn_string_value("two words"), cairn_list_value(list), &error));
    cave->notes = cairn_table_value(table);
}

Cave *make_cave(cairn_context *cairn) {
    Cave *cave = malloc(sizeof *cave);
    CHECK(cave);
    *cave = (Cave){
        .title = "The Deep",
        .lit = true,
        .seed = {0, 13, 10, 255},
        .numbers = {INT8_MIN, UINT8_MAX, INT16_MIN, UINT16_MAX, INT32_MIN, UINT32_MAX, INT64_MIN, UINT64_MAX,
                    0x1.99999AP-4F, 0x1.5555555555555P-1000},
        .width = 32,
        .height = 8,
        .tiles = calloc(256, sizeof(Tile)),
        .exits = calloc(2, sizeof(Point)),
        .exit_count = 2,
        .depths = {-0.0F, INFINITY, NAN},
        .stairs = {"below", "Entrance"},
    };
    CHECK(cave->tiles && cave->exits);
    for (int i = 0; i < 256; i++)
        cave->tiles[i] = (Tile){(uint8_t)(i % ELEMENT_COUNT), (uint16_t)(i * 255)};
    cave->exits[1] = (Point){31, 7};
    sh_new_strdup(cave->kills);
    shput(cave->kills, "rat", 12);
    shput(cave->kills, "giant bat", 1);
    add_monsters(cairn, cave);
    add_notes(cairn, cave);
    return cave;
}

static void check_monsters(const cairn_context *cairn, const Cave *cave) {
    CHECK(arrlen(cave->monsters) == 3 && !cave->monsters[1]);
    const Monster *boss = cave->monsters[0];
    const Monster *troll = cave->monsters[2];
    CHECK(!strcmp(boss->name, awkward_name) && boss->hp == -3 && boss->armor == 0);
    CHECK(boss->status == (HASTED | FLYING) && boss->level == 29 && boss->at.x == 1 && boss->at.y == -7);
    CHECK(boss->resist[FIRE] == 0 && boss->resist[ACID] == 50);
    CHECK(boss->breed == &breeds[0] && boss->brain == hunt);
    CHECK(boss->ally == troll && boss->target == boss && boss->goal == &cave->exits[1]);
    CHECK(boss->attack == FROST && boss->effect.turns_frozen == 3);
    CHECK(!strcmp(troll->name, "troll") && troll->hp == 10 && troll->armor == 4);
    CHECK(troll->breed == &breeds[1] && troll->ally == boss && troll->effect.heat == 0.25F);
    CHECK(!strcmp(cairn_data_name(cairn, cairn_archetype_of(cairn, troll)), "monsters:Troll"));
}

static void check_notes(const Cave *cave) {
    CHECK(cave->notes.kind == CAIRN_VALUE_TABLE);
    const cairn_value *list = cairn_table_get(cave->notes.as.table, cairn_string_value("two words"));
    CHECK(list && list->kind == CAIRN_VALUE_LIST && list->as.list->count == 7);
    const cairn_value *items = list->as.list->items;
    CHECK(items[0].kind == CAIRN_VALUE_NULL);
    CHECK(items[1].kind == CAIRN_VALUE_BOOL && items[1].as.boolean);
    CHECK(items[2].kind == CAIRN_VALUE_INTEGER && items[2].as.integer == -5);
    CHECK(items[3].kind == CAIRN_VALUE_FLOAT && items[3].as.real == 2.0);
    CHECK(items[4].kind == CAIRN_VALUE_BYTES && items[4].as.text.size == 3);
    CHECK(!memcmp(items[4].as.text.data, "a\0b", 3));
    CHECK(items[5].kind == CAIRN_VALUE_TABLE && items[5].as.table == cave->notes.as.table);
    CHECK(items[6].kind == CAIRN_VALUE_OBJECT && items[6].as.object.address == cave->monsters[0]);
}

void check_cave(const cairn_context *cairn, const Cave *cave) {
    CHECK(!strcmp(cave->title, "The Deep") && cave->lit && !memcmp(cave->seed, "\0\r\n\xFF", 4));
    const Numbers *numbers = &cave->numbers;
    CHECK(numbers->i8 == INT8_MIN && numbers->u8 == UINT8_MAX);
    CHECK(numbers->i16 == INT16_MIN && numbers->u16 == UINT16_MAX);
    CHECK(numbers->i32 == INT32_MIN && numbers->u32 == UINT32_MAX);
    CHECK(numbers->i64 == INT64_MIN && numbers->u64 == UINT64_MAX);
    CHECK(numbers->f32 == 0x1.99999AP-4F && numbers->f64 == 0x1.5555555555555P-1000);
    CHECK(cave->depths[0] == 0 && signbit(cave->depths[0]));
    CHECK(cave->depths[1] == INFINITY && isnan(cave->depths[2]));
    CHECK(cave->width == 32 && cave->height == 8);
    for (int i = 0; i < 256; i++)
        CHECK(cave->tiles[i].element == i % ELEMENT_COUNT && cave->tiles[i].light == i * 255);
    CHECK(cave->exit_count == 2 && cave->exits[0].x == 0 && cave->exits[1].x == 31 && cave->exits[1].y == 7);
    Tally *kills = cave->kills;
    CHECK(shlen(kills) == 2 && shget(kills, "rat") == 12 && shget(kills, "giant bat") == 1);
    CHECK(!strcmp(cave->stairs.package, "below") && !strcmp(cave->stairs.object, "Entrance"));
    check_monsters(cairn, cave);
    check_notes(cave);
}
