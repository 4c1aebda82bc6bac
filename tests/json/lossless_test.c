/* Random packages, built below the public API so that they use all that the binary form can say, even what
 * no capture writes. */
#include "support/support.h"

#include "package/image/image.h"
#include "package/image/index_names.h"
#include "package/image/schema_codec.h"

TestSuite(lossless, .timeout = TEST_TIMEOUT);

enum {
    VALUE,
    LIST,
    TABLE,
    ENTRY,
    TYPE_COUNT = 9,
    MOST_FIELDS = 10,
    MOST_OBJECTS = 40
};

typedef struct maker {
    uint64_t random;
    crn_schema schema;
    crn_writer writer;
    crn_buffer *out;
    crn_object objects[MOST_OBJECTS];
    uint32_t object_count; /* 0 while defaults are made, which hold no references */
    uint32_t next_child;
} maker;

static uint32_t below(maker *make, uint32_t limit) {
    return (uint32_t)(next_random(&make->random) % limit);
}

static crn_span any_text(maker *make) {
    static const char *const texts[] = {"",    "a",    "b",        "$id",      "$$x",          "$",   "7",
                                        "nan", "\xff", "\"\\\n\t", "\xc2\x85", "\xe2\x80\xa8", "žluť"};
    const uint32_t index = below(make, CRN_COUNT(texts) + 1);
    return index < CRN_COUNT(texts) ? crn_span_of(texts[index]) : (crn_span){(const uint8_t *)"a\0b", 3};
}

static uint64_t any_word(maker *make, crn_kind kind) {
    static const uint64_t edges[] = {
        0, 0, 1, 2, 3, UINT64_MAX, 0x7F800000, 0xFFC00001, 1ULL << 53, 1ULL << 63, 0x7FFULL << 52};
    const uint64_t word = below(make, 3) ? edges[below(make, CRN_COUNT(edges))] : next_random(&make->random);
    const unsigned bits = kind == CRN_BOOL ? 1 : 8 * crn_kind_size(kind);
    return crn_is_signed(kind) ? (uint64_t)crn_sign_extend(word, bits) : word & (UINT64_MAX >> (64 - bits));
}

static crn_shape *shape_of(maker *make, crn_kind kind, uint32_t detail, crn_shape *element) {
    crn_shape *shape = CRN_NEW(&make->schema.arena, crn_shape, 1);
    *shape = (crn_shape){kind, detail, "breeds", element, 0};
    return shape;
}

static crn_shape *any_shape(maker *make, uint32_t owner, uint32_t depth) {
    const crn_kind kind =
        (crn_kind)(depth < 2 && !below(make, 3) ? CRN_STRUCT + below(make, 5) : below(make, CRN_ARRAY));
    if (crn_is_sequence(kind))
        return shape_of(make, kind, kind == CRN_ARRAY ? 1 + below(make, 3) : CRN_NONE,
                        any_shape(make, owner, depth + 1));
    if (kind == CRN_STRUCT)
        return shape_of(make, kind, owner - 1 - below(make, 2), NULL);
    return shape_of(make, kind,
                    crn_is_integer(kind)                       ? below(make, 3) - 1
                    : crn_is_reference(kind) && below(make, 2) ? owner
                                                               : CRN_NONE,
                    NULL);
}

static void add_field(crn_type *type, const char *name, crn_shape *shape) {
    type->fields[type->field_count++] = (crn_field){name, NULL, 0, shape};
}

static void make_types(maker *make) {
    static const char *const names[TYPE_COUNT] = {CRN_VALUE_TYPE, CRN_LIST_TYPE, CRN_TABLE_TYPE,
                                                  CRN_ENTRY_TYPE, "list",        "any",
                                                  "Tile_2",       "i32",         "Žába"};
    static const char *const fields[MOST_FIELDS] = {"a", "b", "c", "d", "e", "width", "g", "h", "i", "value"};
    static crn_enum_name constants[] = {{"None", NULL, 0},
                                        {"One", "Uno Eins", 1},
                                        {"Three", NULL, 3},
                                        {"Again", NULL, 1},
                                        {"All", NULL, UINT64_MAX}};
    crn_schema *schema = &make->schema;
    schema->enums = CRN_NEW(&schema->arena, crn_enum, schema->enum_count = 2);
    schema->types = CRN_NEW(&schema->arena, crn_type, schema->type_count = TYPE_COUNT);
    for (uint32_t i = 0; i < 2; i++)
        schema->enums[i] = (crn_enum){
            .name = i ? "Flags" : "State", .is_flags = i, .count = CRN_COUNT(constants), .names = constants};
    for (uint32_t i = 0; i < TYPE_COUNT; i++) {
        crn_type *type = &schema->types[i];
        *type = (crn_type){
            .name = names[i], .base = CRN_NONE, .fields = CRN_NEW(&schema->arena, crn_field, MOST_FIELDS)};
        if (i <= ENTRY)
            continue;
        type->version = below(make, 2);
        type->flags = !below(make, 8);
        type->base = below(make, 4) ? CRN_NONE : i - 1;
        type->was = type->retired = below(make, 2) ? NULL : "old older";
        for (uint32_t count = below(make, MOST_FIELDS + 1); type->field_count < count; type->field_count++)
            type->fields[type->field_count] =
                (crn_field){fields[type->field_count], below(make, 4) ? NULL : "once",
                            below(make, 4) ? 0 : below(make, 8), any_shape(make, i, 0)};
    }
    crn_shape *dynamic = shape_of(make, CRN_DYNAMIC, CRN_NONE, NULL);
    add_field(&schema->types[VALUE], "value", dynamic);
    add_field(&schema->types[LIST], "items", shape_of(make, CRN_LIST, CRN_NONE, dynamic));
    add_field(&schema->types[TABLE], "entries",
              shape_of(make, CRN_LIST, CRN_NONE, shape_of(make, CRN_STRUCT, ENTRY, NULL)));
    add_field(&schema->types[TABLE], "tag", dynamic);
    add_field(&schema->types[ENTRY], "key", dynamic);
    add_field(&schema->types[ENTRY], "value", dynamic);
    ASSERT_OK(crn_schema_finish(schema, 256, &error));
}

/* Mostly an object that nothing refers to yet, so that trees grow as well as tangles. */
static crn_ref any_ref(maker *make, uint32_t type, bool may_be_interior) {
    if (!make->object_count)
        return (crn_ref){CRN_REF_NULL, 0, {NULL, 0}};
    const uint32_t choice = below(make, 12);
    const crn_object object =
        make->objects[(choice < 5 ? below(make, MOST_OBJECTS) : make->next_child++) % make->object_count];
    if (choice == 0)
        return (crn_ref){
            CRN_REF_IMPORT,
            crn_writer_import(&make->writer, crn_span_of(below(make, 2) ? "zoo:Ape" : "armory:Axe")),
            {NULL, 0}};
    if (choice < 3 && may_be_interior)
        return (crn_ref){choice == 1 ? CRN_REF_SENTINEL : CRN_REF_LOCAL, object.serial,
                         crn_span_of(".a[\"\xff\"]")};
    const bool fits = crn_schema_is_a(&make->schema, object.type, type);
    return (crn_ref){fits ? CRN_REF_LOCAL : CRN_REF_NULL, object.serial, {NULL, 0}};
}

static void put_dynamic(maker *make, crn_dynamic_kind kind) {
    crn_dynamic value = {
        kind, any_word(make, kind == CRN_DYNAMIC_BOOL ? CRN_BOOL : CRN_U64), any_text(make), {0}};
    if (kind == CRN_DYNAMIC_REF && (value.ref = any_ref(make, CRN_NONE, false)).kind == CRN_REF_NULL)
        value.kind = CRN_DYNAMIC_NULL;
    crn_put_dynamic(make->out, &value);
}

static void put_value(maker *make, const crn_shape *shape);

static void put_struct(maker *make, uint32_t index, bool is_cell) {
    const crn_type *type = &make->schema.types[index];
    const bool is_usual_entry = index == ENTRY && below(make, 8);
    uint32_t mask = (below(make, 1U << type->field_count) * (below(make, 8) > 0)) | is_usual_entry;
    for (uint32_t i = 0; is_cell && i < type->field_count; i++)
        mask &= type->fields[i].shape->packed_size ? ~(1U << i) : ~0U;
    crn_put_little(make->out, mask, crn_mask_size(type->field_count));
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (is_usual_entry && i == 0)
            put_dynamic(make, CRN_DYNAMIC_STRING);
        else if (mask >> i & 1)
            put_value(make, type->fields[i].shape);
    }
}

static void put_entries(maker *make, const crn_shape *element, uint32_t limit, bool are_cells) {
    const uint32_t count = below(make, (limit < 3 ? limit : 3) + 1);
    crn_put_varint(make->out, count);
    for (uint32_t i = 0, spare = limit - count; i < count; i++) {
        const uint32_t passed = below(make, spare + 1);
        spare -= passed;
        crn_put_varint(make->out, passed);
        if (are_cells && element->kind == CRN_STRUCT)
            put_struct(make, element->detail, true);
        else
            put_value(make, element);
    }
}

static void pack(maker *make, const crn_shape *shape, crn_buffer *cells, uint32_t *keys) {
    if (shape->kind == CRN_STRUCT) {
        const crn_type *type = &make->schema.types[shape->detail];
        for (uint32_t i = 0; i < type->field_count; i++)
            if (type->fields[i].shape->packed_size)
                pack(make, type->fields[i].shape, cells, keys);
    } else if (shape->kind == CRN_ARRAY) {
        for (uint32_t i = 0; i < shape->detail; i++)
            pack(make, shape->element, cells, keys);
    } else {
        const uint64_t word =
            shape->kind == CRN_KEY ? below(make, *keys < 3 ? *keys + 2 : 4) : any_word(make, shape->kind);
        *keys += shape->kind == CRN_KEY && word > *keys;
        crn_put_little(cells, word, crn_kind_size(shape->kind));
    }
}

static void put_grid(maker *make, const crn_shape *element) {
    crn_buffer cells = {.allocator = make->out->allocator};
    static const crn_span names[] = {
        {(const uint8_t *)"", 0}, {(const uint8_t *)"k", 1}, {(const uint8_t *)"k\xff", 2}};
    const bool is_null = !below(make, 6);
    crn_cells grid = {.width = below(make, 4), .height = below(make, 3), .keys = {names, 0}};
    for (uint32_t i = 0; crn_cell_size(&make->schema, element) && i < grid.width * grid.height; i++)
        pack(make, element, &cells, &grid.keys.count);
    grid.bytes = crn_buffer_span(&cells);
    if (is_null)
        crn_put_null_grid(make->out);
    else
        crn_put_grid(make->out, element, &grid);
    if (!is_null && !element->packed_size)
        put_entries(make, element, grid.width * grid.height, true);
    crn_buffer_free(&cells);
}

static void put_value(maker *make, const crn_shape *shape) {
    const crn_kind kind = shape->kind;
    const uint32_t head = below(make, 6);
    if (kind <= CRN_F64) {
        crn_put_scalar(make->out, kind, any_word(make, kind));
    } else if (kind == CRN_LINK) {
        crn_put_string(make->out, crn_span_of(head ? "caves:Žába_2" : NULL));
    } else if (crn_is_stringlike(kind)) {
        crn_put_string(make->out, head ? any_text(make) : (crn_span){NULL, 0});
    } else if (crn_is_reference(kind)) {
        crn_put_ref(make->out, any_ref(make, shape->detail, true));
    } else if (kind == CRN_DYNAMIC) {
        put_dynamic(make, below(make, 2) ? (crn_dynamic_kind)head : CRN_DYNAMIC_REF);
    } else if (kind == CRN_STRUCT) {
        put_struct(make, shape->detail, false);
    } else if (kind == CRN_ARRAY) {
        put_entries(make, shape->element, shape->detail, false);
    } else if (kind == CRN_GRID) {
        put_grid(make, shape->element);
    } else {
        crn_put_varint(make->out, kind == CRN_MAP ? head / 2 : head);
        if (kind == CRN_LIST && head == CRN_LIST_PATCH)
            put_entries(make, shape->element, 1000, false);
        crn_span previous = {NULL, 0}; /* a map has at most two names */
        for (uint32_t i = kind == CRN_MAP ? head - head / 2 : CRN_LIST_FIRST_COUNT; i < head; i++) {
            crn_span name = any_text(make);
            while (previous.data && crn_span_equal(name, previous))
                name = any_text(make);
            if (kind == CRN_MAP)
                crn_put_string(make->out, previous = name);
            put_value(make, shape->element);
        }
    }
}

static void put_objects(maker *make) {
    static const char *const roots[] = {"player", "data", "level"};
    make->object_count = below(make, MOST_OBJECTS);
    for (uint32_t i = 0, serial = 0; i < make->object_count; i++)
        make->objects[i] = (crn_object){serial += below(make, 4) ? 1 : 1000,
                                        below(make, below(make, 2) ? ENTRY : TYPE_COUNT)};
    for (uint32_t i = below(make, 4); i < CRN_COUNT(roots); i++)
        crn_writer_add_root(&make->writer, crn_span_of(roots[i]), any_ref(make, CRN_NONE, false));
    make->out = &make->writer.records;
    for (uint32_t i = 0; i < make->object_count; i++) {
        const char name[] = {'N', (char)('a' + i / 8), (char)('a' + i % 8), '\0'};
        crn_extras extras = {.name = crn_span_of(below(make, 8) ? NULL : name)};
        if (i && make->objects[i - 1].type == make->objects[i].type && !below(make, 3))
            extras.archetype = (crn_ref){CRN_REF_LOCAL, make->objects[i - 1].serial, {NULL, 0}};
        else if (!below(make, 10))
            extras.archetype = (crn_ref){
                CRN_REF_IMPORT, crn_writer_import(&make->writer, crn_span_of("zoo:Bat")), {NULL, 0}};
        put_struct(make, make->objects[i].type, false);
        crn_writer_end_object(&make->writer, make->objects[i], &extras);
    }
}

static void add_package(cairn_image *image, const char *name, uint64_t seed) {
    const cairn_allocator *allocator = &image->host.allocator;
    crn_buffer scratch = {.allocator = allocator};
    maker make = {.random = seed, .schema = crn_schema_empty(allocator), .out = &scratch};
    crn_writer_init(&make.writer, allocator);
    make_types(&make);
    for (uint32_t i = ENTRY + 1; i < TYPE_COUNT; i++) {
        put_struct(&make, i, false);
        make.schema.types[i].defaults = (crn_span){
            (const uint8_t *)crn_arena_text(&make.schema.arena, crn_buffer_span(&scratch)), scratch.size};
        crn_buffer_clear(&scratch);
    }
    put_objects(&make);
    crn_put_schema(&scratch, &make.schema);
    crn_span bytes;
    crn_blob *blob =
        crn_writer_finish_spelled(&make.writer, &image->host, crn_buffer_span(&scratch), &bytes, &error);
    ASSERT_OK(blob && crn_image_put(image, crn_span_of(name), CRN_SECTION_PACKAGE, bytes, blob, &error));
    crn_blob_release(blob);
    crn_buffer_free(&scratch);
    crn_writer_free(&make.writer);
    crn_schema_free(&make.schema);
}

static cairn_image *random_image(cairn_context *context, uint64_t seed) {
    static const char *const names[] = {"metadata", "main", "level_2"};
    cairn_image *image = cairn_image_create(context, &error);
    for (uint64_t i = 0; i < CRN_COUNT(names); i++)
        if (seed >> i & 1)
            add_package(image, names[i], seed * 3 + i);
    if (seed & 8)
        ASSERT_OK(crn_image_put(image, crn_span_of("future"), 77, (crn_span){(const uint8_t *)"\0\xff", 2},
                                NULL, &error));
    if (seed & 16)
        memcpy(image->game, "caves\xff", 7);
    return image;
}

static const cairn_save_options as_json = {.format = CAIRN_FORMAT_JSON};
static const cairn_save_options as_binary = {.format = CAIRN_FORMAT_BINARY};

Test(lossless, binary_to_json_to_binary_gives_the_same_bytes) {
    cairn_context *context = cairn_context_create(NULL);
    for (uint64_t seed = 0; seed < 300; seed++) {
        cairn_image *image = random_image(context, seed);
        cairn_buffer before;
        cairn_buffer json;
        cairn_buffer after;
        ASSERT_OK(cairn_image_write_memory(image, &before, &as_binary, &error));
        ASSERT_OK(cairn_image_write_memory(image, &json, &as_json, &error));
        cairn_image_destroy(image);
        image = cairn_image_read_memory(context, json.data, json.size, NULL, &error);
        cr_assert(image, "seed %d: %s", (int)seed, error.message);
        ASSERT_OK(cairn_image_write_memory(image, &after, &as_binary, &error));
        cr_assert(before.size == after.size && memcmp(before.data, after.data, after.size) == 0, "seed %d",
                  (int)seed);
        cairn_image_destroy(image);
        cairn_buffer_free(&before);
        cairn_buffer_free(&json);
        cairn_buffer_free(&after);
    }
    cairn_context_destroy(context);
}

static bool convert(cairn_context *context, const cairn_buffer *json) {
    cairn_buffer again = {0};
    cairn_image *image = cairn_image_read_memory(context, json->data, json->size, NULL, &error);
    const bool done = image && cairn_image_write_memory(image, &again, &as_json, &error);
    cr_assert(done || error.code != CAIRN_OK);
    cr_assert(!image || done || error.code == CAIRN_ERROR_MEMORY, "what was read cannot be written: %s",
              error.message);
    cairn_image_destroy(image);
    cairn_buffer_free(&again);
    return done;
}

static cairn_buffer random_json(uint64_t seed) {
    cairn_context *context = cairn_context_create(NULL);
    cairn_image *image = random_image(context, seed);
    cairn_buffer json;
    ASSERT_OK(cairn_image_write_memory(image, &json, &as_json, &error));
    cairn_image_destroy(image);
    cairn_context_destroy(context);
    return json;
}

Test(lossless, a_changed_character_gives_an_error_or_a_valid_image) {
    static const char replacements[] = "019-.$_ \"[]{}:,an";
    cairn_context *context = cairn_context_create(NULL);
    uint64_t random = 1;
    size_t refused = 0;
    for (uint64_t seed = 2; seed < 200; seed += 8) {
        cairn_buffer json = random_json(seed);
        for (int round = 0; round < 30; round++) {
            uint8_t *byte = &json.data[next_random(&random) % json.size];
            while (*byte == ' ')
                byte++;
            const uint8_t original = *byte;
            *byte = (uint8_t)replacements[next_random(&random) % (sizeof replacements - 1)];
            refused += !convert(context, &json);
            *byte = original;
        }
        cairn_buffer_free(&json);
    }
    cr_assert_gt(refused, 0);
    cairn_context_destroy(context);
}

Test(lossless, each_failed_allocation_is_reported_and_leaks_nothing) {
    cairn_buffer json = random_json(10);
    counting_heap heap = {0};
    cairn_context *context =
        cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
    for (size_t step = 1;; step++) {
        heap.fail_at = heap.calls + step;
        if (convert(context, &json) && heap.calls < heap.fail_at)
            break;
        cr_assert(error.code == CAIRN_ERROR_MEMORY || error.code == CAIRN_OK, "%s", error.message);
    }
    cairn_context_destroy(context);
    cr_assert_eq(heap.live, 0);
    cairn_buffer_free(&json);
}
