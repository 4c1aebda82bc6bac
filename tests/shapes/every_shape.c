#include "every_shape.h"

#include <stb_ds.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef enum Essence {
    EARTH,
    AIR,
    FLAME,
    ESSENCES
} Essence;

enum {
    HIDDEN = 1,
    BURNING = 0x40
};

typedef struct Species {
    const char *name;
    const char *cry;
    int32_t speed;
    bool seen;
} Species;

typedef struct Beast {
    const Species *species;
    Species traits;
} Beast;

typedef struct Place {
    int16_t x;
    int16_t y;
} Place;

typedef struct Trinket {
    struct Trinket *next;
    uint32_t essence : 2;
    signed int charge : 5;
    bool worn : 1;
    union {
        Place where;
        char *inscription;
    } as;
    void *extra; /* a Place, in the air */
} Trinket;

typedef struct Square {
    const Species *tracks;
    uint8_t *marks;
    Trinket *pile;
    uint8_t essence;
} Square;

typedef struct Berth {
    Trinket *cargo;
    uint16_t generation;
    bool used;
} Berth;

typedef struct Mover {
    struct Mover *next;
    int32_t (*act)(void);
} Mover;

typedef struct Lift {
    Mover mover;
    int32_t floor;
} Lift;

typedef struct Letter {
    uint16_t length;
    uint8_t text[];
} Letter;

typedef struct Satchel {
    Trinket *lining;
    int32_t *pockets;
} Satchel;

typedef struct Stack {
    int32_t *values;
    size_t depth;
} Stack;

struct EveryShape {
    uint64_t seed;
    size_t turns;
    double clock;
    float wind;
    int8_t luck;
    bool won;
    uint8_t essence;
    uint32_t status;
    uint8_t affinities[2];
    char name[12];
    uint8_t salt[4];
    char *title;
    const char *motto;
    uint32_t rune;
    Place corners[2][2];
    int16_t resistances[ESSENCES];
    uint8_t terrain[2][3];
    int32_t *scores;
    uint16_t score_count;
    uint16_t score_capacity;
    int16_t recent[4];
    uint8_t recent_count;
    uint8_t width;
    uint8_t height;
    int32_t *column_sums;
    float *heat;
    Square **squares;
    uint16_t **depths;
    Berth berths[3];
    Trinket *trinkets;
    Place *trail;
    struct {
        int32_t key;
        Trinket *value;
    } * by_number;
    struct {
        char *key;
        int32_t value;
    } * by_name;
    Stack stack;
    Letter *letter;
    Berth *favourite;
    Square *standing_on;
    int16_t *weakest;
    Mover ring;
    Trinket *lost;
    Trinket *wanted;
    Place *portal;
    void *texture;
    Beast beast;
    Satchel *satchel;
    cairn_type kind;
    cairn_link stairs;
    cairn_value script;
};

static Species bestiary[] = {{"newt", "peep", 6, false}, {"fire giant", "FEE", 12, false}};
static Trinket any_trinket;

static void *copy_of(const void *bytes, size_t size) {
    void *block = malloc(size);
    if (!block)
        abort();
    return memcpy(block, bytes, size);
}

#define COPY(T, ...) ((T *)copy_of((T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__})))

static int32_t rest(void) {
    return 0;
}

static int32_t rise(void) {
    return 1;
}

CAIRN_DECLARE(Lift);

static cairn_type type_of_mover(const void *mover) {
    return ((const Mover *)mover)->act == rise ? CAIRN_TYPE_OF(Lift) : NULL;
}

static bool is_empty_berth(const void *berth) {
    return !((const Berth *)berth)->used;
}

static bool is_in_the_air(const cairn_scope *scope) {
    return ((const Trinket *)scope->owner)->essence == AIR;
}

static size_t column_count(const cairn_scope *scope) {
    return ((const EveryShape *)scope->owner)->width;
}

static const void *traits_of_species(const void *beast) {
    static const Beast models[] = {{&bestiary[0], {NULL, "peep", 6, false}},
                                   {&bestiary[1], {NULL, "FEE", 12, false}}};
    const Species *species = ((const Beast *)beast)->species;
    return species ? &models[species - bestiary] : NULL;
}

static bool sew_satchel(void *object) {
    Satchel *satchel = object;
    satchel->lining = COPY(Trinket, {0});
    satchel->pockets = COPY(int32_t, 0, 0);
    return true;
}

static const char *const runes[] = {"", "ansuz", "raido"};

static bool encode_rune(void *user, const void *member, cairn_plain *plain, cairn_error *error) {
    (void)user;
    (void)error;
    plain->text = runes[*(const uint32_t *)member];
    plain->size = strlen(plain->text);
    return true;
}

static bool decode_rune(void *user, void *member, const cairn_plain *plain, cairn_error *error) {
    (void)user;
    for (uint32_t i = 1; i < COUNT(runes); i++)
        if (strcmp(plain->text, runes[i]) == 0)
            return *(uint32_t *)member = i, true;
    return cairn_refuse(error, "there is no such rune");
}

static const cairn_codec rune_codec = {
    .kind = CAIRN_PLAIN_STRING, .size = sizeof(uint32_t), .encode = encode_rune, .decode = decode_rune};

static size_t stack_length(void *user, const void *stack) {
    (void)user;
    return ((const Stack *)stack)->depth;
}

static void *stack_element(void *user, const void *stack, size_t index) {
    (void)user;
    return &((const Stack *)stack)->values[index];
}

static bool stack_resize(void *user, void *container, size_t length) {
    (void)user;
    Stack *stack = container;
    stack->values = calloc(length, sizeof *stack->values);
    stack->depth = stack->values ? length : 0;
    return stack->values != NULL;
}

static void stack_release(void *user, void *stack) {
    (void)user;
    free(((Stack *)stack)->values);
}

static const cairn_adapter stack_adapter = {
    .length = stack_length, .element = stack_element, .resize = stack_resize, .release = stack_release};

CAIRN_TABLE(every_bestiary, Species, bestiary, COUNT(bestiary), name)

CAIRN_ENUM_TYPE(Essence)
    CAIRN_NAME(EARTH)
    CAIRN_NAME(AIR)
    CAIRN_NAME(FLAME, .was = "FIRE")
CAIRN_END

CAIRN_FLAGS_TYPE(Condition)
    CAIRN_NAME(HIDDEN)
    CAIRN_NAME(BURNING)
CAIRN_END

CAIRN_SYMBOLS(every_action, int32_t (*)(void))
    CAIRN_ADDRESS(rest)
    CAIRN_ADDRESS(rise)
CAIRN_END

CAIRN_SYMBOLS(every_sentinel, Trinket *)
    CAIRN_ADDRESS(&any_trinket)
CAIRN_END

CAIRN_TYPE(Species)
    CAIRN_SKIP(name)
    CAIRN_SKIP(cry)
    CAIRN_SKIP(speed)
    CAIRN_PROP(seen)
CAIRN_END

CAIRN_TYPE(Beast, .baseline = traits_of_species)
    CAIRN_KEY(species, every_bestiary, .always = true)
    CAIRN_SKIP(traits.name)
    CAIRN_PROP(traits.cry, .strings = CAIRN_STRINGS_BORROWED)
    CAIRN_PROP(traits.speed)
    CAIRN_PROP(traits.seen)
CAIRN_END

CAIRN_TYPE(Place, .defaults = &(const Place){-1, -1})
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END

CAIRN_TYPE(Trinket)
    CAIRN_REF(next, Trinket)
    CAIRN_ENUM_BITS(essence, Essence)
    CAIRN_BITS(charge)
    CAIRN_BITS(worn)
    CAIRN_STRUCT(as.where, Place, .tag = CAIRN_IS(essence, EARTH, AIR))
    CAIRN_PROP(as.inscription, .tag = CAIRN_IS(essence, FLAME))
    CAIRN_REF(extra, Place, .when = is_in_the_air)
CAIRN_END

CAIRN_TYPE(Square)
    CAIRN_KEY(tracks, every_bestiary)
    CAIRN_FIELD(marks, CAIRN_OF_LIST(CAIRN_CONSTANT(2), CAIRN_OF_VALUE))
    CAIRN_REF(pile, Trinket)
    CAIRN_ENUM(essence, Essence)
CAIRN_END

CAIRN_TYPE(Berth, .vacant = is_empty_berth)
    CAIRN_REF(cargo, Trinket)
    CAIRN_PROP(generation, .when_vacant = true)
    CAIRN_PROP(used)
CAIRN_END

CAIRN_TYPE(Mover, .real_type = type_of_mover)
    CAIRN_REF(next, Mover)
    CAIRN_SYMBOL(act, every_action)
    CAIRN_SUBTYPE(Lift)
CAIRN_END

CAIRN_TYPE(Lift, .version = 2)
    CAIRN_BASE(mover, Mover)
    CAIRN_PROP(floor, .was = "storey")
    CAIRN_RETIRED("speed")
CAIRN_END

CAIRN_TYPE(Letter)
    CAIRN_TRAILING(text, CAIRN_MEMBER(length), CAIRN_OF_VALUE)
CAIRN_END

CAIRN_TYPE(Satchel, .construct = sew_satchel)
    CAIRN_REF(lining, Trinket, .owned = true)
    CAIRN_FIELD(pockets, CAIRN_OF_LIST(CAIRN_CONSTANT(2), CAIRN_OF_VALUE))
CAIRN_END

CAIRN_TYPE(EveryShape)
    CAIRN_PROP(seed)
    CAIRN_PROP(turns, .wide = true)
    CAIRN_PROP(clock)
    CAIRN_PROP(wind, .follow_default = true)
    CAIRN_PROP(luck)
    CAIRN_PROP(won)
    CAIRN_ENUM(essence, Essence)
    CAIRN_FLAGS(status, Condition)
    CAIRN_BITSET(affinities, Essence)
    CAIRN_PROP(name)
    CAIRN_BYTES(salt)
    CAIRN_PROP(title)
    CAIRN_PROP(motto, .strings = CAIRN_STRINGS_BORROWED)
    CAIRN_CODEC(rune, &rune_codec)
    CAIRN_ARRAY(corners, CAIRN_OF_ARRAY(CAIRN_OF_STRUCT(Place)))
    CAIRN_ENUM_ARRAY(resistances, Essence, CAIRN_OF_VALUE)
    CAIRN_TILES(terrain, CAIRN_OF_ENUM(Essence))
    CAIRN_LIST(scores, score_count, CAIRN_OF_VALUE, .capacity = CAIRN_MEMBER(score_capacity))
    CAIRN_LIST(recent, recent_count, CAIRN_OF_VALUE)
    CAIRN_PROP(width)
    CAIRN_PROP(height)
    CAIRN_FIELD(column_sums, CAIRN_OF_LIST(CAIRN_COMPUTED(column_count), CAIRN_OF_VALUE))
    CAIRN_GRID(heat, width, height, CAIRN_OF_VALUE)
    CAIRN_FIELD(squares, CAIRN_OF_ROWS(CAIRN_GRID_ROWS, CAIRN_MEMBER(width), CAIRN_MEMBER(height),
                                       CAIRN_OF_STRUCT(Square)))
    CAIRN_FIELD(depths, CAIRN_OF_ROWS(CAIRN_GRID_ROWS_IN_BLOCK, CAIRN_MEMBER(width), CAIRN_MEMBER(height),
                                      CAIRN_OF_VALUE))
    CAIRN_ARRAY(berths, CAIRN_OF_STRUCT(Berth))
    CAIRN_REF(trinkets, Trinket)
    CAIRN_STB_ARRAY(trail, CAIRN_OF_STRUCT(Place))
    CAIRN_STB_MAP(by_number, CAIRN_OF_VALUE, CAIRN_OF_REF(Trinket))
    CAIRN_STB_STRING_MAP(by_name, CAIRN_OF_VALUE)
    CAIRN_ADAPTER(stack, &stack_adapter, int32_t, CAIRN_OF_VALUE)
    CAIRN_REF(letter, Letter)
    CAIRN_REF(favourite, Berth)
    CAIRN_WEAK(standing_on, Square)
    CAIRN_INNER(weakest)
    CAIRN_STRUCT(ring, Mover)
    CAIRN_WEAK(lost, Trinket)
    CAIRN_WEAK(wanted, Trinket, .sentinels = CAIRN_SYMBOLS_OF(every_sentinel))
    CAIRN_REF(portal, Place)
    CAIRN_SKIP(texture)
    CAIRN_STRUCT(beast, Beast)
    CAIRN_REF(satchel, Satchel)
    CAIRN_TYPE_REF(kind)
    CAIRN_LINK(stairs)
    CAIRN_DYNAMIC(script)
CAIRN_END

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it loses track of blocks whose addresses are copied as bytes */
static void build_grids(EveryShape *all) {
    all->width = 3;
    all->height = 2;
    all->column_sums = COPY(int32_t, 5, -7, 9);
    all->heat = COPY(float, 0.5F, -0.0F, 1e-30F, 3, 4, 5);
    all->squares =
        COPY(Square *, COPY(Square, {.essence = FLAME}, {.tracks = &bestiary[1]}, {0}),
             COPY(Square, {.marks = COPY(uint8_t, 1, 255)}, {.essence = 9}, {.pile = all->trinkets}));
    uint16_t *cells = COPY(uint16_t, 1, 0x0A0D, 0x1A00, 4, 5, UINT16_MAX);
    all->depths = COPY(uint16_t *, cells, cells + 3);
    all->standing_on = &all->squares[1][2];
}

void every_shape_deepen(EveryShape *all) {
    enum {
        DEEP = 20
    };
    free(all->heat);
    free(all->depths[0]);
    free((void *)all->depths);
    all->heat = NULL;
    all->depths = NULL;
    Square *rows[DEEP] = {all->squares[0], all->squares[1]};
    for (size_t y = 2; y < DEEP; y++)
        rows[y] = COPY(Square, {.marks = COPY(uint8_t, 7, (uint8_t)y)}, {0}, {.essence = (uint8_t)(y / 8)});
    free((void *)all->squares);
    all->squares = (Square **)copy_of((void *)rows, sizeof rows);
    all->height = DEEP;
}

static void build_containers(EveryShape *all) {
    all->scores = COPY(int32_t, INT32_MIN, INT32_MAX, 0, 0);
    all->score_count = 2;
    all->score_capacity = 4;
    arrput(all->trail, ((Place){3, -1}));
    arrput(all->trail, ((Place){0, 8}));
    hmput(all->by_number, 70, all->trinkets);
    hmput(all->by_number, 4, all->trinkets->next);
    sh_new_strdup(all->by_name);
    shdefault(all->by_name, -1);
    shput(all->by_name, "two words", 2);
    shput(all->by_name, "", 0);
    all->stack = (Stack){COPY(int32_t, 8, 9), 2};
    const union {
        Letter letter;
        uint8_t room[sizeof(Letter) + 3];
    } blank = {.room = {0}};
    all->letter = copy_of(&blank, sizeof blank);
    all->letter->length = 3;
    memcpy(all->letter->text, (uint8_t[]){'y', 0, 200}, 3);
}

static void build_pointers(EveryShape *all) {
    static Trinket unsaved;
    all->berths[0] = (Berth){all->trinkets->next, 3, true};
    all->berths[1] = (Berth){&unsaved, 8, false};
    all->favourite = &all->berths[0];
    all->weakest = &all->resistances[AIR];
    all->ring = (Mover){&COPY(Lift, {{&all->ring, rise}, 12})->mover, rest};
    all->lost = &unsaved;
    all->wanted = &any_trinket;
    all->portal = COPY(Place, {20, 21});
    all->satchel = COPY(Satchel, {COPY(Trinket, {.charge = 1}), COPY(int32_t, 6, 0)});
    cairn_value *items = COPY(cairn_value, cairn_integer_value(INT64_MIN), cairn_float_value(0.1),
                              cairn_string_value(COPY(char, 'h', 'i', 0)),
                              cairn_object_value(CAIRN_TYPE_OF(Place), all->portal));
    all->script = cairn_list_value(COPY(cairn_list, {items, 4, 4}));
}

EveryShape *every_shape_build(void) {
    static const char title[] = "the \"\xC3\x9Cnlucky\"\n";
    EveryShape *all = COPY(EveryShape, {.seed = UINT64_MAX,
                                        .turns = 4000000000U,
                                        .clock = 0.1,
                                        .wind = -2.5F,
                                        .luck = INT8_MIN,
                                        .won = true,
                                        .essence = FLAME,
                                        .status = BURNING | 0x80000000U,
                                        .affinities = {1U << AIR, 0x80},
                                        .name = "Ysolde",
                                        .salt = {0, 13, 10, 255},
                                        .title = copy_of(title, sizeof title),
                                        .motto = "",
                                        .rune = 2,
                                        .corners = {{{-1, -1}, {1, 2}}, {{0, 0}, {-1, 7}}},
                                        .resistances = {0, -50, 75},
                                        .terrain = {{EARTH, AIR, FLAME}, {7, AIR, EARTH}},
                                        .recent = {4, 5},
                                        .recent_count = 2,
                                        .beast = {&bestiary[1], {NULL, "FEE", 0, true}},
                                        .kind = CAIRN_TYPE_OF(Lift),
                                        .stairs = {"cellar", "Ladder"}});
    Trinket *last =
        COPY(Trinket, {.essence = AIR, .charge = 15, .as.where = {1, -1}, .extra = COPY(Place, {5, 6})});
    all->trinkets = COPY(
        Trinket,
        {.next = last, .essence = FLAME, .charge = -16, .worn = true, .as.inscription = COPY(char, 'x', 0)});
    build_grids(all);
    build_containers(all);
    build_pointers(all);
    return all;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

typedef struct Lore {
    const Species *last_seen;
} Lore;

CAIRN_TYPE(Lore)
    CAIRN_KEY(last_seen, every_bestiary)
    CAIRN_TABLE_STATE(bestiary, every_bestiary, Species)
CAIRN_END

static Lore every_lore;
CAIRN_GLOBAL(every_lore, CAIRN_OF_STRUCT(Lore))

cairn_root every_shape_globals(void) {
    bestiary[0].seen = false;
    bestiary[1].seen = true;
    every_lore.last_seen = &bestiary[1];
    return CAIRN_GLOBAL_ROOT(every_lore);
}
