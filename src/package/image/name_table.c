#include "package/image/name_table.h"

crn_span crn_take_indexed_key(crn_reader *reader, const crn_name_table *table) {
    const uint64_t index = crn_take_varint(reader);
    if (index > table->count)
        crn_reader_fail(reader);
    return index && !reader->failed ? table->names[index - 1] : (crn_span){NULL, 0};
}

crn_indexed_ref crn_take_indexed_ref(crn_reader *reader, const crn_name_table *table) {
    const crn_reader start = *reader;
    const uint64_t head = crn_take_varint(reader);
    if (head != CRN_HEAD_OF_PATH && head != CRN_HEAD_OF_SENTINEL) {
        *reader = start;
        return (crn_indexed_ref){crn_take_ref(reader), 0};
    }
    crn_ref ref = head == CRN_HEAD_OF_PATH ? crn_take_ref(reader) : (crn_ref){.kind = CRN_REF_SENTINEL};
    const bool has_target = ref.kind != CRN_REF_NULL && !ref.text.data;
    ref.text = crn_take_indexed_key(reader, table);
    const uint64_t number_plus_one = head == CRN_HEAD_OF_PATH ? crn_take_varint(reader) : 0;
    if (!has_target || !ref.text.size || number_plus_one > CRN_LARGEST_PATH_NUMBER + 1)
        crn_reader_fail(reader);
    return reader->failed ? (crn_indexed_ref){.number_plus_one = 0}
                          : (crn_indexed_ref){ref, (uint32_t)number_plus_one};
}

static void pass_indexed_value(void *table, crn_reader *reader, crn_kind kind) {
    if (kind == CRN_KEY)
        crn_take_indexed_key(reader, table);
    else
        crn_take_indexed_ref(reader, table);
}

void crn_skip_with_names(crn_skipper *skipper, crn_name_table *table) {
    skipper->take_named = table->count ? pass_indexed_value : NULL;
    skipper->user = table;
}

void crn_pass_written_name(void *unused, crn_reader *reader, crn_kind kind) {
    (void)unused;
    const uint64_t head = crn_take_varint(reader);
    const size_t following = kind == CRN_KEY            ? 0
                             : head == CRN_HEAD_OF_PATH ? 3
                                                        : head == CRN_HEAD_OF_SENTINEL;
    for (size_t i = 0; i < following; i++)
        crn_take_varint(reader);
}

size_t crn_place_of_path_number(crn_span path) {
    size_t place = path.size;
    while (place && path.data[place - 1] != '[')
        place--;
    return place;
}

void crn_put_whole_path(crn_buffer *out, crn_span name, uint32_t number_plus_one) {
    const size_t place = crn_place_of_path_number(name);
    uint8_t digits[CRN_MOST_PATH_DIGITS];
    size_t first = sizeof digits;
    for (uint32_t left = number_plus_one - 1; number_plus_one && (left || first == sizeof digits); left /= 10)
        digits[--first] = (uint8_t)('0' + left % 10);
    crn_put(out, name.data, place);
    crn_put(out, digits + first, sizeof digits - first);
    crn_put(out, name.data + place, name.size - place);
}
