#include "package/json/baseline.h"

crn_span crn_json_take_value(const crn_schema *schema, crn_reader *reader, const crn_shape *shape) {
    const uint8_t *start = reader->at;
    if (shape->kind <= CRN_F64)
        crn_take_scalar(reader, shape->kind);
    else
        crn_skip_value(&(crn_skipper){.schema = schema, .depth_left = UINT32_MAX}, reader, shape);
    return (crn_span){start, (size_t)(reader->at - start)};
}

crn_json_members crn_json_fields_of(const crn_schema *schema, const crn_type *type, crn_json_baseline whole) {
    crn_json_members members = {.schema = schema, .origin = CRN_JSON_UNKNOWN};
    if (whole.origin == CRN_JSON_UNKNOWN || type->flags & CRN_TYPE_INSTANCED)
        return members;
    members.origin = CRN_JSON_RECORDED;
    members.reader = crn_reader_of(whole.origin == CRN_JSON_FRESH ? type->defaults : whole.bytes);
    members.mask = crn_take_mask(&members.reader, type->field_count);
    return members;
}

crn_json_baseline crn_json_next_field(crn_json_members *members, const crn_type *type, uint32_t index) {
    const crn_field *field = &type->fields[index];
    crn_json_baseline baseline = crn_json_baseline_of(members->origin);
    if (members->mask && crn_mask_has(members->mask, index))
        baseline.bytes = crn_json_take_value(members->schema, &members->reader, field->shape);
    else if (field->flags & CRN_FIELD_CONDITIONAL && baseline.origin != CRN_JSON_UNKNOWN)
        baseline.origin = CRN_JSON_FRESH;
    const bool is_the_games = field->flags & CRN_FIELD_FOLLOWS || crn_has_game_baseline(field->shape);
    return is_the_games ? crn_json_baseline_of(CRN_JSON_UNKNOWN) : baseline;
}

crn_json_members crn_json_elements_of(const crn_schema *schema, crn_json_baseline whole) {
    crn_json_members members = {schema, whole.origin, crn_reader_of(whole.bytes), NULL, 0, 0};
    members.entries_left = crn_take_count(&members.reader);
    members.entry = crn_take_varint(&members.reader);
    return members;
}

crn_json_baseline crn_json_next_element(crn_json_members *members, const crn_shape *element, uint64_t index) {
    crn_json_baseline baseline = crn_json_baseline_of(members->origin);
    if (members->entries_left && members->entry == index) {
        baseline.bytes = crn_json_take_value(members->schema, &members->reader, element);
        members->entries_left--;
        members->entry += crn_take_varint(&members->reader) + 1;
    }
    return baseline;
}

crn_json_baseline crn_json_map_baseline(crn_json_baseline whole) {
    return crn_json_baseline_of(whole.origin == CRN_JSON_UNKNOWN || whole.bytes.data ? CRN_JSON_UNKNOWN
                                                                                     : CRN_JSON_FRESH);
}

crn_span crn_json_implied(const crn_shape *shape, crn_json_baseline baseline) {
    static const uint8_t zero_bits[8] = {0};
    static const uint8_t zero_varint[1] = {1};
    if (baseline.bytes.data && shape->kind != CRN_ARRAY)
        return baseline.bytes;
    return crn_is_float(shape->kind) ? (crn_span){zero_bits, crn_kind_size(shape->kind)}
                                     : (crn_span){zero_varint, 1};
}

bool crn_json_is_implied(const crn_shape *shape, crn_json_baseline baseline, crn_span value) {
    if (shape->kind != CRN_STRUCT)
        return crn_span_equal(value, crn_json_implied(shape, baseline));
    for (size_t i = 0; i < value.size; i++)
        if (value.data[i])
            return false;
    return true;
}
