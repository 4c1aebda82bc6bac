#include "files.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "terminal.h"

bool is_standard(const char *path) {
    return strcmp(path, "-") == 0;
}

static void print_problem(const session *tool, const char *label, const cairn_error *problem) {
    const char *file = problem->file[0] || !tool->reading ? ""
                       : is_standard(tool->reading)       ? "standard input"
                                                          : tool->reading;
    complain("%s%s%s%s", label, file, !file[0] ? "" : problem->line ? ":" : ": ", problem->message);
}

bool report_error(const session *tool) {
    print_problem(tool, "", &tool->error);
    if (tool->error.code == CAIRN_ERROR_KEY && !tool->has_key)
        complain("give the key with --key-file");
    if (tool->error.code == CAIRN_ERROR_UNKNOWN && !tool->types &&
        strstr(tool->error.reason, "declares no types"))
        complain("name a save of the game with --types SAVE");
    if (tool->error.code == CAIRN_ERROR_UNKNOWN && tool->types && strstr(tool->error.reason, "no type \""))
        complain("the save of --types has only the types that its roots can reach");
    return false;
}

void report_warning(void *tool, const cairn_error *warning) {
    print_problem(tool, "warning: ", warning);
}

static bool fail_on(const char *path, const char *action, int number) {
    complain("%s: cannot %s: %s", path, action, strerror(number));
    return false;
}

/* With no `file` it reads standard input. */
static int read_all(const cairn_files *files, cairn_file *file, content *read) {
    for (size_t room = 0, moved = 1; moved; read->size += moved) {
        if (read->size == room) {
            uint8_t *larger = room < UINT32_MAX / 2 ? realloc(read->data, room = 2 * room + 65536) : NULL;
            if (!larger)
                return ENOMEM;
            read->data = larger;
        }
        int number = 0;
        if (file)
            number = files->read(files->user, file, read->data + read->size, room - read->size, &moved);
        else if (!(moved = fread(read->data + read->size, 1, room - read->size, stdin)) && ferror(stdin))
            number = errno;
        if (number && number != EINTR)
            return number;
    }
    return 0;
}

bool read_content(session *tool, const char *path, content *read) {
    const cairn_files *files = cairn_system_files();
    cairn_file *file = NULL;
    *read = (content){NULL, 0};
    tool->reading = path;
    if (is_standard(path) && tool->has_read_input) {
        complain("standard input can be read only once");
        return false;
    }
    tool->has_read_input |= is_standard(path);
    int number = is_standard(path) ? 0 : files->open(files->user, path, CAIRN_OPEN_READ, &file);
    if (number)
        return fail_on(path, "open", number);
    number = read_all(files, file, read);
    if (file)
        files->close(files->user, file);
    if (!number)
        return true;
    free(read->data);
    return fail_on(path, "read", number);
}

static bool parse_key(content text, uint8_t key[CAIRN_KEY_SIZE]) {
    size_t digits = 0;
    for (size_t at = text.size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; at < text.size;
         at++) {
        const int byte = tolower(text.data[at]);
        if (isspace(byte))
            continue;
        if (!isxdigit(byte) || digits == 2 * (size_t)CAIRN_KEY_SIZE)
            return false;
        key[digits / 2] = (uint8_t)(key[digits / 2] << 4 | (isdigit(byte) ? byte - '0' : byte - 'a' + 10));
        digits++;
    }
    return digits == 2 * (size_t)CAIRN_KEY_SIZE;
}

bool read_key(session *tool, const char *path) {
    content text;
    if (!read_content(tool, path, &text))
        return false;
    tool->has_key = text.size == CAIRN_KEY_SIZE ? memcpy(tool->key, text.data, CAIRN_KEY_SIZE) != NULL
                                                : parse_key(text, tool->key);
    if (!tool->has_key)
        complain("%s: a key file holds exactly 32 bytes, or 64 hexadecimal digits", path);
    free(text.data);
    return tool->has_key;
}

bool should_try_key(const session *tool, cairn_load_options *options) {
    if (tool->error.code != CAIRN_ERROR_KEY || !tool->has_key || options->key)
        return false;
    options->key = tool->key;
    return true;
}

/* A pipe or a device can be read only once, and must not be replaced. */
static bool is_stream(const char *path) {
    struct stat facts;
    return is_standard(path) || (stat(path, &facts) == 0 && (facts.st_mode & S_IFMT) != S_IFREG);
}

cairn_image *read_image(session *tool, const char *path) {
    cairn_load_options options = {.refuse_edited = tool->arguments.values[FLAG_STRICT] != NULL,
                                  .types = tool->types};
    content read = {NULL, 0};
    cairn_image *image = NULL;
    if (is_stream(path) && !read_content(tool, path, &read))
        return NULL;
    tool->reading = path;
    do
        image = read.data
                    ? cairn_image_read_memory(tool->context, read.data, read.size, &options, &tool->error)
                    : cairn_image_read_file(tool->context, path, &options, &tool->error);
    while (!image && should_try_key(tool, &options));
    free(read.data);
    if (!image)
        report_error(tool);
    return image;
}

cairn_image *read_version(session *tool, const char *path) {
    struct stat facts;
    if (!tool->arguments.values[FLAG_GIT] || stat(path, &facts) != 0 || facts.st_size || is_stream(path))
        return read_image(tool, path);
    cairn_image *image = cairn_image_create(tool->context, &tool->error);
    if (!image)
        report_error(tool);
    return image;
}

int mode_of(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? (int)(facts.st_mode & 0777) : -1;
}

void restore_mode(const char *path, int mode) {
#ifdef _WIN32
    (void)path;
    (void)mode;
#else
    if (mode >= 0 && mode_of(path) != mode && chmod(path, (mode_t)mode) != 0)
        complain("warning: %s: cannot keep its permissions: %s", path, strerror(errno));
#endif
}

char *resolve_path(const char *path) {
#ifdef _WIN32
    char *resolved = _strdup(path);
#else
    struct stat facts;
    char *resolved = lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode) ? realpath(path, NULL) : NULL;
    resolved = resolved ? resolved : strdup(path);
#endif
    if (!resolved)
        fail_on(path, "open", ENOMEM);
    return resolved;
}

static bool write_stream(const char *path, const uint8_t *bytes, size_t size) {
    FILE *stream = is_standard(path) ? stdout : fopen(path, "wb");
    if (!stream)
        return fail_on(path, "open", errno);
    erase_progress();
    const bool is_refused = is_terminal(stream) && memchr(bytes, 0, size);
    if (is_refused)
        complain("the output is not plain text, so it is not written to a terminal; redirect it, or use "
                 "\"cairn cat\"");
    else if (is_terminal(stream))
        put_safely(stream, (const char *)bytes, size);
    else
        (void)fwrite(bytes, 1, size, stream);
    /* main checks standard output. */
    return (stream == stdout || (ferror(stream) | fclose(stream)) == 0 || fail_on(path, "write", errno)) &&
           !is_refused;
}

static int replace_file(const char *path, char *temporary, size_t room, const uint8_t *bytes, size_t size) {
    const cairn_files *files = cairn_system_files();
    cairn_file *file = NULL;
    int number = EEXIST;
    for (int attempt = 0; number == EEXIST && attempt < 100; attempt++) {
        (void)snprintf(temporary, room, "%s.%d.tmp", path, attempt);
        number = files->open(files->user, temporary, CAIRN_OPEN_CREATE, &file);
    }
    if (number)
        return number;
    for (size_t moved = 0; size && !number; bytes += moved, size -= moved)
        number = files->write(files->user, file, bytes, size, &moved);
    number = number ? number : files->sync(files->user, file);
    const int closed = files->close(files->user, file);
    number = number ? number : closed ? closed : files->rename(files->user, temporary, path);
    if (number)
        files->remove(files->user, temporary);
    return number;
}

bool write_content(const char *path, const uint8_t *bytes, size_t size) {
    if (is_stream(path))
        return write_stream(path, bytes, size);
    char *target = resolve_path(path);
    if (!target)
        return false;
    const size_t room = strlen(target) + 16;
    char *temporary = malloc(room);
    const int number = temporary ? replace_file(target, temporary, room, bytes, size) : ENOMEM;
    free(temporary);
    free(target);
    return !number || fail_on(path, "write", number);
}

bool write_image(session *tool, const cairn_image *image, const char *path, cairn_save_options options) {
    options.progress = show_progress;
    tool->reading = NULL;
    if (is_stream(path)) {
        cairn_buffer bytes;
        const bool done =
            (cairn_image_write_memory(image, &bytes, &options, &tool->error) || report_error(tool)) &&
            write_stream(path, bytes.data, bytes.size);
        cairn_buffer_free(&bytes);
        return done;
    }
    char *target = resolve_path(path);
    const bool done =
        target && (cairn_image_write_file(image, target, &options, &tool->error) || report_error(tool));
    free(target);
    return done;
}
