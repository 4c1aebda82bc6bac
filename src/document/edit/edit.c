/* Getting and setting one value. */
#include "document/edit/edit.h"

#include "base/error.h"
#include "base/text.h"
#include "document/core/check.h"
#include "document/core/print.h"
#include "document/edit/typed_value.h"
#include "package/text/text.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/dynamic.h"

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

static const crn_value *parse(crn_value_change *job, const cairn_image *image, const char *typed) {
    crn_document *document = job->location.place.document;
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
static bool is_no_worse(const crn_value_change *job, crn_span bytes) {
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

static void apply_change(crn_value_change *job, cairn_image *image, const char *text) {
    const crn_place *place = &job->location.place;
    crn_document *document = job->location.place.document;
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

bool crn_make_change(crn_value_change *job, const crn_task *task, cairn_image *image, const char *path,
                     const char *value) {
    const crn_buffer empty = {.allocator = &image->host.allocator};
    *job = (crn_value_change){.task = task, .encoded = empty, .object = empty, .path = empty, .value = empty};
    if (!crn_locate(&job->location, task, image, path, NULL))
        return false;
    if (value)
        apply_change(job, image, value);
    else
        crn_error_set(task->error, CAIRN_ERROR_ARGUMENT, "the value is NULL");
    crn_blame_path(task, image, path);
    return crn_task_ok(task);
}

void crn_free_change(crn_value_change *job) {
    crn_location_free(&job->location);
    crn_buffer_free(&job->encoded);
    crn_buffer_free(&job->object);
    crn_buffer_free(&job->path);
    crn_buffer_free(&job->value);
}

bool cairn_image_set(cairn_image *image, const char *path, const char *value,
                     const cairn_document_options *options, cairn_error *error) {
    crn_task task;
    crn_value_change job;
    crn_task_begin(&task, &image->host, options, error);
    const bool done = crn_make_change(&job, &task, image, path, value);
    if (done && strcmp(job.location.section->name, CAIRN_MAIN_PACKAGE) == 0)
        crn_image_drop_source(image);
    crn_free_change(&job);
    return done;
}
