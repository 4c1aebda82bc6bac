/* What the fuzzer runs on each input. A target ends the program if a promise of the library is broken. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "subject.h"

typedef struct input {
    const uint8_t *bytes;
    size_t size;
} input;

typedef struct fuzz_target {
    const char *name;
    void (*run)(input data);
} fuzz_target;

/* Ends with an entry whose name is NULL. */
extern const fuzz_target fuzz_targets[];

/* A file of any encoding. */
void fuzz_load(input data);

/* The same, for a game with tables, a baseline and rules for missing content. */
void fuzz_content(input data);
/* Gives a save of that game, unless this build lacks the encoding. */
bool save_content_seed(bool has_mod, const cairn_save_options *options, cairn_buffer *saved);

/* A line with a path, a line with a value, and up to three files with FILE_SEPARATOR between them. */
void fuzz_document(input data);
#define FILE_SEPARATOR "\n=next file=\n"

/* Lines for the debug console. */
void fuzz_command(input data);

/* Has limits so low that no input is slow for its size alone. */
extern const cairn_context_options fuzz_options;

/* Returns what comes before `separator`, or everything, and takes both from `rest`. */
input take_until(input *rest, const char *separator);

/* Takes a line, and returns it as text that the caller frees. */
char *take_line(input *rest);

/* Checks that text for people has no character that would control a terminal. */
void check_printable(const char *text);

/* Returns `succeeded`, after checking that a failure has a code and a printable message. */
bool check_outcome(bool succeeded, const cairn_error *failure);

/* The same for a call that gives text for people, which this frees. */
void check_text(bool succeeded, cairn_buffer *text, const cairn_error *failure);

/* Whether a call that had to work failed only by a limit or a library that is not built in. */
bool is_excused(const cairn_error *failure);

#endif
