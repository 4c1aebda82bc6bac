#include "document/report/usage.h"

#include <stdlib.h>

#include "base/error.h"

/* A type's objects, or the records that write one property. */
typedef struct tally {
    const char *name;
    uint64_t count;
    uint64_t bytes;
    struct tally *fields;
    uint32_t field_count;
} tally;

static int compare_tallies(const void *first, const void *second) {
    const tally *a = first;
    const tally *b = second;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1) : strcmp(a->name, b->name);
}

static tally *start_tallies(crn_model *model) {
    tally *types = crn_model_array(model, model->schema->type_count, sizeof *types);
    for (uint32_t i = 0; types && i < model->schema->type_count; i++) {
        const crn_type *type = &model->schema->types[i];
        tally *fields = crn_model_array(model, type->field_count, sizeof *fields);
        if (!fields)
            return NULL;
        types[i] = (tally){type->name, 0, 0, fields, type->field_count};
        for (uint32_t field = 0; field < type->field_count; field++)
            fields[field].name = type->fields[field].name;
    }
    return types;
}

static void count_records(crn_document *document, tally *types) {
    const crn_package *package = document->package;
    crn_skipper skipper = {.schema = package->schema, .depth_left = package->host->limits.depth};
    crn_name_table names = package->stored_names;
    crn_skip_with_names(&skipper, &names);
    crn_reader reader = crn_reader_of(package->stored_records);
    for (uint32_t i = 0; i < package->object_count && crn_model_ok(&document->model); i++) {
        const crn_type *type = &package->schema->types[package->objects[i].type];
        tally *total = &types[package->objects[i].type];
        crn_record_bytes(document, i); /* reports any damage */
        total->count++;
        total->bytes += crn_left(&reader);
        const uint8_t *mask = crn_take_mask(&reader, type->field_count);
        for (uint32_t field = 0; mask && field < type->field_count; field++) {
            const size_t before = crn_left(&reader);
            if (crn_mask_has(mask, field) && crn_skip_value(&skipper, &reader, type->fields[field].shape)) {
                total->fields[field].count++;
                total->fields[field].bytes += before - crn_left(&reader);
            }
        }
        total->bytes -= crn_left(&reader);
    }
}

void crn_tell_usage(crn_document *document, const crn_section *section,
                    void (*found)(void *, const cairn_usage *), void *user) {
    const crn_package *package = document->package;
    const uint32_t count = package->schema->type_count;
    const char *name = section->name;
    tally *types = start_tallies(&document->model);
    if (types)
        count_records(document, types);
    if (!types || !crn_model_ok(&document->model))
        return;
    qsort(types, count, sizeof *types, compare_tallies);
    found(user, &(cairn_usage){CAIRN_USAGE_PACKAGE, name, "", package->object_count, section->bytes.size});
    for (tally *type = types; type != types + count && type->count; type++) {
        found(user, &(cairn_usage){CAIRN_USAGE_TYPE, name, type->name, type->count, type->bytes});
        qsort(type->fields, type->field_count, sizeof *types, compare_tallies);
        for (const tally *field = type->fields; field != type->fields + type->field_count && field->count;
             field++)
            found(user, &(cairn_usage){CAIRN_USAGE_PROPERTY, name, field->name, field->count, field->bytes});
    }
    const size_t index_size = section->bytes.size - package->schema_bytes.size - package->stored_records.size;
    found(user, &(cairn_usage){CAIRN_USAGE_SCHEMA, name, "", count, package->schema_bytes.size});
    found(user, &(cairn_usage){CAIRN_USAGE_INDEX, name, "", package->object_count, index_size});
}

bool cairn_image_usage(const cairn_image *image, void (*found)(void *, const cairn_usage *),
                       const cairn_document_options *options, cairn_error *error) {
    crn_task task;
    crn_task_begin(&task, &image->host, options, error);
    if (!found)
        return crn_fail(task.error, CAIRN_ERROR_ARGUMENT, "the callback is NULL");
    crn_task_check_package(&task, image, NULL, NULL);
    for (size_t i = 0; i < crn_section_count(image) && crn_task_ok(&task); i++) {
        const crn_section *section = crn_section_at(image, i);
        if (crn_task_wants(&task, section)) {
            crn_document document;
            if (crn_task_open(&task, &document, image, section))
                crn_tell_usage(&document, section, found, task.options.user);
            crn_task_locate(&task, image, section);
            crn_document_close(&document);
        } else if (!task.options.package) {
            found(task.options.user,
                  &(cairn_usage){CAIRN_USAGE_UNKNOWN, section->name, "", 1, section->bytes.size});
        }
    }
    return crn_task_ok(&task);
}
