#include "tables/bestiary.h"

Breed breeds[12];
Door doors[4];
Hunter hunter;

static size_t breed_count;

CAIRN_TABLE(breeds, Breed, breeds, breed_count, name)

CAIRN_TYPE(Trophy)
    CAIRN_PROP(weight)
CAIRN_END

CAIRN_TYPE(Breed)
    CAIRN_PROP(limit)
    CAIRN_PROP(kills)
    CAIRN_REF(trophy, Trophy)
    CAIRN_BITSET_BY(fears, breeds, 0)
CAIRN_END

CAIRN_TYPE(Door)
    CAIRN_PROP(lock)
    CAIRN_PROP(paint)
CAIRN_END

CAIRN_TYPE(Hunter)
    HUNTER_PROPERTIES(Breed, Door)
CAIRN_END

void end_hunt(void) {
    for (size_t i = 0; i < breed_count; i++)
        free(breeds[i].trophy);
    free(hunter.met);
    hunter.met = NULL;
    breed_count = 0;
    quit();
}

void start_hunt(const char *names) {
    static char keys[128];
    end_hunt();
    restart();
    (void)snprintf(keys, sizeof keys, "%s", names);
    char *rest = NULL;
    for (const char *key = strtok_r(keys, " ", &rest); key; key = strtok_r(NULL, " ", &rest))
        breeds[breed_count++] = (Breed){.name = key, .limit = 50};
    for (size_t i = 0; i < COUNT(doors); i++)
        doors[i] = (Door){.lock = 9};
    hunter = (Hunter){.quarry = -1, .doors = doors, .door_count = COUNT(doors)};
}

int breed_at(const char *name) {
    int position = 0;
    while ((size_t)position < breed_count && strcmp(breeds[position].name, name) != 0)
        position++;
    cr_assert_lt((size_t)position, breed_count);
    return position;
}
