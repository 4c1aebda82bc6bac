/* Values at the edges of the short paths of a save and a load. */
#include <string.h>

#include "harness.h"

SUITE(edges);

typedef struct Label {
    char *text;
    double weight; /* so that its record is long enough for the short path */
} Label;

static char usual_text[16];

CAIRN_TYPE(Label, .defaults = &(const Label){usual_text, 0})
    CAIRN_PROP(text)
    CAIRN_PROP(weight)
CAIRN_END

static void assert_label_survives(const char *text) {
    Label label = {(char *)text, 0.1};
    Label *loaded = NULL;
    ASSERT_OK(transfer(CAIRN_NAMED_IN_PLACE("label", Label, label), NULL,
                       CAIRN_NAMED_ROOT("label", Label, loaded), NULL));
    cr_assert_str_eq(loaded->text, text);
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Label, loaded), &error));
}

Test(edges, a_string_that_starts_like_its_default_is_kept) {
    static const char letters[] = "abcdefghijkl";
    for (size_t usual_size = 0; usual_size < sizeof letters; usual_size++) {
        cairn_forget_types(context);
        memcpy(memset(usual_text, 0, sizeof usual_text), letters, usual_size);
        for (size_t size = 0; size < sizeof letters; size++) {
            char text[sizeof letters] = {0};
            assert_label_survives(memcpy(text, letters, size));
            if (size)
                text[size - 1] = '!';
            assert_label_survives(text);
        }
    }
}

Test(edges, a_default_string_that_the_game_lengthens_is_not_cut) {
    memcpy(usual_text, "orc", sizeof "orc");
    assert_label_survives("orc");
    memcpy(usual_text, "orc chief", sizeof "orc chief");
    assert_label_survives("orc chief");
}

typedef struct Few {
    int8_t small;
    int64_t large;
    double real;
} Few;

typedef struct Last {
    Few few;
    struct Last *self;
    int64_t large;
    float single;
    uint16_t small;
} Last;

CAIRN_TYPE(Few)
    CAIRN_PROP(small)
    CAIRN_PROP(large)
    CAIRN_PROP(real)
CAIRN_END

CAIRN_TYPE(Last)
    CAIRN_STRUCT(few, Few)
    CAIRN_WEAK(self, Last)
    CAIRN_PROP(large)
    CAIRN_PROP(single)
    CAIRN_PROP(small)
CAIRN_END

static Last last_with(unsigned present, int64_t large) {
    return (Last){.few = {present & 1 ? -3 : 0, present & 2 ? large : 0, present & 4 ? -0.1 : 0},
                  .large = present & 8 ? large : 0,
                  .single = present & 16 ? 1e-9F : 0,
                  .small = present & 32 ? UINT16_MAX : 0};
}

Test(edges, any_of_its_members_may_be_the_last_bytes_of_a_file) {
    const cairn_save_options binary = {.format = CAIRN_FORMAT_BINARY};
    for (unsigned present = 0; present < 128; present++) {
        for (unsigned bits = 0; bits < 63; bits += 3) {
            Last last = last_with(present, -1 - ((int64_t)1 << bits));
            Last *loaded = NULL;
            last.self = present & 64 ? &last : NULL;
            ASSERT_OK(transfer(CAIRN_NAMED_IN_PLACE("last", Last, last), &binary,
                               CAIRN_NAMED_ROOT("last", Last, loaded), NULL));
            cr_assert(loaded->few.small == last.few.small && loaded->few.large == last.few.large &&
                      loaded->few.real == last.few.real);
            cr_assert(loaded->large == last.large && loaded->single == last.single &&
                      loaded->small == last.small);
            cr_assert_eq(loaded->self, last.self ? loaded : NULL);
            ASSERT_OK(cairn_free(context, CAIRN_ROOT(Last, loaded), &error));
        }
    }
}

typedef struct Ledger {
    int32_t numbers[2000];
} Ledger;

CAIRN_TYPE(Ledger)
    CAIRN_ARRAY(numbers, CAIRN_OF_VALUE)
CAIRN_END

/* The root's name makes what comes before the records longer and shorter. */
Test(edges, a_save_is_the_same_whatever_the_context_saved_before) {
    static Ledger ledger;
    static const char *const names[] = {"a", "a", "a_name_that_is_long_enough_to_outgrow_the_room_for_it",
                                        "a"};
    static const size_t counts[] = {2000, 1900, 2000, 3, 0, 2000, 1200};
    for (size_t turn = 0; turn < COUNT(names) * COUNT(counts); turn++) {
        for (size_t i = 0; i < COUNT(ledger.numbers); i++)
            ledger.numbers[i] = i < counts[turn % COUNT(counts)] ? (int32_t)(i * 7919 + 1) : 0;
        const cairn_root root = CAIRN_NAMED_IN_PLACE(names[turn % COUNT(names)], Ledger, ledger);
        cairn_context *fresh = cairn_context_create(NULL);
        cairn_buffer expected;
        ASSERT_OK(cairn_save_memory(fresh, &expected, root,
                                    &(cairn_save_options){.format = CAIRN_FORMAT_BINARY}, &error));
        cairn_buffer saved = saved_as(root, CAIRN_FORMAT_BINARY);
        cr_assert(saved.size == expected.size && memcmp(saved.data, expected.data, saved.size) == 0,
                  "turn %zu", turn);
        cairn_buffer_free(&saved);
        cairn_buffer_free(&expected);
        cairn_context_destroy(fresh);
    }
}
