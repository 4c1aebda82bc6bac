/* Lists, pools, the containers of libraries, and trailing storage. */
#include <stb_ds.h>

#include "shapes/harness.h"

SUITE(containers);

typedef struct Arrow {
    char *fletching;
    int damage;
} Arrow;

CAIRN_TYPE(Arrow, .defaults = &(const Arrow){.damage = 3})
    CAIRN_PROP(fletching)
    CAIRN_PROP(damage)
CAIRN_END

typedef struct Quiver {
    Arrow *arrows;
    int *room;
    int *none;
    int *empty;
    float *weights; /* as many as arrows */
    Arrow ready[3];
    size_t room_count;
    int64_t room_capacity;
    int none_count;
    short empty_count;
    uint8_t count;
    uint8_t capacity;
    int8_t ready_count;
} Quiver;

CAIRN_TYPE(Quiver)
    CAIRN_LIST(arrows, count, CAIRN_OF_STRUCT(Arrow), .capacity = CAIRN_MEMBER(capacity), .reserve = 8)
    CAIRN_LIST(room, room_count, CAIRN_OF_VALUE, .capacity = CAIRN_MEMBER(room_capacity))
    CAIRN_PROP(room_capacity)
    CAIRN_LIST(none, none_count, CAIRN_OF_VALUE)
    CAIRN_PROP(none_count)
    CAIRN_LIST(empty, empty_count, CAIRN_OF_VALUE)
    CAIRN_LIST(weights, count, CAIRN_OF_VALUE, .chunk = true)
    CAIRN_LIST(ready, ready_count, CAIRN_OF_STRUCT(Arrow))
CAIRN_END

static void build_quiver(void *object) {
    static char stale[] = "not ours";
    *(Quiver *)object = (Quiver){.arrows = NEW(Arrow, {NULL, 3}, {strdup("goose"), 0}, [7] = {stale, 0}),
                                 .count = 2,
                                 .capacity = 8,
                                 .room = NEW(int, 4, [19] = 0),
                                 .room_count = 1,
                                 .room_capacity = 20,
                                 .empty = NEW(int, 1),
                                 .weights = NEW(float, 0.5F, 2),
                                 .ready = {{strdup("owl"), 1}, {stale, 2}},
                                 .ready_count = 1};
}

static void check_quiver(void *object) {
    Quiver *it = object;
    cr_assert(it->count == 2 && it->capacity == 8 && it->room_count == 1 && it->room_capacity == 20);
    cr_assert(it->arrows[0].damage == 3 && strcmp(it->arrows[1].fletching, "goose") == 0 && it->room[0] == 4);
    cr_assert(!it->none && !it->none_count && it->empty && !it->empty_count && it->weights[1] == 2);
    cr_assert(it->ready_count == 1 && strcmp(it->ready[0].fletching, "owl") == 0);
    /* The game may use all the room that it is told of. */
    it->arrows[7].damage = it->room[19] = 1;
}

Test(containers, lists_have_counts_and_capacities_of_any_width) {
    EXERCISE(Quiver, build_quiver, check_quiver, "arrows[1].fletching", "\"goose\"", "null");
}

Test(containers, a_length_that_makes_no_sense_fails_the_save) {
    Quiver it = {.none_count = 2};
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Quiver, it), NULL), CAIRN_ERROR_RANGE,
                 "it.none: it is NULL, but its length is 2");
    it = (Quiver){.ready_count = 4};
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Quiver, it), NULL), CAIRN_ERROR_RANGE,
                 "it.ready: it cannot have the length 4");
    it = (Quiver){.empty = (int[]){0}, .empty_count = -1};
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Quiver, it), NULL), CAIRN_ERROR_RANGE,
                 "it.empty: it cannot have the length -1");
    it = (Quiver){.room = (int[]){1, 2}, .room_count = 2, .room_capacity = 1};
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Quiver, it), NULL), CAIRN_ERROR_RANGE,
                 "it.room: it has 2 elements where its capacity says 1");
}

Test(containers, a_count_that_disagrees_with_its_array_fails_the_load) {
    const Quiver it = {
        .none = (int[]){7, 8}, .none_count = 2, .room = (int[]){5, 6}, .room_count = 2, .room_capacity = 2};
    const char *const edits[][3] = {
        {"none_count=2", "none_count=3", "none: it has 2 elements where its length says 3"},
        {"none_count=2", "none_count=-2", "none: it has 2 elements where its length says -2"},
        {"none=[7, 8]", "none=null", "none: it has 0 elements where its length says 2"},
        {"none=[7, 8]", "", "none: it has 0 elements where its length says 2"},
        {"room_capacity=2", "room_capacity=1", "room: it has 2 elements where its capacity says 1"},
        {"room=[5, 6]", "room=[5, 6]\n ready=[{}, {}, {}, {}]", "ready: its 4 elements do not fit in 3"},
        {"room=[5, 6]", "room=[5, 6]\n arrows=[{}]", "elements where its length says"}};
    Quiver *loaded = NULL;
    for (size_t i = 0; i < COUNT(edits); i++)
        ASSERT_FAILS(
            load_edited(CAIRN_IN_PLACE(Quiver, it), edits[i][0], edits[i][1], CAIRN_ROOT(Quiver, loaded)),
            CAIRN_ERROR_RANGE, edits[i][2]);
    cr_assert_null(loaded);
}

static size_t limit;

typedef struct Row {
    int *cells;
} Row;

typedef struct Sheet {
    int *constant;
    int *by_global;
    int *absent;
    Row rows[2];
    Row *current;
    int used[4];
    int columns;
} Sheet;

static size_t global_limit(const cairn_scope *scope) {
    (void)scope;
    return limit;
}

static size_t parents_columns(const cairn_scope *scope) {
    return (size_t)((const Sheet *)scope->outer->owner)->columns;
}

CAIRN_TYPE(Row)
    CAIRN_FIELD(cells, CAIRN_OF_LIST(CAIRN_COMPUTED(parents_columns), CAIRN_OF_VALUE))
CAIRN_END

CAIRN_TYPE(Sheet)
    CAIRN_FIELD(constant, CAIRN_OF_LIST(CAIRN_CONSTANT(2), CAIRN_OF_VALUE))
    CAIRN_FIELD(by_global, CAIRN_OF_LIST(CAIRN_COMPUTED(global_limit), CAIRN_OF_VALUE))
    CAIRN_FIELD(absent, CAIRN_OF_LIST(CAIRN_CONSTANT(9), CAIRN_OF_VALUE))
    CAIRN_ARRAY(rows, CAIRN_OF_STRUCT(Row))
    CAIRN_REF(current, Row)
    CAIRN_FIELD(used, CAIRN_OF_LIST(CAIRN_COMPUTED(global_limit), CAIRN_OF_VALUE))
    CAIRN_PROP(columns)
CAIRN_END

CAIRN_GLOBAL(limit, CAIRN_OF_VALUE, .wide = true)

static void build_sheet(void *object) {
    Sheet *it = object;
    limit = 3;
    *it = (Sheet){NEW(int, 1, 2), NEW(int, 3, 4, 5), NULL, {{NEW(int, 6)}, {NEW(int, 7)}},
                  &it->rows[1],   {8, 0, 9},         1};
}

static void check_sheet(void *object) {
    const Sheet *it = object;
    cr_assert(it->constant[1] == 2 && it->by_global[2] == 5 && !it->absent && it->columns == 1);
    cr_assert(it->rows[0].cells[0] == 6 && it->current == &it->rows[1] && it->current->cells[0] == 7);
    cr_assert(it->used[0] == 8 && it->used[1] == 0 && it->used[2] == 9);
}

Test(containers, a_length_can_be_a_constant_a_global_or_in_the_parent) {
    EXERCISE(Sheet, build_sheet, check_sheet, "rows[1].cells[0]", "7", "70");
}

Test(containers, a_global_length_is_checked_as_the_load_leaves_it) {
    Sheet it;
    build_sheet(&it);
    const cairn_root roots = CAIRN_ROOTS(CAIRN_IN_PLACE(Sheet, it), CAIRN_GLOBAL_ROOT(limit));
    cairn_buffer saved = saved_as(roots, CAIRN_FORMAT_BINARY);
    ASSERT_OK(cairn_free(context, roots, &error));
    limit = 2;
    ASSERT_FAILS(load_buffer(saved, CAIRN_IN_PLACE(Sheet, it), NULL), CAIRN_ERROR_RANGE,
                 "by_global: it has 3 elements where its length says 2");
    ASSERT_OK(load_buffer(saved, roots, NULL));
    check_sheet(&it);
    ASSERT_OK(cairn_free(context, roots, &error));
    cairn_buffer_free(&saved);
}

typedef struct Entity {
    Arrow *held;
    char *name;
    uint32_t generation;
    int next_free;
    bool alive;
} Entity;

typedef struct Pool {
    Entity slots[4];
    Entity *chosen;
    Entity *departed;
} Pool;

static bool is_dead(const void *entity) {
    return !((const Entity *)entity)->alive;
}

CAIRN_TYPE(Entity, .vacant = is_dead)
    CAIRN_REF(held, Arrow)
    CAIRN_PROP(name)
    CAIRN_PROP(generation, .when_vacant = true)
    CAIRN_PROP(next_free, .when_vacant = true)
    CAIRN_PROP(alive)
CAIRN_END

CAIRN_TYPE(Pool)
    CAIRN_ARRAY(slots, CAIRN_OF_STRUCT(Entity))
    CAIRN_REF(chosen, Entity)
    CAIRN_REF(departed, Entity)
CAIRN_END

static void build_pool(void *object) {
    Pool *it = object;
    memset(&it->slots[1], 0x5A, offsetof(Entity, generation));
    it->slots[1].generation = 41;
    it->slots[1].next_free = 3;
    it->slots[2] = (Entity){NEW(Arrow, {NULL, 8}), strdup("archer"), 7, 0, true};
    it->chosen = &it->slots[2];
    it->departed = &it->slots[1];
}

static void check_pool(void *object) {
    const Pool *it = object;
    cr_assert(!it->slots[0].alive && !it->slots[1].alive && it->slots[2].alive && !it->slots[3].alive);
    cr_assert(it->slots[1].generation == 41 && it->slots[1].next_free == 3 && it->departed == &it->slots[1]);
    cr_assert(it->chosen == &it->slots[2] && it->chosen->generation == 7 && it->chosen->held->damage == 8);
    cr_assert_str_eq(it->chosen->name, "archer");
}

Test(containers, a_pool_keeps_slot_numbers_and_the_generations_of_free_slots) {
    EXERCISE(Pool, build_pool, check_pool, "slots[1].generation", "41", "42");
}

typedef struct Lively {
    int hp;
    int generation;
} Lively;

typedef struct Crowd {
    Lively loose[2];
    Lively packed[2];
} Crowd;

static bool has_no_hp(const void *lively) {
    return ((const Lively *)lively)->hp <= 0;
}

CAIRN_TYPE(Lively, .defaults = &(const Lively){.hp = 10}, .vacant = has_no_hp)
    CAIRN_PROP(hp)
    CAIRN_PROP(generation, .when_vacant = true)
CAIRN_END

CAIRN_TYPE(Crowd)
    CAIRN_ARRAY(loose, CAIRN_OF_STRUCT(Lively))
    CAIRN_ARRAY(packed, CAIRN_OF_STRUCT(Lively), .chunk = true)
CAIRN_END

static void build_crowd(void *object) {
    *(Crowd *)object = (Crowd){{{10, 1}, {-3, 2}}, {{0, 3}, {4, 4}}};
}

static void check_crowd(void *object) {
    const Crowd *it = object;
    cr_assert(it->loose[0].hp == 10 && it->loose[1].hp <= 0 && it->packed[0].hp <= 0 &&
              it->packed[1].hp == 4);
    cr_assert(it->loose[1].generation == 2 && it->packed[0].generation == 3);
}

Test(containers, a_free_slot_stays_free_although_the_defaults_are_alive) {
    EXERCISE(Crowd, build_crowd, check_crowd, "loose[0].hp", "10", "9");
}

typedef struct Perch {
    Lively *sitter;
    char *song;
} Perch;

typedef struct Aviary {
    Perch perches[2];
    Lively birds[1];
} Aviary;

static bool is_unoccupied(const void *perch) {
    return !((const Perch *)perch)->sitter;
}

CAIRN_TYPE(Perch, .vacant = is_unoccupied)
    CAIRN_REF(sitter, Lively)
    CAIRN_PROP(song)
CAIRN_END

CAIRN_TYPE(Aviary)
    CAIRN_ARRAY(perches, CAIRN_OF_STRUCT(Perch))
    CAIRN_ARRAY(birds, CAIRN_OF_STRUCT(Lively))
CAIRN_END

static void build_aviary(void *object) {
    Aviary *it = object;
    *it = (Aviary){{{NULL, "stale"}, {it->birds, strdup("trill")}}, {{2, 0}}};
}

static void check_aviary(void *object) {
    const Aviary *it = object;
    cr_assert(!it->perches[0].sitter && it->perches[1].sitter == it->birds);
    cr_assert_str_eq(it->perches[1].song, "trill");
}

Test(containers, a_pointer_into_an_array_can_be_what_marks_a_slot_as_used) {
    EXERCISE(Aviary, build_aviary, check_aviary, "perches[1].sitter.hp", "2", "3");
}

typedef struct Entry {
    int key;
    int price;
    char *seller;
} Entry;

typedef struct Named {
    char *key;
    int price;
} Named;

typedef struct Market {
    Arrow *array;
    int **jagged;
    int *null;
    int *emptied;
    struct {
        Arrow *key;
        int value;
    } * by_address;
    struct {
        char *key;
        Arrow value;
    } * by_name;
    Entry *entries;
    Named *named;
    Arrow *best;
} Market;

CAIRN_TYPE(Entry)
    CAIRN_PROP(key)
    CAIRN_PROP(price)
    CAIRN_PROP(seller)
CAIRN_END

CAIRN_TYPE(Named)
    CAIRN_PROP(key)
    CAIRN_PROP(price)
CAIRN_END

CAIRN_TYPE(Market)
    CAIRN_STB_ARRAY(array, CAIRN_OF_STRUCT(Arrow))
    CAIRN_STB_ARRAY(jagged, CAIRN_OF_STB_ARRAY(CAIRN_OF_VALUE))
    CAIRN_STB_ARRAY(null, CAIRN_OF_VALUE)
    CAIRN_STB_ARRAY(emptied, CAIRN_OF_VALUE)
    CAIRN_STB_MAP(by_address, CAIRN_OF_WEAK(Arrow), CAIRN_OF_VALUE)
    CAIRN_STB_STRING_MAP(by_name, CAIRN_OF_STRUCT(Arrow))
    CAIRN_FIELD(entries, CAIRN_OF_STB_STRUCT_MAP(Entry))
    CAIRN_FIELD(named, CAIRN_OF_STB_STRING_STRUCT_MAP(Named))
    CAIRN_REF(best, Arrow)
CAIRN_END

static void build_market(void *object) {
    Market *it = object;
    arrput(it->array, ((Arrow){strdup("swan"), 1}));
    arrput(it->array, ((Arrow){NULL, 2}));
    arrput(it->jagged, NULL);
    arrput(it->jagged, NULL);
    arrput(it->jagged[1], 12);
    arrsetcap(it->emptied, 4);
    hmput(it->by_address, &it->array[1], 10);
    hmput(it->by_address, &it->array[0], 20);
    hmdefault(it->by_address, -1);
    shput(it->by_name, "literal", ((Arrow){strdup("crow"), 5}));
    shdefault(it->by_name, ((Arrow){strdup("none"), 0}));
    for (int key = 20; key > 0; key--)
        hmputs(it->entries, ((Entry){key, key * 2, NULL}));
    hmgetp(it->entries, 7)->seller = strdup("Mo");
    (void)hmdel(it->entries, 20);
    sh_new_strdup(it->named);
    shputs(it->named, ((Named){"rope", 4}));
    it->best = &it->by_name[0].value;
}

static void check_market(void *object) {
    Market *it = object;
    cr_assert(arrlen(it->array) == 2 && strcmp(it->array[0].fletching, "swan") == 0);
    cr_assert(arrlen(it->jagged) == 2 && !it->jagged[0] && arrlen(it->jagged[1]) == 1 &&
              it->jagged[1][0] == 12);
    cr_assert(!it->null && it->emptied && arrlen(it->emptied) == 0);
    cr_assert(hmget(it->by_address, &it->array[0]) == 20 && hmget(it->by_address, it->best) == -1);
    cr_assert(it->best == &shgetp(it->by_name, "literal")->value && it->best->damage == 5);
    cr_assert_str_eq(shget(it->by_name, "missing").fletching, "none");
    cr_assert(hmlen(it->entries) == 19 && it->entries[0].key == 1 && it->entries[1].key == 19);
    cr_assert(hmgets(it->entries, 19).price == 38 && strcmp(hmgets(it->entries, 7).seller, "Mo") == 0);
    cr_assert_eq(shgets(it->named, "rope").price, 4);
}

Test(containers, stb_arrays_and_maps_keep_their_order_and_default_entries) {
    EXERCISE(Market, build_market, check_market, "jagged[1][0]", "12", "13");
}

Test(containers, a_repeated_key_fails_the_load) {
    Market it = {0};
    Market *loaded = NULL;
    shputs(it.named, ((Named){"rope", 4}));
    shputs(it.named, ((Named){"soap", 5}));
    ASSERT_FAILS(load_edited(CAIRN_IN_PLACE(Market, it), "soap", "rope", CAIRN_ROOT(Market, loaded)),
                 CAIRN_ERROR_RANGE, "named[1]: its key is null or repeats");
    shfree(it.named);
}

/* A ring buffer, whose elements are not in the order of their addresses. */
typedef struct Queue {
    Arrow *ring;
    size_t head;
    size_t length;
} Queue;

static size_t queue_length(void *user, const void *queue) {
    (void)user;
    return ((const Queue *)queue)->length;
}

static void *queue_element(void *user, const void *container, size_t index) {
    (void)user;
    const Queue *queue = container;
    return &queue->ring[(queue->head + index) % 4];
}

static bool queue_resize(void *user, void *queue, size_t length) {
    (void)user;
    if (length <= 4)
        *(Queue *)queue = (Queue){calloc(4, sizeof(Arrow)), 2, length};
    return length <= 4;
}

static void queue_release(void *user, void *queue) {
    (void)user;
    free(((Queue *)queue)->ring);
}

static const cairn_adapter queue_adapter = {queue_length,  queue_element, queue_resize,
                                            queue_release, NULL,          {0}};

typedef struct Volley {
    Queue flying;
    Queue idle;
    Arrow *last;
} Volley;

CAIRN_TYPE(Volley)
    CAIRN_ADAPTER(flying, &queue_adapter, Arrow, CAIRN_OF_STRUCT(Arrow))
    CAIRN_ADAPTER(idle, &queue_adapter, Arrow, CAIRN_OF_STRUCT(Arrow))
    CAIRN_REF(last, Arrow)
CAIRN_END

static void build_volley(void *object) {
    Volley *it = object;
    it->flying = (Queue){NEW(Arrow, {NULL, 2}, {strdup("third"), 3}, [3] = {NULL, 1}), 3, 3};
    it->last = &it->flying.ring[1];
}

static void check_volley(void *object) {
    const Volley *it = object;
    cr_assert(it->flying.length == 3 && it->idle.length == 0 &&
              it->last == queue_element(NULL, &it->flying, 2));
    for (int i = 0; i < 3; i++)
        cr_assert_eq(((Arrow *)queue_element(NULL, &it->flying, (size_t)i))->damage, i + 1);
    cr_assert_str_eq(it->last->fletching, "third");
}

Test(containers, an_adapter_makes_any_container_a_list) {
    EXERCISE(Volley, build_volley, check_volley, "flying[2].damage", "3", "4");
}

typedef struct Bundle {
    short count;
    Arrow arrows[];
} Bundle;

typedef struct Tagged {
    uint8_t extra;
} Tagged;

typedef struct Armoury {
    Bundle *full;
    Bundle *empty;
    Tagged *tagged;
    Arrow *chosen;
} Armoury;

CAIRN_TYPE(Bundle)
    CAIRN_TRAILING(arrows, CAIRN_MEMBER(count), CAIRN_OF_STRUCT(Arrow))
CAIRN_END

CAIRN_TYPE(Tagged)
    CAIRN_PROP(extra)
    CAIRN_TRAILING_BYTES(tag, CAIRN_MEMBER(extra), .chunk = true)
CAIRN_END

CAIRN_TYPE(Armoury)
    CAIRN_REF(full, Bundle)
    CAIRN_REF(empty, Bundle)
    CAIRN_REF(tagged, Tagged)
    CAIRN_REF(chosen, Arrow)
CAIRN_END

static void build_armoury(void *object) {
    Armoury *it = object;
    it->full = calloc(1, sizeof(Bundle) + 2 * sizeof(Arrow));
    it->full->count = 2;
    it->full->arrows[1] = (Arrow){strdup("hawk"), 6};
    it->empty = calloc(1, sizeof(Bundle));
    it->tagged = copy_of("\3a\0c", 4);
    it->chosen = &it->full->arrows[1];
}

static void check_armoury(void *object) {
    const Armoury *it = object;
    cr_assert(it->full->count == 2 && it->full->arrows[0].damage == 0 && it->empty->count == 0);
    cr_assert(it->chosen == &it->full->arrows[1] && strcmp(it->chosen->fletching, "hawk") == 0);
    cr_assert_arr_eq(it->tagged, "\3a\0c", 4);
}

Test(containers, storage_can_trail_a_struct) {
    EXERCISE(Armoury, build_armoury, check_armoury, "full.arrows[1].damage", "6", "7");
}
