/* What a file holds, and where its bytes go. */
#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "document/core/print.h"
#include "document/report/usage.h"
#include "package/tree/baseline.h"
#include "package/tree/dynamic.h"

typedef struct usage_table {
    crn_buffer *out;
    uint64_t whole;
} usage_table;

static void put_usage(void *user, const cairn_usage *line) {
    const usage_table *table = user;
    const uint64_t tenths = (line->bytes * 1000 + table->whole / 2) / table->whole;
    const char *label = line->kind == CAIRN_USAGE_SCHEMA     ? "(types)"
                        : line->kind == CAIRN_USAGE_INDEX    ? "(packageinfo)"
                        : line->kind == CAIRN_USAGE_PROPERTY ? "  ."
                                                             : "";
    if (line->kind == CAIRN_USAGE_PACKAGE)
        crn_put_text(table->out, "       bytes  share     count\n");
    else
        crn_put_format(table->out, "  %10" PRIu64 " %3" PRIu64 ".%" PRIu64 "%% %9" PRIu64 "  %s%s\n",
                       line->bytes, tenths / 10, tenths % 10, line->count, label, line->name);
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
            crn_tell_usage(&document, section, put_usage, &(usage_table){out, section->bytes.size});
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
