/* Grids that are large enough to be saved in planes, and the lists of constant length that cells own. */
#include <cairn/document.h>
#include <stdio.h>

#include "shapes/harness.h"

SUITE(planes);

typedef struct Ground {
    const char *id;
} Ground;

static Ground grounds[] = {{"rock"}, {"moss"}, {"water"}};
CAIRN_TABLE(grounds, Ground, grounds, 3, id)

typedef struct Penny {
    int value;
} Penny;

typedef struct Spot {
    const Ground *ground;
    uint8_t *marks;
    int light;
    Penny *coin;
} Spot;

typedef struct Den {
    Spot *spots;
    uint32_t width, height;
} Den;

CAIRN_TYPE(Penny)
    CAIRN_PROP(value)
CAIRN_END

CAIRN_TYPE(Spot)
    CAIRN_KEY(ground, grounds)
    CAIRN_FIELD(marks, CAIRN_OF_LIST(CAIRN_CONSTANT(3), CAIRN_OF_VALUE))
    CAIRN_PROP(light)
    CAIRN_REF(coin, Penny)
CAIRN_END

CAIRN_TYPE(Den)
    CAIRN_GRID(spots, width, height, CAIRN_OF_STRUCT(Spot))
CAIRN_END

enum {
    DEN_WIDTH = 11,
    DEN_CELLS = 4 * DEN_WIDTH
};

static void build_den(void *object) {
    Den *den = object;
    *den = (Den){calloc(DEN_CELLS, sizeof(Spot)), DEN_WIDTH, DEN_CELLS / DEN_WIDTH};
    for (int i = 0; i < DEN_CELLS; i++)
        den->spots[i] =
            (Spot){i < 40 ? &grounds[i / 15] : NULL, i % 9 == 8 ? NULL : NEW(uint8_t, 1, (uint8_t)i, 0),
                   -(i / 20), i == 8 || i == 30 ? NEW(Penny, {i}) : NULL};
}

static void check_den(void *object) {
    const Den *den = object;
    cr_assert(den->width == DEN_WIDTH && den->width * den->height == DEN_CELLS);
    for (int i = 0; i < DEN_CELLS; i++) {
        const Spot *spot = &den->spots[i];
        cr_assert(spot->ground == (i < 40 ? &grounds[i / 15] : NULL) && spot->light == -(i / 20));
        cr_assert(i % 9 == 8 ? !spot->marks : spot->marks[0] == 1 && spot->marks[1] == i && !spot->marks[2]);
        cr_assert(i == 8 || i == 30 ? spot->coin->value == i : !spot->coin);
    }
}

Test(planes, cells_keep_their_keys_lists_and_pointers) {
    EXERCISE(Den, build_den, check_den, "spots[2,1].marks[1]", "13", "9");
}

typedef struct Echoes {
    int16_t **pairs;
    uint32_t width, height;
} Echoes;

CAIRN_TYPE(Echoes)
    CAIRN_GRID(pairs, width, height, CAIRN_OF_LIST(CAIRN_CONSTANT(2), CAIRN_OF_VALUE))
CAIRN_END

static void build_echoes(void *object) {
    Echoes *it = object;
    *it = (Echoes){(int16_t **)calloc(60, sizeof(int16_t *)), 10, 6};
    for (int16_t i = 5; i < 60; i++)
        it->pairs[i] = NEW(int16_t, -1, i);
}

static void check_echoes(void *object) {
    const Echoes *it = object;
    for (int i = 0; i < 60; i++)
        cr_assert(i < 5 ? !it->pairs[i] : it->pairs[i][0] == -1 && it->pairs[i][1] == i);
}

Test(planes, a_cell_may_be_just_a_list) {
    EXERCISE(Echoes, build_echoes, check_echoes, "pairs[2,1][1]", "12", "9");
}

Test(planes, a_uniform_grid_of_a_million_cells_takes_under_a_kilobyte) {
    const size_t count = 1000 * (size_t)1000;
    uint8_t marks[3] = {0, 0x40, 2};
    Den den = {malloc(count * sizeof(Spot)), 1000, 1000};
    for (size_t i = 0; i < count; i++)
        den.spots[i] = (Spot){&grounds[1], marks, 3, NULL};
    const cairn_format formats[] = {CAIRN_FORMAT_BINARY, CAIRN_FORMAT_TEXT};
    for (size_t i = 0; i < COUNT(formats); i++) {
        cairn_buffer saved = saved_as(CAIRN_IN_PLACE(Den, den), formats[i]);
        cr_assert_lt(saved.size, 1000, "%zu bytes", saved.size);
        cairn_buffer_free(&saved);
    }
    free(den.spots);
}

typedef struct Field {
    uint16_t *heights;
    uint32_t width, height;
} Field;

CAIRN_TYPE(Field)
    CAIRN_GRID(heights, width, height, CAIRN_OF_VALUE)
CAIRN_END

Test(planes, runs_of_every_length_load_and_noise_costs_no_more_than_its_bytes) {
    uint64_t seed = 13;
    for (uint64_t mean_run = 1; mean_run < 100000; mean_run *= 3) {
        Field field = {NULL, 100 + (uint32_t)(next_random(&seed) % 50), 90};
        const size_t count = (size_t)field.width * field.height;
        field.heights = malloc(count * sizeof(uint16_t));
        for (size_t i = 0; i < count; i++) {
            const uint64_t roll = next_random(&seed);
            field.heights[i] = i && roll % mean_run
                                   ? field.heights[i - 1]
                                   : (uint16_t)(roll >> 40 & (mean_run > 1 ? 0x3FF : 0xFFFF));
        }
        cairn_buffer saved = saved_as(CAIRN_IN_PLACE(Field, field), CAIRN_FORMAT_BINARY);
        cr_assert_lt(saved.size, 200 + count * (mean_run < 9 ? 2 : 1));
        Field loaded = {0};
        ASSERT_OK(load_buffer(saved, CAIRN_NAMED_IN_PLACE("field", Field, loaded), NULL));
        cr_assert_arr_eq(loaded.heights, field.heights, count * sizeof(uint16_t));
        cairn_buffer_free(&saved);
        free(loaded.heights);
        free(field.heights);
    }
}

/* The next build has wider marks, one more of them, and no light. */
typedef struct WideSpot {
    uint32_t *marks;
    const Ground *ground;
    Penny *coin;
} WideSpot;

typedef struct WideDen {
    WideSpot *spots;
    uint32_t width, height;
} WideDen;

CAIRN_TYPE(WideSpot, .name = "Spot")
    CAIRN_FIELD(marks, CAIRN_OF_LIST(CAIRN_CONSTANT(4), CAIRN_OF_VALUE))
    CAIRN_KEY(ground, grounds)
    CAIRN_REF(coin, Penny)
CAIRN_END

CAIRN_TYPE(WideDen, .name = "Den")
    CAIRN_GRID(spots, width, height, CAIRN_OF_STRUCT(WideSpot))
CAIRN_END

Test(planes, a_cells_list_may_widen_and_grow_and_unknown_planes_are_kept) {
    Den den;
    build_den(&den);
    cairn_buffer saved = saved_as(CAIRN_IN_PLACE(Den, den), CAIRN_FORMAT_BINARY);
    ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Den, den), &error));
    close_context();
    open_context();
    WideDen wide = {0};
    const cairn_root root = CAIRN_NAMED_IN_PLACE("den", WideDen, wide);
    ASSERT_OK(load_buffer(saved, root, NULL));
    cr_assert(wide.spots[30].marks[1] == 30 && !wide.spots[30].marks[3] && !wide.spots[8].marks);
    cairn_buffer_free(&saved);
    saved = saved_as(root, CAIRN_FORMAT_BINARY);
    cairn_image *image = cairn_image_read_memory(context, saved.data, saved.size, NULL, &error);
    cairn_buffer value;
    ASSERT_OK(image && cairn_image_get(image, "den.spots[10,3].light", &value, NULL, &error));
    cr_assert_str_eq((const char *)value.data, "-2");
    cairn_buffer_free(&value);
    cairn_image_destroy(image);
    cairn_buffer_free(&saved);
    ASSERT_OK(cairn_free(context, root, &error));
}

static void assert_edit(cairn_buffer *file, const char *path, const char *value) {
    cairn_buffer edited;
    cairn_buffer found;
    ASSERT_OK(cairn_edit_memory(context, file->data, file->size, path, value, &edited, NULL, &error));
    cairn_buffer_free(file);
    *file = edited;
    cairn_image *image = cairn_image_read_memory(context, file->data, file->size, NULL, &error);
    ASSERT_OK(image && cairn_image_check(image, NULL, &error) &&
              cairn_image_get(image, path, &found, NULL, &error));
    cr_assert_str_eq((const char *)found.data, value);
    cairn_buffer_free(&found);
    cairn_image_destroy(image);
}

Test(planes, an_edit_moves_a_list_between_its_cell_and_its_entry) {
    const cairn_save_options spellings[] = {
        {.format = CAIRN_FORMAT_BINARY}, {.chunks = CAIRN_CHUNKS_RAW}, {.chunks = CAIRN_CHUNKS_ROWS}};
    Den den;
    build_den(&den);
    for (size_t i = 0; i < COUNT(spellings); i++) {
        cairn_buffer file;
        ASSERT_OK(cairn_save_memory(context, &file, CAIRN_IN_PLACE(Den, den), &spellings[i], &error));
        assert_edit(&file, "den.spots[1,0].marks[2]", "7");
        assert_edit(&file, "den.spots[1,0].marks", "[4, 5]");
        assert_edit(&file, "den.spots[1,0].marks[1]", "6");
        assert_edit(&file, "den.spots[1,0].marks", "null");
        assert_edit(&file, "den.spots[1,0].marks", "[1, 1, 0]");
        assert_edit(&file, "den.spots[2,0].ground", "water");
        assert_edit(&file, "den.spots[2,0].ground", "rock");
        Den loaded = {0};
        ASSERT_OK(load_buffer(file, CAIRN_NAMED_IN_PLACE("den", Den, loaded), NULL));
        check_den(&loaded);
        ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Den, loaded), &error));
        cairn_buffer_free(&file);
    }
    ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Den, den), &error));
}

static bool load_den(const char *entry, Den *den) {
    char text[256];
    const int size = snprintf(
        text, sizeof text,
        "root den=D\nobject D type=Den\n spots:{\n'a'={marks=[1, 2, 3]}\n'b'={}\n|ab|\n%s\n}\nend\n", entry);
    return cairn_load_memory(context, text, (size_t)size, CAIRN_NAMED_IN_PLACE("den", Den, *den), NULL,
                             &error);
}

Test(planes, a_list_is_in_the_legend_or_after_the_rows_but_not_in_both) {
    Den den = {0};
    ASSERT_FAILS(load_den("[0,0].marks=[4, 5, 6]", &den), CAIRN_ERROR_DAMAGED, "the cell itself holds");
    ASSERT_OK(load_den("[1,0].marks=[4, 5, 6]", &den));
    cr_assert(den.spots[0].marks[2] == 3 && den.spots[1].marks[2] == 6);
    ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Den, den), &error));
}
