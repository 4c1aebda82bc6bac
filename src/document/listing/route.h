/* The way from a root to a value. */
#ifndef CRN_LISTING_ROUTE_H
#define CRN_LISTING_ROUTE_H

#include "document/listing/listing.h"

/* Sets the cursor's total, and gives the nodes from its index on. */
void crn_list_route(cairn_listing *listing);

#endif
