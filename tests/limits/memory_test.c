/* Small files that ask for a great deal are refused before the memory is taken. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cairn/document.h>

#include "support/support.h"

#define MEBIBYTE ((size_t)1 << 20)
#define LIMIT (4 * MEBIBYTE)
#define CAP (8 * LIMIT)

typedef struct Vault {
    uint8_t contents[65536];
} Vault;

typedef struct Bank {
    Vault *vaults;
    uint32_t vault_count;
    Vault **branches;
    uint32_t branch_count;
    uint8_t *floor;
    uint32_t width, height;
} Bank;

CAIRN_TYPE(Vault)
    CAIRN_BYTES(contents)
CAIRN_END

CAIRN_TYPE(Bank)
    CAIRN_LIST(vaults, vault_count, CAIRN_OF_STRUCT(Vault))
    CAIRN_LIST(branches, branch_count, CAIRN_OF_REF(Vault))
    CAIRN_GRID(floor, width, height, CAIRN_OF_VALUE)
CAIRN_END

typedef union block_header {
    size_t size;
    max_align_t alignment;
} block_header;

static size_t in_use;
static cairn_context *cairn;

/* Past the cap, a load fails with CAIRN_ERROR_MEMORY, which no test here accepts. */
static void *capped_allocate(void *user, size_t size) {
    (void)user;
    block_header *header = size <= CAP - in_use ? malloc(sizeof *header + size) : NULL;
    if (!header)
        return NULL;
    header->size = size;
    in_use += size;
    return header + 1;
}

static void capped_release(void *user, void *block) {
    (void)user;
    block_header *header = (block_header *)block - 1;
    in_use -= header->size;
    free(header);
}

static void start_with(cairn_limits limits) {
    cairn = cairn_context_create(
        &(cairn_context_options){.allocator = {capped_allocate, capped_release, NULL}, .limits = limits});
#if defined(__linux__) && !defined(HAS_SANITIZER)
    /* Also holds what zstd and Jansson allocate for themselves. */
    cr_assert_eq(setrlimit(RLIMIT_DATA, &(struct rlimit){8 * CAP, 8 * CAP}), 0);
#endif
}

static void finish(void) {
    cairn_context_destroy(cairn);
    cr_assert_eq(in_use, 0);
}

TestSuite(limits, .fini = finish, .timeout = TEST_TIMEOUT);

static const cairn_format formats[] = {
    CAIRN_FORMAT_TEXT,
    CAIRN_FORMAT_BINARY,
#ifdef CAIRN_WITH_JANSSON
    CAIRN_FORMAT_JSON,
#endif
};
#define FORMAT_COUNT (sizeof formats / sizeof *formats)

static void assert_refused(const char *path) {
    Bank *bank = NULL;
    cr_assert_not(cairn_load_file(cairn, path, CAIRN_ROOT(Bank, bank), NULL, &error));
    cr_assert_eq(error.code, CAIRN_ERROR_LIMIT, "%s", error.message);
    cr_assert_null(bank);
}

/* Converts hand-written text with no limits but the defaults, and without making its structs. */
static const char *write_as(const char *text, cairn_save_options options) {
    const char *path = temp_path("bank.cairn");
    cairn_context *writer = cairn_context_create(NULL);
    ASSERT_OK(cairn_register(writer, CAIRN_TYPE_OF(Bank), &error));
    cairn_image *image = cairn_image_read_memory(writer, text, strlen(text), NULL, &error);
    ASSERT_OK(image && cairn_image_write_file(image, path, &options, &error));
    cairn_image_destroy(image);
    cairn_context_destroy(writer);
    return path;
}

/* A bank whose `vaults` or `branches` has `count` empty vaults. The caller frees the text. */
static char *bank_with(size_t count, bool as_objects) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    (void)fprintf(out, "root bank=Bank_1\nobject Bank_1 type=Bank\n%s=[", as_objects ? "branches" : "vaults");
    for (size_t i = 0; i < count; i++)
        (void)(as_objects ? fprintf(out, "Vault_%zu,", i + 2) : fprintf(out, "{},"));
    (void)fputs("]\nend\n", out);
    for (size_t i = 0; as_objects && i < count; i++)
        (void)fprintf(out, "object Vault_%zu type=Vault\nend\n", i + 2);
    (void)fclose(out);
    return text;
}

Test(limits, a_file_over_the_default_input_limit_is_not_read) {
    start_with((cairn_limits){0});
    const char *path = temp_path("sparse.cairn");
    write_file(path, "cairn 1\n", 8);
    cr_assert_eq(truncate(path, (off_t)4096 * (off_t)MEBIBYTE + 1), 0);
    assert_refused(path);
}

Test(limits, the_input_limit_is_exact_in_each_encoding) {
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        const char *path =
            write_as("root bank=B\nobject B type=Bank\nend\n", (cairn_save_options){.format = formats[i]});
        size_t size;
        char *bytes = read_file(path, &size);
        Bank bank = {0};
        cairn_context_destroy(cairn);
        start_with((cairn_limits){.input_bytes = size});
        ASSERT_OK(cairn_load_file(cairn, path, CAIRN_IN_PLACE(Bank, bank), NULL, &error));
        cairn_context_destroy(cairn);
        start_with((cairn_limits){.input_bytes = size - 1});
        assert_refused(path);
        cr_assert_not(cairn_load_memory(cairn, bytes, size, CAIRN_IN_PLACE(Bank, bank), NULL, &error));
        cr_assert_eq(error.code, CAIRN_ERROR_LIMIT, "%s", error.message);
        free(bytes);
    }
}

Test(limits, tiny_records_with_large_defaults_meet_the_memory_limit) {
    start_with((cairn_limits){.memory_bytes = LIMIT});
    for (size_t i = 0; i < 2 * FORMAT_COUNT; i++) {
        char *text = bank_with(1000, i % 2);
        assert_refused(write_as(text, (cairn_save_options){.format = formats[i / 2]}));
        free(text);
    }
}

Test(limits, a_load_under_the_memory_limit_succeeds) {
    start_with((cairn_limits){.memory_bytes = LIMIT});
    for (size_t i = 0; i < 2 * FORMAT_COUNT; i++) {
        char *text = bank_with(LIMIT / sizeof(Vault) - 8, i % 2);
        const char *path = write_as(text, (cairn_save_options){.format = formats[i / 2]});
        Bank *bank = NULL;
        ASSERT_OK(cairn_load_file(cairn, path, CAIRN_ROOT(Bank, bank), NULL, &error));
        ASSERT_OK(cairn_free(cairn, CAIRN_ROOT(Bank, bank), &error));
        free(text);
    }
}

#ifdef CAIRN_WITH_ZSTD
Test(limits, a_small_file_cannot_decompress_past_the_input_limit) {
    Bank bank = {.floor = calloc(CAP + 8192, 1), .width = 8192, .height = CAP / 8192 + 1};
    for (size_t i = 0; i < CAP; i += 2)
        bank.floor[i] = (uint8_t)i;
    const char *paths[] = {temp_path("text.cairn"), temp_path("binary.cairn")};
    cairn_context *writer = cairn_context_create(NULL);
    for (size_t i = 0; i < 2; i++)
        ASSERT_OK(cairn_save_file(writer, paths[i], CAIRN_IN_PLACE(Bank, bank),
                                  &(cairn_save_options){.format = formats[i], .compression = 1}, &error));
    cairn_context_destroy(writer);
    free(bank.floor);
    start_with((cairn_limits){.input_bytes = LIMIT});
    assert_refused(paths[0]);
    assert_refused(paths[1]);
}
#endif

Test(limits, a_few_bytes_of_planes_cannot_claim_more_than_the_memory_limit) {
    Bank bank = {.floor = calloc(CAP + 8192, 1), .width = 8192, .height = CAP / 8192 + 1};
    cairn_context *writer = cairn_context_create(NULL);
    const char *paths[] = {temp_path("text"), temp_path("binary")};
    for (size_t i = 0; i < 2; i++)
        ASSERT_OK(cairn_save_file(writer, paths[i], CAIRN_IN_PLACE(Bank, bank),
                                  &(cairn_save_options){.format = formats[i]}, &error));
    cairn_context_destroy(writer);
    free(bank.floor);
    start_with((cairn_limits){.memory_bytes = LIMIT});
    for (size_t i = 0; i < 2; i++) {
        assert_refused(paths[i]);
        cairn_buffer text;
        cairn_picture picture;
        cairn_image *image = cairn_image_read_file(cairn, paths[i], NULL, &error);
        ASSERT_OK(image);
        ASSERT_FAILS(cairn_image_get(image, "bank.floor[1,1]", &text, NULL, &error), CAIRN_ERROR_LIMIT,
                     "memory");
        ASSERT_FAILS(cairn_image_draw(image, "bank.floor", &picture, NULL, &error), CAIRN_ERROR_LIMIT,
                     "memory");
        ASSERT_FAILS(cairn_edit_file(cairn, paths[i], "bank.floor[1,1]", "1", NULL, &error),
                     CAIRN_ERROR_LIMIT, "memory");
        const cairn_save_options rows = {.chunks = CAIRN_CHUNKS_ROWS};
        ASSERT_FAILS(cairn_image_write_memory(image, &text, &rows, &error), CAIRN_ERROR_LIMIT, "memory");
#ifdef CAIRN_WITH_JANSSON
        const cairn_save_options json = {.format = CAIRN_FORMAT_JSON};
        ASSERT_FAILS(cairn_image_write_memory(image, &text, &json, &error), CAIRN_ERROR_LIMIT, "memory");
#endif
        cairn_image_destroy(image);
    }
}

#ifdef CAIRN_WITH_JANSSON
Test(limits, a_run_in_json_cannot_claim_more_than_the_memory_limit) {
    static const char json[] =
        "{\"$cairn\": 2, \"version\": \"\","
        " \"packages\": {\"main\": {\"types\": {\"Bank\": {\"properties\": {\"floor\": \"grid u8\"}}}}},"
        " \"modules\": {\"bank\": {\"$id\": \"Bank_1\", \"floor\": {\"width\": 60000, \"height\": 60000,"
        " \"cells\": {\"runs\": [3600000000, 7]}}}}}";
    start_with((cairn_limits){.memory_bytes = LIMIT});
    write_file(temp_path("huge.json"), json, strlen(json));
    assert_refused(temp_path("huge.json"));
}
#endif

static void assert_nesting_refused(const char *start, const char *opening) {
    const char *path = temp_path("deep.cairn");
    FILE *out = fopen(path, "wb");
    cr_assert_not_null(out);
    (void)fputs(start, out);
    for (int i = 0; i < 200000; i++)
        (void)fputs(opening, out);
    (void)fputs("\nend\n", out);
    (void)fclose(out);
    cr_assert_null(cairn_image_read_file(cairn, path, NULL, &error));
    cr_assert_eq(error.code, CAIRN_ERROR_LIMIT, "%s", error.message);
}

Test(limits, endless_nesting_meets_the_depth_limit) {
    start_with((cairn_limits){0});
    assert_nesting_refused("type T\n  a: ", "list ");
    assert_nesting_refused("type T\n  a: list T\nend\nobject O type=T\n  a=", "[{a=");
#ifdef CAIRN_WITH_JANSSON
    assert_nesting_refused("", "[");
    assert_nesting_refused("", "{\"a\":");
#endif
}
