#include "support/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

cairn_error error;

static char folder[512];

static void remove_folder(void) {
    (void)run(NULL, "rm -rf '%s'", folder);
}

const char *temp_path(const char *name) {
    static char paths[8][1024];
    static size_t next;
    if (!folder[0]) {
        const char *parent = getenv("TMPDIR");
        (void)snprintf(folder, sizeof folder, "%s/cairn-test-XXXXXX", parent ? parent : "/tmp");
        cr_assert_not_null(mkdtemp(folder));
        cr_assert_eq(atexit(remove_folder), 0);
    }
    char *path = paths[next++ % 8];
    (void)snprintf(path, sizeof paths[0], "%s/%s", folder, name);
    return path;
}

static char *read_stream(FILE *stream, size_t *size) {
    char *bytes = NULL;
    size_t used = 0;
    FILE *copy = open_memstream(&bytes, &used);
    char piece[4096];
    for (size_t count; (count = fread(piece, 1, sizeof piece, stream)) > 0;)
        (void)fwrite(piece, 1, count, copy);
    (void)fclose(copy);
    if (size)
        *size = used;
    return bytes;
}

char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "cannot open %s", path);
    char *bytes = read_stream(file, size);
    (void)fclose(file);
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    cr_assert_not_null(file, "cannot create %s", path);
    cr_assert_eq(fwrite(bytes, 1, size, file), size);
    cr_assert_eq(fclose(file), 0);
}

int run(const char **output, const char *format, ...) {
    static char *printed;
    char command[8192] = "exec 2>&1; ";
    const size_t used = strlen(command);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(command + used, sizeof command - used, format, arguments);
    va_end(arguments);
    FILE *pipe = popen(command, "r");
    if (!pipe)
        return -1;
    free(printed);
    printed = read_stream(pipe, NULL);
    if (output)
        *output = printed;
    const int status = pclose(pipe);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

uint64_t next_random(uint64_t *state) {
    uint64_t mixed = *state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return mixed ^ mixed >> 31;
}

static void *counting_allocate(void *user, size_t size) {
    counting_heap *heap = user;
    if (++heap->calls == heap->fail_at)
        return NULL;
    heap->live++;
    return malloc(size);
}

static void counting_release(void *user, void *block) {
    ((counting_heap *)user)->live--;
    free(block);
}

cairn_allocator counting_allocator(counting_heap *heap) {
    return (cairn_allocator){counting_allocate, counting_release, heap};
}
