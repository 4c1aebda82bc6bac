/* Memory, text and paths. The program is short-lived, so all that it allocates lasts until release_memory,
 * and running out ends it. */
#ifndef DESCRIBE_TEXT_H
#define DESCRIBE_TEXT_H

#include <cairn/api.h>
#include <string.h>

enum {
    STATUS_DONE = 0,
    STATUS_UNFINISHED = 1, /* a decision is missing or wrong, or the output is stale */
    STATUS_TROUBLE = 2     /* the command line, a file or a header is */
};

void *allocate(size_t size); /* zeroed */
void *reallocate(void *block, size_t size);
void release_memory(void);

#define STBDS_REALLOC(context, block, size) reallocate(block, size)
#define STBDS_FREE(context, block) ((void)(block))
#include <stb_ds.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `item` */
#define EACH(type, item, array) for (type *item = (array); item && item != (array) + arrlen(array); item++)

const char *format(const char *pattern, ...) CAIRN_I_PRINTF(1, 2);
const char *slice(const char *start, const char *end);
const char *trimmed(const char *start, const char *end);
const char *joined(const char **items, const char *separator);
/* `text` with each `part` taken out. */
const char *without(const char *text, const char *part);

bool equal(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
bool is_listed(const char **items, const char *item);

const char *end_of_word(const char *text);
bool is_identifier(const char *text);
bool has_word(const char *text, const char *word);

/* With no byte order mark or carriage returns. NULL, with errno set, if it cannot be read. */
const char *read_text(const char *path);

/* With forward slashes and no links. NULL, with errno set, if nothing is there. */
const char *full_path(const char *path);
const char *folder_of(const char *path);
/* Both paths are full. */
const char *path_from(const char *folder, const char *path);
/* As a message shows it: from the working folder, if it is inside that. */
const char *short_path(const char *path);

#endif
