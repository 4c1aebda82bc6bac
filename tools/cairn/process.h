/* Running other programs. */
#ifndef TOOL_PROCESS_H
#define TOOL_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

/* Runs a program from the PATH, with no shell, and returns its exit status or -1. `words` ends in NULL. */
int run_program(const char *const *words);

/* Runs a fixed shell command. False unless it succeeds and prints a line that fits, which loses its newline.
 */
bool read_first_line(const char *command, char *line, size_t room);

/* A path that means the same from any folder, which the caller frees; or NULL, with errno set. */
char *absolute_path(const char *path);

#endif
