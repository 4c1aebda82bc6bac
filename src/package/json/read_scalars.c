/* Numbers, enums and text. */
#include "package/json/reader.h"

#include "base/number.h"
#include "base/text.h"
#include "package/json/emitter.h"
#include "reflect/schema/conversion.h"

#ifdef CAIRN_WITH_JANSSON

static bool out_of_range(const crn_json_reader *reader, crn_span text, crn_kind kind) {
    return crn_fail(reader->error, CAIRN_ERROR_RANGE, "%.*s does not fit in %s", CRN_SHOW(text),
                    crn_kind_name(kind));
}

/* JSON's keys are strings even when they stand for numbers. */
static bool is_quoted_number(const crn_json_reader *reader, const json_t *node) {
    return !json_is_integer(node) && !crn_json_is_map_key(reader, node);
}

static crn_span digits_of_node(const crn_json_reader *reader, const json_t *node) {
    return json_is_integer(node) ? crn_json_number(reader->tree, node) : crn_json_text(node);
}

/* Godot and JavaScript write a NaN so, but other programs mean that there is no number. */
static crn_span nan_for_null(crn_json_reader *reader) {
    cairn_error warning;
    crn_error_set(crn_error_clear(&warning), CAIRN_ERROR_TYPE,
                  "the JSON has null where the game has a float, which is read as NaN");
    if (!reader->warned_of_null)
        crn_warn(reader->host, &warning);
    reader->warned_of_null = true;
    return crn_span_of("nan");
}

static bool read_float(crn_json_reader *reader, const json_t *node, crn_kind kind, uint64_t *word) {
    const bool quoted = is_quoted_number(reader, node);
    const crn_span text =
        reader->keys && json_is_null(node) ? nan_for_null(reader) : digits_of_node(reader, node);
    uint32_t narrow = 0;
    const crn_number_result result = !text.size        ? CRN_NUMBER_INVALID
                                     : kind == CRN_F32 ? crn_parse_f32(text, &narrow)
                                                       : crn_parse_f64(text, word);
    if (kind == CRN_F32)
        *word = narrow;
    if (result == CRN_NUMBER_RANGE)
        return out_of_range(reader, text, kind);
    return (result == CRN_NUMBER_OK && (!quoted || !crn_json_is_exact(kind, *word))) ||
           crn_json_wrong(reader, node, "a number");
}

/* JSON has one sort of number, so 3.0 and 1e3 are whole too. */
static crn_number_result parse_whole_float(crn_span text, crn_kind kind, uint64_t *word) {
    uint64_t bits;
    const crn_number_result parsed = crn_parse_f64(text, &bits);
    if (parsed != CRN_NUMBER_OK)
        return parsed;
    const int shift = (int)(bits >> 52 & 0x7FF) - 1075;
    const uint64_t digits = (bits & (((uint64_t)1 << 52) - 1)) | (uint64_t)1 << 52;
    *word = 0;
    if (!(bits << 1))
        return CRN_NUMBER_OK;
    if (shift < 0 && (unsigned)-shift > crn_lowest_bit(digits))
        return CRN_NUMBER_INVALID;
    if (shift > (crn_is_signed(kind) ? 10 : 11) || (bits >> 63 && !crn_is_signed(kind)))
        return CRN_NUMBER_RANGE;
    const uint64_t magnitude = shift < 0 ? digits >> -shift : digits << shift;
    *word = bits >> 63 ? 0 - magnitude : magnitude;
    return CRN_NUMBER_OK;
}

static bool read_integer(crn_json_reader *reader, const json_t *node, crn_kind kind, uint64_t *word) {
    const bool quoted = is_quoted_number(reader, node);
    const crn_span text = digits_of_node(reader, node);
    crn_number_result result = CRN_NUMBER_INVALID;
    int64_t value = 0;
    if (!crn_json_is_whole(text)) {
        result = quoted ? CRN_NUMBER_INVALID : parse_whole_float(text, kind, word);
    } else if (crn_is_signed(kind) || text.data[0] == '-') {
        result = crn_parse_signed(text, &value);
        result = value < 0 && !crn_is_signed(kind) ? CRN_NUMBER_RANGE : result;
        *word = (uint64_t)value;
    } else {
        result = crn_parse_unsigned(text, word);
    }
    if (result == CRN_NUMBER_INVALID || (quoted && crn_kind_size(kind) < 8))
        return crn_json_wrong(reader, node, "a whole number");
    return (result == CRN_NUMBER_OK && crn_kind_holds(kind, *word)) || out_of_range(reader, text, kind);
}

bool crn_json_read_unsigned(crn_json_reader *reader, const json_t *node, uint32_t *number) {
    uint64_t word = 0;
    const bool done = read_integer(reader, node, CRN_U32, &word);
    *number = (uint32_t)word;
    return done;
}

static const char *skip_separators(const char *text) {
    return text + strspn(text, "_- ");
}

bool crn_json_names_are_alike(const char *a, const char *b) {
    for (;; a++, b++) {
        a = skip_separators(a);
        b = skip_separators(b);
        if (!*a || !*b ||
            !crn_equal_folded((crn_span){(const uint8_t *)a, 1}, (crn_span){(const uint8_t *)b, 1}))
            return !*a && !*b;
    }
}

/* An import may spell a name as an earlier version did, or in the style of another language. */
static size_t find_imported_name(const crn_enum *names, const char *text) {
    size_t found = CRN_ABSENT;
    size_t alike = 0;
    for (uint32_t i = 0; i < names->count; i++) {
        if (crn_has_word(names->names[i].was, crn_span_of(text)))
            return i;
        if (crn_json_names_are_alike(names->names[i].name, text) && !alike++)
            found = i;
    }
    return alike == 1 ? found : CRN_ABSENT;
}

static bool read_enum_name(crn_json_reader *reader, const json_t *node, const crn_shape *shape,
                           uint64_t *word) {
    const crn_enum *names = &reader->schema->enums[shape->detail];
    crn_nearest nearest = {.wanted = crn_json_text(node)};
    if (!nearest.wanted.data || crn_json_is_whole(nearest.wanted))
        return read_integer(reader, node, shape->kind, word);
    size_t index = crn_dictionary_get(&names->by_name, nearest.wanted);
    if (index == CRN_ABSENT && reader->keys)
        index = find_imported_name(names, json_string_value(node));
    if (index != CRN_ABSENT) {
        *word = names->names[index].value;
        /* A flag's mask need not fit alone: the top one of a signed word is only part of a negative value. */
        return names->is_flags || crn_kind_holds(shape->kind, *word) ||
               out_of_range(reader, nearest.wanted, shape->kind);
    }
    crn_error_set(reader->error, CAIRN_ERROR_UNKNOWN, "%s has no name \"%.*s\"", names->name,
                  CRN_SHOW(nearest.wanted));
    for (uint32_t i = 0; i < names->count; i++)
        crn_nearest_offer(&nearest, crn_span_of(names->names[i].name));
    crn_nearest_suggest(&nearest, reader->error);
    return false;
}

static bool read_flags(crn_json_reader *reader, const json_t *node, const crn_shape *shape, uint64_t *word) {
    const bool is_array = json_is_array(node);
    *word = 0;
    for (size_t i = 0; i < (is_array ? json_array_size(node) : 1); i++) {
        uint64_t mask;
        if (!read_enum_name(reader, is_array ? json_array_get(node, i) : node, shape, &mask))
            return false;
        *word |= mask;
    }
    return crn_kind_holds(shape->kind, *word) ||
           out_of_range(reader, crn_span_of("this set of flags"), shape->kind);
}

/* The value of an imported node that is of another sort than its shape, but that a load can convert. */
static bool is_convertible(crn_json_reader *reader, const json_t *node, const crn_shape *shape,
                           crn_scalar *value) {
    const crn_enum *names = crn_names_of(reader->schema, shape);
    const crn_span text = digits_of_node(reader, node);
    if (json_is_boolean(node)) {
        *value = (crn_scalar){.kind = CRN_BOOL, .word = json_is_true(node)};
        return true;
    }
    if (names && names->is_flags && json_is_string(node)) {
        *value = (crn_scalar){.kind = CRN_STRING, .text = text};
        return !text.size || memchr(text.data, '|', text.size);
    }
    if (shape->kind != CRN_BOOL || is_quoted_number(reader, node))
        return false;
    *value = (crn_scalar){.kind = CRN_BOOL, .word = crn_equal_folded(text, crn_span_of("true"))};
    if (value->word || crn_equal_folded(text, crn_span_of("false")))
        return true;
    value->kind = CRN_F64;
    return crn_parse_f64(text, &value->word) == CRN_NUMBER_OK;
}

bool crn_json_read_scalar(crn_json_reader *reader, const json_t *node, const crn_shape *shape,
                          uint64_t *word) {
    crn_scalar value;
    if (reader->keys && is_convertible(reader, node, shape, &value)) {
        const crn_conversion conversion = {.target = crn_destination_of(reader->schema, shape),
                                           .any_case = true};
        const bool done = crn_convert_scalar(&conversion, &value, reader->error);
        *word = value.word;
        return done;
    }
    if (shape->kind == CRN_BOOL) {
        *word = json_is_true(node);
        return json_is_boolean(node) || crn_json_wrong(reader, node, "true or false");
    }
    if (crn_is_float(shape->kind))
        return read_float(reader, node, shape->kind, word);
    if (shape->detail == CRN_NONE)
        return read_integer(reader, node, shape->kind, word);
    return reader->schema->enums[shape->detail].is_flags ? read_flags(reader, node, shape, word)
                                                         : read_enum_name(reader, node, shape, word);
}

bool crn_json_read_text(crn_json_reader *reader, json_t *node, crn_span *text) {
    *text = crn_json_text(node);
    if (text->data || json_is_null(node))
        return true;
    const json_t *digits = json_object_get(node, "$bytes");
    digits = digits ? digits : json_object_get(node, "$string");
    const crn_span hex = crn_json_text(digits);
    if (!hex.data || json_object_size(node) != 1)
        return crn_json_wrong(reader, node, "a string");
    uint8_t *bytes = CRN_NEW(&reader->arena, uint8_t, hex.size / 2 + 1);
    if (!bytes)
        return crn_fail_memory(reader->error);
    for (size_t i = 0; i < hex.size; i++) {
        const int digit = crn_hex_digit(hex.data[i]);
        if (digit < 0 || hex.size % 2)
            return crn_json_wrong(reader, digits, "pairs of hexadecimal digits");
        bytes[i / 2] = (uint8_t)(bytes[i / 2] * 16 + digit);
    }
    *text = (crn_span){bytes, hex.size / 2};
    return true;
}

#endif
