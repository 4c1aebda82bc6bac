/* The small game whose size CI holds. Each visit goes on from the newest save, plays one turn and saves. */
#include <cairn/cairn.h>
#include <emscripten.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Item {
    char name[16];
    float weight;
    struct Item *next;
} Item;

typedef struct Hero {
    int turn;
    Item *bag;
    Item *weapon;
} Hero;

CAIRN_TYPE(Item)
    CAIRN_PROP(name)
    CAIRN_PROP(weight)
    CAIRN_REF(next, Item)
CAIRN_END

CAIRN_TYPE(Hero)
    CAIRN_PROP(turn)
    CAIRN_REF(bag, Item)
    CAIRN_WEAK(weapon, Item)
CAIRN_END

static Hero hero;
static cairn_storage *storage;

static void on_storage(void *user, const cairn_message *message) {
    (void)user;
    if (cairn_message_is(message, CAIRN_TOPIC_SAVE_COMPLETE))
        printf("saved turn %d, with a %s\n", hero.turn, hero.weapon->name);
    else if (message->error)
        puts(message->error->message);
}

static bool go_on_from_newest_save(void) {
    cairn_error error;
    cairn_slot *latest = cairn_storage_latest(storage, &error);
    const bool is_ready =
        latest ? cairn_storage_load(storage, latest->name, &error) : error.code == CAIRN_ERROR_NOT_FOUND;
    cairn_slot_free(latest);
    return is_ready;
}

static bool play_turn(void) {
    Item *found = malloc(sizeof *found);
    if (!found)
        return false;
    *found = hero.bag ? (Item){"stone", 0.5F, hero.bag} : (Item){"sword", 3, NULL};
    hero.bag = found;
    hero.weapon = hero.weapon ? hero.weapon : found;
    hero.turn++;
    return true;
}

static void frame(void) {
    cairn_storage_update(storage, 1.0 / 60);
}

int main(void) {
    cairn_context *cairn = cairn_context_create(NULL);
    const cairn_storage_options options = {
        .game = "small", .roots = CAIRN_IN_PLACE(Hero, hero), .handler = on_storage};
    storage = cairn ? cairn_storage_create(cairn, &options, NULL) : NULL;
    if (!storage || !go_on_from_newest_save() || !play_turn())
        return EXIT_FAILURE;
    cairn_storage_request_save(storage, "hero");
    emscripten_set_main_loop(frame, 0, false);
    return EXIT_SUCCESS;
}
