/* Values that hold no others: numbers, names, strings and references. */
#include "base/number.h"
#include "package/text/shortcuts.h"
#include "reflect/schema/conversion.h"
#include "reflect/schema/path_syntax.h"
#include "reflect/schema/spelling.h"

/* `text` is the part at fault. */
static CRN_NOINLINE bool refuse_word(crn_parser *parser, crn_span text, crn_kind kind,
                                     crn_word_result result) {
    uint64_t bits;
    if (result == CRN_WORD_UNKNOWN_NAME)
        return false;
    if (result == CRN_WORD_OUT_OF_RANGE)
        return crn_parse_fail(parser, text.data, CAIRN_ERROR_RANGE, "%.*s is out of range for %s",
                              CRN_SHOW(text), crn_kind_name(kind));
    if (kind != CRN_BOOL && crn_parse_f64(text, &bits) == CRN_NUMBER_OK)
        return crn_parse_fail(parser, text.data, CAIRN_ERROR_TYPE,
                              "expected a whole number (%s), but found %.*s", crn_kind_name(kind),
                              CRN_SHOW(text));
    parser->at = text.data;
    if (kind == CRN_BOOL)
        return crn_parse_expected(parser, "true or false");
    return crn_parse_expected(parser, crn_is_float(kind) ? "a number" : "a whole number");
}

static bool take_unnamed_word(crn_parser *parser, crn_kind kind, uint64_t *word) {
    crn_span text = crn_take_number_text(parser);
    const crn_word_result result = crn_read_word(&text, kind, NULL, word);
    return result == CRN_WORD_OK || refuse_word(parser, text, kind, result);
}

typedef struct text_enum_search {
    crn_parser *parser;
    const crn_enum *names;
} text_enum_search;

static bool find_text_enum_value(void *user, crn_span name, uint64_t *value) {
    const text_enum_search *search = user;
    const crn_name_list values = crn_names_of_values(search->names);
    const uint32_t index = crn_need_name(search->parser, &values, name, search->names->name);
    *value = index == CRN_NONE ? 0 : search->names->names[index].value;
    return index != CRN_NONE;
}

static bool take_named_word(crn_parser *parser, crn_kind kind, const crn_enum *names, uint64_t *word) {
    crn_span text = {parser->at, 0};
    do {
        const uint8_t first = crn_skip_blanks(parser);
        const bool is_number = crn_is_digit(first) || first == '-' || first == '+';
        if (!(is_number ? crn_take_number_text(parser) : crn_take_word(parser)).size)
            return crn_parse_expected(parser, "a name");
        text = crn_span_between(text.data, parser->at);
    } while (names->is_flags && crn_accept(parser, '|'));
    text_enum_search search = {parser, names};
    const crn_name_source source = {names->is_flags, find_text_enum_value, &search};
    const crn_word_result result = crn_read_word(&text, kind, &source, word);
    return result == CRN_WORD_OK || refuse_word(parser, text, kind, result);
}

/* Without this, a curly quote would pass for a letter. */
static bool at_punctuation(const crn_parser *parser) {
    return crn_looks_at(parser, "\xE2\x80") || crn_looks_at(parser, "\xC2\xA0");
}

bool crn_take_key(crn_parser *parser, crn_span *key) {
    if (crn_skip_blanks(parser) == '"')
        return crn_take_quoted(parser, key);
    if (at_punctuation(parser) || !(*key = crn_take_target(parser)).size)
        return crn_parse_expected(parser, "a name, or text in double quotes");
    if (crn_is_keyword(*key, "null"))
        *key = (crn_span){NULL, 0};
    return true;
}

static bool take_text(crn_parser *parser, crn_kind kind, crn_span *text) {
    parser->saw_name |= kind == CRN_KEY;
    if (kind == CRN_KEY || kind == CRN_LINK)
        return crn_take_key(parser, text);
    return (crn_peek(parser) != '"' && crn_accept_keyword(parser, "null")) || crn_take_quoted(parser, text);
}

static bool find_import(crn_parser *parser, crn_span name, size_t colon, crn_ref *ref) {
    const crn_package *package = parser->scope.package;
    *ref = (crn_ref){.kind = CRN_REF_IMPORT};
    if (!crn_is_short_name((crn_span){name.data, colon}) ||
        !crn_is_identifier((crn_span){name.data + colon + 1, name.size - colon - 1}))
        return crn_parse_fail(parser, name.data, CAIRN_ERROR_SYNTAX, "\"%.*s\" is not a valid package:Object",
                              CRN_SHOW(name));
    if (parser->writer) {
        ref->target = crn_writer_import(parser->writer, name);
        return true;
    }
    for (; package && ref->target < package->import_count; ref->target++)
        if (crn_span_equal(package->imports[ref->target], name))
            return true;
    return crn_parse_fail(parser, name.data, CAIRN_ERROR_NOT_FOUND, "the package does not import \"%.*s\"",
                          CRN_SHOW(name));
}

static bool find_local(crn_parser *parser, crn_span name, crn_ref *ref) {
    const crn_package *package = parser->scope.package;
    const uint32_t index = package ? crn_package_find(package, name) : CRN_NONE;
    if (index != CRN_NONE) {
        const crn_object object = package->objects[index];
        *ref = (crn_ref){CRN_REF_LOCAL, object.serial, {NULL, 0}};
        /* In a file, a reserved name must be some heading's, and only the index knows those. */
        if (crn_dictionary_get(&package->by_name, name) != CRN_ABSENT ||
            (!parser->writer && crn_is_reserved_name(name)) ||
            crn_is_keyword(crn_stem_of(name), parser->scope.schema->types[object.type].name))
            return true;
    }
    return crn_parse_fail(parser, name.data, CAIRN_ERROR_NOT_FOUND, "no object \"%.*s\"", CRN_SHOW(name));
}

static bool find_target(crn_parser *parser, crn_span name, crn_ref *ref) {
    const uint8_t *colon = memchr(name.data, ':', name.size);
    if (parser->scope.find_name && !(colon && parser->writer))
        return parser->scope.find_name(parser->scope.user, name, ref, crn_problem_at(parser, name.data));
    return colon ? find_import(parser, name, (size_t)(colon - name.data), ref)
                 : find_local(parser, name, ref);
}

static CRN_NOINLINE bool take_inner_path(crn_parser *parser, crn_span *path) {
    const uint8_t *start = parser->at;
    crn_span rest = crn_span_between(start, parser->end);
    crn_step step;
    for (; crn_peek(parser) == '.' || crn_peek(parser) == '['; parser->at = rest.data)
        if (!crn_path_take_step(&rest, &step, &parser->scratch, crn_problem_at(parser, parser->at)))
            return false;
    *path = crn_span_between(start, parser->at);
    return true;
}

bool crn_take_reference(crn_parser *parser, crn_ref *ref) {
    *ref = (crn_ref){.kind = CRN_REF_SENTINEL};
    crn_accept(parser, '&');
    const uint8_t *start = parser->at;
    const crn_span name = crn_take_target(parser);
    if (crn_is_keyword(name, "null")) {
        ref->kind = CRN_REF_NULL;
        return true;
    }
    if (!name.size && crn_peek(parser) != '@')
        return crn_parse_expected(parser, "the name of an object, or null");
    if (parser->in_defaults)
        return crn_parse_fail(parser, start, CAIRN_ERROR_TYPE, "a default cannot hold a reference");
    if (name.size && !find_target(parser, name, ref))
        return false;
    if (crn_accept_exactly(parser, "@"))
        return crn_take_key(parser, &ref->text) &&
               (ref->text.size ||
                crn_parse_fail(parser, start, CAIRN_ERROR_SYNTAX, "expected a name after @"));
    return (crn_peek(parser) != '.' && crn_peek(parser) != '[') || take_inner_path(parser, &ref->text);
}

static bool check_target(crn_parser *parser, const uint8_t *start, crn_ref ref, uint32_t wanted) {
    const crn_schema *schema = parser->scope.schema;
    const crn_package *package = parser->scope.package;
    const bool whole = package && ref.kind == CRN_REF_LOCAL && !ref.text.data;
    const uint32_t index = whole ? crn_package_index(package, ref.target) : CRN_NONE;
    const uint32_t type = index == CRN_NONE ? CRN_NONE : package->objects[index].type;
    return type == CRN_NONE || crn_schema_is_a(schema, type, wanted) ||
           crn_parse_fail(parser, start, CAIRN_ERROR_TYPE, "expected a %s, but %.*s is a %s",
                          schema->types[wanted].name, CRN_SHOW(crn_span_between(start, parser->at)),
                          schema->types[type].name);
}

static CRN_NOINLINE bool parse_any_reference(crn_parser *parser, crn_buffer *out, const crn_shape *shape) {
    const uint8_t *start = parser->at;
    crn_ref ref;
    if (!crn_take_reference(parser, &ref) || !check_target(parser, start, ref, shape->detail))
        return false;
    parser->saw_name |= ref.text.data != NULL;
    crn_put_ref(out, ref);
    return true;
}

static bool take_dynamic(crn_parser *parser, crn_dynamic *value) {
    const uint8_t first = crn_peek(parser);
    const uint8_t *start = parser->at;
    const bool is_name = crn_is_name_byte(first) && !crn_is_digit(first);
    const crn_kind literal =
        crn_kind_of_literal(is_name ? crn_take_target(parser) : crn_take_number_text(parser));
    parser->at = start;
    if (first == '"' || crn_looks_at(parser, "b\"")) {
        value->kind = crn_accept(parser, 'b') ? CRN_DYNAMIC_BYTES : CRN_DYNAMIC_STRING;
        return crn_take_quoted(parser, &value->text);
    }
    if (literal != CRN_DYNAMIC) {
        value->kind = crn_is_float(literal) ? CRN_DYNAMIC_FLOAT : CRN_DYNAMIC_INTEGER;
        if (literal == CRN_BOOL)
            value->kind = CRN_DYNAMIC_BOOL;
        return take_unnamed_word(parser, literal, &value->word);
    }
    if (!is_name && first != '&' && first != '@')
        return crn_parse_expected(parser, "null, true, false, a number, a string or an object's name");
    if (!crn_take_reference(parser, &value->ref))
        return false;
    value->kind = value->ref.kind == CRN_REF_NULL ? CRN_DYNAMIC_NULL : CRN_DYNAMIC_REF;
    return !value->ref.text.data || crn_parse_fail(parser, start, CAIRN_ERROR_TYPE,
                                                   "a dynamic value can refer only to a whole object");
}

static CRN_NOINLINE bool parse_dynamic(crn_parser *parser, crn_buffer *out) {
    crn_dynamic value = {.kind = CRN_DYNAMIC_NULL};
    if (!take_dynamic(parser, &value))
        return false;
    crn_put_dynamic(out, &value);
    return true;
}

static CRN_NOINLINE bool parse_word(crn_parser *parser, crn_buffer *out, const crn_shape *shape) {
    const crn_kind kind = shape->kind;
    uint64_t word = 0;
    const crn_enum *names = crn_names_of(parser->scope.schema, shape);
    const bool valid =
        names ? take_named_word(parser, kind, names, &word) : take_unnamed_word(parser, kind, &word);
    crn_put_scalar(out, kind, word);
    return valid;
}

static CRN_NOINLINE bool parse_text(crn_parser *parser, crn_buffer *out, crn_kind kind) {
    const uint8_t *start = parser->at;
    crn_span text = {NULL, 0};
    cairn_link link;
    if (!take_text(parser, kind, &text) ||
        (kind == CRN_LINK && text.data && !crn_parse_link(text, &link, crn_problem_at(parser, start))))
        return false;
    crn_put_string(out, text);
    return true;
}

bool crn_parse_value(crn_parser *parser, crn_buffer *out, const crn_shape *shape) {
    const crn_kind kind = shape->kind;
    if (kind <= CRN_F64)
        return (kind <= CRN_U64 && crn_parse_short_integer(parser, out, kind)) ||
               parse_word(parser, out, shape);
    if (crn_is_reference(kind))
        return crn_parse_numbered_reference(parser, out, shape) || parse_any_reference(parser, out, shape);
    if (kind == CRN_DYNAMIC)
        return parse_dynamic(parser, out);
    return crn_is_stringlike(kind) ? parse_text(parser, out, kind) : crn_parse_composite(parser, out, shape);
}
