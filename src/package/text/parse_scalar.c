/* Values that hold no others: numbers, names, strings and references. */
#include "base/number.h"
#include "package/text/shortcuts.h"
#include "reflect/schema/path_syntax.h"

static CRN_NOINLINE bool bad_number(crn_parser *parser, crn_span text, crn_kind kind,
                                    crn_number_result result) {
    uint64_t bits;
    if (result != CRN_NUMBER_INVALID)
        return crn_parse_fail(parser, text.data, CAIRN_ERROR_RANGE, "%.*s is out of range for %s",
                              CRN_SHOW(text), crn_kind_name(kind));
    if (crn_parse_f64(text, &bits) == CRN_NUMBER_OK)
        return crn_parse_fail(parser, text.data, CAIRN_ERROR_TYPE,
                              "expected a whole number (%s), but found %.*s", crn_kind_name(kind),
                              CRN_SHOW(text));
    parser->at = text.data;
    return crn_parse_expected(parser, crn_is_float(kind) ? "a number" : "a whole number");
}

static crn_number_result read_number(crn_span text, crn_kind kind, uint64_t *word) {
    uint32_t single = 0;
    int64_t number = 0;
    if (kind == CRN_F64)
        return crn_parse_f64(text, word);
    if (kind != CRN_F32 && !crn_is_signed(kind))
        return crn_parse_unsigned(text, word);
    const crn_number_result result =
        kind == CRN_F32 ? crn_parse_f32(text, &single) : crn_parse_signed(text, &number);
    *word = kind == CRN_F32 ? single : (uint64_t)number;
    return result;
}

static bool take_number(crn_parser *parser, crn_kind kind, uint64_t *word) {
    const crn_span text = crn_take_number_text(parser);
    const crn_number_result result = read_number(text, kind, word);
    return (result == CRN_NUMBER_OK && (crn_is_float(kind) || crn_kind_holds(kind, *word))) ||
           bad_number(parser, text, kind, result);
}

static bool take_enum_part(crn_parser *parser, const crn_enum *names, crn_kind kind, uint64_t *word) {
    const uint8_t first = crn_skip_blanks(parser);
    crn_span name;
    if (crn_is_digit(first) || first == '-' || first == '+')
        return take_number(parser, names->is_flags && first != '-' ? CRN_U64 : kind, word);
    if (!(name = crn_take_word(parser)).size)
        return crn_parse_expected(parser, "a name");
    const crn_name_list values = crn_names_of_values(names);
    const uint32_t index = crn_need_name(parser, &values, name, names->name);
    *word = index == CRN_NONE ? 0 : names->names[index].value;
    return index != CRN_NONE;
}

static bool take_enum(crn_parser *parser, const crn_shape *shape, uint64_t *word) {
    const crn_enum *names = &parser->scope.schema->enums[shape->detail];
    const uint8_t *start = parser->at;
    *word = 0;
    do {
        uint64_t part = 0;
        if (!take_enum_part(parser, names, shape->kind, &part))
            return false;
        *word |= part;
    } while (names->is_flags && crn_accept(parser, '|'));
    return crn_kind_holds(shape->kind, *word) ||
           bad_number(parser, crn_span_between(start, parser->at), shape->kind, CRN_NUMBER_RANGE);
}

static bool take_bool(crn_parser *parser, uint64_t *word) {
    const crn_span text = crn_take_number_text(parser);
    *word = crn_is_keyword(text, "true") || crn_span_is(text, "1");
    if (*word || crn_is_keyword(text, "false") || crn_span_is(text, "0"))
        return true;
    parser->at = text.data;
    return crn_parse_expected(parser, "true or false");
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
    crn_put_ref(out, ref);
    return true;
}

static bool take_dynamic_number(crn_parser *parser, crn_dynamic *value) {
    const uint8_t *start = parser->at;
    const bool whole = read_number(crn_take_number_text(parser), CRN_I64, &value->word) != CRN_NUMBER_INVALID;
    parser->at = start;
    value->kind = whole ? CRN_DYNAMIC_INTEGER : CRN_DYNAMIC_FLOAT;
    return take_number(parser, whole ? CRN_I64 : CRN_F64, &value->word);
}

static bool take_dynamic(crn_parser *parser, crn_dynamic *value) {
    const uint8_t first = crn_peek(parser);
    const uint8_t *start = parser->at;
    const crn_span word = crn_take_target(parser);
    parser->at = start;
    if (first == '"' || crn_looks_at(parser, "b\"")) {
        value->kind = crn_accept(parser, 'b') ? CRN_DYNAMIC_BYTES : CRN_DYNAMIC_STRING;
        return crn_take_quoted(parser, &value->text);
    }
    if (crn_is_keyword(word, "true") || crn_is_keyword(word, "false")) {
        value->kind = CRN_DYNAMIC_BOOL;
        return take_bool(parser, &value->word);
    }
    if (crn_is_digit(first) || first == '-' || first == '+' || first == '.' ||
        crn_parse_f64(word, &value->word) == CRN_NUMBER_OK)
        return take_dynamic_number(parser, value);
    if (!word.size && first != '&' && first != '@')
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
    bool valid;
    if (kind == CRN_BOOL)
        valid = take_bool(parser, &word);
    else if (crn_is_integer(kind) && shape->detail != CRN_NONE)
        valid = take_enum(parser, shape, &word);
    else
        valid = take_number(parser, kind, &word);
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
