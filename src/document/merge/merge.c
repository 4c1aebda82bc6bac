/* Merging whole images, package by package. */
#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "document/core/check.h"
#include "document/merge/merger.h"

typedef struct image_merge {
    crn_task task;
    const cairn_image *images[CRN_SIDE_COUNT];
    cairn_image *relinked; /* theirs, once its links have the serials of the result */
    cairn_image *result;
    crn_dictionary renumbered; /* from a link to one of their objects to its place in `links` */
    crn_buffer links;          /* of crn_span */
    crn_arena texts;
} image_merge;

/* The versions of one section. */
typedef struct section_versions {
    const char *name;
    const crn_section *of[CRN_SIDE_COUNT];
    crn_span bytes[CRN_SIDE_COUNT];
} section_versions;

static section_versions find_versions(const image_merge *job, const char *name) {
    section_versions versions = {.name = name};
    for (int side = 0; side < CRN_SIDE_COUNT; side++)
        if ((versions.of[side] = crn_image_find(job->images[side], crn_span_of(name))))
            versions.bytes[side] = versions.of[side]->bytes;
    return versions;
}

static bool are_same(const section_versions *versions, int a, int b) {
    return !versions->of[a] == !versions->of[b] && crn_span_equal(versions->bytes[a], versions->bytes[b]);
}

/* The side whose section is the result, or CRN_BASE if both changed it differently. */
static int section_winner(const image_merge *job, const section_versions *versions) {
    const char *only = job->task.options.package;
    const crn_span name = crn_span_of(versions->name);
    const bool is_merged = only ? crn_span_is(name, only) : !crn_span_is(name, CAIRN_METADATA_PACKAGE);
    if (!is_merged || are_same(versions, CRN_BASE, CRN_THEIRS) || are_same(versions, CRN_OURS, CRN_THEIRS))
        return CRN_OURS;
    return are_same(versions, CRN_BASE, CRN_OURS) ? CRN_THEIRS : CRN_BASE;
}

static bool needs_merger(const image_merge *job, const section_versions *versions) {
    for (int side = 0; side < CRN_SIDE_COUNT; side++)
        if (!versions->of[side] || versions->of[side]->kind != CRN_SECTION_PACKAGE)
            return false;
    return section_winner(job, versions) == CRN_BASE;
}

/* As cairn_link_to spells it, which cuts a long type name and then takes the reserved form. */
static crn_span link_to(image_merge *job, const char *package, const char *whole_type, uint32_t serial,
                        bool reserved) {
    char type[CRN_LINKED_TYPE_SIZE];
    crn_copy_printable(type, sizeof type, crn_span_of(whole_type));
    reserved = reserved || strcmp(type, whole_type) != 0;
    crn_buffer text = {.allocator = job->texts.allocator};
    crn_put_format(&text, "%s:", package);
    crn_put_serial_name(&text, type, serial, reserved);
    const crn_span link =
        crn_span_of(text.failed ? NULL : crn_arena_text(&job->texts, crn_buffer_span(&text)));
    crn_buffer_free(&text);
    return link;
}

static void note_link(image_merge *job, crn_span old, crn_span new) {
    crn_put(&job->links, &new, sizeof new);
    if (!old.data || !new.data || job->links.failed ||
        !crn_dictionary_put(&job->renumbered, old, CRN_LENGTH(&job->links, crn_span) - 1))
        (void)crn_fail_memory(job->task.error);
}

static void note_renumbered(image_merge *job, const char *name) {
    const section_versions versions = find_versions(job, name);
    if (!needs_merger(job, &versions))
        return;
    crn_merger merger;
    const crn_merge_side *theirs = &merger.sides[CRN_THEIRS];
    const crn_package *package =
        crn_merger_open(&merger, &job->task, versions.bytes, "") ? theirs->original.package : NULL;
    for (uint32_t i = 0; package && i < package->object_count; i++) {
        const char *type = package->schema->types[package->objects[i].type].name;
        const uint32_t old = package->objects[i].serial;
        const uint32_t new = theirs->serials[i];
        const bool is_taken = crn_package_gives_name(merger.sides[CRN_OURS].original.package, type, new) ||
                              crn_package_gives_name(package, type, new);
        if (old == new && !is_taken)
            continue;
        const crn_span link = link_to(job, name, type, new, is_taken);
        note_link(job, link_to(job, name, type, old, true), link);
        if (!crn_package_gives_name(package, type, old))
            note_link(job, link_to(job, name, type, old, false), link);
    }
    crn_merger_close(&merger);
}

static crn_span relink(void *user, crn_span link) {
    const image_merge *job = user;
    const size_t place = crn_dictionary_get(&job->renumbered, link);
    return place == CRN_ABSENT ? link : CRN_ITEMS(&job->links, crn_span)[place];
}

static bool has_links(const crn_schema *schema) {
    for (const crn_type *type = schema->types; type != schema->types + schema->type_count; type++) {
        for (uint32_t i = 0; i < type->field_count; i++) {
            const crn_shape *shape = type->fields[i].shape;
            while (crn_is_sequence(shape->kind))
                shape = shape->element;
            if (shape->kind == CRN_LINK)
                return true;
        }
    }
    return false;
}

/* A link names its target by serial, in any package, so theirs follow the objects that get new ones. */
static void relink_theirs(image_merge *job) {
    crn_task *task = &job->task;
    const cairn_image *theirs = job->images[CRN_THEIRS];
    bool noted = false;
    for (size_t i = 0; i < crn_section_count(theirs) && crn_task_ok(task); i++) {
        const crn_section *section = crn_section_at(theirs, i);
        const section_versions versions = find_versions(job, section->name);
        crn_document document = {0};
        if (section->kind == CRN_SECTION_PACKAGE && section_winner(job, &versions) != CRN_OURS &&
            crn_task_open(task, &document, theirs, section) && has_links(document.package->schema)) {
            for (size_t place = 0; !noted && place < crn_section_count(theirs) && crn_task_ok(task); place++)
                note_renumbered(job, crn_section_at(theirs, place)->name);
            noted = true;
            crn_span bytes;
            document.references.map_link = relink;
            document.references.user = job;
            if (job->renumbered.count)
                crn_task_put_package(task, job->relinked, section->name,
                                     crn_document_replace(&document, CRN_NONE, NULL, &bytes), &bytes);
        }
        crn_document_close(&document);
    }
    job->images[CRN_THEIRS] = job->relinked;
}

static void merge_packages(image_merge *job, const section_versions *versions) {
    crn_task *task = &job->task;
    const crn_prefix prefix = crn_prefix_of(versions->name);
    const uint64_t conflicts = task->reported[CAIRN_FINDING_CONFLICT];
    crn_merger merger;
    crn_span bytes = {NULL, 0};
    crn_blob *blob = crn_merger_open(&merger, task, versions->bytes, prefix.text)
                         ? crn_merge_package(&merger, &bytes)
                         : NULL;
    crn_merger_close(&merger);
    const bool is_used =
        task->options.prefer != CAIRN_PREFER_NEITHER || task->reported[CAIRN_FINDING_CONFLICT] == conflicts;
    if (crn_task_put_package(task, job->result, versions->name, blob, &bytes) && is_used &&
        !crn_check_package(task, bytes))
        crn_error_append_reason(task->error, ", once merged");
    if (!crn_task_ok(task) && task->error->path[0])
        crn_error_prepend_path(task->error, "%s", prefix.text);
}

static void merge_section(image_merge *job, const char *name) {
    const section_versions versions = find_versions(job, name);
    if (needs_merger(job, &versions)) {
        merge_packages(job, &versions);
        return;
    }
    int winner = section_winner(job, &versions);
    if (winner == CRN_BASE) {
        crn_task_report(&job->task, CAIRN_FINDING_CONFLICT, name, "%s",
                        !versions.of[CRN_BASE]   ? "both sides added this package"
                        : !versions.of[CRN_OURS] ? "ours removed this package, theirs changed it"
                        : !versions.of[CRN_THEIRS]
                            ? "ours changed this package, theirs removed it"
                            : "both sides changed this section, whose kind is unknown");
        winner = job->task.options.prefer == CAIRN_PREFER_THEIRS ? CRN_THEIRS : CRN_OURS;
    }
    const crn_section *section = versions.of[winner];
    if (section && (section->kind != CRN_SECTION_PACKAGE || crn_check_package(&job->task, section->bytes) ||
                    crn_task_locate(&job->task, job->images[winner], section)))
        crn_image_put(job->result, crn_span_of(name), section->kind, section->bytes, section->owner,
                      job->task.error);
}

static void merge_sections(image_merge *job) {
    const cairn_image *base = job->images[CRN_BASE];
    const cairn_image *ours = job->images[CRN_OURS];
    const cairn_image *theirs = job->images[CRN_THEIRS];
    job->result->info = ours->info;
    job->result->info.edited = false;
    memcpy(job->result->game, ours->game, sizeof ours->game);
    memcpy(job->result->game_version,
           (strcmp(base->game_version, ours->game_version) ? ours : theirs)->game_version,
           sizeof ours->game_version);
    for (size_t i = 0; i < crn_section_count(ours) && crn_task_ok(&job->task); i++)
        merge_section(job, crn_section_at(ours, i)->name);
    for (size_t i = 0; i < crn_section_count(theirs) && crn_task_ok(&job->task); i++)
        if (!crn_image_find(ours, crn_span_of(crn_section_at(theirs, i)->name)))
            merge_section(job, crn_section_at(theirs, i)->name);
}

cairn_image *cairn_image_merge(const cairn_image *base, const cairn_image *ours, const cairn_image *theirs,
                               const cairn_document_options *options, cairn_error *error) {
    const cairn_allocator *allocator = &ours->host.allocator;
    image_merge job = {.images = {base, ours, theirs},
                       .renumbered = {.allocator = allocator},
                       .links = {.allocator = allocator},
                       .texts = {.allocator = allocator}};
    crn_task *task = &job.task;
    crn_task_begin(task, &ours->host, options, error);
    if (ours->game[0] && theirs->game[0] && strcmp(ours->game, theirs->game) != 0)
        crn_error_set(task->error, CAIRN_ERROR_OTHER_GAME, "ours is a save of \"%s\", and theirs of \"%s\"",
                      ours->game, theirs->game);
    else if (crn_task_check_package(task, ours, theirs, base) &&
             (job.relinked = cairn_image_copy(theirs, task->error)) &&
             (job.result = crn_image_new(task->host, task->error))) {
        relink_theirs(&job);
        merge_sections(&job);
    }
    const uint64_t conflicts = task->reported[CAIRN_FINDING_CONFLICT];
    if (conflicts && task->options.prefer == CAIRN_PREFER_NEITHER)
        crn_error_set(task->error, CAIRN_ERROR_CONFLICT, "the merge has %" PRIu64 " conflict%s", conflicts,
                      conflicts == 1 ? "" : "s");
    crn_dictionary_free(&job.renumbered);
    crn_buffer_free(&job.links);
    crn_arena_free(&job.texts);
    cairn_image_destroy(job.relinked);
    if (crn_task_ok(task))
        return job.result;
    cairn_image_destroy(job.result);
    return NULL;
}
