/* Saves and loads go through a struct's leaves where they can. A filter that keeps everything turns that off
 * for a save, so it gives the bytes to expect, and those must load as the state that was saved. */
#include <stdio.h>

#include "support/support.h"

TestSuite(leaves, .timeout = TEST_TIMEOUT);

enum {
    SLOTS = 12,
    SPARES = 3,
    BREEDS = 5000 /* more than a save remembers at once */
};

typedef struct Breed {
    char name[12];
} Breed;

static Breed breeds[BREEDS];

CAIRN_TABLE(breeds, Breed, breeds, BREEDS, name)

typedef struct Speck {
    int8_t x;
    uint16_t y;
} Speck;

typedef struct Nest {
    Speck specks[2];
    double depth;
    char label[5];
    const Breed *breed;
    struct Beast *guest;
} Nest;

/* clang-format off */
#define ROW(X, n) \
    X(int8_t, a##n) X(int16_t, b##n) X(uint32_t, c##n) X(float, d##n) X(int32_t, e##n) X(uint8_t, f##n) \
    X(double, g##n) X(uint64_t, h##n) X(uint16_t, i##n) X(int64_t, j##n)
/* clang-format on */
#define ROWS(X) ROW(X, 0) ROW(X, 1) ROW(X, 2) ROW(X, 3) ROW(X, 4) ROW(X, 5) ROW(X, 6)
#define DECLARE(type, name) type name;
#define DESCRIBE(type, name) CAIRN_PROP(name)

enum {
    HOLDS_NOTHING,
    HOLDS_COINS,
    HOLDS_NEST,
    HOLDS_SPECK,
    HOLDINGS
};

/* It has over 64 members. */
typedef struct Giant {
    ROWS(DECLARE)
    uint8_t holds;
    union {
        int64_t coins;
        Speck speck;
    } held;
} Giant;

typedef struct Beast {
    bool alive;
    uint8_t holds;
    uint16_t reuses;
    int mood : 5;
    unsigned age : 11;
    int16_t wards[9];
    Nest nest;
    union {
        int64_t coins;
        Nest nest;
        Speck speck;
    } held;
    struct Beast *foe;
} Beast;

typedef struct Zoo {
    Giant giant;
    Beast slots[SLOTS];
    Speck *trail;
    int32_t trail_length;
    Beast *spares;
    int32_t spare_count;
    Beast **queue;
    int32_t queue_length;
} Zoo;

CAIRN_TYPE(Speck)
    CAIRN_PROP(x)
    CAIRN_PROP(y, .always = true)
CAIRN_END

CAIRN_TYPE(Nest)
    CAIRN_ARRAY(specks, CAIRN_OF_STRUCT(Speck))
    CAIRN_PROP(depth)
    CAIRN_PROP(label)
    CAIRN_KEY(breed, breeds)
    CAIRN_WEAK(guest, Beast)
CAIRN_END

CAIRN_TYPE(Giant)
    ROWS(DESCRIBE)
    CAIRN_PROP(holds)
    CAIRN_PROP(held.coins, .tag = CAIRN_IS(holds, HOLDS_COINS))
    CAIRN_STRUCT(held.speck, Speck, .tag = CAIRN_IS(holds, HOLDS_SPECK))
CAIRN_END

static const Beast usual_beast = {.mood = -3, .wards = {[4] = 7}, .nest = {.label = "den", .breed = breeds}};

static bool is_dead(const void *beast) {
    return !((const Beast *)beast)->alive;
}

CAIRN_TYPE(Beast, .defaults = &usual_beast, .vacant = is_dead)
    CAIRN_PROP(alive)
    CAIRN_PROP(holds)
    CAIRN_PROP(reuses, .when_vacant = true)
    CAIRN_BITS(mood)
    CAIRN_BITS(age)
    CAIRN_ARRAY(wards, CAIRN_OF_VALUE)
    CAIRN_STRUCT(nest, Nest)
    CAIRN_PROP(held.coins, .tag = CAIRN_IS(holds, HOLDS_COINS))
    CAIRN_STRUCT(held.nest, Nest, .name = "held_nest", .tag = CAIRN_IS(holds, HOLDS_NEST))
    CAIRN_STRUCT(held.speck, Speck, .tag = CAIRN_IS(holds, HOLDS_SPECK))
    CAIRN_REF(foe, Beast)
CAIRN_END

CAIRN_TYPE(Zoo)
    CAIRN_STRUCT(giant, Giant)
    CAIRN_ARRAY(slots, CAIRN_OF_STRUCT(Beast))
    CAIRN_LIST(trail, trail_length, CAIRN_OF_STRUCT(Speck))
    CAIRN_LIST(spares, spare_count, CAIRN_OF_STRUCT(Beast))
    CAIRN_LIST(queue, queue_length, CAIRN_OF_REF(Beast))
CAIRN_END

typedef struct Dice {
    uint64_t state;
    uint64_t odds; /* one value in so many differs from its default */
    Zoo *zoo;
} Dice;

static uint64_t below(Dice *dice, uint64_t limit) {
    return next_random(&dice->state) % limit;
}

static bool differs(Dice *dice) {
    return below(dice, dice->odds) == 0;
}

/* Perhaps gives a number whose varint is at the edge of some length. */
static void fill(Dice *dice, void *number, size_t size) {
    uint64_t word = (uint64_t)1 << below(dice, 8 * size);
    word -= below(dice, 2);
    word = below(dice, 2) ? word : ~word;
    if (differs(dice))
        memcpy(number, &word, size);
}

#define FILL(value) fill(dice, &(value), sizeof(value));
#define FILL_GIANT(type, name) FILL(zoo->giant.name)

static Beast *any_beast(Dice *dice) {
    return below(dice, 2) ? &dice->zoo->slots[below(dice, SLOTS)] : &dice->zoo->spares[below(dice, SPARES)];
}

static void fill_speck(Dice *dice, Speck *speck) {
    FILL(speck->x)
    FILL(speck->y)
}

static void fill_nest(Dice *dice, Nest *nest) {
    fill_speck(dice, &nest->specks[0]);
    fill_speck(dice, &nest->specks[1]);
    FILL(nest->depth)
    if (differs(dice)) {
        memset(nest->label, 0, sizeof nest->label);
        memcpy(nest->label, "dens", below(dice, sizeof nest->label));
    }
    if (differs(dice))
        nest->breed = below(dice, 4) ? &breeds[below(dice, below(dice, 2) ? 3 : BREEDS)] : NULL;
    if (differs(dice))
        nest->guest = any_beast(dice);
}

static void fill_beast(Dice *dice, Beast *beast) {
    memcpy(beast, &usual_beast, sizeof *beast);
    FILL(beast->reuses)
    beast->alive = below(dice, 5) != 0;
    if (!beast->alive)
        return;
    if (differs(dice)) {
        beast->mood = (signed char)((int)below(dice, 16) - 16) | -16;
        beast->age = below(dice, 2048) & 2047;
    }
    for (size_t i = 0; i < sizeof beast->wards / sizeof *beast->wards; i++)
        FILL(beast->wards[i])
    fill_nest(dice, &beast->nest);
    beast->holds = (uint8_t)below(dice, HOLDINGS);
    if (beast->holds == HOLDS_COINS)
        FILL(beast->held.coins)
    if (beast->holds == HOLDS_NEST)
        fill_nest(dice, &beast->held.nest);
    if (beast->holds == HOLDS_SPECK)
        fill_speck(dice, &beast->held.speck);
    if (differs(dice))
        beast->foe = any_beast(dice);
}

static Zoo *random_zoo(uint64_t seed) {
    Zoo *zoo = calloc(1, sizeof *zoo);
    Dice *dice = &(Dice){seed, 1 + seed % 6, zoo};
    zoo->trail_length = zoo->spare_count = zoo->queue_length = SPARES;
    zoo->trail = calloc(SPARES, sizeof *zoo->trail);
    zoo->spares = calloc(SPARES, sizeof *zoo->spares);
    zoo->queue = calloc(SPARES, sizeof(Beast *));
    ROWS(FILL_GIANT)
    zoo->giant.holds = (uint8_t)below(dice, HOLDINGS);
    if (zoo->giant.holds == HOLDS_COINS)
        FILL(zoo->giant.held.coins)
    if (zoo->giant.holds == HOLDS_SPECK)
        fill_speck(dice, &zoo->giant.held.speck);
    for (size_t i = 0; i < SLOTS; i++)
        fill_beast(dice, &zoo->slots[i]);
    for (size_t i = 0; i < SPARES; i++) {
        fill_speck(dice, &zoo->trail[i]);
        fill_beast(dice, &zoo->spares[i]);
        zoo->queue[i] = differs(dice) ? any_beast(dice) : NULL;
    }
    return zoo;
}

static bool keep_all(void *user, cairn_type type, const char *property) {
    (void)user, (void)type, (void)property;
    return true;
}

static const cairn_save_options by_leaves = {.format = CAIRN_FORMAT_BINARY};
static const cairn_save_options by_members = {.format = CAIRN_FORMAT_BINARY, .keep_property = keep_all};

static cairn_buffer save_zoo(cairn_context *context, Zoo *zoo, const cairn_save_options *options) {
    cairn_buffer saved;
    ASSERT_OK(cairn_save_memory(context, &saved, CAIRN_ROOT(Zoo, zoo), options, &error));
    return saved;
}

static void assert_same_and_free(cairn_buffer actual, cairn_buffer expected) {
    cr_assert(actual.size == expected.size && memcmp(actual.data, expected.data, actual.size) == 0);
    cairn_buffer_free(&actual);
}

static cairn_context *context_with_breeds(void) {
    for (int i = 0; i < BREEDS; i++)
        (void)snprintf(breeds[i].name, sizeof breeds[i].name, "breed%d", i);
    return cairn_context_create(NULL);
}

Test(leaves, every_kind_is_written_as_the_general_code_would_and_comes_back) {
    cairn_context *context = context_with_breeds();
    for (uint64_t seed = 0; seed < 40; seed++) {
        Zoo *zoo = random_zoo(seed);
        cairn_buffer expected = save_zoo(context, zoo, &by_members);
        assert_same_and_free(save_zoo(context, zoo, &by_leaves), expected);
        ASSERT_OK(cairn_free(context, CAIRN_ROOT(Zoo, zoo), &error));

        ASSERT_OK(
            cairn_load_memory(context, expected.data, expected.size, CAIRN_ROOT(Zoo, zoo), NULL, &error));
        assert_same_and_free(save_zoo(context, zoo, &by_members), expected);
        ASSERT_OK(cairn_free(context, CAIRN_ROOT(Zoo, zoo), &error));
        cairn_buffer_free(&expected);
    }
    cairn_context_destroy(context);
}

/* Text spells every name, so the way back has to make the very same name table. */
Test(leaves, a_save_is_in_canonical_form) {
    cairn_context *context = context_with_breeds();
    for (uint64_t seed = 0; seed < 40; seed++) {
        Zoo *zoo = random_zoo(seed);
        cairn_buffer expected = save_zoo(context, zoo, &by_leaves);
        cairn_buffer text = save_zoo(context, zoo, NULL);
        cairn_buffer converted;
        cairn_image *image = cairn_image_read_memory(context, text.data, text.size, NULL, &error);
        ASSERT_OK(image && cairn_image_write_memory(image, &converted, &by_leaves, &error));
        assert_same_and_free(converted, expected);
        cairn_image_destroy(image);
        cairn_buffer_free(&text);
        cairn_buffer_free(&expected);
        ASSERT_OK(cairn_free(context, CAIRN_ROOT(Zoo, zoo), &error));
    }
    cairn_context_destroy(context);
}

static size_t occurrences(cairn_buffer saved, const char *text) {
    size_t count = 0;
    for (size_t at = 0; at + strlen(text) <= saved.size; at++)
        count += memcmp((const char *)saved.data + at, text, strlen(text)) == 0;
    return count;
}

Test(leaves, a_key_and_the_path_to_an_array_are_each_stored_once) {
    cairn_context *context = context_with_breeds();
    Zoo *zoo = calloc(1, sizeof *zoo);
    for (size_t i = 0; i < SLOTS; i++)
        zoo->slots[i] =
            (Beast){.alive = true, .nest = {.breed = &breeds[77]}, .foe = &zoo->slots[SLOTS - 1 - i]};
    cairn_buffer saved = save_zoo(context, zoo, &by_leaves);
    cr_assert_eq(occurrences(saved, "breed77"), 1);
    cr_assert_eq(occurrences(saved, ".slots["), 1);
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Zoo, zoo), &error));

    ASSERT_OK(cairn_load_memory(context, saved.data, saved.size, CAIRN_ROOT(Zoo, zoo), NULL, &error));
    for (size_t i = 0; i < SLOTS; i++)
        cr_assert(zoo->slots[i].nest.breed == &breeds[77] && zoo->slots[i].foe == &zoo->slots[SLOTS - 1 - i]);
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Zoo, zoo), &error));
    cairn_buffer_free(&saved);
    cairn_context_destroy(context);
}

Test(leaves, an_index_past_the_end_fails_after_others_into_that_array_were_good) {
    static const char text[] =
        "root zoo=Z\nobject Z type=Zoo\nspares=[{alive=true},{alive=true}]\n"
        "queue=[Z.spares[0],Z.spares[1],Z.spares[2],null,null,null,null,null,null,null,"
        "null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,"
        "null,null,null,null,null,null,null,null,null,null]\nend\n";
    cairn_context *context = context_with_breeds();
    Zoo *zoo = NULL;
    ASSERT_FAILS(cairn_load_memory(context, text, strlen(text), CAIRN_ROOT(Zoo, zoo), NULL, &error),
                 CAIRN_ERROR_RANGE, "index 2 is out of range for 2 elements, in its target Zoo.spares[2]");
    cr_assert_null(zoo);
    cairn_context_destroy(context);
}
