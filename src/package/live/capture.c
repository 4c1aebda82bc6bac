#include "package/live/capture.h"

#include "base/error.h"
#include "package/evolve/writeback.h"
#include "package/image/index_names.h"
#include "package/live/checks.h"
#include "package/live/encode.h"
#include "package/live/encode_anchors.h"
#include "package/live/encode_leaves.h"
#include "package/live/numbering.h"
#include "package/live/remedies.h"
#include "reflect/walk/prefetch.h"

static bool find_objects(crn_walk *walk, const cairn_save_options *options, crn_writer *writer) {
    if (walk->identities == &walk->own)
        return crn_walk_run(walk) && crn_number_objects(walk, NULL);
    const char *package = options ? options->package : NULL;
    crn_census *census = crn_census_find(walk->visitor.context, package, walk->roots);
    if (CRN_CAN_PREFETCH)
        crn_census_prefetch(census, walk->identities);
    if (!crn_walk_run(walk) || !crn_number_objects(walk, census) || !crn_drop_repeated_names(walk))
        return false;
    /* Links may still name objects that are gone, so their serials must not be given again after a load. */
    crn_writer_raise_serial(writer, walk->identities->last_serial);
    return crn_census_take(walk, package, census) || crn_fail_memory(walk->visitor.error);
}

static bool write_noted_record(crn_encoder *encoder, const crn_found *found, const crn_class *type,
                               const crn_note *note) {
    crn_extras extras = {.name = crn_span_of(note->name)};
    encoder->inherits = note->archetype && !encoder->ignores_archetypes && !note->archetype->withdrawn;
    encoder->has_unknown = note->origin != NULL;
    if (encoder->inherits)
        extras.archetype = (crn_ref){CRN_REF_IMPORT,
                                     crn_writer_import(encoder->writer, crn_span_of(note->archetype->name)),
                                     {NULL, 0}};
    const uint8_t *base = encoder->inherits ? note->baseline : type->defaults;
    const bool written = crn_encode_struct(encoder, type, found->address, base, NULL, false) != CRN_FAILED;
    encoder->inherits = encoder->has_unknown = false;
    if (written)
        crn_writer_end_object(encoder->writer,
                              (crn_object){found->serial, crn_closure_type(encoder->closure, type)}, &extras);
    return written;
}

/* For objects that have no notes: from `*next` on, while they have that one's class. After a failure, `*next`
 * is the object at fault. */
static bool write_plain_records(crn_encoder *encoder, size_t *next, size_t end) {
    const crn_walk *walk = encoder->walk;
    const crn_found *found = crn_walk_at(walk, *next);
    const crn_found *const last = crn_walk_at(walk, end - 1);
    const crn_found *const last_prefetcher = crn_walk_at(walk, crn_end_of_prefetching(walk));
    const crn_class *type = crn_found_class(walk, found);
    const uint32_t stored_type = crn_closure_type(encoder->closure, type);
    const bool is_usual = crn_is_usual_class(encoder, type, NULL) && !type->options.vacant;
    crn_leaf_source from = {encoder, NULL, type->defaults, true};
    crn_outcome outcome;
    do {
        if (CRN_CAN_PREFETCH && found < last_prefetcher)
            crn_prefetch_to_encode(walk, found);
        from.value = found->address;
        outcome = is_usual ? crn_encode_usual_struct(&from, type, NULL)
                           : crn_encode_struct(encoder, type, from.value, from.base, NULL, false);
        if (outcome == CRN_FAILED)
            break;
        crn_writer_end_object(encoder->writer, (crn_object){found->serial, stored_type}, NULL);
    } while (found++ != last && found->class_id == found[-1].class_id);
    *next = (size_t)(found - crn_walk_at(walk, 0));
    return outcome != CRN_FAILED;
}

static bool write_records(crn_encoder *encoder) {
    const crn_walk *walk = encoder->walk;
    const size_t count = crn_walk_count(walk);
    crn_prepare_leaves(encoder);
    for (size_t next = 0; next < count;) {
        const crn_found *found = crn_walk_at(walk, next);
        const bool has_notes = walk->identities->notes.size;
        const crn_class *type = crn_class_at(encoder->context, found->class_id);
        const crn_note *note = has_notes ? crn_note_find(walk->identities, found->address, type) : NULL;
        if (note && next < crn_end_of_prefetching(walk))
            crn_prefetch_to_encode(walk, found);
        if (note ? !write_noted_record(encoder, found, type, note)
                 : !write_plain_records(encoder, &next, has_notes ? next + 1 : count))
            return crn_fail_on_route(walk, crn_walk_at(walk, next)->address);
        next += note != NULL;
    }
    return true;
}

static bool write_roots(crn_encoder *encoder, const crn_roots *roots) {
    for (size_t i = 0; i < crn_root_count(roots); i++) {
        const crn_live_root *root = crn_root_at(roots, i);
        const uint8_t *target = root->in_place ? root->address : crn_load_pointer(root->address);
        crn_ref ref = {CRN_REF_NULL, 0, {NULL, 0}};
        if (target && !crn_refer(encoder, target, root->type, 0, true, &ref)) {
            crn_error_prepend_path(encoder->error, "%s", root->name);
            return false;
        }
        crn_writer_add_root(encoder->writer, crn_span_of(root->name), ref);
    }
    return true;
}

/* Which inherited values are pointed at shows only as the pointers are written. */
static bool write_objects_and_roots(crn_encoder *encoder, const crn_roots *roots) {
    const crn_schema *schema = &encoder->closure->schema;
    encoder->has_instanced = crn_schema_has_instanced(schema);
    encoder->pins.allocator = encoder->path.allocator;
    bool written = write_records(encoder) && write_roots(encoder, roots);
    if (written && encoder->pins.size) {
        crn_writer_reset(encoder->writer);
        crn_clear_memo(encoder);
        written = crn_fix_pins(encoder) && write_records(encoder) && write_roots(encoder, roots);
    }
    crn_buffer_free(&encoder->pins);
    return written;
}

static crn_blob *finish_capture(const crn_encoder *encoder, crn_span *bytes) {
    const crn_span schema = crn_buffer_span(&encoder->closure->schema_bytes);
    if (encoder->has_moved_names)
        return crn_writer_finish_spelled(encoder->writer, &encoder->context->host, schema, bytes,
                                         encoder->error);
    return crn_writer_finish(encoder->writer, schema, bytes, encoder->error);
}

static bool some_object_lacks_its_archetype(const crn_walk *walk) {
    for (size_t i = 0; walk->identities->origin_count && i < crn_walk_count(walk); i++) {
        const crn_note *note = crn_note_find(walk->identities, crn_walk_at(walk, i)->address, NULL);
        if (note && note->lacks_archetype)
            return true;
    }
    return false;
}

static crn_blob *capture_uninherited(crn_encoder *encoder, crn_span *bytes) {
    crn_writer_reset(encoder->writer);
    crn_clear_memo(encoder);
    encoder->ignores_archetypes = true;
    return write_objects_and_roots(encoder, encoder->walk->roots) ? finish_capture(encoder, bytes) : NULL;
}

/* Takes over the hold on `captured`, as crn_write_back_unknown does. */
static crn_blob *add_unknown_data(crn_encoder *encoder, const cairn_save_options *options, crn_blob *captured,
                                  crn_span *bytes) {
    const crn_remedies *remedies = crn_remedies_of(encoder->context);
    crn_writeback_request request = {.walk = encoder->walk,
                                     .package = options ? options->package : NULL,
                                     .real_names = remedies ? remedies->real_names : NULL};
    if (!remedies || !some_object_lacks_its_archetype(encoder->walk))
        return crn_write_back_unknown(&request, captured, bytes);
    crn_blob *uninherited = capture_uninherited(encoder, &request.uninherited);
    crn_blob *result =
        uninherited ? crn_write_back_unknown(&request, crn_blob_retain(captured), bytes) : NULL;
    crn_blob_release(uninherited);
    crn_blob_release(captured);
    return result;
}

/* The writer's buffers stay in the context between saves. */
typedef struct kept_writer {
    crn_attachment attachment;
    crn_writer writer;
    crn_known_keys known;
} kept_writer;

static void destroy_writer(crn_attachment *attachment, cairn_context *context) {
    crn_writer_free(&((kept_writer *)attachment)->writer);
    crn_release(&context->host.allocator, ((kept_writer *)attachment)->known.keys);
    crn_release(&context->host.allocator, attachment);
}

static kept_writer *borrow_writer(cairn_context *context, cairn_error *error) {
    kept_writer *kept = (kept_writer *)context->attachments[CRN_ATTACHED_WRITER];
    context->attachments[CRN_ATTACHED_WRITER] = NULL;
    if (kept)
        return kept;
    if ((kept = crn_allocate(&context->host.allocator, sizeof *kept))) {
        kept->attachment.destroy = destroy_writer;
        kept->known = (crn_known_keys){0};
        crn_writer_init(&kept->writer, &context->host.allocator);
    } else {
        (void)crn_fail_memory(error);
    }
    return kept;
}

/* NULL after a failure, or if the review has found something to omit. */
static crn_blob *attempt_capture(crn_review *review, kept_writer *kept, const crn_roots *roots,
                                 const cairn_save_options *options, bool anonymous, crn_span *bytes) {
    cairn_context *context = review->context;
    cairn_error *error = review->error;
    crn_writer *writer = &kept->writer;
    crn_writer_reset(writer);
    crn_walk walk;
    crn_walk_init(&walk, context, roots, !anonymous, error);
    walk.filter = options && (options->keep_object || options->keep_property) ? options : NULL;
    crn_encoder encoder = {.context = context,
                           .error = error,
                           .closure = roots->closure,
                           .out = &writer->records,
                           .writer = writer,
                           .walk = &walk,
                           .review = review,
                           .memo.known = kept->known,
                           .path = {.allocator = &context->host.allocator}};
    crn_clear_memo(&encoder);
    crn_blob *blob = NULL;
    if (crn_review_prepare_walk(review, &walk) && find_objects(&walk, options, writer) &&
        write_objects_and_roots(&encoder, roots) && !review->has_new_omissions &&
        crn_review_memory(review, &walk, writer->records.size - writer->gap))
        blob = finish_capture(&encoder, bytes);
    encoder.review = NULL;
    if (blob && !anonymous && context->checks)
        context->checks->after_save(&encoder);
    if (blob && !anonymous)
        blob = add_unknown_data(&encoder, options, blob, bytes);
    kept->known = encoder.memo.known;
    crn_buffer_free(&encoder.path);
    crn_walk_free(&walk);
    return blob;
}

crn_blob *crn_capture(cairn_context *context, const crn_roots *roots, const cairn_save_options *options,
                      bool anonymous, crn_span *bytes, cairn_error *error) {
    kept_writer *kept =
        crn_record_defaults(context, roots->closure, error) ? borrow_writer(context, error) : NULL;
    if (!kept)
        return NULL;
    crn_review review;
    crn_review_open(&review, context, error);
    crn_blob *blob;
    do
        blob = attempt_capture(&review, kept, roots, options, anonymous, bytes);
    while (!blob && crn_review_again(&review));
    crn_review_close(&review);
    if (context->attachments[CRN_ATTACHED_WRITER])
        destroy_writer(&kept->attachment, context);
    else
        context->attachments[CRN_ATTACHED_WRITER] = &kept->attachment;
    return blob;
}
