/* The objects and their references in the DOT language. */
#include "base/error.h"
#include "base/text.h"
#include "document/core/task.h"
#include "package/tree/dynamic.h"

typedef struct drawing {
    crn_buffer out;
    crn_document *document;
    crn_prefix prefix;
    crn_buffer from, to, path;
    crn_buffer foreign; /* edges that leave the package, which would pull their targets into its cluster */
} drawing;

/* DOT gives a meaning to quotes, backslashes and HTML entities. */
static void put_dot_text(crn_buffer *out, crn_span text) {
    crn_put_byte(out, '"');
    for (size_t at = 0; at < text.size;) {
        const uint8_t byte = text.data[at];
        const size_t length = crn_printable_length((crn_span){text.data + at, text.size - at});
        if (!length)
            crn_put_format(out, "\\\\x%02x", byte);
        else if (byte == '"' || byte == '\\' || byte == '&')
            crn_put_text(out, byte == '"' ? "\\\"" : byte == '&' ? "&amp;" : "\\\\");
        else
            crn_put(out, text.data + at, length);
        at += length ? length : 1;
    }
    crn_put_byte(out, '"');
}

static crn_span object_id(const drawing *job, crn_buffer *id, uint32_t index) {
    id->size = 0;
    crn_put_text(id, job->prefix.text);
    crn_put_object_name(id, job->document->package, index);
    return crn_buffer_span(id);
}

static void put_edge(drawing *job, crn_buffer *out, crn_span to, const char *style) {
    crn_put_text(out, "    ");
    put_dot_text(out, crn_buffer_span(&job->from));
    crn_put_text(out, " -> ");
    put_dot_text(out, to);
    crn_put_text(out, " [label=");
    const size_t dot = job->path.size && job->path.data[0] == '.';
    put_dot_text(out, (crn_span){crn_buffer_span(&job->path).data + dot, job->path.size - dot});
    crn_put_format(out, "%s];\n", style);
}

static void put_reference(drawing *job, crn_ref ref, const char *style) {
    const uint32_t target = crn_target_of(job->document, ref);
    const size_t size = job->path.size;
    if (ref.text.data) {
        crn_put_text(&job->path, " > ");
        crn_put(&job->path, ref.text.data, ref.text.size);
    }
    if (target != CRN_NONE)
        put_edge(job, &job->out, object_id(job, &job->to, target), style);
    else if (ref.kind == CRN_REF_IMPORT)
        put_edge(job, &job->foreign, job->document->package->imports[ref.target], style);
    job->path.size = size;
}

static void put_link(drawing *job, crn_span link) {
    const crn_span main = crn_span_of(CAIRN_MAIN_PACKAGE ":");
    if (link.size > main.size && memcmp(link.data, main.data, main.size) == 0)
        link = (crn_span){link.data + main.size, link.size - main.size};
    put_edge(job, &job->foreign, link, ", style=dotted");
}

static void put_edges(drawing *job, const crn_shape *shape, const crn_value *value) {
    const crn_schema *schema = job->document->package->schema;
    if (value->leaf.ref.kind != CRN_REF_NULL)
        put_reference(job, value->leaf.ref, shape->kind == CRN_WEAK ? ", style=dashed" : "");
    else if (shape->kind == CRN_LINK && value->leaf.text.size)
        put_link(job, value->leaf.text);
    const size_t size = job->path.size;
    for (uint32_t i = 0; i < value->count; i++) {
        const crn_item *item = &value->items[i];
        crn_put_child_step(&job->path, schema, shape, value, item->index, item->name);
        put_edges(job, crn_child_shape(schema, shape, item->index), item->value);
        job->path.size = size;
    }
}

static void put_table_edges(drawing *job, const crn_value *table) {
    const crn_value *entries = crn_entry_part(table, CRN_CONTENT_FIELD);
    for (uint32_t i = 0; i < entries->count; i++) {
        const crn_value *entry = entries->items[i].value;
        crn_put_entry_step(&job->path, entry, i);
        put_reference(job, crn_entry_part(entry, CRN_VALUE_FIELD)->leaf.ref, "");
        job->path.size = 0;
        crn_put_text(&job->path, "(key)");
        put_reference(job, crn_entry_part(entry, CRN_KEY_FIELD)->leaf.ref, "");
        job->path.size = 0;
    }
    crn_put_text(&job->path, "(tag)");
    put_reference(job, crn_entry_part(table, CRN_TAG_FIELD)->leaf.ref, "");
}

static void put_object(drawing *job, uint32_t index) {
    const crn_shape shape = crn_object_shape(job->document, index);
    crn_model_reset(&job->document->model);
    crn_put_text(&job->out, "    ");
    put_dot_text(&job->out, object_id(job, &job->from, index));
    crn_put_text(&job->out, ";\n");
    crn_put_text(&job->path, "from");
    put_reference(job, crn_object_extras(job->document, index).archetype, ", arrowhead=empty");
    job->path.size = 0;
    if (shape.detail == job->document->table_type)
        put_table_edges(job, crn_record(job->document, index));
    else
        put_edges(job, &shape, crn_record(job->document, index));
    job->path.size = 0;
}

static void draw_package(drawing *job, const char *name) {
    const crn_package *package = job->document->package;
    job->prefix = crn_prefix_of(name);
    crn_put_format(&job->out, "  subgraph \"cluster_%s\" {\n    label=\"%s\";\n", name, name);
    for (uint32_t i = 0; i < package->root_count; i++) {
        job->from.size = 0;
        crn_put_format(&job->from, "root %s%.*s", job->prefix.text, CRN_SHOW(package->roots[i].name));
        crn_put_text(&job->out, "    ");
        put_dot_text(&job->out, crn_buffer_span(&job->from));
        crn_put_text(&job->out, " [shape=plaintext];\n");
        put_reference(job, package->roots[i].ref, "");
    }
    for (uint32_t i = 0; i < package->object_count && crn_model_ok(&job->document->model); i++)
        put_object(job, i);
    crn_put_text(&job->out, "  }\n");
}

bool cairn_image_graph(const cairn_image *image, cairn_buffer *text, const cairn_document_options *options,
                       cairn_error *error) {
    const crn_buffer empty = {.allocator = &image->host.allocator};
    crn_document document;
    drawing job = {empty, &document, {""}, empty, empty, empty, empty};
    crn_task task;
    crn_task_begin(&task, &image->host, options, error);
    crn_task_check_package(&task, image, NULL, NULL);
    crn_put_text(&job.out, "digraph cairn {\n  rankdir=LR;\n  node [shape=box];\n");
    for (size_t i = 0; i < crn_section_count(image) && crn_task_ok(&task); i++) {
        const crn_section *section = crn_section_at(image, i);
        if (!crn_task_wants_content(&task, section))
            continue;
        if (crn_task_open(&task, &document, image, section))
            draw_package(&job, section->name);
        crn_task_locate(&task, image, section);
        crn_document_close(&document);
    }
    crn_put(&job.out, job.foreign.data, job.foreign.size);
    crn_put_text(&job.out, "}\n");
    crn_buffer *const parts[] = {&job.from, &job.to, &job.path, &job.foreign};
    for (size_t i = 0; i < CRN_COUNT(parts); i++) {
        job.out.failed |= parts[i]->failed;
        crn_buffer_free(parts[i]);
    }
    return crn_task_deliver(&task, &job.out, text);
}
