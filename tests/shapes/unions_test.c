/* Members whose meaning depends on a tag. */
#include <stb_ds.h>

#include "shapes/harness.h"

SUITE(unions);

enum {
    NOTHING,
    COIN,
    GEM,
    NOTE,
    CHEST
};

typedef struct Gem {
    int carats;
} Gem;

typedef struct Loot {
    union {
        int amount;
        char *note;
        struct Loot *inside;
        struct {
            int *facets;
            int facet_count;
        } cut;
    } as;
    void *detail;
    unsigned shiny : 2;
    unsigned sort : 3;
} Loot;

CAIRN_TYPE(Gem, .defaults = &(const Gem){24})
    CAIRN_PROP(carats)
CAIRN_END

CAIRN_TYPE(Loot, .defaults = &(const Loot){.as.note = "blank", .sort = NOTE})
    CAIRN_PROP(as.amount, .tag = CAIRN_IS(sort, COIN, 6))
    CAIRN_PROP(as.note, .tag = CAIRN_IS(sort, NOTE))
    CAIRN_REF(as.inside, Loot, .tag = CAIRN_IS(sort, CHEST))
    CAIRN_LIST(as.cut.facets, as.cut.facet_count, CAIRN_OF_VALUE, .tag = CAIRN_IS(sort, GEM))
    CAIRN_REF(detail, Gem, .name = "gem", .tag = CAIRN_IS(sort, GEM))
    CAIRN_REF(detail, Loot, .name = "key", .tag = CAIRN_IS(sort, CHEST))
    CAIRN_BITS(shiny)
    CAIRN_BITS(sort)
CAIRN_END

typedef struct Hoard {
    Loot loot[7];
} Hoard;

CAIRN_TYPE(Hoard)
    CAIRN_ARRAY(loot, CAIRN_OF_STRUCT(Loot))
CAIRN_END

/* What is not in use holds pointers that must not be followed. */
static void build_hoard(void *object) {
    Loot *loot = ((Hoard *)object)->loot;
    memset(loot, 0x5A, sizeof(Hoard));
    const unsigned sorts[] = {NOTHING, COIN, 6, GEM, NOTE, NOTE, CHEST};
    for (size_t i = 0; i < COUNT(sorts); i++)
        loot[i].sort = sorts[i];
    loot[1].as.amount = 0;
    loot[2].as.amount = -9;
    loot[3].as.cut.facets = NEW(int, 57, 58);
    loot[3].as.cut.facet_count = 2;
    loot[3].detail = NEW(Gem, {3});
    loot[4].as.note = strdup("blank");
    loot[5].as.note = NULL;
    loot[6].as.inside = NEW(Loot, {.sort = NOTE, .as.note = strdup("boo")});
    loot[6].detail = &loot[1];
}

static void check_hoard(void *object) {
    const Loot *loot = ((Hoard *)object)->loot;
    cr_assert(loot[0].sort == NOTHING && loot[1].sort == COIN && loot[1].as.amount == 0);
    cr_assert(loot[2].sort == 6 && loot[2].as.amount == -9 && ((Gem *)loot[3].detail)->carats == 3);
    cr_assert(loot[3].as.cut.facet_count == 2 && loot[3].as.cut.facets[1] == 58);
    cr_assert(strcmp(loot[4].as.note, "blank") == 0 && loot[5].sort == NOTE && !loot[5].as.note);
    cr_assert(strcmp(loot[6].as.inside->as.note, "boo") == 0 && loot[6].detail == &loot[1]);
}

Test(unions, a_tag_in_a_bitfield_selects_an_arm_or_none) {
    EXERCISE(Hoard, build_hoard, check_hoard, "loot[2].as_amount", "-9", "4");
}

typedef struct Payload {
    union {
        double weight;
        char *name;
        Gem *gem;
    };
} Payload;

typedef struct Parcel {
    Payload payload;
    Payload *favourite;
    int sort;
} Parcel;

static int sort_around(const cairn_scope *scope) {
    return ((const Parcel *)scope->outer->owner)->sort;
}

static bool holds_coin(const cairn_scope *scope) {
    return sort_around(scope) == COIN;
}

static bool holds_note(const cairn_scope *scope) {
    return sort_around(scope) == NOTE;
}

static bool holds_gem(const cairn_scope *scope) {
    return sort_around(scope) == GEM;
}

CAIRN_TYPE(Payload)
    CAIRN_PROP(weight, .when = holds_coin)
    CAIRN_PROP(name, .when = holds_note)
    CAIRN_REF(gem, Gem, .when = holds_gem)
CAIRN_END

CAIRN_TYPE(Parcel)
    CAIRN_STRUCT(payload, Payload)
    CAIRN_REF(favourite, Payload)
    CAIRN_PROP(sort)
CAIRN_END

typedef struct Post {
    Payload *early; /* reached before the parcel that it is in */
    Parcel *parcels[4];
} Post;

CAIRN_TYPE(Post)
    CAIRN_REF(early, Payload)
    CAIRN_ARRAY(parcels, CAIRN_OF_REF(Parcel))
CAIRN_END

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it loses track of a block that is stored in a union */
static void build_post(void *object) {
    Post *it = object;
    *it = (Post){NULL,
                 {NEW(Parcel, {.payload.weight = 2.5, .sort = COIN}),
                  NEW(Parcel, {.payload.name = strdup("Ada"), .sort = NOTE}),
                  NEW(Parcel, {.payload.gem = NEW(Gem, {24}), .sort = GEM}),
                  NEW(Parcel, {.payload.weight = 1})}};
    it->early = it->parcels[0]->favourite = &it->parcels[2]->payload;
}

static void check_post(void *object) {
    const Post *it = object;
    cr_assert(it->parcels[0]->payload.weight == 2.5 && strcmp(it->parcels[1]->payload.name, "Ada") == 0);
    cr_assert(it->early == &it->parcels[2]->payload && it->early == it->parcels[0]->favourite);
    cr_assert(it->early->gem->carats == 24 && it->parcels[3]->sort == NOTHING);
}

Test(unions, a_callback_selects_an_arm_by_a_tag_in_the_parent) {
    EXERCISE(Post, build_post, check_post, "parcels[1].payload.name", "\"Ada\"", "\"Bo\"");
}

Test(unions, a_value_for_an_arm_that_is_not_in_use_fails_the_load) {
    const Loot coin = {.sort = COIN, .as.amount = 5};
    Loot *loot = NULL;
    ASSERT_FAILS(load_edited(CAIRN_IN_PLACE(Loot, coin), "sort=1", "sort=4", CAIRN_ROOT(Loot, loot)),
                 CAIRN_ERROR_TYPE, "as_amount: the file gives it a value, but its tag");
    const Parcel note = {.payload.name = "Ada", .sort = NOTE};
    Parcel *parcel = NULL;
    ASSERT_FAILS(load_edited(CAIRN_IN_PLACE(Parcel, note), "sort=3", "sort=2", CAIRN_ROOT(Parcel, parcel)),
                 CAIRN_ERROR_TYPE, "name: the file gives it a value, but its tag");
    cr_assert(!loot && !parcel);
}

Test(unions, a_patch_that_changes_the_tag_frees_the_old_arm) {
    const Loot coin = {.sort = COIN};
    Loot live = {.sort = NOTE, .as.note = strdup("old")};
    ASSERT_OK(transfer(CAIRN_IN_PLACE(Loot, coin), NULL, CAIRN_IN_PLACE(Loot, live),
                       &(cairn_load_options){.mode = CAIRN_LOAD_PATCH, .free_old = true}));
    cr_assert(live.sort == COIN && live.as.amount == 0);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

static bool encode_boxed(void *user, const void *member, cairn_plain *plain, cairn_error *failure) {
    (void)user;
    (void)failure;
    plain->integer = **(int64_t *const *)member;
    return true;
}

static bool decode_boxed(void *user, void *member, const cairn_plain *plain, cairn_error *failure) {
    (void)user;
    (void)failure;
    *(int64_t **)member = NEW(int64_t, plain->integer);
    return true;
}

static void release_boxed(void *user, void *member) {
    (void)user;
    free(*(int64_t **)member);
}

static const cairn_codec boxed = {
    CAIRN_PLAIN_INTEGER, sizeof(int64_t *), encode_boxed, decode_boxed, release_boxed, NULL, {0}};

typedef struct Variant {
    union {
        int64_t *box;
        struct {
            int key;
            int value;
        } * map;
        Loot loot;
        uint64_t number;
    };
    Loot *inside;
    int sort;
} Variant;

CAIRN_TYPE(Variant)
    CAIRN_CODEC(box, &boxed, .tag = CAIRN_IS(sort, 1))
    CAIRN_STB_MAP(map, CAIRN_OF_VALUE, CAIRN_OF_VALUE, .tag = CAIRN_IS(sort, 2))
    CAIRN_STRUCT(loot, Loot, .tag = CAIRN_IS(sort, 3))
    CAIRN_PROP(number, .tag = CAIRN_IS(sort, 4))
    CAIRN_WEAK(inside, Loot)
    CAIRN_PROP(sort)
CAIRN_END

typedef struct Variants {
    Variant each[3];
} Variants;

CAIRN_TYPE(Variants)
    CAIRN_ARRAY(each, CAIRN_OF_STRUCT(Variant))
CAIRN_END

static void build_variants(void *object) {
    Variant *each = ((Variants *)object)->each;
    each[0] = (Variant){.box = NEW(int64_t, -6), .inside = &each[2].loot, .sort = 1};
    each[1].sort = 2;
    hmput(each[1].map, 1, 2);
    hmdefault(each[1].map, 9);
    each[2] = (Variant){.loot = {.as.amount = 3, .sort = COIN}, .sort = 3};
}

static void check_variants(void *object) {
    Variant *each = ((Variants *)object)->each;
    cr_assert(*each[0].box == -6 && each[0].inside == &each[2].loot && each[2].loot.as.amount == 3);
    cr_assert(hmget(each[1].map, 1) == 2 && hmget(each[1].map, 5) == 9);
}

Test(unions, an_arm_can_be_a_codec_a_map_or_the_target_of_a_pointer) {
    EXERCISE(Variants, build_variants, check_variants, "each[0].box", "-6", "7");
}

Test(unions, a_file_cannot_pass_a_number_off_as_another_arm) {
    const Variant it = {.number = 4096, .sort = 4};
    Variant *loaded = NULL;
    const char *const additions[] = {"sort=4\n box=5", "sort=4\n map_default=[{value=1}]",
                                     "sort=4\n map=[]\n map_default=[{value=1}]",
                                     "sort=4\n inside=Variant_1.loot"};
    const char *const messages[] = {"box: the file gives it", "must come after the map",
                                    "must come after the map", "loot is not in use"};
    for (size_t i = 0; i < COUNT(additions); i++) {
        cr_assert_not(
            load_edited(CAIRN_IN_PLACE(Variant, it), "sort=4", additions[i], CAIRN_ROOT(Variant, loaded)));
        cr_assert_not_null(strstr(error.message, messages[i]), "%s", error.message);
    }
}

typedef Loot Untagged;
typedef Loot TagNotSaved;

CAIRN_TYPE(Untagged)
    CAIRN_PROP(as.amount)
    CAIRN_PROP(as.note)
CAIRN_END

CAIRN_TYPE(TagNotSaved)
    CAIRN_BITS(shiny)
    CAIRN_PROP(as.note, .tag = CAIRN_IS(sort, NOTE))
CAIRN_END

Test(unions, arms_need_a_tag_that_is_saved) {
    ASSERT_FAILS(cairn_register(context, CAIRN_TYPE_OF(Untagged), &error), CAIRN_ERROR_DESCRIPTION,
                 "Untagged.as_note: it shares its bytes with as_amount");
    ASSERT_FAILS(cairn_register(context, CAIRN_TYPE_OF(TagNotSaved), &error), CAIRN_ERROR_DESCRIPTION,
                 "its tag must be a property too");
}

typedef struct Ware {
    int16_t extra, model;
    uint8_t sort;
} Ware, Unrivalled, Confused;

CAIRN_ENUM_TYPE(Sort)
    CAIRN_NAME(COIN)
    CAIRN_NAME(GEM)
CAIRN_END

CAIRN_TYPE(Ware)
    CAIRN_PROP(extra, .tag = CAIRN_OTHERWISE(sort))
    CAIRN_ENUM(extra, Sort, .name = "holds", .tag = CAIRN_IS(sort, CHEST))
    CAIRN_PROP(model, .name = "mint", .tag = CAIRN_IS(sort, COIN))
    CAIRN_PROP(model, .name = "cut", .tag = CAIRN_IS(sort, GEM, NOTE))
    CAIRN_PROP(model, .tag = CAIRN_OTHERWISE(sort))
    CAIRN_PROP(sort)
CAIRN_END

typedef struct Stall {
    Ware wares[7], floor[1][7];
} Stall;

CAIRN_TYPE(Stall)
    CAIRN_ARRAY(wares, CAIRN_OF_STRUCT(Ware))
    CAIRN_TILES(floor, CAIRN_OF_STRUCT(Ware))
CAIRN_END

static void build_stall(void *object) {
    Stall *stall = object;
    for (uint8_t sort = 0; sort < 7; sort++)
        stall->wares[sort] = stall->floor[0][sort] = (Ware){GEM, (int16_t)(10 * sort), sort};
}

static void check_stall(void *object) {
    const Stall *stall = object;
    for (int sort = 0; sort < 7; sort++) {
        cr_assert(stall->wares[sort].extra == GEM && stall->wares[sort].model == 10 * sort, "%d", sort);
        cr_assert(stall->floor[0][sort].extra == GEM && stall->floor[0][sort].model == 10 * sort, "%d", sort);
    }
}

Test(unions, otherwise_takes_the_values_that_no_arm_over_its_own_bytes_has) {
    EXERCISE(Stall, build_stall, check_stall, "wares[4].model", "40", "7");
    EXERCISE(Stall, build_stall, check_stall, "wares[1].extra", "2", "7");
}

CAIRN_TYPE(Unrivalled)
    CAIRN_PROP(extra, .tag = CAIRN_OTHERWISE(sort))
    CAIRN_PROP(model, .tag = CAIRN_IS(sort, COIN))
    CAIRN_PROP(sort)
CAIRN_END

CAIRN_TYPE(Confused)
    CAIRN_PROP(extra, .tag = CAIRN_OTHERWISE(sort))
    CAIRN_PROP(extra, .name = "other", .tag = CAIRN_IS(model, 1))
    CAIRN_PROP(model)
    CAIRN_PROP(sort)
CAIRN_END

Test(unions, otherwise_needs_rivals_with_the_same_tag) {
    ASSERT_FAILS(cairn_register(context, CAIRN_TYPE_OF(Unrivalled), &error), CAIRN_ERROR_DESCRIPTION,
                 "needs another arm over the same bytes");
    ASSERT_FAILS(cairn_register(context, CAIRN_TYPE_OF(Confused), &error), CAIRN_ERROR_DESCRIPTION,
                 "needs a CAIRN_IS of that tag");
}
