#include "terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

static bool colours_work[2];
static int shown_percent = -1;

bool is_terminal(FILE *stream) {
#ifdef _WIN32
    DWORD mode;
    return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(stream)), &mode);
#elif defined(__EMSCRIPTEN__)
    (void)stream;
    return false; /* its isatty says yes of a pipe too */
#else
    return isatty(fileno(stream));
#endif
}

static bool takes_colour(FILE *stream) {
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    if (!is_terminal(stream) || (refusal && refusal[0]) || (terminal && strcmp(terminal, "dumb") == 0))
        return false;
#ifdef _WIN32
    const HANDLE console = (HANDLE)_get_osfhandle(_fileno(stream));
    DWORD mode = 0;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
#else
    return true;
#endif
}

void prepare_streams(void) {
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    SetConsoleOutputCP(CP_UTF8);
#endif
    colours_work[0] = takes_colour(stdout);
    colours_work[1] = takes_colour(stderr);
}

void put_safely(FILE *stream, const char *text, size_t size) {
    const unsigned char *bytes = (const unsigned char *)text;
    size_t written = 0;
    for (size_t at = 0; at < size; at++) {
        const bool is_wide_control = bytes[at] == 0xC2 && at + 1 < size && (bytes[at + 1] & 0xE0) == 0x80;
        if (!is_wide_control && bytes[at] != 0x7F &&
            (bytes[at] >= ' ' || bytes[at] == '\n' || bytes[at] == '\t'))
            continue;
        (void)fwrite(bytes + written, 1, at - written, stream);
        at += is_wide_control;
        (void)fprintf(stream, "\\u%04x", bytes[at]);
        written = at + 1;
    }
    (void)fwrite(bytes + written, 1, size - written, stream);
}

void complain(const char *format, ...) {
    char text[2048];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(text, sizeof text, format, values);
    va_end(values);
    erase_progress();
    (void)fflush(stdout);
    (void)fputs("cairn: ", stderr);
    put_safely(stderr, text, strlen(text));
    (void)fputc('\n', stderr);
}

void print_finding(FILE *stream, const cairn_finding *finding) {
    static const struct {
        const char *label;
        const char *colour;
    } styles[] = {
        [CAIRN_FINDING_CHANGED] = {"~", "\033[33m"},
        [CAIRN_FINDING_ADDED] = {"+", "\033[32m"},
        [CAIRN_FINDING_REMOVED] = {"-", "\033[31m"},
        [CAIRN_FINDING_CONFLICT] = {"conflict:", "\033[31m"},
        [CAIRN_FINDING_BREAKING] = {"breaking:", "\033[31m"},
        [CAIRN_FINDING_LOST] = {"lost:", "\033[31m"},
        [CAIRN_FINDING_NOTE] = {"note:", "\033[36m"},
    };
    const bool in_colour = colours_work[stream == stderr];
    erase_progress();
    (void)fprintf(stream, "%s%s %s%s%s%s\n", in_colour ? styles[finding->kind].colour : "",
                  styles[finding->kind].label, finding->path, in_colour ? "\033[0m" : "",
                  finding->path[0] ? ": " : "", finding->message);
}

void show_progress(void *user, double fraction) {
    const int percent = (int)(fraction * 100);
    (void)user;
    if (percent == shown_percent || clock() < CLOCKS_PER_SEC / 4 || !is_terminal(stderr))
        return;
    (void)fprintf(stderr, "\r%3d%%", shown_percent = percent);
}

void erase_progress(void) {
    if (shown_percent >= 0)
        (void)fputs("\r    \r", stderr);
    shown_percent = -1;
}
