#include "package/evolve/plan.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "package/evolve/plan_leaves.h"
#include "package/image/cell_parts.h"
#include "reflect/types/names.h"

typedef struct planner {
    crn_plan *plan;
    cairn_error *error;
    crn_map enums_seen;
} planner;

static void *allocate(const planner *job, size_t count, size_t size) {
    void *block = crn_arena_array(&job->plan->arena, count, size);
    if (!block)
        (void)crn_fail_memory(job->error);
    return block;
}

static CAIRN_I_PRINTF(5, 6) void note(const planner *job, cairn_change_kind kind, const char *type,
                                      const char *property, const char *format, ...) {
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *kept = allocate(job, strlen(message) + 8, 1);
    if (!kept)
        return;
    crn_copy_printable(kept, strlen(message) + 8, crn_span_of(message));
    crn_put(&job->plan->changes, &(cairn_change){kind, type, property, kept}, sizeof(cairn_change));
}

static crn_struct_plan *struct_plan_of(const planner *job, uint32_t file_type, const crn_class *live) {
    crn_plan *plan = job->plan;
    const uint64_t pair = (uint64_t)file_type << 32 | live->id;
    const size_t known = crn_map_get(&plan->struct_by_pair, pair);
    if (known != CRN_ABSENT)
        return CRN_ITEMS(&plan->structs, crn_struct_plan *)[known];
    crn_struct_plan *fields = allocate(job, 1, sizeof *fields);
    if (!fields)
        return NULL;
    *fields = (crn_struct_plan){.file = &plan->schema->types[file_type],
                                .live = live,
                                .index = (uint32_t)CRN_LENGTH(&plan->structs, crn_struct_plan *)};
    crn_put(&plan->structs, &fields, sizeof fields);
    if (plan->structs.failed || !crn_map_put(&plan->struct_by_pair, pair, fields->index))
        return (void)crn_fail_memory(job->error), NULL;
    return fields;
}

/* Returns whether every name has kept its value. */
static bool plan_names(planner *job, crn_value_plan *value) {
    const crn_enum *file = value->file_names;
    const crn_names *live = value->node->names;
    const crn_enum known = crn_enum_of_names(live);
    const uint64_t pair = (uint64_t)(uintptr_t)live ^ (uint64_t)value->shape->detail << 48;
    const size_t seen = crn_map_get(&job->enums_seen, pair);
    value->live_names = allocate(job, file->count, sizeof *value->live_names);
    if (seen == CRN_ABSENT && !crn_map_put(&job->enums_seen, pair, 0))
        (void)crn_fail_memory(job->error);
    bool unchanged = true;
    for (uint32_t i = 0; value->live_names && i < file->count; i++) {
        const uint32_t counterpart = crn_enum_counterpart(file, i, &known);
        const crn_enum_name *found = counterpart == CRN_NONE ? NULL : &known.names[counterpart];
        value->live_names[i] = found;
        unchanged = unchanged && found && found->value == file->names[i].value;
        if (seen == CRN_ABSENT && !found)
            note(job, CAIRN_CHANGE_UNKNOWN, live->name, file->names[i].name, "%s no longer has the name %s",
                 live->name, file->names[i].name);
        else if (seen == CRN_ABSENT && strcmp(found->name, file->names[i].name) != 0)
            note(job, CAIRN_CHANGE_RENAMED, live->name, found->name, "%s.%s was %s", live->name, found->name,
                 file->names[i].name);
    }
    return unchanged;
}

/* Returns whether the file's kinds are the game's. */
static bool plan_value(planner *job, crn_value_plan *value, const crn_shape *shape, const crn_node *node) {
    *value = (crn_value_plan){.shape = shape, .node = node};
    if (shape->kind == CRN_STRUCT && node->kind == CRN_STRUCT)
        value->fields = struct_plan_of(job, shape->detail, node->target);
    if (node->holds_bits && shape->kind == CRN_MAP)
        return shape->element->kind == CRN_BOOL;
    if (crn_is_sequence(shape->kind) && node->element) {
        value->element = allocate(job, 1, sizeof *value->element);
        return value->element && plan_value(job, value->element, shape->element, node->element) &&
               shape->kind == node->kind && (shape->kind != CRN_ARRAY || shape->detail == node->fixed_count);
    }
    if (crn_is_integer(shape->kind) && shape->detail != CRN_NONE)
        value->file_names = &job->plan->schema->enums[shape->detail];
    const bool named = value->file_names && crn_is_integer(node->kind) && node->names;
    value->direct = (!named || plan_names(job, value)) && shape->kind == node->kind && node->number.size;
    value->raw = value->direct && node->size == crn_kind_size(node->kind) && !node->number.bits &&
                 (!CRN_BIG_ENDIAN || node->size == 1);
    return shape->kind == node->kind;
}

static void pair_field(planner *job, crn_struct_plan *fields, uint32_t index, const crn_member *member) {
    const char *type = fields->live->options.name;
    crn_field_plan *field = &fields->fields[index];
    field->member = member;
    field->offset = member->offset;
    if (crn_fact(&field->field->facts, 0, CRN_FACT_PRUNED))
        note(job, CAIRN_CHANGE_RETIRED, type, member->options.name,
             "%s.%s has lost the elements that went stale while it was unknown", type, member->options.name);
    if (strcmp(field->field->name, member->options.name) != 0)
        note(job, CAIRN_CHANGE_RENAMED, type, member->options.name, "%s.%s was %s", type,
             member->options.name, field->field->name);
    if (!plan_value(job, &field->value, field->field->shape, member->node) &&
        !crn_is_migrated(field->field)) {
        crn_buffer shape = {.allocator = job->plan->arena.allocator};
        crn_put_shape(&shape, job->plan->schema, field->field->shape);
        note(job, CAIRN_CHANGE_CONVERTED, type, member->options.name, "%s.%s was saved as %s", type,
             member->options.name, crn_buffer_text(&shape));
        crn_buffer_free(&shape);
    }
    field->value.field = field->field;
}

static void pair_fields(planner *job, crn_struct_plan *fields) {
    const crn_class *live = fields->live;
    for (uint32_t m = 0; m < live->member_count; m++) {
        const crn_member *member = &live->members[m];
        const uint32_t index = crn_partner(crn_roll_of_members(live), m, crn_roll_of_fields(fields->file));
        fields->field_of_member[m] = index;
        if (index != CRN_NONE)
            pair_field(job, fields, index, member);
        else
            note(job, CAIRN_CHANGE_DEFAULTED, live->options.name, member->options.name,
                 "%s.%s is not in the file, and takes its default", live->options.name, member->options.name);
    }
}

static void plan_struct(planner *job, crn_struct_plan *fields) {
    const crn_type *file = fields->file;
    const crn_class *live = fields->live;
    if (file->version > live->options.version)
        crn_error_set(job->error, CAIRN_ERROR_TOO_NEW,
                      "the file has version %" PRIu32 " of %s, and this build reads up to %" PRIu32,
                      file->version, live->options.name, live->options.version);
    job->plan->has_older_version |= file->version < live->options.version;
    fields->fields = allocate(job, file->field_count, sizeof *fields->fields);
    fields->field_of_member = allocate(job, live->member_count, sizeof *fields->field_of_member);
    if (!fields->fields || !fields->field_of_member)
        return;
    for (crn_cell_parts part = crn_fields_of_cell(file); crn_next_part(&part);)
        fields->fields[part.index] =
            (crn_field_plan){.field = &file->fields[part.index], .cell_offset = (uint32_t)part.offset};
    pair_fields(job, fields);
    /* A file has a property that it retires itself only after a migration has removed it. */
    crn_span name;
    for (const char *list = file->retired; crn_next_word(&list, &name);) {
        const uint32_t f = crn_type_find_field(file, name);
        if (f != CRN_NONE && !fields->fields[f].member && crn_is_migrated(&file->fields[f]))
            fields->fields[f].retired = true;
    }
    for (crn_field_plan *field = fields->fields; field != fields->fields + file->field_count; field++) {
        if (field->member)
            continue;
        field->retired |= crn_field_is_retired(live->retired, field->field);
        job->plan->has_unknown |= !field->retired;
        note(job, field->retired ? CAIRN_CHANGE_RETIRED : CAIRN_CHANGE_UNKNOWN, live->options.name,
             field->field->name, "%s.%s is %s", live->options.name, field->field->name,
             field->retired ? "retired" : "not known to this build");
    }
}

static bool build_plan(crn_plan *plan, cairn_error *error) {
    planner job = {plan, error, {.allocator = plan->arena.allocator}};
    plan->objects = allocate(&job, plan->schema->type_count, sizeof *plan->objects);
    for (uint32_t t = 0; error->code == CAIRN_OK && t < plan->schema->type_count; t++) {
        const crn_type *file = &plan->schema->types[t];
        const uint32_t known = crn_type_counterpart(plan->schema, t, &plan->closure->schema);
        if (known == CRN_NONE) {
            note(&job, CAIRN_CHANGE_UNKNOWN, file->name, NULL, "the type %s is not known to this load",
                 file->name);
            continue;
        }
        const crn_class *live = crn_closure_class(plan->closure, known);
        if (strcmp(live->options.name, file->name) != 0)
            note(&job, CAIRN_CHANGE_RENAMED, live->options.name, NULL, "the type %s was %s",
                 live->options.name, file->name);
        plan->objects[t] = struct_plan_of(&job, t, live);
        plan->has_trailing |= live->trailing != NULL;
        plan->has_validators |= live->options.validate || live->real_type;
        plan->has_post_load |= live->options.post_load != NULL;
    }
    for (size_t i = 0; error->code == CAIRN_OK && i < CRN_LENGTH(&plan->structs, crn_struct_plan *); i++)
        plan_struct(&job, CRN_ITEMS(&plan->structs, crn_struct_plan *)[i]);
    for (size_t i = 0; error->code == CAIRN_OK && i < CRN_LENGTH(&plan->structs, crn_struct_plan *); i++)
        if (!crn_plan_leaves(&plan->arena, CRN_ITEMS(&plan->structs, crn_struct_plan *)[i]))
            (void)crn_fail_memory(error);
    crn_map_free(&job.enums_seen);
    return error->code == CAIRN_OK && (!plan->changes.failed || crn_fail_memory(error));
}

static void free_plan(crn_plan *plan) {
    const cairn_allocator *allocator = plan->arena.allocator;
    crn_buffer_free(&plan->structs);
    crn_buffer_free(&plan->changes);
    crn_map_free(&plan->struct_by_pair);
    crn_arena_free(&plan->arena);
    crn_release(allocator, plan);
}

typedef struct kept_plans {
    crn_attachment attachment;
    crn_plan *first;
} kept_plans;

static void destroy_plans(crn_attachment *attachment, cairn_context *context) {
    for (crn_plan *plan = ((kept_plans *)attachment)->first, *next; plan; plan = next) {
        next = plan->next;
        free_plan(plan);
    }
    crn_release(&context->host.allocator, attachment);
}

crn_plan *crn_plan_acquire(cairn_context *context, const crn_schema *schema, const crn_closure *closure,
                           cairn_error *error) {
    const cairn_allocator *allocator = &context->host.allocator;
    kept_plans *kept = (kept_plans *)context->attachments[CRN_ATTACHED_PLANS];
    if (!kept && (kept = crn_allocate(allocator, sizeof *kept))) {
        *kept = (kept_plans){{destroy_plans}, NULL};
        context->attachments[CRN_ATTACHED_PLANS] = &kept->attachment;
    }
    for (crn_plan *plan = kept ? kept->first : NULL; plan; plan = plan->next)
        if (plan->schema == schema && plan->closure == closure)
            return plan;
    crn_plan *plan = kept ? crn_allocate(allocator, sizeof *plan) : NULL;
    if (!plan)
        return (void)crn_fail_memory(error), NULL;
    *plan = (crn_plan){
        .schema = schema,
        .closure = closure,
        .identical = schema == &closure->schema,
        .has_instanced = crn_schema_has_instanced(schema),
        .has_carried = crn_is_carried(crn_schema_facts(schema, CRN_SUBJECT_CONTENT, CRN_SUBJECT_OF_UNKNOWN)),
        .structs = {.allocator = allocator},
        .changes = {.allocator = allocator},
        .struct_by_pair = {.allocator = allocator},
        .arena = {.allocator = allocator}};
    if (!build_plan(plan, error)) {
        free_plan(plan);
        return NULL;
    }
    if (plan->identical) {
        plan->next = kept->first;
        kept->first = plan;
    }
    return plan;
}

void crn_plan_release(crn_plan *plan) {
    if (plan && !plan->identical)
        free_plan(plan);
}
