#include "base/text.h"

#include "base/error.h"

crn_span crn_without_byte_order_mark(crn_span text) {
    const size_t size = sizeof CRN_BYTE_ORDER_MARK - 1;
    if (text.size >= size && memcmp(text.data, CRN_BYTE_ORDER_MARK, size) == 0)
        return (crn_span){text.data + size, text.size - size};
    return text;
}

static const char escaped_bytes[] = "\"\\\n\r\t";
static const char escape_letters[] = "\"\\nrt";

/* Whether the first two characters, taken as `width` bytes each, are ASCII in one byte order. */
static bool starts_wide(crn_span file, size_t width) {
    if (file.size < 2 * width)
        return false;
    const size_t letter = file.data[0] ? 0 : width - 1;
    for (size_t i = 0; i < 2 * width; i++)
        if ((file.data[i] != 0) != (i % width == letter))
            return false;
    return true;
}

static bool starts_with_mark(crn_span file, const char *mark, size_t size) {
    return file.size >= size && memcmp(file.data, mark, size) == 0;
}

const char *crn_wide_encoding(crn_span file) {
    if (starts_wide(file, 4) || starts_with_mark(file, "\xFF\xFE\0\0", 4) ||
        starts_with_mark(file, "\0\0\xFE\xFF", 4))
        return "UTF-32";
    if (starts_wide(file, 2) || starts_with_mark(file, "\xFF\xFE", 2) ||
        starts_with_mark(file, "\xFE\xFF", 2))
        return "UTF-16";
    return NULL;
}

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
        crn_spell_byte(escape, byte);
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

void crn_put_printable(crn_buffer *out, crn_span text) {
    for (size_t at = 0; at < text.size;) {
        const size_t length = crn_printable_length((crn_span){text.data + at, text.size - at});
        char escape[4];
        crn_spell_byte(escape, text.data[at]);
        crn_put(out, length ? (const void *)(text.data + at) : escape, length ? length : sizeof escape);
        at += length ? length : 1;
    }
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
        const uint8_t lead = text.data[at];
        const size_t length =
            lead < 0x80 ? 1 : crn_printable_length((crn_span){text.data + at, text.size - at});
        if (!length || !crn_is_name_byte(lead))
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
