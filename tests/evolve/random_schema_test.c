/* Two builds each describe a random part of the same members, in their own order, widths and defaults. */
#include "evolve/builds.h"

EVOLVE_SUITE(random_schema);

enum {
    FIELDS = 6,
    SPOTS = 9,
    NAMES = 4
};

/* A build keeps each number in the first bytes of its slot. The last one is an enum. */
typedef struct {
    int64_t slots[FIELDS];
} Bag;
typedef struct {
    Bag inner, pair[2], *list, *cells;
    int count, width, height;
} Box;

typedef struct layout {
    size_t order[FIELDS];
    size_t sizes[FIELDS]; /* 0 where the build lacks the property */
    int usual[FIELDS];
    size_t names[NAMES];
    Bag defaults;
} layout;

static const layout *described;

static void shuffle(size_t *items, size_t count, uint64_t *seed) {
    for (size_t i = 0; i < count; i++) {
        const size_t other = (size_t)(next_random(seed) % (i + 1));
        items[i] = items[other];
        items[other] = i;
    }
}

static void store(const layout *build, Bag *bag, size_t field, int value) {
    const int64_t number = field == FIELDS - 1 ? (int64_t)build->names[value] : value;
    const union {
        int8_t one;
        int16_t two;
        int32_t four;
        int64_t eight;
    } sized[] = {[1] = {.one = (int8_t)number},
                 [2] = {.two = (int16_t)number},
                 [4] = {.four = (int32_t)number},
                 [8] = {.eight = number}};
    memcpy(&bag->slots[field], &sized[build->sizes[field]], build->sizes[field]);
}

static int random_value(size_t field, uint64_t *seed) {
    return field == FIELDS - 1 ? (int)(next_random(seed) % NAMES) : (int)(next_random(seed) % 5) * 40 - 80;
}

static void make_layout(layout *build, uint64_t *seed) {
    *build = (layout){0};
    shuffle(build->order, FIELDS, seed);
    shuffle(build->names, NAMES, seed);
    for (size_t f = 0; f < FIELDS; f++) {
        build->sizes[f] = next_random(seed) % 3 ? (size_t)1 << next_random(seed) % 4 : 0;
        build->usual[f] = random_value(f, seed);
        store(build, &build->defaults, f, build->usual[f]);
    }
}

static void describe_names(cairn_builder *builder) {
    static const char *const names[NAMES] = {"North", "East", "South", "West"};
    cairn_i_names(builder, CAIRN_I_ENUM_NAMES, "Heading", &(cairn_name_options){0});
    for (size_t i = 0; i < NAMES; i++)
        cairn_i_name(builder, names[i], described->names[i], &(cairn_name_options){0});
}

CAIRN_TYPE(Bag, .defaults = &described->defaults)
    static const char *const names[FIELDS] = {"a", "b", "c", "d", "e", "heading"};
    for (size_t i = 0; i < FIELDS; i++) {
        const size_t f = described->order[i];
        if (!described->sizes[f])
            continue;
        cairn_i_property(cairn_b, names[f], f * sizeof(int64_t), 1, &(cairn_property_options){0});
        cairn_i_add(cairn_b, &(cairn_i_node){.form = CAIRN_I_FORM_SIGNED,
                                             .size = described->sizes[f],
                                             .names = f == FIELDS - 1 ? describe_names : NULL});
    }
CAIRN_END

CAIRN_TYPE(Box)
    CAIRN_STRUCT(inner, Bag)
    CAIRN_ARRAY(pair, CAIRN_OF_STRUCT(Bag))
    CAIRN_LIST(list, count, CAIRN_OF_STRUCT(Bag))
    CAIRN_GRID(cells, width, height, CAIRN_OF_STRUCT(Bag))
CAIRN_END

static Bag *spot(Box *box, size_t index) {
    return index == 0  ? &box->inner
           : index < 3 ? &box->pair[index - 1]
           : index < 5 ? &box->list[index - 3]
                       : &box->cells[index - 5];
}

static cairn_context *start(const layout *build) {
    cairn_context *context = new_build(NULL);
    described = build;
    ASSERT_OK(cairn_register(context, CAIRN_TYPE_OF(Box), &error));
    return context;
}

/* `writer` is the build whose values the box should have; the reader's defaults stand in for the rest. */
static void assert_holds(Box *box, const layout *reader, const layout *writer, int values[SPOTS][FIELDS],
                         uint64_t round) {
    cr_assert(box->count == 2 && box->width == 2 && box->height == 2);
    for (size_t s = 0; s < SPOTS; s++) {
        for (size_t f = 0; f < FIELDS; f++) {
            Bag wanted = {{0}};
            store(reader, &wanted, f, writer->sizes[f] ? values[s][f] : reader->usual[f]);
            if (memcmp(&wanted.slots[f], &spot(box, s)->slots[f], reader->sizes[f]) != 0)
                cr_assert_fail("seed %d, struct %zu, property %zu", (int)round, s, f);
        }
    }
}

static void cross(const layout *from, const layout *to, uint64_t *seed, uint64_t round) {
    int values[SPOTS][FIELDS];
    Box box = {.list = (Bag[2]){{{0}}}, .cells = (Bag[4]){{{0}}}, .count = 2, .width = 2, .height = 2};
    for (size_t s = 0; s < SPOTS; s++)
        for (size_t f = 0; f < FIELDS; f++)
            store(from, spot(&box, s), f, values[s][f] = random_value(f, seed));
    const cairn_format format = round % 2 ? CAIRN_FORMAT_TEXT : CAIRN_FORMAT_BINARY;
    cairn_context *writer = start(from);
    cairn_context *reader = start(to);
    Box *loaded = NULL;
    ASSERT_OK(
        load_saved(reader, save_as(format, writer, CAIRN_IN_PLACE(Box, box)), CAIRN_ROOT(Box, loaded), NULL));
    assert_holds(loaded, to, from, values, round);
    ASSERT_OK(
        load_saved(writer, save_as(format, reader, CAIRN_ROOT(Box, loaded)), CAIRN_ROOT(Box, loaded), NULL));
    assert_holds(loaded, from, from, values, round);
    end_builds();
}

Test(random_schema, each_build_reads_the_other_and_hands_back_what_it_lacks) {
    for (uint64_t round = 0; round < 150; round++) {
        uint64_t seed = round;
        layout builds[2];
        make_layout(&builds[0], &seed);
        make_layout(&builds[1], &seed);
        cross(&builds[0], &builds[1], &seed, round);
        cross(&builds[1], &builds[0], &seed, round);
    }
}
