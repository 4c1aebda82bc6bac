/* A roguelike's breeds, with all that a table can index, for tests that patch its data file. */
#ifndef TESTS_TABLES_BESTIARY_H
#define TESTS_TABLES_BESTIARY_H

#include "tables/patching.h"

typedef struct Trophy {
    int weight;
} Trophy;

typedef struct Breed {
    const char *name;
    int limit; /* from the data, and lowered in play */
    int kills;
    Trophy *trophy;
    uint8_t fears[2]; /* a bit for each breed */
} Breed;

typedef struct Door {
    int lock;
    int paint;
} Door;

typedef struct Hunter {
    int level;
    int quarry;
    bool *met;
    int16_t wounds[12];
    uint16_t sworn[1];
    Door *doors;
    int door_count;
} Hunter;

CAIRN_DECLARE_TABLE(breeds, Breed);
CAIRN_DECLARE(Trophy);
CAIRN_DECLARE(Breed);
CAIRN_DECLARE(Door);
CAIRN_DECLARE(Hunter);

extern Breed breeds[12];
extern Door doors[4];
extern Hunter hunter;

#define HUNTER_AS(T) CAIRN_NAMED_IN_PLACE("hunter", T, hunter)
#define HUNTER HUNTER_AS(Hunter)

/* The properties of a Hunter whose rows are described by these types. */
#define HUNTER_PROPERTIES(BreedType, DoorType) \
    CAIRN_PROP(level) \
    CAIRN_INDEX(quarry, breeds) \
    CAIRN_ARRAY_BY(met, breeds, CAIRN_OF_VALUE) \
    CAIRN_ARRAY_BY(wounds, breeds, CAIRN_OF_VALUE) \
    CAIRN_BITSET_BY(sworn, breeds, 0) \
    CAIRN_TABLE_STATE(lore, breeds, BreedType) \
    CAIRN_EXISTING(doors, door_count, CAIRN_OF_STRUCT(DoorType))

/* Starts a new process whose data has these breeds, with spaces between. Each has a limit of 50, and each
 * door a lock of 9. */
void start_hunt(const char *names);
void end_hunt(void);

/* The position of a breed, which must exist. */
int breed_at(const char *name);

#endif
