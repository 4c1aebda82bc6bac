#include "package/evolve/migration_values.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "package/image/scalar.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/reshape.h"
#include "package/tree/sealed.h"
#include "reflect/schema/spelling.h"
#include "reflect/types/access.h"
#include "reflect/types/callbacks.h"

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

static crn_dynamic marked_unsigned(crn_migrator *job, uint64_t word) {
    uint8_t bytes[CRN_MARKED_UNSIGNED_SIZE] = CRN_UNSIGNED_MARK;
    for (size_t i = 0; i < sizeof word; i++)
        bytes[sizeof CRN_UNSIGNED_MARK + i] = (uint8_t)(word >> 8 * i);
    return (crn_dynamic){.kind = CRN_DYNAMIC_BYTES,
                         .text = crn_model_text(&job->model, (crn_span){bytes, sizeof bytes})};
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
            return marked_unsigned(job, leaf.word);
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

/* Out of line, so that its error is not in the frame that recurses. */
static CRN_NOINLINE bool run_step(cairn_migration *migration, uint32_t version) {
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

static const crn_value *run_steps(crn_migrator *job, uint32_t type, const crn_value *value,
                                  crn_trails trails) {
    cairn_migration migration = {job,
                                 crn_struct_shape(type),
                                 job->classes[type],
                                 value,
                                 trails,
                                 {.allocator = &job->model.host->allocator}};
    uint32_t version = job->old.package->schema->types[type].version;
    while (version < migration.live->options.version && run_step(&migration, version))
        version++;
    crn_map_free(&migration.rooms);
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

/* Members come first, so a callback sees them as the game's version of their types has them. */
const crn_value *crn_migrate_struct(crn_migrator *job, const crn_shape *shape, const crn_value *value,
                                    crn_trails trails) {
    const crn_type *from = &job->old.package->schema->types[shape->detail];
    const crn_type *to = &job->schema.types[shape->detail];
    crn_value *result = crn_value_new(&job->model, CRN_FORM_DIRECT, to->field_count);
    if (!result)
        return &crn_zero;
    result->rest = value->rest;
    for (uint32_t i = 0; i < from->field_count; i++) {
        const crn_value *child = crn_value_at(value, i);
        if (child || !(value->rest || from->fields[i].flags & CRN_FIELD_CONDITIONAL))
            crn_value_add(result, i, CRN_NO_NAME,
                          crn_migrate_value(job, from->fields[i].shape, child ? child : &crn_zero,
                                            to->fields[i].shape));
        if (!crn_model_ok(&job->model)) {
            crn_error_in_child(&job->old.model, shape, value, i, CRN_NO_NAME);
            return &crn_zero;
        }
    }
    for (uint32_t i = from->field_count; i < to->field_count; i++)
        crn_value_add(result, i, CRN_NO_NAME, &crn_inherited);
    return job->runs_callbacks && job->classes[shape->detail] ? run_steps(job, shape->detail, result, trails)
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
                       : crn_migrate_value(job, from->element, crn_cell_at(&job->old.model, from, value, i),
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

bool crn_needs_rewriting(const crn_migrator *job, const crn_shape *from, const crn_shape *to) {
    from = crn_innermost(from);
    return from->kind == CRN_STRUCT ? job->is_affected[from->detail] : from->kind != crn_innermost(to)->kind;
}

const crn_value *crn_migrate_value(crn_migrator *job, const crn_shape *from, const crn_value *value,
                                   const crn_shape *to) {
    const bool is_no_map = from->kind == CRN_MAP && value == &crn_zero;
    if (value->form == CRN_FORM_INHERITED || is_no_map || !crn_needs_rewriting(job, from, to))
        return value;
    if (crn_is_sealed(value))
        return crn_sealed_new(&job->model, *value->seal); /* a copy, which a step may open */
    if (crn_is_leaf(from))
        return crn_leaf_new(&job->model, crn_leaf_as_dynamic(job, from, value));
    if (from->kind == CRN_STRUCT)
        return crn_migrate_struct(job, from, value, (crn_trails){0});
    if (from->kind == CRN_GRID)
        return value->cells ? rewrite_grid(job, from, value, to) : value;
    crn_value *result = crn_value_copy(&job->model, from, value, 0);
    for (uint32_t i = 0; result && i < result->count; i++) {
        crn_item *item = &result->items[i];
        item->value = crn_migrate_value(job, from->element, item->value, to->element);
        if (!crn_model_ok(&job->model)) {
            crn_error_in_child(&job->old.model, from, value, item->index, item->name);
            return &crn_zero;
        }
    }
    if (result && from->kind == CRN_ARRAY && result->count < from->detail)
        result->rest =
            crn_migrate_value(job, from->element, crn_unlisted(&job->old.model, from, value, 0), to->element);
    return result ? result : &crn_zero;
}

void crn_unseal_for_step(crn_migrator *job, const crn_shape *shape, const crn_value *value) {
    if (!crn_is_sealed(value))
        return;
    const crn_value *opened = crn_unsealed(&job->old.model, value, CRN_OPEN_ONE_LEVEL);
    opened = crn_migrate_value(job, value->seal->shape, opened, shape);
    if (crn_model_ok(&job->model))
        memcpy(crn_writable(value), opened, sizeof *opened);
}

static const crn_value *migrated_difference(crn_migrator *job, const crn_shape *from, const crn_value *value,
                                            const crn_shape *to, const crn_value *baseline) {
    value = crn_migrate_value(job, from, value, to);
    return crn_model_ok(&job->model) ? crn_subtract_migrated(job, to, value, baseline) : &crn_zero;
}

static const crn_value *reseal_elements(crn_migrator *job, const crn_shape *to, const crn_value *value,
                                        const crn_value *baseline) {
    crn_model *model = &job->model;
    const crn_shape *from = value->seal->shape;
    const uint32_t count = crn_element_count(from, value);
    crn_model_spend(model, count);
    crn_element_reader elements = crn_read_elements(&job->old.model, from, value);
    crn_element_writer result = crn_begin_elements(model, &job->old.model, to, NULL);
    for (uint32_t i = 0; i < count && crn_model_ok(model); i++) {
        const crn_value *element = crn_full_element(&elements, i);
        const crn_value *under = to->kind == CRN_LIST ? crn_fresh(model, to->element)
                                                      : crn_child(model, to, baseline, i, CRN_NO_NAME);
        const bool is_inherited = element->form == CRN_FORM_INHERITED;
        crn_add_element(&result, i,
                        is_inherited ? NULL
                                     : migrated_difference(job, from->element, element, to->element, under));
        if (!crn_model_ok(model))
            crn_error_in_child(&job->old.model, from, value, i, CRN_NO_NAME);
    }
    return crn_finish_elements(&result, NULL);
}

static const crn_value *reseal_struct(crn_migrator *job, const crn_shape *to, const crn_value *value,
                                      const crn_value *baseline) {
    crn_buffer bytes = {.allocator = &job->model.host->allocator};
    const crn_mark marks[] = {crn_model_mark(&job->model), crn_model_mark(&job->old.model)};
    const crn_value *difference = migrated_difference(
        job, value->seal->shape, crn_unsealed(&job->old.model, value, CRN_OPEN_ONE_LEVEL), to, baseline);
    if (crn_model_ok(&job->model))
        crn_encode(&bytes, &job->schema, to, difference, NULL);
    crn_model_rewind(&job->old.model, marks[1]);
    crn_model_rewind(&job->model, marks[0]);
    if (bytes.failed)
        (void)crn_fail_memory(job->error);
    const crn_seal seal = {.bytes = crn_model_text(&job->model, crn_buffer_span(&bytes)), .shape = to};
    crn_buffer_free(&bytes);
    return crn_sealed_new(&job->model, seal);
}

static const crn_value *reseal(void *user, const crn_shape *shape, const crn_value *value,
                               const crn_value *baseline) {
    crn_migrator *job = user;
    const crn_seal *seal = value->seal;
    if (!crn_needs_rewriting(job, seal->shape, shape) &&
        (shape->kind == CRN_LIST || crn_equal(&job->model, shape, seal->baseline, baseline)))
        return value;
    return shape->kind == CRN_STRUCT ? reseal_struct(job, shape, value, baseline)
                                     : reseal_elements(job, shape, value, baseline);
}

const crn_value *crn_subtract_migrated(crn_migrator *job, const crn_shape *shape, const crn_value *value,
                                       const crn_value *baseline) {
    return crn_subtract_sealed(&job->model, shape, value, baseline, (crn_resealer){reseal, job});
}
