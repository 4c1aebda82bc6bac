/* Cloning and comparing go through a package, so they cover every shape exactly as a save does. */
#include "base/error.h"
#include "document/diff/diff.h"
#include "package/live/capture.h"
#include "package/live/restore.h"

static bool open_pair(cairn_context *context, cairn_root first, cairn_root second, crn_roots pair[2],
                      cairn_error *error) {
    if (!crn_roots_open(context, first, CRN_NAMES_BY_POSITION, &pair[0], error) ||
        !crn_roots_open(context, second, CRN_NAMES_BY_POSITION, &pair[1], error))
        return false;
    return pair[0].closure == pair[1].closure ||
           crn_fail(error, CAIRN_ERROR_ARGUMENT, "the two sets of roots differ in number or in type");
}

bool cairn_clone(cairn_context *context, cairn_root from, cairn_root to, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_roots pair[2] = {0};
    crn_restore_request request = {.roots = &pair[1], .options = &(cairn_load_options){0}, .anonymous = true};
    crn_blob *blob = open_pair(context, from, to, pair, error)
                         ? crn_capture(context, &pair[0], NULL, true, &request.bytes, error)
                         : NULL;
    const bool done = blob && crn_restore(context, &request, error);
    crn_blob_release(blob);
    crn_buffer_free(&pair[0].list);
    crn_buffer_free(&pair[1].list);
    return done;
}

static cairn_comparison explain(cairn_context *context, const crn_span bytes[2], cairn_error *detail) {
    crn_package packages[2];
    const bool first_opened = crn_package_open(&packages[0], &context->host, bytes[0], NULL, detail);
    if (crn_package_open(&packages[1], &context->host, bytes[1], NULL, detail) && first_opened)
        (void)crn_first_difference(&packages[0], &packages[1], detail);
    crn_error_set(detail, CAIRN_ERROR_CONFLICT, "the graphs differ");
    crn_package_close(&packages[0]);
    crn_package_close(&packages[1]);
    return CAIRN_DIFFERENT;
}

cairn_comparison cairn_compare(cairn_context *context, cairn_root first, cairn_root second,
                               cairn_error *detail) {
    cairn_error spare;
    const bool wants_detail = detail != NULL;
    detail = crn_error_begin(detail, &spare);
    crn_roots pair[2] = {0};
    crn_span bytes[2];
    crn_blob *blobs[2] = {NULL, NULL};
    cairn_comparison result = CAIRN_INCOMPARABLE;
    if (open_pair(context, first, second, pair, detail) &&
        (blobs[0] = crn_capture(context, &pair[0], NULL, true, &bytes[0], detail)) &&
        (blobs[1] = crn_capture(context, &pair[1], NULL, true, &bytes[1], detail)))
        result = crn_span_equal(bytes[0], bytes[1]) ? CAIRN_EQUAL
                 : wants_detail                     ? explain(context, bytes, detail)
                                                    : CAIRN_DIFFERENT;
    for (size_t i = 0; i < 2; i++) {
        crn_blob_release(blobs[i]);
        crn_buffer_free(&pair[i].list);
    }
    return result;
}
