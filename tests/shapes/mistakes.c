/* Compiles as it stands, and must not with MISTAKE defined as any of the numbers below. */
#include <cairn/cairn.h>
#include <stb_ds.h>

typedef struct Part {
    const char *name;
} Part;

typedef struct Whole {
    Part part;
    Part *pointer;
    Part *kind;
    Part *parts;
    Part pair[2];
    int *numbers;
    int *inner;
    int *flat;
    int **rows;
    int *stretchy;
    struct {
        int key;
        float value;
    } * map;
    void (*action)(void);
    void (*callback)(int);
    cairn_link link;
    cairn_value value;
    int tiles[2][2];
    uint8_t bytes[4];
    uint8_t set[4];
    int count;
    int sort;
    int arm;
    float real;
    unsigned bit : 1;
} Whole;

static Part parts[] = {{"one"}};

static void act(void) {
}

void take(int number);

#ifndef MISTAKE
#define MISTAKE 0
#endif

/* clang-format off */

CAIRN_TYPE(Part) CAIRN_PROP(name) CAIRN_END
CAIRN_ENUM_TYPE(Sort) CAIRN_END

CAIRN_TABLE(parts, Part, parts, 1, name)

CAIRN_SYMBOLS(actions, void (*)(void))
    CAIRN_ADDRESS(act)
#if MISTAKE == 1
    CAIRN_ADDRESS(take)
#endif
CAIRN_END

#if MISTAKE == 2
CAIRN_TABLE(wholes, Whole, parts, 1, part.name)
#elif MISTAKE == 3
typedef Whole Other;
CAIRN_TYPE(Other, .defaults = parts) CAIRN_END
#endif

CAIRN_TYPE(Whole, .defaults = &(const Whole){.count = 0})
    CAIRN_PROP(real)
    CAIRN_ENUM(sort, Sort)
    CAIRN_BITS(bit)
    CAIRN_BYTES(bytes)
    CAIRN_BITSET(set, Sort)
    CAIRN_BASE(part, Part)
    CAIRN_REF(pointer, Part)
    CAIRN_INNER(inner)
    CAIRN_KEY(kind, parts)
    CAIRN_SYMBOL(action, actions)
    CAIRN_ARRAY(pair, CAIRN_OF_STRUCT(Part))
    CAIRN_LIST(numbers, count, CAIRN_OF_VALUE)
    CAIRN_GRID(flat, count, count, CAIRN_OF_VALUE)
    CAIRN_TILES(tiles, CAIRN_OF_VALUE)
    CAIRN_STB_ARRAY(stretchy, CAIRN_OF_VALUE)
    CAIRN_STB_MAP(map, CAIRN_OF_VALUE, CAIRN_OF_VALUE)
    CAIRN_PROP(arm, .tag = CAIRN_IS(sort, 1))
    CAIRN_LINK(link)
    CAIRN_TABLE_STATE(state, parts, Part)
    CAIRN_SKIP(callback)
#if MISTAKE == 4
    CAIRN_PROP(missing)
#elif MISTAKE == 5
    CAIRN_PROP(pointer)
#elif MISTAKE == 6
    CAIRN_PROP(part)
#elif MISTAKE == 7
    CAIRN_PROP(bytes)
#elif MISTAKE == 8
    CAIRN_PROP(bit)
#elif MISTAKE == 9
    CAIRN_PROP(real, .wsa = "old")
#elif MISTAKE == 10
    CAIRN_ENUM(real, Sort)
#elif MISTAKE == 11
    CAIRN_BITS(real)
#elif MISTAKE == 12
    CAIRN_BYTES(tiles)
#elif MISTAKE == 13
    CAIRN_BITSET(count, Sort)
#elif MISTAKE == 14
    CAIRN_BASE(pair[1], Part)
#elif MISTAKE == 15
    CAIRN_STRUCT(part, Whole)
#elif MISTAKE == 16
    CAIRN_STRUCT(pointer, Part)
#elif MISTAKE == 17
    CAIRN_REF(pointer, Whole)
#elif MISTAKE == 18
    CAIRN_WEAK(pair, Part)
#elif MISTAKE == 19
    CAIRN_INNER(pointer)
#elif MISTAKE == 20
    CAIRN_KEY(numbers, parts)
#elif MISTAKE == 21
    CAIRN_SYMBOL(callback, actions)
#elif MISTAKE == 22
    CAIRN_ARRAY(parts, CAIRN_OF_STRUCT(Part))
#elif MISTAKE == 23
    CAIRN_ARRAY(pair, CAIRN_OF_REF(Part))
#elif MISTAKE == 24
    CAIRN_LIST(numbers, real, CAIRN_OF_VALUE)
#elif MISTAKE == 25
    CAIRN_GRID(rows, count, count, CAIRN_OF_VALUE)
#elif MISTAKE == 26
    CAIRN_TILES(rows, CAIRN_OF_VALUE)
#elif MISTAKE == 27
    CAIRN_STB_ARRAY(bytes, CAIRN_OF_VALUE)
#elif MISTAKE == 28
    CAIRN_STB_STRING_MAP(map, CAIRN_OF_VALUE)
#elif MISTAKE == 29
    CAIRN_PROP(arm, .tag = CAIRN_IS(real, 1))
#elif MISTAKE == 30
    CAIRN_LINK(value)
#elif MISTAKE == 31
    CAIRN_TABLE_STATE(state, parts, Whole)
#elif MISTAKE == 32
    CAIRN_SKIP(missing)
#endif
CAIRN_END

cairn_root root_of(Whole *whole) {
#if MISTAKE == 33
    (void)CAIRN_ROOT(Part, whole);
#elif MISTAKE == 34
    (void)CAIRN_ROOT(Whole, *whole);
#elif MISTAKE == 35
    (void)CAIRN_IN_PLACE(Whole, whole);
#endif
    (void)CAIRN_ROOT(Whole, whole);
    return CAIRN_IN_PLACE(Whole, *whole);
}
