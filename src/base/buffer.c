#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

bool crn_buffer_grow(crn_buffer *buffer, size_t more) {
    uint8_t *data = NULL;
    size_t capacity = buffer->capacity < 128 ? 256 : buffer->capacity + buffer->capacity / 2;
    if (!buffer->failed && buffer->size < SIZE_MAX / 2 && more < SIZE_MAX / 2 - buffer->size) {
        if (capacity <= buffer->size + more)
            capacity = buffer->size + more + 64;
        data = crn_reallocate(buffer->allocator, buffer->data, buffer->size, capacity);
    }
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void crn_buffer_free(crn_buffer *buffer) {
    uint8_t *data = buffer->data;
    buffer->data = NULL;
    buffer->size = buffer->capacity = 0;
    buffer->failed = false;
    crn_release(buffer->allocator, data);
}

void crn_put_format(crn_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (size < 0 || !crn_reserve(buffer, (size_t)size + 1))
        return;
    va_start(arguments, format);
    (void)vsnprintf((char *)buffer->data + buffer->size, (size_t)size + 1, format, arguments);
    va_end(arguments);
    buffer->size += (size_t)size;
}

const char *crn_buffer_text(crn_buffer *buffer) {
    if (buffer->failed || !crn_reserve(buffer, 1))
        return "";
    buffer->data[buffer->size] = 0;
    return (const char *)buffer->data;
}
