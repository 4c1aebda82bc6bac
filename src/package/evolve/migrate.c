#include "package/evolve/migrate.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "package/image/schema_codec.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/convert.h"
#include "package/tree/reshape.h"
#include "reflect/schema/spelling.h"
#include "reflect/walk/resolve.h"

const crn_member *crn_member_called(const crn_class *type, crn_span name) {
    return type ? crn_class_find_member(type, name) : NULL;
}

/* No flags at all are empty text, which a callback can take apart at its bars like any other. */
static crn_span flags_as_text(crn_migrator *job, crn_kind kind, const crn_enum *names, uint64_t word) {
    crn_buffer text = {.allocator = &job->model.host->allocator};
    if (word)
        crn_put_word(&text, kind, names, word);
    if (text.failed)
        (void)crn_fail_memory(job->error);
    const crn_span spelling = crn_model_text(&job->model, crn_buffer_span(&text));
    crn_buffer_free(&text);
    return spelling;
}

crn_dynamic crn_leaf_as_dynamic(crn_migrator *job, const crn_shape *shape, const crn_value *value) {
    crn_dynamic leaf = value->leaf;
    const crn_enum *names = crn_has_names(shape) ? &job->schema.enums[shape->detail] : NULL;
    const size_t name = names ? crn_map_get(&names->by_value, leaf.word) : CRN_ABSENT;
    if (shape->kind == CRN_DYNAMIC)
        return leaf;
    if (names && (names->is_flags || name != CRN_ABSENT))
        return (crn_dynamic){.kind = CRN_DYNAMIC_STRING,
                             .text = names->is_flags ? flags_as_text(job, shape->kind, names, leaf.word)
                                                     : crn_span_of(names->names[name].name)};
    if (crn_is_float(shape->kind)) {
        const double real = crn_real_of(shape->kind, leaf.word);
        memcpy(&leaf.word, &real, sizeof real);
        leaf.kind = CRN_DYNAMIC_FLOAT;
    } else if (shape->kind <= CRN_U64) {
        if (shape->kind == CRN_U64 && leaf.word >> 63)
            crn_error_set(job->error, CAIRN_ERROR_RANGE,
                          "%" PRIu64 " is too large for a migration's 64 signed bits", leaf.word);
        leaf.kind = shape->kind == CRN_BOOL ? CRN_DYNAMIC_BOOL : CRN_DYNAMIC_INTEGER;
    } else if (crn_is_stringlike(shape->kind)) {
        leaf.kind = !leaf.text.data            ? CRN_DYNAMIC_NULL
                    : shape->kind == CRN_BYTES ? CRN_DYNAMIC_BYTES
                                               : CRN_DYNAMIC_STRING;
    } else {
        if (leaf.ref.text.data)
            crn_error_set(job->error, CAIRN_ERROR_TYPE,
                          "a migration can move this reference only to a property of its own");
        leaf.kind = leaf.ref.kind == CRN_REF_NULL ? CRN_DYNAMIC_NULL : CRN_DYNAMIC_REF;
    }
    return leaf;
}

static bool run_step(cairn_migration *migration, uint32_t version) {
    const crn_class *live = migration->live;
    cairn_error *error = migration->job->error;
    const crn_migration_step *step = NULL;
    for (size_t i = 0; i < CRN_LENGTH(&live->migrations, crn_migration_step); i++)
        if (CRN_ITEMS(&live->migrations, crn_migration_step)[i].version == version)
            step = &CRN_ITEMS(&live->migrations, crn_migration_step)[i];
    if (!step || !step->migrate)
        return crn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                        "%s has no migration from version %" PRIu32 " to %" PRIu32
                        ", and this build reads version %" PRIu32,
                        live->options.name, version, version + 1, live->options.version);
    /* The callback gets an error of its own, so that nothing it does can clear a failure. */
    cairn_error refusal;
    if (!crn_call_migrate(step, migration, crn_error_clear(&refusal)))
        crn_error_set(error, refusal.code ? refusal.code : CAIRN_ERROR_REFUSED, "%s",
                      refusal.code ? refusal.reason : "it was refused");
    if (error->code != CAIRN_OK && error->code != CAIRN_ERROR_MEMORY)
        crn_error_append_reason(error, ", in the migration of %s from version %" PRIu32, live->options.name,
                                version);
    return error->code == CAIRN_OK;
}

static const crn_value *run_steps(crn_migrator *job, uint32_t type, const crn_value *value) {
    cairn_migration migration = {job, crn_struct_shape(type), job->classes[type], value};
    uint32_t version = job->old.package->schema->types[type].version;
    while (version < migration.live->options.version && run_step(&migration, version))
        version++;
    for (uint32_t i = 0; crn_model_ok(&job->model) && i < migration.value->count; i++) {
        const crn_item *item = &migration.value->items[i];
        const crn_field *field = &job->schema.types[type].fields[item->index];
        if (item->value != &crn_inherited &&
            strncmp(field->name, CRN_REPLACED_PREFIX, sizeof CRN_REPLACED_PREFIX - 1) == 0)
            crn_error_set(job->error, CAIRN_ERROR_TYPE,
                          "the migration of %s gives %s another shape in some structs but not in this one",
                          migration.live->options.name, field->was);
    }
    return migration.value;
}

static const crn_value *rewrite_value(crn_migrator *job, const crn_shape *from, const crn_value *value,
                                      const crn_shape *to);

/* Members come first, so a callback sees them as the game's version of their types has them. */
static const crn_value *rewrite_struct(crn_migrator *job, const crn_shape *shape, const crn_value *value) {
    const crn_type *from = &job->old.package->schema->types[shape->detail];
    const crn_type *to = &job->schema.types[shape->detail];
    crn_value *result = crn_value_new(&job->model, CRN_FORM_DIRECT, to->field_count);
    if (!result)
        return &crn_zero;
    result->rest = value->rest;
    for (uint32_t i = 0; i < from->field_count; i++) {
        const crn_value *child = crn_value_at(value, i);
        if (child || !(value->rest || from->fields[i].flags & CRN_FIELD_CONDITIONAL))
            crn_value_add(
                result, i, CRN_NO_NAME,
                rewrite_value(job, from->fields[i].shape, child ? child : &crn_zero, to->fields[i].shape));
        if (!crn_model_ok(&job->model)) {
            crn_error_in_child(&job->old.model, shape, value, i, CRN_NO_NAME);
            return &crn_zero;
        }
    }
    for (uint32_t i = from->field_count; i < to->field_count; i++)
        crn_value_add(result, i, CRN_NO_NAME, &crn_inherited);
    return job->runs_callbacks && job->classes[shape->detail] ? run_steps(job, shape->detail, result)
                                                              : result;
}

/* Each different flat cell is migrated once. */
static const crn_value *rewrite_grid(crn_migrator *job, const crn_shape *from, const crn_value *value,
                                     const crn_shape *to) {
    const size_t size = from->element->packed_size;
    crn_dictionary seen = {.allocator = &job->model.host->allocator};
    crn_grid_builder builder;
    crn_grid_begin(&builder, &job->model, to, value->cells->width, value->cells->height);
    const crn_value **cells = crn_model_array(&job->model, crn_cell_count(value), sizeof *cells);
    for (uint32_t i = 0; cells && i < crn_cell_count(value) && crn_model_ok(&job->model); i++) {
        const crn_span bytes = {value->cells->bytes.data + i * size, size};
        const size_t earlier = size ? crn_dictionary_get(&seen, bytes) : CRN_ABSENT;
        cells[i] = earlier != CRN_ABSENT
                       ? cells[earlier]
                       : rewrite_value(job, from->element, crn_cell_at(&job->old.model, from, value, i),
                                       to->element);
        if (!crn_model_ok(&job->model))
            crn_error_in_child(&job->old.model, from, value, i, CRN_NO_NAME);
        else if (size && earlier == CRN_ABSENT && !crn_dictionary_put(&seen, bytes, i))
            (void)crn_fail_memory(job->error);
        else
            crn_grid_put(&builder, i, cells[i]);
    }
    crn_dictionary_free(&seen);
    return crn_grid_finish(&builder);
}

static bool needs_rewriting(const crn_migrator *job, const crn_shape *from, const crn_shape *to) {
    from = crn_innermost(from);
    return from->kind == CRN_STRUCT ? job->is_affected[from->detail] : from->kind != crn_innermost(to)->kind;
}

static const crn_value *rewrite_value(crn_migrator *job, const crn_shape *from, const crn_value *value,
                                      const crn_shape *to) {
    const bool is_no_map = from->kind == CRN_MAP && value == &crn_zero;
    if (value->form == CRN_FORM_INHERITED || is_no_map || !needs_rewriting(job, from, to))
        return value;
    if (crn_is_leaf(from))
        return crn_leaf_new(&job->model, crn_leaf_as_dynamic(job, from, value));
    if (from->kind == CRN_STRUCT)
        return rewrite_struct(job, from, value);
    if (from->kind == CRN_GRID)
        return value->cells ? rewrite_grid(job, from, value, to) : value;
    crn_value *result = crn_value_copy(&job->model, from, value, 0);
    for (uint32_t i = 0; result && i < result->count; i++) {
        crn_item *item = &result->items[i];
        item->value = rewrite_value(job, from->element, item->value, to->element);
        if (!crn_model_ok(&job->model)) {
            crn_error_in_child(&job->old.model, from, value, item->index, item->name);
            return &crn_zero;
        }
    }
    if (result && from->kind == CRN_ARRAY && result->count < from->detail)
        result->rest =
            rewrite_value(job, from->element, crn_unlisted(&job->old.model, from, value, 0), to->element);
    return result ? result : &crn_zero;
}

static bool type_is_affected(const crn_migrator *job, uint32_t type) {
    const crn_type *from = &job->old.package->schema->types[type];
    const crn_type *to = &job->schema.types[type];
    bool affected = job->classes[type] || from->field_count != to->field_count;
    for (uint32_t i = 0; !affected && i < from->field_count; i++)
        affected = from->fields[i].flags != to->fields[i].flags ||
                   needs_rewriting(job, from->fields[i].shape, to->fields[i].shape);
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
                crn_subtract_zero(&job->model, &shape, rewrite_value(job, &shape, records[t], &shape));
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
    value = rewrite_value(job, &shape, value, &shape);
    if (crn_model_ok(&job->model))
        value = crn_subtract(&job->model, &shape, value,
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

static crn_blob *attempt_migration(crn_migrator *job, crn_span *bytes) {
    const crn_package *package = job->old.package;
    crn_writer writer;
    crn_writer_init(&writer, &package->host->allocator);
    job->reshaped = false;
    if (crn_schema_finish(&job->schema, package->host->limits.depth, job->error)) {
        find_affected_types(job);
        rewrite_defaults(job);
    }
    for (uint32_t i = 0; i < package->object_count && crn_model_ok(&job->model); i++)
        rewrite_object(job, i, &writer);
    crn_copy_roots(&job->old, &writer);
    return crn_finish_reshaped(&job->model, &writer, bytes);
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

crn_blob *crn_migrate(const crn_package *package, const crn_plan *plan, const cairn_load_options *options,
                      crn_span *bytes, cairn_error *error) {
    const crn_host *host = package->host;
    crn_migrator job = {.plan = plan, .error = error, .schema = crn_schema_empty(&host->allocator)};
    job.model = crn_model_of(host, &job.schema, error);
    crn_blob *blob = NULL;
    if (crn_document_view(&job.old, package, error) &&
        crn_schema_decode(&job.schema, package->schema_bytes, host->limits.depth, error) &&
        choose_classes(&job))
        while (!(blob = attempt_migration(&job, bytes)) && job.reshaped)
            crn_error_clear(error);
    if (blob && options && options->report)
        report_migrations(&job, options);
    crn_model_free(&job.model);
    crn_schema_free(&job.schema);
    crn_document_close(&job.old);
    return blob;
}
