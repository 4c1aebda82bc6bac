#include <cairn/bus.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/host.h"
#include "base/text.h"
#include "storage/roster.h"

typedef struct subscriber {
    cairn_subscription id;
    char *name; /* a topic, or a module's name */
    cairn_handler handler;
    void *user;
    bool is_module;
    cairn_root root;
} subscriber;

struct cairn_bus {
    cairn_allocator allocator;
    crn_buffer subscribers; /* in the order of their ids */
    cairn_subscription last_id;
};

static size_t subscriber_count(const cairn_bus *bus) {
    return CRN_LENGTH(&bus->subscribers, subscriber);
}

static subscriber *subscriber_at(const cairn_bus *bus, size_t index) {
    return &CRN_ITEMS(&bus->subscribers, subscriber)[index];
}

/* The index of the first subscriber whose id is at least `id`. */
static size_t subscription_index(const cairn_bus *bus, cairn_subscription id) {
    size_t low = 0;
    for (size_t high = subscriber_count(bus); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (subscriber_at(bus, middle)->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool crn_bus_has(const cairn_bus *bus, cairn_subscription subscription) {
    const size_t place = subscription_index(bus, subscription);
    return place < subscriber_count(bus) && subscriber_at(bus, place)->id == subscription;
}

cairn_bus *cairn_bus_create(cairn_context *context, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const cairn_allocator *allocator = &crn_context_host(context)->allocator;
    cairn_bus *bus = crn_allocate(allocator, sizeof *bus);
    if (bus)
        *bus = (cairn_bus){.allocator = *allocator, .subscribers = {.allocator = &bus->allocator}};
    else
        (void)crn_fail_memory(error);
    return bus;
}

void cairn_bus_destroy(cairn_bus *bus) {
    if (!bus)
        return;
    const cairn_allocator allocator = bus->allocator;
    for (size_t i = 0; i < subscriber_count(bus); i++)
        crn_release(&allocator, subscriber_at(bus, i)->name);
    crn_buffer_free(&bus->subscribers);
    crn_release(&allocator, bus);
}

static cairn_subscription add(cairn_bus *bus, const char *name, subscriber added, cairn_error *error) {
    added.name = crn_duplicate(&bus->allocator, crn_span_of(name));
    subscriber *room = added.name ? CRN_PUSH(&bus->subscribers, subscriber) : NULL;
    if (!room) {
        bus->subscribers.failed = false;
        crn_release(&bus->allocator, added.name);
        return crn_fail_memory(error);
    }
    added.id = ++bus->last_id;
    *room = added;
    return added.id;
}

cairn_subscription cairn_bus_subscribe(cairn_bus *bus, const char *topic, cairn_handler handler, void *user,
                                       cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    if (!topic || !handler)
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "a subscription needs a topic and a handler");
    return add(bus, topic, (subscriber){.handler = handler, .user = user}, error);
}

bool crn_name_root(cairn_root *root, const char *module, cairn_error *error) {
    root->name = module;
    root->name_is_implied = false;
    return (root->mode != CAIRN_ROOT_IS_GROUP && root->type && root->address) ||
           crn_fail(error, CAIRN_ERROR_ARGUMENT, "module \"%s\" needs exactly one root", module);
}

cairn_subscription cairn_bus_join(cairn_bus *bus, const char *module, cairn_root root, cairn_handler handler,
                                  void *user, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const crn_span name = crn_span_of(module);
    if (name.size >= CAIRN_NAME_SIZE || !crn_is_identifier(name))
        return crn_fail(error, CAIRN_ERROR_ARGUMENT,
                        "the module name \"%.*s\" is not an identifier of under %d bytes", CRN_SHOW(name),
                        CAIRN_NAME_SIZE);
    for (size_t i = 0; i < subscriber_count(bus); i++)
        if (subscriber_at(bus, i)->is_module && crn_span_is(name, subscriber_at(bus, i)->name))
            return crn_fail(error, CAIRN_ERROR_CONFLICT, "a module called \"%s\" has already joined", module);
    if (!crn_name_root(&root, module, error))
        return 0;
    return add(bus, module, (subscriber){.handler = handler, .user = user, .is_module = true, .root = root},
               error);
}

cairn_subscription crn_bus_join_root(cairn_bus *bus, cairn_root root, cairn_error *error) {
    char name[2 * CAIRN_NAME_SIZE];
    crn_copy_printable(name, sizeof name,
                       root.name && root.name_is_implied ? crn_implied_name(root.name)
                                                         : crn_span_of(root.name));
    const cairn_subscription joined = cairn_bus_join(bus, name, root, NULL, NULL, error);
    if (joined)
        subscriber_at(bus, subscription_index(bus, joined))->root.name_is_implied = root.name_is_implied;
    return joined;
}

void cairn_bus_unsubscribe(cairn_bus *bus, cairn_subscription subscription) {
    if (!crn_bus_has(bus, subscription))
        return;
    const size_t place = subscription_index(bus, subscription);
    subscriber *leaving = subscriber_at(bus, place);
    crn_release(&bus->allocator, leaving->name);
    memmove(leaving, leaving + 1, (subscriber_count(bus) - place - 1) * sizeof *leaving);
    bus->subscribers.size -= sizeof *leaving;
}

bool cairn_message_is(const cairn_message *message, const char *topic) {
    const size_t size = strlen(topic);
    return message->topic && strncmp(message->topic, topic, size) == 0 &&
           (message->topic[size] == '\0' || message->topic[size] == ':');
}

static bool topic_matches(const char *pattern, const char *topic) {
    const size_t size = strlen(pattern);
    return size && pattern[size - 1] == '*' ? strncmp(pattern, topic, size - 1) == 0
                                            : strcmp(pattern, topic) == 0;
}

static bool concerns_module(const cairn_message *message, const char *module) {
    static const char *const load_topics[] = {CAIRN_TOPIC_VALIDATE_STATE ":", CAIRN_TOPIC_DISPOSE_STATE ":",
                                              CAIRN_TOPIC_RESTORE_STATE ":"};
    for (size_t i = 0; i < CRN_COUNT(load_topics); i++)
        if (strncmp(message->topic, load_topics[i], strlen(load_topics[i])) == 0)
            return strcmp(message->topic + strlen(load_topics[i]), module) == 0;
    return strcmp(message->topic, CAIRN_TOPIC_COLLECT_STATES) == 0;
}

static void deliver_to_module(const subscriber *module, cairn_message message) {
    char name[CAIRN_NAME_SIZE]; /* outlasts an unsubscription by the handler */
    memcpy(name, module->name, strlen(module->name) + 1);
    message.root = module->root;
    message.module = message.root.name = name;
    module->handler(module->user, &message);
}

void cairn_bus_publish(cairn_bus *bus, const cairn_message *message) {
    if (!message->topic)
        return;
    /* Handlers may change the list, so the walk goes by id and not by index. */
    const cairn_subscription last = bus->last_id;
    for (size_t i = 0; i < subscriber_count(bus) && subscriber_at(bus, i)->id <= last;) {
        const subscriber next = *subscriber_at(bus, i);
        if (!next.is_module && topic_matches(next.name, message->topic))
            next.handler(next.user, message);
        else if (next.is_module && next.handler && concerns_module(message, next.name))
            deliver_to_module(&next, *message);
        i = subscription_index(bus, next.id + 1);
    }
}

void cairn_bus_answer(cairn_bus *bus, uint64_t request, const char *module) {
    cairn_bus_publish(
        bus, &(cairn_message){.topic = CAIRN_TOPIC_MODULE_STATE, .request = request, .module = module});
}

bool crn_roster_take(crn_roster *roster, const cairn_bus *bus, const cairn_allocator *allocator,
                     cairn_error *error) {
    const size_t most = subscriber_count(bus);
    *roster = (crn_roster){.modules = crn_allocate_array(allocator, most, sizeof(crn_module)),
                           .roots = crn_allocate_array(allocator, most, sizeof(cairn_root))};
    if (!roster->modules || !roster->roots)
        return crn_fail_memory(error);
    for (size_t i = 0; i < most; i++) {
        const subscriber *joined = subscriber_at(bus, i);
        if (!joined->is_module)
            continue;
        crn_module *module = &roster->modules[roster->count];
        *module = (crn_module){.subscription = joined->id, .is_ready = !joined->handler};
        memcpy(module->name, joined->name, strlen(joined->name) + 1);
        roster->roots[roster->count] = joined->root;
        roster->roots[roster->count++].name = module->name;
    }
    return roster->count ||
           crn_fail(error, CAIRN_ERROR_ARGUMENT, "storage has no roots, and no module has joined its bus");
}

static bool is_null(const cairn_root *root) {
    const void *target = NULL;
    if (root->mode != CAIRN_ROOT_IS_POINTER)
        return false;
    memcpy((void *)&target, root->address, sizeof target);
    return !target;
}

bool crn_roster_is_empty(const crn_roster *roster) {
    for (size_t i = 0; i < roster->count; i++)
        if (!is_null(&roster->roots[i]))
            return false;
    return roster->count;
}

bool crn_bus_is_empty(const cairn_bus *bus) {
    bool has_modules = false;
    for (size_t i = 0; i < subscriber_count(bus); i++) {
        const subscriber *joined = subscriber_at(bus, i);
        if (joined->is_module && (joined->handler || !is_null(&joined->root)))
            return false;
        has_modules |= joined->is_module;
    }
    return has_modules;
}

void crn_roster_free(crn_roster *roster, const cairn_allocator *allocator) {
    crn_release(allocator, roster->modules);
    crn_release(allocator, roster->roots);
    *roster = (crn_roster){0};
}
