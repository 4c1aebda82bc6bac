#include "package/json/dialect.h"

#include "base/text.h"

enum {
    LONGEST_VERSION_LINE = 80
};

static bool json_has_at(crn_span text, size_t at, const char *word) {
    const crn_span wanted = crn_span_of(word);
    return wanted.size <= text.size - at && crn_equal_folded((crn_span){text.data + at, wanted.size}, wanted);
}

static size_t end_of_json_line(crn_span text, size_t at) {
    while (at < text.size && text.data[at] != '\n' && text.data[at] != '\r')
        at++;
    return at;
}

/* Returns `at` if no comment starts there. */
static size_t skip_json_comment(crn_span text, size_t at) {
    if (text.data[at] != '#' && text.data[at] != '/')
        return at;
    if (text.data[at] == '#' || json_has_at(text, at, "//"))
        return end_of_json_line(text, at);
    if (!json_has_at(text, at, "/*"))
        return at;
    for (size_t end = at + 2; end + 1 < text.size; end++)
        if (text.data[end] == '*' && text.data[end + 1] == '/')
            return end + 2;
    return at;
}

size_t crn_json_skip_gap(crn_span text, size_t at) {
    while (at < text.size) {
        const size_t next = crn_json_is_space(text.data[at]) ? at + 1 : skip_json_comment(text, at);
        if (next == at)
            break;
        at = next;
    }
    return at;
}

/* Such as "version 33" or "v1.2". What could be the remains of damaged JSON is not one. */
static bool is_version_line(crn_span line) {
    bool has_digit = false;
    for (size_t i = 0; i < line.size; i++) {
        const uint8_t byte = line.data[i];
        if ((byte < ' ' && byte != '\t') || strchr("{}[]\",", byte))
            return false;
        has_digit |= crn_is_digit(byte);
    }
    return has_digit && line.size <= LONGEST_VERSION_LINE;
}

size_t crn_json_start(crn_span text) {
    const size_t start = crn_json_skip_gap(text, 0);
    const size_t reach =
        text.size - start > LONGEST_VERSION_LINE ? start + LONGEST_VERSION_LINE + 1 : text.size;
    const size_t end = end_of_json_line((crn_span){text.data, reach}, start);
    if (end == start || !is_version_line((crn_span){text.data + start, end - start}))
        return start;
    const size_t next = crn_json_skip_gap(text, end);
    return json_has_at(text, next, "{") || json_has_at(text, next, "[") ? next : start;
}

size_t crn_json_end(crn_span text) {
    size_t end = text.size;
    for (size_t at = end; at && (!text.data[at - 1] || crn_json_is_space(text.data[at - 1])); at--)
        if (!text.data[at - 1])
            end = at - 1;
    return end;
}

/* Of Python, JavaScript, Godot and each C library. The exponents of nines are how programs that must write
 * valid JSON say infinity. Any other number beyond a double's range may be a real one, and stays an error. */
static const char infinities[] = "inf infinity inf_neg 1.#inf 1e999 1e9999 1e99999 1e+9999 9e999 9.0e+999";
static const char nans[] = "nan nan(ind) nan(snan) 1.#ind 1.#qnan 1.#snan";

static bool lists_spelling(const char *spellings, crn_span token) {
    for (crn_span word; crn_next_word(&spellings, &word);)
        if (crn_equal_folded(word, token))
            return true;
    return false;
}

static bool is_special_number_byte(uint8_t byte) {
    return crn_is_name_byte(byte) || (byte && strchr(".+()", byte));
}

size_t crn_json_special_number(crn_span text, size_t at, crn_span *plain) {
    const bool has_minus = text.data[at] == '-';
    crn_span token = {text.data + at + has_minus,
                      json_has_at(text, at + has_minus, "1.#") ? strlen("1.#") : 0};
    const size_t most = text.size - at - has_minus;
    while (token.size < most && is_special_number_byte(token.data[token.size]))
        token.size++;
    const size_t length = token.size + has_minus;
    /* Microsoft's old runtime pads these to the precision that was asked for. */
    while (json_has_at(token, 0, "1.#") && token.data[token.size - 1] == '0')
        token.size--;
    if (lists_spelling(nans, token))
        *plain = crn_span_of("nan");
    else if (lists_spelling(infinities, token))
        *plain = crn_span_of(has_minus || json_has_at(token, 0, "inf_neg") ? "-inf" : "inf");
    else
        return 0;
    return length;
}
