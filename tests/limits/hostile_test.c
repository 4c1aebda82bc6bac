/* Names and keys chosen to collide, in such numbers that quadratic work would run into the timeout. Linear
 * work takes about a second under the sanitizers. */
#include <inttypes.h>
#include <stb_ds.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/support.h"

#define COUNT 65536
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
} Store;

CAIRN_TYPE(Store)
    CAIRN_STB_MAP(by_number, CAIRN_OF_VALUE, CAIRN_OF_VALUE)
    CAIRN_STB_STRING_MAP(by_name, CAIRN_OF_VALUE)
    CAIRN_REF(next, Store)
    CAIRN_DYNAMIC(table)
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

TestSuite(hostile, .init = start, .fini = finish, .timeout = TEST_TIMEOUT);

#define PUT(...) (void)fprintf(out, __VA_ARGS__)
#define PUT_EACH(...) \
    for (int i = 0; i < COUNT; i++) \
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

static size_t chain_length(void) {
    size_t length = 0;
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

Test(hostile, object_names_that_differ_only_in_letter_case) {
    char name[17], next[17];
    PUT(START_ROOT "next=%s\nend\n", in_mixed_case(0, name));
    PUT_EACH("object %s type=Store\nnext=%s\nend\n", in_mixed_case(i, name),
             i + 1 < COUNT ? in_mixed_case(i + 1, next) : "null");
    assert_loads_and_saves();
    cr_assert_eq(chain_length(), COUNT + 1);
}

Test(hostile, falling_serials_that_share_their_low_bits) {
    PUT(START_ROOT "next=Store_%d\nend\nobject Store_0 type=Store\nend\n", COUNT << 14);
    PUT_EACH("object Store_%d type=Store\nnext=Store_%d\nend\n", (COUNT - i) << 14, (COUNT - i - 1) << 14);
    assert_loads_and_saves();
    cr_assert_eq(chain_length(), COUNT + 2);
}

Test(hostile, misspelled_references_among_many_objects) {
    PUT(START_ROOT "end\n");
    PUT_EACH("object " LONG_PREFIX "%da type=Store\nnext=" LONG_PREFIX "%db\nend\n", i, i);
    cr_assert_not(load());
    cr_assert_not_null(strstr(error.message, LONG_PREFIX "0b"), "%s", error.message);
}

Test(hostile, many_unknown_types) {
    PUT_EACH("type " LONG_PREFIX "%d\nend\nobject O%d type=" LONG_PREFIX "%d\nend\n", i, i, i);
    PUT("type Store\nend\n" START_ROOT "end\n");
    assert_loads_and_saves();
}

Test(hostile, many_unknown_properties_set_in_reverse) {
    PUT("type Store\n");
    PUT_EACH(LONG_PREFIX "%d: i32\n", i);
    PUT("end\n" START_ROOT);
    PUT_EACH(LONG_PREFIX "%d=1\n", COUNT - 1 - i);
    PUT("end\n");
    assert_loads_and_saves();
}

Test(hostile, many_enum_names_each_used) {
    PUT("enum Kind\n");
    PUT_EACH(LONG_PREFIX "%d\n", i);
    PUT("end\ntype Store\nkinds: list Kind\nend\n" START_ROOT "kinds=[");
    PUT_EACH(LONG_PREFIX "%d,", COUNT - 1 - i);
    PUT("]\nend\n");
    assert_loads_and_saves();
}

Test(hostile, many_roots) {
    PUT_EACH("root " LONG_PREFIX "%d=Home\n", i);
    PUT(START_ROOT "end\n");
    assert_loads_and_saves();
}

Test(hostile, many_packages) {
    PUT(START_ROOT "end\n");
    for (int i = 0; i < COUNT; i++)
        PUT("package " LONG_PREFIX "%d\n", COUNT - i);
    const bool loaded = load();
    cr_assert(loaded || error.code == CAIRN_ERROR_LIMIT, "%s", error.message);
}

/* stb_ds 0.67 gives all of these one hash, so indexing them counts against the limit. A later version may
 * tell them apart. */
Test(hostile, map_keys_that_differ_only_in_their_upper_half) {
    PUT(START_ROOT "by_number=[");
    PUT_EACH("{key=%" PRIu64 "},", (uint64_t)i << 32 | 0x80000000U);
    PUT("]\nend\n");
    cr_assert(load() ? hmlen(store->by_number) == COUNT : error.code == CAIRN_ERROR_LIMIT, "%s",
              error.message);
}

/* stb_ds rotates its string hash so that it cannot tell apart letters that are swapped over 64 places. */
Test(hostile, map_names_with_one_hash) {
    PUT(START_ROOT "by_name=[");
    char first[17], second[17];
    PUT_EACH("{key=\"%s%048d%s\"},", in_mixed_case(i, first), 0, in_mixed_case(~i & 0xFFFF, second));
    PUT("]\nend\n");
    cr_assert(load() ? shlen(store->by_name) == COUNT : error.code == CAIRN_ERROR_LIMIT, "%s", error.message);
}

#ifdef CAIRN_WITH_JANSSON
Test(hostile, many_json_keys) {
    PUT("{\"version\": 1, \"modules\": {\"store\": {\"table\": {");
    PUT_EACH("%s\"" LONG_PREFIX "%d\": 1", i ? "," : "", i);
    PUT("}}}}");
    assert_loads_and_saves();
    cr_assert_eq(store->table.as.table->count, COUNT);
}
#endif
