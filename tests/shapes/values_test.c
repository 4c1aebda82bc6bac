/* Numbers, names, strings and what is embedded. */
#include <float.h>
#include <limits.h>

#include "shapes/harness.h"

SUITE(values);

typedef struct Numbers {
    int64_t i64;
    uint64_t u64;
    double real;
    long whole;
    unsigned long natural;
    size_t size;
    int32_t i32;
    uint32_t u32;
    float single;
    int16_t i16;
    uint16_t u16;
    int8_t i8;
    uint8_t u8;
    char letter;
    bool truth;
} Numbers;

CAIRN_TYPE(Numbers)
    CAIRN_PROP(i64)
    CAIRN_PROP(u64)
    CAIRN_PROP(real)
    CAIRN_PROP(whole)
    CAIRN_PROP(natural)
    CAIRN_PROP(size, .wide = true)
    CAIRN_PROP(i32)
    CAIRN_PROP(u32)
    CAIRN_PROP(single)
    CAIRN_PROP(i16)
    CAIRN_PROP(u16)
    CAIRN_PROP(i8)
    CAIRN_PROP(u8)
    CAIRN_PROP(letter)
    CAIRN_PROP(truth)
CAIRN_END

static const Numbers extremes[3] = {{INT64_MIN, 1, -DBL_MAX, LONG_MIN, 1, 1, INT32_MIN, 1, -FLT_MAX,
                                     INT16_MIN, 1, INT8_MIN, 1, CHAR_MIN, false},
                                    {INT64_MAX, UINT64_MAX, DBL_TRUE_MIN, LONG_MAX, ULONG_MAX, SIZE_MAX,
                                     INT32_MAX, UINT32_MAX, FLT_TRUE_MIN, INT16_MAX, UINT16_MAX, INT8_MAX,
                                     UINT8_MAX, CHAR_MAX, true},
                                    {.i64 = (1LL << 53) + 1, .real = -0.0, .single = -0.0F}};

typedef struct Extremes {
    Numbers loose[3];
    Numbers packed[3];
} Extremes;

CAIRN_TYPE(Extremes)
    CAIRN_ARRAY(loose, CAIRN_OF_STRUCT(Numbers))
    CAIRN_ARRAY(packed, CAIRN_OF_STRUCT(Numbers), .chunk = true)
CAIRN_END

static void build_extremes(void *object) {
    Extremes *it = object;
    memcpy(it->loose, extremes, sizeof extremes);
    memcpy(it->packed, extremes, sizeof extremes);
}

static void check_extremes(void *object) {
    const Extremes *it = object;
    for (size_t i = 0; i < COUNT(extremes); i++) {
        cr_assert_arr_eq(&it->loose[i], &extremes[i], offsetof(Numbers, truth) + sizeof(bool));
        cr_assert_arr_eq(&it->packed[i], &extremes[i], offsetof(Numbers, truth) + sizeof(bool));
    }
}

Test(values, the_limits_of_every_width_are_exact) {
    EXERCISE(Extremes, build_extremes, check_extremes, "loose[1].u64", "18446744073709551615", "2");
}

typedef struct Wide {
    int64_t gold;
} Wide;

typedef struct Narrow {
    int32_t gold;
} Narrow;

CAIRN_TYPE(Wide, .name = "Purse")
    CAIRN_PROP(gold)
CAIRN_END

CAIRN_TYPE(Narrow, .name = "Purse")
    CAIRN_PROP(gold)
CAIRN_END

Test(values, narrowing_that_loses_a_value_is_an_error) {
    Wide wide = {INT32_MIN};
    Narrow narrow = {0};
    ASSERT_OK(transfer(CAIRN_IN_PLACE(Wide, wide), NULL, CAIRN_IN_PLACE(Narrow, narrow), NULL));
    const int64_t too_wide[] = {INT32_MIN - 1LL, INT32_MAX + 1LL, 1LL << 32, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < COUNT(too_wide); i++) {
        wide.gold = too_wide[i];
        ASSERT_FAILS(transfer(CAIRN_IN_PLACE(Wide, wide), NULL, CAIRN_IN_PLACE(Narrow, narrow), NULL),
                     CAIRN_ERROR_RANGE, "gold");
        cr_assert_eq(narrow.gold, INT32_MIN);
    }
}

typedef enum Mood {
    SULKY = -2,
    CALM = 0,
    ANGRY = 200
} Mood;

typedef enum Element {
    COLD,
    ACID,
    SHOCK = 3,
    POISON = 9
} Element;

enum {
    ASLEEP = 1,
    HUGE = 0x10,
    DOOMED = INT_MIN
};

CAIRN_ENUM_TYPE(Mood)
    CAIRN_NAME(SULKY)
    CAIRN_NAME(CALM)
    CAIRN_NAME(ANGRY, .name = "Angry")
CAIRN_END

CAIRN_ENUM_TYPE(Element)
    CAIRN_NAME(COLD)
    CAIRN_NAME(ACID)
    CAIRN_NAME(SHOCK)
    CAIRN_NAME(POISON)
CAIRN_END

CAIRN_FLAGS_TYPE(Status)
    CAIRN_NAME(ASLEEP)
    CAIRN_NAME(HUGE)
    CAIRN_NAME(DOOMED)
CAIRN_END

typedef struct Moods {
    Mood full;
    Mood unnamed;
    uint8_t narrow;
    int8_t negative;
} Moods;

CAIRN_TYPE(Moods)
    CAIRN_ENUM(full, Mood)
    CAIRN_ENUM(unnamed, Mood)
    CAIRN_ENUM(narrow, Mood)
    CAIRN_ENUM(negative, Mood)
CAIRN_END

static void build_moods(void *object) {
    *(Moods *)object = (Moods){SULKY, (Mood)77, ANGRY, SULKY};
}

static void check_moods(void *object) {
    const Moods *it = object;
    cr_assert(it->full == SULKY && (int)it->unnamed == 77 && it->narrow == ANGRY && it->negative == SULKY);
}

Test(values, enums_keep_named_and_unnamed_values_in_any_width) {
    EXERCISE(Moods, build_moods, check_moods, "narrow", "Angry", "CALM");
}

typedef struct Flags {
    uint64_t wide;
    int word;
    uint8_t small;
    uint8_t set[3];
} Flags;

CAIRN_TYPE(Flags)
    CAIRN_FLAGS(wide, Status)
    CAIRN_FLAGS(word, Status)
    CAIRN_FLAGS(small, Status)
    CAIRN_BITSET(set, Element)
CAIRN_END

static void build_flags(void *object) {
    *(Flags *)object = (Flags){HUGE | 1ULL << 63, ASLEEP | DOOMED, HUGE | 0x80, {1U << ACID, 2, 0x80}};
}

static void check_flags(void *object) {
    const Flags *it = object;
    cr_assert(it->wide == (HUGE | 1ULL << 63) && it->word == (ASLEEP | DOOMED) && it->small == (HUGE | 0x80));
    cr_assert(it->set[0] == 1U << ACID && it->set[1] == 2 && it->set[2] == 0x80);
}

Test(values, flags_keep_named_and_unnamed_bits) {
    EXERCISE(Flags, build_flags, check_flags, "word", "ASLEEP|DOOMED", "HUGE");
}

typedef struct Bits {
    unsigned cursed : 1;
    signed int luck : 4;
    unsigned cached : 2;
    unsigned element : 4;
    unsigned age : 21;
    bool seen : 1;
    signed int tiny : 1;
    unsigned whole : 32;
} Bits;

CAIRN_TYPE(Bits)
    CAIRN_BITS(cursed)
    CAIRN_BITS(luck)
    CAIRN_SKIP_BITS(cached)
    CAIRN_ENUM_BITS(element, Element)
    CAIRN_BITS(age)
    CAIRN_BITS(seen)
    CAIRN_BITS(tiny)
    CAIRN_BITS(whole)
CAIRN_END

static void build_bits(void *object) {
    *(Bits *)object = (Bits){1, -8, 0, POISON, 0x1FFFFF, true, -1, UINT32_MAX};
}

static void check_bits(void *object) {
    const Bits *it = object;
    cr_assert(it->cursed == 1 && it->luck == -8 && it->element == POISON && it->age == 0x1FFFFF);
    cr_assert(it->seen && it->tiny == -1 && it->whole == UINT32_MAX);
}

Test(values, bitfields_keep_their_sign_and_width) {
    EXERCISE(Bits, build_bits, check_bits, "luck", "-8", "7");
}

Test(values, a_bitfield_is_range_checked_and_spares_its_neighbours) {
    const Bits saved = {.luck = 7};
    Bits live = {.cursed = 1, .cached = 3};
    ASSERT_FAILS(load_edited(CAIRN_IN_PLACE(Bits, saved), "luck=7", "luck=8", CAIRN_IN_PLACE(Bits, live)),
                 CAIRN_ERROR_RANGE, "luck: 8 does not fit in 4 signed bits");
    cr_assert(live.cursed == 1 && live.luck == 0);
    ASSERT_OK(transfer(CAIRN_IN_PLACE(Bits, saved), NULL, CAIRN_IN_PLACE(Bits, live), NULL));
    cr_assert(live.cursed == 0 && live.luck == 7 && live.cached == 3);
}

typedef struct Chars {
    char text[6];
    char empty[4];
    char bytes[5];
    char lines[2][4];
} Chars;

CAIRN_TYPE(Chars, .defaults = &(const Chars){.empty = "any", .bytes = "abcd"})
    CAIRN_PROP(text)
    CAIRN_PROP(empty)
    CAIRN_BYTES(bytes)
    CAIRN_ARRAY(lines, CAIRN_OF_VALUE)
CAIRN_END

static void build_chars(void *object) {
    *(Chars *)object = (Chars){"a\"\xFF\n#", "", {0, '\r', '\n', '\xC0', 0}, {"", "xyz"}};
}

static void check_chars(void *object) {
    const Chars *it = object;
    cr_assert_str_eq(it->text, "a\"\xFF\n#");
    cr_assert(!it->empty[0] && !it->lines[0][0] && strcmp(it->lines[1], "xyz") == 0);
    cr_assert_arr_eq(it->bytes, "\0\r\n\xC0", 5);
}

Test(values, char_arrays_are_text_or_bytes) {
    EXERCISE(Chars, build_chars, check_chars, "lines[1]", "\"xyz\"", "\"q\"");
}

Test(values, text_that_is_too_long_or_unterminated_is_an_error) {
    Chars it = {.text = "12345"};
    ASSERT_FAILS(load_edited(CAIRN_IN_PLACE(Chars, it), "\"12345\"", "\"123456\"", CAIRN_IN_PLACE(Chars, it)),
                 CAIRN_ERROR_RANGE, "room for 5");
    it.text[5] = '6';
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Chars, it), NULL), CAIRN_ERROR_RANGE,
                 "it.text: its text has no terminator");
}

typedef struct Strings {
    char *owned;
    char *defaulted;
    char *null;
    char *empty;
    const char *literal;
    const char *mixed_literal;
    char *mixed_owned;
} Strings;

static char nameless[] = "nameless";

CAIRN_TYPE(Strings, .defaults = &(const Strings){NULL, nameless, nameless, NULL, NULL, nameless, nameless})
    CAIRN_PROP(owned)
    CAIRN_PROP(defaulted)
    CAIRN_PROP(null)
    CAIRN_PROP(empty)
    CAIRN_PROP(literal, .strings = CAIRN_STRINGS_BORROWED)
    CAIRN_PROP(mixed_literal, .strings = CAIRN_STRINGS_MIXED)
    CAIRN_PROP(mixed_owned, .strings = CAIRN_STRINGS_MIXED)
CAIRN_END

static void build_strings(void *object) {
    *(Strings *)object =
        (Strings){strdup("Grip"), strdup(nameless), NULL, strdup(""), "Fang", nameless, strdup("Wolf")};
}

static void check_strings(void *object) {
    const Strings *it = object;
    cr_assert_str_eq(it->owned, "Grip");
    cr_assert(it->defaulted != nameless && strcmp(it->defaulted, nameless) == 0);
    cr_assert(!it->null && it->empty && !it->empty[0] && it->mixed_literal == nameless);
    cr_assert_str_eq(it->literal, "Fang");
    cr_assert_str_eq(it->mixed_owned, "Wolf");
}

Test(values, strings_follow_their_policy_and_null_is_not_empty) {
    EXERCISE(Strings, build_strings, check_strings, "mixed_literal", "\"nameless\"", "\"named\"");
}

/* A length and that many bytes. */
typedef uint8_t *Prefixed;

static bool encode_prefixed(void *user, const void *member, cairn_plain *plain, cairn_error *failure) {
    (void)user;
    const uint8_t *string = *(const Prefixed *)member;
    *plain = (cairn_plain){.text = (const char *)string + 1, .size = string[0]};
    return string[0] < 100 || cairn_refuse(failure, "it is longer than any name");
}

static bool decode_prefixed(void *user, void *member, const cairn_plain *plain, cairn_error *failure) {
    (void)user;
    if (plain->size > 5)
        return cairn_refuse(failure, "it has %zu letters", plain->size);
    uint8_t *string = *(Prefixed *)member = malloc(plain->size + 1);
    string[0] = (uint8_t)plain->size;
    memcpy(string + 1, plain->text, plain->size);
    return true;
}

static void release_prefixed(void *user, void *member) {
    (void)user;
    free(*(Prefixed *)member);
}

static bool encode_fixed(void *user, const void *member, cairn_plain *plain, cairn_error *failure) {
    (void)user;
    (void)failure;
    plain->real = *(const int32_t *)member / 65536.0;
    return true;
}

static bool decode_fixed(void *user, void *member, const cairn_plain *plain, cairn_error *failure) {
    (void)user;
    (void)failure;
    *(int32_t *)member = (int32_t)(plain->real * 65536);
    return true;
}

static const cairn_codec prefixed = {
    CAIRN_PLAIN_BYTES, sizeof(Prefixed), encode_prefixed, decode_prefixed, release_prefixed, NULL, {0}};
static const cairn_codec fixed_point = {
    CAIRN_PLAIN_FLOAT, sizeof(int32_t), encode_fixed, decode_fixed, NULL, NULL, {0}};

typedef struct Coded {
    Prefixed names[3];
    int32_t speed;
    int32_t heights[1][2];
} Coded;

CAIRN_TYPE(Coded)
    CAIRN_ARRAY(names, CAIRN_OF_CODEC(&prefixed))
    CAIRN_CODEC(speed, &fixed_point)
    CAIRN_TILES(heights, CAIRN_OF_CODEC(&fixed_point))
CAIRN_END

static void build_coded(void *object) {
    *(Coded *)object = (Coded){{NEW(uint8_t, 3, 'a', 0, 'c'), NULL, NEW(uint8_t, 0)}, 0x18000, {{0, -1}}};
}

static void check_coded(void *object) {
    const Coded *it = object;
    cr_assert_arr_eq(it->names[0], "\3a\0c", 4);
    cr_assert(!it->names[1] && it->names[2] && it->names[2][0] == 0);
    cr_assert(it->speed == 0x18000 && it->heights[0][0] == 0 && it->heights[0][1] == -1);
}

Test(values, codecs_store_members_as_plain_values) {
    EXERCISE(Coded, build_coded, check_coded, "speed", "1.5", "0.25");
}

Test(values, a_codec_can_refuse_in_both_directions) {
    uint8_t name[101] = "\6abcdef";
    const Coded saved = {.names = {(uint8_t[]){1, 'a'}, name}};
    Coded live = {0};
    ASSERT_FAILS(transfer(CAIRN_IN_PLACE(Coded, saved), NULL, CAIRN_IN_PLACE(Coded, live), NULL),
                 CAIRN_ERROR_REFUSED, "names[1]: it has 6 letters");
    cr_assert_null(live.names[0]);
    name[0] = 100;
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Coded, saved), NULL), CAIRN_ERROR_REFUSED,
                 "saved.names[1]: it is longer");
}

typedef struct Slot {
    char *label;
    int count;
} Slot;

typedef struct Embedded {
    Slot one;
    Slot table[2][3];
    Slot *pointers[2];
    struct {
        float weights[300];
    } unnamed;
} Embedded;

CAIRN_TYPE(Slot, .defaults = &(const Slot){.count = 1})
    CAIRN_PROP(label)
    CAIRN_PROP(count)
CAIRN_END

CAIRN_TYPE(Embedded)
    CAIRN_STRUCT(one, Slot)
    CAIRN_ARRAY(table, CAIRN_OF_ARRAY(CAIRN_OF_STRUCT(Slot)))
    CAIRN_ARRAY(pointers, CAIRN_OF_REF(Slot))
    CAIRN_ARRAY(unnamed.weights, CAIRN_OF_VALUE)
CAIRN_END

static void build_embedded(void *object) {
    Embedded *it = object;
    it->one.count = 1;
    for (int i = 0; i < 6; i++)
        it->table[i / 3][i % 3].count = i;
    it->table[1][2].label = strdup("last");
    it->pointers[1] = NEW(Slot, {NULL, 9});
    it->unnamed.weights[299] = 0.5F;
}

static void check_embedded(void *object) {
    const Embedded *it = object;
    for (int i = 0; i < 6; i++)
        cr_assert(it->table[i / 3][i % 3].count == i && !it->table[i / 3][i % 3].label == (i < 5));
    cr_assert_str_eq(it->table[1][2].label, "last");
    cr_assert(it->one.count == 1 && !it->pointers[0] && it->pointers[1]->count == 9);
    cr_assert(it->unnamed.weights[298] == 0 && it->unnamed.weights[299] == 0.5F);
}

Test(values, structs_and_fixed_arrays_nest) {
    EXERCISE(Embedded, build_embedded, check_embedded, "table[1][2].count", "5", "6");
}

typedef struct Resistances {
    Slot by_element[5];
} Resistances;

CAIRN_TYPE(Resistances)
    CAIRN_ENUM_ARRAY(by_element, Element, CAIRN_OF_STRUCT(Slot))
CAIRN_END

static void build_resistances(void *object) {
    *(Resistances *)object =
        (Resistances){{{NULL, 1}, {strdup("acid"), 0}, {NULL, 20}, {NULL, 30}, {NULL, 1}}};
}

static void check_resistances(void *object) {
    const Slot *slots = ((Resistances *)object)->by_element;
    cr_assert(slots[COLD].count == 1 && slots[ACID].count == 0 && slots[2].count == 20);
    cr_assert(slots[SHOCK].count == 30 && slots[4].count == 1 && strcmp(slots[ACID].label, "acid") == 0);
}

Test(values, an_array_indexed_by_an_enum_is_keyed_by_name) {
    EXERCISE(Resistances, build_resistances, check_resistances, "by_element[SHOCK].count", "30", "0");
}
