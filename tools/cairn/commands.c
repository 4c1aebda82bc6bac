#include <cairn/json.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "git.h"
#include "png.h"
#include "terminal.h"

/* A file does not record its level. This is zstd's own default. */
#define COMPRESSION_LEVEL 3

static status status_of(bool done) {
    return done ? STATUS_OK : STATUS_FAILED;
}

static void report_finding(void *user, const cairn_finding *finding) {
    session *tool = user;
    tool->found[finding->kind]++;
    print_finding(tool->reports_to_errors ? stderr : stdout, finding);
}

static cairn_document_options options_of(session *tool) {
    const arguments *given = &tool->arguments;
    return (cairn_document_options){
        .package = given->values[FLAG_PACKAGE],
        .prefer = given->values[FLAG_PREFER]
                      ? (cairn_preference)(CAIRN_PREFER_OURS + given->numbers[FLAG_PREFER])
                      : CAIRN_PREFER_NEITHER,
        .report = report_finding,
        .progress = show_progress,
        .user = tool};
}

/* How to write a file like the one that an image came from. */
static cairn_save_options options_like(const session *tool, const cairn_image *image) {
    const cairn_image_info info = cairn_image_get_info(image);
    return (cairn_save_options){.format = info.format,
                                .chunks = info.chunks,
                                .compression = info.compressed ? COMPRESSION_LEVEL : 0,
                                .key = info.encrypted ? tool->key : NULL};
}

typedef status (*image_action)(session *tool, cairn_image *const *images,
                               const cairn_document_options *options);

/* Runs `action` on the files that the first `count` operands name. */
static status with_images(session *tool, size_t count, image_action action) {
    cairn_image *images[3] = {NULL, NULL, NULL};
    const cairn_document_options options = options_of(tool);
    size_t read = 0;
    while (read < count && (images[read] = read_version(tool, tool->arguments.operands[read])))
        read++;
    if (count > 1)
        tool->reading = NULL;
    const status result = read == count ? action(tool, images, &options) : STATUS_FAILED;
    for (size_t i = 0; i < count; i++)
        cairn_image_destroy(images[i]);
    return result;
}

/* Writes and frees what a call made, or else says why that call failed. */
static status deliver(const session *tool, bool made, cairn_buffer *bytes, const char *path) {
    const bool done = made ? write_content(path, bytes->data, bytes->size) : report_error(tool);
    cairn_buffer_free(bytes);
    return status_of(done);
}

static status show_info(session *tool, cairn_image *const *images, const cairn_document_options *options) {
    cairn_buffer text;
    return deliver(tool, cairn_image_summary(images[0], &text, options, &tool->error), &text, "-");
}

static status check(session *tool, cairn_image *const *images, const cairn_document_options *options) {
    const char *path = tool->arguments.operands[0];
    if (tool->has_key && !cairn_image_get_info(images[0]).encrypted) {
        complain("%s: a key was given, but the file is not encrypted", path);
        return STATUS_FAILED;
    }
    if (!cairn_image_check(images[0], options, &tool->error))
        return status_of(report_error(tool));
    erase_progress();
    put_safely(stdout, path, strlen(path));
    puts(": ok");
    return STATUS_OK;
}

static bool keep_only_package(session *tool, cairn_image *image, const cairn_document_options *options) {
    if (!options->package)
        return true;
    /* The check's message suggests the nearest name. */
    if (!cairn_image_has(image, options->package) && !cairn_image_check(image, options, &tool->error))
        return report_error(tool);
    size_t kept = 0;
    for (const char *name; (name = cairn_image_package(image, kept)) != NULL;)
        kept += strcmp(name, options->package) == 0 || !cairn_image_remove(image, name);
    return true;
}

static status cat(session *tool, cairn_image *const *images, const cairn_document_options *options) {
    return status_of(keep_only_package(tool, images[0], options) &&
                     write_image(tool, images[0], "-", (cairn_save_options){.chunks = CAIRN_CHUNKS_ROWS}));
}

static status convert(session *tool, cairn_image *const *images, const cairn_document_options *options) {
    const arguments *given = &tool->arguments;
    cairn_buffer plain;
    if (!keep_only_package(tool, images[0], options))
        return STATUS_FAILED;
    if (given->values[FLAG_PLAIN])
        return deliver(tool, cairn_image_write_plain_json(images[0], &plain, &tool->error), &plain,
                       given->operands[1]);
    const cairn_save_options writing = {.format = (cairn_format)given->numbers[FLAG_TO],
                                        .chunks = given->values[FLAG_CHUNKS]
                                                      ? (cairn_chunks)given->numbers[FLAG_CHUNKS]
                                                      : cairn_image_get_info(images[0]).chunks,
                                        .compression = given->numbers[FLAG_COMPRESS],
                                        .key = given->values[FLAG_ENCRYPT] ? tool->key : NULL};
    return status_of(write_image(tool, images[0], given->operands[1], writing));
}

static status run_convert(session *tool) {
    const arguments *given = &tool->arguments;
    if (given->values[FLAG_PLAIN] && (given->numbers[FLAG_TO] != CAIRN_FORMAT_JSON ||
                                      given->values[FLAG_COMPRESS] || given->values[FLAG_ENCRYPT]))
        return usage_error(given->command,
                           "--plain goes with --to json, and with neither --compress nor --encrypt", "");
    if (given->values[FLAG_ENCRYPT] && !tool->has_key)
        return usage_error(given->command, "--encrypt needs --key-file", "");
    return with_images(tool, 1, convert);
}

static status get(session *tool, cairn_image *const *images, const cairn_document_options *options) {
    cairn_buffer value;
    const bool found = cairn_image_get(images[0], tool->arguments.operands[1], &value, options, &tool->error);
    const status result = deliver(tool, found, &value, "-");
    if (found)
        putchar('\n');
    return result;
}

static status run_set(session *tool) {
    const char *const *operands = tool->arguments.operands;
    cairn_load_options options = {.package = tool->arguments.values[FLAG_PACKAGE], .types = tool->types};
    content input = {NULL, 0};
    cairn_buffer edited = {0};
    char *file = NULL;
    if (is_standard(operands[0]) ? !read_content(tool, "-", &input) : !(file = resolve_path(operands[0])))
        return STATUS_FAILED;
    tool->reading = operands[0];
    const int mode = file ? mode_of(file) : -1;
    bool done;
    do
        done = file ? cairn_edit_file(tool->context, file, operands[1], operands[2], &options, &tool->error)
                    : cairn_edit_memory(tool->context, input.data, input.size, operands[1], operands[2],
                                        &edited, &options, &tool->error);
    while (!done && should_try_key(tool, &options));
    if (done)
        restore_mode(file, mode);
    const status result = done && file ? STATUS_OK : deliver(tool, done, &edited, "-");
    free(file);
    free(input.data);
    return result;
}

static status diff(session *tool, cairn_image *const *images, const cairn_document_options *options) {
    cairn_document_options asked = *options;
    asked.by_place = tool->arguments.values[FLAG_BY_PLACE] != NULL;
    asked.first_only = tool->arguments.values[FLAG_FIRST] != NULL;
    const cairn_comparison result = cairn_image_diff(images[0], images[1], &asked, &tool->error);
    if (result == CAIRN_INCOMPARABLE)
        report_error(tool);
    return status_of(result == CAIRN_EQUAL);
}

static status merge(session *tool, cairn_image *const *images, const cairn_document_options *options) {
    const char *output = tool->arguments.values[FLAG_OUTPUT];
    tool->reports_to_errors = true;
    cairn_image *merged = cairn_image_merge(images[0], images[1], images[2], options, &tool->error);
    cairn_buffer plain;
    bool done = merged || report_error(tool);
    if (done && tool->arguments.values[FLAG_PLAIN])
        done = deliver(tool, cairn_image_write_plain_json(merged, &plain, &tool->error), &plain, output) ==
               STATUS_OK;
    else if (done)
        done = write_image(tool, merged, output, options_like(tool, merged));
    if (!merged && tool->found[CAIRN_FINDING_CONFLICT] && !options->prefer)
        complain("nothing was written; make the sides agree with \"cairn set\", or pass --prefer");
    cairn_image_destroy(merged);
    return status_of(done);
}

static status compat(session *tool, cairn_image *const *images, const cairn_document_options *options) {
    return status_of(cairn_image_compatible(images[0], images[1], options, &tool->error) ||
                     report_error(tool));
}

static status run_salvage(session *tool) {
    const char *const *operands = tool->arguments.operands;
    const cairn_document_options options = options_of(tool);
    cairn_load_options reading = {0};
    cairn_image *image;
    content input;
    if (!read_content(tool, operands[0], &input))
        return STATUS_FAILED;
    tool->reports_to_errors = is_standard(operands[1]);
    do
        image = cairn_image_salvage(tool->context, input.data, input.size, &reading, &options, &tool->error);
    while (!image && should_try_key(tool, &reading));
    free(input.data);
    const bool done =
        image ? write_image(tool, image, operands[1], options_like(tool, image)) : report_error(tool);
    const size_t losses = tool->found[CAIRN_FINDING_LOST];
    if (done)
        (void)fprintf(tool->reports_to_errors ? stderr : stdout, "salvaged, with %lu loss%s\n",
                      (unsigned long)losses, losses == 1 ? "" : "es");
    cairn_image_destroy(image);
    return status_of(done);
}

static status graph(session *tool, cairn_image *const *images, const cairn_document_options *options) {
    const char *output = tool->arguments.values[FLAG_OUTPUT];
    cairn_buffer text;
    return deliver(tool, cairn_image_graph(images[0], &text, options, &tool->error), &text,
                   output ? output : "-");
}

static status draw(session *tool, cairn_image *const *images, const cairn_document_options *options) {
    const arguments *given = &tool->arguments;
    cairn_picture picture;
    const bool done = (cairn_image_draw(images[0], given->operands[1], &picture, options, &tool->error) ||
                       report_error(tool)) &&
                      write_png(given->values[FLAG_OUTPUT], &picture,
                                given->values[FLAG_SCALE] ? (uint32_t)given->numbers[FLAG_SCALE] : 1);
    cairn_buffer_free(&picture.pixels);
    return status_of(done);
}

#define RUN_WITH_IMAGES(action, count) \
    static status run_##action(session *tool) { \
        return with_images(tool, count, action); \
    }

RUN_WITH_IMAGES(show_info, 1)
RUN_WITH_IMAGES(check, 1)
RUN_WITH_IMAGES(cat, 1)
RUN_WITH_IMAGES(get, 1)
RUN_WITH_IMAGES(diff, 2)
RUN_WITH_IMAGES(merge, 3)
RUN_WITH_IMAGES(compat, 2)
RUN_WITH_IMAGES(graph, 1)
RUN_WITH_IMAGES(draw, 1)

static status run_cat_for_anyone(session *tool) {
    return tool->arguments.values[FLAG_GIT] ? show_for_git(tool, run_cat) : run_cat(tool);
}

static status run_merge_for_anyone(session *tool) {
    return tool->arguments.values[FLAG_GIT] ? merge_for_git(tool, run_merge) : run_merge(tool);
}

#define USUAL (WITH(FLAG_PACKAGE) | WITH(FLAG_KEY_FILE) | WITH(FLAG_TYPES))

const command commands[] = {
    {"info", "FILE", "Show the metadata, the packages, and which types and properties take the bytes.",
     "Sizes are those of the binary encoding, before compression.", USUAL, 0, run_show_info},
    {"check", "FILE", "Check every checksum, record and reference.",
     "With --key-file, a file that is not encrypted fails.", USUAL | WITH(FLAG_STRICT), 0, run_check},
    {"cat", "FILE", "Print the file as text, with tile chunks as rows.",
     "With --git, plain text is printed as it is, and a file that cannot be read as one line.",
     USUAL | WITH(FLAG_GIT), 0, run_cat_for_anyone},
    {"convert", "IN OUT", "Write the file in another encoding, losing nothing.",
     "The output is neither compressed nor encrypted unless you ask.",
     USUAL | WITH(FLAG_TO) | WITH(FLAG_CHUNKS) | WITH(FLAG_COMPRESS) | WITH(FLAG_ENCRYPT) | WITH(FLAG_PLAIN),
     WITH(FLAG_TO), run_convert},
    {"get", "FILE PATH", "Print one value, with the file's defaults applied.",
     "A path is like player.items[2].name, Level_1.tiles[3,4] or data[\"two words\"].", USUAL, 0, run_get},
    {"set", "FILE PATH VALUE", "Change one value in place.",
     "The value is spelled as in a text save; a string may go without quotes. The file keeps\n"
     "its encoding, compression, encryption, comments and layout.",
     USUAL, 0, run_set},
    {"diff", "A B", "List the values that differ, by object and property.",
     "Slot metadata is ignored. The exit status is 1 if there is a difference.",
     USUAL | WITH(FLAG_BY_PLACE) | WITH(FLAG_FIRST), 0, run_diff},
    {"merge", "BASE OURS THEIRS", "Combine the changes that two sides made to one base.",
     "Conflicts are listed by path, and then nothing is written unless --prefer is given.\n"
     "To have git run it, see git-setup.",
     USUAL | WITH(FLAG_OUTPUT) | WITH(FLAG_PREFER) | WITH(FLAG_PLAIN) | WITH(FLAG_GIT), WITH(FLAG_OUTPUT),
     run_merge_for_anyone},
    {"git-setup", "", "Have git diff and merge the saves in this repository with cairn.",
     "It adds a line to .gitattributes and drivers to .git/config, so run it in every clone.\n"
     "The drivers are given the --key-file and the --types that it is given.",
     WITH(FLAG_PATTERN) | WITH(FLAG_KEY_FILE) | WITH(FLAG_TYPES), 0, run_git_setup},
    {"compat", "OLD NEW", "List the changes between two files' types, and fail if any would lose data.",
     "OLD and NEW are saves of two builds of a game.", USUAL, 0, run_compat},
    {"salvage", "IN OUT", "Keep what is intact in a damaged file, and list what is lost.",
     "The exit status is 0 if OUT was written, even with losses.", WITH(FLAG_KEY_FILE), 0, run_salvage},
    {"graph", "FILE", "Print the objects and their references for Graphviz.",
     "For example: cairn graph save.cairn | dot -Tsvg > save.svg", USUAL | WITH(FLAG_OUTPUT), 0, run_graph},
    {"image", "FILE PATH", "Draw a tile chunk as a PNG.",
     "The path may go on to one property of the cells: level.tiles.light",
     USUAL | WITH(FLAG_OUTPUT) | WITH(FLAG_SCALE), WITH(FLAG_OUTPUT), run_draw},
    {NULL, NULL, NULL, NULL, 0, 0, NULL},
};
