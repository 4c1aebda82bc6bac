/* Structs and sequences. */
#include "package/json/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/text.h"

#ifdef CAIRN_WITH_JANSSON

/* A field of a struct, or an entry of a sequence. */
typedef struct element_slot {
    json_t *node;
    uint64_t index;
    bool is_explicit;
} element_slot;

/* The stack may move whenever a value is read. */
static element_slot *slot_at(const crn_json_reader *reader, size_t place) {
    return CRN_ITEMS(&reader->slots, element_slot) + place;
}

static bool push_slots(crn_json_reader *reader, size_t count, size_t *first) {
    *first = CRN_LENGTH(&reader->slots, element_slot);
    element_slot *slots = crn_extend(&reader->slots, count * sizeof *slots);
    if (slots)
        memset(slots, 0, count * sizeof *slots);
    return crn_json_charge(reader, count);
}

bool crn_json_is_identity_key(const char *key) {
    return strcmp(key, "$id") == 0 || strcmp(key, "$name") == 0 || strcmp(key, "$from") == 0;
}

uint32_t crn_json_find_field(crn_json_reader *reader, uint32_t type_index, const char *key) {
    const crn_type *type = &reader->schema->types[type_index];
    crn_nearest nearest = {.wanted = crn_span_of(key)};
    const size_t index =
        crn_dictionary_get(reader->keys ? &reader->keys[type_index] : &type->by_name, nearest.wanted);
    if (index != CRN_ABSENT)
        return (uint32_t)index;
    crn_error_set(reader->error, CAIRN_ERROR_UNKNOWN, "%s has no property \"%.*s\"", type->name,
                  CRN_SHOW(nearest.wanted));
    for (uint32_t i = 0; i < type->field_count; i++)
        crn_nearest_offer(&nearest, crn_span_of(type->fields[i].name));
    crn_nearest_suggest(&nearest, reader->error);
    return CRN_NONE;
}

static bool mark_explicit(crn_json_reader *reader, const json_t *names, uint32_t type, size_t first) {
    if (!json_is_array(names))
        return crn_json_wrong(reader, names, "an array of names in \"$explicit\"");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const uint32_t index = crn_json_find_field(reader, type, json_string_value(json_array_get(names, i)));
        if (index == CRN_NONE)
            return false;
        slot_at(reader, first + index)->is_explicit = true;
    }
    return true;
}

static bool fill_slots(crn_json_reader *reader, json_t *node, uint32_t type, crn_json_struct_role role,
                       size_t first) {
    const char *key;
    json_t *member;
    json_object_foreach(node, key, member) {
        if (role == CRN_JSON_OBJECT && crn_json_is_identity_key(key))
            continue;
        if (!reader->keys && strcmp(key, "$explicit") == 0) {
            if (!mark_explicit(reader, member, type, first))
                return false;
            continue;
        }
        const uint32_t index = crn_json_find_field(reader, type, key);
        if (index == CRN_NONE)
            return false;
        const crn_field *field = &reader->schema->types[type].fields[index];
        if (slot_at(reader, first + index)->node)
            return crn_fail(reader->error, CAIRN_ERROR_SYNTAX, "\"%s\" gives the property %s a second time",
                            key, field->name);
        if (role != CRN_JSON_CELL || !field->shape->packed_size)
            slot_at(reader, first + index)->node = member;
    }
    return true;
}

/* Whether what was written from `start` on may be left out. */
static bool changes_nothing(const crn_json_reader *reader, size_t start, const crn_shape *shape,
                            uint32_t flags, crn_json_baseline baseline) {
    return !reader->out.failed && crn_json_can_imply(shape, flags, baseline) &&
           crn_json_is_implied(shape, baseline,
                               (crn_span){reader->out.data + start, reader->out.size - start});
}

bool crn_json_read_struct(crn_json_reader *reader, json_t *node, uint32_t type_index,
                          crn_json_baseline baseline, crn_json_struct_role role) {
    const crn_type *type = &reader->schema->types[type_index];
    crn_json_members members = crn_json_fields_of(reader->schema, type, baseline);
    crn_buffer *out = &reader->out;
    const size_t mask = out->size;
    size_t first;
    if (!json_is_object(node))
        return crn_json_wrong(reader, node, "an object");
    for (size_t i = 0; i < crn_mask_size(type->field_count); i++)
        crn_put_byte(out, 0);
    if (!crn_json_charge(reader, crn_left(&members.reader)) ||
        !push_slots(reader, type->field_count, &first) || !fill_slots(reader, node, type_index, role, first))
        return false;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const crn_field *field = &type->fields[i];
        const crn_json_baseline own = crn_json_next_field(&members, type, i);
        const element_slot member = *slot_at(reader, first + i);
        const size_t start = out->size;
        if (!member.node)
            continue;
        if (!crn_json_read_value(reader, member.node, field->shape, own))
            return crn_json_failed_in(reader, field->name);
        if (!member.is_explicit && changes_nothing(reader, start, field->shape, field->flags, own))
            out->size = start;
        else
            out->data[mask + i / 8] |= (uint8_t)(1U << i % 8);
    }
    reader->slots.size = first * sizeof(element_slot);
    return true;
}

static int by_index(const void *a, const void *b) {
    const uint64_t first = ((const element_slot *)a)->index;
    const uint64_t second = ((const element_slot *)b)->index;
    return (first > second) - (first < second);
}

bool crn_json_read_entries(crn_json_reader *reader, json_t *node, const crn_shape *element, uint64_t limit) {
    const size_t count = json_object_size(node);
    const char *key;
    json_t *member;
    size_t first;
    if (!push_slots(reader, count, &first))
        return false;
    element_slot *entry = slot_at(reader, first);
    json_object_foreach(node, key, member) {
        if (crn_parse_unsigned(crn_span_of(key), &entry->index) != CRN_NUMBER_OK)
            return crn_json_wrong(reader, node, "an array");
        if (entry->index >= limit)
            return crn_fail(reader->error, CAIRN_ERROR_RANGE, "the index %s is not below %" PRIu64, key,
                            limit);
        entry++->node = member;
    }
    qsort(slot_at(reader, first), count, sizeof(element_slot), by_index);
    crn_put_varint(&reader->out, count);
    uint64_t next = 0;
    for (size_t i = 0; i < count; i++) {
        const element_slot sorted = *slot_at(reader, first + i);
        if (sorted.index < next)
            return crn_fail(reader->error, CAIRN_ERROR_SYNTAX, "the index %" PRIu64 " is given twice",
                            sorted.index);
        crn_put_varint(&reader->out, sorted.index - next);
        if (!crn_json_read_value(reader, sorted.node, element, crn_json_baseline_of(CRN_JSON_UNKNOWN)))
            return crn_json_failed_at(reader, sorted.index);
        next = sorted.index + 1;
    }
    reader->slots.size = first * sizeof(element_slot);
    return true;
}

bool crn_json_too_long(const crn_json_reader *reader, const json_t *node, const crn_shape *shape) {
    return crn_fail(reader->error, CAIRN_ERROR_RANGE, "%zu elements do not fit in an array of %" PRIu32,
                    json_array_size(node), shape->detail);
}

static bool read_array(crn_json_reader *reader, json_t *node, const crn_shape *shape,
                       crn_json_baseline baseline) {
    if (json_is_object(node))
        return crn_json_read_entries(reader, node, shape->element, shape->detail);
    if (!json_is_array(node))
        return crn_json_wrong(reader, node, "an array");
    if (json_array_size(node) > shape->detail)
        return crn_json_too_long(reader, node, shape);
    crn_json_members members = crn_json_elements_of(reader->schema, baseline);
    crn_buffer *out = &reader->out;
    const size_t head = out->size;
    size_t count = 0;
    crn_put_byte(out, 0);
    if (!crn_json_charge(reader, baseline.bytes.size))
        return false;
    for (size_t i = 0, next = 0; i < json_array_size(node); i++) {
        const crn_json_baseline own = crn_json_next_element(&members, shape->element, i);
        const size_t before = out->size;
        crn_put_varint(out, i - next);
        const size_t start = out->size;
        if (!crn_json_read_value(reader, json_array_get(node, i), shape->element, own))
            return crn_json_failed_at(reader, i);
        if (changes_nothing(reader, start, shape->element, 0, own)) {
            out->size = before;
        } else {
            next = i + 1;
            count++;
        }
    }
    crn_patch_varint(out, head, count);
    return true;
}

static bool read_json_list(crn_json_reader *reader, json_t *node, const crn_shape *element) {
    if (reader->keys && json_is_object(node) && !(node = crn_json_as_pairs(reader, node)))
        return false;
    if (json_is_object(node)) {
        crn_put_varint(&reader->out, CRN_LIST_PATCH);
        return crn_json_read_entries(reader, node, element, UINT32_MAX);
    }
    if (!json_is_array(node) && !json_is_null(node))
        return crn_json_wrong(reader, node, "an array");
    crn_put_varint(&reader->out, json_is_null(node) ? CRN_LIST_NULL
                                                    : (uint64_t)json_array_size(node) + CRN_LIST_FIRST_COUNT);
    for (size_t i = 0; i < json_array_size(node); i++)
        if (!crn_json_read_value(
                reader, json_array_get(node, i), element,
                crn_json_baseline_of(reader->in_defaults ? CRN_JSON_UNKNOWN : CRN_JSON_FRESH)))
            return crn_json_failed_at(reader, i);
    return true;
}

static bool read_map(crn_json_reader *reader, json_t *node, const crn_shape *element,
                     crn_json_baseline baseline) {
    const char *key;
    json_t *member;
    if (!json_is_object(node) && !json_is_array(node))
        return crn_json_wrong(reader, node, "an object");
    crn_put_varint(&reader->out, json_object_size(node) + json_array_size(node));
    json_object_foreach(node, key, member) {
        crn_put_string(&reader->out, crn_span_of(key));
        if (!crn_json_read_value(reader, member, element, baseline))
            return crn_json_failed_in(reader, key);
    }
    for (size_t i = 0; i < json_array_size(node); i++) {
        const json_t *pair = json_array_get(node, i);
        crn_span name = {NULL, 0};
        if (json_array_size(pair) != 2 || !crn_json_read_text(reader, json_array_get(pair, 0), &name) ||
            !name.data)
            return crn_json_wrong(reader, pair, "a name and a value") || crn_json_failed_at(reader, i);
        crn_put_string(&reader->out, name);
        if (!crn_json_read_value(reader, json_array_get(pair, 1), element, baseline))
            return crn_json_failed_at(reader, i);
    }
    return true;
}

static bool read_nested(crn_json_reader *reader, json_t *node, const crn_shape *shape,
                        crn_json_baseline baseline) {
    switch (shape->kind) {
    case CRN_ARRAY:
        return read_array(reader, node, shape, baseline);
    case CRN_LIST:
        return read_json_list(reader, node, shape->element);
    case CRN_MAP:
        return read_map(reader, node, shape->element, crn_json_map_baseline(baseline));
    case CRN_GRID:
        return crn_json_read_grid(reader, crn_json_stand_in(reader, node), shape->element);
    default:
        break;
    }
    if (reader->keys && shape->detail == reader->builtins.value)
        return crn_json_read_value_record(reader, node);
    if (reader->keys && shape->detail == reader->builtins.list)
        return crn_json_read_list_record(reader, node);
    if (reader->keys && shape->detail == reader->builtins.table)
        return crn_json_read_table_record(reader, node);
    return crn_json_read_struct(reader, node, shape->detail, baseline, CRN_JSON_MEMBER);
}

static bool read_byte_array(crn_json_reader *reader, const json_t *node) {
    static const crn_shape byte_shape = {.kind = CRN_U8, .detail = CRN_NONE};
    crn_put_varint(&reader->out, (uint64_t)json_array_size(node) + 1);
    for (size_t i = 0; i < json_array_size(node); i++) {
        uint64_t byte;
        if (!crn_json_read_scalar(reader, json_array_get(node, i), &byte_shape, &byte))
            return crn_json_failed_at(reader, i);
        crn_put_byte(&reader->out, (uint8_t)byte);
    }
    return true;
}

static bool read_leaf(crn_json_reader *reader, json_t *node, const crn_shape *shape) {
    uint64_t word;
    crn_span text;
    crn_ref ref;
    if (shape->kind == CRN_BYTES && json_is_array(node))
        return read_byte_array(reader, node);
    if (shape->kind <= CRN_F64 && crn_json_read_scalar(reader, node, shape, &word))
        crn_put_scalar(&reader->out, shape->kind, word);
    else if (crn_is_stringlike(shape->kind) && crn_json_read_text(reader, node, &text))
        crn_put_string(&reader->out, text);
    else if (crn_is_reference(shape->kind) && crn_json_read_ref(reader, node, shape->detail, &ref))
        crn_put_ref(&reader->out, ref);
    else
        return shape->kind == CRN_DYNAMIC && crn_json_read_dynamic(reader, node);
    return true;
}

bool crn_json_read_value(crn_json_reader *reader, json_t *node, const crn_shape *shape,
                         crn_json_baseline baseline) {
    if (reader->keys && node && !(node = crn_json_adapt(reader, node, shape)))
        return false;
    if (shape->kind < CRN_STRUCT)
        return read_leaf(reader, node, shape);
    if (!reader->depth_left)
        return crn_fail_depth(reader->error, reader->host->limits.depth);
    reader->depth_left--;
    const bool done = read_nested(reader, node, shape, baseline);
    reader->depth_left++;
    return done;
}

#endif
