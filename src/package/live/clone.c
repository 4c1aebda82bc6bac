/* Cloning goes through a package, so it covers every shape exactly as a save does. */
#include "base/error.h"
#include "package/live/capture.h"
#include "package/live/restore.h"
#include "reflect/types/root_pair.h"

bool cairn_clone(cairn_context *context, cairn_root from, cairn_root to, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_roots pair[2] = {0};
    crn_restore_request request = {.roots = &pair[1], .options = &(cairn_load_options){0}, .anonymous = true};
    crn_blob *blob = crn_roots_open_pair(context, from, to, pair, error)
                         ? crn_capture(context, &pair[0], NULL, true, &request.bytes, error)
                         : NULL;
    const bool done = blob && crn_restore(context, &request, error);
    crn_blob_release(blob);
    crn_buffer_free(&pair[0].list);
    crn_buffer_free(&pair[1].list);
    return done;
}
