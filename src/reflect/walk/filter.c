/* The properties that a save's filter leaves out. */
#include "base/error.h"
#include "reflect/walk/walk.h"

static bool holds(const crn_member *member, size_t offset, crn_number number) {
    const crn_number own = member->node->number;
    if (own.bits)
        return member->offset == offset && own.shift == number.shift && number.bits;
    return number.size && member->offset <= offset && offset < member->offset + member->node->size;
}

static bool has_length_in(const crn_member *member, const crn_member *other) {
    for (const crn_node *node = member->node; node; node = node->element) {
        const cairn_extent *const extents[] = {node->width, node->height, node->capacity};
        for (size_t i = 0; i < CRN_COUNT(extents); i++)
            if (extents[i] && holds(other, extents[i]->offset, extents[i]->number))
                return true;
    }
    return false;
}

/* A load checks an arm against its tag, and a list against its count. A grid may be absent whatever its size.
 */
static bool needs(const crn_member *kept, const crn_member *other) {
    const cairn_tag *tag = kept->options.tag;
    return (tag && holds(other, tag->offset, tag->number)) || has_length_in(kept, other) ||
           (other->node->form != CAIRN_I_FORM_GRID && has_length_in(other, kept));
}

static bool check_choice(const crn_class *type, const bool *left_out, cairn_error *error) {
    for (uint32_t gone = 0; gone < type->member_count; gone++)
        for (uint32_t kept = 0; left_out[gone] && kept < type->member_count; kept++)
            if (!left_out[kept] && needs(&type->members[kept], &type->members[gone]))
                return crn_fail(
                    error, CAIRN_ERROR_ARGUMENT, "the filter keeps %s.%s, which cannot be loaded without %s",
                    type->options.name, type->members[kept].options.name, type->members[gone].options.name);
    return true;
}

/* A map's default entry goes with the map. */
static const crn_member *deciding_member(const crn_class *type, const crn_member *member) {
    const crn_member *first = member->node->is_fallback ? type->members : member;
    while (first != member && first->node->stb != member->node->stb)
        first++;
    return first;
}

bool crn_ask_filter(crn_walk *walk) {
    const cairn_save_options *filter = walk->filter;
    const crn_closure *closure = walk->roots->closure;
    const bool **left_out = CRN_NEW(&walk->arena, const bool *, crn_class_count(walk->visitor.context));
    for (uint32_t t = 0; t < closure->schema.type_count; t++) {
        const crn_class *type = crn_closure_class(closure, t);
        bool *members = CRN_NEW(&walk->arena, bool, type->member_count);
        if (!left_out || !members)
            return crn_fail_memory(walk->visitor.error);
        for (uint32_t m = 0; type->function && m < type->member_count; m++)
            members[m] = !filter->keep_property(filter->user, type->function,
                                                deciding_member(type, &type->members[m])->options.name);
        if (!check_choice(type, members, walk->visitor.error))
            return false;
        left_out[type->id] = members;
    }
    walk->visitor.left_out = left_out;
    return true;
}
