/* Values that the game's callbacks read to tell what the rest of a struct is. */
#include <cairn/inspect.h>

#include "support/support.h"

TestSuite(writable, .timeout = TEST_TIMEOUT);

typedef struct Engine {
    int32_t model;
} Engine;

typedef struct Turbine {
    Engine engine;
    int32_t blades;
} Turbine;

typedef struct Cargo {
    int32_t weight;
    int32_t pairs;
} Cargo;

typedef struct Ship {
    Cargo cargo;
    int32_t *oars;
    int32_t rank;
    char *title; /* from rank 10 on */
    Engine *engine;
} Ship;

CAIRN_DECLARE(Engine);
CAIRN_DECLARE(Turbine);

static cairn_type type_of_engine(const void *engine) {
    return ((const Engine *)engine)->model >= 100 ? CAIRN_TYPE_OF(Turbine) : CAIRN_TYPE_OF(Engine);
}

static size_t oar_count(const cairn_scope *scope) {
    return 2 * (size_t)((const Ship *)scope->owner)->cargo.pairs;
}

static bool has_title(const cairn_scope *scope) {
    return ((const Ship *)scope->owner)->rank >= 10;
}

CAIRN_TYPE(Engine, .real_type = type_of_engine)
    CAIRN_PROP(model)
    CAIRN_SUBTYPE(Turbine)
CAIRN_END

CAIRN_TYPE(Turbine)
    CAIRN_BASE(engine, Engine)
    CAIRN_PROP(blades)
CAIRN_END

CAIRN_TYPE(Cargo)
    CAIRN_PROP(weight)
    CAIRN_PROP(pairs)
CAIRN_END

CAIRN_TYPE(Ship)
    CAIRN_STRUCT(cargo, Cargo)
    CAIRN_FIELD(oars, CAIRN_OF_LIST(CAIRN_COMPUTED(oar_count), CAIRN_OF_VALUE))
    CAIRN_PROP(rank)
    CAIRN_PROP(title, .when = has_title)
    CAIRN_REF(engine, Engine)
CAIRN_END

Test(writable, a_value_that_changes_a_subtype_an_arm_or_a_computed_length_is_refused) {
    cairn_context *context = cairn_context_create(NULL);
    Engine engine = {1};
    int32_t oars[2] = {0};
    Ship ship = {{70, 1}, oars, 3, NULL, &engine};
    const cairn_root root = CAIRN_IN_PLACE(Ship, ship);
    const char *const refused[] = {"set ship.engine.model 100", "set ship.rank 10", "set ship.cargo.pairs 50",
                                   "reset ship.cargo"};
    cairn_buffer answer;
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        ASSERT_FAILS(cairn_command(context, root, refused[i], &answer, &error), CAIRN_ERROR_REFUSED,
                     "that would change");
        cr_assert(engine.model == 1 && ship.rank == 3 && ship.cargo.weight == 70 && ship.cargo.pairs == 1);
    }
    ASSERT_OK(cairn_set(context, root, "ship.engine.model", "99", &error));
    ASSERT_OK(cairn_set(context, root, "ship.rank", "9", &error));
    ASSERT_OK(cairn_set(context, root, "ship.cargo.weight", "5", &error));
    cr_assert(engine.model == 99 && ship.rank == 9 && ship.cargo.weight == 5);
    cairn_context_destroy(context);
}
