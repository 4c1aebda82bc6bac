/* A save under a memory limit, of many objects that own strings and lists. */
#include <string.h>

#include "formats.h"

TestSuite(crowd, .timeout = TEST_TIMEOUT);

enum {
    HEADS = 100
};

typedef struct Head {
    char *name;
    struct Head **known;
    int known_count;
} Head;

static char long_name[1000];

CAIRN_TYPE(Head, .defaults = &(const Head){.name = long_name})
    CAIRN_PROP(name)
    CAIRN_LIST(known, known_count, CAIRN_OF_REF(Head))
CAIRN_END

/* Each save that succeeds must load. Returns the least limit that was enough. */
static uint64_t sweep_limits(char *name, int known_count) {
    static Head heads[HEADS];
    static Head *everyone[HEADS];
    for (size_t i = 0; i < HEADS; i++) {
        heads[i] = (Head){name, everyone, i ? known_count : HEADS};
        everyone[i] = &heads[i];
    }
    uint64_t least = 0;
    for (uint64_t limit = 2000000; limit > 4000; limit -= limit / 32) {
        cairn_context *context = cairn_context_create(&(cairn_context_options){.limits.memory_bytes = limit});
        Head *loaded = NULL;
        if (save_then_load(context, CAIRN_NAMED_ROOT("crowd", Head, everyone[0]),
                           CAIRN_NAMED_ROOT("crowd", Head, loaded),
                           &(cairn_save_options){.format = CAIRN_FORMAT_BINARY}))
            least = limit;
        else
            cr_assert_eq(error.code, CAIRN_ERROR_LIMIT, "%s", error.message);
        ASSERT_OK(cairn_free(context, CAIRN_ROOT(Head, loaded), &error));
        cairn_context_destroy(context);
    }
    return least;
}

Test(crowd, strings_that_the_file_omits_are_counted) {
    memset(long_name, 'n', sizeof long_name - 1);
    const uint64_t least = sweep_limits(long_name, 0);
    cr_assert(least > HEADS * sizeof long_name && least < HEADS * (sizeof long_name + 200));
}

Test(crowd, a_long_default_is_not_counted_for_objects_that_do_not_have_it) {
    memset(long_name, 'n', sizeof long_name - 1);
    const uint64_t least = sweep_limits((char[]){"x"}, 0);
    cr_assert(least && least < (uint64_t)HEADS * 200);
}

Test(crowd, pointers_of_one_byte_in_the_file_are_counted_in_full) {
    cr_assert_gt(sweep_limits(NULL, HEADS / 2), sizeof(void *) * HEADS * HEADS / 2);
}
