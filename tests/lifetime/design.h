/* One release of a generated game: its types, its tables and its data file, with its mod's additions.
 *
 * A property or a name has one number for life, whatever it is called and wherever it stands. */
#ifndef TESTS_LIFETIME_DESIGN_H
#define TESTS_LIFETIME_DESIGN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From 0 to below `limit`, out of the one stream that the seed starts. */
void seed_dice(uint64_t seed);
int roll(int limit);

typedef enum owner_type {
    PART, /* embedded, and the element of every container */
    THING,
    WORLD,
    TYPE_COUNT
} owner_type;

typedef enum shape {
    /* Leaves. A patch may move one along a run of related shapes. */
    INT8,
    INT16,
    INT32,
    INT64,
    FLOAT,
    DOUBLE,
    SHORT_TEXT,
    LONG_TEXT,
    STRING,
    UINT64,
    TARGET, /* an int that INNER can point at */
    BOOL,
    BYTES,
    BITFIELD,
    ENUM,
    FLAGS,
    BITSET,
    KEY,
    INDEX,
    SYMBOL,
    TYPE_REF,
    LINK,
    DYNAMIC,
    CODEC,
    TRAILING,
    MOUNTED,
    REF,
    WEAK,
    INNER,
    /* Containers. */
    COUNTED,
    LIST,
    STB_ARRAY,
    ADAPTER,
    CHUNK,
    SHORT_ARRAY,
    LONG_ARRAY,
    STRUCT,
    POOL,
    TILES,
    GRID,
    ROWS,
    ENUM_ARRAY,
    ARRAY_BY_ROW,
    BITSET_BY_ROW,
    MAP_BY_THING,
    MAP_BY_STRING,
    TABLE_STATE,
    EXISTING,
    /* These depend on the body's count or tag. */
    SHARED_LIST,
    COMPUTED_LIST,
    TAGGED_NUMBER,
    TAGGED_STRING,
    CHOSEN_NUMBER,
    SHAPE_COUNT,
    FIRST_CONTAINER = COUNTED
} shape;

enum {
    LEAVES = 8, /* in each type; a body's containers come after them */
    SLOTS = 10,
    PLACES = LEAVES + SLOTS,
    MOST_NAMES = 7,
    MOST_MIGRATIONS = 4,
    /* Each body has these from the first release on, and the data file gives them values. */
    FOUNDING_NUMBER = 0,
    FOUNDING_TARGET = 1,
    FOUNDING_LIST = LEAVES,
    FOUNDING_ARMS = LEAVES + 1,
    FOUNDING_ARM_COUNT = 2,
    MOST_SHARED = 5
};

typedef enum presence {
    NOT_YET,
    PRESENT,
    REMOVED,
    RETIRED
} presence;

typedef struct property {
    presence presence;
    bool is_mods;
    shape shape;
    int renamings;
    int first_alias; /* earlier names were left behind by a migration */
    int usual;       /* the default of a number */
    int bias;        /* what memory holds beyond a number's meaning */
    int rank;        /* in the description */
} property;

typedef enum roster_id {
    MOODS,    /* an enum that properties hold */
    ELEMENTS, /* one that keys arrays and numbers flags */
    TABLE_ROWS,
    SYMBOLS,
    KINDS, /* the objects of the data file */
    ROSTER_COUNT
} roster_id;

/* The number 0 stands for none. */
typedef struct name {
    presence presence;
    bool is_mods;
    int renamings;
    int rank;
} name;

typedef struct archetype {
    int number;
    int tag;
    int arm;
    int count;
    int items[MOST_SHARED];
} archetype;

typedef struct migration {
    owner_type type;
    int place;
    bool moves; /* to its next name; otherwise it adds one */
    int first_alias;
    int renamings;
} migration;

typedef struct design {
    property properties[TYPE_COUNT][PLACES];
    name names[ROSTER_COUNT][MOST_NAMES];
    archetype archetypes[MOST_NAMES];
    migration migrations[MOST_MIGRATIONS];
    int migration_count;
    bool describes_count[TYPE_COUNT];
    bool has_mod;
    int last_one_way; /* the latest release whose saves an earlier one would read as other content */
    /* For life. */
    bool is_in_place;
    bool has_vacancies;
    bool has_baseline;
    bool has_placeholders;
} design;

typedef enum patch_risk {
    PATCH_IS_SAFE,    /* so says the manual */
    PATCH_IS_FLAGGED, /* `compat` may object, but the load must not */
    PATCH_MAY_NOT_LOAD
} patch_risk;

design found_game(void);
patch_risk patch_game(design *game, int release);

bool has_property(const design *game, owner_type type, int place);
bool has_name(const design *game, roster_id roster, int id);
/* A name's place among those that the build has. The number 0 comes first. */
int position_of(const design *game, roster_id roster, int id);
int name_at(const design *game, roster_id roster, int position);
int name_count(const design *game, roster_id roster);

typedef struct text {
    char letters[160];
} text;

text spell_property(int place, int renamings);
text spell_name(roster_id roster, int id, int renamings);
/* Those of `spell_property` from `first` up to below `end`, with spaces between. */
text spell_aliases(int place, int first, int end);

static inline bool is_number(shape form) {
    return form <= INT64 || form == UINT64 || form == TARGET;
}

static inline bool is_arm(shape form) {
    return form >= TAGGED_NUMBER;
}

static inline bool follows_count(shape form) {
    return form == SHARED_LIST || form == COMPUTED_LIST;
}

#endif
