/* The error for an object whose subtype is not one that the walk can save. */
#include "base/error.h"
#include "reflect/types/describe.h"
#include "reflect/walk/walk.h"

bool crn_check_subtypes(const crn_walk *walk) {
    for (size_t i = 0; walk->has_unsure && i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        if ((found->flags & (CRN_FOUND_UNSURE | CRN_FOUND_IN_PLACE)) != CRN_FOUND_UNSURE)
            continue;
        cairn_context *context = walk->visitor.context;
        const crn_class *declared = crn_class_at(context, found->class_id);
        const cairn_type real = crn_call_real_type(declared, found->address);
        cairn_error ignored;
        const crn_class *named = real ? crn_describe(context, real, crn_error_clear(&ignored)) : NULL;
        if (named)
            crn_error_set(walk->visitor.error, CAIRN_ERROR_POINTER,
                          "its type %s is not a known subtype of %s: it needs CAIRN_BASE, and CAIRN_SUBTYPE "
                          "or cairn_register",
                          named->options.name, declared->options.name);
        crn_error_set(walk->visitor.error, CAIRN_ERROR_POINTER, "it is an unknown subtype of %s",
                      declared->options.name);
        return crn_fail_on_route(walk, found->address);
    }
    return true;
}
