#include "support/support.h"

TestSuite(dynamic, .timeout = TEST_TIMEOUT);

typedef struct Chest {
    int gold;
    cairn_value notes;
} Chest;

CAIRN_TYPE(Chest)
    CAIRN_PROP(gold)
    CAIRN_DYNAMIC(notes)
CAIRN_END

static cairn_value *at(const cairn_table *table, const char *key) {
    return cairn_table_get(table, cairn_string_value(key));
}

Test(dynamic, a_table_keeps_its_order_and_tells_kinds_of_key_apart) {
    cairn_context *context = cairn_context_create(NULL);
    cairn_table *table = cairn_table_create(context, &error);
    const cairn_value keys[] = {cairn_string_value("1"), cairn_integer_value(1),    cairn_float_value(1),
                                cairn_bool_value(true),  cairn_bytes_value("1", 1), cairn_table_value(table),
                                cairn_null_value()};
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < 7; i++)
            ASSERT_OK(cairn_table_set(context, table, keys[i],
                                      round ? cairn_integer_value(i) : cairn_string_value("old"), &error));
    cr_assert_eq(table->count, 7);
    cr_assert(cairn_table_remove(context, table, keys[0]));
    cr_assert_not(cairn_table_remove(context, table, keys[0]));
    for (int i = 1; i < 7; i++) {
        cr_assert_eq(cairn_table_get(table, keys[i]), &table->entries[i - 1].value);
        cr_assert_eq(table->entries[i - 1].value.as.integer, i);
    }
    cr_assert_null(at(NULL, "1"));
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(cairn_table, table), &error));
    cairn_context_destroy(context);
}

Test(dynamic, a_store_that_runs_out_of_memory_changes_nothing) {
    counting_heap heap = {0};
    cairn_context *context =
        cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
    cairn_table *table = cairn_table_create(context, &error);
    for (size_t step = 1; step <= 3; step++) {
        heap.fail_at = heap.calls + step;
        ASSERT_FAILS(
            cairn_table_set(context, table, cairn_string_value("k"), cairn_string_value("v"), &error),
            CAIRN_ERROR_MEMORY, "out of memory");
        cr_assert_eq(table->count, 0);
    }
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(cairn_table, table), &error));
    cairn_context_destroy(context);
    cr_assert_eq(heap.live, 0);
}

static void fill(cairn_context *context, Chest *chest) {
    cairn_table *table = cairn_table_create(context, &error);
    cairn_list *list = cairn_list_create(context, &error);
    const cairn_value items[] = {cairn_null_value(),
                                 cairn_bool_value(false),
                                 cairn_integer_value(INT64_MIN),
                                 cairn_float_value(2),
                                 cairn_float_value(-1.0 / 0.0),
                                 cairn_string_value("\xff"),
                                 cairn_bytes_value("a\0b", 3),
                                 cairn_table_value(table),
                                 cairn_object_value(CAIRN_TYPE_OF(Chest), chest)};
    for (size_t i = 0; i < sizeof items / sizeof *items; i++)
        ASSERT_OK(cairn_list_push(context, list, items[i], &error));
    ASSERT_OK(cairn_table_set(context, table, cairn_string_value("all"), cairn_list_value(list), &error));
    ASSERT_OK(cairn_table_set(context, table, cairn_string_value("$ref"), cairn_list_value(list), &error));
    chest->notes = cairn_table_value(table);
}

Test(dynamic, every_kind_survives_every_encoding_and_can_be_added_to) {
    cairn_context *context = cairn_context_create(NULL);
    Chest *chest = cairn_new(context, CAIRN_TYPE_OF(Chest), &error);
    fill(context, chest);
    for (cairn_format format = CAIRN_FORMAT_TEXT; format <= CAIRN_FORMAT_JSON; format++) {
        Chest *loaded = NULL;
        ASSERT_OK(cairn_save_file(context, temp_path("chest"), CAIRN_ROOT(Chest, chest),
                                  &(cairn_save_options){.format = format}, &error));
        ASSERT_OK(cairn_load_file(context, temp_path("chest"), CAIRN_ROOT(Chest, loaded), NULL, &error));
        ASSERT_OK(cairn_compare(context, CAIRN_ROOT(Chest, chest), CAIRN_ROOT(Chest, loaded), &error) ==
                  CAIRN_EQUAL);
        cairn_list *list = at(loaded->notes.as.table, "all")->as.list;
        cr_assert_eq(at(loaded->notes.as.table, "$ref")->as.list, list);
        cr_assert_eq(list->items[3].kind, CAIRN_VALUE_FLOAT);
        cr_assert_eq(list->items[7].as.table, loaded->notes.as.table);
        cr_assert_eq(list->items[8].as.object.address, loaded);
        ASSERT_OK(cairn_list_push(context, list, list->items[5], &error));
        cr_assert_str_eq(list->items[9].as.text.data, "\xff");
        ASSERT_OK(cairn_free(context, CAIRN_ROOT(Chest, loaded), &error));
    }
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Chest, chest), &error));
    cairn_context_destroy(context);
}
