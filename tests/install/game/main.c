#include <stdio.h>

#include "game.h"

int main(void) {
    Hero dog = {"Rex", 0, NULL};
    Hero hero = {"Ada", 42, &dog};
    dog.companion = &hero;

    cairn_context *cairn = cairn_context_create(NULL);
    cairn_error error;
    Hero *loaded = NULL;
    if (!cairn_save_file(cairn, "hero.cairn", CAIRN_IN_PLACE(Hero, hero), NULL, &error) ||
        !cairn_load_file(cairn, "hero.cairn", CAIRN_ROOT(Hero, loaded), NULL, &error)) {
        puts(error.message);
        return 1;
    }
    const bool same = loaded->gold == 42 && loaded->companion->companion == loaded;
    cairn_free(cairn, CAIRN_ROOT(Hero, loaded), NULL);
    cairn_context_destroy(cairn);
    return same ? 0 : 1;
}
