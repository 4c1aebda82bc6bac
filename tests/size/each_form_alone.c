/* A macro links the code that its form needs. So each must work in a context that has seen no other. */
#include <stb_ds.h>

#include "support/check.h"

typedef enum Skill {
    SWORD,
    BOW
} Skill;

CAIRN_ENUM_TYPE(Skill)
    CAIRN_NAME(SWORD)
    CAIRN_NAME(BOW)
CAIRN_END

typedef struct Breed {
    const char *name;
    int kills;
} Breed;

CAIRN_TYPE(Breed)
    CAIRN_PROP(kills)
CAIRN_END

static Breed breeds[] = {{"orc", 0}, {"elf", 3}};
CAIRN_TABLE(breed_table, Breed, breeds, 2, name)
CAIRN_NAMELESS_TABLE(nameless_breeds, Breed, breeds, 2)

static size_t length_of_pair(void *user, const void *pair) {
    (void)user, (void)pair;
    return 2;
}

static void *element_of_pair(void *user, const void *pair, size_t index) {
    (void)user;
    return (int *)pair + index;
}

static bool resize_pair(void *user, void *pair, size_t length) {
    (void)user, (void)pair;
    return length == 2;
}

static const cairn_adapter pair_adapter = {
    .length = length_of_pair, .element = element_of_pair, .resize = resize_pair};

static bool generate_nothing(const void *object, cairn_error *problem) {
    (void)object, (void)problem;
    return true;
}

typedef struct Pair {
    int key;
    int value;
} Pair;

typedef struct Forms {
    int number;
    int pair[2];
    int tiles[2][2];
    int *items;
    int **rows;
    int count;
    int height;
    uint8_t bits[1];
    int *array;
    Pair *map;
    const Breed *breed;
    cairn_value value;
} Forms;

/* clang-format off */
#define FORM(name, ...) typedef Forms name; CAIRN_TYPE(name) CAIRN_PROP(number) __VA_ARGS__ CAIRN_END
FORM(Array, CAIRN_ARRAY(pair, CAIRN_OF_VALUE))
FORM(Chunk, CAIRN_ARRAY(pair, CAIRN_OF_VALUE, .chunk = true))
FORM(Tiles, CAIRN_TILES(tiles, CAIRN_OF_VALUE))
FORM(List, CAIRN_LIST(items, count, CAIRN_OF_VALUE))
FORM(Grid, CAIRN_GRID(items, count, height, CAIRN_OF_VALUE))
FORM(Rows, CAIRN_FIELD(rows, CAIRN_OF_ROWS(CAIRN_GRID_ROWS, CAIRN_MEMBER(count), CAIRN_MEMBER(height), CAIRN_OF_VALUE)))
FORM(Adapter, CAIRN_ADAPTER(pair, &pair_adapter, int, CAIRN_OF_VALUE))
FORM(EnumArray, CAIRN_ENUM_ARRAY(pair, Skill, CAIRN_OF_VALUE))
FORM(Bitset, CAIRN_BITSET(bits, Skill))
FORM(BitsetOfTable, CAIRN_BITSET(bits, breed_table))
FORM(BitsetBy, CAIRN_BITSET_BY(bits, breed_table, 0))
FORM(ArrayBy, CAIRN_ARRAY_BY(pair, breed_table, CAIRN_OF_VALUE))
FORM(Existing, CAIRN_FIELD(pair, CAIRN_OF_EXISTING(CAIRN_OF_ARRAY(CAIRN_OF_VALUE))))
FORM(TableState, CAIRN_TABLE_STATE(state, breed_table, Breed))
FORM(Key, CAIRN_KEY(breed, breed_table))
FORM(NamelessKey, CAIRN_KEY(breed, nameless_breeds))
FORM(Index, CAIRN_INDEX(height, breed_table))
FORM(Generates, CAIRN_GENERATES(breed_table, generate_nothing))
FORM(StbArray, CAIRN_STB_ARRAY(array, CAIRN_OF_VALUE))
FORM(StbMap, CAIRN_STB_MAP(map, CAIRN_OF_VALUE, CAIRN_OF_VALUE))
FORM(Dynamic, CAIRN_DYNAMIC(value))
/* clang-format on */

typedef struct Weak {
    const Breed *lost;
    struct Weak *self;
} Weak;

CAIRN_TYPE(Weak)
    CAIRN_WEAK(lost, Breed)
    CAIRN_WEAK(self, Weak)
CAIRN_END

typedef struct Inner {
    int number;
    int *at;
} Inner;

CAIRN_TYPE(Inner)
    CAIRN_PROP(number)
    CAIRN_INNER(at)
CAIRN_END

typedef struct Trailing {
    int count;
    int items[];
} Trailing;

CAIRN_TYPE(Trailing)
    CAIRN_TRAILING(items, CAIRN_MEMBER(count), CAIRN_OF_VALUE)
CAIRN_END

typedef Trailing TrailingBytes;

CAIRN_TYPE(TrailingBytes)
    CAIRN_TRAILING_BYTES(bytes, CAIRN_MEMBER(count))
CAIRN_END

static cairn_root root_of(cairn_type type, void *address, bool is_pointer) {
    return cairn_root_of("game", type, address, is_pointer ? CAIRN_ROOT_IS_POINTER : CAIRN_ROOT_IS_IN_PLACE,
                         false);
}

static uint64_t digest_of(cairn_context *cairn, cairn_root root) {
    uint64_t digest;
    CHECK(cairn_digest(cairn, root, &digest, &error));
    return digest;
}

static void check_round_trip(cairn_root original, cairn_root copy) {
    cairn_context *cairn = cairn_context_create(NULL);
    cairn_buffer saved;
    CHECK(cairn && cairn_save_memory(cairn, &saved, original, NULL, &error));
    CHECK(cairn_load_memory(cairn, saved.data, saved.size, copy, NULL, &error));
    CHECK(digest_of(cairn, copy) == digest_of(cairn, original));
    CHECK(cairn_free(cairn, copy, &error));
    cairn_buffer_free(&saved);
    cairn_context_destroy(cairn);
}

static void check_as_pointer(cairn_type type, void *original) {
    void *copy = NULL;
    check_round_trip(root_of(type, &original, true), root_of(type, &copy, true));
}

static void check_members(void) {
    static const cairn_type types[] = {
        cairn_type_of_Array,         cairn_type_of_Chunk,      cairn_type_of_Tiles,
        cairn_type_of_List,          cairn_type_of_Grid,       cairn_type_of_Rows,
        cairn_type_of_Adapter,       cairn_type_of_EnumArray,  cairn_type_of_Bitset,
        cairn_type_of_BitsetOfTable, cairn_type_of_BitsetBy,   cairn_type_of_ArrayBy,
        cairn_type_of_Existing,      cairn_type_of_TableState, cairn_type_of_Key,
        cairn_type_of_NamelessKey,   cairn_type_of_Index,      cairn_type_of_Generates,
        cairn_type_of_StbArray,      cairn_type_of_StbMap,     cairn_type_of_Dynamic};
    int items[] = {5, 6};
    int *rows[] = {items};
    cairn_list list = {&(cairn_value){CAIRN_VALUE_INTEGER, {.integer = 9}}, 1, 1};
    Forms forms = {.number = 1,
                   .pair = {2, 3},
                   .tiles = {{4}},
                   .items = items,
                   .rows = rows,
                   .count = 2,
                   .height = 1,
                   .bits = {2},
                   .breed = &breeds[1],
                   .value = {CAIRN_VALUE_LIST, {.list = &list}}};
    arrput(forms.array, 7);
    hmput(forms.map, 8, 9);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        Forms copy = {0};
        check_round_trip(root_of(types[i], &forms, false), root_of(types[i], &copy, false));
    }
    check_as_pointer(cairn_type_of_cairn_value, &forms.value);
    check_as_pointer(cairn_type_of_cairn_list, &list);
    arrfree(forms.array);
    hmfree(forms.map);
}

int main(void) {
    check_members();
    Weak weak = {&breeds[0], &weak};
    check_as_pointer(cairn_type_of_Weak, &weak);
    Inner inner = {4, &inner.number};
    check_as_pointer(cairn_type_of_Inner, &inner);
    Trailing *trailing = calloc(1, sizeof *trailing + sizeof(int));
    CHECK(trailing);
    trailing->count = 1;
    trailing->items[0] = 0x01010101;
    check_as_pointer(cairn_type_of_Trailing, trailing);
    check_as_pointer(cairn_type_of_TrailingBytes, trailing);
    free(trailing);
    return 0;
}
