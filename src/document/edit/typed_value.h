/* A value as a person gives it to `set`, which takes more than a text file does. */
#ifndef CRN_EDIT_TYPED_VALUE_H
#define CRN_EDIT_TYPED_VALUE_H

#include "document/core/place.h"

/* Appends the spelling that a text file needs for `typed` at the location: bare text gets its quotes, and a
 * path becomes the name of what it leads to. Anything else is left for the parser to take or refuse. */
void crn_put_typed_value(crn_buffer *out, const crn_task *task, const cairn_image *image,
                         const crn_location *location, const char *typed);

#endif
