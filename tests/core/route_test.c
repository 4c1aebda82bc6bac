/* How an error says where it is, far from the roots. */
#include "support/support.h"

#include <stdlib.h>

TestSuite(route, .timeout = TEST_TIMEOUT);

typedef struct Bead {
    struct Bead *next, *branch;
    struct Bead *needed;
} Bead;

CAIRN_TYPE(Bead)
    CAIRN_REF(next, Bead)
    CAIRN_REF(branch, Bead)
    CAIRN_WEAK(needed, Bead, .required = true)
CAIRN_END

/* Strings beads together, by `branch` where the pattern has a 'b', and makes the last one unsavable. */
static void fail_along(const char *pattern, size_t steps) {
    cairn_context *cairn = cairn_context_create(NULL);
    Bead *first = calloc(steps + 2, sizeof *first);
    for (size_t i = 0; i < steps; i++)
        *(pattern[i % strlen(pattern)] == 'b' ? &first[i].branch : &first[i].next) = &first[i + 1];
    first[steps].needed = &first[steps + 1];
    cr_assert_not(cairn_save_file(cairn, temp_path("save"), CAIRN_ROOT(Bead, first), NULL, &error));
    free(first);
    cairn_context_destroy(cairn);
}

Test(route, a_short_way_is_spelled_out) {
    fail_along("nb", 3);
    cr_assert_str_eq(error.path, "first.next.branch.next.needed");
}

Test(route, deep_in_a_list_the_object_is_named_with_its_place) {
    fail_along("n", 4999);
    cr_assert_str_eq(error.message,
                     "Bead_5000.needed: its target is not among the saved objects; this Bead is at "
                     "first(.next x 4999)");
    fail_along("nb", 41);
    cr_assert_not_null(strstr(error.reason, "at first(.next.branch x 20).next"), "%s", error.message);
}

Test(route, a_way_with_no_pattern_is_cut_short) {
    fail_along("nbnnbbn", 700);
    cr_assert_str_eq(error.path, "Bead_701.needed");
    cr_assert_not_null(strstr(error.reason, "references further"), "%s", error.message);
    cr_assert_lt(strlen(error.message), 200);
}
