#include "reflect/types/dependence.h"

static bool is_that_number(const crn_member *member, size_t offset, crn_number number) {
    return number.size && member->offset == offset && member->node->number.size == number.size &&
           member->node->number.shift == number.shift;
}

const crn_member *crn_property_of_number(const crn_class *type, size_t offset, crn_number number) {
    for (uint32_t i = 0; i < type->member_count; i++)
        if (is_that_number(&type->members[i], offset, number))
            return &type->members[i];
    return NULL;
}

static bool is_that_extent(const crn_member *member, const cairn_extent *extent) {
    return extent && is_that_number(member, extent->offset, extent->number);
}

bool crn_depends_on(const crn_member *member, const crn_member *basis) {
    const cairn_tag *tag = member->options.tag;
    if (tag && is_that_number(basis, tag->offset, tag->number))
        return true;
    for (const crn_node *node = member->node; node; node = node->element)
        if (is_that_extent(basis, node->width) || is_that_extent(basis, node->height) ||
            is_that_extent(basis, node->capacity))
            return true;
    return false;
}

bool crn_share_bits(const crn_member *a, const crn_member *b) {
    const crn_number first = crn_bitfield_of(a->node);
    const crn_number second = crn_bitfield_of(b->node);
    if (first.bits && second.bits)
        return a->offset == b->offset && first.shift == second.shift;
    return a->offset < b->offset + b->node->size && b->offset < a->offset + a->node->size;
}

bool crn_has_dependents(const crn_class *type) {
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        for (uint32_t other = 0; (member->is_arm || member->node->element) && other < type->member_count;
             other++)
            if (crn_depends_on(member, &type->members[other]))
                return true;
    }
    return false;
}
