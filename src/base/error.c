#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/printable.h"

const char *cairn_code_text(cairn_code code) {
#define CODE_TEXT(name, text) text,
    static const char *const texts[] = {CAIRN_I_CODES(CODE_TEXT)};
    return (size_t)code < CRN_COUNT(texts) ? texts[code] : "unknown error";
}

static void compose_message(cairn_error *error) {
    char position[40] = "";
    if (error->line)
        (void)snprintf(position, sizeof position, "%s%" PRIu32 ":%" PRIu32, error->file[0] ? ":" : "",
                       error->line, error->column);
    else if (error->offset)
        (void)snprintf(position, sizeof position, "%sbyte %" PRIu64, error->file[0] ? ": " : "",
                       error->offset);
    (void)snprintf(error->message, sizeof error->message, "%s%s%s%s%s%s", error->file, position,
                   error->file[0] || position[0] ? ": " : "", error->path, error->path[0] ? ": " : "",
                   error->reason);
}

static CAIRN_I_PRINTF(3, 0) void print_safely(char *out, size_t room, const char *format, va_list arguments) {
    char raw[1024];
    (void)vsnprintf(raw, sizeof raw, format, arguments);
    crn_copy_printable(out, room, crn_span_of(raw));
}

void crn_error_set(cairn_error *error, cairn_code code, const char *format, ...) {
    if (error->code != CAIRN_OK)
        return;
    error->code = code;
    va_list arguments;
    va_start(arguments, format);
    print_safely(error->reason, sizeof error->reason, format, arguments);
    va_end(arguments);
    compose_message(error);
}

void crn_error_no_memory(cairn_error *error) {
    crn_error_set(error, CAIRN_ERROR_MEMORY, "out of memory");
}

void crn_error_too_deep(cairn_error *error, uint32_t limit) {
#ifdef __EMSCRIPTEN__
    const char *const advice = "; unless the game sets that limit, it follows the size of the stack";
#else
    const char *const advice = "";
#endif
    crn_error_set(error, CAIRN_ERROR_LIMIT, "values are nested more than %" PRIu32 " deep%s", limit, advice);
}

CAIRN_I_PRINTF(2, 3) bool cairn_refuse(cairn_error *error, const char *format, ...) {
    if (!error)
        return false;
    crn_error_clear(error)->code = CAIRN_ERROR_REFUSED;
    va_list arguments;
    va_start(arguments, format);
    print_safely(error->reason, sizeof error->reason, format, arguments);
    va_end(arguments);
    compose_message(error);
    return false;
}

void crn_error_in_file(cairn_error *error, const char *file) {
    if (error->file[0] || !file)
        return;
    crn_span name = crn_span_of(file);
    /* The end of a long path says more than its start. */
    while (name.size >= sizeof error->file || (name.size && (*name.data & 0xC0) == 0x80)) {
        name.data++;
        name.size--;
    }
    crn_copy_printable(error->file, sizeof error->file, name);
    compose_message(error);
}

void crn_error_at_line(cairn_error *error, uint32_t line, uint32_t column) {
    if (error->line)
        return;
    error->line = line;
    error->column = column;
    compose_message(error);
}

void crn_error_at_offset(cairn_error *error, uint64_t offset) {
    if (error->offset)
        return;
    error->offset = offset;
    compose_message(error);
}

void crn_error_prepend_path(cairn_error *error, const char *format, ...) {
    char joined[1024 + sizeof error->path];
    va_list arguments;
    va_start(arguments, format);
    print_safely(joined, 1024, format, arguments);
    va_end(arguments);
    size_t size = strlen(joined);
    memcpy(joined + size, error->path, strlen(error->path) + 1);
    size = strlen(joined);
    if (size >= sizeof error->path) {
        size_t head = 100;
        size_t tail = size - 148;
        while ((joined[head] & 0xC0) == 0x80)
            head--;
        while ((joined[tail] & 0xC0) == 0x80)
            tail++;
        memset(joined + head, '.', 3);
        memmove(joined + head + 3, joined + tail, size - tail + 1);
    }
    memcpy(error->path, joined, strlen(joined) + 1);
    compose_message(error);
}

void crn_error_append_reason(cairn_error *error, const char *format, ...) {
    const size_t used = strlen(error->reason);
    va_list arguments;
    va_start(arguments, format);
    print_safely(error->reason + used, sizeof error->reason - used, format, arguments);
    va_end(arguments);
    compose_message(error);
}
