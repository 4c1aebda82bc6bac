#include "document/core/print.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "package/text/text.h"
#include "package/tree/baseline.h"
#include "package/tree/dynamic.h"
#include "reflect/schema/spelling.h"

enum {
    BRIEF_SIZE = 160
};

const crn_shape crn_any_ref = {.kind = CRN_REF, .detail = CRN_NONE};

crn_value crn_value_of_ref(const crn_document *document, crn_ref ref) {
    return (crn_value){
        .leaf = {.ref = ref,
                 .text = ref.kind == CRN_REF_IMPORT ? document->package->imports[ref.target] : CRN_NO_NAME}};
}

typedef struct tree_printer {
    crn_document *document;
    crn_model *model;
    crn_buffer *out;
    size_t end; /* of what is worth printing */
    bool brief;
    uint32_t depth;
    crn_buffer scratch;
    crn_map expanded; /* each list or table is spelled out once */
} tree_printer;

static void print_value(tree_printer *job, const crn_shape *shape, const crn_value *value);

static bool has_room(const tree_printer *job) {
    return job->out->size <= job->end && !job->out->failed && crn_model_spend(job->model, 8);
}

static void print_encoded(tree_printer *job, const crn_shape *shape, const crn_value *difference) {
    const crn_package *package = job->document->package;
    const crn_text_scope scope = {.host = package->host, .schema = package->schema, .package = package};
    crn_buffer_clear(&job->scratch);
    crn_encode(&job->scratch, package->schema, shape, difference, NULL);
    crn_reader reader = crn_reader_of(crn_buffer_span(&job->scratch));
    if (job->scratch.failed)
        (void)crn_fail_memory(job->model->error);
    else if (crn_model_spend(job->model, job->scratch.size))
        crn_text_put_value(&scope, job->out, &reader, shape, job->model->error);
}

static void print_table_entries(tree_printer *job, const crn_shape *entry, const crn_value *entries) {
    const crn_shape *dynamic = crn_child_shape(job->model->schema, entry, CRN_KEY_FIELD);
    crn_put_byte(job->out, '{');
    for (uint32_t i = 0; i < entries->count && has_room(job); i++) {
        const crn_value *key = crn_entry_part(entries->items[i].value, CRN_KEY_FIELD);
        crn_put_text(job->out, i ? ", " : "");
        if (key->leaf.kind == CRN_DYNAMIC_STRING && crn_is_identifier(key->leaf.text)) {
            crn_put(job->out, key->leaf.text.data, key->leaf.text.size);
        } else {
            crn_put_byte(job->out, '[');
            print_value(job, dynamic, key);
            crn_put_byte(job->out, ']');
        }
        crn_put_byte(job->out, '=');
        print_value(job, dynamic, crn_entry_part(entries->items[i].value, CRN_VALUE_FIELD));
    }
    crn_put_byte(job->out, '}');
}

static void print_container(tree_printer *job, uint32_t index) {
    const crn_shape shape = crn_object_shape(job->document, index);
    const crn_shape *inner = crn_child_shape(job->model->schema, &shape, CRN_CONTENT_FIELD);
    if (!crn_map_put(&job->expanded, index, 0))
        (void)crn_fail_memory(job->model->error);
    const crn_mark mark = crn_model_mark(job->model);
    const crn_value *content =
        crn_child(job->model, &shape, crn_effective(job->document, index), CRN_CONTENT_FIELD, CRN_NO_NAME);
    if (shape.detail == job->document->table_type)
        print_table_entries(job, inner->element, content);
    else if (shape.detail == job->document->list_type && content->form == CRN_FORM_DIRECT)
        crn_put_text(job->out, "[]");
    else
        print_value(job, inner, content);
    crn_model_rewind(job->model, mark);
}

static void print_leaf(tree_printer *job, const crn_shape *shape, const crn_value *value) {
    const crn_references *references = &job->document->references;
    crn_value shown = *value;
    if (references->unmap && shown.leaf.ref.kind == CRN_REF_LOCAL)
        shown.leaf.ref = references->unmap(references->user, shown.leaf.ref);
    const uint32_t target = crn_anonymous_target(job->document, shown.leaf.ref);
    if (target != CRN_NONE && job->depth < CRN_DEEPEST_EXPANSION &&
        crn_map_get(&job->expanded, target) == CRN_ABSENT) {
        print_container(job, target);
        return;
    }
    if (job->brief && shown.leaf.text.size > BRIEF_SIZE)
        shown.leaf.text.size = BRIEF_SIZE;
    print_encoded(job, shape, &shown);
}

/* For a struct, a map, and an array or a list that is partly inherited. */
static void print_labelled(tree_printer *job, const crn_shape *shape, const crn_value *value) {
    const crn_schema *schema = job->model->schema;
    const bool is_struct = shape->kind == CRN_STRUCT;
    const uint32_t field_count = is_struct ? schema->types[shape->detail].field_count : 0;
    const bool partial = value->rest == &crn_inherited;
    const crn_rows rows = crn_align(job->model, shape, partial ? 0 : field_count, value, NULL, NULL);
    const char *separator = "";
    crn_put_byte(job->out, '{');
    for (const crn_row *row = rows.begin; row != rows.end && has_room(job); row++) {
        if (!row->values[0] && crn_is_arm(schema, shape, row->index))
            continue;
        crn_put_text(job->out, separator);
        separator = ", ";
        if (is_struct)
            crn_put_text(job->out, schema->types[shape->detail].fields[row->index].name);
        else
            crn_put_child_step(job->out, schema, shape, value, row->index, row->name);
        crn_put_byte(job->out, '=');
        print_value(job, crn_child_shape(schema, shape, row->index),
                    crn_side_of(job->model, shape, value, row, 0));
    }
    if (partial && (!is_struct || value->count < field_count))
        crn_put_format(job->out, "%s...", separator);
    crn_put_byte(job->out, '}');
}

static void print_elements(tree_printer *job, const crn_shape *shape, const crn_value *value) {
    const uint32_t count = shape->kind == CRN_ARRAY ? shape->detail : value->count;
    crn_put_byte(job->out, '[');
    for (uint32_t i = 0; i < count && has_room(job); i++) {
        crn_put_text(job->out, i ? ", " : "");
        print_value(job, shape->element, crn_child(job->model, shape, value, i, CRN_NO_NAME));
    }
    crn_put_byte(job->out, ']');
}

static void print_value(tree_printer *job, const crn_shape *shape, const crn_value *value) {
    job->depth++;
    if (value->form == CRN_FORM_INHERITED)
        crn_put_text(job->out, "(inherited)");
    else if (crn_is_leaf(shape))
        print_leaf(job, shape, value);
    else if ((shape->kind == CRN_LIST || shape->kind == CRN_GRID) && value->form == CRN_FORM_DIRECT)
        crn_put_text(job->out, crn_shape_has_form(shape, CRN_FORM_OF_EMBEDDED) ? "[]" : "null");
    else if (value->cells && job->brief)
        crn_put_format(job->out, "(%" PRIu32 " x %" PRIu32 " cells)", value->cells->width,
                       value->cells->height);
    else if (value->cells)
        print_encoded(job, shape, crn_subtract(job->model, shape, value, &crn_inherited));
    else if (shape->kind == CRN_STRUCT || shape->kind == CRN_MAP || value->rest == &crn_inherited)
        print_labelled(job, shape, value);
    else
        print_elements(job, shape, value);
    job->depth--;
}

static void print_tree(crn_document *document, crn_buffer *out, const crn_shape *shape,
                       const crn_value *value, bool brief) {
    const cairn_allocator *allocator = &document->model.host->allocator;
    tree_printer job = {document,
                        &document->model,
                        out,
                        brief ? out->size + BRIEF_SIZE : SIZE_MAX,
                        brief,
                        0,
                        {.allocator = allocator},
                        {.allocator = allocator}};
    print_value(&job, shape, value);
    if (out->size > job.end) {
        for (out->size = job.end; (out->data[out->size] & 0xC0) == 0x80;)
            out->size--;
        crn_put_text(out, "...");
    }
    if (out->failed)
        (void)crn_fail_memory(document->model.error);
    crn_buffer_free(&job.scratch);
    crn_map_free(&job.expanded);
}

void crn_show_value(crn_document *document, crn_buffer *out, const crn_shape *shape, const crn_value *value) {
    print_tree(document, out, shape, value, false);
}

void crn_show_briefly(crn_document *document, crn_buffer *out, const crn_shape *shape,
                      const crn_value *value) {
    print_tree(document, out, shape, value, true);
}
