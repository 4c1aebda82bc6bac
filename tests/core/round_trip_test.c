#include <stb_ds.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/world.h"

TestSuite(round_trip, .timeout = TEST_TIMEOUT);

static cairn_buffer save(cairn_context *context, const World *world, cairn_format format) {
    cairn_buffer saved;
    ASSERT_OK(cairn_save_memory(context, &saved, CAIRN_ROOT(World, world),
                                &(cairn_save_options){.format = format}, &error));
    return saved;
}

Test(round_trip, random_graphs_come_back_identical_and_save_to_the_same_bytes) {
    for (uint64_t seed = 0; seed < 120; seed++) {
        cairn_context *saver = cairn_context_create(NULL);
        cairn_context *loader = cairn_context_create(NULL);
        World *world = random_world(seed, 1 + seed % 40);
        World *loaded = NULL;
        cairn_buffer first = save(saver, world, formats[seed % 2]);
        ASSERT_OK(cairn_load_memory(loader, first.data, first.size, CAIRN_ROOT(World, loaded), NULL, &error));
        assert_same_world(world, loaded);
        cairn_buffer second = save(loader, loaded, formats[seed % 2]);
        cr_assert_eq(first.size, second.size);
        cr_assert_arr_eq(first.data, second.data, first.size);
        cairn_buffer_free(&first);
        cairn_buffer_free(&second);
        ASSERT_OK(cairn_free(saver, CAIRN_ROOT(World, world), &error));
        ASSERT_OK(cairn_free(loader, CAIRN_ROOT(World, loaded), &error));
        cairn_context_destroy(saver);
        cairn_context_destroy(loader);
    }
}

Test(round_trip, self_mutual_diamond_array_and_root_references_keep_their_identity) {
    cairn_context *context = cairn_context_create(NULL);
    Node *made = calloc(4, sizeof *made);
    Node *corners[] = {&made[1], &made[2]};
    made[0] = (Node){.next = &made[0], .friends = corners, .friend_count = 2};
    made[1] = (Node){.next = &made[3], .rival = &made[2]};
    made[2] = (Node){.next = &made[3], .rival = &made[1]};
    made[3] = (Node){.next = &made[0]};
    for (size_t f = 0; f < 2; f++) {
        Node *top = NULL;
        ASSERT_OK(cairn_save_file(context, temp_path("graph"), CAIRN_ROOT(Node, made),
                                  &(cairn_save_options){.format = formats[f]}, &error));
        ASSERT_OK(cairn_load_file(context, temp_path("graph"), CAIRN_ROOT(Node, top), NULL, &error));
        const Node *left = top->friends[0];
        const Node *right = top->friends[1];
        cr_assert(top->next == top && left != right && left->rival == right && right->rival == left);
        cr_assert(left->next == right->next && left->next != top && left->next->next == top);
        ASSERT_OK(cairn_free(context, CAIRN_ROOT(Node, top), &error));
        cr_assert_null(top);
    }
    free(made);
    cairn_context_destroy(context);
}

Test(round_trip, a_replaced_file_keeps_its_permissions) {
    cairn_context *context = cairn_context_create(NULL);
    const Node node = {0};
    struct stat status;
    write_file(temp_path("private"), "old", 3);
    cr_assert_eq(chmod(temp_path("private"), 0600), 0);
    ASSERT_OK(cairn_save_file(context, temp_path("private"), CAIRN_IN_PLACE(Node, node), NULL, &error));
    cr_assert(stat(temp_path("private"), &status) == 0 && status.st_size > 3);
    cr_assert_eq(status.st_mode & 0777, 0600);
    cairn_context_destroy(context);
}

Test(round_trip, a_clone_is_equal_until_one_value_changes) {
    cairn_context *context = cairn_context_create(NULL);
    World *world = random_world(5, 20);
    World *copy = NULL;
    ASSERT_OK(cairn_clone(context, CAIRN_ROOT(World, world), CAIRN_ROOT(World, copy), &error));
    assert_same_world(world, copy);
    cr_assert_eq(cairn_compare(context, CAIRN_ROOT(World, world), CAIRN_ROOT(World, copy), &error),
                 CAIRN_EQUAL);
    copy->nodes[3]->at.x = 99;
    cr_assert_eq(cairn_compare(context, CAIRN_ROOT(World, world), CAIRN_ROOT(World, copy), &error),
                 CAIRN_DIFFERENT);
    cr_assert_not_null(strstr(error.path, ".at.x"), "%s", error.message);
    ASSERT_OK(cairn_free(context, CAIRN_ROOTS(CAIRN_ROOT(World, world), CAIRN_ROOT(World, copy)), &error));
    cairn_context_destroy(context);
}

Test(round_trip, a_new_object_has_its_defaults_and_its_own_strings) {
    cairn_context *context = cairn_context_create(NULL);
    Node node;
    ASSERT_OK(cairn_init(context, CAIRN_TYPE_OF(Node), &node, &error));
    cr_assert(node.hp == 10 && node.at.y == 2 && node.name != default_node.name);
    cr_assert_str_eq(node.name, "goblin");
    ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Node, node), &error));
    cr_assert_null(node.name);
    cairn_context_destroy(context);
}

Test(round_trip, objects_load_under_their_names_and_are_notified_in_order) {
    cairn_context *context = cairn_context_create(NULL);
    World *world = random_world(9, 6);
    ASSERT_OK(cairn_set_name(context, CAIRN_TYPE_OF(Node), world->nodes[4], "boss", &error));
    for (size_t f = 0; f < 2; f++) {
        cairn_context *other = cairn_context_create(NULL);
        cairn_buffer saved = save(context, world, formats[f]);
        World *loaded = NULL;
        int32_t notified = 0;
        char name[CAIRN_NAME_SIZE];
        ASSERT_OK(cairn_load_memory(other, saved.data, saved.size, CAIRN_ROOT(World, loaded),
                                    &(cairn_load_options){.user = &notified}, &error));
        cr_assert_eq(cairn_find(other, CAIRN_ROOT(World, loaded), "boss", CAIRN_TYPE_OF(Node), &error),
                     loaded->nodes[4]);
        ASSERT_OK(cairn_get_name(other, CAIRN_TYPE_OF(Node), loaded->nodes[0], name, &error));
        cr_assert_str_eq(name, "Node_2");
        for (int32_t i = 0; i < 6; i++)
            cr_assert_eq(loaded->nodes[i]->notified, i + 1);
        ASSERT_FAILS(cairn_find(other, CAIRN_ROOT(World, loaded), "bos", NULL, &error), CAIRN_ERROR_NOT_FOUND,
                     "did you mean \"boss\"");
        ASSERT_OK(cairn_free(other, CAIRN_ROOT(World, loaded), &error));
        cairn_buffer_free(&saved);
        cairn_context_destroy(other);
    }
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(World, world), &error));
    cairn_context_destroy(context);
}

Test(round_trip, every_truncation_and_flipped_byte_fails_and_leaves_the_game_alone) {
    counting_heap heap = {0};
    cairn_context *context =
        cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
    cairn_context *plain = cairn_context_create(NULL);
    World *world = random_world(3, 5);
    World *live = world;
    const cairn_load_options strict = {.refuse_edited = true};
    for (size_t f = 0; f < 2; f++) {
        cairn_buffer saved = save(plain, world, formats[f]);
        /* A text file's last newline is optional. */
        for (size_t at = 0; at < saved.size - (formats[f] == CAIRN_FORMAT_TEXT); at++) {
            bool refused =
                !cairn_load_memory(context, saved.data, at, CAIRN_ROOT(World, live), &strict, &error) &&
                error.reason[0];
            saved.data[at] ^= 0x11;
            refused = refused && !cairn_load_memory(context, saved.data, saved.size, CAIRN_ROOT(World, live),
                                                    &strict, &error);
            saved.data[at] ^= 0x11;
            if (!refused || live != world || error.code == CAIRN_ERROR_MEMORY)
                cr_assert_fail("format %zu, byte %zu: %s", f, at, error.message);
        }
        cairn_buffer_free(&saved);
    }
    cairn_context_destroy(context);
    cr_assert_eq(heap.live, 0);
    ASSERT_OK(cairn_free(plain, CAIRN_ROOT(World, world), &error));
    cairn_context_destroy(plain);
}
