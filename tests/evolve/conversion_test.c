/* Each conversion has one outcome, whether a load, a merge or `compat` is asked. The old build is a text file
 * that declares its own types, and the new one is a struct whose `v` has another type. */
#include <cairn/document.h>
#include <stdio.h>

#include "evolve/builds.h"

EVOLVE_SUITE(conversion);

enum {
    SULKY,
    ANGRY,
    CALM
};
enum {
    DAMP = 1,
    GLOWING = 2
};
CAIRN_ENUM_TYPE(Humour, .name = "Mood")
    CAIRN_NAME(SULKY, .name = "Sulky")
    CAIRN_NAME(ANGRY, .name = "Angry", .was = "Cross")
    CAIRN_NAME(CALM, .name = "Calm")
CAIRN_END
CAIRN_FLAGS_TYPE(Quirks, .name = "Traits")
    CAIRN_NAME(DAMP, .name = "Damp")
    CAIRN_NAME(GLOWING, .name = "Glowing")
CAIRN_END

static const char old_types[] = "enum Mood\nCalm Cross\nend\nenum Weather\nCalm Stormy\nend\n"
                                "flags Traits\nGlowing Damp\nend\nflags Moods\nCalm Angry\nend\n";

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations */
#define HOLDER(Name, members, property) \
    typedef struct { \
        int gold; \
        members; \
    } Name; \
    CAIRN_TYPE(Name, .name = "Hero") \
        CAIRN_PROP(gold) \
        property \
    CAIRN_END
/* NOLINTEND(bugprone-macro-parentheses) */

HOLDER(AsBool, bool v, CAIRN_PROP(v))
HOLDER(AsI8, int8_t v, CAIRN_PROP(v))
HOLDER(AsI64, int64_t v, CAIRN_PROP(v))
HOLDER(AsU64, uint64_t v, CAIRN_PROP(v))
HOLDER(AsF32, float v, CAIRN_PROP(v))
HOLDER(AsF64, double v, CAIRN_PROP(v))
HOLDER(AsMood, uint8_t v, CAIRN_ENUM(v, Humour))
HOLDER(AsTraits, unsigned v, CAIRN_FLAGS(v, Quirks))
HOLDER(AsString, char *v, CAIRN_PROP(v))
HOLDER(AsLink, cairn_link v, CAIRN_LINK(v))
HOLDER(AsDynamic, cairn_value v, CAIRN_DYNAMIC(v))
HOLDER(AsArray, int v[4], CAIRN_ARRAY(v, CAIRN_OF_VALUE))
HOLDER(AsList, int *v; int count, CAIRN_LIST(v, count, CAIRN_OF_VALUE))
HOLDER(AsGrid, int *v; int width; int height, CAIRN_GRID(v, width, height, CAIRN_OF_VALUE))

typedef enum verdict {
    SAFE,  /* every value of the old type converts */
    UNSAFE /* some value does not */
} verdict;

typedef struct conversion {
    const char *old_type;
    cairn_type new_type;
    verdict compat;
    const char *base; /* a value that converts, or NULL if none does */
    const char *value;
    cairn_code code;
    const char *path;
    const char *result; /* what is at the path afterwards */
} conversion;

#define TO(T) CAIRN_TYPE_OF(As##T)
#define GIVES(text) CAIRN_OK, "hero.v", text
#define GIVES_AT(steps, text) CAIRN_OK, "hero.v" steps, text
#define FAILS(code) CAIRN_ERROR_##code, NULL, NULL
#define TWO_BY_TWO ":{\n'.'=0\n'#'=7\n|..|\n|#.|\n}"
#define THREE_BY_TWO ":{\n'.'=0\n'#'=7\n|...|\n|..#|\n}"

static const conversion conversions[] = {
    {"bool", TO(I8), SAFE, "=false", "=true", GIVES("1")},
    {"u8", TO(Bool), UNSAFE, "=0", "=1", GIVES("true")},
    {"u8", TO(Bool), UNSAFE, "=0", "=2", FAILS(RANGE)},
    {"i32", TO(I64), SAFE, "=0", "=-5", GIVES("-5")},
    {"i32", TO(I8), UNSAFE, "=0", "=-128", GIVES("-128")},
    {"i32", TO(I8), UNSAFE, "=0", "=128", FAILS(RANGE)},
    {"i8", TO(U64), UNSAFE, "=0", "=-1", FAILS(RANGE)},
    {"u64", TO(I64), UNSAFE, "=0", "=9223372036854775808", FAILS(RANGE)},
    {"i16", TO(F32), SAFE, "=0", "=3", GIVES("3.0")},
    {"i32", TO(F32), UNSAFE, "=0", "=16777217", FAILS(RANGE)},
    {"i64", TO(F64), UNSAFE, "=0", "=9223372036854775807", FAILS(RANGE)},
    {"f32", TO(F64), SAFE, "=0", "=0.5", GIVES("0.5")},
    {"f64", TO(F32), UNSAFE, "=0", "=0.1", FAILS(RANGE)},
    {"f64", TO(F32), UNSAFE, "=0", "=nan", GIVES("nan")},
    {"f64", TO(I8), UNSAFE, "=1", "=-0.0", GIVES("0")},
    {"f32", TO(I64), UNSAFE, "=0", "=1.5", FAILS(RANGE)},
    {"u8", TO(Mood), SAFE, "=0", "=2", GIVES("Calm")},
    {"Mood", TO(Mood), SAFE, "=Calm", "=Cross", GIVES("Angry")},
    {"Mood", TO(I8), SAFE, "=Calm", "=Cross", GIVES("1")},
    {"Mood", TO(String), SAFE, "=Calm", "=Cross", GIVES("\"Cross\"")},
    {"Weather", TO(Mood), UNSAFE, "=Calm", "=Stormy", FAILS(UNKNOWN)},
    {"Traits", TO(Traits), SAFE, "=Damp", "=Glowing", GIVES("Glowing")},
    {"Traits", TO(String), UNSAFE, "=Damp", "=Glowing|Damp", FAILS(RANGE)},
    {"Moods", TO(Mood), UNSAFE, "=Calm", "=Angry", GIVES("Angry")},
    {"Moods", TO(Mood), UNSAFE, "=Calm", "=Angry|Calm", FAILS(RANGE)},
    {"string", TO(Mood), UNSAFE, "=\"Calm\"", "=\"Cross\"", GIVES("Angry")},
    {"string", TO(Mood), UNSAFE, "=\"Calm\"", "=\"1\"", GIVES("Angry")},
    {"string", TO(Mood), UNSAFE, "=\"Calm\"", "=\"Happy\"", FAILS(UNKNOWN)},
    {"string", TO(Mood), UNSAFE, "=\"Calm\"", "=null", FAILS(TYPE)},
    {"string", TO(Traits), UNSAFE, "=\"\"", "=\"Glowing|Damp\"", GIVES("Damp|Glowing")},
    {"string", TO(I8), UNSAFE, NULL, "=\"7\"", FAILS(TYPE)},
    {"string", TO(Link), UNSAFE, "=null", "=\"no colon\"", FAILS(SYNTAX)},
    {"key weapons", TO(String), SAFE, "=null", "=axe", GIVES("\"axe\"")},
    {"bytes", TO(String), UNSAFE, "=null", "=\"a\\x00b\"", FAILS(RANGE)},
    {"i32", TO(String), UNSAFE, NULL, "=7", FAILS(RANGE)},
    {"i32", TO(Dynamic), SAFE, "=0", "=7", GIVES("7")},
    {"f32", TO(Dynamic), SAFE, "=0", "=0.5", GIVES("0.5")},
    {"string", TO(Dynamic), SAFE, "=null", "=\"x\"", GIVES("\"x\"")},
    {"u64", TO(Dynamic), UNSAFE, "=0", "=9223372036854775808", FAILS(RANGE)},
    {"dynamic", TO(I8), UNSAFE, "=0", "=7.0", GIVES("7")},
    {"dynamic", TO(I8), UNSAFE, "=0", "=null", FAILS(TYPE)},
    {"dynamic", TO(Mood), UNSAFE, "=0", "=\"Calm\"", GIVES("Calm")},
    {"array 2 u8", TO(Array), SAFE, "=[0, 0]", "=[0, 5]", GIVES_AT("[1]", "5")},
    {"array 2 u8", TO(List), SAFE, "=[0, 0]", "=[0, 5]", GIVES_AT("[1]", "5")},
    {"array 9 i32", TO(Array), UNSAFE, "[0]=1", "[3]=7", GIVES_AT("[3]", "7")},
    {"array 9 i32", TO(Array), UNSAFE, "[0]=1", "[4]=7", FAILS(RANGE)},
    {"list i64", TO(List), UNSAFE, "=[]", "=[1, 5000000000]", FAILS(RANGE)},
    {"list i32", TO(Array), UNSAFE, "=[]", "=[1, 2, 3, 4, 5]", FAILS(RANGE)},
    {"list i32", TO(Grid), SAFE, "=null", "=[1, 2, 3]", GIVES_AT("[2,0]", "3")},
    {"grid u8", TO(List), SAFE, "=null", TWO_BY_TWO, GIVES_AT("[2]", "7")},
    {"grid u8", TO(Array), UNSAFE, "=null", TWO_BY_TWO, GIVES_AT("[2]", "7")},
    {"grid u8", TO(Array), UNSAFE, "=null", THREE_BY_TWO, FAILS(RANGE)},
    {"map i32", TO(List), UNSAFE, NULL, "[a]=1", FAILS(TYPE)},
    {"list i32", TO(I64), UNSAFE, NULL, "=[1]", FAILS(TYPE)},
};

static cairn_context *build;

static cairn_buffer old_save(const conversion *row, const char *value, char text[static 512]) {
    (void)snprintf(text, 512,
                   "cairn 1\n%stype Hero\ngold: i32\nv: %s\nend\nroot hero=Hero_1\n"
                   "object Hero_1 type=Hero\nv%s\nend\nend cairn 0000000000000000\n",
                   old_types, row->old_type, value);
    return text_of(text);
}

static cairn_image *image_of(cairn_buffer saved) {
    cairn_image *image = cairn_image_read_memory(build, saved.data, saved.size, NULL, &error);
    ASSERT_OK(image);
    return image;
}

static cairn_root hero_root(const conversion *row, void **hero) {
    cairn_root root = CAIRN_NAMED_ROOT("hero", AsBool, *(AsBool **)hero);
    root.type = row->new_type;
    return root;
}

/* What the new build saves after loading `saved`; NULL if it cannot load that. */
static cairn_image *loaded_and_saved(const conversion *row, cairn_buffer saved) {
    void *hero = NULL;
    if (!load_saved(build, saved, hero_root(row, &hero), NULL))
        return NULL;
    return image_of(save_as(CAIRN_FORMAT_BINARY, build, hero_root(row, &hero)));
}

static cairn_image *new_game(const conversion *row) {
    return loaded_and_saved(row, text_of("cairn 1\ntype Hero\ngold: i32\nend\nroot hero=Hero_1\n"
                                         "object Hero_1 type=Hero\nend\nend cairn 0000000000000000\n"));
}

/* Destroys the image, which is NULL after a failure. */
static void assert_outcome(const conversion *row, const char *way, cairn_image *image) {
    const cairn_code code = image ? CAIRN_OK : error.code;
    cr_assert_eq(code, row->code, "%s of %s v%s: %s", way, row->old_type, row->value, error.message);
    if (!image)
        return;
    cairn_buffer result;
    ASSERT_OK(cairn_image_get(image, row->path, &result, NULL, &error));
    cr_assert_str_eq((const char *)result.data, row->result, "%s of %s v%s gave %s", way, row->old_type,
                     row->value, (const char *)result.data);
    cairn_buffer_free(&result);
    cairn_image_destroy(image);
}

static void for_each_conversion(void (*check)(const conversion *row)) {
    for (size_t i = 0; i < sizeof conversions / sizeof *conversions; i++) {
        build = new_build(NULL);
        check(&conversions[i]);
        end_builds();
    }
}

static void check_load(const conversion *row) {
    char text[512];
    assert_outcome(row, "a load", loaded_and_saved(row, old_save(row, row->value, text)));
}

Test(conversion, a_load_has_the_outcome_in_the_table) {
    for_each_conversion(check_load);
}

/* Ours changes the value in the old build, and theirs only loads and saves the base in the new one. */
static void check_merge(const conversion *row) {
    char texts[2][512];
    char poorer[64];
    (void)snprintf(poorer, sizeof poorer, "%s\ngold=-1", row->base ? row->base : row->value);
    const cairn_buffer ancestor = old_save(row, poorer, texts[0]);
    cairn_image *base = image_of(ancestor);
    cairn_image *ours = image_of(old_save(row, row->value, texts[1]));
    cairn_image *theirs = row->base ? loaded_and_saved(row, ancestor) : new_game(row);
    ASSERT_OK(theirs);
    assert_outcome(row, "a merge", cairn_image_merge(base, ours, theirs, NULL, &error));
    assert_outcome(row, "a merge the other way", cairn_image_merge(base, theirs, ours, NULL, &error));
    cairn_image_destroy(base);
    cairn_image_destroy(ours);
    cairn_image_destroy(theirs);
}

Test(conversion, a_merge_has_the_outcome_of_a_load) {
    for_each_conversion(check_merge);
}

static void check_compat(const conversion *row) {
    char text[512];
    cairn_image *older = image_of(old_save(row, row->value, text));
    cairn_image *newer = new_game(row);
    const verdict given = cairn_image_compatible(older, newer, NULL, &error) ? SAFE : UNSAFE;
    cr_expect_eq(given, row->compat, "compat of %s v%s", row->old_type, row->value);
    cr_assert(row->code == CAIRN_OK || row->compat == UNSAFE);
    cairn_image_destroy(older);
    cairn_image_destroy(newer);
}

Test(conversion, compat_passes_just_the_conversions_that_cannot_fail) {
    for_each_conversion(check_compat);
}
