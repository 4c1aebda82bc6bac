#include "storage/storage.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"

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

static bool keep_subscription(cairn_storage *storage, cairn_subscription subscription, cairn_error *error) {
    if (!subscription)
        return false;
    crn_put(&storage->subscriptions, &subscription, sizeof subscription);
    if (!storage->subscriptions.failed)
        return true;
    cairn_bus_unsubscribe(storage->bus, subscription);
    return crn_fail_memory(error);
}

static bool listen_to(cairn_storage *storage, const char *topic, cairn_handler handler, cairn_error *error) {
    return keep_subscription(storage, cairn_bus_subscribe(storage->bus, topic, handler, storage, error),
                             error);
}

static bool join_roots(cairn_storage *storage, cairn_root root, cairn_error *error) {
    if (root.mode == CAIRN_ROOT_IS_GROUP) {
        for (size_t i = 0; i < root.count; i++)
            if (!join_roots(storage, ((const cairn_root *)root.address)[i], error))
                return false;
        return true;
    }
    return keep_subscription(storage, crn_bus_join_root(storage->bus, root, error), error);
}

static bool set_up(cairn_storage *storage, const cairn_storage_options *given, cairn_error *error) {
    const cairn_storage_options *options = &storage->settings.options;
    if (!crn_settings_init(&storage->settings, storage->context, given, error))
        return false;
    storage->bus = options->bus ? options->bus : cairn_bus_create(storage->context, error);
    storage->packages = storage->bus ? cairn_image_create(storage->context, error) : NULL;
    return storage->packages && listen_to(storage, CAIRN_TOPIC_REQUEST_SAVE, crn_on_request, error) &&
           listen_to(storage, CAIRN_TOPIC_REQUEST_LOAD, crn_on_request, error) &&
           listen_to(storage, CAIRN_TOPIC_MODULE_STATE, crn_on_answer, error) &&
           (!options->roots.address || join_roots(storage, options->roots, error));
}

cairn_storage *cairn_storage_create(cairn_context *context, const cairn_storage_options *options,
                                    cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    cairn_storage *storage = crn_allocate_array(&crn_context_host(context)->allocator, 1, sizeof *storage);
    if (!storage) {
        (void)crn_fail_memory(error);
        return NULL;
    }
    storage->context = context;
    storage->subscriptions.allocator = &storage->settings.host.allocator;
    storage->is_safe = true;
    if (set_up(storage, options, error))
        return storage;
    cairn_storage_destroy(storage);
    return NULL;
}

void cairn_storage_destroy(cairn_storage *storage) {
    if (!storage)
        return;
    crn_end_requests(storage);
    for (size_t i = 0; i < CRN_LENGTH(&storage->subscriptions, cairn_subscription); i++)
        cairn_bus_unsubscribe(storage->bus, CRN_ITEMS(&storage->subscriptions, cairn_subscription)[i]);
    crn_buffer_free(&storage->subscriptions);
    if (!storage->settings.options.bus)
        cairn_bus_destroy(storage->bus);
    cairn_image_destroy(storage->packages);
    volatile uint8_t *key =
        storage->settings.key; /* volatile, or the stores before a free would be dropped */
    for (size_t i = 0; i < CAIRN_KEY_SIZE; i++)
        key[i] = 0;
    const cairn_allocator allocator = storage->settings.host.allocator;
    crn_release(&allocator, storage);
}
