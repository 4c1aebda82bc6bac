/* Saving: capture the roots into an image, then write the image. */
#include "base/error.h"
#include "package/encoding.h"
#include "package/live/capture.h"

static bool capture_package(cairn_context *context, cairn_image *image, cairn_root roots,
                            const cairn_save_options *options, cairn_error *error) {
    const crn_span name = crn_span_of(options && options->package ? options->package : CAIRN_MAIN_PACKAGE);
    crn_roots opened;
    crn_span bytes;
    crn_blob *blob = crn_roots_open(context, roots, CRN_NAMES_GIVEN, &opened, error)
                         ? crn_capture(context, &opened, options, false, &bytes, error)
                         : NULL;
    const bool done = blob && crn_image_put(image, name, CRN_SECTION_PACKAGE, bytes, blob, error);
    if (done && crn_span_is(name, CAIRN_MAIN_PACKAGE))
        crn_image_drop_source(image);
    crn_blob_release(blob);
    crn_buffer_free(&opened.list);
    return done;
}

bool cairn_capture(cairn_context *context, cairn_image *image, cairn_root roots,
                   const cairn_save_options *options, cairn_error *error) {
    cairn_error spare;
    return capture_package(context, image, roots, options, crn_error_begin(error, &spare));
}

bool cairn_save_file(cairn_context *context, const char *path, cairn_root roots,
                     const cairn_save_options *options, cairn_error *error) {
    cairn_image image;
    crn_image_init_for_call(&image, context);
    const bool done = cairn_capture(context, &image, roots, options, error) &&
                      cairn_image_write_file(&image, path, options, error);
    crn_image_clear(&image);
    return done;
}

bool cairn_save_memory(cairn_context *context, cairn_buffer *saved, cairn_root roots,
                       const cairn_save_options *options, cairn_error *error) {
    cairn_image image;
    crn_image_init_for_call(&image, context);
    *saved = (cairn_buffer){0};
    const bool done = cairn_capture(context, &image, roots, options, error) &&
                      cairn_image_write_memory(&image, saved, options, error);
    crn_image_clear(&image);
    return done;
}
