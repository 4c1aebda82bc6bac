/* Saving: capture the roots into an image, then write the image. */
#include <cairn/verify.h>

#include "base/error.h"
#include "package/encoding.h"
#include "package/live/capture.h"
#include "reflect/walk/walk.h"

static bool has_filter(const cairn_save_options *options) {
    return options->keep_object || options->keep_property;
}

static bool validate_live_objects(cairn_context *context, const crn_roots *roots,
                                  const cairn_save_options *options, cairn_error *error) {
    crn_walk walk;
    crn_walk_init(&walk, context, roots, false, error);
    walk.filter = has_filter(options) ? options : NULL;
    bool valid = crn_walk_run(&walk);
    for (size_t i = 0; valid && i < crn_walk_count(&walk); i++) {
        const crn_found *found = crn_walk_at(&walk, i);
        const crn_class *type = crn_class_at(context, found->class_id);
        if (!type->options.validate || type->options.validate(found->address, error))
            continue;
        crn_error_set(error, CAIRN_ERROR_REFUSED, "its type's validator refused it");
        valid = crn_fail_on_route(&walk, found->address);
    }
    crn_walk_free(&walk);
    return valid;
}

/* What a filter leaves is not what the game has, so the validators must see that too. */
static bool validate_filtered(cairn_context *context, crn_span bytes, cairn_error *error) {
    cairn_image image;
    cairn_error problem;
    crn_image_init(&image, &context->host);
    if (crn_image_put(&image, crn_span_of(CAIRN_MAIN_PACKAGE), CRN_SECTION_PACKAGE, bytes, NULL, error) &&
        !cairn_image_rehearse(context, &image, NULL, &problem) &&
        (problem.code == CAIRN_ERROR_REFUSED || problem.code == CAIRN_ERROR_MEMORY))
        *error = problem;
    crn_image_clear(&image);
    return error->code == CAIRN_OK;
}

static bool validate_capture(cairn_context *context, const crn_roots *roots,
                             const cairn_save_options *options, crn_span bytes, cairn_error *error) {
    if (!options || !options->validate)
        return true;
    return validate_live_objects(context, roots, options, error) &&
           (!has_filter(options) || validate_filtered(context, bytes, error));
}

static bool capture_package(cairn_context *context, cairn_image *image, cairn_root roots,
                            const cairn_save_options *options, cairn_error *error) {
    const crn_span name = crn_span_of(options && options->package ? options->package : CAIRN_MAIN_PACKAGE);
    crn_roots opened;
    crn_span bytes;
    crn_blob *blob = crn_roots_open(context, roots, CRN_NAMES_GIVEN, &opened, error)
                         ? crn_capture(context, &opened, options, false, &bytes, error)
                         : NULL;
    const bool done = blob && validate_capture(context, &opened, options, bytes, error) &&
                      crn_image_put(image, name, CRN_SECTION_PACKAGE, bytes, blob, error);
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
