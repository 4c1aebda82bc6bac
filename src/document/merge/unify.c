#include "document/merge/unify.h"

#include <inttypes.h>

#include "base/error.h"
#include "package/image/schema_codec.h"
#include "package/tree/baseline.h"
#include "package/tree/convert.h"

typedef struct unifier {
    crn_schema schema; /* borrows its names from the sources */
    const crn_schema *base;
    const crn_schema *source;
    uint32_t *types; /* for each of the source's, its index in `schema` */
    uint32_t *enums;
    crn_buffer spellings[2];
    cairn_error *error;
} unifier;

/* A copy with room for `more`; NULL if out of memory. */
static void *enlarge(unifier *job, const void *items, size_t count, size_t more, size_t size) {
    void *larger = crn_arena_array(&job->schema.arena, count + more, size);
    if (!larger)
        (void)crn_fail_memory(job->error);
    return larger && count ? memcpy(larger, items, count * size) : larger;
}

static bool add_names(unifier *job, crn_enum *names, const crn_enum *source) {
    crn_enum_name *all = enlarge(job, names->names, names->count, source->count, sizeof *all);
    if (!all)
        return false;
    uint64_t used = 0;
    for (uint32_t i = 0; i < names->count + source->count; i++) {
        const uint64_t value = i < names->count ? all[i].value : source->names[i - names->count].value;
        used = names->is_flags ? used | value : (int64_t)value > (int64_t)used ? value : used;
    }
    uint32_t count = names->count;
    for (const crn_enum_name *name = source->names; name != source->names + source->count; name++) {
        if (crn_match_enum_name(names, name) != CRN_NONE)
            continue;
        all[count] = *name;
        /* Both sides may have given the next number to different names. */
        if (crn_map_get(&names->by_value, name->value) != CRN_ABSENT) {
            all[count].value = names->is_flags ? ~used & (used + 1) : used + 1;
            used = names->is_flags ? used | all[count].value : used + 1;
        }
        count++;
    }
    names->names = all;
    names->count = count;
    return true;
}

static crn_shape *translate_shape(unifier *job, const crn_shape *source) {
    crn_shape *shape = enlarge(job, source, 1, 0, sizeof *shape);
    if (!shape)
        return NULL;
    if (crn_is_sequence(shape->kind))
        return (shape->element = translate_shape(job, source->element)) ? shape : NULL;
    if (shape->detail != CRN_NONE)
        shape->detail = crn_is_integer(shape->kind) ? job->enums[shape->detail] : job->types[shape->detail];
    return shape;
}

/* Whether the field is still of the type that it has in the base, so that the source's type is the news. */
static bool is_default_as_in_base(unifier *job, const crn_type *type, const crn_field *field) {
    const uint32_t old_type = crn_match_type(job->base, type);
    const uint32_t old =
        old_type == CRN_NONE ? CRN_NONE : crn_match_field(&job->base->types[old_type], field);
    if (old == CRN_NONE)
        return false;
    if (!crn_facts_equal(&field->facts, &job->base->types[old_type].fields[old].facts))
        return false;
    job->spellings[0].size = job->spellings[1].size = 0;
    crn_put_shape(&job->spellings[0], &job->schema, field->shape);
    crn_put_shape(&job->spellings[1], job->base, job->base->types[old_type].fields[old].shape);
    if (job->spellings[0].failed || job->spellings[1].failed)
        return crn_fail_memory(job->error);
    return crn_span_equal(crn_buffer_span(&job->spellings[0]), crn_buffer_span(&job->spellings[1]));
}

static bool unify_fields(unifier *job, crn_type *type, const crn_type *source) {
    if (type->version != source->version)
        return crn_fail(job->error, CAIRN_ERROR_CONFLICT,
                        "%s has version %" PRIu32 " on one side and %" PRIu32
                        " on the other; load and save both with one build of the game first",
                        type->name, type->version, source->version);
    crn_field *all = enlarge(job, type->fields, type->field_count, source->field_count, sizeof *all);
    uint32_t count = type->field_count;
    for (uint32_t i = 0; all && i < source->field_count; i++) {
        uint32_t match = crn_match_field(type, &source->fields[i]);
        if (match == CRN_NONE)
            all[match = count++] = source->fields[i];
        else if (!is_default_as_in_base(job, type, &all[match]))
            continue;
        all[match].facts = source->fields[i].facts;
        if (!(all[match].shape = translate_shape(job, source->fields[i].shape)))
            return false;
    }
    type->fields = all ? all : type->fields;
    type->field_count = count;
    return job->error->code == CAIRN_OK;
}

/* Gives every type and enum of the source a place. The new ones are empty. */
static bool make_places(unifier *job) {
    const crn_schema *source = job->source;
    crn_schema *schema = &job->schema;
    crn_type *types = enlarge(job, schema->types, schema->type_count, source->type_count, sizeof *types);
    crn_enum *enums = enlarge(job, schema->enums, schema->enum_count, source->enum_count, sizeof *enums);
    job->types = enlarge(job, NULL, 0, source->type_count, sizeof(uint32_t));
    job->enums = enlarge(job, NULL, 0, source->enum_count, sizeof(uint32_t));
    if (!types || !enums || !job->types || !job->enums)
        return false;
    uint32_t type_count = schema->type_count;
    for (uint32_t i = 0; i < source->type_count; i++) {
        const crn_type *type = &source->types[i];
        if ((job->types[i] = crn_match_type(schema, type)) == CRN_NONE)
            types[job->types[i] = type_count++] = (crn_type){.name = type->name,
                                                             .was = type->was,
                                                             .retired = type->retired,
                                                             .version = type->version,
                                                             .flags = type->flags,
                                                             .base = CRN_NONE};
    }
    for (uint32_t i = 0; i < source->enum_count; i++) {
        const crn_enum *names = &source->enums[i];
        if ((job->enums[i] = crn_schema_find_enum(schema, crn_span_of(names->name))) == CRN_NONE)
            enums[job->enums[i] = schema->enum_count++] =
                (crn_enum){.name = names->name, .is_flags = names->is_flags};
    }
    schema->types = types;
    schema->enums = enums;
    schema->type_count = type_count;
    return true;
}

static bool add_schema(unifier *job, const crn_schema *source, bool only_new_types, uint32_t depth) {
    const uint32_t old_count = job->schema.type_count;
    job->source = source;
    bool done = make_places(job);
    for (uint32_t i = 0; done && i < source->enum_count; i++)
        done = add_names(job, &job->schema.enums[job->enums[i]], &source->enums[i]);
    for (uint32_t i = 0; done && i < source->type_count; i++) {
        crn_type *type = &job->schema.types[job->types[i]];
        if (only_new_types && job->types[i] < old_count)
            continue;
        if (type->base == CRN_NONE && source->types[i].base != CRN_NONE)
            type->base = job->types[source->types[i].base];
        done = unify_fields(job, type, &source->types[i]);
        if (done && !crn_facts_adopt(&job->schema.arena, &type->facts, &source->types[i].facts))
            return crn_fail_memory(job->error);
    }
    if (done && !only_new_types && !crn_schema_adopt_subjects(&job->schema, source))
        return crn_fail_memory(job->error);
    return done && crn_schema_finish(&job->schema, depth, job->error);
}

/* Each source's defaults go over those of the sources after it. */
static bool unify_defaults(unifier *job, crn_document *const sources[3]) {
    crn_model model = crn_model_of(sources[0]->model.host, &job->schema, job->error);
    crn_buffer *record = &job->spellings[0];
    for (uint32_t i = 0; i < job->schema.type_count && crn_model_ok(&model); i++) {
        const crn_shape shape = crn_struct_shape(i);
        const crn_value *value = &crn_zero;
        for (int side = 2; side >= 0; side--) {
            crn_model *from = &sources[side]->model;
            const crn_shape old = crn_struct_shape(crn_match_type(from->schema, &job->schema.types[i]));
            crn_converter converter = crn_converter_of(from, &model);
            if (old.detail != CRN_NONE)
                value = crn_convert(&converter, &old, crn_defaults(from, old.detail), &shape, value);
            crn_converter_free(&converter);
        }
        crn_buffer_clear(record);
        crn_encode(record, &job->schema, &shape, crn_subtract_zero(&model, &shape, value), NULL);
        if (!crn_model_ok(&model))
            crn_error_prepend_path(job->error, "%s", job->schema.types[i].name);
        else if (record->failed)
            (void)crn_fail_memory(job->error);
        else
            job->schema.types[i].defaults =
                (crn_span){enlarge(job, record->data, record->size, 0, 1), record->size};
    }
    crn_model_free(&model);
    return job->error->code == CAIRN_OK;
}

bool crn_unify_schemas(crn_document *base, crn_document *ours, crn_document *theirs, crn_buffer *out) {
    const crn_host *host = ours->model.host;
    const bool only_theirs_changed = crn_span_equal(base->package->schema_bytes, ours->package->schema_bytes);
    crn_document *const sources[3] = {only_theirs_changed ? theirs : ours,
                                      only_theirs_changed ? ours : theirs, base};
    const crn_buffer empty = {.allocator = &host->allocator};
    unifier job = {.schema = crn_schema_empty(&host->allocator),
                   .base = base->package->schema,
                   .spellings = {empty, empty},
                   .error = ours->model.error};
    bool done = true;
    for (int i = 0; done && i < 3; i++)
        done = add_schema(&job, sources[i]->package->schema, i == 2, host->limits.depth);
    done = done && unify_defaults(&job, sources);
    if (done)
        crn_put_schema(out, &job.schema);
    crn_buffer_free(&job.spellings[0]);
    crn_buffer_free(&job.spellings[1]);
    crn_schema_free(&job.schema);
    return done && (!out->failed || crn_fail_memory(job.error));
}

static void convert_object(crn_document *document, crn_converter *converter, uint32_t index,
                           crn_writer *writer) {
    crn_model *model = converter->to;
    const crn_shape old = crn_object_shape(document, index);
    const crn_shape shape =
        crn_struct_shape(crn_match_type(model->schema, &document->model.schema->types[old.detail]));
    crn_extras extras = crn_object_extras(document, index);
    crn_model_reset(model);
    crn_model_reset(&document->model);
    const crn_value *own = crn_own_value(document, index);
    if (!crn_model_ok(model))
        return;
    const crn_value *baseline = crn_own_baseline(model, shape.detail, extras.archetype);
    const crn_value *record =
        crn_subtract(model, &shape, crn_convert(converter, &old, own, &shape, baseline), baseline);
    extras.archetype = crn_carry_ref(document, extras.archetype, writer);
    if (crn_model_ok(model))
        crn_write_object(writer, model->schema,
                         (crn_object){document->package->objects[index].serial, shape.detail}, &extras,
                         record);
    else
        crn_error_in_object(model->error, document->package, index);
}

crn_blob *crn_convert_package(crn_document *document, crn_span schema_bytes, crn_span *bytes) {
    const crn_host *host = document->model.host;
    crn_schema schema = crn_schema_empty(&host->allocator);
    crn_model model = crn_model_of(host, &schema, document->model.error);
    crn_converter converter = crn_converter_of(&document->model, &model);
    crn_writer writer;
    crn_writer_init(&writer, &host->allocator);
    crn_schema_decode(&schema, schema_bytes, host->limits.depth, model.error);
    for (uint32_t i = 0; i < document->package->object_count && crn_model_ok(&model); i++)
        convert_object(document, &converter, i, &writer);
    crn_copy_roots(document, &writer);
    crn_blob *blob = crn_finish_package(&model, &writer, schema_bytes, bytes);
    crn_converter_free(&converter);
    crn_model_free(&model);
    crn_schema_free(&schema);
    return blob;
}
