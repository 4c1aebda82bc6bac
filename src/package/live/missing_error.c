/* The full list of missing content, in the error of a load. */
#include "base/error.h"
#include "package/live/survey.h"

enum {
    ROOM_TO_COUNT_THE_REST = 48,
    ROOM_FOR_PUNCTUATION = 24
};

void cairn_missing_list_free(cairn_missing_list *list) {
    if (!list)
        return;
    if (list->items)
        crn_release(&list->allocator, crn_writable(list->items));
    *list = (cairn_missing_list){0};
}

/* The reason starts with the first that the load met: `no "orc" in breeds`, or `no data object "a:B"`. */
static bool is_the_first_cause(const char *reason, const cairn_missing *missing) {
    const char *quoted = strchr(reason, '"');
    const size_t size = strlen(missing->name);
    if (!quoted || strncmp(quoted + 1, missing->name, size) != 0 || quoted[size + 1] != '"')
        return false;
    const char *rest = quoted + size + 2;
    return strncmp(rest, " in ", 4) != 0 || strncmp(rest + 4, missing->set, strlen(missing->set)) == 0;
}

static void warn_of_missing(const cairn_context *context, const cairn_missing *missing) {
    cairn_error warning;
    crn_error_set(crn_error_clear(&warning), CAIRN_ERROR_UNKNOWN, "no \"%s\" in %s", missing->name,
                  missing->set);
    crn_error_prepend_path(&warning, "%s", missing->object);
    crn_warn(&context->host, &warning);
}

void crn_add_missing_to_error(cairn_context *context, const crn_load *load, const crn_plan *plan,
                              cairn_error *error) {
    cairn_error ignored;
    cairn_missing_list list;
    size_t told = 0;
    size_t untold = 0;
    crn_survey_missing(context, load, plan, &list, crn_error_clear(&ignored));
    for (size_t i = 0; i < list.count; i++) {
        const cairn_missing *missing = &list.items[i];
        if (missing->remedy != CAIRN_REMEDY_NONE || is_the_first_cause(error->reason, missing))
            continue;
        const size_t size = strlen(error->reason) + strlen(missing->name) + strlen(missing->set);
        if (size + ROOM_FOR_PUNCTUATION + ROOM_TO_COUNT_THE_REST < sizeof error->reason) {
            crn_error_append_reason(error, "%s\"%s\" in %s",
                                    told++ ? ", " : "; also missing: ", missing->name, missing->set);
        } else {
            warn_of_missing(context, missing);
            untold++;
        }
    }
    if (untold)
        crn_error_append_reason(error, "; %zu more missing", untold);
    cairn_missing_list_free(&list);
}
