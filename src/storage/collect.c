/* The game's side of a save: asking the modules, and capturing their roots as one graph. */
#include <time.h>

#include "base/error.h"
#include "storage/metadata.h"
#include "storage/storage.h"

#define TIMESTAMP_SIZE 32

void crn_collect_begin(cairn_storage *storage) {
    cairn_error refusal;
    cairn_message message = crn_message_about(storage->first, CAIRN_TOPIC_COLLECT_STATES);
    message.action = "collect_state";
    message.refusal = crn_error_clear(&refusal);
    storage->first->stage = CAIRN_ACTIVITY_COLLECTING;
    crn_send(storage, &message);
    if (refusal.code != CAIRN_OK && storage->error.code == CAIRN_OK)
        storage->error = refusal;
}

static void take_answer(cairn_storage *storage, crn_roster *roster, size_t index,
                        const cairn_message *answer) {
    crn_module *module = &roster->modules[index];
    cairn_root root = answer->root;
    module->is_ready = true;
    if (answer->error && answer->error->code != CAIRN_OK)
        crn_error_set(&storage->error, answer->error->code, "module \"%s\" cannot be saved: %s", module->name,
                      answer->error->message);
    else if (root.address && crn_name_root(&root, module->name, &storage->error))
        roster->roots[index] = root;
}

/* An answer that is late, repeated or from a module that joined since the request changes nothing. */
void crn_on_answer(void *user, const cairn_message *message) {
    cairn_storage *storage = user;
    crn_request *request = storage->first;
    if (!request || request->stage != CAIRN_ACTIVITY_COLLECTING || request->number != message->request ||
        !message->module)
        return;
    crn_roster *roster = &request->roster;
    for (size_t i = 0; i < roster->count; i++)
        if (!roster->modules[i].is_ready && strcmp(roster->modules[i].name, message->module) == 0)
            take_answer(storage, roster, i, message);
}

static bool check_none_left(cairn_storage *storage) {
    const crn_roster *roster = &storage->first->roster;
    for (size_t i = 0; i < roster->count; i++)
        if (!crn_bus_has(storage->bus, roster->modules[i].subscription))
            return crn_fail(&storage->error, CAIRN_ERROR_CANCELLED, "module \"%s\" left before it was saved",
                            roster->modules[i].name);
    return true;
}

bool crn_collect_is_complete(cairn_storage *storage, bool time_is_up) {
    const crn_roster *roster = &storage->first->roster;
    if (storage->error.code != CAIRN_OK || !check_none_left(storage))
        return false;
    size_t silent = 0;
    for (size_t i = 0; i < roster->count; i++) {
        const char *name = roster->modules[i].name;
        if (roster->modules[i].is_ready)
            continue;
        if (time_is_up && !silent)
            crn_error_set(&storage->error, CAIRN_ERROR_TIMEOUT, "no answer in time from module \"%s\"", name);
        else if (time_is_up)
            crn_error_append_reason(&storage->error, ", \"%s\"", name);
        silent++;
    }
    return !silent;
}

/* A clock that is out of range gives an empty text, which is no reason to lose a save. */
static void print_time(const cairn_storage_options *options, char text[TIMESTAMP_SIZE]) {
    const time_t now = options->now ? (time_t)options->now(options->user) : time(NULL);
    struct tm parts;
#ifdef _WIN32
    const bool in_range = gmtime_s(&parts, &now) == 0;
#else
    const bool in_range = gmtime_r(&now, &parts) != NULL;
#endif
    if (!in_range || !strftime(text, TIMESTAMP_SIZE, "%Y-%m-%dT%H:%M:%SZ", &parts))
        text[0] = '\0';
}

static cairn_slot *describe_save(cairn_storage *storage) {
    const cairn_storage_options *options = &storage->settings.options;
    char timestamp[TIMESTAMP_SIZE];
    char ancestry[CRN_ANCESTRY_TEXT_SIZE];
    if (!crn_ancestry_add_save(&storage->ancestry, options->device, &storage->error))
        return NULL;
    crn_ancestry_print(&storage->ancestry, ancestry);
    print_time(options, timestamp);
    cairn_slot slot = {.timestamp = timestamp,
                       .is_autosave = storage->first->kind == CRN_REQUEST_AUTOSAVE,
                       .is_readable = true,
                       .game = options->game,
                       .game_version = options->game_version,
                       .format_version = CAIRN_FORMAT_VERSION,
                       .revision = CAIRN_FORMAT_REVISION,
                       .format = options->format,
                       .ancestry = ancestry,
                       .device = options->device,
                       .is_from_this_device = options->device[0] != '\0',
                       .details = {.game_time = storage->timers.game_time}};
    if (options->describe)
        options->describe(options->user, storage->first->slot.text, &slot.details);
    return crn_slot_copy(&storage->settings.host.allocator, &slot, &storage->error);
}

bool crn_collect_capture(cairn_storage *storage) {
    const crn_roster *roster = &storage->first->roster;
    crn_opened *file = &storage->job.file;
    /* It would rotate a real autosave away. */
    if (storage->first->kind == CRN_REQUEST_AUTOSAVE && crn_roster_is_empty(roster))
        return crn_fail(&storage->error, CAIRN_ERROR_CANCELLED,
                        "there is no game to autosave: every root is NULL");
    file->info = describe_save(storage);
    if (!file->info || !check_none_left(storage))
        return false;
    const cairn_storage_options *settings = &storage->settings.options;
    if (settings->validate_saves &&
        !(crn_ask_modules(storage, storage->first, roster, file->info, &storage->error) &&
          check_none_left(storage)))
        return false;
    const cairn_save_options options = {.keep_object = settings->keep_object,
                                        .keep_property = settings->keep_property,
                                        .validate = settings->validate_saves,
                                        .user = settings->user};
    file->image = cairn_image_copy(storage->packages, &storage->error);
    return file->image && cairn_capture(storage->context, file->image,
                                        cairn_roots(roster->roots, roster->count), &options, &storage->error);
}
