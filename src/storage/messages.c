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

void crn_announce(cairn_storage *storage, const crn_request *request, const cairn_slot *info,
                  const cairn_error *error) {
    static const struct {
        const char *complete, *failed, *verb, *done;
    } words[] = {
        [CRN_REQUEST_SAVE] = {CAIRN_TOPIC_SAVE_COMPLETE, CAIRN_TOPIC_SAVE_FAILED, "save", "saved"},
        [CRN_REQUEST_AUTOSAVE] = {CAIRN_TOPIC_SAVE_COMPLETE, CAIRN_TOPIC_SAVE_FAILED, "save", "saved"},
        [CRN_REQUEST_LOAD] = {CAIRN_TOPIC_LOAD_COMPLETE, CAIRN_TOPIC_LOAD_FAILED, "load", "loaded"},
        [CRN_REQUEST_UPLOAD] = {CAIRN_TOPIC_UPLOAD_COMPLETE, CAIRN_TOPIC_UPLOAD_FAILED, "upload",
                                "uploaded"}};
    const crn_request_kind kind = request->kind;
    cairn_message message = crn_message_about(request, info ? words[kind].complete : words[kind].failed);
    message.slot = info ? info->name : message.slot;
    message.info = info;
    message.error = error->code == CAIRN_OK ? NULL : error;
    storage->callbacks++;
    if (info)
        crn_log(storage, "%s %s", words[kind].done, info->path);
    else
        crn_log(storage, "could not %s \"%s\": %s", words[kind].verb, message.slot, error->message);
    crn_send(storage, &message);
    storage->callbacks--;
}

/* `message` lacks the module, and its topic the module's name. */
static void tell_module(cairn_storage *storage, const crn_roster *roster, size_t index,
                        cairn_message message) {
    char topic[64 + CAIRN_NAME_SIZE];
    (void)snprintf(topic, sizeof topic, "%s:%s", message.topic, roster->modules[index].name);
    message.topic = topic;
    message.module = roster->modules[index].name;
    message.root = roster->roots[index];
    crn_send(storage, &message);
}

void crn_tell_modules(cairn_storage *storage, const crn_request *request, const crn_roster *roster,
                      const cairn_slot *info, const char *topic) {
    cairn_message message = crn_message_about(request, topic);
    message.info = info;
    for (size_t i = 0; i < roster->count; i++)
        tell_module(storage, roster, i, message);
}

bool crn_ask_modules(cairn_storage *storage, const crn_request *request, const crn_roster *roster,
                     const cairn_slot *info, cairn_error *error) {
    cairn_error refusal;
    cairn_message message = crn_message_about(request, CAIRN_TOPIC_VALIDATE_STATE);
    message.info = info;
    message.refusal = crn_error_clear(&refusal);
    for (size_t i = 0; i < roster->count; i++) {
        tell_module(storage, roster, i, message);
        if (refusal.code != CAIRN_OK)
            return cairn_refuse(error, "module \"%s\" refuses it: %s", roster->modules[i].name,
                                refusal.message);
    }
    return true;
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

void crn_warn_of_conflicts(cairn_storage *storage, const cairn_slot *slot) {
    if (!slot->conflict_count)
        return;
    const cairn_slot *side = slot->conflicts[0];
    cairn_error warning;
    crn_error_set(crn_error_clear(&warning), CAIRN_ERROR_CONFLICT,
                  "other progress%s%s is kept as a conflict, in %s", side->device[0] ? " from " : "",
                  side->device, side->path);
    crn_error_in_file(&warning, slot->path);
    crn_storage_warn(storage, &warning);
}

static void tell_of_batch(cairn_storage *storage, cairn_batch_edge edge) {
    const cairn_storage_options *options = &storage->settings.options;
    storage->callbacks++;
    if (options->write_batch)
        options->write_batch(options->user, edge);
    storage->callbacks--;
}

void crn_begin_batch(cairn_storage *storage) {
    if (storage->batches++ == 0)
        tell_of_batch(storage, CAIRN_BATCH_BEGIN);
}

void crn_end_batch(cairn_storage *storage) {
    if (--storage->batches == 0)
        tell_of_batch(storage, CAIRN_BATCH_END);
}

bool crn_check_not_nested(const cairn_storage *storage, cairn_error *error) {
    return !storage->callbacks ||
           crn_fail(error, CAIRN_ERROR_CONFLICT, "storage cannot do this from one of its own callbacks");
}
