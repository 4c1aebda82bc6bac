/* Missing content that decides more than its own value: the key of a map, a tag, a struct's baseline. */
#include <stb_ds.h>

#include "content/rules.h"

PATCH_SUITE(deciding);

typedef struct Charm {
    const struct School *school;
    int cost;
    int range[2];
    char motto[8];
} Charm;

typedef struct School {
    const char *id;
    Charm usual;
} School;

static School schools[] = {
    {"plain", {&schools[0], 1, {1, 1}, "a"}}, {"mod_fire", {&schools[1], 30, {8, 9}, "b"}}, {"mod_ice", {0}}};
static size_t school_count;
CAIRN_TABLE(schools, School, schools, school_count, id)

static const void *usual_charm(const void *charm) {
    const School *school = ((const Charm *)charm)->school;
    return school ? &school->usual : NULL;
}

CAIRN_TYPE(Charm, .baseline = usual_charm)
    CAIRN_KEY(school, schools, .always = true)
    CAIRN_PROP(cost)
    CAIRN_ARRAY(range, CAIRN_OF_VALUE)
    CAIRN_PROP(motto)
CAIRN_END

typedef struct Mage {
    struct {
        const School *key;
        int value;
    } * skills;
    Charm charm;
} Mage;

CAIRN_TYPE(Mage)
    CAIRN_STB_MAP(skills, CAIRN_OF_KEY(schools), CAIRN_OF_VALUE)
    CAIRN_STRUCT(charm, Charm)
CAIRN_END

static Mage mage;
#define MAGE CAIRN_IN_PLACE(Mage, mage)

static void start_with_schools(size_t count) {
    hmfree(mage.skills);
    mage = (Mage){0};
    school_count = count;
    restart();
}

static int skill_in(size_t row) {
    const School *school = &schools[row];
    return hmget(mage.skills, school);
}

static void learn(size_t row, int level) {
    const School *school = &schools[row];
    hmput(mage.skills, school, level);
}

Test(deciding, entries_with_missing_keys_wait_outside_their_map) {
    FOR_EACH_FORMAT {
        start_with_schools(3);
        learn(1, 11);
        learn(0, 10);
        learn(2, 12);
        save(MAGE);
        start_with_schools(1);
        stand_in("schools", "plain");
        if_missing("schools", "mod_ice", CAIRN_REMEDY_NULL, NULL);
        ASSERT_OK(load(MAGE, NULL));
        cr_assert(hmlen(mage.skills) == 1 && skill_in(0) == 10);
        learn(0, 20);
        save(MAGE);
        start_with_schools(3);
        ASSERT_OK(load(MAGE, NULL));
        cr_assert(hmlen(mage.skills) == 2 && skill_in(0) == 20 && skill_in(1) == 11);
        start_with_schools(3);
    }
}

Test(deciding, an_instance_keeps_its_own_values_where_they_equal_the_placeholders) {
    FOR_EACH_FORMAT {
        start_with_schools(3);
        mage.charm = (Charm){&schools[1], 1, {8, 5}, "a"};
        save(MAGE);
        start_with_schools(1);
        stand_in("schools", "plain");
        ASSERT_OK(load(MAGE, NULL));
        cr_assert_eq(mage.charm.range[0], 1);
        mage.charm.range[1] = 1;
        save(MAGE);
        start_with_schools(3);
        ASSERT_OK(load(MAGE, NULL));
        cr_assert(mage.charm.school == &schools[1] && mage.charm.cost == 1);
        cr_assert(mage.charm.range[0] == 8 && mage.charm.range[1] == 1);
        cr_assert_str_eq(mage.charm.motto, "a");
    }
}

enum {
    NO_TRAP,
    PIT,
    RUNE
};

typedef struct Trap {
    int sort;
    union {
        int depth;
        float glow;
    };
} Trap, ModTrap;

CAIRN_ENUM_TYPE(TrapSort)
    CAIRN_NAME(NO_TRAP)
    CAIRN_NAME(PIT)
CAIRN_END

CAIRN_ENUM_TYPE(ModTrapSort, .name = "TrapSort")
    CAIRN_NAME(NO_TRAP)
    CAIRN_NAME(PIT)
    CAIRN_NAME(RUNE)
CAIRN_END

CAIRN_TYPE(Trap)
    CAIRN_ENUM(sort, TrapSort)
    CAIRN_PROP(depth, .tag = CAIRN_IS(sort, PIT))
CAIRN_END

CAIRN_TYPE(ModTrap, .name = "Trap")
    CAIRN_ENUM(sort, ModTrapSort)
    CAIRN_PROP(depth, .tag = CAIRN_IS(sort, PIT))
    CAIRN_PROP(glow, .tag = CAIRN_IS(sort, RUNE))
CAIRN_END

Test(deciding, a_tag_returns_with_its_arm_whichever_arm_its_placeholder_has) {
    const char *const placeholders[] = {"NO_TRAP", "PIT"};
    for (size_t i = 0; i < COUNT(placeholders); i++) {
        Trap trap = {RUNE, {.glow = 2}};
        restart();
        save(CAIRN_IN_PLACE(ModTrap, trap));
        restart();
        stand_in("TrapSort", placeholders[i]);
        ASSERT_OK(load(CAIRN_IN_PLACE(Trap, trap), NULL));
        cr_assert_eq(trap.sort, (int)i);
        save(CAIRN_IN_PLACE(Trap, trap));
        restart();
        ASSERT_OK(load(CAIRN_IN_PLACE(ModTrap, trap), NULL));
        cr_assert(trap.sort == RUNE && trap.glow > 1.5F);
    }
}
