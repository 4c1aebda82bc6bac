/* Making and destroying a storage. */
#include "storage/storage.h"

#include "base/error.h"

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
    storage->autosave_interval = options->autosave_interval;
    storage->history.is_synced = options->synced;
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
