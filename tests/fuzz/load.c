/* A load that fails changes nothing. What one accepts can be saved, loaded again and freed. */
#include "support/check.h"
#include "targets.h"

static void check_change(void *user, const cairn_change *change) {
    (void)user;
    check_printable(change->message);
}

static void check_round_trip(subject *game, cairn_format format) {
    cairn_buffer saved;
    if (!cairn_save_memory(game->cairn, &saved, game->roots, &(cairn_save_options){.format = format},
                           &error)) {
        CHECK(is_excused(&error));
        return;
    }
    subject copy;
    start_subject(&copy, &fuzz_options);
    CHECK(cairn_load_memory(copy.cairn, saved.data, saved.size, copy.roots, NULL, &error) ||
          is_excused(&error));
    end_subject(&copy);
    cairn_buffer_free(&saved);
}

static void load_as_save(input data, cairn_unknown unknown, cairn_format saved_as) {
    subject game;
    start_subject(&game, &fuzz_options);
    const cairn_load_options options = {
        .unknown = unknown, .default_missing_roots = true, .report = check_change};
    if (check_outcome(cairn_load_memory(game.cairn, data.bytes, data.size, game.roots, &options, &error),
                      &error))
        check_round_trip(&game, saved_as);
    else
        CHECK(!game.cave && !game.shapes);
    end_subject(&game);
}

static void load_over_a_game(input data, cairn_load_mode mode) {
    subject game;
    start_subject(&game, &fuzz_options);
    fill_subject(&game);
    const cairn_load_options options = {.mode = mode, .default_missing_roots = true, .free_old = true};
    const cairn_root root = CAIRN_ROOTS(CAIRN_NAMED_IN_PLACE("cave", Cave, *game.cave), game.each_root[1]);
    if (!check_outcome(cairn_load_memory(game.cairn, data.bytes, data.size, root, &options, &error), &error))
        check_cave(game.cairn, game.cave);
    end_subject(&game);
}

static void mount_twice(input data) {
    subject game;
    start_subject(&game, &fuzz_options);
    for (int i = 0; i < 2; i++)
        if (!check_outcome(cairn_mount_memory(game.cairn, "data", data.bytes, data.size, NULL, &error),
                           &error))
            break;
    end_subject(&game);
}

/* The size picks the way to load, so that an input is an ordinary file. */
void fuzz_load(input data) {
    switch (data.size % 8) {
    case 0:
        load_over_a_game(data, CAIRN_LOAD_REPLACE);
        break;
    case 1:
        load_over_a_game(data, CAIRN_LOAD_PATCH);
        break;
    case 2:
        mount_twice(data);
        break;
    case 3:
        load_as_save(data, CAIRN_UNKNOWN_DROP, CAIRN_FORMAT_BINARY);
        break;
    case 4:
        load_as_save(data, CAIRN_UNKNOWN_DEFAULT, CAIRN_FORMAT_BINARY);
        break;
    default:
        load_as_save(data, CAIRN_UNKNOWN_KEEP, (cairn_format)(data.size % 8 - 5));
    }
}
