/* Compression and encryption of files, in every encoding. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/wire.h"
#include "fixture.h"

STORAGE_SUITE(container);

#if defined(CAIRN_WITH_ZSTD) && defined(CAIRN_WITH_SODIUM)

static const uint8_t key[CAIRN_KEY_SIZE] = {1, 2, 3};

/* Saves the game at turn 1 as "main" and at turn 2 as "next", which has the same size. */
static cairn_buffer save_two_packages(cairn_save_options options) {
    cairn_image *image = cairn_image_create(cairn, &error);
    for (int turn = 1; turn <= 2; turn++) {
        cr_assert(play_to(cairn, &game, turn));
        const cairn_save_options capture = {.package = turn == 1 ? "main" : "next"};
        ASSERT_OK(cairn_capture(cairn, image, ROOTS_OF(game), &capture, &error));
    }
    cairn_buffer saved;
    ASSERT_OK(cairn_image_write_memory(image, &saved, &options, &error));
    cairn_image_destroy(image);
    return saved;
}

static bool load(const cairn_buffer *saved, const uint8_t *with_key) {
    return cairn_load_memory(cairn, saved->data, saved->size, ROOTS_OF(game),
                             &(cairn_load_options){.key = with_key, .free_old = true}, &error);
}

static bool contains(const cairn_buffer *saved, const char *text) {
    for (size_t i = 0; i + strlen(text) <= saved->size; i++)
        if (memcmp(saved->data + i, text, strlen(text)) == 0)
            return true;
    return false;
}

Test(container, every_encoding_comes_back_compressed_encrypted_or_both) {
    open_context((cairn_context_options){0});
    for (size_t i = 0; i < format_count * 4; i++) {
        const cairn_save_options options = {
            .format = formats[i / 4], .compression = i & 1 ? 3 : 0, .key = i & 2 ? key : NULL};
        cairn_buffer saved = save_two_packages(options);
        ASSERT_OK(load(&saved, options.key));
        cr_assert_eq(turn_of(&game), 1);
        cr_assert(options.compression || contains(&saved, "Monster") == !options.key);
        cairn_image *image = cairn_image_read_memory(cairn, saved.data, saved.size,
                                                     &(cairn_load_options){.key = options.key}, &error);
        const cairn_image_info info = cairn_image_get_info(image);
        cr_assert(info.format == options.format && cairn_image_has(image, "next"));
        cr_assert(info.compressed == (options.compression != 0) && info.encrypted == (options.key != NULL));
        cairn_image_destroy(image);
        ASSERT_FAILS(load(&saved, options.key ? NULL : key), CAIRN_ERROR_KEY, "encrypted");
        cairn_buffer_free(&saved);
    }
}

/* Where the parts of a file with two sections are. */
typedef struct layout {
    size_t directory_end;
    uint8_t *hashes[2];
    uint8_t *sections[2];
    size_t sizes[2];
} layout;

static layout layout_of(const cairn_buffer *saved) {
    layout parts = {.directory_end = 24 + (size_t)crn_load_little(saved->data + 12, 4)};
    crn_reader directory = crn_reader_of((crn_span){saved->data + 24, parts.directory_end - 24});
    (void)crn_take_string(&directory);
    (void)crn_take_string(&directory);
    cr_assert_eq(crn_take_varint(&directory), 2);
    for (size_t i = 0; i < 2; i++) {
        (void)crn_take_string(&directory);
        uint64_t numbers[4];
        for (size_t n = 0; n < 4; n++)
            numbers[n] = crn_take_varint(&directory);
        parts.sizes[i] = (size_t)numbers[2];
        parts.hashes[i] = (uint8_t *)crn_take(&directory, 8);
        parts.sections[i] = saved->data + parts.directory_end + (i ? parts.sizes[0] : 0);
    }
    return parts;
}

static void repair_header_checksum(const cairn_buffer *saved, const layout *parts) {
    const crn_span directory = {saved->data + 24, parts->directory_end - 24};
    crn_store_little(saved->data + 16, crn_hash_seeded(directory, crn_load_little(saved->data + 8, 8)), 8);
}

static void repair_checksums(const cairn_buffer *saved, const layout *parts) {
    for (size_t i = 0; i < 2; i++)
        crn_store_little(parts->hashes[i], crn_hash((crn_span){parts->sections[i], parts->sizes[i]}), 8);
    repair_header_checksum(saved, parts);
}

Test(container, no_change_to_an_encrypted_file_loads_even_with_its_checksums_repaired) {
    open_context((cairn_context_options){0});
    const cairn_save_options options = {.format = CAIRN_FORMAT_BINARY, .key = key, .game = "caves"};
    cairn_buffer saved = save_two_packages(options);
    cairn_buffer other = save_two_packages(options);
    const layout parts = layout_of(&saved);
    for (size_t at = 8; at < saved.size; at = at == 15 ? 24 : at + 1) {
        saved.data[at] ^= 2;
        (at < parts.directory_end ? repair_header_checksum : repair_checksums)(&saved, &parts);
        cr_assert_not(load(&saved, key), "byte %zu", at);
        saved.data[at] ^= 2;
        repair_checksums(&saved, &parts);
    }
    ASSERT_OK(load(&saved, key));
    cr_assert_eq(parts.sizes[0], parts.sizes[1]);
    const uint8_t *const replacements[] = {parts.sections[1], layout_of(&other).sections[0]};
    for (size_t i = 0; i < 2; i++) {
        cr_assert_arr_neq(parts.sections[0], replacements[i], parts.sizes[0]);
        memcpy(parts.sections[0], replacements[i], parts.sizes[0]);
        repair_checksums(&saved, &parts);
        ASSERT_FAILS(load(&saved, key), CAIRN_ERROR_KEY, "altered");
    }
    cairn_buffer_free(&saved);
    cairn_buffer_free(&other);
}

Test(container, a_frame_that_is_not_what_the_directory_states_is_damage) {
    open_context((cairn_context_options){0});
    cairn_buffer saved =
        save_two_packages((cairn_save_options){.format = CAIRN_FORMAT_BINARY, .compression = 1});
    const layout parts = layout_of(&saved);
    uint8_t *plain_size_end = parts.hashes[0] - 1;
    *plain_size_end ^= 0x10;
    repair_checksums(&saved, &parts);
    ASSERT_FAILS(load(&saved, NULL), CAIRN_ERROR_DAMAGED, "do not have the size stated");
    *plain_size_end ^= 0x10;
    memset(parts.sections[0] + 7, 0xFF, parts.sizes[0] - 7); /* all but the frame's header */
    repair_checksums(&saved, &parts);
    ASSERT_FAILS(load(&saved, NULL), CAIRN_ERROR_DAMAGED, "cannot decompress");
    cr_assert_eq(turn_of(&game), 2);
    cairn_buffer_free(&saved);
}

Test(container, the_input_limit_counts_decompressed_bytes) {
    open_context((cairn_context_options){.limits = {.input_bytes = 10000}});
    static char name[100000];
    memset(name, 'o', sizeof name - 1);
    Monster giant = {.name = name};
    cairn_buffer saved;
    const cairn_save_options options = {.compression = 1};
    ASSERT_FAILS(cairn_save_memory(cairn, &saved, CAIRN_IN_PLACE(Monster, giant), &options, &error),
                 CAIRN_ERROR_LIMIT, "once decompressed");
    cairn_context *unlimited = cairn_context_create(NULL);
    ASSERT_OK(cairn_save_memory(unlimited, &saved, CAIRN_IN_PLACE(Monster, giant), &options, &error));
    cairn_context_destroy(unlimited);
    cr_assert_lt(saved.size, 1000);
    ASSERT_FAILS(load(&saved, NULL), CAIRN_ERROR_LIMIT, "once decompressed");
    cairn_buffer_free(&saved);
}

Test(container, packing_and_unpacking_survive_the_failure_of_any_allocation) {
    static counting_heap heap;
    open_context((cairn_context_options){.allocator = counting_allocator(&heap)});
    const cairn_save_options options = {.format = CAIRN_FORMAT_BINARY, .compression = 1, .key = key};
    cr_assert(play_to(cairn, &game, 1));
    bool done = false;
    for (size_t step = 1; !done; step++) {
        heap = (counting_heap){.fail_at = step, .live = heap.live};
        cairn_buffer saved = {0};
        done = cairn_save_memory(cairn, &saved, ROOTS_OF(game), &options, &error) && load(&saved, key);
        cr_assert(done || error.code == CAIRN_ERROR_MEMORY, "%s", error.message);
        cr_assert_eq(turn_of(&game), 1);
        cairn_buffer_free(&saved);
    }
    heap.fail_at = 0;
    close_game();
    cr_assert_eq(heap.live, 0);
}

#endif
