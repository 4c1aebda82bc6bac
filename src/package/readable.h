/* Whether a file that has been written, but not yet committed, is within the limits of whoever wrote it. */
#ifndef CRN_PACKAGE_READABLE_H
#define CRN_PACKAGE_READABLE_H

#include "base/file.h"
#include "package/image/image.h"

/* Fails if the file is larger than `limits.input_bytes`. */
bool crn_check_output_size(const crn_output *output, cairn_error *error);

/* A quick test that errs towards true. Only reading the file can settle it. */
bool crn_may_pass_limits(const cairn_image *image, const crn_output *output,
                         const cairn_save_options *options);

#endif
