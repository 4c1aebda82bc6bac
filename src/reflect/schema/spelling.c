#include "reflect/schema/spelling.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "reflect/schema/path_syntax.h"

uint64_t crn_flag_mask(crn_kind kind, uint64_t mask) {
    const unsigned bits = 8 * crn_kind_size(kind);
    if (bits == 64)
        return mask;
    const uint64_t low = mask & (((uint64_t)1 << bits) - 1);
    const uint64_t extended = (uint64_t)crn_sign_extend(low, bits);
    if (mask != low && mask != extended)
        return mask;
    return crn_is_signed(kind) ? extended : low;
}

const char *crn_next_flag(crn_flag_splitter *flags) {
    const crn_enum *names = flags->names;
    const bool is_first = flags->next == 0;
    const size_t whole = is_first && flags->rest ? crn_map_get(&names->by_value, flags->rest) : CRN_ABSENT;
    if (whole != CRN_ABSENT) {
        flags->rest = 0;
        return names->names[whole].name;
    }
    while (flags->rest && flags->next < names->count) {
        const crn_enum_name *flag = &names->names[flags->next++];
        const uint64_t mask = crn_flag_mask(flags->kind, flag->value);
        if (mask && (flags->rest & mask) == mask) {
            flags->rest &= ~mask;
            return flag->name;
        }
    }
    return NULL;
}

static CRN_NOINLINE void spell_flags(crn_buffer *out, crn_kind kind, const crn_enum *names, uint64_t word) {
    crn_flag_splitter flags = {names, kind, word, 0};
    const char *separator = "";
    for (const char *name; (name = crn_next_flag(&flags)) != NULL; separator = "|") {
        crn_put_text(out, separator);
        crn_put_text(out, name);
    }
    if (flags.rest)
        crn_put_format(out, "%s0x%" PRIx64, separator, flags.rest);
}

static const char *name_of_word(const crn_enum *names, uint64_t word) {
    const bool is_in_order = word < names->count && names->names[word].value == word;
    const size_t index = is_in_order ? (size_t)word : crn_map_get(&names->by_value, word);
    return index == CRN_ABSENT ? NULL : names->names[index].name;
}

void crn_put_word(crn_buffer *out, crn_kind kind, const crn_enum *names, uint64_t word) {
    const char *name = names ? name_of_word(names, word) : NULL;
    if (name)
        crn_put_text(out, name);
    else if (names && names->is_flags && word)
        spell_flags(out, kind, names, word);
    else if (kind == CRN_BOOL)
        crn_put_text(out, word ? "true" : "false");
    else if (kind == CRN_F32)
        crn_put_f32(out, (uint32_t)word);
    else if (kind == CRN_F64)
        crn_put_f64(out, word);
    else if (crn_is_signed(kind))
        crn_put_signed(out, (int64_t)word);
    else
        crn_put_unsigned(out, word);
}

static bool is_among_words(crn_span name, const char *words) {
    crn_span word;
    while (crn_next_word(&words, &word))
        if (crn_equal_folded(name, word))
            return true;
    return false;
}

void crn_put_unless_word(crn_buffer *out, crn_span name, const char *words) {
    if (is_among_words(name, words))
        crn_put_quoted(out, name);
    else
        crn_put(out, name.data, name.size);
}

void crn_put_key(crn_buffer *out, crn_span key) {
    if (crn_is_identifier(key) && key.data[0] < 0x80)
        crn_put_unless_word(out, key, "null");
    else
        crn_put_quoted(out, key);
}

/* Most strings need no escape, and are copied while that is being found out. */
static void spell_string(crn_buffer *out, crn_span text) {
    if (!crn_reserve(out, text.size + 2))
        return;
    uint8_t *room = out->data + out->size;
    bool is_ordinary = true;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = room[i + 1] = text.data[i];
        is_ordinary &= (byte >= ' ') & (byte <= '~') & (byte != '"') & (byte != '\\');
    }
    room[0] = room[text.size + 1] = '"';
    if (is_ordinary)
        out->size += text.size + 2;
    else
        crn_put_quoted(out, text);
}

static bool link_needs_no_quotes(crn_span link) {
    for (size_t i = 0; i < link.size; i++)
        if (link.data[i] >= 0x80)
            return false;
    crn_span rest = link;
    return crn_path_take_start(&rest).size && !rest.size && memchr(link.data, ':', link.size) &&
           crn_is_identifier((crn_span){link.data, 1}) && link.data[link.size - 1] != ':';
}

void crn_put_stringlike(crn_buffer *out, crn_kind kind, crn_span text) {
    if (!text.data)
        crn_put_text(out, "null");
    else if (kind == CRN_KEY)
        crn_put_key(out, text);
    else if (kind == CRN_LINK && link_needs_no_quotes(text))
        crn_put(out, text.data, text.size);
    else
        spell_string(out, text);
}

void crn_mark_dynamic_target(crn_buffer *out, size_t start) {
    if (out->failed || crn_kind_of_literal((crn_span){out->data + start, out->size - start}) == CRN_DYNAMIC)
        return;
    if (!crn_extend(out, 1))
        return;
    memmove(out->data + start + 1, out->data + start, out->size - start - 1);
    out->data[start] = '&';
}

static bool is_literal(crn_span text, const char *literal) {
    return crn_equal_folded(text, crn_span_of(literal));
}

static crn_word_result read_spelled_bool(crn_span text, uint64_t *word) {
    *word = is_literal(text, "true") || crn_span_is(text, "1");
    return *word || is_literal(text, "false") || crn_span_is(text, "0") ? CRN_WORD_OK : CRN_WORD_MALFORMED;
}

static crn_word_result read_spelled_number(crn_span text, crn_kind kind, uint64_t *word) {
    crn_number_result result;
    if (kind == CRN_F64) {
        result = crn_parse_f64(text, word);
    } else if (kind == CRN_F32) {
        uint32_t single = 0;
        result = crn_parse_f32(text, &single);
        *word = single;
    } else if (crn_is_signed(kind)) {
        int64_t number = 0;
        result = crn_parse_signed(text, &number);
        *word = (uint64_t)number;
    } else {
        result = crn_parse_unsigned(text, word);
    }
    if (result == CRN_NUMBER_INVALID)
        return CRN_WORD_MALFORMED;
    const bool fits = result == CRN_NUMBER_OK && (crn_is_float(kind) || crn_kind_holds(kind, *word));
    return fits ? CRN_WORD_OK : CRN_WORD_OUT_OF_RANGE;
}

static crn_word_result read_named_part(crn_span text, crn_kind kind, const crn_name_source *names,
                                       uint64_t *word) {
    if (!text.size)
        return CRN_WORD_MALFORMED;
    const uint8_t first = text.data[0];
    /* Unnamed flags are printed as all 64 bits, so only the whole word need fit. */
    if (crn_is_digit(first) || first == '-' || first == '+')
        return read_spelled_number(text, names->is_flags && first != '-' ? CRN_U64 : kind, word);
    if (!names->find(names->user, text, word))
        return CRN_WORD_UNKNOWN_NAME;
    if (names->is_flags)
        *word = crn_flag_mask(kind, *word);
    return CRN_WORD_OK;
}

static crn_word_result read_named_word(crn_span *text, crn_kind kind, const crn_name_source *names,
                                       uint64_t *word) {
    for (crn_span left = *text;;) {
        const uint8_t *bar = names->is_flags && left.size ? memchr(left.data, '|', left.size) : NULL;
        const size_t size = bar ? (size_t)(bar - left.data) : left.size;
        const crn_span part = crn_trimmed((crn_span){left.data, size});
        uint64_t value = 0;
        const crn_word_result result = read_named_part(part, kind, names, &value);
        if (result != CRN_WORD_OK) {
            *text = part;
            return result;
        }
        *word |= value;
        if (!bar)
            return crn_kind_holds(kind, *word) ? CRN_WORD_OK : CRN_WORD_OUT_OF_RANGE;
        left = (crn_span){bar + 1, left.size - size - 1};
    }
}

crn_word_result crn_read_word(crn_span *text, crn_kind kind, const crn_name_source *names, uint64_t *word) {
    *word = 0;
    if (kind == CRN_BOOL)
        return read_spelled_bool(*text, word);
    return names ? read_named_word(text, kind, names, word) : read_spelled_number(*text, kind, word);
}

static bool starts_like_a_number(crn_span text) {
    size_t at = text.size && (text.data[0] == '-' || text.data[0] == '+');
    at += at < text.size && text.data[at] == '.';
    return at < text.size && crn_is_digit(text.data[at]);
}

crn_kind crn_kind_of_literal(crn_span text) {
    int64_t integer;
    uint64_t bits;
    if (is_literal(text, "true") || is_literal(text, "false"))
        return CRN_BOOL;
    if (crn_parse_signed(text, &integer) != CRN_NUMBER_INVALID)
        return CRN_I64;
    /* A slip such as 1,000 or 12o must be refused as a number, and not pass for text. */
    const bool is_slip = starts_like_a_number(text) && !memchr(text.data, ' ', text.size);
    return is_slip || crn_parse_f64(text, &bits) != CRN_NUMBER_INVALID ? CRN_F64 : CRN_DYNAMIC;
}

bool crn_is_bare_text(crn_kind kind, crn_span text) {
    const uint8_t first = text.size ? text.data[0] : 0;
    if (first == '"')
        return false;
    /* Someone may well be called Null. */
    if (kind == CRN_STRING)
        return !crn_span_is(text, "null");
    if (!text.size || is_literal(text, "null"))
        return false;
    if (kind != CRN_DYNAMIC)
        return crn_is_stringlike(kind);
    const bool is_bytes = text.size > 1 && first == 'b' && text.data[1] == '"';
    return !is_bytes && first != '&' && first != '[' && first != '{' &&
           crn_kind_of_literal(text) == CRN_DYNAMIC;
}
