/* A load refuses a map in which two keys are the same. They may differ in memory and not in the file: in
 * their padding, after a text's terminator, or in a member that is skipped or filtered. */
#include "base/error.h"
#include "base/hash.h"
#include "package/live/encode.h"

/* A load gives each of these a block of its own, so a key that has one is like no other. */
static bool gets_new_address(const crn_node *node, const uint8_t *value) {
    if (node->form == CAIRN_I_FORM_STRING)
        return node->member->options.strings != CAIRN_STRINGS_BORROWED && crn_load_pointer(value);
    for (uint32_t i = 0; node->form == CAIRN_I_FORM_STRUCT && i < node->target->member_count; i++) {
        const crn_member *member = &node->target->members[i];
        if (!member->is_arm && gets_new_address(member->node, value + member->offset))
            return true;
    }
    return false;
}

static bool is_key_as_it_lies(const crn_node *node) {
    return (node->kind > CRN_BOOL && node->kind <= CRN_F64 && node->form != CAIRN_I_FORM_CODEC) ||
           crn_is_reference(node->kind);
}

static bool add_encoding_to_print(crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                                  crn_frame *frame, uint64_t *print) {
    const size_t start = encoder->out->size;
    if (crn_encode_value(encoder, node, value, node->blank, frame) == CRN_FAILED)
        return false;
    if (!encoder->out->failed)
        *print = crn_hash_seeded((crn_span){encoder->out->data + start, encoder->out->size - start}, *print);
    crn_take_back(encoder, start);
    return true;
}

/* Mixes one member of a key into a print of what the file has for it. */
static bool add_to_key_print(crn_encoder *encoder, const crn_node *map, crn_frame *entry, uint64_t *print) {
    const crn_node *node = entry->member->node;
    const uint8_t *value = (const uint8_t *)entry->scope.owner + entry->member->offset;
    if (map->form == CAIRN_I_FORM_STB_STRING_MAP) {
        const char *text = (const char *)crn_load_pointer(value);
        *print = crn_hash(crn_span_of(text ? text : ""));
        return text || crn_fail(encoder->error, CAIRN_ERROR_RANGE, "a map's key cannot be NULL") ||
               crn_fail_in_frame(encoder->context, entry, encoder->error);
    }
    if (is_key_as_it_lies(node) && node->size == map->count && node->size <= sizeof *print) {
        *print = crn_load_native(value, node->size);
    } else if (gets_new_address(node, value)) {
        *print = crn_hash_seeded((crn_span){(const uint8_t *)&value, sizeof value}, *print);
    } else {
        return add_encoding_to_print(encoder, node, value, entry, print);
    }
    return true;
}

static bool print_container_key(crn_encoder *encoder, const crn_view *view, crn_frame *element,
                                uint64_t *print) {
    const crn_node *node = view->node->element;
    const uint8_t *value = crn_view_at(view, element->index);
    *print = 0;
    if (!crn_is_keyed_list(view->node))
        return add_encoding_to_print(encoder, node, value, element, print);
    crn_frame entry = crn_struct_frame(element, value, node->blank);
    entry.member = node->target->members;
    return add_encoding_to_print(encoder, entry.member->node, value + entry.member->offset, &entry, print);
}

static bool print_map_key(crn_encoder *encoder, const crn_view *view, crn_frame *element, uint64_t *print) {
    const crn_class *type = view->node->element->target;
    const uint8_t *value = crn_view_at(view, element->index);
    const bool *left_out = crn_left_out_of(&encoder->walk->visitor, type, value);
    crn_frame entry = crn_struct_frame(element, value, view->node->element->blank);
    const bool is_vacant = crn_is_vacant(type, value);
    bool has_key = false;
    *print = 0;
    for (uint32_t i = 0; i < type->member_count; i++) {
        entry.member = &type->members[i];
        if (!crn_is_in_key(view->node, entry.member) || (left_out && left_out[i]) ||
            !crn_member_exists(entry.member, &entry.scope, is_vacant))
            continue;
        has_key = true;
        if (!add_to_key_print(encoder, view->node, &entry, print))
            return false;
    }
    return has_key || view->node->form != CAIRN_I_FORM_STB_STRING_MAP ||
           crn_fail(encoder->error, CAIRN_ERROR_RANGE, "its key is not saved") ||
           crn_fail_in_frame(encoder->context, element, encoder->error);
}

/* As make_stb.c will. Only a map that could come near the limit is worth the second pass. */
static bool count_collisions(crn_encoder *encoder, const crn_view *view, crn_map *seen) {
    const crn_node *node = view->node;
    const uint64_t count = view->count;
    if (count <= CRN_KEYS_THAT_COST_NOTHING || count * count < encoder->context->host.limits.memory_bytes / 4)
        return true;
    crn_map_clear(seen);
    for (size_t i = 0; i < view->count; i++) {
        const size_t hash = crn_stb_hash_of(node, crn_view_at(view, i));
        const size_t found = crn_map_get(seen, hash);
        const size_t earlier = found == CRN_ABSENT ? 0 : found;
        encoder->review->collisions += earlier;
        if (!crn_map_put(seen, hash, earlier + 1))
            return crn_fail_memory(encoder->error);
    }
    return true;
}

/* A container has compared its keys itself, and a number, a text or a pointer is saved whole. */
static bool may_repeat_a_key(const crn_node *node) {
    if (!node->container)
        return !node->is_fallback;
    const crn_node *key = crn_is_keyed_list(node) ? node->element->target->members->node : node->element;
    return node->container->has_unique_keys && (key->kind == CRN_STRUCT || key->element);
}

bool crn_check_map_keys(crn_encoder *encoder, const crn_view *view, crn_frame *up) {
    /* Keys that are gone are all null in this attempt. */
    if (view->count == 0 || !may_repeat_a_key(view->node) || encoder->review->has_new_omissions)
        return true;
    crn_map seen = {.allocator = encoder->out->allocator};
    bool done = crn_map_reserve(&seen, view->count) || crn_fail_memory(encoder->error);
    for (crn_frame frame = crn_sequence_frame(up, view->node, 0); done && frame.index < view->count;
         frame.index++) {
        uint64_t print;
        done = (view->node->container ? print_container_key : print_map_key)(encoder, view, &frame, &print);
        const size_t earlier = done ? crn_map_get(&seen, print) : CRN_ABSENT;
        if (earlier != CRN_ABSENT) {
            crn_error_set(encoder->error, CAIRN_ERROR_RANGE,
                          "what is saved of its key is the same as for entry %zu", earlier);
            done = crn_fail_in_frame(encoder->context, &frame, encoder->error);
        }
        done = done && crn_map_put(&seen, print, frame.index);
    }
    done = done && (view->node->container || count_collisions(encoder, view, &seen));
    crn_map_free(&seen);
    return done;
}
