#include "document/fixture.h"

DOCUMENT_SUITE(memory);

enum {
    OPERATION_COUNT = 11
};

static bool operate(cairn_context *own, int operation, cairn_image *const images[3], cairn_buffer text,
                    cairn_buffer binary) {
    cairn_picture out = {0};
    cairn_image *made = NULL;
    bool done = false;
    report[0] = '\0';
    switch (operation) {
    case 0:
        done = cairn_image_check(images[0], NULL, &error);
        break;
    case 1:
        done = cairn_image_get(images[0], "Creature_3.slots", &out.pixels, NULL, &error);
        break;
    case 2:
        done = cairn_edit_memory(own, text.data, text.size, "level.tiles[0,0].decal", "ash", &out.pixels,
                                 NULL, &error);
        break;
    case 3:
        done = cairn_image_diff(images[1], images[2], &reporting, &error) == CAIRN_DIFFERENT;
        break;
    case 4:
        done = (made = cairn_image_merge(images[0], images[1], images[2], NULL, &error));
        break;
    case 5:
        done = cairn_image_compatible(images[0], images[2], &reporting, &error);
        break;
    case 6:
        done = (made = cairn_image_salvage(own, text.data, text.size - 60, NULL, &reporting, &error));
        break;
    case 7:
        done = (made = cairn_image_salvage(own, binary.data, binary.size - 9, NULL, &reporting, &error));
        break;
    case 8:
        done = cairn_image_summary(images[0], &out.pixels, NULL, &error);
        break;
    case 9:
        done = cairn_image_graph(images[0], &out.pixels, NULL, &error);
        break;
    default:
        done = cairn_image_draw(images[0], "level.tiles", &out, NULL, &error);
    }
    cairn_buffer_free(&out.pixels);
    cairn_image_destroy(made);
    return done;
}

Test(memory, any_allocation_may_fail_without_a_leak) {
    const cairn_buffer files[3] = {
        written(CAVE(NULL), CAIRN_FORMAT_BINARY),
        written(CAVE("{name=\"rope\"}, ", "", "loot[1]", "loot[0]", "light=9", "light=8", "pos.x=5",
                     "resist[Fire]=1"),
                CAIRN_FORMAT_BINARY),
        written(CAVE("light: u8", "light: u16", "decal=moss", "decal=ash", "pos.x=5", "resist[Cold]=1"),
                CAIRN_FORMAT_BINARY)};
    const cairn_buffer text = written(CAVE(NULL), CAIRN_FORMAT_TEXT);
    counting_heap heap = {0};
    cairn_context *own =
        cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
    cairn_image *images[3];
    for (int i = 0; i < 3; i++)
        ASSERT_OK(images[i] = cairn_image_read_memory(own, files[i].data, files[i].size, NULL, &error));
    for (int operation = 0; operation < OPERATION_COUNT; operation++) {
        heap.calls = heap.fail_at = 0;
        ASSERT_OK(operate(own, operation, images, text, files[0]));
        const long live = heap.live;
        for (size_t failing = heap.calls; failing; failing--) {
            heap.calls = 0;
            heap.fail_at = failing;
            if (!operate(own, operation, images, text, files[0]))
                cr_assert_eq(error.code, CAIRN_ERROR_MEMORY, "%d, %zu: %s", operation, failing,
                             error.message);
            cr_assert_eq(heap.live, live, "%d, %zu", operation, failing);
        }
    }
    for (int i = 0; i < 3; i++)
        cairn_image_destroy(images[i]);
    cairn_context_destroy(own);
}

Test(memory, a_value_that_would_print_without_end_meets_the_limit) {
    cairn_context *own = cairn_context_create(&(cairn_context_options){.limits.memory_bytes = 1 << 20});
    const char *text = CAVE_TEXT(NULL);
    cairn_image *image = cairn_image_read_memory(own, text, strlen(text), NULL, &error);
    cairn_buffer value;
    ASSERT_FAILS(cairn_image_get(image, "player.marks", &value, NULL, &error), CAIRN_ERROR_LIMIT,
                 "player.marks");
    cairn_image_destroy(image);
    cairn_context_destroy(own);
}
