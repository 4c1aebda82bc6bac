/* Dynamic lists and tables have no serial that lasts, so the differ pairs them by where it finds them. Inside
 * a list, this has it go by evidence, which for an element that is a table lies in everything that it holds.
 */
#ifndef CRN_MERGE_PAIR_CONTAINERS_H
#define CRN_MERGE_PAIR_CONTAINERS_H

#include "document/diff/diff.h"

/* Runs an open differ whose two documents have one schema. */
bool crn_pair_containers(crn_differ *differ);

#endif
