#include "document/edit/typed_value.h"

#include "base/error.h"
#include "base/text.h"
#include "reflect/schema/spelling.h"

/* False, with no error unless memory ran out, if the path leads to nothing in the location's package. */
static bool put_path_target(crn_buffer *out, const crn_task *task, const cairn_image *image,
                            const crn_location *location, const char *path) {
    cairn_error error;
    crn_task search;
    crn_location target;
    crn_task_begin(&search, task->host, &(cairn_document_options){.package = location->section->name},
                   &error);
    const bool found = crn_locate(&target, &search, image, path, NULL) && crn_place_enter(&target.place) &&
                       target.section == location->section;
    const bool fits = found && (location->place.shape->kind != CRN_DYNAMIC || !target.place.hops.size);
    if (fits) {
        crn_put_object_name(out, target.place.document->package, target.place.object);
        crn_put_hops(out, &target.place);
    }
    if (error.code == CAIRN_ERROR_MEMORY)
        (void)crn_fail_memory(task->error);
    crn_location_free(&target);
    return fits;
}

void crn_put_typed_value(crn_buffer *out, const crn_task *task, const cairn_image *image,
                         const crn_location *location, const char *typed) {
    const crn_kind kind = location->place.shape->kind;
    const crn_span whole = crn_span_of(typed);
    const crn_span text = crn_trimmed(whole);
    const bool is_bare = crn_is_bare_text(kind, kind == CRN_STRING ? whole : text);
    const size_t start = out->size;
    const bool may_be_path =
        kind == CRN_DYNAMIC ? is_bare : crn_is_reference(kind) && crn_is_bare_text(CRN_KEY, text);
    if (may_be_path && put_path_target(out, task, image, location, typed)) {
        if (kind == CRN_DYNAMIC)
            crn_mark_dynamic_target(out, start);
    } else if (is_bare && !(kind == CRN_DYNAMIC && crn_is_link(text))) {
        crn_put_quoted(out, kind == CRN_STRING ? whole : text);
    } else {
        crn_put(out, whole.data, whole.size);
    }
}
