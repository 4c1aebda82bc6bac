/* Diffs that pair objects by their places, between states whose serials have nothing in common. */
#include "history/army.h"

static Peer ours, theirs;
static char findings[1 << 16];
static int finding_count;

static void start(void) {
    start_peer(&ours, 30, NULL);
    start_peer(&theirs, 30, NULL);
    char name[CAIRN_NAME_SIZE];
    for (int i = 0; i < 30; i++)
        cairn_get_name(theirs.context, CAIRN_TYPE_OF(Unit), theirs.army.units[i * 7 % 30], name, NULL);
}

static void end(void) {
    end_peer(&ours);
    end_peer(&theirs);
}

TestSuite(by_place, .init = start, .fini = end, .timeout = TEST_TIMEOUT);

static void note_finding(void *user, const cairn_finding *finding) {
    const size_t used = strlen(findings);
    (void)user;
    (void)snprintf(findings + used, sizeof findings - used, "%c %s: %s\n", "~+-"[finding->kind],
                   finding -> path, finding -> message);
    finding_count++;
}

static cairn_image *image_of(cairn_context *context, cairn_root roots) {
    cairn_image *image = cairn_image_create(context, &error);
    ASSERT_OK(image && cairn_capture(context, image, roots, NULL, &error));
    return image;
}

static const char *diff_and_destroy(cairn_image *before, cairn_image *after, bool first_only) {
    const cairn_document_options options = {
        .report = note_finding, .by_place = true, .first_only = first_only};
    findings[0] = '\0';
    finding_count = 0;
    const cairn_comparison result = cairn_image_diff(before, after, &options, &error);
    cr_assert_eq(result, finding_count ? CAIRN_DIFFERENT : CAIRN_EQUAL, "%s", error.message);
    cairn_image_destroy(before);
    cairn_image_destroy(after);
    return findings;
}

static const char *diff_armies(bool first_only) {
    return diff_and_destroy(image_of(ours.context, ARMY(&ours)), image_of(theirs.context, ARMY(&theirs)),
                            first_only);
}

#define ASSERT_HAS(text) cr_assert_not_null(strstr(findings, text), "\"%s\" lacks \"%s\"", findings, text)
#define ASSERT_COUNT(expected) cr_assert_eq(finding_count, expected, "%s", findings)

Test(by_place, equal_states_have_no_difference_whatever_their_serials) {
    for (int follower = 0; follower < 5; follower++)
        for (Peer *peer = &ours; peer; peer = peer == &ours ? &theirs : NULL) {
            Unit **units = peer->army.units;
            units[follower]->target = units[29 - follower];
            ASSERT_OK(cairn_link_to(peer->context, &units[follower]->leader, "main", CAIRN_TYPE_OF(Unit),
                                    units[9], &error));
        }
    cr_assert_str_eq(diff_armies(false), "");
}

Test(by_place, a_difference_is_named_by_its_path_from_the_root) {
    ours.army.units[4]->hp = 3;
    theirs.army.units[4]->hp = 2;
    theirs.army.units[20]->motto = strdup("Onward");
    cr_assert_str_eq(diff_armies(false),
                     "~ army.units[4].hp: 3 -> 2\n~ army.units[20].motto: null -> \"Onward\"\n");
    cr_assert_str_eq(diff_armies(true), "~ army.units[4].hp: 3 -> 2\n");
}

Test(by_place, a_pointer_or_a_link_to_another_object_is_one_difference) {
    ours.army.units[0]->target = ours.army.units[5];
    theirs.army.units[0]->target = theirs.army.units[6];
    cr_assert_str_eq(diff_armies(false), "~ army.units[0].target: army.units[5] -> army.units[6]\n");
    theirs.army.units[0]->target = theirs.army.units[5];
    ours.army.units[1]->leader = theirs.army.units[1]->leader = (cairn_link){"main", "Unit_5"};
    diff_armies(false);
    ASSERT_COUNT(1);
    ASSERT_HAS("army.units[1].leader");
}

Test(by_place, one_removal_from_a_list_is_one_difference_also_where_all_else_has_changed) {
    discharge(&theirs, 11);
    diff_armies(false);
    ASSERT_COUNT(1);
    ASSERT_HAS("- army.units[11]");
    for (int i = 0; i < theirs.army.count; i++)
        theirs.army.units[i]->x++;
    diff_armies(false);
    ASSERT_COUNT(30);
    ASSERT_HAS("- army.units[11]");
    cr_assert_null(strstr(findings, ".hp"));
}

Test(by_place, it_mends_the_diff_of_a_game_that_forgets_its_objects) {
    cairn_image *before = image_of(theirs.context, ARMY(&theirs));
    cairn_forget_all(theirs.context);
    theirs.army.units[17]->hp++;
    diff_and_destroy(before, image_of(theirs.context, ARMY(&theirs)), false);
    ASSERT_COUNT(1);
    ASSERT_HAS("army.units[17].hp");
}

Test(by_place, it_finds_a_difference_just_when_the_digests_differ) {
    uint64_t dice = 5;
    for (int round = 0; round < 60; round++) {
        play_turn(&ours);
        play_turn(&theirs);
        Unit *unit = theirs.army.units[next_random(&dice) % (uint64_t)theirs.army.count];
        const Unit was = *unit;
        if (round % 3 == 1)
            unit->target = theirs.army.units[next_random(&dice) % 3];
        if (round % 3 == 2)
            unit->y++;
        diff_armies(false);
        const bool agree = digest_of(ours.context, ARMY(&ours)) == digest_of(theirs.context, ARMY(&theirs));
        cr_assert_eq(agree, finding_count == 0, "round %d: %s", round, findings);
        *unit = was;
    }
}

/* ---- Linked lists ---- */

typedef struct Bead {
    struct Bead *previous, *next, *friend;
    int32_t colour, size, age;
} Bead;

typedef struct Necklace {
    Bead *favourite, *first, *last;
    Bead clasp;
} Necklace;

CAIRN_TYPE(Bead)
    CAIRN_REF(previous, Bead)
    CAIRN_REF(next, Bead)
    CAIRN_REF(friend, Bead)
    CAIRN_PROP(colour)
    CAIRN_PROP(size)
    CAIRN_PROP(age)
CAIRN_END

CAIRN_TYPE(Necklace)
    CAIRN_WEAK(favourite, Bead)
    CAIRN_REF(first, Bead)
    CAIRN_REF(last, Bead)
    CAIRN_STRUCT(clasp, Bead)
CAIRN_END

typedef enum stringing {
    SINGLY,
    SINGLY_WITH_TAIL,
    DOUBLY,
    RING,
    RING_WITH_CLASP,
    STRINGINGS
} stringing;

enum {
    BEADS = 12,
    NONE_MISSING = -1
};

static Bead beads[2][BEADS];

/* The image is of `beads[side]`, in a context that has numbered them in an order of that side's own. */
static cairn_image *string_beads(int side, stringing how, int missing, int32_t age) {
    static Necklace necklace;
    necklace = (Necklace){0};
    Bead *last = NULL;
    for (int i = 0; i < BEADS; i++) {
        Bead *bead = &beads[side][i];
        *bead = (Bead){.previous = how >= DOUBLY ? last : NULL, .colour = i + 1, .size = 100 + i, .age = age};
        if (i == missing)
            continue;
        *(last ? &last->next : &necklace.first) = bead;
        last = bead;
    }
    necklace.last = how == SINGLY_WITH_TAIL || how == DOUBLY ? last : NULL;
    if (how == RING) {
        last->next = necklace.first;
        necklace.first->previous = last;
    } else if (how == RING_WITH_CLASP) {
        necklace.clasp = (Bead){.previous = last, .next = necklace.first};
        last->next = necklace.first->previous = &necklace.clasp;
        necklace.first = NULL;
    }
    cairn_context *context = side ? theirs.context : ours.context;
    char name[CAIRN_NAME_SIZE];
    for (int i = 0; i < BEADS; i++)
        cairn_get_name(context, CAIRN_TYPE_OF(Bead), &beads[side][side ? BEADS - 1 - i : i], name, NULL);
    return image_of(context, CAIRN_IN_PLACE(Necklace, necklace));
}

Test(by_place, one_removal_from_a_linked_list_or_one_addition_is_one_difference) {
    for (stringing how = 0; how < STRINGINGS; how++) {
        for (int missing = 0; missing < BEADS; missing++) {
            char colour[32];
            (void)snprintf(colour, sizeof colour, "colour=%d,", missing + 1);
            diff_and_destroy(string_beads(0, how, NONE_MISSING, 0), string_beads(1, how, missing, 0), false);
            cr_assert(finding_count == 1 && findings[0] == '-' && strstr(findings, colour), "%d, %d: %s", how,
                      missing, findings);
            diff_and_destroy(string_beads(0, how, missing, 0), string_beads(1, how, NONE_MISSING, 0), false);
            cr_assert(finding_count == 1 && findings[0] == '+' && strstr(findings, colour), "%d, %d: %s", how,
                      missing, findings);
        }
    }
}

Test(by_place, a_linked_list_lines_up_although_every_member_has_aged) {
    for (stringing how = 0; how < STRINGINGS; how++) {
        for (int missing = 0; missing < BEADS; missing++) {
            diff_and_destroy(string_beads(0, how, NONE_MISSING, 1), string_beads(1, how, missing, 2), false);
            cr_assert(finding_count == BEADS && !strstr(findings, ".colour"), "%d, %d: %s", how, missing,
                      findings);
        }
    }
}

Test(by_place, a_member_of_a_linked_list_is_named_by_its_path) {
    diff_and_destroy(string_beads(0, SINGLY, NONE_MISSING, 1), string_beads(1, SINGLY, NONE_MISSING, 2),
                     false);
    ASSERT_HAS("~ necklace.first.next.next.age: 1 -> 2");
}

/* ---- Files ---- */

static cairn_image *image_of_text(const char *objects) {
    char text[1024];
    (void)snprintf(text, sizeof text, "type Rat\n  hp: i32\n  foe: ref Rat\nend\n%s", objects);
    cairn_image *image = cairn_image_read_memory(ours.context, text, strlen(text), NULL, &error);
    ASSERT_OK(image);
    return image;
}

Test(by_place, objects_that_no_root_reaches_go_by_name_and_then_by_order) {
    diff_and_destroy(image_of_text("object King type=Rat\n hp=9\nend\nobject Rat_7 type=Rat\n "
                                   "hp=1\nend\nobject Rat_8 type=Rat\n hp=5\nend\n"),
                     image_of_text("object Rat_3 type=Rat\n hp=5\nend\nobject King type=Rat\n hp=8\nend\n"),
                     false);
    ASSERT_COUNT(2);
    ASSERT_HAS("~ King.hp: 9 -> 8");
    ASSERT_HAS("- Rat_7");
}

Test(by_place, running_out_of_memory_is_an_error) {
    counting_heap heap = {0};
    cairn_context *context =
        cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
    cairn_image *images[2] = {image_of(context, ARMY(&ours)), NULL};
    discharge(&theirs, 3);
    theirs.army.units[3]->hp++;
    images[1] = image_of(context, ARMY(&theirs));
    for (size_t nth = 1; heap.calls >= heap.fail_at; nth++) {
        heap.fail_at = heap.calls + nth;
        finding_count = 0;
        findings[0] = '\0';
        if (cairn_image_diff(images[0], images[1],
                             &(cairn_document_options){.report = note_finding, .by_place = true},
                             &error) == CAIRN_INCOMPARABLE)
            cr_assert_eq(error.code, CAIRN_ERROR_MEMORY);
        else
            ASSERT_COUNT(2);
    }
    cairn_image_destroy(images[0]);
    cairn_image_destroy(images[1]);
    cairn_context_destroy(context);
    cr_assert_eq(heap.live, 0);
}

Test(by_place, the_tool_takes_it_as_an_option) {
#ifndef HAS_TOOL
    cr_skip_test("the tool is not built");
#endif
    const char *output;
    theirs.army.units[2]->hp = ours.army.units[2]->hp + 1;
    theirs.army.units[3]->hp++;
    ASSERT_OK(cairn_save_file(ours.context, temp_path("a.cairn"), ARMY(&ours), NULL, &error));
    ASSERT_OK(cairn_save_file(theirs.context, temp_path("b.cairn"), ARMY(&theirs), NULL, &error));
    cr_assert_eq(run(&output, PROGRAM_DIR "/cairn diff --by-place --first %s %s", temp_path("a.cairn"),
                     temp_path("b.cairn")),
                 1);
    cr_assert(strstr(output, "~ army.units[2].hp: ") == output && !strchr(output, '\n')[1], "%s", output);
}
