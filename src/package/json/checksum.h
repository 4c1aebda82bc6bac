/* The checksum that ends Cairn's own JSON, as its last member: the XXH3 of all that comes before that
 * member's comma. It is found from the end of the bytes, so it can be tested on a file that does not parse.
 */
#ifndef CRN_JSON_CHECKSUM_H
#define CRN_JSON_CHECKSUM_H

#include "base/span.h"

#define CRN_JSON_CHECKSUM_KEY "$checksum"
#define CRN_FIRST_REVISION_WITH_JSON_CHECKSUM 2

typedef enum crn_json_checksum {
    CRN_CHECKSUM_MISSING,
    CRN_CHECKSUM_HOLDS,
    CRN_CHECKSUM_FAILS
} crn_json_checksum;

crn_json_checksum crn_json_test_checksum(crn_span bytes);

/* Makes the checksum of an edited copy hold, if the original's does. So it still tells of other edits. */
void crn_json_carry_checksum(crn_span original, uint8_t *edited, size_t size);

#endif
