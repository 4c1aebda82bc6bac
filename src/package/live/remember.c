/* What a load tells the context: the serials, names and archetypes of the new objects, and that the old ones
 * are gone. */
#include "package/evolve/kept.h"
#include "package/live/census.h"
#include "package/live/remedies.h"
#include "package/live/restore.h"

/* Sets `load->kept` if there is unknown data to keep. */
static bool keep_unknown_data(crn_load *load) {
    const crn_decoder *decoder = &load->decoder;
    const crn_package *package = &load->package;
    const size_t root_count = crn_root_count(load->request->roots);
    const bool has_unknown = decoder->plan->has_unknown || decoder->has_unknown_rows ||
                             load->has_unknown_roots || load->has_unmade_objects;
    const bool keeps = decoder->substitutes.has_placeholders || (has_unknown && !decoder->rejects_unknown);
    if (!keeps || load->request->options->unknown == CAIRN_UNKNOWN_DROP)
        return true;
    load->kept = crn_kept_create(&decoder->context->host.allocator, package, load->bytes,
                                 crn_buffer_span(&decoder->substitutes.bytes), decoder->lost_reference);
    if (!load->kept)
        return false;
    const crn_kept kept = crn_kept_of(load->kept);
    for (uint32_t i = 0; i < package->object_count; i++)
        kept.was_made[i] = decoder->slots[i].address != NULL;
    memset(kept.is_unknown, 1, package->root_count);
    for (size_t i = 0; i < root_count; i++)
        if (load->root_in_file[i] != CRN_NONE)
            kept.is_unknown[load->root_in_file[i]] = 0;
    return !load->has_unknown_roots || crn_reserve_kept_roots(decoder->context, root_count);
}

bool crn_reserve_identities(crn_load *load) {
    const crn_package *package = &load->package;
    cairn_context *context = load->decoder.context;
    size_t notes = 0;
    for (uint32_t i = 0; package->extras && i < package->object_count; i++) {
        const crn_extras *extras = &package->extras[i];
        notes += extras->name.data || extras->archetype.kind != CRN_REF_NULL;
        if (extras->name.data && !crn_intern_given_name(context, extras->name))
            return false;
    }
    return keep_unknown_data(load) && crn_identities_reserve(&context->identities, package->object_count) &&
           crn_notes_reserve(&context->identities, load->kept ? package->object_count : notes) &&
           crn_census_reserve(context, load->request->options->package, load->request->roots,
                              package->object_count);
}

static bool replaces_old_state(const crn_load *load) {
    const cairn_load_options *options = load->request->options;
    return options->mode == CAIRN_LOAD_REPLACE &&
           (options->dispose || options->free_old || load->decoder.has_managed_roots ||
            load->request->forgets_old_state);
}

static uint8_t *old_value_of(const crn_decoder *decoder, const crn_live_root *root) {
    for (size_t i = 0; !root->in_place && i < CRN_LENGTH(&decoder->undo, crn_undo); i++) {
        const crn_undo *undo = &CRN_ITEMS(&decoder->undo, crn_undo)[i];
        if (!undo->type && undo->address == root->address)
            return crn_load_pointer(undo->saved);
    }
    return root->address;
}

bool crn_mark_old_state(crn_load *load) {
    crn_decoder *decoder = &load->decoder;
    const crn_restore_request *request = load->request;
    if (!replaces_old_state(load))
        return true;
    uint8_t **old_values = CRN_NEW(&decoder->passing.arena, uint8_t *, crn_root_count(request->roots));
    if (!old_values)
        return false;
    for (size_t i = 0; i < crn_root_count(request->roots); i++)
        old_values[i] = old_value_of(decoder, crn_root_at(request->roots, i));
    crn_census *census = crn_census_find(decoder->context, request->options->package, request->roots);
    crn_census_mark_replaced(decoder->context, census, request->roots, old_values);
    return true;
}

/* It has been looked up before, so nothing here can fail. */
static void remember_archetype(crn_decoder *decoder, crn_note *note, uint32_t import) {
    note->archetype = crn_decoder_import(decoder, import, note->type, CRN_MAY_DO_ANYTHING);
    note->lacks_archetype = note->origin && !decoder->imports[import];
    if (note->archetype)
        note->baseline = note->archetype->snapshot;
}

static void remember_extras(crn_load *load, uint32_t index) {
    crn_decoder *decoder = &load->decoder;
    cairn_context *context = decoder->context;
    const crn_slot slot = decoder->slots[index];
    const crn_extras extras = load->package.extras ? load->package.extras[index] : (crn_extras){0};
    if (!load->kept && !extras.name.data && extras.archetype.kind == CRN_REF_NULL)
        return;
    crn_note *note = crn_note_put(&context->identities, slot.address, slot.type);
    if (!note)
        return;
    if (load->kept)
        crn_note_set_origin(&context->identities, note, load->kept, index);
    if (extras.name.data)
        crn_note_set_name(&context->identities, note, crn_intern(context, extras.name), context->operation);
    if (extras.archetype.kind == CRN_REF_IMPORT)
        remember_archetype(decoder, note, extras.archetype.target);
}

static void remember_serials(const crn_load *load, crn_identities *identities) {
    const size_t lookahead = 16;
    const size_t count = load->package.object_count;
    const crn_slot *const slots = load->decoder.slots;
    const crn_object *const objects = load->package.objects;
    /* A copy, which the compiler knows that no store to a slot can change. */
    const crn_identities table = {
        .slots = identities->slots, .capacity = identities->capacity, .shift = identities->shift};
    size_t added = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + lookahead < count)
            crn_identity_prefetch(&table, slots[i + lookahead].address);
        if (!slots[i].address)
            continue;
        crn_identity *identity = crn_identity_slot(&table, slots[i].address);
        added += !identity->address;
        identity->address = (uintptr_t)slots[i].address;
        identity->serial = objects[i].serial;
    }
    identities->count += added;
}

/* All the room is reserved, unless the game's `dispose` has emptied the context since. */
void crn_remember_objects(crn_load *load) {
    const crn_decoder *decoder = &load->decoder;
    const crn_restore_request *request = load->request;
    const crn_package *package = &load->package;
    crn_identities *identities = &decoder->context->identities;
    crn_census *census = crn_census_reserve(decoder->context, request->options->package, request->roots,
                                            package->object_count);
    if (replaces_old_state(load))
        crn_census_forget_replaced(decoder->context, census);
    crn_resident *residents =
        census ? crn_census_restart(census, request->roots, package->object_count) : NULL;
    for (size_t i = 0; residents && i < package->object_count; i++)
        residents[i] = (crn_resident){decoder->slots[i].address, package->objects[i].serial};
    const bool has_room = crn_identities_reserve(identities, package->object_count);
    if (has_room)
        remember_serials(load, identities);
    const bool has_notes = identities->notes.size || load->kept || package->extras;
    for (uint32_t i = 0; has_room && has_notes && i < package->object_count; i++) {
        if (!decoder->slots[i].address)
            continue;
        crn_note_remove(identities, decoder->slots[i].address);
        remember_extras(load, i);
    }
    if (package->highest_serial > identities->last_serial)
        identities->last_serial = package->highest_serial;
}
