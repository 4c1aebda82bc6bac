/* Asking whether an image would load, without loading it. Storage decides with these what is a good backup.
 */
#ifndef CAIRN_VERIFY_H
#define CAIRN_VERIFY_H

#include <cairn/image.h>

CAIRN_BEGIN_C

/* Checks that a package, or each one for NULL, is intact: its checksums hold, its records are well formed,
 * and each reference has a target. It needs none of the game's types. */
CAIRN_API bool cairn_image_verify(const cairn_image *image, const char *package, cairn_error *error);

/* Fails with CAIRN_ERROR_TOO_NEW if a newer build wrote `image` than wrote `current`, going by the format and
 * by the types' versions. Outside the main package, a type that has a version and that `current` lacks counts
 * as newer. */
CAIRN_API bool cairn_image_verify_age(const cairn_image *image, const cairn_image *current,
                                      cairn_error *error);

/* Fails with CAIRN_ERROR_NOT_FOUND unless the main package has at least one of `roots`. */
CAIRN_API bool cairn_image_verify_roots(cairn_context *context, const cairn_image *image, cairn_root roots,
                                        cairn_error *error);

/* Loads a package into new objects, runs their validators, and frees them, with no post-load callback. Of a
 * package whose types the context has not met, it checks only that the data which it names is mounted. */
CAIRN_API bool cairn_image_rehearse(cairn_context *context, const cairn_image *image, const char *package,
                                    cairn_error *error);

CAIRN_END_C

#endif
