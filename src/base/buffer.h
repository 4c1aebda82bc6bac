/* Growable bytes, also used as a growable array. A failed allocation sticks in `failed`, so writing code
 * reads straight down and checks once. */
#ifndef CRN_BASE_BUFFER_H
#define CRN_BASE_BUFFER_H

#include "base/compiler.h"
#include "base/memory.h"

/* Start from `{.allocator = ...}`. */
typedef struct crn_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    const cairn_allocator *allocator;
    bool failed;
} crn_buffer;

bool crn_buffer_grow(crn_buffer *buffer, size_t more);
void crn_buffer_free(crn_buffer *buffer);

static inline void crn_buffer_clear(crn_buffer *buffer) {
    buffer->size = 0;
    buffer->failed = false;
}

/* Makes room for `more` bytes after `size`. */
CRN_SHARED_INLINE bool crn_reserve(crn_buffer *buffer, size_t more) {
    return !CRN_UNLIKELY(buffer->capacity - buffer->size <= more) || crn_buffer_grow(buffer, more);
}

/* Adds `size` bytes for the caller to fill; NULL if out of memory. */
CRN_SHARED_INLINE void *crn_extend(crn_buffer *buffer, size_t size) {
    if (!crn_reserve(buffer, size))
        return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

/* A buffer as an array of one type. */
#define CRN_PUSH(buffer, type) ((type *)crn_extend(buffer, sizeof(type)))
#define CRN_ITEMS(buffer, type) ((type *)(void *)(buffer)->data)
#define CRN_LENGTH(buffer, type) ((buffer)->size / sizeof(type))

CRN_SHARED_INLINE void crn_put(crn_buffer *buffer, const void *bytes, size_t size) {
    uint8_t *room = size ? crn_extend(buffer, size) : NULL;
    if (room)
        memcpy(room, bytes, size);
}

CRN_SHARED_INLINE void crn_put_byte(crn_buffer *buffer, uint8_t byte) {
    if (crn_reserve(buffer, 1))
        buffer->data[buffer->size++] = byte;
}

CRN_SHARED_INLINE void crn_put_text(crn_buffer *buffer, const char *text) {
    crn_put(buffer, text, strlen(text));
}

void crn_put_format(crn_buffer *buffer, const char *format, ...) CAIRN_I_PRINTF(2, 3);

/* The content with a NUL after it; empty if an allocation failed. */
const char *crn_buffer_text(crn_buffer *buffer);

/* Never a null span. */
static inline crn_span crn_buffer_span(const crn_buffer *buffer) {
    return (crn_span){buffer->data ? buffer->data : (const uint8_t *)"", buffer->size};
}

#endif
