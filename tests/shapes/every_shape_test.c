#include "shapes/every_shape.h"
#include "shapes/harness.h"

SUITE(every_shape);

typedef struct Holder {
    EveryShape *all;
} Holder;

CAIRN_TYPE(Holder)
    CAIRN_REF(all, EveryShape)
CAIRN_END

static void build_holder(void *holder) {
    ((Holder *)holder)->all = every_shape_build();
}

static void check_holder(void *holder) {
    EveryShape *sample = every_shape_build();
    ASSERT_OK(cairn_compare(context, CAIRN_ROOT(EveryShape, sample),
                            CAIRN_ROOT(EveryShape, ((Holder *)holder)->all), &error) == CAIRN_EQUAL);
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(EveryShape, sample), &error));
}

Test(every_shape, the_shapes_compose) {
    EXERCISE(Holder, build_holder, check_holder, "all.trinkets.next.charge", "15", "-3");
}

Test(every_shape, the_sample_forgets_no_member) {
    ASSERT_OK(cairn_audit(context, CAIRN_TYPE_OF(EveryShape), NULL, NULL, &error));
}

Test(every_shape, the_globals_load_in_place) {
    cairn_buffer saved = saved_as(every_shape_globals(), CAIRN_FORMAT_TEXT);
    const cairn_root globals = every_shape_globals();
    ASSERT_OK(cairn_free(context, globals, &error) && load_buffer(saved, globals, NULL));
    cairn_buffer again = saved_as(globals, CAIRN_FORMAT_TEXT);
    cr_assert_str_eq((char *)again.data, (char *)saved.data);
    cr_assert_not_null(strstr((char *)again.data, "seen=true"));
    cairn_buffer_free(&saved);
    cairn_buffer_free(&again);
}
