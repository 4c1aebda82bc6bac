/* The game's schema, with the types, properties and enum names of the kept packages after its own. */
#include "base/error.h"
#include "package/evolve/writeback.h"
#include "package/image/schema_codec.h"
#include "package/tree/baseline.h"
#include "package/tree/reshape.h"

/* A name whose value the game uses for another gets one that neither side has. */
static bool extend_enum(crn_writeback *job, crn_enum *names, const crn_enum *kept) {
    crn_enum_name *all = crn_schema_grow(&job->schema, names->names, names->count, kept->count, sizeof *all);
    if (!all)
        return false;
    uint64_t bits = 0;
    uint64_t spare = 0;
    uint32_t count = names->count;
    for (uint32_t i = 0; i < count; i++)
        bits |= all[i].value;
    const uint64_t known_bits = bits;
    for (uint32_t i = 0; i < kept->count; i++)
        bits |= kept->names[i].value;
    for (uint32_t i = 0; i < kept->count; i++) {
        crn_enum_name name = kept->names[i];
        if (crn_match_enum_name(names, &name) != CRN_NONE)
            continue;
        if (names->is_flags && name.value & known_bits) {
            /* A union of several flags says nothing that they do not. */
            if (name.value & (name.value - 1) || !(name.value = ~bits & (bits + 1)))
                continue;
            bits |= name.value;
        } else if (!names->is_flags && crn_map_get(&names->by_value, name.value) != CRN_ABSENT) {
            while (crn_map_get(&names->by_value, spare) != CRN_ABSENT ||
                   crn_map_get(&kept->by_value, spare) != CRN_ABSENT)
                spare++;
            name.value = spare++;
        }
        all[count++] = name;
    }
    names->names = all;
    names->count = count;
    return true;
}

/* Types and enums share their names. So a kept one whose name now belongs to the other sort gains
 * underscores. NULL if out of memory. */
static const char *usable_name(crn_writeback *job, const crn_schema *kept, const char *name,
                               const crn_dictionary *other_sort) {
    for (bool taken = crn_dictionary_get(other_sort, crn_span_of(name)) != CRN_ABSENT; taken;) {
        const size_t size = strlen(name);
        char *longer = crn_schema_grow(&job->schema, name, size, 2, 1);
        if (!longer)
            return NULL;
        longer[size] = '_';
        longer[size + 1] = '\0';
        const crn_span text = crn_span_of(name = longer);
        taken = crn_dictionary_get(other_sort, text) != CRN_ABSENT || crn_schema_declares(kept, text) ||
                crn_schema_declares(&job->closure->schema, text);
    }
    return name;
}

static bool add_enums(crn_writeback *job, crn_source *source) {
    const crn_schema *kept = source->plan->schema;
    crn_schema *schema = &job->schema;
    crn_enum *all = crn_schema_grow(schema, schema->enums, schema->enum_count, kept->enum_count, sizeof *all);
    if (!all || !(source->enums = CRN_NEW(&job->arena, uint32_t, kept->enum_count)))
        return false;
    schema->enums = all;
    for (uint32_t i = 0; i < kept->enum_count; i++) {
        const crn_enum *names = &kept->enums[i];
        const char *name = usable_name(job, kept, names->name, &schema->type_by_name);
        if (!name)
            return false;
        source->enums[i] = crn_schema_find_enum(schema, crn_span_of(name));
        if (source->enums[i] == CRN_NONE)
            all[source->enums[i] = schema->enum_count++] = (crn_enum){
                .name = name, .is_flags = names->is_flags, .count = names->count, .names = names->names};
        else if (!extend_enum(job, &all[source->enums[i]], names))
            return false;
    }
    return true;
}

static bool add_types(crn_writeback *job, crn_source *source) {
    const crn_schema *kept = source->plan->schema;
    crn_schema *schema = &job->schema;
    crn_type *all = crn_schema_grow(schema, schema->types, schema->type_count, kept->type_count, sizeof *all);
    if (!all || !(source->types = CRN_NEW(&job->arena, uint32_t, kept->type_count)))
        return false;
    schema->types = all;
    for (uint32_t i = 0; i < kept->type_count; i++) {
        const crn_struct_plan *known = source->plan->objects[i];
        crn_type type = kept->types[i];
        if (!known && !(type.name = usable_name(job, kept, type.name, &schema->enum_by_name)))
            return false;
        source->types[i] = known ? crn_closure_type(job->closure, known->live)
                                 : crn_schema_find_type(schema, crn_span_of(type.name));
        if (source->types[i] != CRN_NONE)
            continue;
        /* The build that knows a renamed type finds it by its former name. */
        type.was = type.name == kept->types[i].name ? type.was : kept->types[i].name;
        type.base = CRN_NONE;
        type.field_count = 0;
        type.by_name = (crn_dictionary){0};
        all[source->types[i] = schema->type_count++] = type;
    }
    return true;
}

static crn_shape *copy_kept_shape(crn_writeback *job, const crn_source *source, const crn_shape *kept) {
    crn_shape *first = NULL;
    for (crn_shape **link = &first; kept; kept = kept->element, link = &(*link)->element) {
        if (!(*link = crn_schema_grow(&job->schema, kept, 1, 0, sizeof *kept)))
            return NULL;
        if (crn_has_names(kept))
            (*link)->detail = source->enums[kept->detail];
        else if (kept->kind == CRN_STRUCT || (crn_is_reference(kept->kind) && kept->detail != CRN_NONE))
            (*link)->detail = source->types[kept->detail];
    }
    return first;
}

/* `plan` is NULL for a type that the game lacks. */
static bool add_kept_fields(crn_writeback *job, const crn_source *source, crn_type *type,
                            const crn_type *kept, const crn_struct_plan *plan) {
    crn_field *all =
        crn_schema_grow(&job->schema, type->fields, type->field_count, kept->field_count, sizeof *all);
    if (!all)
        return false;
    type->fields = all;
    type->by_name.allocator = job->arena.allocator;
    for (uint32_t i = 0; i < kept->field_count; i++) {
        crn_field field = kept->fields[i];
        if ((plan && (plan->fields[i].member || plan->fields[i].retired)) ||
            crn_type_find_field(type, crn_span_of(field.name)) != CRN_NONE)
            continue;
        if (!(field.shape = copy_kept_shape(job, source, field.shape)) ||
            !crn_dictionary_put(&type->by_name, crn_span_of(field.name), type->field_count))
            return false;
        all[type->field_count++] = field;
    }
    return true;
}

static bool add_source(crn_writeback *job, crn_source *source) {
    const crn_plan *plan = source->plan;
    bool done = add_enums(job, source) && add_types(job, source) &&
                crn_schema_adopt_subjects(&job->schema, plan->schema);
    for (uint32_t i = 0; done && i < plan->schema->type_count; i++) {
        const crn_type *kept = &plan->schema->types[i];
        crn_type *type = &job->schema.types[source->types[i]];
        if (type->base == CRN_NONE && kept->base != CRN_NONE &&
            !crn_schema_is_a(&job->schema, source->types[kept->base], source->types[i]))
            type->base = source->types[kept->base];
        done = plan->objects[i] || add_kept_fields(job, source, type, kept, NULL);
    }
    for (size_t i = 0; done && i < CRN_LENGTH(&plan->structs, crn_struct_plan *); i++) {
        const crn_struct_plan *pair = CRN_ITEMS(&plan->structs, crn_struct_plan *)[i];
        done = add_kept_fields(job, source, &job->schema.types[crn_closure_type(job->closure, pair->live)],
                               pair->file, pair);
    }
    return done ? crn_schema_finish(&job->schema, job->context->host.limits.depth, job->error)
                : crn_fail_memory(job->error);
}

bool crn_may_gain(const crn_writeback *job, const crn_shape *shape) {
    shape = crn_innermost(shape);
    return shape->kind == CRN_STRUCT ? job->may_gain[shape->detail] : shape->kind >= CRN_REF;
}

static bool find_what_may_gain(crn_writeback *job) {
    const crn_schema *known = &job->closure->schema;
    if (!(job->may_gain = CRN_NEW(&job->arena, bool, known->type_count)))
        return crn_fail_memory(job->error);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t t = 0; t < known->type_count; t++) {
            const crn_type *type = &known->types[t];
            bool gains = job->schema.types[t].field_count > type->field_count;
            for (uint32_t i = 0; !gains && i < type->field_count; i++)
                gains = crn_may_gain(job, type->fields[i].shape);
            changed = changed || gains != job->may_gain[t];
            job->may_gain[t] = gains;
        }
    }
    return true;
}

static void gather_defaults(crn_writeback *job, crn_source *source, const crn_value **defaults) {
    const crn_plan *plan = source->plan;
    crn_model *model = &source->document.model;
    for (uint32_t t = 0; t < plan->schema->type_count; t++)
        if (!plan->objects[t])
            defaults[source->types[t]] = crn_carry_object(job, source, t, crn_defaults(model, t), &crn_zero,
                                                          defaults[source->types[t]]);
    for (size_t i = 0; i < CRN_LENGTH(&plan->structs, crn_struct_plan *); i++) {
        const crn_struct_plan *pair = CRN_ITEMS(&plan->structs, crn_struct_plan *)[i];
        const uint32_t type = crn_closure_type(job->closure, pair->live);
        defaults[type] = crn_write_back_object(
            job, source, pair, pair->live->defaults,
            crn_defaults(model, (uint32_t)(pair->file - plan->schema->types)), &crn_zero, defaults[type]);
    }
}

static bool add_kept_defaults(crn_writeback *job) {
    const crn_value **defaults = crn_begin_defaults(&job->schema, &job->model);
    job->from_zero = true;
    for (uint32_t t = 0; defaults && t < job->closure->schema.type_count; t++) {
        const crn_shape shape = crn_struct_shape(t);
        defaults[t] = crn_widen(job, &shape, &shape, crn_defaults(&job->captured.model, t));
    }
    for (size_t i = crn_source_count(job); defaults && i-- > 0;)
        gather_defaults(job, crn_source_at(job, i), defaults);
    job->from_zero = false;
    return crn_finish_defaults(&job->schema, &job->model, defaults);
}

bool crn_extend_schema(crn_writeback *job) {
    bool done = crn_schema_decode(&job->schema, crn_buffer_span(&job->closure->schema_bytes),
                                  job->context->host.limits.depth, job->error);
    for (size_t i = 0; done && i < crn_source_count(job); i++)
        done = add_source(job, crn_source_at(job, i));
    return done && find_what_may_gain(job) && add_kept_defaults(job);
}
