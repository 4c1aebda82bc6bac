/* The passes of a load over every object of its package. */
#include "base/error.h"
#include "package/live/remedies.h"
#include "package/live/restore.h"
#include "reflect/memory/allocate.h"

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

bool crn_read_records(crn_load *load) {
    crn_decoder *decoder = &load->decoder;
    const uint32_t count = load->package.object_count;
    const uint32_t lookahead = 8;
    const bool is_plain = decoder->plan->identical && !load->package.extras && !decoder->trailing_counts;
    const uint32_t first_plain = is_plain && !decoder->collect ? load->claimed_end : count;
    decoder->reader = crn_reader_of(load->package.records);
    while (decoder->reached < count) {
        const uint32_t index = decoder->reached;
        if (index + lookahead < count)
            CRN_PREFETCH(decoder->slots[index + lookahead].address);
        bool is_read;
        if (CRN_TAKES_SHORTCUTS && decoder->slots[index].address && index >= first_plain) {
            is_read = crn_decode_plain_records(decoder);
        } else {
            decoder->reached++;
            is_read = decoder->slots[index].address ? read_any_record(load, index) : pass_record(load, index);
        }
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

bool crn_measure_trailing(crn_load *load) {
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
void crn_start_slots(crn_load *load) {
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
