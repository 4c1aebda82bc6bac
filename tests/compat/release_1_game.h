/* A game as release 1 let it be written, with a value of every kind that format 1 has. */
#ifndef TESTS_COMPAT_RELEASE_1_GAME_H
#define TESTS_COMPAT_RELEASE_1_GAME_H

#include <cairn/cairn.h>

typedef enum Element {
    FIRE,
    FROST,
    ACID,
    ELEMENT_COUNT
} Element;

enum {
    HASTED = 1,
    BLIND = 2,
    FLYING = 64
};

typedef struct Point {
    int16_t x, y;
} Point;

typedef struct Tile {
    uint8_t element;
    uint16_t light;
} Tile;

typedef struct Breed {
    const char *id;
} Breed;

typedef struct Numbers {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
} Numbers;

typedef int (*Brain)(void);

typedef struct Monster {
    char *name;
    int32_t hp;
    int32_t armor;
    uint32_t status;
    unsigned level : 5;
    Point at;
    int32_t resist[ELEMENT_COUNT];
    const Breed *breed;
    Brain brain;
    struct Monster *ally;
    struct Monster *target;
    Point *goal;
    Element attack;
    union {
        float heat;
        int32_t turns_frozen;
    } effect;
    void *sprite;
} Monster;

typedef struct Tally {
    char *key;
    int32_t value;
} Tally;

typedef struct Cave {
    char title[16];
    bool lit;
    uint8_t seed[4];
    Numbers numbers;
    int32_t width, height;
    Tile *tiles;
    Point *exits;
    int32_t exit_count;
    float depths[3];
    Monster **monsters; /* stb_ds */
    Tally *kills;       /* stb_ds */
    cairn_link stairs;
    cairn_value notes;
} Cave;

CAIRN_DECLARE(Monster);
CAIRN_DECLARE(Cave);

/* Makes a context with the game's data mounted. */
cairn_context *start_game(const cairn_context_options *options);

/* The one state that every golden file holds. Free it with cairn_free. */
Cave *make_cave(cairn_context *cairn);

/* Ends the program unless `cave` is that state. It reads the structs themselves. */
void check_cave(const cairn_context *cairn, const Cave *cave);

#endif
