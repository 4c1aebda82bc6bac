#include "package/live/adaptations.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"

enum {
    CRN_ADAPTATION_SIZE = 400
};

crn_adaptations crn_adaptations_of(const crn_host *host, const cairn_load_options *options) {
    const cairn_allocator *allocator = &host->allocator;
    return (crn_adaptations){.host = host,
                             .options = options,
                             .list = {.allocator = allocator},
                             .warnings = {.allocator = allocator},
                             .by_message = {.allocator = allocator},
                             .arena = {.allocator = allocator}};
}

void crn_adaptations_free(crn_adaptations *all) {
    crn_buffer_free(&all->list);
    crn_buffer_free(&all->warnings);
    crn_dictionary_free(&all->by_message);
    crn_arena_free(&all->arena);
}

static const char *keep_printable(crn_adaptations *all, crn_span text) {
    char printable[CRN_ADAPTATION_SIZE];
    crn_copy_printable(printable, sizeof printable, text);
    return crn_arena_text(&all->arena, crn_span_of(printable));
}

/* Leaves `*message` NULL if the same has been noted before. */
static CAIRN_I_PRINTF(3, 0) bool keep_new_message(crn_adaptations *all, const char **message,
                                                  const char *format, va_list arguments) {
    char text[CRN_ADAPTATION_SIZE];
    (void)vsnprintf(text, sizeof text, format, arguments);
    if (crn_dictionary_get(&all->by_message, crn_span_of(text)) != CRN_ABSENT)
        return true;
    const char *key = crn_arena_text(&all->arena, crn_span_of(text));
    *message = keep_printable(all, crn_span_of(text));
    return key && *message && crn_dictionary_put(&all->by_message, crn_span_of(key), 0);
}

bool crn_adapted(crn_adaptations *all, cairn_change_kind kind, const char *type, crn_span subject,
                 const char *format, ...) {
    if (!all->options->report)
        return true;
    cairn_change change = {.kind = kind, .type = type};
    va_list arguments;
    va_start(arguments, format);
    const bool kept = keep_new_message(all, &change.message, format, arguments);
    va_end(arguments);
    if (!kept || !change.message)
        return kept;
    change.property = subject.data ? keep_printable(all, subject) : NULL;
    crn_put(&all->list, &change, sizeof change);
    return !all->list.failed && (change.property || !subject.data);
}

bool crn_adapted_doubtfully(crn_adaptations *all, const char *format, ...) {
    if (!all->host->warn)
        return true;
    const char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    const bool kept = keep_new_message(all, &message, format, arguments);
    va_end(arguments);
    if (kept && message)
        crn_put(&all->warnings, (const void *)&message, sizeof message);
    return kept && !all->warnings.failed;
}

void crn_tell_adaptations(const crn_adaptations *all) {
    for (size_t i = 0; i < CRN_LENGTH(&all->list, cairn_change); i++)
        all->options->report(all->options->user, &CRN_ITEMS(&all->list, cairn_change)[i]);
    for (size_t i = 0; i < CRN_LENGTH(&all->warnings, const char *); i++) {
        cairn_error warning;
        crn_error_set(crn_error_clear(&warning), CAIRN_ERROR_NOT_FOUND, "%s",
                      CRN_ITEMS(&all->warnings, const char *)[i]);
        crn_warn(all->host, &warning);
    }
}
