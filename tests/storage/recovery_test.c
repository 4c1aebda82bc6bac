/* Backups, and files that cannot be loaded. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

STORAGE_SUITE(recovery);

static void save_turns(int first, int last) {
    for (int turn = first; turn <= last; turn++)
        save_at(turn, "slot");
}

static void assert_falls_back(int turn, const char *backup) {
    heard = (storage_record){0};
    cr_assert_eq(turn_in("slot"), turn);
    cr_assert(heard.used_backup && heard.endings == 1);
    cr_assert_not_null(strstr(heard.warning.message, backup), "%s", heard.warning.message);
    cr_assert_str_eq(heard.error.message, heard.warning.message);
}

static void assert_load_fails(cairn_code code, const char *text) {
    cr_assert(play_to(cairn, &game, 99));
    heard = (storage_record){0};
    ASSERT_FAILS(cairn_storage_load(storage, "slot", &error), code, text);
    cr_assert_not_null(strstr(error.message, "slot.cairn"), "%s", error.message);
    cr_assert_str_eq(heard.topics, "load_failed ");
    cr_assert_str_eq(heard.error.message, error.message);
    cr_assert_eq(turn_of(&game), 99);
}

Test(recovery, the_last_good_backup_is_loaded_with_a_warning) {
    for (size_t i = 0; i < format_count; i++) {
        open_game((cairn_storage_options){.format = formats[i]});
        save_turns(1, 6);
        cr_assert_str_eq(folder_listing(), "slot.cairn slot.cairn.3.bak slot.cairn.4.bak slot.cairn.5.bak ");
        cut_in_half(save_file("slot.cairn"));
        assert_falls_back(5, "slot.cairn.5.bak");
        write_file(save_file("slot.cairn"), "", 0);
        assert_falls_back(5, "slot.cairn.5.bak");
        write_file(save_file("slot.cairn.5.bak"), (const char[512]){0}, 512);
        assert_falls_back(4, "slot.cairn.4.bak");
        cairn_slot *info = cairn_storage_latest(storage, &error);
        cr_assert(info->is_backup && info->sequence == 4 && info->problem[0] && !error.code);
        cairn_slot_free(info);
        ASSERT_OK(cairn_storage_delete(storage, "slot", &error));
    }
}

static void sweep_damage(cairn_storage_options options, bool flips) {
    open_game(options);
    save_turns(1, 2);
    size_t size;
    char *bytes = read_file(save_file("slot.cairn"), &size);
    for (size_t at = 0; at + 1 < size; at += at < 32 ? 1 : 13) {
        write_file(save_file("slot.cairn"), bytes, at);
        assert_falls_back(1, "slot.cairn.1.bak");
        if (!flips)
            continue;
        write_file(save_file("slot.cairn"), bytes, size);
        flip_byte(save_file("slot.cairn"), at);
        assert_falls_back(1, "slot.cairn.1.bak");
    }
    free(bytes);
    ASSERT_OK(cairn_storage_delete(storage, "slot", &error));
}

Test(recovery, a_cut_or_a_flipped_bit_anywhere_leads_to_the_backup) {
    for (size_t i = 0; i < format_count; i++)
        sweep_damage((cairn_storage_options){.format = formats[i]}, formats[i] == CAIRN_FORMAT_BINARY);
#if defined(CAIRN_WITH_ZSTD) && defined(CAIRN_WITH_SODIUM)
    static const uint8_t key[CAIRN_KEY_SIZE] = {1};
    sweep_damage((cairn_storage_options){.compression = 1, .key = key}, true);
#endif
}

Test(recovery, a_damaged_file_never_pushes_out_a_good_backup) {
    open_game((cairn_storage_options){0});
    save_turns(1, 4);
    for (int turn = 5; turn <= 9; turn++) {
        cut_in_half(save_file("slot.cairn"));
        save_at(turn, "slot");
    }
    cr_assert_str_eq(folder_listing(),
                     "slot.cairn slot.cairn.1.bak slot.cairn.2.bak slot.cairn.3.bak slot.cairn.damaged ");
    cut_in_half(save_file("slot.cairn.2.bak"));
    cut_in_half(save_file("slot.cairn.3.bak"));
    save_turns(10, 11);
    cr_assert_not_null(strstr(folder_listing(), "slot.cairn.1.bak"));
    save_at(12, "slot");
    cr_assert_str_eq(folder_listing(),
                     "slot.cairn slot.cairn.4.bak slot.cairn.5.bak slot.cairn.6.bak slot.cairn.damaged ");
}

Test(recovery, an_edited_slot_loads_with_a_warning_unless_that_is_refused) {
    open_game((cairn_storage_options){0});
    save_turns(1, 2);
    edit_file(save_file("slot.cairn"), "gold=1002", "gold=4242");
    ASSERT_OK(cairn_storage_load(storage, "slot", &error));
    cr_assert(game.hero->gold == 4242 && !heard.used_backup && heard.warnings == 1);
    cr_assert_not_null(strstr(heard.warning.message, "edited"));
    open_game((cairn_storage_options){.refuse_edited = true});
    assert_falls_back(1, "slot.cairn.1.bak");
    open_game((cairn_storage_options){0});
    edit_file(save_file("slot.cairn"), "gold=4242", "gold=lots");
    assert_falls_back(1, "slot.cairn.1.bak");
    cr_assert_gt(heard.warning.line, 0);
}

Test(recovery, a_missing_slot_names_a_similar_one_or_its_backup) {
    open_game((cairn_storage_options){0});
    assert_load_fails(CAIRN_ERROR_NOT_FOUND, "there is no slot \"slot\"");
    save_at(1, "slots");
    assert_load_fails(CAIRN_ERROR_NOT_FOUND, "did you mean \"slots\"");
    save_turns(1, 2);
    cr_assert_eq(remove(save_file("slot.cairn")), 0);
    assert_load_fails(CAIRN_ERROR_NOT_FOUND, "slot.cairn.1.bak");
}

Test(recovery, a_damaged_slot_with_no_good_backup_gives_its_own_error) {
    open_game((cairn_storage_options){.format = CAIRN_FORMAT_BINARY});
    save_turns(1, 2);
    flip_byte(save_file("slot.cairn"), SIZE_MAX);
    cut_in_half(save_file("slot.cairn.1.bak"));
    assert_load_fails(CAIRN_ERROR_DAMAGED, "checksum does not match");
}

Test(recovery, a_newer_file_is_refused_without_falling_back_and_outlives_later_saves) {
    open_game((cairn_storage_options){.backups = 1});
    save_turns(1, 2);
    edit_file(save_file("slot.cairn"), "cairn 2", "cairn 9");
    assert_falls_back(1, "slot.cairn.1.bak"); /* until its checksum holds, that is only damage */
    reseal_text(save_file("slot.cairn"));
    assert_load_fails(CAIRN_ERROR_TOO_NEW, "9");
    save_turns(3, 6);
    cr_assert_str_eq(folder_listing(), "slot.cairn slot.cairn.2.bak slot.cairn.5.bak ");
}

Test(recovery, another_games_save_is_refused) {
    for (size_t i = 0; i < format_count; i++) {
        open_game((cairn_storage_options){.game = "chess", .format = formats[i]});
        save_at(1, "slot");
        open_game((cairn_storage_options){.game = "caves"});
        assert_load_fails(CAIRN_ERROR_OTHER_GAME, "\"chess\"");
    }
}

#ifdef CAIRN_WITH_SODIUM
Test(recovery, a_wrong_missing_or_needless_key_is_not_taken_for_damage) {
    uint8_t key[CAIRN_KEY_SIZE] = {1};
    open_game((cairn_storage_options){.key = key});
    save_turns(1, 2);
    open_game((cairn_storage_options){0});
    assert_load_fails(CAIRN_ERROR_KEY, "no key was given");
    key[31] = 1;
    open_game((cairn_storage_options){.key = key});
    assert_load_fails(CAIRN_ERROR_KEY, "the key is wrong");
    save_at(3, "slot");
    open_game((cairn_storage_options){0});
    save_at(4, "slot");
    open_game((cairn_storage_options){.key = key});
    assert_load_fails(CAIRN_ERROR_KEY, "not encrypted");
}
#endif

#ifdef CAIRN_WITH_JANSSON
static void write_slot(const char *text) {
    cr_assert_eq(run(NULL, "mkdir -p '%s'", temp_path("saves")), 0);
    write_file(save_file("slot.cairn"), text, strlen(text));
}

Test(recovery, plain_json_is_a_slot_only_if_it_has_a_version) {
    open_game((cairn_storage_options){.game = "caves"});
    write_slot("{\"modules\": {\"hero\": {\"gold\": 7}}}");
    cr_assert_not(cairn_storage_load(storage, "slot", &error));
    cr_assert_not_null(strstr(error.message, "version"), "%s", error.message);
    write_slot("{\"score\": 7}");
    cr_assert_not(cairn_storage_load(storage, "slot", &error));
    cr_assert_not_null(strstr(error.message, "version"), "%s", error.message);
    write_slot("{\"version\": \"0.1.0\", \"game\": \"caves\", \"timestamp\": \"2020-01-02T03:04:05Z\",\n"
               " \"gameTime\": 61, \"modules\": {\"hero\": {\"gold\": 7}, \"world\": {\"turn\": 3}}}");
    cairn_slot *info = cairn_storage_info(storage, "slot", &error);
    ASSERT_OK(info);
    cr_assert(info->details.game_time == 61 && !strcmp(info->timestamp, "2020-01-02T03:04:05Z"));
    cairn_slot_free(info);
    ASSERT_OK(cairn_storage_load(storage, "slot", &error));
    cr_assert(game.hero->gold == 7 && game.hero->hp == 20 && game.world.turn == 3);
    cr_assert_str_eq(heard.version, "0.1.0");
    ASSERT_OK(cairn_storage_save(storage, "slot", &error));
    cr_assert_str_eq(folder_listing(), "slot.cairn slot.cairn.1.bak ");
}
#endif
