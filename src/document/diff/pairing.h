/* Which object of one package stands for which of the other. */
#ifndef CRN_DIFF_PAIRING_H
#define CRN_DIFF_PAIRING_H

#include "document/diff/diff.h"

/* In place of a partner: the object was compared with one, and differed. It is then neither free nor paired.
 */
#define CRN_FOUND_DIFFERENT (CRN_NONE - 1)

/* What an object is to dynamic values. */
typedef enum crn_role {
    CRN_ROLE_NONE,
    CRN_ROLE_LIST,
    CRN_ROLE_TABLE,
    CRN_ROLE_VALUE
} crn_role;

crn_role crn_role_of(const crn_document *document, uint32_t index);

/* Whether the object is paired when the comparison reaches it, and not beforehand by its name or serial. */
bool crn_goes_by_place(const crn_differ *differ, int side, uint32_t index);

/* Pairs every object that does not go by place. Returns false for lack of memory. */
bool crn_pair_by_identity(crn_differ *differ);

/* Pairs two objects that are at the differ's path, if both are free and of one sort, and leaves them to be
 * compared. Returns whether they are a pair. */
bool crn_pair_here(crn_differ *differ, uint32_t before, uint32_t after);

#endif
