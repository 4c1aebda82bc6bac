/* Two sides make random edits to a model in which every thing has an identity. The files show that identity
 * in a different way in each collection. A merge must give the model's result or a conflict, and must load.
 * CAIRN_MERGE_SECONDS runs it for that long, and CAIRN_MERGE_SEED starts it elsewhere. */
#include <stb_ds.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "document/fixture.h"

/* With no timeout, so that it can run for as long as it is asked to. */
TestSuite(merge_model, .init = start_fixture, .fini = end_fixture);

typedef enum collection {
    BY_ID,     /* structs with an id */
    BY_NAME,   /* structs with a name, and a pointer to one of them */
    BY_NUMBER, /* structs of numbers, of which only the last tells them apart */
    BY_KEY,    /* a map, to which both sides may add one key */
    BY_SERIAL, /* references to objects */
    BY_VALUE,  /* a set of numbers */
    DYNAMIC,   /* a list of tables */
    COLLECTION_COUNT
} collection;

enum {
    MOST_THINGS = 16,
    NUMBERS = 2,
    FIRST_OURS = 100,
    FIRST_THEIRS = 200
};

typedef struct thing {
    int identity;
    int numbers[NUMBERS];
} thing;

typedef struct model {
    thing things[MOST_THINGS];
    int count;
    int held; /* the identity of the thing that is pointed at, or 0 */
    bool has_moves;
} model;

typedef struct Stock {
    int count, id, wear;
} Stock;
typedef struct Gear {
    char name[12];
    int count, wear;
} Gear;
typedef struct Mark {
    int x, y, tag;
} Mark;
typedef struct Tally {
    int key, kills, deaths;
} Tally;
typedef struct Hoard {
    Stock *stock;
    Gear *bag, *held;
    Mark *marks;
    Tally *tallies;
    Mark **monsters;
    int *seen;
    cairn_value notes;
} Hoard;

// clang-format off
CAIRN_TYPE(Stock) CAIRN_PROP(count) CAIRN_PROP(id) CAIRN_PROP(wear) CAIRN_END
CAIRN_TYPE(Gear) CAIRN_PROP(name) CAIRN_PROP(count) CAIRN_PROP(wear) CAIRN_END
CAIRN_TYPE(Mark) CAIRN_PROP(x) CAIRN_PROP(y) CAIRN_PROP(tag) CAIRN_END
CAIRN_TYPE(Tally) CAIRN_PROP(key) CAIRN_PROP(kills) CAIRN_PROP(deaths) CAIRN_END
CAIRN_TYPE(Hoard)
    CAIRN_STB_ARRAY(stock, CAIRN_OF_STRUCT(Stock))
    CAIRN_STB_ARRAY(bag, CAIRN_OF_STRUCT(Gear))
    CAIRN_WEAK(held, Gear)
    CAIRN_STB_ARRAY(marks, CAIRN_OF_STRUCT(Mark))
    CAIRN_FIELD(tallies, CAIRN_OF_STB_STRUCT_MAP(Tally))
    CAIRN_STB_ARRAY(monsters, CAIRN_OF_REF(Mark))
    CAIRN_STB_ARRAY(seen, CAIRN_OF_VALUE)
    CAIRN_DYNAMIC(notes)
CAIRN_END
// clang-format on

static uint64_t seed;

static int below(int limit) {
    return (int)(next_random(&seed) % (uint64_t)limit);
}

static int place_of(const model *state, int identity) {
    for (int i = 0; i < state->count; i++)
        if (state->things[i].identity == identity)
            return i;
    return -1;
}

static const thing *find_thing(const model *state, int identity) {
    return place_of(state, identity) < 0 ? NULL : &state->things[place_of(state, identity)];
}

static void insert_thing(model *state, int place, thing added) {
    memmove(&state->things[place + 1], &state->things[place], (size_t)(state->count - place) * sizeof added);
    state->things[place] = added;
    state->count++;
}

static thing take_thing(model *state, int place) {
    const thing taken = state->things[place];
    state->count--;
    memmove(&state->things[place], &state->things[place + 1], (size_t)(state->count - place) * sizeof taken);
    return taken;
}

static thing random_thing(collection kind, int identity) {
    const int range = kind == BY_VALUE ? 1 : 3;
    thing made = {.identity = identity};
    for (int i = 0; i < NUMBERS; i++)
        made.numbers[i] = below(range);
    return made;
}

static void edit_randomly(collection kind, model *state, int first_identity) {
    for (int edits = 1 + below(4); edits > 0; edits--) {
        const int action = state->count ? below(10) : 0;
        const int place = state->count ? below(state->count) : 0;
        const int identity = kind == BY_KEY ? FIRST_OURS + below(4) : first_identity++;
        if (action < 3 && place_of(state, identity) < 0) {
            insert_thing(state, below(2) ? state->count : place, random_thing(kind, identity));
        } else if (action == 3 || action == 4) {
            if (take_thing(state, place).identity == state->held)
                state->held = 0;
        } else if (action == 5) {
            const thing moved = take_thing(state, place);
            insert_thing(state, below(state->count + 1), moved);
            state->has_moves = true;
        } else if (action == 6 && kind == BY_NAME) {
            state->held = state->things[place].identity;
        } else if (kind != BY_VALUE) {
            state->things[place].numbers[below(NUMBERS)] += 1 + below(2);
        }
    }
}

/* Returns false for a conflict. */
static bool merge_number(int base, int ours, int theirs, int *result) {
    *result = ours == base ? theirs : ours;
    return ours == base || theirs == base || ours == theirs;
}

static bool same_thing(const thing *a, const thing *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static bool merge_thing(const thing *base, const thing *ours, const thing *theirs, model *result) {
    thing merged = ours ? *ours : *theirs;
    if (base && (!ours || !theirs))
        return same_thing(base, &merged);
    for (int i = 0; base && i < NUMBERS; i++)
        if (!merge_number(base->numbers[i], ours->numbers[i], theirs->numbers[i], &merged.numbers[i]))
            return false;
    insert_thing(result, result->count, merged);
    return base || !ours || !theirs || same_thing(ours, theirs);
}

/* The things that the result must have, in any order. Returns false for a conflict. */
static bool merge_models(const model versions[3], model *result) {
    *result = (model){.count = 0};
    for (int side = 1; side <= 2; side++) {
        for (int i = 0; i < versions[side].count; i++) {
            const int identity = versions[side].things[i].identity;
            const thing *ours = find_thing(&versions[1], identity);
            if ((side == 1 || !ours) && !merge_thing(find_thing(&versions[0], identity), ours,
                                                     find_thing(&versions[2], identity), result))
                return false;
        }
    }
    return merge_number(versions[0].held, versions[1].held, versions[2].held, &result->held) &&
           (!result->held || find_thing(result, result->held));
}

static cairn_value note_of(cairn_context *game, thing source) {
    char name[12];
    (void)snprintf(name, sizeof name, "n%d", source.identity);
    cairn_table *note = cairn_table_create(game, &error);
    cairn_table *inner = cairn_table_create(game, &error);
    ASSERT_OK(note && inner);
    ASSERT_OK(cairn_table_set(game, note, cairn_string_value("name"), cairn_string_value(name), &error));
    ASSERT_OK(
        cairn_table_set(game, note, cairn_string_value("a"), cairn_integer_value(source.numbers[0]), &error));
    ASSERT_OK(cairn_table_set(game, inner, cairn_string_value("b"), cairn_integer_value(source.numbers[1]),
                              &error));
    ASSERT_OK(cairn_table_set(game, note, cairn_string_value("inner"), cairn_table_value(inner), &error));
    return cairn_table_value(note);
}

static thing thing_of_note(const cairn_table *note) {
    const cairn_table *inner = cairn_table_get(note, cairn_string_value("inner"))->as.table;
    const char *name = cairn_table_get(note, cairn_string_value("name"))->as.text.data;
    return (thing){(int)strtol(name + 1, NULL, 10),
                   {(int)cairn_table_get(note, cairn_string_value("a"))->as.integer,
                    (int)cairn_table_get(inner, cairn_string_value("b"))->as.integer}};
}

/* A monster that `earlier` has is taken from there, and so keeps its serial. */
static Mark *monster_for(Hoard *earlier, thing source) {
    Mark *monster = NULL;
    for (ptrdiff_t i = 0; i < arrlen(earlier->monsters); i++) {
        if (earlier->monsters[i] && earlier->monsters[i]->tag == source.identity) {
            monster = earlier->monsters[i];
            earlier->monsters[i] = NULL;
        }
    }
    monster = monster ? monster : malloc(sizeof *monster);
    cr_assert_not_null(monster);
    *monster = (Mark){source.numbers[0], source.numbers[1], source.identity};
    return monster;
}

static void add_to_hoard(cairn_context *game, collection kind, Hoard *hoard, Hoard *earlier, thing source) {
    Gear gear = {"", source.numbers[0], source.numbers[1]};
    (void)snprintf(gear.name, sizeof gear.name, "n%d", source.identity);
    if (kind == BY_ID)
        arrput(hoard->stock, ((Stock){source.numbers[0], source.identity, source.numbers[1]}));
    if (kind == BY_NAME)
        arrput(hoard->bag, gear);
    if (kind == BY_NUMBER)
        arrput(hoard->marks, ((Mark){source.numbers[0], source.numbers[1], source.identity}));
    if (kind == BY_KEY)
        hmputs(hoard->tallies, ((Tally){source.identity, source.numbers[0], source.numbers[1]}));
    if (kind == BY_SERIAL)
        arrput(hoard->monsters, monster_for(earlier, source));
    if (kind == BY_VALUE)
        arrput(hoard->seen, source.identity);
    if (kind == DYNAMIC)
        ASSERT_OK(cairn_list_push(game, hoard->notes.as.list, note_of(game, source), &error));
}

/* What a new run of the game saves, after it has loaded `start`, if there is one, and played to `state`. */
static cairn_image *save_of(collection kind, const cairn_image *start, const model *state) {
    cairn_context *game = cairn_context_create(NULL);
    Hoard hoard = {0};
    if (start)
        ASSERT_OK(cairn_restore(game, start, CAIRN_IN_PLACE(Hoard, hoard), NULL, &error));
    Hoard earlier = hoard;
    hoard = (Hoard){.notes = cairn_list_value(cairn_list_create(game, &error))};
    for (int i = 0; i < state->count; i++)
        add_to_hoard(game, kind, &hoard, &earlier, state->things[i]);
    hoard.held = state->held ? &hoard.bag[place_of(state, state->held)] : NULL;
    cairn_image *image = cairn_image_create(context, &error);
    ASSERT_OK(cairn_capture(game, image, CAIRN_IN_PLACE(Hoard, hoard), NULL, &error));
    ASSERT_OK(cairn_free(game, CAIRN_IN_PLACE(Hoard, earlier), &error));
    ASSERT_OK(cairn_free(game, CAIRN_IN_PLACE(Hoard, hoard), &error));
    cairn_context_destroy(game);
    return image;
}

static model model_of(const cairn_image *image) {
    cairn_context *game = cairn_context_create(NULL);
    Hoard hoard = {0};
    model state = {.count = 0};
    ASSERT_OK(cairn_restore(game, image, CAIRN_IN_PLACE(Hoard, hoard), NULL, &error));
    for (const Stock *at = hoard.stock; at && at != hoard.stock + arrlen(hoard.stock); at++)
        insert_thing(&state, state.count, (thing){at->id, {at->count, at->wear}});
    for (const Gear *at = hoard.bag; at && at != hoard.bag + arrlen(hoard.bag); at++)
        insert_thing(&state, state.count,
                     (thing){(int)strtol(at->name + 1, NULL, 10), {at->count, at->wear}});
    for (const Mark *at = hoard.marks; at && at != hoard.marks + arrlen(hoard.marks); at++)
        insert_thing(&state, state.count, (thing){at->tag, {at->x, at->y}});
    for (const Tally *at = hoard.tallies; at && at != hoard.tallies + hmlen(hoard.tallies); at++)
        insert_thing(&state, state.count, (thing){at->key, {at->kills, at->deaths}});
    for (Mark **at = hoard.monsters; at && at != hoard.monsters + arrlen(hoard.monsters); at++)
        insert_thing(&state, state.count, (thing){(*at)->tag, {(*at)->x, (*at)->y}});
    for (ptrdiff_t i = 0; i < arrlen(hoard.seen); i++)
        insert_thing(&state, state.count, (thing){.identity = hoard.seen[i]});
    for (size_t i = 0; i < hoard.notes.as.list->count; i++)
        insert_thing(&state, state.count, thing_of_note(hoard.notes.as.list->items[i].as.table));
    state.held = hoard.held ? (int)strtol(hoard.held->name + 1, NULL, 10) : 0;
    ASSERT_OK(cairn_free(game, CAIRN_IN_PLACE(Hoard, hoard), &error));
    cairn_context_destroy(game);
    return state;
}

/* 1 if the first thing comes first, -1 if the second does, and 0 if either is missing. */
static int order_in(const model *state, int first, int second) {
    if (place_of(state, first) < 0 || place_of(state, second) < 0)
        return 0;
    return place_of(state, first) < place_of(state, second) ? 1 : -1;
}

/* The same for the result, where 0 allows either order. */
static int required_order(const model versions[3], int first, int second) {
    const int ours = order_in(&versions[1], first, second);
    const int theirs = order_in(&versions[2], first, second);
    if (ours && theirs)
        return ours == order_in(&versions[0], first, second) ? theirs : ours;
    return versions[ours ? 2 : 1].has_moves ? 0 : ours + theirs;
}

static bool is_as_expected(collection kind, const model versions[3], const model *expected,
                           const model *got) {
    bool is_right = got->count == expected->count && got->held == expected->held;
    for (int i = 0; is_right && i < expected->count; i++) {
        const thing *found = find_thing(got, expected->things[i].identity);
        is_right = found && same_thing(found, &expected->things[i]);
    }
    for (int i = 0; is_right && kind != BY_KEY && i < got->count; i++)
        for (int k = i + 1; k < got->count; k++)
            is_right &= required_order(versions, got->things[i].identity, got->things[k].identity) >= 0;
    return is_right;
}

static void print_model(const char *name, const model *state) {
    printf("%8s holds %d:", name, state->held);
    for (const thing *at = state->things; at != state->things + state->count; at++)
        printf(" %d(%d,%d)", at->identity, at->numbers[0], at->numbers[1]);
    printf("\n");
}

typedef struct score {
    long mergeable;
    long merged;
} score;

static void check_clean_merge(collection kind, const model versions[3], const cairn_image *merged,
                              uint64_t round) {
    model expected;
    const model got = model_of(merged);
    if (merge_models(versions, &expected) && is_as_expected(kind, versions, &expected, &got))
        return;
    print_model("base", &versions[0]);
    print_model("ours", &versions[1]);
    print_model("theirs", &versions[2]);
    print_model("merged", &got);
    (void)fflush(stdout);
    cr_assert_fail("a wrong merge of collection %d, with CAIRN_MERGE_SEED=%llu", kind,
                   (unsigned long long)round);
}

static void play_round(uint64_t round, score scores[COLLECTION_COUNT]) {
    const collection kind = (collection)(round % COLLECTION_COUNT);
    model versions[3] = {{.count = 0}};
    model expected;
    seed = round;
    for (int count = below(9); count > 0; count--)
        insert_thing(&versions[0], 0, random_thing(kind, count));
    versions[0].held = kind == BY_NAME ? below(versions[0].count + 1) : 0;
    cairn_image *images[3] = {save_of(kind, NULL, &versions[0])};
    for (int side = 1; side <= 2; side++) {
        versions[side] = versions[0];
        edit_randomly(kind, &versions[side], side == 1 ? FIRST_OURS : FIRST_THEIRS);
        images[side] = save_of(kind, images[0], &versions[side]);
    }
    cairn_image *merged = cairn_image_merge(images[0], images[1], images[2], NULL, &error);
    scores[kind].mergeable += merge_models(versions, &expected);
    scores[kind].merged += merged != NULL;
    if (merged) {
        check_clean_merge(kind, versions, merged, round);
    } else {
        const cairn_document_options settling = {.prefer =
                                                     below(2) ? CAIRN_PREFER_OURS : CAIRN_PREFER_THEIRS};
        merged = cairn_image_merge(images[0], images[1], images[2], &settling, &error);
        cr_assert(merged || (kind == BY_NAME && error.code == CAIRN_ERROR_POINTER), "%s", error.message);
        cr_assert(!merged || model_of(merged).count <= versions[1].count + versions[2].count);
    }
    cairn_image_destroy(merged);
    for (int side = 0; side < 3; side++)
        cairn_image_destroy(images[side]);
}

Test(merge_model, an_element_that_changed_beyond_its_label_does_not_upset_the_order) {
    static const uint64_t rounds[] = {3467, 12336, 22332};
    score scores[COLLECTION_COUNT] = {{0, 0}};
    for (size_t i = 0; i < sizeof rounds / sizeof *rounds; i++)
        play_round(rounds[i], scores);
}

static uint64_t number_from(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : 0;
}

Test(merge_model, a_merge_is_the_models_result_or_a_conflict_and_it_loads) {
    const uint64_t first = number_from("CAIRN_MERGE_SEED");
    const time_t end = time(NULL) + (time_t)number_from("CAIRN_MERGE_SECONDS");
    score scores[COLLECTION_COUNT] = {{0, 0}};
    uint64_t round = first;
    while (round < first + 420 || time(NULL) < end)
        play_round(round++, scores);
    cr_log_info("%llu merges", (unsigned long long)(round - first));
    /* Conflicts alone would pass the rest. */
    for (int kind = 0; kind < COLLECTION_COUNT; kind++) {
        cr_log_info("collection %d: %ld merged of %ld that the model merges", kind, scores[kind].merged,
                    scores[kind].mergeable);
        cr_assert_gt(scores[kind].merged, scores[kind].mergeable / 2);
    }
}
