#include "document/merge/unify.h"

#include <inttypes.h>

#include "base/error.h"
#include "package/image/schema_codec.h"
#include "package/tree/baseline.h"
#include "package/tree/convert.h"
#include "package/tree/reshape.h"
#include "package/tree/unite.h"

typedef struct unifier {
    crn_schema schema; /* borrows its names from the sources */
    const crn_schema *base;
    crn_buffer spellings[2];
    cairn_error *error;
} unifier;

/* Whether a field is still as the base has it, so that another side's version of it is the news. */
static bool is_declared_as_in_base(unifier *job, const crn_type *type, uint32_t field) {
    const uint32_t old_type =
        crn_type_counterpart(&job->schema, (uint32_t)(type - job->schema.types), job->base);
    const uint32_t old =
        old_type == CRN_NONE ? CRN_NONE : crn_field_partner(type, field, &job->base->types[old_type]);
    if (old == CRN_NONE)
        return false;
    const crn_field *before = &job->base->types[old_type].fields[old];
    if (!crn_facts_equal(&type->fields[field].facts, &before->facts))
        return false;
    job->spellings[0].size = job->spellings[1].size = 0;
    crn_put_shape(&job->spellings[0], &job->schema, type->fields[field].shape);
    crn_put_shape(&job->spellings[1], job->base, before->shape);
    if (job->spellings[0].failed || job->spellings[1].failed)
        return crn_fail_memory(job->error);
    return crn_span_equal(crn_buffer_span(&job->spellings[0]), crn_buffer_span(&job->spellings[1]));
}

static crn_field_fate take_what_is_news(void *user, const crn_type *source, uint32_t field,
                                        const crn_type *united) {
    const uint32_t partner = crn_field_partner(source, field, united);
    if (partner == CRN_NONE)
        return CRN_ADD_FIELD;
    return is_declared_as_in_base(user, united, partner) ? CRN_RETYPE_FIELD : CRN_LEAVE_FIELD;
}

/* What a row omits is the baseline's on one side, and would be taken for a default. */
static bool agree_on_baselines(const unifier *job, const crn_type *source, const crn_type *united) {
    for (uint32_t i = 0; i < source->field_count; i++) {
        const uint32_t partner = crn_field_partner(source, i, united);
        if (partner != CRN_NONE && !crn_fact(&source->fields[i].facts, 0, CRN_FACT_BASELINE) !=
                                       !crn_fact(&united->fields[partner].facts, 0, CRN_FACT_BASELINE))
            return crn_fail(job->error, CAIRN_ERROR_CONFLICT,
                            "%s.%s was saved against a baseline on one side only; load and save both with "
                            "one build of the game first",
                            united->name, source->fields[i].name);
    }
    return true;
}

static bool unify_type(unifier *job, const crn_addition *addition, uint32_t index) {
    const crn_type *source = &addition->source->types[index];
    crn_type *type = &job->schema.types[addition->types[index]];
    if (type->version != source->version)
        return crn_fail(job->error, CAIRN_ERROR_CONFLICT,
                        "%s has version %" PRIu32 " on one side and %" PRIu32
                        " on the other; load and save both with one build of the game first",
                        type->name, type->version, source->version);
    if (!agree_on_baselines(job, source, type))
        return false;
    if (!crn_unite_fields(addition, source, addition->types[index],
                          (crn_field_policy){take_what_is_news, job}) ||
        !crn_facts_adopt(&job->schema.arena, &type->facts, &source->facts))
        return crn_fail_memory(job->error);
    return job->error->code == CAIRN_OK;
}

/* The base gives only the types that both sides have dropped. */
static bool add_schema(unifier *job, const crn_schema *source, uint32_t depth) {
    const bool is_base = source == job->base;
    crn_addition addition;
    if (!crn_unite_declarations(&addition, &job->schema, source) ||
        (!is_base && !crn_schema_adopt_subjects(&job->schema, source)))
        return crn_fail_memory(job->error);
    for (uint32_t i = 0; i < source->type_count; i++)
        if ((!is_base || addition.types[i] >= addition.first_new_type) && !unify_type(job, &addition, i))
            return false;
    return crn_schema_finish(&job->schema, depth, job->error);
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
            const crn_shape old = crn_struct_shape(crn_type_counterpart(&job->schema, i, from->schema));
            crn_converter converter = crn_converter_of(from, &model);
            converter.falls_back = converter.heeds_facts = true;
            if (old.detail != CRN_NONE)
                value = crn_convert(&converter, &old, crn_defaults(from, old.detail), &shape, value);
            crn_converter_free(&converter);
        }
        crn_buffer_clear(record);
        crn_encode(record, &job->schema, &shape, crn_subtract_zero(&model, &shape, value), NULL);
        const uint8_t *copy =
            record->failed ? NULL : crn_schema_grow(&job->schema, record->data, record->size, 0, 1);
        if (!crn_model_ok(&model))
            crn_error_prepend_path(job->error, "%s", job->schema.types[i].name);
        else if (!copy)
            (void)crn_fail_memory(job->error);
        else
            job->schema.types[i].defaults = (crn_span){copy, record->size};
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
        done = add_schema(&job, sources[i]->package->schema, host->limits.depth);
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
        crn_struct_shape(crn_type_counterpart(document->model.schema, old.detail, model->schema));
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
    converter.heeds_facts = true;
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
