#include "subject.h"

#include "support/check.h"

void start_subject(subject *game, const cairn_context_options *options) {
    *game = (subject){.cairn = start_game(options)};
    game->each_root[0] = CAIRN_NAMED_ROOT("cave", Cave, game->cave);
    game->each_root[1] = CAIRN_NAMED_ROOT("shapes", EveryShape, game->shapes);
    game->each_root[2] = every_shape_globals();
    game->roots = cairn_roots(game->each_root, 3);
}

void fill_subject(subject *game) {
    game->cave = make_cave(game->cairn);
    game->shapes = every_shape_build();
}

void end_subject(subject *game) {
    CHECK(cairn_free(game->cairn, game->roots, &error));
    cairn_context_destroy(game->cairn);
}
