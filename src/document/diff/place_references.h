/* Whether two references or links agree, when objects pair by place. */
#ifndef CRN_DIFF_PLACE_REFERENCES_H
#define CRN_DIFF_PLACE_REFERENCES_H

#include "document/diff/diff.h"

/* One of the two is into its package. In the first pass this only offers them. A pointer that differs just
 * because an object has left a linked list, or joined it, agrees: the object is the one difference. */
bool crn_references_agree_by_place(crn_differ *differ, const crn_shape *shape, const crn_ref refs[2]);

/* `texts` are those of two links. */
bool crn_links_agree_by_place(const crn_differ *differ, const crn_span texts[2]);

/* The path that the target of a reference goes by, or NULL. */
const char *crn_place_of_target(const crn_differ *differ, int side, crn_ref ref);

#endif
