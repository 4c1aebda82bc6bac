#include "work/work.h"

#include <inttypes.h>

#include "support/support.h"

enum {
    SMALL_COUNT = 2048
};

/* Four times the input costs 4 times the work if it is linear, 4.7 if n log n and 16 if quadratic. */
static const double MOST_GROWTH = 5.2;

static uint64_t blocks_run;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler calls it by this name. */
void __sanitizer_cov_trace_pc(void) {
    blocks_run++;
}

static uint64_t work_of(void (*scenario)(int count), int count) {
    const uint64_t before = blocks_run;
    scenario(count);
    return blocks_run - before;
}

void assert_work_is_linear(void (*scenario)(int count)) {
    const uint64_t small = work_of(scenario, SMALL_COUNT);
    const uint64_t large = work_of(scenario, 4 * SMALL_COUNT);
    cr_assert_gt(small, SMALL_COUNT, "the library's work is not being counted");
    cr_assert_leq((double)large, MOST_GROWTH * (double)small,
                  "four times the input took %" PRIu64 " steps in place of %" PRIu64, large, small);
}
