/* The topics through which storage talks to a game's modules, and a small bus to carry them.
 *
 * Delivery is synchronous and in the order of subscription. A handler may publish, subscribe and unsubscribe.
 * A bus belongs to the game's thread. */
#ifndef CAIRN_BUS_H
#define CAIRN_BUS_H

#include <cairn/root.h>

CAIRN_BEGIN_C

/* To storage. Each comment lists the fields of cairn_message that count. */
#define CAIRN_TOPIC_REQUEST_SAVE "game:request_save"    /* slot (NULL for the quicksave), data */
#define CAIRN_TOPIC_REQUEST_LOAD "game:request_load"    /* the same */
#define CAIRN_TOPIC_MODULE_STATE "storage:module_state" /* request, module; optionally root or error */

/* From storage. All have `request`, and `data` from the message that made the request. */
#define CAIRN_TOPIC_COLLECT_STATES "storage:collect_states" /* action, slot, refusal; module and root */
#define CAIRN_TOPIC_SAVE_COMPLETE "storage:save_complete"   /* slot, info; error if it is not durable */
#define CAIRN_TOPIC_LOAD_COMPLETE "storage:load_complete"   /* slot, info; error if a backup was loaded */
#define CAIRN_TOPIC_SAVE_FAILED "storage:save_failed"       /* slot, error */
#define CAIRN_TOPIC_LOAD_FAILED "storage:load_failed"       /* slot, error */

/* From storage, with no request: something else, such as a sync tool, has replaced or deleted the slot that
 * the game last loaded or saved. */
#define CAIRN_TOPIC_SLOT_CHANGED \
    "storage:slot_changed" /* slot; info of the new file, or error if it is gone */

/* From storage, with no request: one for each file that the player chose after cairn_storage_upload. */
#define CAIRN_TOPIC_UPLOAD_COMPLETE "storage:upload_complete" /* slot, info */
#define CAIRN_TOPIC_UPLOAD_FAILED "storage:upload_failed"     /* error */

/* From storage during a load, in this order, each followed by ":" and a module's name. All have module, root,
 * slot and info. The first is also sent before a save with `validate_saves`, and by cairn_storage_latest
 * about a file that was edited. */
#define CAIRN_TOPIC_VALIDATE_STATE "storage:validate_state" /* every root holds the new state; refusal */
#define CAIRN_TOPIC_DISPOSE_STATE "storage:dispose_state"   /* every root holds the old state, to free */
#define CAIRN_TOPIC_RESTORE_STATE "storage:restore_state"   /* the load has succeeded */

typedef struct cairn_bus cairn_bus;
typedef struct cairn_slot cairn_slot; /* see storage.h */

/* A message and all that it points to last until its handler returns. */
typedef struct cairn_message {
    const char *topic;
    const char *action; /* "collect_state" */
    uint64_t request;   /* from 1; the same in every message about one save or load */
    const char *slot;   /* the file's name without ".cairn" */
    const char *module;
    /* In an answer: what to save in place of the root that the module joined with. It is read after the last
     * module has answered, so it must last until the save completes or fails. */
    cairn_root root;
    const cairn_slot *info; /* the file's path, timestamp, version and other metadata */
    const cairn_error *error;
    cairn_error *refusal; /* pass it to cairn_refuse to stop the save or the load */
    void *data;           /* the game's own */
    uintptr_t reserved[8];
} cairn_message;

typedef void (*cairn_handler)(void *user, const cairn_message *message);

/* Never 0, which is what a failure returns. */
typedef uint64_t cairn_subscription;

/* The bus copies the context's allocator and does not refer to the context afterwards. The caller destroys
 * it, after any storage that uses it and not from a handler. NULL is ignored. */
CAIRN_API cairn_bus *cairn_bus_create(cairn_context *context, cairn_error *error);
CAIRN_API void cairn_bus_destroy(cairn_bus *bus);

/* A topic that ends in "*" matches all that start with the rest of it. The topic is copied. A subscription
 * made during a delivery does not get that message. */
CAIRN_API cairn_subscription cairn_bus_subscribe(cairn_bus *bus, const char *topic, cairn_handler handler,
                                                 void *user, cairn_error *error);

/* Subscribes a module, whose state is then part of every save and load as the root called `module`. The name
 * is copied, and must be an identifier that no other module has. `root` is one pointer or in-place root,
 * whose address must last until the module unsubscribes.
 *
 * The handler gets CAIRN_TOPIC_COLLECT_STATES, which it must answer, and the module's three load topics. A
 * module with a NULL handler is always ready to be saved. */
CAIRN_API cairn_subscription cairn_bus_join(cairn_bus *bus, const char *module, cairn_root root,
                                            cairn_handler handler, void *user, cairn_error *error);

/* Ends a subscription of either sort at once. One that is not there is ignored. */
CAIRN_API void cairn_bus_unsubscribe(cairn_bus *bus, cairn_subscription subscription);

CAIRN_API void cairn_bus_publish(cairn_bus *bus, const cairn_message *message);

/* Publishes CAIRN_TOPIC_MODULE_STATE: the root that `module` joined with is ready for that request. */
CAIRN_API void cairn_bus_answer(cairn_bus *bus, uint64_t request, const char *module);

/* Whether the message's topic is `topic`, alone or followed by ":" and more. Any thread. */
CAIRN_API bool cairn_message_is(const cairn_message *message, const char *topic);

CAIRN_END_C

#endif
