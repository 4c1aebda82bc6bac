/* Files whose checksums are right, and whose content breaks a rule of the format. */
#include <stdio.h>

#include "base/hash.h"
#include "document/fixture.h"

DOCUMENT_SUITE(check);

typedef struct bytes {
    uint8_t data[256];
    size_t size;
} bytes;

#define BYTES(text) ((bytes){text, sizeof(text) - 1})

static void put(bytes *out, const void *data, size_t size) {
    cr_assert_leq(out->size + size, sizeof out->data);
    memcpy(out->data + out->size, data, size);
    out->size += size;
}

static void put_little(bytes *out, uint64_t number, size_t size) {
    for (size_t i = 0; i < size; i++)
        put(out, &(uint8_t){(uint8_t)(number >> 8 * i)}, 1);
}

static void put_varint(bytes *out, size_t number) {
    put_little(out, number < 128 ? number * 2 + 1 : number * 4 + 2, number < 128 ? 1 : 2);
}

static void put_string(bytes *out, bytes text) {
    put_varint(out, text.size + 1);
    put(out, text.data, text.size);
}

static void put_hash(bytes *out, bytes of) {
    put_little(out, crn_hash((crn_span){of.data, of.size}), 8);
}

#define PUT(out, text) put(out, text, sizeof(text) - 1)

/* A binary file with the root r, to one object of `type T a: SHAPE`. It also has `type C n: u8 s: string`. */
static bytes file_of(bytes shape, bytes defaults, bytes imports, bytes record) {
    bytes schema = BYTES("\x01\x05\x05T\x01\x01\x01\x01\x01\x03\x05\x61\x01\x01");
    put(&schema, shape.data, shape.size);
    put_string(&schema, defaults);
    PUT(&schema, "\x05\x43\x01\x01\x01\x01\x01\x05\x05n\x01\x01\x0B\x01\x05s\x01\x01\x17\x05\x00");
    bytes info = imports;
    PUT(&info, "\x03\x01\x03\x01\x01\x03\x05r\x05\x03\x03");
    put_varint(&info, record.size);
    put_hash(&info, record);
    bytes package = {0};
    put_string(&package, schema);
    put_hash(&package, schema);
    put_string(&package, info);
    put_hash(&package, info);
    put(&package, record.data, record.size);
    bytes directory = BYTES("\x03\x03\x03\x0Bmain\x03\x03");
    put_varint(&directory, package.size);
    put_varint(&directory, package.size);
    put_hash(&directory, package);
    const uint64_t seed = (uint64_t)directory.size << 32 | 0x10001;
    bytes file = BYTES("\x89\x43RN\0\r\n\x1A");
    put_little(&file, seed, 8);
    put_little(&file, crn_hash_seeded((crn_span){directory.data, directory.size}, seed), 8);
    put(&file, directory.data, directory.size);
    put(&file, package.data, package.size);
    return file;
}

#define EMPTY BYTES("\0")
#define NO_IMPORTS BYTES("\x01")
#define MAP BYTES("\x2B\x01")      /* of bool */
#define GRID BYTES("\x2D\x25\x05") /* of C */
#define LINK BYTES("\x1D")
#define WEAK BYTES("\x21\x01")

typedef struct {
    int other;
} T;
CAIRN_TYPE(T)
    CAIRN_PROP(other)
CAIRN_END

static bool passes(bytes file) {
    return cairn_image_check(keep(cairn_image_read_memory(context, file.data, file.size, NULL, &error)), NULL,
                             &error);
}

/* The game does not know the property, so it would keep it for its next save. */
static bool loads(bytes file) {
    T r;
    return cairn_load_memory(context, file.data, file.size, CAIRN_IN_PLACE(T, r), NULL, &error);
}

static void assert_rule(bytes shape, bytes good, bytes bad, const char *message) {
    ASSERT_OK(passes(file_of(shape, EMPTY, NO_IMPORTS, good)));
    ASSERT_OK(loads(file_of(shape, good, NO_IMPORTS, good)));
    ASSERT_FAILS(passes(file_of(shape, EMPTY, NO_IMPORTS, bad)), CAIRN_ERROR_DAMAGED, message);
    ASSERT_FAILS(passes(file_of(shape, bad, NO_IMPORTS, EMPTY)), CAIRN_ERROR_DAMAGED, message);
    ASSERT_FAILS(loads(file_of(shape, EMPTY, NO_IMPORTS, bad)), CAIRN_ERROR_DAMAGED, message);
}

Test(check, a_map_has_no_name_twice) {
    assert_rule(MAP, BYTES("\x01\x05\x05k\x03\x05j\x03"), BYTES("\x01\x05\x05k\x03\x05k\x03"),
                "one name twice");
}

Test(check, a_cells_entry_sets_nothing_that_is_packed) {
    assert_rule(GRID, BYTES("\x01\x05\x03\x01\x07\x03\x01\x02\x03"),
                BYTES("\x01\x05\x03\x01\x07\x03\x01\x01\x03"), "the cell itself holds");
}

static bool reads(const char *text) {
    cairn_image *image = cairn_image_read_memory(context, text, strlen(text), NULL, &error);
    return image && keep(image);
}

Test(check, a_link_is_two_names) {
    assert_rule(LINK, BYTES("\x01\x09p:q"), BYTES("\x01\x09p q"), "package:object");
    ASSERT_FAILS(reads("type Rat\n home: link\nend\nobject Rat_1\n home=\"no link\"\nend\n"),
                 CAIRN_ERROR_SYNTAX, "package:object");
    ASSERT_FAILS(cairn_image_set(parse("type Rat\n home: link\nend\nobject Rat_1\nend\n"), "Rat_1.home",
                                 "Stairs", NULL, &error),
                 CAIRN_ERROR_SYNTAX, "package:object");
}

Test(check, a_malformed_link_stays_text_in_a_graph) {
    const bytes file = file_of(LINK, EMPTY, NO_IMPORTS, BYTES("\x01\x1B\x61\"];x[\x1b&lt;\\"));
    cairn_buffer dot;
    ASSERT_OK(cairn_image_graph(keep(cairn_image_read_memory(context, file.data, file.size, NULL, &error)),
                                &dot, NULL, &error));
    (void)snprintf(report, sizeof report, "%s", dot.data);
    cairn_buffer_free(&dot);
    ASSERT_REPORTED("\"T_1\" -> \"a\\\"];x[\\\\x1b&amp;lt;\\\\\" [label=\"a\", style=dotted];");
}

Test(check, no_import_is_listed_twice) {
    ASSERT_OK(passes(file_of(LINK, EMPTY, BYTES("\x05\x09p:q\x09p:r"), EMPTY)));
    ASSERT_FAILS(passes(file_of(LINK, EMPTY, BYTES("\x05\x09p:q\x09p:q"), EMPTY)), CAIRN_ERROR_DAMAGED,
                 "imports");
}

Test(check, a_path_into_an_import_can_be_parsed) {
    ASSERT_OK(passes(file_of(WEAK, EMPTY, BYTES("\x03\x09p:q"), BYTES("\x01\x03\x0B\x07.x"))));
    cr_assert_not(passes(file_of(WEAK, EMPTY, BYTES("\x03\x09p:q"), BYTES("\x01\x03\x0B\x07[x"))));
}

Test(check, a_path_ends_at_the_type_of_its_reference) {
    const cairn_image *image = parse("type Item\nend\ntype Rat\n hp: i32\n holding: weak Item\nend\n"
                                     "object Rat_1\n holding=Rat_1.hp\nend\n");
    ASSERT_FAILS(cairn_image_check(image, NULL, &error), CAIRN_ERROR_TYPE,
                 "Rat_1: it points at Rat_1.hp, which is not of type Item");
}

Test(check, no_section_in_text_or_json_has_a_kind_of_the_containers) {
    for (int kind = 0; kind < 4; kind++) {
        char text[128];
        (void)snprintf(text, sizeof text, "section extra kind=%d \"x\"\n", kind);
        cr_assert_eq(reads(text), kind != 1 && kind != 2, "%s", text);
#ifdef CAIRN_WITH_JANSSON
        (void)snprintf(text, sizeof text,
                       "{\"$cairn\": 1, \"version\": \"\", \"sections\": {\"extra\": {\"kind\": %d, "
                       "\"content\": \"x\"}}}",
                       kind);
        cr_assert_eq(reads(text), kind != 1 && kind != 2, "%s", text);
#endif
    }
}

Test(check, a_schema_that_is_too_deep_is_over_the_limit_in_every_encoding) {
    const char *const texts[] = {"type T\n a: list list list list list list i32\nend\n",
                                 "type T\n a: list T = [{a=[{a=[{a=[]}]}]}]\nend\n"};
    cairn_context *shallow = cairn_context_create(&(cairn_context_options){.limits.depth = 5});
    for (size_t i = 0; i < 2; i++) {
        for (cairn_format format = 0; format <= LAST_FORMAT; format++) {
            const cairn_buffer file = written(parse(texts[i]), format);
            cairn_image *image = cairn_image_read_memory(shallow, file.data, file.size, NULL, &error);
            ASSERT_FAILS(image && cairn_image_check(image, NULL, &error), CAIRN_ERROR_LIMIT, "5");
            cairn_image_destroy(image);
        }
    }
    cairn_context_destroy(shallow);
}
