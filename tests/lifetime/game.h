/* The structs of the generated game, and one run of it. Each place in a struct has room for any shape, and
 * the design says which it has. */
#ifndef TESTS_LIFETIME_GAME_H
#define TESTS_LIFETIME_GAME_H

#include <cairn/cairn.h>

#include "lifetime/design.h"

enum {
    LARGE = 300,    /* a meaning that the narrowest shapes cannot hold */
    LONG_LIST = 40, /* enough for the library to treat a list as long */
    ROOM = 4,
    MOST_THINGS = 10,
    MOST_BODIES = 400
};

typedef struct Body Body, Thing, World;
typedef struct Part Part;

typedef struct Scroll {
    int length;
    int runes[];
} Scroll;

typedef union Leaf {
    int8_t int8;
    int16_t int16;
    int32_t int32;
    int64_t int64;
    uint64_t uint64;
    float single;
    double real;
    char short_text[3];
    char long_text[8];
    char *string;
    bool truth;
    uint8_t bytes[3];
    struct {
        unsigned spare : 3;
        unsigned value : 4;
    } bits;
    uint32_t flags;
    const Part *row;
    const int *symbol;
    cairn_type type;
    cairn_link link;
    cairn_value dynamic;
    Scroll *scroll;
    Thing *thing;
    int32_t *inner;
} Leaf;

struct Part {
    Leaf leaves[LEAVES];
    int serial;
    bool is_vacant;
    const char *key; /* of a table's row */
};

typedef struct PartVector {
    Part *items;
    size_t length;
} PartVector;

typedef struct Slot {
    int length;
    int height;
    union {
        Part part;
        Part room[ROOM];
        Part pair[2];
        Part tiles[2][2];
        Part by_element[MOST_NAMES];
        Part *parts;
        Part **rows;
        PartVector vector;
        int *numbers;
        uint8_t bits[2];
        struct {
            Thing *key;
            Part value;
        } * by_thing;
        struct {
            char *key;
            Part value;
        } * by_string;
    } as;
} Slot;

/* A thing, or the world. */
struct Body {
    Leaf leaves[LEAVES];
    Slot slots[SLOTS];
    int id; /* 0 for the world */
    int count;
    int tag; /* the place of the arm that is in use, or 0 */
    union {
        int number;
        char *string;
    } arm;
    bool is_modded;
    Thing *next;
    Thing *prev;
    Thing *first;
    Thing *last;
};

typedef struct ModThing {
    Thing thing;
} ModThing;

CAIRN_DECLARE(Part);
CAIRN_DECLARE(Thing);
CAIRN_DECLARE(ModThing);
CAIRN_DECLARE(World);
CAIRN_DECLARE(Scroll);

typedef struct session {
    design game;
    cairn_context *cairn;
    World *world;
    Part usual_part;
    Body usual_bodies[TYPE_COUNT];
    Part rows[MOST_NAMES];
    text keys[MOST_NAMES];
    Part existing[2];
    const Thing *archetypes[MOST_NAMES];
    Body *bodies[MOST_BODIES]; /* all that it has had */
    int body_count;
    struct block *blocks;
    /* The model does not know what became of a list that was both edited and rearranged between two loads. */
    enum {
        EDITS_AND_APPENDS,
        EDITS_AND_SHORTENS,
        REARRANGES
    } style;
    bool has_dropped_a_number; /* a kept one that no longer fitted its property */
} session;

/* The one that is running. */
extern session now;
extern const int symbols[MOST_NAMES];

/* session.c */
void begin_session(const design *game);
void end_session(void);
/* Zeroed, and freed with the session. */
void *session_memory(size_t size);
char *session_text(const char *letters);
void start_new_world(void);
bool load_world(cairn_buffer saved, cairn_error *failure);
cairn_root world_root(void);
void remember_body(Body *body);
Thing *thing_with_id(int id);

/* leaves.c: between memory and meanings, which are the same in every build. A pointer means its thing's id,
 * and an inner one that times LEAVES plus its place. */
int read_leaf(const Leaf *leaf, const property *it);
void write_leaf(Leaf *leaf, const property *it, int meaning);
int random_meaning(const property *it);
/* The roster whose names a shape holds, or ROSTER_COUNT. */
roster_id roster_of(shape form);

/* containers.c */
typedef struct element {
    int key;
    Part *part;
} element;

/* Gives their number. */
int list_elements(Slot *slot, shape form, element elements[LONG_LIST + ROOM]);
bool has_row_bit(const Slot *slot, int row);
void prepare_slot(Slot *slot, shape form);
void change_container(Slot *slot, shape form);
void free_stb_containers(Body *body, owner_type type);

/* play.c */
void make_a_move(void);
int new_serial(void);
void forget_serials(void);

#endif
