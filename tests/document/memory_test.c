#include "document/fixture.h"

DOCUMENT_SUITE(memory);

enum {
    OPERATION_COUNT = 13
};

/* A level with a little of everything. */
#define LEVEL(light_type, decal, loot, values) \
    "type Tile\n light: " light_type "\n decal: key decals\nend\n" \
    "type Item\n name: string\n count: u8 = 1\nend\n" \
    "type Rat\n slots: list Item\n resist: map i32\n holding: weak Item\n home: link\nend\n" \
    "type Level\n tiles: grid Tile\n rats: list ref Rat\n loot: list Item\nend\n" \
    "root level=Level_1\n" \
    "object Level_1\n tiles:{ 2x2\n '.'={light=9}\n '~'={decal=" decal "}\n |..|\n |.~|\n }\n" \
    " rats=[Rat_2, Rat_3]\n loot=[" loot "]\nend\n" \
    "object Rat_2 type=Rat from=monsters:Giant\n" values "\nend\n" \
    "object Rat_3 from=Chief\n slots[1].count=3\n home=caves:Stairs\nend\n" \
    "object Chief type=Rat\n slots=[{name=\"club\"}, {name=\"bone\"}]\nend\n"
#define ROPE_AND_LAMP "{name=\"rope\"}, {name=\"lamp\"}"

static void ignore_usage(void *user, const cairn_usage *usage) {
    (void)user, (void)usage;
}

static void add_node(void *user, const cairn_node *node) {
    *(size_t *)user += strlen(node->path) + strlen(node->value);
}

/* A query that fails is run again, and must then give what it gives when nothing fails. */
static bool run_each_query(const cairn_image *image) {
    static const char *const subjects[] = {
        "Rat_3.home", "Rat_3", "Rat_3.slots[1].count", "level.tiles", "main", "main", "Chief", "club", NULL};
    static size_t expected[CAIRN_QUERY_GRIDS + 1];
    cairn_listing *listing = cairn_listing_create(image, &error);
    bool done = listing != NULL;
    for (int kind = 0; listing && kind <= CAIRN_QUERY_GRIDS; kind++) {
        size_t sum = 0;
        const cairn_query query = {(cairn_query_kind)kind, subjects[kind], add_node, &sum};
        if (done && !(done = cairn_listing_query(listing, &query, NULL, &error)))
            sum = 0;
        if (!done)
            cr_assert(cairn_listing_query(listing, &query, NULL, NULL));
        expected[kind] = expected[kind] ? expected[kind] : sum;
        cr_assert(sum && sum == expected[kind], "query %d", kind);
    }
    cairn_listing_destroy(listing);
    return done;
}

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
        done = cairn_image_get(images[0], "Rat_3.slots", &out.pixels, NULL, &error);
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
    case 10:
        done = cairn_image_usage(images[0], ignore_usage, NULL, &error);
        break;
    case 11:
        done = run_each_query(images[0]);
        break;
    default:
        done = cairn_image_draw(images[0], "level.tiles", &out, NULL, &error);
    }
    cairn_buffer_free(&out.pixels);
    cairn_image_destroy(made);
    return done;
}

Test(memory, any_allocation_may_fail_without_a_leak) {
    const cairn_image *base = parse(LEVEL("u8", "moss", ROPE_AND_LAMP, "holding=Level_1.loot[1]"));
    const cairn_image *ours =
        parse(LEVEL("u8", "moss", "{name=\"lamp\"}", "holding=Level_1.loot[0]\n resist[Fire]=1"));
    const cairn_image *theirs =
        parse(LEVEL("u16", "ash", ROPE_AND_LAMP, "holding=Level_1.loot[1]\n resist[Cold]=1"));
    const cairn_buffer files[3] = {written(base, CAIRN_FORMAT_BINARY), written(ours, CAIRN_FORMAT_BINARY),
                                   written(theirs, CAIRN_FORMAT_BINARY)};
    const cairn_buffer text = written(base, CAIRN_FORMAT_TEXT);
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
    const char *text =
        "type Hero\n marks: array 1000000000 i32\nend\nroot player=Hero_1\nobject Hero_1\nend\n";
    cairn_image *image = cairn_image_read_memory(own, text, strlen(text), NULL, &error);
    cairn_buffer value;
    ASSERT_FAILS(cairn_image_get(image, "player.marks", &value, NULL, &error), CAIRN_ERROR_LIMIT,
                 "player.marks");
    cairn_image_destroy(image);
    cairn_context_destroy(own);
}
