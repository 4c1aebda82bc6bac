/* Two sets of roots that are matched by position, for cloning and comparing. */
#ifndef CRN_TYPES_ROOT_PAIR_H
#define CRN_TYPES_ROOT_PAIR_H

#include "reflect/types/closure.h"

/* Fails unless they agree in number and in type. Start with `pair` zeroed, and free both lists whatever
 * happens. */
bool crn_roots_open_pair(cairn_context *context, cairn_root first, cairn_root second, crn_roots pair[2],
                         cairn_error *error);

#endif
