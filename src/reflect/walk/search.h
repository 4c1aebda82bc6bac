/* Finding a graph's objects by the names that they are saved under. */
#ifndef CRN_WALK_SEARCH_H
#define CRN_WALK_SEARCH_H

#include "reflect/walk/walk.h"

/* 0 if the object has none yet. */
uint32_t crn_serial_of(const cairn_context *context, const crn_class *type, const void *object);

/* The root or object of a finished walk that has this name, with its real type; or an error. */
uint8_t *crn_find_object(const crn_walk *walk, crn_span name, const crn_class **type);

#endif
