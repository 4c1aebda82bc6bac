#include "base/text.h"

#include "base/error.h"

crn_span crn_without_byte_order_mark(crn_span text) {
    const size_t size = sizeof CRN_BYTE_ORDER_MARK - 1;
    if (text.size >= size && memcmp(text.data, CRN_BYTE_ORDER_MARK, size) == 0)
        return (crn_span){text.data + size, text.size - size};
    return text;
}

size_t crn_decode_utf8(crn_span text, uint32_t *point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (!text.size)
        return 0;
    const uint8_t lead = text.data[0];
    *point = lead;
    if (lead < 0x80)
        return 1;
    const size_t length = (size_t)2 + (lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || length > text.size)
        return 0;
    uint32_t decoded = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text.data[i] & 0xC0) != 0x80)
            return 0;
        decoded = decoded << 6 | (text.data[i] & 0x3FU);
    }
    *point = decoded;
    const bool is_surrogate = decoded >= 0xD800 && decoded <= 0xDFFF;
    return decoded >= smallest[length] && decoded <= 0x10FFFF && !is_surrogate ? length : 0;
}

bool crn_is_utf8(crn_span text) {
    for (size_t at = 0; at < text.size;) {
        uint32_t point;
        const size_t length = crn_decode_utf8((crn_span){text.data + at, text.size - at}, &point);
        if (!length)
            return false;
        at += length;
    }
    return true;
}

static bool is_display_control(uint32_t point) {
    return point < 0x20 || (point >= 0x7F && point < 0xA0) || (point >= 0x2028 && point <= 0x202E) ||
           (point >= 0x2066 && point <= 0x2069);
}

size_t crn_printable_length(crn_span text) {
    uint32_t point = 0;
    const size_t length = crn_decode_utf8(text, &point);
    return is_display_control(point) ? 0 : length;
}

static void spell_byte(char out[4], uint8_t byte) {
    static const char digits[] = "0123456789abcdef";
    out[0] = '\\';
    out[1] = 'x';
    out[2] = digits[byte >> 4];
    out[3] = digits[byte & 15];
}

void crn_copy_printable(char *out, size_t room, crn_span text) {
    size_t used = 0;
    for (size_t at = 0; at < text.size;) {
        const size_t length = crn_printable_length((crn_span){text.data + at, text.size - at});
        if (used + (length ? length : 4) >= room)
            break;
        if (length)
            memcpy(out + used, text.data + at, length);
        else
            spell_byte(out + used, text.data[at]);
        used += length ? length : 4;
        at += length ? length : 1;
    }
    out[used] = '\0';
}

static const char escaped_bytes[] = "\"\\\n\r\t";
static const char escape_letters[] = "\"\\nrt";

void crn_put_quoted(crn_buffer *out, crn_span text) {
    crn_put_byte(out, '"');
    size_t written = 0;
    for (size_t at = 0; at < text.size;) {
        const uint8_t byte = text.data[at];
        const size_t length = crn_printable_length((crn_span){text.data + at, text.size - at});
        if (length && byte != '"' && byte != '\\') {
            at += length;
            continue;
        }
        crn_put(out, text.data + written, at - written);
        const char *known = memchr(escaped_bytes, byte, sizeof escaped_bytes - 1);
        char escape[4];
        spell_byte(escape, byte);
        if (known)
            escape[1] = escape_letters[known - escaped_bytes];
        crn_put(out, escape, known ? 2 : 4);
        written = ++at;
    }
    if (written < text.size)
        crn_put(out, text.data + written, text.size - written);
    crn_put_byte(out, '"');
}

int crn_hex_digit(uint8_t byte) {
    if (crn_is_digit(byte))
        return byte - '0';
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'f' ? (byte | 0x20) - 'a' + 10 : -1;
}

size_t crn_unquote(crn_buffer *out, crn_span text) {
    for (size_t at = 1; at < text.size; at++) {
        const uint8_t *here = text.data + at;
        if (*here == '"')
            return at + 1;
        if (*here != '\\') {
            crn_put_byte(out, *here);
            continue;
        }
        const size_t left = text.size - at;
        const char *known = left > 1 ? memchr(escape_letters, here[1], sizeof escape_letters - 1) : NULL;
        if (known) {
            crn_put_byte(out, (uint8_t)escaped_bytes[known - escape_letters]);
            at++;
        } else if (left > 3 && here[1] == 'x' && crn_hex_digit(here[2]) >= 0 && crn_hex_digit(here[3]) >= 0) {
            crn_put_byte(out, (uint8_t)(crn_hex_digit(here[2]) * 16 + crn_hex_digit(here[3])));
            at += 3;
        } else {
            return 0;
        }
    }
    return 0;
}

bool crn_is_identifier(crn_span text) {
    for (size_t at = 0; at < text.size;) {
        const size_t length = crn_printable_length((crn_span){text.data + at, text.size - at});
        if (!length || !crn_is_name_byte(text.data[at]))
            return false;
        at += length;
    }
    return text.size && !crn_is_digit(text.data[0]);
}

static uint8_t fold(uint8_t byte) {
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte | 0x20) : byte;
}

bool crn_equal_folded(crn_span a, crn_span b) {
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (fold(a.data[i]) != fold(b.data[i]))
            return false;
    return true;
}

bool crn_next_word(const char **list, crn_span *word) {
    if (!*list)
        return false;
    const char *start = *list + strspn(*list, " ,");
    *word = (crn_span){(const uint8_t *)start, strcspn(start, " ,")};
    *list = start + word->size;
    return word->size > 0;
}

bool crn_has_word(const char *list, crn_span word) {
    crn_span listed;
    while (crn_next_word(&list, &listed))
        if (crn_span_equal(listed, word))
            return true;
    return false;
}

enum {
    LONGEST_COMPARED = 96
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours each count one. It gives up at `too_far`, since
 * a file may offer a great many names. */
static size_t edit_distance(crn_span a, crn_span b, size_t too_far) {
    while (a.size && b.size && a.data[0] == b.data[0]) {
        a = (crn_span){a.data + 1, a.size - 1};
        b = (crn_span){b.data + 1, b.size - 1};
    }
    while (a.size && b.size && a.data[a.size - 1] == b.data[b.size - 1]) {
        a.size--;
        b.size--;
    }
    if (a.size >= b.size + too_far || b.size >= a.size + too_far)
        return too_far;
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t j = 0; j <= b.size; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a.size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        size_t least = row[0] = i;
        for (size_t j = 1; j <= b.size; j++) {
            const size_t replaced = above[j - 1] + (fold(a.data[i - 1]) != fold(b.data[j - 1]));
            row[j] = smaller(replaced, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                row[j] = smaller(row[j], rows[(i + 1) % 3][j - 2] + 1);
            least = smaller(least, row[j]);
        }
        if (least >= too_far)
            return too_far;
    }
    return rows[a.size % 3][b.size];
}

void crn_nearest_offer(crn_nearest *nearest, crn_span candidate) {
    if (candidate.size > LONGEST_COMPARED || nearest->wanted.size > LONGEST_COMPARED)
        return;
    const size_t too_far = nearest->best.data ? nearest->distance : 2 + nearest->wanted.size / 3;
    const size_t distance = edit_distance(nearest->wanted, candidate, too_far);
    if (distance < too_far) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

void crn_nearest_suggest(const crn_nearest *nearest, cairn_error *error) {
    if (nearest->best.data)
        crn_error_append_reason(error, " (did you mean \"%.*s\"?)", CRN_SHOW(nearest->best));
}

crn_span crn_implied_name(const char *expression) {
    crn_span name = {NULL, 0};
    int brackets = 0;
    for (const uint8_t *at = (const uint8_t *)expression; *at;) {
        size_t size = 0;
        while (crn_is_name_byte(at[size]))
            size++;
        if (size && !brackets)
            name = (crn_span){at, size};
        brackets += (*at == '[') - (*at == ']');
        at += size ? size : 1;
    }
    return name;
}
