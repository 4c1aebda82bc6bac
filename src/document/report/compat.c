/* Which changes between two files' types would lose data. */
#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "document/core/task.h"
#include "package/tree/convert.h"
#include "package/tree/dynamic.h"

typedef struct comparison {
    crn_task task;
    const crn_schema *old;
    const crn_schema *new;
    crn_dictionary compared; /* the names of old types and enums that have been looked at */
    crn_arena names;
    crn_buffer path, text;
} comparison;

static const char *path_of(comparison *job, const char *owner, const char *part) {
    crn_buffer_clear(&job->path);
    crn_put_format(&job->path, "%s%s%s", owner, part ? "." : "", part ? part : "");
    return crn_buffer_text(&job->path);
}

/* How many bits of magnitude a kind holds exactly. */
static unsigned precision_of(crn_kind kind) {
    if (crn_is_float(kind))
        return kind == CRN_F32 ? 24 : 53;
    return kind == CRN_BOOL ? 1 : 8 * crn_kind_size(kind) - crn_is_signed(kind);
}

static bool number_fits(const comparison *job, const crn_shape *old, const crn_shape *new) {
    if (crn_has_names(old) && crn_has_names(new)) {
        const crn_enum *before = &job->old->enums[old->detail];
        const crn_enum *after = &job->new->enums[new->detail];
        bool fits = before->is_flags == after->is_flags;
        /* An enum that keeps its name is reported on its own. */
        for (uint32_t i = 0; fits && strcmp(before->name, after->name) != 0 && i < before->count; i++)
            fits = crn_match_enum_name(after, &before->names[i]) != CRN_NONE;
        return fits;
    }
    if (crn_is_float(old->kind) && !crn_is_float(new->kind))
        return false;
    if (crn_is_signed(old->kind) && !crn_is_signed(new->kind) && !crn_is_float(new->kind))
        return false;
    return precision_of(old->kind) <= precision_of(new->kind);
}

/* Whether whatever was an `old` is a `new`, where CRN_NONE is any type. */
static bool type_fits(const comparison *job, uint32_t old, uint32_t new) {
    const uint32_t same = old == CRN_NONE ? CRN_NONE : crn_match_type(job->new, &job->old->types[old]);
    return crn_schema_is_a(job->new, same, new);
}

static bool shape_fits(const comparison *job, const crn_shape *old, const crn_shape *new) {
    if (old->kind <= CRN_F64 && new->kind <= CRN_F64)
        return number_fits(job, old, new);
    if (crn_is_stringlike(old->kind) && crn_is_stringlike(new->kind))
        return old->kind == new->kind || new->kind == CRN_BYTES ||
               (new->kind == CRN_STRING && old->kind != CRN_BYTES);
    if (crn_is_reference(old->kind) && crn_is_reference(new->kind))
        return (old->kind == CRN_WEAK || new->kind == CRN_REF) && type_fits(job, old->detail, new->detail);
    if (old->kind == CRN_ARRAY && new->kind == CRN_LIST)
        return shape_fits(job, old->element, new->element);
    if (old->kind != new->kind)
        return false;
    if (old->kind == CRN_STRUCT)
        return crn_match_type(job->new, &job->old->types[old->detail]) == new->detail;
    return !crn_is_sequence(old->kind) || ((old->kind != CRN_ARRAY || old->detail <= new->detail) &&
                                           shape_fits(job, old->element, new->element));
}

static void compare_shapes(comparison *job, const char *path, const crn_shape *old, const crn_shape *new,
                           cairn_finding_kind loss) {
    crn_buffer *text = &job->text;
    crn_buffer_clear(text);
    crn_put_shape(text, job->old, old);
    const size_t middle = text->size;
    crn_put_shape(text, job->new, new);
    const char *both = crn_buffer_text(text);
    const bool fits = shape_fits(job, old, new);
    if (text->failed)
        (void)crn_fail_memory(job->task.error);
    else if (!fits || text->size != 2 * middle || memcmp(both, both + middle, middle) != 0)
        crn_task_report(&job->task, fits ? CAIRN_FINDING_NOTE : loss, path,
                        "changes from %.*s to %s, which %s", (int)middle, both, both + middle,
                        fits ? "holds every old value" : "does not hold every old value");
}

static void compare_fields(comparison *job, const crn_type *old, const crn_type *new,
                           cairn_finding_kind loss) {
    for (const crn_field *field = old->fields; field != old->fields + old->field_count; field++) {
        const char *path = path_of(job, old->name, field->name);
        const uint32_t match = crn_match_field(new, field);
        if (match == CRN_NONE && crn_has_word(new->retired, crn_span_of(field->name))) {
            crn_task_report(&job->task, CAIRN_FINDING_NOTE, path, "is retired");
        } else if (match == CRN_NONE) {
            crn_task_report(&job->task, loss, path, "is gone, and is neither renamed nor retired");
        } else {
            if (strcmp(field->name, new->fields[match].name) != 0)
                crn_task_report(&job->task, CAIRN_FINDING_NOTE, path, "is renamed to %s",
                                new->fields[match].name);
            compare_shapes(job, path, field->shape, new->fields[match].shape, loss);
        }
    }
    for (const crn_field *field = new->fields; field != new->fields + new->field_count; field++)
        if (crn_match_field(old, field) == CRN_NONE)
            crn_task_report(&job->task, CAIRN_FINDING_NOTE, path_of(job, new->name, field->name), "is new");
}

static void compare_types(comparison *job, const crn_type *old, const crn_type *new) {
    if (strcmp(old->name, new->name) != 0)
        crn_task_report(&job->task, CAIRN_FINDING_NOTE, old->name, "is renamed to %s", new->name);
    const bool migrates = new->version > old->version;
    if (new->version != old->version)
        crn_task_report(&job->task, migrates ? CAIRN_FINDING_NOTE : CAIRN_FINDING_BREAKING, old->name,
                        "goes from version %" PRIu32 " to %" PRIu32 ", so %s", old->version, new->version,
                        migrates ? "the game's migration answers for its changes" : "old saves are refused");
    if (old->base != CRN_NONE && !crn_schema_is_a(job->new, (uint32_t)(new - job->new->types),
                                                  crn_match_type(job->new, &job->old->types[old->base])))
        crn_task_report(&job->task, CAIRN_FINDING_BREAKING, old->name, "no longer extends %s",
                        job->old->types[old->base].name);
    compare_fields(job, old, new, migrates ? CAIRN_FINDING_NOTE : CAIRN_FINDING_BREAKING);
}

static void compare_enums(comparison *job, const crn_enum *old, const crn_enum *new) {
    for (const crn_enum_name *name = old->names; name != old->names + old->count; name++) {
        const char *path = path_of(job, old->name, name->name);
        const uint32_t match = crn_match_enum_name(new, name);
        if (match == CRN_NONE)
            crn_task_report(&job->task, CAIRN_FINDING_BREAKING, path, "is gone, and is not renamed");
        else if (strcmp(name->name, new->names[match].name) != 0)
            crn_task_report(&job->task, CAIRN_FINDING_NOTE, path, "is renamed to %s", new->names[match].name);
    }
}

/* Returns whether the name is being compared for the first time. */
static bool mark_compared(comparison *job, const char *name) {
    if (crn_dictionary_get(&job->compared, crn_span_of(name)) != CRN_ABSENT)
        return false;
    const char *copy = crn_arena_text(&job->names, crn_span_of(name));
    return (copy && crn_dictionary_put(&job->compared, crn_span_of(copy), 0)) ||
           crn_fail_memory(job->task.error);
}

static void compare_schemas(comparison *job) {
    for (const crn_type *type = job->old->types; type != job->old->types + job->old->type_count; type++) {
        const uint32_t match = crn_match_type(job->new, type);
        if (match != CRN_NONE && mark_compared(job, type->name))
            compare_types(job, type, &job->new->types[match]);
    }
    for (uint32_t i = 0; i < job->old->enum_count; i++) {
        const crn_enum *names = &job->old->enums[i];
        const uint32_t match = crn_schema_find_enum(job->new, crn_span_of(names->name));
        if (match != CRN_NONE && mark_compared(job, names->name))
            compare_enums(job, names, &job->new->enums[match]);
    }
}

static uint32_t type_of_saved_root(const crn_document *document, const crn_root *root) {
    const uint32_t index = root->ref.text.data ? CRN_NONE : crn_target_of(document, root->ref);
    return index == CRN_NONE ? CRN_NONE : document->package->objects[index].type;
}

static void check_root_changes(comparison *job, const crn_document *old, const crn_document *new,
                               const char *package) {
    crn_dictionary roots = {.allocator = &job->task.host->allocator};
    for (uint32_t i = 0; i < new->package->root_count; i++)
        if (!crn_dictionary_put(&roots, new->package->roots[i].name, i))
            (void)crn_fail_memory(job->task.error);
    for (uint32_t i = 0; i < old->package->root_count; i++) {
        const crn_root *root = &old->package->roots[i];
        const size_t match = crn_dictionary_get(&roots, root->name);
        const uint32_t before = type_of_saved_root(old, root);
        const uint32_t after =
            match == CRN_ABSENT ? CRN_NONE : type_of_saved_root(new, &new->package->roots[match]);
        crn_buffer_clear(&job->path);
        crn_put_format(&job->path, "%s%.*s", crn_prefix_of(package).text, CRN_SHOW(root->name));
        if (match == CRN_ABSENT)
            crn_task_report(&job->task, CAIRN_FINDING_BREAKING, crn_buffer_text(&job->path),
                            "this root is gone");
        else if (before != CRN_NONE && after != CRN_NONE && job->new->types[after].base == CRN_NONE &&
                 !type_fits(job, before, after))
            crn_task_report(&job->task, CAIRN_FINDING_BREAKING, crn_buffer_text(&job->path),
                            "this root changes from %s to %s", job->old->types[before].name,
                            job->new->types[after].name);
    }
    crn_dictionary_free(&roots);
}

static void compare_with(comparison *job, const crn_document *old, const char *name, const cairn_image *newer,
                         const crn_section *section) {
    crn_document new = {0};
    if (section && section->kind == CRN_SECTION_PACKAGE && crn_task_open(&job->task, &new, newer, section)) {
        job->new = new.package->schema;
        compare_schemas(job);
        if (crn_span_is(crn_span_of(name), section->name))
            check_root_changes(job, old, &new, name);
    }
    crn_document_close(&new);
}

static const crn_type *first_not_compared(const comparison *job, const crn_type *from) {
    for (; from != job->old->types + job->old->type_count; from++)
        if (crn_dictionary_get(&job->compared, crn_span_of(from->name)) == CRN_ABSENT)
            return from;
    return NULL;
}

/* A type is looked for in the package of the same name, and then in the others. */
static void compare_package(comparison *job, const crn_document *old, const char *name,
                            const cairn_image *newer) {
    const crn_section *namesake = crn_image_find(newer, crn_span_of(name));
    job->old = old->package->schema;
    compare_with(job, old, name, newer, namesake);
    const crn_type *left = first_not_compared(job, job->old->types);
    for (size_t i = 0; left && i < crn_section_count(newer) && crn_task_ok(&job->task); i++) {
        if (crn_section_at(newer, i) != namesake)
            compare_with(job, old, name, newer, crn_section_at(newer, i));
        left = first_not_compared(job, left);
    }
    for (; left; left = first_not_compared(job, left + 1))
        if (mark_compared(job, left->name))
            crn_task_report(&job->task, CAIRN_FINDING_BREAKING, left->name,
                            "is not in the newer file, under any name");
}

bool cairn_image_compatible(const cairn_image *older, const cairn_image *newer,
                            const cairn_document_options *options, cairn_error *error) {
    const cairn_allocator *allocator = &older->host.allocator;
    comparison job = {.compared = {.allocator = allocator},
                      .names = {.allocator = allocator},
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
    crn_dictionary_free(&job.compared);
    crn_arena_free(&job.names);
    crn_buffer_free(&job.path);
    crn_buffer_free(&job.text);
    return crn_task_ok(task);
}
