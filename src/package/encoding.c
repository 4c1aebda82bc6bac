#include "package/encoding.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "package/image/container.h"

static bool read_any(cairn_image *image, crn_input *input, cairn_error *error) {
    if (crn_is_container(input->bytes))
        return crn_container_read(image, input, error);
    return crn_fail(error, CAIRN_ERROR_DAMAGED, "this is not a Cairn file");
}

static bool write_any(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                      cairn_error *error) {
    if (options->format == CAIRN_FORMAT_BINARY && !options->compression && !options->key)
        return crn_container_write(image, output, options, error);
    return crn_fail(error, CAIRN_ERROR_UNSUPPORTED, "this build has no such encoding");
}

bool crn_image_decode(cairn_image *image, crn_input *input, cairn_error *error) {
    const char *game = input->options->game;
    if (input->bytes.size > image->host.limits.input_bytes)
        crn_error_set(error, CAIRN_ERROR_LIMIT, "the input has %zu bytes, over the limit of %" PRIu64,
                      input->bytes.size, image->host.limits.input_bytes);
    else if (read_any(image, input, error) && game && image->game[0] && strcmp(game, image->game) != 0)
        crn_error_set(error, CAIRN_ERROR_OTHER_GAME, "this is a save of \"%s\", not of \"%s\"", image->game,
                      game);
    if (error->code != CAIRN_OK)
        crn_error_in_file(error, image->file);
    return error->code == CAIRN_OK;
}

bool crn_image_decode_file(cairn_image *image, const char *path, crn_input *input, cairn_error *error) {
    cairn_error named;
    crn_error_in_file(crn_error_begin(&named, &named), path);
    memcpy(image->file, named.file, sizeof image->file);
    input->owner = crn_file_read(&image->host, path, UINT64_MAX, &input->bytes, error);
    const bool done = input->owner && crn_image_decode(image, input, error);
    crn_blob_release(input->owner);
    return done;
}

void crn_image_locate(const cairn_image *image, const char *package, cairn_error *error) {
    (void)package;
    crn_error_in_file(error, image->file);
}

static bool write_image(const cairn_image *image, const char *path, cairn_buffer *saved,
                        const cairn_save_options *given, cairn_error *error) {
    cairn_save_options options = given ? *given : (cairn_save_options){0};
    options.game = options.game ? options.game : image->game;
    options.game_version = options.game_version ? options.game_version : image->game_version;
    char label[CRN_LABEL_SIZE];
    if (!crn_image_set_label(label, crn_span_of(options.game), error) ||
        !crn_image_set_label(label, crn_span_of(options.game_version), error))
        return false;
    crn_output output;
    bool done = crn_output_open(&output, &image->host, path, error) &&
                write_any(image, &output, &options, error) && crn_output_commit(&output, error);
    if (done && saved) {
        crn_buffer_text(&output.buffer);
        done = !output.buffer.failed || crn_fail_memory(error);
    }
    if (done && saved) {
        *saved = (cairn_buffer){output.buffer.data, output.buffer.size, image->host.allocator};
        output.buffer.data = NULL;
    }
    crn_output_close(&output);
    return done;
}

bool cairn_image_write_file(const cairn_image *image, const char *path, const cairn_save_options *options,
                            cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    return path ? write_image(image, path, NULL, options, error)
                : crn_fail(error, CAIRN_ERROR_ARGUMENT, "the path is NULL");
}

bool cairn_image_write_memory(const cairn_image *image, cairn_buffer *saved,
                              const cairn_save_options *options, cairn_error *error) {
    cairn_error spare;
    *saved = (cairn_buffer){0};
    return write_image(image, NULL, saved, options, crn_error_begin(error, &spare));
}

void cairn_buffer_free(cairn_buffer *buffer) {
    crn_release(&buffer->allocator, buffer->data);
    *buffer = (cairn_buffer){0};
}
