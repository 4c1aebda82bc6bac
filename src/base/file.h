/* Reading a whole file, and replacing one so that a crash leaves either the old or the new. Whatever opens,
 * renames or removes a file waits a bounded time for another program to let go of it. */
#ifndef CRN_BASE_FILE_H
#define CRN_BASE_FILE_H

#include "base/buffer.h"
#include "base/hash.h"
#include "base/host.h"

/* Reads up to `most` bytes from the start of a file; UINT64_MAX for all. The caller releases the blob. */
crn_blob *crn_file_read(const crn_host *host, const char *path, uint64_t most, crn_span *content,
                        cairn_error *error);

/* Turns a result of the file layer into an error such as "cannot write: No space left on device". */
bool crn_file_fail(cairn_error *error, const char *path, const char *action, int number);

bool crn_file_rename(const crn_host *host, const char *from, const char *to, cairn_error *error);

/* A file that is not there counts as removed. */
bool crn_file_remove(const crn_host *host, const char *path, cairn_error *error);

/* True unless the file layer says that there is no such file. */
bool crn_file_exists(const crn_host *host, const char *path);

/* False if the file layer cannot tell. */
bool crn_file_is_read_only(const crn_host *host, const char *path);

/* Makes a rename or removal of `path` durable. Fails with CAIRN_ERROR_NOT_DURABLE. */
bool crn_file_sync_parent(const crn_host *host, const char *path, cairn_error *error);

/* Where encoders write. With no file, everything stays in `buffer`. */
typedef struct crn_output {
    crn_buffer buffer;
    const crn_host *host;
    const char *path;
    char *temporary;
    cairn_file *file;
    crn_hasher *hasher; /* if set, it is given what goes to the file */
    size_t flushed;     /* of the buffer */
    bool follows_link;  /* set it to replace what a symbolic link at `path` leads to, and not the link */
    uint64_t written;   /* to the file */
    /* For judging whether it can be read again: the size of any text inside its container, and at least what
     * parsing its JSON counts against the memory limit. */
    uint64_t enclosed_size;
    uint64_t reading_cost;
} crn_output;

static inline uint64_t crn_output_size(const crn_output *output) {
    return output->written + output->buffer.size;
}

/* With a NULL path the output goes to memory; otherwise to a new temporary file beside `path`. Follow it with
 * crn_output_close whatever happens. */
bool crn_output_open(crn_output *output, const crn_host *host, const char *path, cairn_error *error);
/* Makes the file as private as the one at `model`, if there is one and the file layer can. */
void crn_output_imitate(crn_output *output, const char *model);
/* Moves the buffer's content to the file, if there is one, and reports a failed buffer. */
bool crn_output_flush(crn_output *output, cairn_error *error);
/* Has an empty output hash what it is given. `hasher` must last until crn_output_end_hash, which covers what
 * has been flushed, and must follow a flush. */
void crn_output_start_hash(crn_output *output, crn_hasher *hasher);
uint64_t crn_output_end_hash(crn_output *output);
/* Writes a large piece without copying it through the buffer of a file. */
bool crn_output_write(crn_output *output, crn_span bytes, cairn_error *error);
/* Flushes, syncs and closes the temporary file, then renames it over the path. */
bool crn_output_commit(crn_output *output, cairn_error *error);
/* Frees the buffer, and removes the temporary file if it was not committed. */
void crn_output_close(crn_output *output);

#endif
