/* Names that differ only in letter case are one slot or two, as the file system has it. Where the real one
 * tells them apart, a layer that does not is tried too. */
#include "plain.h"

#define FOLDER "storage_letter_case.saves"

typedef struct spelled_path {
    char text[512];
} spelled_path;

/* Lowers ASCII, and the capitals of Latin-1. */
static spelled_path folded(const char *name) {
    spelled_path result;
    (void)snprintf(result.text, sizeof result.text, "%s", name);
    for (uint8_t *at = (uint8_t *)result.text, before = 0; *at; before = *at++)
        if ((*at >= 'A' && *at <= 'Z') || (before == 0xC3 && *at <= 0x9E))
            *at += 0x20;
    return result;
}

static void take_spelling(void *state, const char *name) {
    char *wanted = ((spelled_path *)state)->text + sizeof FOLDER;
    if (strcmp(folded(name).text, folded(wanted).text) == 0)
        memcpy(wanted, name, strlen(name) + 1);
}

static spelled_path as_on_disk(const char *path) {
    spelled_path result;
    (void)snprintf(result.text, sizeof result.text, "%s", path);
    (void)cairn_system_files()->list(NULL, FOLDER, take_spelling, &result);
    return result;
}

static int folding_open(void *user, const char *path, cairn_open_mode mode, cairn_file **file) {
    return cairn_system_files()->open(user, as_on_disk(path).text, mode, file);
}

/* As on exFAT under Linux, a file that is there keeps its spelling. */
static int folding_rename(void *user, const char *from, const char *to) {
    return cairn_system_files()->rename(user, as_on_disk(from).text, as_on_disk(to).text);
}

static int folding_remove(void *user, const char *path) {
    return cairn_system_files()->remove(user, as_on_disk(path).text);
}

static cairn_context *cairn;
static cairn_storage *storage;
static small_game game;

static bool saves(int turn, const char *slot) {
    return play_to(cairn, &game, turn) && cairn_storage_save(storage, slot, &error);
}

static bool loads(int turn, const char *slot) {
    return cairn_storage_load(storage, slot, &error) && turn_of(&game) == turn;
}

static void count_file(void *count, const char *name) {
    (void)name;
    ++*(int *)count;
}

static int file_count(void) {
    int count = 0;
    CHECK(cairn_system_files()->list(NULL, FOLDER, count_file, &count) == 0);
    return count;
}

static void empty_the_file_of(const char *slot) {
    cairn_slot *info = cairn_storage_info(storage, slot, &error);
    const cairn_files *files = cairn_system_files();
    cairn_file *file = NULL;
    CHECK(info && files->remove(NULL, info->path) == 0);
    CHECK(files->open(NULL, info->path, CAIRN_OPEN_CREATE, &file) == 0 && files->close(NULL, file) == 0);
    cairn_slot_free(info);
}

static void are_one_slot(const char *upper, const char *lower) {
    for (int turn = 1; turn <= 6; turn++)
        CHECK(saves(turn, turn % 2 ? upper : lower));
    CHECK(file_count() == 3 && cairn_storage_has(storage, lower) && loads(6, upper));
    cairn_slot_list list;
    CHECK(cairn_storage_list_backups(storage, lower, &list, &error) && list.count == 2);
    cairn_slot_list_free(&list);
    CHECK(!cairn_storage_copy(storage, upper, lower, &error) && error.code == CAIRN_ERROR_CONFLICT);

    CHECK(saves(7, "\xC3\x96ther") && loads(6, lower)); /* beyond ASCII, and yet no other spelling */
    CHECK(!cairn_storage_rename(storage, "\xC3\x96ther", lower, &error) &&
          error.code == CAIRN_ERROR_CONFLICT);
    CHECK(cairn_storage_delete(storage, "\xC3\xB6THER", &error) && file_count() == 3);

    CHECK(cairn_storage_rename(storage, upper, lower, &error) && cairn_storage_list(storage, &list, &error));
    CHECK(list.count == 1 && strcmp(list.slots[0]->name, lower) == 0 && file_count() == 3);
    cairn_slot_list_free(&list);
    empty_the_file_of(lower);
    CHECK(loads(5, upper));
    CHECK(cairn_storage_delete(storage, upper, &error) && file_count() == 0);
}

static void are_two_slots(const char *upper, const char *lower) {
    CHECK(saves(1, upper) && saves(2, upper) && !cairn_storage_has(storage, lower));
    CHECK(!cairn_storage_delete(storage, lower, &error) && error.code == CAIRN_ERROR_NOT_FOUND);
    CHECK(saves(3, lower) && loads(2, upper) && loads(3, lower));
    CHECK(cairn_storage_delete(storage, lower, &error) && file_count() == 2);
    CHECK(cairn_storage_delete(storage, upper, &error));
}

static void open_storage_on(const cairn_files *files) {
    cairn = cairn_context_create(&(cairn_context_options){.files = files});
    const cairn_storage_options options = {
        .roots = ROOTS_OF(game), .save_path = FOLDER, .free_old = true, .backups = 2};
    storage = cairn_storage_create(cairn, &options, &error);
    CHECK(storage);
    delete_all_slots(storage);
}

static void close_storage(void) {
    cairn_storage_destroy(storage);
    CHECK(cairn_free(cairn, ROOTS_OF(game), &error));
    cairn_context_destroy(cairn);
}

static bool system_ignores_case(void) {
    cairn_file *file = NULL;
    CHECK(saves(1, "probe"));
    const bool ignores = cairn_system_files()->open(NULL, FOLDER "/PROBE.cairn", CAIRN_OPEN_READ, &file) == 0;
    CHECK(!ignores || cairn_system_files()->close(NULL, file) == 0);
    CHECK(cairn_storage_delete(storage, "probe", &error));
    return ignores;
}

static void try_spellings(void (*expectation)(const char *upper, const char *lower)) {
    expectation("Hero", "hero");
    expectation("\xC3\x89owyn", "\xC3\xA9owyn");
}

int main(void) {
    open_storage_on(NULL);
    const bool ignores_case = system_ignores_case();
#ifdef _WIN32
    CHECK(ignores_case);
#endif
    try_spellings(ignores_case ? are_one_slot : are_two_slots);
    close_storage();
    if (ignores_case)
        return 0;
    cairn_files files = *cairn_system_files();
    files.open = folding_open;
    files.rename = folding_rename;
    files.remove = folding_remove;
    open_storage_on(&files);
    try_spellings(are_one_slot);
    close_storage();
    return 0;
}
