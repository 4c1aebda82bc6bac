/* The life of one save through years of a generated game: play, saves, restarts, patches, a mod that goes off
 * and on, and downgrades. No load may fail once `compat` has passed and nothing is listed as missing, and
 * every load must match a model of what the player has.
 *
 *     lifetime                  a few lives
 *     lifetime SECONDS [FIRST]  as many as fit, from the seed FIRST on
 *     lifetime 0 SEED           one, telling each step and leaving its last two saves in the current folder
 */
#include <time.h>

#include "lifetime/model.h"
#include "support/check.h"

enum {
    STEPS = 40,
    USUAL_LIVES = 6
};

typedef struct tally {
    long lives, loads, refused_for_types, refused_for_content;
    long loads_by_shape[SHAPE_COUNT];
} tally;

typedef struct life {
    long seed;
    bool tells;
    design releases[STEPS + 1];
    patch_risk risks[STEPS + 1]; /* of the patch that made each */
    int latest;
    /* The running build, which is also the one that the save is known to load in. */
    int release;
    bool has_mod;
    cairn_buffer save;
    int release_of_save;
    bool save_had_mod;
    bool has_ignored_compat; /* a patch that it refused has loaded, perhaps for data that was unknown then */
    model saved;
    model loaded;
} life;

static tally totals;

static void expect(const life *it, bool holds, const char *what) {
    if (holds)
        return;
    (void)printf("seed %ld: %s (%s)\n", it->seed, what, error.message);
    exit(1);
}

static void leave_save_behind(const life *it) {
    (void)remove("before.cairn");
    (void)rename("last.cairn", "before.cairn");
    FILE *file = fopen("last.cairn", "wb");
    CHECK(file && fwrite(it->save.data, 1, it->save.size, file) == it->save.size && fclose(file) == 0);
}

static void save(life *it) {
    static const cairn_format formats[] = {CAIRN_FORMAT_BINARY, CAIRN_FORMAT_TEXT,
                                           HAS_JSON ? CAIRN_FORMAT_JSON : CAIRN_FORMAT_BINARY};
    cairn_save_options options = {.format = formats[roll(3)]};
    options.chunks = roll(2) ? CAIRN_CHUNKS_RAW : CAIRN_CHUNKS_ROWS;
    options.compression = !roll(8) && HAS_COMPRESSION;
    cairn_buffer saved;
    expect(it, cairn_save_memory(now.cairn, &saved, world_root(), &options, &error), "a save failed");
    free(it->save.data);
    it->save = (cairn_buffer){.data = malloc(saved.size), .size = saved.size};
    CHECK(it->save.data);
    memcpy(it->save.data, saved.data, saved.size);
    cairn_buffer_free(&saved);
    free_model(&it->saved);
    it->saved = model_after_play(&it->loaded);
    it->release_of_save = it->release;
    it->save_had_mod = it->has_mod;
    if (it->tells) {
        (void)printf("save as format %d\n", (int)options.format);
        leave_save_behind(it);
    }
}

static void tell_finding(void *user, const cairn_finding *finding) {
    if (((const life *)user)->tells && finding->kind == CAIRN_FINDING_BREAKING)
        (void)printf("  breaking: %s %s\n", finding->path, finding->message);
}

/* Against a new game of the running build, as a developer would compare them. */
static bool passes_compat(life *it, const cairn_image *older) {
    cairn_image *newer = cairn_image_create(now.cairn, &error);
    CHECK(newer && cairn_capture(now.cairn, newer, world_root(), NULL, &error));
    const bool passes = cairn_image_compatible(
        older, newer, &(cairn_document_options){.report = tell_finding, .user = it}, &error);
    expect(it, passes || error.code == CAIRN_ERROR_CONFLICT, "compat came to no verdict");
    cairn_image_destroy(newer);
    return passes;
}

/* The gravest of the patches between the save's release and another. Going back undoes what they widened. */
static patch_risk risk_of_going_to(const life *it, int release) {
    patch_risk risk = release < it->release_of_save ? PATCH_MAY_NOT_LOAD : PATCH_IS_SAFE;
    for (int i = it->release_of_save + 1; i <= release; i++)
        risk = it->risks[i] > risk ? it->risks[i] : risk;
    for (int type = 0; type < TYPE_COUNT; type++) {
        for (int place = 0; place < PLACES; place++) {
            const property *recorded = &it->saved.recorded[type][place];
            const property *known = &it->releases[it->release_of_save].properties[type][place];
            /* What the save only carries is as an earlier or a later release had it. */
            if (recorded->presence == PRESENT && recorded->shape != known->shape)
                risk = PATCH_MAY_NOT_LOAD;
        }
    }
    return risk;
}

static void count_load(void) {
    totals.loads++;
    for (int type = 0; type < TYPE_COUNT; type++)
        for (int place = 0; place < PLACES; place++)
            totals.loads_by_shape[now.game.properties[type][place].shape] +=
                has_property(&now.game, (owner_type)type, place);
}

/* Starts a build, and leaves it running if it loads the save. */
static bool start_and_load(life *it, int release, bool has_mod) {
    if (it->tells)
        (void)printf("start release %d, mod %s\n", release, has_mod ? "on" : "off");
    it->releases[release].has_mod = has_mod;
    begin_session(&it->releases[release]);
    cairn_image *image = cairn_image_read_memory(now.cairn, it->save.data, it->save.size, NULL, &error);
    expect(it, image, "a save cannot be read");
    const patch_risk risk = risk_of_going_to(it, release);
    const bool is_compatible = passes_compat(it, image);
    expect(it, is_compatible || risk != PATCH_IS_SAFE || has_mod != it->save_had_mod,
           "compat objects to a safe patch");
    cairn_missing_list missing;
    const bool is_listed = cairn_find_missing(now.cairn, image, world_root(), NULL, &missing, &error);
    const bool lacks_content = missing.without_remedy != 0;
    cairn_missing_list_free(&missing);
    cairn_image_destroy(image);
    /* `compat` only notes what narrows in a type with a new migration, and those of this game mend nothing.
     */
    const bool migrates =
        it->releases[release].migration_count > it->releases[it->release_of_save].migration_count;
    const bool may_fail = (!is_compatible || migrates) && risk == PATCH_MAY_NOT_LOAD;
    expect(it, is_listed || may_fail, "what is missing cannot be listed");
    if (load_world(it->save, &error)) {
        expect(it, !lacks_content, "a load did not miss what was listed as missing");
        expect(it, session_matches(&it->saved, &it->loaded), "a load does not match the model");
        it->has_ignored_compat |= release != it->release_of_save && may_fail;
        it->release = release;
        it->has_mod = has_mod;
        count_load();
        return true;
    }
    const bool was_narrowed_unseen = (it->has_ignored_compat || !is_compatible) && has_mod &&
                                     !it->save_had_mod && error.code == CAIRN_ERROR_RANGE &&
                                     !strstr(error.message, "contradicts");
    expect(it, may_fail || lacks_content || was_narrowed_unseen, "a load failed");
    if (it->tells)
        (void)printf("  refused: %s\n", error.message);
    *(lacks_content ? &totals.refused_for_content : &totals.refused_for_types) += 1;
    end_session();
    return false;
}

/* A player whose save is refused goes back to the build that wrote it. */
static bool restart(life *it, int release, bool has_mod) {
    end_session();
    if (start_and_load(it, release, has_mod))
        return true;
    expect(it, start_and_load(it, it->release_of_save, it->save_had_mod), "a build refused its own save");
    return false;
}

static void patch(life *it) {
    const int release = it->latest + 1;
    it->releases[release] = it->releases[it->latest];
    it->risks[release] = patch_game(&it->releases[release], release);
    if (restart(it, release, it->has_mod))
        it->latest = release;
}

/* False once the player has been warned of a loss, which the model does not follow. */
static bool take_a_step(life *it) {
    for (int moves = roll(60); moves; moves--)
        make_a_move();
    if (roll(8))
        save(it);
    if (now.has_dropped_a_number) {
        expect(it, it->has_ignored_compat, "a kept number was dropped after safe patches");
        return false;
    }
    const int step = roll(10);
    const int oldest = it->releases[it->latest].last_one_way;
    if (step < 4)
        patch(it);
    else if (step < 7)
        restart(it, it->release, !it->has_mod);
    else if (step == 7)
        restart(it, it->release, it->has_mod);
    else if (step == 8 && it->release > oldest)
        restart(it, it->release - 1 - roll(it->release - oldest > 2 ? 2 : 1), it->has_mod);
    return true;
}

static void live(long seed, bool tells) {
    static life it;
    memset(&it, 0, sizeof it);
    it.seed = seed;
    it.tells = tells;
    it.has_mod = true;
    seed_dice((uint64_t)seed);
    forget_serials();
    it.releases[0] = found_game();
    begin_session(&it.releases[0]);
    save(&it);
    int step = 0;
    while (step < STEPS && take_a_step(&it))
        step++;
    end_session();
    free(it.save.data);
    free_model(&it.saved);
    free_model(&it.loaded);
    totals.lives++;
}

int main(int argument_count, char **arguments) {
    const long seconds = argument_count > 1 ? strtol(arguments[1], NULL, 10) : 0;
    long seed = argument_count > 2 ? strtol(arguments[2], NULL, 10) : 0;
    const time_t start = time(NULL);
    do
        live(seed++, argument_count > 2 && !seconds);
    while (argument_count > 1 ? difftime(time(NULL), start) < (double)seconds : totals.lives < USUAL_LIVES);
    int shapes = 0;
    for (int form = 0; form < SHAPE_COUNT; form++)
        shapes += totals.loads_by_shape[form] != 0;
    (void)printf("%ld lives: %ld loads matched the model, with %d of %d shapes; %ld were refused for their "
                 "types, and %ld for "
                 "missing content\n",
                 totals.lives, totals.loads, shapes, SHAPE_COUNT, totals.refused_for_types,
                 totals.refused_for_content);
    return 0;
}
