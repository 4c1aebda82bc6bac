#include "package/json/tree.h"

#include <errno.h>
#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "package/json/checksum.h"
#include "package/json/cost.h"
#include "package/json/dialect.h"
#include "package/json/json.h"

#ifdef CAIRN_WITH_JANSSON

/* The keys at the top level that tell how much of a file its metadata takes. */
enum {
    KEY_CAIRN = 1,
    KEY_VERSION = 2,
    KEY_GAME = 4,
    KEY_TIMESTAMP = 8,
    KEY_METADATA = 16
};

typedef struct number_scanner {
    crn_span text;
    uint8_t *masked;
    size_t end;         /* how much of `masked` Jansson is given */
    crn_buffer numbers; /* varints: where each starts */
    uint64_t depth, deepest, cost;
    uint32_t depth_limit;
    bool wants_metadata;
    crn_span string, key; /* the last of each at the top level */
    unsigned keys_passed;
    cairn_error stop; /* why the scan ended early */
} number_scanner;

static void locate_offset(crn_span text, size_t offset, cairn_error *error) {
    uint32_t line = 1;
    uint32_t column = 1;
    for (size_t i = 0; i < offset; i++) {
        line += text.data[i] == '\n';
        column = text.data[i] == '\n' ? 1 : column + ((text.data[i] & 0xC0) != 0x80);
    }
    crn_error_at_line(error, line, column);
}

static crn_span number_at(crn_span text, size_t start) {
    size_t end = start;
    while (end < text.size &&
           (crn_is_digit(text.data[end]) || (text.data[end] && strchr("+-.eE", text.data[end]))))
        end++;
    return (crn_span){text.data + start, end - start};
}

static bool accept_one_of(crn_reader *reader, const char *choices) {
    const bool found = crn_left(reader) && strchr(choices, *reader->at);
    if (found)
        reader->at++;
    return found;
}

static bool accept_digits(crn_reader *reader) {
    const uint8_t *start = reader->at;
    while (crn_left(reader) && crn_is_digit(*reader->at))
        reader->at++;
    return reader->at != start;
}

static bool is_number(crn_span text) {
    crn_reader reader = crn_reader_of(text);
    accept_one_of(&reader, "-");
    if ((!accept_one_of(&reader, "0") && !accept_digits(&reader)) ||
        (accept_one_of(&reader, ".") && !accept_digits(&reader)))
        return false;
    if (!accept_one_of(&reader, "eE"))
        return !crn_left(&reader);
    accept_one_of(&reader, "+-");
    return accept_digits(&reader) && !crn_left(&reader);
}

/* An infinity or a NaN either is no JSON number, or ends in nines. */
static bool may_be_special(crn_span number) {
    return !number.size || !crn_is_digit(number.data[number.size - 1]) ||
           (number.size > 4 && memcmp(number.data + number.size - 3, "999", 3) == 0);
}

/* Each of these returns where the next token starts. */
static size_t mask_number(number_scanner *scan, size_t at, size_t size) {
    memset(scan->masked + at, ' ', size);
    scan->masked[at] = '0';
    crn_put_varint(&scan->numbers, at);
    scan->cost += CRN_JSON_SCALAR_COST;
    return at + size;
}

static size_t scan_number(number_scanner *scan, size_t at) {
    const crn_span number = number_at(scan->text, at);
    crn_span plain;
    if (is_number(number))
        return mask_number(scan, at, number.size);
    const size_t size = crn_json_special_number(scan->text, at, &plain);
    if (size)
        return mask_number(scan, at, size);
    crn_error_set(&scan->stop, CAIRN_ERROR_SYNTAX, "\"%.*s\" is not a JSON number", CRN_SHOW(number));
    return scan->end = at;
}

/* What is not a number is left for Jansson, which knows `null`. */
static size_t scan_word(number_scanner *scan, size_t at) {
    crn_span plain;
    const bool may_be_number = at + 1 < scan->end && scan->text.data[at + 1] != 'u';
    const size_t size = may_be_number ? crn_json_special_number(scan->text, at, &plain) : 0;
    if (size)
        return mask_number(scan, at, size);
    while (at < scan->end && crn_is_name_byte(scan->text.data[at]))
        at++;
    return at;
}

static size_t mask_gap(number_scanner *scan, size_t at, size_t end) {
    for (; at < end && at < scan->end; at++)
        scan->masked[at] = scan->text.data[at] == '\n' ? '\n' : ' ';
    return at;
}

static size_t scan_comment(number_scanner *scan, size_t at) {
    const size_t end = crn_json_skip_gap(scan->text, at);
    if (end != at)
        return mask_gap(scan, at, end);
    crn_error_set(&scan->stop, CAIRN_ERROR_SYNTAX,
                  "broken JSON: a comment is not closed, or a \"/\" is astray");
    return scan->end = at;
}

static size_t scan_string(number_scanner *scan, size_t start) {
    size_t at = start + 1;
    while (at < scan->end && scan->text.data[at] != '"')
        at += scan->text.data[at] == '\\' ? 2 : 1;
    scan->cost += CRN_JSON_SCALAR_COST + at - start;
    if (scan->depth == 1 && at < scan->end)
        scan->string = (crn_span){scan->text.data + start + 1, at - start - 1};
    return at + 1;
}

static void pass_top_key(number_scanner *scan) {
    static const char *const keys[] = {"$cairn", "version", "game", "timestamp", CAIRN_METADATA_PACKAGE};
    scan->key = scan->string;
    for (unsigned i = 0; i < CRN_COUNT(keys); i++)
        scan->keys_passed |= (unsigned)crn_span_is(scan->key, keys[i]) << i;
}

/* What closes the text in place of the bytes from `at`, if the metadata has all been passed; otherwise NULL.
 */
static const char *ending_after_metadata(const number_scanner *scan, size_t at) {
    const unsigned own_labels = KEY_CAIRN | KEY_VERSION | KEY_GAME;
    const uint8_t byte = scan->text.data[at];
    if (byte == ',' && (scan->keys_passed & own_labels) == own_labels &&
        crn_span_is(scan->key, CAIRN_METADATA_PACKAGE))
        return "}";
    const bool is_plain = (scan->keys_passed | KEY_GAME) == (KEY_VERSION | KEY_GAME | KEY_TIMESTAMP);
    return byte == '{' && is_plain && crn_span_is(scan->key, "modules") ? "{}}" : NULL;
}

static size_t scan_other(number_scanner *scan, size_t at) {
    const uint8_t byte = scan->text.data[at];
    const char *ending = scan->wants_metadata && scan->depth == 1 ? ending_after_metadata(scan, at) : NULL;
    if (ending && strlen(ending) <= scan->end - at) {
        scan->end = at + strlen(ending);
        memcpy(scan->masked + at, ending, scan->end - at);
        scan->depth = 0;
        return scan->end;
    }
    if (byte == '{' || byte == '[') {
        scan->cost += byte == '{' ? CRN_JSON_OBJECT_COST : CRN_JSON_ARRAY_COST;
        scan->depth++;
        scan->deepest = scan->depth > scan->deepest ? scan->depth : scan->deepest;
        if (scan->depth > crn_json_deepest(scan->depth_limit)) {
            crn_error_too_deep(&scan->stop, scan->depth_limit);
            return scan->end = at;
        }
    } else if (byte == '}' || byte == ']') {
        scan->depth -= scan->depth > 0;
    } else if (!byte) {
        crn_error_set(&scan->stop, CAIRN_ERROR_SYNTAX, "broken JSON: there is a NUL before its end");
        return scan->end = at;
    } else if (scan->depth == 1 && byte == ':') {
        pass_top_key(scan);
    }
    return at + 1;
}

static size_t scan_token(number_scanner *scan, size_t at) {
    const uint8_t byte = scan->text.data[at];
    if (byte == '"')
        return scan_string(scan, at);
    if (byte == '-' || crn_is_digit(byte))
        return scan_number(scan, at);
    if ((byte | 0x20) == 'n' || (byte | 0x20) == 'i')
        return scan_word(scan, at);
    return byte == '/' || byte == '#' ? scan_comment(scan, at) : scan_other(scan, at);
}

/* Jansson keeps the order of keys and is told to refuse repeated ones, so this meets numbers as the scan did.
 */
static void attach_numbers(json_t *node, crn_reader *offsets) {
    if (json_is_integer(node))
        json_integer_set(node, (json_int_t)crn_take_varint(offsets));
    for (size_t i = 0; i < json_array_size(node); i++)
        attach_numbers(json_array_get(node, i), offsets);
    for (void *member = json_object_iter(node); member; member = json_object_iter_next(node, member))
        attach_numbers(json_object_iter_value(member), offsets);
}

/* Jansson calls a string that it could not allocate an invalid token. A game's own allocator for it may leave
 * errno alone, but a file whose checksum holds has no such token. */
static bool ran_out_of_memory(const number_scanner *scan, const json_error_t *problem, int number) {
    const enum json_error_code code = json_error_code(problem);
    if (!problem->text[0] || code == json_error_out_of_memory || number == ENOMEM)
        return true;
    return code == json_error_invalid_syntax && crn_json_test_checksum(scan->text) == CRN_CHECKSUM_HOLDS;
}

static bool report_syntax_error(const number_scanner *scan, const json_error_t *problem, cairn_error *error) {
    const enum json_error_code code = json_error_code(problem);
    /* A masked number is not what the file says. */
    const char *masked = strstr(problem->text, " near '0'");
    const int length = (int)(masked ? (size_t)(masked - problem->text) : strlen(problem->text));
    if (code == json_error_invalid_utf8)
        crn_error_set(error, CAIRN_ERROR_SYNTAX, CRN_WRONG_ENCODING, "not UTF-8");
    crn_error_set(error, code == json_error_stack_overflow ? CAIRN_ERROR_LIMIT : CAIRN_ERROR_SYNTAX,
                  "broken JSON: %.*s%s", length, problem->text, masked ? " near a number" : "");
    if (code == json_error_premature_end_of_input && scan->depth)
        crn_error_append_reason(error, "; the file may be cut short");
    crn_error_at_line(error, problem->line > 0 ? (uint32_t)problem->line : 1,
                      problem->column > 0 ? (uint32_t)problem->column : 1);
    return false;
}

static bool parse_masked(crn_json_tree *tree, const number_scanner *scan, cairn_error *error) {
    json_error_t problem = {0};
    errno = 0;
    tree->root = json_loadb((const char *)scan->masked, scan->end,
                            JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &problem);
    if (!tree->root && ran_out_of_memory(scan, &problem, errno))
        return crn_fail_memory(error);
    if (scan->stop.code != CAIRN_OK &&
        (tree->root || json_error_code(&problem) == json_error_premature_end_of_input)) {
        crn_error_set(error, scan->stop.code, "%s", scan->stop.reason);
        locate_offset(scan->text, scan->end, error);
        return false;
    }
    if (!tree->root)
        return report_syntax_error(scan, &problem, error);
    crn_reader offsets = crn_reader_of(crn_buffer_span(&scan->numbers));
    attach_numbers(tree->root, &offsets);
    return true;
}

bool crn_json_parse(crn_json_tree *tree, const crn_host *host, crn_input *input, cairn_error *error) {
    const crn_span text = crn_without_byte_order_mark(input->bytes);
    *tree = (crn_json_tree){NULL, text, 0};
    const char *wide = crn_wide_encoding(input->bytes);
    if (wide)
        return crn_fail(error, CAIRN_ERROR_SYNTAX, CRN_WRONG_ENCODING, wide);
    number_scanner scan = {.text = text,
                           .masked = (uint8_t *)crn_duplicate(&host->allocator, text),
                           .end = crn_json_end(text),
                           .numbers = {.allocator = &host->allocator},
                           .depth_limit = host->limits.depth,
                           .wants_metadata = input->only && strcmp(input->only, CAIRN_METADATA_PACKAGE) == 0};
    for (size_t at = scan.masked ? mask_gap(&scan, 0, crn_json_start(text)) : scan.end; at < scan.end;)
        at = scan_token(&scan, at);
    tree->depth = scan.deepest;
    bool done = (scan.masked && !scan.numbers.failed) || crn_fail_memory(error);
    done = done && (scan.cost <= host->limits.memory_bytes ||
                    crn_fail(error, CAIRN_ERROR_LIMIT,
                             "the JSON needs more than the %" PRIu64 " bytes of memory allowed",
                             host->limits.memory_bytes));
    done = done && parse_masked(tree, &scan, error);
    input->needs_more = !done && error->code == CAIRN_ERROR_SYNTAX && scan.depth > 0;
    crn_release(&host->allocator, scan.masked);
    crn_buffer_free(&scan.numbers);
    return done;
}

crn_span crn_json_number(const crn_json_tree *tree, const json_t *node) {
    const size_t at = (size_t)json_integer_value(node);
    const crn_span number = number_at(tree->text, at);
    crn_span plain;
    return may_be_special(number) && crn_json_special_number(tree->text, at, &plain) ? plain : number;
}

void crn_json_locate_number(const crn_json_tree *tree, const json_t *node, cairn_error *error) {
    locate_offset(tree->text, (size_t)json_integer_value(node), error);
}

bool crn_json_is_whole(crn_span number) {
    crn_reader reader = crn_reader_of(number);
    accept_one_of(&reader, "-");
    return accept_digits(&reader) && !crn_left(&reader);
}

bool crn_json_expected(const crn_json_tree *tree, const json_t *node, const char *wanted,
                       cairn_error *error) {
    if (json_is_string(node))
        return crn_fail(error, CAIRN_ERROR_TYPE, "expected %s, found the string \"%.*s\"", wanted,
                        CRN_SHOW(crn_json_text(node)));
    if (json_is_integer(node))
        return crn_fail(error, CAIRN_ERROR_TYPE, "expected %s, found %.*s", wanted,
                        CRN_SHOW(crn_json_number(tree, node)));
    return crn_fail(error, CAIRN_ERROR_TYPE, "expected %s, found %s", wanted,
                    !node                  ? "nothing"
                    : json_is_object(node) ? "an object"
                    : json_is_array(node)  ? "an array"
                    : json_is_null(node)   ? "null"
                    : json_is_true(node)   ? "true"
                                           : "false");
}

#endif
