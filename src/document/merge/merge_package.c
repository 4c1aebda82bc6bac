#include "base/error.h"
#include "document/core/print.h"
#include "document/merge/merger.h"
#include "package/tree/baseline.h"
#include "package/tree/dynamic.h"

typedef enum fate {
    FATE_KEPT,
    FATE_IF_REACHED, /* an anonymous object */
    FATE_ABANDONED,  /* an anonymous object that one side removed */
    FATE_REMOVED
} fate;

typedef struct package_merge {
    crn_merger *merger;
    const char *prefix;
    crn_writer draft; /* has every subject, even those that a side removed */
    uint8_t *fates;
    bool *pointed_into;
    bool bytes_tell; /* a record of theirs that equals the base's means the same */
    crn_map root_of; /* from one of our objects to a root that names it */
    crn_buffer reached;
    int scanned_side;
} package_merge;

static crn_document *mapped(const package_merge *job, int side) {
    return &job->merger->sides[side].mapped;
}

static int surviving_side(const crn_subject *subject) {
    return subject->at[CRN_OURS] != CRN_NONE ? CRN_OURS : CRN_THEIRS;
}

static void start_name(const package_merge *job, crn_span name) {
    crn_buffer_clear(&job->merger->name);
    crn_put_text(&job->merger->name, job->prefix);
    crn_put(&job->merger->name, name.data, name.size);
}

static void start_subject(const package_merge *job, uint32_t index) {
    crn_merger *merger = job->merger;
    const crn_subject *subject = merger->subject = &merger->subjects[index];
    const int side = surviving_side(subject);
    const crn_differ *differ = &merger->from_base[side - CRN_OURS];
    const uint32_t base = subject->at[CRN_BASE];
    const size_t root = crn_map_get(&job->root_of, subject->at[CRN_OURS]);
    merger->is_pointed_into = job->pointed_into[index];
    for (int i = 0; i < CRN_SIDE_COUNT; i++)
        crn_model_reset(&mapped(job, i)->model);
    start_name(job, root == CRN_ABSENT ? CRN_NO_NAME : mapped(job, CRN_OURS)->package->roots[root].name);
    if (base != CRN_NONE && differ->has_anonymous && differ->paths[base]) {
        merger->name.size = 0;
        crn_put_text(&merger->name, differ->paths[base]);
    } else if (root == CRN_ABSENT) {
        crn_put_object_name(&merger->name, mapped(job, side)->package, subject->at[side]);
    }
}

static const crn_value *mapped_ref(const package_merge *job, int side, crn_ref ref) {
    crn_document *document = mapped(job, side);
    if (ref.kind == CRN_REF_LOCAL)
        ref = document->references.map(document->references.user, ref);
    return crn_leaf_new(job->merger->model, crn_value_of_ref(document, ref).leaf);
}

static crn_ref drafted_ref(package_merge *job, const crn_value *value) {
    crn_ref ref = value->leaf.ref;
    if (ref.kind == CRN_REF_IMPORT)
        ref.target = crn_writer_import(&job->draft, value->leaf.text);
    return ref;
}

/* The three things that make up an object, on each side that has it. */
typedef struct object_versions {
    crn_versions names, archetypes, values;
} object_versions;

static object_versions read_versions(const package_merge *job) {
    object_versions all = {{{NULL}}, {{NULL}}, {{NULL}}};
    for (int side = 0; side < CRN_SIDE_COUNT; side++) {
        const uint32_t index = job->merger->subject->at[side];
        if (index == CRN_NONE)
            continue;
        const crn_extras extras = crn_object_extras(mapped(job, side), index);
        all.names.of[side] = crn_leaf_new(job->merger->model, (crn_dynamic){.text = extras.name});
        all.archetypes.of[side] = mapped_ref(job, side, extras.archetype);
        all.values.of[side] = crn_own_value(mapped(job, side), index);
    }
    return all;
}

static bool is_as_in_base(const package_merge *job, const crn_shape *shape, const object_versions *all,
                          int side) {
    return all->values.of[CRN_BASE] && all->values.of[side] &&
           crn_leaves_equal(&all->names.of[CRN_BASE]->leaf, &all->names.of[side]->leaf) &&
           crn_leaves_equal(&all->archetypes.of[CRN_BASE]->leaf, &all->archetypes.of[side]->leaf) &&
           crn_equal(job->merger->model, shape, all->values.of[CRN_BASE], all->values.of[side]);
}

static const crn_value *merge_extra(const package_merge *job, const char *label, const crn_shape *shape,
                                    crn_versions versions) {
    crn_buffer *path = &job->merger->sides[CRN_OURS].path;
    crn_put_text(path, label);
    const crn_value *value = crn_merge_value(job->merger, shape, versions);
    path->size = 0;
    return value;
}

static const crn_value *merge_content(const package_merge *job, const crn_shape *shape,
                                      crn_versions versions) {
    const crn_document *document = mapped(job, CRN_OURS);
    crn_merger *merger = job->merger;
    if (!crn_is_container_type(document, shape->detail) || !versions.of[CRN_BASE] ||
        versions.of[CRN_BASE]->rest || versions.of[CRN_OURS]->rest || versions.of[CRN_THEIRS]->rest)
        return crn_merge_value(merger, shape, versions);
    if (shape->detail == document->table_type)
        return crn_merge_table(merger, shape, versions);
    crn_value *result = crn_value_new(merger->model, CRN_FORM_DIRECT, 1);
    if (!result)
        return &crn_zero;
    for (int side = 0; side < CRN_SIDE_COUNT; side++)
        versions.of[side] = crn_entry_part(versions.of[side], CRN_CONTENT_FIELD);
    crn_value_add(
        result, CRN_CONTENT_FIELD, CRN_NO_NAME,
        crn_merge_value(merger, crn_child_shape(merger->model->schema, shape, CRN_CONTENT_FIELD), versions));
    return result;
}

static void draft_merged(package_merge *job, const crn_shape *shape, const object_versions *all) {
    static const crn_shape string = {.kind = CRN_STRING};
    crn_model *model = job->merger->model;
    crn_extras extras = {merge_extra(job, " (name)", &string, all->names)->leaf.text,
                         {CRN_REF_NULL, 0, {NULL, 0}}};
    extras.archetype = drafted_ref(job, merge_extra(job, " (archetype)", &crn_any_ref, all->archetypes));
    const crn_value *record = crn_subtract(model, shape, merge_content(job, shape, all->values),
                                           crn_own_baseline(model, shape->detail, extras.archetype));
    crn_write_object(&job->draft, model->schema, (crn_object){job->merger->subject->serial, shape->detail},
                     &extras, record);
}

static void draft_side(package_merge *job, const crn_shape *shape, const object_versions *all, int side) {
    const crn_subject *subject = job->merger->subject;
    const crn_extras extras = {all->names.of[side]->leaf.text, drafted_ref(job, all->archetypes.of[side])};
    crn_write_object(&job->draft, job->merger->model->schema, (crn_object){subject->serial, shape->detail},
                     &extras, crn_record(mapped(job, side), subject->at[side]));
}

static bool theirs_is_plainly_untouched(const package_merge *job, const crn_subject *subject) {
    if (!job->bytes_tell || subject->at[CRN_BASE] == CRN_NONE || subject->at[CRN_OURS] == CRN_NONE ||
        subject->at[CRN_THEIRS] == CRN_NONE)
        return false;
    return crn_records_agree(&job->merger->from_base[1], subject->at[CRN_BASE], subject->at[CRN_THEIRS]);
}

static void draft_subject(package_merge *job, uint32_t index) {
    crn_merger *merger = job->merger;
    const crn_subject *subject = &merger->subjects[index];
    const int side = surviving_side(subject);
    crn_document *original = &merger->sides[side].original;
    const crn_shape shape = crn_object_shape(original, subject->at[side]);
    const bool is_anonymous = crn_is_anonymous(original, subject->at[side]);
    job->fates[index] = is_anonymous ? FATE_IF_REACHED : FATE_KEPT;
    if (theirs_is_plainly_untouched(job, subject)) {
        crn_model_reset(&original->model);
        crn_copy_object(original, subject->at[CRN_OURS], NULL, &job->draft);
        return;
    }
    start_subject(job, index);
    const object_versions all = read_versions(job);
    if (!all.names.of[side])
        return;
    if (!all.values.of[CRN_OURS] || !all.values.of[CRN_THEIRS]) {
        const bool is_removed =
            all.values.of[CRN_BASE] &&
            (is_as_in_base(job, &shape, &all, side) ||
             crn_conflict(merger, side == CRN_OURS ? "ours changed it, theirs removed it"
                                                   : "ours removed it, theirs changed it") != side);
        if (is_removed)
            job->fates[index] = is_anonymous ? FATE_ABANDONED : FATE_REMOVED;
        draft_side(job, &shape, &all, side);
    } else if (is_as_in_base(job, &shape, &all, CRN_THEIRS)) {
        draft_side(job, &shape, &all, CRN_OURS);
    } else if (is_as_in_base(job, &shape, &all, CRN_OURS)) {
        draft_side(job, &shape, &all, CRN_THEIRS);
    } else {
        draft_merged(job, &shape, &all);
    }
}

static void draft_merged_roots(package_merge *job) {
    crn_model *model = job->merger->model;
    const crn_value *roots[CRN_SIDE_COUNT];
    for (int side = 0; side < CRN_SIDE_COUNT; side++) {
        const crn_package *package = mapped(job, side)->package;
        crn_value *map = crn_value_new(model, CRN_FORM_DIRECT, package->root_count);
        for (uint32_t i = 0; map && i < package->root_count; i++)
            crn_value_add(map, i, package->roots[i].name, mapped_ref(job, side, package->roots[i].ref));
        roots[side] = map;
    }
    const crn_rows rows =
        crn_align(model, &crn_keyed_shape, 0, roots[CRN_OURS], roots[CRN_THEIRS], roots[CRN_BASE]);
    for (const crn_row *row = rows.begin; row != rows.end; row++) {
        start_name(job, row->name);
        const crn_value *root = crn_merge_value(
            job->merger, &crn_any_ref, (crn_versions){{row->values[2], row->values[0], row->values[1]}});
        if (root)
            crn_writer_add_root(&job->draft, row->name, drafted_ref(job, root));
    }
}

static bool see_interior(void *user, const crn_shape *shape, crn_ref ref) {
    const package_merge *job = user;
    const crn_merge_side *side = &job->merger->sides[job->scanned_side];
    const uint32_t target = ref.text.data ? crn_target_of(&side->original, ref) : CRN_NONE;
    const uint32_t subject =
        target == CRN_NONE ? CRN_NONE : crn_find_subject(job->merger, side->serials[target]);
    (void)shape;
    if (subject != CRN_NONE)
        job->pointed_into[subject] = true;
    return true;
}

static void note_moves(package_merge *job) {
    crn_merger *merger = job->merger;
    for (job->scanned_side = CRN_OURS; job->scanned_side <= CRN_THEIRS; job->scanned_side++) {
        crn_document *document = &merger->sides[job->scanned_side].original;
        for (uint32_t i = 0; i < document->package->object_count; i++)
            crn_see_refs(document, i, see_interior, job);
        for (uint32_t i = 0; i < document->package->root_count; i++)
            see_interior(job, NULL, document->package->roots[i].ref);
    }
    merger->notes_moves = true;
    for (uint32_t i = 0; i < merger->subject_count && crn_task_ok(merger->task); i++) {
        const uint32_t ours = merger->subjects[i].at[CRN_OURS];
        if (!job->pointed_into[i] || ours == CRN_NONE)
            continue;
        const crn_shape shape = crn_object_shape(mapped(job, CRN_OURS), ours);
        start_subject(job, i);
        crn_merge_value(merger, &shape, read_versions(job).values);
    }
    merger->notes_moves = false;
    for (int side = 0; side < CRN_SIDE_COUNT; side++)
        job->bytes_tell &= !merger->sides[side].moves.count;
}

static bool see_reached(void *user, const crn_shape *shape, crn_ref ref) {
    package_merge *job = user;
    const uint32_t index = ref.kind == CRN_REF_LOCAL ? crn_find_subject(job->merger, ref.target) : CRN_NONE;
    (void)shape;
    if (index == CRN_NONE || job->fates[index] == FATE_KEPT)
        return true;
    /* The other side may have it in a new state. But if there is a conflict, that may be what kept it. */
    const bool is_stale =
        job->fates[index] == FATE_ABANDONED && !job->merger->task->reported[CAIRN_FINDING_CONFLICT];
    if (job->fates[index] == FATE_REMOVED || is_stale) {
        start_subject(job, index);
        crn_conflict(job->merger, surviving_side(job->merger->subject) == CRN_OURS
                                      ? "ours refers to it, theirs removed it"
                                      : "ours removed it, theirs refers to it");
    }
    job->fates[index] = FATE_KEPT;
    crn_put(&job->reached, &index, sizeof index);
    return true;
}

/* Keeps whatever a root or a kept object refers to. */
static void keep_reached(package_merge *job, crn_document *draft) {
    for (uint32_t i = 0; i < job->merger->subject_count; i++)
        if (job->fates[i] == FATE_KEPT)
            crn_put(&job->reached, &i, sizeof i);
    for (uint32_t i = 0; i < draft->package->root_count; i++)
        see_reached(job, NULL, draft->package->roots[i].ref);
    for (size_t next = 0; next < CRN_LENGTH(&job->reached, uint32_t); next++) {
        const uint32_t index = CRN_ITEMS(&job->reached, uint32_t)[next];
        see_reached(job, NULL, crn_object_extras(draft, index).archetype);
        crn_see_refs(draft, index, see_reached, job);
    }
    if (job->reached.failed)
        (void)crn_fail_memory(draft->model.error);
}

static crn_blob *finish_draft(package_merge *job, crn_span *bytes) {
    const crn_task *task = job->merger->task;
    const crn_span schema = mapped(job, CRN_OURS)->package->schema_bytes;
    crn_document draft = {0};
    crn_writer writer;
    crn_writer_init(&writer, &task->host->allocator);
    crn_blob *drafted = crn_finish_package(job->merger->model, &job->draft, schema, bytes);
    if (drafted && crn_document_open(&draft, task->host, *bytes, NULL, task->error)) {
        keep_reached(job, &draft);
        for (uint32_t i = 0; i < draft.package->object_count && crn_task_ok(task); i++) {
            crn_model_reset(&draft.model);
            if (job->fates[i] == FATE_KEPT)
                crn_copy_object(&draft, i, NULL, &writer);
        }
        crn_copy_roots(&draft, &writer);
    }
    crn_blob *blob = crn_finish_package(job->merger->model, &writer, schema, bytes);
    crn_document_close(&draft);
    crn_blob_release(drafted);
    return blob;
}

crn_blob *crn_merge_package(crn_merger *merger, crn_span *bytes) {
    const crn_task *task = merger->task;
    const cairn_allocator *allocator = &task->host->allocator;
    const crn_document *ours = &merger->sides[CRN_OURS].original;
    package_merge job = {.merger = merger,
                         .prefix = merger->from_base[0].prefix,
                         .fates = CRN_NEW(&merger->arena, uint8_t, merger->subject_count),
                         .pointed_into = CRN_NEW(&merger->arena, bool, merger->subject_count),
                         .bytes_tell = true,
                         .root_of = {.allocator = allocator},
                         .reached = {.allocator = allocator}};
    if (!job.fates || !job.pointed_into || !crn_map_reserve(&job.root_of, ours->package->root_count + 1)) {
        (void)crn_fail_memory(task->error);
        return NULL;
    }
    for (uint32_t i = 0; i < ours->package->root_count; i++)
        if (ours->package->roots[i].ref.kind == CRN_REF_LOCAL && !ours->package->roots[i].ref.text.data)
            crn_map_put(&job.root_of, crn_target_of(ours, ours->package->roots[i].ref), i);
    crn_writer_init(&job.draft, allocator);
    crn_writer_raise_serial(&job.draft, merger->highest_serial);
    note_moves(&job);
    for (uint32_t i = 0; i < merger->subject_count && crn_task_ok(task); i++) {
        crn_task_progress(task, i, merger->subject_count);
        draft_subject(&job, i);
    }
    draft_merged_roots(&job);
    crn_blob *blob = finish_draft(&job, bytes);
    crn_map_free(&job.root_of);
    crn_buffer_free(&job.reached);
    return blob;
}
