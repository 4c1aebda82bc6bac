/* The end of a load: the last checks, then the steps that cannot fail. */
#include "base/error.h"
#include "package/evolve/kept.h"
#include "package/live/managed_roots.h"
#include "package/live/restore.h"
#include "reflect/memory/release.h"

static bool validate_object(const crn_load *load, crn_slot slot) {
    cairn_error *error = load->decoder.error;
    const crn_class *type = slot.type;
    /* A file must not be able to make the game take a small object for a larger one. */
    const cairn_type real = type->real_type ? crn_call_real_type(type, slot.address) : type->function;
    if (real != type->function && crn_map_get(&load->claimed, (uintptr_t)slot.address) == CRN_ABSENT)
        return crn_fail(error, CAIRN_ERROR_TYPE, "it is saved as a %s, but its own members say otherwise",
                        type->options.name);
    return !type->options.validate || crn_call_validate(type, slot.address, error) ||
           crn_fail(error, CAIRN_ERROR_REFUSED, "its type's validator refused it");
}

static bool validate_load(crn_load *load) {
    crn_decoder *decoder = &load->decoder;
    const cairn_load_options *options = load->request->options;
    for (decoder->object = 0; decoder->plan->has_validators && decoder->object < load->package.object_count;
         decoder->object++)
        if (decoder->slots[decoder->object].address &&
            !validate_object(load, decoder->slots[decoder->object]) &&
            (!decoder->collect || !decoder->collect(decoder)))
            return false;
    decoder->object = CRN_NONE;
    return !load->error_count &&
           (!options->validate || options->validate(options->user, decoder->error) ||
            crn_fail(decoder->error, CAIRN_ERROR_REFUSED, "the game refused the loaded state"));
}

/* The roots, and the bound objects as roots in place. */
static bool list_places(const crn_load *load, crn_roots *places) {
    const cairn_load_options *options = load->request->options;
    crn_put(&places->list, load->request->roots->list.data, load->request->roots->list.size);
    for (size_t i = 0; i < options->binding_count; i++) {
        const crn_live_root bound = {"binding",
                                     crn_find_class(load->decoder.context, options->bindings[i].type),
                                     options->bindings[i].address,
                                     true,
                                     false,
                                     NULL};
        crn_put(&places->list, &bound, sizeof bound);
    }
    return !places->list.failed || crn_fail_memory(load->decoder.error);
}

/* Leaves out classes, which have destructors. A patch does not touch a root in place that the file lacks, so
 * nothing in that is old. */
static void keep_what_is_freed(const crn_load *load, crn_roots *places) {
    crn_live_root *roots = CRN_ITEMS(&places->list, crn_live_root);
    size_t kept = 0;
    for (size_t i = 0; i < crn_root_count(places); i++) {
        const bool is_touched = load->request->options->mode != CAIRN_LOAD_PATCH || !roots[i].in_place ||
                                crn_map_get(&load->claimed, (uintptr_t)roots[i].address) != CRN_ABSENT;
        if (is_touched && !roots[i].type->self.lifetime)
            roots[kept++] = roots[i];
    }
    places->list.size = kept * sizeof *roots;
}

/* A patch keeps old objects that the file says nothing about, so those that the new state reaches are spared.
 */
static bool free_old_state(const crn_load *load) {
    const crn_decoder *decoder = &load->decoder;
    cairn_context *context = decoder->context;
    const cairn_load_options *options = load->request->options;
    crn_owned owned;
    crn_owned_open(&owned, context);
    crn_roots places = {.list = {.allocator = &context->host.allocator},
                        .closure = load->request->roots->closure};
    crn_walk kept;
    crn_walk old;
    crn_walk_init(&kept, context, &places, false, decoder->error);
    crn_walk_init(&old, context, &places, false, decoder->error);
    kept.exact = places.closure->points_inside;
    old.stop_at = options->mode == CAIRN_LOAD_PATCH ? &kept : NULL;
    bool listed = list_places(load, &places) && (!old.stop_at || crn_walk_run(&kept));
    keep_what_is_freed(load, &places);
    crn_swap_state(decoder, true);
    listed = listed && crn_walk_run(&old) && crn_list_owned(&old, &owned);
    if (listed && options->dispose)
        options->dispose(options->user);
    if (listed)
        crn_release_listed(&old, &owned, decoder->lasting.allocator);
    crn_swap_state(decoder, false);
    crn_walk_free(&old);
    crn_walk_free(&kept);
    crn_owned_close(&owned, context);
    crn_buffer_free(&places.list);
    return listed;
}

static bool plan_old_parts(crn_decoder *decoder) {
    crn_swap_state(decoder, true);
    const bool planned = CRN_FEATURE(decoder->context, crn_plan_old_parts)(decoder);
    crn_swap_state(decoder, false);
    return planned;
}

static void destroy_old_parts(crn_load *load) {
    crn_decoder *decoder = &load->decoder;
    crn_swap_state(decoder, true);
    /* The game may have changed the old state. The load can no longer fail, and part of a plan is sound. */
    if (load->request->options->dispose) {
        crn_buffer_clear(&decoder->resets);
        (void)CRN_FEATURE(decoder->context, crn_plan_old_parts)(decoder);
        crn_error_clear(decoder->error);
    }
    crn_run_cleanups(&decoder->resets);
    CRN_FEATURE(decoder->context, crn_destroy_parts)(decoder);
    crn_swap_state(decoder, false);
}

static void notify(const crn_load *load, const crn_slot *slots, size_t count) {
    const cairn_load_options *options = load->request->options;
    for (size_t i = 0; i < count; i++)
        if (slots[i].address && slots[i].type->options.post_load)
            slots[i].type->options.post_load(
                slots[i].address, options->post_load_user ? options->post_load_user : options->user);
}

/* Unknown rows, like unknown roots, come back even if the game builds its roots anew. */
static bool reserve_what_is_remembered(crn_load *load) {
    return crn_reserve_identities(load) &&
           (!load->kept || !load->decoder.has_unknown_rows ||
            crn_reserve_kept_roots(load->decoder.context, crn_root_count(load->request->roots)));
}

static bool may_have_table_state(crn_slot slot) {
    return slot.address && slot.type->self.traits & CRN_HOLDS_EXISTING;
}

static bool reserve_clone_notes(const crn_load *load) {
    size_t count = 0;
    for (uint32_t i = 0; i < load->package.object_count; i++)
        count += may_have_table_state(load->decoder.slots[i]);
    return !count || crn_notes_reserve(&load->decoder.context->identities, count);
}

/* So that cairn_free leaves the tables to the original. */
static void note_clones(const crn_load *load) {
    crn_identities *identities = &load->decoder.context->identities;
    for (uint32_t i = 0; i < load->package.object_count; i++) {
        const crn_slot slot = load->decoder.slots[i];
        crn_note *note =
            may_have_table_state(slot) ? crn_note_put(identities, slot.address, slot.type) : NULL;
        if (note)
            note->is_clone = identities->has_clones = true;
    }
}

bool crn_commit(crn_load *load) {
    const crn_decoder *decoder = &load->decoder;
    const crn_restore_request *request = load->request;
    const cairn_load_options *options = request->options;
    const bool remembers = !request->anonymous && !request->mount_as;
    const crn_slot *defaulted = CRN_ITEMS(&load->defaulted, crn_slot);
    if (!validate_load(load) || (decoder->has_managed_roots && !plan_old_parts(&load->decoder)))
        return false;
    if (remembers && !(reserve_what_is_remembered(load) && crn_mark_old_state(load)))
        return crn_fail_memory(decoder->error);
    if (request->anonymous && !reserve_clone_notes(load))
        return crn_fail_memory(decoder->error);
    if ((request->mount_as && !CRN_FEATURE(decoder->context, crn_commit_mount)(load)) ||
        (options->free_old && !free_old_state(load)))
        return false;
    if (options->dispose && !options->free_old) {
        crn_swap_state(decoder, true);
        options->dispose(options->user);
        crn_swap_state(decoder, false);
    }
    if (decoder->has_managed_roots)
        destroy_old_parts(load);
    for (size_t i = 0; i < CRN_LENGTH(&load->defaulted, crn_slot); i++)
        cairn_forget(decoder->context, defaulted[i].address);
    for (uint32_t i = 0; !remembers && i < load->package.object_count; i++)
        cairn_forget(decoder->context, decoder->slots[i].address);
    if (request->anonymous)
        note_clones(load);
    if (remembers) {
        crn_remember_objects(load);
        crn_commit_kept_roots(
            decoder->context,
            &(crn_loaded_roots){options->package, request->roots, load->root_values,
                                load->has_unknown_roots || decoder->has_unknown_rows ? load->kept : NULL});
    }
    notify(load, decoder->slots, decoder->plan->has_post_load ? load->package.object_count : 0);
    notify(load, defaulted, CRN_LENGTH(&load->defaulted, crn_slot));
    return true;
}
