/* One build's enum has the name of the other's struct, and the reverse. */
#include "evolve/builds.h"

EVOLVE_SUITE(name_clash);

enum {
    CALM,
    FURIOUS
};

typedef struct Halo {
    int32_t radius;
} Halo;

typedef struct Saint {
    int32_t age, temper;
    Halo *halo;
} Saint;

typedef struct LaterSaint {
    int32_t age, shine;
    Halo humours;
} LaterSaint;

CAIRN_ENUM_TYPE(Temper)
    CAIRN_NAME(CALM)
    CAIRN_NAME(FURIOUS)
CAIRN_END

CAIRN_TYPE(Halo)
    CAIRN_PROP(radius)
CAIRN_END

CAIRN_TYPE(Saint)
    CAIRN_PROP(age)
    CAIRN_ENUM(temper, Temper)
    CAIRN_REF(halo, Halo)
CAIRN_END

typedef Halo Humours;

CAIRN_ENUM_TYPE(Shine, .name = "Halo")
    CAIRN_NAME(CALM, .name = "Dim")
CAIRN_END

CAIRN_TYPE(Humours, .name = "Temper")
    CAIRN_PROP(radius)
CAIRN_END

CAIRN_TYPE(LaterSaint, .name = "Saint")
    CAIRN_PROP(age)
    CAIRN_ENUM(shine, Shine)
    CAIRN_STRUCT(humours, Humours)
CAIRN_END

Test(name_clash, unknown_data_survives_when_a_type_and_an_enum_trade_names) {
    Saint *saint = &(Saint){70, FURIOUS, &(Halo){3}};
    cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, new_build(NULL), CAIRN_ROOT(Saint, saint));
    for (int32_t round = 1; round <= 2; round++) {
        for (int i = 0; i < 2; i++) {
            cairn_context *later_build = new_build(NULL);
            LaterSaint *later = NULL;
            const cairn_root root = CAIRN_NAMED_ROOT("saint", LaterSaint, later);
            ASSERT_OK(load_saved(later_build, saved, root, NULL));
            later->age++;
            saved = save_as(CAIRN_FORMAT_TEXT, later_build, root);
        }
        cairn_context *build = new_build(NULL);
        ASSERT_OK(load_saved(build, saved, CAIRN_ROOT(Saint, saint), NULL));
        cr_assert(saint->age == 70 + 2 * round && saint->temper == FURIOUS);
        cr_assert(saint->halo && saint->halo->radius == 3);
        saved = save_as(CAIRN_FORMAT_TEXT, build, CAIRN_ROOT(Saint, saint));
    }
}
