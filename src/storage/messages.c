/* What storage tells the game: messages, lines of the log, and warnings. */
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "storage/storage.h"

cairn_message crn_message_about(const crn_request *request, const char *topic) {
    return (cairn_message){
        .topic = topic, .request = request->number, .slot = request->slot.text, .data = request->data};
}

void crn_send(cairn_storage *storage, const cairn_message *message) {
    const cairn_storage_options *options = &storage->settings.options;
    if (options->handler)
        options->handler(options->user, message);
    cairn_bus_publish(storage->bus, message);
}

void crn_log(const cairn_storage *storage, const char *format, ...) {
    const cairn_storage_options *options = &storage->settings.options;
    if (!options->log)
        return;
    char raw[2048];
    char line[sizeof raw];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    crn_copy_printable(line, sizeof line, crn_span_of(raw));
    options->log(options->user, line);
}

void crn_storage_warn(cairn_storage *storage, const cairn_error *warning) {
    if (warning->code != CAIRN_OK)
        crn_warn(crn_context_host(storage->context), warning);
}

bool crn_check_not_nested(const cairn_storage *storage, cairn_error *error) {
    return !storage->callbacks ||
           crn_fail(error, CAIRN_ERROR_CONFLICT, "storage cannot do this from one of its own callbacks");
}
