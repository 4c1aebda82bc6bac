/* What Cairn writes reads back as the same image, and damage to it is noticed. */
#include <stdio.h>
#include <stdlib.h>

#include "text/fixture.h"

TEXT_SUITE(syntax);

static cairn_buffer raw_sample(void) {
    const char *text = every_feature();
    return converted(text, strlen(text), CAIRN_FORMAT_TEXT, CAIRN_CHUNKS_RAW);
}

static void assert_lossless(const char *text) {
    const cairn_buffer binary = converted(text, strlen(text), CAIRN_FORMAT_BINARY, CAIRN_CHUNKS_RAW);
    for (cairn_chunks chunks = CAIRN_CHUNKS_RAW; chunks <= CAIRN_CHUNKS_ROWS; chunks++) {
        const cairn_buffer printed = converted(binary.data, binary.size, CAIRN_FORMAT_TEXT, chunks);
        const cairn_buffer again = converted(printed.data, printed.size, CAIRN_FORMAT_BINARY, chunks);
        ASSERT_SAME_BYTES(binary, again);
    }
}

Test(syntax, every_feature_prints_as_it_was_written) {
    const char *text = every_feature();
    cr_assert_str_eq(tidied(text), text);
    cr_assert_str_empty(warnings);
}

Test(syntax, binary_to_text_to_binary_is_identical) {
    assert_lossless(every_feature());
    /* With no local archetype, the package is read in one pass. */
    assert_lossless(replaced(every_feature(), " from=Boss", ""));
    assert_lossless("# nothing\n");
}

Test(syntax, names_that_look_like_keywords_survive) {
    const char *text =
        "enum \"list\"\n End=0\n null true was\nend\n"
        "type any\n end: \"list\"\n type: ref \"any\"\n object: weak any\n was: list ref \"any\"\nend\n"
        "object \"end\" type=any\n end=End\n type=import\n"
        " was=[end, end, end, end, end, end, end, end, end]\nend\n"
        "object \"import\" type=any from=end\n end=null\nend\n"
        "root type=end\n";
    assert_lossless(text);
    ASSERT_HAS(tidied(text), "  \"import\" type=any serial=2\n  root type=end\n");
}

Test(syntax, chunks_of_many_different_cells_survive) {
    static char text[65536];
    uint64_t seed = 1;
    int used = snprintf(text, sizeof text,
                        "type P\n x: i16\nend\ntype T\n a: grid i16\n b: grid P\nend\nobject t type=T\n");
    for (int grid = 0; grid < 2; grid++) {
        used += snprintf(text + used, sizeof text - (size_t)used, "%c:{\n", 'a' + grid);
        for (int i = 0; i < 400; i++)
            used += snprintf(text + used, sizeof text - (size_t)used, "%s%s%d%s%s", i % 20 ? "," : "[",
                             grid ? "{x=" : "", (int)(next_random(&seed) % 600) - 300, grid ? "}" : "",
                             i % 20 == 19 ? "]\n" : "");
        used += snprintf(text + used, sizeof text - (size_t)used, "}\n%s", grid ? "end\n" : "");
    }
    assert_lossless(text);
    ASSERT_HAS(tidied(text), "a:{ 20x20\n    [");
    ASSERT_HAS(tidied(text), "b:{ 20x20\n    '");
}

Test(syntax, properties_and_objects_may_come_in_any_order) {
    const char *text = every_feature();
    const char *moved = replaced(replaced(text, "  pos.x=3\n", ""), "  hp=-7\n", "  pos={x=3}\n  hp=-7\n");
    moved = replaced(replaced(moved, "  slots[2].name=\"tail\"\n", ""), "  arm=0\n",
                     "  arm=0\n  slots[2].name=\"tail\"\n");
    moved = replaced(moved, "object \"root\" type=Entity\nend\n", "");
    moved = replaced(moved, "enum State", "object \"root\"\nend\nenum State");
    cr_assert_str_eq(tidied(moved), text);
}

Test(syntax, a_serial_that_is_unusable_or_taken_is_replaced) {
    const char *text = tidied("type Level\n next: ref Level\nend\ntype Item\n in: ref Level\nend\n"
                              "object Level_0 type=Level\n next=Level_3\nend\n"
                              "object Item_3 type=Item\n in=Level_0\nend\n"
                              "object Level_3 type=Level\n next=Level_3000000000\nend\n"
                              "object Level_3000000000\nend\n");
    ASSERT_HAS(text, "object Item_3 type=Item\n  in=Level_0\n");
    ASSERT_HAS(text, "object Level_0 type=Level\n  next=Level_3\n");
    ASSERT_HAS(text, "object Level_3 type=Level\n  next=Level_3000000000\n");
    ASSERT_HAS(text, "  Level_3 type=Level serial=5\n  Level_3000000000 type=Level serial=6\n");
}

Test(syntax, the_image_says_what_the_file_was_like) {
    const cairn_buffer raw = raw_sample();
    const char *rows = every_feature();
    cairn_image *images[] = {cairn_image_read_memory(cairn, raw.data, raw.size, NULL, &error),
                             cairn_image_read_memory(cairn, rows, strlen(rows), NULL, &error)};
    for (int i = 0; i < 2; i++) {
        const cairn_image_info info = cairn_image_get_info(images[i]);
        cr_assert(info.format == CAIRN_FORMAT_TEXT && !info.edited && !info.hand_written);
        cr_assert_eq(info.chunks, i ? CAIRN_CHUNKS_ROWS : CAIRN_CHUNKS_RAW);
        cr_assert_str_eq(info.game, "caves");
        cr_assert_str_eq(info.game_version, "1.2 beta");
        cairn_image_destroy(images[i]);
    }
}

Test(syntax, an_edited_file_warns_or_is_refused) {
    const char *text = replaced(every_feature(), "hp=-7", "hp=8");
    ASSERT_HAS(tidied(text), "hp=8");
    ASSERT_HAS(warnings, "edited or damaged");
    ASSERT_FAILS(cairn_image_read_memory(cairn, text, strlen(text),
                                         &(cairn_load_options){.refuse_edited = true}, &error),
                 CAIRN_ERROR_DAMAGED, "edited or damaged");
}

Test(syntax, a_newer_format_is_refused) {
    ASSERT_FAILS(reads(replaced(every_feature(), "cairn 2", "cairn 3")), CAIRN_ERROR_TOO_NEW, "revision 3");
}

Test(syntax, text_after_the_closing_line_is_named) {
    ASSERT_FAILS(reads(replaced(every_feature(), "\nend cairn", "\nend cairn 0123456789abcdef\nobject A\n#")),
                 CAIRN_ERROR_SYNTAX, "nothing after the closing line");
}

Test(syntax, every_truncation_is_an_error) {
    const cairn_buffer whole = raw_sample();
    for (size_t size = 0; size + 1 < whole.size; size++) {
        /* A block of just this size lets a sanitizer see any read past the end. */
        void *copy = memcpy(malloc(size + !size), whole.data, size);
        const bool loaded = cairn_image_read_memory(cairn, copy, size, NULL, &error) != NULL;
        free(copy);
        if (loaded || (size >= strlen("cairn") && !strstr(error.message, "cut short")))
            cr_assert_fail("%zu bytes: %s", size, error.message);
    }
}

Test(syntax, a_flipped_bit_is_an_error_or_a_warning) {
    const cairn_buffer whole = raw_sample();
    uint64_t seed = 2;
    for (size_t at = 0; at + strlen("end cairn 0123456789abcdef\n") < whole.size;
         at += 1 + next_random(&seed) % 8) {
        const uint8_t original = whole.data[at];
        whole.data[at] ^= (uint8_t)(1 << next_random(&seed) % 8);
        cairn_image *image = cairn_image_read_memory(cairn, whole.data, whole.size, NULL, &error);
        if (image ? !cairn_image_get_info(image).edited : !error.line)
            cr_assert_fail("byte %zu: %s", at, error.message);
        cairn_image_destroy(image);
        whole.data[at] = original;
    }
}

Test(syntax, values_nest_only_as_deep_as_the_limit) {
    const char *text = "type T\n in: list T\nend\nobject t type=T\n in=[HERE]\nend\n";
    for (int depth = 3; depth < 256; depth += 2)
        text = replaced(text, "HERE", "{in=[HERE]}");
    ASSERT_OK(reads(tidied(replaced(text, "HERE", ""))));
    ASSERT_FAILS(reads(replaced(text, "HERE", "{}")), CAIRN_ERROR_LIMIT, "nested more than 256 deep");
}

Test(syntax, a_small_legend_cannot_ask_for_more_memory_than_the_limit) {
    cairn_context *tight = cairn_context_create(&(cairn_context_options){.limits = {.memory_bytes = 500000}});
    const char *text =
        "type T\n g: grid array 8000 u64\nend\nobject t type=T\n g:{\n'a'=[]\n|aaaaaaaaaa|\n}\nend\n";
    ASSERT_OK(reads(text));
    ASSERT_FAILS(cairn_image_read_memory(tight, text, strlen(text), NULL, &error), CAIRN_ERROR_LIMIT,
                 "500000 bytes");
    cairn_context_destroy(tight);
}

Test(syntax, any_allocation_may_fail) {
    const char *texts[] = {every_feature(),
                           replaced(replaced(every_feature(), " from=Boss", ""), "hp=-7", "HEALTH=1")};
    for (int i = 0; i < 2; i++) {
        const char *expected = tidied(texts[i]);
        for (size_t failing = 1, calls = 1; failing <= calls; failing++) {
            counting_heap heap = {0};
            cairn_context *context =
                cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
            heap = (counting_heap){.fail_at = failing, .live = heap.live};
            cairn_buffer saved = {0};
            cairn_image *image = cairn_image_read_memory(context, texts[i], strlen(texts[i]), NULL, &error);
            const bool done =
                image && cairn_image_write_memory(image, &saved,
                                                  &(cairn_save_options){.chunks = CAIRN_CHUNKS_ROWS}, &error);
            if (done ? strcmp((const char *)saved.data, expected) != 0 : error.code != CAIRN_ERROR_MEMORY)
                cr_assert_fail("allocation %zu: %s", failing, error.message);
            calls = heap.calls < failing ? 0 : failing + 1;
            cairn_buffer_free(&saved);
            cairn_image_destroy(image);
            cairn_context_destroy(context);
            cr_assert_eq(heap.live, 0);
        }
    }
}
