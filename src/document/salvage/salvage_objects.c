/* Takes lost objects, and the references to them, out of a package. */
#include "base/error.h"
#include "document/core/check.h"
#include "document/salvage/salvage.h"
#include "package/tree/dynamic.h"

typedef struct scrubber {
    crn_task *task;
    crn_document document;
    const crn_loss *losses;
    bool *is_root;
    crn_prefix prefix;
    crn_buffer path, target;
} scrubber;

/* A root that is lost stays, at its defaults, so that the game still finds it. */
static bool is_broken(const scrubber *job, const crn_shape *shape, crn_ref ref) {
    const crn_package *package = job->document.package;
    const uint32_t index = crn_target_of(&job->document, ref);
    if (index == CRN_NONE)
        return ref.kind == CRN_REF_LOCAL;
    if (job->losses[index].cause && (ref.text.data || !job->is_root[index]))
        return true;
    return shape && crn_is_reference(shape->kind) && !ref.text.data &&
           !crn_schema_is_a(package->schema, package->objects[index].type, shape->detail);
}

static bool accept_intact(void *user, const crn_shape *shape, crn_ref ref) {
    return !is_broken(user, shape, ref);
}

static void report_reference(scrubber *job, crn_ref ref, const char *remedy) {
    const uint32_t index = crn_target_of(&job->document, ref);
    job->target.size = 0;
    if (index == CRN_NONE)
        crn_put_text(&job->target, "an unknown object");
    else
        crn_put_object_name(&job->target, job->document.package, index);
    crn_task_report(job->task, CAIRN_FINDING_NOTE, crn_buffer_text(&job->path), "referred to %s, and %s",
                    crn_buffer_text(&job->target), remedy);
}

/* A list of references closes up, since a game seldom expects null in one. */
static const crn_value *scrub(scrubber *job, const crn_shape *shape, const crn_value *value) {
    crn_model *model = &job->document.model;
    if (is_broken(job, shape, value->leaf.ref)) {
        report_reference(job, value->leaf.ref, "is now null");
        return &crn_zero;
    }
    crn_value *copy = value->count ? crn_value_copy(model, shape, value, 0) : NULL;
    if (!copy)
        return value;
    const bool closes_up =
        shape->kind == CRN_LIST && value->form == CRN_FORM_FILLED && crn_is_reference(shape->element->kind);
    const size_t size = job->path.size;
    copy->count = 0;
    for (const crn_item *item = value->items; item != value->items + value->count; item++) {
        const crn_shape *part = crn_child_shape(model->schema, shape, item->index);
        crn_put_child_step(&job->path, model->schema, shape, value, item->index, item->name);
        if (closes_up && is_broken(job, part, item->value->leaf.ref))
            report_reference(job, item->value->leaf.ref, "is taken out of the list");
        else
            crn_value_add(copy, closes_up ? copy->count : item->index, item->name,
                          scrub(job, part, item->value));
        job->path.size = size;
    }
    return copy;
}

static void start_object_path(scrubber *job, uint32_t index) {
    job->path.size = 0;
    crn_put_text(&job->path, job->prefix.text);
    if (index != CRN_NONE)
        crn_put_object_name(&job->path, job->document.package, index);
}

static void keep_object(scrubber *job, uint32_t index, crn_writer *writer) {
    crn_document *document = &job->document;
    const crn_shape shape = crn_object_shape(document, index);
    crn_extras extras = crn_object_extras(document, index);
    const uint32_t archetype = crn_target_of(document, extras.archetype);
    const bool is_orphan = archetype != CRN_NONE && job->losses[archetype].cause;
    crn_model_reset(&document->model);
    if (!is_orphan && crn_see_refs(document, index, accept_intact, job)) {
        crn_copy_object(document, index, NULL, writer);
        return;
    }
    start_object_path(job, index);
    if (is_orphan) {
        crn_task_report(job->task, CAIRN_FINDING_LOST, crn_buffer_text(&job->path),
                        "what it inherited, since its archetype is lost");
        extras.archetype = (crn_ref){CRN_REF_NULL, 0, {NULL, 0}};
    }
    extras.archetype = crn_carry_ref(document, extras.archetype, writer);
    const crn_value *record = crn_record(document, index);
    crn_value *own = is_orphan ? crn_value_copy(&document->model, &shape, record, 0) : NULL;
    /* What holds a patch to an inherited list has nothing left to patch. */
    for (uint32_t i = 0; own && i < record->count; i++)
        if (crn_holds_patch(record->items[i].value))
            crn_value_put(own, (crn_item){record->items[i].index, CRN_NO_NAME, NULL});
    crn_write_object(writer, document->package->schema, document->package->objects[index], &extras,
                     scrub(job, &shape, own ? own : record));
}

static void keep_roots(scrubber *job, crn_writer *writer) {
    const crn_package *package = job->document.package;
    for (uint32_t i = 0; i < package->root_count; i++) {
        crn_root root = package->roots[i];
        if (is_broken(job, NULL, root.ref)) {
            start_object_path(job, CRN_NONE);
            crn_put(&job->path, root.name.data, root.name.size);
            report_reference(job, root.ref, "is now null");
            root.ref = (crn_ref){CRN_REF_NULL, 0, {NULL, 0}};
        }
        crn_writer_add_root(writer, root.name, crn_carry_ref(&job->document, root.ref, writer));
    }
}

static crn_blob *scrub_package(scrubber *job, crn_span *bytes) {
    const crn_package *package = job->document.package;
    crn_writer writer;
    crn_writer_init(&writer, &job->task->host->allocator);
    for (uint32_t i = 0; i < package->root_count; i++)
        if (package->roots[i].ref.kind == CRN_REF_LOCAL && !package->roots[i].ref.text.data)
            job->is_root[crn_target_of(&job->document, package->roots[i].ref)] = true;
    for (uint32_t i = 0; i < package->object_count; i++) {
        if (!job->losses[i].cause)
            continue;
        start_object_path(job, i);
        crn_task_report(job->task, CAIRN_FINDING_LOST, crn_buffer_text(&job->path), "%s%s",
                        job->losses[i].cause,
                        job->is_root[i] ? "; it is a root, so it is kept with its defaults" : "");
    }
    for (uint32_t i = 0; i < package->object_count && crn_task_ok(job->task); i++)
        if (!job->losses[i].cause || job->is_root[i])
            keep_object(job, i, &writer);
    keep_roots(job, &writer);
    crn_writer_raise_serial(&writer, package->highest_serial);
    if (job->path.failed || job->target.failed)
        (void)crn_fail_memory(job->task->error);
    return crn_finish_package(&job->document.model, &writer, package->schema_bytes, bytes);
}

void crn_keep_intact(crn_task *task, cairn_image *result, const char *name, crn_writer *draft,
                     crn_span schema_bytes, const crn_loss *losses) {
    const cairn_allocator *allocator = &task->host->allocator;
    scrubber job = {.task = task,
                    .losses = losses,
                    .prefix = crn_prefix_of(name),
                    .is_root = crn_allocate_array(allocator, draft->object_count, sizeof(bool)),
                    .path = {.allocator = allocator},
                    .target = {.allocator = allocator}};
    crn_span bytes;
    crn_blob *drafted = crn_writer_finish(draft, schema_bytes, &bytes, task->error);
    if (!job.is_root) {
        (void)crn_fail_memory(task->error);
    } else if (drafted && crn_document_open(&job.document, task->host, bytes, NULL, task->error)) {
        crn_blob *blob = scrub_package(&job, &bytes);
        if (blob && crn_check_package(task, bytes))
            crn_task_put_package(task, result, name, crn_blob_retain(blob), &bytes);
        crn_blob_release(blob);
    }
    crn_document_close(&job.document);
    crn_blob_release(drafted);
    crn_release(allocator, job.is_root);
    crn_buffer_free(&job.path);
    crn_buffer_free(&job.target);
}

void crn_give_up_package(crn_task *task, const char *name) {
    if (crn_task_ok(task) || task->error->code == CAIRN_ERROR_MEMORY)
        return;
    const cairn_error cause = *task->error;
    crn_error_clear(task->error);
    crn_task_report(task, CAIRN_FINDING_LOST, name, "the whole package: %s", cause.message);
}
