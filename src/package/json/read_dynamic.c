/* Dynamic values, and the records of the lists and tables that bare arrays and objects stand for. */
#include "package/json/reader.h"

#include "base/number.h"
#include "package/json/emitter.h"

#ifdef CAIRN_WITH_JANSSON

static const crn_shape integer_shape = {.kind = CRN_I64, .detail = CRN_NONE};
static const crn_shape float_shape = {.kind = CRN_F64, .detail = CRN_NONE};

/* JavaScript's whole numbers beyond 64 bits were floats all along. Others lose digits, which is said once. */
static void warn_if_rounded(crn_json_reader *reader, const json_t *node, uint64_t bits) {
    const crn_span text = crn_json_number(reader->tree, node);
    uint8_t digits[CRN_NUMBER_ROOM];
    const size_t size = crn_json_store_like_javascript(digits, bits);
    if (reader->warned || crn_span_equal(text, (crn_span){digits, size}))
        return;
    cairn_error warning;
    crn_error_set(crn_error_clear(&warning), CAIRN_ERROR_RANGE,
                  "%.*s does not fit in a 64-bit integer, and is read as the float %.*s", CRN_SHOW(text),
                  (int)size, (const char *)digits);
    crn_json_locate_number(reader->tree, node, &warning);
    crn_warn(reader->host, &warning);
    reader->warned = true;
}

static bool read_dynamic_number(crn_json_reader *reader, const json_t *node, crn_dynamic *value) {
    const crn_span text = crn_json_number(reader->tree, node);
    const bool whole = crn_json_is_whole(text) && !crn_span_is(text, "-0");
    int64_t integer;
    if (whole && crn_parse_signed(text, &integer) == CRN_NUMBER_OK) {
        *value = (crn_dynamic){.kind = CRN_DYNAMIC_INTEGER, .word = (uint64_t)integer};
        return true;
    }
    value->kind = CRN_DYNAMIC_FLOAT;
    if (!crn_json_read_scalar(reader, node, &float_shape, &value->word)) {
        crn_json_locate_number(reader->tree, node, reader->error);
        return false;
    }
    if (whole)
        warn_if_rounded(reader, node, value->word);
    return true;
}

static bool read_container(crn_json_reader *reader, json_t *node, crn_dynamic *value) {
    const char *key =
        !reader->keys && json_object_size(node) == 1 ? json_object_iter_key(json_object_iter(node)) : "";
    if (strcmp(key, "$integer") == 0 || strcmp(key, "$float") == 0) {
        value->kind = key[1] == 'i' ? CRN_DYNAMIC_INTEGER : CRN_DYNAMIC_FLOAT;
        return crn_json_read_scalar(reader, json_object_get(node, key),
                                    key[1] == 'i' ? &integer_shape : &float_shape, &value->word);
    }
    if (strcmp(key, "$string") == 0 || strcmp(key, "$bytes") == 0) {
        value->kind = key[1] == 's' ? CRN_DYNAMIC_STRING : CRN_DYNAMIC_BYTES;
        return crn_json_read_text(reader, node, &value->text);
    }
    value->kind = CRN_DYNAMIC_REF;
    if (!crn_json_read_ref(reader, node, json_is_array(node) ? reader->builtins.list : reader->builtins.table,
                           &value->ref))
        return false;
    return !value->ref.text.data ||
           crn_fail(reader->error, CAIRN_ERROR_TYPE, "a dynamic value can refer only to a whole object");
}

bool crn_json_read_dynamic(crn_json_reader *reader, json_t *node) {
    crn_dynamic value = {.kind = CRN_DYNAMIC_NULL};
    if (json_is_boolean(node))
        value = (crn_dynamic){.kind = CRN_DYNAMIC_BOOL, .word = json_is_true(node)};
    else if (json_is_string(node))
        value = (crn_dynamic){.kind = CRN_DYNAMIC_STRING, .text = crn_json_text(node)};
    else if (json_is_integer(node) ? !read_dynamic_number(reader, node, &value)
                                   : !json_is_null(node) && !read_container(reader, node, &value))
        return false;
    crn_put_dynamic(&reader->out, &value);
    return true;
}

bool crn_json_read_value_record(crn_json_reader *reader, json_t *node) {
    crn_put_byte(&reader->out, json_is_null(node) ? 0 : CRN_JSON_HAS_CONTENT);
    return json_is_null(node) || crn_json_read_dynamic(reader, node);
}

static void start_record(crn_buffer *out, size_t count, bool has_tag) {
    crn_put_byte(out, (uint8_t)((count ? CRN_JSON_HAS_CONTENT : 0) | (has_tag ? CRN_JSON_HAS_TAG : 0)));
    if (count)
        crn_put_varint(out, (uint64_t)count + CRN_LIST_FIRST_COUNT);
}

bool crn_json_read_list_record(crn_json_reader *reader, json_t *node) {
    if (!json_is_array(node))
        return crn_json_wrong(reader, node, "an array");
    start_record(&reader->out, json_array_size(node), false);
    for (size_t i = 0; i < json_array_size(node); i++)
        if (!crn_json_read_dynamic(reader, json_array_get(node, i)))
            return crn_json_failed_at(reader, i);
    return true;
}

static bool is_special(const crn_json_reader *reader, const char *key) {
    return !reader->keys && key[0] == '$' && key[1] != '$';
}

bool crn_json_read_table_record(crn_json_reader *reader, json_t *node) {
    const char *key;
    json_t *member;
    json_t *tag = NULL;
    size_t count = 0;
    if (!json_is_object(node))
        return crn_json_wrong(reader, node, "an object");
    json_object_foreach(node, key, member) {
        if (!is_special(reader, key))
            count++;
        else if (strcmp(key, "$tag") == 0)
            tag = json_is_null(member) ? NULL : member;
        else if (!crn_json_is_identity_key(key))
            return crn_fail(reader->error, CAIRN_ERROR_UNKNOWN,
                            "\"%s\" has no meaning here; a table's own key is written \"$%s\"", key, key);
    }
    start_record(&reader->out, count, tag != NULL);
    json_object_foreach(node, key, member) {
        if (is_special(reader, key))
            continue;
        const crn_dynamic name = {.kind = CRN_DYNAMIC_STRING,
                                  .text = crn_span_of(key + (!reader->keys && key[0] == '$'))};
        crn_put_byte(&reader->out,
                     json_is_null(member) ? CRN_JSON_HAS_KEY : CRN_JSON_HAS_KEY | CRN_JSON_HAS_VALUE);
        crn_put_dynamic(&reader->out, &name);
        if (!json_is_null(member) && !crn_json_read_dynamic(reader, member))
            return crn_json_failed_in(reader, key);
    }
    return !tag || crn_json_read_dynamic(reader, tag);
}

#endif
