#include "reflect/types/root_pair.h"

#include "base/error.h"

bool crn_roots_open_pair(cairn_context *context, cairn_root first, cairn_root second, crn_roots pair[2],
                         cairn_error *error) {
    if (!crn_roots_open(context, first, CRN_NAMES_BY_POSITION, &pair[0], error) ||
        !crn_roots_open(context, second, CRN_NAMES_BY_POSITION, &pair[1], error))
        return false;
    return pair[0].closure == pair[1].closure ||
           crn_fail(error, CAIRN_ERROR_ARGUMENT, "the two sets of roots differ in number or in type");
}
