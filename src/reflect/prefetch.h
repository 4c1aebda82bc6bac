/* A pass over a large graph waits on memory, not on arithmetic. So stages run ahead of the object that is
 * being worked on, each using what the one before it has fetched. They only hint, and change no result. */
#ifndef CRN_REFLECT_PREFETCH_H
#define CRN_REFLECT_PREFETCH_H

#include "reflect/walk.h"

enum {
    CRN_CACHED_OBJECTS = 512, /* a graph of fewer is not worth it */
    CRN_FAR_AHEAD = 32,
    CRN_NEAR_AHEAD = 16,
    CRN_JUST_AHEAD = 8,
    CRN_MOST_PREFETCHES = 8 /* members of one object, or elements of one list */
};

CRN_INLINE void crn_prefetch_object(const crn_walk *walk, const crn_found *found) {
    CRN_PREFETCH(found->address);
    CRN_PREFETCH(found->address + crn_class_at(walk->visitor.context, found->class_id)->size - 1);
}

/* An object's lists of references. With `to_encode`, also its strings and its own references' slots. */
CRN_INLINE void crn_prefetch_members(const crn_walk *walk, const crn_found *found, bool to_encode) {
    const crn_class *type = crn_class_at(walk->visitor.context, found->class_id);
    for (uint32_t i = 0; i < type->notable_count && i < CRN_MOST_PREFETCHES; i++) {
        const crn_member *member = type->notable[i];
        if (member->shortcut == CRN_SHORTCUT_REF_LIST ||
            (to_encode && member->shortcut == CRN_SHORTCUT_STRING))
            CRN_PREFETCH(crn_load_pointer(found->address + member->offset));
        else if (to_encode && member->shortcut == CRN_SHORTCUT_REF)
            crn_identity_prefetch(walk->identities, crn_load_pointer(found->address + member->offset));
    }
}

/* The slots of the first references in an object's lists. The walk must have checked their lengths. */
CRN_INLINE void crn_prefetch_elements(const crn_walk *walk, const crn_found *found) {
    const crn_class *type = crn_class_at(walk->visitor.context, found->class_id);
    for (uint32_t i = 0; type->plain && i < type->notable_count && i < CRN_MOST_PREFETCHES; i++) {
        const crn_member *member = type->notable[i];
        if (member->shortcut != CRN_SHORTCUT_REF_LIST || walk->visitor.left_out)
            continue;
        const cairn_extent *length = member->node->width;
        const uint8_t *items = crn_load_pointer(found->address + member->offset);
        const uint64_t count = items ? crn_load_number(length->number, found->address + length->offset) : 0;
        for (size_t item = 0; item < count && item < CRN_MOST_PREFETCHES; item++)
            crn_identity_prefetch(walk->identities, crn_load_pointer(items + item * sizeof(void *)));
    }
}

#endif
