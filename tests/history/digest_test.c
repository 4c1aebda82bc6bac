#include "fuzz/subject.h"
#include "history/army.h"

static Peer peer, other;

static void start(void) {
    start_peer(&peer, 20, NULL);
    start_peer(&other, 0, NULL);
}

static void end(void) {
    end_peer(&peer);
    end_peer(&other);
}

TestSuite(digest, .init = start, .fini = end, .timeout = TEST_TIMEOUT);

static const cairn_format formats[] = {CAIRN_FORMAT_BINARY, CAIRN_FORMAT_TEXT,
#ifdef CAIRN_WITH_JANSSON
                                       CAIRN_FORMAT_JSON
#endif
};

static uint64_t digest_of_army(Peer *who) {
    return digest_of(who->context, ARMY(who));
}

static void join(cairn_format format) {
    cairn_buffer saved;
    ASSERT_OK(cairn_save_memory(peer.context, &saved, ARMY(&peer), &(cairn_save_options){.format = format},
                                &error));
    ASSERT_OK(cairn_load_memory(other.context, saved.data, saved.size, ARMY(&other), FREE_OLD, &error));
    cairn_buffer_free(&saved);
}

Test(digest, a_peer_that_joined_from_a_save_agrees_on_every_frame) {
    for (size_t i = 0; i < COUNT(formats); i++) {
        for (int turn = 0; turn < 50; turn++)
            play_turn(&peer);
        end_peer(&other);
        start_peer(&other, 0, NULL);
        join(formats[i]);
        for (int turn = 0; turn < 200; turn++) {
            cr_assert_eq(digest_of_army(&peer), digest_of_army(&other));
            play_turn(&peer);
            play_turn(&other);
        }
    }
}

static void follow(Peer *who, int follower, int leader) {
    ASSERT_OK(cairn_link_to(who->context, &who->army.units[follower]->leader, "main", CAIRN_TYPE_OF(Unit),
                            who->army.units[leader], &error));
}

Test(digest, a_link_into_the_graph_counts_by_its_targets_place) {
    while (other.army.count < peer.army.count)
        enlist(&other);
    follow(&other, 0, 9); /* which uses up a serial */
    follow(&peer, 0, 5);
    cr_assert_neq(digest_of_army(&peer), digest_of_army(&other));
    follow(&other, 0, 5);
    cr_assert_str_neq(peer.army.units[0]->leader.object, other.army.units[0]->leader.object);
    cr_assert_eq(digest_of_army(&peer), digest_of_army(&other));
    ASSERT_OK(cairn_set_name(other.context, CAIRN_TYPE_OF(Unit), other.army.units[5], "Captain", &error));
    follow(&other, 0, 5);
    cr_assert_eq(digest_of_army(&peer), digest_of_army(&other));
}

Test(digest, any_other_link_counts_by_its_text) {
    const cairn_link links[] = {
        {"", ""}, {"cellar", "Door"}, {"cellar", "Gate"}, {"attic", "Door"}, {"main", "Unit_900"}};
    uint64_t seen[COUNT(links)];
    for (size_t i = 0; i < COUNT(links); i++) {
        peer.army.units[0]->leader = links[i];
        seen[i] = digest_of_army(&peer);
        for (size_t j = 0; j < i; j++)
            cr_assert_neq(seen[i], seen[j]);
    }
}

Test(digest, taking_one_gives_no_object_a_serial) {
    while (other.army.count < peer.army.count)
        enlist(&other);
    digest_of_army(&peer);
    follow(&peer, 0, 17);
    follow(&other, 0, 17);
    digest_of_army(&peer);
    cairn_buffer ours = whole_state(&peer), theirs = whole_state(&other);
    cr_assert(same_bytes(ours, theirs));
    cairn_buffer_free(&ours);
    cairn_buffer_free(&theirs);
}

Test(digest, the_shape_of_the_references_counts) {
    Unit **units = peer.army.units;
    *units[2] = *units[1];
    units[0]->target = units[1];
    const uint64_t first = digest_of_army(&peer);
    units[0]->target = units[2];
    cr_assert_neq(digest_of_army(&peer), first);
    Unit *moved = units[1];
    units[1] = units[2];
    units[2] = moved;
    cr_assert_eq(digest_of_army(&peer), first);
}

Test(digest, a_weak_pointer_out_of_the_graph_counts_as_null) {
    Unit stranger = {0};
    const uint64_t first = digest_of_army(&peer);
    peer.army.units[0]->target = &stranger;
    cr_assert_eq(digest_of_army(&peer), first);
}

Test(digest, it_fails_where_a_save_would_and_says_where) {
    uint64_t digest = 1;
    peer.army.units[3]->leader = (cairn_link){"no good", "Door"};
    cr_assert_not(cairn_digest(peer.context, ARMY(&peer), &digest, &error));
    cr_assert_str_eq(error.path, "army.units[3].leader");
    cr_assert_eq(digest, 0);
}

Test(digest, every_shape_gives_one_digest_from_every_encoding_and_in_any_context) {
    subject game;
    start_subject(&game, NULL);
    fill_subject(&game);
    const uint64_t played = digest_of(game.cairn, game.roots);
    for (size_t i = 0; i < COUNT(formats); i++) {
        subject joined;
        cairn_buffer saved;
        start_subject(&joined, NULL);
        ASSERT_OK(cairn_register(joined.cairn, CAIRN_TYPE_OF(Army), &error));
        ASSERT_OK(cairn_save_memory(game.cairn, &saved, game.roots,
                                    &(cairn_save_options){.format = formats[i]}, &error));
        ASSERT_OK(cairn_load_memory(joined.cairn, saved.data, saved.size, joined.roots, NULL, &error));
        cr_assert_eq(digest_of(joined.cairn, joined.roots), played);
        cairn_buffer_free(&saved);
        cairn_free(joined.cairn, cairn_roots(joined.each_root, 2), NULL);
        cairn_context_destroy(joined.cairn);
    }
    end_subject(&game);
}

/* Tries values of several kinds at a path. Returns whether one of them changed what a save holds. */
static bool change_and_check(subject *game, const char *path, const char *value) {
    static const char *const others[] = {"1", "2", "true", "false", "\"x\"", "null"};
    const cairn_save_options binary = {.format = CAIRN_FORMAT_BINARY};
    const uint64_t digest = digest_of(game->cairn, game->roots);
    cairn_buffer before, after = {0};
    bool changed = false;
    ASSERT_OK(cairn_save_memory(game->cairn, &before, game->roots, &binary, &error));
    if (!cairn_set(game->cairn, game->roots, path, value, NULL))
        value = NULL;
    for (size_t i = 0; value && !changed && i < COUNT(others); i++) {
        if (!cairn_set(game->cairn, game->roots, path, others[i], NULL))
            continue;
        changed =
            cairn_save_memory(game->cairn, &after, game->roots, &binary, NULL) && !same_bytes(before, after);
        if (changed)
            cr_assert_neq(digest_of(game->cairn, game->roots), digest, "%s = %s", path, others[i]);
        cairn_buffer_free(&after);
        ASSERT_OK(cairn_set(game->cairn, game->roots, path, value, &error));
    }
    cairn_buffer_free(&before);
    return changed;
}

Test(digest, each_value_of_every_shape_counts) {
    subject game;
    cairn_buffer dump;
    start_subject(&game, NULL);
    fill_subject(&game);
    ASSERT_OK(cairn_command(game.cairn, game.roots, "dump", &dump, &error));
    int changes = 0;
    for (char *line = strtok((char *)dump.data, "\n"); line; line = strtok(NULL, "\n")) {
        char *value = strchr(line, '=');
        *value++ = '\0';
        const bool may_name_an_object = *value >= 'A' && *value <= 'Z' && strchr(value, '_');
        const bool may_vacate_a_slot = strstr(line, ".used") != NULL;
        if (!may_name_an_object && !may_vacate_a_slot)
            changes += change_and_check(&game, line, value);
    }
    cr_assert_gt(changes, 80);
    cairn_buffer_free(&dump);
    end_subject(&game);
}

Test(digest, running_out_of_memory_is_an_error_and_never_another_digest) {
    counting_heap heap = {0};
    subject game;
    start_subject(&game, &(cairn_context_options){.allocator = counting_allocator(&heap)});
    fill_subject(&game);
    const uint64_t expected = digest_of(game.cairn, game.roots);
    for (size_t nth = 1; heap.calls >= heap.fail_at; nth++) {
        uint64_t digest;
        heap.fail_at = heap.calls + nth;
        if (cairn_digest(game.cairn, game.roots, &digest, &error))
            cr_assert_eq(digest, expected);
        else
            cr_assert_eq(error.code, CAIRN_ERROR_MEMORY, "%s", error.message);
    }
    heap.fail_at = 0;
    end_subject(&game);
}

typedef struct Slot {
    bool used;
    int32_t value;
    char text[8];
} Slot;

static bool is_unused(const void *slot) {
    return !((const Slot *)slot)->used;
}

CAIRN_TYPE(Slot, .vacant = is_unused)
    CAIRN_PROP(used)
    CAIRN_PROP(value)
    CAIRN_PROP(text)
CAIRN_END

Test(digest, leftovers_in_vacant_slots_after_a_text_and_in_padding_do_not_count) {
    Slot clean = {0}, dirty;
    memset(&dirty, 'x', sizeof dirty);
    dirty.used = false;
    cr_assert_eq(digest_of(peer.context, CAIRN_IN_PLACE(Slot, clean)),
                 digest_of(peer.context, CAIRN_IN_PLACE(Slot, dirty)));
    clean.used = dirty.used = true;
    clean.value = dirty.value;
    dirty.text[0] = '\0';
    cr_assert_eq(digest_of(peer.context, CAIRN_IN_PLACE(Slot, clean)),
                 digest_of(peer.context, CAIRN_IN_PLACE(Slot, dirty)));
}

Test(digest, an_object_made_from_an_archetype_counts_by_its_values) {
    static const char data[] = "object Grunt type=Unit\n  hp=12\nend\n";
    ASSERT_OK(cairn_register(peer.context, CAIRN_TYPE_OF(Unit), &error));
    ASSERT_OK(cairn_mount_memory(peer.context, "units", data, sizeof data - 1, NULL, &error));
    Unit *spawned = cairn_spawn(
        peer.context, cairn_data_find(peer.context, "units:Grunt", CAIRN_TYPE_OF(Unit), &error), &error);
    Unit plain = {.hp = 12};
    cr_assert_eq(digest_of(peer.context, CAIRN_ROOT(Unit, spawned)),
                 digest_of(other.context, CAIRN_IN_PLACE(Unit, plain)));
    free(spawned);
}
