/* cairn: reads, edits, compares and repairs saves without the game. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "terminal.h"

#ifdef _WIN32
#include <windows.h>

#include <shellapi.h>

/* The narrow arguments are in the ANSI code page, and Cairn's paths are UTF-8. These last until the exit. */
static char **arguments_in_utf8(int *count) {
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), count);
    char **words = wide ? calloc((size_t)*count + 1, sizeof *words) : NULL;
    for (int i = 0; words && i < *count; i++) {
        const int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        if (!(words[i] = malloc((size_t)size)))
            return NULL;
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, words[i], size, NULL, NULL);
    }
    return words;
}
#endif

static status run(session *tool) {
    const char *key_file = tool->arguments.values[FLAG_KEY_FILE];
    if (key_file && !read_key(tool, key_file))
        return STATUS_FAILED;
    tool->context = cairn_context_create(&(cairn_context_options){.warn = report_warning, .user = tool});
    if (!tool->context) {
        complain("out of memory");
        return STATUS_FAILED;
    }
    const char *types = tool->arguments.values[FLAG_TYPES];
    tool->types = types ? read_image(tool, types) : NULL;
    const status result = types && !tool->types ? STATUS_FAILED : tool->arguments.command->run(tool);
    erase_progress();
    cairn_image_destroy(tool->types);
    cairn_context_destroy(tool->context);
    return result;
}

int main(int count, char **words) {
    session tool = {0};
    prepare_streams();
#ifdef _WIN32
    if (!(words = arguments_in_utf8(&count)))
        return STATUS_FAILED;
#endif
    status result = parse_arguments(&tool.arguments, count, words);
    if (result == STATUS_OK && tool.arguments.command)
        result = run(&tool);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write to standard output: %s", strerror(errno));
        result = STATUS_FAILED;
    }
    return (int)result;
}
