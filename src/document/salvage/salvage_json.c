/* Salvage of Cairn's own JSON, a package at a time. Damage leaves brackets unpaired, so members are told
 * apart by their indentation, which is that of Cairn and of jq. Each package is then read as a file of its
 * own. */
#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "document/salvage/salvage.h"
#include "package/json/json.h"
#include "package/text/parser.h"

enum {
    ENVELOPE_INDENT = 2,
    PACKAGE_INDENT = 4
};

typedef struct json_member {
    crn_span name; /* null if the line starts none */
    crn_span text; /* with the name, and without the comma */
    uint32_t line;
} json_member;

typedef struct json_salvage {
    crn_task *task;
    cairn_image *result;
    crn_span rest;
    uint32_t line; /* the first of `rest` */
    json_member modules;
    bool has_met_main;
} json_salvage;

static crn_span next_json_line(const json_salvage *job) {
    const uint8_t *newline = memchr(job->rest.data, '\n', job->rest.size);
    return (crn_span){job->rest.data, newline ? (size_t)(newline - job->rest.data) + 1 : job->rest.size};
}

static void pass_json_line(json_salvage *job) {
    const size_t size = next_json_line(job).size;
    job->rest = (crn_span){job->rest.data + size, job->rest.size - size};
    job->line++;
}

static bool starts_at_indent(crn_span line, size_t indent, char first) {
    return line.size > indent && memcmp(line.data, "    ", indent) == 0 &&
           line.data[indent] == (uint8_t)first;
}

static crn_span member_name_at(crn_span line, size_t indent) {
    const uint8_t *end = starts_at_indent(line, indent, '"')
                             ? memchr(line.data + indent + 1, '"', line.size - indent - 1)
                             : NULL;
    return end ? crn_span_between(line.data + indent + 1, end) : (crn_span){NULL, 0};
}

static crn_span without_separator(crn_span text) {
    while (text.size && text.data[text.size - 1] && strchr(", \r\n", text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Takes lines up to the member's closing brace, or up to another member if that is lost. */
static json_member take_json_member(json_salvage *job, size_t indent) {
    const crn_span first = without_separator(next_json_line(job));
    json_member member = {.name = member_name_at(first, indent), .line = job->line};
    bool is_open = first.data[first.size - 1] == '{';
    pass_json_line(job);
    while (is_open && job->rest.size) {
        const crn_span line = next_json_line(job);
        if (starts_at_indent(line, indent, '"') || starts_at_indent(line, ENVELOPE_INDENT, '"'))
            break;
        is_open = !starts_at_indent(line, indent, '}');
        pass_json_line(job);
    }
    member.text = without_separator(crn_span_between(first.data, job->rest.data));
    return member;
}

/* Reads the texts, joined and closed, as a file. The caller clears `image` whatever happens. */
static bool read_as_json_file(const json_salvage *job, cairn_image *image, const crn_span *texts,
                              size_t count, cairn_error *problem) {
    crn_host quiet = *job->task->host; /* such a file has no checksum */
    quiet.warn = NULL;
    crn_image_init(image, &quiet);
    crn_buffer file = {.allocator = &quiet.allocator};
    crn_put_format(&file, "{\"$cairn\": %d, ", CAIRN_FORMAT_REVISION);
    for (size_t i = 0; i < count; i++)
        crn_put(&file, texts[i].data, texts[i].size);
    crn_put_byte(&file, '}');
    crn_input input = {.bytes = crn_buffer_span(&file), .options = &(cairn_load_options){0}};
    crn_error_clear(problem);
    const bool is_read =
        file.failed ? crn_fail_memory(problem)
                    : crn_json_read(image, &input, problem) && cairn_image_check(image, NULL, problem);
    if (problem->code == CAIRN_ERROR_MEMORY)
        (void)crn_fail_memory(job->task->error);
    crn_buffer_free(&file);
    return is_read;
}

static void salvage_json_package(json_salvage *job, json_member package, size_t indent) {
    const bool is_main = crn_span_is(package.name, CAIRN_MAIN_PACKAGE);
    const bool is_listed = indent == PACKAGE_INDENT;
    const crn_span texts[] = {
        crn_span_of("\"version\": \"\", "),
        is_main && job->modules.name.data ? job->modules.text : crn_span_of("\"modules\": null"),
        crn_span_of(is_listed ? ", \"packages\": {" : ", "), package.text, crn_span_of(is_listed ? "}" : "")};
    job->has_met_main |= is_main;
    cairn_image alone;
    cairn_error problem;
    const crn_section *section = NULL;
    if (read_as_json_file(job, &alone, texts, CRN_COUNT(texts), &problem))
        section = crn_image_find(&alone, package.name);
    if (section && !crn_image_find(job->result, package.name)) {
        (void)crn_image_put(job->result, package.name, section->kind, section->bytes, section->owner,
                            job->task->error);
    } else {
        char name[CAIRN_NAME_SIZE];
        crn_copy_printable(name, sizeof name, package.name);
        crn_task_report(job->task, CAIRN_FINDING_LOST, name, "the whole package, from line %" PRIu32 ": %s",
                        is_main && job->modules.name.data ? job->modules.line : package.line,
                        problem.code == CAIRN_OK ? "its name is damaged" : problem.reason);
    }
    crn_image_clear(&alone);
}

static void salvage_json_label(const json_salvage *job, json_member label) {
    const bool is_game = crn_span_is(label.name, "game");
    const crn_span texts[] = {crn_span_of(is_game ? "\"version\": \"\", " : ""), label.text};
    cairn_image alone;
    cairn_error problem;
    if (!read_as_json_file(job, &alone, texts, CRN_COUNT(texts), &problem))
        crn_task_report(job->task, CAIRN_FINDING_LOST, "", "the game's %s", is_game ? "id" : "version");
    else if (is_game)
        memcpy(job->result->game, alone.game, sizeof alone.game);
    else
        memcpy(job->result->game_version, alone.game_version, sizeof alone.game_version);
    crn_image_clear(&alone);
}

static void salvage_envelope_member(json_salvage *job, json_member member) {
    if (crn_span_is(member.name, "modules"))
        job->modules = member;
    else if (crn_span_is(member.name, CAIRN_METADATA_PACKAGE))
        salvage_json_package(job, member, ENVELOPE_INDENT);
    else if (crn_span_is(member.name, "game") || crn_span_is(member.name, "version"))
        salvage_json_label(job, member);
    else if (member.text.data[member.text.size - 1] == '}')
        crn_task_report(job->task, CAIRN_FINDING_LOST, "",
                        "the text at line %" PRIu32 ", which cannot be checked", member.line);
}

void crn_salvage_json(crn_task *task, cairn_image *result, crn_span text) {
    json_salvage job = {.task = task, .result = result, .rest = text, .line = 1};
    while (job.rest.size && crn_task_ok(task)) {
        const crn_span line = next_json_line(&job);
        const crn_span name = member_name_at(line, ENVELOPE_INDENT);
        /* What a damaged "packages" holds is worth trying too. */
        const bool holds_packages = job.modules.name.data && !job.has_met_main;
        if (name.data && !crn_span_is(name, "packages") && !holds_packages)
            salvage_envelope_member(&job, take_json_member(&job, ENVELOPE_INDENT));
        else if (member_name_at(line, PACKAGE_INDENT).data)
            salvage_json_package(&job, take_json_member(&job, PACKAGE_INDENT), PACKAGE_INDENT);
        else
            pass_json_line(&job);
    }
    if (job.modules.name.data && !job.has_met_main)
        crn_task_report(task, CAIRN_FINDING_LOST, CAIRN_MAIN_PACKAGE,
                        "the whole package, whose types are missing");
    result->info.format = CAIRN_FORMAT_JSON;
    crn_task_report(task, CAIRN_FINDING_NOTE, "",
                    "JSON has one checksum, so a damaged value that still reads as one is kept");
}
