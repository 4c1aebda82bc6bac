/* References: into things, between lists, to subtypes, and to what is gone. */
#include "shapes/harness.h"

SUITE(pointers);

typedef struct Node {
    struct Node *next;
    struct Node *previous;
    struct Node *next_awake;
    int number;
} Node;

typedef struct Lists {
    Node ring;
    Node *awake;
} Lists;

CAIRN_TYPE(Node)
    CAIRN_REF(next, Node)
    CAIRN_REF(previous, Node)
    CAIRN_REF(next_awake, Node)
    CAIRN_PROP(number)
CAIRN_END

CAIRN_TYPE(Lists)
    CAIRN_STRUCT(ring, Node)
    CAIRN_REF(awake, Node)
CAIRN_END

static void build_lists(void *object) {
    Lists *it = object;
    it->ring.next = it->ring.previous = &it->ring;
    for (int number = 1; number <= 5; number++) {
        Node *node = NEW(Node, {&it->ring, it->ring.previous, number % 2 ? it->awake : NULL, number});
        it->ring.previous = it->ring.previous->next = node;
        it->awake = number % 2 ? node : it->awake;
    }
}

static void check_lists(void *object) {
    const Lists *it = object;
    const Node *node = it->ring.next;
    for (int number = 1; number <= 5; number++, node = node->next)
        cr_assert(node->number == number && node->next->previous == node);
    cr_assert(node == &it->ring && it->awake == it->ring.previous);
    cr_assert(it->awake->next_awake == it->awake->previous->previous &&
              it->awake->next_awake->next_awake == it->ring.next);
}

Test(pointers, intrusive_lists_keep_their_order_and_share_nodes) {
    EXERCISE(Lists, build_lists, check_lists, "ring.next.next.number", "2", "20");
}

typedef struct Stats {
    int strength;
    int agility;
} Stats;

typedef struct Hero {
    Stats base;
    Stats boosted;
    Stats *active;
    const int *training;
    char *cursor;
    char line[8];
} Hero;

typedef struct Party {
    Stats *first_member; /* has the address of the hero, and is reached before it */
    Hero *leader;
    Hero *reserves;
    Hero *next_up;
    uint16_t *scores;
    uint16_t *best;
    int reserve_count;
    int score_count;
} Party;

CAIRN_TYPE(Stats)
    CAIRN_PROP(strength)
    CAIRN_PROP(agility)
CAIRN_END

CAIRN_TYPE(Hero)
    CAIRN_STRUCT(base, Stats)
    CAIRN_STRUCT(boosted, Stats)
    CAIRN_REF(active, Stats)
    CAIRN_INNER(training)
    CAIRN_INNER(cursor)
    CAIRN_PROP(line)
CAIRN_END

CAIRN_TYPE(Party)
    CAIRN_REF(first_member, Stats)
    CAIRN_REF(leader, Hero)
    CAIRN_LIST(reserves, reserve_count, CAIRN_OF_STRUCT(Hero))
    CAIRN_REF(next_up, Hero)
    CAIRN_LIST(scores, score_count, CAIRN_OF_VALUE)
    CAIRN_INNER(best)
CAIRN_END

static void build_party(void *object) {
    Party *it = object;
    Hero *leader = NEW(Hero, {.base = {1, 2}, .boosted = {3, 4}, .line = "hello"});
    *it = (Party){&leader->base,
                  leader,
                  NEW(Hero, {.base = {5, 6}}, {.base = {7, 8}}),
                  NULL,
                  NEW(uint16_t, 1, 9),
                  NULL,
                  2,
                  2};
    leader->active = &leader->boosted;
    leader->training = &it->reserves[1].base.agility;
    leader->cursor = &leader->line[3];
    it->next_up = it->reserves;
    it->next_up->active = NEW(Stats, {9, 10});
    it->best = &it->scores[1];
}

static void check_party(void *object) {
    const Party *it = object;
    const Hero *leader = it->leader;
    cr_assert(it->first_member == &leader->base && leader->active == &leader->boosted &&
              leader->active->agility == 4);
    cr_assert(leader->training == &it->reserves[1].base.agility && *leader->training == 8);
    cr_assert(leader->cursor == &leader->line[3] && it->best == &it->scores[1]);
    cr_assert(it->next_up == it->reserves && it->next_up->active->strength == 9);
}

Test(pointers, a_pointer_can_aim_at_an_element_or_a_member) {
    EXERCISE(Party, build_party, check_party, "leader.active.agility", "4", "5");
}

Test(pointers, a_bad_target_in_a_file_is_named_and_fails_the_load) {
    Party it;
    Party *loaded = NULL;
    build_party(&it);
    const struct {
        const char *old;
        const char *replacement;
        cairn_code code;
        const char *message;
    } edits[] = {{"next_up=Party_1.reserves[0]", "next_up=Party_1.reserves[2]", CAIRN_ERROR_RANGE,
                  "next_up: index 2 is out of range"},
                 {"next_up=Party_1.reserves[0]", "next_up=Party_1.reserves[0].base", CAIRN_ERROR_TYPE,
                  "next_up: it is not a Hero"},
                 {"next_up=Party_1.reserves[0]", "next_up=Party_1.leader", CAIRN_ERROR_TYPE,
                  "next_up: it is not a Hero"},
                 {"next_up=Party_1.reserves[0]", "next_up=Party_1.bench[0]", CAIRN_ERROR_UNKNOWN,
                  "no property \"bench\""},
                 {"next_up=Party_1.reserves[0]", "next_up=Party_1", CAIRN_ERROR_TYPE, "expected a Hero"},
                 {"next_up=Party_1.reserves[0]", "next_up=Hero_99", CAIRN_ERROR_NOT_FOUND, "Hero_99"},
                 {"best=Party_1.scores[1]", "best=Party_1.reserves[1].base.agility", CAIRN_ERROR_TYPE,
                  "best: it is not a number"},
                 {".line[3]", ".line[8]", CAIRN_ERROR_TYPE, "cursor"}};
    for (size_t i = 0; i < COUNT(edits); i++)
        ASSERT_FAILS(load_edited(CAIRN_IN_PLACE(Party, it), edits[i].old, edits[i].replacement,
                                 CAIRN_ROOT(Party, loaded)),
                     edits[i].code, edits[i].message);
    cr_assert_null(loaded);
    ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Party, it), &error));
}

typedef struct Views {
    void *stats;
    void *other_stats;
    void *node;
} Views;

CAIRN_TYPE(Views)
    CAIRN_REF(stats, Stats)
    CAIRN_REF(other_stats, Stats)
    CAIRN_REF(node, Node)
CAIRN_END

Test(pointers, overlapping_objects_fail_the_save) {
    int numbers[3] = {0};
    Views it = {numbers, numbers + 1, NULL};
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Views, it), NULL), CAIRN_ERROR_POINTER,
                 "it.other_stats: this Stats overlaps a Stats");
    Node node = {0};
    it = (Views){&node, NULL, &node};
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Views, it), NULL), CAIRN_ERROR_POINTER,
                 "it.stats: its target overlaps a Node");
}

typedef struct Yin {
    void *other;
} Yin;

typedef Yin Yang;

CAIRN_TYPE(Yin)
    CAIRN_REF(other, Yang)
CAIRN_END

CAIRN_TYPE(Yang)
    CAIRN_REF(other, Yin)
CAIRN_END

Test(pointers, two_types_at_one_address_fail_the_save_and_do_not_hang_it) {
    Yin it = {&it};
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Yin, it), NULL), CAIRN_ERROR_POINTER, "overlaps a Yin");
}

typedef enum Class {
    PLAIN,
    MONSTER,
    DRAGON,
    MODDED,
    NONSENSE
} Class;

typedef struct Object {
    struct Object *next;
    int class;
} Object;

typedef struct Monster {
    Object object;
    struct Monster *enemy;
} Monster;

typedef struct Dragon {
    Monster monster;
    char *hoard;
} Dragon;

typedef struct Modded {
    Object object;
    int mana;
} Modded;

CAIRN_DECLARE(Object);
CAIRN_DECLARE(Monster);
CAIRN_DECLARE(Dragon);
CAIRN_DECLARE(Modded);

static cairn_type class_of(const void *object) {
    static const cairn_type types[] = {CAIRN_TYPE_OF(Object), CAIRN_TYPE_OF(Monster), CAIRN_TYPE_OF(Dragon),
                                       CAIRN_TYPE_OF(Modded)};
    const size_t class = (size_t)((const Object *)object)->class;
    return class < COUNT(types) ? types[class] : NULL;
}

CAIRN_TYPE(Object, .real_type = class_of)
    CAIRN_REF(next, Object)
    CAIRN_PROP(class)
    CAIRN_SUBTYPE(Monster)
    CAIRN_SUBTYPE(Dragon)
CAIRN_END

CAIRN_TYPE(Monster)
    CAIRN_BASE(object, Object)
    CAIRN_WEAK(enemy, Monster)
CAIRN_END

CAIRN_TYPE(Dragon)
    CAIRN_BASE(monster, Monster)
    CAIRN_PROP(hoard)
CAIRN_END

CAIRN_TYPE(Modded)
    CAIRN_BASE(object, Object)
    CAIRN_PROP(mana)
CAIRN_END

typedef struct Scene {
    Object *first;
    Dragon boss;
} Scene;

CAIRN_TYPE(Scene)
    CAIRN_REF(first, Object)
    CAIRN_STRUCT(boss, Dragon)
CAIRN_END

static void build_scene(void *object) {
    Scene *it = object;
    it->boss = (Dragon){{{NULL, DRAGON}, NULL}, strdup("gems")};
    Dragon *dragon = NEW(Dragon, {{{&it->boss.monster.object, DRAGON}, &it->boss.monster}, strdup("gold")});
    Monster *monster = NEW(Monster, {{&dragon->monster.object, MONSTER}, &dragon->monster});
    it->first = NEW(Object, {&monster->object, PLAIN});
}

static void check_scene(void *object) {
    const Scene *it = object;
    const Monster *monster = (Monster *)it->first->next;
    const Dragon *dragon = (Dragon *)monster->object.next;
    cr_assert(it->first->class == PLAIN && monster->object.class == MONSTER &&
              monster->enemy == &dragon->monster);
    cr_assert(dragon->monster.enemy == &it->boss.monster &&
              dragon->monster.object.next == &it->boss.monster.object);
    cr_assert(strcmp(dragon->hoard, "gold") == 0 && strcmp(it->boss.hoard, "gems") == 0);
}

Test(pointers, a_reference_to_a_base_saves_the_whole_object) {
    EXERCISE(Scene, build_scene, check_scene, "first.next.enemy.hoard", "\"gold\"", "\"socks\"");
}

Test(pointers, an_unknown_subtype_fails_one_save_with_its_name_and_path) {
    Modded modded = {{NULL, NONSENSE}, 7};
    Object second = {&modded.object, PLAIN};
    Object *first = &(Object){&second, PLAIN};
    ASSERT_FAILS(save_over_file(CAIRN_ROOT(Object, first), NULL), CAIRN_ERROR_POINTER,
                 "first.next.next: it is an unknown subtype of Object");
    modded.object.class = MODDED;
    ASSERT_FAILS(save_over_file(CAIRN_ROOT(Object, first), NULL), CAIRN_ERROR_POINTER,
                 "first.next.next: its type Modded is not a known subtype");
    ASSERT_OK(cairn_register(context, CAIRN_TYPE_OF(Modded), &error));
    Object *loaded = NULL;
    ASSERT_OK(transfer(CAIRN_ROOT(Object, first), NULL, CAIRN_ROOT(Object, loaded), NULL));
    cr_assert_eq(((Modded *)loaded->next->next)->mana, 7);
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Object, loaded), &error));
}

Test(pointers, a_file_cannot_pass_a_small_object_off_as_a_large_one) {
    Monster monster = {{NULL, MONSTER}, NULL};
    Object *first = &monster.object;
    Object *loaded = NULL;
    ASSERT_FAILS(load_edited(CAIRN_ROOT(Object, first), "class=1", "class=2", CAIRN_ROOT(Object, loaded)),
                 CAIRN_ERROR_TYPE, "saved as a Monster");
    cr_assert_null(loaded);
}

/* NOLINTBEGIN(performance-no-int-to-ptr): games do this */
#define EVERYONE ((Stats *)(intptr_t)-1)
#define NO_ONE ((Stats *)(intptr_t)1)

CAIRN_SYMBOLS(targets, Stats *)
    CAIRN_ADDRESS(EVERYONE)
    CAIRN_ADDRESS(NO_ONE, .name = "no one")
CAIRN_END

typedef struct Aim {
    Stats *live;
    Stats *stale;
    Stats *magic[2];
    Stats *optional;
    Stats *absent;
    Stats *needed;
} Aim;

CAIRN_TYPE(Aim)
    CAIRN_WEAK(live, Stats)
    CAIRN_WEAK(stale, Stats)
    CAIRN_ARRAY(magic, CAIRN_OF_REF(Stats), .sentinels = CAIRN_SYMBOLS_OF(targets))
    CAIRN_REF(optional, Stats)
    CAIRN_REF(absent, Stats)
    CAIRN_WEAK(needed, Stats, .required = true)
CAIRN_END

static void build_aim(void *object) {
    Stats *stats = NEW(Stats, {1, 2});
    *(Aim *)object = (Aim){.live = stats, .magic = {EVERYONE, NO_ONE}, .optional = stats, .needed = stats};
}

static void check_aim(void *object) {
    const Aim *it = object;
    cr_assert(it->magic[0] == EVERYONE && it->magic[1] == NO_ONE && !it->absent);
    cr_assert(it->live == it->optional && it->needed == it->optional && it->optional->agility == 2);
}
/* NOLINTEND(performance-no-int-to-ptr) */

Test(pointers, weak_pointers_sentinels_and_optional_extensions_survive) {
    EXERCISE(Aim, build_aim, check_aim, "optional.agility", "2", "3");
}

/* The address is all that is left, as in a game that forgot to clear a pointer. */
static void free_but_keep(Stats **pointer) {
    static void (*volatile const release)(void *) = free;
    *pointer = NEW(Stats, {1, 2});
    release(*pointer);
}

Test(pointers, a_freed_weak_target_is_never_read) {
    Aim it = {0};
    Aim loaded;
    memset(&loaded, 0x5A, sizeof loaded);
    free_but_keep(&it.stale);
    ASSERT_OK(transfer(CAIRN_IN_PLACE(Aim, it), NULL, CAIRN_IN_PLACE(Aim, loaded), NULL));
    cr_assert_null(loaded.stale);
    it.needed = it.stale;
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Aim, it), NULL), CAIRN_ERROR_POINTER,
                 "it.needed: its target is not among the saved objects");
}

Test(pointers, recycled_addresses_neither_duplicate_nor_rename_objects) {
    Lists it = {0};
    build_lists(&it);
    cairn_buffer saved = saved_as(CAIRN_IN_PLACE(Lists, it), CAIRN_FORMAT_BINARY);
    /* A node dies and another is born at its address. */
    Node *last = it.ring.previous;
    cairn_forget(context, last);
    cairn_buffer_free(&saved);
    saved = saved_as(CAIRN_IN_PLACE(Lists, it), CAIRN_FORMAT_BINARY);
    char name[CAIRN_NAME_SIZE];
    ASSERT_OK(cairn_get_name(context, CAIRN_TYPE_OF(Node), last, name, &error));
    cr_assert_str_eq(name, "Node_7");
    for (int load = 0; load < 3; load++) {
        ASSERT_OK(load_buffer(saved, CAIRN_IN_PLACE(Lists, it), &(cairn_load_options){.free_old = true}));
        check_lists(&it);
        cairn_buffer again = saved_as(CAIRN_IN_PLACE(Lists, it), CAIRN_FORMAT_BINARY);
        cr_assert(again.size == saved.size && memcmp(again.data, saved.data, saved.size) == 0);
        cairn_buffer_free(&again);
    }
    cairn_buffer_free(&saved);
    ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Lists, it), &error));
}

typedef struct Numbered {
    struct Numbered *next;
    int id;
} Numbered;

CAIRN_TYPE(Numbered, .id = CAIRN_MEMBER(id))
    CAIRN_REF(next, Numbered)
    CAIRN_PROP(id)
CAIRN_END

Test(pointers, objects_with_one_recycled_id_stay_apart) {
    Numbered *first = &(Numbered){&(Numbered){&(Numbered){NULL, 4}, 4}, 9};
    Numbered *loaded = NULL;
    for (int load = 0; load < 3; load++) {
        ASSERT_OK(transfer(CAIRN_ROOT(Numbered, first), NULL, CAIRN_ROOT(Numbered, loaded),
                           &(cairn_load_options){.free_old = true}));
        cr_assert(loaded->id == 9 && loaded->next->id == 4 && loaded->next->next->id == 4 &&
                  !loaded->next->next->next);
    }
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Numbered, loaded), &error));
}
