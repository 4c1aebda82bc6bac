/* Compiles as it stands, and must not with MISTAKE defined as any of the numbers below. The first
 * error must have the words beside the number. */
#define CAIRN_STRICT_DESCRIPTIONS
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
    const int fixed;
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

CAIRN_TYPE(Whole, .defaults = &(const Whole){.numbers = NULL, NULL}, .was = "All")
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
#if MISTAKE == 4 /* missing */
    CAIRN_PROP(missing)
#elif MISTAKE == 5 /* `pointer` is a pointer. Write CAIRN_REF */
    CAIRN_PROP(pointer)
#elif MISTAKE == 6 /* `part` is a struct or a union. Write CAIRN_STRUCT */
    CAIRN_PROP(part)
#elif MISTAKE == 7 /* `bytes` is an array. Write CAIRN_ARRAY */
    CAIRN_PROP(bytes)
#elif MISTAKE == 8 /* Write CAIRN_BITS(bit) */
    CAIRN_PROP(bit)
#elif MISTAKE == 9 /* wsa */
    CAIRN_PROP(real, .wsa = "old")
#elif MISTAKE == 10 /* `real` is a number */
    CAIRN_ENUM(real, Sort)
#elif MISTAKE == 11 /* CAIRN_BITS takes a bitfield */
    CAIRN_BITS(real)
#elif MISTAKE == 12 /* take an array of bytes */
    CAIRN_BYTES(tiles)
#elif MISTAKE == 13 /* `count` is a number */
    CAIRN_BITSET(count, Sort)
#elif MISTAKE == 14 /* a base must be the first */
    CAIRN_BASE(pair[1], Part)
#elif MISTAKE == 15 /* takes an embedded Whole */
    CAIRN_STRUCT(part, Whole)
#elif MISTAKE == 16 /* Write CAIRN_REF */
    CAIRN_STRUCT(pointer, Part)
#elif MISTAKE == 17 /* takes a pointer to Whole */
    CAIRN_REF(pointer, Whole)
#elif MISTAKE == 18 /* Write CAIRN_ARRAY */
    CAIRN_WEAK(pair, Part)
#elif MISTAKE == 19 /* takes a pointer to a number */
    CAIRN_INNER(pointer)
#elif MISTAKE == 20 /* an entry of parts */
    CAIRN_KEY(numbers, parts)
#elif MISTAKE == 21 /* that actions lists */
    CAIRN_SYMBOL(callback, actions)
#elif MISTAKE == 22 /* CAIRN_LIST for several */
    CAIRN_ARRAY(parts, CAIRN_OF_STRUCT(Part))
#elif MISTAKE == 23 /* each element of `pair` is a struct */
    CAIRN_ARRAY(pair, CAIRN_OF_REF(Part))
#elif MISTAKE == 24 /* `real` is no integer */
    CAIRN_LIST(numbers, real, CAIRN_OF_VALUE)
#elif MISTAKE == 25 /* each element of `rows` is a pointer */
    CAIRN_GRID(rows, count, count, CAIRN_OF_VALUE)
#elif MISTAKE == 26 /* takes an array of arrays */
    CAIRN_TILES(rows, CAIRN_OF_VALUE)
#elif MISTAKE == 27 /* stb_ds take a pointer */
    CAIRN_STB_ARRAY(bytes, CAIRN_OF_VALUE)
#elif MISTAKE == 28 /* its key must be a string */
    CAIRN_STB_STRING_MAP(map, CAIRN_OF_VALUE)
#elif MISTAKE == 29
    CAIRN_PROP(arm, .tag = CAIRN_IS(real, 1))
#elif MISTAKE == 30 /* takes a cairn_link */
    CAIRN_LINK(value)
#elif MISTAKE == 31
    CAIRN_TABLE_STATE(state, parts, Whole)
#elif MISTAKE == 32 /* missing */
    CAIRN_SKIP(missing)
#elif MISTAKE == 36 /* not a C type, and has `Part`. Write CAIRN_OF_VALUE */
    CAIRN_ARRAY(pair, Part)
#elif MISTAKE == 37 /* and has `int` */
    CAIRN_ARRAY(tiles, CAIRN_OF_ARRAY(int))
#elif MISTAKE == 38 /* and has `struct Part *` */
    CAIRN_LIST(parts, count, struct Part *)
#elif MISTAKE == 39 /* needs the name of a described type */
    CAIRN_REF(pointer)
#elif MISTAKE == 40 /* lacks its name */
    CAIRN_PROP(count, "amount")
#elif MISTAKE == 41 /* lacks its name */
    CAIRN_PROP(count, .name = "total", "amount")
#elif MISTAKE == 42 /* is const, so no load can set it */
    CAIRN_PROP(fixed)
#elif MISTAKE == 43 /* Write CAIRN_ENUM_BITS(bit, Sort) */
    CAIRN_ENUM(bit, Sort)
#elif MISTAKE == 44 /* `count` is a number. Write CAIRN_PROP */
    CAIRN_ARRAY(count, CAIRN_OF_VALUE)
#elif MISTAKE == 45 /* is a decision for cairn-describe */
    CAIRN_REST
#endif
CAIRN_END

cairn_root root_of(Whole *whole) {
#if MISTAKE == 33 /* `whole` is not a pointer to Part */
    (void)CAIRN_ROOT(Part, whole);
#elif MISTAKE == 34 /* Write CAIRN_IN_PLACE(Whole, *whole) */
    (void)CAIRN_ROOT(Whole, *whole);
#elif MISTAKE == 35 /* Write CAIRN_ROOT(Whole, whole) */
    (void)CAIRN_IN_PLACE(Whole, whole);
#elif MISTAKE == 46 /* with no & */
    (void)CAIRN_ROOT(Part, &whole->part);
#elif MISTAKE == 47 /* with no & */
    (void)CAIRN_IN_PLACE(Part, &whole->part);
#elif MISTAKE == 48 /* `parts` is an array */
    (void)CAIRN_ROOT(Part, parts);
#endif
    (void)CAIRN_ROOT(Whole, whole);
    return CAIRN_IN_PLACE(Whole, *whole);
}

typedef struct Opaque Opaque;
CAIRN_DECLARE(Opaque);

cairn_root root_of_opaque(Opaque **opaque) {
    for (cairn_root root = CAIRN_ROOT(Opaque, *opaque); !*opaque;)
        return root;
    return CAIRN_IN_PLACE(Opaque, **opaque);
}
