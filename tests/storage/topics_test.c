/* The bus, and saving and loading through its topics. */
#include "fixture.h"

STORAGE_SUITE(topics);

typedef struct test_module {
    cairn_subscription subscription;
    bool is_silent;
    bool refuses;
    uint64_t request;
    int turn_validated;
    int turn_disposed;
    int turn_restored;
} test_module;

static test_module hero;
static test_module world;

static void handle(void *user, const cairn_message *message) {
    test_module *module = user;
    if (cairn_message_is(message, CAIRN_TOPIC_COLLECT_STATES)) {
        cr_assert_str_eq(message->action, "collect_state");
        module->request = message->request;
        if (!module->is_silent)
            cairn_bus_answer(bus, message->request, message->module);
    } else if (cairn_message_is(message, CAIRN_TOPIC_VALIDATE_STATE)) {
        module->turn_validated = turn_of(&game);
        if (module->refuses)
            cairn_refuse(message->refusal, "the map is upside down");
    } else if (cairn_message_is(message, CAIRN_TOPIC_DISPOSE_STATE)) {
        module->turn_disposed = turn_of(&game);
    } else {
        cr_assert_eq(message->root.address, module == &hero ? (void *)&game.hero : (void *)&game.world);
        module->turn_restored = turn_of(&game);
    }
}

static void join_modules(void) {
    open_context((cairn_context_options){0});
    open_game((cairn_storage_options){.bus = bus, .game_version = "1.2"});
    ASSERT_OK(hero.subscription =
                  cairn_bus_join(bus, "hero", CAIRN_ROOT(Hero, game.hero), handle, &hero, &error));
    ASSERT_OK(world.subscription =
                  cairn_bus_join(bus, "world", CAIRN_IN_PLACE(World, game.world), handle, &world, &error));
    cr_assert(play_to(cairn, &game, 1));
}

static void request(const char *topic, const char *slot) {
    heard = (storage_record){0};
    cairn_bus_publish(bus, &(cairn_message){.topic = topic, .slot = slot});
    cairn_storage_update(storage, 0);
}

static void assert_save_failed(cairn_code code, const char *text) {
    error = heard.error;
    ASSERT_FAILS(heard.error.code == CAIRN_OK, code, text);
    cr_assert_str_eq(heard.topics, "collect_states save_failed ");
    cr_assert_not(cairn_storage_has(storage, heard.slot));
    cr_assert_eq(cairn_storage_activity(storage), CAIRN_ACTIVITY_IDLE);
}

Test(topics, a_save_and_a_load_send_their_messages_in_order) {
    join_modules();
    request(CAIRN_TOPIC_REQUEST_SAVE, NULL);
    cr_assert_str_eq(heard.topics, "collect_states save_complete ");
    cr_assert_str_eq(heard.slot, "quicksave");
    cr_assert_str_eq(heard.timestamp, "2031-05-17T08:30:00Z");
    cr_assert(play_to(cairn, &game, 2));
    request(CAIRN_TOPIC_REQUEST_LOAD, "quicksave");
    cr_assert_str_eq(heard.topics,
                     "validate_state:hero validate_state:world dispose_state:hero dispose_state:world "
                     "restore_state:hero restore_state:world load_complete ");
    cr_assert_str_eq(heard.version, "1.2");
    cr_assert(hero.turn_validated == 1 && hero.turn_disposed == 2 && hero.turn_restored == 1);
    cr_assert(world.turn_validated == 1 && world.turn_disposed == 2 && world.turn_restored == 1);
}

Test(topics, an_answer_may_come_frames_later_and_all_roots_are_captured_then) {
    join_modules();
    world.is_silent = true;
    request(CAIRN_TOPIC_REQUEST_SAVE, "slot");
    cairn_storage_update(storage, 4.9);
    cairn_bus_answer(bus, world.request + 1, "world");
    cairn_bus_answer(bus, world.request, "hero");
    cairn_storage_update(storage, 0);
    cr_assert_eq(cairn_storage_activity(storage), CAIRN_ACTIVITY_COLLECTING);
    cr_assert(play_to(cairn, &game, 2));
    cairn_bus_answer(bus, world.request, "world");
    cairn_storage_update(storage, 1);
    cr_assert_str_eq(heard.topics, "collect_states save_complete ");
    cr_assert_eq(turn_in("slot"), 2);
}

Test(topics, the_deadline_names_the_silent_modules_and_a_late_answer_changes_nothing) {
    join_modules();
    hero.is_silent = world.is_silent = true;
    request(CAIRN_TOPIC_REQUEST_SAVE, "slot");
    cairn_storage_update(storage, 5);
    cairn_bus_answer(bus, hero.request, "hero");
    cairn_bus_answer(bus, world.request, "world");
    cairn_storage_update(storage, 1);
    assert_save_failed(CAIRN_ERROR_TIMEOUT, "module \"hero\", \"world\"");
    hero.is_silent = false;
    ASSERT_FAILS(cairn_storage_save(storage, "slot", &error), CAIRN_ERROR_TIMEOUT, "from module \"world\"");
    world.is_silent = false;
    save_at(2, "slot");
}

Test(topics, a_module_that_joins_after_the_request_is_not_waited_for) {
    join_modules();
    World late = {0};
    static test_module silent = {.is_silent = true};
    cairn_storage_request_save(storage, "slot");
    ASSERT_OK(cairn_bus_join(bus, "late", CAIRN_IN_PLACE(World, late), handle, &silent, &error));
    cairn_storage_update(storage, 0);
    cr_assert_str_eq(heard.topics, "collect_states save_complete ");
}

Test(topics, a_module_that_leaves_during_collection_fails_the_save) {
    join_modules();
    world.is_silent = true;
    request(CAIRN_TOPIC_REQUEST_SAVE, "slot");
    cairn_bus_unsubscribe(bus, hero.subscription);
    cairn_storage_update(storage, 0);
    assert_save_failed(CAIRN_ERROR_CANCELLED, "module \"hero\" left");
}

Test(topics, an_answer_can_fail_the_save_or_bring_another_root) {
    join_modules();
    world.is_silent = true;
    request(CAIRN_TOPIC_REQUEST_SAVE, "slot");
    cairn_refuse(&error, "a cutscene is playing");
    cairn_message answer = {
        .topic = CAIRN_TOPIC_MODULE_STATE, .request = world.request, .module = "world", .error = &error};
    cairn_bus_publish(bus, &answer);
    cairn_storage_update(storage, 0);
    assert_save_failed(CAIRN_ERROR_REFUSED, "module \"world\" cannot be saved: a cutscene is playing");

    request(CAIRN_TOPIC_REQUEST_SAVE, "slot");
    World snapshot = {.turn = 77};
    answer.request = world.request;
    answer.error = NULL;
    answer.root = CAIRN_IN_PLACE(World, snapshot);
    cairn_bus_publish(bus, &answer);
    cairn_storage_update(storage, 0);
    ASSERT_OK(cairn_storage_load(storage, "slot", &error));
    cr_assert_eq(game.world.turn, 77);
}

static void capture_level(const char *package, int turn) {
    const World level = {.turn = turn};
    ASSERT_OK(cairn_capture(cairn, cairn_storage_packages(storage), CAIRN_IN_PLACE(World, level),
                            &(cairn_save_options){.package = package}, &error));
}

static int turn_of_level(const char *package) {
    World level = {.turn = -1};
    (void)cairn_restore(cairn, cairn_storage_packages(storage), CAIRN_IN_PLACE(World, level),
                        &(cairn_load_options){.package = package}, NULL);
    return level.turn;
}

static void read_level(void *turn, const cairn_message *message) {
    (void)message;
    *(int *)turn = turn_of_level("cellar");
}

Test(topics, one_refusal_leaves_every_module_and_package_as_it_was) {
    join_modules();
    capture_level("cellar", 10);
    save_at(1, "slot");
    save_at(1, "slot");
    capture_level("cellar", 20);
    capture_level("attic", 30);
    cr_assert(play_to(cairn, &game, 2));
    const Hero *before = game.hero;
    int validated = 0;
    ASSERT_OK(cairn_bus_subscribe(bus, CAIRN_TOPIC_VALIDATE_STATE ":hero", read_level, &validated, &error));
    world.refuses = true;
    request(CAIRN_TOPIC_REQUEST_LOAD, "slot");
    cr_assert_str_eq(heard.topics, "validate_state:hero validate_state:world load_failed ");
    cr_assert_str_eq(heard.error.reason, "module \"world\" refuses it: the map is upside down");
    cr_assert(game.hero == before && turn_of(&game) == 2);
    cr_assert(validated == 10 && turn_of_level("cellar") == 20 && turn_of_level("attic") == 30);
    world.refuses = false;
    cr_assert_eq(turn_in("slot"), 1);
    cr_assert(turn_of_level("cellar") == 10 && turn_of_level("attic") == -1);
}

Test(topics, a_module_that_the_file_lacks_gets_its_defaults) {
    join_modules();
    save_at(1, "slot");
    Hero rival = {.gold = 9, .hp = 1};
    ASSERT_OK(cairn_bus_join(bus, "rival", CAIRN_IN_PLACE(Hero, rival), NULL, NULL, &error));
    cr_assert_eq(turn_in("slot"), 1);
    cr_assert(rival.gold == 0 && rival.hp == 20);
}

Test(topics, the_state_of_a_module_that_the_game_lacks_is_kept_until_a_new_game) {
    join_modules();
    Hero rival = {.gold = 9};
    cairn_subscription joined = cairn_bus_join(bus, "rival", CAIRN_IN_PLACE(Hero, rival), NULL, NULL, &error);
    save_at(1, "slot");
    cairn_bus_unsubscribe(bus, joined);
    cr_assert_eq(turn_in("slot"), 1);
    save_at(2, "slot");
    capture_level("cellar", 10);
    ASSERT_OK(cairn_storage_new_game(storage, &error));
    cr_assert_eq(turn_of_level("cellar"), -1);
    save_at(3, "new");
    rival.gold = 1;
    ASSERT_OK(cairn_bus_join(bus, "rival", CAIRN_IN_PLACE(Hero, rival), NULL, NULL, &error));
    cr_assert(turn_in("slot") == 2 && rival.gold == 9);
    cr_assert(turn_in("new") == 3 && rival.gold == 0);
}

Test(topics, a_dynamic_value_is_a_module_with_no_registration) {
    join_modules();
    cairn_value script = {.kind = CAIRN_VALUE_INTEGER, .as.integer = 42};
    ASSERT_OK(cairn_bus_join(bus, "script", CAIRN_IN_PLACE(cairn_value, script), NULL, NULL, &error));
    save_at(1, "slot");
    script = (cairn_value){0};
    cr_assert(turn_in("slot") == 1 && script.kind == CAIRN_VALUE_INTEGER && script.as.integer == 42);
}

static void ask_again(void *user, const cairn_message *message) {
    cr_assert_eq(message->data, user);
    ASSERT_FAILS(cairn_storage_save(storage, "slot", &error), CAIRN_ERROR_CONFLICT, "own callbacks");
    cairn_bus_publish(bus, &(cairn_message){.topic = CAIRN_TOPIC_REQUEST_LOAD, .data = user});
    cairn_storage_update(storage, 0);
}

Test(topics, a_handler_that_asks_again_is_served_at_the_next_update) {
    join_modules();
    ASSERT_OK(cairn_bus_subscribe(bus, CAIRN_TOPIC_LOAD_FAILED, ask_again, &hero, &error));
    cairn_bus_publish(bus, &(cairn_message){.topic = CAIRN_TOPIC_REQUEST_LOAD, .data = &hero});
    for (int frame = 1; frame <= 3; frame++) {
        cairn_storage_update(storage, 0);
        cr_assert_eq(heard.endings, frame);
    }
}

static char deliveries[16];
static cairn_subscription listeners[3];

static void listen_once(void *letter, const cairn_message *message) {
    deliveries[strlen(deliveries)] = *(const char *)letter;
    if (*(const char *)letter != 'a')
        return;
    cairn_bus_unsubscribe(bus, listeners[0]);
    cairn_bus_unsubscribe(bus, listeners[1]);
    ASSERT_OK(cairn_bus_subscribe(bus, message->topic, listen_once, "d", &error));
}

Test(topics, handlers_may_change_the_subscriptions) {
    open_context((cairn_context_options){0});
    listeners[0] = cairn_bus_subscribe(bus, "door:open", listen_once, "a", &error);
    listeners[1] = cairn_bus_subscribe(bus, "door:open", listen_once, "b", &error);
    listeners[2] = cairn_bus_subscribe(bus, "door:*", listen_once, "c", &error);
    cairn_bus_publish(bus, &(cairn_message){.topic = "door:open"});
    cairn_bus_publish(bus, &(cairn_message){.topic = "door:open"});
    cairn_bus_publish(bus, &(cairn_message){.topic = "door:opened"});
    cairn_bus_publish(bus, &(cairn_message){.topic = "window:open"});
    cr_assert_str_eq(deliveries, "accdc");
}

Test(topics, a_module_needs_a_name_of_its_own_and_one_root) {
    join_modules();
    const cairn_root root = CAIRN_ROOT(Hero, game.hero);
    ASSERT_FAILS(cairn_bus_join(bus, "hero", root, NULL, NULL, &error), CAIRN_ERROR_CONFLICT,
                 "already joined");
    ASSERT_FAILS(cairn_bus_join(bus, "a:b", root, NULL, NULL, &error), CAIRN_ERROR_ARGUMENT,
                 "not an identifier");
    ASSERT_FAILS(cairn_bus_join(bus, "both", ROOTS_OF(game), NULL, NULL, &error), CAIRN_ERROR_ARGUMENT,
                 "exactly one root");
    cairn_bus_unsubscribe(bus, hero.subscription);
    cairn_bus_unsubscribe(bus, world.subscription);
    ASSERT_FAILS(cairn_storage_save(storage, "slot", &error), CAIRN_ERROR_ARGUMENT, "no module has joined");
}

typedef struct Bell {
    int rung;
} Bell;

static void ring(void *bell, void *user) {
    *(int *)user = ((const Bell *)bell)->rung;
}

CAIRN_TYPE(Bell, .post_load = ring)
    CAIRN_PROP(rung)
CAIRN_END

Test(topics, post_load_gets_the_games_user_pointer) {
    int noticed = 0;
    Bell bell = {7};
    open_context((cairn_context_options){0});
    open_game((cairn_storage_options){.bus = bus, .roots = CAIRN_IN_PLACE(Bell, bell), .user = &noticed});
    ASSERT_OK(cairn_storage_save(storage, NULL, &error) && cairn_storage_load(storage, NULL, &error));
    cr_assert_eq(noticed, 7);
}
