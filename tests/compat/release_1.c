/* A program written against release 1. It loads the golden files of every release, and what this build
 * writes. `release_1 FOLDER` only writes a set of files there. */
#include "release_1_game.h"
#include "support/check.h"

#ifdef CAIRN_WITH_JANSSON
#define HAS_JANSSON true
#else
#define HAS_JANSSON false
#endif
#ifdef CAIRN_WITH_ZSTD
#define HAS_ZSTD true
#else
#define HAS_ZSTD false
#endif
#ifdef CAIRN_WITH_SODIUM
#define HAS_SODIUM true
#else
#define HAS_SODIUM false
#endif

#define GOLDEN SOURCE_DIR "/tests/golden"

static const uint8_t key[CAIRN_KEY_SIZE] = {1, 2, 3};

static const struct encoding {
    const char *file;
    bool is_built;
    cairn_save_options options;
} encodings[] = {
    {"text.cairn", true, {.format = CAIRN_FORMAT_TEXT}},
    {"rows.cairn", true, {.format = CAIRN_FORMAT_TEXT, .chunks = CAIRN_CHUNKS_ROWS}},
    {"binary.cairn", true, {.format = CAIRN_FORMAT_BINARY}},
    {"json.cairn", HAS_JANSSON, {.format = CAIRN_FORMAT_JSON}},
    {"binary-compressed.cairn", HAS_ZSTD, {.format = CAIRN_FORMAT_BINARY, .compression = 3}},
    {"text-compressed.cairn", HAS_ZSTD, {.format = CAIRN_FORMAT_TEXT, .compression = 3}},
    {"binary-encrypted.cairn", HAS_SODIUM, {.format = CAIRN_FORMAT_BINARY, .key = key}},
    {"text-encrypted.cairn", HAS_SODIUM, {.format = CAIRN_FORMAT_TEXT, .key = key}},
};
#define ENCODING_COUNT (sizeof encodings / sizeof *encodings)

static const char *join(const char *folder, const char *name, char path[CAIRN_PATH_SIZE]) {
    CHECK(snprintf(path, CAIRN_PATH_SIZE, "%s/%s", folder, name) < CAIRN_PATH_SIZE);
    return path;
}

static void describe_slot(void *user, const char *slot, cairn_slot_details *details) {
    static const cairn_slot_field fields[] = {{"hero", "Ada"}};
    (void)user;
    (void)slot;
    details->description = "By the stairs";
    details->game_time = 90.5;
    details->thumbnail = key;
    details->thumbnail_size = 4;
    details->fields = fields;
    details->field_count = 1;
}

static int64_t fixed_time(void *user) {
    (void)user;
    return 1000000000;
}

static cairn_storage *open_storage(cairn_context *cairn, const char *folder, Cave **cave) {
    const cairn_storage_options options = {.roots = CAIRN_NAMED_ROOT("cave", Cave, *cave),
                                           .game = "caves",
                                           .game_version = "1.2",
                                           .save_path = folder,
                                           .format = CAIRN_FORMAT_BINARY,
                                           .backups = CAIRN_OFF,
                                           .describe = describe_slot,
                                           .now = fixed_time};
    cairn_storage *storage = cairn_storage_create(cairn, &options, &error);
    CHECK(storage);
    return storage;
}

static void write_files(const char *folder) {
    cairn_context *cairn = start_game(NULL);
    Cave *cave = make_cave(cairn);
    cairn_storage *storage = open_storage(cairn, folder, &cave);
    const cairn_save_options below = {.package = "below"};
    CHECK(cairn_capture(cairn, cairn_storage_packages(storage), CAIRN_ROOT(Cave, cave), &below, &error));
    CHECK(cairn_storage_save(storage, "slot", &error));
    cairn_storage_destroy(storage);
    for (size_t i = 0; i < ENCODING_COUNT; i++) {
        char path[CAIRN_PATH_SIZE];
        cairn_save_options options = encodings[i].options;
        options.game = "caves";
        if (encodings[i].is_built)
            CHECK(cairn_save_file(cairn, join(folder, encodings[i].file, path), CAIRN_ROOT(Cave, cave),
                                  &options, &error));
    }
    CHECK(cairn_free(cairn, CAIRN_ROOT(Cave, cave), &error));
    cairn_context_destroy(cairn);
}

static void read_without_the_game(const char *path, const cairn_load_options *options) {
    cairn_context *cairn = cairn_context_create(NULL);
    cairn_image *image = cairn_image_read_file(cairn, path, options, &error);
    CHECK(image && cairn_image_check(image, NULL, &error));
    CHECK(cairn_image_get_info(image).format_version == 1);
    cairn_buffer value;
    CHECK(cairn_image_get(image, "Boss.at.y", &value, NULL, &error) && !strcmp((char *)value.data, "-7"));
    cairn_buffer_free(&value);
    cairn_image_destroy(image);
    cairn_context_destroy(cairn);
}

static void read_file(const char *folder, const struct encoding *encoding) {
    char path[CAIRN_PATH_SIZE];
    const cairn_load_options options = {.game = "caves", .key = encoding->options.key, .refuse_edited = true};
    cairn_context *cairn = start_game(NULL);
    Cave *cave = NULL;
    CHECK(
        cairn_load_file(cairn, join(folder, encoding->file, path), CAIRN_ROOT(Cave, cave), &options, &error));
    check_cave(cairn, cave);
    CHECK(cairn_free(cairn, CAIRN_ROOT(Cave, cave), &error));
    cairn_context_destroy(cairn);
    read_without_the_game(path, &options);
}

static void read_slot(const char *folder) {
    cairn_context *cairn = start_game(NULL);
    Cave *cave = NULL;
    cairn_storage *storage = open_storage(cairn, folder, &cave);
    cairn_slot *slot = cairn_storage_info(storage, "slot", &error);
    CHECK(slot && slot->is_readable && !strcmp(slot->timestamp, "2001-09-09T01:46:40Z"));
    CHECK(!strcmp(slot->game_version, "1.2") && !strcmp(slot->details.description, "By the stairs"));
    CHECK(slot->details.game_time == 90.5 && !strcmp(cairn_slot_find_field(slot, "hero"), "Ada"));
    CHECK(slot->details.thumbnail_size == 4 && !memcmp(slot->details.thumbnail, key, 4));
    cairn_slot_free(slot);

    CHECK(cairn_storage_load(storage, "slot", &error));
    check_cave(cairn, cave);
    CHECK(cairn_free(cairn, CAIRN_ROOT(Cave, cave), &error));
    const cairn_load_options below = {.package = "below"};
    CHECK(cairn_restore(cairn, cairn_storage_packages(storage), CAIRN_ROOT(Cave, cave), &below, &error));
    check_cave(cairn, cave);
    CHECK(cairn_free(cairn, CAIRN_ROOT(Cave, cave), &error));
    cairn_storage_destroy(storage);
    cairn_context_destroy(cairn);
}

static void read_files(const char *folder) {
    for (size_t i = 0; i < ENCODING_COUNT; i++)
        if (encodings[i].is_built)
            read_file(folder, &encodings[i]);
    read_slot(folder);
}

static void read_release(void *count, const char *name) {
    char path[CAIRN_PATH_SIZE];
    printf("Reading the files of %s\n", name);
    read_files(join(GOLDEN, name, path));
    ++*(int *)count;
}

int main(int count, char **arguments) {
    if (count == 2) {
        write_files(arguments[1]);
        return 0;
    }
    char folder[CAIRN_PATH_SIZE];
    (void)snprintf(folder, sizeof folder, "%s.saves", arguments[0]);
    write_files(folder);
    read_files(folder);
    int releases = 0;
    CHECK(cairn_system_files()->list(NULL, GOLDEN, read_release, &releases) == 0 && releases > 0);
    return 0;
}
