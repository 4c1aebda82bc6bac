/* The calls that page/library.ts makes. Each passes its arguments to <cairn/document.h>, and what comes back
 * to the page as records. A failure is a record in the list "errors". */
#include <cairn/document.h>
#include <emscripten.h>
#include <stdlib.h>
#include <string.h>

#include "records.h"

/* A file does not record its level. This is zstd's own default. */
#define COMPRESSION_LEVEL 3

typedef struct open_save {
    cairn_image *image;
    cairn_listing *listing;
} open_save;

static cairn_error error;

static void put_problem(const char *list, const cairn_error *problem) {
    begin_record(list);
    put_text("message", problem->message);
    put_text("reason", problem->reason);
    put_flag("needsKey", problem->code == CAIRN_ERROR_KEY);
}

static void put_warning(void *user, const cairn_error *warning) {
    (void)user;
    put_problem("warnings", warning);
}

static bool succeeded(bool done) {
    if (!done)
        put_problem("errors", &error);
    return done;
}

/* NULL, with a failure, if memory ran out. */
static cairn_context *context(void) {
    static cairn_context *shared;
    if (!shared)
        shared = cairn_context_create(&(cairn_context_options){.warn = put_warning});
    if (!shared)
        (void)cairn_refuse(&error, "out of memory");
    return shared;
}

static void put_buffer(cairn_buffer *buffer) {
    begin_record("buffers");
    put_bytes("bytes", buffer->data, buffer->size);
    cairn_buffer_free(buffer);
}

static void put_finding(void *user, const cairn_finding *finding) {
    (void)user;
    begin_record("findings");
    put_number("kind", finding->kind);
    put_text("path", finding->path);
    put_text("message", finding->message);
    put_text("before", finding->before);
    put_text("after", finding->after);
}

static void put_info(const open_save *save) {
    const cairn_image_info info = cairn_image_get_info(save->image);
    begin_record("saves");
    put_number("address", (double)(uintptr_t)save);
    put_text("encoding", info.format == CAIRN_FORMAT_BINARY ? "binary"
                         : info.format == CAIRN_FORMAT_JSON ? "JSON"
                                                            : "text");
    put_text("game", info.game);
    put_text("gameVersion", info.game_version);
    put_number("revision", info.revision);
    put_flag("compressed", info.compressed);
    put_flag("encrypted", info.encrypted);
    for (size_t i = 0; cairn_image_package(save->image, i); i++) {
        begin_record("packages");
        put_text("name", cairn_image_package(save->image, i));
    }
}

EMSCRIPTEN_KEEPALIVE void viewer_close(open_save *save) {
    if (!save)
        return;
    cairn_listing_destroy(save->listing);
    cairn_image_destroy(save->image);
    free(save);
}

EMSCRIPTEN_KEEPALIVE void viewer_open(const uint8_t *bytes, size_t size, const uint8_t *key) {
    open_save *save = calloc(1, sizeof *save);
    if (!save)
        (void)cairn_refuse(&error, "out of memory");
    else if (context())
        save->image =
            cairn_image_read_memory(context(), bytes, size, &(cairn_load_options){.key = key}, &error);
    if (save && save->image)
        save->listing = cairn_listing_create(save->image, &error);
    if (succeeded(save && save->listing))
        put_info(save);
    else
        viewer_close(save);
}

EMSCRIPTEN_KEEPALIVE void viewer_check(const open_save *save) {
    succeeded(cairn_image_check(save->image, &(cairn_document_options){.report = put_finding}, &error));
}

static void put_usage(void *user, const cairn_usage *usage) {
    (void)user;
    begin_record("usages");
    put_number("kind", usage->kind);
    put_text("package", usage->package);
    put_text("name", usage->name);
    put_number("count", (double)usage->count);
    put_number("bytes", (double)usage->bytes);
}

EMSCRIPTEN_KEEPALIVE void viewer_usage(const open_save *save) {
    succeeded(cairn_image_usage(save->image, put_usage, NULL, &error));
}

static void put_node(void *with_bytes, const cairn_node *node) {
    begin_record("nodes");
    put_number("kind", node->kind);
    put_number("role", node->role);
    put_number("state", node->state);
    put_text("path", node->path);
    put_text("package", node->package);
    put_text("name", node->name);
    put_number("index", (double)node->index);
    put_text("type", node->type);
    put_text("value", node->value);
    put_text("baseline", node->baseline);
    put_text("archetype", node->archetype);
    put_text("target", node->target);
    put_text("preview", node->preview);
    put_number("partCount", (double)node->part_count);
    put_number("width", node->width);
    put_number("height", node->height);
    put_texts("choices", node->choices, node->choice_count);
    put_bytes("bytes", *(const bool *)with_bytes ? node->bytes : NULL, node->size);
}

/* It goes on from `bookmark`, which an earlier call gave, or else starts at the node `first`. */
EMSCRIPTEN_KEEPALIVE void viewer_query(const open_save *save, cairn_query_kind kind, const char *subject,
                                       const void *bookmark, double first, uint32_t most, uint32_t effort,
                                       bool with_bytes) {
    const cairn_query query = {kind, subject, put_node, &with_bytes, .most = most, .effort = effort};
    cairn_cursor cursor = {.index = (uint64_t)first};
    if (bookmark)
        memcpy(&cursor, bookmark, sizeof cursor);
    if (!succeeded(cairn_listing_query(save->listing, &query, &cursor, &error)))
        return;
    begin_record("cursors");
    put_number("total", (double)cursor.total);
    put_number("progress", cursor.progress);
    put_flag("finished", cursor.finished);
    put_bytes("bookmark", &cursor, sizeof cursor);
}

EMSCRIPTEN_KEEPALIVE void viewer_get(const open_save *save, const char *path) {
    cairn_buffer value;
    if (succeeded(cairn_image_get(save->image, path, &value, NULL, &error)))
        put_buffer(&value);
}

EMSCRIPTEN_KEEPALIVE void viewer_draw(const open_save *save, const char *path) {
    cairn_picture picture;
    if (succeeded(cairn_image_draw(save->image, path, &picture, NULL, &error)))
        put_buffer(&picture.pixels);
}

EMSCRIPTEN_KEEPALIVE void viewer_diff(const open_save *before, const open_save *after, bool by_place) {
    const cairn_document_options options = {.report = put_finding, .by_place = by_place};
    succeeded(cairn_image_diff(before->image, after->image, &options, &error) != CAIRN_INCOMPARABLE);
}

EMSCRIPTEN_KEEPALIVE void viewer_edit(const uint8_t *bytes, size_t size, const uint8_t *key, const char *path,
                                      const char *value) {
    cairn_buffer edited;
    if (succeeded(context() && cairn_edit_memory(context(), bytes, size, path, value, &edited,
                                                 &(cairn_load_options){.key = key}, &error)))
        put_buffer(&edited);
}

static bool write_as_read(const cairn_image *image, const uint8_t *key, cairn_buffer *written) {
    const cairn_image_info info = cairn_image_get_info(image);
    const cairn_save_options options = {.format = info.format,
                                        .chunks = info.chunks,
                                        .compression = info.compressed ? COMPRESSION_LEVEL : 0,
                                        .key = info.encrypted ? key : NULL};
    return cairn_image_write_memory(image, written, &options, &error);
}

EMSCRIPTEN_KEEPALIVE void viewer_salvage(const uint8_t *bytes, size_t size, const uint8_t *key) {
    cairn_image *image = context()
                             ? cairn_image_salvage(context(), bytes, size, &(cairn_load_options){.key = key},
                                                   &(cairn_document_options){.report = put_finding}, &error)
                             : NULL;
    cairn_buffer salvaged;
    if (succeeded(image && write_as_read(image, key, &salvaged)))
        put_buffer(&salvaged);
    cairn_image_destroy(image);
}
