#include "core/world.h"

#include <stb_ds.h>
#include <stdio.h>
#include <stdlib.h>

const Node default_node = {.name = "goblin", .hp = 10, .speed = 1, .mood = WARY, .at = {1, 2}};
const cairn_format formats[2] = {CAIRN_FORMAT_BINARY, CAIRN_FORMAT_TEXT};

static void count_notification(void *object, void *user) {
    Node *node = object;
    node->notified = user ? ++*(int32_t *)user : 1;
}

CAIRN_ENUM_TYPE(Mood)
    CAIRN_NAME(CALM)
    CAIRN_NAME(WARY)
    CAIRN_NAME(ANGRY)
CAIRN_END

CAIRN_TYPE(Spot)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END

CAIRN_TYPE(Cell)
    CAIRN_PROP(terrain)
    CAIRN_PROP(light)
CAIRN_END

CAIRN_TYPE(Node, .defaults = &default_node, .post_load = count_notification)
    CAIRN_PROP(name)
    CAIRN_PROP(tag)
    CAIRN_PROP(hp)
    CAIRN_PROP(seed)
    CAIRN_PROP(speed)
    CAIRN_PROP(weight)
    CAIRN_PROP(awake)
    CAIRN_ENUM(mood, Mood)
    CAIRN_STRUCT(at, Spot)
    CAIRN_ARRAY(slots, CAIRN_OF_VALUE)
    CAIRN_REF(next, Node)
    CAIRN_WEAK(rival, Node)
    CAIRN_LIST(friends, friend_count, CAIRN_OF_REF(Node))
    CAIRN_REF(world, World)
    CAIRN_STB_ARRAY(scores, CAIRN_OF_VALUE)
    CAIRN_SKIP(notified)
CAIRN_END

CAIRN_TYPE(World)
    CAIRN_GRID(cells, width, height, CAIRN_OF_STRUCT(Cell))
    CAIRN_PROP(width)
    CAIRN_PROP(height)
    CAIRN_STB_ARRAY(nodes, CAIRN_OF_REF(Node))
CAIRN_END

static bool sometimes(uint64_t *state) {
    return next_random(state) % 3 == 0;
}

static void randomize(Node *node, World *world, size_t count, uint64_t *state) {
    static const char *const names[] = {"goblin", "", "orc \"chief\"\n", "\xff\x01", "k\u00f6bold"};
    const uint64_t bits = next_random(state);
    *node = default_node;
    node->name = sometimes(state) ? NULL : strdup(names[bits % 5]);
    if (sometimes(state))
        (void)snprintf(node->tag, sizeof node->tag, "t%u", (unsigned)(bits % 1000000));
    node->hp = sometimes(state) ? (int32_t)bits : node->hp;
    node->seed = sometimes(state) ? bits >> (bits % 64) : 0;
    if (sometimes(state))
        memcpy(&node->speed, &bits, sizeof node->speed);
    if (sometimes(state))
        memcpy(&node->weight, &bits, sizeof node->weight);
    node->awake = sometimes(state);
    node->mood = (Mood)(next_random(state) % 4);
    node->at.y = sometimes(state) ? -(int32_t)(bits % 100) : node->at.y;
    node->slots[bits % 3] = (int16_t)(sometimes(state) ? bits >> 8 : 0);
    node->next = sometimes(state) ? world->nodes[next_random(state) % count] : NULL;
    node->rival = sometimes(state) ? world->nodes[next_random(state) % count] : NULL;
    node->world = sometimes(state) ? world : NULL;
    if (sometimes(state)) {
        node->friend_count = (int32_t)(next_random(state) % 4);
        node->friends = calloc((size_t)node->friend_count + 1, sizeof(Node *));
        for (int32_t i = 0; i < node->friend_count; i++)
            node->friends[i] = sometimes(state) ? NULL : world->nodes[next_random(state) % count];
    }
    while (sometimes(state))
        arrput(node->scores, (int32_t)next_random(state));
}

World *random_world(uint64_t seed, size_t node_count) {
    World *world = calloc(1, sizeof *world);
    world->width = (int32_t)(next_random(&seed) % 9);
    world->height = (int32_t)(next_random(&seed) % 5);
    world->cells = calloc((size_t)(world->width * world->height) + 1, sizeof(Cell));
    for (int32_t i = 0; i < world->width * world->height; i++)
        world->cells[i] = (Cell){(uint8_t)next_random(&seed), (uint8_t)(i % 3)};
    for (size_t i = 0; i < node_count; i++)
        arrput(world->nodes, malloc(sizeof(Node)));
    for (size_t i = 0; i < node_count; i++)
        randomize(world->nodes[i], world, node_count, &seed);
    return world;
}

static ptrdiff_t index_of(const World *world, const Node *node) {
    for (ptrdiff_t i = 0; i < arrlen(world->nodes); i++)
        if (world->nodes[i] == node)
            return i;
    cr_assert_null(node);
    return -1;
}

#define SAME_BYTES(member) (memcmp((const char *)&a->member, (const char *)&b->member, sizeof a->member) == 0)

void assert_same_world(const World *first, const World *second) {
    cr_assert(first->width == second->width && first->height == second->height);
    cr_assert_arr_eq(first->cells, second->cells, (size_t)(first->width * first->height) * sizeof(Cell));
    cr_assert_eq(arrlen(first->nodes), arrlen(second->nodes));
    for (ptrdiff_t i = 0; i < arrlen(first->nodes); i++) {
        const Node *a = first->nodes[i];
        const Node *b = second->nodes[i];
        bool same =
            a->name && b->name ? a->name != b->name && strcmp(a->name, b->name) == 0 : a->name == b->name;
        same = same && SAME_BYTES(tag) && SAME_BYTES(hp) && SAME_BYTES(seed) && SAME_BYTES(speed) &&
               SAME_BYTES(weight) && SAME_BYTES(awake) && SAME_BYTES(mood) && SAME_BYTES(at) &&
               SAME_BYTES(slots) && SAME_BYTES(friend_count);
        same = same && index_of(first, a->next) == index_of(second, b->next) &&
               index_of(first, a->rival) == index_of(second, b->rival) &&
               b->world == (a->world ? second : NULL) && !a->friends == !b->friends &&
               arrlen(a->scores) == arrlen(b->scores);
        for (int32_t f = 0; same && a->friends && b->friends && f < a->friend_count; f++)
            same = index_of(first, a->friends[f]) == index_of(second, b->friends[f]);
        for (ptrdiff_t s = 0; same && s < arrlen(a->scores); s++)
            same = a->scores[s] == b->scores[s];
        cr_assert(same, "node %td differs", i);
    }
}
