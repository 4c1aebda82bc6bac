/* Getting and setting one value. */
#include <cairn/json.h>

#include "base/error.h"
#include "base/text.h"
#include "document/core/check.h"
#include "document/core/place.h"
#include "document/core/print.h"
#include "document/edit/typed_value.h"
#include "package/encoding.h"
#include "package/image/container.h"
#include "package/text/text.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/dynamic.h"

/* A file does not record its level. This is zstd's own default. */
#define COMPRESSION_LEVEL 3

static void print_place(const crn_place *place, crn_buffer *out) {
    crn_document *document = place->document;
    const crn_ref whole = {CRN_REF_LOCAL, document->package->objects[place->object].serial, {NULL, 0}};
    if (place->value->form == CRN_FORM_INHERITED)
        crn_fail_inherited(place);
    else if (!place->hops.size && crn_is_anonymous(document, place->object))
        crn_show_value(document, out, &crn_any_ref, &(crn_value){.leaf = {.ref = whole}});
    else
        crn_show_value(document, out, place->shape, place->value);
}

bool cairn_image_get(const cairn_image *image, const char *path, cairn_buffer *value,
                     const cairn_document_options *options, cairn_error *error) {
    crn_task task;
    crn_location location;
    crn_buffer text = {.allocator = &image->host.allocator};
    crn_task_begin(&task, &image->host, options, error);
    if (crn_locate(&location, &task, image, path, NULL)) {
        print_place(&location.place, &text);
        crn_blame_path(&task, image, path);
    }
    crn_location_free(&location);
    return crn_task_deliver(&task, &text, value);
}

/* A change, and the same change as the text encoding spells it. */
typedef struct value_change {
    const crn_task *task;
    crn_location location;
    crn_buffer encoded;
    crn_buffer object, path, value;
} value_change;

/* The package with one more import, in case the value names an object that it does not import yet. */
static crn_package with_import(crn_document *document, const crn_shape *shape, crn_span text) {
    crn_package package = *document->package;
    const crn_span name = crn_path_take_start(&text);
    if ((!crn_is_reference(shape->kind) && shape->kind != CRN_DYNAMIC) || !name.size ||
        !memchr(name.data, ':', name.size))
        return package;
    crn_span *imports =
        crn_model_array(&document->model, (uint64_t)package.import_count + 1, sizeof *imports);
    if (imports) {
        package.imports = memcpy(imports, package.imports, package.import_count * sizeof *imports);
        imports[package.import_count++] = name;
    }
    return package;
}

static const crn_value *parse(value_change *job, const cairn_image *image, const char *typed) {
    crn_document *document = &job->location.document;
    const crn_shape *shape = job->location.place.shape;
    cairn_error *error = job->task->error;
    crn_put_typed_value(&job->value, job->task, image, &job->location, typed);
    const crn_span text = crn_model_text(&document->model, crn_buffer_span(&job->value));
    job->value.size = 0;
    const crn_package package = with_import(document, shape, text);
    const crn_text_scope scope = {.host = package.host, .schema = package.schema, .package = &package};
    if (job->value.failed)
        (void)crn_fail_memory(error);
    if (!crn_task_ok(job->task) || !crn_text_parse_value(&scope, &job->encoded, text, shape, error))
        return NULL;
    crn_reader reader = crn_reader_of(crn_buffer_span(&job->encoded));
    crn_text_put_value(&scope, &job->value, &reader, shape, error);
    return crn_decode(&document->model, shape, crn_buffer_span(&job->encoded),
                      &(crn_references){.imports = package.imports, .import_count = package.import_count});
}

/* The difference `old` with `value` at the end of the hops. Only that value is added to it, so the rest still
 * follows its archetype. */
static const crn_value *replaced(crn_model *model, const crn_hop *hop, const crn_hop *end,
                                 const crn_value *old, const crn_value *value) {
    if (hop == end)
        return value;
    const crn_shape *shape = hop->shape;
    if (shape->kind == CRN_GRID) {
        const crn_value *fresh = crn_fresh(model, shape->element);
        const crn_value *cell =
            crn_subtract(model, shape->element, crn_cell_at(model, shape, hop->parent, hop->index), fresh);
        crn_grid_builder builder;
        crn_grid_begin_copy(&builder, model, shape, hop->parent);
        crn_grid_put(&builder, hop->index,
                     crn_apply(model, shape->element, fresh, replaced(model, hop + 1, end, cell, value)));
        return crn_subtract(model, shape, crn_grid_finish(&builder), &crn_inherited);
    }
    const crn_value *child =
        shape->kind == CRN_MAP ? crn_value_named(old, hop->name) : crn_value_at(old, hop->index);
    crn_value *copy = crn_value_copy(model, shape, old ? old : &crn_inherited, 1);
    if (!copy)
        return &crn_zero;
    crn_value_put(copy, (crn_item){hop->index, hop->name, replaced(model, hop + 1, end, child, value)});
    return copy;
}

static void keep_first_note(void *user, const cairn_finding *note) {
    cairn_error *error = user;
    if (error->code != CAIRN_OK)
        return;
    crn_error_set(error, CAIRN_ERROR_POINTER, "%s", note->message);
    crn_error_prepend_path(error, "%s", note->path);
}

/* How wrong a package is: its number of doubtful references, or UINT64_MAX if it is invalid. */
static uint64_t count_faults(const crn_host *host, crn_span bytes, cairn_error *first) {
    cairn_error note;
    crn_task task;
    crn_task_begin(&task, host,
                   &(cairn_document_options){.report = keep_first_note, .user = crn_error_clear(&note)},
                   first);
    if (!crn_check_package(&task, bytes))
        return UINT64_MAX;
    *first = note;
    return task.reported[CAIRN_FINDING_NOTE];
}

/* A package that is already wrong can still be edited, so that it can be repaired a value at a time. */
static bool is_no_worse(const value_change *job, crn_span bytes) {
    cairn_error fault;
    cairn_error old_fault;
    const uint64_t faults = count_faults(job->task->host, bytes, &fault);
    if (faults && fault.code != CAIRN_ERROR_MEMORY &&
        count_faults(job->task->host, job->location.section->bytes, &old_fault) >= faults) {
        if (old_fault.code != CAIRN_ERROR_MEMORY)
            return true;
        fault = old_fault;
    }
    if (faults)
        *job->task->error = fault;
    return !faults;
}

static void apply_change(value_change *job, cairn_image *image, const char *text) {
    const crn_place *place = &job->location.place;
    crn_document *document = &job->location.document;
    const crn_hop *hops = CRN_ITEMS(&place->hops, crn_hop);
    if (!place->hops.size) {
        crn_error_set(job->task->error, CAIRN_ERROR_ARGUMENT,
                      "this is a whole object; set one of its properties");
        return;
    }
    const crn_value *value = parse(job, image, text);
    if (!crn_task_ok(job->task))
        return;
    crn_put_object_name(&job->object, document->package, place->object);
    crn_put_hops(&job->path, place);
    if (job->object.failed || job->path.failed || job->value.failed)
        (void)crn_fail_memory(job->task->error);
    const crn_value *record = replaced(&document->model, hops, hops + CRN_LENGTH(&place->hops, crn_hop),
                                       crn_record(document, place->object), value);
    crn_span bytes;
    crn_blob *blob = crn_document_replace(document, place->object, record, &bytes);
    if (blob && is_no_worse(job, bytes))
        crn_task_put_package(job->task, image, job->location.section->name, crn_blob_retain(blob), &bytes);
    crn_blob_release(blob);
}

/* Free the change whatever happens. The image's text, if it has one, is still the old. */
static bool make_change(value_change *job, const crn_task *task, cairn_image *image, const char *path,
                        const char *value) {
    const crn_buffer empty = {.allocator = &image->host.allocator};
    *job = (value_change){.task = task, .encoded = empty, .object = empty, .path = empty, .value = empty};
    if (!crn_locate(&job->location, task, image, path, NULL))
        return false;
    if (value)
        apply_change(job, image, value);
    else
        crn_error_set(task->error, CAIRN_ERROR_ARGUMENT, "the value is NULL");
    crn_blame_path(task, image, path);
    return crn_task_ok(task);
}

static void free_change(value_change *job) {
    crn_location_free(&job->location);
    crn_buffer_free(&job->encoded);
    crn_buffer_free(&job->object);
    crn_buffer_free(&job->path);
    crn_buffer_free(&job->value);
}

bool cairn_image_set(cairn_image *image, const char *path, const char *value,
                     const cairn_document_options *options, cairn_error *error) {
    crn_task task;
    value_change job;
    crn_task_begin(&task, &image->host, options, error);
    const bool done = make_change(&job, &task, image, path, value);
    if (done && strcmp(job.location.section->name, CAIRN_MAIN_PACKAGE) == 0)
        crn_image_drop_source(image);
    free_change(&job);
    return done;
}

/* The editing of a whole file. */
typedef struct image_rewrite {
    crn_task task;
    cairn_context *context;
    cairn_load_options reading;
    crn_span original;
    cairn_image *image;
    value_change change;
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

static bool write_text(const image_rewrite *job, const cairn_save_options *options, crn_output *output) {
    const value_change *made = &job->change;
    cairn_error *error = job->task.error;
    crn_buffer text = {.allocator = &job->task.host->allocator};
    const bool done =
        crn_text_edit(job->image, made->location.section->name, crn_buffer_span(&made->object),
                      crn_buffer_span(&made->path), crn_buffer_span(&made->value), &text, error) &&
        text_is_right(job, crn_buffer_span(&text)) &&
        (options->compression || options->key
             ? crn_container_enclose(job->image, crn_buffer_span(&text), output, options, error)
             : crn_output_write(output, crn_buffer_span(&text), error));
    crn_buffer_free(&text);
    return done;
}

/* Of the two sorts of JSON, only that which is imported keeps its source. */
static bool is_plain_json(const cairn_image *image) {
    return image->info.format == CAIRN_FORMAT_JSON && image->source.data;
}

static bool write_as_read(const image_rewrite *job, crn_output *output) {
    const cairn_image *image = job->image;
    const cairn_save_options options = {.format = image->info.format,
                                        .game = image->game,
                                        .game_version = image->game_version,
                                        .compression = image->info.compressed ? COMPRESSION_LEVEL : 0,
                                        .key = image->info.encrypted ? job->reading.key : NULL};
    if (options.format == CAIRN_FORMAT_TEXT)
        return write_text(job, &options, output);
    cairn_buffer bytes;
    cairn_error *error = job->task.error;
    if (is_plain_json(image) ? !cairn_image_write_plain_json(image, &bytes, error)
                             : !cairn_image_write_memory(image, &bytes, &options, error))
        return false;
    const bool done = crn_output_write(output, (crn_span){bytes.data, bytes.size}, error);
    cairn_buffer_free(&bytes);
    return done;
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
    if (make_change(&job->change, &job->task, job->image, path, value)) {
        crn_output output;
        if (crn_output_open(&output, job->task.host, file, error) && write_as_read(job, &output) &&
            crn_output_commit(&output, error) && !file &&
            crn_task_deliver(&job->task, &output.buffer, edited))
            output.buffer.data = NULL;
        crn_output_close(&output);
    }
    free_change(&job->change);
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
