/* Flipped bits in a slot that has a level besides its main package, and a good backup. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

STORAGE_SUITE(flips);

enum {
    FLIPS = 400,
    BACKUPS = 1 /* so that two saves are enough to rotate every one away */
};

typedef struct Cellar {
    int rats;
    Monster *keeper;
} Cellar;

static bool has_keeper(const void *cellar, cairn_error *problem) {
    return ((const Cellar *)cellar)->keeper || cairn_refuse(problem, "the cellar has no keeper");
}

CAIRN_TYPE(Cellar, .validate = has_keeper)
    CAIRN_PROP(rats)
    CAIRN_REF(keeper, Monster)
CAIRN_END

typedef struct kept_file {
    char *bytes;
    size_t size;
} kept_file;

static kept_file save_with_cellar(int turn) {
    Cellar cellar = {.rats = turn, .keeper = &(Monster){.name = "cook", .hp = 3}};
    ASSERT_OK(cairn_capture(cairn, cairn_storage_packages(storage), CAIRN_IN_PLACE(Cellar, cellar),
                            &(cairn_save_options){.package = "cellar"}, &error));
    cairn_forget_all(cairn);
    save_at(turn, "slot");
    kept_file file;
    file.bytes = read_file(save_file("slot.cairn"), &file.size);
    return file;
}

/* Or -1 if the loaded game cannot enter it. */
static int rats_in_cellar(void) {
    Cellar *cellar = NULL;
    if (!cairn_restore(cairn, cairn_storage_packages(storage), CAIRN_ROOT(Cellar, cellar),
                       &(cairn_load_options){.package = "cellar"}, NULL) ||
        !cellar)
        return -1;
    const int rats = cellar->rats;
    cairn_free(cairn, CAIRN_ROOT(Cellar, cellar), NULL);
    return rats;
}

static bool is_whole_game(int turn) {
    return turn_of(&game) == turn && rats_in_cellar() == turn;
}

/* Later saves give an edit a good checksum. However wrong it was, a game from before it must remain. */
static bool a_whole_game_remains(void) {
    cairn_slot_list backups;
    bool remains = cairn_storage_load(storage, "slot", &error) && (is_whole_game(1) || is_whole_game(2));
    (void)cairn_storage_list_backups(storage, "slot", &backups, &error);
    for (size_t i = backups.count; !remains && i-- > 0;)
        remains = cairn_storage_load_file(storage, backups.slots[i], &error) &&
                  (is_whole_game(1) || is_whole_game(2));
    cairn_slot_list_free(&backups);
    return remains;
}

typedef enum outcome {
    OWN_GAME,
    BACKUP,
    EDIT,
    WRONG
} outcome;

static outcome load_flipped(void) {
    heard = (storage_record){0};
    if (!cairn_storage_new_game(storage, &error) || !cairn_storage_load(storage, "slot", &error))
        return WRONG;
    if (heard.used_backup)
        return heard.warnings && is_whole_game(1) ? BACKUP : WRONG;
    if (!heard.warnings)
        return is_whole_game(2) ? OWN_GAME : WRONG;
    return heard.was_edited ? EDIT : WRONG;
}

static bool survives_later_saves(void) {
    for (int i = 0; i < BACKUPS + 1; i++)
        if (!cairn_storage_save(storage, "slot", &error))
            return false;
    return cairn_storage_load(storage, "slot", &error) && a_whole_game_remains();
}

static void flip_bits(cairn_storage_options options) {
    const cairn_files files = files_that_do_not_sync();
    open_context((cairn_context_options){.files = &files});
    options.game = "caves";
    options.backups = BACKUPS;
    open_game(options);
    const kept_file backup = save_with_cellar(1);
    const kept_file slot = save_with_cellar(2);
    const char *asked = getenv("CAIRN_EVERY_BIT");
    uint64_t random = 15;
    int outcomes[WRONG + 1] = {0};
    for (size_t i = 0; i < (asked ? 8 * slot.size : FLIPS); i++) {
        const size_t bit = asked ? i : (size_t)(next_random(&random) % (8 * slot.size));
        ((uint8_t *)slot.bytes)[bit / 8] ^= (uint8_t)(1U << bit % 8);
        write_file(save_file("slot.cairn"), slot.bytes, slot.size);
        write_file(save_file("slot.cairn.1.bak"), backup.bytes, backup.size);
        ((uint8_t *)slot.bytes)[bit / 8] ^= (uint8_t)(1U << bit % 8);
        const outcome found = load_flipped();
        outcomes[found]++;
        cr_assert(found != WRONG && survives_later_saves(), "bit %zu of byte %zu gave outcome %d: %s %s\n%s",
                  bit % 8, bit / 8, found, error.message, heard.warning.message, folder_listing());
        ASSERT_OK(cairn_storage_delete(storage, "slot", &error));
    }
    cr_log_info("%d own, %d backups, %d edits", outcomes[OWN_GAME], outcomes[BACKUP], outcomes[EDIT]);
    const bool can_be_edited = options.format != CAIRN_FORMAT_BINARY && !options.compression;
    cr_assert(outcomes[BACKUP] && (outcomes[EDIT] > 0) == can_be_edited);
    free(backup.bytes);
    free(slot.bytes);
}

Test(flips, in_text_give_the_game_its_backup_or_an_edit) {
    flip_bits((cairn_storage_options){.format = CAIRN_FORMAT_TEXT});
}

Test(flips, in_binary_give_the_backup) {
    flip_bits((cairn_storage_options){.format = CAIRN_FORMAT_BINARY});
}

#ifdef CAIRN_WITH_JANSSON
Test(flips, in_json_give_the_game_its_backup_or_an_edit) {
    flip_bits((cairn_storage_options){.format = CAIRN_FORMAT_JSON});
}
#endif

#ifdef CAIRN_WITH_ZSTD
Test(flips, in_compressed_text_give_the_backup) {
    flip_bits((cairn_storage_options){.compression = 1});
}
#endif
