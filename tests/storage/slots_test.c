/* Slots, their names and their metadata. */
#include <stdio.h>
#include <unistd.h>

#include "fixture.h"

STORAGE_SUITE(slots);

static const uint8_t thumbnail[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0, 0xFF};

static void describe(void *user, const char *slot, cairn_slot_details *details) {
    static const cairn_slot_field fields[] = {{"class", "rogue"}, {"depth", "3"}};
    (void)user;
    details->description = slot;
    details->thumbnail = thumbnail;
    details->thumbnail_size = sizeof thumbnail;
    details->fields = fields;
    details->field_count = 2;
}

static void check_metadata(cairn_storage_options options) {
    options.game = "caves";
    options.game_version = "1.2";
    options.describe = describe;
    open_game(options);
    cairn_storage_update(storage, 12.5);
    save_at(1, "my hero");
    cairn_slot *info = cairn_storage_info(storage, "my hero", &error);
    ASSERT_OK(info);
    cr_assert_str_eq(info->path, save_file("my hero.cairn"));
    cr_assert_str_eq(info->game, "caves");
    cr_assert_str_eq(info->game_version, "1.2");
    cr_assert_str_eq(info->timestamp, "2031-05-17T08:30:00Z");
    cr_assert_str_eq(info->details.description, "my hero");
    cr_assert_str_eq(cairn_slot_find_field(info, "depth"), "3");
    cr_assert_null(cairn_slot_find_field(info, "race"));
    cr_assert(info->format == options.format && info->format_version == CAIRN_FORMAT_VERSION);
    cr_assert(info->details.game_time == 12.5 && info->details.thumbnail_size == sizeof thumbnail);
    cr_assert_arr_eq(info->details.thumbnail, thumbnail, sizeof thumbnail);
    cairn_slot_free(info);
    cairn_buffer text;
    ASSERT_OK(cairn_storage_dump(storage, "my hero", &text, &error));
    cr_assert(strstr((const char *)text.data, "gold=1001") && strlen((const char *)text.data) == text.size);
    cairn_buffer_free(&text);
    cr_assert(play_to(cairn, &game, 2) && turn_in("my hero") == 1 && heard.warnings == 0);
}

Test(slots, metadata_and_state_come_back_in_every_encoding) {
    for (size_t i = 0; i < format_count; i++) {
        check_metadata((cairn_storage_options){.format = formats[i]});
#if defined(CAIRN_WITH_ZSTD) && defined(CAIRN_WITH_SODIUM)
        static const uint8_t key[CAIRN_KEY_SIZE] = {1};
        check_metadata((cairn_storage_options){.format = formats[i], .compression = 3, .key = key});
#endif
    }
}

Test(slots, the_game_time_goes_on_from_a_load) {
    open_game((cairn_storage_options){0});
    cairn_storage_update(storage, 10);
    save_at(1, "slot");
    cairn_storage_update(storage, 100);
    cr_assert_eq(turn_in("slot"), 1);
    cairn_storage_update(storage, 2);
    cairn_storage_update(storage, -5);
    save_at(2, "slot");
    cairn_slot *info = cairn_storage_latest(storage, &error);
    cr_assert_eq(info->details.game_time, 12);
    cairn_slot_free(info);
}

Test(slots, the_list_has_the_newest_first_and_only_slots) {
    open_game((cairn_storage_options){0});
    cairn_slot_list list;
    ASSERT_OK(cairn_storage_list(storage, &list, &error));
    cr_assert_eq(list.count, 0);
    cairn_slot_list_free(&list);
    ASSERT_FAILS(cairn_storage_latest(storage, &error), CAIRN_ERROR_NOT_FOUND, "no saved game");
    save_at(1, "b");
    save_at(2, "c");
    save_at(3, "a");
    save_at(4, "c");
    write_file(save_file("broken.cairn"), "", 0);
    write_file(save_file("notes.tmp"), "", 0);
    cr_assert_eq(run(NULL, "cp '%s' '%s'", save_file("a.cairn"), save_file("d.cairn.0123abcd.tmp")), 0);
    ASSERT_OK(cairn_storage_list(storage, &list, &error));
    cr_assert_eq(list.count, 4);
    const char *const expected[] = {"c", "a", "b", "broken"};
    for (size_t i = 0; i < list.count; i++)
        cr_assert(!strcmp(list.slots[i]->name, expected[i]) && list.slots[i]->is_readable == (i < 3));
    cr_assert_str_not_empty(list.slots[3]->problem);
    cairn_slot_list_free(&list);
    save_at(5, "e");
    cr_assert_str_eq(folder_listing(),
                     "a.cairn b.cairn broken.cairn c.cairn c.cairn.1.bak e.cairn notes.tmp ");
}

static size_t bytes_read;

static int counted_read(void *user, cairn_file *file, uint8_t *bytes, size_t size, size_t *moved) {
    const int problem = cairn_system_files()->read(user, file, bytes, size, moved);
    bytes_read += *moved;
    return problem;
}

Test(slots, listing_a_thousand_slots_reads_only_their_starts) {
    cairn_files files = *cairn_system_files();
    files.read = counted_read;
    open_context((cairn_context_options){.files = &files});
    static char long_name[1 << 20];
    memset(long_name, 'o', sizeof long_name - 1);
    const Monster giant = {.name = long_name};
    for (size_t i = 0; i < format_count; i++) {
        open_game((cairn_storage_options){
            .bus = bus, .roots = CAIRN_IN_PLACE(Monster, giant), .format = formats[i]});
        const char name[] = {(char)('0' + i), '\0'};
        ASSERT_OK(cairn_storage_save(storage, name, &error));
    }
    for (size_t i = format_count; i < 1000; i++) {
        char names[2][32];
        (void)snprintf(names[0], sizeof names[0], "%zu.cairn", i - format_count);
        (void)snprintf(names[1], sizeof names[1], "%zu.cairn", i);
        cr_assert_eq(link(save_file(names[0]), save_file(names[1])), 0);
    }
    bytes_read = 0;
    cairn_slot_list list;
    ASSERT_OK(cairn_storage_list(storage, &list, &error));
    cr_assert_eq(list.count, 1000);
    cr_assert_str_eq(list.slots[999]->timestamp, "2031-05-17T08:30:00Z");
    cr_assert_leq(bytes_read, 1000 * 16384);
    cairn_slot_list_free(&list);
}

Test(slots, renaming_copying_and_deleting_look_after_the_backups) {
    open_game((cairn_storage_options){0});
    save_at(1, "old");
    save_at(2, "old");
    ASSERT_OK(cairn_storage_rename(storage, "old", "new", &error));
    ASSERT_OK(cairn_storage_copy(storage, "new", "new.cairn.1", &error));
    cr_assert_str_eq(folder_listing(), "new.cairn new.cairn.1.bak new.cairn.1.cairn ");
    ASSERT_FAILS(cairn_storage_copy(storage, "new", "new.cairn.1", &error), CAIRN_ERROR_CONFLICT,
                 "already a slot");
    ASSERT_FAILS(cairn_storage_rename(storage, "new.cairn.1", "new", &error), CAIRN_ERROR_CONFLICT,
                 "already");
    ASSERT_FAILS(cairn_storage_rename(storage, "old", "other", &error), CAIRN_ERROR_NOT_FOUND,
                 "no slot \"old\"");
    ASSERT_OK(cairn_storage_delete(storage, "new", &error));
    cr_assert_str_eq(folder_listing(), "new.cairn.1.cairn ");
    cr_assert(!cairn_storage_has(storage, "new") && turn_in("new.cairn.1") == 2);
    ASSERT_FAILS(cairn_storage_delete(storage, "new", &error), CAIRN_ERROR_NOT_FOUND, "no slot \"new\"");
}

Test(slots, a_queued_save_does_not_bring_a_deleted_slot_back) {
    open_game((cairn_storage_options){0});
    save_at(1, "doomed");
    cairn_storage_request_save(storage, "doomed");
    ASSERT_OK(cairn_storage_delete(storage, "doomed", &error));
    ASSERT_FAILS(cairn_storage_flush(storage, &error), CAIRN_ERROR_CANCELLED, "deleted");
    cr_assert_str_empty(folder_listing());
}

Test(slots, a_name_that_is_not_a_portable_file_name_is_refused_everywhere) {
    char too_long[CAIRN_SLOT_NAME_SIZE + 1] = {0};
    memset(too_long, 'a', CAIRN_SLOT_NAME_SIZE);
    const char *const cases[][2] = {{"../escape", "path separator"},
                                    {"a\\b", "path separator"},
                                    {"..", "dot"},
                                    {"", "empty"},
                                    {"C:slot", "Windows forbids"},
                                    {"what?", "forbids"},
                                    {"end ", "space"},
                                    {"a\nb", "control"},
                                    {"\xFF", "not UTF-8"},
                                    {"con", "reserved"},
                                    {"NUL .x", "reserved"},
                                    {"Com1", "reserved"},
                                    {"lpt\xC2\xB2", "reserved"},
                                    {too_long, "longer"}};
    open_game((cairn_storage_options){0});
    save_at(1, "console");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const char *name = cases[i][0];
        heard = (storage_record){0};
        ASSERT_FAILS(cairn_storage_save(storage, name, &error), CAIRN_ERROR_ARGUMENT, cases[i][1]);
        ASSERT_FAILS(cairn_storage_load(storage, name, &error), CAIRN_ERROR_ARGUMENT, cases[i][1]);
        ASSERT_FAILS(cairn_storage_delete(storage, name, &error), CAIRN_ERROR_ARGUMENT, cases[i][1]);
        ASSERT_FAILS(cairn_storage_copy(storage, "console", name, &error), CAIRN_ERROR_ARGUMENT, cases[i][1]);
        cr_assert_str_eq(heard.topics, "save_failed load_failed ");
    }
    save_at(2, "com10");
    cr_assert_str_eq(folder_listing(), "com10.cairn console.cairn ");
}

Test(slots, generated_names_are_distinct_uuids) {
    char first[CAIRN_SLOT_NAME_SIZE];
    char second[CAIRN_SLOT_NAME_SIZE];
    ASSERT_OK(cairn_slot_generate_name(first, &error) && cairn_slot_generate_name(second, &error));
    cr_assert_str_neq(first, second);
    cr_assert_eq(
        run(NULL,
            "echo %s | grep -Eq '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$'",
            first),
        0, "%s", first);
}

static cairn_relation relation_of(const char *first, const char *second) {
    cairn_slot *a = cairn_storage_info(storage, first, &error);
    char file[64];
    (void)snprintf(file, sizeof file, "%s.cairn", second);
    cairn_slot *b = cairn_storage_info_of_file(storage, save_file(file), &error);
    ASSERT_OK(a && b);
    const cairn_relation relation = cairn_slot_relation(a, b);
    cairn_slot_free(a);
    cairn_slot_free(b);
    return relation;
}

Test(slots, ancestry_agrees_with_the_tree_of_random_saves_and_loads) {
    enum {
        SAVES = 20
    };
    int parents[SAVES];
    char names[SAVES][8];
    uint64_t seed = 28;
    open_game((cairn_storage_options){.format = CAIRN_FORMAT_BINARY});
    for (int i = 0; i < SAVES; i++) {
        parents[i] = i - 1;
        if (i && next_random(&seed) % 2) {
            parents[i] = (int)(next_random(&seed) % (uint64_t)i);
            cr_assert_eq(turn_in(names[parents[i]]), parents[i]);
        }
        (void)snprintf(names[i], sizeof names[i], "%d", i);
        clock_seconds -= 1000;
        save_at(i, names[i]);
    }
    for (int later = 0; later < SAVES; later++) {
        cr_assert_eq(relation_of(names[later], names[later]), CAIRN_RELATION_SAME);
        for (int earlier = 0; earlier < later; earlier++) {
            int step = later;
            while (step > earlier)
                step = parents[step];
            cr_assert_eq(relation_of(names[earlier], names[later]),
                         step == earlier ? CAIRN_RELATION_ANCESTOR : CAIRN_RELATION_FORK);
            cr_assert_eq(relation_of(names[later], names[earlier]),
                         step == earlier ? CAIRN_RELATION_DESCENDANT : CAIRN_RELATION_FORK);
        }
    }
    ASSERT_OK(cairn_storage_new_game(storage, &error));
    save_at(0, "new");
    cr_assert_eq(relation_of("0", "new"), CAIRN_RELATION_UNRELATED);
}

Test(slots, an_ancestor_too_far_back_to_be_known_is_called_a_fork) {
    open_game((cairn_storage_options){.format = CAIRN_FORMAT_BINARY, .backups = CAIRN_OFF});
    save_at(0, "slot");
    for (int load = 1; load <= 64; load++) {
        cr_assert_eq(turn_in("slot"), load - 1);
        if (load <= 2)
            save_at(load, load == 1 ? "lost" : "known");
        save_at(load, "slot");
    }
    cr_assert_eq(relation_of("lost", "slot"), CAIRN_RELATION_FORK);
    cr_assert_eq(relation_of("known", "slot"), CAIRN_RELATION_ANCESTOR);
}

Test(slots, a_new_game_cancels_what_was_queued_for_the_old_one) {
    open_game((cairn_storage_options){0});
    save_at(1, "old");
    cairn_storage_request_save(storage, "old");
    cairn_storage_request_load(storage, "old");
    heard = (storage_record){0};
    ASSERT_OK(cairn_storage_new_game(storage, &error) && play_to(cairn, &game, 50));
    ASSERT_FAILS(cairn_storage_flush(storage, &error), CAIRN_ERROR_CANCELLED, "a new game");
    cr_assert_str_eq(heard.topics, "save_failed load_failed ");
    cr_assert(turn_of(&game) == 50 && turn_in("old") == 1);
}
