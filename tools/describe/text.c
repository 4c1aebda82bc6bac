#define STB_DS_IMPLEMENTATION
#include "text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <io.h>
#endif

typedef struct Block {
    struct Block *next;
    size_t size;
    max_align_t bytes[];
} Block;

static Block *blocks;

void *allocate(size_t size) {
    Block *block = calloc(1, sizeof *block + size);
    if (!block) {
        (void)fputs("cairn-describe: out of memory\n", stderr);
        exit(STATUS_TROUBLE);
    }
    block->next = blocks;
    block->size = size;
    blocks = block;
    return block->bytes;
}

void *reallocate(void *block, size_t size) {
    void *larger = allocate(size);
    if (block) {
        const Block *old = (const Block *)((char *)block - offsetof(Block, bytes));
        memcpy(larger, block, old->size < size ? old->size : size);
    }
    return larger;
}

void release_memory(void) {
    while (blocks) {
        Block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}

const char *format(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *text = allocate(size);
    va_start(arguments, pattern);
    (void)vsnprintf(text, size, pattern, arguments);
    va_end(arguments);
    return text;
}

const char *slice(const char *start, const char *end) {
    const size_t size = (size_t)(end - start);
    return memcpy(allocate(size + 1), start, size);
}

const char *trimmed(const char *start, const char *end) {
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return slice(start, end);
}

const char *joined(const char **items, const char *separator) {
    char *text = NULL;
    EACH (const char *, item, items) {
        for (const char *letter = format("%s%s", item == items ? "" : separator, *item); *letter; letter++)
            arrput(text, *letter);
    }
    arrput(text, '\0');
    return text;
}

const char *without(const char *text, const char *part) {
    char *result = allocate(strlen(text) + 1);
    for (char *end = result; *text;) {
        if (starts_with(text, part))
            text += strlen(part);
        else
            *end++ = *text++;
    }
    return result;
}

bool equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool is_listed(const char **items, const char *item) {
    EACH (const char *, other, items) {
        if (equal(*other, item))
            return true;
    }
    return false;
}

const char *end_of_word(const char *text) {
    while (isalnum((unsigned char)*text) || *text == '_' || *text == '$' || (unsigned char)*text > 127)
        text++;
    return text;
}

bool is_identifier(const char *text) {
    return *text && !isdigit((unsigned char)*text) && !*end_of_word(text);
}

bool has_word(const char *text, const char *word) {
    while (*text) {
        const char *end = end_of_word(text);
        if ((size_t)(end - text) == strlen(word) && starts_with(text, word))
            return true;
        text = end == text ? text + 1 : end;
    }
    return false;
}

const char *read_text(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    char *text = NULL;
    bool has_zeros = false;
    for (int letter = getc(file); letter != EOF; letter = getc(file)) {
        has_zeros |= letter == 0;
        if (letter != '\r')
            arrput(text, (char)letter);
    }
    arrput(text, '\0');
    const bool failed = ferror(file) || has_zeros;
    const int cause = has_zeros ? EILSEQ : errno;
    (void)fclose(file);
    errno = cause;
    if (failed)
        return NULL;
    const char *const byte_order_mark = "\xEF\xBB\xBF";
    return starts_with(text, byte_order_mark) ? text + strlen(byte_order_mark) : text;
}

const char *full_path(const char *path) {
#ifdef _WIN32
    char *found = _access(path, 0) == 0 ? _fullpath(NULL, path, 0) : NULL;
    for (char *slash = found; slash && (slash = strchr(slash, '\\'));)
        *slash = '/';
#else
    char *found = realpath(path, NULL);
#endif
    if (!found)
        return NULL;
    const char *kept = format("%s", found);
    free(found);
    return kept;
}

const char *folder_of(const char *path) {
    const char *end = path + strlen(path);
    while (end > path && end[-1] != '/' && end[-1] != '\\')
        end--;
    return end == path ? "./" : slice(path, end);
}

const char *path_from(const char *folder, const char *path) {
    if (folder[strlen(folder) - 1] != '/')
        folder = format("%s/", folder);
    size_t shared = 0;
    for (size_t i = 0; folder[i] && folder[i] == path[i]; i++)
        if (folder[i] == '/')
            shared = i + 1;
    if (!shared) /* on another drive */
        return path;
    const char *result = path + shared;
    for (const char *slash = strchr(folder + shared, '/'); slash; slash = strchr(slash + 1, '/'))
        result = format("../%s", result);
    return result;
}

const char *short_path(const char *path) {
    const char *here = full_path(".");
    const char *full = full_path(path);
    if (!here || !full)
        return path;
    const char *relative = path_from(here, full);
    return starts_with(relative, "../") ? full : relative;
}
