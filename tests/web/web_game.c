/* A small game with storage and no script of its own, which storage_test.js drives. All that it hears goes to
 * the console, a line each. */
#include <cairn/cairn.h>
#include <emscripten.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Hero {
    int gold;
    char *diary;
} Hero;

CAIRN_TYPE(Hero)
    CAIRN_PROP(gold)
    CAIRN_PROP(diary)
CAIRN_END

static Hero hero;
static cairn_context *cairn;
static cairn_storage *storage;
static cairn_error error;

static void on_message(void *user, const cairn_message *message) {
    (void)user;
    if (strstr(message->topic, "_complete") || strstr(message->topic, "_failed") ||
        strstr(message->topic, "_changed"))
        printf("%s %s%s%s\n", message->topic, message->slot, message->error ? ": " : "",
               message->error ? message->error->message : "");
}

static void on_warning(void *user, const cairn_error *warning) {
    (void)user;
    printf("warning: %s\n", warning->message);
}

static bool open_storage(const char *game) {
    cairn_storage_destroy(storage);
    const cairn_storage_options options = {
        .roots = CAIRN_IN_PLACE(Hero, hero), .game = game, .free_old = true, .handler = on_message};
    storage = cairn_storage_create(cairn, &options, &error);
    return storage != NULL;
}

/* Letters that the browser cannot compress much. */
static bool write_diary(size_t size) {
    free(hero.diary);
    hero.diary = calloc(size + 1, 1);
    for (size_t i = 0; hero.diary && i < size; i++)
        hero.diary[i] = (char)('a' + rand() % 26);
    return hero.diary != NULL;
}

/* Each slot's name, with a + for each conflict. */
static bool list_slots(char *answer, size_t room) {
    cairn_slot_list list;
    if (!cairn_storage_list(storage, &list, &error))
        return false;
    answer[0] = '\0';
    for (size_t i = 0, used = 0; i < list.count && used < room; i++)
        used += (size_t)snprintf(answer + used, room - used, "%s%s%.*s", i ? "," : "", list.slots[i]->name,
                                 (int)list.slots[i]->conflict_count, "++++++++");
    cairn_slot_list_free(&list);
    return true;
}

static bool use_listed(const char *verb, const char *name) {
    cairn_slot *slot = cairn_storage_info(storage, name, &error);
    bool done = false;
    if (slot && strcmp(verb, "download") == 0)
        done = cairn_storage_download(storage, slot, &error);
    else if (slot && slot->conflict_count && strcmp(verb, "load_other_side") == 0)
        done = cairn_storage_load_file(storage, slot->conflicts[0], &error);
    else if (slot && slot->conflict_count && strcmp(verb, "settle") == 0)
        done = cairn_storage_settle(storage, slot, slot->conflicts[0], &error);
    cairn_slot_free(slot);
    return done;
}

#define IS(word) (strcmp(verb, word) == 0)

static bool obey(const char *verb, const char *argument, char *answer, size_t room) {
    static const char *const commits[] = {"done", "pending", "failed"};
    if (IS("gold")) {
        hero.gold = argument[0] ? (int)strtol(argument, NULL, 10) : hero.gold;
        return snprintf(answer, room, "%d", hero.gold) > 0;
    }
    if (IS("commit")) {
        const cairn_commit commit = cairn_last_commit(&error);
        return snprintf(answer, room, "%s%s%s", commits[commit], error.code ? ": " : "", error.message) > 0;
    }
    if (IS("busy"))
        return snprintf(answer, room, "%d", cairn_storage_activity(storage) != CAIRN_ACTIVITY_IDLE) > 0;
    if (IS("update") || IS("check")) {
        IS("update") ? cairn_storage_update(storage, 0) : cairn_storage_check_slot(storage);
        return true;
    }
    return IS("open")            ? open_storage(argument)
           : IS("diary")         ? write_diary(strtoul(argument, NULL, 10))
           : IS("list")          ? list_slots(answer, room)
           : IS("request_save")  ? cairn_storage_request_save(storage, argument) != 0
           : IS("request_load")  ? cairn_storage_request_load(storage, argument) != 0
           : IS("save")          ? cairn_storage_save(storage, argument, &error)
           : IS("load")          ? cairn_storage_load(storage, argument, &error)
           : IS("delete")        ? cairn_storage_delete(storage, argument, &error)
           : IS("copy_hero")     ? cairn_storage_copy(storage, "hero", argument, &error)
           : IS("upload")        ? cairn_storage_upload(storage, &error)
           : IS("save_file")     ? cairn_save_file(cairn, argument, CAIRN_IN_PLACE(Hero, hero), NULL, &error)
           : IS("load_file")     ? cairn_load_file(cairn, argument, CAIRN_IN_PLACE(Hero, hero), NULL, &error)
           : IS("save_settings") ? cairn_save_settings(cairn, argument, CAIRN_IN_PLACE(Hero, hero), &error)
           : IS("load_settings")
               ? cairn_load_settings(cairn, argument, CAIRN_IN_PLACE(Hero, hero), NULL, &error)
               : use_listed(verb, argument);
}

static char line[2048];

/* The test writes a verb and its argument here, and finds the answer here after `run`. */
EMSCRIPTEN_KEEPALIVE char *line_address(void) {
    return line;
}

EMSCRIPTEN_KEEPALIVE void run(void) {
    char verb[sizeof line];
    memcpy(verb, line, sizeof line);
    char *argument = verb + strcspn(verb, " ");
    if (*argument)
        *argument++ = '\0';
    (void)snprintf(line, sizeof line, "ok");
    if (!obey(verb, argument, line, sizeof line))
        (void)snprintf(line, sizeof line, "error: %s", error.message);
}

static void frame(void) {
    cairn_storage_update(storage, 0);
}

int main(void) {
    cairn = cairn_context_create(&(cairn_context_options){.warn = on_warning});
    if (!cairn || !open_storage("small"))
        return EXIT_FAILURE;
    if (cairn_storage_has(storage, "hero") && !cairn_storage_load(storage, "hero", &error))
        return EXIT_FAILURE;
    printf("started with %d gold\n", hero.gold);
    emscripten_set_main_loop(frame, 100, false);
    return EXIT_SUCCESS;
}
