/* Salvage of a binary file, by the hashes of its blocks of records. */
#include "document/salvage/salvage.h"

#include <stdio.h>

#include "base/error.h"
#include "base/hash.h"
#include "package/image/container.h"
#include "package/image/spell_names.h"
#include "package/json/json.h"

typedef struct package_draft {
    crn_task *task;
    const char *name;
    crn_package package;
    crn_writer writer;
    crn_loss *losses;
    crn_buffer spelled; /* the current block */
} package_draft;

static bool has_import(void *user, const crn_shape *shape, crn_ref ref) {
    (void)shape;
    return ref.kind != CRN_REF_IMPORT || ref.target < ((const crn_package *)user)->import_count;
}

/* As much of it as is well formed. */
static crn_span spell_draft_block(package_draft *job, crn_span bytes, uint32_t first, uint32_t count) {
    cairn_error fault;
    crn_buffer_clear(&job->spelled);
    if (!crn_spell_block(&job->package, bytes, first, count, &job->spelled, crn_error_clear(&fault)) &&
        fault.code == CAIRN_ERROR_MEMORY)
        (void)crn_fail_memory(job->task->error);
    return crn_buffer_span(&job->spelled);
}

/* A block that is only cut short keeps the records before the cut. */
static void draft_block(package_draft *job, const crn_block *block, crn_span bytes, uint32_t first) {
    const crn_package *package = &job->package;
    const bool is_cut = bytes.size < block->size;
    crn_skipper skipper = {.schema = package->schema,
                           .depth_left = package->host->limits.depth,
                           .see_ref = has_import,
                           .user = &job->package,
                           .strict = &package->host->allocator};
    crn_reader reader = crn_reader_of(bytes);
    if (!is_cut && !crn_hash_matches(crn_hash(bytes), block->hash))
        crn_reader_fail(&reader);
    else if (package->names.count)
        reader = crn_reader_of(spell_draft_block(job, bytes, first, block->count));
    for (uint32_t i = first; i < first + block->count; i++) {
        const crn_type *type = &package->schema->types[package->objects[i].type];
        const uint8_t *start = reader.at;
        if (start && crn_skip_struct(&skipper, &reader, type)) {
            crn_put(&job->writer.records, start, (size_t)(reader.at - start));
        } else {
            job->losses[i].cause =
                is_cut ? "the file ends before its record does" : "its block of records is damaged";
            crn_put_empty_record(&job->writer.records, type);
        }
        crn_writer_end_object(&job->writer, package->objects[i],
                              package->extras ? &package->extras[i] : NULL);
    }
    if (skipper.out_of_memory)
        (void)crn_fail_memory(job->task->error);
    if (is_cut && !job->losses[first].cause)
        crn_task_report(job->task, CAIRN_FINDING_NOTE, job->name,
                        "the last records before the cut are kept, although their checksum cannot be tested");
}

/* Returns the size that the package has when it is whole. */
static size_t draft_package(package_draft *job, crn_span bytes) {
    const crn_package *package = &job->package;
    crn_span rest = package->records;
    uint32_t first = 0;
    crn_writer_copy_info(&job->writer, package);
    for (uint32_t i = 0; i < package->block_count; first += package->blocks[i++].count) {
        const size_t size = package->blocks[i].size < rest.size ? package->blocks[i].size : rest.size;
        draft_block(job, &package->blocks[i], (crn_span){rest.data, size}, first);
        rest = (crn_span){rest.data + size, rest.size - size};
        if (job->writer.records.size > package->host->limits.memory_bytes)
            return crn_fail(job->task->error, CAIRN_ERROR_LIMIT,
                            "its records need more memory than is allowed");
    }
    return bytes.size - rest.size;
}

/* Returns how many of the bytes belong to the package, or 0 if that is not known. */
static size_t salvage_package(crn_task *task, cairn_image *result, const char *name, crn_span bytes) {
    const cairn_allocator *allocator = &task->host->allocator;
    package_draft job = {.task = task, .name = name, .spelled = {.allocator = allocator}};
    size_t size = 0;
    crn_writer_init(&job.writer, allocator);
    if (crn_package_open(&job.package, task->host, bytes, &(crn_open_options){.allow_missing_records = true},
                         task->error)) {
        job.losses = crn_allocate_array(allocator, job.package.object_count, sizeof *job.losses);
        size = job.losses ? draft_package(&job, bytes) : crn_fail_memory(task->error);
    }
    if (size)
        crn_keep_intact(task, result, name, &job.writer, job.package.schema_bytes, job.losses);
    crn_give_up_package(task, name);
    crn_release(allocator, job.losses);
    crn_buffer_free(&job.spelled);
    crn_writer_free(&job.writer);
    crn_package_close(&job.package);
    return size;
}

enum {
    DIRECTORY_OFFSET = 24,
    NUMBERS_IN_AN_ENTRY = 4
};

/* Whether a schema and its hash start here. `budget` bounds the hashing that false starts can cost. */
static bool starts_package(crn_span bytes, uint64_t *budget) {
    crn_reader reader = crn_reader_of(bytes);
    const crn_span schema = crn_take_string(&reader);
    const uint64_t stored = crn_take_little(&reader, 8);
    if (!crn_take_string(&reader).size || schema.size < 2 || schema.size > *budget)
        return false;
    *budget -= schema.size;
    return crn_hash(schema) == stored;
}

/* The name that what is left of the directory gives to a section of this size, or else a made-up one. */
static void guess_name(const cairn_image *result, crn_span file, size_t size, char name[CAIRN_NAME_SIZE]) {
    const size_t longest_search = 4096;
    for (size_t at = DIRECTORY_OFFSET; at < file.size && at < longest_search; at++) {
        crn_reader reader = crn_reader_of((crn_span){file.data + at, file.size - at});
        const crn_span found = crn_take_string(&reader);
        uint64_t numbers[NUMBERS_IN_AN_ENTRY];
        for (size_t i = 0; i < NUMBERS_IN_AN_ENTRY; i++)
            numbers[i] = crn_take_varint(&reader);
        if ((numbers[2] == size || numbers[3] == size) && crn_is_short_name(found) &&
            !crn_image_find(result, found)) {
            (void)snprintf(name, CAIRN_NAME_SIZE, "%.*s", CRN_SHOW(found));
            return;
        }
    }
    (void)snprintf(name, CAIRN_NAME_SIZE,
                   cairn_image_has(result, CAIRN_MAIN_PACKAGE) ? "recovered%zu" : CAIRN_MAIN_PACKAGE,
                   crn_section_count(result));
}

static size_t whole_size(const crn_task *task, crn_span bytes) {
    cairn_error ignored;
    crn_package package;
    size_t size = 0;
    if (crn_package_open(&package, task->host, bytes, &(crn_open_options){.allow_missing_records = true},
                         crn_error_clear(&ignored))) {
        size = bytes.size - package.records.size;
        for (uint32_t i = 0; i < package.block_count; i++)
            size += package.blocks[i].size;
    }
    crn_package_close(&package);
    return size;
}

/* With no directory, packages that are stored plain can still be found by the hashes inside them. */
static void search_for_packages(crn_task *task, cairn_image *result, crn_span file) {
    uint64_t budget = 64 * (uint64_t)file.size + ((uint64_t)1 << 24);
    for (size_t at = 0; at < file.size && crn_task_ok(task);) {
        const crn_span rest = {file.data + at, file.size - at};
        char name[CAIRN_NAME_SIZE];
        size_t size = 0;
        if (starts_package(rest, &budget)) {
            guess_name(result, file, whole_size(task, rest), name);
            size = salvage_package(task, result, name, rest);
            budget -= size ? 0 : budget / 2;
        }
        at += size ? size : 1;
    }
}

static void note_damage(void *user, const cairn_error *problem) {
    crn_task_report(user, CAIRN_FINDING_NOTE, "", "%s", problem->message);
}

/* A section that the container could not keep is named only in its message. */
typedef struct damage_log {
    crn_task *task;
    crn_buffer problems;
} damage_log;

static void log_damage(void *user, const cairn_error *problem) {
    damage_log *log = user;
    note_damage(log->task, problem);
    const char *name = strchr(problem->reason, '"');
    const char *end = name ? strchr(++name, '"') : NULL;
    if (end)
        crn_put_string(&log->problems, (crn_span){(const uint8_t *)name, (size_t)(end - name)});
}

static void salvage_sections(damage_log *log, cairn_image *result, cairn_image *damaged) {
    crn_task *task = log->task;
    crn_reader names = crn_reader_of(crn_buffer_span(&log->problems));
    for (crn_span name; crn_left(&names) && (name = crn_take_string(&names)).data;) {
        const crn_section *section = crn_image_find(damaged, name);
        char text[CAIRN_NAME_SIZE];
        (void)snprintf(text, sizeof text, "%.*s", CRN_SHOW(name));
        if (!crn_image_find(result, name) && (!section || !crn_is_known_section(section->kind)))
            crn_task_report(task, CAIRN_FINDING_LOST, text,
                            "the whole section, no part of which can be checked on its own");
        if (section && !crn_is_known_section(section->kind))
            CRN_ITEMS(&damaged->sections, crn_section)
        [section - crn_section_at(damaged, 0)].kind = CRN_SECTION_ENCLOSED;
    }
    for (size_t i = 0; i < crn_section_count(damaged) && crn_task_ok(task); i++) {
        const crn_section *section = crn_section_at(damaged, i);
        if (section->kind == CRN_SECTION_PACKAGE)
            salvage_package(task, result, section->name, section->bytes);
        else if (section->kind != CRN_SECTION_ENCLOSED)
            crn_image_put(result, crn_span_of(section->name), section->kind, section->bytes, section->owner,
                          task->error);
    }
}

/* Joins what is left of the enclosed file's sections. */
static void salvage_enclosed(crn_task *task, cairn_image *result, cairn_image *damaged,
                             const crn_input *input) {
    const crn_section *metadata = crn_image_find(damaged, crn_span_of(CAIRN_METADATA_PACKAGE));
    const crn_section copy = metadata ? *metadata : (crn_section){0};
    crn_blob *held = crn_blob_retain(copy.owner);
    crn_input inner;
    if (crn_container_take_enclosed(damaged, input, &inner, task->error)) {
        (result->info.format == CAIRN_FORMAT_JSON ? crn_salvage_json : crn_salvage_text)(task, result,
                                                                                         inner.bytes);
        crn_blob_release(inner.owner);
        if (copy.kind == CRN_SECTION_PACKAGE && !cairn_image_has(result, copy.name) && crn_task_ok(task))
            salvage_package(task, result, copy.name, copy.bytes);
    }
    crn_blob_release(held);
}

static void salvage_binary(crn_task *task, cairn_image *result, crn_input *input) {
    damage_log log = {task, {.allocator = &task->host->allocator}};
    cairn_image damaged;
    cairn_error problem;
    crn_image_init(&damaged, task->host);
    result->info.format = CAIRN_FORMAT_BINARY;
    if (crn_container_salvage(&damaged, input, log_damage, &log, crn_error_clear(&problem))) {
        result->info = damaged.info;
        memcpy(result->game, damaged.game, sizeof result->game);
        memcpy(result->game_version, damaged.game_version, sizeof result->game_version);
        salvage_enclosed(task, result, &damaged, input);
        salvage_sections(&log, result, &damaged);
    } else if (problem.code == CAIRN_ERROR_DAMAGED && !input->options->key) {
        crn_task_report(task, CAIRN_FINDING_LOST, "", "the directory, with the game's id and version: %s",
                        problem.message);
        search_for_packages(task, result, input->bytes);
    } else {
        *task->error = problem;
    }
    if (log.problems.failed)
        (void)crn_fail_memory(task->error);
    crn_buffer_free(&log.problems);
    crn_image_clear(&damaged);
}

/* Even one whose first bytes are damaged. */
static bool looks_binary(crn_span bytes) {
    const size_t start = bytes.size < DIRECTORY_OFFSET ? bytes.size : DIRECTORY_OFFSET;
    size_t zeros = 0;
    for (size_t i = 0; i < start; i++)
        zeros += !bytes.data[i];
    return crn_is_container(bytes) || zeros > 1;
}

static void salvage_damaged(crn_task *task, cairn_image *result, crn_span bytes,
                            const cairn_load_options *reading, const cairn_error *problem) {
    if (looks_binary(bytes)) {
        crn_blob *copy = crn_blob_create(&task->host->allocator, bytes.size);
        if (!copy) {
            (void)crn_fail_memory(task->error);
            return;
        }
        const crn_span held = {memcpy(crn_blob_bytes(copy), bytes.data, bytes.size), bytes.size};
        salvage_binary(task, result, &(crn_input){.bytes = held, .owner = copy, .options = reading});
        crn_blob_release(copy);
    }
    const bool is_printed = !crn_is_container(bytes) && !crn_section_count(result) && crn_task_ok(task);
    /* The first byte tells the two apart, and may itself be damaged. */
    const bool looks_like_json =
        crn_is_json(bytes) || (bytes.size > 4 && memcmp(bytes.data + 1, "\n  \"", 4) == 0);
    if (is_printed) {
        note_damage(task, problem);
        (looks_like_json ? crn_salvage_json : crn_salvage_text)(task, result, bytes);
    }
    if (!crn_section_count(result))
        crn_error_set(task->error, CAIRN_ERROR_DAMAGED, "nothing can be salvaged: %s", problem->message);
}

cairn_image *cairn_image_salvage(cairn_context *context, const void *bytes, size_t size,
                                 const cairn_load_options *reading, const cairn_document_options *options,
                                 cairn_error *error) {
    const cairn_load_options given = reading ? *reading : (cairn_load_options){0};
    crn_task task;
    cairn_error problem;
    crn_task_begin(&task, crn_context_host(context), options, error);
    cairn_image *image = cairn_image_read_memory(context, bytes, size, &given, &problem);
    if (image && cairn_image_check(image, NULL, &problem))
        return image;
    cairn_image_destroy(image);
    if (problem.code == CAIRN_ERROR_MEMORY || problem.code == CAIRN_ERROR_KEY ||
        problem.code == CAIRN_ERROR_LIMIT || problem.code == CAIRN_ERROR_UNSUPPORTED ||
        problem.code == CAIRN_ERROR_OTHER_GAME) {
        *task.error = problem;
        return NULL;
    }
    image = crn_image_new(task.host, task.error);
    if (image)
        salvage_damaged(&task, image, (crn_span){bytes, size}, &given, &problem);
    if (crn_task_ok(&task))
        return image;
    cairn_image_destroy(image);
    return NULL;
}
