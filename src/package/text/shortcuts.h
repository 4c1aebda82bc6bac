/* Short paths for the commonest things that the printer writes. Each takes nothing unless it succeeds, and
 * leaves all else to the general code. */
#ifndef CRN_TEXT_SHORTCUTS_H
#define CRN_TEXT_SHORTCUTS_H

#include "package/text/parser.h"

/* Whether the bytes at `at` are a plan's label. */
CRN_INLINE bool crn_has_label(const uint8_t *at, const uint8_t *end, crn_span label) {
    if (CRN_UNLIKELY((size_t)(end - at) < label.size + 8))
        return false;
    size_t done = 0;
    for (; label.size - done > 8; done += 8)
        if (crn_load_little(at + done, 8) != crn_load_little(label.data + done, 8))
            return false;
    const uint64_t difference = crn_load_little(at + done, 8) ^ crn_load_little(label.data + done, 8);
    return difference << (64 - 8 * (label.size - done)) == 0;
}

/* The end of the one to seven digits at `at`, which must be followed by a byte of text; otherwise NULL. */
CRN_INLINE const uint8_t *crn_read_short_number(const uint8_t *at, const uint8_t *end, uint32_t *value) {
    if (CRN_UNLIKELY(end - at < 8))
        return NULL;
    uint64_t digits = crn_load_little(at, 8) ^ 0x3030303030303030U;
    const uint64_t others = (digits | (digits + 0x7676767676767676U)) & 0x8080808080808080U;
    if (CRN_UNLIKELY(!others || others & 0x80))
        return NULL;
    const unsigned count = crn_lowest_bit(others) / 8;
    digits <<= 64 - 8 * count;
    digits = (digits * 2561 >> 8) & 0x00FF00FF00FF00FFU;
    digits = (digits * 6553601 >> 16) & 0x0000FFFF0000FFFFU;
    *value = (uint32_t)(digits * 42949672960001U >> 32);
    return at + count;
}

/* The end of `Creature_3` for a type's stem, if that is what stands at `at`; otherwise NULL. */
CRN_INLINE const uint8_t *crn_read_numbered(const uint8_t *at, const uint8_t *end, crn_span stem,
                                            uint32_t *serial) {
    if (!crn_has_label(at, end, stem) || at[stem.size] == '0')
        return NULL;
    at += stem.size;
    const uint8_t *after = crn_read_short_number(at, end, serial);
    if (!CRN_UNLIKELY(!after))
        return after;
    uint64_t number = 0;
    for (after = at; after < end && after < at + 10 && crn_is_digit(*after); after++)
        number = number * 10 + (*after - (uint64_t)'0');
    *serial = (uint32_t)number;
    return number && number <= CRN_LARGEST_SERIAL && after < end ? after : NULL;
}

/* Most references name an object of just the type that they are declared with, by its serial. */
CRN_INLINE bool crn_parse_numbered_reference(crn_parser *parser, crn_buffer *out, const crn_shape *shape) {
    uint32_t serial = 0;
    const uint8_t *after =
        parser->plans && shape->detail != CRN_NONE
            ? crn_read_numbered(parser->at, parser->end, parser->plans[shape->detail].stem, &serial)
            : NULL;
    if (after && (*after == '\n' || *after == ',' || *after == ']' || *after == '}')) {
        const crn_package *package = parser->scope.package;
        const uint32_t index = crn_package_index(package, serial);
        if (index != CRN_NONE && package->objects[index].type == shape->detail) {
            parser->at = after;
            crn_put_varint(out, 2 * (uint64_t)serial);
            return true;
        }
    }
    return false;
}

/* Most integers are a few digits with no sign. */
CRN_INLINE bool crn_parse_short_integer(crn_parser *parser, crn_buffer *out, crn_kind kind) {
    static const uint32_t largest[] = {1,         INT8_MAX,   INT16_MAX, INT32_MAX, INT32_MAX,
                                       UINT8_MAX, UINT16_MAX, INT32_MAX, INT32_MAX};
    uint32_t value = 0;
    const uint8_t *after = crn_read_short_number(parser->at, parser->end, &value);
    if (!after || (*after != '\n' && *after != ',') || value > largest[kind])
        return false;
    parser->at = after;
    crn_put_varint(out, (uint64_t)value << crn_is_signed(kind));
    return true;
}

#endif
