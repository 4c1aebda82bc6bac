/* What counts as a good backup, when one stands in, and what games can do with them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

#ifdef CAIRN_WITH_JANSSON
#include <jansson.h>
#endif

STORAGE_SUITE(backups);

static cairn_slot_list backups_of(const char *slot) {
    cairn_slot_list list;
    ASSERT_OK(cairn_storage_list_backups(storage, slot, &list, &error));
    return list;
}

/* The turn of what Continue loads. */
static int continued_turn(void) {
    cairn_slot *latest = cairn_storage_latest(storage, &error);
    ASSERT_OK(latest);
    const int turn = turn_in(latest->name);
    cairn_slot_free(latest);
    return turn;
}

Test(backups, are_listed_loaded_and_restored) {
    for (size_t i = 0; i < format_count; i++) {
        open_game((cairn_storage_options){.format = formats[i]});
        for (int turn = 1; turn <= 4; turn++)
            save_at(turn, "slot");
        save_at(9, "other");
        cairn_slot_list list = backups_of("slot");
        cr_assert(list.count == 3 && list.slots[0]->sequence == 3 && list.slots[2]->is_backup);
        ASSERT_OK(cairn_storage_load_file(storage, list.slots[1], &error));
        cr_assert(turn_of(&game) == 2 && turn_in("slot") == 4);

        ASSERT_OK(cairn_storage_restore_backup(storage, list.slots[2], &error));
        cr_assert(turn_of(&game) == 4 && continued_turn() == 1);
        cairn_slot_list_free(&list);
        list = backups_of("slot");
        ASSERT_OK(cairn_storage_load_file(storage, list.slots[0], &error));
        cr_assert(turn_of(&game) == 4 && list.count == 4,
                  "what was replaced is kept, and nothing is rotated");

        cut_in_half(list.slots[1]->path);
        cr_assert_not(cairn_storage_restore_backup(storage, list.slots[1], &error));
        cr_assert_not(cairn_storage_load_file(storage, list.slots[1], &error));
        cr_assert_eq(rename(list.slots[3]->path, list.slots[2]->path), 0);
        ASSERT_FAILS(cairn_storage_restore_backup(storage, list.slots[2], &error), CAIRN_ERROR_CONFLICT,
                     "changed");
        cairn_slot_list_free(&list);
        ASSERT_OK(cairn_storage_delete(storage, "slot", &error) &&
                  cairn_storage_delete(storage, "other", &error));
    }
}

Test(backups, continue_gives_the_newest_save_that_is_intact) {
    for (size_t i = 0; i < format_count; i++) {
        open_game((cairn_storage_options){.format = formats[i]});
        save_at(1, "slot");
        save_at(2, "other");
        save_at(3, "slot");
        save_at(4, "only");
        size_t size;
        char *bytes = read_file(save_file("only.cairn"), &size);
        write_file(save_file("only.cairn"), bytes, size - 30); /* its start is whole */
        free(bytes);
        cr_assert_eq(continued_turn(), 3);
        cr_assert_not_null(strstr(heard.warning.message, "only.cairn"), "%s", heard.warning.message);
        cut_in_half(save_file("slot.cairn"));
        cr_assert_eq(continued_turn(), 2, "which is newer than the backup");
        cr_assert_eq(run(NULL, "rm -r '%s'", temp_path("saves")), 0);
    }
}

Test(backups, continue_is_not_misled_by_a_damaged_sequence) {
    open_game((cairn_storage_options){0});
    save_at(1, "other");
    save_at(2, "other");
    save_at(3, "slot");
    save_at(4, "slot");
    edit_file(save_file("slot.cairn"), "sequence=4", "sequence=0");
    edit_file(save_file("slot.cairn"), "gold=1004", "gold=100!");
    cr_assert_eq(continued_turn(), 3);
}

/* ---- Files whose checksum holds ---- */

typedef struct Pack {
    int count;
    int *weights;
    const Monster *totem;
} Pack;

CAIRN_TYPE(Pack)
    CAIRN_PROP(count)
    CAIRN_LIST(weights, count, CAIRN_OF_VALUE)
    CAIRN_REF(totem, Monster)
CAIRN_END

static Pack pack;

static void open_with_pack(void) {
    open_context((cairn_context_options){0});
    open_game((cairn_storage_options){.bus = bus, .roots = CAIRN_IN_PLACE(Pack, pack)});
}

Test(backups, a_file_that_contradicts_itself_falls_back) {
    open_with_pack();
    int weights[] = {5, 6, 7};
    for (int count = 2; count <= 3; count++) {
        pack = (Pack){.count = count, .weights = weights};
        ASSERT_OK(cairn_storage_save(storage, "slot", &error));
    }
    edit_file(save_file("slot.cairn"), "count=3", "count=9");
    reseal_text(save_file("slot.cairn"));
    pack = (Pack){0};
    ASSERT_OK(cairn_storage_load(storage, "slot", &error));
    cr_assert(heard.used_backup && pack.count == 2);
    cr_assert_not_null(strstr(heard.warning.message, "contradicts itself"), "%s", heard.warning.message);
    ASSERT_OK(cairn_free(cairn, CAIRN_IN_PLACE(Pack, pack), &error));
}

Test(backups, missing_content_never_falls_back) {
    static const char mod[] = "object Wolf type=Monster\nend\n";
    open_with_pack();
    ASSERT_OK(cairn_storage_save(storage, "slot", &error));
    ASSERT_OK(cairn_register(cairn, CAIRN_TYPE_OF(Monster), &error) &&
              cairn_mount_memory(cairn, "mod", mod, strlen(mod), NULL, &error));
    ASSERT_OK(pack.totem = cairn_data_find(cairn, "mod:Wolf", CAIRN_TYPE_OF(Monster), &error));
    ASSERT_OK(cairn_storage_save(storage, "slot", &error));
    pack = (Pack){0};
    open_with_pack();
    ASSERT_FAILS(cairn_storage_load(storage, "slot", &error), CAIRN_ERROR_NOT_FOUND, "mod");
}

Test(backups, a_file_with_a_broken_level_is_no_good_backup) {
    open_game((cairn_storage_options){.backups = 1});
    cr_assert(play_to(cairn, &game, 1));
    Monster rat = {.hp = 1, .prey = &(Hero){.gold = 77}};
    ASSERT_OK(cairn_capture(cairn, cairn_storage_packages(storage), CAIRN_IN_PLACE(Monster, rat),
                            &(cairn_save_options){.package = "level"}, &error));
    save_at(1, "slot");
    save_at(2, "slot");
    for (int turn = 3; turn <= 5; turn++) {
        edit_file(save_file("slot.cairn"), "gold=77", "gold=7!");
        reseal_text(save_file("slot.cairn"));
        cr_assert(turn_in("slot") == 1 && heard.used_backup);
        save_at(turn, "slot");
    }
    cr_assert_str_eq(folder_listing(), "slot.cairn slot.cairn.1.bak slot.cairn.damaged ");
}

typedef World PatchedWorld;
CAIRN_TYPE(PatchedWorld, .name = "World", .version = 1)
    CAIRN_PROP(turn)
CAIRN_END

Test(backups, a_file_with_a_newer_type_is_never_rotated_away) {
    open_context((cairn_context_options){0});
    open_game((cairn_storage_options){.bus = bus, .roots = CAIRN_IN_PLACE(PatchedWorld, game.world)});
    game.world.turn = 777;
    cairn_storage_request_autosave(storage);
    ASSERT_OK(cairn_storage_save(storage, "slot", &error));
    open_context((cairn_context_options){0});
    open_game((cairn_storage_options){0});
    ASSERT_FAILS(cairn_storage_load(storage, "slot", &error), CAIRN_ERROR_TOO_NEW, "World");
    for (int turn = 1; turn <= 6; turn++) {
        save_at(turn, "slot");
        autosave_at(turn);
    }
    const char *files = NULL;
    (void)run(&files, "cd '%s' && grep -al turn=777 *", temp_path("saves"));
    cr_assert_str_eq(files, "autosave_20310517_083000_1.cairn\nslot.cairn.1.bak\n");
}

/* ---- Files that cannot be read ---- */

static int open_problem;

static int open_unless_slot(void *user, const char *path, cairn_open_mode mode, cairn_file **file) {
    if (open_problem && strcmp(strrchr(path, '/'), "/slot.cairn") == 0)
        return open_problem;
    return cairn_system_files()->open(user, path, mode, file);
}

static void save_twice_on_a_bad_disk(void) {
    cairn_files files = *cairn_system_files();
    files.open = open_unless_slot;
    open_context((cairn_context_options){.files = &files});
    open_game((cairn_storage_options){.backups = 1});
    save_at(1, "slot");
    save_at(2, "slot");
}

Test(backups, a_lasting_error_loads_one_and_the_next_save_keeps_the_file) {
    save_twice_on_a_bad_disk();
    open_problem = EIO;
    cr_assert(turn_in("slot") == 1 && heard.used_backup && heard.warning.code == CAIRN_ERROR_IO);
    save_at(3, "slot");
    open_problem = 0;
    for (int turn = 4; turn <= 6; turn++)
        save_at(turn, "slot");
    cr_assert_str_eq(folder_listing(), "slot.cairn slot.cairn.1.kept slot.cairn.4.bak ");
    cairn_slot_list list = backups_of("slot");
    ASSERT_OK(list.count == 2 && cairn_storage_load_file(storage, list.slots[1], &error));
    cr_assert_eq(turn_of(&game), 2);
    cairn_slot_list_free(&list);
}

Test(backups, a_file_that_was_passed_over_is_kept_even_if_it_can_be_read_again) {
    save_twice_on_a_bad_disk();
    open_problem = EIO;
    cr_assert_eq(turn_in("slot"), 1);
    open_problem = 0;
    for (int turn = 3; turn <= 6; turn++)
        save_at(turn, "slot");
    cr_assert_not_null(strstr(folder_listing(), "slot.cairn.1.kept"), "%s", folder_listing());
}

Test(backups, none_stands_in_when_the_system_is_short_of_something) {
    save_twice_on_a_bad_disk();
    const int shortages[] = {ENOMEM, EMFILE};
    for (size_t i = 0; i < 2; i++) {
        open_problem = shortages[i];
        cr_assert(play_to(cairn, &game, 9));
        cr_assert(!cairn_storage_load(storage, "slot", &error) && turn_of(&game) == 9);
        cr_assert_null(cairn_storage_latest(storage, &error));
        cr_assert_not(cairn_storage_save(storage, "slot", &error));
    }
    cr_assert_str_eq(folder_listing(), "slot.cairn slot.cairn.1.bak ");
}

#ifdef CAIRN_WITH_JANSSON
#define LONG_NAME "Grimgrimgrimgrimgrimgrimgrimgrimgrimgrimgrim"

/* Jansson makes room for a string with its quotes. */
static void *allocate_all_but_the_name(size_t size) {
    return size == sizeof LONG_NAME + 2 ? NULL : malloc(size);
}

Test(backups, json_that_lacks_memory_is_not_called_damaged) {
    open_game((cairn_storage_options){.format = CAIRN_FORMAT_JSON});
    save_at(1, "slot");
    char *name = game.world.boss->name;
    game.world.boss->name = LONG_NAME;
    save_at(2, "slot");
    game.world.boss->name = name;
    json_set_alloc_funcs(allocate_all_but_the_name, free);
    ASSERT_FAILS(cairn_storage_load(storage, "slot", &error), CAIRN_ERROR_MEMORY, "out of memory");
    json_set_alloc_funcs(malloc, free);
    cr_assert_eq(turn_in("slot"), 2);
}

Test(backups, edited_json_loads_with_a_warning_unless_that_is_refused) {
    open_game((cairn_storage_options){.format = CAIRN_FORMAT_JSON});
    save_at(1, "slot");
    save_at(2, "slot");
    cr_assert_eq(run(NULL, "sed -i 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/' '%s'", save_file("slot.cairn")), 0);
    cr_assert(turn_in("slot") == 2 && !heard.warnings, "newlines and a byte order mark are no edit");
    const char *const edits[][2] = {{"\"gold\": 1002", "\"gold\": 4242"}, {"$checksum", "$checksun"}};
    for (size_t i = 0; i < 2; i++) {
        edit_file(save_file("slot.cairn"), edits[i][0], edits[i][1]);
        open_game((cairn_storage_options){0});
        ASSERT_OK(cairn_storage_load(storage, "slot", &error));
        cr_assert(game.hero->gold == 4242 && heard.was_edited && heard.warnings == 1);
        open_game((cairn_storage_options){.refuse_edited = true});
        cr_assert(turn_in("slot") == 1 && heard.used_backup);
    }
}
#endif
