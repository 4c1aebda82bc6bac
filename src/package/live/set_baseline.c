/* Making and forgetting baselines. */
#include "base/error.h"
#include "package/live/settle_baseline.h"
#include "reflect/types/indexing.h"
#include "reflect/walk/existing.h"

typedef struct baseline_job {
    cairn_context *context;
    cairn_error *error;
    crn_roots roots;
    crn_baseline *made; /* not yet the context's */
} baseline_job;

static void free_baseline(cairn_context *context, crn_baseline *baseline) {
    crn_release_made(context, &baseline->made, &context->host.allocator, true);
    crn_buffer_free(&baseline->made);
    crn_dictionary_free(&baseline->by_key);
    crn_arena_free(&baseline->arena);
    crn_release(&context->host.allocator, baseline);
}

static void free_baselines(cairn_context *context, crn_baseline *first) {
    while (first) {
        crn_baseline *next = first->next;
        free_baseline(context, first);
        first = next;
    }
}

static void destroy_baselines(crn_attachment *attachment, cairn_context *context) {
    free_baselines(context, ((crn_baselines *)attachment)->first);
    crn_release(&context->host.allocator, attachment);
}

static crn_baselines *attach_baselines(cairn_context *context) {
    if (!context->attachments[CRN_ATTACHED_BASELINES]) {
        crn_baselines *all = crn_allocate(&context->host.allocator, sizeof *all);
        if (!all)
            return NULL;
        *all = (crn_baselines){{destroy_baselines}, NULL};
        context->attachments[CRN_ATTACHED_BASELINES] = &all->attachment;
    }
    return (crn_baselines *)context->attachments[CRN_ATTACHED_BASELINES];
}

static const uint8_t *holder_of(const crn_node *node, const uint8_t *value) {
    return node->form == CAIRN_I_FORM_TABLE_STATE ? NULL : value;
}

/* Drops the baseline that `holder` had, and any whose array was where `start` is and so has been freed. */
static void drop_baselines(cairn_context *context, const crn_node *node, const uint8_t *holder,
                           const uint8_t *start) {
    crn_baselines *all = (crn_baselines *)context->attachments[CRN_ATTACHED_BASELINES];
    for (crn_baseline **link = all ? &all->first : NULL; link && *link;) {
        crn_baseline *baseline = *link;
        if (baseline->node == node && (baseline->holder == holder || (start && baseline->start == start))) {
            *link = baseline->next;
            free_baseline(context, baseline);
        } else {
            link = &baseline->next;
        }
    }
}

static bool copy_row_keys(crn_baseline *baseline) {
    baseline->keys = CRN_NEW(&baseline->arena, const char *, baseline->count);
    for (size_t i = 0; baseline->keys && i < baseline->count; i++) {
        const crn_enum_name *name = crn_element_name(baseline->node, i);
        if (!name)
            continue;
        baseline->keys[i] = crn_arena_text(&baseline->arena, crn_span_of(name->name));
        if (!baseline->keys[i] || !crn_dictionary_put(&baseline->by_key, crn_span_of(baseline->keys[i]), i))
            return false;
    }
    return baseline->keys != NULL;
}

static bool copy_rows(const baseline_job *job, crn_baseline *baseline, const crn_view *view, crn_frame *up) {
    crn_allocation_log log;
    crn_allocations_init(&log, job->context, NULL, job->error);
    log.ignores_allocators = true;
    bool copied = true;
    for (crn_frame frame = crn_sequence_frame(up, view->node, view->width);
         copied && frame.index < view->count; frame.index++) {
        const uint8_t *row = crn_view_at(view, frame.index);
        uint8_t *copy = baseline->rows + frame.index * view->stride;
        if (crn_is_unused_row(view, frame.index))
            continue;
        memcpy(copy, row, view->stride);
        copied = crn_duplicate_value(&log, view->node->element, copy, row, &frame);
    }
    copied = copied && crn_index_maps(&log);
    if (copied) {
        crn_put(&baseline->made, log.made.data, log.made.size);
        copied = !baseline->made.failed || crn_fail_memory(job->error);
    }
    crn_allocations_close(&log, copied);
    return copied;
}

static crn_baseline *new_baseline(baseline_job *job, const crn_view *view, const uint8_t *value) {
    const cairn_allocator *allocator = &job->context->host.allocator;
    crn_baseline *baseline = crn_allocate(allocator, sizeof *baseline);
    if (!baseline)
        return NULL;
    *baseline = (crn_baseline){.node = view->node,
                               .holder = holder_of(view->node, value),
                               .start = view->count ? crn_view_at(view, 0) : NULL,
                               .count = view->count,
                               .width = view->width,
                               .scan = crn_scan_for_change,
                               .by_key = {.allocator = allocator},
                               .made = {.allocator = allocator},
                               .arena = {.allocator = allocator},
                               .next = job->made};
    job->made = baseline;
    baseline->rows = crn_arena_array(&baseline->arena, view->count, view->stride);
    return baseline->rows && (view->node->kind != CRN_MAP || copy_row_keys(baseline)) ? baseline : NULL;
}

static bool was_made_already(const baseline_job *job, const crn_node *node, const uint8_t *value) {
    for (const crn_baseline *baseline = job->made; baseline; baseline = baseline->next)
        if (baseline->node == node && baseline->holder == holder_of(node, value))
            return true;
    return false;
}

/* Calls `found` for the existing arrays inside the rows of another. */
static bool each_in_rows(baseline_job *job, const crn_view *view, crn_frame *up, crn_existing_found found) {
    const crn_node *element = view->node->element;
    crn_frame frame = crn_sequence_frame(up, view->node, view->width);
    if (frame.depth > job->context->host.limits.depth)
        return crn_fail_depth(job->error, job->context->host.limits.depth);
    for (; element->traits & CRN_HOLDS_EXISTING && frame.index < view->count; frame.index++)
        if (!crn_each_existing(element, crn_view_at(view, frame.index), &frame, found, job))
            return false;
    return true;
}

static bool view_existing(const baseline_job *job, const crn_node *node, const uint8_t *value,
                          const crn_frame *frame, crn_view *view) {
    if (crn_view_of(job->context, node, value, &frame->scope, view, job->error) &&
        (node->layout == CAIRN_GRID_FLAT || crn_check_rows(view, job->error)))
        return true;
    return crn_fail_in_frame(job->context, frame, job->error);
}

static bool remember_found(void *user, const crn_node *node, uint8_t *value, crn_frame *frame) {
    baseline_job *job = user;
    crn_view view;
    if (was_made_already(job, node, value) || crn_is_generated(node->names))
        return true;
    if (!view_existing(job, node, value, frame, &view))
        return false;
    if (view.is_null)
        return true;
    crn_baseline *baseline = new_baseline(job, &view, value);
    if (!baseline)
        return crn_fail_memory(job->error);
    return copy_rows(job, baseline, &view, frame) && each_in_rows(job, &view, frame, remember_found);
}

static bool settle_found(void *user, const crn_node *node, uint8_t *value, crn_frame *frame) {
    baseline_job *job = user;
    crn_baseline *baseline = job->made;
    while (baseline && (baseline->node != node || baseline->holder != holder_of(node, value)))
        baseline = baseline->next;
    if (!baseline || baseline->stamp[0])
        return true;
    crn_view view;
    return view_existing(job, node, value, frame, &view) &&
           crn_settle_baseline(job->context, job->roots.closure, baseline, job->made, frame, job->error) &&
           each_in_rows(job, &view, frame, settle_found);
}

static bool forget_found(void *user, const crn_node *node, uint8_t *value, crn_frame *frame) {
    baseline_job *job = user;
    crn_view view;
    if (!view_existing(job, node, value, frame, &view) || !each_in_rows(job, &view, frame, forget_found))
        return false;
    drop_baselines(job->context, node, holder_of(node, value), view.count ? crn_view_at(&view, 0) : NULL);
    return true;
}

/* A table's state is found by type, so that a game need not have begun when its data is remembered. */
static bool each_table_state(baseline_job *job, crn_existing_found found) {
    const crn_closure *closure = job->roots.closure;
    for (uint32_t t = 0; t < closure->schema.type_count; t++) {
        const crn_class *type = crn_closure_class(closure, t);
        crn_frame frame = crn_struct_frame(NULL, type->defaults, type->defaults);
        for (uint32_t i = 0; i < type->member_count; i++) {
            frame.member = &type->members[i];
            if (frame.member->node->form == CAIRN_I_FORM_TABLE_STATE &&
                !found(job, frame.member->node, NULL, &frame))
                return false;
        }
    }
    return true;
}

static bool each_under_roots(baseline_job *job, crn_existing_found found) {
    for (size_t i = 0; i < crn_root_count(&job->roots); i++) {
        const crn_live_root *root = crn_root_at(&job->roots, i);
        uint8_t *object = root->in_place ? root->address : crn_load_pointer(root->address);
        if (object && !crn_each_existing(&root->type->self, object, NULL, found, job)) {
            crn_error_prepend_path(job->error, "%s", root->name);
            return false;
        }
    }
    return each_table_state(job, found);
}

static void publish_baselines(baseline_job *job, crn_baselines *all) {
    for (const crn_baseline *baseline = job->made; baseline; baseline = baseline->next)
        drop_baselines(job->context, baseline->node, baseline->holder, baseline->start);
    while (job->made) {
        crn_baseline *baseline = job->made;
        job->made = baseline->next;
        baseline->next = all->first;
        all->first = baseline;
    }
}

bool cairn_set_baseline(cairn_context *context, cairn_root roots, cairn_error *error) {
    cairn_error spare;
    baseline_job job = {.context = context, .error = crn_error_begin(error, &spare)};
    bool done = crn_roots_open(context, roots, CRN_NAMES_IGNORED, &job.roots, job.error) &&
                each_under_roots(&job, remember_found) && each_under_roots(&job, settle_found);
    crn_baselines *all = done ? attach_baselines(context) : NULL;
    if (all)
        publish_baselines(&job, all);
    else if (done)
        done = crn_fail_memory(job.error);
    free_baselines(context, job.made);
    crn_buffer_free(&job.roots.list);
    return done;
}

bool cairn_forget_baseline(cairn_context *context, cairn_root roots, cairn_error *error) {
    cairn_error spare;
    baseline_job job = {.context = context, .error = crn_error_begin(error, &spare)};
    const bool done = crn_roots_open(context, roots, CRN_NAMES_IGNORED, &job.roots, job.error) &&
                      each_under_roots(&job, forget_found);
    crn_buffer_free(&job.roots.list);
    return done;
}
