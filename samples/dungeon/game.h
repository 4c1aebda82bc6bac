/* A small roguelike. Its state is the plain structs below: types.c describes them, and save.c saves them. */
#ifndef DUNGEON_GAME_H
#define DUNGEON_GAME_H

#include <cairn/cairn.h>
#include <stb_ds.h>

enum {
    MAP_WIDTH = 78,
    MAP_HEIGHT = 18,
    NAME_SIZE = 32,
    LINE_SIZE = 128,
    JOURNAL_LINES = 3,
    ACTION_COST = 100,
    MAX_SPEED = 1000,
    MAX_TERRAINS = 64
};

typedef enum Colour {
    WHITE,
    RED,
    GREEN,
    YELLOW,
    BLUE,
    MAGENTA,
    CYAN
} Colour;
/* The first rows of `terrains`. A mod's come after them. */
enum {
    ROCK,
    GROUND,
    MOSS
};
typedef enum ItemKind {
    TREASURE,
    POTION,
    WEAPON,
    ARMOUR
} ItemKind;

typedef struct Point {
    int16_t x, y;
} Point;

typedef struct Terrain {
    char name[NAME_SIZE];
    char glyph[2];
    Colour colour;
} Terrain;

typedef struct Tile {
    uint8_t terrain; /* a row of `terrains` */
    bool seen;
} Tile;

/* Every list in these structs is an stb_ds array. */

typedef struct Item {
    char name[NAME_SIZE];
    char glyph[2];
    Colour colour;
    ItemKind kind;
    int32_t power;
    Point at;
} Item;

typedef struct Creature {
    char name[NAME_SIZE];
    char glyph[2];
    Colour colour;
    int32_t hp, max_hp, attack, speed, energy, gold;
    Point at;
    struct Creature *target; /* on the same level */
    Item **items;
} Creature;

/* Floors and zones exist only in the data files, and what they point at is there too. */
typedef struct Floor {
    char name[NAME_SIZE];
    Colour colour;
    uint8_t rooms, creature_count, item_count;
    Point stairs;
    const Creature **creatures;
    const Creature *guardian;
    const Item **items;
} Floor;

typedef struct Zone {
    const Creature *hero;
    Point entrance;
    const Floor **floors;
} Zone;

/* What a mod's data file adds to every floor. */
typedef struct Mod {
    Terrain *terrains;
    const Creature **creatures;
    const Item **items;
} Mod;

typedef struct Stairs {
    Point at;
    cairn_link to; /* the stairs at the other end, on a level that is not loaded */
} Stairs;

typedef struct Level {
    const Floor *floor;
    int32_t depth;
    Stairs *up, *down;
    Creature **creatures; /* with the player, on the level that is loaded */
    Item **items;
    Tile tiles[MAP_HEIGHT][MAP_WIDTH];
} Level;

typedef struct World {
    Level *level; /* the player's; each of the others is a package */
    uint64_t random;
    uint64_t turn;
    bool bot_is_climbing;
} World;

typedef struct Journal {
    uint32_t deaths, kills, finds, descents, ascents;
    char lines[JOURNAL_LINES][LINE_SIZE]; /* the newest last */
} Journal;

typedef enum Layer {
    UNSEEN,
    WALL,
    FLOOR,
    LOOT,
    STAIRS,
    CREATURE
} Layer;

typedef struct Cell {
    Layer layer;
    const char *glyph;
    Colour colour;
    bool is_lit;
} Cell;

typedef struct Picture {
    Cell cells[MAP_HEIGHT][MAP_WIDTH];
} Picture;

typedef struct Game {
    /* The three storage modules. */
    Creature *player;
    World world;
    Journal journal;

    /* Not saved. */
    const Zone *zone;
    const Mod **mods;
    cairn_context *cairn;
    cairn_bus *bus;
    cairn_storage *storage;
    cairn_history *history;
    /* Tells the player of something that is no part of the game, such as a finished save. */
    void (*notify)(struct Game *game, bool is_problem, const char *text);
    void *display;               /* for `notify`; NULL unless someone is playing */
    bool failed;                 /* a save, a load or a change of level did */
    char description[LINE_SIZE]; /* of the save that is being made */
} Game;

/* types.c */
CAIRN_DECLARE(Item);
CAIRN_DECLARE(Creature);
CAIRN_DECLARE(Zone);
CAIRN_DECLARE(Mod);
CAIRN_DECLARE(Stairs);
CAIRN_DECLARE(Level);
CAIRN_DECLARE(World);
CAIRN_DECLARE(Journal);

/* map.c */
extern const Point directions[8];
extern Terrain terrains[MAX_TERRAINS];
extern size_t terrain_count;
const Terrain *terrain_at(const Level *level, Point at);
bool is_inside(Point at);
bool is_open(const Level *level, Point at);
bool can_see(const Level *level, Point from, Point to);
int distance(Point a, Point b);
Point step(Point from, Point direction);
Creature *creature_at(const Level *level, Point at);
Point free_spot_near(const Level *level, Point at);
void look_around(Level *level, Point from);

/* mods.c */
bool add_mod(Game *game, const char *folder, const char *name, cairn_error *error);
bool allow_missing_mods(Game *game, cairn_error *error);

/* journal.c */
void write_journal(Game *game, const char *format, ...);

/* generate.c. A creature or item that cannot be made for lack of memory is left out. */
int roll(Game *game, int32_t sides); /* from 0 to sides - 1 */
void add_wanderer(Game *game, Level *level);
bool begin_life(Game *game, cairn_error *error);

/* rules.c. The player's actions return whether they took a turn. */
int32_t power_of(const Creature *creature, ItemKind kind); /* of its best such item */
int count_potions(const Creature *creature);
bool is_worth_taking(const Creature *creature, const Item *item);
bool walk(Game *game, Point direction);
bool drink(Game *game);
bool take_stairs(Game *game);
/* Fails if a new life was due and could not begin, or the turn could not be remembered. */
bool end_turn(Game *game, cairn_error *error);

/* controls.c. Returns whether the key took a turn. */
#define DIRECTION_KEYS "lhjknbuy" /* in the order of `directions` */
bool act_on_key(Game *game, int key);

/* picture.c */
void take_picture(const Game *game, Picture *picture);

/* undo.c. The history starts anew with a new game and with each load. */
bool open_history(Game *game, cairn_root roots, cairn_error *error);
bool start_history(Game *game, cairn_error *error);
bool remember_turn(Game *game, cairn_error *error);
bool undo_turns(Game *game, uint64_t turns, cairn_error *error);
bool redo_turn(Game *game, cairn_error *error);

/* bot.c */
void act_as_bot(Game *game);

/* check.c: what the rules rely on, since anyone can edit a save or a data file. */
bool check_zone(const Game *game, cairn_error *error);
bool check_mod(const Mod *mod, cairn_error *error);
bool check_level(const Game *game, const Level *level, cairn_error *error);
bool check_world(const Game *game, cairn_error *error);

/* digest.c */
bool digest_game(Game *game, uint64_t *digest, cairn_error *error);

#endif
