/* Tables that are generated from a seed in the save. */
#include "tables/patching.h"

PATCH_SUITE(generated);

typedef struct Relic {
    char name[24];
    int charges;
} Relic;

static Relic relics[3];
static int undone;

CAIRN_TABLE(relics, Relic, relics, COUNT(relics), name)

CAIRN_TYPE(Relic)
    CAIRN_PROP(charges)
CAIRN_END

typedef struct Run {
    int seed;
    const Relic *held;
    int wanted;
    bool found[3];
} Run, UndoneRun;

static void make_relics(int seed) {
    for (int i = 0; i < 3; i++) {
        relics[i].charges = 10 * seed;
        (void)snprintf(relics[i].name, sizeof relics[i].name, "relic %d", seed * (i + 1));
    }
}

static bool generate(const void *object, cairn_error *refusal) {
    const int seed = ((const Run *)object)->seed;
    make_relics(seed ? seed : 1);
    return seed != 13 || cairn_refuse(refusal, "that seed is unlucky");
}

static void undo(void) {
    undone++;
}

CAIRN_TYPE(Run)
    CAIRN_KEY(held, relics)
    CAIRN_INDEX(wanted, relics)
    CAIRN_ARRAY_BY(found, relics, CAIRN_OF_VALUE)
    CAIRN_TABLE_STATE(charges, relics, Relic)
    CAIRN_PROP(seed)
    CAIRN_GENERATES(relics, generate)
CAIRN_END

CAIRN_TYPE(UndoneRun, .name = "Run")
    CAIRN_PROP(seed)
    CAIRN_GENERATES(relics, generate, undo)
CAIRN_END

static Run game;

#define GAME CAIRN_IN_PLACE(Run, game)

static void play(int seed) {
    make_relics(seed);
    game = (Run){seed, &relics[1], 2, {true, false, false}};
    relics[1].charges = seed;
}

static void assert_playing(int seed) {
    char name[24];
    (void)snprintf(name, sizeof name, "relic %d", 2 * seed);
    cr_assert(game.seed == seed && game.held == &relics[1] && game.wanted == 2 && game.found[0]);
    cr_assert_str_eq(game.held->name, name);
    cr_assert(relics[1].charges == seed && relics[0].charges == 10 * seed);
}

Test(generated, the_table_is_made_before_its_keys_are_looked_up) {
    FOR_EACH_FORMAT {
        play(7);
        save(GAME);
        restart();
        play(100);
        ASSERT_OK(load(GAME, NULL));
        assert_playing(7);
        cr_assert(!*report && !*warnings);
    }
}

Test(generated, a_baseline_of_another_seeds_table_is_not_used) {
    play(2);
    ASSERT_OK(cairn_set_baseline(context, GAME, &error));
    play(7);
    save(GAME);
    play(2);
    ASSERT_OK(load(GAME, NULL));
    assert_playing(7);
}

static bool refuse(void *user, cairn_error *refusal) {
    (void)user;
    return cairn_refuse(refusal, "no");
}

Test(generated, a_load_that_fails_leaves_the_running_games_table_and_its_state) {
    play(7);
    save(GAME);
    play(100);
    ASSERT_FAILS(load(GAME, &(cairn_load_options){.validate = refuse}), CAIRN_ERROR_REFUSED, "no");
    assert_playing(100);
    play(13);
    save(GAME);
    play(100);
    ASSERT_FAILS(load(GAME, NULL), CAIRN_ERROR_REFUSED, "that seed is unlucky");
    assert_playing(100);
}

Test(generated, the_game_may_undo_it_itself) {
    play(7);
    save(CAIRN_IN_PLACE(UndoneRun, game));
    ASSERT_OK(load(CAIRN_IN_PLACE(UndoneRun, game), NULL));
    cr_assert_eq(undone, 0);
    cr_assert_not(load(CAIRN_IN_PLACE(UndoneRun, game), &(cairn_load_options){.validate = refuse}));
    cr_assert_eq(undone, 1);
}

Test(generated, any_allocation_may_fail) {
    play(7);
    save(GAME);
    for (size_t fail_at = 1;; fail_at++) {
        counting_heap heap = {0};
        restart_with(&heap);
        heap.fail_at = heap.calls + fail_at;
        play(100);
        const bool loaded = load(GAME, NULL);
        cr_assert(loaded || error.code == CAIRN_ERROR_MEMORY, "%s", error.message);
        assert_playing(loaded ? 7 : 100);
        quit();
        cr_assert_eq(heap.live, 0);
        if (heap.calls < heap.fail_at)
            break;
    }
}
