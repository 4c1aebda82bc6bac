#include "package/live/capture.h"

#include "base/error.h"
#include "base/sort.h"
#include "package/evolve/writeback.h"
#include "package/live/encode.h"
#include "reflect/walk/prefetch.h"

static bool give_serial(crn_walk *walk, crn_found *found, uint32_t serial) {
    crn_identity_slot(walk->identities, found->address)->serial = found->serial = serial;
    return serial <= CRN_LARGEST_SERIAL;
}

/* Of objects that share a serial, the first with an id of its own keeps it, or else the first. Returns
 * whether any lost theirs. */
static bool drop_duplicates(crn_walk *walk) {
    const cairn_context *context = walk->visitor.context;
    bool dropped = false;
    for (size_t i = 1, keeper = 0; i < crn_walk_count(walk); i++) {
        crn_found *kept = crn_walk_at(walk, keeper);
        crn_found *found = crn_walk_at(walk, i);
        const bool shared = found->serial == kept->serial;
        const bool takes_over = shared &&
                                crn_own_serial(crn_class_at(context, found->class_id), found->address) &&
                                !crn_own_serial(crn_class_at(context, kept->class_id), kept->address);
        if (shared)
            (takes_over ? kept : found)->serial = 0;
        keeper = !shared || takes_over ? i : keeper;
        dropped = dropped || shared;
    }
    return dropped;
}

/* Records go in the order of their serials, so that changing a reference moves none of them. */
static bool number_objects(crn_walk *walk, bool anonymous) {
    const cairn_context *context = walk->visitor.context;
    uint32_t *last = &walk->identities->last_serial;
    const size_t count = crn_walk_count(walk);
    const size_t lookahead = 16;
    bool has_ids = false;
    for (uint32_t t = 0; !anonymous && t < walk->roots->closure->schema.type_count; t++)
        has_ids = has_ids || crn_closure_class(walk->roots->closure, t)->options.id;
    for (size_t i = 0; has_ids && i < count; i++) {
        crn_found *found = crn_walk_at(walk, i);
        const uint32_t own = crn_own_serial(crn_class_at(context, found->class_id), found->address);
        if (own)
            give_serial(walk, found, own);
        *last = own > *last ? own : *last;
    }
    for (bool all_distinct = false; !all_distinct;) {
        bool fits = true;
        bool ascending = true;
        for (size_t i = 0; fits && i < count; i++) {
            crn_found *found = crn_walk_at(walk, i);
            if (!found->serial && i + lookahead < count)
                crn_identity_prefetch(walk->identities, found[lookahead].address);
            fits = found->serial || give_serial(walk, found, ++*last);
            ascending = ascending && (i == 0 || found[-1].serial < found->serial);
        }
        /* Numbers run out only after a file has claimed the last ones. Then all objects get new ones. */
        for (size_t i = 0; !fits && i < count; i++)
            give_serial(walk, crn_walk_at(walk, i), *last = (uint32_t)i + 1);
        if (!fits || ascending)
            return true;
        if (!crn_sort(walk->objects.allocator, walk->objects.data, count, sizeof(crn_found),
                      offsetof(crn_found, serial), true))
            return crn_fail_memory(walk->visitor.error);
        all_distinct = !drop_duplicates(walk);
    }
    return true;
}

static bool read_note(crn_encoder *encoder, const crn_note *note, crn_map *names, crn_extras *extras) {
    extras->name = crn_span_of(note->name);
    if (encoder->inherits)
        extras->archetype = (crn_ref){CRN_REF_IMPORT,
                                      crn_writer_import(encoder->writer, crn_span_of(note->archetype->name)),
                                      {NULL, 0}};
    if (note->name && crn_map_get(names, (uintptr_t)note->name) != CRN_ABSENT)
        return crn_fail(encoder->error, CAIRN_ERROR_CONFLICT, "two objects are called \"%s\"", note->name);
    return !note->name || crn_map_put(names, (uintptr_t)note->name, 0) || crn_fail_memory(encoder->error);
}

static bool write_records(crn_encoder *encoder) {
    const crn_walk *walk = encoder->walk;
    const size_t count = crn_walk_count(walk);
    crn_map names = {.allocator = walk->objects.allocator};
    bool written = true;
    for (size_t i = 0; written && i < count; i++) {
        const crn_found *found = crn_walk_at(walk, i);
        if (count > CRN_CACHED_OBJECTS && i + CRN_FAR_AHEAD < count) {
            crn_prefetch_object(walk, found + CRN_FAR_AHEAD);
            crn_prefetch_members(walk, found + CRN_NEAR_AHEAD, true);
            crn_prefetch_elements(walk, found + CRN_JUST_AHEAD);
        }
        const crn_class *type = crn_class_at(encoder->context, found->class_id);
        const crn_note *note =
            walk->identities->notes.size ? crn_note_find(walk->identities, found->address, type) : NULL;
        crn_extras extras = {0};
        encoder->inherits = note && note->archetype && !note->archetype->withdrawn;
        written =
            (!note || read_note(encoder, note, &names, &extras)) &&
            crn_encode_struct(encoder, type, found->address,
                              encoder->inherits ? note->baseline : type->defaults, NULL, false) != CRN_FAILED;
        if (written)
            crn_writer_end_object(encoder->writer,
                                  (crn_object){found->serial, crn_closure_type(encoder->closure, type)},
                                  note ? &extras : NULL);
        else
            crn_fail_on_route(walk, found->address);
    }
    crn_map_free(&names);
    return written;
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

/* The writer's buffers stay in the context between saves. */
typedef struct kept_writer {
    crn_attachment attachment;
    crn_writer writer;
} kept_writer;

static void destroy_writer(crn_attachment *attachment, cairn_context *context) {
    crn_writer_free(&((kept_writer *)attachment)->writer);
    crn_release(&context->host.allocator, attachment);
}

static kept_writer *borrow_writer(cairn_context *context, cairn_error *error) {
    kept_writer *kept = (kept_writer *)context->attachments[CRN_ATTACHED_WRITER];
    context->attachments[CRN_ATTACHED_WRITER] = NULL;
    if (kept) {
        crn_writer_reset(&kept->writer);
    } else if ((kept = crn_allocate(&context->host.allocator, sizeof *kept))) {
        kept->attachment.destroy = destroy_writer;
        crn_writer_init(&kept->writer, &context->host.allocator);
    } else {
        (void)crn_fail_memory(error);
    }
    return kept;
}

crn_blob *crn_capture(cairn_context *context, const crn_roots *roots, const cairn_save_options *options,
                      bool anonymous, crn_span *bytes, cairn_error *error) {
    kept_writer *kept =
        crn_record_defaults(context, roots->closure, error) ? borrow_writer(context, error) : NULL;
    if (!kept)
        return NULL;
    crn_walk walk;
    crn_walk_init(&walk, context, roots, !anonymous, error);
    walk.filter = options && (options->keep_object || options->keep_property) ? options : NULL;
    crn_encoder encoder = {context,       error, roots->closure, &kept->writer.records,
                           &kept->writer, &walk, false,          {.allocator = &context->host.allocator}};
    crn_blob *blob = NULL;
    if (crn_walk_run(&walk) && number_objects(&walk, anonymous) && write_records(&encoder) &&
        write_roots(&encoder, roots))
        blob = crn_writer_finish(&kept->writer, crn_buffer_span(&roots->closure->schema_bytes), bytes, error);
    if (blob && !anonymous)
        blob = crn_write_back_unknown(&walk, options ? options->package : NULL, blob, bytes);
    crn_buffer_free(&encoder.path);
    crn_walk_free(&walk);
    if (context->attachments[CRN_ATTACHED_WRITER])
        destroy_writer(&kept->attachment, context);
    else
        context->attachments[CRN_ATTACHED_WRITER] = &kept->attachment;
    return blob;
}
