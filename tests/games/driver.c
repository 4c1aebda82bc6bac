/* `save PREFIX` plays, saves in each encoding, plays on, and notes the digests. `resume PREFIX ENCODING`, in
 * a new process, must get the same ones from the file. */
#include <stdio.h>
#include <string.h>

#include "games/game.h"

enum {
    TURNS = 400
};

static const struct {
    const char *name;
    cairn_format format;
    cairn_chunks chunks;
} encodings[] = {
    {"binary", CAIRN_FORMAT_BINARY, CAIRN_CHUNKS_RAW},
    {"text", CAIRN_FORMAT_TEXT, CAIRN_CHUNKS_RAW},
    {"rows", CAIRN_FORMAT_TEXT, CAIRN_CHUNKS_ROWS},
#ifdef CAIRN_WITH_JANSSON
    {"json", CAIRN_FORMAT_JSON, CAIRN_CHUNKS_RAW},
#endif
};

typedef struct digests {
    uint64_t at_save;
    uint64_t at_end;
} digests;

static const char *path_of(const char *prefix, const char *suffix) {
    static char path[4096];
    (void)snprintf(path, sizeof path, "%s.%s", prefix, suffix);
    return path;
}

static digests play_on(void) {
    digests found = {the_game.digest(), 0};
    the_game.play(TURNS);
    found.at_end = the_game.digest();
    return found;
}

static bool audit(cairn_context *context, cairn_error *error) {
    const cairn_root group = the_game.roots();
    for (size_t i = 0; i < group.count; i++)
        if (!cairn_audit(context, ((const cairn_root *)group.address)[i].type, NULL, NULL, error))
            return false;
    return true;
}

static bool save(cairn_context *context, const char *prefix, cairn_error *error) {
    the_game.start();
    the_game.play(TURNS);
    for (size_t i = 0; i < sizeof encodings / sizeof *encodings; i++) {
        const cairn_save_options options = {.format = encodings[i].format, .chunks = encodings[i].chunks};
        if (!cairn_save_file(context, path_of(prefix, encodings[i].name), the_game.roots(), &options, error))
            return false;
    }
    const digests found = play_on();
    FILE *file = fopen(path_of(prefix, "digests"), "wb");
    const bool written = file && fwrite(&found, sizeof found, 1, file) == 1;
    if (!file || fclose(file) != 0 || !written)
        return cairn_refuse(error, "cannot write the digests");
    return found.at_save != found.at_end ? audit(context, error)
                                         : cairn_refuse(error, "the game stood still");
}

static void dispose(void *user) {
    (void)user;
    the_game.free_state();
}

/* The second load goes over a game in progress, which frees its old state itself. */
static bool resume(cairn_context *context, const char *prefix, const char *encoding, cairn_error *error) {
    digests expected;
    FILE *file = fopen(path_of(prefix, "digests"), "rb");
    const bool known = file && fread(&expected, sizeof expected, 1, file) == 1;
    if (!file || fclose(file) != 0 || !known)
        return cairn_refuse(error, "cannot read the digests");
    for (int load = 1; load <= 2; load++) {
        const cairn_load_options options = {.dispose = load == 2 ? dispose : NULL};
        if (!cairn_load_file(context, path_of(prefix, encoding), the_game.roots(), &options, error))
            return false;
        const digests found = play_on();
        if (found.at_save != expected.at_save)
            return cairn_refuse(error, "load %d gave another state than was saved", load);
        if (found.at_end != expected.at_end)
            return cairn_refuse(error, "after load %d the game took another course", load);
    }
    return true;
}

int main(int argc, char **argv) {
    const bool saves = argc == 3 && strcmp(argv[1], "save") == 0;
    if (!saves && (argc != 4 || strcmp(argv[1], "resume") != 0)) {
        (void)fprintf(stderr, "usage: %s save PREFIX | resume PREFIX ENCODING\n", argv[0]);
        return 2;
    }
    cairn_context *context = cairn_context_create(NULL);
    cairn_error error = {0};
    const bool passed =
        context && (saves ? save(context, argv[2], &error) : resume(context, argv[2], argv[3], &error));
    if (passed)
        the_game.free_state();
    else
        (void)fprintf(stderr, "%s\n", error.message);
    cairn_context_destroy(context);
    return passed ? 0 : 1;
}
