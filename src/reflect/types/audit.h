/* The bits of a struct that no property or skip accounts for. */
#ifndef CRN_TYPES_AUDIT_H
#define CRN_TYPES_AUDIT_H

#include "reflect/types/class.h"

/* Tells `found` of each gap in this one class. False if out of memory. */
bool crn_find_gaps(const cairn_allocator *allocator, const crn_class *type,
                   void (*found)(void *user, const cairn_gap *gap), void *user);

/* Such as "4 bytes at offset 40, after kit". */
void crn_put_gap(crn_buffer *out, const cairn_gap *gap);

#endif
