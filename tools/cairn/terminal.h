/* Standard output and standard error. */
#ifndef TOOL_TERMINAL_H
#define TOOL_TERMINAL_H

#include <cairn/document.h>
#include <stdio.h>

#if defined(__GNUC__)
#define FORMATS(text, first) __attribute__((format(__printf__, text, first)))
#else
#define FORMATS(text, first)
#endif

/* Stops newline conversion, and has a Windows console take UTF-8 and colours. */
void prepare_streams(void);
bool is_terminal(FILE *stream);

/* Writes text with any control character but a newline or a tab spelled out. */
void put_safely(FILE *stream, const char *text, size_t size);

/* A line on standard error. */
void complain(const char *format, ...) FORMATS(1, 2);

/* A line on `stream`, in colour if that is a terminal. */
void print_finding(FILE *stream, const cairn_finding *finding);

/* Shown on standard error, if that is a terminal, once work has taken a while. Other output erases it. */
void show_progress(void *user, double fraction);
void erase_progress(void);

#endif
