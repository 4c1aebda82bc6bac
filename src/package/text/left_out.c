/* What stands for the rest of this folder in a build without the text encoding. */
#include "base/error.h"
#include "package/text/text.h"
#include "package/text/types.h"

#ifdef CAIRN_WITHOUT_TEXT

bool crn_text_read(cairn_image *image, crn_input *input, cairn_error *error) {
    (void)image;
    (void)input;
    return crn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                    "this is not a binary save, and text needs a build with CAIRN_WITH_TEXT");
}

bool crn_text_write(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                    cairn_error *error) {
    (void)image;
    (void)output;
    (void)options;
    return crn_fail(error, CAIRN_ERROR_UNSUPPORTED, "text needs a build with CAIRN_WITH_TEXT");
}

void crn_text_locate(const cairn_image *image, const char *package, cairn_error *error) {
    (void)image;
    (void)package;
    (void)error;
}

void crn_text_cache_free(crn_text_cache *cache) {
    (void)cache;
}

#endif
