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

/* NULL with no error if the object has no archetype. */
static const crn_datum *archetype_of(crn_load *load, uint32_t index) {
    crn_decoder *decoder = &load->decoder;
    const crn_ref ref = load->package.extras ? load->package.extras[index].archetype : (crn_ref){0};
    const crn_datum *datum =
        ref.kind == CRN_REF_IMPORT
            ? crn_decoder_import(decoder, ref.target, decoder->slots[index].type, CRN_MAY_DO_ANYTHING)
            : NULL;
    if (!datum || datum->type == decoder->slots[index].type)
        return datum;
    crn_error_set(decoder->error, CAIRN_ERROR_TYPE, "its archetype %s is a %s, not a %s", datum->name,
                  datum->type->options.name, decoder->slots[index].type->options.name);
    return NULL;
}

static bool read_any_record(crn_load *load, uint32_t index) {
    crn_decoder *decoder = &load->decoder;
    const crn_struct_plan *plan = decoder->plan->objects[load->package.objects[index].type];
    uint8_t *object = decoder->slots[index].address;
    decoder->object = decoder->lasting.object = index;
    decoder->lasting.trailing_room = decoder->trailing_counts ? decoder->trailing_counts[index] : 0;
    const crn_datum *archetype = load->package.extras ? archetype_of(load, index) : NULL;
    if (decoder->error->code != CAIRN_OK && !crn_bad_value(decoder, NULL, NULL))
        return false;
    const size_t saved =
        index < load->claimed_end ? crn_map_get(&load->claimed, (uintptr_t)object) : CRN_ABSENT;
    decoder->in_place = saved != CRN_ABSENT;
    decoder->patches = decoder->in_place && load->request->options->mode == CAIRN_LOAD_PATCH;
    decoder->inherits = decoder->patches || archetype;
    const uint8_t *base = decoder->patches           ? crn_pointer_of(saved)
                          : archetype                ? archetype->snapshot
                          : decoder->plan->identical ? plan->live->defaults
                                                     : crn_prototype(decoder, plan);
    if (!base)
        return false;
    if (saved == CRN_ABSENT)
        crn_start_object(plan->live, object, base);
    else
        crn_copy_described(&plan->live->self, object, base);
    return crn_decode_struct(decoder, plan, object, base, NULL, true, NULL) &&
           (!decoder->reader.failed || crn_malformed(decoder, NULL));
}

/* For a new object with no archetype, in a file that has the game's own defaults. */
CRN_INLINE bool read_plain_record(crn_load *load, uint32_t index) {
    crn_decoder *decoder = &load->decoder;
    const crn_struct_plan *plan = decoder->plan->objects[load->package.objects[index].type];
    uint8_t *object = decoder->slots[index].address;
    decoder->object = decoder->lasting.object = index;
    decoder->in_place = decoder->patches = decoder->inherits = false;
    crn_start_object(plan->live, object, plan->live->defaults);
    return crn_decode_struct(decoder, plan, object, plan->live->defaults, NULL, true, NULL) &&
           (!decoder->reader.failed || crn_malformed(decoder, NULL));
}

static bool pass_record(crn_load *load, uint32_t index) {
    crn_decoder *decoder = &load->decoder;
    if (!load->record_offsets &&
        !(load->record_offsets = CRN_NEW(&decoder->passing.arena, size_t, load->package.object_count)))
        return crn_fail_memory(decoder->error);
    decoder->object = index;
    load->record_offsets[index] = (size_t)(decoder->reader.at - load->package.records.data);
    return crn_decoder_skip(
        decoder, &(crn_shape){.kind = CRN_STRUCT, .detail = load->package.objects[index].type}, NULL);
}

static bool read_records(crn_load *load) {
    crn_decoder *decoder = &load->decoder;
    const uint32_t count = load->package.object_count;
    const uint32_t lookahead = 8;
    const bool is_plain = decoder->plan->identical && !load->package.extras && !decoder->trailing_counts;
    const uint32_t first_plain = is_plain && !decoder->collect ? load->claimed_end : count;
    decoder->reader = crn_reader_of(load->package.records);
    for (uint32_t index = 0; index < count; index++) {
        decoder->reached = index + 1;
        if (index + lookahead < count)
            CRN_PREFETCH(decoder->slots[index + lookahead].address);
        bool is_read;
        if (!decoder->slots[index].address)
            is_read = pass_record(load, index);
        else
            is_read = index < first_plain ? read_any_record(load, index) : read_plain_record(load, index);
        if (!is_read)
            return false;
    }
    if (crn_left(&decoder->reader))
        return crn_malformed(decoder, NULL);
    for (size_t i = 0; i < CRN_LENGTH(&decoder->late, uint32_t); i++) {
        const uint32_t index = CRN_ITEMS(&decoder->late, uint32_t)[i];
        decoder->reader.at = load->package.records.data + load->record_offsets[index];
        if (!read_any_record(load, index))
            return false;
    }
    decoder->patches = false;
    for (uint32_t index = 0; load->record_offsets && index < count; index++) {
        decoder->object = index;
        load->has_unmade_objects |= !decoder->slots[index].address;
        if (!decoder->slots[index].type && decoder->rejects_unknown &&
            !crn_fail(decoder->error, CAIRN_ERROR_UNKNOWN, "its type is not known to this build") &&
            !crn_bad_value(decoder, NULL, NULL))
            return false;
    }
    return true;
}

static uint64_t take_length(crn_reader reader, const crn_shape *shape, uint64_t inherited) {
    const uint64_t head =
        shape->kind == CRN_ARRAY || !crn_is_sequence(shape->kind) ? 0 : crn_take_varint(&reader);
    if (shape->kind == CRN_GRID)
        return head && head <= UINT32_MAX ? (head - 1) * (uint32_t)crn_take_varint(&reader) : 0;
    if (shape->kind == CRN_ARRAY)
        return shape->detail;
    return head == CRN_LIST_PATCH ? inherited : head == CRN_LIST_NULL ? 0 : head - CRN_LIST_FIRST_COUNT;
}

/* An object with trailing storage cannot be made until the length of that is known. */
static bool measure_trailing(crn_load *load) {
    crn_decoder *decoder = &load->decoder;
    if (!(decoder->trailing_counts = CRN_NEW(&decoder->passing.arena, size_t, load->package.object_count)))
        return crn_fail_memory(decoder->error);
    decoder->reader = crn_reader_of(load->package.records);
    for (decoder->object = 0; decoder->object < load->package.object_count; decoder->object++) {
        const uint32_t type = load->package.objects[decoder->object].type;
        const crn_type *file = &load->package.schema->types[type];
        const crn_struct_plan *plan = decoder->plan->objects[type];
        const crn_member *trailing = plan ? plan->live->trailing : NULL;
        const crn_datum *archetype = trailing ? archetype_of(load, decoder->object) : NULL;
        const uint8_t *mask = crn_take_mask(&decoder->reader, file->field_count);
        uint64_t length = archetype ? archetype->trailing_count : 0;
        if (decoder->error->code != CAIRN_OK || !mask)
            return crn_malformed(decoder, NULL);
        for (uint32_t i = 0; i < file->field_count; i++) {
            if (trailing && plan->fields[i].member == trailing && crn_mask_has(mask, i))
                length = take_length(decoder->reader, file->fields[i].shape, length);
            if (crn_mask_has(mask, i) && !crn_decoder_skip(decoder, file->fields[i].shape, NULL))
                return false;
        }
        decoder->trailing_counts[decoder->object] = length < UINT32_MAX ? (size_t)length : UINT32_MAX;
    }
    return true;
}

/* Objects come in runs of one type. */
static void start_slots(crn_load *load) {
    const crn_object *const objects = load->package.objects;
    const uint32_t count = load->package.object_count;
    crn_slot *const slots = load->decoder.slots;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const crn_struct_plan *plan = load->decoder.plan->objects[objects[first].type];
        const crn_class *type = plan ? plan->live : NULL;
        for (; end < count && objects[end].type == objects[first].type; end++)
            slots[end] = (crn_slot){NULL, type};
        load->object_bytes += type ? (uint64_t)(end - first) * type->size : 0;
    }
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
    start_slots(load);
    for (size_t i = 0;
         options->report && !load->attempt && i < CRN_LENGTH(&decoder->plan->changes, cairn_change); i++)
        options->report(options->user, &CRN_ITEMS(&decoder->plan->changes, cairn_change)[i]);
    if (decoder->plan->has_trailing && !measure_trailing(load))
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
                      check_budget(load) && read_records(load) && connect_objects(load) &&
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
    crn_blob *migrated =
        crn_spell_package(&load->package, error)
            ? crn_migrate(context, &load->package, plan, load->request->options, &load->bytes, error)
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
