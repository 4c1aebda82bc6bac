/* Reading and writing, where a file's name may be - for a standard stream. Each function that fails has said
 * why. */
#ifndef TOOL_FILES_H
#define TOOL_FILES_H

#include <cairn/document.h>

#include "arguments.h"

struct session {
    arguments arguments;
    cairn_context *context;
    cairn_image *types; /* the save of --types, or NULL */
    cairn_error error;
    uint8_t key[CAIRN_KEY_SIZE];
    bool has_key;
    bool has_read_input;
    const char *reading;    /* the file that messages without a name are about */
    bool reports_to_errors; /* because standard output carries a file */
    size_t found[CAIRN_FINDING_NOTE + 1];
};

/* The caller frees `data`. */
typedef struct content {
    uint8_t *data;
    size_t size;
} content;

bool is_standard(const char *path);

/* Prints the session's error, and returns false. */
bool report_error(const session *tool);
void report_warning(void *tool, const cairn_error *warning);

bool read_key(session *tool, const char *path);
bool read_content(session *tool, const char *path, content *read);

/* Files that are not encrypted are read without the key, so that the two sorts can be compared. After a first
 * attempt with no key, this says whether to try again with `options`. */
bool should_try_key(const session *tool, cairn_load_options *options);

/* The caller destroys the result. */
cairn_image *read_image(session *tool, const char *path);
/* The same, but under --git an empty file, which is git's version of one that did not exist, has no packages.
 */
cairn_image *read_version(session *tool, const char *path);

/* A regular file is replaced in one step. Bytes that are not text are never written to a terminal. */
bool write_content(const char *path, const uint8_t *bytes, size_t size);
bool write_image(session *tool, const cairn_image *image, const char *path, cairn_save_options options);

/* A replaced file is a new one, which has to be given the old one's permissions. -1 stands for none. */
int mode_of(const char *path);
void restore_mode(const char *path, int mode);

/* The file that a symbolic link leads to, or else a copy of the path. The caller frees it. */
char *resolve_path(const char *path);

#endif
