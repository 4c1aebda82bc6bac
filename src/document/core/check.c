#include "document/core/check.h"

#include "base/error.h"
#include "document/core/place.h"
#include "package/tree/dynamic.h"

typedef struct package_checker {
    crn_task *task;
    crn_document *document;
    uint32_t holder;   /* the object that is being checked, or CRN_NONE for the roots */
    bool has_interior; /* its record points into some object */
    /* A second view, which is never reset, so that each object that is pointed into is decoded once. */
    crn_document targets;
    crn_place place;
    crn_map decoded; /* from an object to its place in `values` */
    crn_buffer values;
} package_checker;

static const crn_value *target_value(package_checker *job, uint32_t index) {
    const size_t known = crn_map_get(&job->decoded, index);
    if (known != CRN_ABSENT)
        return CRN_ITEMS(&job->values, const crn_value *)[known];
    const crn_value *value = crn_effective(&job->targets, index);
    const bool noted = crn_map_put(&job->decoded, index, CRN_LENGTH(&job->values, const crn_value *));
    crn_put(&job->values, &value, sizeof value);
    if (!noted || job->values.failed)
        (void)crn_fail_memory(job->targets.model.error);
    return value;
}

/* The game can point at more than a file shows: a byte of a string, an arm that is not in use, or a spare
 * slot after the last element of a list. The last is as likely to be a mistake, so it gets a note. */
static void judge_dead_end(package_checker *job, uint32_t target, crn_span path) {
    cairn_error *error = job->task->error;
    const crn_package *package = job->document->package;
    const crn_kind kind = job->place.shape->kind;
    cairn_error cause = *error;
    crn_error_clear(error);
    if (job->place.value->form == CRN_FORM_INHERITED || kind == CRN_STRING || kind == CRN_BYTES ||
        cause.code == CAIRN_ERROR_POINTER)
        return;
    crn_error_in_object(&cause, package, target);
    if (kind == CRN_LIST && cause.code == CAIRN_ERROR_RANGE && job->place.wanted_index < CRN_LARGEST_SERIAL) {
        cairn_error holder;
        crn_error_clear(&holder);
        if (job->holder != CRN_NONE)
            crn_error_in_object(&holder, package, job->holder);
        crn_task_report(job->task, CAIRN_FINDING_NOTE, holder.path,
                        "it points at %s%.*s, past the end of that list", cause.path, CRN_SHOW(path));
    } else {
        crn_error_set(error, CAIRN_ERROR_POINTER, "it points at %s%.*s, which is not there: %s", cause.path,
                      CRN_SHOW(path), cause.reason);
    }
}

/* `wanted` is the type that the reference is declared with, or CRN_NONE. */
static void check_end(const package_checker *job, uint32_t target, crn_span path, uint32_t wanted) {
    const crn_package *package = job->document->package;
    const crn_shape *end = job->place.shape;
    if (wanted == CRN_NONE ||
        (end->kind == CRN_STRUCT && crn_schema_is_a(package->schema, end->detail, wanted)))
        return;
    cairn_error place;
    crn_error_in_object(crn_error_begin(&place, &place), package, target);
    crn_error_set(job->task->error, CAIRN_ERROR_TYPE, "it points at %s%.*s, which is not of type %s",
                  place.path, CRN_SHOW(path), package->schema->types[wanted].name);
}

/* `shape` is NULL for a root. */
static bool check_interior(void *user, const crn_shape *shape, crn_ref ref) {
    package_checker *job = user;
    cairn_error *error = job->task->error;
    const uint32_t target = ref.text.data ? crn_target_of(job->document, ref) : CRN_NONE;
    if (target == CRN_NONE)
        return true;
    if (!job->targets.package && !crn_document_view(&job->targets, job->document->package, error))
        return false;
    crn_place_start(&job->place, target, target_value(job, target));
    const crn_mark mark = crn_model_mark(&job->targets.model);
    const bool is_decoded = error->code == CAIRN_OK;
    if (is_decoded && crn_place_descend(&job->place, ref.text))
        check_end(job, target, ref.text, shape ? shape->detail : CRN_NONE);
    else if (is_decoded && error->code != CAIRN_ERROR_MEMORY && error->code != CAIRN_ERROR_LIMIT)
        judge_dead_end(job, target, ref.text);
    crn_model_rewind(&job->targets.model, mark);
    return error->code == CAIRN_OK;
}

static crn_ref note_interior(void *user, crn_ref ref) {
    package_checker *job = user;
    job->has_interior |= ref.text.data != NULL;
    return ref;
}

static bool check_document(crn_task *task, crn_document *document) {
    const crn_package *package = document->package;
    const cairn_allocator *allocator = &task->host->allocator;
    if (!crn_package_check(package, task->error))
        return false;
    package_checker job = {.task = task,
                           .document = document,
                           .decoded = {.allocator = allocator},
                           .values = {.allocator = allocator}};
    crn_place_init(&job.place, &job.targets, allocator);
    document->references.user = &job;
    for (uint32_t i = 0; i < package->object_count && crn_task_ok(task); i++) {
        crn_task_progress(task, i, package->object_count);
        crn_model_reset(&document->model);
        job.holder = i;
        document->references.map = note_interior;
        job.has_interior = false;
        const bool may_not_apply = crn_holds_patch(crn_record(document, i));
        document->references.map = NULL;
        if (job.has_interior && crn_task_ok(task) && !crn_see_refs(document, i, check_interior, &job))
            crn_error_in_object(task->error, package, i);
        if (may_not_apply && crn_task_ok(task))
            crn_effective(document, i);
    }
    job.holder = CRN_NONE;
    for (uint32_t i = 0; i < package->root_count && crn_task_ok(task); i++) {
        check_interior(&job, NULL, package->roots[i].ref);
        if (!crn_task_ok(task))
            crn_error_prepend_path(task->error, "%.*s", CRN_SHOW(package->roots[i].name));
    }
    document->references.user = NULL;
    crn_place_free(&job.place);
    crn_document_close(&job.targets);
    crn_map_free(&job.decoded);
    crn_buffer_free(&job.values);
    return crn_task_ok(task);
}

bool crn_check_package(crn_task *task, crn_span bytes) {
    crn_document document;
    const bool valid =
        crn_document_open(&document, task->host, bytes, NULL, task->error) && check_document(task, &document);
    crn_document_close(&document);
    return valid;
}

bool cairn_image_check(const cairn_image *image, const cairn_document_options *options, cairn_error *error) {
    crn_task task;
    crn_task_begin(&task, &image->host, options, error);
    bool valid = crn_task_check_package(&task, image, NULL, NULL);
    for (size_t i = 0; valid && i < crn_section_count(image); i++) {
        const crn_section *section = crn_section_at(image, i);
        valid = !crn_task_wants(&task, section) || crn_check_package(&task, section->bytes) ||
                crn_task_locate(&task, image, section);
    }
    return valid;
}
