#include "package/evolve/writeback.h"

#include "base/error.h"
#include "base/sort.h"
#include "package/evolve/migrate.h"
#include "package/evolve/writeback_chains.h"
#include "package/evolve/writeback_schema.h"
#include "package/evolve/writeback_values.h"
#include "package/tree/reshape.h"
#include "package/tree/sealed.h"

/* Strays are found out of order, so records wait here until all can be sorted. */
typedef struct record_draft {
    crn_object object;
    crn_extras extras;
    size_t start;
    size_t size;
} record_draft;

typedef struct package_output {
    crn_writer writer;
    crn_buffer drafts;
    crn_buffer records;
    crn_dictionary object_names; /* of strays */
    crn_dictionary root_names;
} package_output;

/* The capture's types may include some that the load's did not, and that are still to be migrated. */
static bool open_source(crn_writeback *job, crn_source *source) {
    const crn_host *host = &job->context->host;
    crn_span bytes = source->kept.bytes;
    for (bool again = true; again;) {
        if (!crn_document_open(&source->document, host, bytes, NULL, job->error) ||
            !(source->plan =
                  crn_plan_acquire(job->context, source->document.package->schema, job->closure, job->error)))
            return false;
        if ((again = source->plan->has_older_version && !source->migrated)) {
            if (!(source->migrated = CRN_FEATURE(job->context, crn_migrate)(
                      job->context, source->document.package, source->plan, NULL, &bytes, job->error)))
                return false;
            crn_plan_release(source->plan);
            source->plan = NULL;
            crn_document_close(&source->document);
        }
    }
    const uint32_t count = source->document.package->object_count;
    source->serials = CRN_NEW(&job->arena, uint32_t, count);
    source->objects = CRN_NEW(&job->arena, const crn_found *, count);
    source->document.references.seals = true;
    job->restores_references |= source->kept.has_lost_references;
    if (source->kept.substitutes.size && job->real_names && !job->real_names->open(job, source))
        return false;
    return (source->serials && source->objects) ? crn_open_chains(job, source) : crn_fail_memory(job->error);
}

/* Opens it on first use; NULL after a failure. */
static crn_source *source_of(crn_writeback *job, crn_blob *origin) {
    for (size_t i = crn_source_count(job); i-- > 0;)
        if (crn_source_at(job, i)->origin == origin)
            return crn_source_at(job, i);
    crn_source *source = CRN_NEW(&job->arena, crn_source, 1);
    if (!source || !crn_reserve(&job->sources, sizeof source))
        return (void)crn_fail_memory(job->error), NULL;
    crn_put(&job->sources, &source, sizeof source);
    source->origin = crn_blob_retain(origin);
    source->kept = crn_kept_of(origin);
    source->converter = crn_converter_of(&source->document.model, &job->model);
    return open_source(job, source) ? source : NULL;
}

static const crn_note *origin_of(const crn_writeback *job, const crn_found *found) {
    const crn_note *note =
        crn_note_find(job->walk->identities, found->address, crn_class_at(job->context, found->class_id));
    if (note && note->origin)
        return note;
    for (size_t i = 0; i < job->rebuilt_root_count; i++)
        if (job->rebuilt_roots[i].address == found->address)
            return &job->rebuilt_roots[i];
    return NULL;
}

static bool take_roots_from(crn_writeback *job, crn_blob *origin) {
    crn_source *source = origin ? source_of(job, origin) : NULL;
    if (source)
        source->gives_roots = true;
    return source || !origin;
}

static uint32_t kept_root_called(const crn_source *source, crn_span name) {
    const crn_package *package = source->document.package;
    for (uint32_t i = 0; i < package->root_count; i++)
        if (crn_span_equal(package->roots[i].name, name))
            return i;
    return CRN_NONE;
}

/* Rows belong to their table more than to the root, so one that is built anew takes those of its namesake. */
static void take_rows_for_root(crn_writeback *job, const crn_live_root *root, crn_source *source) {
    const crn_package *package = source->document.package;
    const uint8_t *object = root->in_place ? root->address : crn_load_pointer(root->address);
    const uint32_t kept = kept_root_called(source, crn_span_of(root->name));
    const crn_ref ref = kept == CRN_NONE ? (crn_ref){0} : package->roots[kept].ref;
    const uint32_t index =
        ref.kind == CRN_REF_LOCAL && !ref.text.data ? crn_package_index(package, ref.target) : CRN_NONE;
    if (index == CRN_NONE || source->objects[index] || !(root->type->self.traits & CRN_HOLDS_EXISTING))
        return;
    for (size_t i = 0; i < crn_walk_count(job->walk); i++) {
        const crn_found *found = crn_walk_at(job->walk, i);
        if (found->address != object)
            continue;
        source->serials[index] = found->serial;
        source->objects[index] = found;
        job->rebuilt_roots[job->rebuilt_root_count++] =
            (crn_note){.address = object,
                       .type = crn_class_at(job->context, found->class_id),
                       .origin = source->origin,
                       .origin_index = index};
        return;
    }
}

static bool take_from_namesakes(crn_writeback *job, const char *package) {
    const crn_roots *roots = job->walk->roots;
    job->rebuilt_roots = CRN_NEW(&job->arena, crn_note, crn_root_count(roots));
    if (!job->rebuilt_roots)
        return crn_fail_memory(job->error);
    for (size_t i = 0; i < crn_root_count(roots); i++) {
        crn_blob *origin = crn_kept_beside(job->context, package, crn_root_at(roots, i));
        if (!take_roots_from(job, origin))
            return false;
        if (origin)
            take_rows_for_root(job, crn_root_at(roots, i), source_of(job, origin));
    }
    return true;
}

static bool find_sources(crn_writeback *job, const char *package) {
    const crn_walk *walk = job->walk;
    for (size_t i = 0; walk->identities->notes.size && i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        const crn_note *note = origin_of(job, found);
        crn_source *source = note ? source_of(job, note->origin) : NULL;
        if (note && !source)
            return false;
        if (source) {
            source->serials[note->origin_index] = found->serial;
            source->objects[note->origin_index] = found;
        }
    }
    bool has_loaded_root = false;
    for (size_t i = 0; i < crn_root_count(walk->roots); i++) {
        const crn_live_root *root = crn_root_at(walk->roots, i);
        const crn_note *note = crn_note_find(
            walk->identities, root->in_place ? root->address : crn_load_pointer(root->address), NULL);
        if (!note || !note->was_root || !crn_is_a(note->type, root->type))
            continue;
        has_loaded_root = true;
        if (!take_roots_from(job, note->origin))
            return false;
    }
    return has_loaded_root || take_from_namesakes(job, package);
}

static void add_draft(crn_writeback *job, package_output *out, record_draft record,
                      const crn_value *difference) {
    const crn_shape shape = crn_struct_shape(record.object.type);
    if (job->new_links.size)
        difference = CRN_FEATURE(job->context, crn_with_new_links)(job, record.object, difference);
    if (!crn_model_ok(&job->model) || job->is_rehearsal)
        return;
    record.start = out->records.size;
    crn_encode(&out->records, &job->schema, &shape, difference, &out->writer);
    record.size = out->records.size - record.start;
    crn_put(&out->drafts, &record, sizeof record);
    crn_model_reset(&job->model);
}

static void draft_captured(crn_writeback *job, package_output *out, uint32_t index) {
    const crn_found *found = crn_walk_at(job->walk, index);
    const crn_note *note = origin_of(job, found);
    const crn_shape shape = crn_object_shape(&job->captured, index);
    record_draft record = {job->captured.package->objects[index], crn_object_extras(&job->captured, index), 0,
                           0};
    crn_model_reset(&job->captured.model);
    const crn_value *difference = crn_widen(job, &shape, &shape, crn_record(&job->captured, index));
    crn_source *source = note ? source_of(job, note->origin) : NULL;
    const crn_struct_plan *plan =
        source ? source->plan->objects[source->document.package->objects[note->origin_index].type] : NULL;
    const bool is_as_loaded = plan && plan->live == note->type && crn_model_ok(&job->model);
    record.extras.archetype = crn_carry_ref(&job->captured, record.extras.archetype, &out->writer);
    if (is_as_loaded) {
        crn_model_reset(&source->document.model);
        job->owner = note->origin_index;
    }
    if (is_as_loaded && note->lacks_archetype && source->substitutes.has_placeholders)
        difference =
            job->real_names->restore_archetype(job, source, index, difference, &record.extras.archetype);
    if (is_as_loaded && job->may_gain[shape.detail] && crn_model_ok(&job->model)) {
        const crn_value *with_unknown = crn_write_back_object(
            job, source, plan, found->address, crn_own_value(&source->document, note->origin_index),
            crn_own_baseline(&job->model, shape.detail, record.extras.archetype), difference);
        /* A load skips over unknown data, so this is the first look at what may be damaged. */
        if (crn_model_ok(&job->model))
            difference = with_unknown;
        else
            crn_give_up_value(job);
    }
    add_draft(job, out, record, difference);
}

/* Returns whether the name was free. */
static bool claim_name(crn_writeback *job, crn_dictionary *names, crn_span name) {
    return crn_dictionary_get(names, name) == CRN_ABSENT &&
           (crn_dictionary_put(names, name, 0) || crn_fail_memory(job->error));
}

static void draft_stray(crn_writeback *job, package_output *out, crn_stray object) {
    crn_document *document = &object.source->document;
    const uint32_t type = document->package->objects[object.index].type;
    record_draft record = {{object.source->serials[object.index], object.source->types[type]},
                           crn_object_extras(document, object.index),
                           0,
                           0};
    const crn_span name = record.extras.name;
    if (name.data && (crn_dictionary_get(&job->captured.package->by_name, name) != CRN_ABSENT ||
                      !claim_name(job, &out->object_names, name)))
        record.extras.name = CRN_NO_NAME;
    crn_model_reset(&document->model);
    const crn_value *difference =
        crn_carry_object(job, object.source, type, crn_own_value(document, object.index),
                         crn_own_baseline(&job->model, record.object.type, record.extras.archetype), NULL);
    if (!crn_model_ok(&job->model)) {
        crn_give_up_value(job);
        difference = NULL;
    }
    record.extras.archetype = crn_carry_ref(document, record.extras.archetype, &out->writer);
    add_draft(job, out, record, difference);
}

/* A captured root may be the head or the tail of a kept list. */
static crn_ref relinked_root(crn_writeback *job, crn_root root) {
    for (size_t s = 0; s < crn_source_count(job); s++) {
        crn_source *source = crn_source_at(job, s);
        const crn_package *package = source->document.package;
        const uint32_t index = source->chains ? kept_root_called(source, root.name) : CRN_NONE;
        const crn_chain_link *link =
            index == CRN_NONE ? NULL
                              : crn_find_link(source->chains, index, NULL,
                                              crn_package_index(package, package->roots[index].ref.target));
        if (link)
            return CRN_FEATURE(job->context, crn_relink)(job, source, link, root.ref);
    }
    return root.ref;
}

/* A list's links must be known before any of its objects is written, and its head is found only by walking
 * the object that holds it. */
static void join_chains(crn_writeback *job, package_output *out, crn_source *source) {
    bool *is_walked = CRN_NEW(&job->arena, bool, source->document.package->object_count);
    if (!is_walked)
        (void)crn_fail_memory(job->error);
    job->is_rehearsal = true;
    for (size_t i = 0; i < CRN_LENGTH(&source->chains->list, crn_chain) && crn_model_ok(&job->model); i++) {
        const crn_chain *chain = &CRN_ITEMS(&source->chains->list, crn_chain)[i];
        const uint32_t owner = chain->has_head ? chain->head_owner : CRN_NONE;
        if (!is_walked || owner == CRN_NONE || !source->objects[owner] || is_walked[owner])
            continue;
        is_walked[owner] = true;
        draft_captured(job, out, crn_package_index(job->captured.package, source->objects[owner]->serial));
        crn_model_reset(&job->model);
    }
    job->is_rehearsal = false;
    for (uint32_t i = 0; i < job->captured.package->root_count; i++)
        relinked_root(job, job->captured.package->roots[i]);
    if (source->chains->list.size)
        CRN_FEATURE(job->context, crn_join_headless)(job, source);
}

static void add_kept_roots(crn_writeback *job, package_output *out) {
    crn_writer_raise_serial(&out->writer, job->captured.package->highest_serial);
    for (uint32_t i = 0; i < job->captured.package->root_count; i++) {
        const crn_root root = job->captured.package->roots[i];
        crn_writer_add_root(&out->writer, root.name, relinked_root(job, root));
        claim_name(job, &out->root_names, root.name);
    }
    for (size_t s = 0; s < crn_source_count(job); s++) {
        crn_source *source = crn_source_at(job, s);
        for (uint32_t i = 0; source->gives_roots && i < source->document.package->root_count; i++) {
            const crn_root root = source->document.package->roots[i];
            if (source->kept.is_unknown[i] && claim_name(job, &out->root_names, root.name))
                crn_writer_add_root(&out->writer, root.name,
                                    root.ref.kind == CRN_REF_LOCAL
                                        ? crn_write_back_ref(job, source, root.ref)
                                        : crn_carry_ref(&source->document, root.ref, &out->writer));
        }
    }
}

static crn_blob *write_package(crn_writeback *job, crn_span *bytes) {
    const cairn_allocator *allocator = job->arena.allocator;
    package_output out = {.drafts = {.allocator = allocator},
                          .records = {.allocator = allocator},
                          .object_names = {.allocator = allocator},
                          .root_names = {.allocator = allocator}};
    crn_writer_init(&out.writer, allocator);
    crn_keep_imports(job->captured.package, &out.writer);
    job->writer = &out.writer;
    job->captured.references.seals = true;
    for (size_t i = 0; i < crn_source_count(job); i++)
        if (crn_source_at(job, i)->chains)
            join_chains(job, &out, crn_source_at(job, i));
    for (uint32_t i = 0; i < job->captured.package->object_count && crn_model_ok(&job->model); i++)
        draft_captured(job, &out, i);
    add_kept_roots(job, &out);
    for (size_t i = 0; i < CRN_LENGTH(&job->strays, crn_stray) && crn_model_ok(&job->model); i++)
        draft_stray(job, &out, CRN_ITEMS(&job->strays, crn_stray)[i]);
    const size_t count = CRN_LENGTH(&out.drafts, record_draft);
    if (out.drafts.failed || out.records.failed ||
        (job->strays.size && !crn_sort(allocator, out.drafts.data, count, sizeof(record_draft),
                                       offsetof(record_draft, object.serial), true)))
        (void)crn_fail_memory(job->error);
    for (size_t i = 0; i < count && crn_model_ok(&job->model); i++) {
        const record_draft *record = &CRN_ITEMS(&out.drafts, record_draft)[i];
        crn_put(&out.writer.records, out.records.data + record->start, record->size);
        crn_writer_end_object(&out.writer, record->object, &record->extras);
    }
    job->writer = NULL;
    crn_buffer_free(&out.drafts);
    crn_buffer_free(&out.records);
    crn_dictionary_free(&out.object_names);
    crn_dictionary_free(&out.root_names);
    return crn_finish_reshaped(&job->model, &out.writer, bytes);
}

static void close_writeback(crn_writeback *job) {
    crn_converter_free(&job->widener);
    crn_model_free(&job->model);
    crn_schema_free(&job->schema);
    crn_document_close(&job->captured);
    crn_document_close(&job->uninherited);
    crn_dictionary_free(&job->sets_with_placeholders);
    for (size_t i = 0; i < crn_source_count(job); i++) {
        crn_source *source = crn_source_at(job, i);
        crn_chains_destroy(source->chains);
        crn_substitutes_free(&source->substitutes);
        crn_converter_free(&source->converter);
        crn_plan_release(source->plan);
        crn_document_close(&source->document);
        crn_blob_release(source->migrated);
        crn_blob_release(source->origin);
    }
    crn_buffer_free(&job->sources);
    crn_buffer_free(&job->strays);
    crn_map_free(&job->stray_serials);
    crn_buffer_free(&job->new_links);
    crn_map_free(&job->links_by_serial);
    crn_arena_free(&job->arena);
}

crn_blob *crn_write_back_unknown(const crn_writeback_request *request, crn_blob *captured, crn_span *bytes) {
    const crn_walk *walk = request->walk;
    cairn_context *context = walk->visitor.context;
    if (!context->identities.origin_count && !context->attachments[CRN_ATTACHED_KEPT])
        return captured;
    const cairn_allocator *allocator = &context->host.allocator;
    const crn_closure *closure = walk->roots->closure;
    const crn_open_options known = {.known = &closure->schema,
                                    .known_bytes = crn_buffer_span(&closure->schema_bytes),
                                    .known_hash = closure->schema_hash};
    crn_writeback job = {.context = context,
                         .error = walk->visitor.error,
                         .walk = walk,
                         .closure = closure,
                         .real_names = request->real_names,
                         .sets_with_placeholders = {.allocator = allocator},
                         .schema = crn_schema_empty(allocator),
                         .sources = {.allocator = allocator},
                         .strays = {.allocator = allocator},
                         .stray_serials = {.allocator = allocator},
                         .new_links = {.allocator = allocator},
                         .links_by_serial = {.allocator = allocator},
                         .arena = {.allocator = allocator}};
    job.model = crn_model_of(&context->host, &job.schema, job.error);
    job.widener = crn_converter_of(&job.captured.model, &job.model);
    crn_blob *result = NULL;
    if (find_sources(&job, request->package)) {
        if (!crn_source_count(&job))
            result = crn_blob_retain(captured);
        else if (crn_document_open(&job.captured, &context->host, *bytes, &known, job.error) &&
                 (!request->uninherited.data || crn_document_open(&job.uninherited, &context->host,
                                                                  request->uninherited, &known, job.error)) &&
                 crn_extend_schema(&job))
            result = write_package(&job, bytes);
    }
    if (!result && job.error->code != CAIRN_ERROR_MEMORY)
        crn_error_append_reason(job.error, ", in the unknown data that a load kept");
    close_writeback(&job);
    crn_blob_release(captured);
    return result;
}
