/* Values that disagree with their tag, length or key after a patch, or after play without a mod. */
#include <cairn/migrate.h>
#include <stb_ds.h>
#include <stdio.h>

#include "evolve/builds.h"

EVOLVE_SUITE(stale);

typedef struct {
    int power;
} Rune;
typedef struct {
    int count, *skills, *cooldowns, *chosen;
    int width, height, *floor, *light;
    int kind;
    union {
        char *title;
        int charges;
    } as;
    Rune **runes;
    struct {
        Rune *key;
        int value;
    } * prices;
} Mage, ModMage, CountedMage, ChoosingMage;

CAIRN_TYPE(Rune)
    CAIRN_PROP(power)
CAIRN_END

#define OF_EVERY_MAGE \
    CAIRN_LIST(skills, count, CAIRN_OF_VALUE) \
    CAIRN_GRID(floor, width, height, CAIRN_OF_VALUE) \
    CAIRN_PROP(kind) \
    CAIRN_PROP(as.title, .tag = CAIRN_IS(kind, 1)) \
    CAIRN_STB_ARRAY(runes, CAIRN_OF_REF(Rune)) \
    CAIRN_INNER(chosen)

static bool has_charges(const cairn_scope *scope) {
    return ((const Mage *)scope->owner)->kind == 2;
}

CAIRN_TYPE(Mage)
    OF_EVERY_MAGE
CAIRN_END
CAIRN_TYPE(CountedMage, .name = "Mage")
    OF_EVERY_MAGE
    CAIRN_PROP(count)
CAIRN_END
CAIRN_TYPE(ModMage, .name = "Mage")
    OF_EVERY_MAGE
    CAIRN_LIST(cooldowns, count, CAIRN_OF_VALUE)
    CAIRN_GRID(light, width, height, CAIRN_OF_VALUE)
    CAIRN_PROP(as.charges, .tag = CAIRN_IS(kind, 2))
    CAIRN_STB_MAP(prices, CAIRN_OF_REF(Rune), CAIRN_OF_VALUE)
CAIRN_END
CAIRN_TYPE(ChoosingMage, .name = "Mage")
    OF_EVERY_MAGE
    CAIRN_PROP(as.charges, .when = has_charges)
CAIRN_END

static cairn_context *running;
static Mage *mage;

static cairn_root mage_as(cairn_type type) {
    cairn_root root = CAIRN_ROOT(Mage, mage);
    root.type = type;
    return root;
}

/* Saves the mage in the running build, and loads it in another. */
static void hand_over(cairn_type from, cairn_type to) {
    const cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, running ? running : new_build(NULL), mage_as(from));
    running = new_build(NULL);
    report[0] = '\0';
    ASSERT_OK(load_saved(running, saved, mage_as(to), &reporting));
}

#define HAND_OVER(From, To) hand_over(CAIRN_TYPE_OF(From), CAIRN_TYPE_OF(To))
#define ASSERT_REPORTED(line) cr_assert_not_null(strstr(report, line), "%s", report)

Test(stale, a_new_list_gets_the_length_of_the_count_that_it_shares) {
    mage = &(Mage){.count = 2, .skills = (int[]){7, 8}};
    HAND_OVER(Mage, ModMage);
    cr_assert(mage->count == 2 && mage->skills[1] == 8 && mage->cooldowns[0] == 0 && mage->cooldowns[1] == 0);
    ASSERT_REPORTED("defaulted Mage.cooldowns");
}

Test(stale, a_count_that_becomes_a_property_is_its_lists_length) {
    mage = &(Mage){.count = 2, .skills = (int[]){7, 8}};
    HAND_OVER(Mage, CountedMage);
    cr_assert(mage->count == 2 && mage->skills[1] == 8);
    HAND_OVER(CountedMage, Mage);
    mage->count = 1;
    HAND_OVER(Mage, CountedMage);
    cr_assert(mage->count == 1 && mage->skills[0] == 7);
}

Test(stale, a_dropped_element_does_not_come_back_when_its_list_grows_again) {
    mage = &(Mage){.count = 2, .skills = (int[]){7, 8}, .cooldowns = (int[]){3, 4}};
    HAND_OVER(ModMage, Mage);
    mage->count = 1;
    HAND_OVER(Mage, Mage);
    mage->count = 2;
    mage->skills = (int[]){7, 9};
    HAND_OVER(Mage, ModMage);
    cr_assert(mage->count == 2 && mage->cooldowns[0] == 3 && mage->cooldowns[1] == 0);
    ASSERT_REPORTED("retired Mage.cooldowns");
}

Test(stale, an_unknown_list_is_rearranged_with_the_one_beside_it) {
    mage = &(Mage){.count = 3, .skills = (int[]){7, 8, 9}, .cooldowns = (int[]){3, 4, 5}};
    HAND_OVER(ModMage, Mage);
    mage->count = 2;
    mage->skills = (int[]){9, 8};
    HAND_OVER(Mage, ModMage);
    cr_assert(mage->count == 2 && mage->cooldowns[0] == 5 && mage->cooldowns[1] == 4);
}

typedef struct {
    int id, curse;
} Ring, CursedRing;
typedef struct {
    Ring fixed[3], *rings;
    int count;
} Hand, HandOfArray, HandOfGrid, ModHand;

CAIRN_TYPE(Ring)
    CAIRN_PROP(id)
CAIRN_END
CAIRN_TYPE(CursedRing, .name = "Ring")
    CAIRN_PROP(id)
    CAIRN_PROP(curse)
CAIRN_END
CAIRN_TYPE(HandOfArray, .name = "Hand")
    CAIRN_ARRAY(fixed, CAIRN_OF_STRUCT(CursedRing), .name = "rings")
CAIRN_END
CAIRN_TYPE(HandOfGrid, .name = "Hand")
    CAIRN_FIELD(rings, CAIRN_OF_GRID(CAIRN_CONSTANT(3), CAIRN_CONSTANT(1), CAIRN_OF_STRUCT(CursedRing)))
CAIRN_END
CAIRN_TYPE(Hand)
    CAIRN_LIST(rings, count, CAIRN_OF_STRUCT(Ring))
CAIRN_END
CAIRN_TYPE(ModHand, .name = "Hand")
    CAIRN_LIST(rings, count, CAIRN_OF_STRUCT(CursedRing))
CAIRN_END

Test(stale, unknown_values_follow_the_elements_of_what_has_just_become_a_list) {
    Hand hand = {.fixed = {{1, 10}, {2, 20}, {3, 30}}};
    hand.rings = hand.fixed;
    const cairn_root old_roots[] = {CAIRN_IN_PLACE(HandOfArray, hand), CAIRN_IN_PLACE(HandOfGrid, hand)};
    const cairn_buffer old_saves[] = {save_as(CAIRN_FORMAT_BINARY, new_build(NULL), old_roots[0]),
                                      save_as(CAIRN_FORMAT_BINARY, new_build(NULL), old_roots[1])};
    for (size_t i = 0; i < 2; i++) {
        cairn_context *plain = new_build(NULL);
        ASSERT_OK(load_saved(plain, old_saves[i], CAIRN_IN_PLACE(Hand, hand), NULL));
        hand.rings[0] = hand.rings[--hand.count];
        const cairn_buffer saved = save_as(CAIRN_FORMAT_BINARY, plain, CAIRN_IN_PLACE(Hand, hand));
        ASSERT_OK(load_saved(new_build(NULL), saved, CAIRN_IN_PLACE(ModHand, hand), NULL));
        cr_assert(hand.count == 2 && hand.rings[0].curse == 30 && hand.rings[1].curse == 20);
    }
}

typedef struct {
    CursedRing worn, left;
    int luck, *boosted;
} ModWearer, Wearer, LaterModWearer;

static bool move_to_left(cairn_migration *wearer, cairn_error *refusal) {
    (void)refusal;
    cairn_migration_move(wearer, "worn", "left");
    return true;
}

typedef CursedRing HeavyRing;
CAIRN_TYPE(HeavyRing, .name = "Ring", .defaults = &(const Ring){.curse = 5})
    CAIRN_PROP(id)
    CAIRN_PROP(curse)
CAIRN_END
CAIRN_TYPE(ModWearer, .name = "Wearer")
    CAIRN_STRUCT(worn, HeavyRing)
    CAIRN_PROP(luck)
    CAIRN_INNER(boosted)
CAIRN_END
CAIRN_TYPE(Wearer, .version = 1)
    CAIRN_STRUCT(left, Ring)
    CAIRN_RETIRED("luck")
    CAIRN_MIGRATION(0, move_to_left)
CAIRN_END
CAIRN_TYPE(LaterModWearer, .name = "Wearer", .version = 1)
    CAIRN_STRUCT(left, HeavyRing)
    CAIRN_INNER(boosted)
CAIRN_END

Test(stale, a_patch_that_comes_while_a_mod_is_off_may_move_and_retire_what_the_mod_uses) {
    Wearer old = {.worn = {1, 9}, .boosted = &old.luck};
    Wearer born = {.left = {.id = 2}};
    cairn_context *plain = new_build(NULL);
    cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, new_build(NULL), CAIRN_IN_PLACE(ModWearer, old));
    ASSERT_OK(load_saved(plain, saved, CAIRN_IN_PLACE(Wearer, old), NULL));
    saved = save_as(CAIRN_FORMAT_TEXT, plain,
                    CAIRN_ROOTS(CAIRN_IN_PLACE(Wearer, old), CAIRN_IN_PLACE(Wearer, born)));
    ASSERT_OK(load_saved(
        new_build(NULL), saved,
        CAIRN_ROOTS(CAIRN_IN_PLACE(LaterModWearer, old), CAIRN_IN_PLACE(LaterModWearer, born)), NULL));
    cr_assert(old.left.curse == 9 && !old.boosted);
    cr_assert(born.left.id == 2 && born.left.curse == 5);
}

typedef struct {
    Rune belt[3], *held;
    int mana, *drained, *blessed;
} Caster, ModCaster, NextModCaster;

CAIRN_TYPE(Caster)
    CAIRN_ARRAY(belt, CAIRN_OF_STRUCT(Rune))
    CAIRN_WEAK(held, Rune)
    CAIRN_PROP(mana)
    CAIRN_INNER(drained)
CAIRN_END
CAIRN_TYPE(ModCaster, .name = "Caster")
    CAIRN_ARRAY(belt, CAIRN_OF_STRUCT(Rune))
    CAIRN_WEAK(held, Rune)
    CAIRN_PROP(mana)
    CAIRN_INNER(drained)
    CAIRN_INNER(blessed)
CAIRN_END
CAIRN_TYPE(NextModCaster, .name = "Caster")
    CAIRN_ARRAY(belt, CAIRN_OF_STRUCT(Rune), .name = "sash", .was = "belt")
    CAIRN_WEAK(held, Rune)
    CAIRN_PROP(mana, .name = "spirit", .was = "mana")
    CAIRN_INNER(drained)
    CAIRN_INNER(blessed)
CAIRN_END

Test(stale, an_older_build_follows_pointers_into_what_a_newer_one_has_renamed) {
    for (cairn_format format = CAIRN_FORMAT_TEXT; format <= CAIRN_FORMAT_BINARY; format++) {
        Caster caster = {.held = &caster.belt[2], .drained = &caster.mana, .blessed = &caster.belt[1].power};
        cairn_buffer saved = save_as(format, new_build(NULL), CAIRN_IN_PLACE(NextModCaster, caster));
        cairn_context *plain = new_build(NULL);
        caster = (Caster){0};
        ASSERT_OK(load_saved(plain, saved, CAIRN_IN_PLACE(Caster, caster), NULL));
        cr_assert(caster.held == &caster.belt[2] && caster.drained == &caster.mana);

        saved = save_as(format, plain, CAIRN_IN_PLACE(Caster, caster));
        ASSERT_OK(load_saved(new_build(NULL), saved, CAIRN_IN_PLACE(ModCaster, caster), NULL));
        cr_assert_eq(caster.blessed, &caster.belt[1].power);
    }
}

typedef struct {
    int8_t id;
    int curse;
} NarrowRing;
typedef struct {
    Ring spare;
} ModChest;
typedef struct {
    NarrowRing worn, spare;
} NarrowChest, NarrowModChest;

CAIRN_TYPE(NarrowRing, .name = "Ring")
    CAIRN_PROP(id)
    CAIRN_PROP(curse)
CAIRN_END
CAIRN_TYPE(ModChest, .name = "Chest")
    CAIRN_STRUCT(spare, CursedRing)
CAIRN_END
CAIRN_TYPE(NarrowChest, .name = "Chest")
    CAIRN_STRUCT(worn, NarrowRing)
CAIRN_END
CAIRN_TYPE(NarrowModChest, .name = "Chest")
    CAIRN_STRUCT(spare, NarrowRing)
CAIRN_END

Test(stale, a_kept_struct_loses_only_the_part_that_no_longer_fits) {
    cairn_buffer saved;
    {
        ModChest chest = {{300, 7}};
        saved = save_as(CAIRN_FORMAT_TEXT, new_build(NULL), CAIRN_IN_PLACE(ModChest, chest));
    }
    NarrowChest chest = {0};
    cairn_context *plain = new_build(NULL);
    ASSERT_OK(load_saved(plain, saved, CAIRN_IN_PLACE(NarrowChest, chest), NULL));
    saved = save_as(CAIRN_FORMAT_TEXT, plain, CAIRN_IN_PLACE(NarrowChest, chest));
    cr_assert(warning_count == 1 && strstr(warnings[0].message, "Chest.spare.id: 300"), "%s",
              warnings[0].message);
    ASSERT_OK(load_saved(new_build(NULL), saved, CAIRN_IN_PLACE(NarrowModChest, chest), NULL));
    cr_assert(chest.spare.id == 0 && chest.spare.curse == 7);
}

typedef struct {
    int count, *skills, *cooldowns;
} Adept, OldAdept;
typedef struct {
    Adept hero, pet;
} Party, PlainParty, OldParty;

CAIRN_TYPE(Adept)
    CAIRN_LIST(skills, count, CAIRN_OF_VALUE)
    CAIRN_LIST(cooldowns, count, CAIRN_OF_VALUE)
CAIRN_END
CAIRN_TYPE(OldAdept, .name = "Adept")
    CAIRN_LIST(skills, count, CAIRN_OF_VALUE)
CAIRN_END
CAIRN_TYPE(Party)
    CAIRN_STRUCT(hero, Adept)
    CAIRN_STRUCT(pet, Adept)
CAIRN_END
CAIRN_TYPE(PlainParty, .name = "Party")
    CAIRN_STRUCT(hero, Adept)
CAIRN_END
CAIRN_TYPE(OldParty, .name = "Party")
    CAIRN_STRUCT(hero, OldAdept)
    CAIRN_STRUCT(pet, OldAdept)
CAIRN_END

Test(stale, a_list_that_went_stale_inside_a_mods_struct_gives_way_after_any_number_of_saves) {
    Party party = {.pet = {1, (int[]){5}, (int[]){9}}};
    cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, new_build(NULL), CAIRN_IN_PLACE(Party, party));
    cairn_context *older = new_build(NULL);
    party = (Party){0};
    ASSERT_OK(load_saved(older, saved, CAIRN_IN_PLACE(OldParty, party), NULL));
    party.pet = (Adept){2, (int[]){5, 6}, NULL};
    saved = save_as(CAIRN_FORMAT_TEXT, older, CAIRN_IN_PLACE(OldParty, party));
    for (int i = 0; i < 2; i++) {
        cairn_context *plain = new_build(NULL);
        party = (Party){0};
        ASSERT_OK(load_saved(plain, saved, CAIRN_IN_PLACE(PlainParty, party), NULL));
        saved = save_as(CAIRN_FORMAT_TEXT, plain, CAIRN_IN_PLACE(PlainParty, party));
    }
    ASSERT_OK(load_saved(new_build(NULL), saved, CAIRN_IN_PLACE(Party, party), NULL));
    cr_assert(party.pet.count == 2 && party.pet.skills[1] == 6);
    cr_assert(party.pet.cooldowns[0] == 9 && party.pet.cooldowns[1] == 0);
}

typedef struct {
    int count, *skills, *cooldowns, *ranks;
} ModFirstAdept;
CAIRN_TYPE(ModFirstAdept, .name = "Adept")
    CAIRN_LIST(cooldowns, count, CAIRN_OF_VALUE)
    CAIRN_LIST(ranks, count, CAIRN_OF_VALUE)
    CAIRN_LIST(skills, count, CAIRN_OF_VALUE)
CAIRN_END

Test(stale, a_mods_list_that_comes_first_on_a_count_follows_it_through_every_save) {
    ModFirstAdept modded = {2, (int[]){5, 6}, (int[]){8, 9}, (int[]){3, 4}};
    cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, new_build(NULL), CAIRN_IN_PLACE(ModFirstAdept, modded));
    for (int i = 0; i < 3; i++) {
        cairn_context *plain = new_build(NULL);
        Adept adept = {0};
        ASSERT_OK(load_saved(plain, saved, CAIRN_IN_PLACE(OldAdept, adept), NULL));
        adept = (Adept){i == 1 ? 1 : 2, (int[]){5, i == 2 ? 7 : 6}, NULL};
        saved = save_as(CAIRN_FORMAT_TEXT, plain, CAIRN_IN_PLACE(OldAdept, adept));
    }
    ASSERT_OK(load_saved(new_build(NULL), saved, CAIRN_IN_PLACE(ModFirstAdept, modded), NULL));
    cr_assert(modded.count == 2 && modded.skills[1] == 7 && modded.ranks[0] == 3 && modded.ranks[1] == 0);
    cr_assert(modded.cooldowns[0] == 8 && modded.cooldowns[1] == 0);
}

typedef Rune NextRune;
typedef struct {
    Rune own, spare;
    int *fed;
} Altar, ModAltar, NextModAltar;

CAIRN_TYPE(NextRune, .name = "Rune")
    CAIRN_PROP(power, .name = "might", .was = "power")
CAIRN_END
CAIRN_TYPE(Altar)
    CAIRN_STRUCT(own, Rune)
CAIRN_END
CAIRN_TYPE(ModAltar, .name = "Altar")
    CAIRN_STRUCT(own, Rune)
    CAIRN_STRUCT(spare, Rune)
    CAIRN_INNER(fed)
CAIRN_END
CAIRN_TYPE(NextModAltar, .name = "Altar")
    CAIRN_STRUCT(own, NextRune)
    CAIRN_STRUCT(spare, NextRune)
    CAIRN_INNER(fed)
CAIRN_END

Test(stale, a_kept_pointer_follows_a_rename_inside_unknown_data) {
    Altar altar = {.fed = &altar.spare.power};
    cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, new_build(NULL), CAIRN_IN_PLACE(NextModAltar, altar));
    cairn_context *older = new_build(NULL);
    altar.fed = NULL;
    ASSERT_OK(load_saved(older, saved, CAIRN_IN_PLACE(Altar, altar), NULL));
    saved = save_as(CAIRN_FORMAT_TEXT, older, CAIRN_IN_PLACE(Altar, altar));
    ASSERT_OK(load_saved(new_build(NULL), saved, CAIRN_IN_PLACE(ModAltar, altar), NULL));
    cr_assert_eq(altar.fed, &altar.spare.power);
}

typedef Rune Sigil;
typedef struct {
    Rune *carved;
} RuneStone, SigilStone;

CAIRN_TYPE(Sigil)
    CAIRN_PROP(power)
CAIRN_END
CAIRN_TYPE(RuneStone, .name = "Stone")
    CAIRN_REF(carved, Rune)
CAIRN_END
CAIRN_TYPE(SigilStone, .name = "Stone")
    CAIRN_REF(carved, Sigil)
CAIRN_END

Test(stale, an_unknown_object_that_its_pointer_can_no_longer_hold_does_not_stop_saves) {
    RuneStone stone = {&(Rune){4}};
    cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, new_build(NULL), CAIRN_IN_PLACE(RuneStone, stone));
    cairn_context *later = new_build(NULL);
    stone.carved = NULL;
    ASSERT_OK(load_saved(later, saved, CAIRN_IN_PLACE(SigilStone, stone),
                         &(cairn_load_options){.unknown = CAIRN_UNKNOWN_KEEP}));
    saved = save_as(CAIRN_FORMAT_TEXT, later, CAIRN_IN_PLACE(SigilStone, stone));
    cr_assert(strstr(warnings[warning_count - 1].message,
                     "Stone.carved: a pointer to a Sigil can no longer point at a Rune"));
    ASSERT_OK(load_saved(new_build(NULL), saved, CAIRN_IN_PLACE(SigilStone, stone), NULL));
    cr_assert_null(stone.carved);
}

typedef struct {
    Rune rune;
    int age;
} Relic, NextRelic, SigilRelic;
typedef struct {
    Relic *relic;
    Rune *lesser, *blessed;
} ModShrine, NextShrine, SigilShrine;

CAIRN_TYPE(Relic)
    CAIRN_BASE(rune, Rune)
    CAIRN_PROP(age)
CAIRN_END
CAIRN_TYPE(NextRelic, .name = "Relic")
    CAIRN_PROP(age)
CAIRN_END
CAIRN_TYPE(SigilRelic, .name = "Relic")
    CAIRN_BASE(rune, Sigil)
    CAIRN_PROP(age)
CAIRN_END
CAIRN_TYPE(SigilShrine, .name = "Shrine")
    CAIRN_REF(relic, SigilRelic)
    CAIRN_REF(lesser, Rune)
CAIRN_END
CAIRN_TYPE(ModShrine, .name = "Shrine")
    CAIRN_REF(relic, Relic)
    CAIRN_REF(lesser, Rune)
    CAIRN_REF(blessed, Rune)
CAIRN_END
CAIRN_TYPE(NextShrine, .name = "Shrine")
    CAIRN_REF(relic, NextRelic)
    CAIRN_REF(lesser, Rune)
CAIRN_END

/* The mod's view of its save, once a patched build without the mod has loaded and saved it. */
static ModShrine after_patch(cairn_root patched) {
    Relic relic = {.age = 7};
    ModShrine shrine = {.relic = &relic, .blessed = &relic.rune};
    cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, new_build(NULL), CAIRN_IN_PLACE(ModShrine, shrine));
    cairn_context *later = new_build(NULL);
    ASSERT_OK(load_saved(later, saved, patched, &(cairn_load_options){.unknown = CAIRN_UNKNOWN_KEEP}));
    saved = save_as(CAIRN_FORMAT_TEXT, later, patched);
    shrine = (ModShrine){0};
    ASSERT_OK(load_saved(new_build(NULL), saved, CAIRN_IN_PLACE(ModShrine, shrine), NULL));
    cr_assert_eq(shrine.relic->age, 7);
    return shrine;
}

Test(stale, an_unknown_pointer_outlives_the_base_of_its_target) {
    NextShrine shrine = {0};
    const ModShrine after = after_patch(CAIRN_IN_PLACE(NextShrine, shrine));
    cr_assert_eq(after.blessed, &after.relic->rune);
}

Test(stale, an_unknown_pointer_whose_target_has_another_base_does_not_stop_saves) {
    SigilShrine shrine = {0};
    cr_assert_null(after_patch(CAIRN_IN_PLACE(SigilShrine, shrine)).blessed);
    bool has_warned = false;
    for (size_t i = 0; i < warning_count; i++)
        has_warned |= strstr(warnings[i].message, "to a Rune can no longer point at a Relic") != NULL;
    cr_assert(has_warned);
}

Test(stale, a_layer_of_a_grid_that_has_been_resized_starts_blank) {
    mage = &(Mage){.width = 2, .height = 1, .floor = (int[]){1, 2}, .light = (int[]){3, 4}};
    HAND_OVER(ModMage, Mage);
    mage->height = 2;
    mage->floor = (int[]){1, 2, 3, 4};
    HAND_OVER(Mage, ModMage);
    cr_assert(mage->height == 2 && mage->floor[3] == 4 && mage->light[0] == 0 && mage->light[3] == 0);
    ASSERT_REPORTED("retired Mage.light");
}

static void check_arm(cairn_type modded) {
    mage = &(Mage){.kind = 2, .as.charges = 7};
    hand_over(modded, CAIRN_TYPE_OF(Mage));
    hand_over(CAIRN_TYPE_OF(Mage), modded);
    cr_assert_eq(mage->as.charges, 7);
    hand_over(modded, CAIRN_TYPE_OF(Mage));
    mage->kind = 1;
    mage->as.title = (char[]){"the Grey"};
    hand_over(CAIRN_TYPE_OF(Mage), modded);
    cr_assert_str_eq(mage->as.title, "the Grey");
    ASSERT_REPORTED("retired Mage.as_charges");
}

Test(stale, an_arm_is_dropped_once_its_tag_has_changed) {
    check_arm(CAIRN_TYPE_OF(ModMage));
}

Test(stale, so_is_one_that_a_callback_chooses) {
    check_arm(CAIRN_TYPE_OF(ChoosingMage));
}

Test(stale, the_entries_of_dead_keys_are_dropped) {
    Rune runes[3] = {{1}, {2}, {3}};
    Mage first = {0};
    for (int i = 0; i < 3; i++) {
        arrput(first.runes, &runes[i]);
        hmput(first.prices, first.runes[i], 10 + i);
    }
    mage = &first;
    HAND_OVER(ModMage, Mage);
    Rune **plain = mage->runes;
    arrdeln(plain, 0, 2);
    HAND_OVER(Mage, ModMage);
    cr_assert(hmlen(mage->prices) == 1 && hmget(mage->prices, mage->runes[0]) == 12);
    ASSERT_REPORTED("retired Mage.prices");
    hmfree(first.prices);
    hmfree(mage->prices);
    arrfree(first.runes);
    arrfree(plain);
    arrfree(mage->runes);
}

Test(stale, a_pointer_to_a_member_that_a_build_lacks_is_null_there_and_comes_back) {
    mage = &(Mage){.count = 2, .skills = (int[]){7, 8}, .cooldowns = (int[]){3, 4}};
    mage->chosen = &mage->cooldowns[1];
    HAND_OVER(ModMage, Mage);
    cr_assert_null(mage->chosen);
    ASSERT_REPORTED("unknown Mage.chosen");
    HAND_OVER(Mage, ModMage);
    cr_assert_eq(mage->chosen, &mage->cooldowns[1]);
    HAND_OVER(ModMage, Mage);
    mage->count = 1;
    HAND_OVER(Mage, ModMage);
    cr_assert_null(mage->chosen);
    ASSERT_REPORTED("retired Mage.chosen");
}

Test(stale, a_file_that_contradicts_itself_is_still_refused) {
    ASSERT_FAILS(load_saved(new_build(NULL),
                            text_of("root mage=M\nobject M type=Mage\ncount=3\nskills=[1]\nend\n"),
                            mage_as(CAIRN_TYPE_OF(CountedMage)), NULL),
                 CAIRN_ERROR_RANGE, "its length says 3");
}

static void start_with_data(cairn_type type, const char *body) {
    char text[200];
    (void)snprintf(text, sizeof text, "object Adept type=Mage\n%s\nend\n", body);
    running = new_build(NULL);
    ASSERT_OK(cairn_register(running, type, &error));
    ASSERT_OK(cairn_mount_memory(running, "data", text, strlen(text), NULL, &error));
}

static void spawn_adept(cairn_type type, const char *body) {
    start_with_data(type, body);
    mage = cairn_spawn(running, cairn_data_find(running, "data:Adept", NULL, &error), &error);
    ASSERT_OK(mage);
}

static void edit_archetype(cairn_type type, const char *body) {
    const cairn_buffer saved = save_as(CAIRN_FORMAT_BINARY, running, mage_as(type));
    ASSERT_OK(cairn_free(running, mage_as(type), &error));
    start_with_data(type, body);
    ASSERT_OK(load_saved(running, saved, mage_as(type), &reporting));
}

Test(stale, a_changed_arm_keeps_its_tag_when_the_archetype_gets_another) {
    spawn_adept(CAIRN_TYPE_OF(ModMage), "kind=2\nas_charges=5");
    mage->as.charges--;
    edit_archetype(CAIRN_TYPE_OF(ModMage), "kind=1\nas_title=\"the Red\"");
    cr_assert(mage->kind == 2 && mage->as.charges == 4);
}

Test(stale, an_unchanged_arm_follows_the_archetype) {
    spawn_adept(CAIRN_TYPE_OF(ModMage), "kind=2\nas_charges=5");
    edit_archetype(CAIRN_TYPE_OF(ModMage), "kind=1\nas_title=\"the Red\"");
    cr_assert_str_eq(mage->as.title, "the Red");
}

Test(stale, a_changed_element_keeps_its_count_and_the_others_follow_the_archetype) {
    static const char *const edits[] = {"count=2\nskills=[6,2]", "count=4\nskills=[6,2,3,4]"};
    for (size_t i = 0; i < 2; i++) {
        spawn_adept(CAIRN_TYPE_OF(CountedMage), "count=3\nskills=[1,2,3]");
        mage->skills[2] = 9;
        edit_archetype(CAIRN_TYPE_OF(CountedMage), edits[i]);
        cr_assert(mage->count == 3 && mage->skills[0] == 6 && mage->skills[2] == 9);
    }
}

Test(stale, an_inherited_list_grows_with_a_changed_one_beside_it) {
    spawn_adept(CAIRN_TYPE_OF(ModMage), "skills=[1,2,3]\ncooldowns=[4,5,6]");
    mage->skills[2] = 9;
    edit_archetype(CAIRN_TYPE_OF(ModMage), "skills=[1]\ncooldowns=[4]");
    cr_assert(mage->count == 3 && mage->skills[2] == 9 && mage->cooldowns[0] == 4 && mage->cooldowns[2] == 0);
    ASSERT_REPORTED("defaulted Mage.cooldowns");
}

Test(stale, what_a_pointer_leads_to_is_saved_although_it_is_inherited) {
    spawn_adept(CAIRN_TYPE_OF(CountedMage), "count=3\nskills=[1,2,3]");
    mage->chosen = &mage->skills[2];
    edit_archetype(CAIRN_TYPE_OF(CountedMage), "count=1\nskills=[5]");
    cr_assert(mage->count == 3 && mage->chosen == &mage->skills[2] && *mage->chosen == 3);
    spawn_adept(CAIRN_TYPE_OF(ModMage), "kind=2\nas_charges=5");
    mage->chosen = &mage->as.charges;
    edit_archetype(CAIRN_TYPE_OF(ModMage), "kind=1\nas_title=\"the Red\"");
    cr_assert(mage->kind == 2 && mage->chosen == &mage->as.charges && *mage->chosen == 5);
}
