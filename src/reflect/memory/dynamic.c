/* Building and reading dynamic values. */
#include <cairn/value.h>

#include "base/error.h"
#include "base/host.h"
#include "base/memory.h"

cairn_value cairn_null_value(void) {
    cairn_value value;
    memset(&value, 0, sizeof value);
    return value;
}

static cairn_value of_kind(cairn_value_kind kind, bool exists) {
    cairn_value value = cairn_null_value();
    value.kind = exists ? kind : CAIRN_VALUE_NULL;
    return value;
}

cairn_value cairn_bool_value(bool boolean) {
    cairn_value value = of_kind(CAIRN_VALUE_BOOL, true);
    value.as.boolean = boolean;
    return value;
}

cairn_value cairn_integer_value(int64_t integer) {
    cairn_value value = of_kind(CAIRN_VALUE_INTEGER, true);
    value.as.integer = integer;
    return value;
}

cairn_value cairn_float_value(double real) {
    cairn_value value = of_kind(CAIRN_VALUE_FLOAT, true);
    value.as.real = real;
    return value;
}

static cairn_value borrow(cairn_value_kind kind, const void *bytes, size_t size) {
    cairn_value value = of_kind(kind, bytes != NULL);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): borrowed text is only ever read */
    value.as.text.data = (char *)(uintptr_t)bytes;
    value.as.text.size = bytes ? size : 0;
    return value;
}

cairn_value cairn_string_value(const char *text) {
    return borrow(CAIRN_VALUE_STRING, text, crn_span_of(text).size);
}

cairn_value cairn_bytes_value(const void *bytes, size_t size) {
    return borrow(CAIRN_VALUE_BYTES, bytes, size);
}

cairn_value cairn_list_value(cairn_list *list) {
    cairn_value value = of_kind(CAIRN_VALUE_LIST, list != NULL);
    value.as.list = list;
    return value;
}

cairn_value cairn_table_value(cairn_table *table) {
    cairn_value value = of_kind(CAIRN_VALUE_TABLE, table != NULL);
    value.as.table = table;
    return value;
}

cairn_value cairn_object_value(cairn_type type, void *object) {
    cairn_value value = of_kind(CAIRN_VALUE_OBJECT, object != NULL);
    value.as.object.address = object;
    value.as.object.type = object ? type : NULL;
    return value;
}

static const cairn_allocator *allocator_of(const cairn_context *context) {
    return &crn_context_host(context)->allocator;
}

static void *create(cairn_context *context, size_t size, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    void *container = crn_allocate_array(allocator_of(context), 1, size);
    if (!container)
        (void)crn_fail_memory(error);
    return container;
}

cairn_list *cairn_list_create(cairn_context *context, cairn_error *error) {
    return create(context, sizeof(cairn_list), error);
}

cairn_table *cairn_table_create(cairn_context *context, cairn_error *error) {
    return create(context, sizeof(cairn_table), error);
}

static bool has_text(const cairn_value *value) {
    return value->kind == CAIRN_VALUE_STRING || value->kind == CAIRN_VALUE_BYTES;
}

static crn_span dynamic_text(const cairn_value *value) {
    return (crn_span){(const uint8_t *)value->as.text.data, value->as.text.size};
}

static void release_text(const cairn_context *context, const cairn_value *value) {
    if (has_text(value))
        crn_release(allocator_of(context), value->as.text.data);
}

bool cairn_value_set(cairn_context *context, cairn_value *place, cairn_value value, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    if (has_text(&value) &&
        !(value.as.text.data = crn_duplicate(allocator_of(context), dynamic_text(&value))))
        return crn_fail_memory(error);
    release_text(context, place);
    *place = value;
    return true;
}

/* The block, or a larger one, with room after its `count` elements; NULL if out of memory. */
static void *make_room_for_one(const cairn_context *context, void *block, size_t count, size_t *capacity,
                               size_t size, cairn_error *error) {
    if (count < *capacity)
        return block;
    const size_t wanted = count < 2 ? count + 1 : count * 2;
    void *larger = wanted < SIZE_MAX / 2 / size
                       ? crn_reallocate(allocator_of(context), block, count * size, wanted * size)
                       : NULL;
    cairn_error spare;
    if (larger)
        *capacity = wanted;
    else
        (void)crn_fail_memory(crn_error_begin(error, &spare));
    return larger;
}

bool cairn_list_push(cairn_context *context, cairn_list *list, cairn_value item, cairn_error *error) {
    cairn_value copy = cairn_null_value();
    cairn_value *items =
        cairn_value_set(context, &copy, item, error)
            ? make_room_for_one(context, list->items, list->count, &list->capacity, sizeof copy, error)
            : NULL;
    if (!items) {
        release_text(context, &copy);
        return false;
    }
    list->items = items;
    items[list->count++] = copy;
    return true;
}

bool cairn_table_push(cairn_context *context, cairn_table *table, cairn_value key, cairn_value value,
                      cairn_error *error) {
    cairn_entry copy = {cairn_null_value(), cairn_null_value()};
    cairn_entry *entries =
        cairn_value_set(context, &copy.key, key, error) && cairn_value_set(context, &copy.value, value, error)
            ? make_room_for_one(context, table->entries, table->count, &table->capacity, sizeof copy, error)
            : NULL;
    if (!entries) {
        release_text(context, &copy.key);
        release_text(context, &copy.value);
        return false;
    }
    table->entries = entries;
    entries[table->count++] = copy;
    return true;
}

static uint64_t bits_of(const double *real) {
    uint64_t bits;
    memcpy(&bits, real, sizeof bits);
    return bits;
}

static bool same_key(const cairn_value *a, const cairn_value *b) {
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case CAIRN_VALUE_BOOL:
        return a->as.boolean == b->as.boolean;
    case CAIRN_VALUE_INTEGER:
        return a->as.integer == b->as.integer;
    case CAIRN_VALUE_FLOAT:
        return bits_of(&a->as.real) == bits_of(&b->as.real);
    case CAIRN_VALUE_STRING:
    case CAIRN_VALUE_BYTES:
        return crn_span_equal(dynamic_text(a), dynamic_text(b));
    case CAIRN_VALUE_LIST:
        return a->as.list == b->as.list;
    case CAIRN_VALUE_TABLE:
        return a->as.table == b->as.table;
    case CAIRN_VALUE_OBJECT:
        return a->as.object.address == b->as.object.address;
    default:
        return true;
    }
}

static cairn_entry *find_entry(const cairn_table *table, const cairn_value *key) {
    for (size_t i = 0; table && i < table->count; i++)
        if (same_key(&table->entries[i].key, key))
            return &table->entries[i];
    return NULL;
}

cairn_value *cairn_table_get(const cairn_table *table, cairn_value key) {
    cairn_entry *entry = find_entry(table, &key);
    return entry ? &entry->value : NULL;
}

bool cairn_table_set(cairn_context *context, cairn_table *table, cairn_value key, cairn_value value,
                     cairn_error *error) {
    cairn_value *place = cairn_table_get(table, key);
    return place ? cairn_value_set(context, place, value, error)
                 : cairn_table_push(context, table, key, value, error);
}

bool cairn_table_remove(cairn_context *context, cairn_table *table, cairn_value key) {
    cairn_entry *entry = find_entry(table, &key);
    if (!entry)
        return false;
    release_text(context, &entry->key);
    release_text(context, &entry->value);
    table->count--;
    memmove(entry, entry + 1, (table->count - (size_t)(entry - table->entries)) * sizeof *entry);
    return true;
}
