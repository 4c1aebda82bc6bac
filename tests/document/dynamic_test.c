#include <stdio.h>
#include <stdlib.h>

#include "document/fixture.h"

DOCUMENT_SUITE(dynamic);

/* A chain of tables, each under the key 1 of the one before, whose last holds a number and the first. */
static cairn_image *ring_of(size_t count, int64_t number, int64_t beside) {
    cairn_table *tables = calloc(count, sizeof *tables);
    cairn_entry *entries = calloc(2 * count, sizeof *entries);
    cr_assert(tables && entries);
    for (size_t i = 0; i < count; i++) {
        tables[i] = (cairn_table){.entries = entries + 2 * i, .count = 2, .capacity = 2};
        entries[2 * i] = (cairn_entry){{CAIRN_VALUE_INTEGER, .as.integer = 1},
                                       {CAIRN_VALUE_TABLE, .as.table = &tables[(i + 1) % count]}};
        entries[2 * i + 1] = (cairn_entry){{CAIRN_VALUE_INTEGER, .as.integer = 2},
                                           {CAIRN_VALUE_INTEGER, .as.integer = i == count - 1 ? number
                                                                               : i            ? 0
                                                                                              : beside}};
    }
    cairn_value data = {CAIRN_VALUE_TABLE, .as.table = tables};
    cairn_image *image = keep(cairn_image_create(context, &error));
    ASSERT_OK(cairn_capture(context, image, CAIRN_IN_PLACE(cairn_value, data), NULL, &error));
    cairn_forget_all(context);
    free(tables);
    free(entries);
    return image;
}

Test(dynamic, cycles_end_and_paths_name_the_value) {
    ASSERT_TEXT(differences(ring_of(3, 1, 0), ring_of(3, 2, 0)), "~ data[1][1][2]: 1 -> 2\n");
    ASSERT_VALUE(ring_of(2, 5, 0), "data[1][1][1][2]", "5");
    ASSERT_VALUE(ring_of(1, 5, 0), "data", "{[1]=cairn_table_2, [2]=5}");
}

Test(dynamic, a_chain_of_a_hundred_thousand_tables_is_compared) {
    differences(ring_of(100000, 1, 0), ring_of(100000, 2, 0));
    ASSERT_REPORTED("[1][2]: 1 -> 2\n");
    cr_assert_lt(strlen(report), 500);
}

Test(dynamic, both_ends_of_a_ring_merge) {
    const cairn_image *result =
        keep(cairn_image_merge(ring_of(1000, 1, 0), ring_of(1000, 2, 0), ring_of(1000, 1, 3), NULL, &error));
    ASSERT_TEXT(differences(ring_of(1000, 2, 3), result), "");
}

/* Two tables that are keys. After another save they get other serials. */
static cairn_image *keyed_by_tables(bool after_another_save) {
    cairn_table keys[2] = {{0}, {0}};
    cairn_entry entries[] = {{cairn_table_value(&keys[0]), cairn_integer_value(1)},
                             {cairn_table_value(&keys[1]), cairn_integer_value(2)}};
    cairn_table table = {.entries = entries, .count = 2, .capacity = 2};
    cairn_value data = cairn_table_value(&table);
    cairn_context *own = cairn_context_create(NULL);
    cairn_image *image = keep(cairn_image_create(context, &error));
    cairn_list earlier = {0};
    cairn_value other = cairn_list_value(&earlier);
    if (after_another_save)
        ASSERT_OK(cairn_capture(own, image, CAIRN_IN_PLACE(cairn_value, other), NULL, &error));
    ASSERT_OK(cairn_capture(own, image, CAIRN_IN_PLACE(cairn_value, data), NULL, &error));
    cairn_context_destroy(own);
    return image;
}

Test(dynamic, tables_that_are_keys_pair_by_their_order_and_not_by_serial) {
    ASSERT_TEXT(differences(keyed_by_tables(false), keyed_by_tables(true)), "");
}

#ifdef CAIRN_WITH_JANSSON

Test(dynamic, paths_treat_json_naturally) {
    const cairn_image *json =
        parse("{\"upgrades\": [0, {\"on\": true}], \"two words\": \"a\\u001b\", \"value\": 3, \"none\": []}");
    cairn_buffer value;
    ASSERT_VALUE(json, "data.upgrades", "[0, {on=true}]");
    ASSERT_VALUE(json, "data[\"two words\"]", "\"a\\x1b\"");
    ASSERT_VALUE(json, "data.value", "3");
    ASSERT_VALUE(json, "data.none", "[]");
    ASSERT_VALUE(EDITED(json, "data.upgrades[1].on", "2.5"), "data.upgrades[1]", "{on=2.5}");
    ASSERT_FAILS(cairn_image_get(json, "data.upgrade", &value, NULL, &error), CAIRN_ERROR_NOT_FOUND,
                 "did you mean \"upgrades\"");
}

typedef struct Purse {
    int gold;
} Purse;

CAIRN_TYPE(Purse)
    CAIRN_PROP(gold)
CAIRN_END

Test(dynamic, plain_json_stays_plain_when_it_is_edited) {
    cairn_buffer edited;
    ASSERT_OK(cairn_edit_memory(context, "{\"a\": [1]}", 10, "data.a[0]", "2", &edited, NULL, &error));
    cr_assert_null(strstr((const char *)edited.data, "cairn"));
    ASSERT_VALUE(parse((const char *)edited.data), "data", "{a=[2]}");
    cairn_buffer_free(&edited);
}

Test(dynamic, a_load_of_plain_json_that_has_been_edited_never_gives_the_old_value) {
    cairn_image *image = parse("{\"gold\": 1}");
    cairn_value data = {0};
    ASSERT_OK(cairn_image_set(image, "data.gold", "2", NULL, &error));
    ASSERT_OK(cairn_restore(context, image, CAIRN_IN_PLACE(cairn_value, data), NULL, &error));
    cr_assert_eq(cairn_table_get(data.as.table, cairn_string_value("gold"))->as.integer, 2);
    ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(cairn_value, data), &error));

    Purse purse = {0};
    const bool loads =
        cairn_restore(context, image, CAIRN_NAMED_IN_PLACE("data", Purse, purse), NULL, &error);
    cr_assert_eq(purse.gold, loads ? 2 : 0);
}

Test(dynamic, tables_pair_by_path_and_entries_by_key) {
    ASSERT_TEXT(
        differences(parse("{\"a\": {\"x\": 1, \"y\": 2}, \"list\": [{\"n\": 1}, {\"n\": 2}], \"old\": 0}"),
                    parse("{\"new\": [[]], \"list\": [{\"n\": 0}, {\"n\": 1}, {\"n\": 2}], \"a\": {\"y\": 3, "
                          "\"x\": 1}}")),
        "- data.old: 0\n+ data.new: [[]]\n~ data.a.y: 2 -> 3\n+ data.list[0]: {n=0}\n");
}

Test(dynamic, json_merges_by_key_and_by_element) {
    const cairn_image *base = parse("{\"a\": {\"x\": 1}, \"n\": [1, 2, 3], \"gone\": {}}");
    const cairn_image *result = keep(cairn_image_merge(
        base, parse("{\"o\": [1], \"a\": {\"x\": 2}, \"n\": [2, 3, 3], \"same\": {\"k\": [1]}}"),
        parse("{\"a\": {\"t\": {}, \"x\": 1}, \"n\": [1, 2, 4], \"gone\": {}, \"same\": {\"k\": [1]}}"),
        &reporting, &error));
    ASSERT_VALUE(result, "data", "{o=[1], a={x=2, t={}}, n=[2, 3, 4], same={k=[1]}}");
    cairn_buffer summary;
    ASSERT_OK(cairn_image_summary(result, &summary, NULL, &error));
    cr_assert_not_null(strstr((const char *)summary.data, "main: 8 objects"), "%s", summary.data);
    cairn_buffer_free(&summary);
}

Test(dynamic, json_conflicts_have_paths) {
    cr_assert_null(
        cairn_image_merge(parse("{\"a\": {\"x\": 1}, \"b\": [1]}"), parse("{\"a\": {\"x\": 2}, \"c\": [1]}"),
                          parse("{\"a\": {\"x\": 3}, \"b\": [2], \"c\": [2]}"), &reporting, &error));
    ASSERT_REPORTED("C data.a.x: ours has 2, theirs has 3\n");
    ASSERT_REPORTED("C data.b: ours removed it, theirs changed it\n");
    ASSERT_REPORTED("C data.c: ours has [1], theirs has [2]\n");
}

#endif
