/* Writes a smart pointer, unless a load could not give it its target back, and the leaves of managed values.
 */
#include "base/error.h"
#include "package/live/smart_pointers.h"
#include "reflect/types/managed.h"

static bool refer_to_pointee(crn_encoder *encoder, const crn_node *node, crn_pointee pointee, crn_ref *ref) {
    const bool is_required = node->member->options.required;
    const crn_identity *mark = crn_walk_mark(encoder->walk, pointee.object);
    if (mark && mark->found_as == pointee.type->id) {
        if (crn_is_root_in_place(encoder->walk->roots, pointee.object))
            return crn_fail(
                encoder->error, CAIRN_ERROR_POINTER,
                "it points at a root, which a load cannot make shared; make the root's own pointer "
                "the root");
        *ref = (crn_ref){CRN_REF_LOCAL, mark->serial, {NULL, 0}};
        return pointee.type == node->target || crn_refer(encoder, pointee.target, node->target, 0, true, ref);
    }
    if (mark && mark->found_as == CRN_MARK_LEFT_OUT)
        return !is_required || crn_fail(encoder->error, CAIRN_ERROR_POINTER,
                                        "its target is required, but the filter leaves it out");
    if (!crn_refer(encoder, pointee.target, node->target, 0, node->kind == CRN_REF || is_required, ref))
        return false;
    return ref->kind == CRN_REF_NULL ||
           crn_fail(encoder->error, CAIRN_ERROR_POINTER,
                    "its target is a part of something else, or mounted data, so it must be a plain pointer");
}

crn_outcome crn_encode_smart_pointer(crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                                     const uint8_t *base, const crn_frame *frame) {
    crn_ref ref = {CRN_REF_NULL, 0, {NULL, 0}};
    if (!encoder->walk) {
        crn_encode_ref(encoder, ref, node->target);
        return CRN_SAME;
    }
    const crn_pointee pointee = crn_pointee_of(encoder->context, node, value);
    if (pointee.target && !refer_to_pointee(encoder, node, pointee, &ref))
        return crn_encode_failed(encoder, frame);
    if (pointee.target && ref.kind == CRN_REF_NULL && encoder->review &&
        !crn_review_lost_pointer(encoder->review, encoder->walk, value, frame))
        return crn_encode_failed(encoder, frame);
    crn_encode_ref(encoder, ref, node->target);
    return ref.kind != CRN_REF_NULL || node->pointer->target(base) ? CRN_CHANGED : CRN_SAME;
}

/* Most defaults are short, and two overlapping halves of those take less time to compare than a call does. */
CRN_INLINE bool is_same_text(crn_span a, crn_span b) {
    const size_t half = sizeof(uint32_t);
    if (a.size != b.size || a.size < half || a.size > 2 * half)
        return crn_span_equal(a, b);
    return memcmp(a.data, b.data, half) == 0 &&
           memcmp(a.data + a.size - half, b.data + a.size - half, half) == 0;
}

static uint8_t *put_managed_text(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    const crn_span text = crn_managed_text(leaf->node, from->value + leaf->offset);
    if (is_same_text(text, from->is_default ? leaf->node->default_text
                                            : crn_managed_text(leaf->node, from->base + leaf->offset)))
        return at;
    at = crn_make_room_for_member(from->encoder->out, leaf, text.size);
    return at ? crn_put_string_bytes(at, text.data, text.size) : NULL;
}

/* The class of a smart pointer's target, if that starts with the one that is declared; otherwise NULL. */
static CRN_NOINLINE const crn_class *class_starting_at(const crn_encoder *encoder, const crn_node *node,
                                                       const uint8_t *target) {
    const crn_pointee pointee = crn_pointee_at(encoder->context, node, target);
    return pointee.object == target && crn_is_a(pointee.type, node->target) ? pointee.type : NULL;
}

/* For a smart pointer's target that is a whole object. */
CRN_INLINE uint8_t *put_pointee(uint8_t *at, const crn_encoder *encoder, const crn_node *node,
                                const uint8_t *target) {
    const crn_class *type = node->target;
    if (type->real_type && !(type = class_starting_at(encoder, node, target)))
        return NULL;
    const crn_identity *mark = crn_walk_mark(encoder->walk, target);
    if (!mark || mark->found_as != type->id)
        return NULL;
    if (encoder->classes_in_place >> type->id % 64 & 1 && crn_is_root_in_place(encoder->walk->roots, target))
        return NULL;
    return crn_put_serial(at, mark->serial);
}

static uint8_t *put_smart_pointer(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    const crn_node *node = leaf->node;
    const uint8_t *target = node->pointer->target(from->value + leaf->offset);
    if (target)
        return put_pointee(at, from->encoder, node, target);
    if (from->is_default && node->starts_empty)
        return at;
    return node->pointer->target(from->base + leaf->offset) ? crn_put_small_varint(at, 0) : at;
}

CRN_INLINE uint8_t *put_vector_element(uint8_t *at, const crn_encoder *encoder, const crn_node *node,
                                       const uint8_t *value) {
    const uint8_t *target = node->pointer ? node->pointer->target(value) : crn_load_pointer(value);
    if (!target)
        return crn_put_small_varint(at, 0);
    return node->pointer ? put_pointee(at, encoder, node, target)
                         : crn_put_target(at, encoder, target, node->target);
}

static uint8_t *put_pointer_vector(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    const size_t lookahead = 8;
    const crn_encoder *encoder = from->encoder;
    const cairn_container_access *access = leaf->node->container;
    const crn_node *element = leaf->node->element;
    const size_t count = access->length(from->value + leaf->offset);
    const bool is_base_empty =
        (from->is_default && leaf->node->starts_empty) || !access->length(from->base + leaf->offset);
    if (count > INT32_MAX / CRN_LEAF_ROOM || !is_base_empty)
        return NULL;
    if (!count)
        return at;
    at = crn_make_room_for_member(encoder->out, leaf, count * CRN_VARINT_ROOM);
    if (!at)
        return NULL;
    at += crn_store_varint(at, CRN_LIST_FIRST_COUNT + (uint64_t)count);
    const uint8_t *const last_start = at + count * CRN_VARINT_ROOM;
    const uint8_t *item = access->data(from->value + leaf->offset);
    for (size_t i = 0; at && i < count; i++, item += element->size) {
        if (i + lookahead < count && element->kind == CRN_REF)
            crn_identity_prefetch(encoder->walk->identities,
                                  element->pointer->target(item + lookahead * element->size));
        at = at > last_start ? NULL : put_vector_element(at, encoder, element, item);
    }
    if (at && encoder->review)
        encoder->review->sequence_bytes += (uint64_t)count * element->size;
    return at;
}

void crn_add_managed_writers(crn_encoder *encoder) {
    crn_leaf_writer *writers = encoder->writers;
    const crn_roots *roots = encoder->walk->roots;
    for (size_t i = 0; i < crn_root_count(roots); i++) {
        const crn_identity *mark = crn_root_at(roots, i)->in_place
                                       ? crn_walk_mark(encoder->walk, crn_root_at(roots, i)->address)
                                       : NULL;
        encoder->classes_in_place |= mark ? (uint64_t)1 << mark->found_as % 64 : 0;
    }
    writers[CRN_LEAF_MANAGED_TEXT] = put_managed_text;
    writers[CRN_LEAF_SMART_POINTER] = put_smart_pointer;
    writers[CRN_LEAF_POINTER_VECTOR] = put_pointer_vector;
}
