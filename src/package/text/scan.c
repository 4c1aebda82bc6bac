/* Words, strings and lines, and passing over text without knowing its types. */
#include <inttypes.h>

#include "base/hash.h"
#include "base/number.h"
#include "package/text/parser.h"

void crn_skip_line(crn_parser *parser) {
    const uint8_t *newline = memchr(parser->at, '\n', (size_t)(parser->end - parser->at));
    parser->at = newline ? newline : parser->end;
}

bool crn_skip_space(crn_parser *parser) {
    for (; parser->at < parser->end; parser->at += parser->at < parser->end) {
        if (*parser->at == '#')
            crn_skip_line(parser);
        else if (*parser->at != '\n' && !crn_is_blank(*parser->at))
            return true;
    }
    return false;
}

bool crn_at_line_end(crn_parser *parser) {
    const uint8_t next = crn_skip_blanks(parser);
    return next == '\n' || next == '#';
}

static CRN_COLD CRN_NOINLINE const char *slip_at_cursor(const crn_parser *parser) {
    static const struct {
        const char *text;
        const char *cause;
    } slips[] = {
        {"\xE2\x80\x9C", "a curly quote; type a straight \""},
        {"\xE2\x80\x9D", "a curly quote; type a straight \""},
        {"\xE2\x80\x9E", "a curly quote; type a straight \""},
        {"\xE2\x80\x98", "a curly quote; type a straight one"},
        {"\xE2\x80\x99", "a curly quote; type a straight one"},
        {"\xE2\x80\x93", "a dash; type a plain -"},
        {"\xE2\x88\x92", "a typographic minus sign; type a plain -"},
        {"\xC2\xA0", "a no-break space; type a plain space"},
        {CRN_BYTE_ORDER_MARK, "a byte order mark in the middle of the text"},
        {"//", "\"//\"; a comment starts with #"},
        {"/*", "\"/*\"; a comment starts with #"},
    };
    for (size_t i = 0; i < CRN_COUNT(slips); i++)
        if (crn_looks_at(parser, slips[i].text))
            return slips[i].cause;
    return crn_peek(parser) ? NULL : "a NUL byte";
}

CRN_COLD bool crn_parse_expected(crn_parser *parser, const char *what) {
    const bool at_line_end = crn_at_line_end(parser);
    const uint8_t *at = parser->at;
    if (crn_at_conflict_marker(parser))
        return crn_parse_fail(parser, at, CAIRN_ERROR_SYNTAX,
                              "this is a git conflict marker; finish the merge first");
    const char *found = slip_at_cursor(parser);
    if (!found && at_line_end)
        found = at == parser->end ? "the end of the text" : "the end of the line";
    if (found)
        return crn_parse_fail(parser, at, CAIRN_ERROR_SYNTAX, "expected %s, but found %s", what, found);
    size_t size = 1;
    bool has_odd_space = false;
    for (; size < 40 && at + size < parser->end && at[size] > ' '; size++)
        has_odd_space |= at[size - 1] == 0xC2 && at[size] == 0xA0;
    return crn_parse_fail(parser, at, CAIRN_ERROR_SYNTAX, "expected %s, but found \"%.*s\"%s", what,
                          (int)size, (const char *)at, has_odd_space ? ", which holds a no-break space" : "");
}

bool crn_expect_line_end(crn_parser *parser) {
    crn_accept(parser, ',');
    return crn_at_line_end(parser) || crn_parse_expected(parser, "the end of the line");
}

bool crn_expect(crn_parser *parser, uint8_t byte) {
    const char quoted[] = {'"', (char)byte, '"', '\0'};
    return crn_accept(parser, byte) || crn_parse_expected(parser, quoted);
}

crn_span crn_take_word(crn_parser *parser) {
    crn_skip_blanks(parser);
    const uint8_t *start = parser->at;
    const uint8_t *at = start;
    while (at < parser->end && crn_is_name_byte(*at))
        at++;
    parser->at = at;
    return crn_span_between(start, at);
}

bool crn_accept_keyword(crn_parser *parser, const char *keyword) {
    const crn_span word = crn_take_word(parser);
    if (crn_is_keyword(word, keyword))
        return true;
    parser->at = word.data;
    return false;
}

bool crn_take_name(crn_parser *parser, crn_span *name, const char *what) {
    const bool quoted = crn_accept(parser, '"');
    *name = crn_take_word(parser);
    if (crn_is_identifier(*name))
        return !quoted || crn_expect(parser, '"');
    parser->at = name->data;
    return crn_parse_expected(parser, what);
}

crn_span crn_take_target(crn_parser *parser) {
    const crn_span first = crn_take_word(parser);
    if (first.size && parser->end - parser->at > 1 && parser->at[0] == ':' &&
        crn_is_name_byte(parser->at[1])) {
        parser->at++;
        crn_take_word(parser);
    }
    return crn_span_between(first.data, parser->at);
}

crn_span crn_take_number_text(crn_parser *parser) {
    const uint8_t *start = parser->at;
    const uint8_t *at = start;
    const uint8_t *end = parser->end;
    while (at < end && (crn_is_digit(*at) || *at == '.' || *at == '-' || *at == '+' ||
                        (crn_is_name_byte(*at) && *at < 0x80)))
        at++;
    if (CRN_UNLIKELY(end - at > 1 && at[0] == '(' && crn_is_digit(at[1]))) {
        for (at++; at < end && crn_is_name_byte(*at);)
            at++;
        at += at < end && *at == ')';
    }
    parser->at = at;
    return crn_span_between(start, at);
}

bool crn_take_unsigned(crn_parser *parser, uint64_t largest, uint64_t *value, const char *what) {
    crn_skip_blanks(parser);
    const crn_span text = crn_take_number_text(parser);
    const crn_number_result result = crn_parse_unsigned(text, value);
    if (result == CRN_NUMBER_OK && *value <= largest)
        return true;
    parser->at = text.data;
    if (result == CRN_NUMBER_INVALID)
        return crn_parse_expected(parser, what);
    return crn_parse_fail(parser, text.data, CAIRN_ERROR_RANGE,
                          "%.*s is out of range for %s, which is at most %" PRIu64, CRN_SHOW(text), what,
                          largest);
}

bool crn_take_hash(crn_parser *parser, uint64_t *hash) {
    const crn_span digits = crn_take_word(parser);
    bool valid = digits.size == 16;
    *hash = 0;
    for (size_t i = 0; valid && i < digits.size; i++) {
        const int digit = crn_hex_digit(digits.data[i]);
        valid = digit >= 0;
        *hash = *hash << 4 | (uint64_t)digit;
    }
    return valid;
}

/* Moves past the closing quote, or to the end of the line if there is none. */
static bool skip_quoted(crn_parser *parser) {
    for (parser->at++; crn_peek(parser) != '\n';) {
        const uint8_t byte = *parser->at++;
        if (byte == '"')
            return true;
        parser->at += byte == '\\' && crn_peek(parser) != '\n';
    }
    return false;
}

static bool check_string_encoding(crn_parser *parser, crn_span text) {
    for (size_t at = 0; at < text.size; at++) {
        const uint8_t lead = text.data[at];
        if (lead < 0x80)
            continue;
        const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
        bool valid = lead >= 0xC2 && lead <= 0xF4 && length <= text.size - at;
        for (size_t i = 1; valid && i < length; i++)
            valid = (text.data[at + i] & 0xC0) == 0x80;
        if (!valid)
            return crn_parse_fail(
                parser, text.data + at, CAIRN_ERROR_SYNTAX,
                "this text is not UTF-8; save the file as UTF-8, or write the byte as \\x%02x", lead);
        at += length - 1;
    }
    return true;
}

static CRN_NOINLINE bool take_escaped(crn_parser *parser, crn_span *text) {
    const uint8_t *start = parser->at;
    if (!skip_quoted(parser)) {
        for (const uint8_t *at = start; parser->at - at >= 3; at++)
            if (memcmp(at, "\xE2\x80\x9D", 3) == 0)
                return crn_parse_fail(parser, at, CAIRN_ERROR_SYNTAX,
                                      "a curly quote does not close a string; type a straight \"");
        return crn_parse_fail(parser, start, CAIRN_ERROR_SYNTAX, "this string is not closed on its line");
    }
    const crn_span quoted = crn_span_between(start, parser->at);
    crn_buffer_clear(&parser->scratch);
    if (!crn_unquote(&parser->scratch, quoted))
        return crn_parse_fail(parser, start, CAIRN_ERROR_SYNTAX,
                              "this string has an escape other than \\\" \\\\ \\n \\r \\t and \\xNN");
    *text = crn_buffer_span(&parser->scratch);
    return check_string_encoding(parser, quoted) && crn_parse_check_room(parser, &parser->scratch, 0);
}

bool crn_take_quoted(crn_parser *parser, crn_span *text) {
    if (crn_skip_blanks(parser) != '"')
        return crn_parse_expected(parser, "text in double quotes");
    const uint8_t *start = parser->at + 1;
    const uint8_t *at = start;
    while (at < parser->end && *at != '"' && *at != '\\' && *at >= ' ' && *at < 0x80)
        at++;
    if (at == parser->end || *at != '"')
        return take_escaped(parser, text);
    *text = crn_span_between(start, at);
    parser->at = at + 1;
    return true;
}

bool crn_at_conflict_marker(const crn_parser *parser) {
    return (parser->at == parser->start || parser->at[-1] == '\n') &&
           (crn_looks_at(parser, "<<<<<<<") || crn_looks_at(parser, "=======") ||
            crn_looks_at(parser, ">>>>>>>") || crn_looks_at(parser, "|||||||"));
}

bool crn_accept_end(crn_parser *parser) {
    const uint8_t *start = parser->at;
    if ((crn_peek(parser) | 0x20) == 'e' && crn_accept_keyword(parser, "end")) {
        crn_accept(parser, ',');
        if (crn_at_line_end(parser))
            return true;
    }
    parser->at = start;
    return false;
}

bool crn_at_block_start(crn_parser *parser) {
    const uint8_t *start = parser->at;
    const crn_span word = crn_take_word(parser);
    const uint8_t next = crn_skip_blanks(parser);
    parser->at = start;
    if (!crn_is_name_byte(next) && next != '"')
        return false;
    return crn_is_keyword(word, "object") || crn_is_keyword(word, "type") || crn_is_keyword(word, "enum") ||
           crn_is_keyword(word, "flags") || crn_is_keyword(word, "package") || crn_is_keyword(word, "end");
}

static bool take_extent(crn_parser *parser, uint32_t *extent) {
    uint64_t value = 0;
    if (!crn_is_digit(crn_skip_blanks(parser)))
        return false;
    while (crn_is_digit(crn_peek(parser)) && value <= UINT32_MAX)
        value = value * 10 + (*parser->at++ - (uint64_t)'0');
    *extent = (uint32_t)value;
    return value <= UINT32_MAX;
}

static bool take_raw(crn_parser *parser, crn_chunk_head *head) {
    uint64_t size = 0;
    uint64_t hash = 0;
    if (crn_parse_unsigned(crn_take_word(parser), &size) == CRN_NUMBER_OK && crn_take_hash(parser, &hash) &&
        crn_peek(parser) == 0 && size < (uint64_t)(parser->end - parser->at)) {
        head->raw = (crn_span){parser->at + 1, (size_t)size};
        parser->at = head->raw.data + head->raw.size;
        if (crn_hash_matches(crn_hash(head->raw), hash))
            return true;
    }
    return crn_parse_fail(
        parser, head->raw_start, CAIRN_ERROR_DAMAGED,
        "this raw chunk does not match its checksum; newline conversion, by git, a text-mode "
        "copy or an editor, is the likely cause");
}

bool crn_take_chunk_head(crn_parser *parser, crn_chunk_head *head) {
    const uint8_t *start = parser->at;
    *head = (crn_chunk_head){0};
    head->sized = take_extent(parser, &head->width) && (crn_accept(parser, 'x') || crn_accept(parser, 'X')) &&
                  take_extent(parser, &head->height);
    if (!head->sized)
        parser->at = start;
    crn_skip_blanks(parser);
    head->raw_start = parser->at;
    head->in_planes = crn_accept_keyword(parser, "planes");
    const bool is_raw = head->in_planes || crn_accept_keyword(parser, "raw");
    return !is_raw || take_raw(parser, head);
}

/* At the start of a line within brackets. Returns false if the line cannot be within them, so that a bracket
 * left open does not swallow the rest of the file. */
static bool enter_line(crn_parser *parser) {
    if (crn_at_conflict_marker(parser))
        return false;
    const uint8_t first = crn_skip_blanks(parser);
    if (first == '|' || first == '\'') {
        parser->at++;
        parser->at += first == '\'' && crn_peek(parser) != '\n';
        while (crn_peek(parser) != '\n' && *parser->at++ != first) {
        }
        return true;
    }
    const uint8_t *start = parser->at;
    const bool closes = crn_accept_exactly(parser, "end") && crn_at_line_end(parser);
    parser->at = start;
    return !closes;
}

static bool ends_value(const crn_parser *parser) {
    const uint8_t byte = *parser->at;
    if (byte == '(')
        return parser->end - parser->at < 2 || !crn_is_digit(parser->at[1]);
    return byte == ',' || byte == ']' || byte == '}';
}

static bool skip_text(crn_parser *parser, bool one_value) {
    const uint8_t *last = parser->at;
    for (size_t depth = 0; parser->at < parser->end;) {
        const uint8_t byte = *parser->at;
        crn_chunk_head head;
        if (!depth && (byte == '\n' || (one_value && ends_value(parser))))
            break;
        if (byte == '#') {
            crn_skip_line(parser);
            continue;
        }
        if (byte == '"') {
            skip_quoted(parser);
        } else if (byte == ':' && crn_accept_exactly(parser, ":{")) {
            depth++;
            if (!crn_take_chunk_head(parser, &head))
                return false;
        } else {
            parser->at++;
            depth += byte == '[' || byte == '{';
            depth -= depth && (byte == ']' || byte == '}');
            if (byte == '\n' && !enter_line(parser))
                break;
        }
        /* Only a new line's row or symbol counts after a newline. Anything else does, so that callers
         * advance. */
        if (byte == '\n' ? parser->at[-1] > ' ' : !crn_is_blank(byte))
            last = parser->at;
    }
    parser->at = last;
    return true;
}

bool crn_skip_statement(crn_parser *parser) {
    return skip_text(parser, false);
}

bool crn_skip_value_text(crn_parser *parser) {
    return skip_text(parser, true);
}

bool crn_skip_block(crn_parser *parser, const uint8_t *start, bool holds_bare_names) {
    while (crn_skip_space(parser) && (holds_bare_names || !crn_at_block_start(parser))) {
        if (crn_accept_end(parser))
            return true;
        if (!crn_skip_statement(parser))
            return false;
    }
    return crn_parse_fail(parser, start, CAIRN_ERROR_SYNTAX, "this block has no \"end\" line");
}

bool crn_parser_skip_problem(crn_parser *parser, const uint8_t *start) {
    if (!crn_parser_recover(parser))
        return false;
    parser->at = start;
    return crn_skip_statement(parser);
}
