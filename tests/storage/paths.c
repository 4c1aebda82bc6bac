/* Saves under names beyond ASCII, which on Windows only the wide file functions can reach. */
#include "plain.h"

#ifdef _WIN32
#include <windows.h>
#endif

#define CZECH "P\xC5\x99\xC3\xADli\xC5\xA1 \xC5\xBElu\xC5\xA5ou\xC4\x8Dk\xC3\xBD"
#define CJK "\xE5\x8B\x87\xE8\x80\x85"
#define EMOJI "\xF0\x9F\x90\x89"
#define FOLDER "storage_paths.saves/" CZECH "/" CJK EMOJI

static cairn_context *cairn;
static small_game game;

static cairn_storage *open_storage(const char *folder, cairn_format format) {
    const cairn_storage_options options = {
        .roots = ROOTS_OF(game), .save_path = folder, .format = format, .free_old = true, .max_autosaves = 2};
    cairn_storage *storage = cairn_storage_create(cairn, &options, &error);
    CHECK(storage);
    delete_all_slots(storage);
    return storage;
}

static void count_file(void *count, const char *name) {
    (void)name;
    ++*(int *)count;
}

static int files_in(const char *folder) {
    int count = 0;
    CHECK(cairn_system_files()->list(NULL, folder, count_file, &count) == 0);
    return count;
}

static void saves_lists_rotates_and_loads(const char *folder, cairn_format format) {
    cairn_storage *storage = open_storage(folder, format);
    const char *const names[] = {CZECH, CJK, EMOJI};
    for (int i = 0; i < 18; i++) {
        CHECK(play_to(cairn, &game, i));
        CHECK(cairn_storage_save(storage, names[i % 3], &error));
        cairn_storage_request_autosave(storage);
        while (cairn_storage_activity(storage) != CAIRN_ACTIVITY_IDLE) {
            cairn_storage_update(storage, 0);
            cairn_system_files()->wait(NULL, 1);
        }
    }
    CHECK(files_in(folder) == 3 * (1 + 3) + 2);
    cairn_slot_list list;
    CHECK(cairn_storage_list(storage, &list, &error));
    CHECK(list.count == 5 && list.slots[0]->is_autosave && list.slots[2]->is_autosave);
    CHECK(!strcmp(list.slots[1]->name, EMOJI) && !strcmp(list.slots[3]->name, CJK));
    CHECK(!strcmp(list.slots[4]->name, CZECH));
    cairn_slot_list_free(&list);
    for (int i = 0; i < 3; i++)
        CHECK(cairn_storage_load(storage, names[i], &error) && turn_of(&game) == 15 + i);
    CHECK(cairn_storage_rename(storage, CZECH, CJK CZECH, &error) && !cairn_storage_has(storage, CZECH));
    CHECK(cairn_storage_load(storage, CJK CZECH, &error) && turn_of(&game) == 15);
    delete_all_slots(storage);
    CHECK(files_in(folder) == 0);
    cairn_storage_destroy(storage);
}

#ifdef _WIN32
static DWORD WINAPI close_soon(void *handle) {
    Sleep(100);
    return !CloseHandle(handle);
}

static void waits_for_a_program_that_holds_the_slot(void) {
    cairn_storage *storage = open_storage(FOLDER, CAIRN_FORMAT_BINARY);
    CHECK(play_to(cairn, &game, 1) && cairn_storage_save(storage, EMOJI, &error));
    HANDLE held = CreateFileW(L"storage_paths.saves\\P\u0159\u00EDli\u0161 \u017Elu\u0165ou\u010Dk\u00FD\\"
                              L"\u52C7\u8005\U0001F409\\\U0001F409.cairn",
                              GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    CHECK(held != INVALID_HANDLE_VALUE);
    CHECK(play_to(cairn, &game, 2) && !cairn_storage_save(storage, EMOJI, &error));
    CHECK(cairn_storage_load(storage, EMOJI, &error) && turn_of(&game) == 1);
    HANDLE closer = CreateThread(NULL, 0, close_soon, held, 0, NULL);
    CHECK(play_to(cairn, &game, 3) && cairn_storage_save(storage, EMOJI, &error));
    CHECK(WaitForSingleObject(closer, INFINITE) == WAIT_OBJECT_0 && CloseHandle(closer));
    CHECK(cairn_storage_load(storage, EMOJI, &error) && turn_of(&game) == 3);
    delete_all_slots(storage);
    cairn_storage_destroy(storage);
}
#endif

int main(void) {
    cairn = cairn_context_create(NULL);
    saves_lists_rotates_and_loads(FOLDER, CAIRN_FORMAT_TEXT);
    char long_folder[400]; /* past Windows's MAX_PATH */
    (void)snprintf(long_folder, sizeof long_folder, "storage_paths.saves/%0150d/%0150d", 1, 2);
    saves_lists_rotates_and_loads(long_folder, CAIRN_FORMAT_BINARY);
#ifdef _WIN32
    waits_for_a_program_that_holds_the_slot();
    char path[CAIRN_PATH_SIZE];
    CHECK(SetEnvironmentVariableW(L"APPDATA", L"C:\\\u52C7\u8005"));
    CHECK(cairn_user_save_path("game", path, &error) && !strcmp(path, "C:\\" CJK "/game/saves"));
#endif
    CHECK(cairn_free(cairn, ROOTS_OF(game), &error));
    cairn_context_destroy(cairn);
    return 0;
}
