/* From the roots that a game passes to a flat list in which each has its name. */
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "reflect/types/closure.h"
#include "reflect/types/describe.h"
#include "reflect/types/managed.h"

static bool add_root(cairn_context *context, cairn_root given, crn_naming naming, crn_roots *roots,
                     uint32_t depth, cairn_error *error) {
    if ((!given.address && (given.mode != CAIRN_ROOT_IS_GROUP || given.count)) ||
        depth > context->host.limits.depth)
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "a root has no address, or a group holds itself");
    if (given.mode == CAIRN_ROOT_IS_GROUP) {
        for (size_t i = 0; i < given.count; i++)
            if (!add_root(context, ((const cairn_root *)given.address)[i], naming, roots, depth + 1, error))
                return false;
        return true;
    }
    crn_live_root root = {.type = crn_describe(context, given.type, error),
                          .address = given.address,
                          .in_place = given.mode == CAIRN_ROOT_IS_IN_PLACE,
                          .name_is_implied = given.name_is_implied,
                          .was = naming == CRN_NAMES_GIVEN ? given.was : NULL};
    if (!root.type || (root.in_place && !crn_check_swappable(root.type, error)))
        return false;
    const crn_span name =
        given.name && given.name_is_implied ? crn_implied_name(given.name) : crn_span_of(given.name);
    if (naming == CRN_NAMES_BY_POSITION)
        (void)snprintf(root.name, sizeof root.name, "root%zu", crn_root_count(roots));
    else if (name.data && name.size < sizeof root.name && crn_is_identifier(name))
        memcpy(root.name, name.data, name.size);
    else
        return crn_fail(error, CAIRN_ERROR_ARGUMENT,
                        "the root name \"%.*s\" is not an identifier of under %d bytes", CRN_SHOW(name),
                        CAIRN_NAME_SIZE);
    for (size_t i = 0; naming == CRN_NAMES_GIVEN && i < crn_root_count(roots); i++)
        if (strcmp(crn_root_at(roots, i)->name, root.name) == 0)
            return crn_fail(error, CAIRN_ERROR_ARGUMENT, "two roots are called \"%s\"", root.name);
    crn_put(&roots->list, &root, sizeof root);
    return !roots->list.failed || crn_fail_memory(error);
}

bool crn_roots_open(cairn_context *context, cairn_root given, crn_naming naming, crn_roots *roots,
                    cairn_error *error) {
    context->operation++;
    *roots = (crn_roots){.list = {.allocator = &context->host.allocator}, .naming = naming};
    return add_root(context, given, naming, roots, 0, error) &&
           (roots->closure = crn_closure_of(context, roots, false, error));
}
