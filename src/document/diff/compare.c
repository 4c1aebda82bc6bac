/* Comparing two graphs goes through packages, so it covers every shape exactly as a save does. */
#include "base/error.h"
#include "document/diff/diff.h"
#include "package/live/capture.h"
#include "reflect/types/root_pair.h"

static void explain_difference(cairn_context *context, const crn_span bytes[2], cairn_error *detail) {
    crn_package packages[2];
    const bool first_opened = crn_package_open(&packages[0], &context->host, bytes[0], NULL, detail);
    if (crn_package_open(&packages[1], &context->host, bytes[1], NULL, detail) && first_opened)
        (void)crn_first_difference(&packages[0], &packages[1], detail);
    crn_error_set(detail, CAIRN_ERROR_CONFLICT, "the graphs differ");
    crn_package_close(&packages[0]);
    crn_package_close(&packages[1]);
}

cairn_comparison cairn_compare(cairn_context *context, cairn_root first, cairn_root second,
                               cairn_error *detail) {
    cairn_error spare;
    const bool wants_detail = detail != NULL;
    detail = crn_error_begin(detail, &spare);
    crn_roots pair[2] = {0};
    crn_span bytes[2];
    crn_blob *blobs[2] = {NULL, NULL};
    bool captured = crn_roots_open_pair(context, first, second, pair, detail);
    for (size_t i = 0; captured && i < 2; i++) {
        blobs[i] = crn_capture(context, &pair[i], NULL, true, &bytes[i], detail);
        captured = blobs[i] != NULL;
    }
    cairn_comparison result = CAIRN_INCOMPARABLE;
    if (captured)
        result = crn_span_equal(bytes[0], bytes[1]) ? CAIRN_EQUAL : CAIRN_DIFFERENT;
    if (result == CAIRN_DIFFERENT && wants_detail)
        explain_difference(context, bytes, detail);
    for (size_t i = 0; i < 2; i++) {
        crn_blob_release(blobs[i]);
        crn_buffer_free(&pair[i].list);
    }
    return result;
}
