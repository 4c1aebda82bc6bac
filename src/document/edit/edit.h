/* Changing one value of an image. */
#ifndef CRN_EDIT_EDIT_H
#define CRN_EDIT_EDIT_H

#include "document/core/place.h"

/* A change, and the same change as the text encoding spells it. */
typedef struct crn_value_change {
    const crn_task *task;
    crn_location location;
    crn_buffer encoded;
    crn_buffer object, path, value;
} crn_value_change;

/* Free the change whatever happens. The image's text, if it has one, is still the old. */
bool crn_make_change(crn_value_change *job, const crn_task *task, cairn_image *image, const char *path,
                     const char *value);
void crn_free_change(crn_value_change *job);

#endif
