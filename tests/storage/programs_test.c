/* Storage in real processes: killed, side by side, out of space and reloading their code. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "fixture.h"

STORAGE_SUITE(programs);

#define DUNGEON PROGRAM_DIR "/dungeon"

static void need(const char *program) {
    if (access(program, X_OK) != 0)
        cr_skip_test("%s is not built", program);
}

static pid_t start_saving_dungeon(const char *format) {
    const char *saves = temp_path("saves");
    const pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child == 0) {
        (void)dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execl(DUNGEON, DUNGEON, "--saves", saves, "--load", "slot", "--bot", "5", "--save", "slot",
              "--format", format, (char *)NULL);
        _exit(127);
    }
    return child;
}

static void note_temporary(void *found, const char *name) {
    *(bool *)found |= strstr(name, ".tmp") != NULL;
}

static bool folder_has_temporary(void) {
    bool found = false;
    cr_assert_eq(cairn_system_files()->list(NULL, temp_path("saves"), note_temporary, &found), 0);
    return found;
}

static void pause_for(uint64_t microseconds) {
    (void)nanosleep(&(struct timespec){.tv_nsec = (long)microseconds * 1000}, NULL);
}

/* A run is mostly start-up, so the random delay begins once a temporary file shows that it is saving. */
static bool kill_while_saving(pid_t child, uint64_t *seed) {
    int status = 0;
    while (!folder_has_temporary()) {
        if (waitpid(child, &status, WNOHANG) == child) {
            cr_assert_eq(status, 0, "the dungeon could not go on from the slot");
            return false;
        }
        pause_for(20);
    }
    pause_for(next_random(seed) % (UINT64_C(16) << next_random(seed) % 10));
    cr_assert(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);
    cr_assert(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status != 0;
}

Test(programs, a_dungeon_killed_200_times_while_saving_always_leaves_a_slot_that_loads) {
    need(DUNGEON);
    const char *output = NULL;
    cr_assert_eq(run(&output, DUNGEON " --saves '%s' --seed 7 --save slot", temp_path("saves")), 0, "%s",
                 output);
    open_game((cairn_storage_options){0});
    uint64_t seed = 200;
    for (int kills = 0, runs = 0; kills < 200; runs++) {
        cr_assert_lt(runs, 4000, "only %d kills came in time", kills);
        /* Deleting nothing still clears away the last run's temporary file. */
        (void)cairn_storage_delete(storage, "absent", NULL);
        kills += kill_while_saving(start_saving_dungeon(runs % 2 ? "text" : "binary"), &seed);
        cairn_image *image = cairn_image_read_file(cairn, save_file("slot.cairn"),
                                                   &(cairn_load_options){.refuse_edited = true}, &error);
        ASSERT_OK(image);
        cairn_image_destroy(image);
    }
    cr_assert_eq(run(&output, DUNGEON " --saves '%s' --load slot --save slot", temp_path("saves")), 0, "%s",
                 output);
    cr_assert_null(strstr(output, "backup"), "%s", output);
    cr_assert_not(folder_has_temporary());
}

Test(programs, a_dungeon_out_of_space_says_so_and_keeps_its_save) {
    need(DUNGEON);
    const char *output = NULL;
    cr_assert_eq(
        run(NULL, "cd '%s' && " DUNGEON " --saves saves --save slot && cp -r saves before", temp_path("")),
        0);
    cr_assert_eq(run(&output,
                     "cd '%s'; trap '' XFSZ; ulimit -f 1; " DUNGEON " --saves saves --bot 5 --save slot",
                     temp_path("")),
                 1);
    cr_assert_not_null(strstr(output, "File too large"), "%s", output);
    cr_assert_eq(run(&output, "cd '%s' && diff -r saves before", temp_path("")), 0, "%s", output);
}

Test(programs, two_processes_on_one_folder_lose_no_save) {
    open_game((cairn_storage_options){.backups = 100});
    cr_assert(play_to(cairn, &game, 0));
    const pid_t child = fork();
    bool saved = true;
    for (int turn = 0; turn < 15; turn++) {
        cairn_storage_request_save(storage, "shared");
        cairn_storage_request_autosave(storage);
        saved &= play_to(cairn, &game, turn) && cairn_storage_flush(storage, &error) &&
                 cairn_storage_load(storage, "shared", &error) && !heard.warnings && turn_of(&game) >= 0;
    }
    if (child == 0)
        _exit(!saved);
    int status = -1;
    cr_assert(waitpid(child, &status, 0) == child && status == 0 && saved, "%s", error.message);
    cairn_slot_list list;
    ASSERT_OK(cairn_storage_list(storage, &list, &error));
    cr_assert(list.count == 4 && list.slots[0]->sequence == 60);
    cairn_slot_list_free(&list);
    cr_assert_not_null(strstr(folder_listing(), "shared.cairn.29.bak"));
}

Test(programs, a_module_reloaded_with_a_changed_struct_keeps_its_state) {
    need(PROGRAM_DIR "/hot_reload");
    const char *output = NULL;
    const int status =
        run(&output, "cd " PROGRAM_DIR " && ./hot_reload '%s' ./garden_before.so ./garden_after.so",
            temp_path("saves"));
    cr_assert_eq(status, 0, "%s", output);
    cr_assert_not_null(
        strstr(output, "day 3: plant 1 is 2 high\nday 4: plant 1 is 2.5 cm high and has 3 leaves\n"), "%s",
        output);
}
