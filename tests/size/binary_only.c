/* A build without the text encoding saves binary by default, storage included, and refuses text.
 * usage: binary_only FOLDER TEXT_SAVE */
#include <cairn/cairn.h>
#include <cairn/image.h>
#include <cairn/storage.h>

#include "support/check.h"

typedef struct Game {
    int score;
} Game;

CAIRN_TYPE(Game)
    CAIRN_PROP(score)
CAIRN_END

static cairn_context *cairn;
static Game game = {42};

static void saves_binary(const cairn_save_options *options) {
    cairn_buffer saved;
    CHECK(cairn_save_memory(cairn, &saved, CAIRN_IN_PLACE(Game, game), options, &error));
    cairn_image *image = cairn_image_read_memory(cairn, saved.data, saved.size, NULL, &error);
    CHECK(image && cairn_image_get_info(image).format == CAIRN_FORMAT_BINARY);
    cairn_image_destroy(image);
    cairn_buffer_free(&saved);
}

static void refuses_text(const char *text_save) {
    cairn_buffer saved;
    CHECK(!cairn_save_memory(cairn, &saved, CAIRN_IN_PLACE(Game, game),
                             &(cairn_save_options){.format = CAIRN_FORMAT_TEXT}, &error));
    CHECK(error.code == CAIRN_ERROR_UNSUPPORTED);
    CHECK(!cairn_load_file(cairn, text_save, CAIRN_IN_PLACE(Game, game), NULL, &error));
    CHECK(error.code == CAIRN_ERROR_UNSUPPORTED && game.score == 42);
}

static void keeps_slots(const char *folder) {
    const cairn_storage_options options = {.roots = CAIRN_IN_PLACE(Game, game), .save_path = folder};
    cairn_storage *storage = cairn_storage_create(cairn, &options, &error);
    CHECK(storage && cairn_storage_save(storage, "hero", &error));
    game.score = 0;
    CHECK(cairn_storage_load(storage, "hero", &error) && game.score == 42);
    cairn_buffer text;
    CHECK(!cairn_storage_dump(storage, "hero", &text, &error) && error.code == CAIRN_ERROR_UNSUPPORTED);
    cairn_storage_destroy(storage);
    CHECK(!cairn_storage_create(cairn, &(cairn_storage_options){.format = CAIRN_FORMAT_TEXT}, &error));
    CHECK(error.code == CAIRN_ERROR_UNSUPPORTED);
    CHECK(!cairn_storage_create(cairn, &(cairn_storage_options){.format = (cairn_format)4}, &error));
    CHECK(error.code == CAIRN_ERROR_ARGUMENT);
}

int main(int count, char **arguments) {
    CHECK(count == 3);
    cairn = cairn_context_create(NULL);
    CHECK(cairn);
    saves_binary(NULL);
    saves_binary(&(cairn_save_options){.game = "smallest"});
    refuses_text(arguments[2]);
    keeps_slots(arguments[1]);
    cairn_context_destroy(cairn);
    return 0;
}
