/* Allocators, constructors, arenas and limits. */
#include "shapes/harness.h"

SUITE(memory);

/* Its blocks are not malloc's, so giving one to the wrong allocator is caught. */
static void *allocate_in_zone(void *user, size_t size) {
    ++*(int *)user;
    max_align_t *header = malloc(sizeof *header + size);
    return header + 1;
}

static void release_in_zone(void *user, void *block) {
    --*(int *)user;
    free((max_align_t *)block - 1);
}

static int level_blocks;
static int text_blocks;
static int bodies;
static bool out_of_bodies;
static const cairn_allocator level_zone = {allocate_in_zone, release_in_zone, &level_blocks};
static const cairn_allocator text_zone = {allocate_in_zone, release_in_zone, &text_blocks};

typedef struct Pack {
    int *slots;
} Pack;

typedef struct Actor {
    Pack *pack;
    char *name;
    int *body; /* the physics engine's */
    int hp;
} Actor;

static char *zone_text(const char *text) {
    return memcpy(allocate_in_zone(&text_blocks, strlen(text) + 1), text, strlen(text) + 1);
}

static bool construct_actor(void *object) {
    if (out_of_bodies)
        return false;
    *(Actor *)object = (Actor){NEW(Pack, {NEW(int, 0, 0)}), zone_text("newborn"), NEW(int, 77), 10};
    bodies++;
    return true;
}

static void destruct_actor(void *object) {
    Actor *actor = object;
    cr_assert(!actor->pack && !actor->name);
    bodies -= actor->body != NULL;
    free(actor->body);
}

CAIRN_TYPE(Pack)
    CAIRN_FIELD(slots, CAIRN_OF_LIST(CAIRN_CONSTANT(2), CAIRN_OF_VALUE))
CAIRN_END

CAIRN_TYPE(Actor, .allocator = &level_zone, .construct = construct_actor, .destruct = destruct_actor)
    CAIRN_REF(pack, Pack, .owned = true)
    CAIRN_PROP(name, .allocator = &text_zone)
    CAIRN_SKIP(body)
    CAIRN_PROP(hp)
CAIRN_END

typedef struct Cast {
    Actor *actors[2];
} Cast;

CAIRN_TYPE(Cast)
    CAIRN_ARRAY(actors, CAIRN_OF_REF(Actor))
CAIRN_END

static void build_cast(void *object) {
    Cast *it = object;
    for (int i = 0; i < 2; i++) {
        it->actors[i] = allocate_in_zone(&level_blocks, sizeof(Actor));
        cr_assert(construct_actor(it->actors[i]));
        it->actors[i]->hp = it->actors[i]->pack->slots[1] = i;
    }
}

static void check_cast(void *object) {
    const Cast *it = object;
    for (int i = 0; i < 2; i++) {
        cr_assert(it->actors[i]->hp == i && it->actors[i]->pack->slots[1] == i && *it->actors[i]->body == 77);
        cr_assert_str_eq(it->actors[i]->name, "newborn");
    }
}

Test(memory, zones_and_constructors_lose_nothing) {
    EXERCISE(Cast, build_cast, check_cast, "actors[1].name", "\"newborn\"", "\"veteran\"");
    cr_assert(level_blocks == 0 && text_blocks == 0 && bodies == 0);
}

Test(memory, a_constructor_that_fails_undoes_the_load) {
    Cast it;
    build_cast(&it);
    out_of_bodies = true;
    ASSERT_FAILS(transfer(CAIRN_IN_PLACE(Cast, it), NULL, CAIRN_IN_PLACE(Cast, it), NULL),
                 CAIRN_ERROR_REFUSED, "the constructor of Actor failed");
    check_cast(&it);
    ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Cast, it), &error));
    cr_assert(level_blocks == 0 && text_blocks == 0 && bodies == 0);
}

typedef struct Branch {
    struct Branch *next;
    struct Branch *twigs;
    char *leaf;
    int twig_count;
    int rings[500];
} Branch;

CAIRN_TYPE(Branch, .defaults = &(const Branch){.leaf = "green"})
    CAIRN_REF(next, Branch)
    CAIRN_LIST(twigs, twig_count, CAIRN_OF_STRUCT(Branch))
    CAIRN_PROP(leaf)
    CAIRN_ARRAY(rings, CAIRN_OF_VALUE)
CAIRN_END

static Branch branches[40];

static Branch *chain(void) {
    for (size_t i = 0; i < COUNT(branches); i++)
        branches[i] = (Branch){.next = i ? &branches[i - 1] : NULL, .leaf = "brown"};
    return &branches[COUNT(branches) - 1];
}

static bool load_within(cairn_limits limits, cairn_buffer saved) {
    cairn_context *limited = cairn_context_create(&(cairn_context_options){.limits = limits});
    Branch *tree = NULL;
    const bool loaded =
        cairn_load_memory(limited, saved.data, saved.size, CAIRN_ROOT(Branch, tree), NULL, &error);
    cr_assert_eq(tree != NULL, loaded);
    cr_assert(cairn_free(limited, CAIRN_ROOT(Branch, tree), NULL));
    cairn_context_destroy(limited);
    return loaded;
}

Test(memory, an_arena_holds_a_whole_load) {
    Branch *tree = chain();
    Branch *loaded = NULL;
    cairn_arena *arena = cairn_arena_create(context);
    ASSERT_OK(transfer(CAIRN_ROOT(Branch, tree), NULL, CAIRN_ROOT(Branch, loaded),
                       &(cairn_load_options){.allocator = cairn_arena_allocator(arena)}));
    ASSERT_OK(cairn_compare(context, CAIRN_ROOT(Branch, tree), CAIRN_ROOT(Branch, loaded), &error) ==
              CAIRN_EQUAL);
    for (const Branch *branch = loaded; branch; branch = branch->next)
        cr_assert_eq((uintptr_t)branch % _Alignof(max_align_t), 0);
    cairn_arena_destroy(arena);
}

Test(memory, a_small_file_cannot_make_more_memory_than_allowed) {
    Branch *tree = chain();
    cairn_buffer saved = saved_as(CAIRN_ROOT(Branch, tree), CAIRN_FORMAT_BINARY);
    cr_assert_lt(saved.size, sizeof branches / 20);
    ASSERT_OK(load_within((cairn_limits){.memory_bytes = sizeof branches * 2}, saved));
    ASSERT_FAILS(load_within((cairn_limits){.memory_bytes = sizeof branches - 1}, saved), CAIRN_ERROR_LIMIT,
                 "bytes of memory allowed");
    cairn_buffer_free(&saved);
}

Test(memory, input_over_the_limit_is_refused) {
    Branch *tree = chain();
    for (cairn_format format = CAIRN_FORMAT_TEXT; format <= CAIRN_FORMAT_BINARY; format++) {
        cairn_buffer saved = saved_as(CAIRN_ROOT(Branch, tree), format);
        ASSERT_OK(load_within((cairn_limits){.input_bytes = saved.size}, saved));
        ASSERT_FAILS(load_within((cairn_limits){.input_bytes = saved.size - 1}, saved), CAIRN_ERROR_LIMIT,
                     "over the limit");
        cairn_buffer_free(&saved);
    }
}

Test(memory, nesting_has_a_limit_and_chains_do_not) {
    Branch *tree = chain();
    cairn_buffer saved = saved_as(CAIRN_ROOT(Branch, tree), CAIRN_FORMAT_BINARY);
    ASSERT_OK(load_within((cairn_limits){.depth = 10}, saved));
    cairn_buffer_free(&saved);
    for (size_t i = 1; i < COUNT(branches); i++)
        branches[i] = (Branch){.twigs = &branches[i - 1], .twig_count = 1};
    for (cairn_format format = CAIRN_FORMAT_TEXT; format <= CAIRN_FORMAT_BINARY; format++) {
        saved = saved_as(CAIRN_ROOT(Branch, tree), format);
        ASSERT_OK(load_within((cairn_limits){0}, saved));
        ASSERT_FAILS(load_within((cairn_limits){.depth = 10}, saved), CAIRN_ERROR_LIMIT, "10 deep");
        cairn_buffer_free(&saved);
    }
    branches[0] = (Branch){.twigs = tree, .twig_count = 1};
    ASSERT_FAILS(save_over_file(CAIRN_ROOT(Branch, tree), NULL), CAIRN_ERROR_LIMIT, "256 deep");
}

Test(memory, a_new_object_owns_copies_of_its_defaults) {
    Branch *made = cairn_new(context, CAIRN_TYPE_OF(Branch), &error);
    ASSERT_OK(made && cairn_init(context, CAIRN_TYPE_OF(Branch), branches, &error));
    cr_assert(made->leaf != branches->leaf && strcmp(made->leaf, "green") == 0 &&
              strcmp(branches->leaf, "green") == 0);
    free(branches->leaf);
    free(made->leaf);
    free(made);
}
