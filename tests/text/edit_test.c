/* Finding and changing one value in the text of a file, and reading the start of one. */
#include "base/error.h"
#include "package/text/text.h"
#include "text/fixture.h"

static crn_buffer result;
static cairn_allocator allocator;

static void clean_up(void) {
    crn_buffer_free(&result);
    tear_down();
}

TestSuite(edit, .init = set_up, .fini = clean_up, .timeout = TEST_TIMEOUT);

/* The result lasts until the next call. */
static const char *edited_bytes(const void *bytes, size_t size, const char *object, const char *path,
                                const char *value) {
    cairn_image *image = cairn_image_read_memory(cairn, bytes, size, NULL, &error);
    ASSERT_OK(image);
    allocator = crn_system_allocator();
    crn_buffer out = {.allocator = &allocator};
    ASSERT_OK(
        crn_text_edit(image, NULL, crn_span_of(object), crn_span_of(path), crn_span_of(value), &out, &error));
    cairn_image_destroy(image);
    crn_buffer_free(&result);
    result = out;
    return crn_buffer_text(&result);
}

static const char *edited(const char *text, const char *object, const char *path, const char *value) {
    return edited_bytes(text, strlen(text), object, path, value);
}

static const char *without_hash(const char *text) {
    char *copy = replaced(text, "end cairn", "end cairn");
    *strstr(copy, "end cairn") = '\0';
    return copy;
}

Test(edit, changes_only_the_value_and_the_hash) {
    static const char *const edits[][5] = {
        {"Creature_2", ".hp", "42", "hp=-7", "hp=42"},
        {"Creature_2", ".pos.y", "9", "  ]\nend\n\nobject Boss", "  ]\n  pos.y=9\nend\n\nobject Boss"},
        {"Creature_2", ".slots", "[]", "slots[2].name=\"tail\"\n  slots[2].parts=[\n    {name=\"tip\"},\n  ]",
         "slots=[]"},
        {"Creature_2", ".slots[2].parts[0].name", "\"a\"", "\"tip\"", "\"a\""},
        {"Creature_2", ".resist[\"two words\"]", "2", "words\"]=-1", "words\"]=2"},
        {"Boss", ".pos.x", "1", "pos={}", "pos={x=1}"},
        {"Level_1", ".creatures[2]", "Boss", "Boss, null", "Boss, Boss"},
        {"Level_1", ".monsters[0].pos.y", "2", "{x=1}", "{x=1, y=2}"},
        {"Level_1", ".heights[1,1]", "0", "|da$|", "|d0$|"},
        {"Level_1", ".heights[0,0]", "7", "|0ad|", "'1'=7\n    |1ad|"},
        {"Level_1", ".heights", "null",
         "heights:{ 3x2\n    '0'=0\n    'a'=10\n    'd'=13\n    '$'=255\n    |0ad|\n    |da$|\n  }",
         "heights=null"},
        {"Level_1", ".tiles[2,1]", "{terrain=Wall}", "|2_Y2|", "|2_22|"},
        {"Level_1", ".tiles[1,1].note", "\"there\"", "\"here\"", "\"there\""},
        {"Level_1", ".labels[0,1]", "\"west\"", "\"north\"\n", "\"north\"\n    [0,1]=\"west\"\n"},
    };
    const char *text = every_feature();
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        const char *changed = edited(text, edits[i][0], edits[i][1], edits[i][2]);
        cr_expect_str_eq(without_hash(changed), without_hash(replaced(text, edits[i][3], edits[i][4])), "%s",
                         edits[i][1]);
        ASSERT_OK(reads(changed));
        cr_assert_str_empty(warnings);
    }
}

Test(edit, a_raw_chunk_gets_its_new_key_and_checksum) {
    const char *text = every_feature();
    const cairn_buffer raw = converted(text, strlen(text), CAIRN_FORMAT_TEXT, CAIRN_CHUNKS_RAW);
    edited_bytes(raw.data, raw.size, "Level_1", ".tiles[2,1].decal", "lily");
    const cairn_buffer changed = converted(result.data, result.size, CAIRN_FORMAT_BINARY, CAIRN_CHUNKS_RAW);
    cr_assert_str_empty(warnings);
    text = replaced(text, "\"deep end\"", "lily");
    const cairn_buffer expected = converted(text, strlen(text), CAIRN_FORMAT_BINARY, CAIRN_CHUNKS_RAW);
    ASSERT_SAME_BYTES(changed, expected);
}

Test(edit, keeps_comments_spacing_and_newlines) {
    const char *text = "\xEF\xBB\xBF# wolves\r\nobject Wolf type=Beast\r\n\tHealth = 7  # hurt\r\nend";
    cr_assert_str_eq(edited(text, "Wolf", ".hp", "12"), replaced(text, "7", "12"));
    cr_assert_str_eq(edited(text, "Wolf", ".pos.x", "1"), replaced(text, "end", "\tpos.x=1\r\nend"));
}

Test(edit, a_hash_that_was_wrong_stays_wrong) {
    ASSERT_OK(reads(edited(replaced_everywhere(every_feature(), "\n", "\r\n"), "Boss", ".hp", "1")));
    cr_assert_str_empty(warnings);
    const char *changed = edited(replaced(every_feature(), "hp=-7", "hp=8"), "Boss", ".hp", "1");
    warnings[0] = '\0';
    ASSERT_OK(reads(changed));
    ASSERT_HAS(warnings, "edited or damaged");
}

Test(edit, an_error_is_placed_at_the_nearest_thing_written) {
    static const struct {
        const char *path;
        uint32_t line, column;
    } places[] = {{"Beast_1.hp", 2, 6},       {"Beast_1.pos.y", 3, 3}, {"Beast_1.speed", 1, 8},
                  {"Cave_2.beasts[1]", 7, 5}, {"Cave_2", 5, 8},        {"cave", 9, 6},
                  {"Beast_9.hp", 0, 0}};
    const char *text = "object Beast_1\n  hp=1\n  pos.x=2\nend\nobject Cave_1\n  beasts=[null,\n    "
                       "Beast_1]\nend\nroot cave=Cave_1\n";
    cairn_image *image = cairn_image_read_memory(cairn, text, strlen(text), NULL, &error);
    ASSERT_OK(image);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        crn_error_prepend_path(crn_error_clear(&error), "%s", places[i].path);
        crn_text_locate(image, NULL, &error);
        cr_expect(error.line == places[i].line && error.column == places[i].column, "%s", error.message);
    }
    cairn_image_destroy(image);
}

Test(edit, the_start_of_a_file_gives_its_metadata_or_asks_for_more) {
    const char *text = every_feature();
    const size_t enough = (size_t)(strstr(text, "package main") - text) + strlen("package ");
    size_t metadata_size = 0;
    for (size_t size = enough + 40; size > strlen("cairn"); size--) {
        cairn_image image;
        crn_image_init(&image, crn_context_host(cairn));
        crn_input input = {.bytes = {(const uint8_t *)text, size},
                           .options = &(cairn_load_options){0},
                           .only = CAIRN_METADATA_PACKAGE};
        const bool done = crn_text_read(&image, &input, crn_error_clear(&error));
        cr_assert(done == (size >= enough) && input.needs_more == !done, "%zu bytes: %s", size,
                  error.message);
        if (done) {
            metadata_size = metadata_size ? metadata_size : crn_section_at(&image, 0)->bytes.size;
            cr_assert(crn_section_count(&image) == 1 &&
                      crn_section_at(&image, 0)->bytes.size == metadata_size);
        }
        crn_image_clear(&image);
    }
}
