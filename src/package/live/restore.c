#include "package/live/restore.h"

#include "base/error.h"
#include "package/evolve/chains.h"
#include "package/evolve/migrate.h"
#include "package/image/spell_names.h"
#include "package/live/checks.h"
#include "package/live/decode_elements.h"
#include "package/live/encode.h"
#include "package/live/managed_roots.h"
#include "package/live/nameless_tables.h"
#include "package/live/remedies.h"
#include "package/live/smart_pointers.h"
#include "package/live/stale.h"
#include "package/live/survey.h"
#include "package/tree/flatten.h"
#include "reflect/memory/allocate.h"

/* Completes the current error with its object, file and line. */
static void place_error(const crn_load *load) {
    const crn_decoder *decoder = &load->decoder;
    if (decoder->object != CRN_NONE && decoder->error->code != CAIRN_ERROR_MEMORY)
        crn_error_in_object(decoder->error, &load->package, decoder->object);
    if (load->request->locate)
        load->request->locate(load->request, decoder->error);
}

static bool collect_error(crn_decoder *decoder) {
    crn_load *load = (crn_load *)decoder;
    if (decoder->error->code == CAIRN_ERROR_MEMORY)
        return false;
    place_error(load);
    if (load->error_count++ == 0)
        load->first_error = *decoder->error;
    else
        crn_warn(&decoder->context->host, decoder->error);
    crn_error_clear(decoder->error);
    return load->error_count < decoder->context->host.limits.errors;
}

static bool prepare(crn_load *load) {
    crn_decoder *decoder = &load->decoder;
    const crn_package *package = &load->package;
    crn_arena *arena = &decoder->passing.arena;
    const cairn_load_options *options = load->request->options;
    if (!crn_allocations_spend(&decoder->lasting, (uint64_t)package->object_count * sizeof(crn_slot)))
        return false;
    decoder->slots = crn_extend(&load->slots, package->object_count * sizeof(crn_slot));
    decoder->imports = CRN_NEW(arena, const crn_datum *, package->import_count);
    decoder->prototypes =
        CRN_NEW(arena, const uint8_t *, CRN_LENGTH(&decoder->plan->structs, crn_struct_plan *));
    decoder->named = CRN_NEW(arena, crn_named, package->names.count);
    if (!decoder->slots || !decoder->named || !decoder->imports || !decoder->prototypes)
        return crn_fail_memory(decoder->error);
    crn_start_slots(load);
    for (size_t i = 0;
         options->report && !load->attempt && i < CRN_LENGTH(&decoder->plan->changes, cairn_change); i++)
        options->report(options->user, &CRN_ITEMS(&decoder->plan->changes, cairn_change)[i]);
    if (decoder->plan->has_trailing && !CRN_FEATURE(decoder->context, crn_measure_trailing)(load))
        return false;
    decoder->object = CRN_NONE;
    return true;
}

/* Refuses a small file of many large objects before any memory goes to them. With unknown data about, some
 * may never be made, so they are counted one by one as they are. */
static bool check_budget(const crn_load *load) {
    const crn_decoder *decoder = &load->decoder;
    if (load->object_bytes <= decoder->lasting.budget || load->has_unknown_roots ||
        decoder->plan->has_unknown)
        return true;
    uint64_t needed = 0;
    for (uint32_t i = 0; i < load->package.object_count; i++)
        needed += decoder->slots[i].type && !decoder->slots[i].address ? decoder->slots[i].type->size : 0;
    return needed <= decoder->lasting.budget || crn_over_budget(&decoder->lasting);
}

static bool check_lengths(crn_decoder *decoder, bool computed) {
    const bool agree = crn_lengths_agree(decoder, computed);
    decoder->object = decoder->lasting.object;
    return agree;
}

/* The end of an attempt that is made only so that the game can generate its tables. */
static bool stop_to_generate(crn_load *load) {
    load->decoder.object = CRN_NONE;
    load->repeats = CRN_FEATURE(load->decoder.context, crn_generate)(&load->generation, load->root_values,
                                                                     load->decoder.error);
    return false;
}

static bool tell_adaptations(crn_load *load) {
    const cairn_context *context = load->decoder.context;
    crn_adaptations *adaptations = &load->decoder.adaptations;
    const crn_buffer *grown = &load->learned.grown_list;
    for (size_t i = 0; i < CRN_LENGTH(grown, const crn_node *); i++) {
        const crn_member *member = CRN_ITEMS(grown, const crn_node *)[i]->member;
        const char *type = member->owner->options.name;
        if (!crn_adapted(adaptations, CAIRN_CHANGE_DEFAULTED, type, crn_span_of(member->options.name),
                         "%s.%s has grown, and its new elements take their defaults", type,
                         member->options.name))
            return crn_fail_memory(load->decoder.error);
    }
    if (CRN_IS_INSTALLED(context, crn_report_cut_lists) &&
        !CRN_FEATURE(context, crn_report_cut_lists)(&load->decoder))
        return false;
    if (CRN_IS_INSTALLED(context, crn_note_table_lengths) &&
        !CRN_FEATURE(context, crn_note_table_lengths)(context, load->package.schema, adaptations))
        return crn_fail_memory(load->decoder.error);
    crn_tell_adaptations(adaptations);
    return true;
}

/* Each step uses only what the steps before it have checked. The game's callbacks are asked as late as
 * possible, since they may look at any part of the new state. */
static bool connect_objects(crn_load *load) {
    crn_decoder *decoder = &load->decoder;
    if (load->learned.has_new ||
        (decoder->watchers.size && !CRN_FEATURE(decoder->context, crn_join_watchers)(decoder)))
        return false;
    if (!crn_apply_fixups(decoder, false, true) || !check_lengths(decoder, false) ||
        !crn_apply_fixups(decoder, true, true) || load->error_count)
        return false;
    crn_store_roots(load);
    if (load->generation.is_pending)
        return stop_to_generate(load);
    if (!crn_check_arms(decoder) || (decoder->arms.size && !check_lengths(decoder, false)) ||
        !check_lengths(decoder, true))
        return false;
    if (!crn_apply_fixups(decoder, true, false) || load->error_count || !crn_check_roots(load))
        return false;
    crn_store_roots(load);
    const bool indexed = crn_index_maps(&decoder->lasting);
    decoder->object = indexed ? CRN_NONE : decoder->lasting.object;
    return indexed;
}

static bool run_load(crn_load *load) {
    crn_decoder *decoder = &load->decoder;
    const bool done = prepare(load) &&
                      (load->request->mount_as ? CRN_FEATURE(decoder->context, crn_bind_mount)(load)
                                               : crn_bind_roots(load)) &&
                      check_budget(load) && crn_read_records(load) && connect_objects(load) &&
                      tell_adaptations(load) && crn_commit(load);
    if (!done && decoder->error->code != CAIRN_OK) {
        place_error(load);
        if (load->error_count)
            crn_warn(&decoder->context->host, decoder->error);
    }
    if (load->error_count)
        *decoder->error = load->first_error;
    return done;
}

static bool transact(cairn_context *context, crn_load *load, const crn_plan *plan, cairn_error *error) {
    const cairn_load_options *options = load->request->options;
    const cairn_allocator *allocator = &context->host.allocator;
    const crn_buffer empty = {.allocator = allocator};
    const bool hand_written = load->request->hand_written;
    crn_decoder *decoder = &load->decoder;
    *decoder = (crn_decoder){.context = context,
                             .error = error,
                             .package = &load->package,
                             .plan = plan,
                             .allocations = &decoder->lasting,
                             .object = CRN_NONE,
                             .late = empty,
                             .undo = empty,
                             .fixups = empty,
                             .element_pointers = crn_borrow_scratch(context, CRN_SCRATCH_ELEMENT_POINTERS),
                             .path = empty,
                             .watchers = empty,
                             .resets = empty,
                             .arms = empty,
                             .poisons = empty,
                             .cell = empty,
                             .blanks = {.allocator = allocator},
                             .disposes = options->dispose || options->free_old,
                             .has_generated = load->generation.started != 0,
                             .adaptations = crn_adaptations_of(&context->host, options),
                             .substitutes = crn_substitutes_empty(allocator),
                             .hand_written = hand_written,
                             .leaves_tables = load->request->anonymous,
                             .rejects_unknown = options->unknown == CAIRN_UNKNOWN_REJECT ||
                                                (options->unknown == CAIRN_UNKNOWN_DEFAULT && hand_written),
                             .collect = hand_written ? collect_error : NULL};
    crn_allocations_init(&decoder->lasting, context, options->allocator, error);
    crn_allocations_init(&decoder->passing, context, NULL, error);
    decoder->lasting.ignores_allocators = load->request->mount_as != NULL;
    decoder->passing.ignores_allocators = true;
    decoder->lasting.learned = &load->learned;
    decoder->passing.learned = &load->learned;
    decoder->passing.object = CRN_NONE;
    load->claimed = decoder->blanks;
    load->defaulted = empty;
    load->slots = crn_borrow_scratch(context, CRN_SCRATCH_OBJECTS);
    const bool done = run_load(load);
    /* Containers in the game's own structs are released before those structs get their old bytes back. */
    if (!done) {
        crn_clear_waiting_pointers(decoder);
        crn_allocations_close(&decoder->lasting, false);
        if (decoder->has_managed_roots)
            CRN_FEATURE(context, crn_destroy_parts)(decoder);
        crn_swap_state(decoder, true);
    }
    crn_allocations_close(&decoder->passing, false);
    if (done)
        crn_allocations_close(&decoder->lasting, true);
    crn_buffer *const buffers[] = {&decoder->late,    &decoder->undo,  &decoder->fixups, &decoder->arms,
                                   &decoder->poisons, &decoder->cell,  &decoder->path,   &decoder->watchers,
                                   &decoder->resets,  &load->defaulted};
    for (size_t i = 0; i < CRN_COUNT(buffers); i++)
        crn_buffer_free(buffers[i]);
    crn_return_scratch(context, CRN_SCRATCH_OBJECTS, &load->slots);
    crn_return_scratch(context, CRN_SCRATCH_ELEMENT_POINTERS, &decoder->element_pointers);
    crn_map_free(&decoder->blanks);
    crn_chains_destroy(decoder->chains);
    crn_map_free(&load->claimed);
    crn_adaptations_free(&decoder->adaptations);
    crn_substitutes_free(&decoder->substitutes);
    return done;
}

static bool prepare_next_attempt(crn_load *load, cairn_error *error) {
    if (error->code != CAIRN_OK || !(load->repeats || load->learned.has_new))
        return false;
    if (++load->attempt == CRN_MOST_ATTEMPTS)
        return crn_fail(error, CAIRN_ERROR_RANGE, "the lengths that the game computes keep changing");
    load->repeats = false;
    load->learned.has_new = false;
    crn_map_clear(&load->learned.grown);
    crn_buffer_clear(&load->learned.grown_list);
    memset(&load->kept, 0, offsetof(crn_load, first_error) - offsetof(crn_load, kept));
    return true;
}

static bool attempt_until_settled(cairn_context *context, crn_load *load, const crn_plan *plan,
                                  cairn_error *error) {
    const cairn_allocator *allocator = &context->host.allocator;
    const crn_restore_request *request = load->request;
    load->learned = (crn_learned_lengths){.by_site = {.allocator = allocator},
                                          .decided = {.allocator = allocator},
                                          .grown = {.allocator = allocator},
                                          .grown_list = {.allocator = allocator}};
    const bool may_generate =
        CRN_IS_INSTALLED(context, crn_generate) && !request->anonymous && !request->mount_as;
    bool may_attempt = !may_generate || CRN_FEATURE(context, crn_begin_generation)(&load->generation, context,
                                                                                   request->roots, error);
    bool done = false;
    while (may_attempt) {
        done = transact(context, load, plan, error);
        may_attempt = !done && prepare_next_attempt(load, error);
    }
    const bool may_lack_content = error->code == CAIRN_ERROR_UNKNOWN || error->code == CAIRN_ERROR_NOT_FOUND;
    if (!done && may_lack_content && !request->hand_written && !request->mount_as)
        crn_add_missing_to_error(context, load, plan, error);
    if (may_generate && !done)
        CRN_FEATURE(context, crn_undo_generation)(&load->generation);
    if (may_generate)
        CRN_FEATURE(context, crn_end_generation)(&load->generation);
    crn_map_free(&load->learned.by_site);
    crn_map_free(&load->learned.decided);
    crn_map_free(&load->learned.grown);
    crn_buffer_free(&load->learned.grown_list);
    return done;
}

static bool open_package(cairn_context *context, crn_load *load, cairn_error *error) {
    const crn_closure *closure = load->request->roots->closure;
    const crn_open_options known = {.known = &closure->schema,
                                    .known_bytes = crn_buffer_span(&closure->schema_bytes),
                                    .known_hash = closure->schema_hash,
                                    .keeps_indices = true};
    return crn_package_open(&load->package, &context->host, load->bytes, &known, error);
}

/* Goes on with `blob`, which holds the load's bytes now, or is NULL after a failure. */
static bool reopen_package(cairn_context *context, crn_load *load, crn_blob *blob, crn_blob **rewritten,
                           cairn_error *error) {
    if (!blob)
        return false;
    crn_package_close(&load->package);
    crn_blob_release(*rewritten);
    *rewritten = blob;
    return open_package(context, load, error);
}

/* Opens the package, rewritten if need be so that no object inherits from another in it and every type has
 * the game's version. */
static crn_plan *open_and_plan(cairn_context *context, crn_load *load, crn_blob **rewritten,
                               cairn_error *error) {
    const crn_closure *closure = load->request->roots->closure;
    if (!open_package(context, load, error) ||
        (load->package.has_local_archetypes &&
         !(crn_spell_package(&load->package, error) &&
           reopen_package(context, load, crn_flatten_archetypes(&load->package, &load->bytes, error),
                          rewritten, error))))
        return NULL;
    crn_plan *plan = crn_plan_acquire(context, load->package.schema, closure, error);
    if (!plan || !plan->has_older_version)
        return plan;
    crn_blob *migrated = crn_spell_package(&load->package, error)
                             ? CRN_FEATURE(context, crn_migrate)(context, &load->package, plan,
                                                                 load->request->options, &load->bytes, error)
                             : NULL;
    crn_plan_release(plan);
    return reopen_package(context, load, migrated, rewritten, error)
               ? crn_plan_acquire(context, load->package.schema, closure, error)
               : NULL;
}

/* What is done about objects of unknown types reads their records as documents, which spell their names. */
static bool spell_if_types_are_unknown(crn_load *load, const crn_plan *plan, cairn_error *error) {
    for (uint32_t t = 0; t < plan->schema->type_count; t++)
        if (!plan->objects[t])
            return crn_spell_package(&load->package, error);
    return true;
}

bool crn_restore(cairn_context *context, const crn_restore_request *request, cairn_error *error) {
    if (!crn_record_defaults(context, request->roots->closure, error))
        return false;
    crn_load load;
    memset(&load, 0, offsetof(crn_load, first_error));
    load.request = request;
    load.bytes = request->bytes;
    crn_blob *rewritten = NULL;
    crn_plan *plan = open_and_plan(context, &load, &rewritten, error);
    if (!plan && request->locate)
        request->locate(request, error);
    if (plan && context->checks)
        context->checks->before_load(context, plan);
    const bool done =
        plan && (request->missing ? crn_survey_missing(context, &load, plan, request->missing, error)
                                  : spell_if_types_are_unknown(&load, plan, error) &&
                                        attempt_until_settled(context, &load, plan, error));
    crn_plan_release(plan);
    crn_package_close(&load.package);
    crn_blob_release(rewritten);
    crn_blob_release(load.kept);
    return done;
}
