/* The queries that go through every object, a few at a time. */
#ifndef CRN_LISTING_SEARCH_H
#define CRN_LISTING_SEARCH_H

#include "document/listing/listing.h"

void crn_list_referrers(cairn_listing *listing);
void crn_list_matches(cairn_listing *listing);
void crn_list_grids(cairn_listing *listing);

#endif
