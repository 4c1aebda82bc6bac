#include "package/live/encode_anchors.h"
#include "base/error.h"
#include "base/sort.h"
#include "reflect/types/dependence.h"

static bool is_written(const crn_encoder *encoder, size_t start, uint32_t index) {
    return crn_mask_has(encoder->out->data + start, index);
}

static void reverse_bytes(uint8_t *first, uint8_t *end) {
    while (first + 1 < end) {
        const uint8_t byte = *first;
        *first++ = *--end;
        *end = byte;
    }
}

/* Where the value of a member belongs in a struct that is the last thing written. */
static size_t place_of_member(const crn_encoder *encoder, const crn_class *type, size_t start,
                              uint32_t index) {
    const crn_schema *schema = &encoder->closure->schema;
    const crn_field *fields = schema->types[crn_closure_type(encoder->closure, type)].fields;
    const crn_buffer *out = encoder->out;
    const size_t first = start + crn_mask_size(type->member_count);
    crn_skipper skipper = {.schema = schema, .depth_left = UINT32_MAX, .take_named = crn_pass_written_name};
    crn_reader reader = crn_reader_of((crn_span){out->data + first, out->size - first});
    for (uint32_t i = 0; i < index; i++)
        if (is_written(encoder, start, i))
            crn_skip_value(&skipper, &reader, fields[i].shape);
    return out->size - crn_left(&reader);
}

static bool insert_member(crn_encoder *encoder, const crn_class *type, size_t start, uint32_t index,
                          crn_frame *frame) {
    crn_buffer *out = encoder->out;
    const crn_member *member = frame->member = &type->members[index];
    const size_t place = place_of_member(encoder, type, start, index);
    const size_t end = out->size;
    if (crn_encode_value(encoder, member->node, (const uint8_t *)frame->scope.owner + member->offset,
                         (const uint8_t *)frame->base.owner + member->offset, frame) == CRN_FAILED)
        return false;
    if (out->failed)
        return crn_fail_memory(encoder->error);
    encoder->has_moved_names |= !member->node->number.size && crn_name_draft_count(&encoder->writer->names);
    reverse_bytes(out->data + place, out->data + end);
    reverse_bytes(out->data + end, out->data + out->size);
    reverse_bytes(out->data + place, out->data + out->size);
    out->data[start + index / 8] |= (uint8_t)(1U << index % 8);
    return true;
}

static bool may_be_written(const crn_encoder *encoder, const crn_member *member, const crn_frame *frame) {
    const crn_class *type = member->owner;
    const bool *left_out = encoder->walk->visitor.left_out ? encoder->walk->visitor.left_out[type->id] : NULL;
    return !(left_out && left_out[member - type->members]) &&
           crn_member_exists(member, &frame->scope, crn_is_vacant(type, frame->scope.owner));
}

static bool is_needed_by_written(const crn_encoder *encoder, const crn_class *type, size_t start,
                                 const crn_member *member) {
    for (uint32_t i = 0; i < type->member_count; i++) {
        if (!is_written(encoder, start, i))
            continue;
        const crn_member *written = &type->members[i];
        if (crn_depends_on(written, member) || (member->options.tag && crn_depends_on(member, written)))
            return true;
    }
    return false;
}

bool crn_anchor_struct(crn_encoder *encoder, const crn_class *type, size_t start, crn_frame *frame) {
    if (encoder->out->failed)
        return crn_fail_memory(encoder->error);
    for (uint32_t next = 0; next < type->member_count;) {
        const uint32_t index = next++;
        const crn_member *member = &type->members[index];
        const bool is_candidate = member->node->number.size || member->options.tag;
        if (!is_candidate || is_written(encoder, start, index) ||
            !is_needed_by_written(encoder, type, start, member) || !may_be_written(encoder, member, frame))
            continue;
        if (!insert_member(encoder, type, start, index, frame))
            return false;
        next = 0; /* a tag may have other arms */
    }
    return true;
}

/* Whether the place at `offset` in a value lies in an arm, or in an array of which only a part is in use. */
static bool can_vanish(const crn_node *node, size_t offset) {
    if (node->form == CAIRN_I_FORM_COUNTED || offset >= node->size)
        return true;
    if (crn_is_inline(node))
        return can_vanish(node->element, offset % node->element->size);
    for (uint32_t i = 0; node->form == CAIRN_I_FORM_STRUCT && i < node->target->member_count; i++) {
        const crn_member *member = &node->target->members[i];
        const size_t inside = offset - member->offset;
        if (inside < member->node->size && (member->is_arm || can_vanish(member->node, inside)))
            return true;
    }
    return false;
}

bool crn_may_pin(const crn_encoder *encoder, const crn_region *region) {
    if (encoder->pins_are_fixed || (!encoder->walk->identities->notes.size && !encoder->has_instanced))
        return false;
    const crn_note *note = crn_note_find(encoder->walk->identities, region->owner, NULL);
    return (note && note->archetype) || encoder->has_instanced;
}

bool crn_pin_target(crn_encoder *encoder, const crn_region *region, const uint8_t *target) {
    if (!crn_may_pin(encoder, region))
        return true;
    if (!region->path && !can_vanish(region->node, (size_t)(target - region->owner)))
        return true;
    const uint64_t address = (uintptr_t)target;
    crn_put(&encoder->pins, &address, sizeof address);
    return !encoder->pins.failed || crn_fail_memory(encoder->error);
}

bool crn_fix_pins(crn_encoder *encoder) {
    encoder->pins_are_fixed = true;
    return crn_sort(encoder->pins.allocator, encoder->pins.data, CRN_LENGTH(&encoder->pins, uint64_t),
                    sizeof(uint64_t), 0, false) ||
           crn_fail_memory(encoder->error);
}

bool crn_is_pinned(const crn_encoder *encoder, const uint8_t *start, size_t size) {
    const uint64_t *pins = CRN_ITEMS(&encoder->pins, uint64_t);
    const size_t count = encoder->pins_are_fixed ? CRN_LENGTH(&encoder->pins, uint64_t) : 0;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (pins[middle] < (uintptr_t)start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && pins[low] - (uintptr_t)start < size;
}

bool crn_view_is_pinned(const crn_encoder *encoder, const crn_view *view) {
    const size_t run = crn_view_run(view);
    for (size_t i = 0; encoder->pins_are_fixed && i < view->count; i += run)
        if (crn_is_pinned(encoder, crn_view_at(view, i), run * view->stride))
            return true;
    return false;
}
