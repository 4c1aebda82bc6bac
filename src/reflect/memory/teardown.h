/* Destroying what a class holds without deep recursion.
 *
 * Destructors call each other as deep as the chain of owners is long. So the owners far from the start are
 * reset first, the deepest first, and each destructor then finds a short chain. */
#ifndef CRN_MEMORY_TEARDOWN_H
#define CRN_MEMORY_TEARDOWN_H

#include "reflect/types/managed.h"

/* Appends to `resets` the crn_cleanups to run before the managed parts of `object` are destroyed. What
 * something else still owns is left alone. It fails only for lack of memory. */
bool crn_plan_teardown(cairn_context *context, const crn_class *type, const uint8_t *object,
                       crn_buffer *resets, cairn_error *error);

#endif
