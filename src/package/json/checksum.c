#include "package/json/checksum.h"

#include "base/hash.h"
#include "base/text.h"

#define CHECKSUM_DIGITS 16

/* Takes `token` off the end of `text`, with the white space after it. */
static bool strip_last_token(crn_span *text, const char *token) {
    const size_t size = strlen(token);
    while (text->size && text->data[text->size - 1] && strchr(" \t\r\n", text->data[text->size - 1]))
        text->size--;
    if (text->size < size || memcmp(text->data + text->size - size, token, size) != 0)
        return false;
    text->size -= size;
    return true;
}

static bool strip_checksum_digits(crn_span *text, uint64_t *stored) {
    if (text->size < CHECKSUM_DIGITS)
        return false;
    text->size -= CHECKSUM_DIGITS;
    for (size_t i = 0; i < CHECKSUM_DIGITS; i++) {
        const int digit = crn_hex_digit(text->data[text->size + i]);
        if (digit < 0)
            return false;
        *stored = *stored << 4 | (uint64_t)digit;
    }
    return true;
}

crn_json_checksum crn_json_test_checksum(crn_span bytes) {
    crn_span text = crn_without_byte_order_mark(bytes);
    uint64_t stored = 0;
    const bool has_value = strip_last_token(&text, "}") && strip_last_token(&text, "\"") &&
                           strip_checksum_digits(&text, &stored) && strip_last_token(&text, "\"");
    if (!has_value || !strip_last_token(&text, ":") ||
        !strip_last_token(&text, "\"" CRN_JSON_CHECKSUM_KEY "\"") || !strip_last_token(&text, ","))
        return CRN_CHECKSUM_MISSING;
    return crn_text_hash_matches(text, stored) ? CRN_CHECKSUM_HOLDS : CRN_CHECKSUM_FAILS;
}
