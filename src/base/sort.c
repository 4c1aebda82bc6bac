#include "base/sort.h"

#include "base/compiler.h"

CRN_INLINE uint64_t key_at(const uint8_t *key, bool narrow) {
    uint32_t half;
    uint64_t whole;
    if (narrow)
        memcpy(&half, key, sizeof half);
    else
        memcpy(&whole, key, sizeof whole);
    return narrow ? half : whole;
}

bool crn_sort(const cairn_allocator *allocator, void *items, size_t count, size_t size, size_t key_offset,
              bool narrow) {
    uint8_t *from = items;
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        const uint64_t before = key_at(from + (i - 1) * size + key_offset, narrow);
        const uint64_t key = key_at(from + i * size + key_offset, narrow);
        varying |= before ^ key;
        sorted = sorted && before <= key;
    }
    if (sorted)
        return true;
    uint8_t *const spare = crn_allocate(allocator, count * size);
    if (!spare)
        return false;
    uint8_t *to = spare;
    while (varying) {
        const unsigned shift = crn_lowest_bit(varying);
        varying &= ~((uint64_t)255 << shift);
        size_t starts[257] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(key_at(from + i * size + key_offset, narrow) >> shift & 255) + 1]++;
        for (size_t digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++) {
            uint8_t *place =
                to + starts[key_at(from + i * size + key_offset, narrow) >> shift & 255]++ * size;
            if (size == 16)
                memcpy(place, from + i * size, 16);
            else
                memcpy(place, from + i * size, size);
        }
        uint8_t *const filled = to;
        to = from;
        from = filled;
    }
    if (from == spare)
        memcpy(items, spare, count * size);
    crn_release(allocator, spare);
    return true;
}
