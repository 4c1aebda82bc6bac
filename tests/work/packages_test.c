/* A world may have thousands of levels, each a package of one image. */
#include <stdio.h>

#include "support/support.h"
#include "work/work.h"

TestSuite(many_packages, .timeout = TEST_TIMEOUT);

typedef struct Chamber {
    int32_t number;
} Chamber;

CAIRN_TYPE(Chamber)
    CAIRN_PROP(number)
CAIRN_END

static void restore_each(int count, bool free_old) {
    cairn_context *context = cairn_context_create(NULL);
    cairn_image *image = cairn_image_create(context, &error);
    Chamber *chamber = NULL;
    char name[32];
    for (int i = 0; i < count; i++) {
        (void)snprintf(name, sizeof name, "level%06d", i);
        chamber = cairn_new(context, cairn_type_of_Chamber, &error);
        chamber->number = i;
        ASSERT_OK(cairn_capture(context, image, CAIRN_ROOT(Chamber, chamber),
                                &(cairn_save_options){.package = name}, &error));
        ASSERT_OK(cairn_free(context, CAIRN_ROOT(Chamber, chamber), &error));
    }
    for (int i = 0; i < count; i++) {
        (void)snprintf(name, sizeof name, "level%06d", i);
        const cairn_load_options options = {.package = name, .free_old = free_old};
        ASSERT_OK(cairn_restore(context, image, CAIRN_ROOT(Chamber, chamber), &options, &error));
        cr_assert_eq(chamber->number, i);
        if (!free_old)
            ASSERT_OK(cairn_free(context, CAIRN_ROOT(Chamber, chamber), &error));
    }
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Chamber, chamber), &error));
    cairn_image_destroy(image);
    cairn_context_destroy(context);
}

static void restore_and_free_each(int count) {
    restore_each(count, false);
}

static void restore_each_over_the_last(int count) {
    restore_each(count, true);
}

Test(many_packages, restoring_each_takes_linear_work) {
    assert_work_is_linear(restore_and_free_each);
}

Test(many_packages, so_does_restoring_each_over_the_last) {
    assert_work_is_linear(restore_each_over_the_last);
}
