/* Names and keys chosen to collide. The work must stay in proportion to their number. */
#include <inttypes.h>
#include <stb_ds.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/support.h"
#include "work/work.h"

#define LONG_PREFIX "the_same_long_prefix_that_each_name_has"

typedef struct Store {
    struct {
        uint64_t key;
        int32_t value;
    } * by_number;
    struct {
        char *key;
        int32_t value;
    } * by_name;
    struct Store *next;
    cairn_value table;
    char *label;
} Store;

CAIRN_TYPE(Store)
    CAIRN_STB_MAP(by_number, CAIRN_OF_VALUE, CAIRN_OF_VALUE)
    CAIRN_STB_STRING_MAP(by_name, CAIRN_OF_VALUE)
    CAIRN_REF(next, Store)
    CAIRN_DYNAMIC(table)
    CAIRN_PROP(label)
CAIRN_END

static cairn_context *cairn;
static Store *store;
static FILE *out;
static char *text;
static size_t text_size;

static void start(void) {
    cairn = cairn_context_create(&(cairn_context_options){.limits.memory_bytes = 256 << 20});
    out = open_memstream(&text, &text_size);
}

static void finish(void) {
    (void)fclose(out);
    free(text);
    ASSERT_OK(cairn_free(cairn, CAIRN_ROOT(Store, store), &error));
    cairn_context_destroy(cairn);
}

TestSuite(hostile, .timeout = TEST_TIMEOUT);

/* A test whose body is run at two sizes, each time with `count` and a fresh context. */
#define LINEAR_TEST(name) \
    static void name(int count); \
    static void name##_afresh(int count) { \
        start(); \
        name(count); \
        finish(); \
    } \
    Test(hostile, name) { \
        assert_work_is_linear(name##_afresh); \
    } \
    static void name(int count)

#define PUT(...) (void)fprintf(out, __VA_ARGS__)
#define PUT_EACH(...) \
    for (int i = 0; i < count; i++) \
    PUT(__VA_ARGS__)
#define START_ROOT "root store=Home\nobject Home type=Store\n"

static bool load(void) {
    (void)fflush(out);
    return cairn_load_memory(cairn, text, text_size, CAIRN_ROOT(Store, store),
                             &(cairn_load_options){.unknown = CAIRN_UNKNOWN_KEEP}, &error);
}

/* Takes what was kept through the binary writer and reader too. */
static void assert_loads_and_saves(void) {
    ASSERT_OK(load());
    cairn_buffer saved;
    ASSERT_OK(cairn_save_memory(cairn, &saved, CAIRN_ROOT(Store, store),
                                &(cairn_save_options){.format = CAIRN_FORMAT_BINARY}, &error));
    ASSERT_OK(cairn_load_memory(cairn, saved.data, saved.size, CAIRN_ROOT(Store, store),
                                &(cairn_load_options){.free_old = true}, &error));
    cairn_buffer_free(&saved);
}

static int chain_length(void) {
    int length = 0;
    for (const Store *at = store; at; at = at->next)
        length++;
    return length;
}

/* One of 65,536 spellings of one word. */
static const char *in_mixed_case(int number, char word[17]) {
    for (int bit = 0; bit < 16; bit++)
        word[bit] = number >> bit & 1 ? 'A' : 'a';
    word[16] = 0;
    return word;
}

LINEAR_TEST(object_names_that_differ_only_in_letter_case) {
    char name[17], next[17];
    PUT(START_ROOT "next=%s\nend\n", in_mixed_case(0, name));
    PUT_EACH("object %s type=Store\nnext=%s\nend\n", in_mixed_case(i, name),
             i + 1 < count ? in_mixed_case(i + 1, next) : "null");
    assert_loads_and_saves();
    cr_assert_eq(chain_length(), count + 1);
}

LINEAR_TEST(falling_serials_that_share_their_low_bits) {
    PUT(START_ROOT "next=Store_%d\nend\nobject Store_0 type=Store\nend\n", count << 14);
    PUT_EACH("object Store_%d type=Store\nnext=Store_%d\nend\n", (count - i) << 14, (count - i - 1) << 14);
    assert_loads_and_saves();
    cr_assert_eq(chain_length(), count + 2);
}

LINEAR_TEST(misspelled_references_among_many_objects) {
    PUT(START_ROOT "end\n");
    PUT_EACH("object " LONG_PREFIX "%da type=Store\nnext=" LONG_PREFIX "%db\nend\n", i, i);
    cr_assert_not(load());
    cr_assert_not_null(strstr(error.message, LONG_PREFIX "0b"), "%s", error.message);
}

LINEAR_TEST(many_unknown_types) {
    PUT_EACH("type " LONG_PREFIX "%d\nend\nobject O%d type=" LONG_PREFIX "%d\nend\n", i, i, i);
    PUT("type Store\nend\n" START_ROOT "end\n");
    assert_loads_and_saves();
}

LINEAR_TEST(many_unknown_properties_set_in_reverse) {
    PUT("type Store\n");
    PUT_EACH(LONG_PREFIX "%d: i32\n", i);
    PUT("end\n" START_ROOT);
    PUT_EACH(LONG_PREFIX "%d=1\n", count - 1 - i);
    PUT("end\n");
    assert_loads_and_saves();
}

LINEAR_TEST(many_enum_names_each_used) {
    PUT("enum Kind\n");
    PUT_EACH(LONG_PREFIX "%d\n", i);
    PUT("end\ntype Store\nkinds: list Kind\nend\n" START_ROOT "kinds=[");
    PUT_EACH(LONG_PREFIX "%d,", count - 1 - i);
    PUT("]\nend\n");
    assert_loads_and_saves();
}

LINEAR_TEST(many_roots) {
    PUT_EACH("root " LONG_PREFIX "%d=Home\n", i);
    PUT(START_ROOT "end\n");
    assert_loads_and_saves();
}

LINEAR_TEST(many_packages) {
    PUT(START_ROOT "end\n");
    for (int i = 0; i < count; i++)
        PUT("package " LONG_PREFIX "%d\n", count - i);
    const bool loaded = load();
    cr_assert(loaded || error.code == CAIRN_ERROR_LIMIT, "%s", error.message);
}

/* Freeing lists each block once, in a table of addresses. */
LINEAR_TEST(many_owned_strings) {
    PUT(START_ROOT "next=S0\nend\nobject S%d type=Store\nend\n", count);
    PUT_EACH("object S%d type=Store\nlabel=\"a label\"\nnext=S%d\nend\n", i, i + 1);
    assert_loads_and_saves();
    cr_assert_eq(chain_length(), count + 2);
}

/* The work of stb_ds is not the library's, so it is not counted. Where stb_ds gives a family of keys one
 * hash, as 0.67 does, indexing them is charged against the memory limit instead. */
enum {
    COLLIDING_KEYS = 32768
};

static void assert_refused_if(bool keys_collide) {
    if (keys_collide)
        ASSERT_FAILS(load(), CAIRN_ERROR_LIMIT, "so many keys have one hash");
    else
        ASSERT_OK(load());
}

static uint64_t upper_key(int number) {
    return (uint64_t)number << 32 | 0x80000000U;
}

Test(hostile, map_keys_that_differ_only_in_their_upper_half, .init = start, .fini = finish) {
    const int count = COLLIDING_KEYS;
    PUT(START_ROOT "by_number=[");
    PUT_EACH("{key=%" PRIu64 "},", upper_key(i));
    PUT("]\nend\n");
    uint64_t keys[] = {upper_key(1), upper_key(2)};
    assert_refused_if(stbds_hash_bytes(&keys[0], sizeof keys[0], 0) ==
                      stbds_hash_bytes(&keys[1], sizeof keys[1], 0));
}

/* stb_ds rotates its string hash so that it cannot tell apart letters that are swapped over 64 places. */
static char *swapped_name(int number, char name[81]) {
    char first[17];
    char second[17];
    (void)snprintf(name, 81, "%s%048d%s", in_mixed_case(number, first), 0,
                   in_mixed_case(~number & 0xFFFF, second));
    return name;
}

Test(hostile, map_names_with_one_hash, .init = start, .fini = finish) {
    const int count = COLLIDING_KEYS;
    char name[81];
    char other[81];
    PUT(START_ROOT "by_name=[");
    PUT_EACH("{key=\"%s\"},", swapped_name(i, name));
    PUT("]\nend\n");
    assert_refused_if(stbds_hash_string(swapped_name(1, name), 0) ==
                      stbds_hash_string(swapped_name(2, other), 0));
}

#ifdef CAIRN_WITH_JANSSON
LINEAR_TEST(many_json_keys) {
    PUT("{\"version\": 1, \"modules\": {\"store\": {\"table\": {");
    PUT_EACH("%s\"" LONG_PREFIX "%d\": 1", i ? "," : "", i);
    PUT("}}}}");
    assert_loads_and_saves();
    cr_assert_eq(store->table.as.table->count, (size_t)count);
}
#endif
