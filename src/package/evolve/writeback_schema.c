#include "package/evolve/writeback_schema.h"

#include "base/error.h"
#include "base/text.h"
#include "package/evolve/writeback_values.h"
#include "package/image/schema_codec.h"
#include "package/tree/baseline.h"
#include "package/tree/reshape.h"
#include "package/tree/unite.h"

/* `user` is the plan that pairs the types. */
static crn_field_fate take_what_is_unknown(void *user, const crn_type *source, uint32_t field,
                                           const crn_type *united) {
    const crn_struct_plan *plan = user;
    (void)source;
    (void)united;
    return plan && (plan->fields[field].member || plan->fields[field].retired) ? CRN_LEAVE_FIELD
                                                                               : CRN_ADD_FIELD;
}

static bool add_source(crn_writeback *job, crn_source *source) {
    const crn_plan *plan = source->plan;
    crn_addition addition;
    bool done = crn_unite_declarations(&addition, &job->schema, plan->schema) &&
                crn_schema_adopt_subjects(&job->schema, plan->schema);
    source->types = addition.types;
    for (uint32_t i = 0; done && i < plan->schema->type_count; i++)
        if (!plan->objects[i])
            done = crn_unite_fields(&addition, &plan->schema->types[i], source->types[i],
                                    (crn_field_policy){take_what_is_unknown, NULL});
    for (size_t i = 0; done && i < CRN_LENGTH(&plan->structs, crn_struct_plan *); i++) {
        crn_struct_plan *pair = CRN_ITEMS(&plan->structs, crn_struct_plan *)[i];
        done = crn_unite_fields(&addition, pair->file, crn_closure_type(job->closure, pair->live),
                                (crn_field_policy){take_what_is_unknown, pair});
    }
    return done ? crn_schema_finish(&job->schema, job->context->host.limits.depth, job->error)
                : crn_fail_memory(job->error);
}

static bool mark_carried(crn_writeback *job, crn_facts *facts) {
    return facts->count >= CRN_MOST_FACTS || crn_is_carried(facts) ||
           crn_facts_set(&job->schema.arena, facts, 0, CRN_FACT_CARRIED, "true") ||
           crn_fail_memory(job->error);
}

static bool mark_carried_names(crn_writeback *job, const crn_enum *names, uint32_t known) {
    if (names->count == known && !crn_schema_facts(&job->schema, CRN_SUBJECT_ENUM, names->name)->count)
        return true;
    crn_facts *facts = crn_schema_add_subject(&job->schema, CRN_SUBJECT_ENUM, names->name);
    if (!facts)
        return job->schema.subject_count == CRN_MOST_SUBJECTS || crn_fail_memory(job->error);
    crn_buffer list = {.allocator = job->arena.allocator};
    for (uint32_t i = known; i < names->count; i++)
        crn_put_format(&list, "%s%s", i > known ? " " : "", names->names[i].name);
    *facts = (crn_facts){NULL, 0};
    const bool marked =
        crn_facts_set(&job->schema.arena, facts, 0, CRN_FACT_CARRIED, crn_buffer_text(&list)) && !list.failed;
    crn_buffer_free(&list);
    return marked || crn_fail_memory(job->error);
}

/* A load brings a carried list or arm into step only in the structs that it makes. Those that it keeps as
 * unknown data may still hold a stale one. */
static void pass_on_doubts(crn_writeback *job, const crn_source *source) {
    const crn_schema *file = source->plan->schema;
    for (uint32_t t = 0; t < file->type_count; t++) {
        const crn_struct_plan *plan = source->plan->objects[t];
        for (uint32_t i = 0; plan && i < plan->file->field_count; i++) {
            const crn_field *field = &plan->file->fields[i];
            const crn_member *member = plan->fields[i].member;
            if (member && (member->is_arm || member->node->width) && crn_may_be_stale(&field->facts))
                crn_mark_field(job, source->types[t], (uint32_t)(member - plan->live->members),
                               CRN_FACT_DOUBTFUL);
        }
    }
}

/* Tells the build that knows them which properties and types this one only carried. */
static bool mark_additions(crn_writeback *job) {
    const crn_schema *known = &job->closure->schema;
    crn_facts *whole = crn_schema_add_subject(&job->schema, CRN_SUBJECT_CONTENT, CRN_SUBJECT_OF_UNKNOWN);
    if (whole ? !mark_carried(job, whole) : job->schema.subject_count < CRN_MOST_SUBJECTS)
        return crn_fail_memory(job->error);
    for (uint32_t e = 0; e < known->enum_count; e++)
        if (!mark_carried_names(job, &job->schema.enums[e], known->enums[e].count))
            return false;
    for (uint32_t t = known->type_count; t < job->schema.type_count; t++)
        if (!crn_is_built_in_type(job->schema.types[t].name) &&
            !mark_carried(job, &job->schema.types[t].facts))
            return false;
    for (uint32_t t = 0; t < known->type_count; t++)
        for (uint32_t f = known->types[t].field_count; f < job->schema.types[t].field_count; f++)
            if (!mark_carried(job, &job->schema.types[t].fields[f].facts))
                return false;
    for (size_t i = 0; i < crn_source_count(job); i++)
        pass_on_doubts(job, crn_source_at(job, i));
    return crn_model_ok(&job->model);
}

static bool find_what_may_gain(crn_writeback *job) {
    const crn_schema *known = &job->closure->schema;
    job->may_gain = CRN_NEW(&job->arena, bool, known->type_count);
    job->is_wider = CRN_NEW(&job->arena, bool, known->type_count);
    if (!job->may_gain || !job->is_wider)
        return crn_fail_memory(job->error);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t t = 0; t < known->type_count; t++) {
            const crn_type *type = &known->types[t];
            bool widens = job->schema.types[t].field_count > type->field_count;
            for (uint32_t i = 0; !widens && i < type->field_count; i++)
                widens = crn_is_wider(job, type->fields[i].shape);
            changed = changed || widens != job->is_wider[t];
            job->is_wider[t] = widens;
            bool gains = widens;
            for (uint32_t i = 0; !gains && i < type->field_count; i++)
                gains = crn_may_gain(job, type->fields[i].shape);
            changed = changed || gains != job->may_gain[t];
            job->may_gain[t] = gains;
        }
    }
    return true;
}

/* The game's types come first, since an unknown one takes their defaults for what they have gained. */
static void gather_defaults(crn_writeback *job, crn_source *source, const crn_value **defaults) {
    const crn_plan *plan = source->plan;
    crn_model *model = &source->document.model;
    source->converter.type_defaults = defaults;
    for (size_t i = 0; i < CRN_LENGTH(&plan->structs, crn_struct_plan *); i++) {
        const crn_struct_plan *pair = CRN_ITEMS(&plan->structs, crn_struct_plan *)[i];
        const uint32_t type = crn_closure_type(job->closure, pair->live);
        defaults[type] = crn_write_back_object(
            job, source, pair, pair->live->defaults,
            crn_defaults(model, (uint32_t)(pair->file - plan->schema->types)), &crn_zero, defaults[type]);
    }
    for (uint32_t t = 0; t < plan->schema->type_count; t++)
        if (!plan->objects[t])
            defaults[source->types[t]] = crn_carry_object(job, source, t, crn_defaults(model, t), &crn_zero,
                                                          defaults[source->types[t]]);
    source->converter.type_defaults = NULL;
}

static const crn_value *with_unknown_defaults(crn_writeback *job, const crn_shape *shape,
                                              const crn_value *value, const crn_value *const *own);

static const crn_value *struct_with_unknown_defaults(crn_writeback *job, const crn_shape *shape,
                                                     const crn_value *value, const crn_value *const *own) {
    const crn_type *type = &job->schema.types[shape->detail];
    const uint32_t known = job->closure->schema.types[shape->detail].field_count;
    crn_value *copy = crn_value_copy(&job->model, shape, value ? value : &crn_zero, type->field_count);
    for (uint32_t i = 0; copy && i < type->field_count; i++) {
        const crn_value *part = crn_value_at(i < known ? value : own[shape->detail], i);
        if (i < known && (part || !crn_is_arm(&job->schema, shape, i)))
            part = with_unknown_defaults(job, type->fields[i].shape, part, own);
        crn_value_put(copy, (crn_item){i, CRN_NO_NAME, part});
    }
    return copy && copy->count ? copy : value;
}

/* Gives each struct inside one of the game's defaults the unknown values of its own type's. `value` may be
 * NULL.
 */
static const crn_value *with_unknown_defaults(crn_writeback *job, const crn_shape *shape,
                                              const crn_value *value, const crn_value *const *own) {
    if (shape->kind == CRN_STRUCT && job->may_gain[shape->detail])
        return struct_with_unknown_defaults(job, shape, value, own);
    const bool has_elements = shape->kind == CRN_ARRAY || (crn_is_sequence(shape->kind) &&
                                                           shape->kind != CRN_GRID && value && value->count);
    if (!has_elements || !crn_may_gain(job, shape))
        return value;
    const crn_value *blank = with_unknown_defaults(job, shape->element, NULL, own);
    const crn_rows rows = crn_align(&job->model, shape, blank && shape->kind == CRN_ARRAY ? shape->detail : 0,
                                    value, NULL, NULL);
    crn_value *copy = blank && rows.begin ? crn_value_new(&job->model, value ? value->form : CRN_FORM_DIRECT,
                                                          crn_row_count(rows))
                                          : NULL;
    for (const crn_row *row = rows.begin; copy && row != rows.end; row++)
        crn_value_add(copy, row->index, row->name,
                      row->values[0] ? with_unknown_defaults(job, shape->element, row->values[0], own)
                                     : blank);
    return copy ? copy : value;
}

/* `own` is NULL, or what an earlier round has gathered. */
static void gather_all_defaults(crn_writeback *job, const crn_value **defaults, const crn_value *const *own) {
    for (uint32_t t = 0; t < job->closure->schema.type_count; t++) {
        const crn_shape shape = crn_struct_shape(t);
        defaults[t] = crn_widen(job, &shape, &shape, crn_defaults(&job->captured.model, t));
        if (own)
            defaults[t] = with_unknown_defaults(job, &shape, defaults[t], own);
    }
    for (size_t i = crn_source_count(job); i-- > 0;)
        gather_defaults(job, crn_source_at(job, i), defaults);
}

/* A struct that is in a place which the kept packages lack needs its type's unknown defaults, and those are
 * known only after a first round. */
static bool add_kept_defaults(crn_writeback *job) {
    const crn_value **defaults = crn_begin_defaults(&job->schema, &job->model);
    const crn_value **own = crn_model_array(&job->model, job->schema.type_count, sizeof *own);
    job->from_zero = true;
    if (defaults && own) {
        gather_all_defaults(job, own, NULL);
        gather_all_defaults(job, defaults, own);
    }
    job->from_zero = false;
    return crn_finish_defaults(&job->schema, &job->model, defaults);
}

bool crn_extend_schema(crn_writeback *job) {
    bool done = crn_schema_decode(&job->schema, crn_buffer_span(&job->closure->schema_bytes),
                                  job->context->host.limits.depth, job->error);
    for (size_t i = 0; done && i < crn_source_count(job); i++)
        done = add_source(job, crn_source_at(job, i));
    return done && mark_additions(job) && find_what_may_gain(job) && add_kept_defaults(job);
}
