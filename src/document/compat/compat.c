/* Which changes between two files' types would lose data: the packages, roots and objects of the older one.
 */
#include <inttypes.h>

#include "base/error.h"
#include "document/compat/comparison.h"
#include "package/tree/baseline.h"
#include "package/tree/convert.h"
#include "package/tree/dynamic.h"
#include "package/tree/reshape.h"

enum {
    FIRST_REVISION_WITH_FACTS = 2
};

/* How the older package uses one of its types. */
typedef struct type_use {
    bool is_embedded;
    bool is_target; /* of some reference */
    bool is_root;
    bool has_objects;
    bool is_found; /* in some package of the newer file */
} type_use;

typedef struct older_package {
    crn_document *document;
    const char *name;
    type_use *uses;
} older_package;

static uint32_t type_of_saved_root(const crn_document *document, const crn_root *root) {
    const uint32_t index = root->ref.text.data ? CRN_NONE : crn_target_of(document, root->ref);
    return index == CRN_NONE ? CRN_NONE : document->package->objects[index].type;
}

/* What a file names, but does not hold. What it has for a row that is gone is kept, so only keys count. */
static void note_outside_names(crn_comparison *job, const char *table) {
    if (table && crn_first_time(job, "table", table, ""))
        crn_task_report(&job->task, CAIRN_FINDING_NOTE, table,
                        "cannot be judged: its keys are the game's, and each one that old saves use must "
                        "remain, or have a rule");
}

static void survey_shape(crn_comparison *job, const older_package *older, const crn_shape *shape) {
    shape = crn_innermost(shape);
    if (shape->kind == CRN_KEY)
        note_outside_names(job, shape->table);
    else if (shape->kind == CRN_STRUCT)
        older->uses[shape->detail].is_embedded = true;
    else if (crn_is_reference(shape->kind) && shape->detail != CRN_NONE)
        older->uses[shape->detail].is_target = true;
}

static void survey_older(crn_comparison *job, const older_package *older) {
    const crn_package *package = older->document->package;
    for (uint32_t t = 0; t < job->old->type_count; t++)
        for (uint32_t f = 0; f < job->old->types[t].field_count; f++)
            survey_shape(job, older, job->old->types[t].fields[f].shape);
    for (uint32_t i = 0; i < package->object_count; i++)
        older->uses[package->objects[i].type].has_objects = true;
    for (uint32_t i = 0; i < package->root_count; i++) {
        const uint32_t type = type_of_saved_root(older->document, &package->roots[i]);
        if (type != CRN_NONE)
            older->uses[type].is_root = true;
    }
    if (package->import_count && crn_first_time(job, "imports", "", ""))
        crn_task_report(
            &job->task, CAIRN_FINDING_NOTE, older->name,
            "cannot be judged: it refers to mounted objects, which must remain in the game's data");
}

/* A type that is only ever a part is paired by where it is, and not by its name. */
static bool may_be_object(const type_use *use) {
    return !use->is_embedded || use->is_target || use->has_objects;
}

static bool is_still_pointed_at(const crn_comparison *job, uint32_t type) {
    for (; type != CRN_NONE; type = job->old->types[type].base)
        if (job->is_pointed_at[type])
            return true;
    return false;
}

/* Whether a load would miss a type. One that no property mentions is a root's, or is registered. */
static bool is_needed(const crn_comparison *job, const older_package *older, uint32_t type) {
    const type_use *use = &older->uses[type];
    const bool is_mentioned = use->is_embedded || use->is_target || job->old->types[type].base != CRN_NONE;
    if (crn_is_carried(&job->old->types[type].facts) || crn_is_built_in_type(job->old->types[type].name))
        return false;
    return use->is_root || !is_mentioned || is_still_pointed_at(job, type);
}

static uint32_t find_saved_root(const crn_package *package, crn_span name) {
    for (uint32_t i = 0; i < package->root_count; i++)
        if (crn_span_equal(package->roots[i].name, name))
            return i;
    return CRN_NONE;
}

/* The root of the newer package that once had this name, or CRN_NONE. */
static uint32_t find_renamed_saved_root(const crn_package *package, crn_span name) {
    for (uint32_t i = 0; i < package->schema->subject_count; i++) {
        const crn_fact_subject *subject = &package->schema->subjects[i];
        if (strcmp(subject->sort, CRN_SUBJECT_ROOT) == 0 &&
            crn_answers_to(subject->name, crn_fact(&subject->facts, 0, CRN_FACT_FORMERLY), name))
            return find_saved_root(package, crn_span_of(subject->name));
    }
    return CRN_NONE;
}

static const char *path_of_root(crn_comparison *job, const older_package *older, const crn_root *root) {
    crn_buffer_clear(&job->path);
    crn_put_format(&job->path, "%s%.*s", crn_prefix_of(older->name).text, CRN_SHOW(root->name));
    return crn_buffer_text(&job->path);
}

static void judge_root(crn_comparison *job, const older_package *older, const crn_root *old,
                       const crn_root *new) {
    const uint32_t before = type_of_saved_root(older->document, old);
    const uint32_t after = type_of_saved_root(job->newer, new);
    if (!crn_span_equal(old->name, new->name))
        crn_task_report(&job->task, CAIRN_FINDING_NOTE, path_of_root(job, older, old),
                        "this root is renamed to %.*s", CRN_SHOW(new->name));
    if (before == CRN_NONE || after == CRN_NONE)
        return;
    /* The root may be declared as any base of what it happens to hold. */
    uint32_t widest = after;
    while (job->new->types[widest].base != CRN_NONE)
        widest = job->new->types[widest].base;
    if (!crn_still_is_a(job, before, widest))
        crn_task_report(&job->task, CAIRN_FINDING_BREAKING, path_of_root(job, older, old),
                        "this root changes from %s to %s", job->old->types[before].name,
                        job->new->types[after].name);
}

static void judge_roots(crn_comparison *job, const older_package *older) {
    const crn_package *old = older->document->package;
    const crn_package *new = job->newer->package;
    crn_dictionary by_name = {.allocator = &job->task.host->allocator};
    bool *is_matched = CRN_NEW(&job->arena, bool, new->root_count);
    if (!is_matched || !crn_dictionary_reserve(&by_name, new->root_count))
        (void)crn_fail_memory(job->task.error);
    for (uint32_t i = 0; i < new->root_count &&crn_task_ok(&job->task); i++)
        crn_dictionary_put(&by_name, new->roots[i].name, i);
    for (uint32_t i = 0; is_matched && i < old->root_count && crn_task_ok(&job->task); i++) {
        uint32_t match = (uint32_t)crn_dictionary_get(&by_name, old->roots[i].name);
        if (match == CRN_NONE)
            match = find_renamed_saved_root(new, old->roots[i].name);
        if (match == CRN_NONE) {
            crn_task_report(&job->task, CAIRN_FINDING_BREAKING, path_of_root(job, older, &old->roots[i]),
                            "this root is gone");
            continue;
        }
        is_matched[match] = true;
        judge_root(job, older, &old->roots[i], &new->roots[match]);
    }
    for (uint32_t i = 0; is_matched && i < new->root_count &&crn_task_ok(&job->task); i++)
        if (!is_matched[i])
            crn_task_report(&job->task, CAIRN_FINDING_NOTE, path_of_root(job, older, &new->roots[i]),
                            "cannot be judged: this root is new, so loads need default_missing_roots");
    crn_dictionary_free(&by_name);
}

static bool has_any_migration(const crn_comparison *job) {
    for (uint32_t t = 0; t < job->old->type_count; t++) {
        const uint32_t counterpart = crn_type_counterpart(job->old, t, job->new);
        if (counterpart != CRN_NONE && job->new->types[counterpart].version != job->old->types[t].version)
            return true;
    }
    return false;
}

/* Where a file states no limits, its own values are the only evidence of what they were. The first that does
 * not convert is enough. */
static void try_saved_values(crn_comparison *job, crn_document *old) {
    cairn_error *error = job->task.error;
    crn_model model = crn_model_of(job->task.host, job->new, error);
    crn_converter converter = crn_converter_of(&old->model, &model);
    converter.heeds_facts = true;
    for (uint32_t i = 0; i < old->package->object_count && crn_task_ok(&job->task); i++) {
        const crn_shape from = crn_object_shape(old, i);
        const crn_shape to = crn_struct_shape(crn_type_counterpart(job->old, from.detail, job->new));
        crn_model_reset(&model);
        crn_model_reset(&old->model);
        const crn_value *value = to.detail == CRN_NONE ? NULL : crn_own_value(old, i);
        if (!value || !crn_task_ok(&job->task))
            continue;
        crn_convert(&converter, &from, value, &to, crn_defaults(&model, to.detail));
        if (error->code != CAIRN_ERROR_RANGE && error->code != CAIRN_ERROR_UNKNOWN &&
            error->code != CAIRN_ERROR_TYPE)
            continue;
        crn_error_in_object(error, old->package, i);
        const cairn_error misfit = *error;
        crn_error_clear(error);
        crn_task_report(&job->task, CAIRN_FINDING_BREAKING, misfit.path, "%s", misfit.reason);
        break;
    }
    crn_converter_free(&converter);
    crn_model_free(&model);
}

static void compare_with(crn_comparison *job, const older_package *older, const cairn_image *newer,
                         const crn_section *section) {
    crn_document new = {0};
    if (section && section->kind == CRN_SECTION_PACKAGE && crn_task_open(&job->task, &new, newer, section)) {
        job->newer = &new;
        job->new = new.package->schema;
        for (uint32_t t = 0; t < job->old->type_count; t++) {
            type_use *use = &older->uses[t];
            const uint32_t counterpart =
                use->is_found ? CRN_NONE : crn_type_counterpart(job->old, t, job->new);
            use->is_found |= counterpart != CRN_NONE;
            if (counterpart != CRN_NONE && may_be_object(use))
                crn_meet_pair(job, (crn_met_pair){t, counterpart, false, CRN_LOADER_ANSWERS});
        }
        crn_compare_pairs(job);
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): every package has a name */
        const bool is_namesake = strcmp(older->name, section->name) == 0;
        if (is_namesake)
            judge_roots(job, older);
        if (is_namesake && !job->old_states_facts && !job->task.reported[CAIRN_FINDING_BREAKING] &&
            !has_any_migration(job))
            try_saved_values(job, older->document);
    }
    job->newer = NULL;
    crn_document_close(&new);
}

static bool lacks_some_type(const crn_comparison *job, const older_package *older) {
    for (uint32_t t = 0; t < job->old->type_count; t++)
        if (!older->uses[t].is_found)
            return true;
    return false;
}

/* A type is looked for in the package of the same name, and then in the others. */
static void compare_package(crn_comparison *job, crn_document *old, const char *name,
                            const cairn_image *newer) {
    const crn_section *namesake = crn_image_find(newer, crn_span_of(name));
    job->old = old->package->schema;
    job->is_pointed_at = CRN_NEW(&job->arena, bool, job->old->type_count);
    const older_package older = {old, name, CRN_NEW(&job->arena, type_use, job->old->type_count)};
    if (!older.uses || !job->is_pointed_at) {
        (void)crn_fail_memory(job->task.error);
        return;
    }
    survey_older(job, &older);
    compare_with(job, &older, newer, namesake);
    for (size_t i = 0;
         i < crn_section_count(newer) && crn_task_ok(&job->task) && lacks_some_type(job, &older); i++)
        if (crn_section_at(newer, i) != namesake)
            compare_with(job, &older, newer, crn_section_at(newer, i));
    for (uint32_t t = 0; t < job->old->type_count && crn_task_ok(&job->task); t++) {
        const char *type = job->old->types[t].name;
        if (older.uses[t].is_found)
            continue;
        if (is_needed(job, &older, t) && crn_first_time(job, "lost", type, ""))
            crn_task_report(&job->task, CAIRN_FINDING_BREAKING, type,
                            "is not in the newer file, under any name");
        else if (!is_needed(job, &older, t) && crn_first_time(job, "dropped", type, ""))
            crn_task_report(&job->task, CAIRN_FINDING_NOTE, type, "is gone, and nothing needs it");
    }
}

bool cairn_image_compatible(const cairn_image *older, const cairn_image *newer,
                            const cairn_document_options *options, cairn_error *error) {
    const cairn_allocator *allocator = &older->host.allocator;
    crn_comparison job = {.old_states_facts = older->info.revision >= FIRST_REVISION_WITH_FACTS,
                          .pairs = {.allocator = allocator},
                          .done = {.allocator = allocator},
                          .arena = {.allocator = allocator},
                          .path = {.allocator = allocator},
                          .text = {.allocator = allocator}};
    crn_task *task = &job.task;
    crn_task_begin(task, &older->host, options, error);
    crn_task_check_package(task, older, NULL, NULL);
    for (size_t i = 0; i < crn_section_count(older) && crn_task_ok(task); i++) {
        const crn_section *section = crn_section_at(older, i);
        crn_document old = {0};
        if (crn_task_wants_content(task, section) && crn_task_open(task, &old, older, section))
            compare_package(&job, &old, section->name, newer);
        crn_document_close(&old);
    }
    const uint64_t count = task->reported[CAIRN_FINDING_BREAKING];
    if (count)
        crn_error_set(task->error, CAIRN_ERROR_CONFLICT, "%" PRIu64 " change%s would lose data", count,
                      count == 1 ? "" : "s");
    crn_buffer_free(&job.pairs);
    crn_dictionary_free(&job.done);
    crn_arena_free(&job.arena);
    crn_buffer_free(&job.path);
    crn_buffer_free(&job.text);
    return crn_task_ok(task);
}
