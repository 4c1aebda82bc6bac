/* What games ask of storage besides slots: names, intervals, settings, validation and filters. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

STORAGE_SUITE(conveniences);

Test(conveniences, any_text_makes_a_valid_slot_name) {
    const char *const pairs[][2] = {{"Ada the 3rd", "Ada the 3rd"},
                                    {"  ../a/b: \"c\"?\n", "_a_b_ _c__"},
                                    {"", "_"},
                                    {"...", "_"},
                                    {"con", "_con"},
                                    {"LPT1.old", "_LPT1.old"},
                                    {"\xE5\x8B\x87\xFF\x1B", "\xE5\x8B\x87__"}};
    char name[CAIRN_SLOT_NAME_SIZE];
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        cairn_slot_name_from_text(name, pairs[i][0]);
        cr_assert_str_eq(name, pairs[i][1]);
    }
    open_game((cairn_storage_options){0});
    const char *const pieces[] = {"a",    ".",  " ",    "/",           "nul", "\xC3\xA9", "\xF0\x9F\x90\x89",
                                  "\xC3", "\t", "COM1", "\xE2\x80\xA8"};
    uint64_t random = 1;
    for (int round = 0; round < 500; round++) {
        char text[512] = "";
        for (uint64_t count = next_random(&random) % (round % 2 ? 4 : 100), used = 0; count--;
             used = strlen(text))
            (void)snprintf(text + used, sizeof text - used, "%s", pieces[next_random(&random) % 11]);
        cairn_slot_name_from_text(name, text);
        cr_assert(!cairn_storage_info(storage, name, &error) && error.code == CAIRN_ERROR_NOT_FOUND, "%s",
                  error.message);
        cairn_slot_name_from_text(text, name);
        cr_assert_str_eq(text, name);
    }
}

Test(conveniences, the_autosave_interval_changes_in_play) {
    open_game((cairn_storage_options){0});
    cr_assert(play_to(cairn, &game, 1));
    cairn_storage_update(storage, 50);
    ASSERT_OK(cairn_storage_set_autosave_interval(storage, 60, &error));
    cairn_storage_update(storage, 9);
    cr_assert_eq(heard.endings, 0);
    cairn_storage_update(storage, 1);
    cr_assert_eq(heard.endings, 1);
    ASSERT_OK(cairn_storage_set_autosave_interval(storage, CAIRN_OFF, &error));
    ASSERT_FAILS(cairn_storage_set_autosave_interval(storage, -5, &error), CAIRN_ERROR_ARGUMENT,
                 "autosave_interval");
    cairn_storage_update(storage, 9999);
    cr_assert_eq(heard.endings, 1);
}

/* ---- Settings ---- */

typedef struct Settings {
    int volume;
    bool fullscreen;
} Settings;

static bool is_audible(const void *settings, cairn_error *problem) {
    const int volume = ((const Settings *)settings)->volume;
    return volume <= 11 || cairn_refuse(problem, "a volume of %d is too loud", volume);
}

static const Settings default_settings = {.volume = 5};

CAIRN_TYPE(Settings, .defaults = &default_settings, .validate = is_audible)
    CAIRN_PROP(volume)
    CAIRN_PROP(fullscreen)
CAIRN_END

static Settings settings;

static bool load_settings(void) {
    settings = (Settings){.volume = -1};
    return cairn_load_settings(cairn, temp_path("new/folder/settings.cairn"),
                               CAIRN_IN_PLACE(Settings, settings), NULL, &error);
}

static bool save_settings(void) {
    return cairn_save_settings(cairn, temp_path("new/folder/settings.cairn"),
                               CAIRN_IN_PLACE(Settings, settings), &error);
}

Test(conveniences, settings_start_as_defaults_and_are_edited_without_a_warning) {
    open_game((cairn_storage_options){0});
    ASSERT_OK(load_settings() && settings.volume == 5);
    settings.volume = 7;
    ASSERT_OK(save_settings() && load_settings() && settings.volume == 7);
    const char *path = temp_path("new/folder/settings.cairn");
    cr_assert_eq(
        run(NULL,
            "sed -i 's/volume=7/volume = 9\\n  fullscreen = true/; s/$/\\r/; 1s/^/\\xef\\xbb\\xbf/' '%s'",
            path),
        0);
    ASSERT_OK(load_settings() && settings.volume == 9 && settings.fullscreen && save_settings());
    cr_assert_eq(heard.warnings, 0, "%s", heard.warning.message);
    cr_assert_neq(run(NULL, "ls '%s' | grep damaged", temp_path("new/folder")), 0);
    write_file(temp_path("new/folder/settings.cairn"), "", 0);
    ASSERT_OK(load_settings() && settings.volume == 5);
}

Test(conveniences, settings_with_a_mistake_are_refused_and_then_kept) {
    open_game((cairn_storage_options){0});
    const char *const mistakes[] = {"volume=1O", "volume=99"};
    for (size_t i = 0; i < 2; i++) {
        settings.volume = 10;
        ASSERT_OK(save_settings());
        edit_file(temp_path("new/folder/settings.cairn"), "volume=10", mistakes[i]);
        cr_assert(!load_settings() && error.line && settings.volume == -1, "%s", error.message);
        ASSERT_OK(save_settings());
        cr_assert_eq(run(NULL, "grep %s '%s'", mistakes[i], temp_path("new/folder/settings.cairn.damaged")),
                     0);
    }
}

/* ---- Validation ---- */

static void refuse_the_poor(void *user, const cairn_message *message) {
    (void)user;
    if (cairn_message_is(message, CAIRN_TOPIC_COLLECT_STATES))
        cairn_bus_answer(bus, message->request, message->module);
    else if (cairn_message_is(message, CAIRN_TOPIC_VALIDATE_STATE) && game.hero->gold < 0)
        cairn_refuse(message->refusal, "the hero is in debt");
}

Test(conveniences, validators_can_refuse_a_save_before_any_file_changes) {
    open_context((cairn_context_options){0});
    ASSERT_OK(cairn_bus_join(bus, "hero", CAIRN_ROOT(Hero, game.hero), refuse_the_poor, NULL, &error));
    const cairn_root roots =
        CAIRN_ROOTS(CAIRN_IN_PLACE(World, game.world), CAIRN_IN_PLACE(Settings, settings));
    open_game((cairn_storage_options){.bus = bus, .roots = roots, .validate_saves = true});
    save_at(1, "slot");
    settings.volume = 12;
    ASSERT_FAILS(cairn_storage_save(storage, "slot", &error), CAIRN_ERROR_REFUSED,
                 "settings: a volume of 12");
    settings.volume = 1;
    game.hero->gold = -1;
    ASSERT_FAILS(cairn_storage_save(storage, "slot", &error), CAIRN_ERROR_REFUSED, "in debt");
    cr_assert_str_eq(folder_listing(), "slot.cairn ");
    cr_assert_eq(turn_in("slot"), 1);
}

typedef struct Duel {
    Monster *foe;
} Duel;

static bool has_foe(const void *duel, cairn_error *problem) {
    return ((const Duel *)duel)->foe || cairn_refuse(problem, "a duel needs a foe");
}

CAIRN_TYPE(Duel, .validate = has_foe)
    CAIRN_REF(foe, Monster)
CAIRN_END

static bool keep_all_but_monsters(void *user, cairn_type type, const void *object) {
    (void)user, (void)object;
    return type != CAIRN_TYPE_OF(Monster);
}

Test(conveniences, validators_see_what_a_filter_leaves) {
    open_context((cairn_context_options){0});
    Duel duel = {&(Monster){.hp = 1}};
    cairn_save_options options = {.validate = true};
    ASSERT_OK(cairn_save_file(cairn, temp_path("duel"), CAIRN_IN_PLACE(Duel, duel), &options, &error));
    options.keep_object = keep_all_but_monsters;
    ASSERT_FAILS(cairn_save_file(cairn, temp_path("duel"), CAIRN_IN_PLACE(Duel, duel), &options, &error),
                 CAIRN_ERROR_REFUSED, "needs a foe");
}

/* ---- The options of plain saves and loads ---- */

static bool keep_all_but_gold(void *user, cairn_type type, const char *property) {
    (void)type;
    return strcmp(property, user) != 0;
}

Test(conveniences, slots_take_filters_and_an_allocator) {
    open_game((cairn_storage_options){
        .keep_object = keep_all_but_monsters, .keep_property = keep_all_but_gold, .user = "gold"});
    save_at(1, "slot");
    ASSERT_OK(cairn_storage_load(storage, "slot", &error));
    cr_assert(game.world.turn == 1 && !game.world.boss && !game.hero->foe && game.hero->gold == 0);

    counting_heap heap = {0};
    const cairn_allocator allocator = counting_allocator(&heap);
    small_game other = {0};
    const cairn_storage_options options = {
        .roots = ROOTS_OF(other), .save_path = temp_path("saves"), .allocator = &allocator};
    cairn_storage *second = cairn_storage_create(cairn, &options, &error);
    ASSERT_OK(second && cairn_storage_load(second, "slot", &error));
    cr_assert(other.hero && heap.live == 1);
    cairn_storage_destroy(second);
    allocator.release(allocator.user, other.hero);
}
