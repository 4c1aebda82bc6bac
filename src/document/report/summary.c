/* What a file holds, and where its bytes go. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "document/core/print.h"
#include "document/core/task.h"
#include "package/tree/baseline.h"
#include "package/tree/dynamic.h"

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

static void put_tally(crn_buffer *out, const char *indent, const tally *line, size_t whole) {
    const uint64_t tenths = (line->bytes * 1000 + whole / 2) / whole;
    crn_put_format(out, "  %10" PRIu64 " %3" PRIu64 ".%" PRIu64 "%% %9" PRIu64 "  %s%s\n", line->bytes,
                   tenths / 10, tenths % 10, line->count, indent, line->name);
}

static void put_sizes(crn_buffer *out, crn_document *document, size_t whole) {
    const crn_package *package = document->package;
    const uint32_t count = package->schema->type_count;
    tally *types = start_tallies(&document->model);
    if (!types)
        return;
    count_records(document, types);
    qsort(types, count, sizeof *types, compare_tallies);
    crn_put_text(out, "       bytes  share     count\n");
    for (tally *type = types; type != types + count && type->count; type++) {
        put_tally(out, "", type, whole);
        qsort(type->fields, type->field_count, sizeof *types, compare_tallies);
        for (uint32_t i = 0; i < type->field_count && type->fields[i].count; i++)
            put_tally(out, "  .", &type->fields[i], whole);
    }
    put_tally(out, "", &(tally){.name = "(types)", .count = count, .bytes = package->schema_bytes.size},
              whole);
    put_tally(out, "",
              &(tally){.name = "(packageinfo)",
                       .count = package->object_count,
                       .bytes = whole - package->schema_bytes.size - package->stored_records.size},
              whole);
}

static void put_roots(crn_buffer *out, crn_document *document) {
    const crn_package *package = document->package;
    for (uint32_t i = 0; i < package->root_count; i++) {
        const crn_value root = crn_value_of_ref(document, package->roots[i].ref);
        crn_put_format(out, "  root %.*s = ", CRN_SHOW(package->roots[i].name));
        crn_show_briefly(document, out, &crn_any_ref, &root);
        crn_put_byte(out, '\n');
    }
    for (uint32_t i = 0; i < package->import_count; i++) {
        crn_put_text(out, "  import ");
        crn_put(out, package->imports[i].data, package->imports[i].size);
        crn_put_byte(out, '\n');
    }
}

static void put_metadata(crn_buffer *out, crn_document *document) {
    const crn_package *package = document->package;
    crn_put_text(out, "\nmetadata\n");
    for (const crn_root *root = package->roots; root != package->roots + package->root_count; root++) {
        const uint32_t index = crn_target_of(document, root->ref);
        if (index == CRN_NONE)
            continue;
        const crn_shape shape = crn_object_shape(document, index);
        const crn_type *type = &package->schema->types[shape.detail];
        crn_model_reset(&document->model);
        const crn_value *value = crn_effective(document, index);
        for (uint32_t i = 0; i < type->field_count; i++) {
            crn_put_format(out, "  %.*s.%s = ", CRN_SHOW(root->name), type->fields[i].name);
            crn_show_briefly(document, out, type->fields[i].shape,
                             crn_child(&document->model, &shape, value, i, CRN_NO_NAME));
            crn_put_byte(out, '\n');
        }
    }
}

static void put_package(crn_buffer *out, const crn_task *task, const cairn_image *image,
                        const crn_section *section) {
    crn_document document;
    if (crn_task_open(task, &document, image, section)) {
        const uint32_t count = document.package->object_count;
        if (crn_task_wants_content(task, section)) {
            crn_put_format(out, "\npackage %s: %" PRIu32 " object%s, %zu bytes in binary\n", section->name,
                           count, count == 1 ? "" : "s", section->bytes.size);
            put_roots(out, &document);
            put_sizes(out, &document, section->bytes.size);
        } else {
            put_metadata(out, &document);
        }
        crn_task_locate(task, image, section);
    }
    crn_document_close(&document);
}

static void put_label(crn_buffer *out, const char *name, const char *label) {
    if (!label[0])
        return;
    crn_put_text(out, name);
    crn_put_quoted(out, crn_span_of(label));
    crn_put_byte(out, '\n');
}

bool cairn_image_summary(const cairn_image *image, cairn_buffer *text, const cairn_document_options *options,
                         cairn_error *error) {
    const cairn_image_info *info = &image->info;
    crn_buffer out = {.allocator = &image->host.allocator};
    crn_task task;
    crn_task_begin(&task, &image->host, options, error);
    crn_put_format(&out, "encoding: %s, format %" PRIu32 "%s%s%s%s, revision %" PRIu32 "\n",
                   info->format == CAIRN_FORMAT_TEXT   ? "text"
                   : info->format == CAIRN_FORMAT_JSON ? "json"
                                                       : "binary",
                   info->format_version, info->compressed ? ", compressed" : "",
                   info->encrypted ? ", encrypted" : "", info->hand_written ? ", hand-written" : "",
                   info->edited ? ", edited or damaged" : "", info->revision);
    put_label(&out, "game: ", image->game);
    put_label(&out, "game version: ", image->game_version);
    crn_task_check_package(&task, image, NULL, NULL);
    for (size_t i = 0; i < crn_section_count(image) && crn_task_ok(&task); i++) {
        const crn_section *section = crn_section_at(image, i);
        if (crn_task_wants(&task, section))
            put_package(&out, &task, image, section);
        else if (!task.options.package)
            crn_put_format(&out, "\nsection %s: unknown kind %" PRIu32 ", %zu bytes\n", section->name,
                           section->kind, section->bytes.size);
    }
    return crn_task_deliver(&task, &out, text);
}
