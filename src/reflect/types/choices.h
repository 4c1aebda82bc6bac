/* The names of a choice's alternatives. Each is called after what it holds, so that alternatives can be
 * added, removed and reordered, and a number can be widened. */
#ifndef CRN_TYPES_CHOICES_H
#define CRN_TYPES_CHOICES_H

#include "reflect/types/class.h"

/* Once the classes that they hold have their names. False if out of memory. */
bool crn_name_alternatives(crn_arena *arena, crn_class *choice);

#endif
