/* 32-bit members are compared four at a time and in groups of 64, and small structs of them are inlined. A
 * filter that keeps everything turns all that off, so it gives the bytes to expect. */
#include "support/support.h"

TestSuite(words, .timeout = TEST_TIMEOUT);

typedef struct Pair {
    int32_t x;
    float y;
} Pair;

/* Runs of one, three, four, five and seven words, between members of other kinds. */
/* clang-format off */
#define ROW(X, n) \
    X(int32_t, a##n) X(int16_t, b##n) \
    X(uint32_t, c##n) X(float, d##n) X(int32_t, e##n) X(uint8_t, f##n) \
    X(float, g##n) X(float, h##n) X(uint32_t, i##n) X(int32_t, j##n) X(int16_t, k##n) \
    X(int32_t, l##n) X(int32_t, m##n) X(uint32_t, o##n) X(float, p##n) X(int32_t, q##n) X(uint8_t, r##n) \
    X(int32_t, s##n) X(int32_t, t##n) X(int32_t, u##n) X(uint32_t, v##n) X(uint32_t, w##n) X(float, x##n) \
    X(int32_t, y##n)
/* clang-format on */
#define ROWS(X) ROW(X, 0) ROW(X, 1) ROW(X, 2) ROW(X, 3) ROW(X, 4) ROW(X, 5)
#define DECLARE(type, name) type name;
#define DESCRIBE(type, name) CAIRN_PROP(name)
#define FILL(type, name) fill(&wide.name, sizeof(type), &seed, odds);

typedef struct Crowded {
    Pair first;
    ROWS(DECLARE)
    Pair last;
} Crowded;

CAIRN_TYPE(Pair)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END

CAIRN_TYPE(Crowded)
    CAIRN_STRUCT(first, Pair)
    ROWS(DESCRIBE)
    CAIRN_STRUCT(last, Pair)
CAIRN_END

/* One time in `odds`, gives a value whose varint is at the edge of some length. */
static void fill(void *member, size_t size, uint64_t *seed, uint64_t odds) {
    const uint32_t edge = ((uint32_t)1 << next_random(seed) % 32) - (uint32_t)(next_random(seed) % 2);
    const uint32_t word = next_random(seed) % 2 ? edge : ~edge;
    if (next_random(seed) % odds == 0)
        memcpy(member, &word, size);
}

static bool keep_all(void *user, cairn_type type, const char *property) {
    (void)user, (void)type, (void)property;
    return true;
}

Test(words, a_struct_of_146_members_is_written_as_any_other_and_comes_back) {
    cairn_context *context = cairn_context_create(NULL);
    const cairn_save_options usual = {.format = CAIRN_FORMAT_BINARY};
    const cairn_save_options filtered = {.format = CAIRN_FORMAT_BINARY, .keep_property = keep_all};
    static Crowded wide, loaded;
    uint64_t seed = 7;
    for (uint64_t round = 0; round < 300; round++) {
        const uint64_t odds = 1 + round % 20;
        memset(&wide, 0, sizeof wide);
        ROWS(FILL);
        FILL(int32_t, first.x);
        FILL(float, first.y);
        FILL(int32_t, last.x);
        FILL(float, last.y);
        cairn_buffer saved, expected;
        ASSERT_OK(cairn_save_memory(context, &saved, CAIRN_IN_PLACE(Crowded, wide), &usual, &error));
        ASSERT_OK(cairn_save_memory(context, &expected, CAIRN_IN_PLACE(Crowded, wide), &filtered, &error));
        cr_assert(saved.size == expected.size && memcmp(saved.data, expected.data, saved.size) == 0);

        cairn_root target = CAIRN_IN_PLACE(Crowded, loaded);
        target.name = "wide";
        ASSERT_OK(cairn_load_memory(context, saved.data, saved.size, target, NULL, &error));
        cr_assert_eq(memcmp((const uint8_t *)&loaded, (const uint8_t *)&wide, sizeof wide), 0);
        cairn_forget(context, &loaded);
        cairn_buffer_free(&saved);
        cairn_buffer_free(&expected);
    }
    cairn_context_destroy(context);
}
