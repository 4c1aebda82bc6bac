/* Finds the existing arrays and the tables' states in a value. */
#ifndef CRN_WALK_EXISTING_H
#define CRN_WALK_EXISTING_H

#include "reflect/types/access.h"

typedef bool (*crn_existing_found)(void *user, const crn_node *node, uint8_t *value, crn_frame *frame);

/* Looks in embedded structs and fixed arrays, and not in what it finds. Stops when `found` returns false. */
bool crn_each_existing(const crn_node *node, uint8_t *value, crn_frame *frame, crn_existing_found found,
                       void *user);

#endif
