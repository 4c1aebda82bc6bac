/* Writes a smart pointer, unless a load could not give it its target back. */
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
