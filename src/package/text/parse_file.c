/* A whole text file: its encoding, header, packages and closing line. */
#include <inttypes.h>

#include "base/hash.h"
#include "package/text/package_text.h"

typedef struct text_file_reader {
    crn_parser parser;
    cairn_image *image;
    crn_input *input;
    crn_text_cache *cache;
    bool found_wanted; /* nothing more is needed for `input->only` */
} text_file_reader;

const uint8_t *crn_find_closing_line(const crn_parser *parser, uint64_t *hash, const uint8_t **digits) {
    /* Scanning uses only these three members. */
    crn_parser scanner;
    scanner.start = parser->start;
    for (scanner.end = parser->end; scanner.end > scanner.start;) {
        const uint8_t *line = scanner.end - 1;
        while (line > scanner.start && line[-1] != '\n')
            line--;
        scanner.at = line;
        if (crn_at_line_end(&scanner)) {
            scanner.end = line;
            continue;
        }
        if (!crn_accept_keyword(&scanner, "end") || !crn_accept_keyword(&scanner, "cairn") ||
            !crn_take_hash(&scanner, hash))
            return NULL;
        *digits = scanner.at - 16;
        crn_accept(&scanner, ',');
        return crn_at_line_end(&scanner) ? line : NULL;
    }
    return NULL;
}

static bool check_file_encoding(crn_parser *parser) {
    const uint8_t *start = parser->start;
    const size_t size = (size_t)(parser->end - start);
    if (!size)
        return crn_parse_fail(parser, start, CAIRN_ERROR_DAMAGED, "the file is empty");
    const char *wide = crn_wide_encoding((crn_span){start, size});
    if (wide)
        return crn_parse_fail(parser, start, CAIRN_ERROR_SYNTAX, CRN_WRONG_ENCODING, wide);
    const uint8_t *newline = memchr(start, '\n', size);
    const uint8_t *carriage = newline ? NULL : memchr(start, '\r', size - 1);
    if (carriage && !memchr(start, 0, (size_t)(carriage - start)))
        return crn_parse_fail(parser, carriage, CAIRN_ERROR_SYNTAX,
                              "the file's lines end in a lone carriage return; save it with LF or CRLF");
    return true;
}

static bool take_label(crn_parser *parser, char label[CRN_LABEL_SIZE]) {
    const uint8_t *start = parser->at;
    crn_span text;
    return crn_take_quoted(parser, &text) && crn_image_set_label(label, text, crn_problem_at(parser, start));
}

static bool take_header(text_file_reader *file) {
    crn_parser *parser = &file->parser;
    cairn_image *image = file->image;
    crn_skip_space(parser);
    const uint8_t *start = parser->at;
    uint64_t revision = CAIRN_FORMAT_REVISION;
    image->info.hand_written = !crn_accept_keyword(parser, "cairn");
    if (image->info.hand_written)
        parser->most_problems = image->host.limits.errors;
    else if (!crn_take_unsigned(parser, UINT32_MAX, &revision, "the format's revision"))
        return false;
    if (!crn_image_set_revision(image, (uint32_t)revision, (uint32_t)revision, crn_problem_at(parser, start)))
        return false;
    if (!image->info.hand_written && !crn_expect_line_end(parser))
        return false;
    crn_skip_space(parser);
    if (!crn_accept_keyword(parser, "game"))
        return true;
    return take_label(parser, image->game) &&
           (!crn_accept_keyword(parser, "version") ||
            (crn_expect(parser, '=') && take_label(parser, image->game_version))) &&
           crn_expect_line_end(parser);
}

static bool take_section_name(text_file_reader *file, crn_span *name) {
    crn_parser *parser = &file->parser;
    if (!crn_take_name(parser, name, "a name"))
        return false;
    return !crn_image_find(file->image, *name) ||
           crn_parse_fail(parser, name->data, CAIRN_ERROR_SYNTAX, "the file has two packages called %.*s",
                          CRN_SHOW(*name));
}

static bool take_section(text_file_reader *file) {
    crn_parser *parser = &file->parser;
    crn_span name;
    crn_span bytes;
    uint64_t kind = 0;
    if (!take_section_name(file, &name) ||
        !(crn_accept_keyword(parser, "kind") || crn_parse_expected(parser, "kind=")) ||
        !crn_expect(parser, '=') || !crn_take_unsigned(parser, UINT32_MAX, &kind, "a section's kind") ||
        !crn_take_quoted(parser, &bytes) || !crn_expect_line_end(parser))
        return false;
    if (kind == CRN_SECTION_PACKAGE)
        return crn_parse_fail(parser, name.data, CAIRN_ERROR_SYNTAX,
                              "a package cannot be written as a section");
    if (crn_is_known_section(kind))
        return crn_parse_fail(parser, name.data, CAIRN_ERROR_SYNTAX,
                              "kind %" PRIu64 " is for the binary container's own use", kind);
    if (file->input->only)
        return true;
    crn_blob *blob = crn_blob_create(&file->image->host.allocator, bytes.size);
    if (!blob)
        return crn_parse_out_of_memory(parser);
    bytes.data = memcpy(crn_blob_bytes(blob), bytes.data, bytes.size);
    const bool done =
        crn_image_put(file->image, name, (uint32_t)kind, bytes, blob, crn_problem_at(parser, name.data));
    crn_blob_release(blob);
    return done;
}

static bool skip_package(crn_parser *parser) {
    crn_text_index text_index;
    const bool done = crn_index_package(&text_index, parser);
    crn_index_free(&text_index);
    return done;
}

static bool take_package(text_file_reader *file, crn_span name) {
    crn_parser *parser = &file->parser;
    const char *only = file->input->only;
    if (only && !crn_span_is(name, only)) {
        /* The metadata comes first, so a whole line of anything else shows that there is none. */
        file->found_wanted = strcmp(only, CAIRN_METADATA_PACKAGE) == 0 &&
                             memchr(parser->at, '\n', (size_t)(parser->end - parser->at));
        return file->found_wanted || skip_package(parser);
    }
    const bool done = crn_read_package(parser, file->input, file->cache, file->image, name);
    file->found_wanted = only && parser->at != parser->end;
    return done;
}

static bool take_packages(text_file_reader *file) {
    crn_parser *parser = &file->parser;
    const bool any = crn_skip_space(parser);
    if ((any ? !crn_at_package_end(parser) : file->image->info.hand_written) &&
        !take_package(file, crn_span_of(CAIRN_MAIN_PACKAGE)))
        return false;
    while (!file->found_wanted && crn_skip_space(parser)) {
        crn_span name;
        if (crn_accept_keyword(parser, "section")) {
            if (!take_section(file))
                return false;
        } else if (!crn_accept_keyword(parser, "package")) {
            return crn_at_package_end(parser) ||
                   crn_parse_expected(parser, "a line that starts with package");
        } else if (!take_section_name(file, &name) || !crn_expect_line_end(parser) ||
                   !take_package(file, name)) {
            return false;
        }
    }
    return true;
}

bool crn_seek_package(crn_parser *parser, crn_span name) {
    while (crn_skip_space(parser) &&
           (crn_accept_keyword(parser, "cairn") || crn_accept_keyword(parser, "game")))
        crn_skip_line(parser);
    for (crn_span current = crn_span_of(CAIRN_MAIN_PACKAGE); crn_skip_space(parser);) {
        if (crn_accept_keyword(parser, "package")) {
            if (!crn_take_name(parser, &current, "a name"))
                return false;
            crn_skip_line(parser);
        } else if (crn_at_package_end(parser)) {
            crn_skip_line(parser);
        } else if (crn_span_equal(current, name)) {
            return true;
        } else if (!skip_package(parser)) {
            return false;
        }
    }
    return false;
}

/* A file that does not end in its closing line is cut short, whatever else seems wrong with its last lines,
 * unless a merge or an editor has put something after that line. */
static void explain_missing_end(text_file_reader *file) {
    crn_parser *parser = &file->parser;
    if (parser->problem.error.code == CAIRN_ERROR_TOO_NEW || !crn_parser_forget(parser))
        return;
    file->input->needs_more = true;
    for (parser->at = parser->start; parser->at < parser->end; parser->at += parser->at < parser->end) {
        uint64_t hash;
        if (crn_looks_at(parser, "<<<<<<< ")) {
            crn_parse_expected(parser, "a line");
            return;
        }
        if (crn_accept_exactly(parser, "end cairn ") && crn_take_hash(parser, &hash) &&
            crn_skip_space(parser)) {
            crn_parse_expected(parser, "nothing after the closing line");
            return;
        }
        crn_skip_line(parser);
    }
    crn_error_set(crn_problem_at(parser, parser->end), CAIRN_ERROR_DAMAGED,
                  "the file is cut short: it has no closing \"end cairn\" line with a checksum (a file that "
                  "is written by hand leaves out its \"cairn\" line too)");
}

static void check_hash(text_file_reader *file, const uint8_t *closing, uint64_t stored) {
    crn_parser *parser = &file->parser;
    const crn_span text = crn_span_between(parser->start, closing);
    if (crn_text_hash_matches(text, stored))
        return;
    file->image->info.edited = true;
    cairn_error warning;
    cairn_error *report =
        file->input->options->refuse_edited ? crn_problem_at(parser, closing) : crn_error_clear(&warning);
    crn_error_set(report, CAIRN_ERROR_DAMAGED,
                  "the file was edited or damaged: its closing checksum does not match");
    if (report != &warning)
        return;
    crn_error_at_place(&warning, parser->start, closing);
    crn_error_in_file(&warning, file->image->file);
    crn_warn(&file->image->host, &warning);
}

/* Whether the first thing in a file with no header is nothing like a statement. */
static bool is_foreign(crn_parser *parser) {
    crn_skip_space(parser);
    const uint8_t *start = parser->at;
    const crn_span word = crn_take_word(parser);
    crn_nearest nearest = {.wanted = word};
    const char *keywords = CRN_LINE_KEYWORDS;
    for (crn_span keyword; crn_next_word(&keywords, &keyword);)
        crn_nearest_offer(&nearest, keyword);
    parser->at = start;
    return start < parser->end && !nearest.best.data && !crn_at_conflict_marker(parser) && *start != '/' &&
           !crn_looks_at(parser, "\xC2\xA0");
}

/* A revision or a size that is too great may be damage like any other. */
static void doubt_refusal(text_file_reader *file, const uint8_t *closing, uint64_t stored) {
    crn_parser *parser = &file->parser;
    const cairn_code code = parser->problem.error.code;
    if (file->input->options->refuse_edited && (code == CAIRN_ERROR_TOO_NEW || code == CAIRN_ERROR_LIMIT) &&
        !crn_text_hash_matches(crn_span_between(parser->start, closing), stored) && crn_parser_forget(parser))
        check_hash(file, closing, stored);
}

static void read_file(text_file_reader *file) {
    crn_parser *parser = &file->parser;
    const cairn_image_info *info = &file->image->info;
    uint64_t hash = 0;
    const uint8_t *digits;
    const uint8_t *closing = crn_find_closing_line(parser, &hash, &digits);
    if (!check_file_encoding(parser))
        return;
    bool done = take_header(file);
    if (done && info->hand_written && is_foreign(parser)) {
        crn_error_set(crn_problem_at(parser, parser->at), CAIRN_ERROR_DAMAGED,
                      "this is not a Cairn file: it starts with neither \"cairn 2\" nor a line such as "
                      "\"object Name type=Type\"");
        return;
    }
    if (done && (closing || info->hand_written || file->input->only))
        done = take_packages(file);
    if (done && file->found_wanted && (!closing || strcmp(file->input->only, CAIRN_METADATA_PACKAGE) == 0))
        return;
    if (!closing && !info->hand_written) {
        explain_missing_end(file);
    } else if (done && !file->found_wanted && parser->at < parser->end &&
               (!closing || parser->at < closing)) {
        crn_error_set(crn_problem_at(parser, parser->at), CAIRN_ERROR_SYNTAX,
                      "the closing line must come last, and have a checksum of 16 hexadecimal digits");
    } else if (done && closing && crn_parser_is_clean(parser)) {
        check_hash(file, closing, hash);
    } else if (closing) {
        doubt_refusal(file, closing, hash);
    }
}

bool crn_text_read(cairn_image *image, crn_input *input, cairn_error *error) {
    crn_text_cache own = {.allocator = &image->host.allocator};
    text_file_reader file;
    file.image = image;
    file.input = input;
    file.cache = image->text_cache ? image->text_cache : &own;
    file.found_wanted = false;
    crn_parser_init(&file.parser, &(crn_text_scope){.host = &image->host},
                    crn_without_byte_order_mark(input->bytes));
    file.parser.drop_unknown = input->options->unknown == CAIRN_UNKNOWN_DROP;
    image->info.format = CAIRN_FORMAT_TEXT;
    read_file(&file);
    image->info.chunks = file.parser.saw_rows && !file.parser.saw_raw ? CAIRN_CHUNKS_ROWS : CAIRN_CHUNKS_RAW;
    const bool done = crn_parser_finish(&file.parser, image->file, error);
    crn_text_cache_free(&own);
    if (done) {
        crn_blob_release(image->source_owner);
        image->source = input->bytes;
        image->source_owner = crn_blob_retain(input->owner);
    }
    return done;
}
