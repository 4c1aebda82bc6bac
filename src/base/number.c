/* Both directions of float conversion come down to one exact operation: multiply an integer by powers of five
 * and two, and keep the whole part with its lowest bit set if anything was dropped. Everyday magnitudes do it
 * in one or two machine words, and the rest in a small big number. The choice of the shortest digits follows
 * Raffaello Giulietti's Schubfach method. */
#include "base/number.h"

#include "base/text.h"

typedef struct float_format {
    unsigned fraction_bits;
    unsigned exponent_bits;
    int32_t lowest_exponent; /* of the last bit of the smallest float */
} float_format;

static const float_format single_format = {23, 8, -149};
static const float_format double_format = {52, 11, -1074};

enum {
    FIVES_IN_LIMB = 13,
    FIVES_IN_WORD = 27,
    DIGITS_IN_WORD = 19,
    DECISIVE_DIGITS = 770, /* no halfway point between two doubles has more */
    LIMB_COUNT = 96
};

static const uint64_t powers_of_five[FIVES_IN_WORD + 1] = {1U,
                                                           5U,
                                                           25U,
                                                           125U,
                                                           625U,
                                                           3125U,
                                                           15625U,
                                                           78125U,
                                                           390625U,
                                                           1953125U,
                                                           9765625U,
                                                           48828125U,
                                                           244140625U,
                                                           1220703125U,
                                                           6103515625U,
                                                           30517578125U,
                                                           152587890625U,
                                                           762939453125U,
                                                           3814697265625U,
                                                           19073486328125U,
                                                           95367431640625U,
                                                           476837158203125U,
                                                           2384185791015625U,
                                                           11920928955078125U,
                                                           59604644775390625U,
                                                           298023223876953125U,
                                                           1490116119384765625U,
                                                           7450580596923828125U};

typedef struct big_number {
    uint32_t limbs[LIMB_COUNT]; /* the least significant first */
    size_t count;
    bool inexact;
} big_number;

static void big_set(big_number *big, uint64_t value) {
    big->limbs[0] = (uint32_t)value;
    big->limbs[1] = (uint32_t)(value >> 32);
    big->count = value >> 32 ? 2 : 1;
    big->inexact = false;
}

static void big_multiply_add(big_number *big, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (size_t i = 0; i < big->count; i++, carry >>= 32) {
        carry += (uint64_t)big->limbs[i] * factor;
        big->limbs[i] = (uint32_t)carry;
    }
    if (carry)
        big->limbs[big->count++] = (uint32_t)carry;
}

static void big_divide(big_number *big, uint32_t divisor) {
    uint64_t rest = 0;
    for (size_t i = big->count; i-- > 0; rest %= divisor) {
        rest = rest << 32 | big->limbs[i];
        big->limbs[i] = (uint32_t)(rest / divisor);
    }
    big->inexact |= rest != 0;
    big->count -= big->count > 1 && !big->limbs[big->count - 1];
}

static int32_t at_most(int32_t value, int32_t most) {
    return value < most ? value : most;
}

/* big * 5^fives * 2^twos, which must be below 2^64, with the lowest bit set if it is not whole. */
static uint64_t big_scale(big_number *big, int32_t fives, int32_t twos) {
    for (int32_t left = fives; left > 0; left -= FIVES_IN_LIMB)
        big_multiply_add(big, (uint32_t)powers_of_five[at_most(left, FIVES_IN_LIMB)], 0);
    for (int32_t left = twos; left > 0; left -= 31)
        big_multiply_add(big, (uint32_t)1 << at_most(left, 31), 0);
    for (int32_t left = -fives; left > 0; left -= FIVES_IN_LIMB)
        big_divide(big, (uint32_t)powers_of_five[at_most(left, FIVES_IN_LIMB)]);
    for (int32_t left = -twos; left > 0; left -= 31)
        big_divide(big, (uint32_t)1 << at_most(left, 31));
    return (big->count > 1 ? (uint64_t)big->limbs[1] << 32 : 0) | big->limbs[0] | big->inexact;
}

static CRN_NOINLINE uint64_t scale_slowly(uint64_t value, int32_t fives, int32_t twos) {
    big_number big;
    big_set(&big, value);
    return big_scale(&big, fives, twos);
}

/* big_scale for a value below 2^bits. */
CRN_INLINE uint64_t scale(uint64_t value, unsigned bits, int32_t fives, int32_t twos) {
    if (CRN_UNLIKELY((uint32_t)fives > FIVES_IN_WORD || twos >= 0 || twos < -63))
        return scale_slowly(value, fives, twos);
    const uint64_t factor = powers_of_five[fives];
    const uint64_t low = value * factor;
    uint64_t high = 0;
    if (factor >> (64 - bits)) {
        const uint64_t first =
            (value >> 32) * (uint32_t)factor + ((uint64_t)(uint32_t)value * (uint32_t)factor >> 32);
        const uint64_t second = (uint32_t)value * (factor >> 32) + (uint32_t)first;
        high = (value >> 32) * (factor >> 32) + (first >> 32) + (second >> 32);
    }
    return high << (64 + twos) | low >> -twos | (low << (64 + twos) != 0);
}

uint8_t *crn_store_long_unsigned(uint8_t *out, uint64_t value) {
    out = crn_store_unsigned(out, value / 100000000);
    crn_store_little(out, crn_eight_digits((uint32_t)(value % 100000000)) | 0x3030303030303030U, 8);
    return out + 8;
}

/* The shortest digits that, times ten to `*power`, lie nearer to significand * 2^exponent than to any other
 * float. `lopsided` says that the next float down is half as far away as the next one up. */
CRN_INLINE uint64_t shortest_digits(uint64_t significand, unsigned bits, int32_t exponent, bool lopsided,
                                    int32_t *power) {
    /* The floor of log10 of the interval's width; the offset keeps the shifted value positive. */
    *power =
        (int32_t)(((int64_t)exponent * 1262611 - (lopsided ? 524031 : 0) + ((int64_t)400 << 22)) >> 22) - 400;
    const int32_t twos = exponent - *power;
    const uint64_t open = significand & 1;
    const uint64_t lower = scale(4 * significand - 2 + lopsided, bits + 2, -*power, twos) + open;
    const uint64_t middle = scale(4 * significand, bits + 2, -*power, twos);
    const uint64_t upper = scale(4 * significand + 2, bits + 2, -*power, twos) - open;
    const uint64_t below = middle / 4;
    const uint64_t rounder = upper / 40;
    if (rounder * 40 >= lower && below >= 10) {
        ++*power;
        return rounder;
    }
    const bool nearer_above = (middle & 3) + (below & 1) > 2;
    return below + (4 * below < lower || (nearer_above && 4 * below + 4 <= upper));
}

static uint8_t *store_decimal(uint8_t *out, uint64_t digits, int32_t power) {
    uint8_t text[CRN_NUMBER_ROOM];
    memset(text, '0', sizeof text);
    int32_t count = (int32_t)(crn_store_unsigned(text, digits) - text);
    memset(text + count, '0', 8);
    const int32_t point = count + power;
    while (text[count - 1] == '0')
        count--;
    if (point <= 0 && point > -5) {
        memcpy(out, "0.000000", 8); /* NOLINT(bugprone-not-null-terminated-result) */
        memcpy(out + 2 - point, text, 24);
        return out + 2 - point + count;
    }
    const bool positional = point > 0 && point <= 16;
    const int32_t whole = positional ? point : 1;
    memcpy(out, text, 16);
    out[whole] = '.';
    memcpy(out + whole + 1, text + whole, 16);
    if (positional)
        return out + (count > point ? count + 1 : point + 2);
    out += count > 1 ? count + 1 : 1;
    *out = 'e';
    return crn_store_signed(out + 1, point - 1);
}

static uint8_t *store_literal(uint8_t *out, const char *text) {
    while (*text)
        *out++ = (uint8_t)*text++;
    return out;
}

static uint8_t *store_special(uint8_t *out, uint64_t fraction, uint64_t quiet) {
    out = store_literal(out, fraction ? "nan" : "inf");
    if (!fraction || fraction == quiet)
        return out;
    out = store_literal(out, "(0x");
    for (unsigned left = crn_highest_bit(fraction) / 4 + 1; left-- > 0;)
        *out++ = (uint8_t) "0123456789abcdef"[fraction >> (4 * left) & 15];
    return store_literal(out, ")");
}

CRN_INLINE uint8_t *store_float(uint8_t *out, uint64_t bits, float_format format) {
    const uint64_t hidden = (uint64_t)1 << format.fraction_bits;
    const uint64_t fraction = bits & (hidden - 1);
    const int32_t all_ones = (1 << format.exponent_bits) - 1;
    const int32_t biased = (int32_t)(bits >> format.fraction_bits) & all_ones;
    *out = '-';
    out += bits >> (format.fraction_bits + format.exponent_bits);
    if (CRN_UNLIKELY(biased == all_ones))
        return store_special(out, fraction, hidden / 2);
    if (!biased && !fraction)
        return store_literal(out, "0.0");
    int32_t power;
    const uint64_t digits =
        shortest_digits(biased ? fraction | hidden : fraction, format.fraction_bits + 1,
                        format.lowest_exponent + (biased ? biased - 1 : 0), !fraction && biased > 1, &power);
    return store_decimal(out, digits, power);
}

uint8_t *crn_store_f32(uint8_t *out, uint32_t bits) {
    return store_float(out, bits, single_format);
}

uint8_t *crn_store_f64(uint8_t *out, uint64_t bits) {
    return store_float(out, bits, double_format);
}

void crn_put_unsigned(crn_buffer *out, uint64_t value) {
    if (crn_reserve(out, CRN_NUMBER_ROOM))
        out->size = (size_t)(crn_store_unsigned(out->data + out->size, value) - out->data);
}

void crn_put_signed(crn_buffer *out, int64_t value) {
    if (crn_reserve(out, CRN_NUMBER_ROOM))
        out->size = (size_t)(crn_store_signed(out->data + out->size, value) - out->data);
}

void crn_put_f32(crn_buffer *out, uint32_t bits) {
    if (crn_reserve(out, CRN_NUMBER_ROOM))
        out->size = (size_t)(crn_store_f32(out->data + out->size, bits) - out->data);
}

void crn_put_f64(crn_buffer *out, uint64_t bits) {
    if (crn_reserve(out, CRN_NUMBER_ROOM))
        out->size = (size_t)(crn_store_f64(out->data + out->size, bits) - out->data);
}

/* Returns whether the sign was a minus. */
CRN_INLINE bool take_sign(crn_span *text) {
    if (!text->size || (text->data[0] != '-' && text->data[0] != '+'))
        return false;
    text->size--;
    return *text->data++ == '-';
}

static crn_number_result parse_magnitude(crn_span text, uint64_t *value) {
    const bool hexadecimal = text.size > 2 && text.data[0] == '0' && (text.data[1] | 0x20) == 'x';
    const unsigned radix = hexadecimal ? 16 : 10;
    const uint64_t most = hexadecimal ? UINT64_MAX / 16 : UINT64_MAX / 10;
    bool overflowed = false;
    *value = 0;
    for (size_t i = hexadecimal ? 2 : 0; i < text.size; i++) {
        const unsigned digit = (unsigned)crn_hex_digit(text.data[i]);
        if (digit >= radix)
            return CRN_NUMBER_INVALID;
        overflowed |= *value > most || *value * radix > UINT64_MAX - digit;
        *value = *value * radix + digit;
    }
    return !text.size ? CRN_NUMBER_INVALID : overflowed ? CRN_NUMBER_RANGE : CRN_NUMBER_OK;
}

crn_number_result crn_parse_unsigned(crn_span text, uint64_t *value) {
    const bool negative = take_sign(&text);
    const crn_number_result result = parse_magnitude(text, value);
    return result == CRN_NUMBER_OK && negative && *value ? CRN_NUMBER_RANGE : result;
}

crn_number_result crn_parse_signed(crn_span text, int64_t *value) {
    const bool negative = take_sign(&text);
    uint64_t magnitude;
    const crn_number_result result = parse_magnitude(text, &magnitude);
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return result == CRN_NUMBER_OK && magnitude > (uint64_t)INT64_MAX + negative ? CRN_NUMBER_RANGE : result;
}

static uint64_t infinity_of(float_format format) {
    return (((uint64_t)1 << format.exponent_bits) - 1) << format.fraction_bits;
}

static crn_number_result parse_special(crn_span text, float_format format, uint64_t *bits) {
    *bits = infinity_of(format);
    if (crn_equal_folded(text, crn_span_of("inf")) || crn_equal_folded(text, crn_span_of("infinity")))
        return CRN_NUMBER_OK;
    if (text.size < 3 || !crn_equal_folded((crn_span){text.data, 3}, crn_span_of("nan")))
        return CRN_NUMBER_INVALID;
    uint64_t fraction = (uint64_t)1 << (format.fraction_bits - 1);
    if (text.size > 3 &&
        (text.size < 6 || text.data[3] != '(' || text.data[text.size - 1] != ')' ||
         parse_magnitude((crn_span){text.data + 4, text.size - 5}, &fraction) != CRN_NUMBER_OK))
        return CRN_NUMBER_INVALID;
    *bits |= fraction;
    return fraction && !(fraction >> format.fraction_bits) ? CRN_NUMBER_OK : CRN_NUMBER_RANGE;
}

/* The bits of the float nearest to scaled * 2^exponent. `scaled` has two bits more than the float keeps, or
 * more, and is odd if it stands for a number that is not whole. */
CRN_INLINE uint64_t round_to_float(uint64_t scaled, int32_t exponent, float_format format) {
    int32_t dropped = (int32_t)(crn_highest_bit(scaled) - format.fraction_bits);
    if (exponent + dropped < format.lowest_exponent)
        dropped = format.lowest_exponent - exponent;
    if (dropped > 64)
        return 0;
    const uint64_t kept = scaled >> (dropped - 1) >> 1;
    const bool up = scaled << (64 - dropped) > ((uint64_t)1 << 63) - (kept & 1);
    /* The hidden bit, and a carry out of the fraction, each add one to the exponent field. */
    return ((uint64_t)(exponent + dropped - format.lowest_exponent) << format.fraction_bits) + kept + up;
}

/* `digits` may hold a decimal point, which does not count: their last digit has the weight 10^power. */
static CRN_NOINLINE uint64_t convert_slowly(crn_span digits, int64_t power, float_format format) {
    big_number big;
    big_set(&big, 0);
    int32_t count = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (digits.data[i] == '.' || (!count && digits.data[i] == '0'))
            continue;
        if (count == DECISIVE_DIGITS) {
            big.inexact |= digits.data[i] != '0';
            power++;
        } else {
            big_multiply_add(&big, 10, digits.data[i] - (uint32_t)'0');
            count++;
        }
    }
    if (!count || count + power < -324)
        return 0;
    if (count + power > 309)
        return infinity_of(format);
    const int32_t fives = (int32_t)power;
    /* The number's highest bit, give or take two: 2378 / 1024 is near log2(5). */
    const int32_t highest =
        (int32_t)(32 * (big.count - 1) + crn_highest_bit(big.limbs[big.count - 1])) + fives * 2378 / 1024;
    return round_to_float(big_scale(&big, fives, 59 - highest), fives + highest - 59, format);
}

static bool parse_exponent(crn_span text, int64_t *power) {
    const bool negative = take_sign(&text);
    int64_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!crn_is_digit(text.data[i]))
            return false;
        size = size < (int64_t)1 << 56 ? size * 10 + (text.data[i] - '0') : size;
    }
    *power += negative ? -size : size;
    return text.size > 0;
}

CRN_INLINE crn_number_result parse_unsigned_float(crn_span text, float_format format, uint64_t *bits) {
    uint64_t digits = 0;
    size_t at = 0;
    for (; at < text.size && crn_is_digit(text.data[at]); at++)
        digits = digits * 10 + (text.data[at] - (uint64_t)'0');
    const size_t whole = at;
    const bool has_point = at < text.size && text.data[at] == '.';
    for (at += has_point; at < text.size && crn_is_digit(text.data[at]); at++)
        digits = digits * 10 + (text.data[at] - (uint64_t)'0');
    const size_t count = at - has_point;
    int64_t power = -(int64_t)(count - whole);
    if (CRN_UNLIKELY(!count))
        return parse_special(text, format, bits);
    if (at < text.size && ((text.data[at] | 0x20) != 'e' ||
                           !parse_exponent((crn_span){text.data + at + 1, text.size - at - 1}, &power)))
        return CRN_NUMBER_INVALID;
    if (count <= DIGITS_IN_WORD && !digits) {
        *bits = 0;
    } else if (count <= DIGITS_IN_WORD && power <= 0 && power >= -FIVES_IN_WORD &&
               powers_of_five[-power] >> (61 - format.fraction_bits) == 0) {
        const unsigned shift = 63 - crn_highest_bit(digits);
        const uint64_t divisor = powers_of_five[-power];
        *bits = round_to_float((digits << shift) / divisor | ((digits << shift) % divisor != 0),
                               (int32_t)power - (int32_t)shift, format);
    } else {
        *bits = convert_slowly((crn_span){text.data, at}, power, format);
    }
    return *bits < infinity_of(format) ? CRN_NUMBER_OK : CRN_NUMBER_RANGE;
}

crn_number_result crn_parse_f32(crn_span text, uint32_t *bits) {
    const bool negative = take_sign(&text);
    uint64_t magnitude = 0;
    const crn_number_result result = parse_unsigned_float(text, single_format, &magnitude);
    *bits = (uint32_t)magnitude | (uint32_t)negative << 31;
    return result;
}

crn_number_result crn_parse_f64(crn_span text, uint64_t *bits) {
    const bool negative = take_sign(&text);
    *bits = 0;
    const crn_number_result result = parse_unsigned_float(text, double_format, bits);
    *bits |= (uint64_t)negative << 63;
    return result;
}
