/* The smallest game: it saves and loads one int. What it links is the least that Cairn costs. */
#include <cairn/cairn.h>

typedef struct Game {
    int score;
} Game;

CAIRN_TYPE(Game)
    CAIRN_PROP(score)
CAIRN_END

int main(int count, char **arguments) {
    cairn_context *cairn = cairn_context_create(NULL);
    Game saved = {42};
    Game loaded = {0};
    const bool done = cairn && count == 2 &&
                      cairn_save_file(cairn, arguments[1], CAIRN_IN_PLACE(Game, saved), NULL, NULL) &&
                      cairn_load_file(cairn, arguments[1], CAIRN_IN_PLACE(Game, loaded), NULL, NULL);
    cairn_context_destroy(cairn);
    return done && loaded.score == saved.score ? 0 : 1;
}
