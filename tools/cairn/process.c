#include "process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32

#include <windows.h>

#define popen _popen
#define pclose _pclose

enum {
    LONGEST_COMMAND = 32767
};

/* Quotes a word as the C runtime reads it: backslashes are doubled only before a quote. */
static size_t put_quoted(char *line, size_t size, const char *word) {
    size_t backslashes = 0;
    line[size++] = '"';
    for (;; word++) {
        for (; backslashes && (*word == '"' || !*word); backslashes--)
            line[size++] = '\\';
        if (!*word)
            break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        if (*word == '"')
            line[size++] = '\\';
        line[size++] = *word;
    }
    line[size++] = '"';
    line[size++] = ' ';
    return size;
}

int run_program(const char *const *words) {
    static char line[LONGEST_COMMAND];
    static wchar_t wide[LONGEST_COMMAND];
    size_t size = 0;
    for (; *words; words++) {
        if (2 * strlen(*words) + sizeof "\"\" " > sizeof line - size)
            return -1;
        size = put_quoted(line, size, *words);
    }
    line[size] = '\0';
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    DWORD code = (DWORD)-1;
    if (!MultiByteToWideChar(CP_UTF8, 0, line, -1, wide, LONGEST_COMMAND) ||
        !CreateProcessW(NULL, wide, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &process))
        return -1;
    WaitForSingleObject(process.hProcess, INFINITE);
    GetExitCodeProcess(process.hProcess, &code);
    CloseHandle(process.hThread);
    CloseHandle(process.hProcess);
    return (int)code;
}

char *absolute_path(const char *path) {
    return _fullpath(NULL, path, 0);
}

#else

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_NOT_RUN = 127
};

int run_program(const char *const *words) {
    char *const *arguments;
    int status = 0;
    /* exec changes no word, but its type is older than const. */
    memcpy(&arguments, &words, sizeof arguments);
    const pid_t child = fork();
    if (child == 0) {
        execvp(arguments[0], arguments);
        _exit(STATUS_NOT_RUN);
    }
    if (child < 0)
        return -1;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

char *absolute_path(const char *path) {
    return realpath(path, NULL);
}

#endif

bool read_first_line(const char *command, char *line, size_t room) {
    FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): the command is a constant. */
    if (!output)
        return false;
    const bool has_line = fgets(line, (int)room, output) && strchr(line, '\n');
    if (has_line)
        line[strcspn(line, "\r\n")] = '\0';
    return pclose(output) == 0 && has_line;
}
