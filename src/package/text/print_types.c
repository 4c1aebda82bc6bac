/* The `enum`, `flags`, `type` and `facts` blocks. */
#include <inttypes.h>

#include "base/text.h"
#include "package/text/printer.h"

enum {
    NAMES_WIDTH = 100
};

/* The remarks in parentheses after a name. */
typedef struct printed_notes {
    crn_buffer *out;
    const char *opening;
    bool any;
} printed_notes;

/* `words` may be NULL. */
static void add_note(printed_notes *list, const char *keyword, const char *words) {
    crn_put_text(list->out, list->any ? ", " : list->opening);
    crn_put_text(list->out, keyword);
    list->any = true;
    for (crn_span word; crn_next_word(&words, &word);) {
        crn_put_byte(list->out, ' ');
        crn_put(list->out, word.data, word.size);
    }
}

static void print_word_or_string(crn_buffer *out, const char *text) {
    size_t length = 0;
    while ((uint8_t)text[length] < 0x80 && crn_is_name_byte((uint8_t)text[length]))
        length++;
    if (length && !text[length])
        crn_put_text(out, text);
    else
        crn_put_quoted(out, crn_span_of(text));
}

static void add_fact_notes(printed_notes *list, const crn_facts *facts) {
    for (uint32_t i = 0; i < facts->count; i++) {
        const crn_stated_fact *fact = crn_fact_at(facts, i);
        add_note(list, "", NULL);
        crn_put_fact_name(list->out, fact);
        crn_put_byte(list->out, '=');
        print_word_or_string(list->out, fact->value);
    }
}

static void print_facts_block(crn_buffer *out, const crn_schema *schema) {
    crn_put_text(out, "facts");
    for (uint32_t i = 0; i < schema->subject_count; i++) {
        const crn_fact_subject *subject = &schema->subjects[i];
        printed_notes list = {out, " (", false};
        crn_put_format(out, "\n  %s ", subject->sort);
        print_word_or_string(out, subject->name);
        add_fact_notes(&list, &subject->facts);
        crn_put_text(out, list.any ? ")" : "");
    }
    crn_put_text(out, "\nend\n\n");
}

static void print_enum_block(crn_buffer *out, const crn_enum *names) {
    crn_put_text(out, names->is_flags ? "flags " : "enum ");
    crn_put_text(out, names->name);
    size_t line = 0;
    for (uint32_t i = 0; i < names->count; i++) {
        const crn_enum_name *name = &names->names[i];
        if (!i || out->size - line + strlen(name->name) > NAMES_WIDTH) {
            line = out->size;
            crn_put_text(out, "\n ");
        }
        crn_put_byte(out, ' ');
        crn_put_text(out, name->name);
        /* Alone on a line, this name would close the block. */
        const bool like_end = crn_equal_folded(crn_span_of(name->name), crn_span_of("end"));
        if (like_end || name->value != crn_implied_value(names, i))
            crn_put_format(out, names->is_flags ? "=0x%" PRIx64 : "=%" PRId64, name->value);
        if (name->was) {
            add_note(&(printed_notes){out, " (", false}, "was", name->was);
            crn_put_byte(out, ')');
        }
    }
    crn_put_text(out, "\nend\n\n");
}

static void print_type_name(crn_buffer *out, const char *text) {
    const crn_span name = crn_span_of(text);
    if (crn_kind_of_word(name) != CRN_KIND_COUNT || crn_span_is(name, "any"))
        crn_put_quoted(out, name);
    else
        crn_put(out, name.data, name.size);
}

/* As crn_put_shape, but a type that is called `map` or the like gets quotes. */
static void print_shape(crn_buffer *out, const crn_schema *schema, const crn_shape *shape) {
    for (; crn_is_sequence(shape->kind); shape = shape->element) {
        crn_put_text(out, crn_kind_name(shape->kind));
        crn_put_byte(out, ' ');
        if (shape->kind == CRN_ARRAY) {
            crn_put_unsigned(out, shape->detail);
            crn_put_byte(out, ' ');
        }
    }
    const bool named = shape->detail != CRN_NONE;
    if (named && crn_is_integer(shape->kind)) {
        const crn_enum *names = &schema->enums[shape->detail];
        print_type_name(out, names->name);
        if (shape->kind != (names->is_flags ? CRN_U32 : CRN_I32))
            crn_put_format(out, " as %s", crn_kind_name(shape->kind));
    } else if (named && (shape->kind == CRN_STRUCT || crn_is_reference(shape->kind))) {
        crn_put_text(out, shape->kind == CRN_STRUCT ? "" : shape->kind == CRN_REF ? "ref " : "weak ");
        print_type_name(out, schema->types[shape->detail].name);
    } else {
        crn_put_shape(out, schema, shape);
    }
}

static void print_type_notes(crn_buffer *out, const crn_schema *schema, const crn_type *type) {
    printed_notes list = {out, "\n  (", false};
    if (type->version) {
        add_note(&list, "version ", NULL);
        crn_put_unsigned(out, type->version);
    }
    if (type->base != CRN_NONE)
        add_note(&list, "base", schema->types[type->base].name);
    if (type->flags & CRN_TYPE_INSTANCED)
        add_note(&list, "instanced", NULL);
    if (type->was)
        add_note(&list, "was", type->was);
    if (type->retired)
        add_note(&list, "retired", type->retired);
    add_fact_notes(&list, &type->facts);
    crn_put_text(out, list.any ? ")" : "");
}

static void print_field_notes(crn_buffer *out, const crn_field *field) {
    printed_notes list = {out, " (", false};
    if (field->flags & CRN_FIELD_FOLLOWS)
        add_note(&list, "follows", NULL);
    if (field->flags & CRN_FIELD_ALWAYS)
        add_note(&list, "always", NULL);
    if (field->flags & CRN_FIELD_CONDITIONAL)
        add_note(&list, "conditional", NULL);
    if (field->was)
        add_note(&list, "was", field->was);
    add_fact_notes(&list, &field->facts);
    crn_put_text(out, list.any ? ")" : "");
}

static void print_type_block(crn_printer *printer, const crn_type *type) {
    crn_buffer *out = printer->out;
    crn_put_text(out, "type ");
    crn_put_text(out, type->name);
    print_type_notes(out, printer->scope.schema, type);
    printer->in = crn_reader_of(type->defaults);
    const uint8_t *mask = crn_take_mask(&printer->in, type->field_count);
    for (uint32_t i = 0; mask && i < type->field_count; i++) {
        const crn_field *field = &type->fields[i];
        crn_put_text(out, "\n  ");
        crn_put_text(out, field->name);
        crn_put_text(out, ": ");
        print_shape(out, printer->scope.schema, field->shape);
        if (crn_mask_has(mask, i)) {
            crn_put_text(out, " = ");
            crn_print_value(printer, field->shape);
        }
        print_field_notes(out, field);
    }
    crn_put_text(out, "\nend\n\n");
}

void crn_print_types(crn_printer *printer) {
    const crn_schema *schema = printer->scope.schema;
    for (uint32_t i = 0; i < schema->enum_count; i++)
        print_enum_block(printer->out, &schema->enums[i]);
    for (uint32_t i = 0; i < schema->type_count && !printer->in.failed; i++)
        print_type_block(printer, &schema->types[i]);
    if (schema->subject_count)
        print_facts_block(printer->out, schema);
}
