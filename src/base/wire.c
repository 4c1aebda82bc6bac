#include "base/wire.h"

uint64_t crn_take_varint_slowly(crn_reader *reader) {
    const uint64_t first = crn_take_little(reader, 1);
    if (first == 0)
        return crn_take_little(reader, 8);
    if (first & 1)
        return first >> 1;
    const unsigned extra = crn_lowest_bit(first);
    const uint64_t rest = crn_take_little(reader, extra);
    return reader->failed ? 0 : (rest << 8 | first) >> (extra + 1);
}

void crn_patch_varint(crn_buffer *buffer, size_t position, uint64_t value) {
    uint8_t bytes[CRN_VARINT_ROOM];
    const size_t size = crn_store_varint(bytes, value);
    if (buffer->failed || !crn_extend(buffer, size - 1))
        return;
    if (size > 1)
        memmove(buffer->data + position + size, buffer->data + position + 1, buffer->size - position - size);
    memcpy(buffer->data + position, bytes, size);
}
