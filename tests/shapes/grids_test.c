/* Grids in each layout, and cells that hold more than numbers. */
#include "shapes/harness.h"

SUITE(grids);

typedef struct Maps {
    uint8_t *flat;
    int16_t **rows;
    float **rows_in_block;
    uint32_t **single_block;
    uint8_t *absent;
    bool fixed[2][3];
    int width;
    uint8_t height;
} Maps;

#define OF_ROWS(layout) CAIRN_OF_ROWS(layout, CAIRN_MEMBER(width), CAIRN_MEMBER(height), CAIRN_OF_VALUE)

CAIRN_TYPE(Maps)
    CAIRN_GRID(flat, width, height, CAIRN_OF_VALUE)
    CAIRN_FIELD(rows, OF_ROWS(CAIRN_GRID_ROWS))
    CAIRN_FIELD(rows_in_block, OF_ROWS(CAIRN_GRID_ROWS_IN_BLOCK))
    CAIRN_FIELD(single_block, OF_ROWS(CAIRN_GRID_SINGLE_BLOCK))
    CAIRN_GRID(absent, width, height, CAIRN_OF_VALUE)
    CAIRN_TILES(fixed, CAIRN_OF_VALUE)
CAIRN_END

static void build_maps(void *object) {
    Maps *it = object;
    float *floats = NEW(float, 0, 1, 2, 3, 4, 5);
    *it = (Maps){.flat = NEW(uint8_t, 0, 1, 2, 3, 4, 5),
                 .rows = NEW(int16_t *, NEW(int16_t, 0, -1, -2), NEW(int16_t, -3, -4, -5)),
                 .rows_in_block = NEW(float *, floats, floats + 3),
                 .single_block = malloc(2 * sizeof(uint32_t *) + 6 * sizeof(uint32_t)),
                 .fixed = {{false, true, false}, {true, false, true}},
                 .width = 3,
                 .height = 2};
    it->single_block[0] = memcpy(it->single_block + 2, (uint32_t[]){0, 1, 2, 3, 4, 5}, 6 * sizeof(uint32_t));
    it->single_block[1] = it->single_block[0] + 3;
}

static void check_maps(void *object) {
    const Maps *it = object;
    cr_assert(it->width == 3 && it->height == 2 && !it->absent);
    for (int i = 0; i < 6; i++) {
        cr_assert(it->flat[i] == i && it->rows[i / 3][i % 3] == -i && it->fixed[i / 3][i % 3] == i % 2);
        cr_assert(it->rows_in_block[0][i] == (float)i && it->single_block[0][i] == (uint32_t)i);
    }
    cr_assert(it->rows_in_block[1] == it->rows_in_block[0] + 3 &&
              it->single_block[1] == it->single_block[0] + 3);
}

Test(grids, each_layout_is_rebuilt) {
    EXERCISE(Maps, build_maps, check_maps, "rows[2,1]", "-5", "9");
}

static void free_maps(const Maps *it) {
    free(it->flat);
    free(it->rows[0]);
    free(it->rows[1]);
    free(it->rows);
    free(it->rows_in_block[0]);
    free(it->rows_in_block);
    free(it->single_block);
}

Test(grids, the_games_own_free_function_works_on_each_layout) {
    Maps saved;
    Maps loaded = {0};
    build_maps(&saved);
    counting_heap heap = {0};
    const cairn_allocator allocator = counting_allocator(&heap);
    ASSERT_OK(transfer(CAIRN_IN_PLACE(Maps, saved), NULL, CAIRN_IN_PLACE(Maps, loaded),
                       &(cairn_load_options){.allocator = &allocator}));
    cr_assert_eq(heap.live, 7);
    free_maps(&saved);
    free_maps(&loaded);
}

Test(grids, a_missing_row_fails_the_save) {
    const Maps it = {.rows = (int16_t *[]){(int16_t[]){1}, NULL}, .width = 1, .height = 2};
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Maps, it), NULL), CAIRN_ERROR_POINTER,
                 "it.rows: its row 1 is NULL");
}

static void build_thin_maps(void *object) {
    *(Maps *)object = (Maps){
        .flat = NEW(uint8_t, 0), .rows = NEW(int16_t *, NEW(int16_t, 0), NEW(int16_t, 0)), .height = 2};
}

static void check_thin_maps(void *object) {
    const Maps *it = object;
    cr_assert(it->flat && it->rows && it->rows[1] && it->width == 0 && it->height == 2);
}

Test(grids, a_grid_with_no_cells_keeps_its_size) {
    EXERCISE(Maps, build_thin_maps, check_thin_maps, "fixed[0,0]", "false", "true");
}

typedef struct Terrain {
    const char *name;
} Terrain;

static const Terrain terrains[] = {{"moss"}, {"deep end"}};

typedef struct Coin {
    int value;
} Coin;

typedef struct Tile {
    const Terrain *terrain;
    uint8_t *flags;
    Coin *coin;
    struct Tile *teleport;
    char *engraving;
    int16_t light[2];
    unsigned seen : 1;
    signed int slope : 3;
} Tile;

typedef struct Floor {
    Tile **tiles;
    Coin *drops[2][2];
    Coin *lucky;
} Floor;

CAIRN_TABLE(terrains, Terrain, terrains, COUNT(terrains), name)

CAIRN_TYPE(Coin)
    CAIRN_PROP(value)
CAIRN_END

CAIRN_TYPE(Tile, .defaults = &(const Tile){.terrain = terrains, .light = {5, 5}})
    CAIRN_KEY(terrain, terrains)
    CAIRN_FIELD(flags, CAIRN_OF_LIST(CAIRN_CONSTANT(2), CAIRN_OF_VALUE))
    CAIRN_REF(coin, Coin)
    CAIRN_REF(teleport, Tile)
    CAIRN_PROP(engraving)
    CAIRN_ARRAY(light, CAIRN_OF_VALUE)
    CAIRN_BITS(seen)
    CAIRN_BITS(slope)
CAIRN_END

CAIRN_TYPE(Floor)
    CAIRN_FIELD(tiles,
                CAIRN_OF_ROWS(CAIRN_GRID_ROWS, CAIRN_CONSTANT(2), CAIRN_CONSTANT(2), CAIRN_OF_STRUCT(Tile)))
    CAIRN_TILES(drops, CAIRN_OF_REF(Coin))
    CAIRN_WEAK(lucky, Coin)
CAIRN_END

static void build_floor(void *object) {
    Floor *it = object;
    it->lucky = it->drops[1][0] = NEW(Coin, {25});
    it->tiles =
        NEW(Tile *, NEW(Tile, {.terrain = &terrains[1], .flags = NEW(uint8_t, 0, 129), .slope = -4}, {0}),
            NEW(Tile, {.terrain = terrains, .light = {5, -1}, .seen = 1},
                {.coin = it->lucky, .engraving = strdup("Elbereth")}));
    it->tiles[0][1].teleport = &it->tiles[1][0];
}

static void check_floor(void *object) {
    const Floor *it = object;
    const Tile *top = it->tiles[0];
    const Tile *bottom = it->tiles[1];
    cr_assert(top[0].terrain == &terrains[1] && top[0].flags[1] == 129 && top[0].slope == -4 &&
              !top[0].light[0]);
    cr_assert(!top[1].terrain && !top[1].flags && top[1].teleport == &bottom[0]);
    cr_assert(bottom[0].terrain == terrains && bottom[0].light[1] == -1 && bottom[0].seen);
    cr_assert(bottom[1].coin == it->lucky && it->lucky == it->drops[1][0] && it->lucky->value == 25 &&
              !it->drops[0][1]);
    cr_assert_str_eq(bottom[1].engraving, "Elbereth");
}

Test(grids, cells_own_arrays_and_point_at_objects_and_each_other) {
    EXERCISE(Floor, build_floor, check_floor, "tiles[0,0].flags[1]", "129", "1");
}

Test(grids, a_cell_is_not_an_object) {
    Floor it = {0};
    build_floor(&it);
    cairn_buffer saved = saved_as(CAIRN_IN_PLACE(Floor, it), CAIRN_FORMAT_TEXT);
    cr_assert_not_null(
        strstr((char *)saved.data, "packageinfo\n  Floor_1 type=Floor\n  Coin_2 type=Coin\n  root"));
    cairn_buffer_free(&saved);
    ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Floor, it), &error));
}
