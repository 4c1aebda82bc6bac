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

typedef struct found_checksum {
    crn_span covered;
    const uint8_t *digits;
    uint64_t stored;
} found_checksum;

static bool find_json_checksum(crn_span bytes, found_checksum *found) {
    crn_span *text = &found->covered;
    *found = (found_checksum){.covered = crn_without_byte_order_mark(bytes)};
    if (!strip_last_token(text, "}") || !strip_last_token(text, "\"") ||
        !strip_checksum_digits(text, &found->stored))
        return false;
    found->digits = text->data + text->size;
    return strip_last_token(text, "\"") && strip_last_token(text, ":") &&
           strip_last_token(text, "\"" CRN_JSON_CHECKSUM_KEY "\"") && strip_last_token(text, ",");
}

crn_json_checksum crn_json_test_checksum(crn_span bytes) {
    found_checksum found;
    if (!find_json_checksum(bytes, &found))
        return CRN_CHECKSUM_MISSING;
    return crn_text_hash_matches(found.covered, found.stored) ? CRN_CHECKSUM_HOLDS : CRN_CHECKSUM_FAILS;
}

void crn_json_carry_checksum(crn_span original, uint8_t *edited, size_t size) {
    found_checksum before;
    found_checksum after;
    if (!find_json_checksum(original, &before) || !crn_text_hash_matches(before.covered, before.stored) ||
        !find_json_checksum((crn_span){edited, size}, &after))
        return;
    const bool is_exact = crn_hash(before.covered) == before.stored;
    uint64_t hash = is_exact ? crn_hash(after.covered) : crn_hash_without_returns(after.covered);
    uint8_t *digits = edited + (after.digits - edited);
    for (size_t i = CHECKSUM_DIGITS; i--; hash >>= 4)
        digits[i] = (uint8_t) "0123456789abcdef"[hash & 15];
}
