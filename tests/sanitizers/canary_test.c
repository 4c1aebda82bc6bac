/* Commits the fault that CANARY_FAULT names, so that CI can see a sanitizer's finding fail a test run. */
#include <stdlib.h>

#include "support/support.h"

TestSuite(canary, .timeout = TEST_TIMEOUT);

static bool is_asked_for(const char *fault) {
    const char *asked = getenv("CANARY_FAULT");
    return asked && strcmp(asked, fault) == 0;
}

Test(canary, leaks_only_when_asked) {
    /* Several, since a stale pointer on the stack can hide one. */
    for (int i = 0; i < 8; i++) {
        cairn_context *context = cairn_context_create(NULL);
        cr_assert_not_null(context);
        if (!is_asked_for("leak"))
            cairn_context_destroy(context);
    }
}

Test(canary, overflows_only_when_asked) {
    int32_t number = INT32_MAX;
    number += is_asked_for("overflow");
    cr_assert_neq(number, 0);
}
