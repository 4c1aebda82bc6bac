/* A game that has only cairn.h and cairn.c. It declares nothing after a statement. */
#include "cairn.h"

#include <stdio.h>

typedef struct Actor {
    int8_t luck;
} Actor;

typedef struct Hero {
    Actor actor;
    char name[16];
    int32_t gold;
} Hero;

CAIRN_TYPE(Actor)
    CAIRN_PROP(luck)
CAIRN_END

CAIRN_TYPE(Hero)
    CAIRN_BASE(actor, Actor)
    CAIRN_PROP(name)
    CAIRN_PROP(gold)
CAIRN_END

int main(void) {
    Hero hero = {{-3}, "Ada", 42};
    Hero loaded = {0};
    cairn_error error;
    cairn_context *cairn = cairn_context_create(NULL);
    const bool done = cairn_save_file(cairn, "hero.cairn", CAIRN_IN_PLACE(Hero, hero), NULL, &error) &&
                      cairn_load_file(cairn, "hero.cairn", CAIRN_IN_PLACE(Hero, loaded), NULL, &error);
    cairn_context_destroy(cairn);
    if (!done)
        puts(error.message);
    return done && loaded.gold == 42 && loaded.actor.luck == -3 ? 0 : 1;
}
