#include "dungeon/play.h"

#include <stdarg.h>
#include <stdio.h>

const char *const encodings[] = {"text", "binary",
#ifdef CAIRN_WITH_JANSSON
                                 "json",
#endif
                                 NULL};

const char *shell(int exit_code, const char *format, ...) {
    static char outputs[4][1 << 16];
    static size_t calls;
    char command[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    const char *output = NULL;
    const int status = run(&output, "cd '%s' && PATH='%s':$PATH && %s", temp_path("."), PROGRAM_DIR, command);
    cr_assert_eq(status, exit_code, "%s gave %d: %s", command, status, output);
    char *kept = outputs[calls++ % 4];
    (void)snprintf(kept, sizeof *outputs, "%s", output);
    return kept;
}

void assert_prints(const char *expected, const char *output) {
    cr_assert_str_eq(output, expected, "expected \"%s\", got \"%s\"", expected, output);
}

long number_in(const char *slot, const char *path) {
    const char *output = shell(0, DUNGEON "--load %s --console 'get %s'", slot, path);
    char *end = NULL;
    const long number = strtol(output, &end, 10);
    cr_assert(end != output && strcmp(end, "\n") == 0, "%s is not a number alone: %s", path, output);
    return number;
}

void copy_data(void) {
    shell(0, "rm -rf content && mkdir content && cp '%s'/data/*.cairn content", SOURCE_DIR);
}

void replace_in(const char *name, const char *from, const char *to) {
    size_t size = 0;
    size_t found = 0;
    char *bytes = read_file(temp_path(name), &size);
    FILE *file = fopen(temp_path(name), "wb");
    cr_assert_not_null(file);
    for (size_t at = 0; at < size;) {
        const bool matches = strncmp(bytes + at, from, strlen(from)) == 0;
        cr_assert_neq(matches ? fputs(to, file) : fputc(bytes[at], file), EOF);
        at += matches ? strlen(from) : 1;
        found += matches;
    }
    cr_assert_eq(fclose(file), 0);
    free(bytes);
    cr_assert_gt(found, 0, "%s lacks %s", name, from);
}
