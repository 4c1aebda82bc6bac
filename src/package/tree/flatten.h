/* Resolving the archetypes that lie in the same package as their heirs. */
#ifndef CRN_TREE_FLATTEN_H
#define CRN_TREE_FLATTEN_H

#include "package/image/package.h"

/* The same package, in which no object has a local archetype: the record of one that had is its chain's
 * differences merged, and it has the chain's imported archetype if there is one. Imports may be renumbered.
 * The caller releases the blob. */
crn_blob *crn_flatten_archetypes(const crn_package *package, crn_span *bytes, cairn_error *error);

#endif
