#include "base/printable.h"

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

void crn_spell_byte(char out[4], uint8_t byte) {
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
            crn_spell_byte(out + used, text.data[at]);
        used += length ? length : 4;
        at += length ? length : 1;
    }
    out[used] = '\0';
}
