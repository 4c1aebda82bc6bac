/* Each allocation and each file operation fails in turn, with types of every shape. */
#include <stdlib.h>

#include "fuzz/subject.h"
#include "storage/model_disk.h"
#include "support/support.h"

TestSuite(sweep, .timeout = TEST_TIMEOUT);

static counting_heap heap;

/* The game's own blocks come from malloc and are freed through this too, so the sanitizer looks for leaks. */
static void start_filled(subject *game) {
    start_subject(game, &(cairn_context_options){.allocator = counting_allocator(&heap)});
    fill_subject(game);
}

static cairn_buffer save(const subject *game, cairn_format format) {
    cairn_buffer saved;
    ASSERT_OK(
        cairn_save_memory(game->cairn, &saved, game->roots, &(cairn_save_options){.format = format}, &error));
    return saved;
}

static void assert_saves_as(const subject *game, const cairn_buffer *expected, size_t step) {
    cairn_buffer now = save(game, CAIRN_FORMAT_BINARY);
    cr_assert(now.size == expected->size && !memcmp(now.data, expected->data, now.size),
              "the game changed when allocation %zu failed", step);
    cairn_buffer_free(&now);
}

/* Runs `attempt` until it gets through with no allocation refused. The game must stay as it is throughout. */
static void sweep_allocations(cairn_format format,
                              bool (*attempt)(const subject *game, const cairn_buffer *file, cairn_format)) {
    subject game;
    start_filled(&game);
    cairn_buffer original = save(&game, CAIRN_FORMAT_BINARY);
    cairn_buffer file = save(&game, format);
    size_t step = 1;
    for (bool refused = true; refused; step++) {
        heap.fail_at = heap.calls + step;
        const bool succeeded = attempt(&game, &file, format);
        refused = heap.calls >= heap.fail_at;
        heap.fail_at = 0;
        cr_assert(succeeded || (refused && error.code == CAIRN_ERROR_MEMORY), "allocation %zu: %s", step,
                  error.message);
        assert_saves_as(&game, &original, step);
    }
    cr_assert_gt(step, 3);
    cairn_buffer_free(&original);
    cairn_buffer_free(&file);
    end_subject(&game);
}

static bool try_save(const subject *game, const cairn_buffer *file, cairn_format format) {
    cairn_buffer saved;
    if (!cairn_save_memory(game->cairn, &saved, game->roots, &(cairn_save_options){.format = format}, &error))
        return false;
    cr_assert(saved.size == file->size && !memcmp(saved.data, file->data, saved.size));
    cairn_buffer_free(&saved);
    return true;
}

static bool try_load(const subject *game, const cairn_buffer *file, cairn_format format) {
    (void)format;
    return cairn_load_memory(game->cairn, file->data, file->size, game->roots,
                             &(cairn_load_options){.free_old = true}, &error);
}

Test(sweep, text_saves_and_loads_survive_any_failed_allocation) {
    sweep_allocations(CAIRN_FORMAT_TEXT, try_save);
    sweep_allocations(CAIRN_FORMAT_TEXT, try_load);
}

Test(sweep, binary_saves_and_loads_survive_any_failed_allocation) {
    sweep_allocations(CAIRN_FORMAT_BINARY, try_save);
    sweep_allocations(CAIRN_FORMAT_BINARY, try_load);
}

typedef struct Purse {
    int32_t gold;
} Purse;

CAIRN_TYPE(Purse)
    CAIRN_PROP(gold)
CAIRN_END

#define PATH "saves/purse.cairn"

static model_disk disk;

static bool save_two(cairn_context *cairn) {
    const Purse purse = {2};
    return cairn_save_file(cairn, PATH, CAIRN_IN_PLACE(Purse, purse), NULL, &error);
}

static bool edit_to_two(cairn_context *cairn) {
    return cairn_edit_file(cairn, PATH, "purse.gold", "2", NULL, &error);
}

static bool load_and_save_two(cairn_context *cairn) {
    Purse purse = {-1};
    const bool loaded = cairn_load_file(cairn, PATH, CAIRN_IN_PLACE(Purse, purse), NULL, &error);
    cr_assert_eq(purse.gold, loaded ? 1 : -1);
    return loaded && save_two(cairn);
}

/* The file starts with 1 gold. It has 2 after a change that says it worked, and 1 after any other. */
static void sweep_file_operations(const char *json, bool (*change)(cairn_context *cairn)) {
    const cairn_files files = files_of(&disk);
    cairn_context *cairn = cairn_context_create(&(cairn_context_options){.files = &files});
    size_t step = 1;
    for (bool refused = true; refused; step++) {
        memset(&disk, 0, sizeof disk);
        Purse purse = {1};
        ASSERT_OK(cairn_save_file(cairn, PATH, CAIRN_IN_PLACE(Purse, purse), NULL, &error));
        if (json) {
            disk.contents[0].size = disk.contents[0].synced = strlen(json);
            memcpy(disk.contents[0].bytes, json, strlen(json) + 1);
        }
        disk.fail_at = disk.calls + step;
        const bool replaced = change(cairn) || error.code == CAIRN_ERROR_NOT_DURABLE;
        refused = disk.calls >= disk.fail_at;
        disk.fail_at = 0;
        cr_assert(replaced || (refused && error.code == CAIRN_ERROR_IO), "%s", error.message);
        cr_assert_eq(disk.open_files, 0);
        ASSERT_OK(cairn_load_file(cairn, PATH, CAIRN_IN_PLACE(Purse, purse), NULL, &error));
        cr_assert_eq(purse.gold, replaced ? 2 : 1, "operation %zu", step);
    }
    cr_assert_gt(step, 5);
    cairn_context_destroy(cairn);
}

Test(sweep, the_last_good_file_survives_any_failed_file_operation) {
    sweep_file_operations(NULL, load_and_save_two);
    sweep_file_operations(NULL, edit_to_two);
}

#ifdef CAIRN_WITH_JANSSON
Test(sweep, json_saves_and_loads_survive_any_failed_allocation) {
    sweep_allocations(CAIRN_FORMAT_JSON, try_save);
    sweep_allocations(CAIRN_FORMAT_JSON, try_load);
}

Test(sweep, an_imported_file_survives_any_failed_file_operation) {
    sweep_file_operations("{\"version\": 1, \"modules\": {\"purse\": {\"gold\": 1}}}", load_and_save_two);
}
#endif
