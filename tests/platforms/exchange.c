/* Passes one game state between platforms.
 *
 *     exchange write FOLDER    saves it there in each encoding that needs no optional library
 *     exchange read FILE...    fails unless each file holds it
 *     exchange digest FILE...  prints its digest, and then that of what each file loads as
 *     exchange                 writes and reads in the current folder
 */
#include <inttypes.h>

#include "fuzz/subject.h"
#include "support/check.h"

static const struct {
    const char *file;
    cairn_save_options options;
} encodings[] = {
    {"binary.cairn", {.format = CAIRN_FORMAT_BINARY}},
    {"text.cairn", {.format = CAIRN_FORMAT_TEXT}},
    {"rows.cairn", {.format = CAIRN_FORMAT_TEXT, .chunks = CAIRN_CHUNKS_ROWS}},
};
#define ENCODING_COUNT (sizeof encodings / sizeof *encodings)

static void write_files(const subject *game, const char *folder) {
    for (size_t i = 0; i < ENCODING_COUNT; i++) {
        char path[CAIRN_PATH_SIZE];
        (void)snprintf(path, sizeof path, "%s/%s", folder, encodings[i].file);
        CHECK(cairn_save_file(game->cairn, path, game->roots, &encodings[i].options, &error));
    }
}

static void read_file(const subject *expected, const char *path) {
    subject game;
    start_subject(&game, NULL);
    /* Before the load, since the two share their global roots. */
    cairn_buffer ours, theirs;
    CHECK(cairn_save_memory(expected->cairn, &ours, expected->roots, &encodings[0].options, &error));
    CHECK(
        cairn_load_file(game.cairn, path, game.roots, &(cairn_load_options){.refuse_edited = true}, &error));
    check_cave(game.cairn, game.cave);
    CHECK(cairn_save_memory(game.cairn, &theirs, game.roots, &encodings[0].options, &error));
    check(ours.size == theirs.size && memcmp(ours.data, theirs.data, ours.size) == 0,
          "it saves as the original does", path, 0);
    cairn_buffer_free(&ours);
    cairn_buffer_free(&theirs);
    end_subject(&game);
}

static void print_digest(const subject *game) {
    uint64_t digest;
    CHECK(cairn_digest(game->cairn, game->roots, &digest, &error));
    printf("%016" PRIx64 "\n", digest);
}

static void print_digest_of_file(const char *path) {
    subject game;
    start_subject(&game, NULL);
    CHECK(cairn_load_file(game.cairn, path, game.roots, NULL, &error));
    print_digest(&game);
    end_subject(&game);
}

int main(int count, char **arguments) {
    subject game;
    start_subject(&game, NULL);
    fill_subject(&game);
    if (count == 1) {
        write_files(&game, ".");
        for (size_t i = 0; i < ENCODING_COUNT; i++)
            read_file(&game, encodings[i].file);
    } else if (count == 3 && strcmp(arguments[1], "write") == 0) {
        write_files(&game, arguments[2]);
    } else if (strcmp(arguments[1], "digest") == 0) {
        print_digest(&game);
        for (int i = 2; i < count; i++)
            print_digest_of_file(arguments[i]);
    } else {
        CHECK(count > 2 && strcmp(arguments[1], "read") == 0);
        for (int i = 2; i < count; i++)
            read_file(&game, arguments[i]);
    }
    end_subject(&game);
    return 0;
}
