#include "reflect/schema/conversion.h"

#include <stdio.h>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "reflect/schema/path_syntax.h"
#include "reflect/schema/spelling.h"

crn_destination crn_destination_of(const crn_schema *schema, const crn_shape *shape) {
    return (crn_destination){.kind = shape->kind,
                             .bits = 8 * crn_kind_size(shape->kind),
                             .capacity = CRN_ANY_LENGTH,
                             .is_terminated = shape->kind == CRN_STRING,
                             .names = crn_names_of(schema, shape)};
}

double crn_real_of(crn_kind kind, uint64_t word) {
    if (kind == CRN_F32) {
        const uint32_t half = (uint32_t)word;
        float single;
        memcpy(&single, &half, sizeof single);
        return (double)single;
    }
    if (kind == CRN_F64) {
        double real;
        memcpy(&real, &word, sizeof real);
        return real;
    }
    return crn_is_signed(kind) ? (double)(int64_t)word : (double)word;
}

const crn_enum_name *crn_enum_need(const crn_enum *names, crn_span name, bool any_case, cairn_error *error) {
    const crn_roll roll = crn_roll_of_enum(names);
    const uint32_t found = any_case ? crn_roll_find_typed(roll, name) : crn_roll_find(roll, name);
    if (found != CRN_NONE)
        return &names->names[found];
    crn_error_set(error, CAIRN_ERROR_UNKNOWN, "no \"%.*s\" in %s", CRN_SHOW(name), names->name);
    crn_roll_suggest(roll, name, error);
    return NULL;
}

static bool is_number_scalar(crn_scalar value) {
    return value.kind <= CRN_F64;
}

static bool is_negative_scalar(crn_scalar value) {
    return crn_is_signed(value.kind) && value.word >> 63;
}

static bool does_not_fit(crn_scalar value, const crn_destination *target, cairn_error *error) {
    char room[32];
    if (target->kind == CRN_BOOL)
        (void)snprintf(room, sizeof room, "a bool");
    else if (crn_is_integer(target->kind))
        (void)snprintf(room, sizeof room, "%u %ssigned bits", target->bits,
                       crn_is_signed(target->kind) ? "" : "un");
    else
        (void)snprintf(room, sizeof room, "this %s", crn_kind_name(target->kind));
    if (!is_number_scalar(value) && !value.text.data)
        return crn_fail(error, CAIRN_ERROR_TYPE, "null does not fit in %s", room);
    if (!is_number_scalar(value))
        return crn_fail(error, CAIRN_ERROR_TYPE, "\"%.*s\" does not fit in %s", CRN_SHOW(value.text), room);
    uint8_t digits[CRN_NUMBER_ROOM];
    const uint8_t *end;
    if (value.kind == CRN_F32)
        end = crn_store_f32(digits, (uint32_t)value.word);
    else if (value.kind == CRN_F64)
        end = crn_store_f64(digits, value.word);
    else if (crn_is_signed(value.kind))
        end = crn_store_signed(digits, (int64_t)value.word);
    else
        end = crn_store_unsigned(digits, value.word);
    return crn_fail(error, CAIRN_ERROR_RANGE, "%.*s does not fit in %s", (int)(end - digits),
                    (const char *)digits, room);
}

/* Turns a float into the integer that it is exactly. False if the value is neither. */
static bool make_whole(crn_scalar *value) {
    if (!crn_is_float(value->kind))
        return is_number_scalar(*value);
    const double real = crn_real_of(value->kind, value->word);
    if (!(real >= -0x1p63 && real < 0x1p64))
        return false;
    const crn_scalar whole = real < 0 ? (crn_scalar){.kind = CRN_I64, .word = (uint64_t)(int64_t)real}
                                      : (crn_scalar){.kind = CRN_U64, .word = (uint64_t)real};
    if (crn_real_of(whole.kind, whole.word) != real)
        return false;
    *value = whole;
    return true;
}

static bool convert_to_float(crn_scalar *value, const crn_destination *target, cairn_error *error) {
    if (value->kind == target->kind)
        return true;
    if (!is_number_scalar(*value))
        return does_not_fit(*value, target, error);
    const double real = crn_real_of(value->kind, value->word);
    crn_scalar result = {.kind = target->kind};
    if (target->kind == CRN_F32) {
        const float single = (float)real;
        uint32_t half;
        memcpy(&half, &single, sizeof half);
        result.word = half;
    } else {
        memcpy(&result.word, &real, sizeof real);
    }
    crn_scalar back = result;
    const bool is_nan = real != real;
    const bool exact = crn_is_float(value->kind) ? is_nan || crn_real_of(result.kind, result.word) == real
                                                 : make_whole(&back) && back.word == value->word;
    if (!exact)
        return does_not_fit(*value, target, error);
    *value = result;
    return true;
}

static const crn_enum_name *counterpart_of_name(const crn_conversion *conversion, uint32_t saved) {
    if (conversion->counterparts)
        return conversion->counterparts[saved];
    const uint32_t found = crn_enum_counterpart(conversion->saved_names, saved, conversion->target.names);
    return found == CRN_NONE ? NULL : &conversion->target.names->names[found];
}

static bool lacks_name(const crn_conversion *conversion, uint32_t saved, cairn_error *error) {
    const crn_span name = crn_span_of(conversion->saved_names->names[saved].name);
    return crn_enum_need(conversion->target.names, name, false, error) != NULL;
}

/* A number that has no name stays as it is. */
static bool rename_enum_value(const crn_conversion *conversion, crn_scalar *value, cairn_error *error) {
    const uint32_t saved = (uint32_t)crn_map_get(&conversion->saved_names->by_value, value->word);
    if (saved == CRN_NONE)
        return true;
    const crn_enum_name *name = counterpart_of_name(conversion, saved);
    if (!name)
        return lacks_name(conversion, saved, error);
    *value = (crn_scalar){.kind = conversion->target.kind, .word = name->value};
    return true;
}

/* A flag in the top bit of an int is a negative constant, although the word that holds it is unsigned. */
static uint64_t flag_mask_in(crn_kind kind, uint64_t mask) {
    const bool is_top_flag = mask >> 31 == UINT64_MAX >> 31;
    return is_top_flag && kind == CRN_U32 ? mask & UINT32_MAX : mask;
}

/* Bits that have no name stay as they are. A name that is gone does no harm if others cover its bits. */
static bool rename_flags(const crn_conversion *conversion, crn_scalar *value, cairn_error *error) {
    const crn_enum *saved = conversion->saved_names;
    uint64_t unnamed = value->word;
    uint64_t word = 0;
    uint32_t found = 0;
    for (uint32_t i = 0; i < saved->count; i++) {
        const uint64_t mask = crn_flag_mask(value->kind, saved->names[i].value);
        const crn_enum_name *name =
            mask && (value->word & mask) == mask ? counterpart_of_name(conversion, i) : NULL;
        if (!name)
            continue;
        word |= crn_flag_mask(conversion->target.kind, name->value);
        unnamed &= ~mask;
        found++;
    }
    for (uint32_t i = 0; i < saved->count; i++) {
        const uint64_t mask = crn_flag_mask(value->kind, saved->names[i].value);
        if ((value->word & mask) == mask && unnamed & mask)
            return lacks_name(conversion, i, error);
    }
    if (!conversion->target.names->is_flags && found + (unnamed != 0) > 1)
        return crn_fail(error, CAIRN_ERROR_RANGE, "several flags do not fit in one %s",
                        conversion->target.names->name);
    *value = (crn_scalar){.kind = conversion->target.kind, .word = word | unnamed};
    return true;
}

typedef struct converted_name_search {
    const crn_conversion *conversion;
    cairn_error *error;
} converted_name_search;

static bool find_converted_name(void *user, crn_span text, uint64_t *word) {
    const converted_name_search *search = user;
    const crn_conversion *conversion = search->conversion;
    const crn_enum_name *name =
        crn_enum_need(conversion->target.names, text, conversion->any_case, search->error);
    *word = name ? name->value : 0;
    return name != NULL;
}

/* Empty text is no flags at all. */
static bool read_named_value(const crn_conversion *conversion, crn_scalar *value, cairn_error *error) {
    converted_name_search search = {conversion, error};
    const crn_name_source names = {conversion->target.names->is_flags, find_converted_name, &search};
    crn_span text = value->text;
    *value = (crn_scalar){.kind = conversion->target.kind};
    if (names.is_flags && !text.size)
        return true;
    const crn_word_result result = crn_read_word(&text, value->kind, &names, &value->word);
    if (result == CRN_WORD_OUT_OF_RANGE)
        return crn_fail(error, CAIRN_ERROR_RANGE, "%.*s does not fit in %s", CRN_SHOW(text),
                        crn_kind_name(value->kind));
    if (result == CRN_WORD_MALFORMED)
        return find_converted_name(&search, text, &value->word);
    return result == CRN_WORD_OK;
}

/* A dynamic value has no u64, so a number above the largest i64 travels in one as its digits. */
static void read_huge_number(crn_scalar *value) {
    uint64_t number;
    if (crn_parse_unsigned(value->text, &number) == CRN_NUMBER_OK && number > INT64_MAX)
        *value = (crn_scalar){.kind = CRN_U64, .word = number};
}

static bool target_holds_integer(const crn_destination *target, crn_scalar value) {
    const unsigned bits = target->kind == CRN_BOOL ? 1 : target->bits;
    if (!crn_is_signed(target->kind))
        return !is_negative_scalar(value) && (bits == 64 || value.word >> bits == 0);
    return is_negative_scalar(value) == value.word >> 63 &&
           (uint64_t)crn_sign_extend(value.word, bits) == value.word;
}

static bool convert_to_integer(const crn_conversion *conversion, crn_scalar *value, cairn_error *error) {
    const crn_destination *target = &conversion->target;
    bool named = true;
    if (target->names && value->text.data)
        named = read_named_value(conversion, value, error);
    else if (target->names && conversion->saved_names && conversion->saved_names->is_flags)
        named = rename_flags(conversion, value, error);
    else if (target->names && conversion->saved_names)
        named = rename_enum_value(conversion, value, error);
    else if (value->text.data)
        read_huge_number(value);
    if (!named)
        return false;
    if (target->names && target->names->is_flags && !crn_is_float(value->kind))
        value->word = flag_mask_in(target->kind, value->word);
    if (!make_whole(value) || !target_holds_integer(target, *value))
        return does_not_fit(*value, target, error);
    value->kind = target->kind;
    return true;
}

static bool convert_to_text(const crn_conversion *conversion, crn_scalar *value, cairn_error *error) {
    const crn_destination *target = &conversion->target;
    if (is_number_scalar(*value)) {
        const crn_enum *saved = conversion->saved_names;
        const size_t name = saved ? crn_map_get(&saved->by_value, value->word) : CRN_ABSENT;
        if (name == CRN_ABSENT)
            return does_not_fit(*value, target, error);
        *value = (crn_scalar){.text = crn_span_of(saved->names[name].name)};
    }
    const crn_span text = value->text;
    value->kind = target->kind;
    if (target->is_terminated && text.size && memchr(text.data, 0, text.size))
        return crn_fail(error, CAIRN_ERROR_RANGE, "a C string cannot hold a NUL");
    if (text.size > target->capacity)
        return crn_fail(error, CAIRN_ERROR_RANGE, "\"%.*s\" has %zu bytes, and there is room for %zu",
                        CRN_SHOW(text), text.size, target->capacity);
    cairn_link link;
    return target->kind != CRN_LINK || !text.data || crn_parse_link(text, &link, error);
}

static bool convert_to_dynamic(crn_scalar *value, cairn_error *error) {
    if (crn_is_float(value->kind))
        return convert_to_float(value, &(crn_destination){.kind = CRN_F64}, error);
    if (crn_is_integer(value->kind))
        return convert_to_integer(&(crn_conversion){.target = {.kind = CRN_I64, .bits = 64}}, value, error);
    if (value->kind == CRN_BOOL)
        return true;
    if (!value->text.data)
        value->kind = CRN_DYNAMIC;
    else if (value->kind != CRN_BYTES)
        value->kind = CRN_STRING;
    return true;
}

bool crn_convert_scalar(const crn_conversion *conversion, crn_scalar *value, cairn_error *error) {
    const crn_destination *target = &conversion->target;
    if (target->kind <= CRN_U64)
        return convert_to_integer(conversion, value, error);
    if (crn_is_float(target->kind))
        return convert_to_float(value, target, error);
    if (crn_is_stringlike(target->kind))
        return convert_to_text(conversion, value, error);
    if (target->kind == CRN_DYNAMIC)
        return convert_to_dynamic(value, error);
    if (!crn_is_reference(target->kind) || is_number_scalar(*value) || value->text.data)
        return does_not_fit(*value, target, error);
    value->kind = target->kind;
    return true;
}
