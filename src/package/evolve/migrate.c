#include "package/evolve/migrate.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "package/evolve/migration_trails.h"
#include "package/evolve/migration_values.h"
#include "package/image/schema_codec.h"
#include "package/tree/baseline.h"
#include "package/tree/reshape.h"
#include "package/tree/sealed.h"
#include "reflect/walk/resolve.h"

const crn_member *crn_member_called(const crn_class *type, crn_span name) {
    return type ? crn_class_find_member(type, name) : NULL;
}

static bool type_is_affected(const crn_migrator *job, uint32_t type) {
    const crn_type *from = &job->old.package->schema->types[type];
    const crn_type *to = &job->schema.types[type];
    bool affected = job->classes[type] || from->field_count != to->field_count;
    for (uint32_t i = 0; !affected && i < from->field_count; i++)
        affected = from->fields[i].flags != to->fields[i].flags ||
                   crn_needs_rewriting(job, from->fields[i].shape, to->fields[i].shape);
    return affected;
}

/* A schema that still changes after a few rounds is rewritten whole, which keeps the work linear. */
static void find_affected_types(crn_migrator *job) {
    const uint32_t most_rounds = 16;
    bool changed = true;
    for (uint32_t round = 0; changed; round++) {
        changed = false;
        for (uint32_t t = job->old.package->schema->type_count; t-- > 0;)
            if (!job->is_affected[t] && (round == most_rounds || type_is_affected(job, t)))
                changed = job->is_affected[t] = true;
    }
}

static bool rewrite_defaults(crn_migrator *job) {
    const crn_value **records = crn_begin_defaults(&job->schema, &job->model);
    job->runs_callbacks = false;
    for (uint32_t t = 0; records && t < job->old.package->schema->type_count; t++) {
        const crn_shape shape = crn_struct_shape(t);
        records[t] = crn_defaults(&job->old.model, t);
        if (job->is_affected[t])
            records[t] =
                crn_subtract_zero(&job->model, &shape, crn_migrate_value(job, &shape, records[t], &shape));
    }
    job->runs_callbacks = true;
    return crn_finish_defaults(&job->schema, &job->model, records);
}

static void rewrite_object(crn_migrator *job, uint32_t index, crn_writer *writer) {
    const crn_package *package = job->old.package;
    const crn_shape shape = crn_object_shape(&job->old, index);
    crn_extras extras = crn_object_extras(&job->old, index);
    crn_model_reset(&job->model);
    crn_model_reset(&job->old.model);
    if (!job->is_affected[shape.detail]) {
        crn_copy_object(&job->old, index, NULL, writer);
        return;
    }
    const crn_value *value = crn_own_value(&job->old, index);
    if (!crn_model_ok(&job->model))
        return;
    value = crn_migrate_value(job, &shape, value, &shape);
    if (crn_model_ok(&job->model))
        value = crn_subtract_migrated(job, &shape, value,
                                      crn_own_baseline(&job->model, shape.detail, extras.archetype));
    extras.archetype = crn_carry_ref(&job->old, extras.archetype, writer);
    if (crn_model_ok(&job->model))
        crn_write_object(writer, &job->schema, package->objects[index], &extras, value);
    if (writer->records.size > package->host->limits.memory_bytes)
        crn_error_set(job->error, CAIRN_ERROR_LIMIT,
                      "once migrated the objects need more than the %" PRIu64 " bytes of memory allowed",
                      package->host->limits.memory_bytes);
    if (!crn_model_ok(&job->model))
        crn_error_in_object(job->error, package, index);
}

static crn_blob *attempt_migration(const cairn_context *context, crn_migrator *job, crn_span *bytes) {
    const crn_package *package = job->old.package;
    crn_writer writer;
    crn_writer_init(&writer, &package->host->allocator);
    crn_keep_imports(package, &writer);
    job->old.references.seals = true;
    job->reshaped = false;
    if (crn_schema_finish(&job->schema, package->host->limits.depth, job->error)) {
        find_affected_types(job);
        rewrite_defaults(job);
    }
    for (uint32_t i = 0; i < package->object_count && crn_model_ok(&job->model); i++)
        rewrite_object(job, i, &writer);
    crn_copy_roots(&job->old, &writer);
    crn_blob *migrated = crn_finish_reshaped(&job->model, &writer, bytes);
    return migrated && job->has_moved ? CRN_FEATURE(context, crn_redirect_moved)(job, migrated, bytes)
                                      : migrated;
}

static bool choose_classes(crn_migrator *job) {
    const crn_plan *plan = job->plan;
    job->classes = CRN_NEW(&job->schema.arena, const crn_class *, plan->schema->type_count);
    job->is_affected = CRN_NEW(&job->schema.arena, bool, plan->schema->type_count);
    if (!job->classes || !job->is_affected)
        return crn_fail_memory(job->error);
    for (size_t i = 0; i < CRN_LENGTH(&plan->structs, crn_struct_plan *); i++) {
        const crn_struct_plan *pair = CRN_ITEMS(&plan->structs, crn_struct_plan *)[i];
        const size_t type = (size_t)(pair->file - plan->schema->types);
        job->schema.types[type].retired = NULL; /* from here on it lists what the callbacks remove */
        if (pair->file->version == pair->live->options.version)
            continue;
        if (job->classes[type] || (plan->objects[type] && plan->objects[type] != pair))
            return crn_fail(
                job->error, CAIRN_ERROR_TYPE,
                "the file's %s is more than one type in this build, so it cannot be migrated to %s",
                pair->file->name, pair->live->options.name);
        job->classes[type] = pair->live;
        job->schema.types[type].version = pair->live->options.version;
    }
    return true;
}

static void report_migrations(const crn_migrator *job, const cairn_load_options *options) {
    for (uint32_t t = 0; t < job->plan->schema->type_count; t++) {
        const crn_class *live = job->classes[t];
        char message[200];
        if (!live)
            continue;
        (void)snprintf(message, sizeof message, "%s was migrated from version %" PRIu32 " to %" PRIu32,
                       live->options.name, job->plan->schema->types[t].version, live->options.version);
        options->report(options->user,
                        &(cairn_change){CAIRN_CHANGE_MIGRATED, live->options.name, NULL, message});
    }
}

crn_blob *crn_migrate(const cairn_context *context, const crn_package *package, const crn_plan *plan,
                      const cairn_load_options *options, crn_span *bytes, cairn_error *error) {
    const crn_host *host = package->host;
    crn_migrator job = {.plan = plan, .error = error, .schema = crn_schema_empty(&host->allocator)};
    job.model = crn_model_of(host, &job.schema, error);
    crn_blob *blob = NULL;
    if (crn_document_view(&job.old, package, error) &&
        crn_schema_decode(&job.schema, package->schema_bytes, host->limits.depth, error) &&
        choose_classes(&job))
        while (!(blob = attempt_migration(context, &job, bytes)) && job.reshaped)
            crn_error_clear(error);
    if (blob && options && options->report)
        report_migrations(&job, options);
    crn_model_free(&job.model);
    crn_schema_free(&job.schema);
    crn_document_close(&job.old);
    return blob;
}
