/* Whatever is typed at the console, the game can still be saved and freed afterwards. */
#include <cairn/inspect.h>

#include "support/check.h"
#include "targets.h"

/* A command that overwrites the last pointer to an object leaves the object to the game. So this game keeps
 * a list of them all, which the console does not see. */
typedef struct holdings {
    cairn_context *cairn;
    cairn_list *objects;
} holdings;

static bool hold(void *user, cairn_type type, const void *object) {
    const holdings *held = user;
    CHECK(cairn_list_push(held->cairn, held->objects, cairn_object_value(type, (void *)object), &error));
    return true;
}

static void check_save(const subject *game, holdings *held) {
    const cairn_save_options options = {
        .format = CAIRN_FORMAT_BINARY, .keep_object = held ? hold : NULL, .user = held};
    cairn_buffer saved;
    CHECK(cairn_save_memory(game->cairn, &saved, game->roots, &options, &error));
    cairn_buffer_free(&saved);
}

void fuzz_command(input data) {
    subject game;
    start_subject(&game, &fuzz_options);
    fill_subject(&game);
    holdings held = {game.cairn, cairn_list_create(game.cairn, &error)};
    CHECK(held.objects);
    check_save(&game, &held);
    cairn_buffer text;
    for (int i = 0; i < 8 && data.size; i++) {
        char *line = take_line(&data);
        check_text(cairn_complete(game.cairn, game.roots, line, &text, &error), &text, &error);
        check_text(cairn_command(game.cairn, game.roots, line, &text, &error), &text, &error);
        free(line);
    }
    check_save(&game, NULL);
    const cairn_root all[] = {game.roots, CAIRN_NAMED_ROOT("held", cairn_list, held.objects)};
    game.roots = cairn_roots(all, 2);
    end_subject(&game);
}
