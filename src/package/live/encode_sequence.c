/* Arrays and lists, and the choice of encoder for any sequence. */
#include "package/live/encode_anchors.h"
#include "package/live/encode_named.h"
#include "reflect/walk/prefetch.h"

/* The elements that differ from those of `base`, which has as many. */
static crn_outcome encode_entries(crn_encoder *encoder, const crn_view *view, const crn_view *base,
                                  crn_frame *up) {
    crn_buffer *out = encoder->out;
    const size_t position = out->size;
    size_t count = 0;
    size_t next = 0;
    crn_put_byte(out, 0);
    for (crn_frame frame = crn_sequence_frame(up, view->node, view->width); frame.index < view->count;
         frame.index++) {
        const size_t start = out->size;
        crn_put_varint(out, frame.index - next);
        const crn_outcome outcome =
            crn_encode_value(encoder, view->node->element, crn_view_at(view, frame.index),
                             crn_view_at(base, frame.index), &frame);
        if (outcome == CRN_FAILED)
            return CRN_FAILED;
        if (outcome == CRN_SAME) {
            crn_take_back(encoder, start);
            continue;
        }
        next = frame.index + 1;
        count++;
    }
    crn_patch_varint(out, position, count);
    return count ? CRN_CHANGED : CRN_SAME;
}

static crn_outcome encode_list(crn_encoder *encoder, const crn_view *view, const crn_view *base,
                               crn_frame *up) {
    const crn_node *node = view->node;
    const crn_node *element = node->element;
    /* A map is always written whole, because its default entry is loaded into the new map. */
    const bool comparable = !crn_is_stb_map(node) && base->is_null == view->is_null &&
                            base->count == view->count && !crn_view_is_pinned(encoder, view);
    if (comparable && view->count && encoder->walk) {
        const size_t start = encoder->out->size;
        crn_put_varint(encoder->out, CRN_LIST_PATCH);
        const crn_outcome outcome = encode_entries(encoder, view, base, up);
        /* A position in a map or a set would mean another element once its archetype has changed. */
        if (outcome != CRN_CHANGED || !node->container || !node->container->stage)
            return outcome;
        crn_take_back(encoder, start);
    }
    crn_put_varint(encoder->out,
                   view->is_null ? CRN_LIST_NULL : CRN_LIST_FIRST_COUNT + (uint64_t)view->count);
    const size_t lookahead = 8;
    const bool looks_up = element->form == CAIRN_I_FORM_REF && encoder->walk && view->first;
    const bool holds_structs = element->form == CAIRN_I_FORM_STRUCT && encoder->walk && view->first;
    const uint8_t *blank = crn_blank_of(encoder, element);
    for (crn_frame frame = crn_sequence_frame(up, node, 0); frame.index < view->count; frame.index++) {
        if (looks_up && frame.index + lookahead < view->count)
            crn_identity_prefetch(encoder->walk->identities,
                                  crn_load_pointer(crn_view_at(view, frame.index + lookahead)));
        if (holds_structs && frame.index + lookahead < view->count)
            crn_prefetch_targets(encoder->walk, element->target, crn_view_at(view, frame.index + lookahead));
        if (crn_encode_value(encoder, element, crn_view_at(view, frame.index), blank, &frame) == CRN_FAILED)
            return CRN_FAILED;
    }
    if ((crn_is_stb_map(node) || node->container) && encoder->review &&
        !CRN_FEATURE(encoder->context, crn_check_map_keys)(encoder, view, up))
        return CRN_FAILED;
    return (comparable && !view->count) || (view->is_null && base->is_null) ? CRN_SAME : CRN_CHANGED;
}

/* A chunk is written whole, unless an archetype has the very same one. */
static crn_outcome encode_chunk(crn_encoder *encoder, const crn_view *view, const crn_view *base,
                                crn_frame *up) {
    crn_buffer *out = encoder->out;
    const size_t start = out->size;
    if (!crn_encode_grid(encoder, view, up))
        return CRN_FAILED;
    if (view->is_null || base->is_null)
        return view->is_null == base->is_null ? CRN_SAME : CRN_CHANGED;
    if (!encoder->inherits || encoder->has_unknown || view->count != base->count ||
        view->node->traits & (CRN_FOLLOWS | CRN_POINTS) || crn_view_is_pinned(encoder, view))
        return CRN_CHANGED;
    const size_t end = out->size;
    crn_frame inherited = *up;
    inherited.scope = up->base;
    if (!crn_encode_grid(encoder, base, &inherited))
        return CRN_FAILED;
    const bool same = !out->failed && out->size - end == end - start &&
                      memcmp(out->data + start, out->data + end, end - start) == 0;
    crn_take_back(encoder, end);
    return same ? CRN_SAME : CRN_CHANGED;
}

/* What a default instance has no meaningful value for: what lies after it or outside it, and what every
 * record has: chunks inside it, and arrays whose used length a callback gives. */
static bool has_no_default(const crn_node *node) {
    return node->form == CAIRN_I_FORM_TRAILING || node->exists || crn_is_named_from_blank(node) ||
           (crn_is_inline(node) && (node->kind == CRN_GRID || crn_is_computed(node)));
}

/* A callback's length may come from a global, which has another value while a load reads the baseline. */
static bool has_base(const crn_encoder *encoder, const crn_node *node, const uint8_t *base) {
    if (node->exists || node->kind == CRN_MAP)
        return false;
    if (node->container)
        return encoder->walk != NULL;
    if (node->form == CAIRN_I_FORM_TRAILING)
        return encoder->inherits;
    if (crn_is_inline(node))
        return !crn_is_computed(node);
    return node->adapter || crn_load_pointer(base);
}

crn_outcome crn_encode_sequence(crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                                const uint8_t *base, crn_frame *frame) {
    if (!encoder->walk && has_no_default(node)) {
        crn_put_varint(encoder->out, 0);
        return CRN_SAME;
    }
    if (frame->depth >= encoder->context->host.limits.depth)
        return crn_fail_too_deep(encoder->context, encoder->error), CRN_FAILED;
    crn_view view;
    const bool is_never_null =
        node->form == CAIRN_I_FORM_TRAILING || (node->container && node->kind != CRN_GRID);
    crn_view inherited = {.node = node, .is_null = !is_never_null};
    if (!crn_view_of(encoder->context, node, value, &frame->scope, &view, encoder->error) ||
        (has_base(encoder, node, base) &&
         !crn_view_of(encoder->context, node, base, &frame->base, &inherited, encoder->error)))
        return crn_encode_failed(encoder, frame);
    if (encoder->review && !crn_review_sequence(encoder->review, &view, frame))
        return crn_encode_failed(encoder, frame);
    if (node->exists)
        return CRN_FEATURE(encoder->context, crn_encode_existing)(encoder, &view, value, frame);
    switch (node->kind) {
    case CRN_ARRAY:
        return encode_entries(encoder, &view, &inherited, frame);
    case CRN_MAP:
        return CRN_FEATURE(encoder->context, crn_encode_named)(encoder, &view, base, frame);
    case CRN_GRID:
        return encode_chunk(encoder, &view, &inherited, frame);
    default:
        return encode_list(encoder, &view, &inherited, frame);
    }
}
