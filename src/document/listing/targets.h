/* Where references and links lead, and which types can have them. */
#ifndef CRN_LISTING_TARGETS_H
#define CRN_LISTING_TARGETS_H

#include "document/listing/listing.h"

/* A value in some package. `object` is CRN_NONE for one that is not in the file. */
typedef struct crn_listed_target {
    const crn_section *section;
    crn_document *document;
    uint32_t object;
    crn_span inside; /* the steps from the object; null for the whole of it */
} crn_listed_target;

crn_listed_target crn_target_of_ref(const cairn_listing *listing, crn_ref ref);
/* Of the value at the place, whatever its kind. It may open another package. */
crn_listed_target crn_target_of_place(cairn_listing *listing);

/* For an object of the location's package. It is false after a failure. */
bool crn_object_may_hold(cairn_listing *listing, uint32_t object, crn_holding holding);

#endif
