/* A small game for the JSON tests, with its state in globals. */
#ifndef TESTS_JSON_GAME_H
#define TESTS_JSON_GAME_H

#include "support/support.h"

enum {
    WALL,
    FLOOR,
    DEEP_WATER
};

enum {
    ASLEEP = 1,
    HASTED = 4
};

typedef struct Point {
    int x, y;
} Point;

typedef struct Tile {
    uint8_t terrain, light;
} Tile;

typedef struct Item {
    char *name;
    uint8_t weight;
    struct Item *inside;
} Item;

typedef struct Level {
    int width, height;
    Tile *tiles;
    struct Player *visitor;
} Level;

typedef struct Player {
    char *name;
    int hp, max_hp, gold;
    unsigned status;
    uint64_t seed;
    float speed;
    double score;
    Point pos;
    int stats[3];
    Item **bag;
    size_t bag_count;
    Item *wielded;
    Level *level;
    cairn_value notes;
} Player;

CAIRN_DECLARE(Point);
CAIRN_DECLARE(Item);
CAIRN_DECLARE(Level);
CAIRN_DECLARE(Player);

extern cairn_context *context;
extern Player *player;
extern Level *level;
extern cairn_value data;
extern cairn_error warning; /* the last */

#define GAME CAIRN_ROOTS(CAIRN_ROOT(Level, level), CAIRN_ROOT(Player, player))
#define DATA CAIRN_IN_PLACE(cairn_value, data)

void start_game(void);
void end_game(void);

/* Loads JSON that is written with ' for ", in place of what the roots hold. */
bool load_json(const char *text, cairn_root roots);
/* The same text as a file. */
void write_json(const char *path, const char *text);
/* The same for just the state of the player, inside an envelope. */
bool load_player(const char *state);

/* Saves the game, and gives the text with ' for " and without the white space between tokens. Both results
 * last until the next call. */
const char *saved_json(cairn_root roots);
const char *plain_json(const cairn_image *image);

#endif
