/* One player, two devices and a folder that syncs. Each save adds a deed to the game. The player gives deeds
 * up only by settling a conflict against them, and every other must stay in a listed slot or conflict: a
 * backup that nobody is told of does not count. CAIRN_SEEDS=N tries more histories. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"
#include "synced_folders.h"

TestSuite(simulation, .timeout = TEST_TIMEOUT);

enum {
    STEPS = 64, /* so that each has a bit for its deed */
    SEEDS = 8
};

typedef struct Saga {
    uint64_t deeds;
} Saga;
typedef Saga PatchedSaga;

CAIRN_TYPE(Saga)
    CAIRN_PROP(deeds)
CAIRN_END

static bool change_nothing(cairn_migration *migration, cairn_error *problem) {
    (void)migration, (void)problem;
    return true;
}

CAIRN_TYPE(PatchedSaga, .name = "Saga", .version = 1)
    CAIRN_PROP(deeds)
    CAIRN_MIGRATION(0, change_nothing)
CAIRN_END

typedef struct device {
    cairn_context *context;
    cairn_storage *storage;
    Saga saga;
    bool is_patched;
    bool is_playing;
} device;

static struct {
    uint64_t seed, random;
    synced_folders folders;
    device devices[2];
    uint64_t owed;
    char diary[STEPS * 400];
    int conflicts_settled, backups_loaded, loads_too_new;
} world;

#define NOTE(...) \
    (void)snprintf(world.diary + strlen(world.diary), sizeof world.diary - strlen(world.diary), __VA_ARGS__)
#define HOLDS(condition) ((condition) ? (void)0 : fail_history(#condition))

static void fail_history(const char *condition) {
    const char *files = NULL;
    (void)run(&files, "ls '%s' '%s'", world.folders.paths[0], world.folders.paths[1]);
    (void)fprintf(stderr, "%s%s", world.diary, files);
    cr_assert_fail("seed %llu: %s (%s)", (unsigned long long)world.seed, condition, error.message);
}

static uint64_t roll(uint64_t sides) {
    return next_random(&world.random) % sides;
}

static void quit_game(device *self) {
    cairn_storage_destroy(self->storage);
    cairn_context_destroy(self->context);
}

static int64_t stopped_clock(void *user) {
    (void)user;
    return clock_seconds;
}

static void launch_game(int side) {
    device *self = &world.devices[side];
    const cairn_files files = files_that_do_not_sync();
    quit_game(self);
    self->context = cairn_context_create(&(cairn_context_options){.files = &files});
    const cairn_storage_options options = {
        .roots = self->is_patched ? CAIRN_NAMED_IN_PLACE("saga", PatchedSaga, self->saga)
                                  : CAIRN_NAMED_IN_PLACE("saga", Saga, self->saga),
        .save_path = world.folders.paths[side],
        .device = side ? "laptop" : "desktop",
        .format = formats[world.seed / SEEDS % 3],
        .playthroughs = world.seed % 5 < 2 ? 2 : 0,
        .max_autosaves = 2,
        .backups = 1,
        .synchronous = true,
        .now = stopped_clock};
    HOLDS(self->storage = cairn_storage_create(self->context, &options, &error));
    self->is_playing = false;
}

static uint64_t deeds_at(const char *path) {
    PatchedSaga saga = {0};
    cairn_context *reader = cairn_context_create(NULL);
    (void)cairn_load_file(reader, path, CAIRN_NAMED_IN_PLACE("saga", PatchedSaga, saga), NULL, NULL);
    cairn_context_destroy(reader);
    return saga.deeds;
}

/* A file that has half arrived is whole on the other side. */
static uint64_t deeds_in(const cairn_slot *file) {
    uint64_t deeds = deeds_at(file->path);
    for (int side = 0; !deeds && side < 2; side++) {
        char path[2 * CAIRN_PATH_SIZE];
        (void)snprintf(path, sizeof path, "%s%s", world.folders.paths[side], strrchr(file->path, '/'));
        deeds = deeds_at(path);
    }
    return deeds;
}

static uint64_t deeds_on_all_sides(const cairn_slot *slot) {
    uint64_t deeds = deeds_in(slot);
    for (size_t i = 0; i < slot->conflict_count; i++)
        deeds |= deeds_in(slot->conflicts[i]);
    return deeds;
}

static void play_and_save(int side, int step) {
    device *self = &world.devices[side];
    if (!self->is_playing)
        return;
    const bool by_hand = roll(2);
    self->saga.deeds |= (uint64_t)1 << step;
    (void)(by_hand ? cairn_storage_request_save(self->storage, "hero")
                   : cairn_storage_request_autosave(self->storage));
    HOLDS(cairn_storage_flush(self->storage, &error));
    world.owed |= (uint64_t)1 << step;
    NOTE("%d: %d %s %llx\n", step, side, by_hand ? "saves" : "autosaves",
         (unsigned long long)self->saga.deeds);
}

static void continue_game(int side) {
    device *self = &world.devices[side];
    cairn_slot *latest = cairn_storage_latest(self->storage, &error);
    const bool loaded = latest && cairn_storage_load(self->storage, latest->name, &error);
    const bool is_arriving = latest && latest->is_backup && !self->is_patched; /* and its copy is too new */
    HOLDS(loaded || is_arriving || error.code == (latest ? CAIRN_ERROR_TOO_NEW : CAIRN_ERROR_NOT_FOUND));
    self->is_playing |= loaded;
    world.backups_loaded += loaded && latest->is_backup;
    world.loads_too_new += latest && !loaded;
    if (loaded)
        NOTE("%d continues %llx from %s\n", side, (unsigned long long)self->saga.deeds,
             strrchr(latest->path, '/'));
    cairn_slot_free(latest);
}

/* Returns whether there was one. The game that is running may be left as it is. */
static bool settle_a_conflict(int side) {
    cairn_storage *own = world.devices[side].storage;
    cairn_slot_list list;
    HOLDS(cairn_storage_list(own, &list, &error));
    const cairn_slot *slot = NULL;
    for (size_t i = 0; !slot && i < list.count; i++)
        slot = list.slots[i]->conflict_count ? list.slots[i] : NULL;
    const size_t choice = slot ? (size_t)roll(slot->conflict_count + 1) : 0;
    const cairn_slot *winner = choice ? slot->conflicts[choice - 1] : slot;
    const uint64_t dropped = slot ? deeds_on_all_sides(slot) & ~deeds_in(winner) : 0;
    if (slot && cairn_storage_settle(own, slot, winner, &error)) {
        NOTE("%d settles %s with %s, dropping %llx\n", side, slot->name, strrchr(winner->path, '/'),
             (unsigned long long)dropped);
        world.owed &= ~dropped;
        world.conflicts_settled++;
    }
    cairn_slot_list_free(&list);
    return slot != NULL;
}

static void take_step(int step) {
    const int side = (int)roll(2);
    const uint64_t action = roll(20);
    if (action < 8) {
        play_and_save(side, step); /* whatever has arrived since it was suspended */
    } else if (action < 10) {
        continue_game(side);
    } else if (action < 11) {
        world.devices[side].is_patched |= world.devices[!side].is_patched && roll(3) == 0;
        launch_game(side);
        continue_game(side);
    } else if (action < 13) {
        if (settle_a_conflict(side) && roll(2))
            continue_game(side);
    } else {
        const uint64_t files = action == 19 ? 100 : 1 + roll(6);
        for (uint64_t i = 0; i < files; i++)
            (void)sync_one_file(&world.folders, &world.random, true);
        NOTE("sync of %d\n", (int)files);
    }
    notice_changes(&world.folders, side);
}

static void check_nothing_is_lost(int side) {
    cairn_slot_list list;
    HOLDS(cairn_storage_list(world.devices[side].storage, &list, &error));
    uint64_t missing = world.owed;
    for (size_t i = 0; i < list.count; i++)
        missing &= ~deeds_on_all_sides(list.slots[i]);
    cairn_slot_list_free(&list);
    NOTE("%d misses %llx\n", side, (unsigned long long)missing);
    HOLDS(!missing);
}

static void start_history(uint64_t seed) {
    world.seed = world.random = seed;
    world.owed = 0;
    world.diary[0] = '\0';
    start_syncing(&world.folders, seed % 2 ? NEWEST_WINS : CONFLICT_COPIES, (int64_t)roll(3) * 30 - 30);
    for (int side = 0; side < 2; side++) {
        world.devices[side].saga.deeds = 0;
        world.devices[side].is_patched = side && seed / 2 % 2;
        launch_game(side);
    }
    world.devices[0].is_playing = true;
    play_and_save(0, 0);
    notice_changes(&world.folders, 0);
    world.devices[1].is_playing = seed / 4 % 2 && roll(2); /* a game of its own, before any sync */
    if (!world.devices[1].is_playing) {
        sync_everything(&world.folders, &world.random);
        continue_game(1);
    }
}

static void live_through(uint64_t seed) {
    start_history(seed);
    for (int step = 1; step < STEPS; step++)
        take_step(step);
    sync_everything(&world.folders, &world.random);
    for (int side = 0; side < 2; side++) {
        world.devices[side].is_patched = true;
        launch_game(side);
        check_nothing_is_lost(side);
    }
    for (int rounds = 0; settle_a_conflict(0); rounds++)
        HOLDS(rounds < 8);
    notice_changes(&world.folders, 0);
    sync_everything(&world.folders, &world.random);
    HOLDS(!settle_a_conflict(1));
    check_nothing_is_lost(1);
    continue_game(0);
    continue_game(1);
    HOLDS(world.devices[0].is_playing && world.devices[0].saga.deeds == world.devices[1].saga.deeds);
}

/* A seed picks the sync tool, the encoding and whether a device is ahead. */
static void live_through_histories(uint64_t encoding) {
    const char *asked = getenv("CAIRN_SEEDS");
    const uint64_t count = asked ? strtoull(asked, NULL, 10) : SEEDS;
    for (uint64_t i = 0; i < count; i++)
        live_through((i / SEEDS * 3 + encoding) * SEEDS + i % SEEDS);
    cr_assert(world.conflicts_settled && world.loads_too_new, "the histories are too tame");
    cr_log_info("%d conflicts settled, %d backups loaded, %d loads too new", world.conflicts_settled,
                world.backups_loaded, world.loads_too_new);
    quit_game(&world.devices[0]);
    quit_game(&world.devices[1]);
}

Test(simulation, two_devices_lose_no_progress_in_text) {
    live_through_histories(0);
}

Test(simulation, two_devices_lose_no_progress_in_binary) {
    live_through_histories(1);
}

Test(simulation, two_devices_lose_no_progress_in_json) {
    if (format_count < 3)
        cr_skip_test("this build has no JSON");
    live_through_histories(2);
}
