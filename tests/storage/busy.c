/* A file that another program holds, as a virus scanner does. On Windows the hold is a real one; elsewhere
 * the file layer answers as Windows would. It ends after a number of storage's pauses, so that no test waits
 * on a clock. */
#include <errno.h>

#include "plain.h"

#ifdef _WIN32
#include <windows.h>
#endif

#define FOLDER "storage_busy.saves"
#define SLOT FOLDER "/hero.cairn"

enum {
    BRIEFLY = 3,
    FOR_GOOD = 1000000
};

typedef enum hold_kind {
    SHARING_NOTHING,
    SHARING_READS
} hold_kind;

static struct {
    const char *path; /* NULL while nothing is held */
    hold_kind kind;
    int pauses_left;
    void *handle;
} scanner;

static void hold(const char *path, hold_kind kind, int pauses) {
    CHECK(!scanner.path);
    scanner.path = path;
    scanner.kind = kind;
    scanner.pauses_left = pauses;
#ifdef _WIN32
    scanner.handle = CreateFileA(path, GENERIC_READ, kind == SHARING_READS ? FILE_SHARE_READ : 0, NULL,
                                 OPEN_EXISTING, 0, NULL);
    CHECK(scanner.handle != INVALID_HANDLE_VALUE);
#endif
}

static void let_go(void) {
#ifdef _WIN32
    CHECK(CloseHandle(scanner.handle));
#endif
    scanner.path = NULL;
}

static void count_pause(void *user, uint32_t milliseconds) {
    (void)user, (void)milliseconds;
    if (scanner.path && --scanner.pauses_left == 0)
        let_go();
}

#ifndef _WIN32
static bool is_held(const char *path) {
    return scanner.path && strcmp(path, scanner.path) == 0;
}

static int open_unless_held(void *user, const char *path, cairn_open_mode mode, cairn_file **file) {
    return is_held(path) && scanner.kind == SHARING_NOTHING
               ? EBUSY
               : cairn_system_files()->open(user, path, mode, file);
}

static int rename_unless_held(void *user, const char *from, const char *to) {
    return is_held(from) || is_held(to) ? EBUSY : cairn_system_files()->rename(user, from, to);
}

static int remove_unless_held(void *user, const char *path) {
    return is_held(path) ? EBUSY : cairn_system_files()->remove(user, path);
}
#endif

static cairn_context *cairn;
static cairn_storage *storage;
static small_game game;

static bool saves(int turn) {
    return play_to(cairn, &game, turn) && cairn_storage_save(storage, "hero", &error);
}

static bool loads(int turn) {
    return play_to(cairn, &game, 99) && cairn_storage_load(storage, "hero", &error) && turn_of(&game) == turn;
}

static bool exists(const char *path) {
    cairn_file *file = NULL;
    return cairn_system_files()->open(NULL, path, CAIRN_OPEN_READ, &file) == 0 &&
           cairn_system_files()->close(NULL, file) == 0;
}

static void a_brief_hold_is_waited_for(void) {
    CHECK(saves(1) && saves(2));
    hold(SLOT, SHARING_NOTHING, BRIEFLY);
    CHECK(loads(2));
    hold(SLOT, SHARING_NOTHING, BRIEFLY);
    cairn_slot *latest = cairn_storage_latest(storage, &error);
    CHECK(latest && !latest->is_backup);
    cairn_slot_free(latest);
    hold(SLOT, SHARING_NOTHING, BRIEFLY);
    CHECK(saves(3));
    hold(SLOT, SHARING_READS, BRIEFLY);
    CHECK(saves(4) && loads(4));
    hold(SLOT ".3.bak", SHARING_READS, BRIEFLY);
    CHECK(saves(5) && !exists(SLOT ".3.bak") && exists(SLOT ".4.bak"));
    hold(SLOT, SHARING_READS, BRIEFLY);
    CHECK(cairn_storage_rename(storage, "hero", "other", &error));
    hold(FOLDER "/other.cairn", SHARING_READS, BRIEFLY);
    CHECK(cairn_storage_delete(storage, "other", &error) && !exists(FOLDER "/other.cairn"));
}

static void a_lasting_hold_fails_with_no_fallback(void) {
    CHECK(saves(1) && saves(2));
    hold(SLOT, SHARING_NOTHING, FOR_GOOD);
    CHECK(!loads(1) && error.code == CAIRN_ERROR_IO && turn_of(&game) == 99);
    cairn_storage_request_load(storage, "hero");
    while (cairn_storage_activity(storage) != CAIRN_ACTIVITY_IDLE) {
        cairn_storage_update(storage, 0);
        cairn_system_files()->wait(NULL, 1);
    }
    CHECK(turn_of(&game) == 99);
    CHECK(!cairn_storage_latest(storage, &error) && error.code == CAIRN_ERROR_IO);
    CHECK(cairn_storage_has(storage, "hero") && !saves(3));
    let_go();
    CHECK(loads(2) && exists(SLOT ".1.bak"));
}

int main(void) {
    cairn_files files = *cairn_system_files();
    files.wait = count_pause;
#ifndef _WIN32
    files.open = open_unless_held;
    files.rename = rename_unless_held;
    files.remove = remove_unless_held;
#endif
    cairn = cairn_context_create(&(cairn_context_options){.files = &files});
    const cairn_storage_options options = {
        .roots = ROOTS_OF(game), .save_path = FOLDER, .free_old = true, .backups = 1};
    storage = cairn_storage_create(cairn, &options, &error);
    CHECK(storage);
    delete_all_slots(storage);
    a_brief_hold_is_waited_for();
    a_lasting_hold_fails_with_no_fallback();
    delete_all_slots(storage);
    cairn_storage_destroy(storage);
    CHECK(cairn_free(cairn, ROOTS_OF(game), &error));
    cairn_context_destroy(cairn);
    return 0;
}
