/* Salvage of a text file. It is cut into pieces at each line that starts, in the first column, with a
 * keyword, and each object's piece is parsed on its own, so damage goes no further than the next such line.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "document/salvage/salvage.h"
#include "package/text/package_text.h"
#include "reflect/schema/path_syntax.h"

typedef struct text_piece {
    crn_span keyword;
    const uint8_t *end;
    uint32_t line;
} text_piece;

/* An object that the packageinfo or a block of its own declares. */
typedef struct salvage_candidate {
    crn_heading heading;
    text_piece block;
} salvage_candidate;

typedef struct text_salvage {
    crn_task *task;
    cairn_image *result;
    crn_parser parser;
    crn_span text;
    const uint8_t *next; /* the start of the next piece */
    uint32_t next_line;
    /* The rest is for one package. */
    char name[CAIRN_NAME_SIZE];
    crn_buffer type_blocks, pieces, candidates, roots;
    crn_dictionary by_name;
    crn_dictionary given; /* the names that the packageinfo lists with `serial=` */
    crn_map by_serial;
    crn_arena arena;
} text_salvage;

static crn_span keyword_at(const uint8_t *at, const uint8_t *end) {
    const uint8_t *after = at;
    while (after < end && after < at + 16 && crn_is_name_byte(*after))
        after++;
    const char *keywords = "cairn game package section enum flags type facts packageinfo object root import";
    const crn_span word = crn_span_between(at, after);
    const bool stands_alone = after == end || crn_is_blank(*after) || *after == '\n';
    for (crn_span keyword; stands_alone && crn_next_word(&keywords, &keyword);)
        if (crn_equal_folded(word, keyword))
            return word;
    return (crn_span){at, 0};
}

static const uint8_t *line_after(const uint8_t *at, const uint8_t *end) {
    const uint8_t *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline + 1 : end;
}

static text_piece take_piece(text_salvage *job) {
    const uint8_t *end = job->text.data + job->text.size;
    text_piece taken = {keyword_at(job->next, end), NULL, job->next_line};
    do {
        job->next = line_after(job->next, end);
        job->next_line++;
    } while (job->next < end && !keyword_at(job->next, end).size);
    taken.end = job->next;
    return taken;
}

static crn_parser *aim(text_salvage *job, const uint8_t *at, const uint8_t *end) {
    if (!crn_parser_forget(&job->parser))
        (void)crn_fail_memory(job->task->error);
    job->parser.problem.error.code = CAIRN_OK;
    job->parser.start = job->parser.at = job->parser.problem.at = at;
    job->parser.end = end;
    return &job->parser;
}

static crn_parser *aim_after_keyword(text_salvage *job, text_piece at) {
    return aim(job, at.keyword.data + at.keyword.size, at.end);
}

static void report_unreadable(text_salvage *job, uint32_t line) {
    const char *reason = job->parser.problem.error.reason;
    crn_task_report(job->task, CAIRN_FINDING_LOST, "", "the text at line %" PRIu32 "%s%s", line,
                    reason[0] ? ": " : "", reason);
}

/* Reports anything but the closing line between the cursor and the end of its piece. */
static void expect_nothing(text_salvage *job, text_piece at) {
    crn_parser *parser = &job->parser;
    if (crn_skip_space(parser) && !crn_at_package_end(parser))
        report_unreadable(job, at.line - 1 + crn_line_of(parser, parser->at));
}

static salvage_candidate *candidate_at(const text_salvage *job, size_t index) {
    return &CRN_ITEMS(&job->candidates, salvage_candidate)[index];
}

static uint32_t type_of(const text_salvage *job, const crn_heading *heading) {
    const size_t parent = crn_dictionary_get(&job->by_name, heading->from);
    if (!heading->type_name.size && parent != CRN_ABSENT)
        return candidate_at(job, parent)->heading.type;
    return crn_schema_find_type(job->parser.scope.schema,
                                heading->type_name.size ? heading->type_name : crn_stem_of(heading->name));
}

/* Blocks are declared before the packageinfo's lines, so a damaged line cannot take a whole object's serial.
 */
static bool declare_candidate(text_salvage *job, salvage_candidate found) {
    crn_heading *heading = &found.heading;
    const size_t known = crn_dictionary_get(&job->by_name, heading->name);
    if (known != CRN_ABSENT && heading->body)
        return false;
    heading->type = type_of(job, heading);
    heading->states_serial |= crn_dictionary_get(&job->given, heading->name) != CRN_ABSENT;
    const bool is_numbered =
        crn_is_reserved_name(heading->name) ||
        (!heading->states_serial && heading->type != CRN_NONE &&
         crn_span_is(crn_stem_of(heading->name), job->parser.scope.schema->types[heading->type].name));
    if (!heading->serial && is_numbered)
        heading->serial = crn_serial_of_name(heading->name);
    if (heading->serial > CRN_LARGEST_SERIAL || crn_map_get(&job->by_serial, heading->serial) != CRN_ABSENT)
        return !heading->body;
    if (known != CRN_ABSENT && candidate_at(job, known)->heading.serial)
        return true;
    if (known == CRN_ABSENT &&
        (heading->type == CRN_NONE || (!is_numbered && !crn_is_object_name(heading->name))))
        return false;
    const size_t index = known == CRN_ABSENT ? CRN_LENGTH(&job->candidates, salvage_candidate) : known;
    if (known == CRN_ABSENT)
        crn_put(&job->candidates, &found, sizeof found);
    else
        candidate_at(job, known)->heading.serial = heading->serial;
    if (job->candidates.failed || !crn_dictionary_put(&job->by_name, heading->name, index) ||
        (heading->serial && !crn_map_put(&job->by_serial, heading->serial, index)))
        (void)crn_fail_memory(job->task->error);
    return true;
}

static void declare_block(text_salvage *job, text_piece block) {
    salvage_candidate found = {.block = block};
    const bool understood = crn_take_heading(aim_after_keyword(job, block), &found.heading);
    found.heading.body = job->parser.at;
    if (!understood || !declare_candidate(job, found))
        report_unreadable(job, block.line);
}

/* A line of the packageinfo, or a `root` line outside it. */
static void declare_line(text_salvage *job, text_piece line) {
    crn_parser *parser = aim(job, line.keyword.data, line.end);
    salvage_candidate found = {.block = line};
    if (!crn_skip_space(parser) || crn_accept_keyword(parser, "import") || crn_accept_keyword(parser, "end"))
        return;
    if (crn_accept_keyword(parser, "packageinfo")) {
        if (!crn_take_highest_serial(parser, &parser->writer->highest_serial))
            report_unreadable(job, line.line);
    } else if (crn_accept_keyword(parser, "root")) {
        line.keyword.data = parser->at;
        crn_put(&job->roots, &line, sizeof line);
    } else if (!crn_take_heading(parser, &found.heading) || !declare_candidate(job, found)) {
        report_unreadable(job, line.line);
    }
}

static int compare_serials(const void *a, const void *b) {
    const uint32_t first = ((const salvage_candidate *)a)->heading.serial;
    const uint32_t second = ((const salvage_candidate *)b)->heading.serial;
    return (first > second) - (first < second);
}

static void note_given_name(text_salvage *job, text_piece line) {
    crn_parser *parser = aim(job, line.keyword.data, line.end);
    crn_heading heading;
    if (crn_skip_space(parser) && crn_take_heading(parser, &heading) && heading.states_serial &&
        !crn_dictionary_put(&job->given, heading.name, 0))
        (void)crn_fail_memory(job->task->error);
}

/* Visits each line that is not in an object's block. */
static void visit_lines(text_salvage *job, void (*visit)(text_salvage *, text_piece)) {
    const text_piece *pieces = CRN_ITEMS(&job->pieces, text_piece);
    for (size_t i = 0; i < CRN_LENGTH(&job->pieces, text_piece); i++) {
        text_piece line = pieces[i];
        for (; !crn_is_keyword(pieces[i].keyword, "object") && line.keyword.data < pieces[i].end &&
               crn_task_ok(job->task);
             line.line++) {
            line.end = line_after(line.keyword.data, pieces[i].end);
            visit(job, line);
            line.keyword.data = line.end;
        }
    }
}

static void declare_all(text_salvage *job) {
    const text_piece *pieces = CRN_ITEMS(&job->pieces, text_piece);
    visit_lines(job, note_given_name);
    for (size_t i = 0; i < CRN_LENGTH(&job->pieces, text_piece) && crn_task_ok(job->task); i++)
        if (crn_is_keyword(pieces[i].keyword, "object"))
            declare_block(job, pieces[i]);
    visit_lines(job, declare_line);
    const size_t count = crn_task_ok(job->task) ? CRN_LENGTH(&job->candidates, salvage_candidate) : 0;
    uint32_t serial = 0;
    for (size_t i = 0; i < count; i++)
        while (!candidate_at(job, i)->heading.serial)
            if (crn_map_get(&job->by_serial, ++serial) == CRN_ABSENT)
                candidate_at(job, i)->heading.serial = serial;
    if (count)
        qsort(job->candidates.data, count, sizeof(salvage_candidate), compare_serials);
    for (size_t i = 0; i < count; i++)
        if (!crn_dictionary_put(&job->by_name, candidate_at(job, i)->heading.name, i))
            (void)crn_fail_memory(job->task->error);
}

static bool find_candidate(void *user, crn_span name, crn_ref *ref, cairn_error *error) {
    const text_salvage *job = user;
    const size_t index = crn_dictionary_get(&job->by_name, name);
    if (index == CRN_ABSENT)
        return crn_fail(error, CAIRN_ERROR_NOT_FOUND, "no object \"%.*s\"", CRN_SHOW(name));
    *ref = (crn_ref){CRN_REF_LOCAL, candidate_at(job, index)->heading.serial, {NULL, 0}};
    return true;
}

static bool take_archetype(text_salvage *job, const crn_heading *heading, crn_ref *archetype) {
    crn_parser *parser = aim(job, heading->from.data, heading->from.data + heading->from.size);
    const size_t parent = crn_dictionary_get(&job->by_name, heading->from);
    if (parent != CRN_ABSENT && (candidate_at(job, parent)->heading.type != heading->type ||
                                 &candidate_at(job, parent)->heading == heading))
        return crn_parse_fail(parser, parser->at, CAIRN_ERROR_TYPE, "%.*s cannot be its archetype",
                              CRN_SHOW(heading->from));
    return crn_take_reference(parser, archetype);
}

static const char *cause_of_loss(text_salvage *job, const salvage_candidate *object) {
    const crn_parser *parser = &job->parser;
    crn_buffer text = {.allocator = job->arena.allocator};
    crn_put_format(&text, "line %" PRIu32 ": %s",
                   object->block.line - 1 + crn_line_of(parser, parser->problem.at),
                   parser->problem.error.reason);
    const char *kept = text.failed ? NULL : crn_arena_text(&job->arena, crn_buffer_span(&text));
    crn_buffer_free(&text);
    if (!kept)
        (void)crn_fail_memory(job->task->error);
    return kept ? kept : "";
}

static const char *draft_object(text_salvage *job, const salvage_candidate *object, crn_writer *writer) {
    const crn_heading *heading = &object->heading;
    crn_extras extras = {.name = crn_given_name(job->parser.scope.schema, heading)};
    const size_t size = writer->records.size;
    const char *cause = NULL;
    if (!heading->body)
        cause = "its block is missing";
    else if ((heading->from.size && !take_archetype(job, heading, &extras.archetype)) ||
             !crn_parse_body(aim(job, heading->body, object->block.end), &writer->records, heading->type))
        cause = cause_of_loss(job, object);
    else
        expect_nothing(job, object->block);
    if (cause) {
        writer->records.size = size;
        extras.archetype = (crn_ref){CRN_REF_NULL, 0, {NULL, 0}};
        crn_put_empty_record(&writer->records, &job->parser.scope.schema->types[heading->type]);
    }
    crn_writer_end_object(writer, (crn_object){heading->serial, heading->type}, &extras);
    return cause;
}

static void draft_text_roots(text_salvage *job, crn_writer *writer) {
    for (size_t i = 0; i < CRN_LENGTH(&job->roots, text_piece); i++) {
        const text_piece *line = &CRN_ITEMS(&job->roots, text_piece)[i];
        crn_parser *parser = aim(job, line->keyword.data, line->end);
        crn_span name;
        crn_ref ref;
        if (crn_take_name(parser, &name, "the name of a root") && crn_expect(parser, '=') &&
            crn_take_reference(parser, &ref) && crn_expect_line_end(parser) && crn_is_short_name(name) &&
            ref.kind != CRN_REF_SENTINEL)
            crn_writer_add_root(writer, name, ref);
        else
            report_unreadable(job, line->line);
    }
}

static void draft_text_package(text_salvage *job, crn_span schema_bytes) {
    crn_writer writer;
    crn_writer_init(&writer, job->arena.allocator);
    job->parser.writer = &writer;
    declare_all(job);
    const size_t count = CRN_LENGTH(&job->candidates, salvage_candidate);
    crn_loss *losses = CRN_NEW(&job->arena, crn_loss, count);
    if (!losses || job->roots.failed)
        (void)crn_fail_memory(job->task->error);
    else if (!count)
        crn_error_set(job->task->error, CAIRN_ERROR_DAMAGED, "no object is left");
    for (size_t i = 0; losses && i < count && crn_task_ok(job->task); i++)
        losses[i].cause = draft_object(job, candidate_at(job, i), &writer);
    if (crn_task_ok(job->task))
        draft_text_roots(job, &writer);
    aim(job, job->text.data, job->text.data);
    if (crn_task_ok(job->task))
        crn_keep_intact(job->task, job->result, job->name, &writer, schema_bytes, losses);
    job->parser.writer = NULL;
    crn_writer_free(&writer);
}

static void salvage_text_package(text_salvage *job) {
    crn_parser *parser = aim(job, job->text.data, job->text.data + job->text.size);
    crn_text_types *types = crn_text_types_new(job->arena.allocator);
    parser->scope = (crn_text_scope){.host = job->task->host, .find_name = find_candidate, .user = job};
    if (!types || job->type_blocks.failed || job->pieces.failed) {
        (void)crn_fail_memory(job->task->error);
    } else if (crn_image_find(job->result, crn_span_of(job->name))) {
        crn_error_set(job->task->error, CAIRN_ERROR_DAMAGED, "an earlier one has its name");
    } else if (crn_parse_types(parser, &job->type_blocks, types) && crn_parser_is_clean(parser)) {
        draft_text_package(job, crn_buffer_span(&types->bytes));
    } else {
        crn_error_set(job->task->error,
                      parser->problem.error.code == CAIRN_ERROR_MEMORY ? CAIRN_ERROR_MEMORY
                                                                       : CAIRN_ERROR_DAMAGED,
                      "its types need repair at line %" PRIu32 ": %s",
                      crn_line_of(parser, parser->problem.at), parser->problem.error.reason);
    }
    crn_give_up_package(job->task, job->name);
    crn_text_types_free(types);
}

static void end_package(text_salvage *job) {
    if ((job->type_blocks.size || job->pieces.size || job->type_blocks.failed || job->pieces.failed) &&
        crn_task_ok(job->task))
        salvage_text_package(job);
    crn_buffer_free(&job->type_blocks);
    crn_buffer_free(&job->pieces);
    crn_buffer_free(&job->candidates);
    crn_buffer_free(&job->roots);
    crn_dictionary_free(&job->by_name);
    crn_dictionary_free(&job->given);
    crn_map_free(&job->by_serial);
    crn_arena_free(&job->arena);
}

static void start_package(text_salvage *job, text_piece line) {
    crn_span name;
    end_package(job);
    if (!crn_take_name(aim_after_keyword(job, line), &name, "a name") || !crn_is_short_name(name)) {
        report_unreadable(job, line.line);
        name = crn_span_of("recovered");
    }
    crn_copy_printable(job->name, sizeof job->name, name);
}

static void take_labels(text_salvage *job, text_piece line) {
    crn_parser *parser = aim_after_keyword(job, line);
    cairn_error *error = crn_problem_at(parser, parser->at);
    crn_span text;
    if (!crn_take_quoted(parser, &text) || !crn_image_set_label(job->result->game, text, error) ||
        (crn_accept_keyword(parser, "version") &&
         !(crn_expect(parser, '=') && crn_take_quoted(parser, &text) &&
           crn_image_set_label(job->result->game_version, text, error))))
        report_unreadable(job, line.line);
}

static void sort_piece(text_salvage *job, text_piece taken) {
    const crn_span word = taken.keyword;
    if (crn_is_keyword(word, "package"))
        start_package(job, taken);
    else if (crn_is_keyword(word, "game"))
        take_labels(job, taken);
    else if (crn_is_keyword(word, "type") || crn_is_keyword(word, "enum") || crn_is_keyword(word, "flags") ||
             crn_is_keyword(word, "facts"))
        crn_put(&job->type_blocks, (const void *)&word.data, sizeof word.data);
    else if (crn_is_keyword(word, "section"))
        crn_task_report(job->task, CAIRN_FINDING_LOST, "",
                        "the section at line %" PRIu32 ", which cannot be checked", taken.line);
    else if (word.size && !crn_is_keyword(word, "cairn"))
        crn_put(&job->pieces, &taken, sizeof taken);
}

void crn_salvage_text(crn_task *task, cairn_image *result, crn_span text) {
    const cairn_allocator *allocator = &task->host->allocator;
    const crn_buffer empty = {.allocator = allocator};
    text = crn_without_byte_order_mark(text);
    text_salvage job = {.task = task,
                        .result = result,
                        .text = text,
                        .next = text.data,
                        .next_line = 1,
                        .name = CAIRN_MAIN_PACKAGE,
                        .type_blocks = empty,
                        .pieces = empty,
                        .candidates = empty,
                        .roots = empty,
                        .by_name = {.allocator = allocator},
                        .given = {.allocator = allocator},
                        .by_serial = {.allocator = allocator},
                        .arena = {.allocator = allocator}};
    cairn_error ignored;
    crn_parser_init(&job.parser, &(crn_text_scope){.host = task->host}, text);
    while (text.size && job.next < text.data + text.size && crn_task_ok(task))
        sort_piece(&job, take_piece(&job));
    end_package(&job);
    result->info.format = CAIRN_FORMAT_TEXT;
    result->info.chunks = job.parser.saw_rows && !job.parser.saw_raw ? CAIRN_CHUNKS_ROWS : CAIRN_CHUNKS_RAW;
    crn_task_report(task, CAIRN_FINDING_NOTE, "",
                    "text has one checksum, so a damaged value that still reads as one is kept");
    crn_parser_forget(&job.parser);
    crn_parser_finish(&job.parser, NULL, crn_error_clear(&ignored));
}
