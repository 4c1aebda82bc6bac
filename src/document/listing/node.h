/* Making a cairn_node and giving it to the query's callback. Each of these counts it in the cursor, and
 * leaves the place where it was. */
#ifndef CRN_LISTING_NODE_H
#define CRN_LISTING_NODE_H

#include "document/listing/listing.h"

/* The value at the place, as a part, or as an object if it is a whole one. */
bool crn_give_place(cairn_listing *listing);
/* The same under the name of its object, or of a root that leads to it. */
bool crn_give_as_object(cairn_listing *listing);
bool crn_give_as_root(cairn_listing *listing, uint32_t root);
/* A value in a cell, which stands for that of every cell. The hop to the cell is left out of its path. */
bool crn_give_as_layer(cairn_listing *listing, size_t cell_hop);

/* A root of the location's package as a reference, wherever the place is. */
bool crn_give_root_itself(cairn_listing *listing, uint32_t root);

#endif
