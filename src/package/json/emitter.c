#include "package/json/emitter.h"

#include "base/number.h"
#include "base/text.h"
#include "reflect/schema/spelling.h"

/* Printable ASCII that needs no escape. */
CRN_INLINE bool is_ordinary(uint8_t byte) {
    return byte >= 0x20 && byte < 0x7F && byte != '"' && byte != '\\';
}

/* Enough for a comma and a new line, whose indent is written 16 spaces at a time. */
CRN_INLINE size_t separator_room(const crn_emitter *emitter) {
    return 2 * (size_t)emitter->depth + 18;
}

CRN_INLINE uint8_t *store_new_line(const crn_emitter *emitter, uint8_t *at) {
    const size_t indent = 2 * (size_t)emitter->depth;
    *at++ = '\n';
    for (size_t done = 0; done < indent; done += 16)
        memset(at + done, ' ', 16);
    return at + indent;
}

CRN_INLINE uint8_t *store_separator(crn_emitter *emitter, uint8_t *at) {
    const bool is_first = emitter->empty;
    emitter->empty = false;
    emitter->cost += (uint64_t)2 * CRN_JSON_SCALAR_COST;
    at[0] = ',';
    at[1] = ' ';
    return emitter->line_depth ? at + (is_first ? 0 : 2) : store_new_line(emitter, at + !is_first);
}

static void new_line(crn_emitter *emitter) {
    crn_buffer *out = emitter->out;
    if (crn_reserve(out, separator_room(emitter)))
        out->size = (size_t)(store_new_line(emitter, out->data + out->size) - out->data);
}

void crn_emit_open(crn_emitter *emitter, char bracket, bool on_one_line) {
    crn_put_byte(emitter->out, (uint8_t)bracket);
    emitter->depth++;
    emitter->deepest = emitter->depth > emitter->deepest ? emitter->depth : emitter->deepest;
    emitter->cost += CRN_JSON_OBJECT_COST;
    emitter->empty = true;
    if (on_one_line && !emitter->line_depth)
        emitter->line_depth = emitter->depth;
}

void crn_emit_close(crn_emitter *emitter, char bracket) {
    emitter->depth--;
    if (!emitter->empty && !emitter->line_depth)
        new_line(emitter);
    if (emitter->line_depth > emitter->depth)
        emitter->line_depth = 0;
    emitter->empty = false;
    crn_put_byte(emitter->out, (uint8_t)bracket);
}

void crn_emit_comma(crn_emitter *emitter) {
    emitter->cost += CRN_JSON_SCALAR_COST;
    crn_put_byte(emitter->out, ',');
}

void crn_emit_item(crn_emitter *emitter) {
    crn_buffer *out = emitter->out;
    if (crn_reserve(out, separator_room(emitter)))
        out->size = (size_t)(store_separator(emitter, out->data + out->size) - out->data);
}

bool crn_json_is_key(crn_span text) {
    return !text.size || (!memchr(text.data, 0, text.size) && crn_is_utf8(text));
}

static void put_json_escape(crn_buffer *out, uint32_t point) {
    if (point == '"' || point == '\\')
        crn_put_format(out, "\\%c", (char)point);
    else if (point == '\n')
        crn_put_text(out, "\\n");
    else if (point == '\t')
        crn_put_text(out, "\\t");
    else
        crn_put_format(out, "\\u%04x", (unsigned)point);
}

/* Writes UTF-8 text and its closing quote. Controls are escaped, so the file is safe to show. */
static void finish_string(crn_buffer *out, crn_span text) {
    size_t written = 0;
    for (size_t at = 0; at < text.size;) {
        const crn_span rest = {text.data + at, text.size - at};
        const size_t length = is_ordinary(rest.data[0]) ? 1 : crn_printable_length(rest);
        uint32_t point = rest.data[0];
        if (length && point != '"' && point != '\\') {
            at += length;
            continue;
        }
        crn_put(out, text.data + written, at - written);
        at += crn_decode_utf8(rest, &point);
        written = at;
        put_json_escape(out, point);
    }
    if (written < text.size)
        crn_put(out, text.data + written, text.size - written);
    crn_put_byte(out, '"');
}

static void put_key(crn_emitter *emitter, const char *opening, crn_span key) {
    crn_emit_item(emitter);
    crn_put_text(emitter->out, opening);
    finish_string(emitter->out, key);
    crn_put_text(emitter->out, ": ");
}

void crn_emit_key(crn_emitter *emitter, crn_span key) {
    put_key(emitter, "\"", key);
}

void crn_emit_name(crn_emitter *emitter, const char *key) {
    crn_buffer *out = emitter->out;
    size_t size = 0;
    while (is_ordinary((uint8_t)key[size]))
        size++;
    if (key[size] || !crn_reserve(out, separator_room(emitter) + size + 4)) {
        put_key(emitter, "\"", crn_span_of(key));
        return;
    }
    uint8_t *at = store_separator(emitter, out->data + out->size);
    *at++ = '"';
    at = (uint8_t *)memcpy(at, key, size) + size;
    *at++ = '"';
    *at++ = ':';
    *at++ = ' ';
    out->size = (size_t)(at - out->data);
}

void crn_emit_escaped_key(crn_emitter *emitter, crn_span key) {
    put_key(emitter, !emitter->plain && key.size && key.data[0] == '$' ? "\"$" : "\"", key);
}

void crn_emit_hex(crn_emitter *emitter, const char *key, crn_span bytes) {
    static const char digits[] = "0123456789abcdef";
    emitter->cost += CRN_JSON_OBJECT_COST + CRN_JSON_SCALAR_COST;
    crn_put_format(emitter->out, "{\"%s\": \"", key);
    for (size_t i = 0; i < bytes.size; i++) {
        crn_put_byte(emitter->out, (uint8_t)digits[bytes.data[i] >> 4]);
        crn_put_byte(emitter->out, (uint8_t)digits[bytes.data[i] & 15]);
    }
    crn_put_text(emitter->out, "\"}");
}

void crn_emit_string(crn_emitter *emitter, crn_span text) {
    if (!text.data) {
        crn_put_text(emitter->out, "null");
    } else if (crn_is_utf8(text)) {
        crn_put_byte(emitter->out, '"');
        finish_string(emitter->out, text);
    } else {
        crn_emit_hex(emitter, "$string", text);
    }
}

bool crn_json_is_exact(crn_kind kind, uint64_t word) {
    if (crn_is_float(kind))
        return kind == CRN_F32 ? (word >> 23 & 0xFF) != 0xFF : (word >> 52 & 0x7FF) != 0x7FF;
    return (crn_is_signed(kind) && word >> 63 ? 0 - word : word) < (uint64_t)1 << 53;
}

size_t crn_json_store_like_javascript(uint8_t *out, uint64_t bits) {
    static const uint64_t bits_of_1e21 = 0x444B1AE4D6E2EF50U;
    const uint64_t magnitude = bits << 1 >> 1;
    const size_t size = (size_t)(crn_store_f64(out, bits) - out);
    if (magnitude < (uint64_t)(1023 + 63) << 52 || magnitude >= bits_of_1e21)
        return size;
    /* The text is like -1.25e19, with two digits of exponent. */
    const size_t length =
        (size_t)(bits >> 63) + 1 + 10 * (size_t)(out[size - 2] - '0') + (size_t)(out[size - 1] - '0');
    size_t used = 0;
    for (size_t i = 0; i < size - 3; i++)
        if (out[i] != '.')
            out[used++] = out[i];
    memset(out + used, '0', length - used);
    return length;
}

static void put_double(crn_emitter *emitter, uint64_t bits) {
    uint8_t digits[CRN_NUMBER_ROOM];
    if (emitter->plain)
        crn_put(emitter->out, digits, crn_json_store_like_javascript(digits, bits));
    else
        crn_put_f64(emitter->out, bits);
}

void crn_emit_scalar(crn_emitter *emitter, crn_kind kind, uint64_t word) {
    crn_buffer *out = emitter->out;
    const size_t quotes = !emitter->plain && !crn_json_is_exact(kind, word);
    crn_put(out, "\"", quotes);
    if (kind == CRN_BOOL)
        crn_put_text(out, word ? "true" : "false");
    else if (kind == CRN_F32)
        crn_put_f32(out, (uint32_t)word);
    else if (kind == CRN_F64)
        put_double(emitter, word);
    else if (crn_is_signed(kind))
        crn_put_signed(out, (int64_t)word);
    else
        crn_put_unsigned(out, word);
    crn_put(out, "\"", quotes);
}

static void put_flags(crn_emitter *emitter, const crn_enum *names, crn_kind kind, uint64_t word) {
    crn_flag_splitter flags = {names, kind, word, 0};
    crn_emit_open(emitter, '[', true);
    for (const char *name; (name = crn_next_flag(&flags)) != NULL;) {
        crn_emit_item(emitter);
        crn_emit_string(emitter, crn_span_of(name));
    }
    if (flags.rest) {
        crn_emit_item(emitter);
        crn_emit_scalar(emitter, kind, crn_kind_holds(kind, flags.rest) ? flags.rest : word);
    }
    crn_emit_close(emitter, ']');
}

void crn_emit_named_scalar(crn_emitter *emitter, const crn_schema *schema, const crn_shape *shape,
                           uint64_t word) {
    const crn_enum *names =
        crn_is_integer(shape->kind) && shape->detail != CRN_NONE ? &schema->enums[shape->detail] : NULL;
    const size_t index = names ? crn_map_get(&names->by_value, word) : CRN_ABSENT;
    if (names && names->is_flags)
        put_flags(emitter, names, shape->kind, word);
    else if (index != CRN_ABSENT)
        crn_emit_string(emitter, crn_span_of(names->names[index].name));
    else
        crn_emit_scalar(emitter, shape->kind, word);
}
