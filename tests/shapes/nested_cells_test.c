/* Grids whose cells hold structs and arrays. */
#include "support/support.h"

TestSuite(nested_cells, .timeout = TEST_TIMEOUT);

typedef struct Sight {
    int8_t ink[3];
    int32_t glyph;
    int16_t unsaved;
} Sight;

typedef struct Nook {
    uint8_t depth;
    Sight seen, layers[2];
} Nook;

typedef struct Chart {
    Nook nooks[9][7];
} Chart;

CAIRN_TYPE(Sight)
    CAIRN_PROP(glyph)
    CAIRN_ARRAY(ink, CAIRN_OF_VALUE)
    CAIRN_SKIP(unsaved)
CAIRN_END

CAIRN_TYPE(Nook)
    CAIRN_PROP(depth)
    CAIRN_STRUCT(seen, Sight)
    CAIRN_ARRAY(layers, CAIRN_OF_STRUCT(Sight))
CAIRN_END

CAIRN_TYPE(Chart)
    CAIRN_TILES(nooks, CAIRN_OF_STRUCT(Nook))
CAIRN_END

static Sight random_sight(uint64_t *seed) {
    const uint64_t bits = next_random(seed);
    return (Sight){{(int8_t)bits, (int8_t)(bits >> 8), (int8_t)(bits >> 16)}, (int32_t)(bits >> 24), 1};
}

Test(nested_cells, each_part_reaches_its_member_and_skipped_ones_are_left_alone) {
    static Chart saved;
    static Chart loaded;
    uint64_t seed = 1;
    for (size_t i = 0; i < 63; i++) {
        Nook *nook = &saved.nooks[i / 7][i % 7];
        nook->depth = (uint8_t)i;
        nook->seen = random_sight(&seed);
        nook->layers[0] = random_sight(&seed);
        nook->layers[1] = random_sight(&seed);
    }
    loaded.nooks[8][6].seen.unsaved = loaded.nooks[2][3].layers[1].unsaved = 5;
    cairn_context *cairn = cairn_context_create(NULL);
    ASSERT_OK(cairn_save_file(cairn, temp_path("save"), CAIRN_IN_PLACE(Chart, saved), NULL, &error));
    ASSERT_OK(cairn_load_file(cairn, temp_path("save"), CAIRN_IN_PLACE(Chart, loaded), NULL, &error));
    ASSERT_OK(cairn_compare(cairn, CAIRN_IN_PLACE(Chart, saved), CAIRN_IN_PLACE(Chart, loaded), &error) ==
              CAIRN_EQUAL);
    cr_assert(loaded.nooks[8][6].seen.unsaved == 5 && loaded.nooks[2][3].layers[1].unsaved == 5);
    cairn_context_destroy(cairn);
}

enum {
    BARE,
    FLASK,
    BLADE
};
enum {
    WATER,
    ACID
};
enum {
    NEW_ACID,
    NEW_WATER
};

CAIRN_ENUM_TYPE(Drink)
    CAIRN_NAME(WATER)
    CAIRN_NAME(ACID)
CAIRN_END

CAIRN_ENUM_TYPE(NewDrink, .name = "Drink")
    CAIRN_NAME(NEW_ACID, .name = "ACID")
    CAIRN_NAME(NEW_WATER, .name = "WATER")
CAIRN_END

typedef struct Memory {
    int16_t kind;
    uint8_t light, category;
} Memory, NewMemory;

typedef struct Atlas {
    Memory cells[9][7];
} Atlas, NewAtlas;

CAIRN_TYPE(Memory)
    CAIRN_ENUM(kind, Drink, .name = "drink", .tag = CAIRN_IS(category, BARE, FLASK))
    CAIRN_PROP(kind, .tag = CAIRN_IS(category, BLADE))
    CAIRN_PROP(light)
    CAIRN_PROP(category)
CAIRN_END

CAIRN_TYPE(NewMemory, .name = "Memory")
    CAIRN_ENUM(kind, NewDrink, .name = "drink", .tag = CAIRN_IS(category, BARE, FLASK))
    CAIRN_PROP(kind, .tag = CAIRN_IS(category, BLADE))
    CAIRN_PROP(light)
    CAIRN_PROP(category)
CAIRN_END

CAIRN_TYPE(Atlas)
    CAIRN_TILES(cells, CAIRN_OF_STRUCT(Memory))
CAIRN_END

CAIRN_TYPE(NewAtlas, .name = "Atlas")
    CAIRN_TILES(cells, CAIRN_OF_STRUCT(NewMemory))
CAIRN_END

Test(nested_cells, arms_keep_their_meanings_in_cells_with_and_without_an_entry) {
    Atlas saved;
    for (size_t i = 0; i < 63; i++)
        saved.cells[i / 7][i % 7] = (Memory){(int16_t)(i % 2), (uint8_t)i, (uint8_t)(i % 3)};
    cairn_context *cairn = cairn_context_create(NULL);
    ASSERT_OK(cairn_save_file(cairn, temp_path("save"), CAIRN_IN_PLACE(Atlas, saved), NULL, &error));
    Atlas loaded;
    memset(&loaded, 1, sizeof loaded);
    ASSERT_OK(cairn_load_file(cairn, temp_path("save"), CAIRN_IN_PLACE(Atlas, loaded), NULL, &error));
    cr_assert_arr_eq(&loaded, &saved, sizeof saved);

    cairn_forget_types(cairn);
    ASSERT_OK(cairn_load_file(cairn, temp_path("save"), CAIRN_IN_PLACE(NewAtlas, loaded), NULL, &error));
    for (size_t i = 0; i < 63; i++) {
        Memory expected = saved.cells[i / 7][i % 7];
        if (expected.category != BLADE)
            expected.kind = expected.kind == WATER ? NEW_WATER : NEW_ACID;
        cr_assert_arr_eq(&loaded.cells[i / 7][i % 7], &expected, sizeof expected, "cell %zu", i);
    }
    cairn_context_destroy(cairn);
}
