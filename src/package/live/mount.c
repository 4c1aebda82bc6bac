/* Mounted data: a load that makes every object and gives them to the context. */
#include <cairn/data.h>

#include "base/error.h"
#include "package/live/restore.h"
#include "reflect/memory/make_managed.h"

static crn_datum *find_datum(const crn_load *load, uint32_t index, crn_buffer *name) {
    const cairn_context *context = load->decoder.context;
    crn_buffer_clear(name);
    crn_put_format(name, "%s:", load->request->mount_as);
    crn_put_object_name(name, &load->package, index);
    const size_t found = crn_dictionary_get(&context->datum_by_name, crn_buffer_span(name));
    return found == CRN_ABSENT ? NULL : CRN_ITEMS(&context->data, crn_datum *)[found];
}

bool crn_bind_mount(crn_load *load) {
    crn_decoder *decoder = &load->decoder;
    crn_buffer name = {.allocator = &decoder->context->host.allocator};
    bool bound = true;
    for (uint32_t i = 0; bound && i < load->package.object_count; i++) {
        const crn_datum *datum = find_datum(load, i, &name);
        decoder->object = i;
        if (name.failed)
            bound = crn_fail_memory(decoder->error);
        else if (datum && decoder->trailing_counts && decoder->trailing_counts[i] != datum->trailing_count)
            bound = crn_fail(decoder->error, CAIRN_ERROR_RANGE,
                             "a reload cannot change the length of trailing storage");
        else if (decoder->slots[i].type)
            bound = datum ? crn_load_in_place(load, i, datum->address, datum->type)
                          : crn_decoder_make(decoder, i);
    }
    crn_buffer_free(&name);
    return bound;
}

static bool is_datum_in_package(const crn_datum *datum, const char *package) {
    const size_t size = strlen(package);
    return strncmp(datum->name, package, size) == 0 && datum->name[size] == ':';
}

static uint8_t *take_snapshot(crn_load *load, crn_slot slot, size_t size) {
    crn_decoder *decoder = &load->decoder;
    crn_allocation_log *allocations = &decoder->lasting;
    const crn_node *self = &slot.type->self;
    if (!self->part_count) {
        uint8_t *bytes = crn_arena_array(&decoder->context->arena, 1, size);
        return bytes ? memcpy(bytes, slot.address, size) : NULL;
    }
    uint8_t *copy = crn_new_stand_in(&decoder->context->arena, self, &allocations->cleanups, decoder->error);
    if (!copy)
        return NULL;
    crn_copy_described(self, copy, slot.address);
    return crn_duplicate_struct(allocations, slot.type, copy, slot.address, NULL) &&
                   CRN_FEATURE(allocations->context, crn_insert_staged)(allocations)
               ? copy
               : NULL;
}

/* What the object's datum will be. Nothing of the context's changes yet. */
static bool draft_datum(crn_load *load, uint32_t index, crn_buffer *name, crn_datum *draft) {
    crn_arena *arena = &load->decoder.context->arena;
    const crn_slot slot = load->decoder.slots[index];
    const crn_datum *known = find_datum(load, index, name);
    const size_t trailing_count = load->decoder.trailing_counts ? load->decoder.trailing_counts[index] : 0;
    const size_t size =
        slot.type->size + (trailing_count ? trailing_count * slot.type->trailing->node->element->size : 0);
    *draft = (crn_datum){known ? known->name : crn_arena_text(arena, crn_buffer_span(name)),
                         slot.type,
                         slot.address,
                         trailing_count,
                         take_snapshot(load, slot, size),
                         false};
    return draft->name && draft->snapshot && !name->failed;
}

static void publish(crn_load *load, crn_datum *drafts) {
    cairn_context *context = load->decoder.context;
    crn_datum **data = CRN_ITEMS(&context->data, crn_datum *);
    const size_t known_count = CRN_LENGTH(&context->data, crn_datum *);
    for (size_t i = 0; i < known_count; i++) {
        const bool gone = is_datum_in_package(data[i], load->request->mount_as) &&
                          crn_map_get(&load->claimed, (uintptr_t)data[i]->address) == CRN_ABSENT;
        if (!gone || data[i]->withdrawn)
            continue;
        cairn_error warning;
        crn_error_set(crn_error_clear(&warning), CAIRN_ERROR_NOT_FOUND,
                      "%s is no longer in its file; a save that points at it will not load without it",
                      data[i]->name);
        crn_warn(&context->host, &warning);
        data[i]->withdrawn = true;
    }
    for (crn_datum *draft = drafts; draft != drafts + load->package.object_count; draft++) {
        const size_t known =
            draft->name ? crn_dictionary_get(&context->datum_by_name, crn_span_of(draft->name)) : CRN_ABSENT;
        if (known != CRN_ABSENT) {
            *data[known] = *draft;
        } else if (draft->name) {
            crn_dictionary_put(&context->datum_by_name, crn_span_of(draft->name),
                               CRN_LENGTH(&context->data, crn_datum *));
            crn_map_put(&context->datum_by_address, (uintptr_t)draft->address,
                        CRN_LENGTH(&context->data, crn_datum *));
            crn_put(&context->data, &draft, sizeof draft);
        }
    }
    /* What an earlier mount allocated stays too: its snapshots still point at it. */
    for (size_t i = 0; i < CRN_LENGTH(&load->decoder.lasting.made, crn_made); i++)
        crn_put(&context->data_memory, &CRN_ITEMS(&load->decoder.lasting.made, crn_made)[i],
                sizeof(crn_made));
    crn_discard_staged(&load->decoder.lasting);
    crn_put(&context->data_cleanups, load->decoder.lasting.cleanups.data,
            load->decoder.lasting.cleanups.size);
}

bool crn_commit_mount(crn_load *load) {
    cairn_context *context = load->decoder.context;
    const uint32_t count = load->package.object_count;
    crn_buffer name = {.allocator = &context->host.allocator};
    crn_datum *drafts = CRN_NEW(&context->arena, crn_datum, count);
    context->data.failed = context->data_memory.failed = context->data_cleanups.failed = false;
    bool ready = drafts && crn_reserve(&context->data, count * sizeof(crn_datum *)) &&
                 crn_dictionary_reserve(&context->datum_by_name, count + 1) &&
                 crn_map_reserve(&context->datum_by_address, count + 1);
    for (uint32_t i = 0; ready && i < count; i++)
        ready = !load->decoder.slots[i].address || draft_datum(load, i, &name, &drafts[i]);
    crn_buffer_free(&name);
    ready = ready && crn_reserve(&context->data_cleanups, load->decoder.lasting.cleanups.size) &&
            crn_reserve(&context->data_memory, load->decoder.lasting.made.size);
    if (ready)
        publish(load, drafts);
    return ready || crn_fail_memory(load->decoder.error);
}

static bool datum_has_type(const cairn_context *context, const crn_datum *datum, cairn_type type) {
    const crn_class *wanted = type ? crn_find_class(context, type) : NULL;
    return !type || (wanted && crn_is_a(datum->type, wanted));
}

const void *cairn_data_find(cairn_context *context, const char *name, cairn_type type, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const crn_datum *datum = crn_datum_need(context, crn_span_of(name), error);
    if (!datum || datum_has_type(context, datum, type))
        return datum ? datum->address : NULL;
    crn_error_set(error, CAIRN_ERROR_TYPE, "%s is a %s, which is not the type that was asked for",
                  datum->name, datum->type->options.name);
    return NULL;
}

const void *cairn_data_at(cairn_context *context, const char *package, cairn_type type, size_t index) {
    for (size_t i = 0; i < CRN_LENGTH(&context->data, crn_datum *); i++) {
        const crn_datum *datum = crn_datum_of(context, i);
        if (!datum->withdrawn && (!package || is_datum_in_package(datum, package)) &&
            datum_has_type(context, datum, type) && index-- == 0)
            return datum->address;
    }
    return NULL;
}

const char *cairn_data_name(const cairn_context *context, const void *object) {
    const crn_datum *datum = crn_datum_at(context, object);
    return datum ? datum->name : NULL;
}
