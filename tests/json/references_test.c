/* "$id" and "$ref" as .NET serializers write them. */
#include "game.h"

#include <stdio.h>
#include <stdlib.h>

TestSuite(references, .init = start_game, .fini = end_game, .timeout = TEST_TIMEOUT);

#define PLAYER CAIRN_ROOT(Player, player)

Test(references, an_object_is_shared_whichever_mention_comes_first) {
    ASSERT_OK(load_json(
        "{'$id': '1', 'wielded': {'$id': '2', 'name': 'axe', 'inside': {'$ref': '4'}},"
        " 'bag': {'$id': '3', '$values': [{'$ref': '2'}, {'name': 'gem', '$id': '4'}, {'$ref': '2'}]},"
        " 'level': {'$id': '5', 'visitor': {'$ref': '1'}}}",
        PLAYER));
    cr_assert(player->bag_count == 3 && player->bag[0] == player->wielded &&
              player->bag[2] == player->wielded);
    cr_assert(player->wielded->inside == player->bag[1] && player->level->visitor == player);
    cr_assert_str_eq(player->bag[1]->name, "gem");
    cr_assert_null(strstr(saved_json(PLAYER), "_id"));
    cr_assert_eq(warning.code, CAIRN_OK, "%s", warning.message);
}

Test(references, in_a_dynamic_value_they_stay_keys_and_can_still_be_referred_to) {
    ASSERT_OK(load_json(
        "{'notes': {'$id': '1', 'weight': 9, 'inside': {'$ref': '1'}}, 'bag': [{'$ref': '1'}]}", PLAYER));
    cr_assert(player->bag[0]->weight == 9 && player->bag[0]->inside == player->bag[0]);
    cr_assert_not_null(strstr(saved_json(PLAYER), "'notes':{'$$id':'1','weight':9,'inside':{'$$ref':'1'}}"));
}

Test(references, modules_may_share_ids_or_each_have_their_own) {
    ASSERT_OK(
        load_json("{'version': 1, 'modules': {"
                  "'level': {'$id': 'L', 'visitor': {'bag': [{'$id': '1', 'weight': 3}, {'$ref': '1'}]}},"
                  "'player': {'bag': [{'$id': '1', 'weight': 4}, {'$ref': '1'}], 'level': {'$ref': 'L'}}}}",
                  GAME));
    cr_assert(player->level == level && level->visitor->bag[1]->weight == 3 && player->bag[1]->weight == 4);
}

Test(references, one_that_cannot_be_followed_is_an_error) {
    ASSERT_FAILS(load_json("{'bag': [{'$ref': '7'}]}", PLAYER), CAIRN_ERROR_POINTER,
                 "data.bag[0]: no single object has the \"$id\" \"7\"");
    ASSERT_FAILS(load_json("{'bag': [{'$id': '7'}, {'$id': '7'}, {'$ref': '7'}]}", PLAYER),
                 CAIRN_ERROR_POINTER, "bag[2]: no single object");
    ASSERT_FAILS(load_json("{'$id': '1', 'bag': [{'$ref': '1'}]}", PLAYER), CAIRN_ERROR_TYPE,
                 "it points at a Player, not a Item");
    ASSERT_FAILS(load_json("{'bag': [{'$id': '1'}, {'$ref': '1', 'weight': 2}]}", PLAYER), CAIRN_ERROR_TYPE,
                 "cannot have properties beside it");
}

Test(references, an_object_that_only_a_weak_pointer_holds_gets_a_warning) {
    ASSERT_OK(load_json("{'notes': {'$id': '1'}, 'wielded': {'$ref': '1'}}", PLAYER));
    cr_assert(!player->wielded && strstr(warning.message, "only weak pointers"), "%s", warning.message);
}

typedef struct Thing {
    int kind;
} Thing;

typedef struct Beast {
    Thing thing;
    int teeth;
} Beast;

typedef struct Camp {
    Item *favourite;
    Item stores[2];
    Item spare;
    int width, height;
    Item *floor;
    Item *dropped;
    Thing *seen;
    Beast *pet;
    struct Camp *outposts;
    size_t outpost_count;
} Camp;

CAIRN_DECLARE(Beast);
CAIRN_DECLARE(Thing);

static cairn_type type_of_thing(const void *object) {
    return ((const Thing *)object)->kind ? CAIRN_TYPE_OF(Beast) : CAIRN_TYPE_OF(Thing);
}

CAIRN_TYPE(Thing, .real_type = type_of_thing)
    CAIRN_PROP(kind)
    CAIRN_SUBTYPE(Beast)
CAIRN_END

CAIRN_TYPE(Beast)
    CAIRN_BASE(thing, Thing)
    CAIRN_PROP(teeth)
CAIRN_END

CAIRN_TYPE(Camp)
    CAIRN_REF(favourite, Item)
    CAIRN_ARRAY(stores, CAIRN_OF_STRUCT(Item))
    CAIRN_STRUCT(spare, Item)
    CAIRN_GRID(floor, width, height, CAIRN_OF_STRUCT(Item))
    CAIRN_WEAK(dropped, Item)
    CAIRN_REF(seen, Thing)
    CAIRN_REF(pet, Beast)
    CAIRN_LIST(outposts, outpost_count, CAIRN_OF_STRUCT(Camp))
CAIRN_END

static Camp *camp;
#define CAMP CAIRN_ROOT(Camp, camp)

static const char shared_camp[] =
    "{'favourite': {'$id': '1', 'weight': 7}, 'stores': [{}, {'$ref': '1'}], 'spare': {'$ref': '1'},"
    " 'dropped': {'$ref': '3'}, 'floor': [{'$id': '2', '$values': [{'$ref': '1'}, {'$id': '3', 'weight': "
    "2}]}]}";

Test(references, a_pointer_leads_to_where_the_game_embeds_its_target) {
    ASSERT_OK(load_json(shared_camp, CAMP));
    cr_assert(camp->favourite == &camp->stores[1] && camp->stores[1].weight == 7 && camp->spare.weight == 7);
    cr_assert(camp->dropped == &camp->floor[1] && camp->floor[0].weight == 7 && camp->floor[1].weight == 2);
    ASSERT_OK(cairn_free(context, CAMP, &error));
}

Test(references, an_object_has_the_most_derived_type_that_points_at_it) {
    ASSERT_OK(
        load_json("{'seen': {'$id': '1', 'thing': {'kind': 1}, 'teeth': 30}, 'pet': {'$ref': '1'}}", CAMP));
    cr_assert(camp->seen == &camp->pet->thing && camp->pet->teeth == 30);
    ASSERT_OK(cairn_free(context, CAMP, &error));
}

Test(references, a_struct_cannot_embed_itself) {
    ASSERT_FAILS(load_json("{'$id': '1', 'outposts': [{'$ref': '1'}]}", CAMP), CAIRN_ERROR_LIMIT, "nested");
}

Test(references, a_long_chain_does_not_use_the_stack) {
    const int count = 20000;
    char *text = malloc((size_t)count * 64);
    int size = sprintf(text, "{'bag': [{'$ref': '0'}], 'all': [{'$id': '%d'}", count);
    for (int i = 0; i < count; i++)
        size += sprintf(text + size, ",{'$id': '%d', 'inside': {'$ref': '%d'}}", i, i + 1);
    (void)sprintf(text + size, "]}");
    ASSERT_OK(load_json(text, PLAYER));
    int length = 0;
    for (const Item *item = player->bag[0]; item; item = item->inside)
        length++;
    cr_assert_eq(length, count + 1);
    free(text);
}

Test(references, each_failed_allocation_is_reported_and_leaks_nothing) {
    const char *path = temp_path("save.json");
    write_json(path, shared_camp);
    for (size_t step = 1, done = 0; !done; step++) {
        counting_heap heap = {0};
        cairn_context *failing =
            cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
        heap.fail_at = heap.calls + step;
        done = cairn_load_file(failing, path, CAMP, NULL, &error);
        heap.fail_at = 0;
        cr_assert(done ? camp->favourite == &camp->stores[1] : error.code == CAIRN_ERROR_MEMORY, "%s",
                  error.message);
        ASSERT_OK(!done || cairn_free(failing, CAMP, &error));
        cairn_context_destroy(failing);
        cr_assert_eq(heap.live, 0);
    }
}
