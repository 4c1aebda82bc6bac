/* Chooses the encoding: from its first bytes when reading, and from the options when writing. */
#ifndef CRN_PACKAGE_ENCODING_H
#define CRN_PACKAGE_ENCODING_H

#include "package/image/image.h"

/* For an image on the stack that lasts for one call on the context's thread, and may use its caches. */
void crn_image_init_for_call(cairn_image *image, cairn_context *context);

/* Fills an empty image, whose `file` names the input in errors. */
bool crn_image_decode(cairn_image *image, crn_input *input, cairn_error *error);

/* Reads `path` into `input` and decodes it. */
bool crn_image_decode_file(cairn_image *image, const char *path, crn_input *input, cairn_error *error);

/* Gives an error whose path starts with an object of `package` its line and column, if the image came from
 * text, and the file's name. */
void crn_image_locate(const cairn_image *image, const char *package, cairn_error *error);

#endif
