/* A small game that the core's tests share. */
#ifndef TESTS_CORE_WORLD_H
#define TESTS_CORE_WORLD_H

#include "support/support.h"

typedef enum Mood {
    CALM,
    WARY,
    ANGRY
} Mood;

typedef struct Spot {
    int32_t x, y;
} Spot;

typedef struct Cell {
    uint8_t terrain, light;
} Cell;

typedef struct Node {
    char *name;
    char tag[8];
    int32_t hp;
    uint64_t seed;
    float speed;
    double weight;
    bool awake;
    Mood mood;
    Spot at;
    int16_t slots[3];
    struct Node *next;
    struct Node *rival;
    struct Node **friends;
    int32_t friend_count;
    struct World *world;
    int32_t *scores; /* stb_ds */
    int32_t notified;
} Node;

typedef struct World {
    Cell *cells;
    int32_t width, height;
    Node **nodes; /* stb_ds */
} World;

CAIRN_DECLARE(Node);
CAIRN_DECLARE(World);

extern const Node default_node;
extern const cairn_format formats[2];

/* Everything in it is a block of its own, so cairn_free can free it. */
World *random_world(uint64_t seed, size_t node_count);

/* Compares without Cairn. */
void assert_same_world(const World *first, const World *second);

#endif
