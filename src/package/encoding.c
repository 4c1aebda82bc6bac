#include "package/encoding.h"

#include <inttypes.h>

#include "base/error.h"
#include "package/image/container.h"
#include "package/json/json.h"
#include "package/readable.h"
#include "package/text/text.h"
#include "package/text/types.h"
#include "reflect/types/context.h"

typedef struct kept_cache {
    crn_attachment attachment;
    crn_text_cache text;
} kept_cache;

static void destroy_cache(crn_attachment *attachment, cairn_context *context) {
    crn_text_cache_free(&((kept_cache *)attachment)->text);
    crn_release(&context->host.allocator, attachment);
}

void crn_image_init_for_call(cairn_image *image, cairn_context *context) {
    kept_cache *kept = (kept_cache *)context->attachments[CRN_ATTACHED_ENCODING];
    if (!kept && (kept = crn_allocate(&context->host.allocator, sizeof *kept))) {
        *kept = (kept_cache){{destroy_cache}, {.allocator = &context->host.allocator}};
        context->attachments[CRN_ATTACHED_ENCODING] = &kept->attachment;
    }
    crn_image_init(image, &context->host);
    image->text_cache = kept ? &kept->text : NULL;
}

static bool read_printed(cairn_image *image, crn_input *input, cairn_error *error) {
    return crn_is_json(input->bytes) ? crn_json_read(image, input, error)
                                     : crn_text_read(image, input, error);
}

static bool read_any(cairn_image *image, crn_input *input, cairn_error *error) {
    if (!crn_is_container(input->bytes))
        return input->options->key ? crn_container_refuse_unencrypted(error)
                                   : read_printed(image, input, error);
    crn_input enclosed;
    if (!crn_container_read(image, input, error))
        return false;
    if (!crn_container_take_enclosed(image, input, &enclosed, error))
        return error->code == CAIRN_OK;
    const cairn_image_info outer = image->info;
    const bool done = read_printed(image, &enclosed, error);
    image->info.compressed = outer.compressed;
    image->info.encrypted = outer.encrypted;
    crn_blob_release(enclosed.owner);
    return done;
}

static bool write_printed(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                          cairn_error *error) {
    return options->format == CAIRN_FORMAT_JSON ? crn_json_write(image, output, options, error)
                                                : crn_text_write(image, output, options, error);
}

static bool write_any(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                      cairn_error *error) {
    /* NOLINTNEXTLINE(misc-redundant-expression): text comes last in a build that lacks it */
    if (options->format > CAIRN_FORMAT_JSON && options->format != CAIRN_FORMAT_TEXT)
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "%d is not a format", (int)options->format);
    if (options->format == CAIRN_FORMAT_BINARY)
        return crn_container_write(image, output, options, error);
    if (!options->compression && !options->key)
        return write_printed(image, output, options, error);
    crn_output printed;
    const bool done = crn_output_open(&printed, &image->host, NULL, error) &&
                      write_printed(image, &printed, options, error) && crn_output_flush(&printed, error) &&
                      crn_container_enclose(image, crn_buffer_span(&printed.buffer), output, options, error);
    output->enclosed_size = printed.buffer.size;
    output->reading_cost = printed.reading_cost;
    crn_output_close(&printed);
    return done;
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
    crn_error_in_file(crn_error_clear(&named), path);
    memcpy(image->file, named.file, sizeof image->file);
    for (uint64_t most = input->only ? 4096 : UINT64_MAX;; most *= 8) {
        input->needs_more = false;
        input->owner = crn_file_read(&image->host, path, most, &input->bytes, error);
        const bool done = input->owner && crn_image_decode(image, input, error);
        crn_blob_release(input->owner);
        if (done || !input->needs_more || input->bytes.size < most)
            return done;
        crn_error_clear(error);
        crn_image_clear(image);
    }
}

void crn_image_locate(const cairn_image *image, const char *package, cairn_error *error) {
    if (image->source.data && image->info.format == CAIRN_FORMAT_TEXT)
        crn_text_locate(image, package, error);
    crn_error_in_file(error, image->file);
}

static bool read_on_trial(const cairn_image *image, crn_span bytes, const uint8_t *key, cairn_error *error) {
    crn_host quiet = image->host;
    quiet.warn = NULL;
    cairn_image trial;
    crn_image_init(&trial, &quiet);
    const bool done =
        read_any(&trial, &(crn_input){.bytes = bytes, .options = &(cairn_load_options){.key = key}}, error);
    crn_image_clear(&trial);
    if (error->code == CAIRN_ERROR_LIMIT)
        crn_error_append_reason(error, ", so the save could not be loaded");
    return done;
}

/* What went to a file is written once more, to memory, since a file layer need not let an open file be read.
 */
static bool check_readable(const cairn_image *image, const crn_output *output, cairn_save_options options,
                           cairn_error *error) {
    if (!crn_check_output_size(output, error))
        return false;
    if (!crn_may_pass_limits(image, output, &options))
        return true;
    if (!output->path)
        return read_on_trial(image, crn_buffer_span(&output->buffer), options.key, error);
    crn_output again;
    options.progress = NULL;
    const bool done = crn_output_open(&again, &image->host, NULL, error) &&
                      write_any(image, &again, &options, error) && crn_output_flush(&again, error) &&
                      read_on_trial(image, crn_buffer_span(&again.buffer), options.key, error);
    crn_output_close(&again);
    return done;
}

static bool write_image(const cairn_image *image, const char *path, cairn_buffer *saved,
                        const cairn_save_options *given, cairn_error *error) {
    cairn_save_options options = given ? *given : (cairn_save_options){0};
#ifdef CAIRN_WITHOUT_TEXT
    if (!options.format)
        options.format = options.chunks == CAIRN_CHUNKS_ROWS ? CAIRN_FORMAT_TEXT : CAIRN_FORMAT_BINARY;
#endif
    options.game = options.game ? options.game : image->game;
    options.game_version = options.game_version ? options.game_version : image->game_version;
    char label[CRN_LABEL_SIZE];
    if (!crn_image_set_label(label, crn_span_of(options.game), error) ||
        !crn_image_set_label(label, crn_span_of(options.game_version), error))
        return false;
    crn_output output;
    bool done = crn_output_open(&output, &image->host, path, error);
    output.follows_link = options.follow_link;
    done = done && write_any(image, &output, &options, error) && crn_output_flush(&output, error) &&
           check_readable(image, &output, options, error) && crn_output_commit(&output, error);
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
    if (!buffer)
        return;
    crn_release(&buffer->allocator, buffer->data);
    *buffer = (cairn_buffer){0};
}
