/* The primitives of the binary encoding: little-endian words, varints and strings, with checked reads.
 *
 * A varint of n bytes (1 to 8) is the little-endian word (value << n) | (1 << (n - 1)); a zero byte is
 * followed by all eight bytes of a larger value. The first byte gives the length, so neither direction
 * branches on it. */
#ifndef CRN_BASE_WIRE_H
#define CRN_BASE_WIRE_H

#include "base/buffer.h"

#define CRN_VARINT_ROOM ((size_t)9)

CRN_SHARED_INLINE uint64_t crn_load_little(const uint8_t *bytes, size_t size) {
    uint64_t word = 0;
#if CRN_BIG_ENDIAN
    for (size_t i = 0; i < size; i++)
        word |= (uint64_t)bytes[i] << (8 * i);
#else
    /* In a copy that is not inlined, the usual size is still one instruction. */
    if (size == sizeof word)
        memcpy(&word, bytes, sizeof word);
    else
        memcpy(&word, bytes, size);
#endif
    return word;
}

CRN_SHARED_INLINE void crn_store_little(uint8_t *bytes, uint64_t word, size_t size) {
#if CRN_BIG_ENDIAN
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(word >> (8 * i));
#else
    if (size == sizeof word)
        memcpy(bytes, &word, sizeof word);
    else
        memcpy(bytes, &word, size);
#endif
}

CRN_SHARED_INLINE uint64_t crn_zigzag(int64_t value) {
    return ((uint64_t)value << 1) ^ (0 - ((uint64_t)value >> 63));
}

CRN_SHARED_INLINE int64_t crn_unzigzag(uint64_t word) {
    return (int64_t)((word >> 1) ^ (0 - (word & 1)));
}

/* Reads the low `bits` of a word as a signed number. */
CRN_SHARED_INLINE int64_t crn_sign_extend(uint64_t word, unsigned bits) {
    const uint64_t sign = (uint64_t)1 << ((bits - 1) & 63);
    return (int64_t)(((word & (sign | (sign - 1))) ^ sign) - sign);
}

/* Needs CRN_VARINT_ROOM bytes at `out`, and returns how many count. */
CRN_SHARED_INLINE size_t crn_store_varint(uint8_t *out, uint64_t value) {
    if (CRN_UNLIKELY(value >> 56)) {
        out[0] = 0;
        crn_store_little(out + 1, value, 8);
        return 9;
    }
    const unsigned extra = (crn_highest_bit(value | 1) * 37) >> 8; /* divides by 7 */
    crn_store_little(out, (value * 2 + 1) << extra, 8);
    return extra + 1;
}

CRN_SHARED_INLINE void crn_put_varint(crn_buffer *buffer, uint64_t value) {
    if (crn_reserve(buffer, CRN_VARINT_ROOM))
        buffer->size += crn_store_varint(buffer->data + buffer->size, value);
}

CRN_SHARED_INLINE void crn_put_little(crn_buffer *buffer, uint64_t word, size_t size) {
    uint8_t *room = crn_extend(buffer, size);
    if (room)
        crn_store_little(room, word, size);
}

/* 0 for a null string, or the size plus one and then the bytes. */
CRN_SHARED_INLINE void crn_put_string(crn_buffer *buffer, crn_span text) {
    crn_put_varint(buffer, text.data ? (uint64_t)text.size + 1 : 0);
    if (text.data)
        crn_put(buffer, text.data, text.size);
}

/* For a count that is known only after what it counts: write one byte at `position`, then the items, then
 * call this to turn that byte into the varint. */
void crn_patch_varint(crn_buffer *buffer, size_t position, uint64_t value);

/* Reading past the end sets `failed`, after which every read gives zero or null. */
typedef struct crn_reader {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
} crn_reader;

static inline crn_reader crn_reader_of(crn_span bytes) {
    return (crn_reader){bytes.data, bytes.data ? bytes.data + bytes.size : NULL, false};
}

CRN_SHARED_INLINE size_t crn_left(const crn_reader *reader) {
    return (size_t)(reader->end - reader->at);
}

CRN_SHARED_INLINE void crn_reader_fail(crn_reader *reader) {
    reader->failed = true;
    reader->at = reader->end;
}

CRN_SHARED_INLINE const uint8_t *crn_take(crn_reader *reader, uint64_t size) {
    if (CRN_UNLIKELY(size > crn_left(reader) || !reader->at)) {
        crn_reader_fail(reader);
        return NULL;
    }
    reader->at += (size_t)size;
    return reader->at - (size_t)size;
}

CRN_SHARED_INLINE uint64_t crn_take_little(crn_reader *reader, size_t size) {
    const uint8_t *bytes = crn_take(reader, size);
    return bytes ? crn_load_little(bytes, size) : 0;
}

uint64_t crn_take_varint_slowly(crn_reader *reader);

CRN_SHARED_INLINE uint64_t crn_take_varint(crn_reader *reader) {
    if (CRN_UNLIKELY(crn_left(reader) < 8 || reader->at[0] == 0))
        return crn_take_varint_slowly(reader);
    const uint64_t word = crn_load_little(reader->at, 8);
    const unsigned size = crn_lowest_bit(word) + 1;
    reader->at += size;
    return (word << (64 - 8 * size)) >> (64 - 7 * size);
}

/* A count of things that each take at least a byte, so that it is safe to allocate by. */
CRN_SHARED_INLINE size_t crn_take_count(crn_reader *reader) {
    const uint64_t count = crn_take_varint(reader);
    if (count <= crn_left(reader))
        return (size_t)count;
    crn_reader_fail(reader);
    return 0;
}

CRN_SHARED_INLINE crn_span crn_take_string(crn_reader *reader) {
    const uint64_t head = crn_take_varint(reader);
    const uint8_t *bytes = head ? crn_take(reader, head - 1) : NULL;
    return (crn_span){bytes, bytes ? (size_t)(head - 1) : 0};
}

#endif
