/* Changing one value of a file, which otherwise stays as it is. */
#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "document/edit/edit.h"
#include "package/encoding.h"
#include "package/image/container.h"
#include "package/json/json.h"
#include "package/text/text.h"

/* A file does not record its level. This is zstd's own default. */
#define COMPRESSION_LEVEL 3

typedef struct image_rewrite {
    crn_task task;
    cairn_context *context;
    cairn_load_options reading;
    crn_span original;
    cairn_image *image;
    cairn_image *before; /* only for JSON */
    crn_span spelling;   /* of a number that only plain JSON's own text can hold */
    crn_value_change change;
} image_rewrite;

/* Text is edited where it stands, so it is read again to be sure that it says what was meant. */
static bool text_is_right(const image_rewrite *job, crn_span text) {
    cairn_error *error = job->task.error;
    const cairn_load_options reading = {.unknown = job->reading.unknown, .types = job->reading.types};
    crn_host quiet = job->image->host;
    quiet.warn = NULL;
    const bool needs_game = job->image->info.hand_written;
    cairn_image *again = needs_game
                             ? cairn_image_read_memory(job->context, text.data, text.size, &reading, error)
                             : crn_image_new(&quiet, error);
    if (again &&
        (needs_game || crn_image_decode(again, &(crn_input){.bytes = text, .options = &reading}, error)) &&
        cairn_image_diff(job->image, again,
                         &(cairn_document_options){.package = job->change.location.section->name},
                         error) == CAIRN_DIFFERENT)
        crn_error_set(error, CAIRN_ERROR_UNSUPPORTED,
                      "this change cannot be made in the text as it is laid out");
    cairn_image_destroy(again);
    return crn_task_ok(&job->task);
}

static bool edit_text(const image_rewrite *job, crn_buffer *text) {
    const crn_value_change *made = &job->change;
    return crn_text_edit(job->image, made->location.section->name, crn_buffer_span(&made->object),
                         crn_buffer_span(&made->path), crn_buffer_span(&made->value), text,
                         job->task.error) &&
           text_is_right(job, crn_buffer_span(text));
}

/* Of the two sorts of JSON, only that which is imported keeps its source. */
static bool is_plain_json(const cairn_image *image) {
    return image->info.format == CAIRN_FORMAT_JSON && image->source.data;
}

static bool edit_json(const image_rewrite *job, crn_buffer *text) {
    cairn_error *error = job->task.error;
    crn_input file = {.bytes = job->original, .options = &job->reading};
    crn_input json = file;
    cairn_image container;
    crn_image_init(&container, job->task.host);
    if (crn_is_container(file.bytes) && crn_container_read(&container, &file, error))
        (void)crn_container_take_enclosed(&container, &file, &json, error);
    const crn_json_change change = {json.bytes, job->before, job->image, is_plain_json(job->image),
                                    job->spelling};
    const bool done = crn_task_ok(&job->task) && crn_json_edit(&change, text, error);
    crn_blob_release(json.owner);
    crn_image_clear(&container);
    return done;
}

static bool write_whole(const image_rewrite *job, const cairn_save_options *options, crn_output *output) {
    cairn_buffer bytes;
    if (!cairn_image_write_memory(job->image, &bytes, options, job->task.error))
        return false;
    const bool done = crn_output_write(output, (crn_span){bytes.data, bytes.size}, job->task.error);
    cairn_buffer_free(&bytes);
    return done;
}

/* Cairn's own JSON loses no value by being written anew, as any other might. */
static bool may_write_anew(const image_rewrite *job) {
    cairn_error *error = job->task.error;
    if (!job->before || is_plain_json(job->image) || error->code != CAIRN_ERROR_UNSUPPORTED)
        return false;
    crn_error_append_reason(error, ", so all of it is written anew, without any comments");
    crn_warn(job->task.host, error);
    crn_error_clear(error);
    return true;
}

static bool write_as_read(const image_rewrite *job, crn_output *output) {
    const cairn_image *image = job->image;
    const cairn_save_options options = {.format = image->info.format,
                                        .game = image->game,
                                        .game_version = image->game_version,
                                        .compression = image->info.compressed ? COMPRESSION_LEVEL : 0,
                                        .key = image->info.encrypted ? job->reading.key : NULL};
    if (options.format == CAIRN_FORMAT_BINARY)
        return write_whole(job, &options, output);
    crn_buffer text = {.allocator = &job->task.host->allocator};
    bool done = options.format == CAIRN_FORMAT_JSON ? edit_json(job, &text) : edit_text(job, &text);
    if (!done)
        done = may_write_anew(job) && write_whole(job, &options, output);
    else if (options.compression || options.key)
        done = crn_container_enclose(image, crn_buffer_span(&text), output, &options, job->task.error);
    else
        done = crn_output_write(output, crn_buffer_span(&text), job->task.error);
    crn_buffer_free(&text);
    return done;
}

/* A whole number that no dynamic value holds exactly, such as an unsigned seed. */
static bool is_huge_number(crn_span text) {
    const size_t sign = text.size && text.data[0] == '-';
    int64_t number;
    for (size_t i = sign; i < text.size; i++)
        if (!crn_is_digit(text.data[i]))
            return false;
    return crn_parse_signed(text, &number) == CRN_NUMBER_RANGE && text.data[sign] != '0';
}

/* The image gets the nearest float, and the file gets the digits. The old value may round to the same float,
 * so it is taken to be null. */
static bool change_to_huge_number(image_rewrite *job, const char *path, crn_span digits) {
    crn_buffer real = {.allocator = &job->task.host->allocator};
    crn_put(&real, digits.data, digits.size);
    crn_put_text(&real, ".0");
    const char *value = crn_buffer_text(&real);
    job->spelling = digits;
    const bool done = (!real.failed || crn_fail_memory(job->task.error)) &&
                      cairn_image_set(job->before, path, "null", &job->task.options, job->task.error) &&
                      crn_make_change(&job->change, &job->task, job->image, path, value);
    crn_buffer_free(&real);
    return done;
}

static bool change_image(image_rewrite *job, const char *path, const char *value) {
    const crn_span digits = crn_trimmed(crn_span_of(value));
    if (job->image->info.format == CAIRN_FORMAT_JSON &&
        !(job->before = cairn_image_copy(job->image, job->task.error)))
        return false;
    return is_plain_json(job->image) && is_huge_number(digits)
               ? change_to_huge_number(job, path, digits)
               : crn_make_change(&job->change, &job->task, job->image, path, value);
}

static void begin_rewrite(image_rewrite *job, cairn_context *context, const cairn_load_options *options,
                          cairn_error *error) {
    job->context = context;
    job->reading = options ? *options : (cairn_load_options){0};
    crn_task_begin(&job->task, crn_context_host(context),
                   &(cairn_document_options){.package = job->reading.package}, error);
}

/* With no `file` the result goes to `edited`. */
static bool run_rewrite(image_rewrite *job, const char *path, const char *value, const char *file,
                        cairn_buffer *edited) {
    cairn_error *error = job->task.error;
    job->image =
        cairn_image_read_memory(job->context, job->original.data, job->original.size, &job->reading, error);
    if (!job->image)
        return false;
    if (change_image(job, path, value)) {
        crn_output output;
        if (crn_output_open(&output, job->task.host, file, error) && write_as_read(job, &output) &&
            crn_output_commit(&output, error) && !file &&
            crn_task_deliver(&job->task, &output.buffer, edited))
            output.buffer.data = NULL;
        crn_output_close(&output);
    }
    crn_free_change(&job->change);
    cairn_image_destroy(job->before);
    cairn_image_destroy(job->image);
    return crn_task_ok(&job->task);
}

bool cairn_edit_memory(cairn_context *context, const void *bytes, size_t size, const char *path,
                       const char *value, cairn_buffer *edited, const cairn_load_options *options,
                       cairn_error *error) {
    image_rewrite job = {.original = {bytes, size}};
    begin_rewrite(&job, context, options, error);
    *edited = (cairn_buffer){0};
    return run_rewrite(&job, path, value, NULL, edited);
}

bool cairn_edit_file(cairn_context *context, const char *file, const char *path, const char *value,
                     const cairn_load_options *options, cairn_error *error) {
    image_rewrite job = {0};
    begin_rewrite(&job, context, options, error);
    if (!file)
        return crn_fail(job.task.error, CAIRN_ERROR_ARGUMENT, "the file's name is NULL");
    crn_blob *content = crn_file_read(job.task.host, file, UINT64_MAX, &job.original, job.task.error);
    const bool done = content && run_rewrite(&job, path, value, file, NULL);
    if (!done)
        crn_error_in_file(job.task.error, file);
    crn_blob_release(content);
    return done;
}
