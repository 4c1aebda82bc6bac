/* Whatever is typed at the console, the game can still be saved and freed afterwards. */
#include <cairn/inspect.h>

#include "support/check.h"
#include "targets.h"

void fuzz_command(input data) {
    subject game;
    start_subject(&game, &fuzz_options);
    fill_subject(&game);
    cairn_buffer text;
    for (int i = 0; i < 8 && data.size; i++) {
        char *line = take_line(&data);
        check_text(cairn_complete(game.cairn, game.roots, line, &text, &error), &text, &error);
        check_text(cairn_command(game.cairn, game.roots, line, &text, &error), &text, &error);
        free(line);
    }
    CHECK(cairn_save_memory(game.cairn, &text, game.roots,
                            &(cairn_save_options){.format = CAIRN_FORMAT_BINARY}, &error));
    cairn_buffer_free(&text);
    end_subject(&game);
}
