/* Every byte value goes to a file and back unchanged. On Windows, a file opened in text mode gains a CR
 * before each LF, loses it again when read, and seems to end at 0x1A. */
#include <errno.h>

#include "support/check.h"

#define PATH "newlines.cairn"

typedef struct Map {
    uint8_t tiles[256][2];
} Map;

CAIRN_TYPE(Map)
    CAIRN_TILES(tiles, CAIRN_OF_VALUE)
CAIRN_END

static Map map;

static cairn_context *create_context(const cairn_files *files) {
    cairn_context *cairn = cairn_context_create(&(cairn_context_options){.files = files});
    CHECK(cairn);
    return cairn;
}

static bool writes_unchanged(const cairn_files *files, cairn_format format) {
    cairn_context *cairn = create_context(files);
    const cairn_save_options options = {.format = format};
    cairn_buffer expected;
    CHECK(cairn_save_memory(cairn, &expected, CAIRN_IN_PLACE(Map, map), &options, &error));
    CHECK(memchr(expected.data, 0x1A, expected.size) && memchr(expected.data, '\n', expected.size));
    CHECK(cairn_save_file(cairn, PATH, CAIRN_IN_PLACE(Map, map), &options, &error));
    size_t size;
    uint8_t *written = read_whole_file(PATH, &size);
    const bool same = size == expected.size && memcmp(written, expected.data, size) == 0;
    free(written);
    cairn_buffer_free(&expected);
    cairn_context_destroy(cairn);
    return same;
}

static bool reads_unchanged(const cairn_files *files) {
    cairn_context *cairn = create_context(files);
    Map loaded = {0};
    const bool same = cairn_load_file(cairn, PATH, CAIRN_IN_PLACE(Map, loaded), NULL, &error) &&
                      memcmp(&loaded, &map, sizeof map) == 0;
    cairn_context_destroy(cairn);
    return same;
}

/* A file layer with the fault, to show that the checks above would see it. */

static int open_as_text(void *user, const char *path, cairn_open_mode mode, cairn_file **file) {
    (void)user;
    *file = (cairn_file *)fopen(path, mode == CAIRN_OPEN_READ ? "r" : "w");
    return *file ? 0 : errno;
}

static int measure_text(void *user, cairn_file *file, uint64_t *size) {
    (void)user;
    CHECK(fseek((FILE *)file, 0, SEEK_END) == 0);
    *size = (uint64_t)ftell((FILE *)file);
    return fseek((FILE *)file, 0, SEEK_SET) == 0 ? 0 : EIO;
}

static int read_text(void *user, cairn_file *file, uint8_t *bytes, size_t size, size_t *moved) {
    (void)user;
    *moved = fread(bytes, 1, size, (FILE *)file);
    return 0;
}

static int write_text(void *user, cairn_file *file, const uint8_t *bytes, size_t size, size_t *moved) {
    (void)user;
    *moved = fwrite(bytes, 1, size, (FILE *)file);
    return *moved == size ? 0 : EIO;
}

static int flush_text(void *user, cairn_file *file) {
    (void)user;
    return fflush((FILE *)file) == 0 ? 0 : EIO;
}

static int close_text(void *user, cairn_file *file) {
    (void)user;
    return fclose((FILE *)file) == 0 ? 0 : EIO;
}

int main(void) {
#ifdef _WIN32
    const bool text_mode_is_harmless = false;
#else
    const bool text_mode_is_harmless = true;
#endif
    for (int i = 0; i < 256; i++) {
        map.tiles[i][0] = (uint8_t)i;
        map.tiles[i][1] = '\n';
    }
    cairn_files text_mode = *cairn_system_files();
    text_mode.open = open_as_text;
    text_mode.size = measure_text;
    text_mode.read = read_text;
    text_mode.write = write_text;
    text_mode.sync = flush_text;
    text_mode.close = close_text;

    const cairn_format formats[] = {CAIRN_FORMAT_TEXT, CAIRN_FORMAT_BINARY};
    for (size_t i = 0; i < 2; i++) {
        CHECK(writes_unchanged(NULL, formats[i]));
        CHECK(reads_unchanged(NULL));
        CHECK(reads_unchanged(&text_mode) == text_mode_is_harmless);
        CHECK(writes_unchanged(&text_mode, formats[i]) == text_mode_is_harmless);
    }
    return remove(PATH);
}
