/* `fuzz_seeds FOLDER` writes the inputs that each target starts from into FOLDER/TARGET. */
#include <cairn/inspect.h>

#include "support/check.h"
#include "targets.h"

static const char *const edits[][2] = {
    {"Boss.hp", "7"},
    {"cave.monsters[2].name", "\"ogre\""},
    {"cave.tiles[3,4].light", "9"},
    {"cave.tiles", "null"},
    {"cave.exits", "[{x=1}, {y=2}, {}]"},
    {"Boss.resist[Fire]", "-1"},
    {"Boss.status", "BLIND|0x100"},
    {"Boss.ally", "Boss"},
    {"cave.notes[\"two words\"][2]", "b\"bytes\""},
};
#define EDIT_COUNT (sizeof edits / sizeof *edits)

static const char *const hand_written[][2] = {
    {"text", "root cave=Home\nobject Home type=Cave\n  title=\"x\" # a comment\n  monsters=[Orc, null,]\n"
             "  exits=[{x=1}]\nend\nobject Orc type=Monster from=monsters:Troll\n  health=3\n  at.x=4\n"
             "  resist[Ice]=2\n  goal=Home.exits[0]\n  mana=1\nend\n"},
    {"json",
     "{\"version\": 1, \"modules\": {\"cave\": {\"title\": \"x\", \"exits\": [{\"x\": 1}], \"notes\": "
     "{\"a\": [1, 2.5, null]}, \"monsters\": [{\"health\": 3, \"attack\": \"Frost\", \"breed\": "
     "\"kobold\", \"resist\": {\"Acid\": 1}}], \"kills\": {\"rat\": 2}, \"other\": true}}}"},
    {"json", "{\"a\": [1, 2.5, null, true, \"\\u00e9\"], \"b\": {\"c\": {}}}"},
};

static const char *folder;

static FILE *create_seed(const char *target) {
    static int count;
    char path[CAIRN_PATH_SIZE];
    (void)snprintf(path, sizeof path, "%s/%s", folder, target);
    (void)cairn_system_files()->make_directory(NULL, path);
    (void)snprintf(path, sizeof path, "%s/%s/%03d", folder, target, count++);
    FILE *file = fopen(path, "wb");
    CHECK(file);
    return file;
}

static void put(FILE *file, const void *bytes, size_t size) {
    CHECK(fwrite(bytes, 1, size, file) == size);
}

static void write_seed(const char *target, const void *bytes, size_t size) {
    FILE *file = create_seed(target);
    put(file, bytes, size);
    CHECK(fclose(file) == 0);
}

static void write_document_seed(size_t edit, const cairn_buffer *files, size_t count) {
    FILE *file = create_seed("document");
    CHECK(fprintf(file, "%s\n%s\n", edits[edit][0], edits[edit][1]) > 0);
    for (size_t i = 0; i < count; i++) {
        put(file, FILE_SEPARATOR, i ? strlen(FILE_SEPARATOR) : 0);
        put(file, files[i].data, files[i].size);
    }
    CHECK(fclose(file) == 0);
}

/* A file, and two later versions of it to merge. */
static void write_merge_seed(cairn_context *cairn, cairn_buffer base, size_t edit) {
    cairn_buffer files[3] = {base};
    for (size_t i = 1; i < 3; i++) {
        const char *const *change = edits[(edit + i) % EDIT_COUNT];
        CHECK(cairn_edit_memory(cairn, base.data, base.size, change[0], change[1], &files[i], NULL, &error));
    }
    write_document_seed(edit, files, 3);
    cairn_buffer_free(&files[1]);
    cairn_buffer_free(&files[2]);
}

static void write_saves(const subject *game, const char *target, cairn_save_options options) {
    for (size_t i = 0; i < sizeof game->each_root / sizeof *game->each_root; i++) {
        cairn_buffer saved;
        if (!cairn_save_memory(game->cairn, &saved, game->each_root[i], &options, &error)) {
            CHECK(error.code == CAIRN_ERROR_UNSUPPORTED);
            return;
        }
        write_seed(target, saved.data, saved.size);
        for (size_t edit = 0; edit < (i == 0 ? EDIT_COUNT : 1); edit++)
            write_document_seed(edit, &saved, 1);
        for (size_t edit = 0; i == 0 && edit < EDIT_COUNT; edit += 3)
            write_merge_seed(game->cairn, saved, edit);
        cairn_buffer_free(&saved);
    }
}

/* Names of each length give each file every size that picks a way to load it. */
static void write_content(cairn_format format) {
    static const char game[] = "realm of imps";
    for (size_t i = 0; i < 8; i++) {
        cairn_buffer saved;
        if (!save_content_seed(i < 4, &(cairn_save_options){.format = format, .game = game + i}, &saved))
            return;
        write_seed("content", saved.data, saved.size);
        if (i == 0)
            write_document_seed(0, (cairn_buffer[]){saved, saved, saved}, 3);
        cairn_buffer_free(&saved);
    }
}

/* Each value that `dump` shows gives a path and a value for the other commands. */
static void write_commands(const subject *game) {
    static const char others[] = "help\ntypes\ndescribe EveryShape\nobjects Monster\naudit Cave\nroundtrip\n"
                                 "changed\nget monsters:Troll.armor";
    write_seed("command", others, strlen(others));
    cairn_buffer dump;
    CHECK(cairn_command(game->cairn, game->roots, "dump", &dump, &error));
    for (char *path = strtok((char *)dump.data, "\n"); path; path = strtok(NULL, "\n")) {
        char *equals = strchr(path, '=');
        if (!equals)
            continue;
        *equals = 0;
        FILE *file = create_seed("command");
        CHECK(fprintf(file, "get %s\nrefs %s\nset %s %.80s\nreset %s\ndump %.*s", path, path, path,
                      equals + 1, path, (int)strcspn(path, "."), path) > 0);
        CHECK(fclose(file) == 0);
    }
    cairn_buffer_free(&dump);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    folder = arguments[1];
    subject game;
    start_subject(&game, NULL);
    fill_subject(&game);
    write_saves(&game, "text", (cairn_save_options){.game = "caves"});
    write_saves(&game, "text", (cairn_save_options){.chunks = CAIRN_CHUNKS_ROWS});
    write_saves(&game, "binary", (cairn_save_options){.format = CAIRN_FORMAT_BINARY, .game = "caves"});
    write_saves(&game, "binary", (cairn_save_options){.format = CAIRN_FORMAT_BINARY, .compression = 1});
    write_saves(&game, "json", (cairn_save_options){.format = CAIRN_FORMAT_JSON});
    write_commands(&game);
    every_shape_deepen(game.shapes);
    write_saves(&game, "text", (cairn_save_options){0});
    write_saves(&game, "binary", (cairn_save_options){.format = CAIRN_FORMAT_BINARY});
    write_saves(&game, "json", (cairn_save_options){.format = CAIRN_FORMAT_JSON});
    end_subject(&game);
    write_content(CAIRN_FORMAT_TEXT);
    write_content(CAIRN_FORMAT_BINARY);
    write_content(CAIRN_FORMAT_JSON);

    for (size_t i = 0; i < sizeof hand_written / sizeof *hand_written; i++)
        write_seed(hand_written[i][0], hand_written[i][1], strlen(hand_written[i][1]));

    cairn_buffer features = {0};
    features.data = read_whole_file(SOURCE_DIR "/tests/text/every_feature.cairn", &features.size);
    write_seed("text", features.data, features.size);
    write_document_seed(0, &features, 1);
    write_document_seed(0, (cairn_buffer[]){features, features, features}, 3);
    free(features.data);
    return 0;
}
