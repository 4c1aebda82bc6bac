/* Numbers as text. Only integer arithmetic is used, and floats are passed as their bits, so neither the
 * locale nor the processor's floating-point unit can change a result.
 *
 * A float is printed with the fewest digits that read back as the same bits, and never looks like an integer:
 * `1.0`, `0.05`, `1.5e-7`, `1e21`, `-0.0`, `inf`, `-inf`, `nan`, `-nan`, or `nan(0x1f)` with its whole
 * fraction when that is not the usual one. */
#ifndef CRN_BASE_NUMBER_H
#define CRN_BASE_NUMBER_H

#include "base/wire.h"

#define CRN_NUMBER_ROOM ((size_t)64)

/* A byte for each decimal digit of a value below 100,000,000, the most significant one lowest. */
CRN_INLINE uint64_t crn_eight_digits(uint32_t value) {
    const uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    const uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FU;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000FU;
    return tens | (twos - 10 * tens) << 8;
}

uint8_t *crn_store_long_unsigned(uint8_t *out, uint64_t value);

/* Each needs CRN_NUMBER_ROOM bytes at `out`, and returns the end of the text, which has no NUL. */
CRN_INLINE uint8_t *crn_store_unsigned(uint8_t *out, uint64_t value) {
    if (CRN_UNLIKELY(value >= 100000000))
        return crn_store_long_unsigned(out, value);
    const uint64_t digits = crn_eight_digits((uint32_t)value);
    const unsigned zeros = crn_lowest_bit(digits | (uint64_t)1 << 56) / 8;
    crn_store_little(out, (digits | 0x3030303030303030U) >> (8 * zeros), 8);
    return out + 8 - zeros;
}

CRN_INLINE uint8_t *crn_store_signed(uint8_t *out, int64_t value) {
    *out = '-';
    return crn_store_unsigned(out + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

uint8_t *crn_store_f32(uint8_t *out, uint32_t bits);
uint8_t *crn_store_f64(uint8_t *out, uint64_t bits);

void crn_put_unsigned(crn_buffer *out, uint64_t value);
void crn_put_signed(crn_buffer *out, int64_t value);
void crn_put_f32(crn_buffer *out, uint32_t bits);
void crn_put_f64(crn_buffer *out, uint64_t bits);

typedef enum crn_number_result {
    CRN_NUMBER_OK,
    CRN_NUMBER_INVALID, /* the text is not a number of that sort */
    CRN_NUMBER_RANGE    /* it is one, but it does not fit */
} crn_number_result;

/* All of `text` must be the number, which may have a sign. An integer is decimal, or hexadecimal after `0x`.
 */
crn_number_result crn_parse_unsigned(crn_span text, uint64_t *value);
crn_number_result crn_parse_signed(crn_span text, int64_t *value);

/* These also take `3`, `.5`, `5.`, `1E+3`, `infinity` and any letter case. They round to the nearest float,
 * ties to even. A finite number that would round to infinity is out of range. */
crn_number_result crn_parse_f32(crn_span text, uint32_t *bits);
crn_number_result crn_parse_f64(crn_span text, uint64_t *bits);

#endif
